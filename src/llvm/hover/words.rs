//! Hovers on flags, predicates, attributes and other keywords.

use super::cursor::Cursor;
use super::memory_effects;
use super::reference::{self, Meaning};
use crate::llvm::ir::{Entity, Opcode};
use crate::llvm::read::Kind;
use crate::report::Block;

/// The attributes whose arguments are words.
const WITH_WORDS: [&str; 4] = ["memory", "captures", "nofpclass", "uwtable"];

pub fn hover(cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let enclosing = cursor.enclosing();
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
        .or_else(|| reference::module_word(word).filter(|_| is_outside))?;
    let effects = (word == "memory").then(|| memory_effects::decoded(cursor)).flatten();
    Some(effects.into_iter().chain(meaning.of(word)).collect())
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
