//! The quick, seeded version of `tests/fuzz`.

use fastrand::Rng;

use crate::analysis::{LanguageId, exercise};

const LLVM: &str = include_str!("../../../tests/samples/module.ll");
const MLIR: &str = include_str!("../../../tests/samples/module.mlir");

const KEYSTROKES: [&str; 20] = [
    "",
    "",
    "{",
    "}",
    "(",
    ")",
    "<",
    "[",
    "\"",
    "\n",
    "\r\n",
    "\r",
    "𝛼",
    "%",
    "1",
    "-",
    "/*",
    ";",
    "//",
    "\n// -----\n",
];

/// Keystrokes, and pieces of the text pasted elsewhere.
fn damage<'a>(rng: &mut Rng, text: &'a str, count: usize) -> Vec<(u16, u8, &'a str)> {
    let edit = |_| {
        let start = text.floor_char_boundary(rng.usize(..text.len()));
        let pasted = &text[start..text.floor_char_boundary(start + rng.usize(..80))];
        let new = if rng.u8(..4) == 0 { pasted } else { KEYSTROKES[rng.usize(..KEYSTROKES.len())] };
        (rng.u16(..), [0, 0, 1, rng.u8(..40)][rng.usize(..4)], new)
    };
    (0..count).map(edit).collect()
}

fn survives_damage(language: LanguageId, text: &str) {
    exercise::every_feature(language, text);
    for seed in 0..60 {
        let edits = damage(&mut Rng::with_seed(seed), text, 1 + seed as usize % 8);
        exercise::every_feature(language, &exercise::edits(language, text, &edits));
    }
}

#[test]
fn edited_llvm_equals_a_fresh_start_and_every_feature_works() {
    survives_damage(LanguageId::Llvm, LLVM);
}

#[test]
fn edited_mlir_equals_a_fresh_start_and_every_feature_works() {
    survives_damage(LanguageId::Mlir, MLIR);
}
