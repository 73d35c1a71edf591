//! `foldlens/graph`

use serde::Serialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Range, TextDocumentPositionParams};

use crate::report::{Graph, GraphEdge, GraphLoop, GraphNode};
use crate::server::revision::Revision;
use crate::server::session::Session;
use crate::text::{Span, demangled};

#[derive(Serialize)]
pub struct Function {
    name: String,
    range: Range,
    blocks: Vec<Block>,
    edges: Vec<Edge>,
    loops: Vec<Loop>,
}

#[derive(Serialize)]
struct Block {
    name: String,
    range: Range,
    lines: Vec<String>,
    dead: bool,
    r#loop: Option<usize>,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    label: String,
    dead: bool,
    always: bool,
    back: bool,
}

#[derive(Serialize)]
struct Loop {
    header: usize,
    parent: Option<usize>,
}

pub async fn graph(
    session: &Session,
    place: TextDocumentPositionParams,
) -> Result<Option<Function>> {
    let answer = session.answer_unless_edited(&place.text_document.uri, move |revision, cancel| {
        let found = revision.snapshot.graph_at(revision.offset(place.position), cancel)?;
        Ok(found.map(|(span, graph)| function(revision, span, &graph)))
    });
    answer.await
}

fn function(revision: &Revision, span: Span, graph: &Graph) -> Function {
    let block = |node: &GraphNode| Block {
        name: node.name.clone(),
        range: revision.range(node.code),
        lines: node.excerpt(revision.source().text()),
        dead: node.is_dead,
        r#loop: node.in_loop,
    };
    let edge = |(edge, always): (&GraphEdge, bool)| Edge {
        from: edge.from,
        to: edge.to,
        label: edge.label.clone(),
        dead: edge.is_dead,
        always,
        back: edge.is_back_edge,
    };
    Function {
        name: demangled(&graph.name).unwrap_or_else(|| graph.name.clone()),
        range: revision.range(span),
        blocks: graph.nodes.iter().map(block).collect(),
        edges: graph.decided_edges().map(edge).collect(),
        loops: graph
            .loops
            .iter()
            .map(|&GraphLoop { header, parent }| Loop { header, parent })
            .collect(),
    }
}
