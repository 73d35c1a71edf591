//! `textDocument/codeAction` and `codeAction/resolve`
//!
//! Editors ask for actions whenever the cursor moves, and fix-all analyses the whole document
//! several times. So it is computed only when it is asked for by its kind, or chosen from a menu.

use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeActionResponse,
    CodeActionTriggerKind, VersionedTextDocumentIdentifier,
};

use super::{command, proof};
use crate::analysis::{Cancel, QuickFix};
use crate::server::plain::plain;
use crate::server::revision::Revision;
use crate::server::session::Session;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.foldlens");
/// As a source action it lights no bulb, which would otherwise shine on every line of a log.
pub const DUMPS: CodeActionKind = CodeActionKind::new("source.dumps.foldlens");

pub async fn code_action(
    session: &Session,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let uri = params.text_document.uri.clone();
    let answer = session.answer_unless_edited(&uri, move |revision, cancel| {
        let mut actions = fixes(revision, &params, cancel)?;
        let span = revision.span(params.range);
        actions.extend(proof::actions(revision, span, |kind| admits(&params, kind), cancel)?);
        if admits(&params, &DUMPS) && !is_automatic(&params) && revision.snapshot.is_log() {
            let steps = command::for_log(revision, params.range.start).into_iter();
            actions.extend(steps.chain(proof::for_log(revision, params.range.start)).map(
                |command| {
                    let title = command.title.clone();
                    CodeAction {
                        title,
                        kind: Some(DUMPS),
                        command: Some(command),
                        ..Default::default()
                    }
                },
            ));
        }
        Ok(Some(actions.into_iter().filter_map(|action| for_client(revision, action)).collect()))
    });
    answer.await
}

/// `None` if the client has no way to apply it.
fn for_client(revision: &Revision, action: CodeAction) -> Option<CodeActionOrCommand> {
    match action.edit {
        _ if revision.client.takes_action_literals => Some(action.into()),
        Some(edit) => {
            let applies = revision.client.applies_edits;
            applies.then(|| command::for_edit(revision, action.title, edit).into())
        }
        None => action.command.map(Into::into),
    }
}

fn wanted_kinds(params: &CodeActionParams) -> Option<&[CodeActionKind]> {
    params.context.only.as_deref().filter(|only| !only.is_empty())
}

fn admits(params: &CodeActionParams, kind: &CodeActionKind) -> bool {
    wanted_kinds(params).is_none_or(|only| only.iter().any(|group| is_in(kind, group)))
}

fn is_automatic(params: &CodeActionParams) -> bool {
    params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC)
}

fn fixes(
    revision: &Revision,
    params: &CodeActionParams,
    cancel: &Cancel,
) -> Result<Vec<CodeAction>> {
    let wants_quick_fixes = admits(params, &CodeActionKind::QUICKFIX);

    let mut actions = Vec::new();
    let mut has_proved_fix = false;
    if wants_quick_fixes {
        let fixes = revision.snapshot.quick_fixes(revision.span(params.range), cancel)?;
        has_proved_fix = fixes.iter().any(|fix| fix.is_proved);
        actions.extend(fixes.into_iter().map(|fix| quick_fix(revision, fix)));
    }

    // Saving a compiler's test or log must not simplify it.
    let is_record = || revision.snapshot.is_compiler_test() || revision.snapshot.is_log();
    if !admits(params, &FIX_ALL) || is_automatic(params) && is_record() {
        return Ok(actions);
    }
    let fix_all = CodeAction {
        title: "Apply all proved fixes".to_owned(),
        kind: Some(FIX_ALL),
        ..Default::default()
    };
    if wants_quick_fixes && revision.client.resolves_edits {
        let data = Some(json!({"uri": revision.uri, "version": revision.version}));
        actions.extend(has_proved_fix.then_some(CodeAction { data, ..fix_all }));
    } else if wanted_kinds(params).is_some() {
        let edits = revision.snapshot.fix_all(cancel)?;
        let edit = (!edits.is_empty()).then(|| revision.workspace_edit(edits));
        actions.extend(edit.map(|edit| CodeAction { edit: Some(edit), ..fix_all }));
    }
    Ok(actions)
}

/// Kinds form a hierarchy, with dots between the levels.
fn is_in(kind: &CodeActionKind, group: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(group.as_str());
    group.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn quick_fix(revision: &Revision, fix: QuickFix) -> CodeAction {
    CodeAction {
        title: plain(&fix.title),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![revision.diagnostic(fix.diagnostic)]),
        edit: Some(revision.workspace_edit(fix.edits)),
        is_preferred: revision.client.prefers_actions.then_some(fix.is_proved),
        ..Default::default()
    }
}

pub async fn resolve(session: &Session, mut action: CodeAction) -> Result<CodeAction> {
    let Some(data) = action.data.take() else { return Ok(action) };
    let offered: VersionedTextDocumentIdentifier =
        serde_json::from_value(data).map_err(|error| Error::invalid_params(error.to_string()))?;
    let edit = session.answer_unless_edited(&offered.uri, move |revision, cancel| {
        if revision.version != offered.version {
            return Ok(None);
        }
        Ok(Some(revision.workspace_edit(revision.snapshot.fix_all(cancel)?)))
    });
    action.edit = Some(edit.await?.ok_or_else(Error::content_modified)?);
    Ok(action)
}
