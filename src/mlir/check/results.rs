//! Checks that an operation's results may be computed by new operations, or by values that exist.
//!
//! The new text is read as a formula over the values of the result's exact [`Chain`]. Those are
//! visible, and are not poison unless the result is. The formula is right modulo 2^width as long as
//! each division and each cast gets its exact operand, which is proved from ranges. So if it equals
//! the chain's formula over the integers, the bits are the same. Where that fails, the bit-vector
//! prover is asked instead.

use std::sync::Arc;

use super::computation::{self, MAY_CLASH};
use super::{Checked, Reach, Refusal, SYMBOL_RULE, UNPROVED, UNREADABLE, read_back, require};
use crate::affine::{Expr, Op, Var};
use crate::language::Nesting;
use crate::mlir::body::Body;
use crate::mlir::chain::{Chain, result_type};
use crate::mlir::dialect::{Arithmetic, Cast, IntegerType, Known, Semantics, Width};
use crate::mlir::facts::Limits;
use crate::mlir::rewrite::Computation;
use crate::mlir::syntax::{At, OpId, Origin, Tree, Value};
use crate::mlir::view::View;
use crate::mlir::write::Patch;
use crate::prove::bits::{BinOp, Flags, Sign};
use crate::text::Span;

const MAY_WRAP: Refusal = Refusal("an operand of a new division or cast might have wrapped");
const MAY_LOSE_CLASS: Refusal =
    Refusal("an operand of an affine operation might no longer be a dimension or a symbol");

pub fn check(
    view: &mut View<'_>,
    id: OpId,
    by: &[Option<Computation>],
    patch: &Patch,
) -> Checked<Reach> {
    let (tree, own) = (view.tree, view.tree.op_span(id));
    let ty = result_type(view, id).ok_or(UNREADABLE)?;
    require(by.len() == tree.result_count(id) as usize, UNREADABLE)?;
    let (inside, renames): (Vec<_>, Vec<_>) =
        patch.edits.iter().cloned().partition(|edit| edit.span.meets(own));
    let span = inside.iter().map(|edit| edit.span).fold(own, Span::join);
    let text = read_back::edited(&tree.text, span, inside)?;
    let body = Arc::new(Body::read(text.into(), Nesting::Same));
    require(body.errors.is_empty() && body.tree.redefinitions.is_empty(), UNREADABLE)?;

    let mut renamed = 0;
    let mut is_linear = Ok(());
    for position in 0..tree.result_count(id) {
        let result = tree.result(id, position).ok_or(UNREADABLE)?;
        let mut name = tree.name_of(result);
        if !defines(&body.tree, &name) {
            // Each use must get one new name.
            let new_name =
                |at| renames.iter().find(|it| it.span == tree.span(at)).map(|it| &it.text);
            let names: Vec<_> = view.uses_of_result(result).map(new_name).collect();
            renamed += names.len();
            name = match (names.first(), &by[position as usize]) {
                (Some(&Some(first)), _) if names.iter().all(|it| *it == Some(first)) => {
                    first.clone()
                }
                (Some(_), _) => return Err(UNREADABLE),
                // An unused value has no text to prove, but the finding still says what it is.
                (None, Some(Computation::Value(value, _))) => tree.name_of(*value),
                (None, _) => continue,
            };
            check_renaming(view, result, &name)?;
        }
        let root = view.knowledge.variable(result, ty.width);
        let chain = Chain::exact(view, &root);
        is_linear =
            is_linear.and_then(|()| Reader { view, id, ty, chain, body: &body }.proves(&name));
    }
    require(renamed == renames.len(), UNREADABLE)?;
    check_place(view, id, &body)?;
    match (is_linear, by) {
        (Ok(()), _) => {}
        (Err(_), [Some(only)]) if view.integer_result(id).is_some() => {
            computation::check(view, id, only, patch)?;
        }
        (Err(why), _) => return Err(why),
    }
    Ok(if renames.is_empty() { Reach::Within(patch.span()) } else { Reach::Scattered })
}

fn defines(tree: &Tree, name: &str) -> bool {
    tree.op_ids().flat_map(|id| tree.results(id)).any(|at| tree.word(at) == name)
}

/// Whether the uses of `result` mean what they should under the name `new`.
fn check_renaming(view: &View<'_>, result: Value, new: &str) -> Checked<()> {
    let tree = view.tree;
    let names = [tree.bare_name(tree.definition(result).at), new.split('#').next().unwrap_or(new)];
    require(names.into_iter().all(|name| view.resolves_surely(name)), MAY_CLASH)
}

/// The rules that reach beyond the new operations.
fn check_place(view: &View<'_>, id: OpId, new: &Body) -> Checked<()> {
    let (tree, rule) = (view.tree, view.symbol_rule());
    let is_in_place = new.tree.ops.len() == 1 && new.tree.op(0).known == Known::Constant;
    // Other items may use and define names of the top level.
    require(is_in_place || tree.op(id).region != 0, MAY_CLASH)?;
    let is_free = |name: &str| {
        tree.results(id).any(|at| tree.word(at) == name) || view.definitions_named(name).is_empty()
    };
    let mut results = new.tree.op_ids().flat_map(|it| new.tree.results(it));
    require(results.all(|at| is_free(new.tree.word(at))), MAY_CLASH)?;
    // An operation around it may become pure, and its results symbols.
    require(!tree.ancestors(id).any(|it| rule.pins(tree, it)), SYMBOL_RULE)?;
    // Or it may stop being pure, since a division can be undefined.
    let divides = |it| matches!(new.tree.op(it).known, Known::Binary(op) if op.is_division());
    let is_needed_pure = |outer| rule.feeds_affine_operation(tree, outer);
    require(
        !new.tree.op_ids().any(divides) || !tree.ancestors(id).skip(1).any(is_needed_pure),
        MAY_LOSE_CLASS,
    )?;
    let keeps_class = |it| matches!(new.tree.op(it).known, Known::Constant | Known::Apply);
    let is_symbol = tree.parent(id).is_some_and(|it| tree.op_name(it) == "func.func");
    require(
        is_symbol || new.tree.op_ids().all(keeps_class) || !rule.feeds_affine_operation(tree, id),
        MAY_LOSE_CLASS,
    )
}

/// Reads new operations as a formula over the values of one result's chain.
struct Reader<'r, 'a> {
    view: &'r mut View<'a>,
    id: OpId,
    ty: IntegerType,
    chain: Chain,
    body: &'r Arc<Body>,
}

impl Reader<'_, '_> {
    fn proves(&mut self, name: &str) -> Checked<()> {
        let new = self.named(name, self.ty.width)?;
        let new = self.chain.expanded(&new);
        if new == self.chain.expr {
            return Ok(());
        }
        let mut question = self.chain.premises(self.view, self.id);
        question.mention(&new);
        let premises = self.view.knowledge.premises(&question, &[]);
        let (old, new) = (question.inward(&self.chain.expr), question.inward(&new));
        self.view.queries().affine_refines(&premises, &old, &new).map(drop).ok_or(UNPROVED)
    }

    fn named(&mut self, name: &str, width: Width) -> Checked<Expr> {
        let new = &self.body.tree;
        match new.op_ids().find(|&it| new.results(it).any(|at| new.word(at) == name)) {
            Some(op) => self.operation(op, width),
            None => self.existing(name, width).ok_or(UNREADABLE),
        }
    }

    fn operand(&mut self, at: At, width: Width) -> Checked<Expr> {
        let new = &self.body.tree;
        let definition = new.definition_of(at);
        let is_defined = definition.origin == Origin::Free || new.op(definition.op).end <= at;
        require(is_defined, UNREADABLE)?;
        self.named(new.word(at), width)
    }

    /// All values of a chain have the shape of its root.
    fn existing(&self, name: &str, width: Width) -> Option<Expr> {
        let (tree, knowledge) = (self.view.tree, &self.view.knowledge);
        let is_it =
            |var: &Var| knowledge.name(*var) == name && knowledge.number(*var).width == width;
        self.chain.operands().find(is_it).map(Expr::from).or_else(|| {
            let literal = self.chain.constants(self.view).into_iter().find(|it| {
                tree.name_of(it.value) == name && it.ty.text(tree) == self.ty.with(width).text(tree)
            });
            number(literal?.number)
        })
    }

    fn operation(&mut self, op: OpId, width: Width) -> Checked<Expr> {
        let body = self.body;
        let ty =
            View::new(body, self.view.context).integer_result(op).unwrap_or(IntegerType::INDEX);
        require(ty.text(&body.tree) == self.ty.with(width).text(self.view.tree), UNREADABLE)?;
        match *body.semantics(op) {
            Semantics::Constant { value, .. } => number(value).ok_or(UNREADABLE),
            Semantics::Binary { op, flags, operands: [a, b], .. } if flags == Flags::NONE => {
                let (a, b) = (self.operand(a, width)?, self.operand(b, width)?);
                self.binary(op, a, b, width)
            }
            Semantics::Cast { op: Cast(sign), flags, operand, from, .. }
                if flags == Flags::NONE =>
            {
                let operand = self.operand(operand, from.width)?;
                self.exact(operand, from.width, sign)
            }
            Semantics::Apply(ref used) if body.tree.op(op).known == Known::Apply => {
                let source = body.inline(used.map).ok_or(UNREADABLE)?;
                let map = source.parsed().map();
                let operand = |&at: &At| self.existing(body.tree.word(at), Width::Index);
                let operands: Vec<Expr> =
                    used.operands.iter().map(operand).collect::<Option<_>>().ok_or(UNREADABLE)?;
                let fits = map.symbols == 0 && map.dims as usize == operands.len();
                let ([result], true) = (&map.results[..], fits) else { return Err(UNREADABLE) };
                Ok(result.substitute(&mut |(Var::Dim(it) | Var::Symbol(it))| {
                    operands[it as usize].clone()
                }))
            }
            _ => Err(UNREADABLE),
        }
    }

    fn binary(&mut self, op: Arithmetic, a: Expr, b: Expr, width: Width) -> Checked<Expr> {
        use BinOp::*;
        // A constant divisor adds no undefined behaviour, whatever is poison.
        let bits = width.bits(self.view.knowledge.index_widths[0]);
        let constant = |least: i64, end: i128| {
            b.as_constant().filter(|&it| it >= least && i128::from(it) < end).ok_or(UNREADABLE)
        };
        let divisor = constant(1, 1 << (bits - 1));
        let power = constant(0, i128::from(bits) - 1).map(|amount| 1_i64 << amount);
        let (op, divisor, sign) = match op {
            Arithmetic::Basic(Add) => return Ok(a + b),
            Arithmetic::Basic(Sub) => return Ok(a - b),
            Arithmetic::Basic(Mul) => return Ok(a * b),
            Arithmetic::Basic(Shl) => return Ok(a * power?),
            Arithmetic::Basic(And) => {
                let size = divisor?.checked_add(1).filter(|size| size.count_ones() == 1);
                return Ok(Expr::binary(Op::Mod, a, size.ok_or(UNREADABLE)?.into()));
            }
            // Where the operand is not negative, all these round down.
            Arithmetic::Basic(UDiv | SDiv) => (Op::FloorDiv, divisor?, Sign::Unsigned),
            Arithmetic::Basic(URem | SRem) => (Op::Mod, divisor?, Sign::Unsigned),
            Arithmetic::Basic(op @ (LShr | AShr)) => (Op::FloorDiv, power?, op.sign()),
            Arithmetic::FloorDiv => (Op::FloorDiv, divisor?, Sign::Signed),
            Arithmetic::CeilDiv(sign) => (Op::CeilDiv, divisor?, sign),
            _ => return Err(UNREADABLE),
        };
        Ok(Expr::binary(op, self.exact(a, width, sign)?, divisor.into()))
    }

    /// `expr`, if it is what an operation with this sign reads from its bits.
    fn exact(&mut self, expr: Expr, width: Width, sign: Sign) -> Checked<Expr> {
        let knowledge = &mut self.view.knowledge;
        let least = if sign == Sign::Unsigned { 0 } else { i128::MIN };
        let limits = knowledge.of_type(width).meet(Limits::between(least, i128::MAX));
        require(knowledge.stays_within(self.id, &expr, limits), MAY_WRAP).map(|()| expr)
    }
}

fn number(literal: i128) -> Option<Expr> {
    i64::try_from(literal).ok().filter(|&number| number != i64::MIN).map(Expr::from)
}
