//! The prototypes of common intrinsics, for the verifier, completion and signature help.
//!
//! A prototype asks only what every LLVM from 14 to 22 that has the intrinsic asks. The types in a
//! name's suffix are not checked, since LLVM corrects them as it reads.

mod prototype;
mod spelling;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use prototype::Prototype;
pub use prototype::{Argument, Misfit};
pub use spelling::misspelling;

const PREFIX: &str = "@llvm.";

#[derive(Clone, Copy)]
pub struct Described {
    /// Without `llvm.` and types.
    pub stem: &'static str,
    pub prototype: &'static Prototype,
    /// One line of plain text.
    pub about: &'static str,
}

pub fn all() -> impl Iterator<Item = Described> {
    table::ROWS.iter().flat_map(|&(stems, ref prototype, about)| {
        stems.split(' ').map(move |stem| Described { stem, prototype, about })
    })
}

/// Of a name such as `@llvm.umin.i8`.
pub fn find(name: &str) -> Option<Described> {
    let stem = stem(name)?;
    // With a suffix, the name of one that is not overloaded is that of an unknown function.
    let is_bare = PREFIX.len() + stem.len() == name.len();
    with_stem(stem).filter(|it| is_bare || it.prototype.is_overloaded())
}

fn with_stem(stem: &str) -> Option<Described> {
    static BY_STEM: LazyLock<FxHashMap<&str, Described>> =
        LazyLock::new(|| all().map(|it| (it.stem, it)).collect());
    BY_STEM.get(stem).copied()
}

fn stem(name: &str) -> Option<&str> {
    let is_type = |suffix: &str| {
        let digits = suffix.trim_start_matches(|it: char| it.is_ascii_lowercase());
        let kind = &suffix[..suffix.len() - digits.len()];
        matches!(kind, "i" | "f" | "bf" | "ppcf" | "p" | "v" | "nxv")
            && digits.starts_with(|it: char| it.is_ascii_digit())
    };
    let mut stem = name.strip_prefix(PREFIX)?;
    while let Some((shorter, _)) = stem.rsplit_once('.').filter(|it| is_type(it.1)) {
        stem = shorter;
    }
    Some(stem)
}
