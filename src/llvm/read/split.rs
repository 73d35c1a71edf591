//! Finds where an item ends, also when its brackets do not match.

use memchr::memchr;

use super::lexer::{Kind, Lexer, Token, after_line_break, line_end};
use crate::llvm::ir::name::is_name_byte;

/// The length of the comments, the entity and the rest of its last line, which begin `text`.
pub fn item_length(text: &str) -> usize {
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
        let ends = |byte: &u8| !is_name_byte(*byte) && *byte != b':';
        bytes.strip_prefix(word).is_some_and(|rest| rest.first().is_none_or(ends))
    };
    match bytes {
        [sigil @ (b'@' | b'!' | b'$' | b'^' | b'%'), rest @ ..] => {
            match after_blanks(&rest[name_length(rest)..]) {
                [b'=', rest @ ..] => *sigil != b'%' || is_word(after_blanks(rest), b"type"),
                _ => false,
            }
        }
        [b'd', ..] => [&b"define"[..], b"declare", b"deplibs"].iter().any(|it| is_word(bytes, it)),
        [b'a', ..] => is_word(bytes, b"attributes"),
        [b's', ..] => is_word(bytes, b"source_filename"),
        [b'm', ..] => is_word(bytes, b"module"),
        [b'u', ..] => is_word(bytes, b"uselistorder_bb"),
        // `target("name")` is a type.
        [b't', ..] => is_word(bytes, b"target") && !after_blanks(&bytes[6..]).starts_with(b"("),
        _ => false,
    }
}

fn after_blanks(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
}

fn is_next_entity(text: &str, token: Token) -> bool {
    let rest = &text.as_bytes()[token.span.start as usize..];
    match token.kind {
        Kind::End | Kind::Assigned => true,
        Kind::Word => begins_item(rest) || &text[token.span] == "uselistorder",
        Kind::Global | Kind::Comdat | Kind::Node | Kind::MetadataName | Kind::Summary => {
            after_blanks(&rest[token.span.len() as usize..]).starts_with(b"=")
        }
        _ => false,
    }
}

fn entity_end(text: &str, mut lexer: Lexer<'_>, mut last: Token) -> usize {
    if last.kind == Kind::Node
        && let Some(end) = plain_node_end(text, last.span.end as usize)
    {
        return end;
    }
    loop {
        let token = lexer.token();
        if is_next_entity(text, token) {
            return last.span.end as usize + usize::from(last.kind == Kind::Label);
        }
        last = token;
    }
}

const LONGEST_PLAIN_NODE: usize = 1024;

/// Debug information is mostly lines of one node each, and those need no tokens.
fn plain_node_end(text: &str, from: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let end = line_end(&bytes[..bytes.len().min(from + LONGEST_PLAIN_NODE)], from);
    let count = |wanted: u8| memchr::memchr_iter(wanted, &bytes[from..end]).count();
    let is_plain = bytes[from..end].ends_with(b")") || bytes[from..end].ends_with(b"}");
    let is_plain =
        is_plain && end - from < LONGEST_PLAIN_NODE && count(b'=') == 1 && count(b'"') % 2 == 0;
    let has_comment = memchr::memchr2(b';', b'*', &bytes[from..end]).is_some();
    (is_plain && !has_comment && begins_item(&bytes[after_line_break(bytes, end)..])).then_some(end)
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
    let (mut depth, mut code_end) = (0_u32, at);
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
                if begins_item(line) {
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
                    Kind::Sign(b'{') => depth += 1,
                    Kind::Sign(b'}') if depth > 1 => depth -= 1,
                    Kind::Sign(b'}') if closes_body(text, lexer) => return at,
                    Kind::Sign(b'}') => depth = 0,
                    _ => {}
                }
            }
        }
    }
}

/// A header has braces too, in types and constants.
fn closes_body(text: &str, mut rest: Lexer<'_>) -> bool {
    let next = rest.token();
    match next.kind {
        _ if is_next_entity(text, next) => true,
        Kind::Sign(b'{') => false,
        Kind::Global => rest.token().kind != Kind::Sign(b'('),
        _ => {
            next.starts_line
                && matches!(text.as_bytes()[next.span.start as usize - 1], b'\n' | b'\r')
        }
    }
}
