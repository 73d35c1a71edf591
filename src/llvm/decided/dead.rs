//! Code that the entry leads to, but only over branches that are never taken.

use crate::llvm::facts::{Conclusion, DeadBlock, Facts, Why, tested};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::Cap;
use crate::prove::bits::Bounds;
use crate::report::{Block, Code, Finding, Reason, prose};
use crate::text::Span;

const MOST_REASONS: usize = 4;

/// The dominators that are searched for the branch that leaves a block dead.
const DOMINATORS: Cap = Cap::new(256, "dominators that are searched for why a block is dead");

/// One finding for each run of dead blocks in the text.
pub fn findings(facts: &Facts<'_>) -> Vec<Finding> {
    let (function, flow) = (facts.view.function, facts.view.flow);
    // A lone `unreachable` says so itself.
    let has_code = |block| {
        function.instructions_in(block).any(|it| function[it].opcode != Opcode::Unreachable)
    };
    let dead =
        function.blocks().filter(|&it| flow.is_reachable(it)).filter_map(|it| facts.dead_block(it));
    let dead: Vec<DeadBlock> = dead.filter(|block| has_code(**block)).collect();
    dead.chunk_by(|a, b| a.index() + 1 == b.index()).map(|run| finding(facts, run)).collect()
}

fn finding(facts: &Facts<'_>, run: &[DeadBlock]) -> Finding {
    let function = facts.view.function;
    let (first, last) = (*run[0], *run[run.len() - 1]);
    let message = match run.len() {
        1 => format!("`{}` never runs", function.block_name(first)),
        2 => format!(
            "`{}` and `{}` never run",
            function.block_name(first),
            function.block_name(last)
        ),
        count => format!(
            "`{}` and the {} blocks after it never run",
            function.block_name(first),
            count - 1
        ),
    };
    let mut reasons: Vec<_> =
        run.iter().flat_map(|block| closed_ways(facts, **block)).take(MOST_REASONS).collect();
    if reasons.is_empty() {
        let above =
            std::iter::successors(Some(first), |&it| facts.view.flow.immediate_dominator(it));
        reasons.extend(DOMINATORS.take(above).flat_map(|block| closed_ways(facts, block)).next());
    }
    let finding =
        Finding::new(Code::DeadBlock, function[first].span.join(function[last].span), message);
    Finding { in_full: Some("code that never runs".into()), ..finding.because(reasons) }
}

/// The branches that run, and never go to the dead `block`.
fn closed_ways(facts: &Facts<'_>, block: BlockId) -> impl Iterator<Item = Reason> {
    let function = facts.view.function;
    let sources = facts.view.flow.predecessors(block).chunk_by(|a, b| a == b).map(|edges| edges[0]);
    let closed = sources.filter(move |&from| facts.is_live(from) && !facts.is_live(block));
    closed.filter_map(move |from| {
        let mut reason = Why::DeadEdge(facts.dead_edge(from, block)?).reason(facts);
        let value = tested(function, from).filter(|&it| function.constant(it).is_none());
        let range = value.and_then(|it| facts.range(it, function.terminator(from)));
        if let Some(range) = range.filter(|it| it.bounds != Bounds::full(it.bounds.width())) {
            let range = Why::Range(Box::new(range)).reason(facts).text;
            reason.text = range.then(prose!(", so ")).then(reason.text);
        }
        Some(reason)
    })
}

/// For the rest of a block, from a compare at which the facts contradict each other.
pub fn contradiction(facts: &Facts<'_>, compare: ValueId, proof: &Conclusion) -> Finding {
    let function = facts.view.function;
    let span = Span::new(function[compare].span.start, function[function[compare].block].span.end);
    let message = "the facts here contradict each other, so this code never runs";
    Finding::new(Code::DeadBlock, span, message).because(proof.reasons(facts))
}

/// Empty for a block that may run.
pub fn hover(facts: &Facts<'_>, block: BlockId) -> Vec<Block> {
    facts.dead_block(block).map_or(Vec::new(), |dead| as_hover(finding(facts, &[dead])))
}

pub fn as_hover(finding: Finding) -> Vec<Block> {
    let why = (!finding.reasons.is_empty()).then_some(Block::Reasons(finding.reasons));
    [Block::Code("unreachable".into()), Block::Paragraph(prose!("This code never runs."))]
        .into_iter()
        .chain(why)
        .collect()
}
