use serde_json::json;

use crate::client::Client;
use crate::document::{Document, each};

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
