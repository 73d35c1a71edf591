use serde_json::{Value, json};

use crate::LLVM;
use crate::client::Client;
use crate::document::{Document, each};

const CODES: [&str; 2] = ["compare-always-true", "compare-simplifies"];

fn severities(client: &mut Client, document: &Document) -> Value {
    each(&document.pulled(client), "/severity")
}

#[test]
fn the_editors_settings_are_laid_over_the_command_lines() {
    let arguments = ["serve", "--severity", "compare-always-true=hint,compare-simplifies=error"];
    let mut client = Client::spawn(&arguments).initialized(json!({
        "capabilities": {},
        "initializationOptions": {"severity": {"compare-always-true": "information"}},
    }));
    let document = Document::open(&mut client, "a.ll", LLVM);
    assert_eq!(severities(&mut client, &document), json!([3, 1]));

    // These say nothing of foldlens.
    for settings in [Value::Null, json!({}), json!({"clangd": {}})] {
        client.configure(settings);
        assert_eq!(severities(&mut client, &document), json!([3, 1]));
    }
    client.configure(json!({"foldlens": {}}));
    assert_eq!(severities(&mut client, &document), json!([4, 1]));
}

#[test]
fn a_change_is_pushed_without_an_edit() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    document.pushed(&mut client, &CODES);
    client.configure(json!({"foldlens": {"severity": {CODES[0]: "off"}}}));
    document.pushed(&mut client, &CODES[1..]);
}

#[test]
fn a_client_that_can_is_asked_for_its_settings() {
    let workspace =
        json!({"configuration": true, "didChangeConfiguration": {"dynamicRegistration": true}});
    let mut client = Client::with(json!({"workspace": workspace}));
    let registration = client.answer("client/registerCapability", Value::Null);
    let registered = each(&registration["params"]["registrations"], "/method");
    assert_eq!(registered, json!(["workspace/didChangeConfiguration"]));

    // The server works while its question is open.
    let document = Document::open(&mut client, "a.ll", LLVM);
    document.pushed(&mut client, &CODES);
    let without = |code: &str| json!([{"severity": {code: "off"}}]);
    let question = client.answer("workspace/configuration", without(CODES[0]));
    assert_eq!(question["params"]["items"], json!([{"section": "foldlens"}]));
    document.pushed(&mut client, &CODES[1..]);

    client.configure(Value::Null);
    client.answer("workspace/configuration", without(CODES[1]));
    document.pushed(&mut client, &CODES[..1]);
}

#[test]
fn a_client_that_pulls_is_told_to_refresh() {
    let refreshes = json!({"refreshSupport": true});
    let mut client = Client::with(json!({
        "textDocument": {"diagnostic": {}},
        "workspace": {"diagnostics": refreshes, "inlayHint": refreshes},
    }));
    client.configure(json!({"budget": 50}));
    for method in ["workspace/diagnostic/refresh", "workspace/inlayHint/refresh"] {
        assert_eq!(client.answer(method, Value::Null).get("params"), None);
    }
}

#[test]
fn each_kind_of_hint_has_its_switch() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    let all = document.ask_whole(&mut client, "inlayHint");
    assert_ne!(all, json!([]));
    client.configure(json!({"hints": {"maps": false, "tripCounts": false}}));
    assert_eq!(document.ask_whole(&mut client, "inlayHint"), all);
    client.configure(json!({"hints": {"compares": false}}));
    assert_eq!(document.ask_whole(&mut client, "inlayHint"), json!([]));
}

#[test]
fn the_budget_reaches_the_prover() {
    let text = "define i1 @f(i8 %a, i8 %b) {
  %or = or i8 %a, %b
  %and = and i8 %a, %b
  %left = add i8 %or, %and
  %right = add i8 %a, %b
  %same = icmp eq i8 %left, %right
  ret i1 %same
}
";
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", text);
    assert_eq!(each(&document.pulled(&mut client), "/code"), json!(CODES[..1]));
    client.configure(json!({"budget": 0}));
    assert_eq!(document.pulled(&mut client), json!([]));
}

#[test]
fn a_bad_setting_is_named_and_the_others_apply() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    for (mut settings, cause) in [
        (json!({"budget": -1}), "'budget' must be a whole number from 0 to 100000"),
        (json!({"hints": true}), "'hints' must be an object"),
        (json!({"hints": {"map": true}}), "'map' is no kind of hint"),
        (json!({"hints": {"maps": "no"}}), "'hints.maps' must be true or false"),
        (json!({"severity": {"typo": "off"}}), "'typo' is no diagnostic code"),
        (json!({"severity": {"syntax": 3}}), "'3' is no severity"),
    ] {
        settings["severity"][CODES[0]] = json!("error");
        client.configure(settings);
        let warning = client.call("window/showMessage")["params"]["message"].take();
        assert!(warning.as_str().unwrap().contains(cause), "{warning}");
        assert_eq!(severities(&mut client, &document), json!([1, 4]));
    }
}

#[test]
fn no_result_outlives_the_width_that_it_rests_on() {
    let text = "func.func @f(%x: i32) -> i1 {
  %zero = arith.constant 0 : index
  %i = arith.index_castui %x : i32 to index
  %c = arith.cmpi sge, %i, %zero : index
  return %c : i1
}
";
    let mut client = Client::new();
    let document = Document::open_as(&mut client, "file:///a.ttgir", "plaintext", text);
    for (bits, is_decided) in [(json!(32), false), (json!(64), true), (Value::Null, false)] {
        client.configure(json!({"indexBits": bits}));
        let codes = each(&document.pulled(&mut client), "/code");
        assert_eq!(codes == json!(CODES[..1]), is_decided, "{bits}: {codes}");
    }
}

#[test]
fn a_document_is_read_anew_when_an_operation_gets_a_meaning() {
    let text = "func.func @f(%x: i8) -> i1 {\n%y = my.same %x\n%c = arith.cmpi eq, %x, %y : i8\nreturn %c : i1\n}\n";
    let mut client = Client::new();
    let document = Document::open_as(&mut client, "file:///a.mlir", "mlir", text);
    for (operations, is_decided) in
        [(json!({"my.same": {"passesOperand": 0}}), true), (json!({}), false)]
    {
        client.configure(json!({"operations": operations}));
        let codes = each(&document.pulled(&mut client), "/code");
        assert_eq!(codes == json!(CODES[..1]), is_decided, "{operations}: {codes}");
    }
}
