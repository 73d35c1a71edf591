//! A block: what leads to it, its place in the flow, what is known on entry, and a preview.

use crate::llvm::facts::{Facts, conditions_on_entry};
use crate::llvm::ir::{BlockId, Function, ValueId, excerpt};
use crate::llvm::view::View;
use crate::report::blocks::{self, MOST_CONDITIONS};
use crate::report::{Block, Reason, prose};
use crate::text::demangled;

const LONGEST_PREVIEWED: usize = 160;

/// The label with its predecessors. `is_elsewhere` where the cursor is on a use of the label, so
/// that the block's code is shown too.
pub fn definition(
    function: &Function,
    view: Option<&View<'_>>,
    block: BlockId,
    is_elsewhere: bool,
) -> Block {
    let origin = match block {
        BlockId::ENTRY => Some("the entry".into()),
        _ => view.and_then(|view| blocks::origin(view.flow, block, |it| function.block_name(it))),
    };
    let comment = origin.map(|origin| format!("  ; {origin}")).unwrap_or_default();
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
    let all: Vec<_> = function.instructions_in(block).collect();
    blocks::preview(&all, line, |count| format!("; {count} more instructions"))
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
    let name = |block| facts.view.function.block_name(block);
    let callee = inlined_callee(&name(block))
        .map(|it| prose!("By its name, an inlined call of `{}` has returned here.", it));
    let sentences = callee.into_iter().chain(blocks::place_in_flow(facts.view.flow, block, name));
    let lead = if is_any_said { "Also known" } else { "Known" };
    blocks::surroundings(sentences.collect(), lead, conditions)
}

/// The inliner names the block after a call by the callee's symbol and `.exit`.
fn inlined_callee(label: &str) -> Option<String> {
    demangled(label[1..].rsplit_once(".exit")?.0)
}
