//! The memory that an event can see, and the goals that the target's refines the source's there.
//!
//! Both sides take the footprint of the source's event, since a callee that leaves it makes the source
//! undefined. So a byte can differ only if one side has written it since an event last saw it.

use std::rc::Rc;

use super::bytewise::Probe;
use super::events::refinement;
use super::objects::Local;
use super::reads::Subject;
use super::state::{Change, Locals, State, VersionId, Write};
use super::{Goal, Implication, Symbolic};
use crate::llvm::ir::ValueId;
use crate::llvm::refine::value::Scalar;
use crate::llvm::refine::world::World;
use crate::llvm::refine::{Modelled, Role, terms};
use crate::prove::bits::{BinOp, Flags, Op, Pred, Term};

/// A write of at most so many bytes is compared at each of them, and any other at an unknown offset.
const BYTES_COMPARED_APART: u64 = 32;

/// A set of objects.
#[derive(Clone, Default)]
pub struct Reach {
    /// All objects that the function has not made itself.
    pub has_outside: bool,
    pub locals: Locals,
    /// The objects of some pointers.
    pub objects: Vec<Term>,
}

#[derive(Clone, Default)]
pub struct Footprint {
    pub reads: Reach,
    pub writes: Reach,
    /// The local objects that those pointers may be in, if their origin is not known.
    pub escaped: Locals,
}

impl Reach {
    pub fn everything() -> Self {
        Self { has_outside: true, locals: Locals::ALL, objects: Vec::new() }
    }
}

impl Symbolic<'_> {
    /// `escaped` is for the pointers of `reach`, and then for that of `object`.
    pub(super) fn reaches(&self, reach: &Reach, object: &Term, escaped: [Locals; 2]) -> Term {
        let is_listed = terms::on_each_case(object, &mut |object| match self.local_index(object) {
            Some(local) => Term::bool(reach.locals.has(local)),
            None if reach.has_outside => {
                let others = self.locals.iter().enumerate().filter(|it| !reach.locals.has(it.0));
                let is_other = |it: (usize, &Local)| {
                    self.same_objects([object, &it.1.pointer.object()], [escaped[1]; 2])
                };
                terms::not(&terms::any(others.map(is_other)))
            }
            None => Term::bool(false),
        });
        let is_pointed_to = reach.objects.iter().map(|it| self.same_objects([it, object], escaped));
        terms::any(std::iter::once(is_listed).chain(is_pointed_to))
    }

    /// The condition that an event has left a byte of its own. One that it could also read was the same
    /// on both sides, so it may be taken for rewritten in any case.
    pub(super) fn is_rewritten(
        &mut self,
        footprints: &[(Term, Rc<Footprint>)],
        event: &Term,
        probe: &Probe,
    ) -> Term {
        let object = probe.place.object();
        let [is_read, is_writable] = [false, true].map(|writes| {
            let cases = footprints.iter().map(|(is_it, it)| {
                let reach = if writes { &it.writes } else { &it.reads };
                (is_it, self.reaches(reach, &object, [it.escaped, probe.escaped]))
            });
            let cases: Vec<_> = cases.collect();
            let last = cases[cases.len() - 1].1.clone();
            cases.iter().fold(last, |rest, (is_it, holds)| terms::choose(is_it, holds, &rest))
        });
        if is_read == is_writable
            || terms::truth(&terms::implies(&is_writable, &is_read)) == Some(true)
        {
            return is_writable;
        }
        let is_written = self.read_condition(Subject::IsWritten, (event, &probe.place));
        terms::and(&is_writable, &terms::or(&is_read, &is_written))
    }

    /// Forgets the writes that an event has surely seen, whichever footprint it has.
    pub(super) fn forget_seen(&mut self, footprints: &[(Term, Rc<Footprint>)]) {
        let is_seen = |id: &VersionId| {
            let Change::Written(write) = &*self.versions[id.0].change else { return true };
            footprints.iter().all(|(_, it)| {
                let is_read =
                    self.reaches(&it.reads, &write.pointer.object(), [it.escaped, write.escaped]);
                terms::truth(&is_read) == Some(true)
            })
        };
        self.state.unseen = self.state.unseen.iter().copied().filter(|id| !is_seen(id)).collect();
    }

    /// Places that stand for all the bytes of a write, each with the condition that it is one of them.
    pub(super) fn places_in(&mut self, write: &Write) -> Vec<(Term, Scalar)> {
        let (start, size) = match (&write.size, &write.pointer.provenance) {
            (None, Some(object)) => {
                let start = write.pointer.with_bits(object.start.clone());
                let size = start.room().map(|room| Term::int(object.start.width(), room.into()));
                (
                    start,
                    size.unwrap_or_else(|| terms::binary(BinOp::Sub, &object.end, &object.start)),
                )
            }
            (Some(size), _) => (write.pointer.clone(), size.clone()),
            (None, None) => return Vec::new(),
        };
        match terms::as_number(&size) {
            Some(count @ ..=BYTES_COMPARED_APART) => {
                (0..count).map(|offset| (Term::bool(true), start.after(offset))).collect()
            }
            _ => {
                let offset = self.choices.variable(size.width(), false);
                vec![(terms::test(Pred::Ult, &offset, &size), start.moved(&offset))]
            }
        }
    }

    /// Demands that the target's memory refines `source`'s wherever the footprint reads, if `premise` holds.
    pub(super) fn compare_memory(
        &mut self,
        at: ValueId,
        premise: &Term,
        source: &State,
        footprint: &Footprint,
    ) -> Modelled<()> {
        let mut places: Vec<(Term, Scalar, Locals)> = Vec::new();
        for id in [source.unseen.clone(), self.state.unseen.clone()].concat() {
            let Change::Written(write) = &*self.versions[id.0].change.clone() else { continue };
            let object = write.pointer.object();
            let is_read =
                self.reaches(&footprint.reads, &object, [footprint.escaped, write.escaped]);
            // No callee can be given an object that only one side has.
            let is_alone =
                self.local_index(&object).is_some_and(|local| !self.locals[local].is_shared);
            if terms::truth(&is_read) == Some(false) || is_alone {
                continue;
            }
            for (is_inside, place) in self.places_in(write) {
                let matters = terms::all([write.reached.clone(), is_read.clone(), is_inside]);
                match places.iter_mut().find(|it| it.1 == place && it.2 == write.escaped) {
                    Some(known) => known.0 = terms::or(&known.0, &matters),
                    None => places.push((matters, place, write.escaped)),
                }
            }
        }
        let mut parts = self.compare_lifetimes(premise, source, footprint);
        for (matters, place, escaped) in places {
            let probe = Probe { role: Role::Target, place, escaped, blank: None };
            let new = self.byte_in(self.state.memory, &probe)?;
            // Where the source has written nothing, it can hold what the target does.
            let copy = terms::apply(Op::Freeze, Flags::NONE, 8, &[&new.bits, &Term::int(8, 0)]);
            let blank = Some(new.with_bits(self.unless_blank_is_poison(&copy)));
            let old = self.byte_in(source.memory, &Probe { role: Role::Source, blank, ..probe })?;
            if old != new {
                let premise = terms::and(premise, &matters);
                parts.push(refinement(&premise, [&old, &new], &Term::bool(false)));
            }
        }
        self.goals.push(Goal { at, parts, doubt: "the memory may differ".into() });
        Ok(())
    }

    fn compare_lifetimes(
        &self,
        premise: &Term,
        source: &State,
        footprint: &Footprint,
    ) -> Vec<Implication> {
        let shared = self.locals.iter().enumerate().filter(|it| it.1.is_shared);
        let differing = shared.filter(|it| source.is_live(it.0) != self.state.is_live(it.0));
        let stays_live = |(index, local): (usize, &Local)| {
            let reaches = [&footprint.reads, &footprint.writes]
                .map(|reach| self.reaches(reach, &local.pointer.object(), [footprint.escaped; 2]));
            let premise = terms::all([premise.clone(), terms::any(reaches), source.is_live(index)]);
            Implication { premise, claim: self.state.is_live(index) }
        };
        differing.map(stays_live).collect()
    }
}
