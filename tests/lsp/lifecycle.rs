use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::client::{Client, Process, wait_until};
use crate::document::{Document, assert_works};
use crate::support::BINARY;
use crate::{LLVM, MLIR, hard_proofs};

#[test]
fn each_way_to_start_speaks_on_the_standard_streams() {
    for arguments in [&[][..], &["--stdio"], &["serve"]] {
        assert_works(&mut Client::spawn(arguments).initialized(json!({"capabilities": {}})));
    }
}

#[test]
fn a_request_before_initialize_or_after_shutdown_is_refused() {
    let mut client = Client::spawn(&[]);
    assert_eq!(client.refusal("foldlens/status", Value::Null)["code"], -32002);
    let mut client = client.initialized(json!({"capabilities": {}}));
    assert_eq!(client.refusal("initialize", json!({"capabilities": {}}))["code"], -32600);
    client.request("shutdown", Value::Null);
    assert_eq!(client.refusal("foldlens/status", Value::Null)["code"], -32600);
}

#[test]
fn exit_after_shutdown_ends_the_process_while_the_input_is_open() {
    for shutdown in [json!({}), json!({"params": null}), json!({"params": {}})] {
        let mut client = Client::new();
        let mut request = shutdown;
        (request["id"], request["method"]) = (json!("last"), json!("shutdown"));
        client.send(request);
        client.send(json!({"method": "exit"}));
        assert_eq!(client.result(&json!("last")), Value::Null);
        assert_eq!(client.process().wait().code(), Some(0));
    }
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    let mut client = Client::new();
    client.send(json!({"method": "exit"}));
    assert_eq!(client.process().wait().code(), Some(1));
}

#[test]
fn closed_input_ends_the_process_in_the_midst_of_work() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "hard.ll", &hard_proofs(2000));
    client.begin("textDocument/diagnostic", document.params(json!({})));
    client.close_input();
    assert!(client.process().wait().success());
}

#[test]
fn input_from_a_file_is_answered() {
    let body = r#"{"jsonrpc":"2.0","id":7,"method":"initialize","params":{"capabilities":{}}}"#;
    let mut script = tempfile::tempfile().unwrap();
    write!(script, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    script.rewind().unwrap();
    let output = Command::new(BINARY).stdin(script).output().unwrap();
    let mut client = Client::over(std::io::Cursor::new(output.stdout), std::io::sink());
    assert_eq!(client.result(&json!(7))["serverInfo"]["name"], "foldlens");
}

#[cfg(unix)]
#[test]
fn the_process_ends_with_the_editors() {
    let editor = Process(Command::new("cat").stdin(Stdio::piped()).spawn().unwrap());
    let mut client =
        Client::spawn(&[]).initialized(json!({"processId": editor.0.id(), "capabilities": {}}));
    assert_works(&mut client);
    drop(editor);
    assert!(client.process().wait().success());
}

#[test]
fn an_editor_outside_the_container_is_not_taken_for_dead() {
    let params = json!({"processId": i32::MAX, "capabilities": {}});
    assert_works(&mut Client::spawn(&[]).initialized(params));
}

#[cfg(unix)]
#[test]
fn sigterm_ends_the_process_cleanly() {
    let mut client = Client::new();
    client.process().signal(rustix::process::Signal::TERM);
    assert_eq!(client.process().wait().code(), Some(0));
}

#[test]
fn closing_the_documents_empties_the_interning_table() {
    let mut client = Client::new();
    let idle = client.status();
    assert_eq!(idle, json!({"documents": 0, "interned": 0, "clients": 1}));
    let documents = [("a.ll", LLVM), ("a.mlir", MLIR)].map(|(name, text)| {
        let document = Document::open(&mut client, name, text);
        document.pulled(&mut client);
        document
    });
    let busy = client.status();
    assert!(busy["documents"] == 2 && busy["interned"] != 0, "{busy}");
    documents.iter().for_each(|document| document.close(&mut client));
    wait_until("the table is empty", || client.status() == idle);
}

#[test]
fn ever_new_expressions_do_not_pile_up_in_an_open_document() {
    for (name, template) in [
        ("a.mlir", "#m = affine_map<(d0) -> ((d0 * K + 1) floordiv K)>\n"),
        (
            "a.ll",
            "define i1 @f(i32 %x) {\n%r = urem i32 %x, K\n%c = icmp ult i32 %r, K\nret i1 %c\n}\n",
        ),
    ] {
        let mut client = Client::new();
        let mut document = Document::open(&mut client, name, "");
        let mut interned_after = |numbers: std::ops::Range<u32>| {
            for number in numbers {
                let text = template.replace('K', &number.to_string());
                document.send_changes(&mut client, json!([{"text": text}]));
                assert_eq!(document.pulled(&mut client).as_array().unwrap().len(), 1);
            }
            client.status()["interned"].as_u64().unwrap()
        };
        let (early, late) = (interned_after(1000..1003), interned_after(1003..1200));
        assert!(0 < early && late <= 2 * early, "{name}: {early}, then {late}");
    }
}
