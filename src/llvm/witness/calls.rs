//! Calls in a run: intrinsics that have a meaning, and functions that are only declared.

use super::memory::{self, Provenance};
use super::run::{Known, Run, Stop};
use crate::llvm::facts::promises_of_attributes;
use crate::llvm::ir::{Attribute, Attributes, Intrinsic, Opcode, Type, ValueId};

/// The C library's functions that never return, whether or not their declarations say so.
const NEVER_RETURN: [&str; 7] =
    ["@abort", "@exit", "@_exit", "@_Exit", "@quick_exit", "@longjmp", "@__assert_fail"];

pub fn call(run: &mut Run<'_, '_>, call: ValueId) -> Result<Option<Known>, Stop> {
    let (function, unsupported) = (run.facts.view.function, Stop::Unsupported(call));
    let site = function[call].call().filter(|site| site.bundles.is_empty()).ok_or(unsupported)?;
    let (callee, arguments) = (function.callee(call).ok_or(unsupported)?, function.arguments(call));
    if run.facts.view.call_attributes(call).has(Attribute::NoReturn) {
        return Err(Stop::Infeasible);
    }
    match site.intrinsic {
        Some(Intrinsic::Assume | Intrinsic::Guard) => {
            let condition = run.lanes(arguments[0]).ok_or(unsupported)?;
            run.require(condition[0].clone()).map(|()| None)
        }
        Some(_) if function[call].opcode == Opcode::Call => {
            let result = run.computed(call)?;
            // Poison is undefined behaviour under `noundef`, so nothing unknown may pass.
            let is_strict = |it: &Attributes| it.has(Attribute::NoUndef);
            let may_fail =
                result.is_none() && site.arguments.iter().chain([&site.result]).any(is_strict);
            if may_fail { Err(unsupported) } else { Ok(result) }
        }
        _ if callee.starts_with("@llvm.dbg.") => Ok(None),
        _ if callee.starts_with("@llvm.lifetime.") => {
            let pointer = arguments.last().and_then(|&pointer| run.operand(pointer));
            let Some(Known::Pointer(_, Provenance::Object(object))) = pointer else {
                return Err(unsupported);
            };
            run.memory.set_alive(object, callee.starts_with("@llvm.lifetime.start"));
            Ok(None)
        }
        _ if callee.starts_with("@llvm.") => Err(unsupported),
        _ => declared(run, call, callee, &site.arguments),
    }
}

fn declared(
    run: &mut Run<'_, '_>,
    call: ValueId,
    callee: &str,
    at_site: &[Attributes],
) -> Result<Option<Known>, Stop> {
    let (view, function, unsupported) =
        (run.facts.view, run.facts.view.function, Stop::Unsupported(call));
    let global = view.module.global(callee).filter(|global| !global.is_definition);
    let signature = global.and_then(|global| global.signature()).ok_or(unsupported)?;
    let attributes = view.call_attributes(call);
    if NEVER_RETURN.contains(&callee) {
        return Err(Stop::Infeasible);
    }
    // Calling conventions are not kept, and two that differ are undefined behaviour.
    let at_call = function[call].call().is_some_and(|site| site.result.has(Attribute::Unknown));
    if at_call || signature.result.attributes.has(Attribute::Unknown) {
        return Err(unsupported);
    }
    let (mut has_pointer, mut returns_argument) = (false, false);
    for (index, (&argument, own)) in function.arguments(call).iter().zip(at_site).enumerate() {
        let declared = signature.parameters.get(index).map(|parameter| &parameter.attributes);
        for attributes in declared.into_iter().chain([own]) {
            pass(run, call, argument, attributes)?;
            returns_argument |= attributes.has(Attribute::Returned);
        }
        has_pointer |= !matches!(function.ty(argument).scalar(), Type::Int(_) | Type::Float(_));
    }
    let is_pure = attributes.has(Attribute::ReadOnly);
    if has_pointer && !is_pure {
        run.memory.clobber();
    }
    // The result is free unless it may have to equal something else, or points at new memory.
    let is_repeated = is_pure && run.calls.iter().any(|&it| function.callee(it) == Some(callee));
    let is_allocation = view.value_attributes(call).has(Attribute::NoAlias);
    run.calls.push(call);
    match function.ty(call) {
        Type::Void => Ok(None),
        _ if is_repeated || returns_argument || is_allocation => Ok(Some(Known::Opaque)),
        _ => run.provided(call),
    }
}

/// Requires that an argument keeps the promises of these attributes.
fn pass(
    run: &mut Run<'_, '_>,
    call: ValueId,
    argument: ValueId,
    attributes: &Attributes,
) -> Result<(), Stop> {
    let (ty, unsupported) = (run.facts.view.function.ty(argument), Stop::Unsupported(call));
    let known = run.operand(argument).ok_or(unsupported)?;
    let has_promise =
        attributes.range.is_some() || attributes.align > 1 || attributes.has(Attribute::NonNull);
    if attributes.has(Attribute::OpaquePromise)
        || attributes.has(Attribute::ByValue)
        || has_promise && known.terms().is_empty()
    {
        return Err(unsupported);
    }
    for term in known.terms() {
        let promises = promises_of_attributes(attributes, ty, term);
        promises.into_iter().try_for_each(|promise| run.require(promise.0))?;
    }
    memory::require_dereferenceable(run, call, &known, attributes)
}
