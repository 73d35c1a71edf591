//! What an operation says. It is all that the analyses see of it.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Arithmetic, Cast, Declared, IntegerType, Structured, Type, Width};
use crate::affine::Extremum;
use crate::mlir::syntax::At;
use crate::prove::bits::{Flags, Pred};

/// What an operation says, in its custom or its generic form. Values are their tokens.
pub enum Semantics {
    Opaque,
    Constant {
        value: i128,
        ty: IntegerType,
    },
    Binary {
        op: Arithmetic,
        flags: Flags,
        operands: [At; 2],
        ty: IntegerType,
    },
    Compare {
        pred: Pred,
        operands: [At; 2],
        ty: IntegerType,
    },
    Cast {
        op: Cast,
        flags: Flags,
        operand: At,
        from: IntegerType,
        to: IntegerType,
    },
    Select {
        operands: [At; 3],
        ty: IntegerType,
    },
    /// Each result of the map is one of the operation.
    Apply(Box<Application>),
    Extreme(Extremum, Box<Application>),
    Access(Box<Access>),
    Loop(Box<Loop>),
    AffineIf(Box<Application>),
    If {
        condition: At,
    },
    Linearize {
        indices: Vec<At>,
        basis: Vec<Operand>,
        is_disjoint: bool,
    },
    Delinearize {
        index: At,
        basis: Vec<Operand>,
    },
    Dim {
        source: At,
        index: At,
    },
    Allocation {
        sizes: Vec<At>,
    },
    /// A value that is known by its range alone.
    Id {
        range: Declared,
        kind: IdKind,
        axis: Option<u8>,
    },
    /// Each result is its operand, with a promise.
    Assume(Vec<(At, Declared, Width)>),
    /// The condition is true, or else the behaviour is undefined.
    Holds {
        condition: At,
    },
    /// The result is the operand.
    Same {
        operand: At,
    },

    /// The lanes of a constant that is no splat, in row-major order.
    Elements {
        values: Vec<i128>,
        ty: IntegerType,
    },
    /// Lane `k` is `start + k`.
    Step {
        start: i64,
    },
    /// The last dimensions are aligned, and those of size 1 stretch. The source may be a scalar.
    Broadcast {
        source: At,
    },
    /// The same elements in row-major order.
    Reshape {
        source: At,
    },
    /// The result's dimension `i` is the source's dimension `permutation[i]`.
    Transpose {
        source: At,
        permutation: Vec<usize>,
    },
    /// The position is in the leading dimensions, and its literals are in range.
    Extract {
        source: At,
        position: Vec<Operand>,
    },
    Insert {
        value: At,
        into: At,
        position: Vec<Operand>,
    },
    FromElements(Vec<At>),
    ToElements {
        source: At,
    },
    /// A lane is true if each of its indices is below that dimension's size.
    Mask {
        sizes: Vec<Operand>,
    },
    /// The mask applies to the first operation of the region.
    Masked {
        mask: At,
        fallback: Option<At>,
    },

    /// A load or a store through pointers.
    PointerAccess {
        pointer: At,
        stored: Option<At>,
        mask: Option<At>,
        fallback: Option<At>,
    },
    /// The offset counts elements.
    AddPointer {
        pointer: At,
        offset: At,
    },
    /// The result has the sizes of the source, and another type.
    View {
        source: At,
    },
    /// Each group of dimensions of the higher rank is one of the lower. An expansion has the
    /// result's sizes.
    Regroup {
        source: At,
        groups: Vec<Vec<usize>>,
        sizes: Option<Vec<Operand>>,
    },
    /// A view of the source's allocation, from whose start the offset counts.
    Reinterpret {
        source: At,
        offset: Operand,
        sizes: Vec<Operand>,
    },
    Structured(Box<Structured>),

    /// The first region ends in `Condition`, and the second in `Yield`.
    While {
        carried: Vec<Carried>,
    },
    Condition {
        condition: At,
        values: Vec<At>,
    },
    /// The values fit what the parent expects.
    Yield(Vec<At>),
    /// With a condition, the first successor is taken if it is true.
    Branch {
        condition: Option<At>,
        successors: Vec<Successor>,
    },
    IndexingLoop(Box<IndexingLoop>),
    /// The three axes of the grid, and then those of a block.
    Launch(Vec<LaunchAxis>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdKind {
    Thread,
    Block,
    Global,
    Lane,
    Subgroup,
    /// Four subgroups, over which a loop may be spread.
    Warpgroup,
    Cluster,
    BlockInCluster,
    /// A size or a count, which is the same for all threads.
    Count,
}

/// The region's argument `id` counts up to the operand `size`, and its argument `count` is that.
#[derive(Clone, Copy)]
pub struct LaunchAxis {
    pub id: At,
    pub count: At,
    pub size: At,
}

/// A value that a loop carries.
#[derive(Clone, Copy)]
pub struct Carried {
    pub argument: At,
    pub init: At,
}

/// The arguments fit those of the block.
pub struct Successor {
    pub label: At,
    pub arguments: Vec<At>,
}

/// XLA's loop over the symbols of an indexing map.
pub struct IndexingLoop {
    pub map: At,
    /// The operands that are the map's dimensions.
    pub dimensions: Vec<At>,
    /// The region's arguments before the carried ones: the map's symbols, and then its results.
    pub variables: Vec<At>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Value(At),
    Literal(i64),
}

/// A map or a set, with its operands.
#[derive(Clone)]
pub struct Application {
    /// The first token of the map, or its alias.
    pub map: At,
    pub operands: SmallVec<[At; 6]>,
    /// `(dimensions)[symbols]`, in the custom form.
    pub list: Option<Range<At>>,
}

/// Expressions over values.
#[derive(Clone)]
pub enum Expressions {
    Applied(Application),
    /// Written over the values' names, and separated by commas.
    Named(Range<At>),
    Bare(SmallVec<[Operand; 2]>),
}

pub struct Access {
    /// Where it begins. A bare list has one entry for each dimension of the base.
    pub subscripts: SmallVec<[Expressions; 1]>,
    pub base: At,
    /// What it writes, if it is a write.
    pub stored: Option<At>,
    /// Its own operand, and not that of a `Masked` around it.
    pub mask: Option<At>,
    /// The padding, or the value of the lanes that are masked off.
    pub fallback: Option<At>,
    pub extent: Extent,
}

/// The elements that an access touches, from its subscripts on. A vector has the base's elements.
pub enum Extent {
    Element,
    /// It spans the last dimensions.
    Vector(Type),
    /// One element along the last dimension for each lane that the mask has set, without gaps.
    Compressed(Type),
    /// Without a map it spans the last dimensions. `in_bounds` follows the vector's dimensions.
    Transfer {
        vector: Type,
        permutation: Option<At>,
        in_bounds: Vec<bool>,
    },
    /// Each lane is as many elements further as its offset says.
    Gather {
        offsets: At,
        vector: Type,
    },
    Slice {
        sizes: Vec<Operand>,
        strides: Vec<Operand>,
    },
    Unknown,
}

pub struct Loop {
    pub counters: Vec<Counter>,
    /// One for each result, unless the loop reduces.
    pub carried: Vec<Carried>,
    pub width: Width,
    pub is_unsigned: bool,
}

/// It runs from the greatest of `lower` to below the least of `upper`.
pub struct Counter {
    pub variable: At,
    pub lower: Expressions,
    pub upper: Expressions,
    pub step: Operand,
    /// Its results of the lower and of the upper map, where several counters share these. Both maps
    /// then list all the operands, of which the lower map takes the first and the upper the rest.
    pub shared: Option<[Range<usize>; 2]>,
}

impl Counter {
    /// Whether a bare bound or the step is a number that wraps in an `index` of so many bits.
    pub fn has_literal_past(&self, bits: u32) -> bool {
        let bare = [&self.lower, &self.upper].into_iter().flat_map(|side| match side {
            Expressions::Bare(operands) => &operands[..],
            _ => &[],
        });
        let mut literals = bare.chain([&self.step]).filter_map(|it| it.literal());
        literals.any(|number| !matches!(number >> (bits - 1), 0 | -1))
    }
}

impl Operand {
    pub fn literal(self) -> Option<i64> {
        if let Self::Literal(number) = self { Some(number) } else { None }
    }
}

impl Expressions {
    pub(super) fn single(operand: Operand) -> Self {
        Self::Bare(std::iter::once(operand).collect())
    }
}

impl Semantics {
    /// The mask that the operation applies.
    pub fn mask(&self) -> Option<At> {
        match *self {
            Self::Access(ref access) => access.mask,
            Self::PointerAccess { mask, .. } => mask,
            Self::Masked { mask, .. } => Some(mask),
            _ => None,
        }
    }

    /// Every list of expressions in the operation.
    pub fn expressions(&self) -> SmallVec<[&Expressions; 4]> {
        match self {
            Self::Access(access) => access.subscripts.iter().collect(),
            Self::Loop(nest) => nest.counters.iter().flat_map(|c| [&c.lower, &c.upper]).collect(),
            _ => SmallVec::new(),
        }
    }
}
