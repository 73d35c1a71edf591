//! Memory as bytes. A byte is what the last write to it has left, and before any write a function of
//! the last event that could reach it.

use rustc_hash::FxHashMap;

use super::Symbolic;
use super::events::EVENT_WIDTH;
use super::reads::Subject;
use super::state::{Change, Locals, VersionId, Write};
use crate::llvm::ir::ValueId;
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::world::{Access, Data, World};
use crate::llvm::refine::{Modelled, Role, bytes, terms, unmodelled};
use crate::prove::Cap;
use crate::prove::bits::{Pred, Term};

const VERSIONS: Cap = Cap::new(500, "changes to memory that is followed byte by byte");

/// One look at one byte.
#[derive(Clone)]
pub struct Probe {
    pub role: Role,
    pub place: Scalar,
    /// The local objects that `place` may be in, if its origin is not known.
    pub escaped: Locals,
    /// What it finds if nothing has been written there. `None` for a new sample.
    pub blank: Option<Scalar>,
}

impl Symbolic<'_> {
    pub(super) fn load_bytes(&mut self, access: &Access) -> Modelled<Value> {
        if !bytes::are_whole_bytes(access.shape.iter().copied()) {
            return Err(unmodelled("a load from a part of a byte"));
        }
        let (role, escaped) = (self.role, self.state.escaped);
        let byte = |offset| {
            let probe = Probe { role, place: access.pointer.after(offset), escaped, blank: None };
            self.byte_in(self.state.memory, &probe)
        };
        let bytes = (0..access.bytes).map(byte).collect::<Modelled<Vec<_>>>()?;
        let bytes = self.choices.resample(role, &bytes);
        let value = self.assemble(&bytes, &access.shape, self.is_big_endian)?;
        Ok(value.into_iter().map(|lane| self.with_provenance(lane)).collect())
    }

    /// A pointer that is loaded from the bytes of an integer is taken for an `inttoptr`.
    fn with_provenance(&mut self, lane: Scalar) -> Scalar {
        let is_integer = lane.has_no_object();
        if lane.provenance.is_none() || terms::truth(&is_integer) == Some(false) {
            return lane;
        }
        let cast = self.pointer_from(&lane.bits);
        Scalar::choose(&is_integer, &cast, &lane)
    }

    pub(super) fn store_bytes(
        &mut self,
        at: ValueId,
        access: &Access,
        value: &[Scalar],
    ) -> Modelled<()> {
        if !bytes::are_whole_bytes(access.shape.iter().copied()) {
            return Err(unmodelled("a store to a part of a byte"));
        }
        // Its bytes would pass for those of an integer.
        let is_bare = |it: &Scalar| {
            let is_elsewhere = terms::test_number(Pred::Ne, &it.bits, 0);
            it.provenance.is_some()
                && !self.is_evident(&it.has_no_object(), &terms::not(&is_elsewhere))
        };
        if value.iter().any(is_bare) {
            return Err(unmodelled("a store of a pointer that is based on no object"));
        }
        self.note_access(at, access, Some(value));
        let size = Term::int(access.pointer.bits.width(), access.bytes.into());
        let data = Data::Bytes(bytes::to_bytes(value, self.is_big_endian)?);
        self.write_bytes(at, &access.pointer, &size, data)
    }

    pub(super) fn write_bytes(
        &mut self,
        at: ValueId,
        pointer: &Scalar,
        size: &Term,
        data: Data,
    ) -> Modelled<()> {
        if let Data::Bytes(bytes) = &data {
            bytes.iter().for_each(|byte| self.escape(byte));
        }
        self.overwrite(pointer, Some(size.clone()), Some(data))?;
        self.note_write(at)
    }

    /// Without a size, it is the whole object that is overwritten.
    pub(super) fn overwrite(
        &mut self,
        pointer: &Scalar,
        size: Option<Term>,
        data: Option<Data>,
    ) -> Modelled<()> {
        VERSIONS.check(self.versions.len()).map_err(|_| "there are too many stores to compare")?;
        let (pointer, reached, escaped) =
            (pointer.clone(), self.reached.clone(), self.state.escaped);
        self.change_memory(Change::Written(Write { pointer, size, data, reached, escaped }));
        self.state.unseen.push(self.state.memory);
        Ok(())
    }

    /// The condition that a write covers a byte.
    pub(super) fn covers(&self, write: &Write, place: &Scalar, escaped: Locals) -> Term {
        let objects = [&write.pointer.object(), &place.object()];
        let same_object = self.same_objects(objects, [write.escaped, escaped]);
        match &write.size {
            Some(size) if terms::truth(&same_object) != Some(false) => terms::and(
                &same_object,
                &terms::test(Pred::Ult, &place.distance_from(&write.pointer), size),
            ),
            _ => same_object,
        }
    }

    pub(super) fn byte_in(&mut self, id: VersionId, probe: &Probe) -> Modelled<Scalar> {
        self.look_back(id, probe, &mut FxHashMap::default())
    }

    fn look_back(
        &mut self,
        id: VersionId,
        probe: &Probe,
        known: &mut FxHashMap<VersionId, Scalar>,
    ) -> Modelled<Scalar> {
        if let Some(byte) = known.get(&id) {
            return Ok(byte.clone());
        }
        self.steps.spend(1).map_err(|why| format!("memory was not compared, as {why}"))?;
        let version = &self.versions[id.0];
        let (before, event, change) =
            (version.before, version.event.clone(), version.change.clone());
        let is_new = match &*change {
            Change::Everything | Change::Stored { .. } => Term::bool(true),
            Change::Written(write) => self.covers(write, &probe.place, probe.escaped),
            Change::Joined { condition, .. } => condition.clone(),
            Change::Reached(footprints) => self.is_rewritten(footprints, &event, probe),
        };
        let new = match &*change {
            _ if terms::truth(&is_new) == Some(false) => None,
            Change::Written(write) => Some(self.written_byte(id, write, probe)?),
            Change::Joined { other, .. } => Some(self.look_back(*other, probe, known)?),
            _ => Some(self.unknown_byte(&event, probe)),
        };
        let byte = match new {
            Some(new) if terms::truth(&is_new) == Some(true) => new,
            Some(new) => Scalar::choose(&is_new, &new, &self.look_back(before, probe, known)?),
            None => self.look_back(before, probe, known)?,
        };
        known.insert(id, byte.clone());
        Ok(byte)
    }

    /// What a write that covers the byte leaves in it.
    fn written_byte(&mut self, id: VersionId, write: &Write, probe: &Probe) -> Modelled<Scalar> {
        let distance = probe.place.distance_from(&write.pointer);
        Ok(match &write.data {
            Some(Data::Bytes(bytes)) => {
                let earlier = (0..).zip(&bytes[..bytes.len() - 1]);
                earlier.fold(bytes[bytes.len() - 1].clone(), |rest, (offset, byte)| {
                    let is_it =
                        super::reads::same_address(&probe.place, &write.pointer.after(offset));
                    Scalar::choose(&is_it, byte, &rest)
                })
            }
            Some(Data::Fill(byte)) => {
                self.choices.resample(probe.role, std::slice::from_ref(byte)).remove(0)
            }
            Some(Data::Copy(from)) => {
                let earlier =
                    Probe { place: from.moved(&distance), escaped: write.escaped, ..probe.clone() };
                self.byte_in(self.versions[id.0].before, &earlier)?
            }
            Some(Data::Blank) => {
                probe.blank.clone().unwrap_or_else(|| self.blank(probe.role, 8).into())
            }
            // No event has a negative number.
            None => self.unknown_byte(&Term::int(EVENT_WIDTH, -2 - id.0 as i128), probe),
        })
    }

    fn unknown_byte(&mut self, event: &Term, probe: &Probe) -> Scalar {
        let fresh = |world: &mut Self| {
            let mut byte = world.input(ScalarType::BYTE, true, true);
            byte.scalar.provenance = Some(world.provenance(probe.place.bits.width()));
            if terms::as_number(event) == Some(0) {
                world.older_than_locals.insert(byte.scalar.object());
            }
            vec![byte]
        };
        self.read(probe.role, Subject::Byte, (event, &probe.place), fresh).remove(0)
    }
}
