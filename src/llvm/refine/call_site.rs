//! What a call and its callee's header say of it.

use super::annotations::{self, Annotation, Promises};
use super::effects::{Effects, Rights};
use super::{Modelled, Role, Side, unmodelled};
use crate::llvm::ir::{Type, ValueId};
use crate::text::Span;

pub struct CallSite {
    /// The callee's name, if it is called directly and with its own types.
    pub callee: Option<String>,
    /// Whether the module has the callee's body.
    pub is_defined: bool,
    /// Whether the callee's name tells what it does, if that is a library function's.
    pub may_be_builtin: bool,
    /// The types of its arguments and its result.
    pub signature: String,
    pub has_floats: bool,
    pub is_result_used: bool,
    pub result: Promises,
    pub arguments: Vec<Promises>,
    pub effects: Effects,
    pub never_returns: bool,
    /// Whether it is known neither to unwind, nor to free memory, nor to stay away.
    pub is_brief: bool,
    /// The words that the fields above do not say in full.
    pub annotations: Vec<Annotation>,
}

/// The effects of the intrinsics that are taken as calls, since they do nothing that an unknown
/// function could not do. LLVM ignores what the header of an intrinsic says.
pub fn effects_of_intrinsic(stem: &str) -> Option<Effects> {
    Some(match stem {
        "memcpy" | "memmove" | "memset" | "lifetime" => Effects::OF_ARGUMENTS,
        "trap" | "ubsantrap" | "sideeffect" => Effects::INACCESSIBLE,
        "va_start" | "va_end" | "va_copy" | "prefetch" | "debugtrap" => Effects::ALL,
        _ => return None,
    })
}

/// The first part of an intrinsic's name, such as `memcpy`.
fn stem_of(callee: &str) -> Option<&str> {
    callee.strip_prefix("@llvm.")?.split('.').next()
}

impl CallSite {
    pub fn read(side: &Side<'_>, id: ValueId) -> Modelled<Self> {
        let (function, module) = (side.view.function, &side.view.module);
        let fixed = function[id].call().and_then(|call| call.fixed_arguments);
        let ids = function.arguments(id);
        let types: Vec<&Type> = ids.iter().chain([&id]).map(|&id| function.ty(id)).collect();
        let (mut all, mut callee) = (own_annotations(side, id)?, function.callee(id));
        let (stem, mut is_defined) = (callee.and_then(stem_of), false);
        let mut effects =
            Effects::of(&all) & stem.and_then(effects_of_intrinsic).unwrap_or(Effects::ALL);
        if let Some(name) = callee.filter(|_| stem.is_none()) {
            let item = annotations::definition(module, name)?;
            let header = annotations::of_header(module, item)?;
            if annotations::convention(&all) != annotations::convention(&header) {
                return Err(unmodelled("a call with another convention than its callee's"));
            }
            let has_own_types =
                item.global().and_then(|it| it.signature()).is_some_and(|declared| {
                    let parameters = declared.parameters.iter().map(|it| &it.ty);
                    declared.result.ty == *function.ty(id)
                        && declared.is_variadic == fixed.is_some()
                        && parameters.eq(types[..fixed.unwrap_or(ids.len())].iter().copied())
                });
            if has_own_types {
                (effects, is_defined) = (effects & Effects::of(&header), item.function().is_some());
                all.extend(header);
            } else if header.is_empty() {
                callee = None;
            } else {
                return Err(unmodelled("a call with other types than its callee's"));
            }
        }
        // If the source may not unwind, then neither may any of its calls.
        if side.role == Role::Source {
            let is_nounwind = |it: &&Annotation| it.position == 0 && it.name() == "nounwind";
            all.extend(side.annotations.iter().find(is_nounwind).cloned());
        }
        let never_returns =
            annotations::has(&all, 0, "noreturn") || matches!(stem, Some("trap" | "ubsantrap"));
        // `tail` promises only that the callee keeps out of the caller's stack.
        let has_stack = side.has_allocas || side.view.signature.is_variadic;
        all.retain(|it| it.name() != "noreturn" && (has_stack || it.name() != "tail"));
        let forbids_builtins =
            |it: &Annotation| it.name() == "nobuiltin" || it.name().starts_with("\"no-builtin");
        // A variadic call passes its arguments in another way.
        let signature =
            types.iter().map(ToString::to_string).chain(fixed.map(|n| format!("{n} ...")));
        Ok(Self {
            callee: callee.map(String::from),
            is_defined,
            may_be_builtin: !is_defined
                && !all.iter().chain(&side.annotations).any(forbids_builtins),
            signature: signature.collect::<Vec<_>>().join(", "),
            has_floats: types.iter().any(|ty| holds_floats(side, ty)),
            is_result_used: !side.view.users(id).is_empty(),
            result: annotations::take_promises(&mut all, 1),
            arguments: (0..ids.len())
                .map(|it| annotations::take_promises(&mut all, it + 2))
                .collect(),
            effects,
            never_returns,
            is_brief: matches!(stem, Some("memcpy" | "memmove" | "memset")),
            annotations: all,
        })
    }

    pub fn stem(&self) -> Option<&str> {
        stem_of(self.callee.as_deref()?)
    }

    /// Whether it has this attribute of the whole call.
    pub fn has(&self, attribute: &str) -> bool {
        annotations::has(&self.annotations, 0, attribute)
    }

    /// Whether it promises to keep out of a stack that the caller has.
    pub fn is_tail(&self) -> bool {
        annotations::has(&self.annotations, 1, "tail")
    }

    pub fn may_unwind(&self) -> bool {
        self.stem().is_none() && !self.has("nounwind")
    }

    pub fn surely_returns(&self) -> bool {
        self.is_brief
            || self.stem() == Some("lifetime")
            || self.has("willreturn") && !self.may_unwind()
    }

    pub fn may_free(&self) -> bool {
        let is_excluded = self.has("nofree") && self.has("nosync") || self.is_brief;
        self.stem() == Some("lifetime") || self.effects.anywhere().writes && !is_excluded
    }

    /// What it may do through the pointers that are based on an argument.
    pub fn rights_on(&self, argument: usize) -> Rights {
        (self.effects.arguments | self.effects.elsewhere())
            & Rights::at(&self.annotations, argument + 2)
    }

    pub fn may_capture(&self, argument: usize) -> bool {
        !self.is_brief && !annotations::is_never_captured(&self.annotations, argument + 2)
    }

    /// The argument that is promised to be the result, unless a word that is not modelled, such as
    /// `nofpclass`, may make that poison.
    pub fn returned(&self) -> Option<usize> {
        let is_known = |it: &Annotation| it.is_promise() || it.is_harmless();
        (0..self.arguments.len())
            .find(|it| annotations::has(&self.annotations, it + 2, "returned"))
            .filter(|_| !self.has_floats && self.annotations.iter().all(is_known))
    }
}

fn own_annotations(side: &Side<'_>, id: ValueId) -> Modelled<Vec<Annotation>> {
    let function = side.view.function;
    let (body, places) = (function[id].body, function.operand_places(id));
    let (arguments, bundled) = places[1..].split_at(function.arguments(id).len());
    let mut all = side.annotations_in(Span::new(body.start, places[0].span.start), 1)?;
    for (index, place) in arguments.iter().enumerate() {
        all.extend(side.annotations_in(Span::new(place.ty.end, place.span.start), index + 2)?);
    }
    // The bundles are in one bracket, which is skipped.
    let last = places[places.len() - bundled.len() - 1];
    all.extend(side.annotations_in(Span::new(last.span.end, body.end), 0)?);
    all.extend(side.attachments(id)?);
    Ok(all)
}

/// A type that is not modelled counts as holding some.
fn holds_floats(side: &Side<'_>, ty: &Type) -> bool {
    if super::value::shape(&side.view.module, ty).is_err() {
        return true;
    }
    match side.view.module.resolve(ty).map(Type::scalar) {
        Some(Type::Struct(record)) => record.fields.iter().any(|field| holds_floats(side, field)),
        Some(Type::Array(array)) => array.length > 0 && holds_floats(side, &array.element),
        other => matches!(other, Some(Type::Float(_))),
    }
}
