use serde_json::{Value, json};

use crate::LLVM;
use crate::client::Client;
use crate::document::{Document, assert_works, each, list};

#[test]
fn malformed_bodies_are_answered_and_survived() {
    let mut client = Client::new();
    let deep = "[".repeat(100_000);
    let bodies: [(&[u8], Value, i32); 10] = [
        (b"{not json", Value::Null, -32700),
        (b"", Value::Null, -32700),
        (b"\xff\xfe", Value::Null, -32700),
        (deep.as_bytes(), Value::Null, -32700),
        (b"[]", Value::Null, -32600),
        (br#"{"jsonrpc":"2.0","id":[],"method":"shutdown"}"#, Value::Null, -32600),
        (br#"{"id":"a","method":"shutdown"}"#, json!("a"), -32600),
        (br#"{"jsonrpc":"2.0","id":"b"}"#, json!("b"), -32600),
        (br#"{"jsonrpc":"2.0","id":"c","method":7}"#, json!("c"), -32600),
        (
            br#"{"jsonrpc":"2.0","id":"d","method":"workspace/symbol","params":7}"#,
            json!("d"),
            -32602,
        ),
    ];
    for (body, id, code) in bodies {
        client.send_body(body);
        assert_eq!(client.response(&id)["error"]["code"], code, "{}", body.escape_ascii());
    }
    assert_works(&mut client);
}

#[test]
fn malformed_headers_are_answered_and_survived() {
    let mut client = Client::new();
    for (bytes, cause) in [
        ("Content-Type: text\r\n\r\n{}", "no valid Content-Length"),
        ("Content-Length: -5\r\n\r\n{}", "no valid Content-Length"),
        ("Content-Length: 99999999999\r\n\r\n{}", "the limit of a message is 2147483648 bytes"),
        ("Content-Length: 99999999999999999999999\r\n\r\n{}", "the limit of a message"),
        ("Content-Length: 3\r\n\r\n{\"cut\": \"short\"}", "EOF while parsing"),
    ] {
        client.send_bytes(bytes.as_bytes());
        let error = client.response(&Value::Null)["error"].take();
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
        assert_eq!(client.status()["documents"], 0);
    }
}

#[test]
fn unknown_requests_are_refused_and_stray_messages_ignored() {
    let mut client = Client::new();
    client.notify("no/suchNotification", json!({}));
    client.notify("$/cancelRequest", json!({"id": 999}));
    client.send(json!({"id": 999, "result": null}));
    client.send(json!({"id": 999, "error": "not an error object"}));
    for method in ["no/suchMethod", "$/noSuchMethod"] {
        assert_eq!(client.refusal(method, json!({}))["code"], -32601);
    }
    assert!(client.unclaimed.is_empty(), "{:?}", client.unclaimed);
}

/// Asks every method that takes a document, at `place`.
fn ask_everything(client: &mut Client, uri: &str, place: &Value) -> Vec<Value> {
    let methods = "hover definition references documentHighlight prepareRename rename completion \
        documentSymbol foldingRange semanticTokens/full semanticTokens/range inlayHint codeAction \
        signatureHelp diagnostic";
    let params = json!({
        "textDocument": {"uri": uri},
        "position": place,
        "range": {"start": place, "end": {"line": 1, "character": 11}},
        "newName": "x",
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
    });
    let ask = |method| {
        let id = client.begin(&format!("textDocument/{method}"), params.clone());
        client.response(&id)
    };
    methods.split(' ').map(ask).collect()
}

#[test]
fn places_that_do_not_exist_fail_no_request() {
    let mut client = Client::new();
    for (name, text) in [("a.ll", LLVM), ("empty.ll", ""), ("mark.mlir", "\u{feff}")] {
        let document = Document::open(&mut client, name, text);
        for (line, character) in [(u32::MAX, u32::MAX), (0, u32::MAX), (1, 11), (0, 0)] {
            let place = json!({"line": line, "character": character});
            for response in ask_everything(&mut client, &document.uri, &place) {
                let is_refused_rename = response["error"]["code"] == -32803;
                assert!(response.get("result").is_some() || is_refused_rename, "{response}");
            }
        }
    }
}

#[test]
fn a_file_that_is_not_open_is_not_read() {
    let file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
    std::fs::write(&file, LLVM).unwrap();
    let uri = format!("file://{}", file.path().display());
    let mut client = Client::new();
    let change = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": []});
    client.notify("textDocument/didChange", change);
    let mut responses = ask_everything(&mut client, &uri, &json!({"line": 0, "character": 12}));
    assert_eq!(responses.pop().unwrap()["result"], json!({"kind": "full", "items": []}));
    assert!(responses.iter().all(|response| response.get("result") == Some(&Value::Null)));
}

#[test]
fn endless_nesting_is_refused_by_name() {
    let nested = |open: &str, close: &str| open.repeat(200_000) + "i8" + &close.repeat(200_000);
    let mut client = Client::new();
    for (name, text) in [
        ("a.mlir", format!("#m = affine_map<(i8) -> ({})>\n", nested("(", ")"))),
        ("b.mlir", nested("\"a.b\"() ({", "}) : () -> ()")),
        ("c.mlir", nested("module {\n", "}\n")),
        ("a.ll", format!("@g = external global {}\n", nested("[1 x ", "]"))),
    ] {
        let document = Document::open(&mut client, name, &text);
        let codes = each(&document.pulled(&mut client), "/code");
        assert!(list(&codes).contains(&json!("limit")), "{name}");
        let outline = document.ask_whole(&mut client, "documentSymbol");
        assert!(outline.is_array(), "{name}");
    }
}

#[test]
fn stray_bytes_and_half_surrogates_keep_the_document_in_step() {
    let mut client = Client::new();
    let mut document = Document::open(&mut client, "a.ll", "/* */ @a = global i8 0\n");
    document.splice(2..2, "??");
    client.send_body(
        b"{\"jsonrpc\":\"2.0\",\"method\":\"textDocument/didChange\",\"params\":{
        \"textDocument\":{\"uri\":\"file:///project/a.ll\",\"version\":2},\"contentChanges\":[{
        \"range\":{\"start\":{\"line\":0,\"character\":2},\"end\":{\"line\":0,\"character\":2}},
        \"text\":\"\xe9\\ud835\"}]}}",
    );
    assert_eq!(document.slice(&document.ask(&mut client, "prepareRename", "@a")), "@a");
}
