//! The source names behind the symbols of C++ and Rust.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// Back references let a short symbol stand for an enormous name.
const LONGEST_NAME: usize = 4096;

/// Of a symbol as written, with or without `@` and quotes. `None` unless it is mangled.
pub fn demangled(symbol: &str) -> Option<String> {
    let symbol = symbol.strip_prefix('@').unwrap_or(symbol).trim_matches('"');
    let mut name = Bounded(String::new());
    // Rust's older symbols are valid C++ too, and end in a hash.
    let may_be_rust =
        symbol.starts_with("_R") || symbol.starts_with("_ZN") && symbol.contains("17h");
    match may_be_rust.then(|| rustc_demangle::try_demangle(symbol)) {
        Some(Ok(rust)) => write!(name, "{rust:#}").ok()?,
        _ if symbol.starts_with("_Z") => {
            let parsed = Symbol::new(symbol).ok()?;
            parsed.structured_demangle(&mut name, &DemangleOptions::new()).ok()?;
        }
        _ => return None,
    }
    Some(name.0).filter(|name| !name.trim().is_empty())
}

/// Whether a user who types `wanted` means this symbol: as it is written, or demangled with or
/// without its parameters. Neither has `@` or quotes.
pub fn is_called(symbol: &str, wanted: &str) -> bool {
    let is_start = |name: String| {
        name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
    };
    symbol == wanted || demangled(symbol).is_some_and(is_start)
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > LONGEST_NAME {
            Err(fmt::Error)
        } else {
            self.0.write_str(text)
        }
    }
}
