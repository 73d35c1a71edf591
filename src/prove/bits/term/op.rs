//! The operators of terms. What they mean is in `semantics`.

use std::fmt;
use std::ops::BitOr;

use crate::prove::bits::Int;

/// How bits are read as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    pub const BOTH: [Self; 2] = [Self::Unsigned, Self::Signed];

    pub fn other(self) -> Self {
        match self {
            Self::Unsigned => Self::Signed,
            Self::Signed => Self::Unsigned,
        }
    }

    fn letter(self) -> char {
        match self {
            Self::Unsigned => 'u',
            Self::Signed => 's',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

impl BinOp {
    pub const ALL: [Self; 13] = {
        use BinOp::*;
        [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor]
    };

    pub fn name(self) -> &'static str {
        [
            "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and",
            "or", "xor",
        ][self as usize]
    }

    /// `lshr` or `ashr`.
    pub fn right_shift(sign: Sign) -> Self {
        [Self::LShr, Self::AShr][sign as usize]
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    /// Whether it divides, and so can be undefined behaviour.
    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    /// How a division or a right shift reads its first operand.
    pub fn sign(self) -> Sign {
        match self {
            Self::SDiv | Self::SRem | Self::AShr => Sign::Signed,
            _ => Sign::Unsigned,
        }
    }

    /// The flags that it may carry.
    pub fn flags(self) -> Flags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => Flags::NUW | Flags::NSW,
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => Flags::EXACT,
            Self::Or => Flags::DISJOINT,
            Self::URem | Self::SRem | Self::And | Self::Xor => Flags::NONE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum UnOp {
    /// Only at widths that are a multiple of 8.
    Bswap,
    BitReverse,
    Ctlz,
    Cttz,
    Ctpop,
}

impl UnOp {
    pub fn name(self) -> &'static str {
        ["bswap", "bitreverse", "ctlz", "cttz", "ctpop"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Pred {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl Pred {
    pub const ALL: [Self; 10] = {
        use Pred::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
    };

    pub fn name(self) -> &'static str {
        ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"][self as usize]
    }

    pub fn less(sign: Sign) -> Self {
        [Self::Ult, Self::Slt][sign as usize]
    }

    pub fn at_most(sign: Sign) -> Self {
        [Self::Ule, Self::Sle][sign as usize]
    }

    /// The predicate that holds exactly where this one does not.
    pub fn inverse(self) -> Self {
        use Pred::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The same relation, with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Pred::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// `None` for `eq` and `ne`.
    pub fn sign(self) -> Option<Sign> {
        match self {
            Self::Eq | Self::Ne => None,
            Self::Ult | Self::Ule | Self::Ugt | Self::Uge => Some(Sign::Unsigned),
            Self::Slt | Self::Sle | Self::Sgt | Self::Sge => Some(Sign::Signed),
        }
    }
}

/// Promises on an operator. Where one is broken, the result is poison.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const NUW: Self = Self(1);
    pub const NSW: Self = Self(1 << 1);
    pub const EXACT: Self = Self(1 << 2);
    pub const DISJOINT: Self = Self(1 << 3);
    pub const NNEG: Self = Self(1 << 4);
    pub const SAMESIGN: Self = Self(1 << 5);
    /// On `ctlz` and `cttz`.
    pub const ZERO_POISON: Self = Self(1 << 6);
    /// On `abs`.
    pub const MIN_POISON: Self = Self(1 << 7);

    const NAMES: [&str; 8] = [
        "nuw",
        "nsw",
        "exact",
        "disjoint",
        "nneg",
        "samesign",
        "is_zero_poison",
        "is_int_min_poison",
    ];

    /// `nuw` or `nsw`.
    pub fn no_wrap(sign: Sign) -> Self {
        [Self::NUW, Self::NSW][sign as usize]
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Each flag alone.
    pub fn iter(self) -> impl Iterator<Item = Self> {
        (0..8).map(|bit| Self(1 << bit)).filter(move |&flag| self.contains(flag))
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// As LLVM spells them, with spaces between.
impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, flag) in self.iter().enumerate() {
            let gap = if index == 0 { "" } else { " " };
            write!(f, "{gap}{}", Self::NAMES[flag.0.trailing_zeros() as usize])?;
        }
        Ok(())
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{self}>")
    }
}

/// An input. Two variables are the same only if all three fields are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var {
    pub number: u32,
    pub width: u32,
    pub may_be_poison: bool,
}

/// `accepts` says what the operands of each are, and `semantics` what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(Int),
    Var(Var),
    Poison,
    Binary(BinOp),
    Unary(UnOp),
    Compare(Pred),
    Trunc,
    Extend(Sign),
    Select,
    Branch,
    Freeze,
    Abs,
    Min(Sign),
    Max(Sign),
    /// Of `add`, `sub` or `shl`.
    Saturating(BinOp, Sign),
    /// The overflow bit of `add`, `sub` or `mul`.
    Overflows(BinOp, Sign),
    /// `ucmp` or `scmp`: -1, 0 or 1.
    ThreeWay(Sign),
    FunnelLeft,
    FunnelRight,
    PoisonUnless,
    IsNotPoison,
    Holds,
}

/// LLVM's name for the instruction or intrinsic, where it has one.
impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Const(value) => write!(f, "{value}"),
            Self::Var(var) => write!(f, "v{}", var.number),
            Self::Poison => f.write_str("poison"),
            Self::Binary(op) => f.write_str(op.name()),
            Self::Unary(op) => f.write_str(op.name()),
            Self::Compare(pred) => f.write_str(pred.name()),
            Self::Trunc => f.write_str("trunc"),
            Self::Extend(Sign::Unsigned) => f.write_str("zext"),
            Self::Extend(Sign::Signed) => f.write_str("sext"),
            Self::Select => f.write_str("select"),
            Self::Branch => f.write_str("branch"),
            Self::Freeze => f.write_str("freeze"),
            Self::Abs => f.write_str("abs"),
            Self::Min(sign) => write!(f, "{}min", sign.letter()),
            Self::Max(sign) => write!(f, "{}max", sign.letter()),
            Self::Saturating(op, sign) => write!(f, "{}{}.sat", sign.letter(), op.name()),
            Self::Overflows(op, sign) => write!(f, "{}{}.with.overflow", sign.letter(), op.name()),
            Self::ThreeWay(sign) => write!(f, "{}cmp", sign.letter()),
            Self::FunnelLeft => f.write_str("fshl"),
            Self::FunnelRight => f.write_str("fshr"),
            Self::PoisonUnless => f.write_str("poison_unless"),
            Self::IsNotPoison => f.write_str("is_not_poison"),
            Self::Holds => f.write_str("holds"),
        }
    }
}
