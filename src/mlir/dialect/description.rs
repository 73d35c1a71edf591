//! The terms in which `table` describes an operation. They follow MLIR's ODS.

use super::cursor::Read;
use super::record::Record;
use super::{Container, Known, Semantics, Type, Width};
use crate::mlir::syntax::Kind;
use crate::prove::bits::Flags;

pub struct Description {
    pub name: &'static str,
    /// What it does, in Markdown. The first sentence can stand alone.
    pub about: &'static str,
    pub known: Known,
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
    /// Checks what the signature cannot say, and then gives the meaning.
    pub meaning: fn(&Record<'_>) -> Read<Semantics>,
}

/// The type rule: operands and results in terms of type variables, and what those may be.
#[derive(Clone, Copy)]
pub struct Signature {
    /// In the order of the generic form.
    pub operands: &'static [Group],
    pub results: (Count, Constraint),
    /// The classes of `T` and of `U`.
    pub classes: [Class; 2],
    /// One for each region of the generic form.
    pub regions: &'static [RegionRule],
    pub arguments: Arguments,
}

pub struct RegionRule {
    /// The operation that must end it. It is empty if the releases differ, or there is none.
    pub terminator: &'static str,
    pub yields: Yields,
}

/// The types that a region's terminator passes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Unchecked,
    Results,
    /// Those of the operands `inits`.
    Inits,
    /// The element type of each of the operands `outputs`.
    OutputElements,
}

/// The arguments of the first region. A counter has the type `T`, or else `index`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arguments {
    Any,
    Counters,
    /// Counters, and then one argument for each result.
    CountersAndResults,
    /// One for each of the operands `inits`.
    Inits,
}

/// A named operand, or a list of them.
pub struct Group(pub &'static str, pub Count, pub Constraint);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Zero,
    One,
    Optional,
    Variadic,
    /// Any number, which all the groups of the operation share.
    Matched,
}

#[derive(Clone, Copy)]
pub enum Variable {
    T,
    U,
    V,
    W,
}

#[derive(Clone, Copy)]
pub enum Constraint {
    Any,
    Fixed(Width),
    Is(Variable),
    /// Computed from the variables. `None` leaves it free.
    Derived(fn(&Record<'_>) -> Option<Type>),
    /// There is one such operand for each result, and it has that result's type.
    LikeResults,
    /// Each such result has the type of the operand at its position in `outputs`.
    LikeOutputs,
}

#[derive(Clone, Copy)]
pub enum Class {
    Any,
    /// A signless integer or `index`, or a vector or tensor of them.
    IntegerLike,
    /// Like `IntegerLike`, or a memref of them.
    IntegerElements,
    /// A floating-point type, or a vector or tensor of one.
    FloatLike,
    /// A signless integer or `index`.
    Scalar,
    Exactly(Width),
    /// Any type but `index`, a tensor or a memref.
    Llvm,
    /// A signless integer or a vector of them.
    LlvmInteger,
    Of(Container),
    /// A memref or a tensor.
    Buffer,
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
    /// One of these words.
    Keyword(&'static [&'static str]),
    /// A list of such words.
    Keywords(&'static [&'static str]),
    /// A list of lists of dimensions.
    Groups,
    /// Any value with its type.
    Constant,
    /// An affine map or set.
    Map,
    Maps,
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
    /// An attribute dictionary, or an alias of one, whose entries are then not known.
    Traits,
    Operand(&'static str),
    /// Operands between commas, if there are any.
    Operands(&'static str),
    /// One operand or more between commas, and after `:` their types.
    Typed(&'static str),
    /// `^block`, with its `Typed` arguments in parentheses.
    Successor(&'static str),
    /// The name of a symbol.
    Symbol,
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
    /// A type, if this piece follows it.
    TypeBefore(Variable, &'static Piece),
    /// All the remaining text, of which only the operands and the type at its end are read.
    LastType(&'static str, Variable),
    /// No text: the variable has this type.
    Implied(Variable, Width),
    /// Types between commas, with or without parentheses.
    ResultTypes,
    /// `(types) -> types`, for all operands and results.
    FunctionType,
    /// The name of the region's next argument.
    Argument,
    /// Such names between commas, up to the closing bracket.
    Arguments,
    /// `%argument: type` between commas, up to the closing bracket.
    TypedArguments,
    /// `{ dialect.name }`: the one operation of a region that is left out, as this attribute.
    ShortRegion(&'static str),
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
    /// No text: a token of this kind begins a valid spelling that is not modelled.
    Unless(Kind),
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

impl Constraint {
    pub fn is_derived(self) -> bool {
        matches!(self, Self::Derived(_) | Self::LikeOutputs)
    }
}

impl Grammar {
    pub fn attribute(&self, name: &str) -> Option<&'static Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Whether the custom form cannot end at the operation's name.
    pub fn takes_operands(&self) -> bool {
        !self.signature.operands.is_empty()
            && !matches!(self.syntax, [Piece::Dictionary, Piece::Optional(_)])
    }

    pub fn successor_count(&self) -> usize {
        self.syntax.iter().filter(|piece| matches!(piece, Piece::Successor(_))).count()
    }

    pub fn group(&self, name: &str) -> usize {
        let position = self.signature.operands.iter().position(|group| group.0 == name);
        position.expect("the table names only groups that the operation has")
    }
}
