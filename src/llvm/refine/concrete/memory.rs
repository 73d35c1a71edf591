//! The bytes of a run.

use std::collections::BTreeMap;

use super::Concrete;
use super::objects::Kind;
use crate::llvm::ir::ValueId;
use crate::llvm::refine::annotations::Annotation;
use crate::llvm::refine::effects::Rights;
use crate::llvm::refine::value::{Scalar, Value};
use crate::llvm::refine::world::{Access, Data, World};
use crate::llvm::refine::{Modelled, Role, bytes, terms, unmodelled};
use crate::prove::Cap;
use crate::prove::bits::Term;

/// What a byte holds that nothing has drawn.
const FILLER: i128 = 90;
const WRITTEN_BYTES: Cap = Cap::new(2048, "bytes that a run writes at once");

#[derive(Clone)]
pub struct Cell {
    pub byte: Scalar,
    /// The bits in the value that it is part of, unless they are whole bytes. The padding of such a value
    /// is not specified, so only the same type may read it.
    pub odd_width: Option<u32>,
    pub written_at: Option<ValueId>,
}

fn odd_width(access: &Access) -> Option<u32> {
    let is_odd = !bytes::are_whole_bytes(access.shape.iter().copied());
    is_odd.then(|| access.shape.iter().map(|ty| ty.width).sum())
}

impl Cell {
    fn of(byte: Scalar) -> Self {
        Self { byte, odd_width: None, written_at: None }
    }
}

impl Concrete<'_> {
    fn is_big_endian(&self) -> bool {
        self.source().view.module.layout().is_some_and(|layout| layout.is_big_endian)
    }

    /// The first address of an access that needs these rights. `None` once the run has stopped.
    fn reach(&mut self, at: ValueId, pointer: &Scalar, needs: Rights) -> Modelled<Option<u64>> {
        if self.has_stopped() {
            return Ok(None);
        }
        let place = terms::as_number(&pointer.bits).zip(self.index_of(pointer));
        let (address, index) =
            place.ok_or_else(|| unmodelled("an address that depends on a choice"))?;
        match self.objects[index].kind {
            Kind::Unknown => return Err(unmodelled("an access through an `inttoptr`")),
            Kind::Global(global) if global.has_fixed_contents && needs.reads => {
                return Err(unmodelled("this part of a constant"));
            }
            _ => {}
        }
        let is_in_time = !needs.writes || !self.record.dead.contains(&index);
        self.require(at, Term::bool(is_in_time), "writes to an `alloca` outside its lifetime");
        let breach = match self.objects[index].is_constant && needs.writes {
            true => "writes to constant memory",
            false => "accesses memory that its attributes put out of reach",
        };
        self.require(at, Term::bool(self.rights_through(pointer, index) & needs == needs), breach);
        Ok((!self.has_stopped()).then_some(address))
    }

    fn reach_for(&mut self, at: ValueId, access: &Access, needs: Rights) -> Modelled<Option<u64>> {
        let Some(address) = self.reach(at, &access.pointer, needs)? else { return Ok(None) };
        if self.index_of(&access.pointer).is_some_and(|it| access.align > self.objects[it].align) {
            return Err(unmodelled("the address of a local object"));
        }
        self.keep_aliasing(address..address + access.bytes, &access.annotations)?;
        Ok(Some(address))
    }

    /// The source's aliasing metadata is surely kept if no two accesses under different metadata meet.
    fn keep_aliasing(
        &mut self,
        addresses: std::ops::Range<u64>,
        metadata: &[Annotation],
    ) -> Modelled<()> {
        let only_types = metadata.iter().all(|it| it.name() == "!tbaa");
        for address in addresses.filter(|_| self.role == Role::Source && !metadata.is_empty()) {
            let earlier = self.record.aliasing.insert(address, metadata.into());
            let is_same = |earlier: Vec<Annotation>| {
                only_types
                    && earlier.len() == metadata.len()
                    && earlier.iter().zip(metadata).all(|(a, b)| a.says_as(b))
            };
            if !earlier.is_none_or(is_same) || metadata.iter().any(Annotation::may_mean_constant) {
                return Err(unmodelled(format_args!("`{}`", metadata[0].name())));
            }
        }
        Ok(())
    }

    /// The epoch in which the byte got what it holds unless the function writes it.
    fn key(&self, epoch: u32, address: u64) -> (u32, u64) {
        (if self.is_rewritable(address) { epoch } else { 0 }, address)
    }

    /// Whether a callee can write the byte without being given a pointer to it.
    fn is_rewritable(&self, address: u64) -> bool {
        self.index_at(address)
            .map(|it| &self.objects[it])
            .is_some_and(|it| !it.is_constant && matches!(it.kind, Kind::Outside | Kind::Global(_)))
    }

    /// What a byte outside the function holds at the start of an epoch.
    /// If nothing has read it, it may be part of a value of any odd width.
    pub fn initial_cell(&mut self, epoch: u32, address: u64, odd_width: Option<u32>) -> Cell {
        let number = if odd_width.is_some() { self.random.i128(0..2) } else { FILLER };
        let filler = || Cell { odd_width, ..Cell::of(Term::int(8, number).into()) };
        self.initial.entry(self.key(epoch, address)).or_insert_with(filler).clone()
    }

    /// Lets a callee write all that it can.
    pub(super) fn rewrite_memory(&mut self) {
        let mut written = std::mem::take(&mut self.record.written);
        written.retain(|&address, _| !self.is_rewritable(address));
        (self.record.written, self.record.epoch) = (written, self.record.epoch + 1);
    }

    fn cell(&mut self, address: u64) -> Cell {
        if let Some(cell) = self.record.written.get(&address) {
            return cell.clone();
        }
        match self.index_at(address).map(|it| self.objects[it].kind) {
            Some(Kind::Heap { is_zeroed: true }) => Cell::of(Term::int(8, 0).into()),
            Some(Kind::Heap { .. } | Kind::Stack) => Cell::of(self.blank(self.role, 8).into()),
            _ => self.initial_cell(self.record.epoch, address, None),
        }
    }

    fn cells(
        &self,
        access: &Access,
        value: &[Scalar],
        written_at: Option<ValueId>,
    ) -> Modelled<Vec<Cell>> {
        let cell = |byte| Cell { byte, odd_width: odd_width(access), written_at };
        Ok(bytes::to_bytes(value, self.is_big_endian())?.into_iter().map(cell).collect())
    }

    pub(super) fn load_value(&mut self, at: ValueId, access: &Access) -> Modelled<Value> {
        let Some(address) = self.reach_for(at, access, Rights::READ)? else {
            return Ok(access.shape.iter().map(|ty| ty.poison()).collect());
        };
        let (addresses, epoch) = (address..address + access.bytes, self.record.epoch);
        let is_new = |it| {
            !self.record.written.contains_key(&it)
                && !self.initial.contains_key(&self.key(epoch, it))
        };
        let is_local = self.index_at(address).is_some_and(|it| self.objects[it].is_local());
        if !is_local && addresses.clone().all(is_new) {
            let drawn = self.draw_result(at, &access.shape);
            for (address, cell) in addresses.clone().zip(self.cells(access, &drawn, None)?) {
                self.initial.insert(self.key(epoch, address), cell);
            }
            let when = if self.key(epoch, address).0 > 0 {
                format!(" after rewrite {epoch}")
            } else {
                String::new()
            };
            self.surroundings.push((format!("memory at {address:#x}{when}"), drawn));
        }
        let cells: Vec<Cell> = addresses.map(|address| self.cell(address)).collect();
        if cells.iter().any(|cell| cell.odd_width != odd_width(access)) {
            return Err(unmodelled("an access to a part of a byte"));
        }
        let bytes: Vec<Scalar> = cells.into_iter().map(|cell| cell.byte).collect();
        let value = bytes::from_bytes(
            &self.choices.resample(self.role, &bytes),
            &access.shape,
            self.is_big_endian(),
        )?;
        let lanes =
            value.into_iter().zip(bytes.chunks((bytes.len() / access.shape.len()).max(1)).cycle());
        let none = Scalar::from(Term::bool(false)).object();
        let checked = |(lane, bytes): (Scalar, &[Scalar])| {
            let is_number = lane.object() == none && terms::as_number(&lane.bits).is_some();
            match bytes.iter().all(|byte| byte.object() == lane.object()) {
                true if lane.provenance.is_some() && terms::as_number(&lane.bits) == Some(0) => {
                    Ok(self.pointer_from(&lane.bits))
                }
                true if lane.provenance.is_none() || !is_number => Ok(lane),
                _ => Err(unmodelled("a pointer that is read as an integer, or the reverse,")),
            }
        };
        lanes.map(checked).collect()
    }

    pub(super) fn store_value(
        &mut self,
        at: ValueId,
        access: &Access,
        value: &[Scalar],
    ) -> Modelled<()> {
        if let Some(address) = self.reach_for(at, access, Rights::WRITE)? {
            value.iter().try_for_each(|scalar| self.capture(scalar))?;
            let cells = self.cells(access, value, Some(at))?;
            self.record.written.extend((address..).zip(cells));
        }
        Ok(())
    }

    pub(super) fn write_bytes(
        &mut self,
        at: ValueId,
        pointer: &Scalar,
        size: &Term,
        data: Data,
    ) -> Modelled<()> {
        let Some(address) = self.reach(at, pointer, Rights::WRITE)? else { return Ok(()) };
        let count = terms::as_number(size).filter(|&count| WRITTEN_BYTES.admits(count as usize));
        let count = count.ok_or_else(|| unmodelled("so large a write"))?;
        let cells: Vec<Cell> = match data {
            Data::Bytes(bytes) => bytes.into_iter().map(Cell::of).collect(),
            Data::Fill(byte) => {
                let again = |_| {
                    Cell::of(
                        self.choices.resample(self.role, std::slice::from_ref(&byte)).remove(0),
                    )
                };
                (0..count).map(again).collect()
            }
            Data::Blank => (0..count).map(|_| Cell::of(self.blank(self.role, 8).into())).collect(),
            Data::Copy(from) => {
                let Some(from) = self.reach(at, &from, Rights::READ)? else { return Ok(()) };
                (from..from + count).map(|address| self.cell(address)).collect()
            }
        };
        let cells = cells.into_iter().map(|cell| Cell { written_at: Some(at), ..cell });
        self.record.written.extend((address..).zip(cells));
        Ok(())
    }

    /// The written bytes that a callee can surely read, or else the caller.
    pub(super) fn visible_bytes(&mut self, to_caller: bool) -> BTreeMap<u64, Cell> {
        let is_visible = |address: u64| {
            self.is_rewritable(address)
                || to_caller
                    && self
                        .index_at(address)
                        .is_some_and(|it| self.objects[it].kind == Kind::Exclusive)
        };
        let visible = self.record.written.iter().filter(|it| is_visible(*it.0));
        let mut visible: BTreeMap<u64, Cell> =
            visible.map(|(&address, cell)| (address, cell.clone())).collect();
        for cell in visible.values_mut().filter(|cell| terms::literal(&cell.byte.bits).is_none()) {
            cell.byte =
                self.choices.resample(self.role, std::slice::from_ref(&cell.byte)).remove(0);
        }
        visible
    }
}
