//! The types of a program's values.

use super::Basis;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Index,
    Int(u32),
    /// Triton's `!tt.ptr<i32>`
    Pointer,
    /// A vector, or one of Triton's tensors, which has an encoding.
    Vector {
        shape: Shape,
        lane: Lane,
        is_tensor: bool,
    },
    /// Its elements are `i32`. A view has a strided layout, whose first stride is `pitch`.
    Buffer {
        shape: Shape,
        pitch: Option<Option<i128>>,
        storage: Storage,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Index,
    Int(u32),
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Memref,
    /// A memref whose bounds an AMD GPU checks.
    FatBuffer,
    /// A write to it gives a new one.
    Tensor,
}

/// One size or two. `None` is a dynamic size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub rows: Option<Option<i128>>,
    pub columns: Option<i128>,
}

pub const BOOL: Type = Type::Int(1);
/// `memref<?x?xi32>`
pub const MEMORY: Type = Type::Buffer {
    shape: Shape { rows: Some(None), columns: None },
    pitch: None,
    storage: Storage::Memref,
};

impl Shape {
    pub fn of(sizes: &[Option<i128>]) -> Self {
        Self { rows: (sizes.len() > 1).then(|| sizes[0]), columns: sizes[sizes.len() - 1] }
    }

    pub fn sizes(self) -> Basis {
        self.rows.into_iter().chain([self.columns]).collect()
    }
}

impl Type {
    pub fn lanes(sizes: &[i128], element: Self, is_tensor: bool) -> Self {
        let shape = Shape::of(&Basis::from_iter(sizes.iter().copied().map(Some)));
        Self::Vector { shape, lane: Lane::Index, is_tensor }.with(element)
    }

    /// The type of a vector's lanes, and else the type itself.
    pub fn element(self) -> Self {
        match self {
            Self::Vector { lane: Lane::Index, .. } => Self::Index,
            Self::Vector { lane: Lane::Int(bits), .. } => Self::Int(bits),
            Self::Vector { lane: Lane::Pointer, .. } => Self::Pointer,
            _ => self,
        }
    }

    /// The same shape, with lanes of another type.
    pub fn with(self, element: Self) -> Self {
        let Self::Vector { shape, is_tensor, .. } = self else { return element.element() };
        let lane = match element.element() {
            Self::Int(bits) => Lane::Int(bits),
            Self::Pointer => Lane::Pointer,
            _ => Lane::Index,
        };
        Self::Vector { shape, lane, is_tensor }
    }

    pub fn sizes(self) -> Basis {
        match self {
            Self::Vector { shape, .. } | Self::Buffer { shape, .. } => shape.sizes(),
            _ => Vec::new(),
        }
    }

    pub fn rank(self) -> usize {
        self.sizes().len()
    }

    pub fn lane_count(self) -> usize {
        match self {
            Self::Vector { shape, .. } => {
                shape.sizes().into_iter().flatten().product::<i128>() as usize
            }
            _ => 1,
        }
    }

    pub fn storage(self) -> Option<Storage> {
        if let Self::Buffer { storage, .. } = self { Some(storage) } else { None }
    }

    pub fn bits(self, of_index: u32) -> u32 {
        if let Self::Int(bits) = self.element() { bits } else { of_index }
    }
}
