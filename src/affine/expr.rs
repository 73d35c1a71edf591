use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use crate::intern::Interned;
use crate::prove::integer::Int;

/// A dimension or a symbol, by its position. Only `is_affine` tells the two kinds apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Var {
    Dim(u32),
    Symbol(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

/// An expression as it is written, over integers without bound. Building one simplifies nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(i64),
    Var(Var),
    Compound(Interned<Compound>),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Compound {
    /// `None` for a sum, and for a negation, which is the only node with one operand.
    op: Option<Op>,
    operands: SmallVec<[Expr; 2]>,
    traits: Traits,
}

/// What is asked too often to be found by a walk.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Traits {
    cost: u32,
    size: u32,
    depth: u32,
    has_dim: bool,
    has_division: bool,
    is_not_affine: bool,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Constant(i64),
    Var(Var),
    /// Two terms or more. `a - b` is the sum of `a` and the negation of `b`.
    Sum(&'a [Expr]),
    Negation(&'a Expr),
    Binary(Op, &'a Expr, &'a Expr),
}

pub const DIVISION_COST: u32 = 4;

impl Expr {
    pub const ZERO: Self = Self::Constant(0);

    pub fn dim(position: u32) -> Self {
        Self::Var(Var::Dim(position))
    }

    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        let mut terms: SmallVec<[Self; 2]> = terms.into_iter().collect();
        if terms.len() > 1 {
            Self::compound(None, terms)
        } else {
            terms.pop().unwrap_or(Self::ZERO)
        }
    }

    pub fn binary(op: Op, left: Self, right: Self) -> Self {
        Self::compound(Some(op), [left, right].into())
    }

    fn compound(op: Option<Op>, operands: SmallVec<[Self; 2]>) -> Self {
        let mut traits = Traits { size: 1, ..Traits::default() };
        (traits.cost, traits.is_not_affine) = match (op, &operands[..]) {
            (Some(Op::Mul), [_, Self::Constant(-1)]) => (0, false),
            (Some(Op::Mul), [left, right]) => (1, left.has_dim() && right.has_dim()),
            (Some(_), [_, divisor]) => (DIVISION_COST, divisor.has_dim()),
            _ => (operands.len() as u32 - 1, false),
        };
        traits.has_division = traits.cost == DIVISION_COST && op.is_some();
        for operand in operands.iter().map(Self::traits) {
            traits.cost = traits.cost.saturating_add(operand.cost);
            traits.size = traits.size.saturating_add(operand.size);
            traits.depth = traits.depth.max(operand.depth + 1);
            traits.has_dim |= operand.has_dim;
            traits.has_division |= operand.has_division;
            traits.is_not_affine |= operand.is_not_affine;
        }
        Self::Compound(Interned::new(Compound { op, operands, traits }))
    }

    fn traits(&self) -> Traits {
        match self {
            Self::Compound(compound) => compound.traits,
            leaf => Traits {
                size: 1,
                has_dim: matches!(leaf, Self::Var(Var::Dim(_))),
                is_not_affine: matches!(leaf, Self::Constant(i64::MIN)),
                ..Traits::default()
            },
        }
    }

    pub fn kind(&self) -> Kind<'_> {
        match self {
            Self::Constant(value) => Kind::Constant(*value),
            Self::Var(var) => Kind::Var(*var),
            Self::Compound(compound) => match (compound.op, &compound.operands[..]) {
                (Some(op), [left, right]) => Kind::Binary(op, left, right),
                (_, [operand]) => Kind::Negation(operand),
                (_, terms) => Kind::Sum(terms),
            },
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Compound(compound) => &compound.operands,
            _ => &[],
        }
    }

    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    pub fn as_var(&self) -> Option<Var> {
        if let Self::Var(var) = self { Some(*var) } else { None }
    }

    /// 4 for each division or remainder, 1 for each other operator; negation is free.
    pub fn cost(&self) -> u32 {
        self.traits().cost
    }

    /// Its nodes, counted as often as they would be printed. Walks take time in proportion to it.
    pub fn size(&self) -> u32 {
        self.traits().size
    }

    /// Walks recurse this deep.
    pub fn depth(&self) -> u32 {
        self.traits().depth
    }

    pub fn has_dim(&self) -> bool {
        self.traits().has_dim
    }

    pub fn has_division(&self) -> bool {
        self.traits().has_division
    }

    /// Whether MLIR reads it: no product of dimensions, no dimension in a divisor, no -2^63.
    pub fn is_affine(&self) -> bool {
        !self.traits().is_not_affine
    }

    /// Calls `visit` on every part, operands first and from left to right.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        self.operands().iter().for_each(|operand| operand.walk(visit));
        visit(self);
    }

    /// Sorted, each once.
    pub fn vars(&self) -> SmallVec<[Var; 4]> {
        let mut vars = SmallVec::new();
        self.walk(&mut |part| {
            if let Some(var) = part.as_var() {
                vars.push(var);
            }
        });
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    pub fn mentions(&self, var: Var) -> bool {
        self.as_var() == Some(var) || self.operands().iter().any(|operand| operand.mentions(var))
    }

    /// The same operator on other operands.
    pub fn map_operands(&self, mut map: impl FnMut(&Self) -> Self) -> Self {
        let Self::Compound(compound) = self else { return self.clone() };
        let mut operands: SmallVec<[Self; 2]> = SmallVec::with_capacity(compound.operands.len());
        compound.operands.iter().for_each(|operand| operands.push(map(operand)));
        match &operands[..] {
            same if same == &compound.operands[..] => self.clone(),
            [negated] => -negated.clone(),
            _ => Self::compound(compound.op, operands),
        }
    }

    /// Puts an expression in the place of each variable.
    pub fn substitute(&self, value: &mut impl FnMut(Var) -> Self) -> Self {
        match self {
            Self::Var(var) => value(*var),
            _ => self.map_operands(|operand| operand.substitute(value)),
        }
    }

    /// `None` where a divisor is not positive.
    pub fn evaluate(&self, value: &impl Fn(Var) -> Int) -> Option<Int> {
        Some(match self.kind() {
            Kind::Constant(constant) => constant.into(),
            Kind::Var(var) => value(var),
            Kind::Sum(terms) => {
                terms.iter().try_fold(Int::ZERO, |sum, term| Some(sum + term.evaluate(value)?))?
            }
            Kind::Negation(operand) => -operand.evaluate(value)?,
            Kind::Binary(op, left, right) => {
                let (left, right) = (left.evaluate(value)?, right.evaluate(value)?);
                match op {
                    Op::Mul => left * right,
                    _ if !right.is_positive() => return None,
                    Op::FloorDiv => left.floor_div(&right),
                    Op::CeilDiv => left.ceil_div(&right),
                    Op::Mod => left.modulo(&right),
                }
            }
        })
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::Constant(value)
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        match self.as_constant().and_then(i64::checked_neg) {
            Some(negated) => Self::Constant(negated),
            None => Self::compound(None, [self].into_iter().collect()),
        }
    }
}

/// Extends a short sum on the left, so that `a + b + c` prints without brackets.
impl<T: Into<Self>> Add<T> for Expr {
    type Output = Self;

    fn add(self, term: T) -> Self {
        match self.kind() {
            Kind::Sum(terms) if terms.len() < 64 => {
                Self::compound(None, [terms, &[term.into()]].concat().into())
            }
            _ => Self::compound(None, [self, term.into()].into()),
        }
    }
}

impl<T: Into<Self>> Sub<T> for Expr {
    type Output = Self;

    fn sub(self, term: T) -> Self {
        self + -term.into()
    }
}

impl<T: Into<Self>> Mul<T> for Expr {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self::binary(Op::Mul, self, factor.into())
    }
}
