//! A block: what leads to it, its place in the flow, what is known on entry, and a preview.

use super::Hoverer;
use super::definitions::header;
use crate::compare::relation;
use crate::flow::BlockId;
use crate::mlir::dialect::{Arithmetic, Semantics};
use crate::mlir::names::shorten;
use crate::mlir::syntax::{At, OpId};
use crate::prove::bits::BinOp;
use crate::report::blocks::{self, MOST_CONDITIONS};
use crate::report::{Block, Prose, Reason, prose};

impl Hoverer<'_> {
    /// On a use of the label, the block's code is shown too.
    pub(super) fn block(&self, at: At) -> Option<Vec<Block>> {
        let tree = &self.body.tree;
        let label = tree.labels.iter().find(|label| label.tokens.start == at).or_else(|| {
            let mut peers = tree.labels_of(tree.op(tree.op_at(at)?).region);
            peers.find(|label| tree.word(label.tokens.start) == tree.word(at))
        })?;
        let written = shorten(tree.one_line(label.tokens.clone()), false);
        let is_sure = self.view.has_context() && self.body.is_readable();
        let Some(region) = is_sure.then(|| self.view.knowledge.paths.flow(label.region)).flatten()
        else {
            return Some(vec![Block::Code(written)]);
        };
        let (all, flow) = (&region.blocks.all, region.graph());
        let index = all.iter().position(|block| block.label == Some(label.tokens.start))?;
        let (block, ops) = (BlockId(index as u32), &all[index].ops);
        let name =
            |it: BlockId| all[it.index()].label.map_or("entry", |at| tree.word(at)).to_owned();

        let origin =
            if index == 0 { Some("the entry".into()) } else { blocks::origin(flow, block, name) };
        let mut lines = vec![written + &origin.map(|it| format!("  // {it}")).unwrap_or_default()];
        if at != label.tokens.start {
            let line = |id: OpId| match tree.op(id).regions.is_empty() {
                true => {
                    shorten(tree.one_line(tree.op(id).first..tree.without_location(id).end), false)
                }
                false => header(tree, id) + " { ... }",
            };
            lines.extend(blocks::preview(ops, line, |count| format!("// {count} more operations")));
        }
        let code = Block::Code(lines.join("\n  "));
        if !flow.is_reachable(block) {
            return Some(vec![
                code,
                Block::Paragraph(prose!("No path from the entry leads here.")),
            ]);
        }
        let (sentences, conditions) =
            (blocks::place_in_flow(flow, block, name), self.guards(ops[0]));
        Some([vec![code], blocks::surroundings(sentences, "Known", conditions)].concat())
    }

    /// The nearest conditions that hold at an operation.
    fn guards(&self, id: OpId) -> Vec<Reason> {
        let (tree, paths) = (&self.body.tree, &self.view.knowledge.paths);
        let tests = paths.gates(id).0.into_iter().filter_map(|gate| paths.test(gate));
        let reasons = tests.flat_map(|(op, condition, outcome)| {
            self.claims(op, condition, outcome).into_iter().map(move |claim| {
                let text = claim.then(prose!(", by `{}`", tree.op_name(op)));
                Reason::at(tree.span(tree.op(op).name), text)
            })
        });
        reasons.take(MOST_CONDITIONS).collect()
    }

    /// What it says that `condition` has this outcome, where a conjunction says each of its parts.
    fn claims(&self, user: OpId, condition: At, outcome: bool) -> Vec<Prose> {
        let (tree, paths) = (&self.body.tree, &self.view.knowledge.paths);
        let name = |at: At| tree.name_of(tree.value(at));
        let conjunction = if outcome { BinOp::And } else { BinOp::Or };
        let (mut claims, mut waiting) = (Vec::new(), vec![(user, condition)]);
        while let Some((user, at)) = waiting.pop() {
            let has_room = claims.len() + waiting.len() < MOST_CONDITIONS;
            match paths.definer(user, at).map(|id| (id, self.body.semantics(id))) {
                Some((_, &Semantics::Compare { pred, operands: [left, right], .. })) => {
                    let relation = relation(if outcome { pred } else { pred.inverse() });
                    claims.push(prose!("`{} {} {}`", name(left), relation, name(right)));
                }
                Some((
                    id,
                    &Semantics::Binary {
                        op: Arithmetic::Basic(op), operands: [left, right], ..
                    },
                )) if op == conjunction && has_room => waiting.extend([(id, right), (id, left)]),
                _ => claims.push(prose!("`{}` is {}", name(at), outcome)),
            }
        }
        claims
    }
}
