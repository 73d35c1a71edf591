use std::sync::Arc;

use crate::text::Span;

/// Every name in one item, resolved.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub symbols: Vec<Symbol>,
    pub occurrences: Vec<Occurrence>,
    /// Pairs of a symbol that is a symbol table, and a symbol that the item defines directly in it.
    pub members: Vec<(u32, u32)>,
    pub paths: Vec<SymbolPath>,
}

/// A nested reference, such as `@kernels::@fill`. Only its root is among the occurrences, since the
/// other parts may lead into other items.
#[derive(Clone, Debug)]
pub struct SymbolPath {
    /// An index into `Names::symbols`; `None` where the text does not tell in which table it is.
    pub root: Option<u32>,
    pub parts: Vec<(Arc<str>, Span)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// With its sigil, in one spelling however the text quotes it. For a module-level name this is
    /// the name that the defining item's summary has.
    pub name: Arc<str>,
    pub kind: SymbolKind,
    pub scope: Scope,
    /// Its type or the like, where the item knows it; else empty.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Looked up by name among the module's items.
    Module,
    /// Visible in this span of the item only.
    Local(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Module,
    Function,
    Global,
    Type,
    Alias,
    Metadata,
    AttributeGroup,
    Parameter,
    Value,
    Block,
    /// A dimension or symbol of an affine map.
    Dimension,
    /// A constant expression. Its name is a canonical text, its scope the module, and it has uses only.
    Constant,
}

impl SymbolKind {
    /// Whether its name begins with `@`.
    pub fn is_symbol(self) -> bool {
        matches!(self, Self::Module | Self::Function | Self::Global)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Empty for a definition that the text leaves implicit, such as an unnamed entry block.
    pub span: Span,
    /// An index into `Names::symbols`.
    pub symbol: u32,
    pub is_definition: bool,
}

/// An entry of the document's outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub name: String,
    pub detail: String,
    pub kind: SymbolKind,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Outline>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub span: Span,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Comment,
    Keyword,
    /// An instruction's opcode or an operation's name.
    Operation,
    Type,
    Number,
    String,
    Name(SymbolKind),
}
