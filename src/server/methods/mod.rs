//! One file a method. Each applies its edit, or takes its revision, before it first waits.

pub mod code_action;
pub mod command;
pub mod completion;
pub mod configuration;
pub mod definition;
pub mod diagnostic;
pub mod document_symbol;
pub mod fix_all;
pub mod folding_range;
pub mod graph;
pub mod highlight;
pub mod history;
pub mod hover;
pub mod initialize;
pub mod inlay_hint;
pub mod proof;
pub mod references;
pub mod rename;
pub mod semantic_tokens;
pub mod signature_help;
pub mod status;
pub mod sync;
pub mod workspace_symbol;
