use serde_json::{Value, json};

use crate::client::Client;
use crate::document::{Document, PUBLISH, each, lines, list};
use crate::{LLVM, support};

const GUARDED: &str = "define i8 @f(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %inside, label %done
inside:
  %large = icmp ugt i32 %x, 20
  br i1 %large, label %never, label %done
never:
  ret i8 1
done:
  ret i8 0
}
";

#[test]
fn pushed_diagnostics_follow_the_versions_and_go_on_close() {
    let mut client = Client::new();
    let mut document = Document::open(&mut client, "a.ll", LLVM);
    let found = document.pushed(&mut client, &["compare-always-true", "compare-simplifies"]);
    assert_eq!(lines(&found), json!([2, 10]));
    assert_eq!(each(&found, "/severity"), json!([2, 4]));
    assert_eq!(each(&found, "/source"), json!(["foldlens", "foldlens"]));

    document.replace(&mut client, "%x, 7 ; low bits", "\n");
    let found = document.pushed(&mut client, &["syntax", "compare-simplifies"]);
    assert_eq!(lines(&found)[1], 11);

    document.close(&mut client);
    client.take(|message| message["params"] == json!({"uri": document.uri, "diagnostics": []}));
}

#[test]
fn pulled_diagnostics_equal_the_pushed_ones_and_the_command_lines() {
    let shown = json!({"relatedInformation": true});
    let mut client = Client::with(json!({"textDocument": {"publishDiagnostics": shown}}));
    let document = Document::open(&mut client, "a.ll", LLVM);
    let pulled = document.pulled(&mut client);
    client.take(|message| message["params"]["diagnostics"] == pulled);
    let checked = Value::from(support::LLVM.check(LLVM));
    assert_eq!(list(&pulled).len(), 2);
    for field in ["/code", "/message"] {
        let quoted = each(&checked, field).to_string().replace('`', "'");
        assert_eq!(each(&pulled, field).to_string(), quoted);
    }
}

#[test]
fn a_client_that_pulls_gets_no_push_unless_it_insists() {
    for insists in [false, true] {
        let mut client = Client::spawn(&[]).initialized(json!({
            "capabilities": {"textDocument": {"diagnostic": {}}},
            "initializationOptions": {"pushDiagnostics": insists},
        }));
        assert_eq!(client.offered["diagnosticProvider"].is_null(), insists);
        let document = Document::open(&mut client, "a.ll", LLVM);
        assert_eq!(lines(&document.pulled(&mut client)), json!([2, 10]));
        document.close(&mut client);
        client.status();
        assert_eq!(client.has_heard(PUBLISH), insists);
    }
}

#[test]
fn reasons_are_related_information_and_dead_code_is_tagged() {
    let shown = json!({"relatedInformation": true, "tagSupport": {"valueSet": [1]}});
    let mut client = Client::with(json!({"textDocument": {"publishDiagnostics": shown}}));
    let document = Document::open(&mut client, "a.ll", GUARDED);
    let found = document.pushed(&mut client, &["compare-always-false", "dead-block"]);
    assert_eq!(each(&found, "/tags"), json!([null, [1]]));
    let guard = &found[0]["relatedInformation"][0]["location"];
    assert_eq!(guard["uri"], document.uri);
    assert!(document.slice(&guard["range"]).contains("%small"), "{guard}");
}

#[test]
fn an_edit_to_the_source_renews_the_verdict_on_its_target() {
    let mut client = Client::new();
    let mut document = Document::open(&mut client, "a.ll", include_str!("../samples/pair.ll"));
    assert_eq!(lines(&document.pushed(&mut client, &["refinement-fails"])), json!([6]));
    document.replace(&mut client, "mul nsw", "mul nuw");
    document.pushed(&mut client, &[]);
    assert_eq!(
        each(&document.ask_whole(&mut client, "inlayHint"), "/label"),
        json!(["refines @src"])
    );
    document.replace(&mut client, "mul nuw", "mul");
    document.pushed(&mut client, &["refinement-fails"]);
}
