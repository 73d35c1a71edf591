//! The spellings of names. `%a`, `%"a"` and `%"\61"` are one name; `%1` and `%"1"` are two.

use std::borrow::Cow;
use std::fmt::Write;

pub const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// The number that a name without its sigil is.
pub fn number(bare: &str) -> Option<u32> {
    bare.as_bytes().first().filter(|byte| byte.is_ascii_digit()).and_then(|_| bare.parse().ok())
}

/// The one spelling of a name that is given with its sigil.
pub fn canonical(written: &str) -> Cow<'_, str> {
    let Some((sigil, bare)) = written.split_at_checked(1) else { return written.into() };
    // White space or a comment may stand between `!` and a node's number.
    if sigil == "!" && bare.bytes().next().is_some_and(|byte| byte <= b' ' || b";/".contains(&byte))
    {
        let before = bare.trim_end_matches(|it: char| it.is_ascii_digit());
        return [sigil, &canonical_bare(&bare[before.len()..])].concat().into();
    }
    match canonical_bare(bare) {
        Cow::Borrowed(same) if same.len() == bare.len() => written.into(),
        other => [sigil, &other].concat().into(),
    }
}

/// The one spelling of a name without its sigil, such as a label.
pub fn canonical_bare(bare: &str) -> Cow<'_, str> {
    match bare.as_bytes() {
        [b'"', inner @ .., b'"'] if !has_escapes(inner) => {
            if needs_quotes(inner) { bare } else { &bare[1..bare.len() - 1] }.into()
        }
        [b'"', inner @ .., b'"'] => spell(&unescape(inner)).into(),
        [b'0', _, ..] if let Some(number) = number(bare) => number.to_string().into(),
        // Only a label can begin with a digit without quotes.
        [b'0'..=b'9', ..] if !bare.bytes().all(|byte| byte.is_ascii_digit()) => {
            spell(bare.as_bytes()).into()
        }
        _ => bare.into(),
    }
}

fn needs_quotes(bytes: &[u8]) -> bool {
    bytes.first().is_none_or(u8::is_ascii_digit) || any(bytes, |&byte| !is_name_byte(byte))
}

fn has_escapes(bytes: &[u8]) -> bool {
    any(bytes, needs_escape)
}

/// Mangled names are long, and a search that never stops early takes many bytes at a time.
fn any(bytes: &[u8], test: impl Fn(&u8) -> bool) -> bool {
    bytes.iter().fold(false, |found, byte| found | test(byte))
}

fn needs_escape(byte: &u8) -> bool {
    byte.is_ascii_control() || matches!(byte, b'"' | b'\\')
}

/// The name made of these bytes, in quotes where it needs them.
pub fn spell(bytes: &[u8]) -> String {
    let quote = if needs_quotes(bytes) { "\"" } else { "" };
    let mut spelled = String::from(quote);
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_ascii() && needs_escape(&(character as u8)) {
                let _ = write!(spelled, "\\{:02X}", character as u8);
            } else {
                spelled.push(character);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(spelled, "\\{byte:02X}");
        }
    }
    spelled + quote
}

/// `text` with its escapes resolved, for comparing it with a keyword.
pub fn unescaped(text: &str) -> Cow<'_, str> {
    match text.contains('\\') {
        true => String::from_utf8_lossy(&unescape(text.as_bytes())).into_owned().into(),
        false => text.into(),
    }
}

/// The bytes that the contents of a string stand for.
pub fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high * 16 + low) as u8, 3)
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// Whether a symbol, in its one spelling, is one that a demangler has put into the text.
pub fn is_demangled(name: &str) -> bool {
    match name.as_bytes() {
        // LLVM quotes the symbol of what has no name in C++, since that holds a `$`.
        [_, b'"', ..] => name.contains("$_") && name.contains("::"),
        [_, bare @ ..] => any(bare, |&byte| !is_name_byte(byte)),
        [] => false,
    }
}

/// Attribute groups and named metadata add up. The symbols of one constructor or destructor are
/// demangled alike, as are the temporaries of one variable.
pub fn may_repeat(name: &str) -> bool {
    match name.as_bytes() {
        [b'!', first, ..] => !first.is_ascii_digit(),
        _ if name.contains('(') => is_demangled(name),
        _ => name.starts_with('#') || name == "@\"\"" || name.starts_with("@reference temporary "),
    }
}
