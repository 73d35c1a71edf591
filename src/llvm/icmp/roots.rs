//! Which instructions are worth a search. Most are not, and this must tell so at next to no cost.

use smallvec::{SmallVec, smallvec};

use super::walk::is_computed;
use crate::llvm::ir::{Function, Intrinsic, Opcode, ValueId};
use crate::llvm::view::{View, is_pure};
use crate::prove::Cap;

/// How many values back a `select` is searched for what its operands have in common.
const NEARBY: usize = 8;
/// How many instructions may lie between arithmetic and the compare that it feeds.
const FARTHEST_COMPARE: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Compare,
    /// Any other condition.
    Logic,
    /// A number that compares choose.
    Choice,
    /// A few operators that only a compare uses, or the extension of a compare.
    Arithmetic,
    /// A condition whose outcomes are to be described.
    Described,
}

impl Kind {
    pub fn instructions(self) -> Cap {
        let most = match self {
            Self::Logic | Self::Compare => 14,
            Self::Choice | Self::Described => 8,
            Self::Arithmetic => 3,
        };
        Cap::new(most, "instructions in the cone of a search")
    }

    /// `freed` is the set of the instructions that would go with the root.
    pub fn needs_facts(self, freed: u64) -> bool {
        match self {
            Self::Compare => freed.count_ones() > 1,
            Self::Logic | Self::Choice | Self::Described => true,
            Self::Arithmetic => false,
        }
    }
}

/// `None` unless it has to do with a compare, and something in it could be saved.
pub fn kind(view: &View<'_>, value: ValueId) -> Option<Kind> {
    use Opcode::*;
    let (function, operands) = (view.function, view.function.operands(value));
    let (kind, is_worthwhile) = match function[value].opcode {
        ICmp => {
            // Lanes that are each constant, and `icmp eq i1 %c, true`, need no instruction before.
            let ty = function.ty(operands[0]);
            let is_special = ty.vector().is_some() || ty.width() == Some(1);
            (Kind::Compare, is_special || operands.iter().any(|&it| is_computed(view, it)))
        }
        And | Or | Xor | Select if is_condition(function, value) => (Kind::Logic, true),
        Phi if is_condition(function, value) => {
            (Kind::Logic, operands.iter().all(|&it| function.constant(it).is_some()))
        }
        Trunc if is_condition(function, value) => (Kind::Compare, is_computed(view, operands[0])),
        _ if function.ty(value).scalar().width().is_none() => return None,
        Select => (Kind::Choice, is_interwoven(function, operands)),
        Call if matches!(function[value].intrinsic()?, Intrinsic::SCmp | Intrinsic::UCmp) => {
            (Kind::Choice, true)
        }
        ZExt | SExt if function.opcode(operands[0]) == Some(ICmp) => (Kind::Arithmetic, true),
        opcode if opcode.is_integer_binary() || matches!(opcode, Trunc | ZExt | SExt) => {
            (Kind::Arithmetic, feeds_compare(view, value) && may_merge(view, value))
        }
        _ => return None,
    };
    is_worthwhile.then_some(kind)
}

pub fn is_condition(function: &Function, value: ValueId) -> bool {
    function.ty(value).scalar().width() == Some(1)
}

/// Whether it is one of a chain of values with one user each that ends in a compare.
fn feeds_compare(view: &View<'_>, value: ValueId) -> bool {
    let user = |&value: &ValueId| match *view.users(value) {
        [user] if is_pure(view.function, user) => Some(user),
        _ => None,
    };
    let users = std::iter::successors(user(&value), user).take(FARTHEST_COMPARE + 1);
    users.map(|user| view.function[user].opcode).any(|opcode| opcode == Opcode::ICmp)
}

/// Whether an operand is an operator that only `value` uses, and the two have one input or use one
/// twice.
fn may_merge(view: &View<'_>, value: ValueId) -> bool {
    let function = view.function;
    let variables = |value| {
        function.operands(value).iter().copied().filter(|&it| function.constant(it).is_none())
    };
    variables(value).any(|inner| {
        let is_operator = |opcode: Opcode| opcode.is_integer_binary() || opcode.is_cast();
        let inputs = || variables(value).filter(|&it| it != inner).chain(variables(inner));
        let repeats = || inputs().any(|input| inputs().filter(|&it| it == input).count() > 1);
        function.opcode(inner).is_some_and(is_operator)
            && view.users(inner).iter().all(|&user| user == value)
            && (inputs().count() == 1 || repeats())
    })
}

/// Whether each arm of a `select` on a compare has something in common with another operand.
fn is_interwoven(function: &Function, operands: &[ValueId]) -> bool {
    let is_constant = |value: ValueId| function.constant(value).is_some();
    if is_constant(operands[0]) {
        return true;
    }
    let sources = [0, 1, 2].map(|index| nearby(function, operands[index]));
    let meet = |a: usize, b: usize| sources[a].iter().any(|value| sources[b].contains(value));
    sources[0].iter().any(|&value| function.opcode(value) == Some(Opcode::ICmp))
        && [1, 2].into_iter().all(|arm| is_constant(operands[arm]) || meet(arm, 0) || meet(1, 2))
}

/// A value and the nearest of those that it is computed from, constants aside.
fn nearby(function: &Function, value: ValueId) -> SmallVec<[ValueId; 12]> {
    let mut found: SmallVec<[ValueId; 12]> = smallvec![value];
    let mut next = 0;
    while let Some(&value) = found.get(next).filter(|_| found.len() < NEARBY) {
        next += 1;
        if is_pure(function, value) && function[value].opcode != Opcode::Phi {
            found.extend(
                function
                    .operands(value)
                    .iter()
                    .filter(|&&it| function.constant(it).is_none())
                    .copied(),
            );
        }
    }
    found
}
