//! A phi as a choice among the ways into its block.

use smallvec::{SmallVec, smallvec};

use super::{Lane, Lowering, Purpose};
use crate::llvm::facts::guards::{Join, Route, tested};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::bits::Term;

impl Lowering<'_, '_> {
    /// Empty for a phi that is to be a variable.
    pub(super) fn phi_inputs(&self, phi: ValueId) -> SmallVec<[ValueId; 4]> {
        let Some(join) = Join::of(self.facts.view, self.function[phi].block) else {
            return SmallVec::new();
        };
        let values = join.sources.iter().filter_map(|&source| self.incoming(phi, source));
        values.chain(self.deciding_condition(&join).map(|found| found.0)).collect()
    }

    pub(super) fn phi(&mut self, phi: ValueId, lane: Lane) -> Option<Term> {
        let join = self.join(self.function[phi].block)?;
        let sources = self.selectors[join].0.sources.clone();
        let arms = sources.iter().map(|&source| self.term(self.incoming(phi, source)?, lane));
        let arms: SmallVec<[Term; 4]> = arms.collect::<Option<_>>()?;
        Some(self.by_source(join, |position| arms[position].clone()))
    }

    /// The condition that `fact` holds if the route is taken.
    pub(in crate::llvm::facts) fn on_route(&mut self, route: &Route, fact: Term) -> Option<Term> {
        route.iter().try_rfold(fact, |fact, &(source, block)| {
            let join = self.join(block)?;
            let sources = &self.selectors[join].0.sources;
            let arm = |position| {
                if sources[position] == source { fact.clone() } else { Term::bool(true) }
            };
            Some(self.by_source(join, arm))
        })
    }

    fn incoming(&self, phi: ValueId, source: BlockId) -> Option<ValueId> {
        Some(self.function.incoming(phi).find(|pair| pair.1 == source)?.0)
    }

    /// Only the arm for the source that is taken runs.
    fn by_source(&self, join: usize, arm: impl Fn(usize) -> Term) -> Term {
        let selectors = &self.selectors[join].1;
        selectors.iter().enumerate().rfold(arm(selectors.len()), |rest, (position, selector)| {
            let taken = arm(position);
            if taken == rest { rest } else { selector.branch(&taken, &rest) }
        })
    }

    /// The join's index in `selectors`.
    fn join(&mut self, block: BlockId) -> Option<usize> {
        if let Some(known) = self.selectors.iter().position(|entry| entry.0.block == block) {
            return Some(known);
        }
        let mut join = Join::of(self.facts.view, block)?;
        let selectors = match self.deciding_condition(&join) {
            Some((condition, source_if_true)) => {
                join.sources.swap(0, source_if_true);
                smallvec![self.term(condition, Lane::Any)?]
            }
            None => join.sources[1..].iter().map(|_| self.fresh(1)).collect(),
        };
        self.selectors.push((join, selectors));
        Some(self.selectors.len() - 1)
    }

    /// The condition of a fork whose two edges each lead to one source alone, and the position of
    /// the source for true.
    fn deciding_condition(&self, join: &Join) -> Option<(ValueId, usize)> {
        let (function, flow) = (self.function, self.facts.view.flow);
        let last = function.terminator(join.fork);
        let (Purpose::Rewrite, Opcode::Br, &[yes, no], &[first, second]) =
            (self.purpose, function[last].opcode, function.targets(last), &join.sources[..])
        else {
            return None;
        };
        let leads = |target, source| {
            if source == join.fork {
                target == join.block
            } else {
                flow.edge_dominates(join.fork, target, source)
            }
        };
        let position =
            [(first, second), (second, first)].iter().position(|&(if_true, if_false)| {
                yes != no && leads(yes, if_true) && leads(no, if_false)
            })?;
        Some((tested(function, join.fork)?, position))
    }
}
