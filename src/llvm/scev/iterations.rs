//! A loop's trip count in words, for its hint and its hover.

use super::Evolution;
use super::algebraic::Algebraic;
use super::exits::Test;
use super::expr::Expr;
use super::grounds::Ground;
use super::reasons::{Reasons, distinct};
use super::side_conditions::SideConditions;
use super::simplest::Simplifier;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::bits::{MAX_WIDTH, Pred, Sign};
use crate::report::{Block, Hint, HintKind, Prose, prose};

/// VS Code cuts a longer hint short, in the middle of its formula.
const LONGEST_HINT: usize = 43;
/// A count with more operators and leaves is not expected to simplify to the length of a hint.
const LARGEST_HINTED_COUNT: u32 = 32;
/// A greater bound on a count only restates the range of its type.
const GREATEST_SHOWN_BOUND: u64 = (1 << 28) - 2;

/// Puts the trip count of a loop into words.
pub(super) struct TripCountText<'e>(pub &'e Evolution<'e>);

impl TripCountText<'_> {
    pub fn hint(&self, id: LoopId) -> Option<Hint> {
        self.0.trips(id).bound().filter(|bound| bound.size() <= LARGEST_HINTED_COUNT)?;
        let label = Some(self.iterations(id)?.0).filter(|it| it.chars().count() <= LONGEST_HINT)?;
        let name = self.0.function[self.0.header(id)].name.span;
        let colon = self.0.function.text[name.end as usize..].starts_with(':');
        Some(Hint { kind: HintKind::TripCount, offset: name.end + u32::from(colon), label })
            .filter(|_| !name.is_empty())
    }

    /// Such as `%n iterations` or `at most 8 iterations`, with what that form rests on.
    fn iterations(&self, id: LoopId) -> Option<(String, Vec<Ground>)> {
        let trips = self.0.trips(id);
        let mut simplifier = Simplifier::on_entry(self.0, id, &trips.surely_tested());
        let backedges = simplifier.expr(&trips.bound()?);
        let limit = if trips.exact().is_some() { "" } else { "at most " };
        let last = i128::from(!self.is_tested_first(id));
        if backedges.as_constant().is_some() {
            let count = backedges.resized(Sign::Unsigned, MAX_WIDTH).offset(last).constant_term();
            let plural = if count.is_one() { "" } else { "s" };
            let text = format!("{limit}{} iteration{plural}", count.unsigned());
            return Some((text, simplifier.grounds));
        }
        let (count, width) = (backedges.offset(last), backedges.width());
        let mut caveat = String::new();
        if last == 1 {
            match self.entry(id).prove(Pred::Ne, &count, &Expr::int(width, 0)) {
                Some(ground) => simplifier.grounds.push(ground),
                None => caveat = format!(" (2^{width} if that is 0)"),
            }
        }
        let counters = self.0.counters();
        let named = counters.with_counters(&count, &counters.counters_for(&count, &trips.tested()));
        let named = simplifier.narrowed_count(&named).unwrap_or(named);
        let formula = Algebraic::new(self.0, self.0.place_of_count(id), [&named]).expr(&named);
        Some((format!("{limit}{formula} iterations{caveat}"), simplifier.grounds))
    }

    fn entry(&self, id: LoopId) -> SideConditions<'_> {
        SideConditions::on_entry(self.0, id, &self.0.trips(id).surely_tested())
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
            self.iterations(id)?.0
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
        let Some((iterations, mut grounds)) = self.iterations(id) else {
            return vec![Block::Paragraph(match self.0.flow.exits(id).next() {
                None => prose!("No branch leaves the loop `{}`.", header),
                Some(_) if self.0.steps.left() == 0 => {
                    prose!("The trip count of `{}` is not known, and the budget ran out.", header)
                }
                Some(_) => prose!("The trip count of `{}` is not known.", header),
            })];
        };
        let mut sentences = Vec::new();
        if let Some((most, ground)) = self.telling_bound(id) {
            sentences.push(prose!("That is never more than {}.", most));
            grounds.extend(ground);
        }
        if self.is_tested_first(id) {
            sentences.push(prose!("The header runs once more, for the last test."));
        }
        if trips.exact().is_none() {
            sentences.push(prose!("Another exit may end the loop sooner."));
        }
        let reasons = Reasons(self.0);
        let of_exits = trips.exits.iter().flat_map(|exit| reasons.of_exit(exit));
        let mut blocks = vec![Block::Code(format!("{header}: {iterations}"))];
        blocks
            .extend((!sentences.is_empty()).then(|| Block::Paragraph(Prose::join(sentences, " "))));
        blocks.push(Block::Reasons(distinct(of_exits.chain(reasons.of_grounds(&grounds)))));
        blocks
    }

    /// The most iterations, where the count is no constant and that says more than its type does.
    fn telling_bound(&self, id: LoopId) -> Option<(u64, Option<Ground>)> {
        let bound = self.0.trips(id).bound().filter(|bound| bound.as_constant().is_none())?;
        let most = self.0.most_backedges(id).filter(|most| most.count_ones() < bound.width())?;
        let iterations = most.to_u64()?.checked_add((!self.is_tested_first(id)).into())?;
        (iterations <= GREATEST_SHOWN_BOUND).then(|| {
            let most = Expr::constant(most.resize(Sign::Unsigned, bound.width()));
            (iterations, self.entry(id).prove(Pred::Ule, &bound, &most))
        })
    }
}
