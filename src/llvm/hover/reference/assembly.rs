//! The words of inline assembly, and the constraints that mean the same on every target.

use super::{Entry, Meaning, find};

const ANCHOR: &str = "inlineasmexprs";

#[rustfmt::skip]
const WORDS: &[Entry] = &[
    ("asm", ANCHOR, "calls inline assembly. The first string is its text, in which `$0` is the first operand, and the second says where each operand is."),
    ("sideeffect", ANCHOR, "says that the assembly has effects that its constraints do not show, so it stays even if its result is unused."),
    ("alignstack", ANCHOR, "has the stack aligned as for a call before the assembly runs."),
    ("inteldialect", ANCHOR, "says that the text is in Intel's syntax, and not in AT&T's."),
    ("unwind", ANCHOR, "says that an exception may leave the assembly."),
];

pub fn assembly_word(word: &str) -> Option<Meaning> {
    find(WORDS, word)
}

/// Where an operand is, by a constraint without its prefix.
pub fn constraint(code: &str) -> Option<&'static str> {
    Some(match code {
        "r" => "in a general register",
        "m" => "in memory",
        "rm" | "mr" => "in a general register or in memory",
        "i" => "as a constant",
        "n" => "as a constant number",
        "ri" | "ir" => "in a general register or as a constant",
        "imr" => "in a general register, in memory or as a constant",
        "X" => "in any form",
        _ => return None,
    })
}
