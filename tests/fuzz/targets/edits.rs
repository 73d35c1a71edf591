#![no_main]

use foldlens::fuzzing::{LanguageId, edits};

const SAMPLES: [(LanguageId, &str); 2] = [
    (LanguageId::Llvm, include_str!("../../samples/module.ll")),
    (LanguageId::Mlir, include_str!("../../samples/module.mlir")),
];

libfuzzer_sys::fuzz_target!(|input: (bool, Vec<(u16, u8, &str)>)| {
    let (language, text) = SAMPLES[usize::from(input.0)];
    edits(language, text, &input.1);
});
