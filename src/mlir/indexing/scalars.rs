//! The formulas of operations that treat all lanes alike: arithmetic, affine maps and sizes.

use smallvec::SmallVec;

use super::{Formulas, Source};
use crate::affine::{self, Expr, Extremum, Kind, Parsed, Var};
use crate::formula::{Bits, Interval, Node, Op};
use crate::mlir::dialect::{
    Application, Arithmetic, Cast, Declared, Expressions, Operand, Semantics, Type,
};
use crate::mlir::facts::applied_source;
use crate::mlir::sizes::{Given, size};
use crate::mlir::syntax::{At, OpId, Value};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Pred, Sign};

const EXPRESSION_DEPTH: Cap = Cap::new(64, "levels in an affine expression that becomes a formula");
const PARTS: Cap = Cap::new(32, "sizes in a basis, or results of a minimum or maximum");

impl Formulas<'_> {
    pub(super) fn scalar(
        &mut self,
        id: OpId,
        value: Value,
        position: usize,
        bits: Bits,
    ) -> Option<Node> {
        Some(match self.body.semantics(id) {
            &Semantics::Constant { value, .. } => {
                let number = self.graph.constant(value);
                self.graph.apply(Op::Wrap(bits), &[number])
            }
            &Semantics::Binary { op, flags, operands: [a, b], .. } => {
                let (a, b) = (self.read(id, a)?, self.read(id, b)?);
                self.binary(op, flags, [a, b], bits)
            }
            &Semantics::Compare { pred, operands: [a, b], ty } => {
                let operands = [self.read(id, a)?, self.read(id, b)?];
                self.compare(pred, operands, self.bits(ty.width)?)
            }
            &Semantics::Cast { op: Cast(sign), flags, operand, from, .. } => {
                let (operand, from) = (self.read(id, operand)?, self.bits(from.width)?);
                let number = self.reading(sign, operand, from);
                let is_kept = sign == Sign::Signed && (0..2).all(|it| from.0[it] <= bits.0[it]);
                if is_kept { number } else { self.stored(number, flags, bits) }
            }
            Semantics::Select { operands, .. } => {
                let [condition, yes, no] = operands.map(|at| self.read(id, at));
                self.graph.apply(Op::Select, &[condition?, yes?, no?])
            }
            Semantics::Apply(application) => *self.application(id, application)?.get(position)?,
            Semantics::Extreme(which, application) => {
                let results = self.application(id, application)?;
                self.extremum(*which, &results)?
            }
            Semantics::Linearize { indices, basis, is_disjoint } => {
                self.linearized(id, indices, basis, *is_disjoint)?
            }
            Semantics::Delinearize { index, basis } => {
                let sizes = self.inner_sizes(id, basis, self.tree.result_count(id) as usize)?;
                let index = self.read(id, *index)?;
                *self.digits(index, &sizes).get(position)?
            }
            &Semantics::Dim { source, index } => {
                let index = self.read(id, index)?;
                let dimension = self.graph.as_constant(index).and_then(|it| it.try_into().ok());
                match dimension.and_then(|dimension| self.size(id, source, dimension)) {
                    Some(size) => self.graph.apply(Op::Within(Interval::NOT_NEGATIVE), &[size]),
                    None => self.unknown(value, Interval::NOT_NEGATIVE)?,
                }
            }
            Semantics::Assume(all) => {
                let &(operand, declared, _) = all.get(position)?;
                let operand = self.read(id, operand)?;
                self.declared(value, operand, declared, bits)
            }
            &Semantics::Same { operand } => self.read(id, operand)?,
            &Semantics::AddPointer { pointer, offset } => {
                let (pointer, offset) = (self.read(id, pointer)?, self.read(id, offset)?);
                self.graph.add(pointer, offset)
            }
            _ => return None,
        })
    }

    /// The number that a value's bits stand for.
    pub(super) fn reading(&mut self, sign: Sign, value: Node, bits: Bits) -> Node {
        match sign {
            Sign::Signed => value,
            Sign::Unsigned => self.graph.apply(Op::Unsigned(bits), &[value]),
        }
    }

    /// What is left of an exact result in a type. Flags other than `nsw` are not used.
    fn stored(&mut self, exact: Node, flags: Flags, bits: Bits) -> Node {
        let op = if flags.contains(Flags::NSW) { Op::Fits(bits) } else { Op::Wrap(bits) };
        self.graph.apply(op, &[exact])
    }

    fn binary(&mut self, op: Arithmetic, flags: Flags, [a, b]: [Node; 2], bits: Bits) -> Node {
        let sign = match op {
            Arithmetic::Basic(BinOp::UDiv | BinOp::URem | BinOp::LShr) => Sign::Unsigned,
            Arithmetic::Extreme(_, sign) | Arithmetic::CeilDiv(sign) => sign,
            _ => Sign::Signed,
        };
        let low_bits = |number: Option<i128>| number.filter(|&it| it > 0 && it & (it + 1) == 0);
        let [x, y] = [a, b].map(|operand| self.reading(sign, operand, bits));
        let exact = match op {
            Arithmetic::Basic(BinOp::Add) => self.graph.add(x, y),
            Arithmetic::Basic(BinOp::Sub) => self.graph.sub(x, y),
            Arithmetic::Basic(BinOp::Mul) => self.graph.apply(Op::Mul, &[x, y]),
            Arithmetic::Basic(shift @ (BinOp::Shl | BinOp::LShr | BinOp::AShr)) => {
                let power = self.power_of_two(b, bits);
                let op = if shift == BinOp::Shl { Op::Mul } else { Op::FloorDiv };
                self.graph.apply(op, &[x, power])
            }
            // A remainder says more to the affine prover than a mask does.
            Arithmetic::Basic(BinOp::And)
                if let Some(mask) = low_bits(self.graph.as_constant(y)) =>
            {
                let size = self.graph.constant(mask + 1);
                self.graph.apply(Op::Mod, &[x, size])
            }
            Arithmetic::Basic(BinOp::And) => return self.graph.apply(Op::And, &[x, y]),
            Arithmetic::Basic(BinOp::Or) => return self.graph.apply(Op::Or, &[x, y]),
            Arithmetic::Basic(BinOp::Xor) => return self.graph.apply(Op::Xor, &[x, y]),
            Arithmetic::Extreme(which, Sign::Signed) => {
                return self.graph.apply(extremum_op(which), &[x, y]);
            }
            Arithmetic::Extreme(which, _) => self.graph.apply(extremum_op(which), &[x, y]),
            _ => self.by_sign(y, |this, divisor, is_negated| {
                let is_remainder = matches!(op, Arithmetic::Basic(BinOp::URem | BinOp::SRem));
                let dividend = if is_negated && !is_remainder { this.graph.negated(x) } else { x };
                match op {
                    Arithmetic::FloorDiv => this.graph.apply(Op::FloorDiv, &[dividend, divisor]),
                    Arithmetic::CeilDiv(_) => this.graph.ceil_div(dividend, divisor),
                    _ => this.by_sign(dividend, |this, magnitude, is_negated| {
                        let op = if is_remainder { Op::Mod } else { Op::FloorDiv };
                        let result = this.graph.apply(op, &[magnitude, divisor]);
                        if is_negated { this.graph.negated(result) } else { result }
                    }),
                }
            }),
        };
        self.stored(exact, flags, bits)
    }

    /// `case` gets the magnitude of `number`, and whether that is its negation.
    fn by_sign(&mut self, number: Node, case: impl Fn(&mut Self, Node, bool) -> Node) -> Node {
        let otherwise = case(self, number, false);
        if self.graph.range(number).low >= 0 {
            return otherwise;
        }
        let (is_negative, magnitude) =
            (self.graph.apply(Op::IsNegative, &[number]), self.graph.negated(number));
        let negative = case(self, magnitude, true);
        self.graph.apply(Op::Select, &[is_negative, negative, otherwise])
    }

    /// A shift by the width or more is poison.
    fn power_of_two(&mut self, exponent: Node, bits: Bits) -> Node {
        if let Some(amount) = self.graph.as_constant(exponent).filter(|it| (0..64).contains(it)) {
            return self.graph.constant(1 << amount);
        }
        let powers = (0..bits.0[1]).map(|amount| self.graph.constant(1 << amount));
        let operands: Vec<Node> = [exponent].into_iter().chain(powers).collect();
        self.graph.apply(Op::Pick, &operands)
    }

    fn compare(&mut self, pred: Pred, operands: [Node; 2], bits: Bits) -> Node {
        let [a, b] = operands.map(|it| self.reading(pred.sign().unwrap_or(Sign::Signed), it, bits));
        let (condition, is_denied) = match pred {
            Pred::Eq | Pred::Ne => (self.graph.equal(a, b), pred == Pred::Ne),
            Pred::Slt | Pred::Ult => (self.graph.less(a, b), false),
            Pred::Sge | Pred::Uge => (self.graph.less(a, b), true),
            Pred::Sgt | Pred::Ugt => (self.graph.less(b, a), false),
            Pred::Sle | Pred::Ule => (self.graph.less(b, a), true),
        };
        if is_denied { self.graph.not(condition) } else { condition }
    }

    /// `value`, which is `node` with a promise. An operand that is as good as unknown is dropped, so
    /// that the divisor is kept.
    pub(super) fn declared(
        &mut self,
        value: Value,
        node: Node,
        declared: Declared,
        bits: Bits,
    ) -> Node {
        if !self.body.type_of(value).and_then(Type::width).is_some_and(|it| declared.fits(it)) {
            return node;
        }
        let range = Interval::new(declared.least, declared.greatest);
        let is_id =
            matches!(self.source(node), Some(Source::Id(_))) && self.graph.range(node) == range;
        if self.graph.range(node).length() < 1 << 24
            || is_id
            || self.own_lane(value) != Some(Vec::new())
        {
            return self.graph.apply(Op::Within(range), &[node]);
        }
        let Some(range) = range.meet(self.graph.range(node)) else { return node };
        let divisor = declared.divisor;
        let quotients =
            Interval::new(-(-range.low).div_euclid(divisor), range.high.div_euclid(divisor));
        if quotients.low > quotients.high {
            return node;
        }
        let quotient = self.variable(Source::Value(value), quotients, bits, &[]);
        let multiple = self.graph.sum(0, [(quotient, divisor)]);
        if divisor == 1 { multiple } else { self.graph.apply(Op::Fits(bits), &[multiple]) }
    }

    pub(super) fn extremum(&mut self, which: Extremum, all: &[Node]) -> Option<Node> {
        PARTS.check(all.len()).ok()?;
        all.iter().copied().reduce(|a, b| self.graph.apply(extremum_op(which), &[a, b]))
    }

    /// The results of a map, or the left sides of a set's constraints.
    pub(super) fn application(
        &mut self,
        user: OpId,
        application: &Application,
    ) -> Option<Vec<Node>> {
        let source = applied_source(self.body, self.context, user, application)?;
        let operands = self.read_all(user, &application.operands)?;
        self.entries(source.parsed(), &operands)
    }

    pub(super) fn expressions(
        &mut self,
        user: OpId,
        expressions: &Expressions,
    ) -> Option<Vec<Node>> {
        match expressions {
            Expressions::Applied(application) => self.application(user, application),
            Expressions::Bare(operands) => {
                operands.iter().map(|&it| self.operand(user, it)).collect()
            }
            Expressions::Named(list) => {
                let source = self.body.inline(list.start)?;
                let names = source.parsed().dims.iter().chain(&source.parsed().symbols);
                let tokens: Vec<At> =
                    names.map(|name| self.tree.first_token_from(name.start)).collect();
                let operands = self.read_all(user, &tokens)?;
                self.entries(source.parsed(), &operands)
            }
        }
    }

    pub(super) fn read_all(&mut self, user: OpId, tokens: &[At]) -> Option<Vec<Node>> {
        tokens.iter().map(|&at| self.read(user, at)).collect()
    }

    pub(super) fn entries(&mut self, parsed: &Parsed, operands: &[Node]) -> Option<Vec<Node>> {
        let exprs: Vec<&Expr> = match parsed.notation {
            affine::Notation::Set => parsed.constraints.iter().map(|it| &it.0.expr).collect(),
            _ => parsed.results.iter().map(|result| &result.expr).collect(),
        };
        exprs.into_iter().map(|expr| self.affine(parsed, expr, operands)).collect()
    }

    /// An expression of `parsed`, with these dimensions and then symbols.
    pub(super) fn affine(
        &mut self,
        parsed: &Parsed,
        expr: &Expr,
        operands: &[Node],
    ) -> Option<Node> {
        let is_bound = operands.len() == parsed.dims.len() + parsed.symbols.len();
        is_bound.then_some(())?;
        self.expression(expr, &|var| match var {
            Var::Dim(position) => operands.get(position as usize).copied(),
            Var::Symbol(position) => operands.get(parsed.dims.len() + position as usize).copied(),
        })
    }

    pub fn expression(
        &mut self,
        expr: &Expr,
        operand: &dyn Fn(Var) -> Option<Node>,
    ) -> Option<Node> {
        EXPRESSION_DEPTH.check(expr.depth() as usize).ok()?;
        let mut parts = SmallVec::<[Node; 4]>::new();
        for part in expr.operands() {
            parts.push(self.expression(part, operand)?);
        }
        Some(match expr.kind() {
            Kind::Constant(number) => self.graph.constant(number.into()),
            Kind::Var(var) => operand(var)?,
            Kind::Sum(_) => self.graph.sum(0, parts.into_iter().map(|term| (term, 1))),
            Kind::Negation(_) => self.graph.negated(parts[0]),
            Kind::Binary(affine::Op::Mul, ..) => self.graph.apply(Op::Mul, &parts),
            Kind::Binary(affine::Op::FloorDiv, ..) => self.graph.apply(Op::FloorDiv, &parts),
            Kind::Binary(affine::Op::Mod, ..) => self.graph.apply(Op::Mod, &parts),
            Kind::Binary(affine::Op::CeilDiv, ..) => self.graph.ceil_div(parts[0], parts[1]),
        })
    }

    /// The sizes of all digits but the first, whose own size takes no part in the computation.
    fn inner_sizes(&mut self, id: OpId, basis: &[Operand], digits: usize) -> Option<Vec<Node>> {
        let outer =
            (basis.len() + 1).checked_sub(digits).filter(|_| digits > 0 && PARTS.admits(digits))?;
        basis.get(outer..)?.iter().map(|&size| self.operand(id, size)).collect()
    }

    fn linearized(
        &mut self,
        id: OpId,
        indices: &[At],
        basis: &[Operand],
        is_disjoint: bool,
    ) -> Option<Node> {
        let sizes = self.inner_sizes(id, basis, indices.len())?;
        let mut digits = self.read_all(id, indices)?;
        for (digit, &size) in digits[1..].iter_mut().zip(&sizes).filter(|_| is_disjoint) {
            let range = Interval::new(0, self.graph.range(size).high.saturating_sub(1));
            *digit = self.graph.apply(Op::Within(range), &[*digit]);
        }
        Some(self.number(&digits, &sizes))
    }

    /// The number with these digits, of which all but the first have a size.
    pub(super) fn number(&mut self, digits: &[Node], inner_sizes: &[Node]) -> Node {
        let Some((&first, rest)) = digits.split_first() else { return self.graph.constant(0) };
        let inner = rest.iter().zip(inner_sizes);
        inner.fold(first, |sum, (&digit, &size)| self.graph.stepped(digit, sum, size))
    }

    /// The inverse of `number`.
    pub(super) fn digits(&mut self, number: Node, inner_sizes: &[Node]) -> Vec<Node> {
        let (mut digits, mut stride) = (Vec::new(), self.graph.constant(1));
        for &size in inner_sizes.iter().rev() {
            let quotient = self.graph.apply(Op::FloorDiv, &[number, stride]);
            digits.push(self.graph.apply(Op::Mod, &[quotient, size]));
            stride = self.graph.apply(Op::Mul, &[stride, size]);
        }
        digits.push(self.graph.apply(Op::FloorDiv, &[number, stride]));
        digits.reverse();
        digits
    }

    /// One size of the tensor or memref at `at`.
    pub fn size(&mut self, user: OpId, at: At, dimension: usize) -> Option<Node> {
        match size(&self.paths, user, at, dimension)? {
            Given::By(id, operand) => self.operand(id, operand),
            Given::AsProduct(id, source, dimensions) => {
                super::DEPTH.check(self.depth).ok()?;
                self.depth += 1;
                let sizes: Option<Vec<Node>> =
                    dimensions.iter().map(|&it| self.size(id, source, it)).collect();
                self.depth -= 1;
                sizes?.into_iter().reduce(|a, b| self.graph.apply(Op::Mul, &[a, b]))
            }
            Given::Like(value) => {
                let bits = self.index_bits();
                let range = Interval::new(0, bits.widest().high);
                Some(self.variable(Source::Size(value, dimension), range, bits, &[]))
            }
        }
    }
}

fn extremum_op(which: Extremum) -> Op {
    if which == Extremum::Min { Op::Min } else { Op::Max }
}
