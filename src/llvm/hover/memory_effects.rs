//! The attribute `memory(...)` in words.

use super::cursor::Cursor;
use super::node::Node;
use crate::report::{Block, Prose, prose};

/// The cursor is on `memory` or in its parentheses.
pub fn decoded(cursor: &Cursor<'_>) -> Option<Block> {
    let text = &*cursor.item.text;
    let start = text[..cursor.span.end as usize].rfind("memory")?;
    let (mut lines, mut otherwise) = (Vec::new(), "none");
    for entry in Node::read(text, "", start)?.entries {
        match entry.split_once(':') {
            Some((place, access)) => lines.push(line(place_in_words(place.trim()), access.trim())?),
            None => otherwise = entry,
        }
    }
    let rest = if lines.is_empty() { prose!("memory") } else { prose!("other memory") };
    lines.push(line(rest, otherwise)?);
    Some(Block::List(lines))
}

fn place_in_words(place: &str) -> Prose {
    match place {
        "argmem" => prose!("what its pointer arguments point to"),
        "inaccessiblemem" => prose!("memory that this module cannot reach"),
        "errnomem" => prose!("`errno`"),
        _ => prose!("`{}`", place),
    }
}

fn line(place: Prose, access: &str) -> Option<Prose> {
    let lead = match access {
        "none" => prose!("It does not touch "),
        "read" => prose!("It may only read "),
        "write" => prose!("It may only write "),
        "readwrite" => prose!("It may read and write "),
        _ => return None,
    };
    Some(lead.then(place).then(prose!(".")))
}
