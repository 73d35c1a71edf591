//! Finding and reading the files that a command is given.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use rustc_hash::FxHashSet;

use super::failure::Failure;
use crate::analysis::{Document, LanguageId, Settings, Snapshot};
use crate::text::limits::DOCUMENT_BYTES;

const BINARY_FORMATS: [(&[u8], &str); 3] = [
    (b"BC\xC0\xDE", "this is LLVM bitcode; turn it into text with llvm-dis"),
    (b"\xDE\xC0\x17\x0B", "this is LLVM bitcode; turn it into text with llvm-dis"),
    (b"ML\xEFR", "this is MLIR bytecode; turn it into text with mlir-opt"),
];

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn language_of(path: &Path) -> Option<LanguageId> {
    LanguageId::from_extension(path.extension()?.to_str()?)
}

/// The given files, and those of either language in the given folders that git does not ignore.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        if is_standard_input(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for entry in WalkBuilder::new(path).require_git(false).sort_by_file_name(Ord::cmp).build() {
            let found = entry.map_err(|error| Failure::new(error.to_string()))?.into_path();
            if language_of(&found).is_some() && found.is_file() {
                files.push(found.strip_prefix(".").unwrap_or(&found).to_owned());
            }
        }
    }
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

pub struct Reader {
    pub language: Option<LanguageId>,
    pub settings: Arc<Settings>,
}

impl Reader {
    pub fn open(&self, path: &Path) -> Result<Snapshot, Failure> {
        let text = text(path)?;
        let language = self.language.or_else(|| LanguageId::of_log(&text)).or(language_of(path));
        let language = language.ok_or_else(|| match is_standard_input(path) {
            true => Failure::new("standard input needs --language mlir or --language llvm"),
            false => Failure::in_file(
                path,
                "unknown extension; expected .mlir, .ll or a log, or pass --language",
            ),
        })?;
        Ok(Document::new(language, text, self.settings.clone()).snapshot())
    }
}

pub fn text(path: &Path) -> Result<String, Failure> {
    let failure = |cause: &str| Failure::in_file(path, cause);
    let too_large = || failure(&format!("larger than the limit of {} MiB", DOCUMENT_BYTES >> 20));
    if !is_standard_input(path) && path.metadata().is_ok_and(|it| it.len() > DOCUMENT_BYTES as u64)
    {
        return Err(too_large());
    }
    let bytes = read_to_limit(path).map_err(|error| Failure::in_file(path, error))?;
    if let Some((_, cause)) = BINARY_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(failure(cause));
    }
    if bytes.len() > DOCUMENT_BYTES {
        return Err(too_large());
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        failure(&format!("line {line} is not UTF-8 text; save the file as UTF-8"))
    })
}

fn read_to_limit(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
