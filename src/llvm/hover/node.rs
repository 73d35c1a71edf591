//! A metadata node as a list of entries, read on demand from its text.

use crate::llvm::ir::{Entity, Item, name};
use crate::llvm::read::{Kind, Lexer};
use crate::llvm::view::ModuleView;
use crate::text::Span;

pub struct Node<'a> {
    pub name: &'a str,
    /// Such as `!DILocation`; empty for a tuple.
    pub kind: &'a str,
    /// As written.
    pub entries: Vec<&'a str>,
}

impl<'a> Node<'a> {
    /// The node that `reference` names, if it has one definition.
    pub fn find(module: &ModuleView<'a>, reference: &str) -> Option<Self> {
        Self::of_item(&module.context.lookup(&name::canonical(reference))?.item.item)
    }

    pub fn of_item(item: &'a Item) -> Option<Self> {
        let is_node = !item.has_errors && matches!(item.entity, Entity::Metadata(_));
        is_node.then(|| Self::read(&item.text, &item.text[item.name], item.name.end as usize))?
    }

    /// The first list in brackets from `start` on.
    pub fn read(text: &'a str, name: &'a str, start: usize) -> Option<Self> {
        let mut node = Self { name, kind: "", entries: Vec::new() };
        let mut lexer = Lexer::new(text, start);
        let (mut depth, mut entry) = (0, None::<Span>);
        loop {
            let token = lexer.token();
            match token.kind {
                Kind::End => return None,
                Kind::MetadataName if depth == 0 => node.kind = &text[token.span],
                Kind::Sign(b'(' | b'{') if depth == 0 => depth = 1,
                _ if depth == 0 => {}
                Kind::Sign(sign @ (b',' | b')' | b'}')) if depth == 1 => {
                    node.entries.extend(entry.take().map(|span| &text[span]));
                    if sign != b',' {
                        return Some(node);
                    }
                }
                kind => {
                    depth += i32::from(matches!(kind, Kind::Sign(b'(' | b'{' | b'[' | b'<')));
                    depth -= i32::from(matches!(kind, Kind::Sign(b')' | b'}' | b']' | b'>')));
                    entry = Some(entry.map_or(token.span, |span| span.join(token.span)));
                }
            }
        }
    }

    pub fn field(&self, name: &str) -> Option<&'a str> {
        let value = |entry: &&'a str| entry.strip_prefix(name)?.trim_start().strip_prefix(':');
        self.entries.iter().find_map(value).map(str::trim_start)
    }

    pub fn number(&self, field: &str) -> Option<u64> {
        self.field(field)?.parse().ok()
    }

    /// The name that the source gives to what it describes.
    pub fn own_name(&self) -> Option<String> {
        string(self.field("name")?)
    }

    pub fn follow(&self, module: &ModuleView<'a>, field: &str) -> Option<Self> {
        Self::find(module, self.field(field)?)
    }
}

/// The contents of an entry such as `!"int"` or `"a.c"`, on one line.
pub fn string(entry: &str) -> Option<String> {
    let contents = entry.trim_start_matches('!').strip_prefix('"')?.strip_suffix('"')?;
    Some(name::unescaped(contents).replace(['\n', '\r'], " "))
}

/// The value of an entry such as `i32 4`, as written.
pub fn integer(entry: &str) -> Option<i128> {
    match entry.strip_prefix('i')?.split_whitespace().nth(1)? {
        "true" => Some(1),
        "false" => Some(0),
        digits => digits.parse().ok(),
    }
}
