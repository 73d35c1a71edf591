use serde_json::{Value, json};

use crate::client::Client;
use crate::document::{Document, each, list};
use crate::{LLVM, MLIR, support};

const FIX_ALL: &str = "source.fixAll.foldlens";

fn actions(client: &mut Client, document: &Document, at: &str, mut context: Value) -> Value {
    context["diagnostics"] = json!([]);
    let cursor = document.find(at).start + 1;
    let params = json!({"range": document.range(cursor..cursor), "context": context});
    client.request("textDocument/codeAction", document.params(params))
}

fn resolving_client() -> Client {
    let resolves = json!({"resolveSupport": {"properties": ["edit"]}, "isPreferredSupport": true});
    Client::with(json!({"textDocument": {"codeAction": resolves}}))
}

#[test]
fn a_quick_fix_lands_exactly_after_wide_characters_and_keeps_crlf() {
    let text = MLIR.replace('\n', "\r\n");
    for encoding in ["utf-8", "utf-16"] {
        let mut client = Client::with(json!({"general": {"positionEncodings": [encoding]}}));
        let document = Document::open(&mut client, "a.mlir", &text);
        let offered = actions(&mut client, &document, "floordiv 4", json!({}));
        assert_eq!(each(&offered, "/kind"), json!(["quickfix"]));
        assert_eq!(offered[0]["diagnostics"], document.pulled(&mut client));
        let expected = text.replace("(i floordiv 4) floordiv 8", "i floordiv 32");
        assert_eq!(document.edited(&offered[0]["edit"]), expected);
    }
}

#[test]
fn an_edit_names_its_version_where_the_client_can_check_it() {
    let mut client =
        Client::with(json!({"workspace": {"workspaceEdit": {"documentChanges": true}}}));
    let mut document = Document::open(&mut client, "a.ll", LLVM);
    document.replace(&mut client, ", 8", ", 9");
    let edit = actions(&mut client, &document, "icmp ult", json!({}))[0]["edit"].take();
    let target = json!({"uri": document.uri, "version": 2});
    assert_eq!(each(&edit["documentChanges"], "/textDocument"), json!([target]));
    assert!(document.edited(&edit).contains("ret i1 true"));
}

#[test]
fn fix_all_equals_the_command_line() {
    let mut client = resolving_client();
    for (name, text, language) in [("a.ll", LLVM, support::LLVM), ("a.mlir", MLIR, support::MLIR)] {
        let document = Document::open(&mut client, name, text);
        let fixed = language.fix(text);
        for kind in ["source", "source.fixAll", FIX_ALL] {
            let offered = actions(&mut client, &document, "@first", json!({"only": [kind]}));
            assert_eq!(each(&offered, "/kind"), json!([FIX_ALL]));
            assert_eq!(document.edited(&offered[0]["edit"]), fixed);
        }
        let clean = Document::open(&mut client, name, &fixed);
        assert_eq!(actions(&mut client, &clean, "@first", json!({"only": [FIX_ALL]})), json!([]));
    }
}

#[test]
fn other_kinds_get_nothing() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    let context = json!({"only": ["refactor.inline", "source.fix", "source.fixAll.eslint"]});
    assert_eq!(actions(&mut client, &document, "icmp ult", context), json!([]));
}

#[test]
fn in_a_menu_fix_all_is_computed_only_when_it_is_chosen() {
    let mut client = resolving_client();
    let mut document = Document::open(&mut client, "a.ll", LLVM);
    assert_eq!(actions(&mut client, &document, "@first", json!({})), json!([]));
    let offered = actions(&mut client, &document, "icmp ult", json!({}));
    assert_eq!(each(&offered, "/kind"), json!(["quickfix", FIX_ALL, "refactor.extract"]));
    assert_eq!(offered[1].get("edit"), None);

    let resolved = client.request("codeAction/resolve", offered[1].clone());
    assert_eq!(document.edited(&resolved["edit"]), support::LLVM.fix(LLVM));
    document.replace(&mut client, "low bits", "");
    assert_eq!(client.refusal("codeAction/resolve", offered[1].clone())["code"], -32801);
}

#[test]
fn saving_does_not_fix_a_compilers_test_or_log() {
    let mut client = Client::new();
    let banner = "; *** IR Dump After A on [module] ***";
    for (heading, trigger, count) in [
        ("; RUN: opt", 2, 0),
        (banner, 2, 0),
        (banner, 1, 1),
        ("; RUN: opt", 1, 1),
        ("; opt", 2, 1),
    ] {
        let document = Document::open(&mut client, "a.ll", &format!("{heading}\n{LLVM}"));
        let context = json!({"only": ["source.fixAll"], "triggerKind": trigger});
        let offered = actions(&mut client, &document, "@first", context);
        assert_eq!(list(&offered).len(), count, "{heading}, trigger {trigger}");
    }
}

#[test]
fn a_quick_fix_in_a_type_changes_every_spelling_of_the_map() {
    let text = |results: [&str; 3]| {
        let ty = |result| format!("memref<4xf32, affine_map<(d0)[s0] -> ({result})>>");
        format!("func.func private @f({})\n", results.map(ty).join(", "))
    };
    let other = "(d0 * 4) floordiv 4 + 2";
    let before = text(["(d0 * 4) floordiv 4 + 1", "(4 * d0) floordiv 4 + 1", other]);
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.mlir", &before);
    let offered = actions(&mut client, &document, "floordiv 4 + 1", json!({}));
    assert_eq!(document.edited(&offered[0]["edit"]), text(["d0 + 1", "d0 + 1", other]));
}

#[test]
fn a_guess_is_a_quick_fix_that_is_neither_preferred_nor_part_of_fix_all() {
    let mut client = resolving_client();
    for (right, wrong) in [("add", "dad"), ("ult", "ultt"), ("label", "lable")] {
        let document = Document::open(&mut client, "a.ll", &LLVM.replace(right, wrong));
        let offered = actions(&mut client, &document, wrong, json!({}));
        assert_eq!(each(&offered, "/isPreferred"), json!([false]));
        assert_eq!(document.edited(&offered[0]["edit"]), LLVM);
        let all = actions(&mut client, &document, wrong, json!({"only": [FIX_ALL]}));
        assert!(document.edited(&all[0]["edit"]).contains(wrong));
    }
}

#[test]
fn renumbering_follows_uses_block_addresses_and_comments() {
    let text = |[a, b, c, d]: [u32; 4]| {
        format!(
            "@at = global ptr blockaddress(@f, %{c})
define i8 @f(i8 %0) {{
  %{a} = add i8 %0, 1
  %{b} = mul i8 %{a}, 3
  br label %{c}
{c}: ; preds = %{c}, %1
  %{d} = phi i8 [ %{b}, %1 ], [ %{d}, %{c} ]
  br label %{c}
}}
"
        )
    };
    let mut client = Client::new();
    for (numbers, at) in [([1, 2, 3, 4], "%1 = add"), ([2, 2, 3, 4], "%2 = mul")] {
        let document = Document::open(&mut client, "a.ll", &text(numbers));
        let offered = actions(&mut client, &document, at, json!({}));
        assert_eq!(each(&offered, "/title"), json!(["Renumber the function"]));
        assert_eq!(document.edited(&offered[0]["edit"]), text([2, 3, 4, 5]));
    }
    let undefined = text([1, 2, 3, 4]).replace("%0, 1", "%5, 1");
    let document = Document::open(&mut client, "a.ll", &undefined);
    assert_eq!(actions(&mut client, &document, "%1 = add", json!({})), json!([]));
}

#[test]
fn the_request_to_fix_all_says_how_many_or_why_none() {
    let mut client = Client::new();
    let unfixable = "#m = affine_map<(d0) -> (d0 mod 0)>\n";
    for (name, text, said) in [
        ("a.ll", LLVM, "Applied the proved fixes of 2 findings."),
        ("a.mlir", MLIR, "Applied the proved fix of 1 finding."),
        ("b.ll", "declare void @f()\n", "Nothing was fixed: foldlens has no finding"),
        ("c.ll", "define void @f( {\n", "Nothing was fixed: errors have no proved fix"),
        ("b.mlir", unfixable, "Nothing was fixed: the only finding has no proved fix."),
    ] {
        let document = Document::open(&mut client, name, text);
        let outcome = client.request("foldlens/fixAll", document.params(json!({})));
        assert!(outcome["message"].as_str().unwrap().starts_with(said), "{outcome}");
        assert_eq!(outcome["edit"].is_null(), said.starts_with("Nothing"));
        if name == "a.ll" {
            assert_eq!(document.edited(&outcome["edit"]), support::LLVM.fix(text));
        }
    }
}
