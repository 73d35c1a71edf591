//! The builtin types, parsed. Any other type is kept as its text.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Width;
use crate::mlir::syntax::{At, Kind, Tree, string_end};

/// The floating-point types, with their widths.
pub const FLOATS: [(&str, u32); 18] = [
    ("f32", 32),
    ("f16", 16),
    ("f64", 64),
    ("bf16", 16),
    ("tf32", 19),
    ("f80", 80),
    ("f128", 128),
    ("f8E5M2", 8),
    ("f8E4M3", 8),
    ("f8E4M3FN", 8),
    ("f8E5M2FNUZ", 8),
    ("f8E4M3FNUZ", 8),
    ("f8E4M3B11FNUZ", 8),
    ("f8E3M4", 8),
    ("f8E8M0FNU", 8),
    ("f6E2M3FN", 6),
    ("f6E3M2FN", 6),
    ("f4E2M1FN", 4),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A signless integer, or `index`.
    Integer(Width),
    Float(&'static str),
    Shaped(Arc<Shaped>),
    /// An alias, a dialect's type, or a builtin one that no fact is about.
    Other(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaped {
    pub container: Container,
    /// `None` if it is unranked.
    pub sizes: Option<SmallVec<[Size; 4]>>,
    pub element: Type,
    pub layout: Layout,
    /// A memref's memory space, or a tensor's encoding.
    pub space: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Vector,
    Tensor,
    Memref,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed(i64),
    Dynamic,
    /// This many times `vscale`.
    Scalable(i64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    Identity,
    Strided {
        strides: Vec<Option<i64>>,
        offset: Option<i64>,
    },
    /// A map, or an alias, which may as well be a memory space.
    Other(Arc<str>),
}

impl Container {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Vector => "vector",
            Self::Tensor => "tensor",
            Self::Memref => "memref",
        }
    }
}

impl Size {
    pub fn fixed(self) -> Option<i64> {
        if let Self::Fixed(size) = self { Some(size) } else { None }
    }

    /// Whether the two can be equal when the program runs.
    pub fn is_compatible(self, other: Self) -> bool {
        self == other || self == Self::Dynamic || other == Self::Dynamic
    }
}

impl Type {
    pub const INDEX: Self = Self::Integer(Width::Index);
    pub const BOOL: Self = Self::Integer(Width::Bits(1));

    /// The type that begins at a token.
    pub fn at(tree: &Tree, at: At) -> Self {
        let tokens = tree.type_at(at);
        let text = tree.text_of(tokens.clone());
        match tree.kind(at) == Kind::Word && !text.contains(['\n', '\r', '\t']) {
            true => Self::parse(text),
            false => Self::parse(&tree.one_line(tokens)),
        }
    }

    pub(super) fn parse(text: &str) -> Self {
        let float = || FLOATS.iter().find(|float| float.0 == text).map(|it| Self::Float(it.0));
        let shaped = || Shaped::parse(text).map(|shaped| Self::Shaped(shaped.into()));
        let known = Width::named(text).map(Self::Integer).or_else(float).or_else(shaped);
        known.unwrap_or_else(|| Self::Other(text.into()))
    }

    pub fn vector(sizes: &[Size], element: Self) -> Self {
        let (container, sizes) = (Container::Vector, Some(sizes.into()));
        let shaped = Shaped { container, sizes, element, layout: Layout::Identity, space: None };
        Self::Shaped(shaped.into())
    }

    pub fn shaped(&self) -> Option<&Shaped> {
        if let Self::Shaped(shaped) = self { Some(shaped) } else { None }
    }

    pub fn container(&self) -> Option<Container> {
        self.shaped().map(|shaped| shaped.container)
    }

    /// A scalar is its own element.
    pub fn element(&self) -> &Self {
        self.shaped().map_or(self, |shaped| &shaped.element)
    }

    pub fn with_element(&self, element: Self) -> Self {
        match self.shaped() {
            Some(shaped) => Self::Shaped(Shaped { element, ..shaped.clone() }.into()),
            None => element,
        }
    }

    /// The width of an integer, or of each element.
    pub fn width(&self) -> Option<Width> {
        if let Self::Integer(width) = *self.element() { Some(width) } else { None }
    }

    /// The bits of a number or of each element, unless the target decides them.
    pub fn bits(&self) -> Option<u32> {
        match *self.element() {
            Self::Integer(Width::Bits(bits)) => Some(bits),
            Self::Float(name) => FLOATS.iter().find(|float| float.0 == name).map(|float| float.1),
            _ => None,
        }
    }

    pub fn sizes(&self) -> Option<&[Size]> {
        self.shaped()?.sizes.as_deref()
    }

    pub fn fixed_sizes(&self) -> Option<Vec<i64>> {
        self.sizes()?.iter().map(|size| size.fixed()).collect()
    }

    /// Whether it is an alias, or other text that may stand for any type.
    pub fn is_vague(&self) -> bool {
        let Self::Other(text) = self else { return false };
        let (head, parameters) = text.split_once('<').unwrap_or((text, ""));
        let has_sign = head.strip_prefix(['s', 'u']).and_then(Width::named).is_some();
        let is_of_dialect = head.starts_with('!') && (head.contains('.') || !parameters.is_empty());
        !(has_sign || is_of_dialect || matches!(head, "complex" | "tuple" | "none"))
    }

    /// Whether the two may be one type. They differ only where no alias, and no other spelling of
    /// a dialect's type or attribute, could make them equal.
    pub fn agrees(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Shaped(a), Self::Shaped(b)) => Arc::ptr_eq(a, b) || a.agrees(b),
            (Self::Other(_), Self::Other(_)) => true,
            _ => self == other || self.is_vague() || other.is_vague(),
        }
    }
}

impl Shaped {
    fn parse(text: &str) -> Option<Self> {
        let (keyword, rest) = text.strip_suffix('>')?.split_once('<')?;
        let containers = [Container::Vector, Container::Tensor, Container::Memref];
        let container = containers.into_iter().find(|it| it.keyword() == keyword.trim_end())?;
        let (sizes, rest) = leading_sizes(rest)?;
        let parts = between_commas(rest)?;
        let (element, attributes) = parts.split_first()?;
        let (layout, space) = match (container, attributes) {
            (_, []) => (Layout::Identity, None),
            (Container::Memref, [only]) if is_layout(only) => (Layout::parse(only), None),
            (Container::Memref | Container::Tensor, [space]) => (Layout::Identity, Some(*space)),
            (Container::Memref, [layout, space]) if !layout.starts_with("offset") => {
                (Layout::parse(layout), Some(*space))
            }
            // Up to MLIR 15, a layout could be `offset: 0, strides: [4, 1]`.
            (Container::Memref, _) => (Layout::Other(attributes.join(", ").into()), None),
            _ => return None,
        };
        let element = Type::parse(element);
        Some(Self { container, sizes, element, layout, space: space.map(Arc::from) })
    }

    /// The distance between neighbours in each dimension, in elements.
    pub fn strides(&self) -> Option<Vec<Option<i64>>> {
        let sizes = self.sizes.as_ref()?;
        match &self.layout {
            Layout::Identity => {
                let (mut strides, mut stride) = (vec![None; sizes.len()], Some(1_i64));
                for (slot, size) in strides.iter_mut().zip(sizes).rev() {
                    *slot = stride;
                    stride = stride.zip(size.fixed()).and_then(|(a, b)| a.checked_mul(b));
                }
                Some(strides)
            }
            Layout::Strided { strides, .. } => {
                Some(strides.clone()).filter(|strides| strides.len() == sizes.len())
            }
            Layout::Other(_) => None,
        }
    }

    fn agrees(&self, other: &Self) -> bool {
        let is_number = |space: &str| space.parse::<u32>().is_ok_and(|number| number > 0);
        let is_canonical = |space: &str| is_number(space) || space.starts_with("#gpu.");
        let have_one_space = match (self.space.as_deref(), other.space.as_deref()) {
            (Some(a), Some(b)) if is_canonical(a) && is_canonical(b) => {
                a.split_whitespace().flat_map(str::bytes).eq(b.bytes().filter(|&it| it != b' '))
            }
            (Some(only), None) | (None, Some(only)) => !is_canonical(only),
            _ => true,
        };
        let is_vague = |it: &Self| matches!(it.layout, Layout::Other(_));
        (self.container, &self.sizes) == (other.container, &other.sizes)
            && self.element.agrees(&other.element)
            && (is_vague(self) || is_vague(other) || self.layout == other.layout && have_one_space)
    }
}

/// Reads `4x?x[8]x` or `*x`, and gives the rest.
fn leading_sizes(text: &str) -> Option<(Option<SmallVec<[Size; 4]>>, &str)> {
    let (mut sizes, mut rest) = (SmallVec::new(), text.trim_start());
    while rest.starts_with(|first| matches!(first, '0'..='9' | '?' | '[' | '*')) {
        let (size, after) = rest.split_once('x')?;
        rest = after.trim_start();
        sizes.push(match size.trim_end() {
            "*" => return sizes.is_empty().then_some((None, rest)),
            "?" => Size::Dynamic,
            size => match size.strip_prefix('[') {
                Some(size) => Size::Scalable(size.strip_suffix(']')?.trim().parse().ok()?),
                None => Size::Fixed(size.parse().ok()?),
            },
        });
    }
    Some((Some(sizes), rest))
}

/// `None` if the brackets do not match.
fn between_commas(text: &str) -> Option<SmallVec<[&str; 3]>> {
    let (bytes, mut parts) = (text.as_bytes(), SmallVec::new());
    let (mut at, mut start, mut depth) = (0, 0, 0_u32);
    while at < bytes.len() {
        match bytes[at..] {
            [b'"', ..] => at = string_end(bytes, at).ok()? - 1,
            [b'-', b'>', ..] | [b'<' | b'>', b'=', ..] => at += 1,
            [b'(' | b'[' | b'{' | b'<', ..] => depth += 1,
            [b')' | b']' | b'}' | b'>', ..] => depth = depth.checked_sub(1)?,
            [b',', ..] if depth == 0 => {
                parts.push(text[std::mem::replace(&mut start, at + 1)..at].trim());
            }
            _ => {}
        }
        at += 1;
    }
    parts.push(text[start..].trim());
    (depth == 0).then_some(parts)
}

fn is_layout(attribute: &str) -> bool {
    let is_alias = attribute.starts_with('#') && !attribute.contains(['.', '<']);
    is_alias || attribute.starts_with("strided") || attribute.starts_with("affine_map")
}

impl Layout {
    fn parse(text: &str) -> Self {
        let number = |text: &str| match text.trim() {
            "?" => Some(None),
            digits => digits.parse().ok().map(Some),
        };
        let strided = || {
            let inside = text.strip_prefix("strided<")?.strip_suffix('>')?.trim();
            let (list, rest) = inside.strip_prefix('[')?.split_once(']')?;
            let strides = list.split(',').filter(|_| !list.trim().is_empty()).map(number);
            let offset = match rest.split_once(':') {
                Some((_, offset)) => number(offset)?,
                None => Some(0),
            };
            Some(Self::Strided { strides: strides.collect::<Option<_>>()?, offset })
        };
        strided().unwrap_or_else(|| Self::Other(text.into()))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Dynamic => f.write_str("?"),
            Self::Scalable(size) => write!(f, "[{size}]"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(width) => f.write_str(&width.name()),
            Self::Float(name) => f.write_str(name),
            Self::Shaped(shaped) => shaped.fmt(f),
            Self::Other(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Shaped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}<", self.container.keyword())?;
        match &self.sizes {
            Some(sizes) => sizes.iter().try_for_each(|size| write!(f, "{size}x"))?,
            None => f.write_str("*x")?,
        }
        write!(f, "{}", self.element)?;
        let shown = |number: &Option<i64>| number.map_or(Size::Dynamic, Size::Fixed).to_string();
        match &self.layout {
            Layout::Identity => {}
            Layout::Strided { strides, offset } => {
                let strides = strides.iter().map(shown).collect::<Vec<_>>().join(", ");
                match offset {
                    Some(0) => write!(f, ", strided<[{strides}]>")?,
                    _ => write!(f, ", strided<[{strides}], offset: {}>", shown(offset))?,
                }
            }
            Layout::Other(text) => write!(f, ", {text}")?,
        }
        self.space.iter().try_for_each(|space| write!(f, ", {space}"))?;
        f.write_str(">")
    }
}
