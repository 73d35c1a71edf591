//! The callees of a run.
//!
//! A callee that may do anything is taken to log each of its calls, so both sides must make them alike.
//! One whose effects are limited anywhere in the pair is *quiet*: it only computes from its arguments.

use rustc_hash::FxHashSet;

use super::Concrete;
use super::objects::Kind;
use crate::llvm::ir::ValueId;
use crate::llvm::refine::annotations::{self, is_listed};
use crate::llvm::refine::call_site::CallSite;
use crate::llvm::refine::effects::Effects;
use crate::llvm::refine::value::Value;
use crate::llvm::refine::world::Call;
use crate::llvm::refine::{Modelled, Role, Side, terms, unmodelled};

/// LLVM knows what library functions do, so they are not free to do anything.
const LIBRARY_NAMES: &str = "_exit _Exit exit quick_exit pthread_exit abort _setjmp _longjmp longjmp \
    siglongjmp bcmp bcopy bzero malloc calloc valloc pvalloc aligned_alloc free abs labs llabs isdigit \
    isascii toascii getenv qsort";

/// These begin the names of whole families of such functions.
const LIBRARY_STEMS: &str = "__ _Zn _Zd _ZSt _IO_ llvm. str stp mem wcs wmem realloc free_ vec_ posix_ \
    ato ffs fls put getc gets print sprint snprint iprint siprint fiprint vprint vsprint vsnprint \
    vfprint fprint fput fget fwrite fread scan sscan fscan cxa hton ntoh";

fn is_of_library(name: &str) -> bool {
    is_listed(LIBRARY_NAMES, name) || LIBRARY_STEMS.split(' ').any(|stem| name.starts_with(stem))
}

/// What a callee does on one call, on both sides.
#[derive(Clone)]
pub struct Behaviour {
    result: Outcome,
    deed: Deed,
    may_exit: bool,
}

#[derive(Clone)]
enum Outcome {
    Value(Value),
    /// The pointer that was captured as the one with this index.
    Captured(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Deed {
    Nothing,
    RewritesMemory,
    /// Frees the object with this index.
    Frees(usize),
    Exits,
}

/// The name under which a call is known to be quiet. All indirect calls have the same.
fn callee_name(site: &CallSite) -> &str {
    site.callee.as_deref().unwrap_or("a pointer")
}

pub fn quiet_callees(sides: [&Side<'_>; 2]) -> FxHashSet<String> {
    let is_limited = sides[0].effects != Effects::ALL;
    let sites = sides.iter().flat_map(|side| side.calls().filter_map(|id| side.call_site(id).ok()));
    let quiet = sites.filter(|site| is_limited || site.effects != Effects::ALL);
    quiet.map(|site| callee_name(&site).into()).collect()
}

/// Those whose headers differ between the two modules. LLVM may know more of them than is known here.
pub fn redeclared_callees([source, target]: [&Side<'_>; 2]) -> FxHashSet<String> {
    let header = |side: &Side<'_>, name: &str| {
        let module = &side.view.module;
        annotations::of_header(module, annotations::definition(module, name).ok()?).ok()
    };
    let called: FxHashSet<_> =
        target.calls().filter_map(|id| target.view.function.callee(id)).collect();
    let differs =
        |name: &&str| header(source, name).is_some_and(|old| Some(old) != header(target, name));
    called.into_iter().filter(differs).map(String::from).collect()
}

impl Concrete<'_> {
    fn refuse_unreal(&self, call: &Call<'_>) -> Modelled<()> {
        let (site, name) = (call.site, callee_name(call.site));
        self.refuse_unkept(&site.annotations)?;

        // The functions of the mathematics library have no stem in common.
        let is_known = site.has_floats || site.callee.is_some() && is_of_library(&name[1..]);
        let is_pointed_to = |index: usize| self.objects[index].kind == Kind::Outside;
        let is_ours =
            call.address.as_ref().is_some_and(|it| !self.index_of(it).is_some_and(is_pointed_to));
        // No `speculatable` callee breaks the promises of its own header.
        let is_bound = site.has("speculatable") || self.setting.redeclared_callees.contains(name);
        if site.is_defined || is_ours || is_bound || is_known && !site.never_returns {
            return Err(unmodelled(format_args!("what `{name}` does")));
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            for pointer in argument {
                if site.is_tail()
                    && self.index_of(pointer).is_some_and(|it| self.objects[it].kind == Kind::Stack)
                {
                    return Err(unmodelled("`tail`"));
                } else if site.may_capture(index) {
                    self.capture(pointer)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn make_call(&mut self, at: ValueId, call: &Call<'_>) -> Modelled<Value> {
        let poison = || Ok(call.result.iter().map(|ty| ty.poison()).collect());
        if self.has_stopped() {
            return poison();
        }
        self.refuse_unreal(call)?;
        let (site, name) = (call.site, callee_name(call.site));
        let label = format!("{name} {}", site.signature);
        let key = (self.record.observed.len(), label.clone());
        let is_quiet = self.setting.quiet_callees.contains(name);
        if is_quiet && !site.never_returns && !self.behaviours.contains_key(&key) {
            return self.quiet_result(at, label, call);
        }
        let pointers = call
            .arguments
            .iter()
            .enumerate()
            .filter(|it| site.may_capture(it.0) && !site.is_tail());
        self.record
            .captured
            .extend(pointers.flat_map(|it| it.1).filter(|it| it.provenance.is_some()).cloned());
        if !self.behaviours.contains_key(&key) {
            let behaviour = self.draw_behaviour(at, call)?;
            self.behaviours.insert(key.clone(), behaviour);
        }
        let arguments = [&call.arguments[..], &[call.address.iter().cloned().collect()]].concat();
        self.observe(at, label, &arguments, !is_quiet);
        let Behaviour { result, deed, .. } = self.behaviours[&key].clone();
        match deed {
            Deed::Nothing => {}
            Deed::RewritesMemory => self.rewrite_memory(),
            Deed::Frees(index) => _ = self.record.dead.insert(index),
            Deed::Exits => self.record.has_exited = true,
        }
        match result {
            Outcome::Value(value) => Ok(value),
            Outcome::Captured(index) => Ok(vec![
                self.record.captured.get(index).ok_or("a pointer was not captured")?.clone(),
            ]),
        }
    }

    fn quiet_result(&mut self, at: ValueId, label: String, call: &Call<'_>) -> Modelled<Value> {
        let scalars = call.arguments.iter().flatten().chain(&call.address);
        if call.result.is_empty() {
            return Ok(Vec::new());
        } else if scalars.clone().any(|it| it.bits.as_constant().is_none()) {
            return Err(unmodelled("what a callee makes of poison or `undef`"));
        }
        // A callee may be unable to tell a pointer from another one to the same bytes.
        let numbers = call.arguments.iter().flatten().filter(|it| it.provenance.is_none());
        let key = (label, numbers.chain(&call.address).map(|it| it.bits.clone()).collect());
        if !self.quiet_results.contains_key(&key) {
            let result = self.draw_result(at, &call.result);
            let name =
                format!("result {} of {}", self.quiet_results.len() + 1, callee_name(call.site));
            self.surroundings.push((name, result.clone()));
            self.quiet_results.insert(key.clone(), result);
        }
        Ok(self.quiet_results[&key].clone())
    }

    fn draw_behaviour(&mut self, at: ValueId, call: &Call<'_>) -> Modelled<Behaviour> {
        let (site, source) = (call.site, self.source());
        let may_exit = !site.has("willreturn") && !source.has("willreturn");
        // A call that only the target makes is a difference already.
        if site.never_returns || self.role == Role::Target {
            let is_real = self.role == Role::Target
                || may_exit && (site.effects.anywhere().writes || !source.has("mustprogress"));
            let result = Outcome::Value(call.result.iter().map(|ty| ty.poison()).collect());
            return is_real
                .then_some(Behaviour { result, deed: Deed::Exits, may_exit })
                .ok_or_else(|| unmodelled("`willreturn`"));
        }
        let is_plain =
            site.annotations.iter().chain(&source.annotations).all(|it| it.is_harmless());
        let freeable =
            call.arguments.iter().flatten().filter_map(|it| self.index_of(it)).find(|&index| {
                self.objects[index].kind == Kind::Outside
                    && self.may_be_freed(index)
                    && !annotations::has_anywhere(&site.annotations, "nofree")
            });
        let deed = match (self.happens(self.temper.meddling), self.random.u8(..4), freeable) {
            (false, ..) => Deed::Nothing,
            (_, 0, _) if may_exit => Deed::Exits,
            (_, 1, Some(index)) if is_plain => Deed::Frees(index),
            _ if is_plain => Deed::RewritesMemory,
            _ => Deed::Nothing,
        };
        let captured = self.record.captured.len();
        let gives_pointer =
            matches!(call.result[..], [ty] if ty.is_pointer) && is_plain && captured > 0;
        let name = format!("call {}, of {}", self.record.observed.len() + 1, callee_name(site));
        let result = if gives_pointer && self.happens(4) {
            let index = self.random.usize(..captured);
            self.surroundings.push((name, vec![self.record.captured[index].clone()]));
            Outcome::Captured(index)
        } else {
            let value = self.draw_result(at, &call.result);
            self.surroundings.extend(
                (!value.is_empty() && site.returned().is_none()).then(|| (name, value.clone())),
            );
            Outcome::Value(value)
        };
        Ok(Behaviour { result, deed, may_exit })
    }

    /// Lets the last callee of the current run that may end the program do so, which spares both sides all
    /// that comes after it. Gives `false` if there is none.
    pub fn exit_earlier(&mut self) -> bool {
        let mut keys =
            self.record.observed.iter().enumerate().map(|(index, it)| (index, it.label.clone()));
        let last = keys.rfind(|key| {
            self.behaviours.get(key).is_some_and(|it| it.may_exit && it.deed != Deed::Exits)
        });
        last.and_then(|key| self.behaviours.get_mut(&key)).map(|it| it.deed = Deed::Exits).is_some()
    }

    /// What the callees of a run have done other than return, each with the name of its call.
    pub fn deeds(&self, observed: &[super::Observation]) -> Vec<(String, String)> {
        let deed = |(index, it): (usize, &super::Observation)| {
            let deed = match self.behaviours.get(&(index, it.label.clone()))?.deed {
                Deed::Nothing => return None,
                Deed::RewritesMemory => "rewrites memory".into(),
                Deed::Frees(index) => {
                    format!("frees {:#x}", terms::as_number(&self.pointer_to(index, 64).bits)?)
                }
                Deed::Exits => "does not return".into(),
            };
            Some((format!("callee of call {}", index + 1), deed))
        };
        observed.iter().enumerate().filter_map(deed).collect()
    }
}
