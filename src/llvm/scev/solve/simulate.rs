//! Running a test whose counters all start at constants.

use super::Solver;
use crate::llvm::facts::{Origin, Purpose};
use crate::llvm::ir::ValueId;
use crate::llvm::scev::expr::Expr;
use crate::prove::Cap;
use crate::prove::bits::{Input, Int, Term, Var, variables};

/// Enough to take eight bits all the way round.
const ITERATIONS: Cap = Cap::new(257, "iterations of a test that is run");
const PHIS: Cap = Cap::new(8, "phis of a test that is run");

impl Solver<'_, '_> {
    pub(super) fn simulated(&self) -> Option<Expr> {
        let evolution = self.evolution;
        let sources = evolution.poison().sources_in_iteration(self.test.condition);
        let is_outside = |&it: &ValueId| {
            evolution.view.is_available(it, evolution.first_instruction(self.header))
        };
        if !sources.iter().any(|&it| self.start_and_next(it).is_some())
            || sources.iter().any(is_outside)
        {
            return None;
        }
        let mut lowering =
            evolution.facts.at(evolution.first_instruction(self.header), Purpose::Rewrite);
        let condition = lowering.value(self.test.condition)?;
        let (mut input, mut nexts, mut open) =
            (Input::default(), Vec::<(Var, Term)>::new(), variables([&condition]));
        while let Some(var) = open.pop() {
            if nexts.iter().any(|(done, _)| *done == var) {
                continue;
            }
            let Origin::Value(phi, _) = *lowering.origin(var) else { return None };
            let (start, next) = self
                .start_and_next(phi)
                .filter(|_| PHIS.admits(nexts.len() + 1) && var.may_be_poison)?;
            let next = lowering.value(next)?;
            input.set(var, Some(start));
            open.extend(variables([&next]));
            nexts.push((var, next));
        }
        for passed in ITERATIONS.take(0u32..).take_while(|it| it % 8 != 0 || evolution.spend(1)) {
            if (input.evaluate(&condition).int()? == self.test.value) != self.test.stays_if_equal {
                return Some(Expr::int(32, passed.into()));
            }
            let next: Input =
                nexts.iter().map(|(var, next)| (*var, input.evaluate(next).int())).collect();
            input = Some(next).filter(|next| *next != input)?;
        }
        None
    }

    /// Of an integer phi of this loop that starts at a constant.
    fn start_and_next(&self, phi: ValueId) -> Option<(Int, ValueId)> {
        let evolution = self.evolution;
        evolution.loop_of_phi(phi).filter(|&id| id == self.id && !evolution.is_pointer(phi))?;
        let (starts, nexts) = evolution.starts_and_nexts(phi);
        let (&[start], &[next]) = (&starts[..], &nexts[..]) else { return None };
        Some((evolution.expr(start)?.as_constant()?, next))
    }
}
