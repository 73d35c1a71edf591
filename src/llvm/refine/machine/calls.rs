//! Calls: those whose meaning is known, and those that are left to the world.

use super::Machine;
use crate::llvm::ir::{ConstantKind, Intrinsic, Type, ValueId};
use crate::llvm::refine::annotations::{Annotation, is_listed};
use crate::llvm::refine::call_site::{CallSite, effects_of_intrinsic};
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::world::{Call, World};
use crate::llvm::refine::{Modelled, terms, unmodelled};
use crate::prove::bits::{Pred, Term};

/// Intrinsics that are carried through as a floating-point instruction is.
const OF_FLOATS: &str = "fabs sqrt fma fmuladd copysign minnum maxnum minimum maximum floor ceil \
    trunc round rint nearbyint sin cos exp exp2 log log2 log10 pow";

/// Whether a call whose meaning is known may be read without a look at this word.
fn is_idle(annotation: &Annotation) -> bool {
    annotation.name() == "tail" || annotation.is_harmless() && annotation.name() != "fastcc"
}

impl<W: World> Machine<'_, W> {
    pub(super) fn call(&mut self, id: ValueId) -> Modelled<Value> {
        let function = self.side.view.function;
        let has_bundles = function[id].call().is_some_and(|call| !call.bundles.is_empty());
        if function.callee(id).is_some_and(|name| name.starts_with("@llvm.dbg.")) {
            return Ok(Vec::new());
        } else if has_bundles && function[id].intrinsic() != Some(Intrinsic::Assume) {
            return Err(unmodelled("an operand bundle"));
        }
        let (site, shape) = (self.side.call_site(id)?, self.shape(function.ty(id))?);
        let mut arguments = Vec::new();
        for (&argument, promises) in function.arguments(id).iter().zip(&site.arguments) {
            let value = self.operand(argument)?;
            arguments.push(self.promised(value, promises));
        }
        let value = match self.known_call(id, &site, &arguments, &shape)? {
            Some(value) => value,
            None => self.unknown_call(id, &site, arguments, shape)?,
        };
        if site.never_returns {
            self.require(Term::bool(false), "goes on after a call that is `noreturn`");
        }
        Ok(self.promised(value, &site.result))
    }

    fn known_call(
        &mut self,
        id: ValueId,
        site: &CallSite,
        arguments: &[Value],
        shape: &[ScalarType],
    ) -> Modelled<Option<Value>> {
        let Some(name) = &site.callee else { return Ok(None) };
        let Some(stem) = site.stem() else { return self.library_call(site, arguments, shape) };
        let other = site.annotations.iter().find(|it| !is_idle(it));
        if effects_of_intrinsic(stem).is_some() {
            // A `tail` call may not touch the caller's stack, which only an equal call can show.
            let is_plain = other.is_none() && !site.is_tail();
            let is_done = match stem {
                "lifetime" => self.lifetime_marker(id, arguments)?,
                "memcpy" | "memmove" | "memset" if is_plain => self.transfer(stem, arguments)?,
                _ => false,
            };
            return Ok(is_done.then(Vec::new));
        } else if let Some(other) = other {
            return Err(unmodelled(format_args!("`{}` on `{name}`", other.name())));
        }
        Ok(Some(match is_listed(OF_FLOATS, stem) {
            true => {
                self.world.float(format!("{name} {}", site.signature), arguments.concat(), shape)?
            }
            false => self.intrinsic(id, name, arguments, shape)?,
        }))
    }

    fn unknown_call(
        &mut self,
        id: ValueId,
        site: &CallSite,
        arguments: Vec<Value>,
        result: Vec<ScalarType>,
    ) -> Modelled<Value> {
        let address = match &site.callee {
            None => Some(self.called_pointer(id)?),
            Some(name) if site.stem().is_none() && self.world.needs_callee_addresses() => {
                self.global(name).ok()
            }
            Some(_) => None,
        };
        let returned = site.returned().map(|index| arguments[index].clone());
        let returned = returned.filter(|it| it.iter().map(Scalar::ty).eq(result.iter().copied()));
        let value = self.world.call(id, Call { site, arguments, address, result })?;
        Ok(returned.map_or(value, |it| self.world.choices().resample(self.role, &it)))
    }

    fn called_pointer(&mut self, id: ValueId) -> Modelled<Scalar> {
        let function = self.side.view.function;
        let (callee, ty) = (function.operands(id)[0], self.shape(&Type::Pointer(0))?[0]);
        // The reader gives no type to a constant callee.
        let pointer = match function.constant(callee).map(|it| &it.kind) {
            Some(ConstantKind::Undef | ConstantKind::Poison) => vec![ty.poison()],
            Some(ConstantKind::Zero) => vec![ty.zero()],
            _ => self.operand(callee)?,
        };
        let pointer = self.well_defined(&pointer, "calls poison or `undef`").remove(0);
        if !self.side.has("null_pointer_is_valid") {
            self.require(terms::test_number(Pred::Ne, pointer.address(), 0), "calls null");
        }
        Ok(pointer)
    }
}
