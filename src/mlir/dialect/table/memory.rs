//! The `memref` and `tensor` dialects.

use super::prelude::*;
use crate::mlir::dialect::Known::{Allocation, Dim, Ordinary, Pure};
use crate::mlir::dialect::meaning::{accesses, shapes, vectors};

operations! {
    /// Reads one element of a buffer. An index outside its shape is undefined behaviour.
    "memref.load" => Ordinary, load(MEMREF);
    /// Writes one element of a buffer. An index outside its shape is undefined behaviour.
    "memref.store" => Ordinary, STORE;
    /// Reads one element of a tensor. An index outside its shape is undefined behaviour.
    "tensor.extract" => Ordinary, load(TENSOR);
    /// Gives a tensor with one element replaced. An index outside its shape is undefined behaviour.
    "tensor.insert" => Ordinary, INSERT;
    /// Gives the size of a buffer in one dimension. A dimension that it lacks is undefined behaviour.
    "memref.dim" => Dim, dim(MEMREF);
    /// Gives the size of a tensor in one dimension. A dimension that it lacks is undefined behaviour.
    "tensor.dim" => Dim, dim(TENSOR);
    /// Gives the number of a buffer's dimensions.
    "memref.rank" => Ordinary, rank(MEMREF);
    /// Gives the number of a tensor's dimensions.
    "tensor.rank" => Ordinary, rank(TENSOR);
    /// Allocates a buffer on the heap. It takes one operand for each `?` of its type.
    "memref.alloc" => Allocation, ALLOC;
    /// Allocates a buffer on the stack. It takes one operand for each `?` of its type.
    "memref.alloca" => Allocation, ALLOC;
    /// Gives a tensor of a shape, whose elements are unspecified.
    "tensor.empty" => Allocation, EMPTY;
    /// Frees a buffer that `memref.alloc` gave.
    "memref.dealloc" => Ordinary, DEALLOC;
    /// Copies the elements of one buffer into another of the same shape.
    "memref.copy" => Ordinary, COPY;
    /// Promises that a buffer is aligned to a number of bytes. If it is not, the result is poison.
    "memref.assume_alignment" => Ordinary, ASSUME_ALIGNMENT;
    /// Gives a view of a part of a buffer, by an offset, a size and a stride in each dimension.
    /// Dimensions of size 1 may be dropped. The part must lie inside the buffer.
    "memref.subview" => Ordinary, slice(MEMREF);
    /// Gives a part of a tensor, by an offset, a size and a stride in each dimension.
    /// Dimensions of size 1 may be dropped. The part must lie inside the tensor.
    "tensor.extract_slice" => Ordinary, slice(TENSOR);
    /// Gives a tensor with a part replaced. The part must lie inside the tensor.
    "tensor.insert_slice" => Ordinary, INSERT_SLICE;
    /// Writes one iteration's part of a shared output of `scf.forall`.
    "tensor.parallel_insert_slice" => Ordinary, PARALLEL_INSERT_SLICE;
    /// Gives a buffer a type that says more or less of its shape and layout. What it adds must be true.
    "memref.cast" => Ordinary, conversion([MEMREF; 2], shapes::view);
    /// Gives a buffer a type in another memory space.
    "memref.memory_space_cast" => Ordinary, conversion([MEMREF; 2], shapes::view);
    /// Gives a tensor a type that says more or less of its shape. What it adds must be true.
    "tensor.cast" => Ordinary, conversion([TENSOR; 2], shapes::view);
    /// Gives a view of a buffer's memory with a new offset, new sizes and new strides.
    "memref.reinterpret_cast" => Ordinary, REINTERPRET;
    /// Gives a view of a buffer of bytes as one of another type, from an offset in bytes on.
    "memref.view" => Ordinary, VIEW;
    /// Merges each group of a buffer's dimensions into one. Each group must be contiguous.
    "memref.collapse_shape" => Ordinary, collapse(MEMREF);
    /// Merges each group of a tensor's dimensions into one.
    "tensor.collapse_shape" => Ordinary, collapse(TENSOR);
    /// Splits each dimension of a buffer into a group.
    "memref.expand_shape" => Ordinary, expand(MEMREF);
    /// Splits each dimension of a tensor into a group.
    "tensor.expand_shape" => Ordinary, expand(TENSOR);
    /// Gives a view of a buffer in the shape that another buffer lists.
    "memref.reshape" => Ordinary, TYPE_LAST;
    /// Gives a tensor's elements in the shape that another tensor lists.
    "tensor.reshape" => Ordinary, TYPE_LAST;
    /// Gives a view of a buffer with its dimensions reordered.
    "memref.transpose" => Ordinary, TYPE_LAST;
    /// Gives a buffer of another size with the same contents. Using the old one is then undefined behaviour.
    "memref.realloc" => Ordinary, TYPE_LAST;
    /// Gives the address of a buffer's memory, without its offset.
    "memref.extract_aligned_pointer_as_index" => Ordinary, TYPE_LAST;
    /// Combines a value with one element of a buffer, atomically.
    "memref.atomic_rmw" => Ordinary, ATOMIC;
    /// Replaces one element of a buffer by what its region makes of it, atomically.
    "memref.generic_atomic_rmw" => Ordinary, GENERIC_ATOMIC;
    /// Joins tensors along one dimension.
    "tensor.concat" => Ordinary, TYPE_LAST;
    /// Reads the bits of each element as another type of the same width.
    "tensor.bitcast" => Ordinary, TYPE_LAST;
    /// Gives a tensor whose elements are all one value.
    "tensor.splat" => Pure, splat(TENSOR);
    /// Gives a tensor of its operands, in row-major order.
    "tensor.from_elements" => Pure, from_elements(TENSOR);
}

pub const SUBSCRIPTS: Piece = Within(b'[', &[Operands("indices")]);
pub const HINTS: &[Attribute] = &[irrelevant("nontemporal"), ALIGNMENT];

const OFFSET_LIST: Piece = Within(b'[', &[Mixed("static_offsets", "offsets")]);
const SIZE_LIST: Piece = Within(b'[', &[Mixed("static_sizes", "sizes")]);
const STRIDE_LIST: Piece = Within(b'[', &[Mixed("static_strides", "strides")]);
const OFFSETS: Group = Group("offsets", Variadic, INDEX);
const STRIDES: Group = Group("strides", Variadic, INDEX);
const STATIC_LISTS: &[Attribute] = &[
    Attribute::required("static_offsets", AttributeKind::Integers),
    Attribute::required("static_sizes", AttributeKind::Integers),
    Attribute::required("static_strides", AttributeKind::Integers),
];
const GROUPS: Attribute = Attribute::required("reassociation", AttributeKind::Groups);
const OUTPUT_SHAPE: &[Attribute] =
    &[GROUPS, Attribute::optional("static_output_shape", AttributeKind::Integers)];

pub const fn load(class: Class) -> Grammar {
    Grammar {
        syntax: &[Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T)],
        attributes: HINTS,
        signature: Signature {
            operands: &[BASE, INDICES],
            results: (One, ELEMENT),
            classes: [class, Class::Any],
            ..NO_VALUES
        },
        meaning: accesses::element,
    }
}

pub const STORE: Grammar = Grammar {
    syntax: &[Operand("value"), COMMA, Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T)],
    signature: Signature {
        operands: &[Group("value", One, ELEMENT), BASE, INDICES],
        classes: [MEMREF, Class::Any],
        ..NO_VALUES
    },
    ..load(MEMREF)
};
const ATOMIC: Grammar = Grammar {
    syntax: &[
        Value("kind"),
        Operand("value"),
        COMMA,
        Operand("base"),
        SUBSCRIPTS,
        Dictionary,
        COLON,
        Within(b'(', &[Type(U), NEXT_TYPE, Type(T)]),
        Arrow,
        ResultTypes,
    ],
    attributes: &[irrelevant("kind")],
    signature: Signature { results: (One, ELEMENT), ..STORE.signature },
    ..STORE
};
const GENERIC_ATOMIC: Grammar = Grammar {
    syntax: &[Operand("base"), SUBSCRIPTS, COLON, Type(T), Region, Dictionary],
    attributes: &[],
    signature: Signature { regions: &[UNCHECKED_REGION], ..load(MEMREF).signature },
    meaning: accesses::uncounted_element,
};
const INSERT: Grammar = Grammar {
    syntax: &[Operand("value"), INTO, Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T)],
    signature: Signature {
        results: (One, Is(T)),
        classes: [TENSOR, Class::Any],
        ..STORE.signature
    },
    ..STORE
};

const fn dim(class: Class) -> Grammar {
    Grammar {
        syntax: &[Dictionary, Operand("in"), COMMA, Operand("index"), COLON, Type(T)],
        signature: Signature {
            operands: &[IN, Group("index", One, INDEX)],
            classes: [class, Class::Any],
            ..GIVES_INDEX
        },
        meaning: shapes::dim,
        ..BARE
    }
}

const fn rank(class: Class) -> Grammar {
    let unary = unary(class, meaning::opaque);
    Grammar { signature: Signature { results: (One, INDEX), ..unary.signature }, ..unary }
}

pub const EMPTY: Grammar = Grammar {
    syntax: &[Within(b'(', &[Operands("sizes")]), Dictionary, COLON, Type(T)],
    signature: Signature {
        operands: &[SIZES],
        results: (One, Is(T)),
        classes: [TENSOR; 2],
        ..NO_VALUES
    },
    meaning: shapes::allocation,
    ..BARE
};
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
        classes: [MEMREF; 2],
        ..EMPTY.signature
    },
    ..EMPTY
};
const DEALLOC: Grammar = Grammar {
    signature: Signature { operands: &[IN], classes: [MEMREF; 2], ..NO_VALUES },
    ..unary(MEMREF, meaning::opaque)
};
const COPY: Grammar = Grammar {
    syntax: &[Operand("in"), COMMA, Operand("target"), Dictionary, COLON, Type(T), TO, Type(U)],
    signature: Signature { operands: &[IN, Group("target", One, Is(U))], ..DEALLOC.signature },
    meaning: shapes::copy,
    ..BARE
};
const ASSUME_ALIGNMENT: Grammar = Grammar {
    syntax: &[Operand("in"), COMMA, Value("alignment"), Dictionary, COLON, Type(T)],
    attributes: &[Attribute::required("alignment", AttributeKind::Integer)],
    // It has a result since MLIR 21.
    signature: Signature { results: (Count::Optional, Is(T)), ..DEALLOC.signature },
    meaning: meaning::same,
};

const fn slice(class: Class) -> Grammar {
    Grammar {
        syntax: &[
            Operand("base"),
            OFFSET_LIST,
            SIZE_LIST,
            STRIDE_LIST,
            Dictionary,
            COLON,
            Type(T),
            TO,
            Type(U),
        ],
        attributes: STATIC_LISTS,
        signature: Signature {
            operands: &[BASE, OFFSETS, SIZES, STRIDES],
            results: (One, Is(U)),
            classes: [class; 2],
            ..NO_VALUES
        },
        meaning: accesses::slice,
    }
}

const INSERT_SLICE: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        INTO,
        Operand("base"),
        OFFSET_LIST,
        SIZE_LIST,
        STRIDE_LIST,
        Dictionary,
        COLON,
        Type(U),
        INTO,
        Type(T),
    ],
    signature: Signature {
        operands: &[Group("value", One, Is(U)), BASE, OFFSETS, SIZES, STRIDES],
        results: (One, Is(T)),
        ..slice(TENSOR).signature
    },
    ..slice(TENSOR)
};
const PARALLEL_INSERT_SLICE: Grammar = Grammar {
    signature: Signature { results: (Zero, Any), ..INSERT_SLICE.signature },
    ..INSERT_SLICE
};

const LABELS: Piece = Mark(b':', "`:`");
const NEXT_LIST: Piece = Mark(b',', "`,`");
const REINTERPRET: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        TO,
        Word("`offset`"),
        LABELS,
        OFFSET_LIST,
        NEXT_LIST,
        Word("`sizes`"),
        LABELS,
        SIZE_LIST,
        NEXT_LIST,
        Word("`strides`"),
        LABELS,
        STRIDE_LIST,
        Dictionary,
        COLON,
        Type(T),
        TO,
        Type(U),
    ],
    meaning: shapes::reinterpretation,
    ..slice(MEMREF)
};
const VIEW: Grammar = Grammar {
    syntax: &[
        Operand("base"),
        Within(b'[', &[Operand("offset")]),
        Within(b'[', &[Operands("sizes")]),
        Dictionary,
        COLON,
        Type(U),
        TO,
        Type(T),
    ],
    signature: Signature {
        operands: &[Group("base", One, Is(U)), Group("offset", One, INDEX), SIZES],
        ..ALLOC.signature
    },
    ..EMPTY
};

const fn collapse(class: Class) -> Grammar {
    Grammar {
        syntax: &[Operand("in"), Value("reassociation"), Dictionary, COLON, Type(T), INTO, Type(U)],
        attributes: &[GROUPS],
        ..conversion([class; 2], shapes::collapse)
    }
}

const fn expand(class: Class) -> Grammar {
    Grammar {
        syntax: &[
            Operand("in"),
            Value("reassociation"),
            Optional(&[
                Word("`output_shape`"),
                Within(b'[', &[Mixed("static_output_shape", "sizes")]),
            ]),
            Dictionary,
            COLON,
            Type(T),
            INTO,
            Type(U),
        ],
        attributes: OUTPUT_SHAPE,
        signature: Signature { operands: &[IN, SIZES], ..collapse(class).signature },
        meaning: shapes::expand,
    }
}

pub const fn splat(class: Class) -> Grammar {
    Grammar {
        syntax: &[
            Operand("in"),
            Optional(&[Within(b'[', &[Operands("sizes")])]),
            Dictionary,
            COLON,
            Type(T),
        ],
        signature: Signature {
            operands: &[Group("in", One, ELEMENT), SIZES],
            classes: [class; 2],
            ..EMPTY.signature
        },
        meaning: vectors::splat,
        ..BARE
    }
}

pub const fn from_elements(class: Class) -> Grammar {
    Grammar {
        syntax: &[Optional(&[Operands("elements")]), Dictionary, COLON, Type(T)],
        signature: Signature {
            operands: &[Group("elements", Variadic, ELEMENT)],
            ..splat(class).signature
        },
        meaning: vectors::from_elements,
        ..BARE
    }
}
