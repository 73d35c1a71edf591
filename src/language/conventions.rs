//! What the user says about the meaning of a text, beyond the text itself.

use std::collections::BTreeMap;
use std::sync::Arc;

/// A document is read and analysed anew when these change, so no cache needs them in its key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conventions {
    pub index_bits: IndexBits,
    pub operations: OwnOperations,
}

/// The MLIR operations of the user's own dialects, by name.
pub type OwnOperations = Arc<BTreeMap<String, OwnMeaning>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnMeaning {
    /// It is written like this known operation, and does the same.
    SameAs(&'static str),
    /// Its one result is its operand at this position.
    PassesOperand(usize),
}

/// The width of MLIR's `index`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IndexBits {
    #[default]
    Both,
    Only32,
    Only64,
}

impl IndexBits {
    pub fn only(bits: u32) -> Option<Self> {
        match bits {
            32 => Some(Self::Only32),
            64 => Some(Self::Only64),
            _ => None,
        }
    }

    /// The narrowest and the widest width at which a result must hold.
    pub fn widths(self) -> [u32; 2] {
        match self {
            Self::Both => [32, 64],
            Self::Only32 => [32, 32],
            Self::Only64 => [64, 64],
        }
    }
}
