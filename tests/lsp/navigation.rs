use serde_json::json;

use crate::client::Client;
use crate::document::{Document, each, lines, list};
use crate::{LLVM, MLIR};

#[test]
fn definition_and_references_respect_scopes() {
    let mut client = Client::new();
    for (name, text, at, all) in [
        ("a.ll", LLVM, "%x, 5", &[5, 7][..]),
        ("a.ll", LLVM, "@first(i32 0)", &[0, 11]),
        ("a.ll", LLVM, "%sum, 12", &[7, 10]),
        ("a.mlir", MLIR, "#even(", &[0, 3]),
        ("a.mlir", MLIR, "%x :", &[3, 4]),
    ] {
        let document = Document::open(&mut client, name, text);
        let definition = document.ask(&mut client, "definition", at);
        assert_eq!(definition["uri"], document.uri);
        assert_eq!(definition["range"]["start"]["line"], all[0], "{at}");
        for (is_included, expected) in [(true, all), (false, &all[1..])] {
            let params = document.at(at, json!({"context": {"includeDeclaration": is_included}}));
            let found = client.request("textDocument/references", params);
            assert_eq!(lines(&found), json!(expected), "{at}");
        }
    }
}

#[test]
fn highlights_tell_the_definition_from_the_uses() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    let found = document.ask(&mut client, "documentHighlight", "%done");
    assert_eq!((lines(&found), each(&found, "/kind")), (json!([8, 9]), json!([2, 3])));
}

#[test]
fn rename_keeps_to_the_scope_and_quotes_where_needed() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    assert_eq!(document.slice(&document.ask(&mut client, "prepareRename", "%x, 7")), "%x");
    let params = document.at("%x, 7", json!({"newName": "a b"}));
    let edit = client.request("textDocument/rename", params);
    assert_eq!(document.edited(&edit), LLVM.replacen("%x", "%\"a b\"", 2));
}

#[test]
fn a_refused_rename_says_why() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    for (method, at, why) in [
        ("textDocument/rename", "%sum =", "'%same' is already a name in this scope"),
        ("textDocument/prepareRename", "icmp", "there is no name here"),
    ] {
        let error = client.refusal(method, document.at(at, json!({"newName": "same"})));
        assert_eq!(error, json!({"code": -32803, "message": why}));
    }
}

#[test]
fn completion_replaces_what_is_typed_by_a_name_in_scope() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", &LLVM.replace("%sum, 12", "%, 12"));
    let found = document.ask(&mut client, "completion", "%, 12");
    let labels = each(&found["items"], "/label");
    let offers = |name: &str| list(&labels).contains(&json!(name));
    assert!(offers("%sum") && !offers("%small") && !offers("@first"), "{labels}");
    assert_eq!(document.slice(&found["items"][0]["textEdit"]["range"]), "%");
    assert_eq!(found["isIncomplete"], false);
}

#[test]
fn of_very_many_names_those_that_fit_are_offered() {
    let globals: String = (0..3000).map(|index| format!("@g{index} = global i8 0\n")).collect();
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", &(globals + "@p = global ptr @g2999\n"));
    let params = document.params(json!({"position": document.position(document.text.len() - 1)}));
    let found = client.request("textDocument/completion", params);
    assert_eq!(each(&found["items"], "/label"), json!(["@g2999"]));
    assert_eq!(found["isIncomplete"], true);
}

#[test]
fn rename_keeps_mlir_lists_of_predecessors_true() {
    let text = |name: &str| {
        format!(
            "func.func @f() {{\n  cf.br ^{name}\n^{name}:  // 2 preds: ^bb0, ^{name}\n  \"my.op\"() ({{
    cf.br ^bb1\n  ^bb1:  // 2 preds: ^bb0, ^bb1\n    cf.br ^bb1\n  }}) : () -> ()
  \"my.br\"()[^{name}, ^bb10] : () -> () // pred: ^bb1\n^bb10:  // pred: ^{name}\n  cf.br ^bb11
^bb11:  // pred: ^bb10\n  return\n}}\n"
        )
    };
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.mlir", &text("bb1"));
    let edit =
        client.request("textDocument/rename", document.at("^bb1", json!({"newName": "top"})));
    assert_eq!(document.edited(&edit), text("top"));
}

#[test]
fn rename_keeps_the_lists_of_predecessors_true() {
    let text = |[first, second]: [&str; 2]| {
        format!(
            "define void @f() {{\n  br label %{first}\n{first}: ; preds = %0\n  br label %{second} ; after %1
{second}: ; preds = %{second}, %{first}\n  br label %{second}\n}}\n"
        )
    };
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", &text(["1", "2"]));
    let edit = client.request("textDocument/rename", document.at("%1", json!({"newName": "top"})));
    assert_eq!(document.edited(&edit), text(["top", "1"]));
}

#[test]
fn a_number_that_becomes_a_name_does_not_run_into_a_minus_sign() {
    let text = |name: &str, subscript: &str| {
        format!(
            "func.func @f({name}: index, %A: memref<?xf32>) {{
  %v = affine.load %A[{subscript}] : memref<?xf32>\n  return\n}}\n"
        )
    };
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.mlir", &text("%1", "%1-1"));
    let edit = client.request("textDocument/rename", document.at("%1", json!({"newName": "n"})));
    assert_eq!(document.edited(&edit), text("%n", "%n -1"));
}
