//! Provides the path condition: what holds because a region runs, a branch is taken or an
//! assumption is made.
//!
//! To branch on poison is undefined behaviour, so a guard's condition is a fact in its branch, and
//! so are the facts of every value that the condition is computed from.

use std::rc::Rc;

use super::{Fact, Knowledge, PathCondition, Wording};
use crate::affine::{Constraint, Expr, Premise};
use crate::mlir::dialect::{Application, Arithmetic, Semantics};
use crate::mlir::paths::Gate;
use crate::mlir::syntax::{At, OpId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Pred};

const CONDITION_PARTS: Cap = Cap::new(16, "parts of one guard");

/// The cases in which a compare of two signed readings holds, at any width.
pub fn holds(left: &Expr, pred: Pred, right: &Expr) -> Premise {
    let at_least = |a: &Expr, b: &Expr| Constraint::at_least(a.clone(), b.clone());
    let below = |a: &Expr, b: &Expr| Constraint::at_least(b.clone() - 1, a.clone());
    let zero = &Expr::ZERO;
    match pred {
        Pred::Eq => Constraint::equal(left.clone(), right.clone()).into(),
        Pred::Ne => Premise::any([below(left, right), below(right, left)]),
        Pred::Slt => below(left, right).into(),
        Pred::Sle => at_least(right, left).into(),
        // A negative number is greater than every other, and those of one sign keep their order.
        Pred::Ult | Pred::Ule => {
            let order = if pred == Pred::Ult { below(left, right) } else { at_least(right, left) };
            let (is_small, is_large) = (at_least(left, zero), below(right, zero));
            let cases = [
                vec![is_small.clone(), order.clone()],
                vec![is_large.clone(), order],
                vec![is_small, is_large],
            ];
            let count = if right.as_constant().is_some_and(|number| number >= 0) { 1 } else { 3 };
            Premise::cases(cases.into_iter().take(count))
        }
        _ => holds(right, pred.swapped(), left),
    }
}

impl Knowledge<'_> {
    pub(super) fn path_condition(&mut self, gate: Gate) -> Rc<PathCondition> {
        if let Some(known) = self.path_conditions.get(&gate) {
            return Rc::clone(known);
        }
        let mut path = PathCondition::default();
        if let Some((op, condition, outcome)) = self.paths.test(gate) {
            self.enter_condition(op, condition, outcome, &mut path);
        } else if let Gate::Region(region) = gate {
            let id = self.tree.region(region).owner;
            match self.semantics(id) {
                Semantics::Loop(nest) => {
                    for counter in &nest.counters {
                        path.counters
                            .push(self.variable(self.tree.value(counter.variable), nest.width));
                    }
                }
                Semantics::AffineIf(condition) => {
                    self.enter_set(id, condition, self.tree.op(id).regions[0] == region, &mut path);
                }
                _ => {}
            }
        }
        let path = Rc::new(path);
        self.path_conditions.insert(gate, Rc::clone(&path));
        path
    }

    fn enter_set(
        &mut self,
        id: OpId,
        condition: &Application,
        is_met: bool,
        path: &mut PathCondition,
    ) -> Option<()> {
        let (constraints, at) =
            (self.application(id, condition)?.constraints(), self.tree.op(id).name);
        if is_met {
            let fact =
                |constraint: Constraint| Fact::new(constraint.into(), at, Wording::Stated(""));
            path.facts.extend(constraints.into_iter().map(fact));
            return Some(());
        }
        // The set may fail just because a divisor is not positive.
        let is_total = CONDITION_PARTS.admits(constraints.len())
            && !constraints.iter().any(|constraint| constraint.expr.has_symbolic_divisor());
        let premise =
            is_total.then(|| Premise::any(constraints.iter().flat_map(Constraint::denials)))?;
        path.facts.push(Fact::new(premise, at, Wording::Stated("or")));
        Some(())
    }

    fn enter_condition(
        &mut self,
        branch: OpId,
        condition: At,
        outcome: bool,
        path: &mut PathCondition,
    ) {
        let at = self.tree.op(branch).name;
        let mut waiting = vec![(branch, condition, outcome)];
        for count in 1.. {
            let Some((user, condition, outcome)) = waiting.pop() else { return };
            if !CONDITION_PARTS.admits(count) {
                break;
            }
            match self.definer(user, condition).map(|id| (id, self.semantics(id))) {
                Some((id, &Semantics::Compare { pred, operands, ty }))
                    if ty.width.bits(64) <= 64 =>
                {
                    let [left, right] = operands.map(|operand| self.read(id, operand, ty.width));
                    let pred = if outcome { pred } else { pred.inverse() };
                    let premise = holds(&left, pred, &right);
                    path.facts.push(Fact::new(
                        premise,
                        at,
                        Wording::Compared { left, pred, right },
                    ));
                }
                Some((
                    id,
                    &Semantics::Binary {
                        op: Arithmetic::Basic(op),
                        operands: [left, right],
                        ty,
                        ..
                    },
                )) => match (op, outcome) {
                    (BinOp::And, true) | (BinOp::Or, false) => {
                        waiting.extend([(id, right, outcome), (id, left, outcome)])
                    }
                    (BinOp::Xor, _) if self.read(id, right, ty.width) == Expr::from(-1) => {
                        waiting.push((id, left, !outcome))
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }
}
