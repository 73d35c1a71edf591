//! Finds where an item ends, also when its brackets do not match.
//!
//! In valid text only the tokens decide: an item ends before the first token that can only begin
//! another. Lines and columns guide the recovery from an error, and nothing else.

use memchr::memchr;

use super::chunks::{self, Mode};
use super::demangled::demangled_end;
use super::lexer::{Kind, Lexer, Token, after_line_break, after_trivia, line_end};
use super::types::is_type_word;
use crate::llvm::ir::name::is_name_byte;

/// The length of the item that begins `text`, and the mode after it.
pub fn split(text: &str, mode: Mode) -> (usize, Mode) {
    let (marker, length) = chunks::marker(text, mode).unzip();
    (length.unwrap_or_else(|| item_length(text)), mode.after(marker))
}

/// The length of the comments, the entity and the rest of its last line, which begin `text`.
fn item_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut lexer = Lexer::new(text, 0);
    let first = lexer.token();
    let end = match first.kind {
        Kind::End => return text.len(),
        Kind::Word if &text[first.span] == "define" => function_end(text, first.span.end as usize),
        _ => entity_end(text, lexer, first),
    };
    let mut rest = Lexer::new(text, end);
    let mut end = end;
    loop {
        match rest.token_or_comment() {
            Token { starts_line: true, .. } => {
                return after_line_break(bytes, line_end(bytes, end));
            }
            Token { kind: Kind::Comment, span, .. } => end = span.end as usize,
            _ => return end,
        }
    }
}

/// Whether these bytes surely begin a top-level entity, even in the middle of a function.
pub fn begins_item(bytes: &[u8]) -> bool {
    let name_length = |bytes: &[u8]| match bytes {
        [b'"', rest @ ..] => memchr(b'"', &rest[..line_end(rest, 0)]).map_or(0, |inner| inner + 2),
        _ => bytes.iter().take_while(|&&byte| is_name_byte(byte) || byte == b'\\').count(),
    };
    let is_word = |bytes: &[u8], word: &[u8]| {
        bytes.strip_prefix(word).is_some_and(|rest| {
            !rest.first().copied().is_some_and(is_name_byte) && !next_token(rest).starts_with(b":")
        })
    };
    match bytes {
        [sigil @ (b'@' | b'!' | b'$' | b'^' | b'%'), rest @ ..] => {
            let rest = if *sigil == b'!' { next_token(rest) } else { rest };
            match next_token(&rest[name_length(rest)..]) {
                [b'=', rest @ ..] => *sigil != b'%' || is_word(next_token(rest), b"type"),
                _ => {
                    matches!(sigil, b'@' | b'$')
                        && demangled_end(bytes, 0, 1 + name_length(rest))
                            .is_some_and(|end| bytes[end..].starts_with(b" = "))
                }
            }
        }
        [b'd', ..] => [&b"define"[..], b"declare", b"deplibs"].iter().any(|it| is_word(bytes, it)),
        [b'a', ..] => is_word(bytes, b"attributes"),
        [b's', ..] => is_word(bytes, b"source_filename"),
        [b'm', ..] => is_word(bytes, b"module"),
        [b'u', ..] => is_word(bytes, b"uselistorder_bb"),
        // `target("name")` is a type.
        [b't', ..] => is_word(bytes, b"target") && !next_token(&bytes[6..]).starts_with(b"("),
        _ => false,
    }
}

fn after_blanks(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
}

#[inline]
fn next_token(bytes: &[u8]) -> &[u8] {
    &bytes[after_trivia(bytes, 0)..]
}

/// The next token, or else the banner that a comment before it is.
#[inline]
fn token_or_banner(text: &str, lexer: &mut Lexer<'_>) -> Token {
    loop {
        let token = lexer.token_or_comment();
        let is_banner = || chunks::is_banner(&text.as_bytes()[token.span.start as usize..]);
        if token.kind != Kind::Comment || token.starts_line && is_banner() {
            return token;
        }
    }
}

/// `token` is from `token_or_banner`.
fn is_next_item(text: &str, token: Token) -> bool {
    let rest = &text.as_bytes()[token.span.start as usize..];
    match token.kind {
        Kind::End | Kind::Assigned | Kind::Comment => true,
        Kind::Sign(b'*' | b'#') => chunks::is_banner(rest),
        Kind::Word | Kind::Label if chunks::is_progress_message(rest) => true,
        Kind::Label | Kind::Sign(_) if token.starts_line && chunks::is_diagnostic(rest) => true,
        Kind::Word | Kind::Label | Kind::Sign(_)
            if token.starts_line && chunks::begins_bare_comdat(rest) =>
        {
            true
        }
        Kind::Word => begins_item(rest) || &text[token.span] == "uselistorder",
        Kind::Global | Kind::Comdat | Kind::Node | Kind::MetadataName | Kind::Summary => {
            next_token(&rest[token.span.len() as usize..]).starts_with(b"=")
        }
        _ => false,
    }
}

fn entity_end(text: &str, mut lexer: Lexer<'_>, mut last: Token) -> usize {
    if last.kind == Kind::Node
        && let Some(end) = one_line_node_end(text, last.span.end as usize)
    {
        return end;
    }
    let mut depth = 0_u32;
    loop {
        let mut token = token_or_banner(text, &mut lexer);
        // No pass prints a banner in the middle of an entity that then goes on.
        if token.kind == Kind::Comment && (depth > 0 || text[last.span].ends_with([',', '='])) {
            token = lexer.token();
        }
        if is_next_item(text, token) {
            return last.span.end as usize + usize::from(last.kind == Kind::Label);
        }
        match token.kind {
            Kind::Sign(b'(' | b'[' | b'{' | b'<') => depth += 1,
            Kind::Sign(b')' | b']' | b'}' | b'>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        last = token;
    }
}

const LONGEST_ONE_LINE_NODE: usize = 1024;

/// Debug information is mostly lines of one node each, and those need no tokens. A second entity on
/// the line would have an `=` or an `@`, or be a `uselistorder` with braces of its own.
fn one_line_node_end(text: &str, from: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let end = line_end(&bytes[..bytes.len().min(from + LONGEST_ONE_LINE_NODE)], from);
    let line = &bytes[from..end];
    let count = |wanted: u8| memchr::memchr_iter(wanted, line).count();
    let is_one_node = (line.ends_with(b")")
        || line.ends_with(b"}") && count(b'{') + count(b'(') == 1)
        && line.len() < LONGEST_ONE_LINE_NODE
        && count(b'=') == 1
        && count(b'"') % 2 == 0
        && memchr::memchr3(b';', b'*', b'@', line).is_none();
    (is_one_node && begins_item(&bytes[after_line_break(bytes, end)..])).then_some(end)
}

static ENDS_RUN: [bool; 256] = {
    let (mut table, stops, mut index) = ([false; 256], b"\n\r\";/{}", 0);
    while index < stops.len() {
        table[stops[index] as usize] = true;
        index += 1;
    }
    table
};

/// After the brace that closes the body; if that is missing, after the last code before the next item.
fn function_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    let (mut depth, mut code_end, mut is_in_header) = (0_u32, at, false);
    loop {
        let start = at;
        while at < bytes.len() && !ENDS_RUN[bytes[at] as usize] {
            at += 1;
        }
        if let Some(last) = bytes[start..at].iter().rposition(|byte| !matches!(byte, b' ' | b'\t'))
        {
            code_end = start + last + 1;
        }
        match bytes.get(at) {
            None => return code_end,
            Some(b'\n' | b'\r') => {
                let line = after_blanks(&bytes[at + 1..]);
                if begins_item(line) || !line.starts_with(b";") && chunks::is_banner(line) {
                    return code_end;
                }
                at = bytes.len() - line.len();
            }
            Some(_) => {
                // The sigil of a quoted name decides whether it may span lines.
                let is_name = bytes[at] == b'"' && matches!(bytes[at - 1], b'%' | b'@' | b'$');
                let mut lexer = Lexer::new(text, at - usize::from(is_name && at > start));
                let token = lexer.token_or_comment();
                at = token.span.end as usize;
                code_end = if token.kind == Kind::Comment { code_end } else { at };
                match token.kind {
                    Kind::Sign(b'{') if depth == 0 => {
                        (depth, is_in_header) = (1, !begins_statement(text, lexer.token()));
                    }
                    Kind::Sign(b'{') => depth += 1,
                    Kind::Sign(b'}') if depth > 1 => depth -= 1,
                    Kind::Sign(b'}') if closes_body(text, lexer, is_in_header) => return at,
                    Kind::Sign(b'}') => (depth, is_in_header) = (0, false),
                    _ => {}
                }
            }
        }
    }
}

/// A header has braces too, but those hold types, constants or metadata.
fn begins_statement(text: &str, token: Token) -> bool {
    let word = &text[token.span];
    match token.kind {
        Kind::Label | Kind::Assigned | Kind::Record => true,
        Kind::Word => !is_type_word(word) && !matches!(word, "null" | "distinct"),
        _ => false,
    }
}

/// Whether an outermost closing brace ends the function.
fn closes_body(text: &str, mut rest: Lexer<'_>, is_in_header: bool) -> bool {
    let next = token_or_banner(text, &mut rest);
    // Anything but an item after a body is an error, and there the first column is a good guess.
    is_next_item(text, next)
        || !is_in_header && matches!(text.as_bytes()[next.span.start as usize - 1], b'\n' | b'\r')
}
