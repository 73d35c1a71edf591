//! A block: what leads to it, its place in the flow, what is known on entry, and a preview.

use crate::llvm::facts::{Facts, conditions_on_entry};
use crate::llvm::ir::{BlockId, Function, ValueId, excerpt};
use crate::llvm::view::View;
use crate::report::{Block, Prose, Reason, prose};
use crate::text::demangled;

const MOST_PREDECESSORS: usize = 8;
const MOST_CONDITIONS: usize = 6;
const MOST_PREVIEWED: usize = 6;
const LONGEST_PREVIEWED: usize = 160;

/// The label with its predecessors. `is_elsewhere` where the cursor is on a use of the label, so
/// that the block's code is shown too.
pub fn definition(
    function: &Function,
    view: Option<&View<'_>>,
    block: BlockId,
    is_elsewhere: bool,
) -> Block {
    let mut from = view.map_or(Vec::new(), |view| view.flow.predecessors(block).to_vec());
    from.dedup();
    let mut names: Vec<_> =
        from.iter().take(MOST_PREDECESSORS).map(|&it| function.block_name(it)).collect();
    let others = from.len() - names.len();
    names.extend((others > 0).then(|| format!("and {others} more")));
    let comment = match block {
        BlockId::ENTRY => "  ; the entry".into(),
        _ if names.is_empty() => String::new(),
        _ => format!("  ; reached from {}", names.join(", ")),
    };
    let label = format!("{}:{comment}", &function.block_name(block)[1..]);
    let code = if is_elsewhere { preview(function, block) } else { Vec::new() };
    Block::Code([vec![label], code].concat().join("\n  "))
}

/// The first instructions and the last, without their metadata.
fn preview(function: &Function, block: BlockId) -> Vec<String> {
    let line = |value: ValueId| {
        let instruction = &function[value];
        let code = &function.text[instruction.span.start as usize..instruction.body.end as usize];
        excerpt(code, LONGEST_PREVIEWED)
    };
    let all = function.instructions_in(block);
    if all.len() <= MOST_PREVIEWED {
        return all.map(line).collect();
    }
    let (first, left_out) = (MOST_PREVIEWED - 2, all.len() + 1 - MOST_PREVIEWED);
    let rest = [format!("; {left_out} more instructions"), line(function.terminator(block))];
    all.take(first).map(line).chain(rest).collect()
}

/// Of a reachable block. A condition among `said` is not listed again.
pub fn surroundings(facts: &Facts<'_>, block: BlockId, said: &[Block]) -> Vec<Block> {
    let is_said = |reason: &Reason| {
        said.iter().any(|it| matches!(it, Block::Reasons(reasons) if reasons.contains(reason)))
    };
    let (mut conditions, mut is_any_said) = (Vec::new(), false);
    for condition in conditions_on_entry(facts, block).take(MOST_CONDITIONS) {
        match is_said(&condition) {
            true => is_any_said = true,
            false => conditions.push(condition),
        }
    }
    let mut sentences = place_in_flow(facts.view, block);
    if !conditions.is_empty() {
        sentences.push(prose!("{} on entry:", if is_any_said { "Also known" } else { "Known" }));
    }
    let paragraph = (!sentences.is_empty()).then(|| Block::Paragraph(Prose::join(sentences, " ")));
    paragraph
        .into_iter()
        .chain((!conditions.is_empty()).then_some(Block::Reasons(conditions)))
        .collect()
}

/// The block's dominator, unless that is its one predecessor, and its loop.
fn place_in_flow(view: &View<'_>, block: BlockId) -> Vec<Prose> {
    let (flow, name) = (view.flow, |block| view.function.block_name(block));
    let callee = inlined_callee(&name(block))
        .map(|it| prose!("By its name, an inlined call of `{}` has returned here.", it));
    let is_telling = |above: &BlockId| flow.predecessors(block).iter().any(|from| from != above);
    let dominator = flow.immediate_dominator(block).filter(is_telling);
    let dominator = dominator.map(|it| prose!("Its immediate dominator is `{}`.", name(it)));
    let nest = flow.loops.innermost(block).map(|id| match &flow.loops[id] {
        it if it.header == block => prose!("It is the header of a loop at depth {}.", it.depth),
        it => prose!("It is in the loop of `{}`, at depth {}.", name(it.header), it.depth),
    });
    [callee, dominator, nest].into_iter().flatten().collect()
}

/// The inliner names the block after a call by the callee's symbol and `.exit`.
fn inlined_callee(label: &str) -> Option<String> {
    demangled(label[1..].rsplit_once(".exit")?.0)
}
