//! Clients that are newer, older or plainer than the server expects.

use serde_json::json;

use crate::client::Client;
use crate::document::{Document, assert_works, each};

const MISTYPED: &str = "define i8 @f(i16 %\"a`b\") {\n  %r = dad i8 1, 2\n  ret i8 %\"a`b\"\n}\n";

#[test]
fn initialize_accepts_values_that_it_does_not_know() {
    let mut client = Client::spawn(&[]).initialized(json!({
        "rootUri": "",
        "trace": "compact",
        "workspaceFolders": [{"uri": "", "name": ""}],
        "capabilities": {
            "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
            "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}},
        },
    }));
    assert_works(&mut client);
    let document = Document::open(&mut client, "a.ll", crate::LLVM);
    assert_eq!(document.ask(&mut client, "hover", "icmp ult")["contents"]["kind"], "markdown");
}

#[test]
fn a_uri_goes_back_as_it_came() {
    let resolves = json!({"resolveSupport": {"properties": ["edit"]}});
    let mut client = Client::with(json!({"textDocument": {"codeAction": resolves}}));
    let uris = [
        "file:///my dir/größe.ll",
        "file:///my%20dir/gr%C3%B6%C3%9Fe.ll",
        "file://localhost/a/../b.ll",
        "FILE:/c%3a/\"d\".ll?e f",
        "file:///C:\\a\\b.ll",
        "no scheme.ll",
    ];
    for uri in uris {
        let document = Document::open_as(&mut client, uri, "", crate::LLVM);
        document.pushed(&mut client, &["compare-always-true", "compare-simplifies"]);
        assert_eq!(document.ask(&mut client, "definition", "%sum, 12")["uri"], uri);
        let asked = json!({"range": document.whole(), "context": {"diagnostics": []}});
        let offered = client.request("textDocument/codeAction", document.params(asked));
        let resolved = client.request("codeAction/resolve", offered[2].clone());
        assert!(document.edited(&resolved["edit"]).contains("ret i1 true"));
    }
    assert_eq!(client.status()["documents"], uris.len());
}

#[test]
fn a_plain_client_gets_reasons_in_the_message_and_no_backticks_but_its_own() {
    let mut client = Client::new();
    assert_eq!(client.offered["renameProvider"], true);
    let document = Document::open(&mut client, "a.ll", MISTYPED);
    let found = document.pulled(&mut client);
    let messages = json!([
        "'dad' is not a known instruction; did you mean 'add'?",
        "expected a value of type 'i8', but '%\"a`b\"' is 'i16'\nline 1: '%\"a`b\"' is defined here\n\
         line 1: '@f' is not analysed while it has this error",
    ]);
    assert_eq!(each(&found, "/message"), messages);
    assert_eq!(each(&found, "/relatedInformation"), json!([null, null]));
    let asked = json!({"range": document.whole(), "context": {"diagnostics": []}});
    let offered = client.request("textDocument/codeAction", document.params(asked));
    assert_eq!(each(&offered, "/title"), json!(["Change to 'add'"]));
    assert_eq!(each(&offered, "/isPreferred"), json!([null]));
}

#[test]
fn only_a_client_that_fades_text_gets_the_tag() {
    let text = "define void @f(i8 %x) {\n  %c = icmp ule i8 %x, -1\n  br i1 %c, label %a, label %b\na:\n  ret void\nb:\n  ret void\n}\n";
    for (known, tags) in [(json!([1, 2]), json!([1])), (json!([2]), json!(null))] {
        let diagnostics = json!({"tagSupport": {"valueSet": known}});
        let mut client = Client::with(json!({"textDocument": {"publishDiagnostics": diagnostics}}));
        let found = Document::open(&mut client, "a.ll", text).pulled(&mut client);
        assert_eq!((&found[1]["code"], &found[1]["tags"]), (&json!("dead-block"), &tags));
    }
}

#[test]
fn a_client_without_action_literals_gets_a_command_that_applies_the_edit() {
    let mut client = Client::with_only(json!({"workspace": {"applyEdit": true}}));
    assert_eq!(client.offered["codeActionProvider"], true);
    let mut document = Document::open_as(&mut client, "file:///my dir/a.ll", "llvm", MISTYPED);
    let asked = document.params(json!({"range": document.whole(), "context": {"diagnostics": []}}));
    let offered = client.request("textDocument/codeAction", asked.clone());
    assert_eq!(each(&offered, "/command"), json!(["foldlens.applyEdit"]));
    client.request("workspace/executeCommand", offered[0].clone());
    let sent = client.answer("workspace/applyEdit", json!({"applied": true}));
    assert_eq!(document.edited(&sent["params"]["edit"]), MISTYPED.replace("dad", "add"));
    document.replace(&mut client, "%r", "%result");
    assert_eq!(client.refusal("workspace/executeCommand", offered[0].clone())["code"], -32801);

    let mut unable = Client::with_only(json!({}));
    Document::open_as(&mut unable, &document.uri, "llvm", MISTYPED);
    assert_eq!(unable.request("textDocument/codeAction", asked), json!([]));
}

#[test]
fn an_unknown_command_and_a_missing_argument_are_refused() {
    let mut client = Client::new();
    for command in ["foldlens.nothing", "foldlens.applyEdit", "foldlens.log.next"] {
        let error = client.refusal("workspace/executeCommand", json!({"command": command}));
        assert_eq!(error["code"], -32602);
    }
}

#[test]
fn only_a_client_that_lists_symbol_kinds_gets_the_recent_ones() {
    let lists = json!({"symbolKind": {"valueSet": [5, 23]}});
    for (capabilities, kinds) in [
        (json!({"textDocument": {"documentSymbol": lists}}), [23, 5]),
        (json!({"workspace": {"symbol": lists}}), [5, 23]),
    ] {
        let mut client = Client::with(capabilities);
        let document = Document::open(&mut client, "a.ll", "%pair = type { i8, i8 }\n");
        let outline = document.ask_whole(&mut client, "documentSymbol");
        let found = client.request("workspace/symbol", json!({"query": "pair"}));
        assert_eq!([&outline[0]["kind"], &found[0]["kind"]], kinds);
    }
}

#[test]
fn a_hover_does_not_repeat_the_reasons_of_a_diagnostic_beside_it() {
    for (shows_both, severity, repeats) in [
        (true, "warning", false),
        (false, "warning", true),
        (true, "hint", true),
        (true, "off", true),
    ] {
        let mut client = Client::spawn(&[]).initialized(json!({
            "capabilities": {"textDocument": {"publishDiagnostics": {"relatedInformation": true}}},
            "initializationOptions": {
                "hoverShowsDiagnostics": shows_both,
                "severity": {"compare-always-true": severity},
            },
        }));
        let document = Document::open(&mut client, "a.ll", crate::LLVM);
        document.pulled(&mut client);
        let hover = document.hover(&mut client, "icmp ult");
        assert!(hover.contains("%small = true"), "{hover}");
        assert_eq!(
            [hover.contains("because"), hover.contains("(line 2)")],
            [repeats; 2],
            "{hover}"
        );
    }
}
