//! Premises from range propagation, which sees further than one question.

use crate::llvm::facts::lower::is_within;
use crate::llvm::facts::ranges::PropagatedRange;
use crate::llvm::facts::{Lane, Lowering, Premise, PremiseProvider, Why};
use crate::prove::bits::Term;

/// The range of each value that is not looked into, unless a promise says as much.
pub struct RangePremises;

/// The ranges that the operands of the place have there, under its guards.
pub struct OperandRanges;

impl PremiseProvider for RangePremises {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        let leaves = lowering.leaves.iter().filter(|leaf| leaf.promises.is_empty());
        let ranges = lowering.facts.ranges();
        leaves
            .filter_map(|leaf| {
                premise(&leaf.term, ranges.everywhere(leaf.value, lowering.place())?)
            })
            .collect()
    }
}

impl PremiseProvider for OperandRanges {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        let (facts, at) = (lowering.facts, lowering.at);
        let of_operand = |&operand| {
            let range = facts.range(operand, at)?;
            premise(&lowering.term(operand, Lane::Any)?, range)
        };
        facts.view.function.operands(at).iter().filter_map(of_operand).collect()
    }
}

fn premise(term: &Term, range: PropagatedRange) -> Option<Premise> {
    Some(Premise::unless_poison(is_within(term, &range.bounds)?, Why::Range(Box::new(range))))
}
