use serde_json::json;

use crate::client::Client;
use crate::document::{Document, each, lines};

fn dump(pass: &str, result: u8) -> String {
    let function = format!("define i8 @_Z3getv() {{\n  ret i8 {result}\n}}\n");
    format!("; *** IR Dump After {pass} on _Z3getv ***\n{function}\n")
}

#[test]
fn the_outline_and_the_folds_of_a_log_go_by_pass() {
    let nests = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    let mut client = Client::with(json!({"textDocument": nests}));
    let log = [dump("A", 1), dump("B", 1), dump("C", 2)].concat();
    let document = Document::open_as(&mut client, "file:///a.log", "log", &log);
    let outline = document.ask_whole(&mut client, "documentSymbol");
    assert_eq!(outline[1]["name"], "after B on get()");
    assert_eq!(each(&outline, "/detail"), json!(["first dump", "unchanged", "changed"]));
    assert_eq!(each(&outline, "/children/0/name"), json!(["get()", "get()", "get()"]));
    let folds = document.ask_whole(&mut client, "foldingRange");
    assert_eq!(each(&folds, "/startLine"), json!([0, 1, 5, 6, 10, 11]));
    let found = client.request("workspace/symbol", json!({"query": "_Z3get"}));
    assert_eq!(each(&found, "/name"), json!(["get()", "get()", "get()"]));
}

const WITH_LINES: &str = r#"define void @f() {
  ret void, !dbg !3
}
!1 = !DIFile(filename: "a b#.c", directory: "/src")
!2 = distinct !DISubprogram(name: "f", file: !1, line: 3)
!3 = !DILocation(line: 5, column: 9, scope: !2)
"#;

#[test]
fn a_debug_location_leads_to_its_source_line() {
    let mut client = Client::new();
    let mut document = Document::open_as(&mut client, "file:///build/a.ll", "llvm", WITH_LINES);
    let source = document.ask(&mut client, "definition", "!dbg");
    assert_eq!(source["uri"], "file:///src/a%20b%23.c");
    assert_eq!(source["range"]["start"], json!({"line": 4, "character": 8}));
    assert_eq!(document.ask(&mut client, "definition", "!3 ="), source);
    let both = document.ask(&mut client, "definition", "!3\n");
    assert_eq!(each(&both, "/uri"), json!([source["uri"], document.uri]));
    assert_eq!(document.ask(&mut client, "definition", "!2)")["uri"], document.uri);

    document.replace(&mut client, "/src", "../lib");
    document.replace(&mut client, "line: 5", "line: 7");
    let moved = document.ask(&mut client, "definition", "!dbg");
    assert_eq!(moved["uri"], "file:///lib/a%20b%23.c");
    assert_eq!(moved["range"]["start"]["line"], 6);
}

#[test]
fn a_location_without_a_line_or_a_local_file_leads_nowhere() {
    let mut client = Client::new();
    for (old, new) in [("line: 5", "line: 0"), ("a b#.c", "<stdin>"), ("/src", "//share")] {
        let document = Document::open(&mut client, "a.ll", &WITH_LINES.replace(old, new));
        assert_eq!(document.ask(&mut client, "definition", "!dbg"), json!(null), "{new}");
    }
}

#[test]
fn an_mlir_location_leads_to_its_source_line() {
    let mut client = Client::new();
    let text = "func.func private @f() loc(#a)\n#a = loc(callsite(\"k.py\":3:1 at \"m.py\":9:9))\n";
    let document = Document::open_as(&mut client, "file:///build/a.mlir", "mlir", text);
    let source = document.ask(&mut client, "definition", "loc(#a");
    assert_eq!(source["uri"], "file:///build/k.py");
    assert_eq!(source["range"]["start"], json!({"line": 2, "character": 0}));
    let both = document.ask(&mut client, "definition", "#a)");
    assert_eq!(each(&both, "/uri"), json!([source["uri"], document.uri]));
}

#[test]
fn an_edit_to_one_of_two_equal_dumps_leaves_the_other_alone() {
    let mut client = Client::new();
    let dump = "; *** IR Dump After A on f ***\ndefine i1 @f(i8 %x) {\n  %c = icmp ule i8 %x, -1\n  ret i1 %c\n}\n";
    let mut document = Document::open(&mut client, "a.ll", &dump.repeat(3));
    assert_eq!(lines(&document.pulled(&mut client)), json!([2, 7, 12]));
    document.replace(&mut client, "ule i8 %x, -1", "ult i8 %x, 7");
    assert_eq!(lines(&document.pulled(&mut client)), json!([7, 12]));
}

#[test]
fn a_name_that_may_be_used_beyond_a_banner_is_not_renamed() {
    let mut client = Client::new();
    let before = |name: &str| format!("@{name} = global ptr @_Z3getv\n{}", dump("A", 0));
    let rename = json!({"newName": "new"});
    let one_module = Document::open(&mut client, "a.ll", &before("user"));
    let error = client.refusal("textDocument/rename", one_module.at("@_Z3getv()", rename.clone()));
    assert!(error["message"].as_str().unwrap().contains("beyond a banner"), "{error}");
    let log = Document::open(&mut client, "b.ll", &before("_Z3getv"));
    let edit = client.request("textDocument/rename", log.at("@_Z3getv()", rename));
    assert_eq!(log.edited(&edit), before("_Z3getv").replace("@_Z3getv()", "@new()"));
}
