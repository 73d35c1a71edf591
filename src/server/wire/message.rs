//! Turns a body into a message that tower-lsp accepts, or into the error that answers it.

use serde_json::{Map, Value, json};
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};

use crate::server::plain::plain;

pub enum Incoming {
    /// A request or a notification.
    Call(Request),
    /// The answer to one of the server's requests.
    Reply(Response),
    /// Neither, with what to say to it.
    Malformed(Response),
}

impl Incoming {
    pub fn malformed(id: Id, code: ErrorCode, why: impl Into<String>) -> Self {
        let error = Error { code, message: plain(&why.into()).into(), data: None };
        Self::Malformed(Response::from_error(id, error))
    }

    pub fn decode(body: Vec<u8>) -> Self {
        let parsed =
            serde_json::from_slice(&body).or_else(|_| serde_json::from_slice(&repaired(&body)));
        match parsed {
            Ok(Value::Object(fields)) => Self::from_fields(fields),
            Ok(_) => Self::malformed(Id::Null, ErrorCode::InvalidRequest, "expected an object"),
            Err(error) => Self::malformed(Id::Null, ErrorCode::ParseError, error.to_string()),
        }
    }

    fn from_fields(mut fields: Map<String, Value>) -> Self {
        let invalid = |id: Option<Id>, why| {
            Self::malformed(id.unwrap_or_default(), ErrorCode::InvalidRequest, why)
        };
        let Ok(id) = fields.remove("id").map(serde_json::from_value::<Id>).transpose() else {
            return invalid(None, "`id` must be an integer or a string");
        };
        if fields.get("jsonrpc").and_then(Value::as_str) != Some("2.0") {
            return invalid(id, "`jsonrpc` must be \"2.0\"");
        }
        match (fields.remove("method"), id) {
            (Some(Value::String(method)), id) => {
                let params = mended_params(&method, fields.remove("params"));
                let mut call = Request::build(method);
                if let Some(params) = params {
                    call = call.params(params);
                }
                if let Some(id) = id {
                    call = call.id(id);
                }
                Self::Call(call.finish())
            }
            (None, Some(id)) if fields.contains_key("result") || fields.contains_key("error") => {
                let outcome =
                    match fields.remove("error") {
                        None | Some(Value::Null) => Ok(fields.remove("result").unwrap_or_default()),
                        Some(error) => Err(serde_json::from_value(error)
                            .unwrap_or_else(|_| Error::internal_error())),
                    };
                Self::Reply(Response::from_parts(id, outcome))
            }
            (_, id) => invalid(id, "`method` must be a string"),
        }
    }
}

/// Bridges the gaps between what editors send and what tower-lsp reads.
fn mended_params(method: &str, mut params: Option<Value>) -> Option<Value> {
    match method {
        // Editors send `null` or `{}` where there are no parameters, or leave out the `{}`.
        "shutdown" | super::STATUS_METHOD => return None,
        "initialized" => return Some(json!({})),
        // lsp-types refuses the whole request for one value that it does not know. So it gets only
        // the fields that the server reads, and the capabilities as untyped JSON.
        "initialize" => {
            let fields = params.as_mut()?.as_object_mut()?;
            fields.retain(|key, _| {
                matches!(&**key, "processId" | "initializationOptions" | "capabilities")
            });
            if let Some(capabilities) = fields.get_mut("capabilities").filter(|it| it.is_object()) {
                *capabilities = json!({"experimental": capabilities.take()});
            }
        }
        _ if method.starts_with("textDocument/")
            || method.starts_with("foldlens/")
            || matches!(method, "codeAction/resolve" | "workspace/executeCommand") =>
        {
            super::uri::protect(params.as_mut()?);
        }
        _ => {}
    }
    params
}

/// Editors send what their buffers hold, also stray bytes and halves of surrogate pairs. To refuse
/// such an edit would leave the document out of step, so each becomes a character of its width.
fn repaired(body: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        text.extend_from_slice(chunk.valid().as_bytes());
        text.extend(chunk.invalid().iter().map(|_| b'?'));
    }
    let mut at = 0;
    while let Some(ahead) = text.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += ahead;
        match (escaped_unit(&text, at), escaped_unit(&text, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 6,
            (Some(0xd800..0xe000), _) => text[at..at + 6].copy_from_slice(br"\ufffd"),
            _ => {}
        }
        at += 2;
    }
    text
}

fn escaped_unit(text: &[u8], at: usize) -> Option<u16> {
    let digits = text.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_broken_characters_are_repaired() {
        let body = [br#""\ud835\udefc \ud835 \udefc \\ud835 "#, &b"\xe9 \xc3\xa9\""[..]].concat();
        let text: String = serde_json::from_slice(&repaired(&body)).unwrap();
        assert_eq!(text, "𝛼 \u{fffd} \u{fffd} \\ud835 ? é");
    }
}
