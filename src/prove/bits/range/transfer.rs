//! Bounds without terms, for callers that propagate them through a graph of their own.

use smallvec::SmallVec;

use super::{Bounds, Draft, backward, forward};
use crate::prove::bits::semantics::{self, Algebra, Meaning};
use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Sign, UnOp};

impl Bounds {
    /// From `low` upwards to `high`, both included, around the top if need be.
    pub fn wrapped(low: Int, high: Int) -> Self {
        Draft::wrapped(low, high).tighten().expect("a range holds its ends")
    }

    /// Holds all that either holds.
    pub fn join(&self, other: &Self) -> Self {
        Draft::either(self, other).tighten().expect("bounds are not empty")
    }

    /// Holds all that both hold. `None` if that is nothing.
    pub fn meet(&self, other: &Self) -> Option<Self> {
        self.within(&other.draft())
    }

    /// The part that can stand in `pred` to some number of `other`.
    pub fn given(&self, pred: Pred, other: &Self) -> Option<Self> {
        let Some(sign) = pred.sign() else {
            let rest =
                if pred == Pred::Eq { Some(other.draft()) } else { backward::unequal(self, other) };
            return rest.map_or(Some(*self), |rest| self.within(&rest));
        };
        let is_strict = pred == Pred::less(sign) || pred.swapped() == Pred::less(sign);
        if pred == Pred::less(sign) || pred == Pred::at_most(sign) {
            self.within(&backward::ordered(sign, is_strict, self, other)[0])
        } else {
            self.within(&backward::ordered(sign, is_strict, other, self)[1])
        }
    }

    /// The outcome of a compare, if it is the same for all numbers of both.
    pub fn decide(&self, pred: Pred, other: &Self) -> Option<bool> {
        Abstract.compare(pred, self, other).as_constant().map(Int::is_one)
    }

    /// Holds all that either holds. An end that `next` moves jumps to the nearest of `stops` beyond
    /// it, so that repeated widening soon ends.
    pub fn widened(&self, next: &Self, stops: &[Int]) -> Self {
        let joined = self.join(next);
        if joined == *self {
            return joined;
        }
        let low_bits = Int::low_mask(self.width(), joined.known_low_bits());
        let mut wide = Draft::bits(joined.zeros & low_bits, joined.ones & low_bits);
        for ((half, new), old) in wide.halves.iter_mut().zip(joined.halves).zip(self.halves) {
            *half = half.zip(new).map(|((least, most), (low, high))| {
                let old = old.unwrap_or((low, high));
                let stops = || stops.iter().copied().filter(|stop| (least..=most).contains(stop));
                (
                    if low < old.0 {
                        stops().filter(|&stop| stop <= low).max().unwrap_or(least)
                    } else {
                        low
                    },
                    if high > old.1 {
                        stops().filter(|&stop| stop >= high).min().unwrap_or(most)
                    } else {
                        high
                    },
                )
            });
        }
        total(wide)
    }

    /// The part of `args[position]` with which the operator can give `result`, flags aside.
    pub fn operand(op: Op, position: usize, result: &Self, args: &[&Self]) -> Option<Self> {
        let own = args[position];
        let possible = match (op, position) {
            (Op::Binary(op), 0) => backward::left(op, result, args[1]),
            (Op::Binary(op), _) => backward::right(op, result, args[0]),
            (Op::Unary(op), _) => Some(backward::unary(op, result)),
            (Op::Trunc | Op::Extend(_), _) => Some(backward::resize(result, own)),
            _ => None,
        };
        possible.map_or(Some(*own), |possible| own.within(&possible))
    }

    /// Bounds on an operator's result where it is a number, from those of its operands where they
    /// are. `None` if it never is. The widths are as `Op::accepts` wants.
    pub fn apply(op: Op, flags: Flags, width: u32, args: &[&Self]) -> Option<Self> {
        let no_wrap =
            || Sign::BOTH.into_iter().filter(|&sign| flags.contains(Flags::no_wrap(sign)));
        let zero = |like: &Self| Self::constant(Int::zero(like.width()));
        match (op, args) {
            (Op::Poison, _) => None,
            (Op::Var(_) | Op::IsNotPoison | Op::Holds | Op::Freeze, _) => Some(Self::full(width)),
            (Op::Binary(op), [a, b]) => {
                let b = match op {
                    _ if op.is_shift() => {
                        b.given(Pred::Ult, &Self::constant(Int::new(width, width.into())))?
                    }
                    _ if op.is_division() => b.given(Pred::Ne, &zero(b))?,
                    _ => **b,
                };
                let mut signs = no_wrap().filter(|_| op.flags().contains(Flags::NUW));
                signs.try_fold(forward::binary(op, a, &b).tighten()?, |result, sign| {
                    result.within(&forward::exact(op, sign, a, &b).0)
                })
            }
            (Op::Trunc, [a]) => {
                let fitting = no_wrap().try_fold(**a, |fitting, sign| {
                    fitting.within(&forward::resize(sign, a.width(), &Self::full(width)))
                })?;
                forward::resize(Sign::Unsigned, width, &fitting).tighten()
            }
            (Op::Extend(Sign::Unsigned), [a]) if flags.contains(Flags::NNEG) => {
                forward::resize(Sign::Unsigned, width, &a.given(Pred::Sge, &zero(a))?).tighten()
            }
            (Op::Unary(op @ (UnOp::Ctlz | UnOp::Cttz)), [a])
                if flags.contains(Flags::ZERO_POISON) =>
            {
                forward::unary(op, &a.given(Pred::Ne, &zero(a))?).tighten()
            }
            (Op::Abs, [a]) => {
                let mut result = Draft::empty(width);
                a.pieces().for_each(|piece| result.include(forward::magnitudes(piece)));
                result.halves[1].take_if(|_| flags.contains(Flags::MIN_POISON));
                result.tighten()
            }
            (Op::Min(sign) | Op::Max(sign), [a, b]) => {
                let pred = Pred::at_most(sign);
                let pred = if op == Op::Min(sign) { pred } else { pred.swapped() };
                a.given(pred, b).into_iter().chain(b.given(pred, a)).reduce(|a, b| a.join(&b))
            }
            _ => {
                let args: SmallVec<[_; 3]> =
                    args.iter().map(|&&arg| Meaning::well_defined(&mut Abstract, arg)).collect();
                Some(semantics::bits(&mut Abstract, op, width, &args))
            }
        }
    }
}

/// Total operators have a result for every operand, so their bounds are never empty.
struct Abstract;

fn total(draft: Draft) -> Bounds {
    draft.tighten().expect("a total operator has a result")
}

fn outcome(known: Option<bool>) -> Bounds {
    known.map_or(Bounds::full(1), |known| Bounds::constant(Int::from_bool(known)))
}

impl Algebra for Abstract {
    type Word = Bounds;

    fn width(&self, a: &Bounds) -> u32 {
        a.width()
    }

    fn constant(&mut self, value: Int) -> Bounds {
        Bounds::constant(value)
    }

    fn binary(&mut self, op: BinOp, a: &Bounds, b: &Bounds) -> Bounds {
        total(forward::binary(op, a, b))
    }

    fn unary(&mut self, op: UnOp, a: &Bounds) -> Bounds {
        total(forward::unary(op, a))
    }

    fn resize(&mut self, sign: Sign, width: u32, a: &Bounds) -> Bounds {
        total(forward::resize(sign, width, a))
    }

    fn equal(&mut self, a: &Bounds, b: &Bounds) -> Bounds {
        outcome(forward::equal(a, b))
    }

    fn less(&mut self, sign: Sign, a: &Bounds, b: &Bounds) -> Bounds {
        outcome(forward::less(sign, a, b))
    }

    fn overflows(&mut self, op: BinOp, sign: Sign, a: &Bounds, b: &Bounds) -> Bounds {
        let (fitting, all_fit) = forward::exact(op, sign, a, b);
        outcome((all_fit || fitting.tighten().is_none()).then_some(!all_fit))
    }

    fn choose(&mut self, condition: &Bounds, yes: &Bounds, no: &Bounds) -> Bounds {
        condition
            .as_constant()
            .map_or_else(|| yes.join(no), |chosen| if chosen.is_one() { *yes } else { *no })
    }
}
