//! Terminators, phis and dominance.

use crate::llvm::flow::{Flow, Lists};
use crate::llvm::ir::{BlockId, Flaw, Function, Opcode, ValueId};
use crate::report::{Reason, prose};
use crate::text::Span;

const BROKEN_BLOCK: &str = "has a block that is not well formed";
const UNMATCHED_PHI: &str = "has a phi that does not match its predecessors";
const EARLY_USE: &str = "uses a value where its definition does not dominate";

/// Gives the flow if the edges are sure. If not, phis and dominance cannot be judged.
pub fn check(function: &Function, flaws: &mut Vec<Flaw>) -> Option<Flow> {
    let before = flaws.len();
    function.blocks().for_each(|block| check_edges(function, block, flaws));
    let has_edges = flaws.len() == before && !function.targets.contains(&BlockId::UNDEFINED);
    flaws.extend(function.blocks().filter_map(|block| late_phi(function, block)));
    if !has_edges || function.has_duplicate_names {
        return None;
    }
    check_phis(function, flaws);
    let flow = Flow::of(function);
    for user in flow.order().iter().flat_map(|&block| function.instructions_in(block)) {
        check_dominance(function, &flow, user, flaws);
    }
    Some(flow)
}

pub fn is_available(function: &Function, flow: &Flow, value: ValueId, at: ValueId) -> bool {
    let Some(definition) = function.instruction(value) else { return true };
    let block = function[at].block;
    match definition.opcode {
        Opcode::Invoke => flow.edge_dominates(definition.block, function.targets(value)[0], block),
        _ if definition.block == block => value < at,
        _ => flow.dominates(definition.block, block),
    }
}

fn check_edges(function: &Function, block: BlockId, flaws: &mut Vec<Flaw>) {
    let last = function.instructions_in(block).next_back();
    for value in function.instructions_in(block).filter(|&it| function[it].opcode == Opcode::Opaque)
    {
        if Some(value) == last || !function.targets(value).is_empty() {
            let cause = "has an unknown instruction that may be a terminator";
            return flaws.push(Flaw::doubt(function[value].body, cause));
        }
    }
    let Some(last) = last.filter(|&last| function[last].opcode.is_terminator()) else {
        let span = last.map_or(function[block].name.span, |last| function[last].body);
        let name = function.block_name(block);
        let message = format!("expected a terminator such as `br` or `ret` at the end of `{name}`");
        return flaws.push(Flaw::invalid(span, BROKEN_BLOCK, message));
    };
    for (&target, &span) in function.targets(last).iter().zip(function.target_spans(last)) {
        if target == BlockId::ENTRY {
            let message = format!(
                "`{}` is the entry block, to which no branch may lead",
                &function.text[span]
            );
            let reason = Reason::at(function[target].name.span, prose!("the entry block"));
            flaws.push(Flaw::invalid(span, BROKEN_BLOCK, message).because(reason));
        }
    }
}

fn late_phi(function: &Function, block: BlockId) -> Option<Flaw> {
    let mut rest =
        function.instructions_in(block).skip_while(|&it| function[it].opcode == Opcode::Phi);
    let phi = rest.clone().find(|&value| function[value].opcode == Opcode::Phi)?;
    let span = function[phi].body;
    let Some(other) =
        rest.find(|&it| it < phi && !matches!(function[it].opcode, Opcode::Opaque | Opcode::Phi))
    else {
        return Some(Flaw::doubt(span, "has an unknown instruction before a phi"));
    };
    let message = "expected every `phi` at the top of its block".into();
    let reason = Reason::at(function[other].span, prose!("this comes before it"));
    Some(Flaw::invalid(span, BROKEN_BLOCK, message).because(reason))
}

fn check_phis(function: &Function, flaws: &mut Vec<Flaw>) {
    let edges_from = |from| function.successors(from).iter().map(move |to| (to.0, from));
    let edges: Vec<_> = function.blocks().flat_map(edges_from).collect();
    let predecessors = Lists::new(function.block_count(), &edges);
    let mut entries = Vec::new();
    for phi in function.blocks().flat_map(|block| function.phis(block)) {
        let block = function[phi].block;
        entries.clear();
        entries.extend(function.targets(phi).iter().copied().zip(0..));
        entries.sort_unstable();
        let predecessors = &predecessors[block.index()];
        if entries.iter().map(|entry| &entry.0).ne(predecessors) {
            unmatched_entries(function, phi, &entries, predecessors, flaws);
        } else if block == BlockId::ENTRY {
            flaws.push(Flaw::doubt(function[phi].body, "has a phi in its entry block"));
        }
        let of_one_block = entries.windows(2).filter(|two| two[0].0 == two[1].0);
        flaws
            .extend(of_one_block.filter_map(|two| second_value(function, phi, two[0].1, two[1].1)));
    }
}

/// `entries` pairs each block with its position in the phi. Both lists are sorted.
fn unmatched_entries(
    function: &Function,
    phi: ValueId,
    entries: &[(BlockId, usize)],
    predecessors: &[BlockId],
    flaws: &mut Vec<Flaw>,
) {
    let own = function.block_name(function[phi].block);
    for run in entries.chunk_by(|a, b| a.0 == b.0) {
        if predecessors.binary_search(&run[0].0).is_err() {
            let span = function.target_spans(phi)[run[0].1];
            let message = format!("`{}` is not a predecessor of `{own}`", &function.text[span]);
            flaws.push(Flaw::invalid(span, UNMATCHED_PHI, message));
        }
    }
    for edges in predecessors.chunk_by(|a, b| a == b) {
        let (from, name) = (edges[0], function.block_name(edges[0]));
        let listed =
            entries.partition_point(|it| it.0 <= from) - entries.partition_point(|it| it.0 < from);
        let message = match (listed, edges.len()) {
            _ if listed == edges.len() => continue,
            (0, 1) => format!("expected an entry for the predecessor `{name}`"),
            (_, count) => {
                format!("expected one entry for each edge from `{name}`: {count}, not {listed}")
            }
        };
        let branch = function[function.terminator(from)].span;
        let reason = Reason::at(branch, prose!("`{}` leads to `{}` here", name, own));
        flaws.push(Flaw::invalid(function[phi].body, UNMATCHED_PHI, message).because(reason));
    }
}

/// The flaw of two entries for one block, if their values differ.
fn second_value(function: &Function, phi: ValueId, first: usize, second: usize) -> Option<Flaw> {
    let (values, places) = (function.operands(phi), function.operand_places(phi));
    let (one, other, span) = (values[first], values[second], places[second].span);
    if one == other {
        return None;
    }
    // Other constants have several spellings.
    let has_one_spelling = |value| function.constant(value).is_none_or(|it| it.as_int().is_some());
    if !has_one_spelling(one) || !has_one_spelling(other) {
        return Some(Flaw::doubt(span, "has a phi with two constants for one block"));
    }
    let block = function.block_name(function.targets(phi)[first]);
    let message = format!("expected `{}`, as in the other entry for `{block}`", function.name(one));
    let reason = Reason::at(places[first].span, prose!("the other entry"));
    Some(Flaw::invalid(span, UNMATCHED_PHI, message).because(reason))
}

fn check_dominance(function: &Function, flow: &Flow, user: ValueId, flaws: &mut Vec<Flaw>) {
    let is_phi = function[user].opcode == Opcode::Phi;
    for (position, &value) in function.operands(user).iter().enumerate() {
        let from = is_phi.then(|| function.targets(user)[position]);
        let is_defined = match from.map(|from| (from, function.terminator(from))) {
            Some((from, end)) => {
                !flow.is_reachable(from) || value == end || is_available(function, flow, value, end)
            }
            None => is_available(function, flow, value, user),
        };
        if !is_defined {
            let span = function.operand_places(user)[position].span;
            flaws.push(early_use(function, value, user, from, span));
        }
    }
}

fn early_use(
    function: &Function,
    value: ValueId,
    user: ValueId,
    from: Option<BlockId>,
    span: Span,
) -> Flaw {
    if function[user].opcode == Opcode::Opaque {
        return Flaw::doubt(span, EARLY_USE);
    }
    let name = function.name(value);
    let message = match from {
        Some(from) => {
            format!(
                "the definition of `{name}` does not dominate the end of `{}`",
                function.block_name(from)
            )
        }
        None if value == user => format!("`{name}` uses itself, which only a `phi` may do"),
        None if function[value].block == function[user].block => {
            format!("`{name}` is used before its definition")
        }
        None => format!("the definition of `{name}` does not dominate this use"),
    };
    let reason = Reason::at(function[value].span, prose!("`{}` is defined here", name));
    Flaw::invalid(span, EARLY_USE, message).because(reason)
}
