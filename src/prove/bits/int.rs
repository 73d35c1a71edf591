//! Integers of a fixed width.

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use ethnum::{I256, U256};

use super::eval::word;
use super::{BinOp, Pred, Sign, UnOp};

pub const MAX_WIDTH: u32 = 256;

/// From 1 to `MAX_WIDTH` bits, with no sign of their own. Arithmetic wraps, and both operands have
/// the same width. `Ord` is the unsigned order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Int {
    width: u32,
    /// The most significant first, for the derived order. Bits above the width are zero.
    limbs: [u64; 4],
}

impl Int {
    /// The low `width` bits of `value`.
    #[inline(always)]
    pub fn new(width: u32, value: u64) -> Self {
        debug_assert!((1..=MAX_WIDTH).contains(&width));
        Self { width, limbs: [0, 0, 0, value & word::mask(width.min(64))] }
    }

    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Self {
        if width <= 64 {
            return Self::new(width, value as u64);
        }
        Self::from_u256(width, I256::new(value).as_u256())
    }

    pub fn from_u256(width: u32, value: U256) -> Self {
        let (high, low) = (value & (U256::MAX >> (MAX_WIDTH - width))).into_words();
        Self { width, limbs: [(high >> 64) as u64, high as u64, (low >> 64) as u64, low as u64] }
    }

    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::new(1, value.into())
    }

    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    #[inline]
    pub fn one(width: u32) -> Self {
        Self::new(width, 1)
    }

    #[inline(always)]
    pub fn all_ones(width: u32) -> Self {
        if width <= 64 { Self::new(width, u64::MAX) } else { Self::from_u256(width, U256::MAX) }
    }

    /// Zero if `bit` is past the width.
    #[inline]
    pub fn power_of_two(width: u32, bit: u32) -> Self {
        Self::one(width).shl(bit)
    }

    /// The lowest `count` bits set.
    #[inline]
    pub fn low_mask(width: u32, count: u32) -> Self {
        !Self::all_ones(width).shl(count)
    }

    #[inline]
    pub fn least(width: u32, sign: Sign) -> Self {
        match sign {
            Sign::Unsigned => Self::zero(width),
            Sign::Signed => Self::power_of_two(width, width - 1),
        }
    }

    #[inline]
    pub fn greatest(width: u32, sign: Sign) -> Self {
        !Self::least(width, sign)
    }

    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn low_word(self) -> u64 {
        self.limbs[3]
    }

    pub fn unsigned(self) -> U256 {
        let [a, b, c, d] = self.limbs.map(u128::from);
        U256::from_words(a << 64 | b, c << 64 | d)
    }

    pub fn signed(self) -> I256 {
        let unused = MAX_WIDTH - self.width;
        (self.unsigned() << unused).as_i256() >> unused
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(self) -> Option<u64> {
        (self.limbs[0] | self.limbs[1] | self.limbs[2] == 0).then_some(self.limbs[3])
    }

    /// The value as `sign` reads it, if it fits.
    pub fn to_i128(self, sign: Sign) -> Option<i128> {
        match sign {
            Sign::Unsigned => self.unsigned().try_into().ok(),
            Sign::Signed => self.signed().try_into().ok(),
        }
    }

    /// The unsigned value, or the width if that is less: how far it shifts.
    #[inline]
    pub fn shift_amount(self) -> u32 {
        self.to_u64().map_or(self.width, |amount| amount.min(self.width.into()) as u32)
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.to_u64() == Some(0)
    }

    #[inline]
    pub fn is_one(self) -> bool {
        self.to_u64() == Some(1)
    }

    #[inline]
    pub fn is_all_ones(self) -> bool {
        (!self).is_zero()
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.bit(self.width - 1)
    }

    pub fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    #[inline]
    pub fn bit(self, index: u32) -> bool {
        self.limbs[3 - index as usize / 64] >> (index % 64) & 1 == 1
    }

    pub fn count_ones(self) -> u32 {
        self.limbs.iter().map(|limb| limb.count_ones()).sum()
    }

    #[inline]
    pub fn leading_zeros(self) -> u32 {
        match self.to_u64() {
            Some(word) => self.width + word.leading_zeros() - 64,
            None => self.width + self.unsigned().leading_zeros() - MAX_WIDTH,
        }
    }

    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        match self.low_word() {
            0 => self.unsigned().trailing_zeros().min(self.width),
            word => word.trailing_zeros(),
        }
    }

    /// Any operator, made total: a division by zero gives 0 and leaves all as the remainder, and a
    /// shift by the width or more shifts everything out.
    #[inline(always)]
    pub fn binary(self, op: BinOp, other: Self) -> Self {
        debug_assert!(self.width == other.width);
        if self.width > 64 {
            return self.wide_binary(op, other);
        }
        let word = word::binary(op, self.width, self.limbs[3], other.limbs[3]);
        Self { width: self.width, limbs: [0, 0, 0, word] }
    }

    pub(super) fn wide_binary(self, op: BinOp, other: Self) -> Self {
        let (a, b) = (self.unsigned(), other.unsigned());
        let result = match op {
            BinOp::Add => a.wrapping_add(b),
            BinOp::Sub => a.wrapping_sub(b),
            BinOp::Mul => a.wrapping_mul(b),
            BinOp::UDiv | BinOp::SDiv if other.is_zero() => U256::ZERO,
            BinOp::URem | BinOp::SRem if other.is_zero() => a,
            BinOp::UDiv => a / b,
            BinOp::URem => a % b,
            BinOp::SDiv => self.signed().wrapping_div(other.signed()).as_u256(),
            BinOp::SRem => self.signed().wrapping_rem(other.signed()).as_u256(),
            BinOp::Shl => a.checked_shl(other.shift_amount()).unwrap_or_default(),
            BinOp::LShr => a.checked_shr(other.shift_amount()).unwrap_or_default(),
            BinOp::AShr => (self.signed() >> other.shift_amount().min(self.width - 1)).as_u256(),
            BinOp::And => a & b,
            BinOp::Or => a | b,
            BinOp::Xor => a ^ b,
        };
        Self::from_u256(self.width, result)
    }

    pub fn unary(self, op: UnOp) -> Self {
        let width = self.width;
        let from_top = |bits: U256| Self::from_u256(width, bits >> (MAX_WIDTH - width));
        match op {
            UnOp::Bswap => from_top(self.unsigned().swap_bytes()),
            UnOp::BitReverse => from_top(self.unsigned().reverse_bits()),
            UnOp::Ctlz => Self::new(width, self.leading_zeros().into()),
            UnOp::Cttz => Self::new(width, self.trailing_zeros().into()),
            UnOp::Ctpop => Self::new(width, self.count_ones().into()),
        }
    }

    /// Whether the exact result of `add`, `sub`, `mul` or `shl` does not fit.
    pub fn overflows(self, op: BinOp, sign: Sign, other: Self) -> bool {
        if self.width > 64 {
            return self.wide_overflows(op, sign, other);
        }
        word::overflows(op, sign, self.width, self.low_word(), other.low_word())
    }

    pub(super) fn wide_overflows(self, op: BinOp, sign: Sign, other: Self) -> bool {
        let result = self.binary(op, other);
        let grows = sign == Sign::Unsigned || !other.is_negative();
        match (op, sign) {
            (BinOp::Add, _) => result.less(sign, self) == grows,
            (BinOp::Sub, _) => self.less(sign, result) == grows,
            (BinOp::Shl, _) => result.binary(BinOp::right_shift(sign), other) != self,
            (_, Sign::Unsigned) => {
                self.unsigned().checked_mul(other.unsigned()) != Some(result.unsigned())
            }
            (_, Sign::Signed) => self.signed().checked_mul(other.signed()) != Some(result.signed()),
        }
    }

    /// `add`, `sub`, `mul` or `shl`, unless it overflows.
    pub fn checked(self, op: BinOp, sign: Sign, other: Self) -> Option<Self> {
        (!self.overflows(op, sign, other)).then(|| self.binary(op, other))
    }

    /// Adds a small number, wrapping.
    #[inline]
    pub fn offset(self, by: i64) -> Self {
        self + Self::from_i128(self.width, by.into())
    }

    #[inline(always)]
    fn shift(self, op: BinOp, count: u32) -> Self {
        self.binary(op, Self::new(self.width, count.min(self.width).into()))
    }

    #[inline]
    pub fn shl(self, count: u32) -> Self {
        self.shift(BinOp::Shl, count)
    }

    #[inline]
    pub fn lshr(self, count: u32) -> Self {
        self.shift(BinOp::LShr, count)
    }

    #[inline]
    pub fn ashr(self, count: u32) -> Self {
        self.shift(BinOp::AShr, count)
    }

    /// The magnitude of the signed value, to be read as unsigned.
    #[inline]
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// The number that this one multiplies to 1. Only odd numbers have one.
    pub fn inverse(self) -> Option<Self> {
        // Newton's iteration doubles the correct low bits, of which there are 3 at first.
        let two = Self::new(self.width, 2);
        let steps = self.width.div_ceil(3).next_power_of_two().ilog2();
        self.bit(0).then(|| (0..steps).fold(self, |x, _| x * (two - self * x)))
    }

    /// Truncates or extends.
    #[inline]
    pub fn resize(self, sign: Sign, width: u32) -> Self {
        match sign {
            Sign::Signed if self.width <= 64 => {
                Self::from_i128(width, word::signed(self.width, self.low_word()).into())
            }
            Sign::Signed => Self::from_u256(width, self.signed().as_u256()),
            Sign::Unsigned if self.width.min(width) <= 64 => Self::new(width, self.low_word()),
            Sign::Unsigned => Self::from_u256(width, self.unsigned()),
        }
    }

    #[inline]
    pub fn less(self, sign: Sign, other: Self) -> bool {
        debug_assert!(self.width == other.width);
        if sign == Sign::Signed && self.is_negative() != other.is_negative() {
            return self.is_negative();
        }
        if self.width <= 64 { self.limbs[3] < other.limbs[3] } else { self.limbs < other.limbs }
    }

    pub fn compare(self, pred: Pred, other: Self) -> bool {
        let sign = pred.sign().unwrap_or(Sign::Unsigned);
        match pred {
            Pred::Eq => self == other,
            Pred::Ne => self != other,
            Pred::Ult | Pred::Slt => self.less(sign, other),
            Pred::Ule | Pred::Sle => !other.less(sign, self),
            Pred::Ugt | Pred::Sgt => other.less(sign, self),
            Pred::Uge | Pred::Sge => !self.less(sign, other),
        }
    }

    #[inline]
    pub fn lesser(self, sign: Sign, other: Self) -> Self {
        if other.less(sign, self) { other } else { self }
    }

    #[inline]
    pub fn greater(self, sign: Sign, other: Self) -> Self {
        if self.less(sign, other) { other } else { self }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl $trait for Int {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.binary(BinOp::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl Neg for Int {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::zero(self.width) - self
    }
}

impl Not for Int {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::all_ones(self.width)
    }
}

/// As LLVM writes a constant: signed, and one bit as `true` or `false`.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.width == 1 {
            write!(f, "{}", self.is_one())
        } else {
            write!(f, "{}", self.signed())
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.width)
    }
}
