//! Floating-point arithmetic, and the rest of `arith` and `math`. Only their types are known.

use super::prelude::*;
use crate::mlir::dialect::Known::Ordinary;
use crate::mlir::dialect::description::Class::{FloatLike, IntegerLike};
use crate::mlir::dialect::meaning::arithmetic;

operations! {
    /// Adds two floating-point values.
    "arith.addf" => Ordinary, BINARY;
    /// Subtracts the second floating-point value from the first.
    "arith.subf" => Ordinary, BINARY;
    /// Multiplies two floating-point values.
    "arith.mulf" => Ordinary, BINARY;
    /// Divides two floating-point values.
    "arith.divf" => Ordinary, BINARY;
    /// Gives the floating-point remainder, with the sign of the dividend.
    "arith.remf" => Ordinary, BINARY;
    /// Gives the greater of two floating-point values, or NaN if either is NaN.
    "arith.maximumf" => Ordinary, BINARY;
    /// Gives the lesser of two floating-point values, or NaN if either is NaN.
    "arith.minimumf" => Ordinary, BINARY;
    /// Gives the greater of two floating-point values, or the other if one is NaN.
    "arith.maxnumf" => Ordinary, BINARY;
    /// Gives the lesser of two floating-point values, or the other if one is NaN.
    "arith.minnumf" => Ordinary, BINARY;
    /// Flips the sign of a floating-point value.
    "arith.negf" => Ordinary, UNARY;
    /// Compares two floating-point values. If one is NaN, a predicate that begins with `o` is false,
    /// and one that begins with `u` is true.
    "arith.cmpf" => Ordinary, COMPARE;
    /// Widens a floating-point value.
    "arith.extf" => Ordinary, resize(arithmetic::extension);
    /// Rounds a floating-point value to a narrower type.
    "arith.truncf" => Ordinary, resize(arithmetic::truncation);
    /// Widens a floating-point value, and multiplies it by a scale.
    "arith.scaling_extf" => Ordinary, SCALING;
    /// Divides a floating-point value by a scale, and rounds it to a narrower type.
    "arith.scaling_truncf" => Ordinary, SCALING;
    /// Converts a signed integer to a floating-point value.
    "arith.sitofp" => Ordinary, FROM_INTEGER;
    /// Converts an unsigned integer to a floating-point value.
    "arith.uitofp" => Ordinary, FROM_INTEGER;
    /// Rounds a floating-point value towards zero, to a signed integer.
    "arith.fptosi" => Ordinary, TO_INTEGER;
    /// Rounds a floating-point value towards zero, to an unsigned integer.
    "arith.fptoui" => Ordinary, TO_INTEGER;
    /// Reads the bits of a value as another type of the same width.
    "arith.bitcast" => Ordinary, conversion([Class::Any; 2], arithmetic::bit_cast);
    /// Adds two unsigned integers, and gives the sum and whether it overflowed.
    "arith.addui_extended" => Ordinary, SUM_AND_CARRY;
    /// Multiplies two signed integers, and gives the low and the high half of the product.
    "arith.mulsi_extended" => Ordinary, FULL_PRODUCT;
    /// Multiplies two unsigned integers, and gives the low and the high half of the product.
    "arith.mului_extended" => Ordinary, FULL_PRODUCT;
    /// Adds two floating-point values.
    "llvm.fadd" => Ordinary, TYPE_LAST;
    /// Subtracts the second floating-point value from the first.
    "llvm.fsub" => Ordinary, TYPE_LAST;
    /// Multiplies two floating-point values.
    "llvm.fmul" => Ordinary, TYPE_LAST;
    /// Divides two floating-point values.
    "llvm.fdiv" => Ordinary, TYPE_LAST;
    /// Reads the bits of a value as another type of the same width.
    "llvm.bitcast" => Ordinary, TYPE_LAST;
    /// Gives a value whose bits may differ at each use.
    "llvm.mlir.undef" => Ordinary, TYPE_LAST;
    /// Gives poison.
    "llvm.mlir.poison" => Ordinary, TYPE_LAST;
    /// Gives the magnitude of a floating-point value.
    "math.absf" => Ordinary, UNARY;
    /// Gives the magnitude of a signed integer.
    "math.absi" => Ordinary, OF_INTEGER;
    /// Counts the zeros above the highest one of an integer.
    "math.ctlz" => Ordinary, OF_INTEGER;
    /// Counts the zeros below the lowest one of an integer.
    "math.cttz" => Ordinary, OF_INTEGER;
    /// Counts the ones of an integer.
    "math.ctpop" => Ordinary, OF_INTEGER;
    /// Rounds up to a whole number.
    "math.ceil" => Ordinary, UNARY;
    /// Rounds down to a whole number.
    "math.floor" => Ordinary, UNARY;
    /// Rounds to the nearest whole number, and a half away from zero.
    "math.round" => Ordinary, UNARY;
    /// Rounds to the nearest whole number, and a half to the even one.
    "math.roundeven" => Ordinary, UNARY;
    /// Gives the magnitude of the first value with the sign of the second.
    "math.copysign" => Ordinary, BINARY;
    /// Raises e to a power.
    "math.exp" => Ordinary, UNARY;
    /// Raises 2 to a power.
    "math.exp2" => Ordinary, UNARY;
    /// Raises the first value to the power of the second.
    "math.powf" => Ordinary, BINARY;
    /// Gives the natural logarithm.
    "math.log" => Ordinary, UNARY;
    /// Gives the logarithm to base 2.
    "math.log2" => Ordinary, UNARY;
    /// Gives the square root.
    "math.sqrt" => Ordinary, UNARY;
    /// Gives one over the square root.
    "math.rsqrt" => Ordinary, UNARY;
    /// Gives the sine of an angle in radians.
    "math.sin" => Ordinary, UNARY;
    /// Gives the cosine of an angle in radians.
    "math.cos" => Ordinary, UNARY;
    /// Gives the hyperbolic tangent.
    "math.tanh" => Ordinary, UNARY;
    /// Gives the error function.
    "math.erf" => Ordinary, UNARY;
    /// Gives the arc cosine, in radians.
    "math.acos" => Ordinary, UNARY;
    /// Gives the arc sine, in radians.
    "math.asin" => Ordinary, UNARY;
    /// Gives the arc tangent, in radians.
    "math.atan" => Ordinary, UNARY;
    /// Gives the inverse of the hyperbolic cosine.
    "math.acosh" => Ordinary, UNARY;
    /// Gives the inverse of the hyperbolic sine.
    "math.asinh" => Ordinary, UNARY;
    /// Gives the inverse of the hyperbolic tangent.
    "math.atanh" => Ordinary, UNARY;
    /// Gives the hyperbolic cosine.
    "math.cosh" => Ordinary, UNARY;
    /// Gives the hyperbolic sine.
    "math.sinh" => Ordinary, UNARY;
    /// Gives the tangent of an angle in radians.
    "math.tan" => Ordinary, UNARY;
    /// Gives the cube root.
    "math.cbrt" => Ordinary, UNARY;
    /// Gives one minus the error function.
    "math.erfc" => Ordinary, UNARY;
    /// Raises e to a power, and subtracts 1 before it rounds.
    "math.expm1" => Ordinary, UNARY;
    /// Gives the logarithm to base 10.
    "math.log10" => Ordinary, UNARY;
    /// Gives the natural logarithm of one more than the value.
    "math.log1p" => Ordinary, UNARY;
    /// Rounds towards zero to a whole number.
    "math.trunc" => Ordinary, UNARY;
    /// Gives the angle of the point whose ordinate is the first value, and whose abscissa is the second.
    "math.atan2" => Ordinary, BINARY;
    /// Raises a signed integer to the power of another.
    "math.ipowi" => Ordinary, OF_INTEGERS;
    /// Tells whether a value is neither infinite nor NaN.
    "math.isfinite" => Ordinary, TEST;
    /// Tells whether a value is infinite.
    "math.isinf" => Ordinary, TEST;
    /// Tells whether a value is NaN.
    "math.isnan" => Ordinary, TEST;
    /// Tells whether a value is finite, and neither zero nor subnormal.
    "math.isnormal" => Ordinary, TEST;
    /// Computes `a * b + c`, and rounds once.
    "math.fma" => Ordinary, TERNARY;
    /// Computes `a * b + c` in each lane.
    "vector.fma" => Ordinary, TERNARY;
}

pub const FAST: Piece = Optional(&[Word("`fastmath`"), Value("fastmath")]);
pub const FASTMATH: Attribute = Attribute::optional(
    "fastmath",
    AttributeKind::Keywords(&[
        "none", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast",
    ]),
);

/// By their number in the generic form.
const PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];

const UNARY: Grammar = Grammar {
    syntax: &[Operand("in"), FAST, Dictionary, COLON, Type(T)],
    attributes: &[FASTMATH],
    ..unary(FloatLike, meaning::opaque)
};
const BINARY: Grammar = Grammar {
    syntax: &[Operand("lhs"), COMMA, Operand("rhs"), FAST, Dictionary, COLON, Type(T)],
    signature: two_operands(FloatLike, Is(T)),
    ..UNARY
};
const TERNARY: Grammar = Grammar {
    syntax: &[
        Operand("a"),
        COMMA,
        Operand("b"),
        COMMA,
        Operand("c"),
        FAST,
        Dictionary,
        COLON,
        Type(T),
    ],
    signature: Signature {
        operands: &[Group("a", One, Is(T)), Group("b", One, Is(T)), Group("c", One, Is(T))],
        ..UNARY.signature
    },
    ..UNARY
};
const COMPARE: Grammar = Grammar {
    syntax: &[
        Value("predicate"),
        Mark(b',', "`,` and the operands"),
        Operand("lhs"),
        COMMA,
        Operand("rhs"),
        FAST,
        Dictionary,
        COLON,
        Type(T),
    ],
    attributes: &[Attribute::required("predicate", AttributeKind::Keyword(PREDICATES)), FASTMATH],
    signature: two_operands(FloatLike, BOOL_LIKE),
    ..BARE
};

const ROUNDING: Piece = Optional(&[
    Optional(&[Word("`to_nearest_even`")]),
    Optional(&[Word("`to_nearest_away`")]),
    Optional(&[Word("`downward`")]),
    Optional(&[Word("`upward`")]),
    Optional(&[Word("`toward_zero`")]),
]);
const SCALING: Grammar = Grammar {
    syntax: &[
        Operand("in"),
        COMMA,
        Operand("scale"),
        ROUNDING,
        FAST,
        Dictionary,
        COLON,
        Type(T),
        NEXT_TYPE,
        Type(V),
        TO,
        Type(U),
    ],
    attributes: &[FASTMATH],
    signature: Signature {
        operands: &[IN, Group("scale", One, Is(V))],
        results: (One, Is(U)),
        classes: [FloatLike; 2],
        ..NO_VALUES
    },
    ..BARE
};
const SUM: Constraint = Derived(arithmetic::first_result_type);
const SUM_AND_CARRY: Grammar = Grammar {
    syntax: &[Operand("lhs"), COMMA, Operand("rhs"), Dictionary, COLON, ResultTypes],
    signature: Signature {
        operands: &[Group("lhs", One, SUM), Group("rhs", One, SUM)],
        results: (Variadic, Any),
        ..NO_VALUES
    },
    ..BARE
};

const fn resize(meaning: Meaning) -> Grammar {
    Grammar {
        syntax: &[Operand("in"), ROUNDING, FAST, Dictionary, COLON, Type(T), TO, Type(U)],
        attributes: &[FASTMATH],
        ..conversion([FloatLike; 2], meaning)
    }
}

const FROM_INTEGER: Grammar = conversion([IntegerLike, FloatLike], arithmetic::conversion);
const TO_INTEGER: Grammar = conversion([FloatLike, IntegerLike], arithmetic::conversion);
const OF_INTEGER: Grammar = unary(IntegerLike, meaning::opaque);
const TEST: Grammar =
    Grammar { signature: Signature { results: (One, BOOL_LIKE), ..UNARY.signature }, ..UNARY };
const OF_INTEGERS: Grammar =
    Grammar { signature: two_operands(IntegerLike, Is(T)), ..FULL_PRODUCT };
const FULL_PRODUCT: Grammar = Grammar {
    syntax: &[Operand("lhs"), COMMA, Operand("rhs"), Dictionary, COLON, Type(T)],
    signature: Signature { results: (Variadic, Is(T)), ..two_operands(IntegerLike, Any) },
    ..BARE
};
