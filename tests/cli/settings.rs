//! `--index-bits` and `--settings`.

use crate::folder::Folder;

/// Always true at 64 bits. At 32 the top bit is the sign.
const WIDE: &str = "\
func.func @f(%x: i32) -> i1 {
  %zero = arith.constant 0 : index
  %i = arith.index_castui %x : i32 to index
  %c = arith.cmpi sge, %i, %zero : index
  return %c : i1
}
";

/// Always true at 32 bits, where the casts lose nothing.
const NARROW: &str = "\
func.func @f(%i: index) -> i1 {
  %x = arith.index_cast %i : index to i32
  %j = arith.index_cast %x : i32 to index
  %c = arith.cmpi eq, %i, %j : index
  return %c : i1
}
";

fn is_decided(folder: &Folder, words: &str) -> bool {
    let ran = folder.run(&format!("check {words}"));
    assert_eq!(ran.errors, "");
    ran.out.contains("compare-always-true")
}

#[test]
fn a_result_may_rest_on_the_width_that_is_set() {
    let folder = Folder::with(&[("wide.mlir", WIDE), ("narrow.mlir", NARROW)]);
    let decided = |flag: &str| {
        ["wide", "narrow"].map(|name| is_decided(&folder, &format!("{flag}{name}.mlir")))
    };
    assert_eq!(decided(""), [false, false]);
    assert_eq!(decided("--index-bits 64 "), [true, false]);
    assert_eq!(decided("--index-bits 32 "), [false, true]);
    assert!(folder.run("fix --index-bits 64 wide.mlir").out.contains("arith.constant true"));
    assert_eq!(folder.run("check --index-bits 16 wide.mlir").status, 2);
}

#[test]
fn the_file_holds_the_editors_json_and_flags_are_laid_over_it() {
    for json in [
        r#"{"indexBits": 64}"#,
        r#"{"foldlens": {"indexBits": 64, "path": "/bin/foldlens"}}"#,
        "\u{feff}{\"editor.tabSize\": 2,\r\n\"foldlens.indexBits\": 64}",
    ] {
        let folder = Folder::with(&[("a.mlir", WIDE), ("s.json", json)]);
        assert!(is_decided(&folder, "--settings s.json a.mlir"), "{json}");
        assert!(!is_decided(&folder, "--settings s.json --index-bits 32 a.mlir"), "{json}");
    }
    let json = r#"{"foldlens.indexBits": 64, "foldlens.severity.compare-always-true": "off"}"#;
    let folder = Folder::with(&[("a.mlir", WIDE), ("s.json", json)]);
    assert!(!is_decided(&folder, "--settings s.json a.mlir"));
    assert!(is_decided(&folder, "--settings s.json --severity compare-always-true=hint a.mlir"));
}

#[test]
fn a_bad_file_stops_the_command_and_names_the_cause() {
    for (json, cause) in [
        ("{\n\"budget\": }", "not JSON: expected value at line 2"),
        ("[]", "must be a JSON object"),
        (r#"{"indexBits": 16}"#, "`indexBits` must be 32, 64 or null"),
        (r#"{"index_bits": 64}"#, "`index_bits` is no setting; did you mean `indexBits`?"),
        (r#"{"severity": {"typo": "off"}}"#, "`typo` is no diagnostic code"),
    ] {
        let folder = Folder::with(&[("a.mlir", WIDE), ("s.json", json)]);
        let ran = folder.run("check --settings s.json a.mlir");
        assert!(ran.errors.contains("s.json: ") && ran.errors.contains(cause), "{}", ran.errors);
        assert_eq!((ran.status, ran.out.as_str()), (2, ""));
    }
    let ran = Folder::with(&[("a.mlir", WIDE)]).run("check --settings none.json a.mlir");
    assert!(ran.status == 2 && ran.errors.contains("none.json"));
}

#[test]
fn tritons_files_are_mlir() {
    let folder = Folder::with(&[("k/a.ttir", WIDE), ("k/b.ttgir", WIDE), ("k/c.ptx", WIDE)]);
    let out = folder.run("check --index-bits 64 k").out;
    assert_eq!(["a.ttir", "b.ttgir", "c.ptx"].map(|name| out.contains(name)), [true, true, false]);
}
