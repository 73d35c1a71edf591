//! A loop's trip count in words, for its hint and its hover.

use super::Evolution;
use super::algebraic::Algebraic;
use super::exits::Test;
use super::expr::Expr;
use super::reasons::{Reasons, distinct};
use super::side_conditions::SideConditions;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::bits::{Int, MAX_WIDTH, Pred, Sign};
use crate::report::{Block, Hint, HintKind, prose};

/// A hint longer than this is in the way.
const LONGEST_HINT: usize = 60;

/// Puts the trip count of a loop into words.
pub(super) struct TripCountText<'e>(pub &'e Evolution<'e>);

impl TripCountText<'_> {
    pub fn hint(&self, id: LoopId) -> Option<Hint> {
        self.0.trips(id).bound().filter(|bound| bound.size() as usize <= LONGEST_HINT / 3)?;
        let label = self.iterations(id).filter(|text| text.chars().count() <= LONGEST_HINT)?;
        let name = self.0.function[self.0.header(id)].name.span;
        let colon = self.0.function.text[name.end as usize..].starts_with(':');
        Some(Hint { kind: HintKind::TripCount, offset: name.end + u32::from(colon), label })
            .filter(|_| !name.is_empty())
    }

    /// Such as `%n iterations` or `at most 8 iterations`.
    fn iterations(&self, id: LoopId) -> Option<String> {
        let trips = self.0.trips(id);
        let (backedges, is_exact) = (trips.bound()?, trips.exact().is_some());
        let limit = if is_exact { "" } else { "at most " };
        let last = i128::from(!self.is_tested_first(id));
        if backedges.as_constant().is_some() {
            let count = backedges.resized(Sign::Unsigned, MAX_WIDTH).offset(last).constant_term();
            let plural = if count.is_one() { "" } else { "s" };
            return Some(format!("{limit}{} iteration{plural}", count.unsigned()));
        }
        let count = backedges.offset(last);
        let (on_entry, width) = (self.entry(id), count.width());
        let may_wrap =
            last == 1 && on_entry.prove(Pred::Ne, &count, &Expr::int(width, 0)).is_none();
        let caveat = if may_wrap { format!(" (2^{width} if that is 0)") } else { String::new() };
        let named = self
            .0
            .counters()
            .with_counters(&count, &self.0.counters().counters_for(&count, &trips.tested()));
        Some(format!("{limit}{} iterations{caveat}", Algebraic::new(self.0, [&named]).expr(&named)))
    }

    fn entry(&self, id: LoopId) -> SideConditions<'_> {
        SideConditions::on_entry(self.0, id, &self.0.trips(id).tested())
    }

    /// For a condition that ends a loop, or the branch on it.
    pub fn exit_hover(&self, value: ValueId) -> Option<Block> {
        let id = self.0.flow.loops.innermost(self.0.function.instruction(value)?.block)?;
        let is_here = |test: &Test| {
            test.condition == value || self.0.function.terminator(test.block) == value
        };
        self.0.exit_analysis().exits(id).tests.iter().find(|test| is_here(test))?;
        let header = self.0.function.block_name(self.0.header(id));
        Some(Block::Paragraph(prose!(
            "This is an exit test of the loop `{}`, which runs `{}`.",
            header,
            self.iterations(id)?
        )))
    }

    /// Whether the header only decides if the body runs, as in a `while` loop that is not rotated.
    fn is_tested_first(&self, id: LoopId) -> bool {
        let (header, function) = (self.0.header(id), self.0.function);
        let leaves = |block: BlockId| {
            function.successors(block).iter().any(|&to| !self.0.flow.loops.contains(id, to))
        };
        let works = |it: ValueId| {
            matches!(function[it].opcode, Opcode::Store | Opcode::Call)
                && function[it].intrinsic().is_none()
        };
        leaves(header)
            && !self.0.flow.loops[id].latches.iter().any(|&latch| leaves(latch))
            && !function.instructions_in(header).any(works)
    }

    pub fn loop_hover(&self, id: LoopId) -> Vec<Block> {
        let (trips, header) = (self.0.trips(id), self.0.function.block_name(self.0.header(id)));
        let (Some(iterations), Some(bound)) = (self.iterations(id), trips.bound()) else {
            let has_exit = self.0.flow.exits(id).next().is_some();
            let why = match has_exit {
                false => "No branch leaves it",
                true if self.0.steps.left() == 0 => {
                    "Its trip count is not known, and the budget ran out"
                }
                true => "Its trip count is not known",
            };
            return vec![Block::Paragraph(prose!(
                "`{}` is the header of a loop. {}.",
                header,
                why
            ))];
        };
        let limit = if trips.exact().is_some() { "" } else { "at most " };
        let taken = self.0.notation().of_count(&bound);
        let plural = if taken == "1" { "" } else { "s" };
        let mut text = prose!("The loop takes its back edge {}`{}` time{}", limit, taken, plural);
        let mut reasons: Vec<_> =
            trips.exits.iter().flat_map(|exit| Reasons(self.0).of_exit(exit)).collect();
        let is_news =
            |most: &Int| bound.as_constant().is_none() && most.count_ones() < bound.width();
        if let Some(most) = self.0.most_backedges(id).filter(is_news) {
            text = text.then(prose!(", and never more than {}", most.unsigned()));
            let most = Expr::constant(most.resize(Sign::Unsigned, bound.width()));
            reasons.extend(
                Reasons(self.0)
                    .of_grounds(self.entry(id).prove(Pred::Ule, &bound, &most).as_slice()),
            );
        }
        text = text.then(prose!("."));
        if self.is_tested_first(id) {
            text = text.then(prose!(" The header runs once more than that."));
        }
        if !limit.is_empty() {
            text = text.then(prose!(" Another exit may end the loop sooner."));
        }
        let reasons = distinct(reasons);
        vec![
            Block::Code(format!("{header}: {iterations}")),
            Block::Paragraph(text),
            Block::Reasons(reasons),
        ]
    }
}
