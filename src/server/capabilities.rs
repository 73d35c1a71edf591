//! What a client can do, as far as the server's answers depend on it.

use serde_json::Value;
use tower_lsp::lsp_types::InitializeParams;

use crate::text::Encoding;

#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    pub counts_utf8: bool,
    pub shows_markdown: bool,
    pub shows_progress: bool,
    pub shows_related_places: bool,
    pub fades_unnecessary: bool,
    /// Its hover also holds the diagnostics at that place, with their reasons.
    pub hover_shows_diagnostics: bool,
    /// Else an action can only be a command.
    pub takes_action_literals: bool,
    pub applies_edits: bool,
    pub shows_documents: bool,
    pub prefers_actions: bool,
    pub prepares_renames: bool,
    /// Else it knows only the kinds of the protocol's first version.
    pub takes_any_completion_kind: bool,
    pub takes_any_outline_kind: bool,
    pub takes_any_search_kind: bool,
    pub takes_label_offsets: bool,
    pub nests_symbols: bool,
    pub versions_edits: bool,
    pub resolves_edits: bool,
    /// It has asked for pushed diagnostics, even if it can pull.
    pub insists_on_push: bool,
    pub pulls_diagnostics: bool,
    pub refreshes_diagnostics: bool,
    pub refreshes_hints: bool,
    pub answers_configuration: bool,
    pub registers_configuration: bool,
}

impl Capabilities {
    pub fn of(params: &InitializeParams) -> Self {
        // The wire puts the client's own JSON there.
        let capabilities = params.capabilities.experimental.as_ref();
        let told = |path: &str| capabilities?.pointer(path).filter(|value| !value.is_null());
        let yes = |path: &str| told(path) == Some(&Value::Bool(true));
        let listed = |path: &str| told(path).and_then(Value::as_array).into_iter().flatten();
        let of_diagnostics = |test: &dyn Fn(&str) -> bool, field: &str| {
            let groups = ["publishDiagnostics", "diagnostic"];
            groups.iter().any(|group| test(&format!("/textDocument/{group}/{field}")))
        };
        let options = params.initialization_options.as_ref();
        let opts_for = |option: &str| options.is_some_and(|options| options[option] == true);
        let insists_on_push = opts_for("pushDiagnostics");
        let takes_action_literals =
            told("/textDocument/codeAction/codeActionLiteralSupport").is_some();
        Self {
            counts_utf8: listed("/general/positionEncodings").any(|name| name == "utf-8"),
            shows_markdown: listed("/textDocument/hover/contentFormat")
                .find(|&format| format == "markdown" || format == "plaintext")
                .is_some_and(|format| format == "markdown"),
            shows_progress: yes("/window/workDoneProgress"),
            shows_related_places: of_diagnostics(&yes, "relatedInformation"),
            fades_unnecessary: of_diagnostics(
                &|path| listed(path).any(|tag| tag == 1),
                "tagSupport/valueSet",
            ),
            hover_shows_diagnostics: opts_for("hoverShowsDiagnostics"),
            takes_action_literals,
            applies_edits: yes("/workspace/applyEdit"),
            shows_documents: yes("/window/showDocument/support") || opts_for("showDocument"),
            prefers_actions: yes("/textDocument/codeAction/isPreferredSupport"),
            prepares_renames: yes("/textDocument/rename/prepareSupport"),
            takes_any_completion_kind: told("/textDocument/completion/completionItemKind/valueSet")
                .is_some(),
            takes_any_outline_kind: told("/textDocument/documentSymbol/symbolKind/valueSet")
                .is_some(),
            takes_any_search_kind: told("/workspace/symbol/symbolKind/valueSet").is_some(),
            takes_label_offsets: yes(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            nests_symbols: yes("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            versions_edits: yes("/workspace/workspaceEdit/documentChanges"),
            resolves_edits: takes_action_literals
                && listed("/textDocument/codeAction/resolveSupport/properties")
                    .any(|name| name == "edit"),
            insists_on_push,
            pulls_diagnostics: told("/textDocument/diagnostic").is_some() && !insists_on_push,
            refreshes_diagnostics: yes("/workspace/diagnostics/refreshSupport")
                || yes("/workspace/diagnostic/refreshSupport"),
            refreshes_hints: yes("/workspace/inlayHint/refreshSupport"),
            answers_configuration: yes("/workspace/configuration"),
            registers_configuration: yes("/workspace/didChangeConfiguration/dynamicRegistration"),
        }
    }

    pub fn encoding(self) -> Encoding {
        if self.counts_utf8 { Encoding::Utf8 } else { Encoding::Utf16 }
    }
}
