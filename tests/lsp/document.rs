//! An open document, mirrored on the client's side.

use std::ops::Range;

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::verifier;

pub const PUBLISH: &str = "textDocument/publishDiagnostics";

pub struct Document {
    pub uri: String,
    pub text: String,
    pub version: i64,
    counts_utf8: bool,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("no list: {value}"))
}

/// One field of each entry, named by a JSON pointer.
pub fn each(entries: &Value, pointer: &str) -> Value {
    list(entries).iter().map(|entry| entry.pointer(pointer).cloned()).collect()
}

pub fn lines(entries: &Value) -> Value {
    each(entries, "/range/start/line")
}

impl Document {
    pub fn open(client: &mut Client, name: &str, text: &str) -> Self {
        let language = if name.ends_with(".mlir") { "mlir" } else { "llvm" };
        Self::open_as(client, &format!("file:///project/{name}"), language, text)
    }

    pub fn open_as(client: &mut Client, uri: &str, language: &str, text: &str) -> Self {
        let item = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        client.notify("textDocument/didOpen", json!({"textDocument": item}));
        let counts_utf8 = client.offered["positionEncoding"] == "utf-8";
        Self { uri: uri.to_owned(), text: text.to_owned(), version: 1, counts_utf8 }
    }

    pub fn close(&self, client: &mut Client) {
        client.notify("textDocument/didClose", self.params(json!({})));
    }

    pub fn params(&self, mut more: Value) -> Value {
        more["textDocument"] = json!({"uri": self.uri});
        more
    }

    /// The parameters for the second byte of the first `needle`.
    pub fn at(&self, needle: &str, mut more: Value) -> Value {
        more["position"] = self.position(self.find(needle).start + 1);
        self.params(more)
    }

    pub fn find(&self, needle: &str) -> Range<usize> {
        let start = self.text.find(needle).unwrap_or_else(|| panic!("no `{needle}`"));
        start..start + needle.len()
    }

    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap();
        let column = if self.counts_utf8 { line.len() } else { line.encode_utf16().count() };
        json!({"line": before.matches('\n').count(), "character": column})
    }

    pub fn range(&self, span: Range<usize>) -> Value {
        json!({"start": self.position(span.start), "end": self.position(span.end)})
    }

    pub fn whole(&self) -> Value {
        self.range(0..self.text.len())
    }

    /// Fails on a position that is not exactly a place in the text.
    pub fn span(&self, range: &Value) -> Range<usize> {
        let offset = |position: &Value| {
            let mut places = (0..=self.text.len()).filter(|&at| self.text.is_char_boundary(at));
            places.find(|&at| self.position(at) == *position).expect("a place in the text")
        };
        offset(&range["start"])..offset(&range["end"])
    }

    pub fn slice(&self, range: &Value) -> &str {
        &self.text[self.span(range)]
    }

    /// Edits the mirror, and gives the change that says so.
    pub fn splice(&mut self, span: Range<usize>, new: &str) -> Value {
        let change = json!({"range": self.range(span.clone()), "text": new});
        self.text.replace_range(span, new);
        change
    }

    pub fn send_changes(&mut self, client: &mut Client, changes: Value) {
        self.version += 1;
        let item = json!({"uri": self.uri, "version": self.version});
        let params = json!({"textDocument": item, "contentChanges": changes});
        client.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, client: &mut Client, old: &str, new: &str) {
        let change = self.splice(self.find(old), new);
        self.send_changes(client, json!([change]));
    }

    /// The text as a workspace edit would leave it.
    pub fn edited(&self, edit: &Value) -> String {
        let edits = edit.pointer("/documentChanges/0/edits").unwrap_or(&edit["changes"][&self.uri]);
        let mut text = self.text.clone();
        for edit in list(edits).iter().rev() {
            text.replace_range(self.span(&edit["range"]), edit["newText"].as_str().unwrap());
        }
        if let Some(language) = verifier::language_of(&self.uri) {
            verifier::check_edit(language, &self.text, &text);
        }
        text
    }

    pub fn ask(&self, client: &mut Client, method: &str, needle: &str) -> Value {
        client.request(&format!("textDocument/{method}"), self.at(needle, json!({})))
    }

    pub fn ask_whole(&self, client: &mut Client, method: &str) -> Value {
        let params = self.params(json!({"range": self.whole()}));
        client.request(&format!("textDocument/{method}"), params)
    }

    pub fn hover(&self, client: &mut Client, needle: &str) -> String {
        self.ask(client, "hover", needle)["contents"]["value"].as_str().unwrap().to_owned()
    }

    pub fn pulled(&self, client: &mut Client) -> Value {
        client.request("textDocument/diagnostic", self.params(json!({})))["items"].take()
    }

    /// Waits until diagnostics with these codes are pushed for the present version.
    pub fn pushed(&self, client: &mut Client, codes: &[&str]) -> Value {
        let mut message = client.take(|message| {
            let params = &message["params"];
            message["method"] == PUBLISH
                && params["uri"] == self.uri
                && params["version"] == self.version
                && each(&params["diagnostics"], "/code") == json!(codes)
        });
        message["params"]["diagnostics"].take()
    }
}

/// Opens a text, and asks at its `$0`.
pub fn ask_at_cursor(client: &mut Client, method: &str, name: &str, text: &str) -> Value {
    let document = Document::open(client, name, &text.replace("$0", ""));
    let params = json!({"position": document.position(text.find("$0").unwrap())});
    client.request(&format!("textDocument/{method}"), document.params(params))
}

pub fn labels_of(completions: &Value) -> Vec<String> {
    let label = |item: &Value| item["label"].as_str().unwrap().to_owned();
    list(&completions["items"]).iter().map(label).collect()
}

/// Checks that the server analyses a new document.
pub fn assert_works(client: &mut Client) {
    let document = Document::open(client, "alive.ll", "define void @f() {\n  br label %gone\n}\n");
    assert_eq!(each(&document.pulled(client), "/code"), json!(["undefined-name"]));
    document.close(client);
}
