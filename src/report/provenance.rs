//! Where code came from, by its debug information.

use std::fmt;

/// The generic arguments of a longer name are left out, since Rust's can fill a screen.
const LONGEST_GENERIC_NAME: usize = 48;
const UNKNOWN_FILE: &str = "<unknown>";

/// What a finding says of its surroundings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// With `@`, as written.
    pub function: Option<String>,
    /// The code's own place, and then each call into which it was inlined.
    pub places: Vec<SourcePlace>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourcePlace {
    /// As the compiler has recorded it.
    pub file: String,
    /// What `file` is relative to, if that is known.
    pub directory: Option<String>,
    /// Both count from 1.
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// The function in the source, or the name that an MLIR location has.
    pub name: Option<String>,
}

impl SourcePlace {
    /// Stands for a call in a chain whose place is not recorded.
    pub fn unknown() -> Self {
        Self { file: UNKNOWN_FILE.into(), ..Self::default() }
    }

    pub fn is_unknown(&self) -> bool {
        self.file == UNKNOWN_FILE && self.line.is_none()
    }

    /// `file` in its directory, with `/` between the parts. `None` if the source was no file.
    pub fn path(&self) -> Option<String> {
        let file = self.file.replace('\\', "/");
        if matches!(&*file, "" | "-") || file.starts_with('<') {
            return None;
        }
        let is_absolute = matches!(file.as_bytes(), [b'/', ..] | [_, b':', b'/', ..]);
        Some(match self.directory.as_deref().filter(|it| !is_absolute && !it.is_empty()) {
            Some(it) => format!("{}/{file}", it.replace('\\', "/").trim_end_matches('/')),
            None => file,
        })
    }

    /// One line for each place of a chain.
    pub fn lines(chain: &[Self]) -> impl Iterator<Item = String> {
        let lead = |depth| if depth == 0 { "" } else { "inlined at " };
        chain.iter().enumerate().map(move |(depth, place)| format!("{}{place}", lead(depth)))
    }
}

/// Such as `a.c:5:9 in pick`.
impl fmt::Display for SourcePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, ":{line}:{column}")?,
            (Some(line), None) => write!(f, ":{line}")?,
            (None, _) if self.is_unknown() => {}
            (None, _) => f.write_str(" (no line)")?,
        }
        let Some(name) = &self.name else { return Ok(()) };
        let is_long = name.len() > LONGEST_GENERIC_NAME && name.ends_with('>');
        match name.split_once('<').filter(|(stem, _)| is_long && !["", "operator"].contains(stem)) {
            Some((stem, _)) => write!(f, " in {stem}<...>"),
            None => write!(f, " in {name}"),
        }
    }
}
