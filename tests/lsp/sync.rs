use serde_json::{Value, json};

use crate::client::Client;
use crate::document::{Document, each};
use crate::{LLVM, MLIR};

fn client_offering(encodings: &[&str]) -> Client {
    Client::with(json!({"general": {"positionEncodings": encodings}}))
}

#[test]
fn utf8_is_chosen_only_when_it_is_offered() {
    for (offered, chosen) in [(&["utf-16", "utf-8"][..], "utf-8"), (&["utf-32"], "utf-16")] {
        let mut client = client_offering(offered);
        assert_eq!(client.offered["positionEncoding"], chosen);
        let document = Document::open(&mut client, "a.ll", LLVM);
        let name = document.ask(&mut client, "prepareRename", "%\"größe 𝛼\",");
        assert_eq!(document.span(&name).end, document.find(", 8").start);
    }
}

#[test]
fn a_request_sees_the_edits_before_it_and_none_after() {
    let mut client = Client::new();
    let mut document = Document::open(&mut client, "a.mlir", "#m = affine_map<(i) -> (i + i)>\n");
    let hovers: Vec<_> = (3..100)
        .map(|count| {
            document.replace(&mut client, ")>", " + i)>");
            (count, client.begin("textDocument/hover", document.at("affine_map", json!({}))))
        })
        .collect();
    for (count, id) in hovers {
        let hover = client.result(&id).to_string();
        assert!(hover.contains(&format!("(i * {count})")), "{hover}");
    }
}

#[test]
fn after_random_edits_the_answers_equal_a_fresh_documents() {
    let mut rng = fastrand::Rng::with_seed(6);
    for (encoding, name, text) in [("utf-16", "a.ll", LLVM), ("utf-8", "a.mlir", MLIR)] {
        let [mut client, mut other] = [(); 2].map(|()| client_offering(&[encoding]));
        let mut document = Document::open(&mut client, name, &text.repeat(2));
        for _ in 0..40 {
            let changes = (0..rng.usize(1..4)).map(|_| {
                let start = document.text.floor_char_boundary(rng.usize(..=document.text.len()));
                let end = document.text.floor_char_boundary(start + rng.usize(..6));
                document.splice(start..end, ["", "𝛼", "\n", "}", "1", " "][rng.usize(..6)])
            });
            let changes = changes.collect();
            document.send_changes(&mut client, changes);
            let fresh = Document::open(&mut other, name, &document.text);
            for method in ["diagnostic", "semanticTokens/full"] {
                let expected = fresh.ask_whole(&mut other, method);
                assert_eq!(document.ask_whole(&mut client, method), expected, "{}", fresh.text);
            }
        }
    }
}

#[test]
fn whole_texts_and_ranges_that_do_not_exist_are_applied() {
    let mut client = Client::new();
    let mut document = Document::open(&mut client, "a.ll", LLVM);
    let (near, far) = (json!({"line": 0, "character": 99}), json!({"line": 99, "character": 0}));
    let changes = json!([
        {"text": "@a = global i8 0\n@b = global i8 0\n"},
        {"range": {"start": far, "end": near}, "text": "\n@c = global i8 0"},
    ]);
    document.send_changes(&mut client, changes);
    let outline = document.ask_whole(&mut client, "documentSymbol");
    assert_eq!(each(&outline, "/name"), json!(["@a", "@c"]));
}

#[test]
fn the_language_comes_from_the_id_and_else_from_the_extension() {
    let mut client = Client::new();
    for (uri, language, text, is_read) in [
        ("untitled:1", "mlir", MLIR, true),
        ("file:///a.mlir", "llvm", LLVM, true),
        ("file:///b.ll", "lifelines", LLVM, true),
        ("file:///c.txt", "plaintext", LLVM, false),
    ] {
        let document = Document::open_as(&mut client, uri, language, text);
        let name = document.ask(&mut client, "prepareRename", "@first");
        assert_eq!(name != Value::Null, is_read, "{uri}");
    }
    assert_eq!(client.status()["documents"], 3);
}
