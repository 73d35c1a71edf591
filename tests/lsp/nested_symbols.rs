//! `@kernels::@fill` names a symbol of another table.

use serde_json::json;

use crate::client::Client;
use crate::document::{Document, lines};

const WRAPPED: &str = "module @outer {
  gpu.module @kernels {
    gpu.func @fill() kernel { gpu.return }
  }
  func.func private @fill(i8)
}
my.launch {kernel = @outer::@kernels::@fill, other = @outer::@fill}
";
const ONE_ITEM: &str = r#""my.table"() <{sym_name = "outer"}> ({
  "gpu.module"() <{sym_name = "kernels"}> ({
    "gpu.func"() ({}) {sym_name = "fill"} : () -> ()
  }) : () -> ()
  func.func private @fill(i8)
}) : () -> ()
my.launch {kernel = @outer::@kernels::@fill, other = @outer::@fill}
"#;

#[test]
fn each_part_leads_to_its_own_symbol() {
    let mut client = Client::new();
    for (name, text) in [("a.mlir", WRAPPED), ("b.mlir", ONE_ITEM)] {
        let document = Document::open(&mut client, name, text);
        for (at, line) in [("@outer::@k", 0), ("@kernels::", 1), ("@fill,", 2), ("@fill}", 4)] {
            let definition = document.ask(&mut client, "definition", at);
            assert_eq!(definition["range"]["start"]["line"], line, "{at} in {name}");
        }
        let params = document.at("@fill(i8", json!({"context": {"includeDeclaration": true}}));
        assert_eq!(lines(&client.request("textDocument/references", params)), json!([4, 6]));
        for (at, expected) in [
            ("@fill,", text.replacen("fill", "new", 1).replace("@fill,", "@new,")),
            ("@kernels::", text.replace("kernels", "new")),
        ] {
            let params = document.at(at, json!({"newName": "new"}));
            assert_eq!(document.edited(&client.request("textDocument/rename", params)), expected);
        }
    }
}

#[test]
fn a_rename_that_cannot_be_sure_is_refused() {
    let mut client = Client::new();
    let unresolved = WRAPPED.replace("@outer::@k", "@other::@k");
    let twice = WRAPPED.replace("private @fill", "private @kernels");
    for (name, text, at, why) in [
        ("a.mlir", &unresolved, "@fill()", "on line 7 may name '@fill', but cannot be resolved"),
        ("b.mlir", &unresolved, "@fill,", "leads to no symbol in this file"),
        ("c.mlir", &twice, "@kernels {", "has two definitions, so its uses are ambiguous"),
    ] {
        let params = Document::open(&mut client, name, text).at(at, json!({"newName": "new"}));
        let error = client.refusal("textDocument/rename", params);
        assert!(error["message"].as_str().unwrap().ends_with(why), "{error}");
    }
}
