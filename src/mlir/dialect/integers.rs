//! The types that facts are about: integers, and vectors and tensors of them.

use super::{Container, Type};
use crate::mlir::syntax::{At, Tree};
use crate::prove::Cap;

const WIDEST: Cap = Cap::new(128, "bits in an integer type");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Index,
    Bits(u32),
}

impl Width {
    pub fn bits(self, of_index: u32) -> u32 {
        match self {
            Self::Index => of_index,
            Self::Bits(bits) => bits,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "index" => Some(Self::Index),
            _ => name
                .strip_prefix('i')?
                .parse()
                .ok()
                .filter(|&bits| bits > 0 && WIDEST.admits(bits as usize))
                .map(Self::Bits),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Index => "index".into(),
            Self::Bits(bits) => format!("i{bits}"),
        }
    }
}

/// An integer, or a vector or tensor of them, which behaves alike in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerType {
    pub width: Width,
    /// The first token of a vector or tensor type.
    pub shaped: Option<At>,
}

impl IntegerType {
    pub const INDEX: Self = Self { width: Width::Index, shaped: None };
    pub const BOOL: Self = Self { width: Width::Bits(1), shaped: None };

    /// `ty` is written at `at`.
    pub fn of(ty: &Type, at: At) -> Option<Self> {
        match ty.shaped() {
            Some(shaped) if shaped.container == Container::Memref => None,
            shaped => Some(Self { width: ty.width()?, shaped: shaped.map(|_| at) }),
        }
    }

    pub fn with(self, width: Width) -> Self {
        Self { width, ..self }
    }

    pub fn text(self, tree: &Tree) -> String {
        match self.shaped {
            Some(at) => Type::at(tree, at).with_element(Type::Integer(self.width)).to_string(),
            None => self.width.name(),
        }
    }
}
