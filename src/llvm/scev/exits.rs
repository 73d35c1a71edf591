//! The conditions under which a loop goes on, and the reasons why it has to end.

use std::rc::Rc;

use super::Evolution;
use super::expr::Expr;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{Attribute, BlockId, Flags, Intrinsic, Opcode, ValueId};
use crate::llvm::view::is_pure;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, Pred, Sign};

/// More tests than this give no exact count.
const TESTS: Cap = Cap::new(16, "exit tests of one loop");

const NESTING: Cap = Cap::new(4, "levels of logic in an exit test");

/// Something that is tested on every iteration. The loop ends when it fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Test {
    pub block: BlockId,
    /// An `i1`, or what a `switch` looks at.
    pub condition: ValueId,
    /// The loop goes on while the condition has (or has not) this value.
    pub value: Int,
    pub stays_if_equal: bool,
    /// The branch depends on it even when another part of the condition decides.
    pub is_sure: bool,
}

#[derive(Default)]
pub(super) struct Exits {
    pub tests: Vec<Test>,
    /// It can also be left by an edge that no test describes.
    pub has_others: bool,
}

/// An operand of a test, with the value that it is, if any.
#[derive(Clone)]
pub(super) struct Side {
    pub expr: Expr,
    pub value: Option<ValueId>,
}

/// The loop goes on while `left pred right`.
#[derive(Clone)]
pub(super) struct Relation {
    pub pred: Pred,
    pub left: Side,
    pub right: Side,
}

impl Exits {
    pub fn is_only(&self, test: &Test) -> bool {
        !self.has_others && self.tests == [*test]
    }
}

/// Finds the tests that end a loop, and whether it has to end.
pub(super) struct ExitAnalysis<'e>(pub &'e Evolution<'e>);

impl ExitAnalysis<'_> {
    pub fn exits(&self, id: LoopId) -> Rc<Exits> {
        self.0.memo.remember(&self.0.exits, id, || {
            let blocks = self.0.flow.loops.blocks(id);
            let mut exits = Exits { tests: Vec::new(), has_others: !self.0.spend(blocks.len()) };
            for &block in if exits.has_others { &[] } else { blocks } {
                exits.has_others |= self.add_tests(id, block, &mut exits.tests).is_none();
            }
            Rc::new(exits)
        })
    }

    /// `None` if the block may leave the loop in another way.
    fn add_tests(&self, id: LoopId, block: BlockId, tests: &mut Vec<Test>) -> Option<()> {
        let is_inside = |&target: &BlockId| self.0.flow.loops.contains(id, target);
        if self.0.function.successors(block).iter().all(is_inside) {
            return Some(());
        }
        let latches = &self.0.flow.loops[id].latches;
        let is_on_every_iteration = TESTS.admits(tests.len() + 1)
            && self.0.spend(latches.len())
            && latches.iter().all(|&latch| self.0.flow.dominates(block, latch));
        let test = |condition, value, stays_if_equal| Test {
            block,
            condition,
            value,
            stays_if_equal,
            is_sure: true,
        };
        if let Some((condition, [yes, _])) = self.0.branch(block) {
            let whole = test(condition, Int::from_bool(is_inside(&yes)), true);
            let mut parts = Vec::new();
            self.split(whole, 0, &mut parts);
            return (is_on_every_iteration || parts.is_empty()).then(|| tests.extend(parts));
        }
        let switch = self.0.function.terminator(block);
        if self.0.function[switch].opcode != Opcode::Switch || !is_on_every_iteration {
            return None;
        }
        let mut cases = self.0.function.incoming(switch);
        let (tested, default) = cases.next()?;
        let stays = is_inside(&default);
        let cases: Vec<_> = cases.filter(|(_, target)| is_inside(target) != stays).collect();
        if !TESTS.admits(cases.len()) || !stays && cases.len() != 1 {
            return None;
        }
        for (case, _) in cases {
            tests.push(test(tested, self.0.expr(case)?.as_constant()?, !stays));
        }
        Some(())
    }

    /// Splits a test of a condition into tests that must all pass.
    fn split(&self, test: Test, depth: u32, parts: &mut Vec<Test>) {
        let stays_if = test.value.is_one();
        let bit = |value| self.0.function.int(value).map(|bit| bit == 1);
        let part =
            |condition, is_sure| Test { condition, is_sure: test.is_sure && is_sure, ..test };
        if bit(test.condition) == Some(stays_if) {
            return;
        }
        let (a, b, is_and, is_sure) = match (
            self.0.function.opcode(test.condition),
            self.0.function.operands(test.condition),
        ) {
            _ if !NESTING.admits(depth as usize) => return parts.push(test),
            (Some(Opcode::Xor), &[a, b]) if bit(b) == Some(true) => {
                return self.split(Test { value: !test.value, ..part(a, true) }, depth + 1, parts);
            }
            (Some(opcode @ (Opcode::And | Opcode::Or)), &[a, b]) => {
                (a, b, opcode == Opcode::And, true)
            }
            (Some(Opcode::Select), &[a, b, no]) if bit(no) == Some(false) => (a, b, true, false),
            (Some(Opcode::Select), &[a, yes, b]) if bit(yes) == Some(true) => (a, b, false, false),
            _ => return parts.push(test),
        };
        // Either all of the two must pass, or one is enough.
        let both = [part(a, true), part(b, is_sure)];
        match (bit(a), bit(b)) {
            _ if is_and == stays_if => {
                both.into_iter().for_each(|it| self.split(it, depth + 1, parts))
            }
            (x, y) if x == Some(stays_if) || y == Some(stays_if) => {}
            (Some(_), _) => self.split(both[1], depth + 1, parts),
            (_, Some(_)) => self.split(both[0], depth + 1, parts),
            _ => parts.push(test),
        }
    }

    /// A test as a compare, with the values that other loops leave put in.
    pub fn relation(&self, test: &Test, id: LoopId) -> Option<Relation> {
        let side = |value| {
            let is_over = |other| !self.0.flow.loops.contains(other, test.block) && other != id;
            let expr = self.0.after_loops(&self.0.expr(value)?, is_over);
            self.0.is_whole(value).then_some(Side { expr, value: Some(value) })
        };
        let constant = |number| Side { expr: Expr::constant(number), value: None };
        let oriented = |pred: Pred, holds| if holds { pred } else { pred.inverse() };
        let is_true = test.value.is_one() == test.stays_if_equal;
        if let &[a, b] = self.0.compared(test.condition) {
            let pred = oriented(self.0.function[test.condition].predicate()?, is_true);
            return Some(Relation { pred, left: side(a)?, right: side(b)? });
        }
        if let Some(call) = self.0.overflow_of(test.condition) {
            let (op, sign) = self.0.checked_operator(call)?;
            let &[a, b] = self.0.function.arguments(call) else { return None };
            let (pred, limit) = without_overflow(op, sign, self.0.expr(b)?.as_constant()?)?;
            return Some(Relation {
                pred: oriented(pred, !is_true),
                left: side(a)?,
                right: constant(limit),
            });
        }
        let pred = oriented(Pred::Eq, test.stays_if_equal);
        Some(Relation { pred, left: side(test.condition)?, right: constant(test.value) })
    }

    fn instructions_of(&self, id: LoopId) -> Option<impl Iterator<Item = ValueId>> {
        let blocks = self.0.flow.loops.blocks(id);
        let all = || blocks.iter().flat_map(|&block| self.0.function.instructions_in(block));
        (self.0.spend(blocks.len()) && self.0.spend(all().count() / 8)).then(all)
    }

    /// Whether nothing but its exits can leave it: no call that throws or does not return.
    fn always_transfers_execution(&self, id: LoopId) -> bool {
        self.instructions_of(id)
            .is_some_and(|mut all| all.all(|it| self.0.view.transfers_execution(it)))
    }

    /// Whether each iteration surely gets to a latch or an exit.
    pub fn runs_through(&self, id: LoopId) -> bool {
        let loops = &self.0.flow.loops;
        self.always_transfers_execution(id)
            && !loops[id].has_irreducible_flow
            && loops.blocks(id).iter().all(|&block| loops.innermost(block) == Some(id))
    }

    /// Whether it is undefined behaviour never to take one of its exits.
    pub fn must_end(&self, id: LoopId) -> bool {
        let attributes = self.0.view.attributes();
        let is_marked =
            |&latch: &BlockId| self.0.view.must_progress(self.0.function.terminator(latch));
        let must_progress = || {
            attributes.has(Attribute::MustProgress)
                || self.0.flow.loops[id].latches.iter().all(is_marked)
        };
        let is_silent =
            || self.instructions_of(id).is_some_and(|mut all| all.all(|it| self.is_silent(it)));
        (attributes.has(Attribute::WillReturn) || must_progress() && is_silent())
            && self.always_transfers_execution(id)
    }

    /// Whether it is nothing that counts as progress.
    fn is_silent(&self, value: ValueId) -> bool {
        let instruction = &self.0.function[value];
        match instruction.opcode {
            Opcode::Load | Opcode::Store => !instruction.flags.has(Flags::ATOMIC),
            Opcode::Br | Opcode::Switch | Opcode::Alloca => true,
            _ if is_pure(self.0.function, value) => true,
            _ => {
                instruction.intrinsic() == Some(Intrinsic::Assume)
                    || self.0.view.call_attributes(value).has(Attribute::ReadOnly)
            }
        }
    }
}

/// The compare of `x` with a constant that holds exactly where `x op by` does not overflow.
fn without_overflow(op: BinOp, sign: Sign, by: Int) -> Option<(Pred, Int)> {
    let is_upward = (op == BinOp::Add) != (sign == Sign::Signed && by.is_negative());
    let (pred, edge) = match is_upward {
        true => (Pred::at_most(sign), Int::greatest(by.width(), sign)),
        false => (Pred::at_most(sign).swapped(), Int::least(by.width(), sign)),
    };
    match op {
        BinOp::Add => Some((pred, edge - by)),
        BinOp::Sub => Some((pred, edge + by)),
        _ => None,
    }
}
