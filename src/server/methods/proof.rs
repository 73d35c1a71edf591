//! The code actions that `fix` has no part in, and their commands: changes of flags, a finding as a
//! pair, and the search for the pass that goes wrong.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, Command, Position, TextDocumentIdentifier,
    TextDocumentPositionParams, Url,
};

use super::command::{select, show_as_file, tell};
use crate::analysis::{Cancel, FlagChange, LanguageId, Refinement, summary_of_log};
use crate::server::plain::plain;
use crate::server::progress::{self, Tally};
use crate::server::revision::Revision;
use crate::server::session::Session;
use crate::text::Span;

pub const PROVE_LOG: &str = "foldlens.log.prove";
pub const EXTRACT: &str = "foldlens.extract";

#[derive(Serialize, Deserialize)]
pub struct ProveLog {
    uri: Url,
    /// `None` for all functions.
    function: Option<String>,
}

/// Only the kinds that `admits` lets through are computed.
pub fn actions(
    revision: &Revision,
    span: Span,
    admits: impl Fn(&CodeActionKind) -> bool,
    cancel: &Cancel,
) -> Result<Vec<CodeAction>> {
    let (snapshot, mut actions) = (&revision.snapshot, Vec::new());
    let editing = |kind, change: FlagChange| CodeAction {
        title: plain(&change.title),
        kind: Some(kind),
        edit: Some(revision.workspace_edit(change.edits)),
        ..Default::default()
    };
    if admits(&CodeActionKind::QUICKFIX)
        && let Some((change, diagnostic)) = snapshot.dropped_flags(span, cancel)?
    {
        let diagnostics = Some(vec![revision.diagnostic(diagnostic)]);
        actions.push(CodeAction { diagnostics, ..editing(CodeActionKind::QUICKFIX, change) });
    }
    if admits(&CodeActionKind::REFACTOR_REWRITE) {
        let change = snapshot.added_flags(span.start, cancel)?;
        actions.extend(change.map(|change| editing(CodeActionKind::REFACTOR_REWRITE, change)));
    }
    if admits(&CodeActionKind::REFACTOR_EXTRACT)
        && let Some(offset) = snapshot.extractable(span, cancel)?
    {
        let document = TextDocumentIdentifier::new(revision.uri.clone());
        let place = TextDocumentPositionParams::new(document, revision.position(offset));
        let title = plain("Extract as `@src` and `@tgt`");
        actions.push(CodeAction {
            command: Some(Command::new(title.clone(), EXTRACT.into(), Some(vec![json!(place)]))),
            title,
            kind: Some(CodeActionKind::REFACTOR_EXTRACT),
            ..Default::default()
        });
    }
    Ok(actions)
}

/// For the function at `position`, and for all. Offering them proves nothing.
pub fn for_log(revision: &Revision, position: Position) -> Vec<Command> {
    let snapshot = &revision.snapshot;
    if snapshot.language() != LanguageId::Llvm {
        return Vec::new();
    }
    let command = |what: &str, function| {
        let title = format!("Find the first pass that goes wrong on {what} function");
        let argument = json!(ProveLog { uri: revision.uri.clone(), function });
        Command::new(title, PROVE_LOG.into(), Some(vec![argument]))
    };
    let here = snapshot.function_at(revision.offset(position));
    here.map(|name| command("this", Some(name))).into_iter().chain([command("any", None)]).collect()
}

/// Stops at the first pair that is refuted, and selects the instruction that goes wrong.
pub async fn prove_log(session: &Session, ProveLog { uri, function }: ProveLog) -> Result<()> {
    let tally = Arc::new(Tally::default());
    let report = |revision: Revision| progress::report(session, &revision, Arc::clone(&tally));
    let _reporting = session.revision(&uri).map(report);
    let outcome = session.answer_unless_edited(&uri, move |revision, cancel| {
        let pairs = match revision.snapshot.pairs_of_log(function.as_deref()) {
            Ok(pairs) => pairs,
            Err(cause) => return Ok(Some((cause, None))),
        };
        let (mut verdicts, mut wrong) = (Vec::new(), None);
        for pair in &pairs {
            let verdict = pair.check(cancel)?.unwrap_or_else(Refinement::Unknown);
            if let Refinement::Refuted(found) = &verdict {
                wrong = Some(revision.range(found.at.shifted(pair.target.start())));
            }
            verdicts.push(verdict);
            tally.record(verdicts.len(), pairs.len());
            if wrong.is_some() {
                break;
            }
        }
        Ok(Some((summary_of_log(&pairs, &verdicts), wrong)))
    });
    if let Some((summary, wrong)) = outcome.await? {
        tell(session, plain(&summary.replace('\n', " ")));
        if wrong.is_some() {
            select(session, uri, wrong);
        }
    }
    Ok(())
}

pub async fn extract(session: &Session, place: TextDocumentPositionParams) -> Result<()> {
    let outcome =
        session.answer_unless_edited(&place.text_document.uri, move |revision, cancel| {
            Ok(Some(revision.snapshot.extract(revision.offset(place.position), cancel)?))
        });
    if let Some(pair) = outcome.await?
        && let Err(cause) = pair.and_then(|pair| show_as_file(session, "pair", ".ll", &pair))
    {
        tell(session, plain(&cause));
    }
    Ok(())
}
