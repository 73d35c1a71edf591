//! Operations that apply a map, address memory, or give a size or a declared range.

use super::{COLON, COMMA, GIVES_INDEX, INDEX, NO_VALUES, op};
use crate::affine::Extremum;
use crate::mlir::dialect::Known;
use crate::mlir::dialect::description::AttributeKind::{
    Assumptions, Integer, Integers, Irrelevant, Map, Switch,
};
use crate::mlir::dialect::description::Constraint::{Any, Element, Is, LikeResults};
use crate::mlir::dialect::description::Count::{One, Variadic};
use crate::mlir::dialect::description::Piece::{
    AnyType, Applied, Assumed, Dictionary, Expressions, Mixed, Operand, Operands, Optional,
    ResultTypes, Sets, Type, Value, Within, Word,
};
use crate::mlir::dialect::description::Variable::{T, U};
use crate::mlir::dialect::description::{
    Attribute, Class, Description, Grammar, Group, Piece, Signature,
};

pub static OPERATIONS: &[Description] = &[
    op("affine.apply", Known::Apply, APPLY),
    op("affine.min", Known::Extreme(Extremum::Min), APPLY),
    op("affine.max", Known::Extreme(Extremum::Max), APPLY),
    op("affine.linearize_index", Known::Linearize, LINEARIZE),
    op("affine.delinearize_index", Known::Delinearize, DELINEARIZE),
    op("affine.load", Known::AffineAccess { is_store: false }, AFFINE_LOAD),
    op("affine.store", Known::AffineAccess { is_store: true }, AFFINE_STORE),
    op("affine.vector_load", Known::AffineTransfer, VECTOR_LOAD),
    op("affine.vector_store", Known::AffineTransfer, VECTOR_STORE),
    op("affine.prefetch", Known::AffineTransfer, PREFETCH),
    op("affine.dma_start", Known::AffineTransfer, DMA_START),
    op("affine.dma_wait", Known::AffineTransfer, DMA_WAIT),
    op("memref.load", Known::MemrefAccess { is_store: false }, MEMREF_LOAD),
    op("memref.store", Known::MemrefAccess { is_store: true }, MEMREF_STORE),
    op("memref.dim", Known::Dim, dim(MEMREF)),
    op("tensor.dim", Known::Dim, dim(TENSOR)),
    op("memref.alloc", Known::Allocation, ALLOC),
    op("memref.alloca", Known::Allocation, ALLOC),
    op("tensor.empty", Known::Allocation, EMPTY),
    op("gpu.thread_id", ID, GPU_AXIS),
    op("gpu.block_id", ID, GPU_AXIS),
    op("gpu.global_id", ID, GPU_AXIS),
    op("gpu.cluster_id", ID, GPU_AXIS),
    op("gpu.cluster_block_id", ID, GPU_AXIS),
    op("gpu.lane_id", ID, GPU_SUBGROUP),
    op("gpu.subgroup_id", ID, GPU_SUBGROUP),
    op("gpu.block_dim", COUNT, GPU_AXIS),
    op("gpu.grid_dim", COUNT, GPU_AXIS),
    op("gpu.cluster_dim", COUNT, GPU_AXIS),
    op("gpu.cluster_dim_blocks", COUNT, GPU_AXIS),
    op("gpu.num_subgroups", COUNT, GPU_SUBGROUP),
    op("gpu.subgroup_size", COUNT, GPU_SUBGROUP),
    op("hal.interface.workgroup.id", ID, WORKGROUP),
    op("hal.interface.workgroup.count", COUNT, WORKGROUP),
    op("hal.interface.workgroup.size", COUNT, WORKGROUP),
    op("util.assume.int", Known::Assume, ASSUME),
    op("xla.apply_indexing", Known::ApplyIndexing, APPLY_INDEXING),
    op("xla_gpu.apply_indexing", Known::ApplyIndexing, APPLY_INDEXING),
];

const ID: Known = Known::Id { least: 0 };
const COUNT: Known = Known::Id { least: 1 };
const MEMREF: [Class; 2] = [Class::Builtin("memref"), Class::Any];
const TENSOR: [Class; 2] = [Class::Builtin("tensor"), Class::Any];

const MAP: Attribute = Attribute::required("map", Map);
const ALIGNMENT: Attribute = Attribute::optional("alignment", Irrelevant);
const BASIS: Attribute = Attribute::required("static_basis", Integers);
const UPPER_BOUND: Attribute = Attribute::optional("upper_bound", Integer);

const INDICES: Group = Group("indices", Variadic, INDEX);
const BASE: Group = Group("memref", One, Is(T));
const SIZES: Group = Group("sizes", Variadic, INDEX);

const SUBSCRIPTS: Piece = Within(b'[', &[Expressions("map", "indices")]);
const TAG_SUBSCRIPTS: Piece = Within(b'[', &[Expressions("tag_map", "indices")]);
const BOUNDED: Piece = Optional(&[Word("`upper_bound`"), Value("upper_bound")]);

const APPLY: Grammar = Grammar {
    syntax: &[Applied("map", "indices"), Dictionary],
    attributes: &[MAP],
    signature: Signature { operands: &[INDICES], ..GIVES_INDEX },
};
const APPLY_INDEXING: Grammar = Grammar {
    syntax: &[Applied("indexing_map_attr", "indices"), Dictionary],
    attributes: &[Attribute::required("indexing_map_attr", Map)],
    signature: Signature { results: (Variadic, INDEX), ..APPLY.signature },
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
    attributes: &[BASIS, Attribute::property("disjoint", Switch)],
    signature: Signature { operands: &[INDICES, SIZES], ..GIVES_INDEX },
};
const DELINEARIZE: Grammar = Grammar {
    syntax: &[
        Operand("index"),
        Word("`into`"),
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
};

const ACCESS: Signature = Signature { operands: &[BASE, INDICES], classes: MEMREF, ..NO_VALUES };
const LOAD: Signature = Signature { results: (One, Element), ..ACCESS };
const STORE: Signature =
    Signature { operands: &[Group("value", One, Element), BASE, INDICES], ..ACCESS };

const AFFINE_LOAD: Grammar = Grammar {
    syntax: &[Operand("memref"), SUBSCRIPTS, Dictionary, COLON, Type(T)],
    attributes: &[MAP, ALIGNMENT],
    signature: LOAD,
};
const AFFINE_STORE: Grammar = Grammar {
    syntax: &[Operand("value"), COMMA, Operand("memref"), SUBSCRIPTS, Dictionary, COLON, Type(T)],
    signature: STORE,
    ..AFFINE_LOAD
};
const VECTOR_LOAD: Grammar = Grammar {
    syntax: &[Operand("memref"), SUBSCRIPTS, Dictionary, COLON, Type(T), COMMA, Type(U)],
    signature: Signature { results: (One, Is(U)), ..ACCESS },
    ..AFFINE_LOAD
};
const VECTOR_STORE: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        COMMA,
        Operand("memref"),
        SUBSCRIPTS,
        Dictionary,
        COLON,
        Type(T),
        COMMA,
        Type(U),
    ],
    signature: Signature { operands: &[Group("value", One, Is(U)), BASE, INDICES], ..ACCESS },
    ..AFFINE_LOAD
};
const PREFETCH: Grammar = Grammar {
    syntax: &[
        Operand("memref"),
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
        Attribute::required("isWrite", Irrelevant),
        Attribute::required("localityHint", Irrelevant),
        Attribute::required("isDataCache", Irrelevant),
    ],
    signature: ACCESS,
};
const DMA_START: Grammar = Grammar {
    syntax: &[
        Operand("source"),
        Within(b'[', &[Expressions("src_map", "source_indices")]),
        COMMA,
        Operand("target"),
        Within(b'[', &[Expressions("dst_map", "target_indices")]),
        COMMA,
        Operand("memref"),
        TAG_SUBSCRIPTS,
        COMMA,
        Operand("sizes"),
        Optional(&[COMMA, Operand("sizes"), COMMA, Operand("sizes")]),
        COLON,
        AnyType,
        COMMA,
        AnyType,
        COMMA,
        Type(T),
    ],
    attributes: &[
        Attribute::required("src_map", Map),
        Attribute::required("dst_map", Map),
        Attribute::required("tag_map", Map),
    ],
    signature: Signature {
        operands: &[
            Group("source", One, Any),
            Group("source_indices", Variadic, INDEX),
            Group("target", One, Any),
            Group("target_indices", Variadic, INDEX),
            BASE,
            INDICES,
            SIZES,
        ],
        ..ACCESS
    },
};
const DMA_WAIT: Grammar = Grammar {
    syntax: &[Operand("memref"), TAG_SUBSCRIPTS, COMMA, Operand("size"), COLON, Type(T)],
    attributes: &[Attribute::required("tag_map", Map)],
    signature: Signature { operands: &[BASE, INDICES, Group("size", One, INDEX)], ..ACCESS },
};
const MEMREF_LOAD: Grammar = Grammar {
    syntax: &[Operand("memref"), Within(b'[', &[Operands("indices")]), Dictionary, COLON, Type(T)],
    attributes: &[Attribute::optional("nontemporal", Irrelevant), ALIGNMENT],
    signature: LOAD,
};
const MEMREF_STORE: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        COMMA,
        Operand("memref"),
        Within(b'[', &[Operands("indices")]),
        Dictionary,
        COLON,
        Type(T),
    ],
    signature: STORE,
    ..MEMREF_LOAD
};

const fn dim(classes: [Class; 2]) -> Grammar {
    Grammar {
        syntax: &[Dictionary, Operand("source"), COMMA, Operand("index"), COLON, Type(T)],
        attributes: &[],
        signature: Signature {
            operands: &[Group("source", One, Is(T)), Group("index", One, INDEX)],
            classes,
            ..GIVES_INDEX
        },
    }
}

const ALLOC: Grammar = Grammar {
    syntax: &[
        Within(b'(', &[Operands("sizes")]),
        Optional(&[Within(b'[', &[Operands("symbols")])]),
        Dictionary,
        COLON,
        Type(T),
    ],
    attributes: &[ALIGNMENT],
    signature: Signature {
        operands: &[SIZES, Group("symbols", Variadic, INDEX)],
        results: (One, Is(T)),
        classes: MEMREF,
        ..NO_VALUES
    },
};
const EMPTY: Grammar = Grammar {
    syntax: &[Within(b'(', &[Operands("sizes")]), Dictionary, COLON, Type(T)],
    attributes: &[],
    signature: Signature { operands: &[SIZES], classes: TENSOR, ..ALLOC.signature },
};

const GPU_AXIS: Grammar = Grammar {
    syntax: &[Value("dimension"), BOUNDED, Dictionary],
    attributes: &[Attribute::required("dimension", Irrelevant), UPPER_BOUND],
    signature: GIVES_INDEX,
};
const GPU_SUBGROUP: Grammar = Grammar {
    syntax: &[BOUNDED, Dictionary, Optional(&[COLON, ResultTypes])],
    attributes: &[UPPER_BOUND],
    signature: GIVES_INDEX,
};
const WORKGROUP: Grammar = Grammar {
    syntax: &[Value("dimension"), BOUNDED, Dictionary, Optional(&[COLON, ResultTypes])],
    ..GPU_AXIS
};
const ASSUME: Grammar = Grammar {
    syntax: &[Assumed("assumptions", "operands"), COLON, ResultTypes, Dictionary],
    attributes: &[Attribute::required("assumptions", Assumptions)],
    signature: Signature {
        operands: &[Group("operands", Variadic, LikeResults)],
        results: (Variadic, Any),
        ..NO_VALUES
    },
};
