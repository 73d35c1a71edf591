//! Tells from the operations alone where a chain may get simpler, so that most cost no search.
//!
//! A wrong "no" only misses a finding.

use smallvec::SmallVec;

use crate::mlir::dialect::{Arithmetic, Semantics};
use crate::mlir::syntax::{At, OpId, Origin, Value};
use crate::mlir::view::View;
use crate::prove::bits::BinOp;

/// How many operations below each operand of a sum are looked at.
const REACH: u32 = 10;

/// How many operations that pass a value on are looked through at once.
const MOST_PASSES: usize = 4;

/// One term of a sum, which grows by about `rate` for each unit of `base`.
#[derive(Clone, Copy)]
struct Term {
    /// `None` for a constant.
    base: Option<Value>,
    /// `None` if a factor or a divisor is no constant.
    rate: Option<f64>,
    is_divided: bool,
}

/// One operation's surroundings.
pub struct Shape<'v, 'a> {
    pub view: &'v View<'a>,
    pub id: OpId,
}

impl Shape<'_, '_> {
    /// Whether it adds 0, multiplies by 1 or the like. Any folder removes that, so it is no finding.
    pub fn is_identity(&self) -> bool {
        use BinOp::*;
        let &Semantics::Binary { op, operands: [a, b], .. } = self.semantics(self.id) else {
            return false;
        };
        let neutral = match op {
            Arithmetic::Basic(Add | Sub | Or | Xor | Shl | LShr | AShr) => 0,
            Arithmetic::Basic(Mul | UDiv | SDiv)
            | Arithmetic::FloorDiv
            | Arithmetic::CeilDiv(_) => 1,
            Arithmetic::Basic(And) => -1,
            _ => return false,
        };
        let commutes = matches!(op, Arithmetic::Basic(op) if op.is_commutative());
        self.constant(b) == Some(neutral) || commutes && self.constant(a) == Some(neutral)
    }

    pub fn may_cancel(&self) -> bool {
        use BinOp::*;
        let is_constant = |at| self.constant(at).is_some();
        match *self.semantics(self.id) {
            Semantics::Binary { operands, .. } if operands.into_iter().all(is_constant) => true,
            Semantics::Binary { op: Arithmetic::Basic(Add | Sub | Or | Xor), operands, .. } => {
                self.has_like_terms(operands)
            }
            Semantics::Binary { op: Arithmetic::Basic(Mul | Shl), operands: [a, b], .. } => {
                [(a, b), (b, a)].into_iter().any(|(own, factor)| match self.constant(factor) {
                    Some(0) => true,
                    Some(_) => self.may_merge_with_factor(own),
                    None => false,
                })
            }
            Semantics::Binary { op: Arithmetic::Basic(And), operands, .. } => {
                operands.into_iter().any(is_constant)
            }
            // Ranges decide the others.
            Semantics::Binary { .. } | Semantics::Extreme(..) | Semantics::Delinearize { .. } => {
                true
            }
            Semantics::Cast { operand, .. } => {
                matches!(self.defined(operand), Some(Semantics::Cast { .. }))
            }
            Semantics::Select { operands: [condition, ..], .. } => is_constant(condition),
            Semantics::Apply(ref used) => self.has_digits(&used.operands),
            Semantics::Linearize { ref indices, .. } => self.has_digits(indices),
            _ => false,
        }
    }

    fn semantics(&self, id: OpId) -> &Semantics {
        self.view.body.semantics(id)
    }

    fn definer(&self, at: At) -> Option<OpId> {
        let definition = self.view.tree.definition_of(at);
        let is_earlier = matches!(definition.origin, Origin::Result(_))
            && self.view.tree.op(definition.op).end <= at;
        is_earlier.then_some(definition.op)
    }

    /// The operand before the operations that only pass it on.
    fn source(&self, at: At) -> At {
        let earlier = |&at: &At| self.view.body.passed_on(self.definer(at)?);
        std::iter::successors(Some(at), earlier).take(MOST_PASSES).last().unwrap_or(at)
    }

    fn value(&self, at: At) -> Value {
        self.view.tree.value(self.source(at))
    }

    fn defined(&self, at: At) -> Option<&Semantics> {
        self.definer(self.source(at)).map(|id| self.semantics(id))
    }

    fn constant(&self, at: At) -> Option<i128> {
        if let Semantics::Constant { value, .. } = self.defined(at)? { Some(*value) } else { None }
    }

    fn is_used_once(&self, at: At) -> bool {
        self.view.uses(self.view.tree.value(at)).len() == 1
    }

    /// A product may take in another factor, and may undo a division that leaves no remainder.
    fn may_merge_with_factor(&self, at: At) -> bool {
        let Some(&Semantics::Binary { op, operands: [a, b], .. }) = self.defined(at) else {
            return false;
        };
        match op {
            Arithmetic::Basic(BinOp::Mul | BinOp::Shl) => {
                self.constant(a).or(self.constant(b)).is_some() && self.is_used_once(at)
            }
            _ => is_quotient(op) && self.constant(b).is_some(),
        }
    }

    fn has_digits(&self, operands: &[At]) -> bool {
        let is_digit = |at: &&At| match self.defined(**at) {
            Some(&Semantics::Binary { op, .. }) => is_quotient(op) || is_remainder(op),
            defined => matches!(defined, Some(Semantics::Delinearize { .. })),
        };
        operands.iter().filter(is_digit).count() > 1
    }

    /// Digits of one value join only if they grow at one rate, as `(t / 16) * 16` and `t % 16` do.
    fn has_like_terms(&self, operands: [At; 2]) -> bool {
        if operands.iter().all(|&at| self.defined(at).is_none()) {
            return self.value(operands[0]) == self.value(operands[1]);
        }
        let [left, right] = operands.map(|at| {
            let (mut terms, mut reach) = (SmallVec::new(), REACH);
            let whole = Term { base: None, rate: Some(1.0), is_divided: false };
            self.gather(at, whole, &mut reach, &mut terms);
            terms
        });
        let frees = |&at: &At| self.constant(at).is_none() && self.is_used_once(at);
        let are_alike = |a: &Term, b: &Term| match (a.rate, b.rate) {
            _ if a.base != b.base => false,
            (Some(one), Some(other)) if (one - other).abs() > one * 1e-9 => {
                !a.is_divided && !b.is_divided && operands.iter().any(frees)
            }
            _ => true,
        };
        left.iter().any(|a| right.iter().any(|b| are_alike(a, b)))
    }

    fn gather(&self, at: At, term: Term, reach: &mut u32, terms: &mut SmallVec<[Term; 8]>) {
        use BinOp::*;
        let number = |at| self.constant(at).map(|number| number.unsigned_abs() as f64);
        let power = |at| number(at).map(f64::exp2);
        let times = |factor: Option<f64>| term.rate.zip(factor).map(|(rate, by)| rate * by);
        let scaled = |factor| Term { rate: times(factor), ..term };
        let divided = |by: Option<f64>| Term { is_divided: true, ..scaled(by.map(f64::recip)) };
        let below: SmallVec<[(At, Term); 2]> = match self.defined(at).filter(|_| *reach > 0) {
            Some(Semantics::Constant { .. }) => {
                return terms.extend((!term.is_divided).then(|| scaled(number(at))));
            }
            Some(&Semantics::Cast { operand, .. }) => [(operand, term)].into_iter().collect(),
            Some(&Semantics::Binary { op, operands: [a, b], .. }) => {
                let commutes = matches!(op, Arithmetic::Basic(op) if op.is_commutative());
                let (a, b) = if commutes && number(a).is_some() { (b, a) } else { (a, b) };
                let (first, second) = match op {
                    Arithmetic::Basic(Add | Sub | Or | Xor) | Arithmetic::Extreme(..) => {
                        (term, Some(term))
                    }
                    Arithmetic::Basic(Mul) => {
                        (scaled(number(b)), number(b).is_none().then(|| scaled(None)))
                    }
                    Arithmetic::Basic(Shl) => (scaled(power(b)), None),
                    Arithmetic::Basic(LShr | AShr) => (divided(power(b)), None),
                    _ if is_quotient(op) => (divided(number(b)), None),
                    _ => (divided(Some(1.0)), None),
                };
                std::iter::once((a, first)).chain(second.map(|term| (b, term))).collect()
            }
            Some(Semantics::Delinearize { index, .. }) => {
                [(*index, divided(None))].into_iter().collect()
            }
            Some(Semantics::Apply(used)) => {
                used.operands.iter().map(|&at| (at, scaled(None))).collect()
            }
            _ => return terms.push(Term { base: Some(self.value(at)), ..term }),
        };
        *reach -= 1;
        below.into_iter().for_each(|(at, term)| self.gather(at, term, reach, terms));
    }
}

fn is_quotient(op: Arithmetic) -> bool {
    use BinOp::*;
    matches!(
        op,
        Arithmetic::Basic(UDiv | SDiv | LShr | AShr)
            | Arithmetic::FloorDiv
            | Arithmetic::CeilDiv(_)
    )
}

fn is_remainder(op: Arithmetic) -> bool {
    matches!(op, Arithmetic::Basic(BinOp::URem | BinOp::SRem | BinOp::And))
}
