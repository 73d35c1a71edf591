//! Gives each URI back exactly as it came.
//!
//! lsp-types normalises a URI, but editors compare them as text. One that would change gets a
//! stand-in on its way in, which holds the original, and is put back on its way out.

use std::sync::LazyLock;

use memchr::memmem;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use serde_json::Value;
use tower_lsp::lsp_types::Url;

/// How a stand-in begins. It is random, so that no text of a document is taken for one.
static PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("foldlens-{:016x}:/", fastrand::u64(..)));

/// Replaces each `uri` in the parameters that would not come back as it is.
pub fn protect(params: &mut Value) {
    match params {
        Value::Array(entries) => entries.iter_mut().for_each(protect),
        Value::Object(fields) => {
            if let Some(Value::String(uri)) = fields.get_mut("uri")
                && !Url::parse(uri).is_ok_and(|parsed| parsed.as_str() == uri)
            {
                *uri = stand_in(uri);
            }
            fields.values_mut().for_each(protect);
        }
        _ => {}
    }
}

/// It ends in the file's name, whose extension may give the language.
fn stand_in(uri: &str) -> String {
    let path = uri.split(['?', '#']).next().unwrap_or_default();
    let file =
        path.rsplit(['/', '\\']).next().filter(|file| !percent_decode(file.as_bytes()).eq(*b".."));
    format!(
        "{}_{}/{}",
        *PREFIX,
        utf8_percent_encode(uri, NON_ALPHANUMERIC),
        file.unwrap_or_default()
    )
}

/// Puts the originals back into a message.
pub fn restore(json: Vec<u8>) -> Vec<u8> {
    let (mut restored, mut copied) = (Vec::new(), 0);
    for start in memmem::find_iter(&json, PREFIX.as_bytes()) {
        let length = memchr::memchr(b'"', &json[start..]).expect("a stand-in is a JSON string");
        let stand_in = &json[start + PREFIX.len() + 1..start + length];
        let encoded = stand_in.split(|&byte| byte == b'/').next().unwrap_or_default();
        let quoted = Value::from(percent_decode(encoded).decode_utf8_lossy()).to_string();
        restored.extend_from_slice(&json[copied..start]);
        restored.extend_from_slice(&quoted.as_bytes()[1..quoted.len() - 1]);
        copied = start + length;
    }
    if copied == 0 {
        return json;
    }
    restored.extend_from_slice(&json[copied..]);
    restored
}
