//! The wording of a block's hover, which is the same in each language.

use super::{Block, Prose, Reason, prose};
use crate::flow::{BlockId, Flow};

pub const MOST_CONDITIONS: usize = 6;
const MOST_PREDECESSORS: usize = 8;
const MOST_PREVIEWED: usize = 6;

/// Such as `reached from %a, %b`. `None` if nothing leads to the block.
pub fn origin(flow: &Flow, block: BlockId, name: impl Fn(BlockId) -> String) -> Option<String> {
    let mut from = flow.predecessors(block).to_vec();
    from.dedup();
    let mut names: Vec<_> = from.iter().take(MOST_PREDECESSORS).copied().map(name).collect();
    let others = from.len() - names.len();
    names.extend((others > 0).then(|| format!("and {others} more")));
    (!names.is_empty()).then(|| format!("reached from {}", names.join(", ")))
}

/// The first lines of a block and its last. `gap` words the number of those between.
pub fn preview<T: Copy>(
    all: &[T],
    line: impl Fn(T) -> String,
    gap: impl Fn(usize) -> String,
) -> Vec<String> {
    if all.len() <= MOST_PREVIEWED {
        return all.iter().copied().map(line).collect();
    }
    let rest = [gap(all.len() + 1 - MOST_PREVIEWED), line(all[all.len() - 1])];
    all[..MOST_PREVIEWED - 2].iter().copied().map(line).chain(rest).collect()
}

/// The block's dominator, unless that is its one predecessor, and its loop.
pub fn place_in_flow(flow: &Flow, block: BlockId, name: impl Fn(BlockId) -> String) -> Vec<Prose> {
    let is_telling = |above: &BlockId| flow.predecessors(block).iter().any(|from| from != above);
    let dominator = flow.immediate_dominator(block).filter(is_telling);
    let dominator = dominator.map(|it| prose!("Its immediate dominator is `{}`.", name(it)));
    let nest = flow.loops.innermost(block).map(|id| match &flow.loops[id] {
        it if it.header == block => prose!("It is the header of a loop at depth {}.", it.depth),
        it => prose!("It is in the loop of `{}`, at depth {}.", name(it.header), it.depth),
    });
    [dominator, nest].into_iter().flatten().collect()
}

/// The sentences, and then the conditions after `lead`, which is such as `Known`.
pub fn surroundings(mut sentences: Vec<Prose>, lead: &str, conditions: Vec<Reason>) -> Vec<Block> {
    sentences.extend((!conditions.is_empty()).then(|| prose!("{} on entry:", lead)));
    let paragraph = (!sentences.is_empty()).then(|| Block::Paragraph(Prose::join(sentences, " ")));
    let list = (!conditions.is_empty()).then_some(Block::Reasons(conditions));
    paragraph.into_iter().chain(list).collect()
}
