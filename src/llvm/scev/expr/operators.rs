//! Casts, unsigned division, `min` and `max`: the identities that hold for all operands.

use std::cmp::Ordering;

use super::{Atom, Expr, Extreme, Monomial};
use crate::prove::bits::{BinOp, Int, Sign};

impl Extreme {
    pub fn min(sign: Sign) -> Self {
        Self { sign, is_max: false }
    }

    pub fn max(sign: Sign) -> Self {
        Self { sign, is_max: true }
    }

    pub fn name(self) -> &'static str {
        [["umin", "umax"], ["smin", "smax"]][self.sign as usize][usize::from(self.is_max)]
    }

    pub fn of(self, a: Int, b: Int) -> Int {
        if self.is_max { a.greater(self.sign, b) } else { a.lesser(self.sign, b) }
    }
}

impl Expr {
    /// Truncates, extends or leaves as it is.
    pub fn resized(&self, sign: Sign, width: u32) -> Self {
        match (width.cmp(&self.width()), self.as_constant()) {
            (Ordering::Equal, _) => self.clone(),
            (_, Some(constant)) => Self::constant(constant.resize(sign, width)),
            (Ordering::Less, _) => self.truncated(width),
            (Ordering::Greater, _) => match self.as_atom() {
                // zext(zext x) = sext(zext x) = zext x, and sext(sext x) = sext x
                Some(Atom::Extended(first, x)) if [Sign::Unsigned, sign].contains(first) => {
                    x.resized(*first, width)
                }
                _ => Self::atom(Atom::Extended(sign, self.clone()), width),
            },
        }
    }

    /// The low bits of a sum or product come from the low bits of its operands.
    fn truncated(&self, width: u32) -> Self {
        let of_atom = |atom: &Atom| {
            Some(match atom {
                Atom::Steps(..) => Self::atom(atom.clone(), width),
                Atom::Truncated(x) => x.resized(Sign::Unsigned, width),
                Atom::Extended(sign, x) => x.resized(*sign, width),
                _ => Self::atom(Atom::Truncated(Self::atom(atom.clone(), self.width())), width),
            })
        };
        self.mapped(width, of_atom)
            .unwrap_or_else(|| Self::atom(Atom::Truncated(self.clone()), width))
    }

    /// The same polynomial, at `width`, of other atoms. Coefficients are read as signed.
    pub fn mapped(&self, width: u32, mut map: impl FnMut(&Atom) -> Option<Self>) -> Option<Self> {
        let mut terms = Vec::new();
        for term in self.terms() {
            let coefficient = Self::constant(term.coefficient.resize(Sign::Signed, width));
            let product = term.factors.iter().try_fold(coefficient, |it, a| it.times(&map(a)?))?;
            terms.extend_from_slice(product.terms());
        }
        Self::sum(width, terms).within_cap()
    }

    /// The lowest `count` bits, with zeros or copies of the last of them above.
    pub fn low_bits(&self, sign: Sign, count: u32) -> Self {
        match count {
            0 => Self::int(self.width(), 0),
            _ => self.resized(sign, count).resized(sign, self.width()),
        }
    }

    /// `self >> count`, if every coefficient has that many low zeros.
    pub fn shifted_exactly(&self, sign: Sign, count: u32) -> Option<Self> {
        if count >= self.width() || self.trailing_zeros_of_coefficients() < count {
            return None;
        }
        // (x << c) >> c is the low bits of x
        let terms = self.terms().iter().map(|term| Monomial {
            factors: term.factors.clone(),
            coefficient: term.coefficient.ashr(count),
        });
        Some(Self::sum(self.width(), terms).low_bits(sign, self.width() - count))
    }

    fn trailing_zeros_of_coefficients(&self) -> u32 {
        let zeros = self.terms().iter().map(|term| term.coefficient.trailing_zeros());
        zeros.fold(self.width(), u32::min)
    }

    /// It has no meaning where `divisor` is zero.
    pub fn udiv(&self, divisor: &Self) -> Self {
        match (self.as_constant(), divisor.as_constant()) {
            _ if self.is_zero() => return self.clone(),
            (_, Some(by)) if by.is_one() => return self.clone(),
            (Some(a), Some(by)) if !by.is_zero() => {
                return Self::constant(a.binary(BinOp::UDiv, by));
            }
            // (x / a) / b = x / (a·b)
            (_, Some(by))
                if let Some(Atom::Quotient(x, first)) = self.as_atom()
                    && let Some(first) = first.as_constant()
                    && let Some(both) = first.checked(BinOp::Mul, Sign::Unsigned, by) =>
            {
                return x.udiv(&Self::constant(both));
            }
            _ => {}
        }
        Self::atom(Atom::Quotient(self.clone(), divisor.clone()), self.width())
    }

    pub fn urem(&self, divisor: &Self) -> Option<Self> {
        match divisor.as_constant() {
            Some(by) if by.is_power_of_two() => {
                Some(self.low_bits(Sign::Unsigned, by.trailing_zeros()))
            }
            _ => Some(self.minus(&self.udiv(divisor).times(divisor)?)),
        }
    }

    /// Nested ones of one kind are flattened and ordered, with their constants folded.
    pub fn extreme(&self, kind: Extreme, other: &Self) -> Self {
        let mut operands = Vec::new();
        for side in [self, other] {
            operands.extend(side.operands_of(kind).into_iter().cloned());
        }
        let width = self.width();
        let (least, greatest) = (Int::least(width, kind.sign), Int::greatest(width, kind.sign));
        let (loses, wins) = if kind.is_max { (least, greatest) } else { (greatest, least) };
        let constant =
            operands.iter().filter_map(Self::as_constant).fold(loses, |a, b| kind.of(a, b));
        operands.retain(|operand| operand.as_constant().is_none() && constant != wins);
        operands.sort();
        operands.dedup();
        if constant != loses || operands.is_empty() {
            operands.insert(0, Self::constant(constant));
        }
        let nest = |rest, first| Self::atom(Atom::Extreme(kind, first, rest), width);
        operands.into_iter().rev().reduce(nest).expect("there is an operand")
    }

    /// What it is the `kind` of; itself if it is something else.
    pub fn operands_of(&self, kind: Extreme) -> Vec<&Self> {
        let (mut operands, mut rest) = (Vec::new(), self);
        while let Some(Atom::Extreme(found, first, others)) = rest.as_atom()
            && *found == kind
        {
            operands.push(first);
            rest = others;
        }
        operands.push(rest);
        operands
    }

    /// Puts expressions in place of values and `Steps`. `replace` gets each with its width, and
    /// gives `None` to give up.
    pub fn substituted(
        &self,
        replace: &mut impl FnMut(&Atom, u32) -> Option<Self>,
    ) -> Option<Self> {
        let width = self.width();
        self.mapped(width, |atom| match atom {
            Atom::Value(_) | Atom::Steps(..) => replace(atom, width),
            _ => atom.with_operands(width, |operand| operand.substituted(replace)),
        })
    }
}

impl Atom {
    /// The same operator on other operands.
    pub fn with_operands(
        &self,
        width: u32,
        mut map: impl FnMut(&Expr) -> Option<Expr>,
    ) -> Option<Expr> {
        Some(match self {
            Self::Value(_) | Self::Steps(..) => Expr::atom(self.clone(), width),
            Self::Truncated(x) => map(x)?.resized(Sign::Unsigned, width),
            Self::Extended(sign, x) => map(x)?.resized(*sign, width),
            Self::Quotient(a, b) => map(a)?.udiv(&map(b)?),
            Self::Extreme(kind, a, b) => map(a)?.extreme(*kind, &map(b)?),
        })
    }
}
