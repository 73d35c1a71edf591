//! Integer arithmetic in the `arith`, `index` and `llvm` dialects.

use super::prelude::*;
use crate::affine::Extremum::{Max, Min};
use crate::mlir::dialect::Arithmetic::{CeilDiv, Extreme, FloorDiv};
use crate::mlir::dialect::Known::{Binary, Compare, Constant, Select};
use crate::mlir::dialect::meaning::arithmetic;
use crate::mlir::dialect::{Arithmetic, Cast, constants};
use crate::prove::bits::Sign::{Signed, Unsigned};
use crate::prove::bits::{BinOp, Flags};

operations! {
    /// Gives a constant.
    "arith.constant" => Constant, ARITH_CONSTANT;
    /// Adds two integers, and wraps on overflow.
    "arith.addi" => binary(BinOp::Add), ARITH_WRAPPING;
    /// Subtracts the second integer from the first, and wraps on overflow.
    "arith.subi" => binary(BinOp::Sub), ARITH_WRAPPING;
    /// Multiplies two integers, and wraps on overflow.
    "arith.muli" => binary(BinOp::Mul), ARITH_WRAPPING;
    /// Shifts left.
    "arith.shli" => binary(BinOp::Shl), ARITH_WRAPPING;
    /// Divides unsigned integers, rounding down.
    "arith.divui" => binary(BinOp::UDiv), ARITH_EXACT;
    /// Divides signed integers, rounding towards zero.
    "arith.divsi" => binary(BinOp::SDiv), ARITH_EXACT;
    /// Shifts right, and fills with zeros.
    "arith.shrui" => binary(BinOp::LShr), ARITH_EXACT;
    /// Shifts right, and fills with the sign bit.
    "arith.shrsi" => binary(BinOp::AShr), ARITH_EXACT;
    /// Gives the remainder of an unsigned division.
    "arith.remui" => binary(BinOp::URem), ARITH_BINARY;
    /// Gives the remainder of a signed division, with the sign of the dividend.
    "arith.remsi" => binary(BinOp::SRem), ARITH_BINARY;
    /// Gives the bits that are set in both integers.
    "arith.andi" => binary(BinOp::And), ARITH_BINARY;
    /// Gives the bits that are set in either integer.
    "arith.ori" => binary(BinOp::Or), ARITH_BINARY;
    /// Gives the bits in which two integers differ.
    "arith.xori" => binary(BinOp::Xor), ARITH_BINARY;
    /// Gives the lesser of two signed integers.
    "arith.minsi" => Binary(Extreme(Min, Signed)), ARITH_BINARY;
    /// Gives the lesser of two unsigned integers.
    "arith.minui" => Binary(Extreme(Min, Unsigned)), ARITH_BINARY;
    /// Gives the greater of two signed integers.
    "arith.maxsi" => Binary(Extreme(Max, Signed)), ARITH_BINARY;
    /// Gives the greater of two unsigned integers.
    "arith.maxui" => Binary(Extreme(Max, Unsigned)), ARITH_BINARY;
    /// Divides signed integers, rounding up.
    "arith.ceildivsi" => Binary(CeilDiv(Signed)), ARITH_BINARY;
    /// Divides unsigned integers, rounding up.
    "arith.ceildivui" => Binary(CeilDiv(Unsigned)), ARITH_BINARY;
    /// Divides signed integers, rounding down.
    "arith.floordivsi" => Binary(FloorDiv), ARITH_BINARY;
    /// Compares two integers. A predicate that begins with `s` reads them as signed, and one with
    /// `u` as unsigned.
    "arith.cmpi" => Compare, ARITH_COMPARE;
    /// Gives the second operand if the first is true, and else the third. Poison in the operand
    /// that is not chosen does no harm.
    "arith.select" => Select, ARITH_SELECT;
    /// Widens an integer with its sign bit.
    "arith.extsi" => SIGNED_CAST, conversion([Class::IntegerLike; 2], arithmetic::extension);
    /// Widens an integer with zeros.
    "arith.extui" => UNSIGNED_CAST, conversion([Class::IntegerLike; 2], arithmetic::extension);
    /// Drops the high bits of an integer.
    "arith.trunci" => SIGNED_CAST, truncation(Class::IntegerLike, ARITH_OVERFLOW);
    /// Converts between `index` and an integer. It widens with the sign bit, or drops high bits.
    "arith.index_cast" => SIGNED_CAST, conversion([Class::IntegerElements; 2], arithmetic::index_cast);
    /// Converts between `index` and an integer. It widens with zeros, or drops high bits.
    "arith.index_castui" => UNSIGNED_CAST, conversion([Class::IntegerElements; 2], arithmetic::index_cast);
    /// Gives a constant.
    "index.constant" => Constant, INDEX_CONSTANT;
    /// Gives `true` or `false`.
    "index.bool.constant" => Constant, INDEX_BOOL_CONSTANT;
    /// Adds two integers, and wraps on overflow.
    "index.add" => binary(BinOp::Add), INDEX_BINARY;
    /// Subtracts the second integer from the first, and wraps on overflow.
    "index.sub" => binary(BinOp::Sub), INDEX_BINARY;
    /// Multiplies two integers, and wraps on overflow.
    "index.mul" => binary(BinOp::Mul), INDEX_BINARY;
    /// Shifts left.
    "index.shl" => binary(BinOp::Shl), INDEX_BINARY;
    /// Divides unsigned integers, rounding down.
    "index.divu" => binary(BinOp::UDiv), INDEX_BINARY;
    /// Divides signed integers, rounding towards zero.
    "index.divs" => binary(BinOp::SDiv), INDEX_BINARY;
    /// Shifts right, and fills with zeros.
    "index.shru" => binary(BinOp::LShr), INDEX_BINARY;
    /// Shifts right, and fills with the sign bit.
    "index.shrs" => binary(BinOp::AShr), INDEX_BINARY;
    /// Gives the remainder of an unsigned division.
    "index.remu" => binary(BinOp::URem), INDEX_BINARY;
    /// Gives the remainder of a signed division, with the sign of the dividend.
    "index.rems" => binary(BinOp::SRem), INDEX_BINARY;
    /// Gives the bits that are set in both integers.
    "index.and" => binary(BinOp::And), INDEX_BINARY;
    /// Gives the bits that are set in either integer.
    "index.or" => binary(BinOp::Or), INDEX_BINARY;
    /// Gives the bits in which two integers differ.
    "index.xor" => binary(BinOp::Xor), INDEX_BINARY;
    /// Gives the lesser of two signed integers.
    "index.mins" => Binary(Extreme(Min, Signed)), INDEX_BINARY;
    /// Gives the lesser of two unsigned integers.
    "index.minu" => Binary(Extreme(Min, Unsigned)), INDEX_BINARY;
    /// Gives the greater of two signed integers.
    "index.maxs" => Binary(Extreme(Max, Signed)), INDEX_BINARY;
    /// Gives the greater of two unsigned integers.
    "index.maxu" => Binary(Extreme(Max, Unsigned)), INDEX_BINARY;
    /// Divides signed integers, rounding up.
    "index.ceildivs" => Binary(CeilDiv(Signed)), INDEX_BINARY;
    /// Divides unsigned integers, rounding up.
    "index.ceildivu" => Binary(CeilDiv(Unsigned)), INDEX_BINARY;
    /// Divides signed integers, rounding down.
    "index.floordivs" => Binary(FloorDiv), INDEX_BINARY;
    /// Compares two integers. A predicate that begins with `s` reads them as signed, and one with
    /// `u` as unsigned.
    "index.cmp" => Compare, INDEX_COMPARE;
    /// Converts between `index` and an integer. It widens with the sign bit, or drops high bits.
    "index.casts" => SIGNED_CAST, conversion([Class::Scalar; 2], arithmetic::index_cast);
    /// Converts between `index` and an integer. It widens with zeros, or drops high bits.
    "index.castu" => UNSIGNED_CAST, conversion([Class::Scalar; 2], arithmetic::index_cast);
    /// Gives a constant.
    "llvm.mlir.constant" => Constant, LLVM_CONSTANT;
    /// Adds two integers, and wraps on overflow.
    "llvm.add" => binary(BinOp::Add), LLVM_WRAPPING;
    /// Subtracts the second integer from the first, and wraps on overflow.
    "llvm.sub" => binary(BinOp::Sub), LLVM_WRAPPING;
    /// Multiplies two integers, and wraps on overflow.
    "llvm.mul" => binary(BinOp::Mul), LLVM_WRAPPING;
    /// Shifts left.
    "llvm.shl" => binary(BinOp::Shl), LLVM_WRAPPING;
    /// Divides unsigned integers, rounding down.
    "llvm.udiv" => binary(BinOp::UDiv), LLVM_EXACT;
    /// Divides signed integers, rounding towards zero.
    "llvm.sdiv" => binary(BinOp::SDiv), LLVM_EXACT;
    /// Shifts right, and fills with zeros.
    "llvm.lshr" => binary(BinOp::LShr), LLVM_EXACT;
    /// Shifts right, and fills with the sign bit.
    "llvm.ashr" => binary(BinOp::AShr), LLVM_EXACT;
    /// Gives the remainder of an unsigned division.
    "llvm.urem" => binary(BinOp::URem), LLVM_BINARY;
    /// Gives the remainder of a signed division, with the sign of the dividend.
    "llvm.srem" => binary(BinOp::SRem), LLVM_BINARY;
    /// Gives the bits that are set in both integers.
    "llvm.and" => binary(BinOp::And), LLVM_BINARY;
    /// Gives the bits that are set in either integer.
    "llvm.or" => binary(BinOp::Or), LLVM_DISJOINT;
    /// Gives the bits in which two integers differ.
    "llvm.xor" => binary(BinOp::Xor), LLVM_BINARY;
    /// Compares two integers. A predicate that begins with `s` reads them as signed, and one with
    /// `u` as unsigned.
    "llvm.icmp" => Compare, LLVM_COMPARE;
    /// Gives the second operand if the first is true, and else the third. Poison in the operand
    /// that is not chosen does no harm.
    "llvm.select" => Select, LLVM_SELECT;
    /// Widens an integer with its sign bit.
    "llvm.sext" => SIGNED_CAST, conversion([Class::LlvmInteger; 2], arithmetic::extension);
    /// Widens an integer with zeros.
    "llvm.zext" => UNSIGNED_CAST, LLVM_ZEXT;
    /// Drops the high bits of an integer.
    "llvm.trunc" => SIGNED_CAST, truncation(Class::LlvmInteger, LLVM_OVERFLOW);
}

const SIGNED_CAST: Known = Known::Cast(Cast(Signed));
const UNSIGNED_CAST: Known = Known::Cast(Cast(Unsigned));

const fn binary(op: BinOp) -> Known {
    Binary(Arithmetic::Basic(op))
}

const LHS: Piece = Operand("lhs");
const RHS: Piece = Strict(&[COMMA, Operand("rhs")]);
const OVERFLOW: Piece = Optional(&[Word("`overflow`"), Value("overflowFlags")]);
const EXACT: Piece = Optional(&[Sets("`exact`", "isExact")]);

const ARITH_OVERFLOW: &[Attribute] =
    &[Attribute::optional("overflowFlags", AttributeKind::Overflow("#arith.overflow"))];
const LLVM_OVERFLOW: &[Attribute] =
    &[Attribute::property("overflowFlags", AttributeKind::Overflow("#llvm.overflow"))];
const IS_EXACT: &[Attribute] = &[Attribute::optional("isExact", AttributeKind::Flag(Flags::EXACT))];
const PREDICATE: &[Attribute] = &[Attribute::required("predicate", AttributeKind::Predicate)];
const VALUE: &[Attribute] = &[Attribute::required("value", AttributeKind::Constant)];

const fn constant(class: Class) -> Signature {
    nullary(class, meaning::opaque).signature
}

const fn selection(class: Class) -> Signature {
    Signature {
        operands: &[
            Group("condition", One, Is(U)),
            Group("true", One, Is(T)),
            Group("false", One, Is(T)),
        ],
        results: (One, Is(T)),
        classes: [class; 2],
        ..NO_VALUES
    }
}

const fn truncation(class: Class, attributes: &'static [Attribute]) -> Grammar {
    Grammar {
        syntax: &[Operand("in"), OVERFLOW, Dictionary, COLON, Type(T), TO, Type(U)],
        attributes,
        ..conversion([class; 2], arithmetic::truncation)
    }
}

const ARITH_CONSTANT: Grammar = Grammar {
    syntax: &[Dictionary, Value("value")],
    attributes: VALUE,
    signature: constant(Class::Any),
    meaning: constants::of_own_type,
};
const ARITH_BINARY: Grammar = Grammar {
    syntax: &[LHS, RHS, Dictionary, COLON, Type(T)],
    attributes: &[],
    signature: two_operands(Class::IntegerLike, Is(T)),
    meaning: arithmetic::binary,
};
const ARITH_WRAPPING: Grammar = Grammar {
    syntax: &[LHS, RHS, OVERFLOW, Dictionary, COLON, Type(T)],
    attributes: ARITH_OVERFLOW,
    ..ARITH_BINARY
};
const ARITH_EXACT: Grammar = Grammar {
    syntax: &[LHS, RHS, EXACT, Dictionary, COLON, Type(T)],
    attributes: IS_EXACT,
    ..ARITH_BINARY
};
const ARITH_COMPARE: Grammar = Grammar {
    syntax: &[
        Value("predicate"),
        Strict(&[Mark(b',', "`,` and the operands"), LHS, RHS, Dictionary, COLON, Type(T)]),
    ],
    attributes: PREDICATE,
    signature: two_operands(Class::IntegerLike, BOOL_LIKE),
    meaning: arithmetic::compare,
};
const ARITH_SELECT: Grammar = Grammar {
    syntax: &[
        Operand("condition"),
        COMMA,
        Operand("true"),
        COMMA,
        Operand("false"),
        Dictionary,
        COLON,
        Either(&[TypeBefore(U, &NEXT_TYPE)], &[Implied(U, Width::Bits(1))]),
        Type(T),
    ],
    attributes: &[],
    signature: selection(Class::Any),
    meaning: arithmetic::select,
};

const INDEX_ONLY: Class = Class::Exactly(Width::Index);
const INDEX_CONSTANT: Grammar = Grammar {
    syntax: &[Implied(T, Width::Index), Dictionary, Value("value")],
    attributes: VALUE,
    signature: constant(INDEX_ONLY),
    meaning: constants::of_own_type,
};
const INDEX_BOOL_CONSTANT: Grammar =
    Grammar { signature: constant(Class::Exactly(Width::Bits(1))), ..ARITH_CONSTANT };
const INDEX_BINARY: Grammar = Grammar {
    syntax: &[LHS, RHS, Dictionary, Implied(T, Width::Index)],
    attributes: &[],
    signature: two_operands(INDEX_ONLY, Is(T)),
    meaning: arithmetic::binary,
};
const INDEX_COMPARE: Grammar = Grammar {
    syntax: &[
        Value("pred"),
        Within(b'(', &[LHS, COMMA, Operand("rhs")]),
        Dictionary,
        Implied(T, Width::Index),
    ],
    attributes: &[Attribute::required("pred", AttributeKind::NamedPredicate)],
    signature: two_operands(INDEX_ONLY, BOOL_LIKE),
    meaning: arithmetic::compare,
};

const LLVM_CONSTANT: Grammar = Grammar {
    syntax: &[Within(b'(', &[Value("value")]), Dictionary, COLON, Type(T)],
    attributes: VALUE,
    signature: constant(Class::Llvm),
    meaning: constants::converted,
};
const LLVM_BINARY: Grammar =
    Grammar { signature: two_operands(Class::LlvmInteger, Is(T)), ..ARITH_BINARY };
const LLVM_WRAPPING: Grammar =
    Grammar { syntax: ARITH_WRAPPING.syntax, attributes: LLVM_OVERFLOW, ..LLVM_BINARY };
const LLVM_EXACT: Grammar = Grammar {
    syntax: &[EXACT, LHS, RHS, Dictionary, COLON, Type(T)],
    attributes: IS_EXACT,
    ..LLVM_BINARY
};
const LLVM_DISJOINT: Grammar = Grammar {
    syntax: &[Optional(&[Sets("`disjoint`", "isDisjoint")]), LHS, RHS, Dictionary, COLON, Type(T)],
    attributes: &[Attribute::optional("isDisjoint", AttributeKind::Flag(Flags::DISJOINT))],
    ..LLVM_BINARY
};
const LLVM_COMPARE: Grammar = Grammar {
    syntax: &[Value("predicate"), Strict(&[LHS, RHS, Dictionary, COLON, Type(T)])],
    attributes: PREDICATE,
    signature: two_operands(Class::LlvmInteger, BOOL_LIKE),
    meaning: arithmetic::compare,
};
const LLVM_SELECT: Grammar = Grammar {
    syntax: &[
        Operand("condition"),
        COMMA,
        Operand("true"),
        COMMA,
        Operand("false"),
        Dictionary,
        COLON,
        TypeBefore(U, &NEXT_TYPE),
        Type(T),
    ],
    // These flags speak of floating-point values, and only integer selects are read.
    attributes: &[Attribute::optional("fastmathFlags", AttributeKind::Irrelevant)],
    signature: selection(Class::Llvm),
    meaning: arithmetic::select,
};
const LLVM_ZEXT: Grammar = Grammar {
    syntax: &[
        Optional(&[Sets("`nneg`", "nonNeg")]),
        Operand("in"),
        Dictionary,
        COLON,
        Type(T),
        TO,
        Type(U),
    ],
    attributes: &[Attribute::optional("nonNeg", AttributeKind::Flag(Flags::NNEG))],
    ..conversion([Class::LlvmInteger; 2], arithmetic::extension)
};
