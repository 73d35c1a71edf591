//! The memory of a run.
//!
//! The caller's memory is one object, the lower half of the address space without null. Each `alloca`
//! and global gets a made-up address in the upper half. Two accesses are either to the same term with
//! the same type, or are required not to overlap. That misses runs, and never invents one.

use std::sync::Arc;

use super::run::{Known, Run, Stop, either, folded};
use crate::llvm::facts::is_aligned;
use crate::llvm::ir::{
    Attribute, Attributes, Detail, Flags, GlobalKind, Linkage, Opcode, Type, ValueId,
};
use crate::prove::bits::{self, BinOp, Int, Pred, Sign, Term};

/// Each object has this many bytes of addresses to itself, and is aligned to them.
const SLOT: u64 = 1 << 20;
/// So many slots fit in the upper half of 32 bits.
const SLOTS: usize = 2_000;
/// What a loaded pointer is taken to need where its metadata is not read.
const PAGE: u64 = 4_096;

/// The object that a pointer may access.
#[derive(Clone)]
pub enum Provenance {
    None,
    /// The caller's memory, if this pointer from the caller is in it.
    Caller(Term),
    /// An index into the run's objects.
    Object(usize),
}

#[derive(Clone, Default)]
pub struct Memory {
    objects: Vec<Object>,
    cells: Vec<Cell>,
    /// A call was given a pointer, so memory that has not been written since may hold anything.
    is_clobbered: bool,
}

#[derive(Clone)]
struct Object {
    start: Term,
    bytes: u64,
    global: Option<Arc<str>>,
    /// The caller may have put anything there.
    is_provided: bool,
    is_writable: bool,
    is_alive: bool,
}

#[derive(Clone)]
struct Cell {
    object: Option<usize>,
    address: Term,
    end: Term,
    ty: Type,
    contents: Option<Known>,
}

impl Memory {
    pub fn clobber(&mut self) {
        self.cells.clear();
        self.is_clobbered = true;
    }

    /// Begins or ends the lifetime of an `alloca`. Either forgets its contents.
    pub fn set_alive(&mut self, object: usize, is_alive: bool) {
        self.objects[object].is_alive = is_alive;
        self.cells.retain(|cell| cell.object != Some(object));
    }
}

pub fn allocate(run: &mut Run<'_, '_>, alloca: ValueId) -> Result<Known, Stop> {
    let (view, function) = (run.facts.view, run.facts.view.function);
    let count = function.operands(alloca).first().map_or(Some(1), |&count| function.int(count));
    let size = function[alloca].element_type().and_then(|ty| view.module.size(ty));
    let bytes = size
        .zip(count)
        .and_then(|(size, count)| size.allocated.checked_mul(count.try_into().ok()?));
    let is_marker = |&user: &ValueId| {
        function.callee(user).is_some_and(|it| it.starts_with("@llvm.lifetime.start"))
    };
    let is_alive = !view.users(alloca).iter().any(is_marker);
    let object = bytes.zip(next_address(run, alloca)).filter(|it| it.0 < SLOT);
    let (bytes, start) = object.ok_or(Stop::Unsupported(alloca))?;
    let (global, is_provided, is_writable) = (None, false, true);
    Ok(add(run, Object { start, bytes, global, is_provided, is_writable, is_alive }))
}

/// The address of a global variable, which the constant `value` names.
pub fn global(run: &mut Run<'_, '_>, name: &Arc<str>, value: ValueId) -> Option<Known> {
    let objects = &run.memory.objects;
    if let Some(index) = objects.iter().position(|object| object.global.as_ref() == Some(name)) {
        return Some(Known::Pointer(objects[index].start.clone(), Provenance::Object(index)));
    }
    let module = &run.facts.view.module;
    let global = module.global(name)?;
    let GlobalKind::Variable { is_constant } = global.kind else { return None };
    let object = Object {
        start: next_address(run, value)?,
        bytes: module.global_size(global).filter(|&bytes| bytes < SLOT)?,
        global: Some(name.clone()),
        is_provided: global.linkage != Linkage::Local && !(is_constant && global.is_definition),
        is_writable: !is_constant,
        is_alive: true,
    };
    Some(add(run, object))
}

fn next_address(run: &Run<'_, '_>, pointer: ValueId) -> Option<Term> {
    let (width, count) = (address_width(run, pointer)?, run.memory.objects.len());
    let offset = Int::new(width, (count as u64 + 1) * SLOT);
    (count < SLOTS).then(|| Term::constant(Int::least(width, Sign::Signed) + offset))
}

fn add(run: &mut Run<'_, '_>, object: Object) -> Known {
    let pointer =
        Known::Pointer(object.start.clone(), Provenance::Object(run.memory.objects.len()));
    run.memory.objects.push(object);
    pointer
}

/// `None` for pointers that are too narrow for this model, or have bits beside their address.
fn address_width(run: &Run<'_, '_>, pointer: ValueId) -> Option<u32> {
    let view = run.facts.view;
    let layout = view.module.pointer(view.function.ty(pointer))?;
    (layout.width == layout.index_width && (32..=128).contains(&layout.width))
        .then_some(layout.width)
}

pub fn load(run: &mut Run<'_, '_>, load: ValueId) -> Result<Option<Known>, Stop> {
    let function = run.facts.view.function;
    let (index, is_new) = cell(run, load)?;
    let Cell { object, contents, .. } = run.memory.cells[index].clone();
    let is_provided = object.is_none_or(|object| run.memory.objects[object].is_provided);
    let is_free = is_new && is_provided && !run.memory.is_clobbered;
    let contents = if is_free { run.provided(load)? } else { contents };
    run.memory.cells[index].contents = contents.clone();

    let attached =
        &function.text[function[load].body.end as usize..function[load].span.end as usize];
    let has_pointer_promise = attached.contains("!align") || attached.contains("!dereferenceable");
    let has_promise = has_pointer_promise
        || function[load].flags.has(Flags::NONNULL)
        || function[load].range_metadata.is_some();
    match &contents {
        None if has_promise || function[load].flags.has(Flags::NOUNDEF) => {
            return Err(Stop::Unsupported(load));
        }
        Some(Known::Opaque) if has_promise => return Err(Stop::Unsupported(load)),
        Some(known @ Known::Pointer(..)) if has_pointer_promise => {
            run.keep_promises(load, known)?;
            require_bytes(run, load, known, PAGE, PAGE)?;
        }
        Some(known) => run.keep_promises(load, known)?,
        None => {}
    }
    Ok(contents)
}

pub fn store(run: &mut Run<'_, '_>, store: ValueId) -> Result<(), Stop> {
    let contents = run.operand(run.facts.view.function.operands(store)[0]);
    let (index, _) = cell(run, store)?;
    let Memory { objects, cells, .. } = &mut run.memory;
    cells[index].contents = contents;
    let is_writable = cells[index].object.is_none_or(|object| objects[object].is_writable);
    is_writable.then_some(()).ok_or(Stop::Infeasible)
}

/// The index of the cell that a load or store accesses, and whether it is the first to do so.
fn cell(run: &mut Run<'_, '_>, access: ValueId) -> Result<(usize, bool), Stop> {
    let (view, function, unsupported) =
        (run.facts.view, run.facts.view.function, Stop::Unsupported(access));
    let Detail::Memory { ty, align } = &function[access].detail else { return Err(unsupported) };
    let pointer = *function.operands(access).last().ok_or(unsupported)?;
    let size = address_width(run, pointer).and(view.module.size(ty)).ok_or(unsupported)?;
    let known = run.operand(pointer).ok_or(unsupported)?;
    let end = require_bytes(
        run,
        access,
        &known,
        size.stored,
        if *align == 0 { size.align } else { *align },
    )?;
    let Known::Pointer(address, provenance) = known else { return Err(unsupported) };
    let object = if let Provenance::Object(index) = provenance { Some(index) } else { None };
    if is_forbidden(run, access, &provenance) {
        return Err(Stop::Infeasible);
    }

    if let Some(index) = run.memory.cells.iter().position(|cell| cell.address == address) {
        return (run.memory.cells[index].ty == *ty).then_some((index, false)).ok_or(unsupported);
    }
    let cells = run.memory.cells.iter();
    let others = cells.filter(|cell| cell.object == object && cell.end.width() == end.width());
    let is_apart = |cell: &Cell| {
        either(&end.compare(Pred::Ule, &cell.address), &cell.end.compare(Pred::Ule, &address))
    };
    let conditions: Vec<Term> = others.map(is_apart).collect();
    conditions.into_iter().try_for_each(|condition| run.require(condition))?;
    run.memory.cells.push(Cell { object, address, end, ty: ty.clone(), contents: None });
    Ok((run.memory.cells.len() - 1, true))
}

/// Whether the function, or the parameter behind the pointer, promises not to make this access.
fn is_forbidden(run: &Run<'_, '_>, access: ValueId, provenance: &Provenance) -> bool {
    let view = run.facts.view;
    let is_store = view.function[access].opcode == Opcode::Store;
    let promise = if is_store { Attribute::ReadOnly } else { Attribute::ReadNone };
    let is_behind = |index: usize| match (run.lanes(ValueId(index as u32)), provenance) {
        (Some(lanes), Provenance::Caller(base)) => lanes.first() == Some(base),
        _ => false,
    };
    let is_visible = match provenance {
        Provenance::Object(index) => {
            let object = &run.memory.objects[*index];
            object.global.is_some() && object.is_writable
        }
        _ => true,
    };
    let mut parameters = view.signature.parameters.iter().enumerate();
    is_visible && view.attributes().has(promise)
        || parameters.any(|(index, it)| it.attributes.has(promise) && is_behind(index))
}

/// Requires what `dereferenceable` and `dereferenceable_or_null` say of a pointer.
pub fn require_dereferenceable(
    run: &mut Run<'_, '_>,
    at: ValueId,
    pointer: &Known,
    attributes: &Attributes,
) -> Result<(), Stop> {
    match attributes.dereferenceable.max(attributes.dereferenceable_or_null) {
        0 => Ok(()),
        bytes => require_bytes(run, at, pointer, bytes, 1).map(drop),
    }
}

/// Requires that so many bytes at `pointer` can be accessed, and gives their end.
fn require_bytes(
    run: &mut Run<'_, '_>,
    at: ValueId,
    pointer: &Known,
    bytes: u64,
    align: u64,
) -> Result<Term, Stop> {
    let Known::Pointer(address, provenance) = pointer else { return Err(Stop::Unsupported(at)) };
    if address.width() < 32 || bytes >= SLOT {
        return Err(Stop::Unsupported(at));
    }
    if matches!(provenance, Provenance::Object(index) if !run.memory.objects[*index].is_alive) {
        return Err(Stop::Infeasible);
    }
    let size = Term::int(address.width(), bytes.into());
    let end = folded(address.binary(BinOp::Add, bits::Flags::NONE, &size));
    require_in_bounds(run, at, [address, &end], provenance)?;
    is_aligned(address, align).map_or(Ok(()), |aligned| run.require(aligned))?;
    Ok(end)
}

/// Requires that both addresses are in the object of `provenance`, or just past its end.
pub fn require_in_bounds(
    run: &mut Run<'_, '_>,
    at: ValueId,
    addresses: [&Term; 2],
    provenance: &Provenance,
) -> Result<(), Stop> {
    match provenance {
        Provenance::None => Err(Stop::Unsupported(at)),
        Provenance::Caller(base) => {
            let null = Term::int(base.width(), 0);
            addresses
                .into_iter()
                .chain([base])
                .try_for_each(|it| run.require(it.compare(Pred::Sgt, &null)))
        }
        Provenance::Object(index) => {
            let Object { start, bytes, .. } = run.memory.objects[*index].clone();
            let size = Term::int(start.width(), bytes.into());
            addresses.into_iter().try_for_each(|address| {
                run.require(
                    address.binary(BinOp::Sub, bits::Flags::NONE, &start).compare(Pred::Ule, &size),
                )
            })
        }
    }
}
