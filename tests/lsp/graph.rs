use serde_json::{Value, json};

use crate::client::Client;
use crate::document::{Document, each, lines};

const COUNT: &str = "\
declare void @other()

define void @_Z5counti(i8 %n) {
entry:
  %fits = icmp ule i8 %n, -1
  br i1 %fits, label %loop, label %trap
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
trap:
  unreachable
done:
  ret void
}
; the end
";

fn graph(client: &mut Client, document: &Document, needle: &str) -> Value {
    client.request("foldlens/graph", document.at(needle, json!({})))
}

#[test]
fn a_graph_marks_loops_dead_blocks_and_decided_branches() {
    let mut client = Client::new();
    let document = Document::open_as(&mut client, "file:///my dir/a.ll", "llvm", COUNT);
    let found = graph(&mut client, &document, "phi");
    assert_eq!(found["name"], "count(int)");
    assert!(document.slice(&found["range"]).starts_with("define"));
    assert_eq!(lines(&found["blocks"]), json!([4, 7, 12, 14]));
    assert_eq!(each(&found["blocks"], "/dead"), json!([false, false, true, false]));
    assert_eq!(each(&found["blocks"], "/loop"), json!([null, 0, null, null]));
    assert_eq!(found["blocks"][3]["lines"], json!(["ret void"]));
    assert_eq!(found["loops"], json!([{"header": 1, "parent": null}]));
    assert_eq!(each(&found["edges"], "/to"), json!([1, 2, 1, 3]));
    for (mark, edge) in [("/always", 0), ("/dead", 1), ("/back", 2)] {
        assert_eq!(each(&found["edges"], mark), json!([0, 1, 2, 3].map(|it| it == edge)));
    }
}

#[test]
fn only_a_line_of_a_defined_function_has_a_graph_and_only_a_sound_one_has_blocks() {
    let mut client = Client::new();
    let mut document = Document::open(&mut client, "a.ll", COUNT);
    for (needle, has_one) in [
        ("declare", false),
        ("define", true),
        ("\n\ndefine", false),
        ("\n}", true),
        ("the end", false),
    ] {
        assert_eq!(graph(&mut client, &document, needle).is_object(), has_one, "{needle}");
    }
    document.replace(&mut client, "label %done", "label %gone");
    assert_eq!(graph(&mut client, &document, "phi")["blocks"], json!([]));
}

#[test]
fn in_mlir_the_graph_is_that_of_the_innermost_function() {
    let text = "\
gpu.module @kernels {
  func.func @a() {
    return
  }
  func.func @b(%c: i1) {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    cf.br ^no
  ^no:
    return
  }
}
";
    let mut client = Client::new();
    let document = Document::open(&mut client, "a.mlir", text);
    let found = graph(&mut client, &document, "  func.func @b");
    assert_eq!(each(&found["blocks"], "/name"), json!(["entry", "^yes", "^no"]));
    assert_eq!(graph(&mut client, &document, "return")["name"], "@a");
    assert_eq!(graph(&mut client, &document, "@kernels"), Value::Null);
}
