//! Allocated objects: where they lie, which pointers may be based on them, and whether they are live.
//!
//! The source is free to put a local object wherever the target puts its counterpart, so the two share
//! their variables. A pointer of unknown origin can be based on a local object only after it has escaped.

use super::Symbolic;
use super::events::EVENT_WIDTH;
use super::reads::Subject;
use super::state::Locals;
use crate::llvm::ir::{Opcode, ValueId, name};
use crate::llvm::refine::choices::Input;
use crate::llvm::refine::machine::is_aligned;
use crate::llvm::refine::value::{OBJECT_WIDTH, Provenance, Scalar, ScalarType};
use crate::llvm::refine::world::{Data, Insight, Object, ObjectKind, World};
use crate::llvm::refine::{Modelled, Role, Side, terms, unmodelled};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Pred, Term};

/// The number of the first local object. Globals are numbered from one.
const FIRST_LOCAL: u64 = 1 << (OBJECT_WIDTH - 1);
const OBJECTS_APART: Cap = Cap::new(8, "objects whose addresses are known to differ");
const GLOBALS: Cap = Cap::new(FIRST_LOCAL as usize - 2, "globals in one pair");

pub struct Local {
    pub pointer: Scalar,
    /// Whether both sides have it.
    pub is_shared: bool,
    /// For each side, whether its births and deaths are events.
    pub is_ordered: [bool; 2],
    pub object: Object,
    role: Role,
    reached: Term,
}

/// Whether an object of the target may be taken for one of the source.
fn may_correspond(old: &Object, new: &Object) -> bool {
    let is_alike = match (old.kind, new.kind) {
        (ObjectKind::Heap { .. }, ObjectKind::Heap { .. }) => true,
        (old, new) => old == new,
    };
    is_alike && old.size == new.size && old.align <= new.align
}

impl Symbolic<'_> {
    pub(super) fn local_index(&self, object: &Term) -> Option<usize> {
        usize::try_from(terms::as_number(object)?.checked_sub(FIRST_LOCAL)?).ok()
    }

    pub(super) fn is_on_heap(&self, local: usize) -> bool {
        matches!(self.locals[local].object.kind, ObjectKind::Heap { .. })
    }

    /// The escaped objects that outlast the function.
    pub(super) fn escaped_heap(&self) -> Locals {
        let mut heap = Locals::default();
        let escaped =
            (0..self.locals.len()).filter(|&it| self.state.escaped.has(it) && self.is_on_heap(it));
        escaped.for_each(|local| heap.add(local));
        heap
    }

    /// Whether it is surely a local object that has not escaped, or none at all.
    pub(super) fn is_private(&self, object: &Term) -> bool {
        let is_private = terms::on_each_case(object, &mut |object| {
            let is_kept =
                self.local_index(object).is_some_and(|local| !self.state.escaped.has(local));
            Term::bool(is_kept || terms::as_number(object) == Some(0))
        });
        terms::truth(&is_private) == Some(true)
    }

    pub(super) fn escape(&mut self, pointer: &Scalar) {
        let mut escaped = self.state.escaped;
        terms::on_each_case(&pointer.object(), &mut |object| {
            self.local_index(object).into_iter().for_each(|local| escaped.add(local));
            Term::bool(true)
        });
        self.state.escaped = escaped;
    }

    /// For each of the two, `escaped` has the local objects that it may be, if its origin is not known.
    pub(super) fn same_objects(&self, objects: [&Term; 2], escaped: [Locals; 2]) -> Term {
        if objects[0] == objects[1] {
            return Term::bool(true);
        }
        let excludes = |unknown: &Term, escaped: Locals, other: &Term| {
            let is_out_of_reach =
                |local| !escaped.has(local) || self.older_than_locals.contains(unknown);
            unknown.as_constant().is_none() && self.local_index(other).is_some_and(is_out_of_reach)
        };
        terms::on_each_case(objects[0], &mut |a| {
            terms::on_each_case(objects[1], &mut |b| {
                if excludes(a, escaped[0], b) || excludes(b, escaped[1], a) {
                    Term::bool(false)
                } else if a.as_variable() < b.as_variable() {
                    terms::equal(b, a)
                } else {
                    terms::equal(a, b)
                }
            })
        })
    }

    /// A new object with this number. It exists only where `exists` holds.
    fn lay_out(&mut self, number: u64, object: &Object, exists: &Term) -> Scalar {
        let width = object.size.width();
        let start = self.choices.variable(width, false);
        let least = Scalar::from(start.clone()).moved(&object.size).bits;
        let end = match object.kind {
            ObjectKind::Global(global) if global.may_be_larger => {
                self.choices.variable(width, false)
            }
            _ => least.clone(),
        };
        let is_placed = terms::all([
            terms::or(&Term::bool(self.allows_null()), &terms::test_number(Pred::Ne, &start, 0)),
            terms::test(Pred::Ule, &start, &least),
            terms::test(Pred::Ule, &least, &end),
            is_aligned(&start, object.align),
        ]);
        self.assume(terms::implies(exists, &is_placed));
        let is_alone = match object.kind {
            ObjectKind::Global(global) => !global.may_share_address,
            ObjectKind::Stack { has_markers, .. } => !has_markers,
            ObjectKind::Heap { .. } => false,
        };
        if is_alone && terms::as_number(&object.size).is_some_and(|size| size > 0) {
            self.keep_apart([start.clone(), least]);
        }
        let object = Term::int(OBJECT_WIDTH, number.into());
        Scalar { bits: start.clone(), provenance: Some(Provenance { object, start, end }) }
    }

    /// Assumes that a range of addresses overlaps none of the earlier ones, if that can matter.
    fn keep_apart(&mut self, range: [Term; 2]) {
        let compares_pointers = |side: &&Side<'_>| {
            let function = side.view.function;
            let mut compares =
                function.instructions().filter(|&id| function[id].opcode == Opcode::ICmp);
            compares.any(|id| {
                let is_pointer = |&it: &ValueId| function.ty(it).scalar().address_space().is_some();
                function.operands(id).iter().all(|it| is_pointer(it) && !function.is_null(*it))
            })
        };
        if OBJECTS_APART.admits(self.apart.len() + 1) && self.sides.iter().any(compares_pointers) {
            for other in self.apart.clone() {
                let is_before = |a: &[Term; 2], b: &[Term; 2]| terms::test(Pred::Ule, &a[1], &b[0]);
                self.assume(terms::or(&is_before(&range, &other), &is_before(&other, &range)));
            }
            self.apart.push(range);
        }
    }

    pub(super) fn place(&mut self, at: ValueId, object: Object) -> Modelled<Scalar> {
        let data = match object.kind {
            ObjectKind::Global(_) => return self.global(object),
            ObjectKind::Heap { is_zeroed: true } => Data::Fill(Term::int(8, 0).into()),
            _ => Data::Blank,
        };
        let starts_dead = matches!(object.kind, ObjectKind::Stack { starts_dead: true, .. });
        let index = match self.counterpart(&object) {
            Some(index) => self.share(at, index, &object),
            None => self.new_local(object)?,
        };
        self.locals[index].is_ordered[self.role as usize] = self.is_ordered(at);
        // The `alloca`s that come before all events are born together.
        let is_late = !starts_dead && terms::as_number(&self.state.last_event) != Some(0);
        if self.is_on_heap(index) || is_late {
            self.order_lifetime(at, index, true)?;
        }
        let pointer = self.locals[index].pointer.clone();
        if self.insight >= Insight::Bytes {
            self.state
                .set_live(index, Term::bool(!starts_dead || self.insight < Insight::Lifetimes));
            self.overwrite(&pointer, None, Some(data))?;
        }
        Ok(pointer)
    }

    fn global(&mut self, object: Object) -> Modelled<Scalar> {
        if !self.globals.contains_key(&object.name) {
            GLOBALS.check(self.globals.len()).map_err(|_| "there are too many globals")?;
            let pointer = self.lay_out(self.globals.len() as u64 + 1, &object, &Term::bool(true));
            self.globals.insert(object.name.clone(), pointer);
        }
        Ok(self.globals[&object.name].clone())
    }

    /// A guess: the source's object of the same name, or else the first one that is left.
    fn counterpart(&self, object: &Object) -> Option<usize> {
        let is_free = |it: &Local| {
            it.role != self.role && !it.is_shared && may_correspond(&it.object, object)
        };
        let is_numbered = name::number(object.name.get(1..)?).is_some();
        let by_name = self
            .locals
            .iter()
            .position(|it| is_free(it) && !is_numbered && it.object.name == object.name);
        by_name.or_else(|| self.locals.iter().position(is_free))
    }

    fn share(&mut self, at: ValueId, index: usize, object: &Object) -> usize {
        self.locals[index].is_shared = true;
        let local = &self.locals[index];
        let (reached, is_aligned) =
            (local.reached.clone(), is_aligned(local.pointer.address(), object.align));
        if object.align > local.object.align {
            self.assume(is_aligned);
        }
        if self.is_on_heap(index) || object.size.as_constant().is_none() {
            self.demand(at, reached, "the source may not allocate this".into());
        }
        index
    }

    fn new_local(&mut self, object: Object) -> Modelled<usize> {
        let is_on_heap = matches!(object.kind, ObjectKind::Heap { .. });
        let is_fixed = !is_on_heap && object.size.as_constant().is_some();
        if self.role == Role::Target && !is_fixed {
            return Err(unmodelled("an allocation that only the target makes"));
        }
        // The heap may be out of memory. If the stack is, the behaviour is undefined.
        let exists = match is_fixed {
            true => Term::bool(true),
            false if is_on_heap => self.choices.variable(1, false),
            false => self.reached.clone(),
        };
        let mut pointer = self.lay_out(
            FIRST_LOCAL + self.locals.len() as u64,
            &object,
            &terms::and(&exists, &terms::is_value(&object.size)),
        );
        if is_on_heap {
            pointer.bits =
                terms::choose(&exists, &pointer.bits, &Term::int(object.size.width(), 0));
            let start =
                pointer.provenance.as_ref().map(|it| terms::test_number(Pred::Ne, &it.start, 0));
            self.assume(terms::any(start));
        }
        let (role, reached) = (self.role, self.reached.clone());
        self.locals.push(Local {
            pointer,
            is_shared: false,
            is_ordered: [false; 2],
            object,
            role,
            reached,
        });
        Ok(self.locals.len() - 1)
    }

    /// Makes the result of a `noalias` call a local object of both sides, since nothing else reaches it.
    pub(super) fn adopt(&mut self, pointer: &mut Scalar) {
        let Some(provenance) = &mut pointer.provenance else { return };
        provenance.object =
            Term::int(OBJECT_WIDTH, (FIRST_LOCAL + self.locals.len() as u64).into());
        let size = terms::binary(BinOp::Sub, &provenance.end, &provenance.start);
        let kind = ObjectKind::Heap { is_zeroed: false };
        let object = Object { name: String::new(), size, align: 1, kind };
        let (pointer, role, reached) = (pointer.clone(), self.role, self.reached.clone());
        self.locals.push(Local {
            pointer,
            is_shared: true,
            is_ordered: [true; 2],
            object,
            role,
            reached,
        });
    }

    /// Which object an integer gives access to depends only on that integer, and on the last event.
    pub(super) fn pointer_from(&mut self, address: &Term) -> Scalar {
        let ty = ScalarType { width: address.width(), is_pointer: true };
        let is_null = terms::as_number(address) == Some(0);
        if is_null && !self.allows_null() || *address == Term::poison(ty.width) {
            return ty.with_bits(address.clone());
        }
        // It may even reach several objects, so nothing follows for the bytes between two accesses.
        self.has_opaque_promises |= !is_null && self.has_opcode(Opcode::IntToPtr);
        let after = if is_null { Term::int(EVENT_WIDTH, 0) } else { self.last_event() };
        let place = self.choices.member(self.role, &[address.clone().into()]).remove(0);
        let fresh = |world: &mut Self| {
            let provenance = Some(world.provenance(ty.width));
            vec![Input { scalar: Scalar { bits: Term::bool(false), provenance }, is_undef: None }]
        };
        self.read(self.role, Subject::Provenance, (&after, &place), fresh)
            .remove(0)
            .with_bits(address.clone())
    }

    fn survives(&mut self, event: &Term, object: &Term) -> Term {
        let provenance = Some(Provenance { object: object.clone(), ..Provenance::none(1) });
        self.read_condition(
            Subject::IsLive,
            (event, &Scalar { bits: Term::bool(false), provenance }),
        )
    }

    /// A load from a dead `alloca` is undefined behaviour, or by the newer reading only poison. So the
    /// target may not make one, and nothing follows if the source does.
    fn is_usable(&self, local: usize) -> Term {
        let is_excused = self.role == Role::Source && !self.is_on_heap(local);
        terms::or(&Term::bool(is_excused), &self.state.is_live(local))
    }

    pub(super) fn liveness(&mut self, object: &Term) -> Term {
        let last_free = self.state.last_free.clone();
        terms::on_each_case(object, &mut |object| match self.local_index(object) {
            Some(local) if self.insight == Insight::Lifetimes => self.is_usable(local),
            Some(local) => match self.locals[local].object.kind {
                ObjectKind::Stack { has_markers: true, .. } => self.survives(&last_free, object),
                _ => Term::bool(true),
            },
            None if object.as_constant().is_some() => {
                Term::bool(terms::as_number(object) != Some(0))
            }
            None => {
                let is_spared = |(index, local): (usize, &Local)| {
                    let is_it = self
                        .same_objects([object, &local.pointer.object()], [self.state.escaped; 2]);
                    terms::implies(&is_it, &self.is_usable(index))
                };
                let is_spared = terms::all(self.locals.iter().enumerate().map(is_spared));
                terms::and(&self.survives(&last_free, object), &is_spared)
            }
        })
    }

    /// After an event that may free them, the heap objects for which `is_reached` holds may be dead.
    pub(super) fn risk_heap(&mut self, is_reached: impl Fn(&Self, &Term) -> Term) {
        for local in 0..self.locals.len() {
            let object = self.locals[local].pointer.object();
            let is_reached =
                if self.is_on_heap(local) { is_reached(self, &object) } else { Term::bool(false) };
            if terms::truth(&is_reached) != Some(false) {
                let survives = self.survives(&self.last_event(), &object);
                let is_live =
                    terms::and(&self.state.is_live(local), &terms::implies(&is_reached, &survives));
                self.state.set_live(local, is_live);
            }
        }
    }

    pub(super) fn mark_lifetime(
        &mut self,
        at: ValueId,
        pointer: &Scalar,
        is_live: bool,
    ) -> Modelled<()> {
        let local = self.local_index(&pointer.object()).ok_or("a lifetime marker has no object")?;
        self.order_lifetime(at, local, is_live)?;
        self.state.set_live(local, Term::bool(is_live));
        self.overwrite(pointer, None, Some(Data::Blank))
    }

    /// Frees null, or a heap object that nothing else knows of. Gives `false` for any other pointer.
    pub(super) fn free_local(&mut self, at: ValueId, pointer: &Scalar) -> Modelled<bool> {
        let is_null = terms::test_number(Pred::Eq, pointer.address(), 0);
        let local = self.local_index(&pointer.object()).filter(|&it| self.is_on_heap(it));
        let (Some(local), Some(object)) = (local, &pointer.provenance) else {
            return Ok(terms::truth(&is_null) == Some(true));
        };
        if self.state.escaped.has(local) {
            return Ok(false);
        }
        let is_start = terms::test(Pred::Eq, pointer.address(), &object.start);
        let was_live = self.state.is_live(local);
        let may_free = terms::or(&is_null, &terms::and(&is_start, &was_live));
        self.require(at, may_free, "frees what is no live allocation");
        self.order_lifetime(at, local, false)?;
        self.state.set_live(local, terms::and(&is_null, &was_live));
        self.repeatable.clear();
        Ok(true)
    }
}
