//! What a client can do, as far as the server's answers depend on it.

use tower_lsp::lsp_types::{InitializeParams, MarkupKind, PositionEncodingKind};

use crate::text::Encoding;

#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    pub counts_utf8: bool,
    pub shows_markdown: bool,
    pub shows_progress: bool,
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
        // Follows a path on which every field is optional.
        macro_rules! told {
            ($first:ident $(. $rest:ident)*) => {
                params.capabilities.$first.as_ref()$(.and_then(|part| part.$rest.as_ref()))*
            };
        }
        let yes = |flag: Option<&bool>| flag == Some(&true);
        let options = params.initialization_options.as_ref();
        let insists_on_push = options.is_some_and(|options| options["pushDiagnostics"] == true);
        Self {
            counts_utf8: told!(general.position_encodings)
                .is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8)),
            shows_markdown: told!(text_document.hover.content_format)
                .is_some_and(|formats| formats.first() == Some(&MarkupKind::Markdown)),
            shows_progress: yes(told!(window.work_done_progress)),
            nests_symbols: yes(told!(
                text_document.document_symbol.hierarchical_document_symbol_support
            )),
            versions_edits: yes(told!(workspace.workspace_edit.document_changes)),
            resolves_edits: told!(text_document.code_action.resolve_support)
                .is_some_and(|support| support.properties.iter().any(|name| name == "edit")),
            insists_on_push,
            pulls_diagnostics: told!(text_document.diagnostic).is_some() && !insists_on_push,
            refreshes_diagnostics: yes(told!(workspace.diagnostic.refresh_support)),
            refreshes_hints: yes(told!(workspace.inlay_hint.refresh_support)),
            answers_configuration: yes(told!(workspace.configuration)),
            registers_configuration: yes(told!(
                workspace.did_change_configuration.dynamic_registration
            )),
        }
    }

    pub fn encoding(self) -> Encoding {
        if self.counts_utf8 { Encoding::Utf8 } else { Encoding::Utf16 }
    }
}
