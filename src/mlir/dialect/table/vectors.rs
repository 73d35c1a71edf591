//! The `vector` dialect.

use super::floats::{FAST, FASTMATH};
use super::linalg::{INDEXING_MAPS, ITERATOR_TYPES};
use super::memory::{HINTS, SUBSCRIPTS, from_elements, splat};
use super::prelude::*;
use crate::mlir::dialect::Known::{Ordinary, Pure, Transparent};
use crate::mlir::dialect::meaning::{accesses, linalg, vectors};

operations! {
    /// Reads a vector of neighbouring elements from a buffer. What happens outside the buffer is
    /// left to the target.
    "vector.load" => Ordinary, LOAD;
    /// Writes a vector to neighbouring elements of a buffer. What happens outside the buffer is
    /// left to the target.
    "vector.store" => Ordinary, STORE;
    /// Reads neighbouring elements in the lanes where a mask is true. The other lanes come from the
    /// last operand. A true lane outside the buffer is undefined behaviour.
    "vector.maskedload" => Ordinary, MASKED_LOAD;
    /// Writes neighbouring elements in the lanes where a mask is true. A true lane outside the
    /// buffer is undefined behaviour.
    "vector.maskedstore" => Ordinary, MASKED_STORE;
    /// Reads as many neighbouring elements as a mask has true lanes, and spreads them over those
    /// lanes. The other lanes come from the last operand.
    "vector.expandload" => Ordinary, Grammar { meaning: accesses::compressed, ..MASKED_LOAD };
    /// Writes the lanes where a mask is true to neighbouring elements, without gaps.
    "vector.compressstore" => Ordinary, Grammar { meaning: accesses::compressed, ..MASKED_STORE };
    /// Reads a vector from a buffer or a tensor, and pads the lanes that fall outside it.
    /// `in_bounds` promises that no lane of a dimension does.
    "vector.transfer_read" => Ordinary, TRANSFER_READ;
    /// Writes a vector to a buffer or a tensor, and drops the lanes that fall outside it.
    /// `in_bounds` promises that no lane of a dimension does.
    "vector.transfer_write" => Ordinary, TRANSFER_WRITE;
    /// Reads each lane at an offset of its own, where a mask is true. A true lane outside the base
    /// is undefined behaviour.
    "vector.gather" => Ordinary, GATHER;
    /// Writes each lane at an offset of its own, where a mask is true. A true lane outside the base
    /// is undefined behaviour.
    "vector.scatter" => Ordinary, SCATTER;
    /// Gives the vector 0, 1, 2 and so on.
    "vector.step" => Pure, nullary(VECTOR, vectors::step);
    /// Gives the factor by which the sizes of scalable vectors are multiplied.
    "vector.vscale" => Ordinary, Grammar { signature: GIVES_INDEX, ..BARE };
    /// Repeats a scalar or a vector along new leading dimensions, and along those of size 1.
    "vector.broadcast" => Pure, conversion([Class::Any, VECTOR], vectors::broadcast);
    /// Repeats a scalar in every lane. MLIR 22 has only `vector.broadcast` for this.
    "vector.splat" => Pure, splat(VECTOR);
    /// Gives the same elements, in row-major order, in another shape.
    "vector.shape_cast" => Pure, conversion([VECTOR; 2], vectors::reshape);
    /// Reads the bits of a vector as another element type, which changes the last dimension.
    "vector.bitcast" => Ordinary, conversion([VECTOR; 2], meaning::opaque);
    /// Alternates the lanes of two vectors along the last dimension.
    "vector.interleave" => Ordinary, TYPE_LAST;
    /// Gives a view of a buffer as one that holds a single vector.
    "vector.type_cast" => Ordinary, TYPE_LAST;
    /// Reorders the dimensions of a vector.
    "vector.transpose" => Pure, TRANSPOSE;
    /// Gives the element or the smaller vector at a position. A position outside the vector gives poison.
    "vector.extract" => Pure, EXTRACT;
    /// Gives a vector with the element or the smaller vector at a position replaced. A position
    /// outside the vector gives poison.
    "vector.insert" => Pure, INSERT;
    /// Gives a block of a vector, by constant offsets and sizes.
    "vector.extract_strided_slice" => Ordinary, EXTRACT_BLOCK;
    /// Gives a vector with a block replaced, at constant offsets.
    "vector.insert_strided_slice" => Ordinary, INSERT_BLOCK;
    /// Gives a vector of its operands, in row-major order.
    "vector.from_elements" => Pure, from_elements(VECTOR);
    /// Gives each element of a vector as a result, in row-major order.
    "vector.to_elements" => Pure, TO_ELEMENTS;
    /// Gives a mask that is true in the lanes whose indices are below its operands. An operand is
    /// clamped to the size of its dimension.
    "vector.create_mask" => Pure, CREATE_MASK;
    /// Gives a mask that is true in the lanes whose indices are below these numbers.
    "vector.constant_mask" => Pure, CONSTANT_MASK;
    /// Runs the one operation in its region only in the lanes where a mask is true.
    "vector.mask" => Transparent, MASK;
    /// Combines all lanes of a vector into one value.
    "vector.reduction" => Ordinary, REDUCTION;
    /// Combines the lanes of a vector along some dimensions.
    "vector.multi_reduction" => Ordinary, MULTI_REDUCTION;
    /// Multiplies the elements of two vectors, and adds the products to a third, as its maps say.
    "vector.contract" => Ordinary, CONTRACT;
}

const VALUE: Group = Group("value", One, Is(U));
const FALLBACK: Group = Group("fallback", One, Is(U));
const WRITTEN_MASK: Group = Group("mask", One, Is(V));
const IMPLIED_MASK: Group = Group("mask", Count::Optional, Derived(accesses::transfer_mask));
const OFFSETS: Group = Group("offsets", One, Is(W));
const THEN_MASK: Piece = Optional(&[COMMA, Operand("mask")]);
const POSITION: Piece = Within(b'[', &[Mixed("static_position", "indices")]);
const STATIC_POSITION: &[Attribute] =
    &[Attribute::required("static_position", AttributeKind::Integers)];
const KIND: Attribute = Attribute::optional(
    "kind",
    AttributeKind::Keyword(&[
        "add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor",
        "minimumf", "maximumf", "minf", "maxf",
    ]),
);

pub const LOAD: Grammar = Grammar {
    syntax: &[Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T), NEXT_TYPE, Type(U)],
    attributes: HINTS,
    signature: Signature {
        operands: &[BASE, INDICES],
        results: (One, Is(U)),
        classes: [MEMREF, VECTOR],
        ..NO_VALUES
    },
    meaning: accesses::vector,
};
pub const STORE: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        COMMA,
        Operand("base"),
        SUBSCRIPTS,
        Dictionary,
        COLON,
        Type(T),
        NEXT_TYPE,
        Type(U),
    ],
    signature: Signature {
        operands: &[VALUE, BASE, INDICES],
        results: (Zero, Any),
        ..LOAD.signature
    },
    ..LOAD
};

/// The types of the base, the mask and the vector.
const MASKED_TYPES: Piece = Strict(&[Type(T), NEXT_TYPE, Type(V), NEXT_TYPE, Type(U)]);
const MASKED_LOAD: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        SUBSCRIPTS,
        COMMA,
        Operand("mask"),
        COMMA,
        Operand("fallback"),
        Dictionary,
        COLON,
        MASKED_TYPES,
        INTO,
        Type(U),
    ],
    attributes: &[ALIGNMENT],
    signature: Signature { operands: &[BASE, INDICES, WRITTEN_MASK, FALLBACK], ..LOAD.signature },
    ..LOAD
};
const MASKED_STORE: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        SUBSCRIPTS,
        COMMA,
        Operand("mask"),
        COMMA,
        Operand("value"),
        Dictionary,
        COLON,
        MASKED_TYPES,
    ],
    attributes: &[ALIGNMENT],
    signature: Signature { operands: &[BASE, INDICES, WRITTEN_MASK, VALUE], ..STORE.signature },
    ..LOAD
};

const TRANSFER_READ: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        SUBSCRIPTS,
        COMMA,
        Operand("fallback"),
        THEN_MASK,
        Dictionary,
        COLON,
        Type(T),
        NEXT_TYPE,
        Type(U),
    ],
    attributes: &[
        Attribute::optional("permutation_map", AttributeKind::Map),
        Attribute::optional("in_bounds", AttributeKind::Keywords(&["false", "true"])),
    ],
    signature: Signature {
        operands: &[BASE, INDICES, Group("fallback", One, ELEMENT), IMPLIED_MASK],
        classes: [Class::Buffer, VECTOR],
        ..LOAD.signature
    },
    meaning: accesses::transfer,
};
const TRANSFER_WRITE: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        COMMA,
        Operand("base"),
        SUBSCRIPTS,
        THEN_MASK,
        Dictionary,
        COLON,
        Type(U),
        NEXT_TYPE,
        Type(T),
    ],
    signature: Signature {
        operands: &[VALUE, BASE, INDICES, IMPLIED_MASK],
        results: (Count::Optional, Is(T)),
        ..TRANSFER_READ.signature
    },
    ..TRANSFER_READ
};

const LANE_OFFSETS: Piece =
    Strict(&[Within(b'[', &[Operand("offsets")]), COMMA, Operand("mask"), COMMA]);
/// The types of the base, the offsets, the mask and the vector.
const GATHER_TYPES: Piece =
    Strict(&[Type(T), NEXT_TYPE, Type(W), NEXT_TYPE, Type(V), NEXT_TYPE, Type(U)]);
const GATHER: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        SUBSCRIPTS,
        LANE_OFFSETS,
        Operand("fallback"),
        Dictionary,
        COLON,
        GATHER_TYPES,
        INTO,
        Type(U),
    ],
    attributes: &[ALIGNMENT],
    signature: Signature {
        operands: &[BASE, INDICES, OFFSETS, WRITTEN_MASK, FALLBACK],
        ..TRANSFER_READ.signature
    },
    meaning: accesses::gather,
};
const SCATTER: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        SUBSCRIPTS,
        LANE_OFFSETS,
        Operand("value"),
        Dictionary,
        COLON,
        GATHER_TYPES,
        RESULTS,
    ],
    signature: Signature {
        operands: &[BASE, INDICES, OFFSETS, WRITTEN_MASK, VALUE],
        ..TRANSFER_WRITE.signature
    },
    ..GATHER
};

const TRANSPOSE: Grammar = Grammar {
    syntax: &[Operand("in"), COMMA, Value("permutation"), Dictionary, COLON, Type(T), TO, Type(U)],
    attributes: &[Attribute::required("permutation", AttributeKind::Integers)],
    ..conversion([VECTOR; 2], vectors::transpose)
};
const EXTRACT: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        POSITION,
        Dictionary,
        COLON,
        Optional(&[TypeBefore(U, &Word("`from`"))]),
        Type(T),
    ],
    attributes: STATIC_POSITION,
    signature: Signature {
        operands: &[BASE, INDICES],
        results: (One, Derived(vectors::extracted_type)),
        classes: [VECTOR, Class::Any],
        ..NO_VALUES
    },
    meaning: vectors::extract,
};
const INSERT: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        COMMA,
        Operand("base"),
        POSITION,
        Dictionary,
        COLON,
        Type(U),
        INTO,
        Type(T),
    ],
    signature: Signature {
        operands: &[VALUE, BASE, INDICES],
        results: (One, Is(T)),
        ..EXTRACT.signature
    },
    meaning: vectors::insert,
    ..EXTRACT
};

const BLOCK: &[Attribute] = &[irrelevant("offsets"), irrelevant("sizes"), irrelevant("strides")];
/// After MLIR 22 these stand outside the dictionary.
const BLOCK_LISTS: Piece = Optional(&[
    Word("`offsets`"),
    EQUALS,
    Value("offsets"),
    COMMA,
    Optional(&[Word("`sizes`"), EQUALS, Value("sizes"), COMMA]),
    Word("`strides`"),
    EQUALS,
    Value("strides"),
]);
const EXTRACT_BLOCK: Grammar = Grammar {
    syntax: &[Operand("in"), BLOCK_LISTS, Dictionary, COLON, Type(T), TO, Type(U)],
    attributes: BLOCK,
    ..conversion([VECTOR; 2], meaning::opaque)
};
const INSERT_BLOCK: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        COMMA,
        Operand("base"),
        BLOCK_LISTS,
        Dictionary,
        COLON,
        Type(U),
        INTO,
        Type(T),
    ],
    signature: Signature { operands: &[VALUE, BASE], classes: [VECTOR; 2], ..INSERT.signature },
    ..EXTRACT_BLOCK
};
const TO_ELEMENTS: Grammar = Grammar {
    signature: Signature { operands: &[IN], results: (Variadic, ELEMENT), ..EXTRACT.signature },
    ..unary(VECTOR, vectors::to_elements)
};

const CREATE_MASK: Grammar = Grammar {
    syntax: &[Optional(&[Operands("sizes")]), Dictionary, COLON, Type(T)],
    signature: Signature { operands: &[SIZES], ..INSERT.signature },
    meaning: vectors::create_mask,
    ..BARE
};
const CONSTANT_MASK: Grammar = Grammar {
    syntax: &[Value("mask_dim_sizes"), Dictionary, COLON, Type(T)],
    attributes: &[Attribute::required("mask_dim_sizes", AttributeKind::Integers)],
    ..nullary(VECTOR, vectors::constant_mask)
};
const MASK: Grammar = Grammar {
    syntax: &[
        Operand("mask"),
        Optional(&[COMMA, Operand("fallback")]),
        Region,
        Dictionary,
        COLON,
        Type(T),
        RESULTS,
    ],
    signature: Signature {
        operands: &[Group("mask", One, Is(T)), Group("fallback", Count::Optional, Any)],
        results: (Variadic, Any),
        regions: &[UNCHECKED_REGION],
        ..EXTRACT.signature
    },
    meaning: vectors::masked,
    ..BARE
};

const REDUCED: Piece = Strict(&[COMMA, Operand("in"), Optional(&[COMMA, Operand("accumulator")])]);
const REDUCTION: Grammar = Grammar {
    syntax: &[
        Within(b'<', &[Value("kind")]),
        REDUCED,
        FAST,
        Dictionary,
        COLON,
        Type(T),
        INTO,
        Type(U),
    ],
    attributes: &[KIND, FASTMATH],
    signature: Signature {
        operands: &[IN, Group("accumulator", Count::Optional, Is(U))],
        results: (One, Is(U)),
        ..EXTRACT.signature
    },
    meaning: vectors::reduction,
};
const MULTI_REDUCTION: Grammar = Grammar {
    syntax: &[
        Within(b'<', &[Value("kind")]),
        REDUCED,
        Dictionary,
        Value("reduction_dims"),
        COLON,
        Type(T),
        TO,
        Type(U),
    ],
    attributes: &[KIND, Attribute::required("reduction_dims", AttributeKind::Integers)],
    ..REDUCTION
};
const CONTRACT: Grammar = Grammar {
    syntax: &[
        Traits,
        Operand("lhs"),
        COMMA,
        Operand("rhs"),
        COMMA,
        Operand("outputs"),
        // Up to MLIR 16, masks could follow.
        Unless(Kind::Mark(b',')),
        Dictionary,
        COLON,
        Type(T),
        NEXT_TYPE,
        Type(V),
        INTO,
        Type(U),
    ],
    attributes: &[INDEXING_MAPS, ITERATOR_TYPES, KIND, FASTMATH],
    signature: Signature {
        operands: &[
            Group("lhs", One, Is(T)),
            Group("rhs", One, Is(V)),
            Group("outputs", One, Is(U)),
        ],
        ..REDUCTION.signature
    },
    meaning: linalg::contraction,
};
