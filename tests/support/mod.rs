//! Runs the real binary on fixtures. `$0` in a fixture is the cursor.

// Each test crate uses only some of these.
#![allow(dead_code)]

pub mod verifier;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_foldlens");

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Language(&'static str);

pub const LLVM: Language = Language("llvm");
pub const MLIR: Language = Language("mlir");

/// Runs this build, or the one that `FOLDLENS_BINARY` names.
pub fn run(arguments: &[&str], input: &str) -> Output {
    let binary = std::env::var_os("FOLDLENS_BINARY").unwrap_or(BINARY.into());
    output_of(Command::new(binary).args(arguments), input)
}

fn output_of(command: &mut Command, input: &str) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    // A command that refuses its arguments ends without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

impl Language {
    fn output(self, words: &[&str], text: &str) -> String {
        let output = run(&[words, &["--language", self.0]].concat(), text);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)) && errors.is_empty(), "{errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The findings as `check --format json` gives them.
    pub fn check(self, text: &str) -> Vec<Value> {
        serde_json::from_str(&self.output(&["check", "--format", "json", "-"], text)).unwrap()
    }

    pub fn codes(self, text: &str) -> Vec<String> {
        self.check(text).iter().map(|found| found["code"].as_str().unwrap().to_owned()).collect()
    }

    /// One line for each finding, and one for each of its reasons.
    pub fn findings(self, text: &str) -> String {
        let word = |value: &Value, key: &str| value[key].as_str().unwrap().to_owned();
        let mut lines = String::new();
        for found in self.check(text) {
            let (line, column) = (&found["line"], &found["column"]);
            lines +=
                &format!("{line}:{column} {}: {}\n", word(&found, "code"), word(&found, "message"));
            for reason in found["reasons"].as_array().unwrap() {
                lines += &format!("  line {}: {}\n", reason["line"], word(reason, "message"));
            }
        }
        lines
    }

    pub fn fix_unchecked(self, text: &str) -> String {
        self.output(&["fix", "-"], text)
    }

    /// The text after `fix`, which must be settled, and as readable and as valid as before.
    pub fn fix(self, text: &str) -> String {
        let fixed = self.fix_unchecked(text);
        if fixed != text {
            verifier::check_edit(self, text, &fixed);
            assert_eq!(self.fix_unchecked(&fixed), fixed, "a second fix changes more");
            let errors =
                |text| self.check(text).iter().filter(|f| f["severity"] == "error").count();
            assert!(errors(&fixed) <= errors(text), "the fix adds errors:\n{fixed}");
        }
        fixed
    }

    /// The hover at `$0`; empty where there is none.
    pub fn hover(self, fixture: &str) -> String {
        let (before, after) = fixture.split_once("$0").expect("a cursor");
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let place = format!("-:{line}:{column}");
        let output =
            run(&["explain", "--language", self.0, "--", &place], &[before, after].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn facts(self, text: &str) -> Vec<Value> {
        let lines = self.output(&["facts", "-"], text);
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
