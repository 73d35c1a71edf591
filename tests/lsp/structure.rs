use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Client;
use crate::document::{Document, each, list};
use crate::{LLVM, MLIR};

const MODULE: &str = "module @outer {
  func.func @inner(%c: i1) {
    scf.if %c {
      \"a.b\"() : () -> ()
    } else {
      \"a.c\"() : () -> ()
    }
    return
  }
}
";

#[test]
fn the_outline_is_nested_only_for_a_client_that_can_nest() {
    let nests = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    let mut client = Client::with(json!({"textDocument": nests}));
    let document = Document::open(&mut client, "a.mlir", MODULE);
    let outline = document.ask_whole(&mut client, "documentSymbol");
    assert_eq!(each(&outline, "/children/0/kind"), json!([12]));
    assert_eq!(document.slice(&outline[0]["range"]), MODULE.trim_end());
    assert_eq!(document.slice(&outline[0]["children"][0]["selectionRange"]), "@inner");

    let mut client = Client::new();
    let outline =
        Document::open(&mut client, "a.mlir", MODULE).ask_whole(&mut client, "documentSymbol");
    assert_eq!(each(&outline, "/name"), json!(["@outer", "@inner"]));
    assert_eq!(each(&outline, "/containerName"), json!([null, "@outer"]));
}

#[test]
fn workspace_symbols_come_from_the_open_documents() {
    let mut client = Client::new();
    let [llvm, mlir] = [("a.ll", LLVM), ("b.mlir", MLIR)]
        .map(|(name, text)| Document::open(&mut client, name, text));
    let search = |client: &mut Client| {
        each(&client.request("workspace/symbol", json!({"query": "FRst"})), "/location/uri")
    };
    assert_eq!(search(&mut client), json!([llvm.uri, mlir.uri]));
    llvm.close(&mut client);
    assert_eq!(search(&mut client), json!([mlir.uri]));
}

#[test]
fn folds_leave_the_closing_brace_in_sight() {
    let mut client = Client::new();
    let folds =
        Document::open(&mut client, "a.mlir", MODULE).ask_whole(&mut client, "foldingRange");
    assert_eq!(each(&folds, "/startLine"), json!([0, 1, 2, 4]));
    assert_eq!(each(&folds, "/endLine"), json!([8, 7, 3, 5]));
}

/// Each token's type and text, a line of them for each line of the document.
fn decoded(client: &Client, document: &Document, tokens: &Value) -> String {
    let types = &client.offered["semanticTokensProvider"]["legend"]["tokenTypes"];
    let numbers: Vec<usize> = serde_json::from_value(tokens["data"].clone()).unwrap();
    let (mut line, mut column, mut shown) = (0, 0, String::new());
    for &[down, across, length, kind, _] in numbers.as_chunks().0 {
        (line, column) = (line + down, if down == 0 { column + across } else { across });
        let place = |character| json!({"line": line, "character": character});
        let text = document.slice(&json!({"start": place(column), "end": place(column + length)}));
        let gap = if down == 0 { ' ' } else { '\n' };
        shown += &format!("{gap}{}({text})", types[kind].as_str().unwrap());
    }
    shown.trim_start().to_owned() + "\n"
}

#[test]
fn semantic_tokens_are_cut_at_line_ends_and_measured_in_the_encoding() {
    let text = "/* 𝛼\r\n\r\n é */ define i8 @\"𝛼\"(i8 %x) {\r\n  ret i8 %x\r\n}\r\n";
    let shown = ["utf-8", "utf-16"].map(|encoding| {
        let mut client = Client::with(json!({"general": {"positionEncodings": [encoding]}}));
        let document = Document::open(&mut client, "a.ll", text);
        let tokens = document.ask_whole(&mut client, "semanticTokens/full");
        decoded(&client, &document, &tokens)
    });
    assert_eq!(shown[0], shown[1]);
    expect![[r#"
        comment(/* 𝛼)
        comment( é */) keyword(define) type(i8) function(@"𝛼") type(i8) parameter(%x)
        keyword(ret) type(i8) parameter(%x)
    "#]]
    .assert_eq(&shown[0]);
}

#[test]
fn a_range_gets_only_its_tokens() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    let params = document.params(json!({"range": document.range(document.find("br label %done"))}));
    let tokens = client.request("textDocument/semanticTokens/range", params);
    assert_eq!(decoded(&client, &document, &tokens), "keyword(br) type(label) label(%done)\n");
}

#[test]
fn inlay_hints_stand_in_the_range_that_is_asked_for() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    let hints = document.ask_whole(&mut client, "inlayHint");
    assert_eq!(hints[0]["position"], document.position(document.find(", 8").end));
    assert!(hints[0]["label"].as_str().unwrap().contains("true"), "{hints}");
    let params = document.params(json!({"range": document.range(document.find("%small\n}"))}));
    assert!(list(&client.request("textDocument/inlayHint", params)).is_empty());
}
