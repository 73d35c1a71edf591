//! Which accesses the target may make, whatever they read or write.
//!
//! It may write only bytes that the source writes, since any other may be constant, or be in use by
//! another thread. Under promises that are not modelled, it may make only accesses that the source makes.

use super::state::Change;
use super::{Goal, Implication, Symbolic};
use crate::llvm::ir::{Type, ValueId};
use crate::llvm::refine::annotations::{self, Annotation};
use crate::llvm::refine::value::{Scalar, Value};
use crate::llvm::refine::world::{Access, Data};
use crate::llvm::refine::{Modelled, Role, terms};
use crate::prove::bits::Term;

/// An access. That of `memcpy` and its kin has no type.
pub struct Made {
    reached: Term,
    after: Term,
    pointer: Scalar,
    ty: Option<Type>,
    /// What else makes it the access that it is: the value that is stored, or the number of bytes.
    operands: Value,
    is_write: bool,
    annotations: Vec<Annotation>,
}

impl Symbolic<'_> {
    fn made(&self, pointer: &Scalar, operands: Value, is_write: bool) -> Made {
        let (reached, after) = (self.reached.clone(), self.state.last_event.clone());
        Made {
            reached,
            after,
            pointer: pointer.clone(),
            ty: None,
            operands,
            is_write,
            annotations: Vec::new(),
        }
    }

    pub(super) fn note_access(&mut self, at: ValueId, access: &Access, stored: Option<&[Scalar]>) {
        let made = self.made(&access.pointer, stored.unwrap_or_default().into(), stored.is_some());
        self.note(
            at,
            Made { ty: Some(access.ty.clone()), annotations: access.annotations.clone(), ..made },
        );
    }

    pub(super) fn note_transfer(
        &mut self,
        at: ValueId,
        pointer: &Scalar,
        size: &Term,
        data: &Data,
    ) {
        let mut operands = vec![size.clone().into()];
        match data {
            Data::Copy(from) => self.note(at, self.made(from, operands.clone(), false)),
            Data::Fill(byte) => operands.push(byte.clone()),
            Data::Bytes(_) | Data::Blank => {}
        }
        self.note(at, self.made(pointer, operands, true));
    }

    fn note(&mut self, at: ValueId, made: Made) {
        let is_private = self.is_private(&made.pointer.object());
        if self.role == Role::Source {
            self.accesses.push(made);
        } else if self.has_opaque_promises && !is_private || !made.annotations.is_empty() {
            self.demand_same_access(at, &made);
        }
    }

    fn demand_same_access(&mut self, at: ValueId, new: &Made) {
        let is_it = |old: &Made| {
            let is_alike = (&old.ty, old.is_write) == (&new.ty, new.is_write)
                && old.operands.iter().map(Scalar::ty).eq(new.operands.iter().map(Scalar::ty))
                && annotations::compare(&old.annotations, &new.annotations).is_ok();
            if !is_alike || self.has_free_choices(&old.operands) {
                return Term::bool(false);
            }
            let is_then = match new.annotations.is_empty() {
                true => Term::bool(true),
                false => terms::equal(&old.after, &new.after),
            };
            let operands = old.operands.iter().zip(&new.operands);
            let same = operands.map(|(a, b)| {
                terms::and(&terms::same(&a.bits, &b.bits), &terms::equal(&a.object(), &b.object()))
            });
            terms::all(
                [self.same_place(&old.pointer, &new.pointer), is_then, old.reached.clone()]
                    .into_iter()
                    .chain(same),
            )
        };
        let cases: Vec<Term> = self.accesses.iter().map(is_it).collect();
        if cases.iter().any(|case| terms::is_part_of(case, &self.reached)) {
            return;
        }
        let promise = new.annotations.first().map(|it| format!("`{}`", it.name()));
        let promise = promise.unwrap_or_else(|| "an attribute of the function".into());
        let verb = if new.is_write { "store" } else { "load" };
        let doubt =
            format!("{promise} is not modelled, and the source may not {verb} the same under it");
        self.demand(at, terms::any(cases), doubt);
    }

    /// Demands of the target's last write that the source writes its bytes before the next event.
    pub(super) fn note_write(&mut self, at: ValueId) -> Modelled<()> {
        let Change::Written(new) = &*self.versions[self.state.memory.0].change.clone() else {
            return Ok(());
        };
        if self.role == Role::Source || self.is_private(&new.pointer.object()) {
            return Ok(());
        }
        let mut parts = Vec::new();
        for (is_inside, place) in self.places_in(new) {
            self.steps
                .spend(self.source_versions)
                .map_err(|why| format!("memory was not compared, as {why}"))?;
            let is_written = self.versions[..self.source_versions].iter().filter_map(|version| {
                let Change::Written(old) = &*version.change else { return None };
                let is_then = terms::equal(&version.event, &self.state.last_event);
                (old.size.is_some() && terms::truth(&is_then) != Some(false)).then(|| {
                    terms::all([
                        self.covers(old, &place, new.escaped),
                        is_then,
                        old.reached.clone(),
                    ])
                })
            });
            let part = Implication {
                premise: terms::and(&self.reached, &is_inside),
                claim: terms::any(is_written),
            };
            parts.push(part);
        }
        self.goals.push(Goal { at, parts, doubt: "the source may not write these bytes".into() });
        Ok(())
    }
}
