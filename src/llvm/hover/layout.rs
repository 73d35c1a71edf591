//! A data layout, part by part.

use super::reference;
use crate::report::{Block, Prose, prose};

/// `written` is without its quotes. A part that is not known is listed as it is.
pub fn hover(written: &str) -> Option<Vec<Block>> {
    let line = |part: &str| match meaning(part) {
        Some(meaning) => prose!("`{}`: {}", part, meaning),
        None => prose!("`{}`", part),
    };
    let parts: Vec<Prose> = written.split('-').filter(|part| !part.is_empty()).map(line).collect();
    (!parts.is_empty()).then(|| vec![Block::List(parts), reference::link("data-layout")])
}

fn meaning(part: &str) -> Option<String> {
    let (letters, rest) =
        part.split_at(part.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(part.len()));
    let fields: Vec<&str> = rest.split(':').collect();
    let aligned = |bits: &str| Some(format!("aligned to {} bits", bits.parse::<u32>().ok()?));
    Some(match (letters, &fields[..]) {
        ("e", [""]) => "little-endian".into(),
        ("E", [""]) => "big-endian".into(),
        ("m", ["", "e"]) => "symbols are mangled for ELF".into(),
        ("m", ["", "o"]) => "symbols are mangled for Mach-O".into(),
        ("m", ["", "w" | "x"]) => "symbols are mangled for COFF".into(),
        ("p", [space, size, align, others @ ..]) => {
            let space = if space.is_empty() { "0" } else { space };
            let index =
                others.get(1).map_or(String::new(), |bits| format!(", with {bits}-bit offsets"));
            format!(
                "a pointer in address space {space} has {size} bits, {}{index}",
                aligned(align)?
            )
        }
        ("i", [size, align, ..]) => format!("an integer of {size} bits is {}", aligned(align)?),
        ("f", [size, align, ..]) => format!("a float of {size} bits is {}", aligned(align)?),
        ("v", [size, align, ..]) => format!("a vector of {size} bits is {}", aligned(align)?),
        ("n", widths) => format!("the native integers have {} bits", widths.join(", ")),
        ("ni", ["", spaces @ ..]) => format!("non-integral address spaces: {}", spaces.join(", ")),
        ("S", [align]) if *align != "0" => format!("the stack is {}", aligned(align)?),
        ("A", [space]) => format!("the stack is in address space {space}"),
        ("G", [space]) => format!("new globals are in address space {space}"),
        ("P", [space]) => format!("functions are in address space {space}"),
        _ => return None,
    })
}
