//! Phis: recurrences in a loop's header, and merges elsewhere.

use super::Evolution;
use super::expr::{Atom, Expr, Extreme, Monomial};
use super::values::Values;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign};

/// If an inner loop adds more than this to a phi, the phi's name reads better than its formula.
const CLOSED_FORM: Cap = Cap::new(12, "operators and leaves in what an inner loop adds");

impl Evolution<'_> {
    pub(super) fn header(&self, id: LoopId) -> BlockId {
        self.flow.loops[id].header
    }

    pub(super) fn first_instruction(&self, block: BlockId) -> ValueId {
        self.function.instructions_in(block).next().expect("no block of a view is empty")
    }

    /// Of the loops whose `Steps` are factors in `expr`, the one that begins last.
    pub(super) fn last_loop(&self, expr: &Expr) -> Option<BlockId> {
        let stepped = expr.loops().into_iter().filter(|&header| expr.order(header) > 0);
        stepped.max_by_key(|&header| self.flow.position(header))
    }

    /// The one pointer that `expr` is an offset from.
    pub(super) fn base_pointer(&self, expr: &Expr) -> Option<ValueId> {
        let mut bases = expr.terms().iter().filter_map(|term| match term.factors[..] {
            [Atom::Value(value)] if term.coefficient.is_one() && self.is_pointer(value) => {
                Some(value)
            }
            _ => None,
        });
        bases.next().filter(|_| bases.next().is_none())
    }

    /// The loop in whose header this phi stands.
    pub(super) fn loop_of_phi(&self, value: ValueId) -> Option<LoopId> {
        let phi = self.function.instruction(value).filter(|it| it.opcode == Opcode::Phi)?;
        self.flow.loops.with_header(phi.block)
    }

    /// What a header's phi takes on entry, and what from the latches.
    pub(super) fn starts_and_nexts(&self, phi: ValueId) -> (Values, Values) {
        let (mut starts, mut nexts) = (Values::new(), Values::new());
        for (value, from) in self.function.incoming(phi).filter(|it| self.flow.is_reachable(it.1)) {
            let is_back = self.flow.dominates(self.function[phi].block, from);
            let list = if is_back { &mut nexts } else { &mut starts };
            if list.last() != Some(&value) {
                list.push(value);
            }
        }
        (starts, nexts)
    }

    /// What a phi takes from earlier blocks. Nothing, if an irreducible cycle leads to it.
    pub(super) fn arrivals(&self, phi: ValueId) -> Values {
        let block = self.function[phi].block;
        let is_forward = |&from: &BlockId| {
            self.flow.position(from) < self.flow.position(block) || self.flow.dominates(block, from)
        };
        let is_reducible = self.flow.predecessors(block).iter().all(is_forward);
        if is_reducible { self.starts_and_nexts(phi).0 } else { Values::new() }
    }

    /// The one value that a phi outside a header takes on every edge.
    pub(super) fn forwarded(&self, value: ValueId) -> Option<ValueId> {
        let is_merge =
            self.function.opcode(value)? == Opcode::Phi && self.loop_of_phi(value).is_none();
        is_merge.then(|| self.arrivals(value)).filter(|it| it.len() == 1).map(|it| it[0])
    }

    pub(super) fn phi_inputs(&self, phi: ValueId) -> Values {
        let mut inputs = self.arrivals(phi);
        if let Some([condition, ..]) = self.as_select(phi).filter(|_| !inputs.is_empty()) {
            inputs.extend_from_slice(self.compared(condition));
        }
        inputs
    }

    /// Whether a value or a `Steps` is fixed before the loop with this header begins.
    fn precedes(&self, leaf: &Atom, header: BlockId) -> bool {
        let block = match leaf {
            Atom::Value(value) => self.function.instruction(*value).map(|it| it.block),
            Atom::Steps(of, _) => Some(*of),
            _ => None,
        };
        block.is_none_or(|block| block != header && self.flow.dominates(block, header))
    }

    /// Whether the term changes in the loop only through its own `Steps`.
    pub(super) fn is_regular_term(&self, term: &Monomial, header: BlockId) -> bool {
        term.factors.iter().all(|atom| {
            matches!(atom, Atom::Steps(of, _) if *of == header)
                || !atom.any_leaf(&mut |leaf| !self.precedes(leaf, header))
        })
    }

    /// Whether it is a recurrence of the loop, or does not change in it.
    pub(super) fn is_regular(&self, expr: &Expr, header: BlockId) -> bool {
        expr.terms().iter().all(|term| self.is_regular_term(term, header))
    }

    /// Whether the loop's iteration is all that changes it, in whatever way.
    pub(super) fn follows_iteration(&self, expr: &Expr, header: BlockId) -> bool {
        let is_own = |leaf: &Atom| matches!(leaf, Atom::Steps(of, _) if *of == header);
        !expr.any_leaf(&mut |leaf| !is_own(leaf) && !self.precedes(leaf, header))
    }

    /// The start and the step, if it changes by the same amount on each iteration.
    pub(super) fn affine(&self, expr: &Expr, header: BlockId) -> Option<(Expr, Expr)> {
        (expr.order(header) <= 1 && self.is_regular(expr, header))
            .then(|| (expr.coefficient(header, 0), expr.coefficient(header, 1)))
    }

    pub(super) fn recurrence(&self, phi: ValueId, id: LoopId, width: u32) -> Option<Expr> {
        let (header, name) = (self.header(id), Expr::value(phi, width));
        let start = agreed(self.arrivals(phi).iter().map(|&it| self.expr(it)))?;
        let is_inner = |other| other != id && self.flow.loops.encloses(id, other);
        let next = |&value: &ValueId| {
            let inside = self.expr(value)?;
            Some(self.after_loops(&inside, is_inner))
                .filter(|it| *it == inside || CLOSED_FORM.admits(it.size() as usize))
        };
        let next = agreed(self.starts_and_nexts(phi).1.iter().map(next))?;
        let grown = |start: &Expr, step: Expr| {
            self.is_regular(&step, header).then(|| Some(start.plus(&step.accumulated(header)?)))?
        };
        if let Some(sum) = grown(&start, next.minus(&name)) {
            return Some(sum);
        }
        // A narrow counter that is kept in a wider value.
        if let Some(Atom::Extended(sign, narrow)) = next.as_atom()
            && let low = (|wide: &Expr| wide.resized(*sign, narrow.width()))
            && low(&start).resized(*sign, width) == start
            && let Some(sum) = grown(&low(&start), narrow.minus(&low(&name)))
        {
            return Some(sum.resized(*sign, width));
        }
        // Another value of the loop, one iteration late.
        let late = self.follows_iteration(&next, header).then(|| next.delayed(header))??;
        (late.at(header, &Expr::int(width, 0))? == start).then_some(late)
    }

    pub(super) fn merged(&self, phi: ValueId) -> Option<Expr> {
        let arrivals = Some(self.arrivals(phi)).filter(|it| !it.is_empty())?;
        agreed(arrivals.iter().map(|&it| self.expr(it))).or_else(|| {
            let [condition, yes, no] = self.as_select(phi)?;
            let block = self.function[phi].block;
            let is_late = &mut |leaf: &Atom| !self.precedes(leaf, block);
            self.selected(condition, yes, no).filter(|expr| !expr.any_leaf(is_late))
        })
    }

    /// The condition and the two values of a phi that joins the arms of one branch.
    fn as_select(&self, phi: ValueId) -> Option<[ValueId; 3]> {
        let block = self.function[phi].block;
        if self.loop_of_phi(phi).is_some() || self.function.operands(phi).len() != 2 {
            return None;
        }
        let fork = self.flow.immediate_dominator(block)?;
        let (condition, arms) = self.branch(fork)?;
        let [yes, no] = arms.map(|arm| {
            let is_on_arm = |&(_, from): &(ValueId, BlockId)| {
                (arm, from) == (block, fork) || self.flow.edge_dominates(fork, arm, from)
            };
            self.function.incoming(phi).find(is_on_arm)
        });
        let (yes, no) = (yes?, no?);
        (yes.1 != no.1).then_some([condition, yes.0, no.0])
    }

    /// The condition of a block's `br`, with its targets for true and false.
    pub(super) fn branch(&self, block: BlockId) -> Option<(ValueId, [BlockId; 2])> {
        let branch = self.function.terminator(block);
        match (self.function[branch].opcode, self.function.targets(branch)) {
            (Opcode::Br, &[yes, no]) if yes != no => {
                Some((self.function.operands(branch)[0], [yes, no]))
            }
            _ => None,
        }
    }

    pub(super) fn selected(&self, condition: ValueId, yes: ValueId, no: ValueId) -> Option<Expr> {
        if let Some(bit) = self.function.int(condition) {
            return self.expr(if bit == 1 { yes } else { no });
        }
        let (yes, no) = (self.expr(yes)?, self.expr(no)?);
        if yes == no {
            return Some(yes);
        }
        let &[a, b] = self.compared(condition) else { return None };
        if !self.is_number(a) || self.width(a)? > yes.width() {
            return None;
        }
        let (pred, a, b) = (self.function[condition].predicate()?, self.expr(a)?, self.expr(b)?);
        // An unsigned number is 0 exactly if it is less than 1.
        let (pred, b) = match pred {
            Pred::Eq | Pred::Ne if !b.is_zero() => return None,
            Pred::Eq => (Pred::Ule, b),
            Pred::Ne => (Pred::Ugt, b),
            _ => (pred, b),
        };
        let sign = pred.sign()?;
        let is_greater = [Pred::less(sign), Pred::at_most(sign)].contains(&pred.swapped());
        thresholds(pred, sign, b).find_map(|b| {
            let [a, b] = [&a, &b].map(|side| side.resized(sign, yes.width()));
            // a > b ? a + d : b + d = max(a, b) + d, and a > b ? b + d : a + d = min(a, b) + d
            [(&a, &b, is_greater), (&b, &a, !is_greater)].into_iter().find_map(|(x, y, is_max)| {
                let rest = yes.minus(x);
                (rest == no.minus(y)).then(|| a.extreme(Extreme { sign, is_max }, &b).plus(&rest))
            })
        })
    }
}

/// `x < 5` is `x <= 4`, so either number may be the other arm of a `min`.
fn thresholds(pred: Pred, sign: Sign, bound: Expr) -> impl Iterator<Item = Expr> {
    let is_above = pred == Pred::less(sign) || pred == Pred::less(sign).inverse();
    let neighbour = bound.as_constant().and_then(|constant| {
        let neighbour = constant.offset(if is_above { -1 } else { 1 });
        (neighbour.less(sign, constant) == is_above).then(|| Expr::constant(neighbour))
    });
    [bound].into_iter().chain(neighbour)
}

/// The one expression that all are.
fn agreed(mut all: impl Iterator<Item = Option<Expr>>) -> Option<Expr> {
    let first = all.next()??;
    all.all(|other| other.as_ref() == Some(&first)).then_some(first)
}
