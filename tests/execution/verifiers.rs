//! Tests that need `llvm-as-22` and `mlir-opt-22`. `.ci/run` installs those, and runs these.

use std::fs;
use std::panic::catch_unwind;

use crate::support::{LLVM, MLIR, verifier};

#[test]
#[ignore = "needs LLVM 22"]
fn each_sample_verifies_after_fix() {
    let mut changed = 0;
    for folder in ["tests/samples", "editors/samples"] {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let Some(language) = verifier::language_of(&path.to_string_lossy()) else { continue };
            let text = fs::read_to_string(&path).unwrap();
            let fixed = language.fix(&text);
            changed += usize::from(fixed != text);
            assert!(verifier::stays_valid(language, &text, &fixed), "{}", path.display());
        }
    }
    assert!(changed > 0);
}

#[test]
#[ignore = "needs LLVM 22"]
fn an_edit_that_breaks_a_valid_text_is_noticed() {
    // Each edit parses, so that only the verifier proper can refuse it.
    for (language, valid, from, to) in [
        (LLVM, "define i8 @f(i8 %x) {\n%y = add i8 %x, 1\nret i8 %y\n}", "%x, 1", "%y, 1"),
        (MLIR, "func.func @f(%x: i8, %y: i1) -> i8 { return %x : i8 }", "%x : i8", "%y : i1"),
    ] {
        let broken = valid.replace(from, to);
        assert!(verifier::stays_valid(language, valid, valid));
        assert!(!verifier::stays_valid(language, &broken, &broken));
        assert!(catch_unwind(|| verifier::stays_valid(language, valid, &broken)).is_err());
    }
}
