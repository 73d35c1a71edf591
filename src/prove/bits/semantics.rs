//! What each operator means: its bits, where it is poison, and where it is undefined behaviour.
//!
//! This is the only place that says so. It is written over an `Algebra` of total operators, which
//! the evaluators compute and the provers record.

use super::{BinOp, Flags, Int, Op, Pred, Sign, UnOp};

/// Total operators on words, as `Int` defines them. A condition is a word of one bit.
pub trait Algebra {
    type Word: Clone;

    fn width(&self, a: &Self::Word) -> u32;
    fn constant(&mut self, value: Int) -> Self::Word;
    fn binary(&mut self, op: BinOp, a: &Self::Word, b: &Self::Word) -> Self::Word;
    fn unary(&mut self, op: UnOp, a: &Self::Word) -> Self::Word;
    fn resize(&mut self, sign: Sign, width: u32, a: &Self::Word) -> Self::Word;
    fn equal(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Word;
    fn less(&mut self, sign: Sign, a: &Self::Word, b: &Self::Word) -> Self::Word;
    fn overflows(&mut self, op: BinOp, sign: Sign, a: &Self::Word, b: &Self::Word) -> Self::Word;
    fn choose(&mut self, condition: &Self::Word, yes: &Self::Word, no: &Self::Word) -> Self::Word;

    fn truth(&mut self, value: bool) -> Self::Word {
        self.constant(Int::from_bool(value))
    }

    /// A constant as wide as `like`.
    fn number(&mut self, like: &Self::Word, value: i128) -> Self::Word {
        self.constant(Int::from_i128(self.width(like), value))
    }

    fn not(&mut self, a: &Self::Word) -> Self::Word {
        let ones = self.number(a, -1);
        self.binary(BinOp::Xor, a, &ones)
    }

    fn and(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Word {
        self.binary(BinOp::And, a, b)
    }

    fn or(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Word {
        self.binary(BinOp::Or, a, b)
    }

    fn compare(&mut self, pred: Pred, a: &Self::Word, b: &Self::Word) -> Self::Word {
        match (pred, pred.sign()) {
            (Pred::Eq, _) => self.equal(a, b),
            (Pred::Ult | Pred::Slt, Some(sign)) => self.less(sign, a, b),
            (Pred::Ugt | Pred::Sgt, Some(sign)) => self.less(sign, b, a),
            _ => {
                let inverse = self.compare(pred.inverse(), a, b);
                self.not(&inverse)
            }
        }
    }

    fn compare_to(&mut self, pred: Pred, a: &Self::Word, value: i128) -> Self::Word {
        let value = self.number(a, value);
        self.compare(pred, a, &value)
    }

    fn is_least(&mut self, a: &Self::Word) -> Self::Word {
        let least = self.constant(Int::least(self.width(a), Sign::Signed));
        self.equal(a, &least)
    }
}

/// A term in some algebra. `bits` means nothing where it is poison, and neither does `poison` where
/// it is `undefined`.
#[derive(Clone, Copy)]
pub struct Meaning<W> {
    pub bits: W,
    pub poison: W,
    pub undefined: W,
}

impl<W: Clone> Meaning<W> {
    /// Never poison, and never undefined behaviour.
    pub fn well_defined(algebra: &mut impl Algebra<Word = W>, bits: W) -> Self {
        Self { bits, poison: algebra.truth(false), undefined: algebra.truth(false) }
    }

    /// Defined and not poison.
    pub fn is_value(&self, algebra: &mut impl Algebra<Word = W>) -> W {
        let bad = algebra.or(&self.poison, &self.undefined);
        algebra.not(&bad)
    }

    pub fn holds(&self, algebra: &mut impl Algebra<Word = W>) -> W {
        let is_value = self.is_value(algebra);
        algebra.and(&is_value, &self.bits)
    }
}

/// The meaning of an operator, from those of its operands. A variable's is the caller's to give.
pub fn apply<A: Algebra>(
    algebra: &mut A,
    op: Op,
    flags: Flags,
    width: u32,
    args: &[Meaning<A::Word>],
) -> Meaning<A::Word> {
    let observed = match op {
        Op::IsNotPoison => Some(args[0].is_value(algebra)),
        Op::Holds => Some(args[0].holds(algebra)),
        _ => None,
    };
    if let Some(bits) = observed {
        return Meaning::well_defined(algebra, bits);
    }
    let bits = bits(algebra, op, width, args);
    let mut poison = poison(algebra, op, args);
    for flag in flags.iter() {
        let broken = is_broken(algebra, op, flag, &bits, args);
        poison = algebra.or(&poison, &broken);
    }
    Meaning { bits, poison, undefined: undefined(algebra, op, args) }
}

pub fn bits<A: Algebra>(algebra: &mut A, op: Op, width: u32, args: &[Meaning<A::Word>]) -> A::Word {
    let arg = |index: usize| &args[index].bits;
    match op {
        Op::Const(value) => algebra.constant(value),
        Op::Poison => algebra.constant(Int::zero(width)),
        Op::Binary(op) => algebra.binary(op, arg(0), arg(1)),
        Op::Unary(op) => algebra.unary(op, arg(0)),
        Op::Compare(pred) => algebra.compare(pred, arg(0), arg(1)),
        Op::Trunc => algebra.resize(Sign::Unsigned, width, arg(0)),
        Op::Extend(sign) => algebra.resize(sign, width, arg(0)),
        Op::Select | Op::Branch => algebra.choose(arg(0), arg(1), arg(2)),
        Op::Freeze => algebra.choose(&args[0].poison, arg(1), arg(0)),
        Op::PoisonUnless => arg(0).clone(),
        Op::Overflows(op, sign) => algebra.overflows(op, sign, arg(0), arg(1)),
        Op::Abs => {
            let zero = algebra.number(arg(0), 0);
            let is_negative = algebra.less(Sign::Signed, arg(0), &zero);
            let negated = algebra.binary(BinOp::Sub, &zero, arg(0));
            algebra.choose(&is_negative, &negated, arg(0))
        }
        Op::Min(sign) | Op::Max(sign) => {
            let is_less = algebra.less(sign, arg(0), arg(1));
            let first = usize::from(op == Op::Max(sign));
            algebra.choose(&is_less, arg(first), arg(1 - first))
        }
        Op::ThreeWay(sign) => {
            let [below, same, above] =
                [-1, 0, 1].map(|n| algebra.constant(Int::from_i128(width, n)));
            let is_less = algebra.less(sign, arg(0), arg(1));
            let is_equal = algebra.equal(arg(0), arg(1));
            let otherwise = algebra.choose(&is_equal, &same, &above);
            algebra.choose(&is_less, &below, &otherwise)
        }
        Op::Saturating(op, sign) => saturating(algebra, op, sign, arg(0), arg(1)),
        Op::FunnelLeft | Op::FunnelRight => {
            let whole = algebra.number(arg(2), width.into());
            let amount = algebra.binary(BinOp::URem, arg(2), &whole);
            let rest = algebra.binary(BinOp::Sub, &whole, &amount);
            let (left, right) = if op == Op::FunnelLeft { (amount, rest) } else { (rest, amount) };
            let high = algebra.binary(BinOp::Shl, arg(0), &left);
            let low = algebra.binary(BinOp::LShr, arg(1), &right);
            algebra.or(&high, &low)
        }
        Op::Var(_) | Op::IsNotPoison | Op::Holds => {
            unreachable!("{op} does not compute from bits")
        }
    }
}

fn saturating<A: Algebra>(
    algebra: &mut A,
    op: BinOp,
    sign: Sign,
    a: &A::Word,
    b: &A::Word,
) -> A::Word {
    let width = algebra.width(a);
    let result = algebra.binary(op, a, b);
    let wraps = algebra.overflows(op, sign, a, b);
    let least = algebra.constant(Int::least(width, sign));
    let greatest = algebra.constant(Int::greatest(width, sign));
    let downwards = match sign {
        Sign::Unsigned => algebra.truth(op == BinOp::Sub),
        Sign::Signed => algebra.compare_to(Pred::Slt, a, 0),
    };
    let limit = algebra.choose(&downwards, &least, &greatest);
    algebra.choose(&wraps, &limit, &result)
}

/// Where the result is poison, flags aside.
fn poison<A: Algebra>(algebra: &mut A, op: Op, args: &[Meaning<A::Word>]) -> A::Word {
    let own = match op {
        Op::Select | Op::Branch => {
            let chosen = algebra.choose(&args[0].bits, &args[1].poison, &args[2].poison);
            return algebra.or(&args[0].poison, &chosen);
        }
        Op::Freeze => return algebra.and(&args[0].poison, &args[1].poison),
        Op::PoisonUnless => algebra.not(&args[1].bits),
        Op::Binary(op) | Op::Saturating(op, _) if op.is_shift() => {
            let width = algebra.width(&args[1].bits);
            algebra.compare_to(Pred::Uge, &args[1].bits, width.into())
        }
        _ => algebra.truth(op == Op::Poison),
    };
    args.iter().fold(own, |poison, arg| algebra.or(&poison, &arg.poison))
}

/// A flag means nothing on an operator that cannot carry it.
fn is_broken<A: Algebra>(
    algebra: &mut A,
    op: Op,
    flag: Flags,
    result: &A::Word,
    args: &[Meaning<A::Word>],
) -> A::Word {
    let arg = |index: usize| &args[index].bits;
    let sign = if flag == Flags::NSW { Sign::Signed } else { Sign::Unsigned };
    match (op, flag) {
        (Op::Binary(op), _) if !op.flags().contains(flag) => algebra.truth(false),
        (Op::Binary(op), Flags::NUW | Flags::NSW) => algebra.overflows(op, sign, arg(0), arg(1)),
        (Op::Binary(op), Flags::EXACT) if op.is_shift() => {
            let back = algebra.binary(BinOp::Shl, result, arg(1));
            algebra.compare(Pred::Ne, &back, arg(0))
        }
        (Op::Binary(op), _) => {
            let loss = match op {
                BinOp::UDiv => BinOp::URem,
                BinOp::SDiv => BinOp::SRem,
                _ => BinOp::And,
            };
            let lost = algebra.binary(loss, arg(0), arg(1));
            algebra.compare_to(Pred::Ne, &lost, 0)
        }
        (Op::Trunc, Flags::NUW | Flags::NSW) => {
            let back = algebra.resize(sign, algebra.width(arg(0)), result);
            algebra.compare(Pred::Ne, &back, arg(0))
        }
        (Op::Extend(Sign::Unsigned), Flags::NNEG) => algebra.compare_to(Pred::Slt, arg(0), 0),
        (Op::Compare(_), Flags::SAMESIGN) => {
            let [a, b] = [0, 1].map(|index| algebra.compare_to(Pred::Slt, arg(index), 0));
            algebra.binary(BinOp::Xor, &a, &b)
        }
        (Op::Unary(UnOp::Ctlz | UnOp::Cttz), Flags::ZERO_POISON) => {
            algebra.compare_to(Pred::Eq, arg(0), 0)
        }
        (Op::Abs, Flags::MIN_POISON) => algebra.is_least(arg(0)),
        _ => algebra.truth(false),
    }
}

fn undefined<A: Algebra>(algebra: &mut A, op: Op, args: &[Meaning<A::Word>]) -> A::Word {
    let own = match op {
        Op::Branch => {
            // On a poison condition neither arm is known to run.
            let chosen = algebra.choose(&args[0].bits, &args[1].undefined, &args[2].undefined);
            let is_taken = algebra.not(&args[0].poison);
            let chosen = algebra.and(&is_taken, &chosen);
            return algebra.or(&args[0].undefined, &chosen);
        }
        Op::Binary(op) if op.is_division() => traps(algebra, op.sign(), &args[0], &args[1]),
        _ => algebra.truth(false),
    };
    args.iter().fold(own, |undefined, arg| algebra.or(&undefined, &arg.undefined))
}

/// A divisor that may be zero, or a quotient that may overflow. Poison may be anything.
fn traps<A: Algebra>(
    algebra: &mut A,
    sign: Sign,
    a: &Meaning<A::Word>,
    b: &Meaning<A::Word>,
) -> A::Word {
    let is_zero = algebra.compare_to(Pred::Eq, &b.bits, 0);
    let may_be_zero = algebra.or(&b.poison, &is_zero);
    if sign == Sign::Unsigned {
        return may_be_zero;
    }
    let is_least = algebra.is_least(&a.bits);
    let may_be_least = algebra.or(&a.poison, &is_least);
    let negates = algebra.compare_to(Pred::Eq, &b.bits, -1);
    let overflows = algebra.and(&may_be_least, &negates);
    algebra.or(&may_be_zero, &overflows)
}
