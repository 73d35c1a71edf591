//! The rules that need other items: members of named types, declared intrinsics and `!range`.

use crate::llvm::intrinsics::misspelling;
use crate::llvm::ir::{Detail, Entity, Function, Item, Opcode, Type, ValueId};
use crate::llvm::view::ModuleView;
use crate::report::{Code, Finding, Place, Reason, prose};
use crate::text::Span;

/// LLVM rewrites calls of these targets' old intrinsics before it verifies them.
const UPGRADED_TARGETS: [&str; 7] = ["aarch64", "amdgcn", "arm", "nvvm", "riscv", "wasm", "x86"];

pub fn check(module: &ModuleView<'_>, function: &Function) -> Vec<Finding> {
    let misfit = |value: ValueId| match &function[value].detail {
        Detail::Source(source) => address(module, function, value, source),
        Detail::Indices(indices) => member(module, function, value, indices),
        Detail::Call(_) => {
            let callee = function.operand_places(value)[0].span;
            misspelling(&function.text[callee], callee)
                .or_else(|| intrinsic_call(module, function, value))
                .or_else(|| range(module, function, value))
        }
        _ => range(module, function, value),
    };
    let read =
        function.instructions().filter(|value| function.misread.binary_search(value).is_err());
    read.filter_map(misfit).collect()
}

/// Whether two of the item's types may be one though they are written differently, as after
/// `%byte = type i8` or with `addrspace("A")`.
pub fn has_type_synonyms(module: &ModuleView<'_>, item: &Item) -> bool {
    let is_synonym = |&span: &Span| {
        module.context.definitions(&item.name_at(span)).any(|definition| {
            matches!(&definition.item.entity, Entity::Type(Some(ty)) if !matches!(ty, Type::Struct(_)))
        })
    };
    let is_symbolic =
        |rest: &str| rest.trim_start_matches(['(', ' ', '\t', '\r', '\n']).starts_with('"');
    item.references.iter().filter(|&&span| item.text[span].starts_with('%')).any(is_synonym)
        || item.text.split("addrspace").skip(1).any(is_symbolic)
}

fn invalid(span: Span, message: String) -> Option<Finding> {
    Some(Finding::new(Code::Invalid, span, message))
}

/// Whether they differ whatever the named types in them stand for.
fn surely_differ(one: &Type, other: &Type) -> bool {
    let is_spelled_out = |ty: &Type| !ty.to_string().contains(['%', '?']);
    one != other && is_spelled_out(one) && is_spelled_out(other)
}

fn address<'a>(
    module: &ModuleView<'a>,
    function: &Function,
    gep: ValueId,
    mut ty: &'a Type,
) -> Option<Finding> {
    for (&index, place) in function.operands(gep).iter().zip(function.operand_places(gep)).skip(2) {
        ty = match module.resolve(ty)? {
            Type::Array(array) => &array.element,
            Type::Vector(vector) => &vector.element,
            Type::Struct(record) => {
                let constant = function.constant(index);
                let Some(constant) = constant.filter(|it| *it.ty.scalar() == Type::Int(32)) else {
                    return invalid(
                        place.span,
                        format!("expected a constant `i32` as an index into `{ty}`"),
                    );
                };
                let (field, count) = (constant.splat()?.as_int()?, record.fields.len());
                let Some(field) = record.fields.get(field as usize) else {
                    return invalid(
                        place.span,
                        format!("expected an index below {count} into `{ty}`"),
                    );
                };
                field
            }
            _ => {
                return invalid(
                    place.span,
                    format!("expected no further index: `{ty}` has no members"),
                );
            }
        };
    }
    None
}

fn member(
    module: &ModuleView<'_>,
    function: &Function,
    value: ValueId,
    indices: &[u32],
) -> Option<Finding> {
    let (operands, places) = (function.operands(value), function.operand_places(value));
    let (mut ty, body) = (function.ty(operands[0]), function[value].body);
    for &index in indices {
        let whole = module.resolve(ty)?;
        let count = match whole {
            Type::Array(array) => array.length,
            Type::Struct(record) => record.fields.len() as u64,
            _ => {
                return invalid(
                    body,
                    format!("expected a struct or an array for index {index}, found `{ty}`"),
                );
            }
        };
        if u64::from(index) >= count {
            return invalid(
                body,
                format!("expected an index below {count} into `{ty}`, found {index}"),
            );
        }
        ty = whole.member(index.into())?;
    }
    // The type of a member of a named struct was taken from its first use.
    let (found, span) = match function[value].opcode {
        Opcode::InsertValue => (function.ty(operands[1]), places[1].ty),
        _ => (function.ty(value), body),
    };
    surely_differ(ty, found)
        .then(|| invalid(span, format!("this member is `{ty}`, but is used as `{found}`")))?
}

/// Unlike any other function, an intrinsic must be called with the type of its declaration.
fn intrinsic_call(module: &ModuleView<'_>, function: &Function, call: ValueId) -> Option<Finding> {
    let name = function.callee(call).filter(|name| name.starts_with("@llvm."))?;
    if UPGRADED_TARGETS.contains(&name.split('.').nth(1)?) {
        return None;
    }
    let declaration = &module.context.lookup(name)?.item.item;
    let Type::Function(declared) = declaration.global()?.signature()?.ty() else { return None };
    let (places, result) = (function.operand_places(call), function.ty(call));
    let arguments = function.arguments(call);
    let (span, message) = match declared.misfit(arguments.iter().map(|&it| function.ty(it))) {
        Some((position, message)) if position < arguments.len() => {
            (places[position + 1].ty, message)
        }
        Some((_, message)) => (places[0].span, message),
        None if declared.result == *result => return None,
        None => {
            (places[0].span, format!("expected the result `{}`, found `{result}`", declared.result))
        }
    };
    let reason = Reason { place: Place::Definition(name.into()), text: prose!("the declaration") };
    Some(invalid(span, message)?.because([reason]))
        .filter(|_| !has_type_synonyms(module, declaration))
        // A call that does not fit the prototype has its error already.
        .filter(|_| super::intrinsics::check(function, call).is_none())
}

fn range(module: &ModuleView<'_>, function: &Function, value: ValueId) -> Option<Finding> {
    let (number, ty) = (function[value].range_metadata?, function.ty(value));
    let misfit = module.ranges(number).iter().find(|it| ty.scalar().width() != Some(it.width))?;
    let message =
        format!("expected a `!range` of `{}`, found one of `i{}`", ty.scalar(), misfit.width);
    let reason =
        Reason { place: Place::Definition(format!("!{number}").into()), text: prose!("the range") };
    Some(invalid(function[value].span, message)?.because([reason]))
}
