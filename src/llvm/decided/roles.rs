//! What a condition is for: it may guard a panic, end a loop, or only be assumed.

use crate::llvm::ir::{BlockId, Function, Intrinsic, Opcode, ValueId};
use crate::llvm::view::View;
use crate::prove::Cap;
use crate::prove::bits::Pred;

const USERS: Cap = Cap::new(8, "users of a condition that are searched for its role");
/// The `and`, `or`, `xor` and `select` instructions between a condition and its assumption.
const LOGIC_DEPTH: u32 = 3;
/// The casts, negations and tests against zero between a condition and its branch.
const COPIES: u32 = 6;
/// The blocks that lead from a check to its panic without a choice.
const PANIC_BLOCKS: usize = 3;

/// A branch on a condition that leads to a panic or a trap.
#[derive(Clone, Copy)]
pub struct Check {
    /// The condition's result that avoids it.
    pub passing: bool,
    /// The call that does not return.
    pub panic: ValueId,
}

/// Each two-way branch on the condition, as its block and its targets for true and false.
fn branches(view: &View<'_>, condition: ValueId) -> impl Iterator<Item = (BlockId, [BlockId; 2])> {
    let function = view.function;
    USERS.take(view.users(condition)).filter_map(move |&user| match function.targets(user) {
        &[yes, no] if function[user].opcode == Opcode::Br => {
            Some((function[user].block, [yes, no]))
        }
        _ => None,
    })
}

pub fn check(view: &View<'_>, condition: ValueId) -> Option<Check> {
    check_within(view, condition, COPIES)
}

fn check_within(view: &View<'_>, condition: ValueId, copies: u32) -> Option<Check> {
    let direct = branches(view, condition).find_map(|(_, targets)| {
        match targets.map(|block| panic_in(view.function, block)) {
            [Some(panic), None] => Some(Check { passing: false, panic }),
            [None, Some(panic)] => Some(Check { passing: true, panic }),
            _ => None,
        }
    });
    let through = |&user: &ValueId| {
        let is_negated = negates(view.function, user, condition)?;
        let check = check_within(view, user, copies.checked_sub(1)?)?;
        Some(Check { passing: check.passing != is_negated, ..check })
    };
    direct.or_else(|| USERS.take(view.users(condition)).find_map(through))
}

/// Whether `user` is the opposite of a condition, or the same. `None` if it is neither. A condition
/// that has been extended is true if it is not zero.
fn negates(function: &Function, user: ValueId, condition: ValueId) -> Option<bool> {
    let instruction = &function[user];
    let second = || function.int(*function.operands(user).get(1)?);
    match instruction.opcode {
        Opcode::ZExt | Opcode::SExt | Opcode::Trunc => Some(false),
        Opcode::Xor if function.ty(user).width() == Some(1) => second().map(|it| it == 1),
        Opcode::ICmp if second() == Some(0) => {
            instruction.predicate().filter(|it| it.sign().is_none()).map(|it| it == Pred::Eq)
        }
        _ if instruction.intrinsic() == Some(Intrinsic::Expect) => {
            (function.arguments(user)[0] == condition).then_some(false)
        }
        _ => None,
    }
}

fn panic_in(function: &Function, block: BlockId) -> Option<ValueId> {
    // Unoptimised code goes on after a trap as if it returned.
    let is_trap =
        |&call: &ValueId| matches!(function.callee(call), Some("@llvm.trap" | "@llvm.ubsantrap"));
    if let Some(trap) = function.instructions_in(block).nth_back(1).filter(is_trap) {
        return Some(trap);
    }
    let next = |&block: &BlockId| match function[function.terminator(block)].opcode {
        Opcode::Br | Opcode::Invoke => {
            let is_choice = function[function.terminator(block)].opcode == Opcode::Br
                && function.successors(block).len() > 1;
            function.successors(block).first().copied().filter(|_| !is_choice)
        }
        _ => None,
    };
    let blocks: Vec<BlockId> =
        std::iter::successors(Some(block), next).take(PANIC_BLOCKS).collect();
    if function[function.terminator(*blocks.last()?)].opcode != Opcode::Unreachable {
        return None;
    }
    let mut backwards = blocks.into_iter().rev().flat_map(|it| function.instructions_in(it).rev());
    backwards.find(|&it| function[it].call().is_some())
}

/// The blocks in which a branch on the condition may leave the innermost loop.
fn exiting_blocks(view: &View<'_>, condition: ValueId) -> impl Iterator<Item = BlockId> {
    let loops = &view.flow.loops;
    branches(view, condition).filter_map(move |(block, targets)| {
        let id = loops.innermost(block)?;
        targets.iter().any(|&to| !loops.contains(id, to)).then_some(block)
    })
}

pub fn is_exit_test(view: &View<'_>, condition: ValueId) -> bool {
    exiting_blocks(view, condition).next().is_some() && check(view, condition).is_none()
}

/// Whether it leaves a loop from the middle of its body, as a check that returns an error does.
pub fn leaves_loop_early(view: &View<'_>, condition: ValueId) -> bool {
    let (function, flow) = (view.function, view.flow);
    exiting_blocks(view, condition).any(|block| {
        let is_latch = function.successors(block).iter().any(|&to| flow.dominates(to, block));
        !is_latch && flow.loops.with_header(block).is_none()
    })
}

pub fn only_feeds_assumptions(view: &View<'_>, condition: ValueId) -> bool {
    fn feeds(view: &View<'_>, value: ValueId, depth: u32) -> bool {
        let users = view.users(value);
        let leads_there = |&user: &ValueId| match view.function[user].opcode {
            Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select => {
                depth > 0 && feeds(view, user, depth - 1)
            }
            _ => view.function[user].intrinsic() == Some(Intrinsic::Assume),
        };
        !users.is_empty() && USERS.admits(users.len()) && users.iter().all(leads_there)
    }
    feeds(view, condition, LOGIC_DEPTH)
}
