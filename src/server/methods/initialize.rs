//! `initialize`

use tower_lsp::lsp_types::*;

use super::{code_action, command, completion, configuration, semantic_tokens, signature_help};
use crate::analysis::Choices;
use crate::server::capabilities::Capabilities;
use crate::server::session::Session;

pub fn initialize(session: &Session, params: InitializeParams) -> InitializeResult {
    if let Some(choices) = params.initialization_options.as_ref().and_then(Choices::within) {
        configuration::apply(session, choices);
    }
    let client = Capabilities::of(&params);
    let mut state = session.state();
    state.capabilities = client;
    if let (Some(tell), Some(editor)) = (state.tell_editor.take(), params.process_id) {
        let _ = tell.send(editor);
    }
    let version = Some(env!("CARGO_PKG_VERSION").to_owned());
    InitializeResult {
        capabilities: offered(client),
        server_info: Some(ServerInfo { name: "foldlens".to_owned(), version }),
    }
}

fn offered(client: Capabilities) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![
            CodeActionKind::QUICKFIX,
            code_action::FIX_ALL,
            code_action::DUMPS,
            CodeActionKind::REFACTOR_REWRITE,
            CodeActionKind::REFACTOR_EXTRACT,
        ]),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: semantic_tokens::legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(match client.counts_utf8 {
            true => PositionEncodingKind::UTF8,
            false => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        diagnostic_provider: (!client.insists_on_push)
            .then(|| DiagnosticServerCapabilities::Options(DiagnosticOptions::default())),
        code_action_provider: Some(match client.takes_action_literals {
            true => actions.into(),
            false => true.into(),
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: command::NAMES.map(String::from).into(),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(match client.prepares_renames {
            true => OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            }),
            false => OneOf::Left(true),
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(tokens.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(completion::TRIGGERS.map(String::from).into()),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(signature_help::TRIGGERS.map(String::from).into()),
            ..Default::default()
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}
