//! The region of a `linalg` operation as assignments to the elements of its outputs.
//!
//! A value keeps its name where its operation has no notation, so nothing is left out.

use std::fmt;

use crate::compare::{relation, symbol};
use crate::mlir::dialect::{
    Arithmetic, Container, Expressions, Extent, Iteration, Known, Operand, Semantics, Structured,
    Type, Width, description_of,
};
use crate::mlir::syntax::{At, Kind, OpId, Origin, RegionId};
use crate::mlir::view::View;
use crate::prove::Cap;

const OPERATIONS: Cap = Cap::new(48, "operations in the formula of a `linalg` region");

/// These are written as a call of their result's type.
const CONVERSIONS: [&str; 7] =
    ["extf", "truncf", "sitofp", "fptosi", "extsi", "trunci", "index_cast"];

pub(super) struct Term {
    text: String,
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    /// Its precedence is not common knowledge, so it always gets brackets.
    Loose,
    Sum,
    Product,
    Tight,
}

impl Term {
    pub fn name(text: String) -> Self {
        Self { text, binding: Binding::Tight }
    }

    pub fn call(name: &str, operands: impl IntoIterator<Item = Self>) -> Self {
        Self::name(format!("{name}({})", commas(operands)))
    }

    /// Floating-point sums and products do not associate, so the right operand keeps its brackets.
    pub fn infix(left: Self, symbol: &str, right: Self) -> Self {
        let (binding, least) = match symbol {
            "+" | "-" => (Binding::Sum, [Binding::Sum, Binding::Product]),
            "*" | "/" => (Binding::Product, [Binding::Product, Binding::Tight]),
            _ => (Binding::Loose, [Binding::Tight; 2]),
        };
        Self {
            text: format!("{} {symbol} {}", left.within(least[0]), right.within(least[1])),
            binding,
        }
    }

    fn between(symbol: &str, operands: Vec<Self>) -> Option<Self> {
        let [left, right] = <[Self; 2]>::try_from(operands).ok()?;
        Some(Self::infix(left, symbol, right))
    }

    /// An operation or a function by its name, which may have a dialect. `source` is the type of its
    /// first operand.
    pub fn applied(
        name: &str,
        operands: Vec<Self>,
        source: Option<&Type>,
        result: &Type,
    ) -> Option<Self> {
        let known = description_of(name).map(|entry| entry.known);
        let symbol = match name.rsplit('.').next()? {
            _ if let Some(Known::Binary(Arithmetic::Basic(op))) = known => symbol(op),
            "add" | "addf" => "+",
            "sub" | "subf" => "-",
            "mul" | "mulf" => "*",
            "div" | "divf" => "/",
            name if CONVERSIONS.contains(&name) && source.is_some_and(converts_as_in_c) => {
                return Some(Self::call(&result.to_string(), operands));
            }
            name => return Some(Self::call(name, operands)),
        };
        Self::between(symbol, operands)
    }

    fn within(self, least: Binding) -> String {
        if self.binding < least { format!("({})", self.text) } else { self.text }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// A signed conversion makes -1 of a true `i1`, where C's makes 1.
pub(super) fn converts_as_in_c(source: &Type) -> bool {
    source.width() != Some(Width::Bits(1))
}

fn commas(terms: impl IntoIterator<Item = Term>) -> String {
    terms.into_iter().map(|it| it.text).collect::<Vec<_>>().join(", ")
}

pub(super) struct Statements<'s, 'a> {
    view: &'s View<'a>,
    region: RegionId,
    arguments: Vec<At>,
    /// What each argument stands for.
    elements: &'s [String],
    loops: &'s [Iteration],
    /// The operations that have been written out.
    written: Vec<OpId>,
    /// The definitions of the values that are used more than once.
    shared: Vec<String>,
}

impl<'s, 'a> Statements<'s, 'a> {
    /// One line for each output, and then one for each value that has several uses.
    pub fn of(
        view: &'s View<'a>,
        id: OpId,
        structured: &Structured,
        elements: &'s [String],
        loops: &'s [Iteration],
    ) -> Option<Vec<String>> {
        let region = *view.tree.op(id).regions.first()?;
        let (arguments, yielded) = (view.tree.entry_arguments(region), view.body.yielded(region)?);
        (yielded.len() == structured.outputs.len()).then_some(())?;
        let (written, shared) = Default::default();
        let mut statements = Self { view, region, arguments, elements, loops, written, shared };
        let assignment = |(output, &at)| statements.assignment(output, at);
        let mut lines: Vec<String> =
            (structured.inputs.len()..).zip(yielded).map(assignment).collect();
        lines.extend(statements.shared.into_iter().map(|line| format!("  where {line}")));
        Some(lines)
    }

    fn assignment(&mut self, output: usize, yielded: At) -> String {
        let (tree, element) = (self.view.tree, &self.elements[output]);
        let is_sum = |id: &OpId| matches!(tree.op_name(*id), "arith.addf" | "arith.addi");
        let sum = self.definer(yielded).filter(is_sum).filter(|_| self.is_used_once(yielded));
        match sum.map(|id| self.operands(id)).as_deref() {
            Some(&[own, added]) | Some(&[added, own]) if self.argument(own) == Some(output) => {
                format!("{element} += {}", self.term(added))
            }
            _ => format!("{element} = {}", self.term(yielded)),
        }
    }

    fn argument(&self, at: At) -> Option<usize> {
        self.arguments.iter().position(|&it| it == self.view.tree.definition_of(at).at)
    }

    /// The earlier, known operation whose one result is at `at`.
    fn definer(&self, at: At) -> Option<OpId> {
        let (tree, definition) = (self.view.tree, self.view.tree.definition_of(at));
        let is_known = matches!(definition.origin, Origin::Result(_))
            && tree.op(definition.op).end <= at
            && tree.op(definition.op).grammar.is_some()
            && tree.result_count(definition.op) == 1
            && tree.resolves_certainly(at);
        is_known.then_some(definition.op)
    }

    fn is_used_once(&self, at: At) -> bool {
        self.view.uses(self.view.tree.value(at)).len() == 1
    }

    fn operands(&self, id: OpId) -> Vec<At> {
        self.view.tree.own_tokens(id).filter(|&at| self.view.tree.is_use(at)).collect()
    }

    fn term(&mut self, at: At) -> Term {
        let text = match self.argument(at) {
            Some(position) => &self.elements[position],
            None => self.view.tree.word(at),
        };
        let name = Term::name(text.to_owned());
        self.definer(at)
            .and_then(|id| self.leaf(id).or_else(|| self.computed(id, at)))
            .unwrap_or(name)
    }

    /// A constant, or the variable of a loop.
    fn leaf(&self, id: OpId) -> Option<Term> {
        let (tree, op) = (self.view.tree, self.view.tree.op(id));
        let literal = |attribute| {
            let tokens = tree.attribute(id, attribute).unwrap_or(op.name + 1..op.end);
            let colon =
                tree.outermost(tokens.clone()).find(|&at| tree.kind(at) == Kind::Mark(b':'));
            tree.text_of(tokens.start..colon.unwrap_or(tokens.end))
        };
        Some(Term::name(match tree.op_name(id) {
            "linalg.index" if op.region == self.region => {
                self.loops.get(literal("dim").parse::<usize>().ok()?)?.name.clone()
            }
            "arith.constant" if literal("value").contains('.') => {
                format!("{:?}", literal("value").parse::<f64>().ok()?)
            }
            _ => match *self.view.body.semantics(id) {
                Semantics::Constant { value, ty } if ty.width != Width::Bits(1) => {
                    value.to_string()
                }
                _ => return None,
            },
        }))
    }

    /// `None` where the value goes by its name.
    fn computed(&mut self, id: OpId, at: At) -> Option<Term> {
        let is_new = self.view.tree.op(id).region == self.region && !self.written.contains(&id);
        (is_new && OPERATIONS.admits(self.written.len() + 1)).then_some(())?;
        self.written.push(id);
        let term = self.operation(id)?;
        if self.is_used_once(at) {
            return Some(term);
        }
        self.shared.push(format!("{} = {term}", self.view.tree.word(at)));
        None
    }

    fn is_load(&self, id: OpId) -> bool {
        let Semantics::Access(access) = self.view.body.semantics(id) else { return false };
        access.stored.is_none()
            && matches!(access.extent, Extent::Element)
            && self.view.tree.op(id).regions.is_empty()
    }

    /// Whether the region may change memory, so that it matters when a load runs.
    fn may_write(&self) -> bool {
        let tree = self.view.tree;
        !tree.region(self.region).ops.clone().all(|id| {
            let dialect = tree.op_name(id).split('.').next();
            tree.op(id).known.is_pure()
                || matches!(dialect, Some("arith" | "math"))
                || matches!(tree.op_name(id), "linalg.index" | "linalg.yield")
                || self.is_load(id)
        })
    }

    fn has_rounding_mode(&self, id: OpId) -> bool {
        let words = ["roundingmode", "to_nearest_away", "downward", "upward", "toward_zero"];
        self.view.tree.own_tokens(id).any(|at| words.contains(&self.view.tree.word(at)))
    }

    fn operation(&mut self, id: OpId) -> Option<Term> {
        let (body, tree) = (self.view.body, self.view.tree);
        let (dialect, name) = tree.op_name(id).split_once('.')?;
        let symbol = match (body.semantics(id), name) {
            (Semantics::Access(access), _) => {
                let [Expressions::Bare(indices)] = &access.subscripts[..] else { return None };
                let is_steady = body.type_at(access.base)?.container() == Some(Container::Tensor)
                    || !self.may_write();
                (self.is_load(id) && is_steady).then_some(())?;
                let index = |index: &Operand| match *index {
                    Operand::Value(at) => self.term(at),
                    Operand::Literal(number) => Term::name(number.to_string()),
                };
                let indices = commas(indices.iter().map(index));
                return Some(Term::name(format!("{}[{indices}]", tree.word(access.base))));
            }
            (&Semantics::Binary { op: Arithmetic::Basic(op), .. }, _) => Some(symbol(op)),
            (&Semantics::Compare { pred, .. }, _) => Some(relation(pred)),
            _ if !matches!(dialect, "arith" | "math") || name == "constant" => return None,
            (_, "truncf" | "scaling_truncf") if self.has_rounding_mode(id) => return None,
            // Only the custom form has the predicate as a word.
            (_, "cmpf" | "cmpi") if tree.is_generic(id) => return None,
            (_, "cmpf" | "cmpi") => Some(tree.word(tree.op(id).name + 1)),
            _ => None,
        };
        let uses = self.operands(id);
        let source = uses.first().and_then(|&at| body.type_at(at));
        let operands: Vec<Term> = uses.into_iter().map(|at| self.term(at)).collect();
        match symbol {
            Some(symbol) => Term::between(symbol, operands),
            None => Term::applied(name, operands, source, body.result_type(id)?),
        }
    }
}
