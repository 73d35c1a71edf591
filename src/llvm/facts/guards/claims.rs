//! What one instruction says of values, given that the program goes on from it.

use smallvec::{SmallVec, smallvec};

use crate::llvm::facts::Facts;
use crate::llvm::ir::{
    Attribute, BlockId, Call, Flags, Function, Intrinsic, Opcode, Type, ValueId,
};
use crate::prove::Cap;

/// The parts into which a condition is split.
const PARTS: Cap = Cap::new(31, "parts of a condition");

/// The cases of a switch that one claim lists.
const CASES: Cap = Cap::new(32, "cases of a switch in one guard");

/// Each also says that its value is not poison, and holds whatever an `undef` in it stands for.
pub enum Claim {
    Is(ValueId, bool),
    OneOf(ValueId, Box<[ValueId]>),
    NoneOf(ValueId, Box<[ValueId]>),
    /// With the alignment in bytes.
    Aligned(ValueId, u64),
    NonZero(ValueId),
    NotPoison(ValueId),
}

impl Claim {
    pub fn value(&self) -> ValueId {
        match *self {
            Self::Is(value, _)
            | Self::OneOf(value, _)
            | Self::NoneOf(value, _)
            | Self::Aligned(value, _)
            | Self::NonZero(value)
            | Self::NotPoison(value) => value,
        }
    }

    /// Whether the program tests or assumes it, as opposed to merely relying on it.
    pub fn is_stated(&self) -> bool {
        !matches!(self, Self::NonZero(_) | Self::NotPoison(_))
    }
}

type Sink<'s> = dyn FnMut(Claim, Option<BlockId>) + 's;

/// Gives the claims that hold after `source`; for a terminator, with their targets and in their order.
pub fn of(facts: &Facts<'_>, source: ValueId, sink: &mut Sink<'_>) {
    let function = facts.view.function;
    let (instruction, operands) = (&function[source], function.operands(source));
    match instruction.opcode {
        Opcode::Br => {
            if let (&[condition], &[yes, no]) = (operands, function.targets(source))
                && yes != no
            {
                for target in [yes.min(no), yes.max(no)] {
                    split(function, condition, target == yes, &mut |claim| {
                        sink(claim, Some(target))
                    });
                }
            }
        }
        Opcode::Switch => of_switch(function, source, sink),
        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem
            if function.constant(operands[1]).is_none()
                && function.ty(source).vector().is_none() =>
        {
            sink(Claim::NonZero(operands[1]), None);
        }
        // A volatile access may reach any address, and an empty one reaches none.
        Opcode::Load | Opcode::Store if !instruction.flags.has(Flags::VOLATILE) => {
            let moves_bytes =
                |ty: &Type| matches!(ty.scalar(), Type::Int(_) | Type::Pointer(_) | Type::Float(_));
            if instruction.element_type().is_some_and(moves_bytes) {
                of_valid_pointer(facts, operands[operands.len() - 1], sink);
            }
        }
        Opcode::Call => {
            if let Some(call) = instruction.call() {
                of_call(facts, source, call, sink);
            }
        }
        _ => {}
    }
}

fn of_valid_pointer(facts: &Facts<'_>, pointer: ValueId, sink: &mut Sink<'_>) {
    let function = facts.view.function;
    if function.constant(pointer).is_none()
        && function.opcode(pointer) != Some(Opcode::Alloca)
        && !facts.null_is_valid(function.ty(pointer))
    {
        sink(Claim::NonZero(pointer), None);
    }
}

fn of_call(facts: &Facts<'_>, source: ValueId, call: &Call, sink: &mut Sink<'_>) {
    let function = facts.view.function;
    let arguments = function.arguments(source);
    if matches!(call.intrinsic, Some(Intrinsic::Assume | Intrinsic::Guard)) {
        split(function, arguments[0], true, &mut |claim| sink(claim, None));
    }
    for bundle in call.bundles.iter().filter(|_| call.intrinsic == Some(Intrinsic::Assume)) {
        let is_pointer = |value| function.ty(value).address_space().is_some();
        match (&*bundle.tag, &function.operands(source)[bundle.operands.range()]) {
            ("nonnull", &[pointer]) if is_pointer(pointer) => sink(Claim::NonZero(pointer), None),
            ("align", &[pointer, bytes]) if is_pointer(pointer) => {
                let bytes = function.int(bytes).and_then(|bytes| u64::try_from(bytes).ok());
                if let Some(bytes) = bytes.filter(|bytes| bytes.is_power_of_two()) {
                    sink(Claim::Aligned(pointer, bytes), None);
                }
            }
            _ => {}
        }
    }
    for (&argument, attributes) in arguments.iter().zip(&call.arguments) {
        let is_noundef = attributes.has(Attribute::NoUndef);
        let has_flags =
            function.instruction(argument).is_some_and(|it| !it.flags.to_bits().is_empty());
        match function.ty(argument) {
            Type::Pointer(_)
                if attributes.dereferenceable > 0
                    || is_noundef && attributes.has(Attribute::NonNull) =>
            {
                of_valid_pointer(facts, argument, sink);
            }
            Type::Int(_) if is_noundef && has_flags => sink(Claim::NotPoison(argument), None),
            _ => {}
        }
    }
}

fn of_switch(function: &Function, switch: ValueId, sink: &mut Sink<'_>) {
    let (value, default) = (function.operands(switch)[0], function.targets(switch)[0]);
    let mut cases: Vec<_> = function.incoming(switch).collect();
    cases.sort_by_key(|case| case.1);
    for group in cases.chunk_by(|a, b| a.1 == b.1) {
        let target = group[0].1;
        if target == default {
            let others = function.incoming(switch).filter(|case| case.1 != default);
            let others = CASES.take(others).map(|case| case.0).collect();
            sink(Claim::NoneOf(value, others), Some(target));
        } else if CASES.admits(group.len()) {
            sink(Claim::OneOf(value, group.iter().map(|case| case.0).collect()), Some(target));
        }
    }
}

/// `a & b` is true, and `a | b` false, only where both parts are and neither is poison.
fn split(function: &Function, condition: ValueId, truth: bool, sink: &mut dyn FnMut(Claim)) {
    let mut pending: SmallVec<[_; 4]> = smallvec![(condition, truth)];
    let mut steps = 0;
    while let Some((value, truth)) = pending.pop() {
        steps += 1;
        let is = |value, bit: bool| function.int(value) == Some(bit.into());
        match (function.opcode(value).filter(|_| PARTS.admits(steps)), function.operands(value)) {
            (Some(Opcode::And), &[a, b]) if truth => pending.extend([(b, truth), (a, truth)]),
            (Some(Opcode::Or), &[a, b]) if !truth => pending.extend([(b, truth), (a, truth)]),
            (Some(Opcode::Select), &[a, b, other]) if is(other, !truth) => {
                pending.extend([(b, truth), (a, true)]);
            }
            (Some(Opcode::Select), &[a, other, b]) if is(other, !truth) => {
                pending.extend([(b, truth), (a, false)]);
            }
            (Some(Opcode::Xor), &[a, one] | &[one, a]) if is(one, true) => {
                pending.push((a, !truth))
            }
            _ if function.constant(value).is_some() => {}
            _ => sink(Claim::Is(value, truth)),
        }
    }
}
