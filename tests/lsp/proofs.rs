//! Pairs, flags, `extract` and the passes of a log, as an editor meets them.

use serde_json::{Value, json};

use crate::LLVM;
use crate::client::Client;
use crate::document::{Document, each, list};
use crate::support::run;

const PAIR: &str = include_str!("../samples/pair.ll");

/// Each as its line, from 0, and its label.
fn hints(client: &mut Client, document: &Document) -> Vec<String> {
    let shown =
        |hint: &Value| format!("{} {}", hint["position"]["line"], hint["label"].as_str().unwrap());
    list(&document.ask_whole(client, "inlayHint")).iter().map(shown).collect()
}

fn actions(client: &mut Client, document: &Document, at: &str, kind: &str) -> Value {
    let cursor = document.find(at).start + 1;
    let context = json!({"diagnostics": [], "only": [kind]});
    let params = json!({"range": document.range(cursor..cursor), "context": context});
    client.request("textDocument/codeAction", document.params(params))
}

fn execute(client: &mut Client, action: &Value) {
    client.request("workspace/executeCommand", action["command"].clone());
}

fn showing_client() -> Client {
    Client::with(json!({"window": {"showDocument": {"support": true}}}))
}

#[test]
fn an_edit_to_either_function_renews_the_verdict_and_the_values() {
    let mut client = Client::new();
    let text = "define i8 @src(i1 noundef %x) {\n  %r = zext i1 %x to i8\n  ret i8 %r\n}\n\
                define i8 @tgt(i1 noundef %y) {\n  %s = sext i1 %y to i8\n  ret i8 %s\n}\n";
    let mut document = Document::open(&mut client, "a.ll", text);
    document.pushed(&mut client, &["refinement-fails"]);
    assert_eq!(hints(&mut client, &document), ["0 = true", "1 = 1", "4 = true", "5 = -1"]);

    document.replace(&mut client, "%r = zext", "%r = sext");
    document.pushed(&mut client, &[]);
    assert_eq!(hints(&mut client, &document), ["4 refines @src"]);

    document.replace(&mut client, "%s = sext", "%s = zext");
    document.pushed(&mut client, &["refinement-fails"]);
    assert_eq!(hints(&mut client, &document), ["0 = true", "1 = -1", "4 = true", "5 = 1"]);

    document.replace(&mut client, "%y) {", "%y, i8 %more) {");
    assert_eq!(hints(&mut client, &document), ["4 its signature is not that of @src"]);
    assert!(document.hover(&mut client, "@tgt").contains("the signatures differ"));

    document.replace(&mut client, "@tgt", "@other");
    assert_eq!(hints(&mut client, &document), [""; 0]);
}

#[test]
fn a_value_in_a_loop_shows_its_last_number() {
    let counts_to = |name, end| {
        format!(
            "define i8 {name}() {{\nentry:\n  br label %l\nl:\n  %i = phi i8 [0, %entry], [%n, %l]\n  \
             %n = add i8 %i, 1\n  %c = icmp ult i8 %n, {end}\n  br i1 %c, label %l, label %out\n\
             out:\n  ret i8 %n\n}}\n"
        )
    };
    let mut client = Client::new();
    let text = counts_to("@src", 3) + &counts_to("@tgt", 4);
    let document = Document::open(&mut client, "a.ll", &text);
    let shown = hints(&mut client, &document);
    for expected in ["5 = 3 (the last time)", "16 = 4 (the last time)"] {
        assert!(shown.iter().any(|hint| hint == expected), "{shown:?}");
    }
}

#[test]
fn a_decided_compare_and_a_simpler_one_have_their_results_as_hints() {
    let mut client = Client::new();
    let mut document = Document::open(&mut client, "a.ll", LLVM);
    assert_eq!(hints(&mut client, &document), ["2 always true", "10 = %x == 7"]);
    document.replace(&mut client, "i32 %sum, 12", "i32 %x, 12");
    assert_eq!(hints(&mut client, &document), ["2 always true"]);
}

#[test]
fn only_the_flags_that_refute_a_target_are_dropped() {
    let mut client = Client::new();
    let text = PAIR.replace("add nuw", "add nuw nsw").replace('\n', "\r\n");
    let document = Document::open(&mut client, "a.ll", &text);
    let offered = actions(&mut client, &document, "add nuw", "quickfix");
    assert_eq!(each(&offered, "/title"), json!(["Drop 'nuw' on '%r', so that it refines '@src'"]));
    assert_eq!(offered[0]["diagnostics"], document.pulled(&mut client));
    assert_eq!(document.edited(&offered[0]["edit"]), text.replace("nuw ", ""));
    assert_eq!(actions(&mut client, &document, "add nuw", "source.fixAll"), json!([]));

    let wrong_anyway = Document::open(&mut client, "b.ll", &PAIR.replace("%x, %x", "%x, 1"));
    assert_eq!(actions(&mut client, &wrong_anyway, "add nuw", "quickfix"), json!([]));
}

#[test]
fn flags_are_added_in_the_order_and_the_syntax_of_the_file() {
    let old = "define i9 @f(i4 %x) {\n  %a = zext i4 %x to i9\n  %b = add nsw i9 %a, 1 ; kept\n  \
               %c = shl i9 %a, 1\n  %d = or i9 %c, 1\n  %e = trunc i9 %a to i8\n  ret i9 %d\n}\n";
    let newer =
        format!("{old}define i9 @g(i4 %x) {{\n  %a = zext nneg i4 %x to i9\n  ret i9 %a\n}}\n");
    let mut client = Client::new();
    let mut added = |text: &str, at| {
        let document = Document::open(&mut client, "a.ll", text);
        let offered = actions(&mut client, &document, at, "refactor.rewrite");
        list(&offered).first().map(|action| document.edited(&action["edit"]))
    };
    assert_eq!(added(old, "add"), Some(old.replace("add nsw", "add nuw nsw")));
    assert_eq!(added(old, "%c ="), Some(old.replace("shl", "shl nuw nsw")));
    assert_eq!(added(&newer, "or i9"), Some(newer.replace("or i9", "or disjoint i9")));
    let typed = format!("{old}declare void @h(i8*)\n");
    assert_eq!([added(&typed, "zext"), added(&typed, "or i9")], [None, None]);
    let by_clang = format!("{old}!0 = !{{!\"clang version 18.1.0\"}}\n");
    assert_eq!(added(&by_clang, "trunc"), None);

    let mut titles = |text: &str, at| {
        let document = Document::open(&mut client, "a.ll", text);
        each(&actions(&mut client, &document, at, "refactor.rewrite"), "/title")
    };
    assert_eq!(titles(old, "or i9"), json!(["Add 'disjoint' to '%d', which needs LLVM 18"]));
    assert_eq!(titles(&by_clang, "or i9"), json!(["Add 'disjoint' to '%d'"]));
    assert_eq!(titles(&newer, "trunc"), json!(["Add 'nuw nsw' to '%e', which needs LLVM 19"]));
}

#[test]
fn a_finding_is_extracted_into_a_file_of_its_own() {
    let mut client = showing_client();
    let document = Document::open(&mut client, "a.ll", LLVM);
    assert_eq!(actions(&mut client, &document, "call i1", "refactor.extract"), json!([]));
    let offered = actions(&mut client, &document, "icmp eq", "refactor.extract");
    execute(&mut client, &offered[0]);
    let shown = client.answer("window/showDocument", json!({"success": true}));
    let uri = tower_lsp::lsp_types::Url::parse(shown["params"]["uri"].as_str().unwrap()).unwrap();
    let printed = run(&["extract", "--language", "llvm", "--", "-:11:3"], LLVM).stdout;
    assert!(String::from_utf8_lossy(&printed).contains("icmp eq i32 %x, 7"));
    assert_eq!(std::fs::read(uri.to_file_path().unwrap()).unwrap(), printed);
    // The server removes its files as it ends.
    client.close_input();
    client.process().wait();
}

#[test]
fn a_log_is_proved_only_on_demand_and_names_the_first_wrong_pass() {
    let dump = |pass, name, instruction| {
        format!(
            "; *** IR Dump After {pass} on {name} ***\n\
             ; Function Attrs: nounwind uwtable\n\
             define i8 @{name}(i8 %x) #0 {{\n  %r = {instruction}\n  ret i8 %r\n}}\n"
        )
    };
    let log = [
        dump("A", "f", "mul i8 %x, 2"),
        dump("A", "g", "mul i8 %x, 4"),
        dump("B", "f", "shl i8 %x, 1"),
        dump("B", "g", "shl i8 %x, 2"),
        dump("C", "f", "shl nuw i8 %x, 1"),
        dump("D", "f", "shl nuw i8 %x, 3"),
    ];
    let mut client = showing_client();
    let document = Document::open_as(&mut client, "file:///a.log", "log", &log.concat());
    assert_eq!(document.pulled(&mut client), json!([]));
    let mut offered = list(&actions(&mut client, &document, "@g", "source")).to_vec();
    offered.retain(|action| action["command"]["command"] == "foldlens.log.prove");
    let [this, any] = &offered[..] else { panic!("{offered:?}") };

    execute(&mut client, this);
    let told = client.call("window/showMessage")["params"]["message"].take();
    assert_eq!(told, "No pass is found to go wrong. Changes: 1 proved, 0 refuted, 0 unknown.");

    execute(&mut client, any);
    let told = client.call("window/showMessage")["params"]["message"].to_string();
    assert!(told.contains("go wrong is C (line 25), on '@f': the target is poison"), "{told}");
    assert!(told.contains("2 proved, 1 refuted"), "{told}");
    let shown = client.answer("window/showDocument", json!({"success": true}));
    assert_eq!(document.slice(&shown["params"]["selection"]), "shl nuw i8 %x, 1");
}
