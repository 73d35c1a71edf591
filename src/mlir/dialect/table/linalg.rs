//! The `linalg` dialect.

use super::prelude::*;
use crate::mlir::dialect::Known::{Ordinary, Transparent};
use crate::mlir::dialect::Payload::{Accumulate, Copy, Elementwise, MultiplyAdd};
use crate::mlir::dialect::meaning::linalg;

/// A named operation, by its loops and subscripts, or by the number of its inputs.
macro_rules! named {
    ($notation:literal, $payload:expr) => {
        named!(NAMED, $notation, $payload)
    };
    ($family:ident, $notation:literal, $payload:expr) => {
        Grammar { meaning: |record| linalg::named(record, $notation, $payload), ..$family }
    };
    ($inputs:literal inputs, $payload:expr) => {
        Grammar { meaning: |record| linalg::elementwise(record, $inputs, $payload), ..NAMED }
    };
}

operations! {
    /// Runs its region at each point of a nest of loops. A map for each operand says which element
    /// the region gets, and the operands' sizes give the loops theirs.
    "linalg.generic" => Transparent, GENERIC;
    /// Gives the variable of one loop of the `linalg` operation around it.
    "linalg.index" => Ordinary, LOOP_INDEX;
    /// Sets every element of the output to one value.
    "linalg.fill" => Ordinary, named!(1 inputs, Copy);
    /// Copies each element of the input to the output, and converts it to that type.
    "linalg.copy" => Ordinary, Grammar { attributes: &[CAST], ..named!(1 inputs, Copy) };
    /// Copies the input to the output with its dimensions reordered.
    "linalg.transpose" => Ordinary, TRANSPOSE;
    /// Repeats the input along the listed dimensions of the output.
    "linalg.broadcast" => Ordinary, BROADCAST;
    /// Adds the inputs, element by element.
    "linalg.add" => Ordinary, named!(2 inputs, Elementwise("+"));
    /// Subtracts the second input from the first, element by element.
    "linalg.sub" => Ordinary, named!(2 inputs, Elementwise("-"));
    /// Multiplies the inputs, element by element.
    "linalg.mul" => Ordinary, named!(2 inputs, Elementwise("*"));
    /// Divides the first input by the second, element by element.
    "linalg.div" => Ordinary, named!(2 inputs, Elementwise("/"));
    /// Takes the greater of the inputs, element by element.
    "linalg.max" => Ordinary, named!(2 inputs, Elementwise("max"));
    /// Takes the lesser of the inputs, element by element.
    "linalg.min" => Ordinary, named!(2 inputs, Elementwise("min"));
    /// Takes the magnitude of each element.
    "linalg.abs" => Ordinary, named!(1 inputs, Elementwise("abs"));
    /// Rounds each element up.
    "linalg.ceil" => Ordinary, named!(1 inputs, Elementwise("ceil"));
    /// Rounds each element down.
    "linalg.floor" => Ordinary, named!(1 inputs, Elementwise("floor"));
    /// Raises e to the power of each element.
    "linalg.exp" => Ordinary, named!(1 inputs, Elementwise("exp"));
    /// Takes the natural logarithm of each element.
    "linalg.log" => Ordinary, named!(1 inputs, Elementwise("log"));
    /// Takes the square root of each element.
    "linalg.sqrt" => Ordinary, named!(1 inputs, Elementwise("sqrt"));
    /// Takes the hyperbolic tangent of each element.
    "linalg.tanh" => Ordinary, named!(1 inputs, Elementwise("tanh"));
    /// Flips the sign of each element.
    "linalg.negf" => Ordinary, named!(1 inputs, Elementwise("negf"));
    /// Multiplies each element by itself.
    "linalg.square" => Ordinary, named!(1 inputs, Elementwise("square"));
    /// Takes one over each element.
    "linalg.reciprocal" => Ordinary, named!(1 inputs, Elementwise("reciprocal"));
    /// Takes one over the square root of each element.
    "linalg.rsqrt" => Ordinary, named!(1 inputs, Elementwise("rsqrt"));
    /// Rounds each element to the nearest whole number.
    "linalg.round" => Ordinary, named!(1 inputs, Elementwise("round"));
    /// Takes the error function of each element.
    "linalg.erf" => Ordinary, named!(1 inputs, Elementwise("erf"));
    /// Raises each element of the first input to the power of that of the second.
    "linalg.powf" => Ordinary, named!(2 inputs, Elementwise("powf"));
    /// Applies the function that `kind` names to the inputs, element by element.
    "linalg.elementwise" => Ordinary, ELEMENTWISE;
    /// Adds the products of two inputs to the output, as its maps say.
    "linalg.contract" => Ordinary, Grammar { meaning: linalg::contraction, ..MATMUL };
    /// Adds the dot product of two vectors to the output.
    "linalg.dot" => Ordinary, named!("k: k; k; ", MultiplyAdd);
    /// Adds the product of a matrix and a vector to the output.
    "linalg.matvec" => Ordinary, named!("m k: m k; k; m", MultiplyAdd);
    /// Adds the product of a vector and a matrix to the output.
    "linalg.vecmat" => Ordinary, named!("n k: k; k n; n", MultiplyAdd);
    /// Adds the product of two matrices to the output.
    "linalg.matmul" => Ordinary, named!(MATMUL, "m n k: m k; k n; m n", MultiplyAdd);
    /// Adds the product of two matrices to the output, with the first transposed. MLIR 22 lacks it.
    "linalg.matmul_transpose_a" => Ordinary, named!(MATMUL, "m n k: k m; k n; m n", MultiplyAdd);
    /// Adds the product of two matrices to the output, with the second transposed. MLIR 22 lacks it.
    "linalg.matmul_transpose_b" => Ordinary, named!(MATMUL, "m n k: m k; n k; m n", MultiplyAdd);
    /// Adds the product of a matrix and a vector to the output, for each member of a batch.
    "linalg.batch_matvec" => Ordinary, named!("b m k: b m k; b k; b m", MultiplyAdd);
    /// Adds the product of two matrices to the output, for each member of a batch.
    "linalg.batch_matmul" => Ordinary, named!(MATMUL, "b m n k: b m k; b k n; b m n", MultiplyAdd);
    /// Adds the products of a batch of pairs of matrices to one output.
    "linalg.batch_reduce_matmul" => Ordinary, named!(MATMUL, "b m n k: b m k; b k n; m n", MultiplyAdd);
    /// Adds the product of two matrices of tiles to the output, with the second transposed.
    "linalg.mmt4d" => Ordinary, named!("m n k m0 n0 k0: m k m0 k0; n k n0 k0; m n m0 n0", MultiplyAdd);
    /// Adds the product of two matrices of tiles to the output, for each member of a batch.
    "linalg.batch_mmt4d" => Ordinary,
        named!("b m n k m0 n0 k0: b m k m0 k0; b n k n0 k0; b m n m0 n0", MultiplyAdd);
    /// Adds the product of a vector and a matrix to the output, for each member of a batch.
    "linalg.batch_vecmat" => Ordinary,
        named!("b n k: b k; b k n; b n", MultiplyAdd);
    /// Adds a convolution in one dimension to the output.
    "linalg.conv_1d" => Ordinary, named!("ow kw: ow+kw; kw; ow", MultiplyAdd);
    /// Adds a convolution in two dimensions to the output.
    "linalg.conv_2d" => Ordinary, named!("oh ow kh kw: oh+kh ow+kw; kh kw; oh ow", MultiplyAdd);
    /// Adds a convolution in one dimension to the output, with the channels last.
    "linalg.conv_1d_nwc_wcf" => Ordinary, named!(WINDOWED, "n ow f kw c: n ow+kw c; kw c f; n ow f", MultiplyAdd);
    /// Adds a convolution in two dimensions to the output, with the channels and the filters last.
    "linalg.conv_2d_nhwc_hwcf" => Ordinary,
        named!(WINDOWED, "n oh ow f kh kw c: n oh+kh ow+kw c; kh kw c f; n oh ow f", MultiplyAdd);
    /// Adds a convolution in two dimensions to the output, with the channels last and the filters first.
    "linalg.conv_2d_nhwc_fhwc" => Ordinary,
        named!(WINDOWED, "n oh ow f kh kw c: n oh+kh ow+kw c; f kh kw c; n oh ow f", MultiplyAdd);
    /// Adds a convolution in two dimensions to the output, with the channels first.
    "linalg.conv_2d_nchw_fchw" => Ordinary,
        named!(WINDOWED, "n f oh ow c kh kw: n c oh+kh ow+kw; f c kh kw; n f oh ow", MultiplyAdd);
    /// Adds a convolution in two dimensions to the output, for each channel by itself.
    "linalg.depthwise_conv_2d_nhwc_hwc" => Ordinary,
        named!(WINDOWED, "n oh ow c kh kw: n oh+kh ow+kw c; kh kw c; n oh ow c", MultiplyAdd);
    /// Adds a convolution in one dimension to the output, with the channels first.
    "linalg.conv_1d_ncw_fcw" => Ordinary,
        named!(WINDOWED, "n f ow c kw: n c ow+kw; f c kw; n f ow", MultiplyAdd);
    /// Adds a convolution in three dimensions to the output.
    "linalg.conv_3d" => Ordinary,
        named!("od oh ow kd kh kw: od+kd oh+kh ow+kw; kd kh kw; od oh ow", MultiplyAdd);
    /// Adds a convolution in three dimensions to the output, with the channels and the filters last.
    "linalg.conv_3d_ndhwc_dhwcf" => Ordinary,
        named!(WINDOWED, "n od oh ow f kd kh kw c: n od+kd oh+kh ow+kw c; kd kh kw c f; n od oh ow f", MultiplyAdd);
    /// Adds a convolution in one dimension to the output, for each channel by itself.
    "linalg.depthwise_conv_1d_nwc_wc" => Ordinary,
        named!(WINDOWED, "n ow c kw: n ow+kw c; kw c; n ow c", MultiplyAdd);
    /// Adds a convolution in two dimensions to the output, for each channel by itself, with the channels first.
    "linalg.depthwise_conv_2d_nchw_chw" => Ordinary,
        named!(WINDOWED, "n oh ow c kh kw: n c oh+kh ow+kw; c kh kw; n c oh ow", MultiplyAdd);
    /// Adds several convolutions in two dimensions to the output, for each channel by itself.
    "linalg.depthwise_conv_2d_nhwc_hwcm" => Ordinary,
        named!(WINDOWED, "n oh ow c m kh kw: n oh+kh ow+kw c; kh kw c m; n oh ow c m", MultiplyAdd);
    /// Adds up each window of the input, with the channels first.
    "linalg.pooling_nchw_sum" => Ordinary,
        named!(WINDOWED, "n c oh ow kh kw: n c oh+kh ow+kw; kh kw; n c oh ow", Accumulate("+"));
    /// Takes the greatest of each window of the input, with the channels first.
    "linalg.pooling_nchw_max" => Ordinary,
        named!(WINDOWED, "n c oh ow kh kw: n c oh+kh ow+kw; kh kw; n c oh ow", Accumulate("max"));
    /// Adds up each window of the input. The second input gives only the window's shape.
    "linalg.pooling_nhwc_sum" => Ordinary,
        named!(WINDOWED, "n oh ow c kh kw: n oh+kh ow+kw c; kh kw; n oh ow c", Accumulate("+"));
    /// Takes the greatest of each window of the input. The second input gives only the window's shape.
    "linalg.pooling_nhwc_max" => Ordinary,
        named!(WINDOWED, "n oh ow c kh kw: n oh+kh ow+kw c; kh kw; n oh ow c", Accumulate("max"));
    /// Takes the least of each window of the input. The second input gives only the window's shape.
    "linalg.pooling_nhwc_min" => Ordinary,
        named!(WINDOWED, "n oh ow c kh kw: n oh+kh ow+kw c; kh kw; n oh ow c", Accumulate("min"));
}

pub const INDEXING_MAPS: Attribute = Attribute::optional("indexing_maps", AttributeKind::Maps);
pub const ITERATOR_TYPES: Attribute =
    Attribute::required("iterator_types", AttributeKind::Keywords(&["parallel", "reduction"]));
const CAST: Attribute =
    Attribute::optional("cast", AttributeKind::Keyword(&["cast_signed", "cast_unsigned"]));

const INS: Piece = Optional(&[Word("`ins`"), Within(b'(', &[Optional(&[Typed("inputs")])])]);
const OUTS: Piece = Optional(&[Word("`outs`"), Within(b'(', &[Optional(&[Typed("outputs")])])]);
const MAPS: Piece = Optional(&[Word("`indexing_maps`"), EQUALS, Value("indexing_maps")]);

const GENERIC: Grammar = Grammar {
    syntax: &[Traits, INS, OUTS, Optional(&[Word("`attrs`"), EQUALS, Dictionary]), Region, RESULTS],
    attributes: &[INDEXING_MAPS, ITERATOR_TYPES, irrelevant("doc"), irrelevant("library_call")],
    signature: Signature {
        operands: &[Group("inputs", Variadic, Any), Group("outputs", Variadic, Any)],
        results: (Variadic, Any),
        regions: &[RegionRule { terminator: "linalg.yield", yields: Yields::OutputElements }],
        ..NO_VALUES
    },
    meaning: linalg::generic,
};
/// MLIR ignores an attribute that an operation does not declare, so each family lists only its own.
const NAMED: Grammar = Grammar {
    // In MLIR 14, `linalg.fill` and `linalg.copy` have their operands in parentheses.
    syntax: &[Unless(Kind::Open(b'(')), Dictionary, INS, OUTS, Dictionary, RESULTS],
    attributes: &[],
    ..GENERIC
};
const MATMUL: Grammar = Grammar {
    syntax: &[Unless(Kind::Open(b'(')), MAPS, Dictionary, INS, OUTS, Dictionary, RESULTS],
    attributes: &[INDEXING_MAPS, CAST],
    ..GENERIC
};
const WINDOWED: Grammar = Grammar {
    attributes: &[
        Attribute::optional("strides", AttributeKind::Integers),
        Attribute::optional("dilations", AttributeKind::Integers),
    ],
    ..NAMED
};
const ELEMENTWISE: Grammar = Grammar {
    syntax: &[
        Word("`kind`"),
        EQUALS,
        Value("kind"),
        MAPS,
        Dictionary,
        INS,
        OUTS,
        Dictionary,
        RESULTS,
    ],
    attributes: &[
        Attribute::required("kind", AttributeKind::Keyword(linalg::FUNCTIONS)),
        INDEXING_MAPS,
    ],
    meaning: linalg::by_kind,
    ..GENERIC
};

const SHORT_REGION: Piece = Optional(&[ShortRegion("payload")]);
const LONG_REGION: Piece = Optional(&[Within(b'(', &[TypedArguments]), Region]);
pub static MAP: Grammar = Grammar {
    syntax: &[SHORT_REGION, INS, OUTS, Dictionary, LONG_REGION],
    attributes: &[],
    signature: Signature {
        operands: &[Group("inputs", Variadic, Any), Group("outputs", One, Any)],
        results: (Variadic, Constraint::LikeOutputs),
        ..GENERIC.signature
    },
    meaning: linalg::map,
};
pub static REDUCE: Grammar = Grammar {
    syntax: &[
        SHORT_REGION,
        INS,
        OUTS,
        Word("`dimensions`"),
        EQUALS,
        Value("dimensions"),
        Dictionary,
        LONG_REGION,
    ],
    attributes: BROADCAST.attributes,
    signature: Signature {
        operands: &[Group("inputs", Count::Matched, Any), Group("outputs", Count::Matched, Any)],
        results: (Variadic, Constraint::LikeOutputs),
        ..GENERIC.signature
    },
    meaning: linalg::reduce,
};
const TRANSPOSE: Grammar = Grammar {
    syntax: &[INS, OUTS, Word("`permutation`"), EQUALS, Value("permutation"), Dictionary],
    attributes: &[Attribute::required("permutation", AttributeKind::Integers)],
    signature: Signature {
        operands: &[Group("inputs", One, Any), Group("outputs", One, Any)],
        results: (Count::Optional, Derived(linalg::output_type)),
        ..GENERIC.signature
    },
    meaning: linalg::transpose,
};
const BROADCAST: Grammar = Grammar {
    syntax: &[INS, OUTS, Word("`dimensions`"), EQUALS, Value("dimensions"), Dictionary],
    attributes: &[Attribute::required("dimensions", AttributeKind::Integers)],
    meaning: linalg::broadcast,
    ..TRANSPOSE
};
const LOOP_INDEX: Grammar = Grammar {
    syntax: &[Value("dim"), Dictionary, COLON, ResultTypes],
    attributes: &[Attribute::required("dim", AttributeKind::Integer)],
    signature: GIVES_INDEX,
    ..BARE
};
