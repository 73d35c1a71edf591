//! `workspace/didChangeConfiguration` and `workspace/configuration`

use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp::lsp_types::notification::{DidChangeConfiguration, Notification, ShowMessage};
use tower_lsp::lsp_types::{
    ConfigurationItem, DidChangeConfigurationParams, MessageType, Registration, ShowMessageParams,
};

use crate::analysis::{Choices, SECTION};
use crate::server::plain::plain;
use crate::server::session::Session;
use crate::server::wire::Frame;

/// Asks for the settings, and to be told when they change.
pub fn subscribe(session: &Arc<Session>) {
    if session.capabilities().registers_configuration {
        let registration = Registration {
            id: SECTION.to_owned(),
            method: DidChangeConfiguration::METHOD.to_owned(),
            register_options: Some(json!({"section": SECTION})),
        };
        let client = session.client.clone();
        tokio::spawn(async move { client.register_capability(vec![registration]).await });
    }
    fetch(session);
}

pub fn did_change(session: &Arc<Session>, params: DidChangeConfigurationParams) {
    match Choices::within(&params.settings) {
        Some(choices) => apply(session, choices),
        None => fetch(session),
    }
}

fn fetch(session: &Arc<Session>) {
    if !session.capabilities().answers_configuration {
        return;
    }
    let session = Arc::clone(session);
    tokio::spawn(async move {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
        let answer = session.client.configuration(vec![item]).await;
        if let Ok([Value::Object(section)]) = answer.as_deref() {
            apply(&session, Choices::of_section(section));
        }
    });
}

/// Replaces what the editor set before.
pub fn apply(session: &Session, choices: Choices) {
    let mut settings = session.defaults.clone();
    let problems = choices.apply(&mut settings);
    if !problems.is_empty() {
        let message = format!("foldlens ignores a setting: {}", plain(&problems.join("; ")));
        let warning = ShowMessageParams { typ: MessageType::WARNING, message };
        session.outbox.send(Frame::notification::<ShowMessage>(warning));
    }

    let mut state = session.state();
    if *state.settings == settings {
        return;
    }
    let settings = Arc::new(settings);
    for open in state.documents.values_mut() {
        open.document.set_settings(Arc::clone(&settings));
        open.announce_change();
    }
    state.settings = settings;

    if state.capabilities.pulls_diagnostics && state.capabilities.refreshes_diagnostics {
        let client = session.client.clone();
        tokio::spawn(async move { client.workspace_diagnostic_refresh().await });
    }
    if state.capabilities.refreshes_hints {
        let client = session.client.clone();
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }
}
