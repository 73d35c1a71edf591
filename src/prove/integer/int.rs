use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivEuclid, Gcd};

/// An integer without bound, which is a machine word for as long as it fits one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

#[derive(PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    /// Never a value that `Small` can hold.
    Big(Box<IBig>),
}

/// The derived one is too large to be inlined.
impl Clone for Repr {
    #[inline(always)]
    fn clone(&self) -> Self {
        #[cold]
        fn big(value: &IBig) -> Repr {
            Repr::Big(Box::new(value.clone()))
        }
        match self {
            Self::Small(value) => Self::Small(*value),
            Self::Big(value) => big(value),
        }
    }
}

impl Int {
    pub const ZERO: Self = Self(Repr::Small(0));
    pub const ONE: Self = Self(Repr::Small(1));

    pub fn power_of_two(exponent: u32) -> Self {
        (IBig::ONE << exponent as usize).into()
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(value) => Some(value),
            Repr::Big(_) => None,
        }
    }

    pub fn to_big(&self) -> IBig {
        match &self.0 {
            Repr::Small(value) => IBig::from(*value),
            Repr::Big(value) => (**value).clone(),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0))
    }

    /// Whether it is 1 or -1.
    #[inline]
    pub fn is_unit(&self) -> bool {
        matches!(self.0, Repr::Small(1 | -1))
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(value) => *value < 0,
            Repr::Big(value) => **value < IBig::ZERO,
        }
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    #[inline]
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The machine words that it takes, which is what budgets charge for it.
    #[inline]
    pub fn words(&self) -> usize {
        match &self.0 {
            Repr::Small(_) => 1,
            Repr::Big(value) => 1 + value.bit_len() / 64,
        }
    }

    /// The quotient by a divisor other than 0, rounded down.
    #[inline]
    pub fn floor_div(&self, divisor: &Self) -> Self {
        match (&self.0, &divisor.0) {
            (Repr::Small(a), Repr::Small(1)) => Self(Repr::Small(*a)),
            (Repr::Small(a), Repr::Small(b @ 2..)) => Self(Repr::Small(a.div_euclid(*b))),
            _ => self.floor_div_by_any(divisor),
        }
    }

    #[inline(never)]
    fn floor_div_by_any(&self, divisor: &Self) -> Self {
        match divisor.is_negative() {
            true => (-self).floor_div(&-divisor),
            false => self.combine_big(divisor, |a, b| a.div_euclid(b)),
        }
    }

    pub fn ceil_div(&self, divisor: &Self) -> Self {
        -(-self).floor_div(divisor)
    }

    /// The quotient, rounded to the nearest; of two that are as near, the lower.
    pub fn round_div(&self, divisor: &Self) -> Self {
        match (&self.0, &divisor.0) {
            (Repr::Small(a), Repr::Small(b @ 1..)) => {
                let rest = a.rem_euclid(*b);
                Self(Repr::Small(a.div_euclid(*b) + i64::from(rest > b - rest)))
            }
            (_, Repr::Small(-1)) => -self,
            _ => (self + self - divisor).ceil_div(&(divisor + divisor)),
        }
    }

    /// What `floor_div` leaves: in `[0, divisor)` for a positive divisor.
    #[inline]
    pub fn modulo(&self, divisor: &Self) -> Self {
        self - self.floor_div(divisor) * divisor
    }

    #[inline]
    pub fn is_multiple_of(&self, divisor: &Self) -> bool {
        match divisor.0 {
            Repr::Small(0) => self.is_zero(),
            Repr::Small(1 | -1) => true,
            _ => self.modulo(divisor).is_zero(),
        }
    }

    /// Never negative, and 0 only for two zeros.
    pub fn gcd(&self, other: &Self) -> Self {
        let (Repr::Small(a), Repr::Small(b)) = (&self.0, &other.0) else {
            return IBig::from(self.to_big().gcd(other.to_big())).into();
        };
        let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a.into()
    }

    #[inline(always)]
    fn combine(
        &self,
        other: &Self,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        big: fn(IBig, IBig) -> IBig,
    ) -> Self {
        if let (Repr::Small(a), Repr::Small(b)) = (&self.0, &other.0)
            && let Some(result) = small(*a, *b)
        {
            return Self(Repr::Small(result));
        }
        self.combine_big(other, big)
    }

    #[cold]
    fn compare_big(&self, other: &Self) -> Ordering {
        self.to_big().cmp(&other.to_big())
    }

    #[cold]
    fn combine_big(&self, other: &Self, big: fn(IBig, IBig) -> IBig) -> Self {
        big(self.to_big(), other.to_big()).into()
    }
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<IBig> for Int {
    fn from(value: IBig) -> Self {
        Self(i64::try_from(&value).map_or_else(|_| Repr::Big(Box::new(value)), Repr::Small))
    }
}

macro_rules! from_primitive {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Int {
            #[inline]
            fn from(value: $primitive) -> Self {
                i64::try_from(value)
                    .map_or_else(|_| IBig::from(value).into(), |small| Self(Repr::Small(small)))
            }
        }
    )*};
}
from_primitive!(i32 i64 i128 u32 u64 u128);

macro_rules! operator {
    ($name:ident $method:ident $checked:ident) => {
        operator!($name $method $checked: Int, Int; Int, &Int; &Int, Int; &Int, &Int);
    };
    ($name:ident $method:ident $checked:ident: $($left:ty, $right:ty);*) => {$(
        impl $name<$right> for $left {
            type Output = Int;

            #[inline(always)]
            fn $method(self, other: $right) -> Int {
                self.combine(&other, i64::$checked, |a, b| a.$method(b))
            }
        }
    )*};
}
operator!(Add add checked_add);
operator!(Sub sub checked_sub);
operator!(Mul mul checked_mul);

impl AddAssign<&Int> for Int {
    #[inline]
    fn add_assign(&mut self, other: &Int) {
        *self = &*self + other;
    }
}

impl Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        Int::ZERO - self
    }
}

impl Neg for Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        -&self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) => a.cmp(b),
            _ => self.compare_big(other),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_big().fmt(f)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
