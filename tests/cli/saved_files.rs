//! A file as people really save it gives the same results, and keeps its form through `fix`.

use crate::support::{LLVM, Language, MLIR};

fn alike_however_saved(language: Language, clean: &str) {
    let forms: [fn(&str) -> String; 5] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("  ", "\t\t").replace(" = ", "\t=\t"),
        |text| text.trim_end().to_owned(),
    ];
    let places = |text: &str| -> Vec<_> {
        let fields = ["line", "column", "end_line", "end_column", "code"];
        language.check(text).iter().map(|found| fields.map(|field| found[field].clone())).collect()
    };
    let (expected, fixed, facts) = (places(clean), language.fix(clean), language.facts(clean));
    assert!(!expected.is_empty() && fixed != clean);
    for form in forms {
        let saved = form(clean);
        assert_eq!(places(&saved), expected, "{saved:?}");
        assert_eq!(language.facts(&saved), facts, "{saved:?}");
        // New text is written with spaces.
        assert_eq!(language.fix(&saved).replace('\t', " "), form(&fixed).replace('\t', " "));
    }
}

#[test]
fn llvm() {
    alike_however_saved(LLVM, include_str!("../samples/module.ll"));
}

#[test]
fn mlir() {
    alike_however_saved(MLIR, include_str!("../samples/module.mlir"));
}
