//! The operations of the `affine` dialect that have no region.

use super::prelude::*;
use super::{memory, vectors};
use crate::affine::Extremum;
use crate::mlir::dialect::Known::{AffineAccess, Extreme};
use crate::mlir::dialect::meaning::{accesses, maps};

operations! {
    /// Gives the one result of an affine map. The dimensions stand in `(...)`, and the symbols in `[...]`.
    "affine.apply" => Known::Apply, APPLY;
    /// Gives the least result of an affine map.
    "affine.min" => Extreme(Extremum::Min), APPLY;
    /// Gives the greatest result of an affine map.
    "affine.max" => Extreme(Extremum::Max), APPLY;
    /// Joins indices into one, as the digits of a number with these sizes. `disjoint` promises that
    /// each is within its size.
    "affine.linearize_index" => Known::Linearize, LINEARIZE;
    /// Splits an index into the digits of a number with these sizes. A size that is not positive is
    /// undefined behaviour.
    "affine.delinearize_index" => Known::Delinearize, DELINEARIZE;
    /// Reads one element of a buffer, at affine subscripts. One outside its shape is undefined behaviour.
    "affine.load" => AffineAccess, LOAD;
    /// Writes one element of a buffer, at affine subscripts. One outside its shape is undefined behaviour.
    "affine.store" => AffineAccess, STORE;
    /// Reads a vector of neighbouring elements from a buffer, at affine subscripts.
    "affine.vector_load" => AffineAccess, VECTOR_LOAD;
    /// Writes a vector to neighbouring elements of a buffer, at affine subscripts.
    "affine.vector_store" => AffineAccess, VECTOR_STORE;
    /// Asks for an element to be brought into the cache.
    "affine.prefetch" => AffineAccess, PREFETCH;
    /// Starts a copy between two buffers, and does not wait for it.
    "affine.dma_start" => AffineAccess, DMA_START;
    /// Waits for the copy that has this tag.
    "affine.dma_wait" => AffineAccess, DMA_WAIT;
}

const MAP: Attribute = Attribute::required("map", AttributeKind::Map);
const BASIS: Attribute = Attribute::required("static_basis", AttributeKind::Integers);
const SUBSCRIPTS: Piece = Within(b'[', &[Expressions("map", "indices")]);
const TAG_SUBSCRIPTS: Piece = Within(b'[', &[Expressions("tag_map", "indices")]);

pub const APPLY: Grammar = Grammar {
    syntax: &[Applied("map", "indices"), Dictionary],
    attributes: &[MAP],
    signature: Signature { operands: &[INDICES], ..GIVES_INDEX },
    meaning: maps::apply,
};
const LINEARIZE: Grammar = Grammar {
    syntax: &[
        Optional(&[Sets("`disjoint`", "disjoint")]),
        Within(b'[', &[Operands("indices")]),
        Word("`by`"),
        Within(b'(', &[Mixed("static_basis", "sizes")]),
        Dictionary,
        COLON,
        ResultTypes,
    ],
    attributes: &[BASIS, Attribute::property("disjoint", AttributeKind::Switch)],
    signature: Signature { operands: &[INDICES, SIZES], ..GIVES_INDEX },
    meaning: maps::linearize,
};
const DELINEARIZE: Grammar = Grammar {
    syntax: &[
        Operand("index"),
        INTO,
        Within(b'(', &[Mixed("static_basis", "sizes")]),
        Dictionary,
        COLON,
        ResultTypes,
    ],
    attributes: &[BASIS],
    signature: Signature {
        operands: &[Group("index", One, INDEX), SIZES],
        results: (Variadic, INDEX),
        ..NO_VALUES
    },
    meaning: maps::delinearize,
};

const LOAD: Grammar = Grammar {
    syntax: &[Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T)],
    attributes: &[MAP, ALIGNMENT],
    ..memory::load(MEMREF)
};
const STORE: Grammar = Grammar {
    syntax: &[Operand("value"), COMMA, Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T)],
    attributes: LOAD.attributes,
    ..memory::STORE
};
const VECTOR_LOAD: Grammar = Grammar {
    syntax: &[Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T), NEXT_TYPE, Type(U)],
    attributes: LOAD.attributes,
    ..vectors::LOAD
};
const VECTOR_STORE: Grammar = Grammar {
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
    attributes: LOAD.attributes,
    ..vectors::STORE
};

const ACCESS: Signature = Signature { results: (Zero, Any), ..LOAD.signature };
const PREFETCH: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        SUBSCRIPTS,
        COMMA,
        Value("isWrite"),
        COMMA,
        Word("`locality`"),
        Value("localityHint"),
        COMMA,
        Value("isDataCache"),
        Dictionary,
        COLON,
        Type(T),
    ],
    attributes: &[
        MAP,
        Attribute::required("isWrite", AttributeKind::Irrelevant),
        Attribute::required("localityHint", AttributeKind::Irrelevant),
        Attribute::required("isDataCache", AttributeKind::Irrelevant),
    ],
    signature: ACCESS,
    meaning: accesses::hint,
};
const DMA_START: Grammar = Grammar {
    syntax: &[
        Operand("source"),
        Within(b'[', &[Expressions("src_map", "source_indices")]),
        COMMA,
        Operand("target"),
        Within(b'[', &[Expressions("dst_map", "target_indices")]),
        COMMA,
        Operand("base"),
        TAG_SUBSCRIPTS,
        COMMA,
        Operand("sizes"),
        // MLIR takes the comma alone, too.
        Optional(&[COMMA, Optional(&[Operand("sizes"), COMMA, Operand("sizes")])]),
        COLON,
        Type(V),
        NEXT_TYPE,
        Type(W),
        NEXT_TYPE,
        Type(T),
    ],
    attributes: &[
        Attribute::required("src_map", AttributeKind::Map),
        Attribute::required("dst_map", AttributeKind::Map),
        Attribute::required("tag_map", AttributeKind::Map),
    ],
    signature: Signature {
        operands: &[
            Group("source", One, Is(V)),
            Group("source_indices", Variadic, INDEX),
            Group("target", One, Is(W)),
            Group("target_indices", Variadic, INDEX),
            BASE,
            INDICES,
            SIZES,
        ],
        ..ACCESS
    },
    meaning: accesses::hint,
};
const DMA_WAIT: Grammar = Grammar {
    syntax: &[Operand("base"), TAG_SUBSCRIPTS, COMMA, Operand("size"), COLON, Type(T)],
    attributes: &[Attribute::required("tag_map", AttributeKind::Map)],
    signature: Signature { operands: &[BASE, INDICES, Group("size", One, INDEX)], ..ACCESS },
    meaning: accesses::hint,
};
