//! Whether a rewrite can be written as valid IR, in the syntax of the file's LLVM.

use smallvec::SmallVec;

use crate::llvm::ir::{Constant, Flags, Function, Intrinsic, Opcode, Type, ValueId};
use crate::llvm::rewrite::{Operation, Rewrite, Source, Step, intrinsic_name};
use crate::llvm::view::{View, calls_unknown_intrinsic, is_pure};

/// The error says what is wrong with the rewrite.
pub fn verify(view: &View<'_>, rewrite: &Rewrite) -> Result<(), &'static str> {
    let (function, Rewrite { target, steps, result }) = (view.function, rewrite);
    let ensure = |holds: bool, flaw| if holds { Ok(()) } else { Err(flaw) };
    let instruction = function.instruction(*target).filter(|it| view.flow.is_reachable(it.block));
    let opcode = instruction.ok_or("its target is no reachable instruction")?.opcode;
    let has_room = match steps.len() {
        0 => is_pure(function, *target) || !view.users(*target).is_empty(),
        count => {
            *result == Source::Step(count - 1)
                && is_pure(function, *target)
                && opcode != Opcode::Phi
        }
    };
    ensure(has_room, "it cannot take the place of its target")?;
    let is_ready = |source: &Source, position| match source {
        Source::Value(value) => match function.constant(*value) {
            Some(constant) => !constant.has_block_address(),
            None => view.is_available(*value, *target),
        },
        Source::Constant(constant) => constant.is_printable(function.has_typed_pointers),
        Source::Step(step) => *step < position,
    };
    for (position, step) in steps.iter().enumerate() {
        let are_ready = step.operands.iter().all(|source| is_ready(source, position));
        ensure(are_ready, "an operand is not available")?;
        ensure(is_typed(rewrite, function, step), "the types of a step do not fit")?;
        ensure(may_call(rewrite, view, step), "the intrinsic's name means something else here")?;
    }
    ensure(is_ready(result, steps.len()), "its result is not available")?;
    ensure(rewrite.ty(function, result) == function.ty(*target), "its result has another type")?;
    ensure(
        !steps.is_empty() || admits_constants(view, *target),
        "an intrinsic may refuse a constant",
    )?;
    ensure(keeps_pointer_types(rewrite, view), "it would mix typed pointers")
}

/// The verifier checks some numeric arguments of intrinsics only where they are constant, such as a
/// matrix's stride. Any substitute may itself become a constant in the same round.
fn admits_constants(view: &View<'_>, target: ValueId) -> bool {
    let function = view.function;
    let is_condition = function.ty(target).scalar().width() == Some(1);
    let may_refuse = |&user: &ValueId| match is_condition {
        true => function.callee(user).is_some_and(|it| it.starts_with("@llvm.matrix.")),
        false => calls_unknown_intrinsic(function, user),
    };
    !view.users(target).iter().any(may_refuse)
}

/// The flags of a step that can be written. One that came after LLVM 14 is kept only if the
/// function already has it on the same opcode.
pub fn writable_flags(function: &Function, step: &Step) -> Flags {
    let opcode = match step.operation {
        _ if step.flags == Flags::NONE => return Flags::NONE,
        Operation::Opcode(opcode) => opcode,
        Operation::ICmp(_) => Opcode::ICmp,
        Operation::Intrinsic(_) | Operation::Overflows(_) => return Flags::NONE,
    };
    let old = if opcode.is_binary() { Flags::NUW | Flags::NSW | Flags::EXACT } else { Flags::NONE };
    let alike = function.instructions.iter().filter(|it| it.opcode == opcode);
    let known = alike.fold(old, |known, it| known | it.flags);
    step.flags.among(known).among(opcode.flags()).without(Flags::FAST_MATH)
}

fn is_typed(rewrite: &Rewrite, function: &Function, step: &Step) -> bool {
    let types: SmallVec<[&Type; 3]> =
        step.operands.iter().map(|source| rewrite.ty(function, source)).collect();
    let result = &step.ty;
    match (step.operation, types.as_slice()) {
        (Operation::ICmp(_), _) => Opcode::ICmp.result_type(&types).as_ref() == Some(result),
        (Operation::Opcode(opcode), [ty]) if opcode.is_cast() => opcode.can_cast(ty, result),
        (Operation::Opcode(opcode), _) => {
            opcode != Opcode::ICmp && opcode.result_type(&types).as_ref() == Some(result)
        }
        (Operation::Overflows(intrinsic), _) => types.first().is_some_and(|ty| {
            let arguments: Vec<_> = types.iter().map(|&ty| (ty, false)).collect();
            *result == ty.with_scalar(Type::BOOL)
                && intrinsic.accepts(&ty.with_overflow_bit(), &arguments)
        }),
        (Operation::Intrinsic(intrinsic), _) => {
            let is_number = |source: &Source| match source {
                Source::Value(value) => function.int(*value).is_some(),
                Source::Constant(constant) => constant.is_number(),
                Source::Step(_) => false,
            };
            let numbers = step.operands.iter().map(is_number);
            let arguments: Vec<_> = types.iter().copied().zip(numbers).collect();
            // These came with LLVM 19.
            let is_recent = matches!(intrinsic, Intrinsic::SCmp | Intrinsic::UCmp);
            result.scalar().width().is_some()
                && !arguments.is_empty()
                && intrinsic.accepts(result, &arguments)
                && (!is_recent || function.uses_three_way_compare)
        }
    }
}

/// Whether the name of a step's intrinsic is free, or declared just as the step calls it.
fn may_call(rewrite: &Rewrite, view: &View<'_>, step: &Step) -> bool {
    let types = step.operands.iter().map(|source| rewrite.ty(view.function, source));
    let (intrinsic, result, first) = match (step.operation, types.clone().next()) {
        (Operation::Intrinsic(it), Some(first)) => (it, step.ty.clone(), first),
        (Operation::Overflows(it), Some(first)) => (it, first.with_overflow_bit(), first),
        _ => return true,
    };
    let name = intrinsic_name(intrinsic, &result, first);
    let Some(found) = view.module.context.first_definition(&name) else { return true };
    let item = &found.item.item;
    let signature = item.global().filter(|it| !it.is_definition).and_then(|it| it.signature());
    // A call without an address space is in the program's, which the declaration may not be.
    !item.text[item.span].contains("addrspace")
        && signature.is_some_and(|it| {
            let parameters = it.parameters.iter().map(|parameter| &parameter.ty);
            !it.is_variadic && it.result.ty == result && parameters.eq(types)
        })
}

/// With typed pointers, all pointers that meet must be written with one type.
fn keeps_pointer_types(rewrite: &Rewrite, view: &View<'_>) -> bool {
    let function = view.function;
    if !function.has_typed_pointers {
        return true;
    }
    let is_pointer = |ty: &Type| ty.scalar().address_space().is_some();
    let agree = |sources: &[Source]| {
        let mut written = sources.iter().filter_map(|source| match source {
            Source::Value(value) if is_pointer(function.ty(*value)) => {
                Some(written_type(function, view.users(*value), *value))
            }
            Source::Constant(constant) if is_pointer(&constant.ty) => {
                (*constant != Constant::zero(&constant.ty)).then_some(None)
            }
            _ => None,
        });
        match written.next() {
            Some(first) => first.is_some() && written.all(|other| other == first),
            None => !sources.iter().any(|source| is_pointer(rewrite.ty(function, source))),
        }
    };
    rewrite.steps.iter().all(|step| !is_pointer(&step.ty) && agree(&step.operands))
        && agree(&[Source::Value(rewrite.target), rewrite.result.clone()])
}

/// The type of a parameter or instruction as one of its `users` writes it.
fn written_type<'a>(function: &'a Function, users: &[ValueId], value: ValueId) -> Option<&'a str> {
    let uses = |&user| function.operands(user).iter().zip(function.operand_places(user));
    let mut places = users.iter().flat_map(uses).filter(|(operand, _)| **operand == value);
    let (_, place) = places.find(|(_, place)| !place.ty.is_empty())?;
    function.constant(value).is_none().then(|| &function.text[place.ty])
}
