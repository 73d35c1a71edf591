//! A function's control-flow graph, with what the decided compares leave dead.

use super::facts::Facts;
use super::flow::{Flow, LoopId};
use super::ir::{BlockId, Function, Opcode, ValueId};
use super::scev::Evolution;
use super::view::{Unit, View};
use super::{Llvm, decided};
use crate::language::Context;
use crate::report::{Graph, GraphEdge, GraphLoop, GraphNode};

pub fn graph(
    unit: &Unit,
    context: &Context<'_, Llvm>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Option<Graph> {
    let (item, function) = (&unit.item, unit.item.function()?);
    let name = Some(&item.text[item.name]).filter(|name| is_wanted(name))?.to_owned();
    let mut graph = Graph { name, name_span: item.name, ..Graph::default() };
    let Some(view) = View::new(unit, context) else { return Some(graph) };
    let view = view.promoted().unwrap_or(view);
    let facts = Facts::new(&view);
    let evolution = Evolution::new(&facts);
    let outcomes = decided::Outcomes::of_all(&facts, &evolution);
    let facts = outcomes.facts();
    for block in function.blocks() {
        let terminator = function.terminator(block);
        let first = function.instructions_in(block).next().unwrap_or(terminator);
        let code = function[first].span.join(function[terminator].span);
        let is_live = view.flow.is_reachable(block) && facts.is_live(block);
        graph.nodes.push(GraphNode::new(function.block_name(block), code, !is_live));
        for (position, &to) in function.successors(block).iter().enumerate() {
            let is_dead = !is_live || !facts.is_edge_live(block, to);
            let label = label(function, terminator, position);
            graph.edges.push(GraphEdge::new(block.index(), to.index(), label, is_dead));
        }
    }
    Some(graph)
}

fn label(function: &Function, terminator: ValueId, position: usize) -> String {
    let operands = function.operands(terminator);
    match (function[terminator].opcode, position) {
        (Opcode::Br, _) if !operands.is_empty() => (position == 0).to_string(),
        (Opcode::Switch, 0) => "default".into(),
        (Opcode::Switch, case) => function.name(operands[case]).into_owned(),
        (Opcode::Invoke, 1) => "unwind".into(),
        _ => String::new(),
    }
}

/// Finds the natural loops of a graph in any language. It has at least one node.
pub fn mark_loops(graph: &mut Graph) {
    let id = |index: usize| BlockId(index as u32);
    let edges: Vec<_> = graph.edges.iter().map(|edge| (edge.from as u32, id(edge.to))).collect();
    let flow = Flow::from_edges(graph.nodes.len(), &edges);
    let loops = flow.loops.ids().map(|it| &flow.loops[it]);
    graph.loops = loops
        .map(|it| GraphLoop { header: it.header.index(), parent: it.parent.map(LoopId::index) })
        .collect();
    for (index, node) in graph.nodes.iter_mut().enumerate() {
        node.in_loop = flow.loops.innermost(id(index)).map(LoopId::index);
    }
    for edge in &mut graph.edges {
        edge.is_back_edge = flow.dominates(id(edge.to), id(edge.from));
    }
}
