//! What comes before what. Each test keeps an analysis running that it could never wait for.

use serde_json::{Value, json};

use crate::client::{Client, wait_until};
use crate::document::{Document, each, lines};
use crate::{LLVM, hard_proofs};

/// A document whose analysis takes minutes, with some easy functions at its end.
fn open_endless(client: &mut Client) -> Document {
    client.configure(json!({"budget": 1000}));
    Document::open(client, "hard%20one.ll", &(hard_proofs(500) + LLVM))
}

fn begin_pull(client: &mut Client, document: &Document) -> Value {
    client.begin("textDocument/diagnostic", document.params(json!({})))
}

#[test]
fn hard_proofs_hold_up_neither_requests_nor_other_documents() {
    let mut client = Client::new();
    let hard = open_endless(&mut client);
    let pull = begin_pull(&mut client, &hard);
    let easy = Document::open(&mut client, "easy.ll", LLVM);
    easy.pushed(&mut client, &["compare-always-true", "compare-simplifies"]);
    assert!(hard.hover(&mut client, "icmp ult").contains("true"));
    assert!(client.unclaimed.iter().all(|message| message["id"] != pull));
}

#[test]
fn cheap_findings_are_published_first() {
    let mut client = Client::new();
    // Few proofs, so that the draft is quick, and each of them endless.
    client.configure(json!({"budget": 100_000}));
    let text = hard_proofs(20).replacen("ret i1 %e", "ret i1 ,", 1) + LLVM;
    let hard = Document::open(&mut client, "hard.ll", &text);
    let pull = begin_pull(&mut client, &hard);
    hard.pushed(&mut client, &["syntax", "compare-always-true", "compare-simplifies"]);
    assert!(client.unclaimed.iter().all(|message| message["id"] != pull));
}

#[test]
fn a_cancelled_request_is_answered_behind_many_slow_ones() {
    let mut client = Client::new();
    let hard = open_endless(&mut client);
    let pulls: Vec<_> = (0..10).map(|_| begin_pull(&mut client, &hard)).collect();
    for id in pulls {
        client.notify("$/cancelRequest", json!({"id": id}));
        assert_eq!(client.response(&id)["error"]["code"], -32800);
    }
}

#[test]
fn an_edit_cancels_stale_work() {
    let mut client = Client::new();
    let mut hard = open_endless(&mut client);
    let pull = begin_pull(&mut client, &hard);
    let hints = client.begin("textDocument/inlayHint", hard.params(json!({"range": hard.whole()})));
    hard.send_changes(&mut client, json!([{"text": LLVM}]));
    let error = client.response(&pull)["error"].take();
    assert_eq!(
        (&error["code"], &error["data"]),
        (&json!(-32802), &json!({"retriggerRequest": true}))
    );
    assert_eq!(client.response(&hints)["error"]["code"], -32801);
    let found = hard.pushed(&mut client, &["compare-always-true", "compare-simplifies"]);
    assert_eq!(lines(&found), json!([2, 10]));

    // Work that still ran would hold terms.
    hard.close(&mut client);
    wait_until("the proofs stop", || client.status()["interned"] == 0);
}

#[test]
fn closing_a_document_stops_a_proof_midway() {
    let mut client = Client::new();
    client.configure(json!({"budget": 100_000}));
    let hard = Document::open(&mut client, "hard.ll", &(hard_proofs(1) + LLVM));
    hard.pushed(&mut client, &["compare-always-true", "compare-simplifies"]);
    hard.close(&mut client);
    wait_until("the proof stops", || client.status()["interned"] == 0);
}

#[test]
fn a_long_analysis_reports_progress_until_it_ends() {
    let mut client = Client::with(json!({"window": {"workDoneProgress": true}}));
    let hard = open_endless(&mut client);
    let token =
        client.answer("window/workDoneProgress/create", Value::Null)["params"]["token"].take();
    let begin = client.call("$/progress")["params"].take();
    assert_eq!(begin["value"]["title"], "Analysing hard one.ll");
    hard.close(&mut client);
    let end = client.take(|message| message["params"]["value"]["kind"] == "end")["params"].take();
    assert_eq!(each(&json!([begin, end]), "/token"), json!([token, token]));
}

#[test]
fn a_late_answer_to_the_servers_request_does_no_harm() {
    let mut client = Client::with(json!({"window": {"workDoneProgress": true}}));
    let hard = open_endless(&mut client);
    let create = client.call("window/workDoneProgress/create");
    hard.close(&mut client);
    assert_eq!(client.status()["documents"], 0);
    client.send(json!({"id": create["id"], "result": null}));
    client.take(|message| message["params"]["value"]["kind"] == "end");
}
