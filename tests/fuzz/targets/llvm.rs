#![no_main]

use foldlens::fuzzing::{LanguageId, every_feature};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    every_feature(LanguageId::Llvm, &String::from_utf8_lossy(bytes));
});
