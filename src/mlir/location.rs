//! `loc(...)` as places in the source, through aliases, names, call sites and fusions.

use std::ops::Range;

use super::Context;
use super::body::alias;
use super::names::{defined_symbol, symbol_kind};
use super::syntax::{At, Kind, OpId, Tree};
use crate::prove::Cap;
use crate::report::{Provenance, SourcePlace, SymbolKind};

/// Aliases may form a cycle, or a tree that is exponential in their text.
const PARTS: Cap = Cap::new(256, "parts of a source location");

/// A place, and each call into which it was inlined. A fused location has several.
pub type Chain = Vec<SourcePlace>;

pub fn provenance(tree: &Tree, context: &Context<'_>, offset: u32) -> Provenance {
    let Some(id) = tree.token_at(offset).and_then(|at| tree.op_at(at)) else {
        return Provenance::default();
    };
    let mut functions =
        tree.ancestors(id).filter(|&outer| symbol_kind(tree, outer) == SymbolKind::Function);
    let function = functions.find_map(|outer| Some(defined_symbol(tree, outer)?.0.to_string()));
    let chains = of_operation(tree, id).and_then(|tokens| read(tree, context, tokens));
    Provenance { function, places: chains.into_iter().flatten().next().unwrap_or_default() }
}

/// The location that a token is in or names, with its tokens. It has no chain if it is `unknown`.
pub fn at(tree: &Tree, context: &Context<'_>, at: At) -> Option<(Range<At>, Vec<Chain>)> {
    if tree.kind(at) == Kind::Attribute && tree.is_alias_name(at) {
        return Some((at..at + 1, read(tree, context, at..at + 1)?));
    }
    // No location holds a value or a brace.
    let is_outside = |at: At| matches!(tree.kind(at), Kind::Value | Kind::Open(b'{'));
    let keyword = (0..=at).rev().take_while(|&it| !is_outside(it)).find(|&it| is_loc(tree, it))?;
    let tokens = Some(keyword..tree.after(keyword + 1)).filter(|tokens| tokens.contains(&at))?;
    Some((tokens.clone(), read(tree, context, tokens)?))
}

fn is_loc(tree: &Tree, at: At) -> bool {
    tree.is_word(at, "loc") && tree.kind(at + 1) == Kind::Open(b'(')
}

/// The `loc(...)` that ends an operation. Those before it are of its arguments.
fn of_operation(tree: &Tree, id: OpId) -> Option<Range<At>> {
    let end = tree.op(id).end;
    let last = Some(tree.token(end - 1)).filter(|last| last.kind == Kind::Close(b')'))?;
    Some(last.link.checked_sub(1)?..end).filter(|tokens| is_loc(tree, tokens.start))
}

fn read(tree: &Tree, context: &Context<'_>, tokens: Range<At>) -> Option<Vec<Chain>> {
    // Where the callee's place is unknown, the call stands for it.
    let known_part = |chain: Chain| {
        let is_known = |place: &SourcePlace| !place.is_unknown();
        Some(chain[chain.iter().position(is_known)?..=chain.iter().rposition(is_known)?].to_vec())
    };
    let chains = Reader { context, parts: 0 }.location(tree, tokens)?;
    Some(chains.into_iter().filter_map(known_part).collect())
}

struct Reader<'a> {
    context: &'a Context<'a>,
    parts: usize,
}

impl Reader<'_> {
    /// `None` unless the tokens are a location.
    fn location(&mut self, tree: &Tree, tokens: Range<At>) -> Option<Vec<Chain>> {
        self.parts += 1;
        if tokens.is_empty() || !PARTS.admits(self.parts) {
            return None;
        }
        let first = tokens.start;
        let inside =
            |open: At, bracket| (tree.kind(open) == Kind::Open(bracket)).then(|| tree.inside(open));
        match (tree.kind(first), tree.word(first)) {
            (Kind::Attribute, name) => {
                let (body, id) = alias(name, self.context)?;
                self.location(&body.tree, of_operation(&body.tree, id)?)
            }
            (Kind::Word, "unknown") => Some(vec![vec![SourcePlace::unknown()]]),
            (Kind::Word, "loc") => self.location(tree, inside(first + 1, b'(')?),
            (Kind::Word, "callsite") => self.call_site(tree, inside(first + 1, b'(')?),
            (Kind::Word, "fused") => {
                let list = tree.outermost(tokens).find_map(|at| inside(at, b'['))?;
                let parts = tree.list(list).map(|part| self.location(tree, part));
                Some(parts.collect::<Option<Vec<_>>>()?.concat())
            }
            (Kind::String, file) if tree.is_mark(first + 1, b':') => {
                let number = |at: At| tree.word(at).parse().ok().filter(|&number| number > 0);
                let column = tree.is_mark(first + 3, b':').then(|| number(first + 4)).flatten();
                let (file, line) = (contents(file)?, number(first + 2));
                Some(vec![vec![SourcePlace { file, line, column, ..SourcePlace::default() }]])
            }
            (Kind::String, name) => {
                let mut chains = match inside(first + 1, b'(') {
                    Some(child) => self.location(tree, child)?,
                    None => vec![vec![SourcePlace::unknown()]],
                };
                let name = contents(name)?;
                for innermost in chains.iter_mut().filter_map(|chain| chain.first_mut()) {
                    innermost.name.get_or_insert_with(|| name.clone());
                }
                Some(chains)
            }
            _ => None,
        }
    }

    /// `callee at caller`. A call whose place is unknown stays in the chain, which else would skip it.
    fn call_site(&mut self, tree: &Tree, tokens: Range<At>) -> Option<Vec<Chain>> {
        let word = tree.outermost(tokens.clone()).find(|&at| tree.is_word(at, "at"))?;
        let mut callees = self.location(tree, tokens.start..word)?;
        let callers = self.location(tree, word + 1..tokens.end)?;
        let caller = callers.iter().find(|chain| !chain[0].is_unknown()).or(callers.first());
        for chain in &mut callees {
            chain.extend(caller.into_iter().flatten().cloned());
        }
        Some(if callees.is_empty() { callers } else { callees })
    }
}

/// Of a string with its quotes, on one line.
fn contents(string: &str) -> Option<String> {
    let mut rest = string.strip_prefix('"')?.strip_suffix('"')?.as_bytes();
    let mut bytes = Vec::new();
    let hexadecimal = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    loop {
        let (byte, length) = match *rest {
            [] => return Some(String::from_utf8_lossy(&bytes).replace(['\n', '\r'], " ")),
            [b'\\', b'n' | b't', ..] => (b' ', 2),
            [b'\\', escaped @ (b'\\' | b'"'), ..] => (escaped, 2),
            [b'\\', high, low, ..] => (hexadecimal(&[high, low])?, 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
