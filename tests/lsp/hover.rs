use serde_json::{Value, json};

use crate::client::Client;
use crate::document::Document;
use crate::{LLVM, MLIR, support};

fn markdown_client() -> Client {
    Client::with(json!({"textDocument": {"hover": {"contentFormat": ["markdown", "plaintext"]}}}))
}

#[test]
fn the_answer_comes_first_in_a_block_of_the_documents_language() {
    let mut client = markdown_client();
    for (name, text, at, opening, answer) in [
        ("a.ll", LLVM, "icmp eq", "```llvm\n", "icmp eq i32 %x, 7"),
        ("a.mlir", MLIR, "affine_map<(i) -> ((", "```mlir\n", "(i) -> (i floordiv 32)"),
    ] {
        let document = Document::open(&mut client, name, text);
        let hover = document.ask(&mut client, "hover", at);
        assert_eq!(hover["contents"]["kind"], "markdown");
        assert!(document.span(&hover["range"]).contains(&(document.find(at).start + 1)));
        let value = hover["contents"]["value"].as_str().unwrap();
        let (block, _) = value.strip_prefix(opening).unwrap().split_once("\n```").unwrap();
        assert!(block.contains(answer), "{value}");
    }
}

#[test]
fn a_client_without_markdown_gets_the_command_lines_text() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.ll", LLVM);
    let explained = support::LLVM.hover(&LLVM.replace("icmp eq", "i$0cmp eq"));
    let hover = document.ask(&mut client, "hover", "icmp eq");
    assert_eq!(
        hover["contents"],
        json!({"kind": "plaintext", "value": explained.replace('`', "'")})
    );
}

#[test]
fn a_name_full_of_markup_stays_inside_code() {
    let name = "%\"```[x](y)<b>*\"";
    let text =
        format!("define i1 @f(i8 {name}) {{\n  %c = icmp ult i8 {name}, 9\n  ret i1 %c\n}}\n");
    let mut client = markdown_client();
    let document = Document::open(&mut client, "a.ll", &text);
    for at in ["icmp", name] {
        let hover = document.hover(&mut client, at);
        assert!(hover.contains(name), "{hover}");
        // Only four backticks can enclose the name, so every other part is outside code.
        assert!(hover.split("````").step_by(2).all(|words| !words.contains("<b>")), "{hover}");
    }
}

#[test]
fn a_comment_has_no_hover() {
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.mlir", "// affine_map<(i) -> (i + 0)>\n");
    assert_eq!(document.ask(&mut client, "hover", "affine_map"), Value::Null);
}
