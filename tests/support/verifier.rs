//! LLVM's own verifiers, as judges of edited text.
//!
//! They are used only where `FOLDLENS_VERIFY` names a file. Each edit that is checked adds a line to
//! it, from which `.ci/run` sees that the tools accept enough of the fixtures for this to be a test.

use std::fs::OpenOptions;
use std::io::Write;
use std::process::Command;

use super::{LLVM, Language, MLIR, output_of};

const VARIABLE: &str = "FOLDLENS_VERIFY";

pub fn is_wanted() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

pub fn language_of(path: &str) -> Option<Language> {
    match path.rsplit('.').next()? {
        "ll" => Some(LLVM),
        "mlir" => Some(MLIR),
        _ => None,
    }
}

fn verify_with(language: Language, options: &[&str], text: &str) -> Result<(), String> {
    let (tool, option) = match language {
        LLVM => ("llvm-as-22", "--disable-output"),
        _ => ("mlir-opt-22", "--allow-unregistered-dialect"),
    };
    // Neither tool reads a byte-order mark.
    let text = text.trim_start_matches('\u{feff}');
    let output = output_of(Command::new(tool).arg(option).args(options), text);
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

/// What the tool says against a text. A missing tool is a panic.
pub fn verify(language: Language, text: &str) -> Result<(), String> {
    verify_with(language, &[], text)
}

/// Panics if the tool accepts `before` and refuses `after`. Tells whether it accepts `after`.
pub fn stays_valid(language: Language, before: &str, after: &str) -> bool {
    let stays = |options: &[&str]| {
        let Err(why) = verify_with(language, options, after) else { return true };
        let was_valid = verify_with(language, options, before).is_ok();
        assert!(!was_valid, "the edit breaks a valid text:\n{why}\n{before}\nbecomes\n{after}");
        false
    };
    // A marker splits the file for one user, and is a comment for another.
    let is_valid_in_chunks =
        language == MLIR && before.contains("// -----") && stays(&["--split-input-file"]);
    stays(&[]) || is_valid_in_chunks
}

/// Checks and counts an edit, if that is wanted.
pub fn check_edit(language: Language, before: &str, after: &str) {
    let Some(path) = std::env::var_os(VARIABLE).filter(|_| before != after) else { return };
    let verdict = if stays_valid(language, before, after) { "accepted" } else { "refused" };
    let mut tally = OpenOptions::new().create(true).append(true).open(path).unwrap();
    // One write keeps the lines of parallel tests apart.
    tally.write_all(format!("{} {verdict}\n", language.0).as_bytes()).unwrap();
}
