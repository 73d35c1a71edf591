//! Affine expressions, maps and sets.

use super::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

impl Operator {
    pub const SUMS: [Self; 2] = [Self::Add, Self::Sub];
    pub const PRODUCTS: [Self; 4] = [Self::Mul, Self::FloorDiv, Self::CeilDiv, Self::Mod];

    pub fn word(self) -> &'static str {
        ["+", "-", "*", "floordiv", "ceildiv", "mod"][self as usize]
    }
}

#[derive(Clone)]
pub enum Expr {
    Number(i128),
    /// The position of an operand. Dimensions come before symbols.
    Variable(usize),
    Negated(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
}

impl Expr {
    pub fn mentions(&self, position: usize) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Variable(own) => *own == position,
            Self::Negated(inner) => inner.mentions(position),
            Self::Binary(_, left, right) => left.mentions(position) || right.mentions(position),
        }
    }

    pub fn with(&self, operator: Operator, right: &Self) -> Self {
        Self::Binary(operator, Box::new(self.clone()), Box::new(right.clone()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    AtLeastZero,
    Zero,
}

/// A map, or a set if it has relations.
#[derive(Clone, Default)]
pub struct Map {
    pub dimensions: usize,
    pub symbols: usize,
    pub results: Vec<Expr>,
    pub relations: Vec<Relation>,
    /// In a map of XLA, the greatest value of each variable.
    pub domain: Vec<i128>,
}

#[derive(Clone, Default)]
pub struct Applied {
    pub map: Map,
    pub operands: Vec<Value>,
    /// Whether the printers name the map by an alias.
    pub is_alias: bool,
}
