//! Operations of IREE, Triton and XLA, and of MLIR's smaller dialects. Their syntax changes often,
//! so one that does not fit its entry is opaque and gets no error.

use super::affine::APPLY;
use super::control::{INITS, ITER_ARGS, LOOP, YIELD};
use super::gpu::{ALONG_AXIS, BOUNDED, COUNT};
use super::memory::EMPTY;
use super::prelude::*;
use crate::mlir::dialect::IdKind::Block;
use crate::mlir::dialect::Known::{Allocation, ApplyIndexing, Id, Ordinary, Pure};
use crate::mlir::dialect::meaning::{accesses, control, ids, shapes, vectors};

operations! {
    /// Gives poison.
    "ub.poison" => Ordinary, POISON;
    /// Gives a tensor in a buffer of its own.
    "bufferization.alloc_tensor" => Allocation, ALLOC_TENSOR;
    /// Gives the elements of a buffer as a tensor.
    "bufferization.to_tensor" => Ordinary, BUFFER_CAST;
    /// Gives the buffer of a tensor.
    "bufferization.to_buffer" => Ordinary, BUFFER_CAST;
    /// Gives a view of a buffer through which AMD's GPUs check bounds themselves.
    "amdgpu.fat_raw_buffer_cast" => Ordinary, FAT_BUFFER;
    /// Multiplies two matrices that the threads of a wave hold, and adds a third.
    "amdgpu.mfma" => Ordinary, TYPE_LAST;
    /// Gives the value that another lane of the wave holds.
    "amdgpu.dpp" => Ordinary, TYPE_LAST;

    /// Gives the workgroup's index along one axis.
    "hal.interface.workgroup.id" => Id(Block), WORKGROUP;
    /// Gives the number of workgroups along one axis.
    "hal.interface.workgroup.count" => COUNT, WORKGROUP;
    /// Gives the number of threads in a workgroup along one axis.
    "hal.interface.workgroup.size" => COUNT, WORKGROUP;
    /// Gives a buffer that is bound to the kernel.
    "hal.interface.binding.subspan" => Allocation, SUBSPAN;
    /// Gives a constant that is passed to the kernel.
    "hal.interface.constant.load" => Ordinary, PUSH_CONSTANT;
    /// Gives its operands, and promises their ranges and divisors.
    "util.assume.int" => Known::Assume, ASSUME;
    /// Gives its operand, with a hint on how it varies between lanes.
    "iree_codegen.index_hint" => Ordinary, INDEX_HINT;
    /// Gives its operand, and marks it as a part of the workload.
    "iree_tensor_ext.dispatch.workload.ordinal" => Ordinary, ORDINAL;
    /// Gives its operand, and marks it as a part of the workload.
    "flow.dispatch.workload.ordinal" => Ordinary, ORDINAL;
    /// Gives its operand, and says how threads share its lanes.
    "iree_vector_ext.to_layout" => Ordinary, TO_LAYOUT;
    /// Runs its region between two barriers of the workgroup.
    "iree_gpu.barrier_region" => Known::Transparent;
    /// Writes each element to the place that its region computes.
    "iree_linalg_ext.map_store" => Known::Transparent;
    /// Gives the elements of a buffer as a tensor.
    "iree_codegen.load_from_buffer" => Ordinary, arrow(shapes::view);

    /// Gives the program's index along one axis.
    "tt.get_program_id" => Id(Block), PROGRAM;
    /// Gives the number of programs along one axis.
    "tt.get_num_programs" => COUNT, PROGRAM;
    /// Gives the integers from `start` to below `end`.
    "tt.make_range" => Pure, MAKE_RANGE;
    /// Repeats a scalar in every element.
    "tt.splat" => Pure, arrow(vectors::broadcast);
    /// Repeats a tensor along its dimensions of size 1.
    "tt.broadcast" => Pure, arrow(vectors::broadcast);
    /// Adds a dimension of size 1.
    "tt.expand_dims" => Pure, Grammar { attributes: &[irrelevant("axis")], ..arrow(vectors::reshape) };
    /// Gives the same elements, shared among threads in another way.
    "ttg.convert_layout" => Ordinary, arrow(vectors::relayout);
    /// Gives the same elements in another shape.
    "tt.reshape" => Ordinary, TYPE_LAST;
    /// Reorders the dimensions of a tensor.
    "tt.trans" => Ordinary, TYPE_LAST;
    /// Reads the bits of each element as another type.
    "tt.bitcast" => Ordinary, TYPE_LAST;
    /// Joins two tensors along a new last dimension.
    "tt.join" => Ordinary, TYPE_LAST;
    /// Multiplies two matrices, and adds a third.
    "tt.dot" => Ordinary, TYPE_LAST;
    /// Reads a block of a tensor through its descriptor.
    "tt.descriptor_load" => Ordinary, TYPE_LAST;
    /// Allocates a buffer in shared memory.
    "ttg.local_alloc" => Ordinary, TYPE_LAST;
    /// Reads a tensor from shared memory.
    "ttg.local_load" => Ordinary, TYPE_LAST;
    /// Gives a view of a buffer with its dimensions reordered.
    "ttg.memdesc_trans" => Ordinary, TYPE_LAST;
    /// Advances pointers by numbers of elements.
    "tt.addptr" => Ordinary, ADD_POINTER;
    /// Reads through pointers, where a mask is true.
    "tt.load" => Ordinary, LOAD;
    /// Writes through pointers, where a mask is true.
    "tt.store" => Ordinary, STORE;

    /// Gives the results of an indexing map.
    "xla.apply_indexing" => ApplyIndexing, APPLY_INDEXING;
    /// Gives the results of an indexing map.
    "xla_gpu.apply_indexing" => ApplyIndexing, APPLY_INDEXING;
    /// Runs its region for each value of the symbols of an indexing map that is in its domain.
    "xla.loop" => Known::IndexingLoop, INDEXING_LOOP;
    /// Ends an iteration, and gives the values that the loop carries.
    "xla.yield" => Ordinary, YIELD;
}

/// `%in : T -> U`
const fn arrow(meaning: Meaning) -> Grammar {
    Grammar {
        syntax: &[Operand("in"), Dictionary, COLON, Type(T), Arrow, Type(U)],
        ..conversion([Class::Any; 2], meaning)
    }
}

const POISON: Grammar =
    Grammar { attributes: &[irrelevant("value")], ..nullary(Class::Any, meaning::opaque) };
const ALLOC_TENSOR: Grammar = Grammar {
    syntax: &[
        Within(b'(', &[Operands("sizes")]),
        Optional(&[Within(b'<', &[Dictionary])]),
        Dictionary,
        COLON,
        Type(T),
    ],
    attributes: &[irrelevant("memory_space")],
    ..EMPTY
};
const BUFFER_CAST: Grammar = Grammar {
    syntax: &[
        Operand("in"),
        Optional(&[Word("`restrict`")]),
        Optional(&[Word("`writable`")]),
        Optional(&[Word("`read_only`")]),
        Dictionary,
        COLON,
        Type(T),
        TO,
        Type(U),
    ],
    attributes: &[irrelevant("restrict"), irrelevant("writable"), irrelevant("read_only")],
    ..conversion([Class::Buffer; 2], shapes::view)
};
const FAT_BUFFER: Grammar = Grammar {
    syntax: &[
        Operand("in"),
        Optional(&[Word("`validBytes`"), Within(b'(', &[Operand("bytes")])]),
        Optional(&[Word("`cacheSwizzleStride`"), Within(b'(', &[Operand("stride")])]),
        Optional(&[Word("`boundsCheck`"), Value("boundsCheck")]),
        Optional(&[Word("`resetOffset`")]),
        Dictionary,
        COLON,
        Type(T),
        TO,
        Type(U),
    ],
    attributes: &[irrelevant("boundsCheck"), irrelevant("resetOffset")],
    signature: Signature {
        operands: &[
            IN,
            Group("bytes", Count::Optional, Any),
            Group("stride", Count::Optional, Any),
        ],
        ..BUFFER_CAST.signature
    },
    ..BUFFER_CAST
};

const WORKGROUP: Grammar = Grammar {
    syntax: &[
        Within(b'[', &[Value("dimension")]),
        BOUNDED,
        Dictionary,
        Optional(&[COLON, ResultTypes]),
    ],
    ..ALONG_AXIS
};
const LAYOUT: Piece = Optional(&[Word("`layout`"), Value("layout")]);
const ALIGNED: Piece = Optional(&[Word("`alignment`"), Value("alignment")]);
const SUBSPAN: Grammar = Grammar {
    syntax: &[
        LAYOUT,
        Word("`binding`"),
        Value("binding"),
        ALIGNED,
        Optional(&[Word("`offset`"), Within(b'(', &[Operand("offset")])]),
        Optional(&[Word("`flags`"), Value("descriptor_flags")]),
        Dictionary,
        COLON,
        Type(T),
        Optional(&[Within(b'{', &[Operands("sizes")])]),
    ],
    attributes: &[
        irrelevant("layout"),
        irrelevant("binding"),
        ALIGNMENT,
        irrelevant("descriptor_flags"),
    ],
    signature: Signature {
        operands: &[Group("offset", Count::Optional, INDEX), SIZES],
        classes: [Class::Any; 2],
        ..EMPTY.signature
    },
    ..EMPTY
};
const PUSH_CONSTANT: Grammar = Grammar {
    syntax: &[
        LAYOUT,
        Word("`ordinal`"),
        Value("ordinal"),
        ALIGNED,
        Optional(&[Word("`values`"), Value("values")]),
        Dictionary,
        COLON,
        Type(T),
    ],
    attributes: &[irrelevant("layout"), irrelevant("ordinal"), ALIGNMENT, irrelevant("values")],
    ..POISON
};
const ASSUME: Grammar = Grammar {
    syntax: &[Assumed("assumptions", "operands"), COLON, ResultTypes, Dictionary],
    attributes: &[Attribute::required("assumptions", AttributeKind::Assumptions)],
    signature: Signature {
        operands: &[Group("operands", Variadic, LikeResults)],
        results: (Variadic, Any),
        ..NO_VALUES
    },
    meaning: ids::assumptions,
};
const INDEX_HINT: Grammar = Grammar {
    syntax: &[Operand("in"), Value("hint"), Dictionary, COLON, Type(T)],
    attributes: &[irrelevant("hint")],
    ..unary(Class::Any, meaning::same)
};
const ORDINAL: Grammar = Grammar {
    syntax: &[Operand("in"), COMMA, Value("ordinal"), Dictionary, COLON, Type(T)],
    attributes: &[Attribute::required("ordinal", AttributeKind::Integer)],
    ..INDEX_HINT
};
const TO_LAYOUT: Grammar = Grammar {
    syntax: &[Operand("in"), TO, LAYOUT, Dictionary, COLON, Type(T)],
    attributes: &[irrelevant("layout")],
    ..INDEX_HINT
};

const PROGRAM: Grammar = Grammar {
    syntax: &[Optional(&[Value("axis")]), Dictionary, COLON, ResultTypes],
    attributes: &[Attribute::required("axis", AttributeKind::Keyword(ids::AXES))],
    signature: Signature { results: (One, Fixed(Width::Bits(32))), ..NO_VALUES },
    meaning: ids::id,
};
const MAKE_RANGE: Grammar = Grammar {
    attributes: &[
        Attribute::required("start", AttributeKind::Integer),
        Attribute::required("end", AttributeKind::Integer),
    ],
    ..nullary(TENSOR, vectors::range)
};

const POINTER: Group = Group("pointer", One, Is(T));
const POINTEE: Constraint = Derived(accesses::pointee);
const MASK: Group = Group("mask", Count::Optional, BOOL_LIKE);
const CACHE: Piece = Optional(&[Word("`cacheModifier`"), EQUALS, Value("cache")]);
const EVICTION: Piece = Optional(&[Word("`evictionPolicy`"), EQUALS, Value("evict")]);
const ADD_POINTER: Grammar = Grammar {
    syntax: &[
        Operand("pointer"),
        COMMA,
        Operand("offset"),
        Dictionary,
        COLON,
        Type(T),
        NEXT_TYPE,
        Type(U),
    ],
    signature: Signature {
        operands: &[POINTER, Group("offset", One, Is(U))],
        results: (One, Is(T)),
        classes: [Class::Any, Class::IntegerLike],
        ..NO_VALUES
    },
    meaning: accesses::add_pointer,
    ..BARE
};
const LOAD: Grammar = Grammar {
    syntax: &[
        Operand("pointer"),
        Optional(&[COMMA, Operand("mask"), Optional(&[COMMA, Operand("fallback")])]),
        CACHE,
        EVICTION,
        Dictionary,
        COLON,
        Type(T),
    ],
    // A check of boundaries applies only to a pointer to a tensor, which is opaque.
    attributes: &[
        irrelevant("cache"),
        irrelevant("evict"),
        irrelevant("isVolatile"),
        irrelevant("boundaryCheck"),
    ],
    signature: Signature {
        operands: &[POINTER, MASK, Group("fallback", Count::Optional, POINTEE)],
        results: (One, POINTEE),
        ..NO_VALUES
    },
    meaning: accesses::through_pointers,
};
const STORE: Grammar = Grammar {
    syntax: &[
        Operand("pointer"),
        COMMA,
        Operand("value"),
        Optional(&[COMMA, Operand("mask")]),
        CACHE,
        EVICTION,
        Dictionary,
        COLON,
        Type(T),
    ],
    signature: Signature { operands: &[POINTER, Group("value", One, POINTEE), MASK], ..NO_VALUES },
    ..LOAD
};

const INDEXING_MAP: &[Attribute] = &[Attribute::required("indexing_map_attr", AttributeKind::Map)];
const APPLY_INDEXING: Grammar = Grammar {
    syntax: &[Applied("indexing_map_attr", "indices"), Dictionary],
    attributes: INDEXING_MAP,
    signature: Signature { results: (Variadic, INDEX), ..APPLY.signature },
    ..APPLY
};
const INDEXING_LOOP: Grammar = Grammar {
    syntax: &[
        Within(b'(', &[Operands("dimensions")]),
        Within(b'[', &[Arguments]),
        Arrow,
        Within(b'(', &[Arguments]),
        Word("`in`"),
        Value("indexing_map_attr"),
        ITER_ARGS,
        RESULTS,
        Region,
        Dictionary,
    ],
    attributes: INDEXING_MAP,
    signature: Signature {
        operands: &[Group("dimensions", Variadic, INDEX), INITS],
        regions: &[RegionRule { terminator: "xla.yield", yields: Yields::Results }],
        ..LOOP
    },
    meaning: control::indexing_loop,
};
