//! `workspace/symbol`, over the client's open documents.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{SymbolInformation, WorkspaceSymbolParams};

use super::document_symbol;
use crate::server::session::Session;

const MOST_SYMBOLS: usize = 1000;

pub async fn workspace_symbol(
    session: &Session,
    params: WorkspaceSymbolParams,
) -> Result<Option<Vec<SymbolInformation>>> {
    let uris: Vec<_> = session.state().documents.keys().cloned().collect();
    let revisions: Vec<_> = uris.iter().filter_map(|uri| session.revision(uri)).collect();
    let answer = session.compute(move |_| {
        let is_wanted = |name: &str| has_in_order(name, &params.query);
        let mut found: Vec<_> = revisions
            .iter()
            .flat_map(|open| {
                document_symbol::flat(open, &is_wanted, open.client.takes_any_search_kind)
            })
            .collect();
        // The shortest names are the closest matches.
        found.sort_by_key(|symbol| symbol.name.len());
        found.truncate(MOST_SYMBOLS);
        Ok(Some(found))
    });
    answer.await
}

/// Whether `name` has the characters of `query` in their order, in either case.
pub fn has_in_order(name: &str, query: &str) -> bool {
    let mut rest = name.chars();
    query.chars().all(|wanted| rest.any(|found| found.eq_ignore_ascii_case(&wanted)))
}
