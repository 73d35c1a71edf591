//! `workspace/executeCommand`: what the code actions without an edit of their own do.

use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::notification::ShowMessage;
use tower_lsp::lsp_types::request::{ApplyWorkspaceEdit, Request, ShowDocument};
use tower_lsp::lsp_types::{
    Command, ExecuteCommandParams, MessageType, Position, Range, ShowDocumentParams,
    ShowMessageParams, TextDocumentIdentifier, TextDocumentPositionParams, Url, WorkspaceEdit,
};

use super::history::{self, Answer, History, Stop};
use super::proof::{self, EXTRACT, PROVE_LOG};
use crate::server::revision::Revision;
use crate::server::session::Session;
use crate::server::wire::Frame;

const APPLY_EDIT: &str = "foldlens.applyEdit";
const PREVIOUS_DUMP: &str = "foldlens.log.previous";
const NEXT_DUMP: &str = "foldlens.log.next";
const COMPARE_DUMPS: &str = "foldlens.log.compare";

pub const NAMES: [&str; 6] =
    [APPLY_EDIT, PREVIOUS_DUMP, NEXT_DUMP, COMPARE_DUMPS, PROVE_LOG, EXTRACT];

#[derive(Serialize, Deserialize)]
struct OfferedEdit {
    uri: Url,
    version: i32,
    /// Untyped, since lsp-types would normalise the URIs in it.
    edit: Value,
}

/// `workspace/applyEdit` with an untyped edit.
enum ApplyEdit {}

impl Request for ApplyEdit {
    type Params = Value;
    type Result = Value;
    const METHOD: &'static str = ApplyWorkspaceEdit::METHOD;
}

pub fn for_edit(revision: &Revision, title: String, edit: WorkspaceEdit) -> Command {
    let offered =
        OfferedEdit { uri: revision.uri.clone(), version: revision.version, edit: json!(edit) };
    Command::new(title, APPLY_EDIT.into(), Some(vec![json!(offered)]))
}

/// Offering them reads nothing: the dumps are compared only when one is chosen.
pub fn for_log(revision: &Revision, position: Position) -> [Command; 3] {
    let document = TextDocumentIdentifier::new(revision.uri.clone());
    let place = json!(TextDocumentPositionParams::new(document, position));
    [
        ("Go to the previous dump that changed this function", PREVIOUS_DUMP),
        ("Go to the next dump that changed this function", NEXT_DUMP),
        ("Compare this function before and after its last change", COMPARE_DUMPS),
    ]
    .map(|(title, name)| Command::new(title.into(), name.into(), Some(vec![place.clone()])))
}

pub async fn execute(session: &Session, params: ExecuteCommandParams) -> Result<()> {
    let ExecuteCommandParams { command, arguments, .. } = params;
    let act: fn(&Session, Url, History) -> Answer<()> = match command.as_str() {
        APPLY_EDIT => return apply_edit(session, argument(arguments)?),
        PROVE_LOG => return proof::prove_log(session, argument(arguments)?).await,
        EXTRACT => return proof::extract(session, argument(arguments)?).await,
        PREVIOUS_DUMP => |session, uri, history| history.previous.map(|it| go(session, uri, it)),
        NEXT_DUMP => |session, uri, history| history.next.map(|it| go(session, uri, it)),
        COMPARE_DUMPS => |session, _, history| {
            show_as_file(session, "comparison", ".diff", &history.comparison?.unified())
        },
        _ => return Err(Error::invalid_params(format!("'{command}' is no command of foldlens"))),
    };
    let place: TextDocumentPositionParams = argument(arguments)?;
    let uri = place.text_document.uri.clone();
    if let Some(history) = history::history(session, place).await?
        && let Err(why) = act(session, uri, history)
    {
        tell(session, why);
    }
    Ok(())
}

fn argument<T: DeserializeOwned>(arguments: Vec<Value>) -> Result<T> {
    serde_json::from_value(arguments.into_iter().next().unwrap_or_default())
        .map_err(|error| Error::invalid_params(error.to_string()))
}

fn apply_edit(session: &Session, offered: OfferedEdit) -> Result<()> {
    if session.revision(&offered.uri).is_none_or(|now| now.version != offered.version) {
        return Err(Error::content_modified());
    }
    let (client, params) = (session.client.clone(), json!({"edit": offered.edit}));
    tokio::spawn(async move { client.send_request::<ApplyEdit>(params).await });
    Ok(())
}

fn go(session: &Session, uri: Url, stop: Stop) {
    let place = stop.position;
    let words = format!("The dump {} is on line {}.", stop.title, place.line + 1);
    show(session, uri, Some(Range::new(place, place)), words);
}

/// The protocol can show only what has a URI, so a text becomes a file. `noun` says what it is.
pub fn show_as_file(session: &Session, noun: &str, extension: &str, text: &str) -> Answer<()> {
    let path = write_scratch(session, noun, extension, text)
        .map_err(|error| format!("foldlens cannot write the {noun}: {error}"))?;
    let words = format!("The {noun} is in {}", path.display());
    match Url::from_file_path(&path) {
        Ok(uri) => show(session, uri, None, words),
        Err(()) => tell(session, words),
    }
    Ok(())
}

fn write_scratch(
    session: &Session,
    noun: &str,
    extension: &str,
    text: &str,
) -> io::Result<PathBuf> {
    let mut state = session.state();
    let scratch = match &mut state.scratch {
        Some(scratch) => scratch,
        none => none.insert(tempfile::Builder::new().prefix("foldlens-").tempdir()?),
    };
    // An editor would not read a file again that it has open, so each gets a new name. Only its
    // owner can read it.
    let mut file = tempfile::Builder::new()
        .prefix(&format!("{noun}-"))
        .suffix(extension)
        .tempfile_in(scratch)?;
    io::Write::write_all(&mut file, text.as_bytes())?;
    Ok(file.keep()?.1)
}

/// A client that cannot be asked to show a place is told `words` instead.
fn show(session: &Session, uri: Url, selection: Option<Range>, words: String) {
    if !select(session, uri, selection) {
        tell(session, words);
    }
}

/// Asks the client to show a place, and says whether it can be asked.
pub fn select(session: &Session, uri: Url, selection: Option<Range>) -> bool {
    if !session.capabilities().shows_documents {
        return false;
    }
    let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
    let client = session.client.clone();
    tokio::spawn(async move { client.send_request::<ShowDocument>(params).await });
    true
}

pub fn tell(session: &Session, message: String) {
    let params = ShowMessageParams { typ: MessageType::INFO, message };
    session.outbox.send(Frame::notification::<ShowMessage>(params));
}
