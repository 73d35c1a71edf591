//! Following one function through a log.

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::document::{Document, each};

/// `B` and `E` change `@f`, and `C` only renumbers it.
const LOG: &str = "\
; *** IR Dump After A on f ***
define i8 @f(i8 %x) {
  %1 = add i8 %x, 0
  %2 = mul i8 %x, 3
  ret i8 %2
}
; *** IR Dump After B on f ***
define i8 @f(i8 %x) {
  %1 = mul i8 %x, 3
  ret i8 %1
}
; *** IR Dump After C on f ***
define i8 @f(i8 %x) {
  %7 = mul i8 %x, 3
  ret i8 %7
}
; *** IR Dump After D on g ***
define i8 @g() {
  ret i8 4
}
; *** IR Dump After E on [module] ***
; ModuleID = 'a'
define i8 @g() {
  ret i8 4
}
define i8 @f(i8 %x) {
  ret i8 poison
}
";

fn open(client: &mut Client, text: &str) -> Document {
    Document::open_as(client, "file:///my dir/a.log", "log", text)
}

fn history(client: &mut Client, document: &Document, needle: &str) -> Value {
    client.request("foldlens/history", document.at(needle, json!({})))
}

/// The lines of the previous and the next change, and of the two sides of the comparison.
fn stops(history: &Value) -> Value {
    let places = ["previous", "next", "comparison/old", "comparison/new"];
    json!(places.map(|place| history.pointer(&format!("/{place}/position/line"))))
}

/// Runs the action at `needle` that has this position in the menu.
fn choose(client: &mut Client, document: &Document, needle: &str, index: usize) {
    let context = json!({"diagnostics": [], "only": ["source.dumps"]});
    let asked = json!({"range": document.range(document.find(needle)), "context": context});
    let offered = client.request("textDocument/codeAction", document.params(asked));
    client.request("workspace/executeCommand", offered[index]["command"].clone());
}

#[test]
fn dumps_that_do_not_change_the_function_are_passed_over() {
    for text in [LOG.to_owned(), LOG.replace('\n', "\r\n")] {
        let mut client = Client::new();
        let document = open(&mut client, &text);
        for (needle, expected) in [
            ("add i8", json!([null, 7, null, null])),
            ("After B", json!([1, 25, 1, 7])),
            ("%7 =", json!([7, 25, 1, 7])),
            ("poison", json!([7, null, 12, 25])),
            ("ret i8 4", json!([null, null, null, null])),
        ] {
            assert_eq!(stops(&history(&mut client, &document, needle)), expected, "{needle}");
        }
    }
}

#[test]
fn what_is_missing_comes_with_its_reason() {
    let mut client = Client::new();
    let document = open(&mut client, LOG);
    let why = |found: Value| found["next"]["none"].as_str().unwrap().to_owned();
    assert_eq!(why(history(&mut client, &document, "poison")), "No later dump changes @f.");
    assert!(why(history(&mut client, &document, "ModuleID")).starts_with("Put the cursor"));
    let no_log = Document::open(&mut client, "a.ll", crate::LLVM);
    assert!(why(history(&mut client, &no_log, "icmp")).starts_with("This is no log"));
}

#[test]
fn a_stop_is_at_the_header_of_the_function_whose_name_is_demangled() {
    let mut client = Client::new();
    let text = LOG.replace("define i8 @f", "; Function Attrs: nounwind\ndefine i8 @_Z1fh");
    let document = open(&mut client, &text.replace("on f ", "on _Z1fh "));
    let found = history(&mut client, &document, "%7 =");
    assert_eq!(stops(&found), json!([9, 29, 2, 9]));
    assert_eq!(found["comparison"]["function"], "f(unsigned char)");
}

#[test]
fn a_function_that_a_pass_deletes_ends_at_that_banner() {
    let mut client = Client::new();
    let last = "; *** IR Dump After GlobalDCE on [module] ***\n; ModuleID = 'a'\n";
    let document = open(&mut client, &[LOG, last].concat());
    let next = history(&mut client, &document, "poison")["next"].take();
    assert_eq!(next, json!({"title": "after GlobalDCE", "position": {"line": 28, "character": 0}}));
}

#[test]
fn functions_of_one_name_in_two_modules_are_followed_apart() {
    let function = |value: u8| {
        format!(
            "  module {{\n    func.func @f() {{\n      %c = arith.constant {value} : i8\n      \
             return\n    }}\n  }}\n"
        )
    };
    let dump = |pass: &str, [a, b]: [u8; 2]| {
        let functions = function(a) + &function(b);
        format!("// -----// IR Dump After {pass} (p) //----- //\nmodule {{\n{functions}}}\n")
    };
    let log = [dump("A", [1, 2]), dump("B", [1, 3]), dump("C", [4, 3])].concat();
    let mut client = Client::new();
    let document = open(&mut client, &log);
    for (needle, title) in [("constant 1", "after C"), ("constant 2", "after B")] {
        assert_eq!(history(&mut client, &document, needle)["next"]["title"], title);
    }
}

#[test]
fn the_actions_show_a_dump_and_a_diff_without_renumbered_lines() {
    let mut client = Client::with(json!({"window": {"showDocument": {"support": true}}}));
    let document = open(&mut client, LOG);
    let shown = |client: &mut Client, index| {
        choose(client, &document, "%7 =", index);
        client.answer("window/showDocument", json!({"success": true}))["params"].take()
    };
    let places = json!([shown(&mut client, 0), shown(&mut client, 1)]);
    assert_eq!(each(&places, "/uri"), json!([document.uri, document.uri]));
    assert_eq!(each(&places, "/selection/start/line"), json!([7, 25]));

    let uri = Url::parse(shown(&mut client, 2)["uri"].as_str().unwrap()).unwrap();
    let path = uri.to_file_path().unwrap();
    let expected = "--- @f after A, line 2\n+++ @f after B, line 8\n@@ -1,5 +1,4 @@
 define i8 @f(i8 %x) {\n-  %1 = add i8 %x, 0\n   %1 = mul i8 %x, 3\n   ret i8 %1\n }\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    client.request("shutdown", Value::Null);
    assert!(!path.parent().unwrap().exists());
}

#[test]
fn a_client_that_cannot_show_a_place_is_told_the_line() {
    let mut client = Client::new();
    let document = open(&mut client, LOG);
    for (needle, said) in
        [("%7 =", "The dump after E is on line 26."), ("poison", "No later dump changes @f.")]
    {
        choose(&mut client, &document, needle, 1);
        assert_eq!(client.call("window/showMessage")["params"]["message"], said);
    }
    assert!(!client.has_heard("window/showDocument"));
}
