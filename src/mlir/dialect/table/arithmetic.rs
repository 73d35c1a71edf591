//! Integer arithmetic in the `arith`, `index` and `llvm` dialects.

use super::{COLON, COMMA, NO_VALUES, op};
use crate::affine::Extremum::{Max, Min};
use crate::mlir::dialect::Arithmetic::{CeilDiv, Extreme, FloorDiv};
use crate::mlir::dialect::Known::{Binary, Compare, Constant, Select};
use crate::mlir::dialect::description::Constraint::{BoolLike, Is};
use crate::mlir::dialect::description::Count::One;
use crate::mlir::dialect::description::Piece::{
    Dictionary, Either, Implied, Mark, Operand, Optional, Sets, Strict, Type, Value, Within, Word,
};
use crate::mlir::dialect::description::Variable::{T, U};
use crate::mlir::dialect::description::{
    Attribute, AttributeKind, Class, Constraint, Description, Grammar, Group, Piece, Relation,
    Signature,
};
use crate::mlir::dialect::{Arithmetic, Cast, IntegerType, Known};
use crate::prove::bits::Sign::{Signed, Unsigned};
use crate::prove::bits::{BinOp, Flags};

pub static OPERATIONS: &[Description] = &[
    op("arith.constant", Constant, ARITH_CONSTANT),
    op("arith.addi", binary(BinOp::Add), ARITH_WRAPPING),
    op("arith.subi", binary(BinOp::Sub), ARITH_WRAPPING),
    op("arith.muli", binary(BinOp::Mul), ARITH_WRAPPING),
    op("arith.shli", binary(BinOp::Shl), ARITH_WRAPPING),
    op("arith.divui", binary(BinOp::UDiv), ARITH_EXACT),
    op("arith.divsi", binary(BinOp::SDiv), ARITH_EXACT),
    op("arith.shrui", binary(BinOp::LShr), ARITH_EXACT),
    op("arith.shrsi", binary(BinOp::AShr), ARITH_EXACT),
    op("arith.remui", binary(BinOp::URem), ARITH_BINARY),
    op("arith.remsi", binary(BinOp::SRem), ARITH_BINARY),
    op("arith.andi", binary(BinOp::And), ARITH_BINARY),
    op("arith.ori", binary(BinOp::Or), ARITH_BINARY),
    op("arith.xori", binary(BinOp::Xor), ARITH_BINARY),
    op("arith.minsi", Binary(Extreme(Min, Signed)), ARITH_BINARY),
    op("arith.minui", Binary(Extreme(Min, Unsigned)), ARITH_BINARY),
    op("arith.maxsi", Binary(Extreme(Max, Signed)), ARITH_BINARY),
    op("arith.maxui", Binary(Extreme(Max, Unsigned)), ARITH_BINARY),
    op("arith.ceildivsi", Binary(CeilDiv(Signed)), ARITH_BINARY),
    op("arith.ceildivui", Binary(CeilDiv(Unsigned)), ARITH_BINARY),
    op("arith.floordivsi", Binary(FloorDiv), ARITH_BINARY),
    op("arith.cmpi", Compare, ARITH_COMPARE),
    op("arith.select", Select, ARITH_SELECT),
    op("arith.extsi", SIGNED_CAST, cast(Class::IntegerLike, Relation::Extends)),
    op("arith.extui", UNSIGNED_CAST, cast(Class::IntegerLike, Relation::Extends)),
    op("arith.trunci", SIGNED_CAST, truncation(Class::IntegerLike, ARITH_OVERFLOW)),
    op("arith.index_cast", SIGNED_CAST, cast(Class::IntegerLike, Relation::CastsIndex)),
    op("arith.index_castui", UNSIGNED_CAST, cast(Class::IntegerLike, Relation::CastsIndex)),
    op("index.constant", Constant, INDEX_CONSTANT),
    op("index.bool.constant", Constant, INDEX_BOOL_CONSTANT),
    op("index.add", binary(BinOp::Add), INDEX_BINARY),
    op("index.sub", binary(BinOp::Sub), INDEX_BINARY),
    op("index.mul", binary(BinOp::Mul), INDEX_BINARY),
    op("index.shl", binary(BinOp::Shl), INDEX_BINARY),
    op("index.divu", binary(BinOp::UDiv), INDEX_BINARY),
    op("index.divs", binary(BinOp::SDiv), INDEX_BINARY),
    op("index.shru", binary(BinOp::LShr), INDEX_BINARY),
    op("index.shrs", binary(BinOp::AShr), INDEX_BINARY),
    op("index.remu", binary(BinOp::URem), INDEX_BINARY),
    op("index.rems", binary(BinOp::SRem), INDEX_BINARY),
    op("index.and", binary(BinOp::And), INDEX_BINARY),
    op("index.or", binary(BinOp::Or), INDEX_BINARY),
    op("index.xor", binary(BinOp::Xor), INDEX_BINARY),
    op("index.mins", Binary(Extreme(Min, Signed)), INDEX_BINARY),
    op("index.minu", Binary(Extreme(Min, Unsigned)), INDEX_BINARY),
    op("index.maxs", Binary(Extreme(Max, Signed)), INDEX_BINARY),
    op("index.maxu", Binary(Extreme(Max, Unsigned)), INDEX_BINARY),
    op("index.ceildivs", Binary(CeilDiv(Signed)), INDEX_BINARY),
    op("index.ceildivu", Binary(CeilDiv(Unsigned)), INDEX_BINARY),
    op("index.floordivs", Binary(FloorDiv), INDEX_BINARY),
    op("index.cmp", Compare, INDEX_COMPARE),
    op("index.casts", SIGNED_CAST, cast(Class::Scalar, Relation::CastsIndex)),
    op("index.castu", UNSIGNED_CAST, cast(Class::Scalar, Relation::CastsIndex)),
    op("llvm.mlir.constant", Constant, LLVM_CONSTANT),
    op("llvm.add", binary(BinOp::Add), LLVM_WRAPPING),
    op("llvm.sub", binary(BinOp::Sub), LLVM_WRAPPING),
    op("llvm.mul", binary(BinOp::Mul), LLVM_WRAPPING),
    op("llvm.shl", binary(BinOp::Shl), LLVM_WRAPPING),
    op("llvm.udiv", binary(BinOp::UDiv), LLVM_EXACT),
    op("llvm.sdiv", binary(BinOp::SDiv), LLVM_EXACT),
    op("llvm.lshr", binary(BinOp::LShr), LLVM_EXACT),
    op("llvm.ashr", binary(BinOp::AShr), LLVM_EXACT),
    op("llvm.urem", binary(BinOp::URem), LLVM_BINARY),
    op("llvm.srem", binary(BinOp::SRem), LLVM_BINARY),
    op("llvm.and", binary(BinOp::And), LLVM_BINARY),
    op("llvm.or", binary(BinOp::Or), LLVM_DISJOINT),
    op("llvm.xor", binary(BinOp::Xor), LLVM_BINARY),
    op("llvm.icmp", Compare, LLVM_COMPARE),
    op("llvm.select", Select, LLVM_SELECT),
    op("llvm.sext", SIGNED_CAST, cast(Class::LlvmInteger, Relation::Extends)),
    op("llvm.zext", UNSIGNED_CAST, LLVM_ZEXT),
    op("llvm.trunc", SIGNED_CAST, truncation(Class::LlvmInteger, LLVM_OVERFLOW)),
];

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
const VALUE: &[Attribute] = &[Attribute::required("value", AttributeKind::Literal)];

const fn two_operands(class: Class, result: Constraint) -> Signature {
    Signature {
        operands: &[Group("lhs", One, Is(T)), Group("rhs", One, Is(T))],
        results: (One, result),
        classes: [class, Class::Any],
        ..NO_VALUES
    }
}

const fn constant(class: Class, relation: Relation) -> Signature {
    Signature { results: (One, Is(T)), classes: [class, Class::Any], relation, ..NO_VALUES }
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
        relation: Relation::Selects,
        regions: 0,
    }
}

const fn cast(class: Class, relation: Relation) -> Grammar {
    Grammar {
        syntax: &[Operand("in"), Dictionary, COLON, Type(T), Word("`to`"), Type(U)],
        attributes: &[],
        signature: Signature {
            operands: &[Group("in", One, Is(T))],
            results: (One, Is(U)),
            classes: [class; 2],
            relation,
            regions: 0,
        },
    }
}

const fn truncation(class: Class, attributes: &'static [Attribute]) -> Grammar {
    Grammar {
        syntax: &[Operand("in"), OVERFLOW, Dictionary, COLON, Type(T), Word("`to`"), Type(U)],
        attributes,
        ..cast(class, Relation::Truncates)
    }
}

const ARITH_CONSTANT: Grammar = Grammar {
    syntax: &[Dictionary, Value("value")],
    attributes: VALUE,
    signature: constant(Class::IntegerLike, Relation::HoldsValue),
};
const ARITH_BINARY: Grammar = Grammar {
    syntax: &[LHS, RHS, Dictionary, COLON, Type(T)],
    attributes: &[],
    signature: two_operands(Class::IntegerLike, Is(T)),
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
    signature: two_operands(Class::IntegerLike, BoolLike),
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
        Either(&[Piece::TypeAndComma(U)], &[Implied(U, IntegerType::BOOL)]),
        Type(T),
    ],
    attributes: &[],
    signature: selection(Class::IntegerLike),
};

const INDEX_ONLY: Class = Class::Builtin("index");
const INDEX_CONSTANT: Grammar = Grammar {
    syntax: &[Implied(T, IntegerType::INDEX), Dictionary, Value("value")],
    attributes: VALUE,
    signature: constant(INDEX_ONLY, Relation::HoldsValue),
};
const INDEX_BOOL_CONSTANT: Grammar =
    Grammar { signature: constant(Class::Builtin("i1"), Relation::HoldsValue), ..ARITH_CONSTANT };
const INDEX_BINARY: Grammar = Grammar {
    syntax: &[LHS, RHS, Dictionary, Implied(T, IntegerType::INDEX)],
    attributes: &[],
    signature: two_operands(INDEX_ONLY, Is(T)),
};
const INDEX_COMPARE: Grammar = Grammar {
    syntax: &[
        Value("pred"),
        Within(b'(', &[LHS, COMMA, Operand("rhs")]),
        Dictionary,
        Implied(T, IntegerType::INDEX),
    ],
    attributes: &[Attribute::required("pred", AttributeKind::NamedPredicate)],
    signature: two_operands(INDEX_ONLY, BoolLike),
};

const LLVM_CONSTANT: Grammar = Grammar {
    syntax: &[Within(b'(', &[Value("value")]), Dictionary, COLON, Type(T)],
    attributes: VALUE,
    signature: constant(Class::LlvmInteger, Relation::ConvertsValue),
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
    signature: two_operands(Class::LlvmInteger, BoolLike),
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
        Piece::TypeAndComma(U),
        Type(T),
    ],
    // These flags speak of floating-point values, and only integer selects are read.
    attributes: &[Attribute::optional("fastmathFlags", AttributeKind::Irrelevant)],
    signature: selection(Class::LlvmInteger),
};
const LLVM_ZEXT: Grammar = Grammar {
    syntax: &[
        Optional(&[Sets("`nneg`", "nonNeg")]),
        Operand("in"),
        Dictionary,
        COLON,
        Type(T),
        Word("`to`"),
        Type(U),
    ],
    attributes: &[Attribute::optional("nonNeg", AttributeKind::Flag(Flags::NNEG))],
    ..cast(Class::LlvmInteger, Relation::Extends)
};
