//! Each row has names with spaces between them, their prototype, and a line of documentation.

use super::prototype::Class::{self, *};
use super::prototype::Slot::{self, *};
use super::prototype::{Parameter, Prototype};

const fn of(
    result: Slot,
    parameters: &'static [Parameter],
    classes: &'static [Class],
) -> Prototype {
    Prototype {
        result,
        parameters,
        classes,
        is_lanewise: false,
        is_variadic: false,
        older_counts: &[],
    }
}

const fn lanewise(prototype: Prototype) -> Prototype {
    Prototype { is_lanewise: true, ..prototype }
}

const fn formerly(older_counts: &'static [usize], prototype: Prototype) -> Prototype {
    Prototype { older_counts, ..prototype }
}

const fn named(slot: Slot, name: &'static str) -> Parameter {
    Parameter { slot, name, is_immediate: false }
}

const fn immediate(slot: Slot, name: &'static str) -> Parameter {
    Parameter { slot, name, is_immediate: true }
}

const VALUE: Parameter = named(T, "");
const POINTER: Parameter = named(Ptr, "");
const MASK: Parameter = named(Mask, "mask");
const OTHERS: Parameter = named(T, "passthru");
const LENGTH: Parameter = named(T, "length");
const VOLATILE: Parameter = immediate(Int(1), "is_volatile");

const INTEGER_1: Prototype = of(T, &[VALUE], &[Integers]);
const INTEGER_2: Prototype = of(T, &[VALUE, VALUE], &[Integers]);
const INTEGER_3: Prototype = of(T, &[VALUE, VALUE, VALUE], &[Integers]);
const FLOAT_1: Prototype = of(T, &[VALUE], &[Floats]);
const FLOAT_2: Prototype = of(T, &[VALUE, VALUE], &[Floats]);
const FLOAT_3: Prototype = of(T, &[VALUE, VALUE, VALUE], &[Floats]);
const CHECKED: Prototype = of(WithOverflow, &[VALUE, VALUE], &[Integers]);
const COUNT: Prototype =
    formerly(&[1], of(T, &[VALUE, immediate(Int(1), "is_zero_poison")], &[Integers]));
const TO_INTEGER: Prototype = of(U, &[VALUE], &[Floats, Integers]);
const WITH_EXPONENT: Prototype = of(T, &[VALUE, named(U, "exponent")], &[Floats, Integers]);
const OF_INTEGER_LANES: Prototype = of(Lane, &[VALUE], &[IntegerVector]);
const OF_FLOAT_LANES: Prototype = of(Lane, &[VALUE], &[FloatVector]);
const ACCUMULATED: Prototype = of(Lane, &[named(Lane, "start"), VALUE], &[FloatVector]);
const COPY: Prototype =
    of(Void, &[named(Ptr, "to"), named(Ptr, "from"), LENGTH, VOLATILE], &[Integers]);
const FILL: Prototype =
    of(Void, &[named(Ptr, "to"), named(Int(8), "byte"), LENGTH, VOLATILE], &[Integers]);
const ON_POINTER: Prototype = of(Void, &[POINTER], &[]);
const SIGNAL: Prototype = of(Void, &[], &[]);

#[rustfmt::skip]
pub static ROWS: &[(&str, Prototype, &str)] = &[
    ("smin", INTEGER_2, "The lesser of two signed integers."),
    ("smax", INTEGER_2, "The greater of two signed integers."),
    ("umin", INTEGER_2, "The lesser of two unsigned integers."),
    ("umax", INTEGER_2, "The greater of two unsigned integers."),
    ("uadd.sat sadd.sat", INTEGER_2, "Adds, and clamps the sum to the range of the type."),
    ("usub.sat ssub.sat", INTEGER_2, "Subtracts, and clamps the difference to the range of the type."),
    ("ushl.sat sshl.sat", INTEGER_2, "Shifts left, and clamps the result to the range of the type."),
    ("abs", of(T, &[VALUE, immediate(Int(1), "is_int_min_poison")], &[Integers]), "The absolute value; the flag makes the least integer give poison."),
    ("ctlz", COUNT, "Counts leading zeros; the flag makes zero give poison."),
    ("cttz", COUNT, "Counts trailing zeros; the flag makes zero give poison."),
    ("ctpop", INTEGER_1, "Counts the bits that are set."),
    ("bswap", of(T, &[VALUE], &[BytePairs]), "Reverses the order of the bytes."),
    ("bitreverse", INTEGER_1, "Reverses the order of the bits."),
    ("fshl", INTEGER_3, "Joins two integers, shifts left, and gives the high half."),
    ("fshr", INTEGER_3, "Joins two integers, shifts right, and gives the low half."),
    ("scmp ucmp", lanewise(of(U, &[VALUE, VALUE], &[Integers, Signed])), "Gives -1, 0 or 1 as the first integer is less, equal or greater."),
    ("uadd.with.overflow sadd.with.overflow", CHECKED, "The sum, and whether it overflows."),
    ("usub.with.overflow ssub.with.overflow", CHECKED, "The difference, and whether it overflows."),
    ("umul.with.overflow smul.with.overflow", CHECKED, "The product, and whether it overflows."),

    ("fabs", FLOAT_1, "Clears the sign bit."),
    ("copysign", FLOAT_2, "The first number with the sign of the second."),
    ("sqrt", FLOAT_1, "The square root."),
    ("fma", FLOAT_3, "Gives a * b + c, rounded once."),
    ("fmuladd", FLOAT_3, "Gives a * b + c, rounded once or twice."),
    ("minnum maxnum", FLOAT_2, "The lesser or greater number; a quiet NaN gives the other operand."),
    ("minimum maximum", FLOAT_2, "The lesser or greater number; a NaN gives a NaN."),
    ("minimumnum maximumnum", FLOAT_2, "The lesser or greater number; any NaN gives the other operand."),
    ("floor", FLOAT_1, "Rounds down to a whole number."),
    ("ceil", FLOAT_1, "Rounds up to a whole number."),
    ("trunc", FLOAT_1, "Rounds towards zero to a whole number."),
    ("round", FLOAT_1, "Rounds to a whole number, with ties away from zero."),
    ("roundeven rint nearbyint", FLOAT_1, "Rounds to a whole number, with ties to even."),
    ("lround llround", TO_INTEGER, "Rounds to an integer, with ties away from zero."),
    ("lrint llrint", TO_INTEGER, "Rounds to an integer, with ties to even."),
    ("fptosi.sat fptoui.sat", TO_INTEGER, "Rounds towards zero, and clamps to the range of the integer type."),
    ("sin cos tan", FLOAT_1, "A trigonometric function of an angle in radians."),
    ("asin acos atan", FLOAT_1, "An inverse trigonometric function, in radians."),
    ("atan2", FLOAT_2, "The angle of a point, from its y and its x."),
    ("sinh cosh tanh", FLOAT_1, "A hyperbolic function."),
    ("exp exp2 exp10", FLOAT_1, "Raises e, 2 or 10 to a power."),
    ("log log2 log10", FLOAT_1, "The logarithm to the base e, 2 or 10."),
    ("pow", FLOAT_2, "Raises the first number to the power of the second."),
    ("powi", WITH_EXPONENT, "Raises a number to an integer power."),
    ("ldexp", WITH_EXPONENT, "Multiplies a number by a power of two."),
    ("canonicalize", FLOAT_1, "The target's canonical encoding of a number."),
    ("is.fpclass", of(Mask, &[VALUE, immediate(Int(32), "classes")], &[Floats]), "Whether a number is in one of the given classes."),

    ("vector.reduce.add", OF_INTEGER_LANES, "The wrapped sum of all lanes."),
    ("vector.reduce.mul", OF_INTEGER_LANES, "The wrapped product of all lanes."),
    ("vector.reduce.and vector.reduce.or vector.reduce.xor", OF_INTEGER_LANES, "Joins all lanes bit by bit."),
    ("vector.reduce.smin vector.reduce.smax", OF_INTEGER_LANES, "The least or greatest lane, read as signed."),
    ("vector.reduce.umin vector.reduce.umax", OF_INTEGER_LANES, "The least or greatest lane, read as unsigned."),
    ("vector.reduce.fadd", ACCUMULATED, "Adds all lanes to a start value."),
    ("vector.reduce.fmul", ACCUMULATED, "Multiplies a start value by all lanes."),
    ("vector.reduce.fmin vector.reduce.fmax", OF_FLOAT_LANES, "The least or greatest lane, as by minnum or maxnum."),
    ("vector.reduce.fminimum vector.reduce.fmaximum", OF_FLOAT_LANES, "The least or greatest lane; a NaN gives a NaN."),
    ("vector.reverse", of(T, &[VALUE], &[Vector]), "Reverses the order of the lanes."),
    ("stepvector", of(T, &[], &[IntegerVector]), "The vector 0, 1, 2 and so on."),
    ("vscale", of(T, &[], &[Integers]), "The factor by which scalable vectors are longer than their least length."),

    ("masked.load", formerly(&[4], of(T, &[POINTER, MASK, OTHERS], &[Vector])), "Loads the lanes whose mask bit is set."),
    ("masked.store", formerly(&[4], of(Void, &[VALUE, POINTER, MASK], &[Vector])), "Stores the lanes whose mask bit is set."),
    ("masked.gather", formerly(&[4], of(T, &[named(Addresses, ""), MASK, OTHERS], &[Vector])), "Loads each lane whose mask bit is set from its own address."),
    ("masked.scatter", formerly(&[4], of(Void, &[VALUE, named(Addresses, ""), MASK], &[Vector])), "Stores each lane whose mask bit is set to its own address."),
    ("masked.expandload", of(T, &[POINTER, MASK, OTHERS], &[Vector]), "Loads neighbouring elements into the lanes whose mask bit is set."),
    ("masked.compressstore", of(Void, &[VALUE, POINTER, MASK], &[Vector]), "Stores the lanes whose mask bit is set to neighbouring elements."),

    ("memcpy", formerly(&[5], COPY), "Copies bytes between ranges that are the same or do not overlap."),
    ("memmove", formerly(&[5], COPY), "Copies bytes between ranges that may overlap."),
    ("memset", formerly(&[5], FILL), "Fills memory with a byte."),
    ("memcpy.inline", COPY, "Copies bytes, and never calls a library function."),
    ("memset.inline", FILL, "Fills memory with a byte, and never calls a library function."),
    ("lifetime.start", formerly(&[2], ON_POINTER), "Makes a stack object alive."),
    ("lifetime.end", formerly(&[2], ON_POINTER), "Makes a stack object dead."),
    ("ptrmask", lanewise(of(T, &[VALUE, named(U, "mask")], &[Pointers, Integers])), "Clears bits of a pointer's address."),
    ("objectsize", formerly(&[2, 3], of(T, &[POINTER, immediate(Int(1), "min"), immediate(Int(1), "null_is_unknown"), immediate(Int(1), "dynamic")], &[Integers])), "The bytes from a pointer to the end of its object."),
    ("prefetch", of(Void, &[POINTER, immediate(Int(32), "is_write"), immediate(Int(32), "locality"), immediate(Int(32), "is_data")], &[]), "Hints that an address is to be brought into the cache."),
    ("stacksave", of(Ptr, &[], &[]), "The state of the stack, for stackrestore."),
    ("stackrestore", ON_POINTER, "Releases each alloca since a stacksave."),
    ("va_start", ON_POINTER, "Makes a va_list point to the first variable argument."),
    ("va_end", ON_POINTER, "Ends the use of a va_list."),
    ("va_copy", of(Void, &[named(Ptr, "to"), named(Ptr, "from")], &[]), "Copies a va_list."),

    ("assume", of(Void, &[named(Int(1), "")], &[]), "Promises that a condition is true."),
    ("expect", INTEGER_2, "Gives the first value, which is likely to equal the second."),
    ("experimental.guard", Prototype { is_variadic: true, ..of(Void, &[named(Int(1), "")], &[]) }, "Deoptimizes unless a condition is true."),
    ("trap", SIGNAL, "Stops the program."),
    ("debugtrap", SIGNAL, "Stops the program for a debugger."),
    ("ubsantrap", of(Void, &[immediate(Int(8), "check")], &[]), "Stops the program, and tells which check has failed."),
];
