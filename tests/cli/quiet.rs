//! `RUN:` lines and `foldlens: off`.

use crate::folder::Folder;
use crate::support::{LLVM, MLIR};
use crate::{DECIDED, FLAT, NESTED};

#[test]
fn in_a_compilers_test_folds_are_hints() {
    assert_eq!(LLVM.check(&format!("; RUN: opt %s\n{DECIDED}"))[0]["severity"], "hint");
    let in_a_string = format!("@s = global [4 x i8] c\"RUN:\"\n{DECIDED}");
    assert_eq!(LLVM.check(&in_a_string)[0]["severity"], "warning");
}

#[test]
fn a_compilers_test_is_written_only_on_request() {
    let test = |body: &str| format!("// RUN: mlir-opt %s\n{body}");
    let folder = Folder::with(&[("a.mlir", &test(NESTED))]);
    assert_eq!(folder.run("fix a.mlir").out, test(FLAT));
    assert!(folder.run("fix --write a.mlir").errors.contains("a.mlir: skipped"));
    assert_eq!(folder.read("a.mlir"), test(NESTED));
    folder.run("fix --write --include-tests a.mlir");
    assert_eq!(folder.read("a.mlir"), test(FLAT));
}

#[test]
fn a_comment_silences_its_line_only() {
    let silenced = NESTED.replace('\n', " // foldlens: off\n");
    let other = "#n = affine_map<(d0) -> (d0 + 0)>\n";
    let text = format!("{silenced}{other}");
    assert_eq!(MLIR.check(&text).iter().map(|found| &found["line"]).collect::<Vec<_>>(), [2]);
    assert_eq!(MLIR.fix(&text), text.replace("d0 + 0", "d0"));
}

#[test]
fn a_comment_at_the_top_silences_the_file() {
    let text = format!("; Licence.\n\n; foldlens: off\n{DECIDED}");
    assert_eq!((LLVM.check(&text).len(), LLVM.fix(&text)), (0, text));
    assert_eq!(LLVM.check(&format!("@g = global i8 0\n; foldlens: off\n{DECIDED}")).len(), 1);
}
