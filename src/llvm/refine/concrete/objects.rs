//! The objects of a run. Where a local object lies is the function's own choice, so a run stops before
//! anything depends on that.

use super::Concrete;
use crate::llvm::ir::ValueId;
use crate::llvm::refine::annotations;
use crate::llvm::refine::effects::Rights;
use crate::llvm::refine::value::{OBJECT_WIDTH, Provenance, Scalar, ScalarType};
use crate::llvm::refine::world::{GlobalTraits, Object, ObjectKind, World};
use crate::llvm::refine::{Modelled, Role, terms, unmodelled};
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign, Term};

/// Each object starts at a multiple of this.
pub const SPACING: u64 = 1 << 16;
/// An object's number has its index plus one in so many low bits. The bits above them have the position,
/// from one, of the parameter that the pointer is based on.
const INDEX_BITS: u32 = 10;
const OBJECTS: Cap = Cap::new((1 << INDEX_BITS) - 1, "objects in one run");
const PARAMETERS: Cap = Cap::new((1 << (OBJECT_WIDTH - INDEX_BITS)) - 1, "parameters in one run");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Outside,
    /// What a `noalias` parameter points into.
    Exclusive,
    Global(GlobalTraits),
    Stack,
    Heap {
        is_zeroed: bool,
    },
    /// All of memory, for a pointer that is made from an integer. Nothing is accessed through it.
    Unknown,
}

pub struct Placed {
    pub kind: Kind,
    pub size: u64,
    pub is_constant: bool,
    /// Of a stack object, the most that it is sure to be aligned to.
    pub align: u64,
    start: u64,
    /// Of a global, its name and definition.
    name: String,
}

pub fn index_in(object: &Term) -> Option<usize> {
    (terms::as_number(object)? as usize % (1 << INDEX_BITS)).checked_sub(1)
}

impl Placed {
    pub fn is_local(&self) -> bool {
        matches!(self.kind, Kind::Stack | Kind::Heap { .. })
    }
}

impl Concrete<'_> {
    pub(super) fn add_object(
        &mut self,
        kind: Kind,
        size: u64,
        width: u32,
        is_constant: bool,
    ) -> Modelled<usize> {
        if width < 32 || size > SPACING / 2 || !OBJECTS.admits(self.objects.len() + 1) {
            return Err(unmodelled("so large an object, or so many,"));
        }
        let start = (self.objects.len() as u64 + 1) * SPACING;
        self.objects.push(Placed {
            kind,
            size,
            is_constant,
            align: SPACING,
            start,
            name: String::new(),
        });
        Ok(self.objects.len() - 1)
    }

    pub(super) fn pointer_to(&self, index: usize, width: u32) -> Scalar {
        let Placed { start, size, .. } = self.objects[index];
        let [start, end] = [start, start + size].map(|address| Term::int(width, address.into()));
        let object = Term::int(OBJECT_WIDTH, index as i128 + 1);
        Scalar { bits: start.clone(), provenance: Some(Provenance { object, start, end }) }
    }

    pub(super) fn index_of(&self, pointer: &Scalar) -> Option<usize> {
        index_in(&pointer.provenance.as_ref()?.object)
    }

    /// The index of the object in which a byte lies.
    pub fn index_at(&self, address: u64) -> Option<usize> {
        let holds = |it: &Placed| {
            it.kind != Kind::Unknown && (it.start..it.start + it.size).contains(&address)
        };
        let likely = ((address / SPACING) as usize).checked_sub(1);
        likely
            .filter(|&it| self.objects.get(it).is_some_and(holds))
            .or_else(|| self.objects.iter().position(holds))
    }

    /// The argument for the parameter at `position`, marked as that.
    pub fn as_argument(&self, mut scalar: Scalar, position: usize) -> Modelled<Scalar> {
        if let (Some(index), Some(provenance)) = (self.index_of(&scalar), &mut scalar.provenance) {
            PARAMETERS.check(position + 1).map_err(|why| why.to_string())?;
            provenance.object =
                Term::int(OBJECT_WIDTH, (((position + 1) << INDEX_BITS) + index + 1) as i128);
        }
        Ok(scalar)
    }

    /// The position among the header's annotations of the parameter that a pointer is based on.
    fn parameter_of(&self, pointer: &Scalar) -> Option<usize> {
        let position = terms::as_number(&pointer.object())? as usize >> INDEX_BITS;
        (position > 0).then_some(position + 1)
    }

    /// What the header of the running side allows through a pointer.
    pub(super) fn rights_through(&self, pointer: &Scalar, index: usize) -> Rights {
        let (side, object) = (self.side(), &self.objects[index]);
        let allowed = match self.parameter_of(pointer) {
            _ if object.kind == Kind::Stack => Rights::ALL,
            Some(position) => side.effects.arguments & Rights::at(&side.annotations, position),
            None if object.is_local() || object.is_constant && object.kind != Kind::Outside => {
                Rights::ALL
            }
            None => side.effects.other,
        };
        allowed & if object.is_constant { Rights::READ } else { Rights::ALL }
    }

    pub(super) fn is_never_captured(&self, pointer: &Scalar) -> bool {
        self.parameter_of(pointer)
            .is_some_and(|it| annotations::is_never_captured(&self.side().annotations, it))
    }

    /// Fails if the source has promised anything on the capture of this pointer.
    pub(super) fn capture(&self, pointer: &Scalar) -> Modelled<()> {
        let is_limited = |position| {
            ["captures", "nocapture"]
                .iter()
                .any(|word| annotations::has(&self.side().annotations, position, word))
        };
        match self.role == Role::Source && self.parameter_of(pointer).is_some_and(is_limited) {
            true => Err(unmodelled("`captures`")),
            false => Ok(()),
        }
    }

    /// Whether the pointer might have another address in another run with the same inputs.
    pub fn is_placed_freely(&self, pointer: &Scalar) -> bool {
        let is_free = terms::on_each_case(&pointer.object(), &mut |object| {
            Term::bool(index_in(object).is_some_and(|index| match self.objects[index].kind {
                Kind::Global(global) => global.may_share_address,
                _ => self.objects[index].is_local(),
            }))
        });
        terms::truth(&is_free) != Some(false)
    }

    pub(super) fn refuse_unsure_compare(
        &mut self,
        pred: Pred,
        pointers: [&Scalar; 2],
    ) -> Modelled<()> {
        let [a, b] = pointers;
        if a.object() != b.object() {
            self.capture(a).and(self.capture(b))?;
        }
        let is_inside = |it: &Scalar| match self.index_of(it) {
            Some(index) => {
                !self.record.dead.contains(&index) && it.room().is_some_and(|room| room > 0)
            }
            None => terms::as_number(&it.bits) == Some(0),
        };
        let is_global = |it: &Scalar| {
            self.index_of(it).is_some_and(|it| matches!(self.objects[it].kind, Kind::Global(_)))
        };
        let is_sure = match pred.sign() {
            _ if !pointers.iter().any(|it| self.is_placed_freely(it)) => true,
            Some(Sign::Signed) => false,
            _ if self.index_of(a) == self.index_of(b) => {
                pointers.iter().all(|it| it.room().is_some())
            }
            Some(Sign::Unsigned) => false,
            None => pointers.into_iter().all(is_inside) && !pointers.into_iter().all(is_global),
        };
        if is_sure { Ok(()) } else { Err(unmodelled("the address of a local object")) }
    }

    pub(super) fn place(&mut self, object: Object) -> Modelled<Scalar> {
        let size = terms::as_number(&object.size)
            .ok_or_else(|| unmodelled("a size that depends on a choice"))?;
        let width = object.size.width();
        if self.has_stopped() {
            return Ok(ScalarType { width, is_pointer: true }.poison());
        } else if object.align > SPACING {
            return Err(unmodelled("so great an alignment"));
        }
        let index = match object.kind {
            ObjectKind::Global(global) => self.place_global(object, global, size)?,
            ObjectKind::Stack { starts_dead, .. } => {
                let index = self.add_object(Kind::Stack, size, width, false)?;
                self.objects[index].align = object.align;
                self.record.dead.extend(starts_dead.then_some(index));
                index
            }
            ObjectKind::Heap { .. }
                if !self.side().effects.inaccessible.writes && self.role == Role::Source =>
            {
                return Err(unmodelled("an allocation under `memory`"));
            }
            ObjectKind::Heap { is_zeroed } => {
                self.add_object(Kind::Heap { is_zeroed }, size, width, false)?
            }
        };
        Ok(self.pointer_to(index, width))
    }

    fn place_global(&mut self, object: Object, global: GlobalTraits, size: u64) -> Modelled<usize> {
        if let Some(known) = self.objects.iter().position(|it| it.name == object.name) {
            return Ok(known);
        }
        let name = object.name.split(' ').next().unwrap_or_default();
        if self.surroundings.iter().any(|it| it.0 == name) {
            return Err(format!("`{name}` is not defined alike on the two sides"));
        }
        if global.is_internal && !global.is_constant && self.setting.calls_leaf {
            return Err(unmodelled("which globals a `nocallback` callee can reach"));
        }
        // An object of no size may lie anywhere, and one that is only declared may have any size.
        let size = if size == 0 && global.may_be_larger { SPACING / 2 } else { size };
        let global =
            GlobalTraits { may_share_address: global.may_share_address || size == 0, ..global };
        let index =
            self.add_object(Kind::Global(global), size, object.size.width(), global.is_constant)?;
        self.surroundings.push((name.into(), vec![self.pointer_to(index, object.size.width())]));
        self.objects[index].name = object.name;
        Ok(index)
    }

    pub(super) fn pointer_from(&mut self, address: &Term) -> Scalar {
        let (width, is_null) = (address.width(), terms::as_number(address) == Some(0));
        if is_null && !self.source().has("null_pointer_is_valid") {
            return ScalarType { width, is_pointer: true }.zero();
        }
        let (kind, size) =
            if is_null { (Kind::Outside, SPACING / 2) } else { (Kind::Unknown, u64::MAX) };
        let known = self.objects.iter().position(|it| it.start == 0 && it.kind == kind);
        let index = known.or_else(|| {
            let index = self.add_object(kind, 0, width, false).ok()?;
            (self.objects[index].start, self.objects[index].size) = (0, size);
            Some(index)
        });
        // Without an object the source is undefined at an access, and the target may not be said to be.
        let based = index.map(|index| self.pointer_to(index, width).with_bits(address.clone()));
        based.unwrap_or_else(|| {
            self.record.is_unreal = true;
            ScalarType { width, is_pointer: true }.with_bits(address.clone())
        })
    }

    pub(super) fn mark_lifetime(&mut self, pointer: &Scalar, is_live: bool) -> Modelled<()> {
        let index = self.index_of(pointer).ok_or("a lifetime marker has no object")?;
        let Placed { start, size, .. } = self.objects[index];
        self.record.written.retain(|address, _| !(start..start + size).contains(address));
        if is_live {
            self.record.dead.remove(&index);
        } else {
            self.record.dead.insert(index);
        }
        Ok(())
    }

    pub(super) fn free_object(&mut self, at: ValueId, pointer: &Scalar) -> Modelled<()> {
        if self.has_stopped() || terms::as_number(&pointer.bits) == Some(0) {
            return Ok(());
        }
        let index = self.index_of(pointer).ok_or_else(|| unmodelled("this `free`"))?;
        let object = &self.objects[index];
        let is_ours = matches!(object.kind, Kind::Heap { .. });
        if !is_ours
            && (object.kind != Kind::Outside
                || !self.may_be_freed(index)
                || !self.side().annotations.iter().all(|it| it.is_harmless()))
        {
            return Err(unmodelled("this `free`"));
        }
        let is_whole = pointer.offset_in_object() == Some(0) && !self.record.dead.contains(&index);
        self.require(at, Term::bool(is_whole), "frees what is no live allocation");
        self.record.dead.insert(index);
        Ok(())
    }

    /// Whether no promise of the source's header keeps an object of the caller alive.
    pub(super) fn may_be_freed(&self, index: usize) -> bool {
        let source = self.source();
        let is_kept =
            |it: &annotations::Promises| it.dereferenceable + it.dereferenceable_or_null > 0;
        !self.objects[index].is_constant
            && !annotations::has_anywhere(&source.annotations, "nofree")
            && !source.parameters.iter().any(is_kept)
    }
}
