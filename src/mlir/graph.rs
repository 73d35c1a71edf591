//! The control-flow graph of a function's own blocks. An operation with regions stays in its block.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::body::Body;
use super::names::{defined_symbol, symbol_kind};
use super::syntax::{Kind, OpId, Origin, RegionId, Tree};
use super::{Context, findings};
use crate::report::{Fact, Graph, GraphEdge, GraphNode, SymbolKind};

/// The results of the decided compares, by where they begin.
type Decided = FxHashMap<u32, bool>;

pub fn graphs(
    body: &Arc<Body>,
    context: &Context<'_>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<Graph> {
    let (tree, mut decided, mut graphs) = (&body.tree, None, Vec::new());
    for id in tree.op_ids() {
        let Some(&region) = tree.op(id).regions.first() else { continue };
        let Some((name, name_span)) = defined_symbol(tree, id) else { continue };
        let is_declaration = tree.region(region).content.is_empty();
        if symbol_kind(tree, id) != SymbolKind::Function || is_declaration || !is_wanted(&name) {
            continue;
        }
        let decided = decided.get_or_insert_with(|| decided_compares(body, context));
        let is_sure = body.is_readable() && !tree.has_redefinition();
        let graph = is_sure.then(|| blocks_and_edges(tree, region, decided)).flatten();
        graphs.push(Graph { name: name.to_string(), name_span, ..graph.unwrap_or_default() });
    }
    graphs
}

fn decided_compares(body: &Arc<Body>, context: &Context<'_>) -> Decided {
    let result = |fact| match fact {
        Fact::Compare { offset, result, .. } => Some((offset, result)),
        _ => None,
    };
    findings::facts(body, context).into_iter().filter_map(result).collect()
}

/// `None` if a block is empty, or a successor is not defined exactly once.
fn blocks_and_edges(tree: &Tree, region: RegionId, decided: &Decided) -> Option<Graph> {
    let content = &tree.region(region).content;
    let labels = tree.labels.iter().filter(|label| label.region == region);
    let mut heads: Vec<_> =
        labels.map(|it| (tree.word(it.tokens.start), it.tokens.start)).collect();
    if heads.first().is_none_or(|&(_, start)| start > content.start) {
        heads.insert(0, ("entry", content.start));
    }
    let indices: FxHashMap<_, _> = heads.iter().enumerate().map(|(i, head)| (head.0, i)).collect();
    let (mut graph, mut ops) = (Graph::default(), tree.children(region).peekable());
    for (from, &(name, _)) in heads.iter().enumerate() {
        let end = heads.get(from + 1).map_or(content.end, |next| next.1);
        let mut own = std::iter::from_fn(|| ops.next_if(|&op| tree.op(op).first < end));
        let first = own.next()?;
        let last = own.last().unwrap_or(first);
        let code = tree.op_span(first).join(tree.op_span(last));
        graph.nodes.push(GraphNode::new(name.to_owned(), code, false));
        let is_conditional = matches!(tree.op_name(last), "cf.cond_br" | "llvm.cond_br");
        let result = is_conditional.then(|| condition(tree, last, decided)).flatten();
        let successors = tree.own_tokens(last).filter(|&at| tree.kind(at) == Kind::Label);
        for (position, at) in successors.enumerate() {
            let label = if is_conditional { (position == 0).to_string() } else { String::new() };
            let is_dead = result == Some(position != 0);
            graph.edges.push(GraphEdge::new(from, *indices.get(tree.word(at))?, label, is_dead));
        }
    }
    mark_dead(&mut graph);
    (indices.len() == heads.len()).then_some(graph)
}

/// The value of a branch's condition, if that is a constant or a decided compare.
fn condition(tree: &Tree, branch: OpId, decided: &Decided) -> Option<bool> {
    let operand = tree.own_tokens(branch).find(|&at| tree.kind(at) == Kind::Value)?;
    let definition =
        Some(tree.definition_of(operand)).filter(|it| it.origin == Origin::Result(0))?;
    match tree.op_name(definition.op) {
        "arith.constant" => tree.word(tree.op(definition.op).name + 1).parse().ok(),
        _ => decided.get(&tree.op_span(definition.op).start).copied(),
    }
}

/// Marks what the entry reaches only over dead edges, or not at all.
fn mark_dead(graph: &mut Graph) {
    graph.nodes.iter_mut().for_each(|node| node.is_dead = true);
    let mut pending = vec![0];
    while let Some(block) = pending.pop() {
        if std::mem::take(&mut graph.nodes[block].is_dead) {
            let from_here = &graph.edges[graph.edges.partition_point(|edge| edge.from < block)..];
            let edges = from_here.iter().take_while(|edge| edge.from == block);
            pending.extend(edges.filter(|edge| !edge.is_dead).map(|edge| edge.to));
        }
    }
    graph.edges.iter_mut().for_each(|edge| edge.is_dead |= graph.nodes[edge.from].is_dead);
}
