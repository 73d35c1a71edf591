//! Hovers on flags, predicates, attributes and other keywords.

use super::cursor::Cursor;
use super::reference::{self, Meaning};
use super::{memory_effects, metadata};
use crate::llvm::ir::{Entity, Opcode};
use crate::llvm::read::{Kind, Lexer};
use crate::report::{Block, prose};

/// The attributes whose arguments are words.
const WITH_WORDS: [&str; 4] = ["memory", "captures", "nofpclass", "uwtable"];

pub fn hover(cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let enclosing = cursor.enclosing();
    if cursor.text() == "range" || enclosing.first() == Some(&"range") {
        return range(cursor);
    }
    let (word, enclosing) = match enclosing.split_first() {
        Some((&head, outer)) if WITH_WORDS.contains(&head) => (head, outer),
        _ if cursor.kind == Kind::Word => (cursor.text(), &enclosing[..]),
        _ if cursor.kind == Kind::String && cursor.instruction.is_none() => {
            // The value of `"key"="value"` is explained by its key.
            let mut earlier = cursor.earlier().map(|it| it.1);
            let key = if earlier.next() == Some("=") { earlier.next()? } else { cursor.text() };
            return Some(reference::string_attribute(key)?.of(key));
        }
        _ => return None,
    };
    let meaning = meaning(cursor, word, !enclosing.is_empty());
    let is_outside = cursor.instruction.is_none() && enclosing.is_empty();
    let meaning = (meaning.or_else(|| reference::value_word(word)))
        .or_else(|| connective(cursor, word))
        .or_else(|| reference::module_word(word).filter(|_| is_outside))?;
    let effects = (word == "memory").then(|| memory_effects::decoded(cursor)).flatten();
    Some(effects.into_iter().chain(meaning.of(word)).collect())
}

/// Of any token of the attribute `range(i32 0, 10)`.
fn range(cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let tokens = Lexer::new(&cursor.item.text, cursor.start_of("range")? as usize).all();
    let words: Vec<_> = tokens.take(6).map(|token| &cursor.item.text[token.span]).collect();
    let ["range", "(", ty, start, ",", end] = words[..] else { return None };
    let interval = || {
        metadata::interval(
            ty.strip_prefix('i')?.parse().ok()?,
            start.parse().ok()?,
            end.parse().ok()?,
        )
    };
    let decoded =
        interval().map(|it| prose!("The value is ").then(it).then(prose!(", or else poison.")));
    let meaning = reference::parameter_attribute("range")?.of("range");
    Some(decoded.map(Block::Paragraph).into_iter().chain(meaning).collect())
}

/// A word between operands. The common types are left to the hover of their instruction.
fn connective(cursor: &Cursor<'_>, word: &str) -> Option<Meaning> {
    match word {
        "label" | "i1" | "void" | "vscale" | "x86_fp80" | "fp128" | "ppc_fp128" | "token" => {
            reference::type_word(word)
        }
        _ => reference::connective(cursor.opcode()?, word),
    }
}

fn meaning(cursor: &Cursor<'_>, word: &str, is_in_parentheses: bool) -> Option<Meaning> {
    let attribute = |may_be_of_result: bool| match is_in_parentheses {
        true => reference::parameter_attribute(word),
        false => reference::function_word(word)
            .or_else(|| reference::result_attribute(word).filter(|_| may_be_of_result)),
    };
    match (cursor.opcode(), &cursor.item.entity) {
        (Some(opcode @ (Opcode::Call | Opcode::Invoke | Opcode::CallBr)), _) => {
            reference::modifier(opcode, word).or_else(|| attribute(true))
        }
        (Some(Opcode::Opaque), _) => None,
        (Some(opcode), _) => {
            reference::predicate(opcode, word).or_else(|| reference::modifier(opcode, word))
        }
        // After the name, `align` is of the function or the variable itself.
        (None, Entity::Global(..)) => attribute(cursor.span.start < cursor.item.name.start),
        (None, Entity::AttributeGroup(_)) => attribute(false),
        (None, Entity::Metadata(_)) => reference::debug_word(word),
        (None, _) if cursor.item.text[cursor.item.name].starts_with('$') => {
            reference::function_word("comdat")
                .filter(|_| word == "comdat")
                .or_else(|| reference::selection(word))
        }
        (None, _) => None,
    }
}
