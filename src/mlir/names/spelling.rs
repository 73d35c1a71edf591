//! Which names are valid, and how a symbol is quoted.

use std::fmt::Write;
use std::sync::Arc;

use crate::mlir::syntax::{is_name_byte, is_word_byte};
use crate::report::{Symbol, SymbolKind};

fn is_word(name: &[u8]) -> bool {
    matches!(name.first(), Some(b'a'..=b'z' | b'A'..=b'Z' | b'_'))
        && name.iter().all(|&byte| is_word_byte(byte))
}

/// The one spelling of `@name`, `@"name"` or `"name"`.
pub fn symbol_spelling(written: &str) -> Arc<str> {
    let name = written.strip_prefix('@').unwrap_or(written);
    match name.strip_prefix('"') {
        Some(quoted) => spell(&unescape(quoted.strip_suffix('"').unwrap_or(quoted))),
        None if written.starts_with('@') && is_word(name.as_bytes()) => written.into(),
        None => spell(name.as_bytes()),
    }
}

fn unescape(mut text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((before, after)) = text.split_once('\\') {
        bytes.extend(before.bytes());
        let number = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let (byte, length) = match (after.bytes().next(), number) {
            (_, Some(byte)) => (byte, 2),
            (Some(b'n'), _) => (b'\n', 1),
            (Some(b't'), _) => (b'\t', 1),
            (Some(byte @ (b'"' | b'\\')), _) => (byte, 1),
            _ => (b'\\', 0),
        };
        bytes.push(byte);
        text = &after[length..];
    }
    bytes.extend(text.bytes());
    bytes
}

fn spell(name: &[u8]) -> Arc<str> {
    let quote = if is_word(name) { "" } else { "\"" };
    let mut spelled = format!("@{quote}");
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '\0'..' ' => _ = write!(spelled, "\\{:02X}", u32::from(character)),
                _ => spelled.push(character),
            }
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(spelled, "\\{byte:02X}"));
    }
    (spelled + quote).into()
}

pub fn new_name(symbol: &Symbol, typed: &str) -> Result<Arc<str>, String> {
    let sigil = if symbol.kind == SymbolKind::Dimension { "" } else { &symbol.name[..1] };
    let name = typed.strip_prefix(sigil).unwrap_or(typed);
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    let is_name = name.bytes().all(is_name_byte) && !name.starts_with(|c: char| c.is_ascii_digit());
    let rule = match sigil {
        _ if name.is_empty() || name == "\"\"" => "a name cannot be empty",
        "@" => return Ok(symbol_spelling(&format!("@{name}"))),
        "" if !is_word(name.as_bytes()) => {
            "a dimension's name has letters, digits and `_$.`, and begins with a letter"
        }
        "" if matches!(name, "floordiv" | "ceildiv" | "mod") => "it is an operator",
        "#" | "!" if !is_name || name.contains('.') => {
            "an alias has letters, digits and `_$-`, and does not begin with a digit"
        }
        "%" | "^" if !is_name && !is_number => {
            "a name is a number, or has letters, digits and `_$.-` and does not begin with a digit"
        }
        _ => return Ok(format!("{sigil}{name}").into()),
    };
    Err(format!("`{typed}` is not a valid name: {rule}"))
}
