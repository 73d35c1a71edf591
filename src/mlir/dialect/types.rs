//! Integer types, shapes, and the type of a value.

use std::ops::Range;

use super::{Known, Semantics};
use crate::mlir::syntax::{At, Kind, Origin, Tree, Value};
use crate::prove::Cap;

const WIDEST: Cap = Cap::new(128, "bits in an integer type");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Index,
    Bits(u32),
}

impl Width {
    pub fn bits(self, of_index: u32) -> u32 {
        match self {
            Self::Index => of_index,
            Self::Bits(bits) => bits,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "index" => Some(Self::Index),
            _ => name
                .strip_prefix('i')?
                .parse()
                .ok()
                .filter(|&bits| bits > 0 && WIDEST.admits(bits as usize))
                .map(Self::Bits),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Index => "index".into(),
            Self::Bits(bits) => format!("i{bits}"),
        }
    }
}

/// An integer, or a vector or tensor of them, which behaves alike in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerType {
    pub width: Width,
    /// The first token of a vector or tensor type.
    pub shaped: Option<At>,
}

impl IntegerType {
    pub const INDEX: Self = Self { width: Width::Index, shaped: None };
    pub const BOOL: Self = Self { width: Width::Bits(1), shaped: None };

    pub fn at(tree: &Tree, at: At) -> Option<Self> {
        match tree.word(at) {
            "vector" | "tensor" => {
                Some(Self { width: Width::named(element(tree, at)?.0)?, shaped: Some(at) })
            }
            name => Some(Self { width: Width::named(name)?, shaped: None }),
        }
    }

    pub fn with(self, width: Width) -> Self {
        Self { width, ..self }
    }

    pub fn has_shape_of(self, other: Self, tree: &Tree) -> bool {
        match (self.shaped, other.shaped) {
            (Some(a), Some(b)) => have_one_shape(tree, a, b),
            (a, b) => a == b,
        }
    }

    pub fn text(self, tree: &Tree) -> String {
        let Some((at, (old, last))) = self.shaped.and_then(|at| Some((at, element(tree, at)?)))
        else {
            return self.width.name();
        };
        let head = tree.one_line(at..last + 1);
        let tail = tree.one_line(last + 1..tree.type_at(at).end);
        format!("{}{}{tail}", &head[..head.len() - old.len()], self.width.name())
    }
}

/// The type of an operand or a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    /// The text does not say, so it agrees with every type.
    Unstated,
    Integer(IntegerType),
    /// Any other type, by its first token.
    Other(At),
}

impl Type {
    pub fn at(tree: &Tree, at: At) -> Self {
        IntegerType::at(tree, at).map_or(Self::Other(at), Self::Integer)
    }

    pub fn integer(self) -> Option<IntegerType> {
        if let Self::Integer(ty) = self { Some(ty) } else { None }
    }

    /// The first token of a type that is no scalar integer.
    pub fn token(self) -> Option<At> {
        match self {
            Self::Unstated => None,
            Self::Integer(ty) => ty.shaped,
            Self::Other(at) => Some(at),
        }
    }

    /// The element type of a shaped type, if that is an integer.
    pub fn element(self, tree: &Tree) -> Self {
        let width = self.token().and_then(|at| Width::named(element(tree, at)?.0));
        width.map_or(Self::Unstated, |width| Self::Integer(IntegerType { width, shaped: None }))
    }

    /// Whether the two may be one type. Only what facts rest on is compared, which is integer
    /// widths and shapes, and an alias may stand for anything.
    pub fn agrees(self, other: Self, tree: &Tree) -> bool {
        let has_alias = |at: At| tree.type_at(at).any(|at| tree.is_alias_name(at));
        match (self, other) {
            (Self::Unstated, _) | (_, Self::Unstated) => true,
            (Self::Integer(a), Self::Integer(b)) => a.width == b.width && a.has_shape_of(b, tree),
            (Self::Other(a), Self::Other(b)) => {
                have_one_shape(tree, a, b) || tree.is_alias_name(a) || tree.is_alias_name(b)
            }
            (Self::Other(at), _) | (_, Self::Other(at)) => has_alias(at),
        }
    }
}

fn have_one_shape(tree: &Tree, a: At, b: At) -> bool {
    let sizes = |at: At| {
        let bytes = parameters(tree, at).unwrap_or(0..0).flat_map(|at| tree.word(at).bytes());
        bytes.take_while(|byte| matches!(byte, b'0'..=b'9' | b'x' | b'?' | b'*' | b'[' | b']'))
    };
    a == b || tree.word(a) == tree.word(b) && sizes(a).eq(sizes(b))
}

/// The name of a shaped type's integer element, and the token that ends with it.
fn element(tree: &Tree, at: At) -> Option<(&str, At)> {
    let first = tree.list(parameters(tree, at)?).next()?;
    let last = first.end.checked_sub(1).filter(|&last| tree.kind(last) == Kind::Word)?;
    let word = tree.word(last);
    let (shape, name) = word.split_at(word.rfind('i')?);
    let is_whole = shape.is_empty() || shape.ends_with('x');
    (is_whole && first.clone().all(|at| tree.kind(at) != Kind::Type)).then_some((name, last))
}

fn parameters(tree: &Tree, at: At) -> Option<Range<At>> {
    (tree.kind(at + 1) == Kind::Open(b'<')).then(|| tree.inside(at + 1))
}

/// The sizes of a ranked memref or tensor type; `None` for a dynamic one.
pub fn shape_of(tree: &Tree, at: At) -> Option<Vec<Option<i64>>> {
    let inside = parameters(tree, at).filter(|_| matches!(tree.word(at), "memref" | "tensor"))?;
    let mut sizes = Vec::new();
    for part in tree.text_of(inside).split('x').map(str::trim) {
        match part.bytes().next()? {
            b'?' => sizes.push(None),
            b'0'..=b'9' => sizes.push(Some(part.parse().ok()?)),
            b'*' | b'/' => return None,
            _ => break,
        }
    }
    Some(sizes)
}

/// A value's type, where the text or the operation's grammar tells it.
pub fn type_of(tree: &Tree, semantics: &[Semantics], value: Value) -> Option<String> {
    let definition = tree.definition(value);
    let id = definition.op;
    let position = match definition.origin {
        Origin::Free => return None,
        Origin::Result(first) => first.checked_add(value.number)? as usize,
        _ if tree.is_mark(definition.at + 1, b':') => {
            return Some(tree.one_line(tree.type_at(definition.at + 2)));
        }
        _ => return argument_type(tree, semantics, value),
    };
    let nth =
        |list: Range<At>| Some(tree.one_line(tree.type_at(tree.list(list).nth(position)?.start)));
    let header = tree.header(id);
    let after = |is_mark: &dyn Fn(At) -> bool| {
        tree.outermost(header.clone()).filter(|&at| is_mark(at)).last().map(|at| at + 1)
    };
    let annotation = after(&|at| tree.is_mark(at, b':'));
    let result = after(&|at| tree.kind(at) == Kind::Arrow);
    match &semantics[id as usize] {
        _ if tree.is_generic(id) => nth(tree.generic_types(id)?.1),
        Semantics::Constant { ty, .. }
        | Semantics::Binary { ty, .. }
        | Semantics::Select { ty, .. }
        | Semantics::Cast { to: ty, .. } => Some(ty.text(tree)),
        Semantics::Compare { ty, .. } => Some(ty.with(Width::Bits(1)).text(tree)),
        Semantics::Apply(_)
        | Semantics::Extreme(..)
        | Semantics::Linearize { .. }
        | Semantics::Delinearize { .. }
        | Semantics::Dim { .. }
        | Semantics::Id(_) => Some("index".into()),
        Semantics::Access(access) => loaded_type(tree, access.element_of?),
        Semantics::Assume(_) | Semantics::Allocation { .. } => nth(annotation?..header.end),
        _ if result.is_some() => nth(tree.type_list(result?)),
        _ => {
            let name = tree.op_name(id);
            let converted = after(&|at| tree.is_word(at, "to")).filter(|&at| Some(at) > annotation);
            let keeps_type = ["arith.", "math."].iter().any(|dialect| name.starts_with(dialect))
                && !["cmp", "extended", ".is", "fpowi"].iter().any(|part| name.contains(part));
            let at = match converted {
                Some(at) if tree.op(id).known != Known::Unknown => at,
                _ if keeps_type => tree.list(annotation?..header.end).last()?.start,
                _ if name == "arith.cmpf" && tree.word(annotation?).starts_with(['f', 'b']) => {
                    return Some("i1".into());
                }
                _ => return None,
            };
            Some(tree.one_line(tree.type_at(at)))
        }
    }
}

/// The type of a loop's variable, or of a value that the loop carries.
fn argument_type(tree: &Tree, semantics: &[Semantics], value: Value) -> Option<String> {
    let definition = tree.definition(value);
    let Semantics::Loop(nest) = &semantics[definition.op as usize] else { return None };
    if nest.counters.iter().any(|counter| counter.variable == definition.at) {
        return Some(nest.width.name());
    }
    let mut header = tree.outermost(tree.header(definition.op));
    let carried = header.find(|&at| tree.after(at) > definition.at)?;
    let position =
        tree.list(tree.inside(carried)).position(|part| part.contains(&definition.at))?;
    let types = tree.type_list(header.find(|&at| tree.kind(at) == Kind::Arrow)? + 1);
    Some(tree.one_line(tree.list(types).nth(position)?))
}

fn loaded_type(tree: &Tree, memref: At) -> Option<String> {
    let rank = shape_of(tree, memref)?.len();
    let first = tree.one_line(tree.list(parameters(tree, memref)?).next()?);
    Some(first.splitn(rank + 1, 'x').last()?.trim().to_owned())
}
