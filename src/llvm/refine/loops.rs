//! Guesses which loops and phis of the two sides correspond. A wrong guess only fails the proof.

use super::{Modelled, Side};
use crate::llvm::ir::{BlockId, ConstantKind, Flags, Function, Opcode, ValueId, ValueKind};

/// Each array has the source's first, and then the target's.
pub struct LoopPair {
    pub headers: [BlockId; 2],
    pub phis: Vec<PhiPair>,
}

pub struct PhiPair {
    pub phis: [ValueId; 2],
    /// Of the source's. The target's must refine that, so it is `undef` at most in place of poison.
    pub may_be_undef: bool,
    /// Whether the target's is poison or not negative. Unlike the rest, this is no guess. The source's
    /// starts so too, or else what is assumed of both could hide that they start apart.
    pub counts_up: bool,
}

/// Pairs those with equal names, and then the rest in order where they are `alike`.
fn pair<T: Copy>(
    mut source: Vec<T>,
    mut target: Vec<T>,
    same_name: impl Fn(T, T) -> bool,
    alike: impl Fn(T, T) -> bool,
) -> Vec<[T; 2]> {
    let mut pairs = Vec::new();
    for by_name in [true, false] {
        target.retain(|&new| {
            let fits = |&old: &T| alike(old, new) && (!by_name || same_name(old, new));
            let found = source.iter().position(fits);
            pairs.extend(found.map(|index| [source.remove(index), new]));
            found.is_none()
        });
    }
    pairs
}

pub fn correspond(source: &Side<'_>, target: &Side<'_>) -> Modelled<Vec<LoopPair>> {
    let headers = |side: &Side<'_>| {
        let blocks = side.view.function.blocks();
        blocks.filter(|&block| side.is_header(block)).collect::<Vec<_>>()
    };
    let (old, new) = (source.view.function, target.view.function);
    if headers(source).len() != headers(target).len() {
        return Err("the loops of the two sides do not correspond".into());
    }
    let same_label = |a: BlockId, b: BlockId| {
        old[a].name.number.is_none() && old.block_name(a) == new.block_name(b)
    };
    let same_name = |a, b| {
        old.local_name(crate::llvm::ir::Local::Value(a)).number.is_none()
            && old.name(a) == new.name(b)
    };
    let with_phis = |headers: [BlockId; 2]| {
        let (of_old, of_new) = (old.phis(headers[0]).collect(), new.phis(headers[1]).collect());
        let shape = |side: &Side<'_>, phi| {
            super::value::shape(&side.view.module, side.view.function.ty(phi))
        };
        let phis = pair(of_old, of_new, same_name, |a, b| shape(source, a) == shape(target, b));
        let with_undef = |phis: [ValueId; 2]| PhiPair {
            phis,
            may_be_undef: may_be_undef(source, phis[0]),
            counts_up: counts_up(target.view.function, phis[1]) && starts_natural(source, phis[0]),
        };
        LoopPair { headers, phis: phis.into_iter().map(with_undef).collect() }
    };
    Ok(pair(headers(source), headers(target), same_label, |_, _| true)
        .into_iter()
        .map(with_phis)
        .collect())
}

/// Whether a value may stand for a set, as far as its operands show.
fn may_be_undef(side: &Side<'_>, value: ValueId) -> bool {
    let function = side.view.function;
    let (mut pending, mut seen) = (vec![value], rustc_hash::FxHashSet::default());
    while let Some(next) = pending.pop() {
        let is_undef = match function.kind(next) {
            _ if !seen.insert(next) => false,
            ValueKind::Parameter(index) => !side.parameters[index].need_defined_value(),
            ValueKind::Constant => (function.constant(next))
                .is_some_and(|it| it.any(&|part| part.kind == ConstantKind::Undef)),
            ValueKind::Instruction(it) if it.opcode == Opcode::Freeze => false,
            ValueKind::Instruction(_) if crate::llvm::view::is_pure(function, next) => {
                pending.extend(function.operands(next));
                false
            }
            ValueKind::Instruction(it) if it.opcode == Opcode::Call => {
                !side.call_site(next).is_ok_and(|site| site.result.need_defined_value())
            }
            ValueKind::Instruction(it) => {
                it.opcode == Opcode::Load && !it.flags.has(Flags::NOUNDEF)
            }
        };
        if is_undef {
            return true;
        }
    }
    false
}

fn is_natural(function: &Function, value: ValueId) -> bool {
    function.constant(value).and_then(|it| it.to_bits()).is_some_and(|it| !it.is_negative())
}

fn starts_natural(side: &Side<'_>, phi: ValueId) -> bool {
    let function = side.view.function;
    let is_latch = |block| side.view.flow.dominates(function[phi].block, block);
    function.incoming(phi).all(|(value, from)| is_latch(from) || is_natural(function, value))
}

/// Whether a phi only takes numbers that are not negative, and adds such to itself under `nsw`.
fn counts_up(function: &Function, phi: ValueId) -> bool {
    let is_natural = |value| is_natural(function, value);
    let is_step = |value| {
        function
            .instruction(value)
            .is_some_and(|it| it.opcode == Opcode::Add && it.flags.has(Flags::NSW))
            && matches!(function.operands(value), &[from, step] if from == phi && is_natural(step))
    };
    function.incoming(phi).all(|(value, _)| is_natural(value) || is_step(value))
}
