//! What a load reads. It looks back past the stores that surely miss it.

use rustc_hash::FxHashMap;

use super::{Contents, Memory, Read, State, Symbolic, equal, object_of};
use crate::llvm::ir::ValueId;
use crate::llvm::refine::machine::{Access, World};
use crate::llvm::refine::value::{self, Scalar, Value};
use crate::llvm::refine::{Role, annotations, terms};
use crate::prove::bits::{BinOp, Term};

/// The condition that two pointers are based on one object, and have one address.
fn same_place(a: &Scalar, b: &Scalar) -> Term {
    let (a_parts, b_parts) = (a.base_and_offset(), b.base_and_offset());
    let same_address = match a_parts.0 == b_parts.0 {
        true => Term::bool(a_parts.1 == b_parts.1),
        false => terms::same(a.address(), b.address()),
    };
    terms::and(&equal(&object_of(a), &object_of(b)), &same_address)
}

fn are_apart(a: &Access, b: &Access) -> bool {
    let ((a_base, a_at), (b_base, b_at)) =
        (a.pointer.base_and_offset(), b.pointer.base_and_offset());
    let is_past = |from: &Term, to: &Term, bytes: u64| {
        let distance = terms::binary(BinOp::Sub, to, from).as_constant();
        distance.and_then(|it| it.to_u64()).is_some_and(|distance| distance >= bytes)
    };
    terms::truth(&equal(&object_of(&a.pointer), &object_of(&b.pointer))) == Some(false)
        || a_base == b_base && is_past(&a_at, &b_at, a.bytes) && is_past(&b_at, &a_at, b.bytes)
}

impl Symbolic<'_> {
    /// A value that depends only on `kind`, the last event and the place.
    pub(super) fn read(
        &mut self,
        kind: String,
        after: Term,
        pointer: &Scalar,
        fresh: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let mut cases = Vec::new();
        for read in self.reads.get(&kind).into_iter().flatten() {
            let is_it =
                terms::and(&equal(&read.after, &after), &same_place(&read.pointer, pointer));
            let is_likely =
                self.role == Role::Target && object_of(&read.pointer) == object_of(pointer);
            match terms::truth(&is_it) {
                Some(false) => {}
                Some(true) => return read.value.clone(),
                None if is_likely && self.is_evident(&Term::bool(true), &is_it) => {
                    return read.value.clone();
                }
                None => cases.push((is_it, read.fresh.clone())),
            }
        }
        let fresh = fresh(self);
        cases.push((Term::bool(true), fresh.clone()));
        let value = value::merge(cases);
        let read = Read { after, pointer: pointer.clone(), fresh, value: value.clone() };
        self.reads.entry(kind).or_default().push(read);
        value
    }

    pub(super) fn contents(
        &mut self,
        mut state: State,
        load: &Access,
        known: &mut FxHashMap<State, Value>,
    ) -> Value {
        while let Contents::Stored { before, access, value } = &self.states[state.0].contents {
            if access.ty == load.ty
                && terms::truth(&same_place(&access.pointer, &load.pointer)) == Some(true)
            {
                return value.clone();
            } else if !are_apart(access, load) {
                break;
            }
            state = *before;
        }
        if let Some(value) = known.get(&state) {
            return value.clone();
        }
        self.reads_after_event |= self.role == Role::Target && state != State::ENTRY;
        let value = match &self.states[state.0] {
            Memory { contents: Contents::Joined { condition, yes, no }, .. } => {
                let (condition, arms) = (condition.clone(), [*yes, *no]);
                let [yes, no] = arms.map(|arm| self.contents(arm, load, known));
                value::choose(&condition, &yes, &no)
            }
            memory => {
                self.read(load.ty.to_string(), memory.last_event.clone(), &load.pointer, |world| {
                    load.shape.iter().map(|&ty| world.input(ty, true, false).scalar).collect()
                })
            }
        };
        known.insert(state, value.clone());
        value
    }

    /// Under promises that are not modelled, the target may load only what the source does.
    pub(super) fn demand_same_load(&mut self, at: ValueId, load: &Access) {
        let is_it = |(reached, after, own): &(Term, Term, Access)| {
            let is_alike = own.ty == load.ty
                && annotations::compare(&own.annotations, &load.annotations).is_ok();
            let is_then = match load.annotations.is_empty() {
                true => Term::bool(true),
                false => equal(after, &self.last_event()),
            };
            terms::all([
                Term::bool(is_alike),
                same_place(&own.pointer, &load.pointer),
                is_then,
                reached.clone(),
            ])
        };
        let promise = load.annotations.first().map(|it| format!("`{}`", it.name()));
        let promise = promise.unwrap_or_else(|| "an attribute of the function".into());
        let doubt =
            format!("{promise} is not modelled, and the source may not load the same under it");
        self.demand(at, terms::any(self.loads.iter().map(is_it)), doubt);
    }
}
