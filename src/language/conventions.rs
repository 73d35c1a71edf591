//! What the user says about the meaning of a text, beyond the text itself.

/// A document is read and analysed anew when these change, so no cache needs them in its key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conventions {
    pub index_bits: IndexBits,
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
