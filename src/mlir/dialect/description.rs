//! The terms in which `table` describes an operation. They follow MLIR's ODS.

use super::{IntegerType, Known};
use crate::prove::bits::Flags;

pub struct Description {
    pub name: &'static str,
    pub meaning: Known,
    /// `None` if only the operation's place among names and regions is known.
    pub grammar: Option<Grammar>,
}

#[derive(Clone, Copy)]
pub struct Grammar {
    /// The custom form, after the operation's name. The generic form needs no description.
    pub syntax: &'static [Piece],
    /// Every inherent attribute and property. Any other one makes the operation opaque.
    pub attributes: &'static [Attribute],
    pub signature: Signature,
}

/// The type rule: operands and results in terms of two type variables, and what those may be.
#[derive(Clone, Copy)]
pub struct Signature {
    /// In the order of the generic form.
    pub operands: &'static [Group],
    pub results: (Count, Constraint),
    /// The classes of `T` and of `U`.
    pub classes: [Class; 2],
    pub relation: Relation,
    /// How many regions the generic form has.
    pub regions: usize,
}

/// A named operand, or a list of them.
pub struct Group(pub &'static str, pub Count, pub Constraint);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Zero,
    One,
    Variadic,
}

#[derive(Clone, Copy)]
pub enum Variable {
    T,
    U,
}

#[derive(Clone, Copy)]
pub enum Constraint {
    Any,
    Fixed(IntegerType),
    Is(Variable),
    /// `i1`, in the shape of `T`.
    BoolLike,
    /// The element type of `T`.
    Element,
    /// There is one such operand for each result, and it has that result's type.
    LikeResults,
}

#[derive(Clone, Copy)]
pub enum Class {
    Any,
    /// A signless integer or `index`, or a vector or tensor of them.
    IntegerLike,
    /// A signless integer or `index`.
    Scalar,
    /// A signless integer or a vector of them.
    LlvmInteger,
    /// A builtin type with this keyword, such as `index` or `memref`.
    Builtin(&'static str),
}

/// What ties `U`, or an attribute, to `T`.
#[derive(Clone, Copy)]
pub enum Relation {
    None,
    Extends,
    Truncates,
    /// Exactly one of the two is `index`.
    CastsIndex,
    /// `U` is `i1`, alone or in the shape of `T`.
    Selects,
    /// The attribute `value` has the result's type.
    HoldsValue,
    /// The attribute `value` is converted to the result's type.
    ConvertsValue,
}

#[derive(Clone, Copy)]
pub struct Attribute {
    pub name: &'static str,
    pub kind: AttributeKind,
    pub presence: Presence,
    /// MLIR 22 reads it from `<{...}>` alone, whereas older releases also read it from `{...}`.
    /// There it is therefore ambiguous.
    pub is_property_only: bool,
}

#[derive(Clone, Copy)]
pub enum AttributeKind {
    /// Present or absent, and never given a value.
    Unit,
    /// Like `Unit`, but `false` means absent.
    Switch,
    /// A `Unit` that sets this poison flag.
    Flag(Flags),
    /// `nsw` and `nuw`, in a dialect attribute of this name.
    Overflow(&'static str),
    /// A number in the generic form.
    Predicate,
    /// `#index<cmp_predicate ...>` in the generic form.
    NamedPredicate,
    Integer,
    Integers,
    /// An integer, a truth value or a splat, with its type.
    Literal,
    /// An affine map or set.
    Map,
    /// One list of ranges for each operand.
    Assumptions,
    /// Its value has no bearing on any fact.
    Irrelevant,
}

#[derive(Clone, Copy)]
pub enum Presence {
    Required,
    /// A flag is off by default, and any other attribute then says nothing.
    Optional,
    /// The custom form may leave it out, and each of its numbers is then this one.
    Default(i64),
}

/// A part of the custom form. A string names an attribute or an operand group; where a piece has
/// both, the attribute comes first.
pub enum Piece {
    /// A keyword, between backticks as an error shows it.
    Word(&'static str),
    /// Punctuation, and what an error calls it.
    Mark(u8, &'static str),
    Arrow,
    /// A keyword that sets a unit attribute.
    Sets(&'static str, &'static str),
    /// An attribute's value in its short spelling.
    Value(&'static str),
    /// An optional attribute dictionary.
    Dictionary,
    Operand(&'static str),
    /// Operands between commas, up to the closing bracket.
    Operands(&'static str),
    /// Numbers and operands between commas, up to the closing bracket.
    Mixed(&'static str, &'static str),
    /// Affine expressions over values, up to the closing bracket.
    Expressions(&'static str, &'static str),
    /// `#map(dimensions)[symbols]`
    Applied(&'static str, &'static str),
    /// A bound of `affine.for`: an applied map after this optional keyword, a number or an operand.
    Bound(&'static str, &'static str, &'static str),
    /// `%a<umin = 0>, %b[<...>, <...>]`
    Assumed(&'static str, &'static str),
    Type(Variable),
    /// A type, if a comma follows it.
    TypeAndComma(Variable),
    /// A type that nothing depends on.
    AnyType,
    /// No text: the variable has this type.
    Implied(Variable, IntegerType),
    /// Types between commas, with or without parentheses.
    ResultTypes,
    /// The name of the region's next argument.
    Argument,
    /// Such names between commas, up to the closing bracket.
    Arguments,
    /// `%argument = %operand` between commas, up to the closing bracket.
    Initialized(&'static str),
    Region,
    /// Pieces between this bracket and its partner.
    Within(u8, &'static [Piece]),
    /// All of these pieces if the first is there, and else none.
    Optional(&'static [Piece]),
    /// Like `Optional`, with other pieces in the place of none.
    Either(&'static [Piece], &'static [Piece]),
    /// Pieces that are the same in every release, so that any other text is a syntax error.
    Strict(&'static [Piece]),
}

impl Attribute {
    pub const fn required(name: &'static str, kind: AttributeKind) -> Self {
        Self { name, kind, presence: Presence::Required, is_property_only: false }
    }

    pub const fn optional(name: &'static str, kind: AttributeKind) -> Self {
        Self { presence: Presence::Optional, ..Self::required(name, kind) }
    }

    pub const fn defaulted(name: &'static str, kind: AttributeKind, default: i64) -> Self {
        Self { presence: Presence::Default(default), ..Self::required(name, kind) }
    }

    pub const fn property(name: &'static str, kind: AttributeKind) -> Self {
        Self { is_property_only: true, ..Self::optional(name, kind) }
    }
}

impl Grammar {
    pub fn attribute(&self, name: &str) -> Option<&'static Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn takes_operands(&self) -> bool {
        !self.signature.operands.is_empty()
    }

    pub fn group(&self, name: &str) -> usize {
        let position = self.signature.operands.iter().position(|group| group.0 == name);
        position.expect("the table names only groups that the operation has")
    }
}
