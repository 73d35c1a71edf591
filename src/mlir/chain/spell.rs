//! Turns a formula back into operations, in the manner of the chain that it came from.

use std::cell::OnceCell;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::{Chain, Literal};
use crate::affine::{Expr, Kind, Op, Var};
use crate::mlir::dialect::{Arithmetic, Cast, Semantics, Width};
use crate::mlir::rewrite::Computation;
use crate::mlir::view::View;
use crate::prove::bits::{self, BinOp, Int, Sign};
use crate::prove::integer;

/// A part of the formula is taken for a value of the chain if they agree at this many points.
const POINTS: usize = 16;

pub struct Speller<'s, 'a> {
    view: &'s View<'a>,
    chain: &'s Chain,
    width: Width,
    constants: Vec<Literal>,
    /// Most formulas are constants, and need none.
    points: OnceCell<Vec<Point>>,
}

/// A number for every value of the chain.
type Point = FxHashMap<Var, integer::Int>;

impl<'s, 'a> Speller<'s, 'a> {
    pub fn new(view: &'s View<'a>, chain: &'s Chain, width: Width) -> Self {
        Self { view, chain, width, constants: chain.constants(view), points: OnceCell::new() }
    }

    fn points(&self) -> &[Point] {
        let (chain, mut random) = (self.chain, Rng::with_seed(1));
        let point = |_| {
            let mut draw = |var| {
                let bits = random.u32(2..24);
                (var, random.i64(1..1 << bits).into())
            };
            let mut point: Point = chain.operands().map(&mut draw).collect();
            for link in chain.links.iter().rev() {
                point.insert(link.var, link.formula.evaluate(&|var| point[&var].clone())?);
            }
            Some(point)
        };
        self.points.get_or_init(|| (0..POINTS).filter_map(point).collect())
    }

    /// As one `affine.apply`, unless a constant or a value that exists will do.
    pub fn affine(&self, expr: &Expr) -> Option<Computation> {
        let (mut operands, expr) = (Vec::new(), self.with_values(expr));
        if expr.operands().is_empty() || !expr.is_affine() {
            return self.whole(&expr);
        }
        let mut is_index = true;
        let map = expr.substitute(&mut |var| {
            let facts = self.view.knowledge.number(var);
            is_index &= facts.width == Width::Index;
            let known = operands.iter().position(|&value| value == facts.value);
            operands.extend(known.is_none().then_some(facts.value));
            Expr::dim(known.unwrap_or(operands.len() - 1) as u32)
        });
        is_index.then_some(Computation::Affine { map, operands })
    }

    pub fn arithmetic(&self, expr: &Expr) -> Option<Computation> {
        self.whole(&self.with_values(expr))
    }

    /// Puts the chain's values in the place of the parts that they compute.
    fn with_values(&self, expr: &Expr) -> Expr {
        let computes = |var: &Var| {
            let agrees = |point: &Point| {
                expr.evaluate(&|var| point[&var].clone()).as_ref() == Some(&point[var])
            };
            self.view.knowledge.number(*var).width == self.width && self.points().iter().all(agrees)
        };
        let is_sampled = expr.as_constant().is_none() && !self.points().is_empty();
        match is_sampled.then(|| self.chain.operands().find(computes)).flatten() {
            Some(var) => self.latest_name(var).into(),
            None => expr.map_operands(|operand| self.with_values(operand)),
        }
    }

    /// An operation that passes a value on is there to tell a later pass something, so its result is used.
    fn latest_name(&self, var: Var) -> Var {
        let passing =
            self.chain.links.iter().rev().filter(|it| self.view.body.passed_on(it.op).is_some());
        passing
            .fold(var, |var, link| if link.formula.as_var() == Some(var) { link.var } else { var })
    }

    /// A constant result keeps the name of the value that it replaces.
    fn whole(&self, expr: &Expr) -> Option<Computation> {
        expr.as_constant().map(|number| self.new_constant(number)).or_else(|| self.part(expr))
    }

    fn new_constant(&self, number: i64) -> Computation {
        let bits = self.width.bits(self.view.knowledge.index_widths[1]);
        Computation::Constant(Int::from_i128(bits, number.into()), self.width)
    }

    fn constant(&self, number: i64) -> Computation {
        let is_it = |it: &&Literal| it.number == i128::from(number) && it.ty.width == self.width;
        match self.constants.iter().find(is_it) {
            Some(literal) => Computation::Value(literal.value, self.width),
            None => self.new_constant(number),
        }
    }

    fn part(&self, expr: &Expr) -> Option<Computation> {
        let basic = |op, a, b| self.binary(Arithmetic::Basic(op), a, b);
        Some(match expr.kind() {
            Kind::Constant(number) => self.constant(number),
            Kind::Var(var) => self.value(var),
            Kind::Negation(operand) => basic(BinOp::Sub, self.constant(0), self.part(operand)?),
            Kind::Sum(terms) => {
                let is_negated = |term: &Expr| matches!(term.kind(), Kind::Negation(_));
                let first = terms.iter().position(|term| !is_negated(term)).unwrap_or(0);
                let mut sum = self.part(&terms[first])?;
                for term in terms[..first].iter().chain(&terms[first + 1..]) {
                    sum = match term.kind() {
                        Kind::Negation(operand) => basic(BinOp::Sub, sum, self.part(operand)?),
                        _ => basic(BinOp::Add, sum, self.part(term)?),
                    };
                }
                sum
            }
            Kind::Binary(op, left, right) => {
                let power = right.as_constant().filter(|&it| it > 0 && it.count_ones() == 1);
                let operator = self.operator(op, left, power.is_some())?;
                let right = match (operator, power) {
                    (Arithmetic::Basic(BinOp::And), Some(power)) => self.constant(power - 1),
                    (Arithmetic::Basic(op), Some(power)) if op.is_shift() => {
                        self.constant(power.trailing_zeros().into())
                    }
                    _ => self.part(right)?,
                };
                self.binary(operator, self.part(left)?, right)
            }
        })
    }

    fn binary(&self, op: Arithmetic, left: Computation, right: Computation) -> Computation {
        Computation::Arithmetic { op, width: self.width, operands: Box::new([left, right]) }
    }

    fn value(&self, var: Var) -> Computation {
        let facts = self.view.knowledge.number(var);
        let value = Computation::Value(facts.value, facts.width);
        let cast = |semantics: &Semantics| match *semantics {
            Semantics::Cast { op: Cast(sign), from, .. } if from.width == facts.width => Some(sign),
            _ => None,
        };
        let op = match (facts.width, self.width) {
            (from, to) if from == to => return value,
            (Width::Bits(from), Width::Bits(to)) if from > to => bits::Op::Trunc,
            _ => bits::Op::Extend(self.semantics().find_map(cast).unwrap_or(Sign::Signed)),
        };
        Computation::Operation { op, width: self.width, operands: vec![value] }
    }

    fn semantics(&self) -> impl Iterator<Item = &Semantics> {
        self.chain.links.iter().map(|link| self.view.body.semantics(link.op))
    }

    fn has(&self, wanted: Arithmetic) -> bool {
        self.semantics().any(|it| matches!(*it, Semantics::Binary { op, .. } if op == wanted))
    }

    /// The chain's own operator for this, or else one of its kind.
    fn operator(&self, op: Op, left: &Expr, is_by_power: bool) -> Option<Arithmetic> {
        use BinOp::*;
        let has_any = |all: &[BinOp]| all.iter().any(|&op| self.has(Arithmetic::Basic(op)));
        let shifts = |all: &[BinOp]| is_by_power && has_any(all);
        let is_signed = has_any(&[SDiv, SRem]);
        let is_unsigned = has_any(&[UDiv, URem, LShr])
            || self.view.knowledge.limits(left).low() >= 0 && !self.has(Arithmetic::FloorDiv);
        Some(Arithmetic::Basic(match op {
            Op::Mul if shifts(&[Shl]) => Shl,
            Op::Mul => Mul,
            Op::FloorDiv if shifts(&[LShr]) => LShr,
            Op::FloorDiv if shifts(&[AShr]) => AShr,
            Op::FloorDiv if is_signed => SDiv,
            Op::FloorDiv if is_unsigned => UDiv,
            Op::FloorDiv => return Some(Arithmetic::FloorDiv),
            Op::Mod if shifts(&[And]) => And,
            Op::Mod if is_signed => SRem,
            Op::Mod if is_unsigned => URem,
            Op::Mod => is_by_power.then_some(And)?,
            Op::CeilDiv => {
                let unsigned = Arithmetic::CeilDiv(Sign::Unsigned);
                let signed = Arithmetic::CeilDiv(Sign::Signed);
                return Some(if self.has(unsigned) { unsigned } else { signed });
            }
        }))
    }
}
