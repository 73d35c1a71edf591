//! The vocabulary of the table, and the parts that many of its entries share.

pub use crate::mlir::dialect::description::Constraint::{Any, Derived, Fixed, Is, LikeResults};
pub use crate::mlir::dialect::description::Count::{One, Variadic, Zero};
pub use crate::mlir::dialect::description::Piece::*;
pub use crate::mlir::dialect::description::Variable::{T, U, V, W};
pub use crate::mlir::dialect::description::{
    Arguments as RegionArguments, Attribute, AttributeKind, Class, Constraint, Count, Description,
    Grammar, Group, Piece, RegionRule, Signature, Yields,
};
pub use crate::mlir::dialect::{Container, Known, Width, meaning};
pub use crate::mlir::syntax::Kind;

use crate::mlir::dialect::Semantics;
use crate::mlir::dialect::cursor::Read;
use crate::mlir::dialect::record::Record;

/// Defines `OPERATIONS`. An entry is its documentation, its name, its kind, and its grammar if any.
macro_rules! operations {
    ($($(#[doc = $about:literal])+ $name:literal => $known:expr $(, $grammar:expr)?;)*) => {
        pub static OPERATIONS: &[Description] = &[$(Description {
            name: $name,
            about: concat!($($about),+),
            known: $known,
            grammar: operations!(@optional $($grammar)?),
        }),*];
    };
    (@optional) => { None };
    (@optional $grammar:expr) => { Some($grammar) };
}
pub(super) use operations;

pub type Meaning = fn(&Record<'_>) -> Read<Semantics>;

pub const COMMA: Piece = Mark(b',', "`,` and another operand");
pub const NEXT_TYPE: Piece = Mark(b',', "`,` and another type");
pub const COLON: Piece = Mark(b':', "`:` and a type");
pub const EQUALS: Piece = Mark(b'=', "`=`");
pub const TO: Piece = Word("`to`");
pub const INTO: Piece = Word("`into`");
pub const RESULTS: Piece = Optional(&[Arrow, ResultTypes]);

pub const INDEX: Constraint = Fixed(Width::Index);
pub const BOOL: Constraint = Fixed(Width::Bits(1));
/// The element type of `T`.
pub const ELEMENT: Constraint = Derived(meaning::accesses::element_type);
/// `i1`, in the shape of `T`.
pub const BOOL_LIKE: Constraint = Derived(meaning::arithmetic::bool_like);

pub const MEMREF: Class = Class::Of(Container::Memref);
pub const TENSOR: Class = Class::Of(Container::Tensor);
pub const VECTOR: Class = Class::Of(Container::Vector);

pub const IN: Group = Group("in", One, Is(T));
pub const BASE: Group = Group("base", One, Is(T));
pub const INDICES: Group = Group("indices", Variadic, INDEX);
pub const SIZES: Group = Group("sizes", Variadic, INDEX);

pub const ALIGNMENT: Attribute = irrelevant("alignment");
pub const UNCHECKED_REGION: RegionRule = RegionRule { terminator: "", yields: Yields::Unchecked };

/// Signatures say how they differ from this one.
pub const NO_VALUES: Signature = Signature {
    operands: &[],
    results: (Zero, Any),
    classes: [Class::Any; 2],
    regions: &[],
    arguments: RegionArguments::Any,
};
pub const GIVES_INDEX: Signature = Signature { results: (One, INDEX), ..NO_VALUES };

/// Grammars say how they differ from this one.
pub const BARE: Grammar = Grammar {
    syntax: &[Dictionary],
    attributes: &[],
    signature: NO_VALUES,
    meaning: meaning::opaque,
};

/// Of the operation only this is known: it has one result, whose type it writes last.
pub const TYPE_LAST: Grammar = Grammar {
    syntax: &[LastType("operands", T)],
    signature: Signature {
        operands: &[Group("operands", Variadic, Any)],
        results: (One, Is(T)),
        ..NO_VALUES
    },
    ..BARE
};

pub const fn irrelevant(name: &'static str) -> Attribute {
    Attribute::optional(name, AttributeKind::Irrelevant)
}

/// `: T`, the type of the result.
pub const fn nullary(class: Class, meaning: Meaning) -> Grammar {
    let signature = Signature { results: (One, Is(T)), classes: [class, Class::Any], ..NO_VALUES };
    Grammar { syntax: &[Dictionary, COLON, Type(T)], signature, meaning, ..BARE }
}

/// `%in : T`, with a result of that type.
pub const fn unary(class: Class, meaning: Meaning) -> Grammar {
    let signature = Signature { operands: &[IN], ..nullary(class, meaning).signature };
    Grammar { syntax: &[Operand("in"), Dictionary, COLON, Type(T)], signature, meaning, ..BARE }
}

/// `%in : T to U`
pub const fn conversion(classes: [Class; 2], meaning: Meaning) -> Grammar {
    Grammar {
        syntax: &[Operand("in"), Dictionary, COLON, Type(T), TO, Type(U)],
        signature: Signature { operands: &[IN], results: (One, Is(U)), classes, ..NO_VALUES },
        meaning,
        ..BARE
    }
}

/// `%lhs, %rhs : T`
pub const fn two_operands(class: Class, result: Constraint) -> Signature {
    Signature {
        operands: &[Group("lhs", One, Is(T)), Group("rhs", One, Is(T))],
        results: (One, result),
        classes: [class, Class::Any],
        ..NO_VALUES
    }
}
