//! Buffers and accesses, with sizes and indices so near each other that both sides of each bound
//! are common.

use super::Builder;
use super::shaped::vector;
use crate::program::{Basis, Binary, Block, Kind, MEMORY, Op, Shape, Storage, Type, Value};

pub(super) const ELEMENT: Type = Type::Int(32);

pub(super) fn for_storage(
    storage: Storage,
    of_memref: &'static str,
    of_tensor: &'static str,
) -> &'static str {
    if storage == Storage::Tensor { of_tensor } else { of_memref }
}

impl Builder {
    /// Sizes, of which those in the gaps are added to `operands`.
    fn sizes(&mut self, rank: usize, most: i128, operands: &mut Vec<Value>) -> Basis {
        let size = |_| {
            let is_dynamic = self.one_in(3);
            operands.extend(is_dynamic.then(|| self.small_index()));
            (!is_dynamic).then(|| self.rng.i128(2..most))
        };
        (0..rank).map(size).collect()
    }

    pub(super) fn allocation(&mut self, rank: usize, storage: Storage) -> Value {
        let mut operands = Vec::new();
        let shape = Shape::of(&self.sizes(rank, 20, &mut operands));
        let name = for_storage(storage, "memref.alloc", "tensor.empty");
        self.computed(name, operands, Type::Buffer { shape, pitch: None, storage })
    }

    /// The operands and the lists of a slice: `whole`, its first offset, and the dynamic sizes.
    pub(super) fn slice_of(&mut self, whole: Value) -> (Vec<Value>, Vec<Basis>) {
        let (limits, rank) = (self.function.ty(whole).sizes(), self.function.ty(whole).rank());
        // The first offset is a value, so that the offset in the type is dynamic.
        let offsets = [None, Some(self.rng.i128(0..2))][..rank].to_vec();
        let mut operands = vec![whole, self.small_index()];
        let mut sizes = self.sizes(rank, 8, &mut operands);
        // The verifier refuses numbers that leave a static size.
        for ((size, limit), offset) in sizes.iter_mut().zip(limits).zip(&offsets) {
            *size = size.map(|it| it.min(limit.map_or(it, |limit| limit - offset.unwrap_or(0))));
        }
        (operands, vec![offsets, sizes, vec![Some(1); rank]])
    }

    fn buffer(&mut self) -> Value {
        use Storage::{FatBuffer, Memref, Tensor};
        let old = self.find(|ty, _| ty.storage().is_some() && ty != MEMORY);
        let source = old.filter(|_| !self.one_in(4)).unwrap_or_else(|| {
            let rank = self.one_of(&[1, 1, 2]);
            let storage = self.one_of(&[Memref, Memref, Memref, Memref, Tensor, Tensor, FatBuffer]);
            self.allocation(rank, storage)
        });
        let Type::Buffer { shape, pitch, storage } = self.function.ty(source) else {
            unreachable!()
        };
        let rank = shape.sizes().len();
        match self.rng.u32(..6) {
            0 | 1 if shape.columns.is_none_or(|it| it >= 2) => {
                let (operands, lists) = self.slice_of(source);
                let pitch = pitch.or(Some(if rank == 1 { Some(1) } else { shape.columns }));
                let pitch = pitch.filter(|_| storage != Tensor);
                let ty = Type::Buffer { shape: Shape::of(&lists[1]), pitch, storage };
                let name = for_storage(storage, "memref.subview", "tensor.extract_slice");
                self.shaped(name, operands, lists, &[ty])[0]
            }
            3 if storage == Memref && rank == 1 => {
                let mut operands = vec![source, self.small_index()];
                let sizes = self.sizes(1, 12, &mut operands);
                let ty = Type::Buffer { shape: Shape::of(&sizes), pitch: Some(Some(1)), storage };
                let lists = vec![vec![None], sizes, vec![Some(1)]];
                self.shaped("memref.reinterpret_cast", operands, lists, &[ty])[0]
            }
            2 if pitch.is_none() => {
                let ty = Type::Buffer { shape: Shape::of(&vec![None; rank]), pitch, storage };
                self.computed(for_storage(storage, "memref.cast", "tensor.cast"), vec![source], ty)
            }
            _ => source,
        }
    }

    fn dim(&mut self, buffer: Value, dimension: usize) -> Value {
        let (ty, dimension) =
            (self.function.ty(buffer), self.constant(Type::Index, dimension as i128));
        let name = for_storage(ty.storage().unwrap(), "memref.dim", "tensor.dim");
        self.computed(name, vec![buffer, dimension], Type::Index)
    }

    /// Two dimensions become one, and at times two again, in the other order.
    pub(super) fn reshaped(&mut self) {
        let storage = self.one_of(&[Storage::Memref, Storage::Tensor]);
        let (whole, of) = (self.allocation(2, storage), |sizes: &[_]| Type::Buffer {
            shape: Shape::of(sizes),
            pitch: None,
            storage,
        });
        let mut sizes = self.function.ty(whole).sizes();
        let name = for_storage(storage, "memref.collapse_shape", "tensor.collapse_shape");
        let mut view = self.computed(name, vec![whole], of(&[sizes.iter().copied().product()]));
        if self.rng.bool() {
            let dynamic = [1, 0].into_iter().filter(|&it| sizes[it].is_none());
            let operands =
                [view].into_iter().chain(dynamic.map(|it| self.dim(whole, it))).collect();
            sizes.reverse();
            let name = for_storage(storage, "memref.expand_shape", "tensor.expand_shape");
            view = self.shaped(name, operands, vec![sizes.clone()], &[of(&sizes)])[0];
        }
        self.observe_tensor(view);
    }

    pub(super) fn printed_size(&mut self) {
        let buffer = self.buffer();
        self.observe_size(buffer);
    }

    pub(super) fn observe_size(&mut self, buffer: Value) {
        let dimension = self.rng.usize(..self.function.ty(buffer).rank());
        let size = self.dim(buffer, dimension);
        self.observe(size);
    }

    /// Mostly a small index, and at times one that counts back from the size.
    fn subscript(&mut self, buffer: Value, dimension: usize) -> Value {
        if !self.one_in(6) {
            return self.small_index();
        }
        let size = self.dim(buffer, dimension);
        let distance =
            if self.rng.bool() { self.small_index() } else { self.constant(Type::Index, 1) };
        if self.one_in(3) { size } else { self.binary(Binary::Sub, size, distance) }
    }

    pub(super) fn gather(&mut self) {
        let (buffer, sizes) = (self.allocation(1, Storage::Memref), self.vector_sizes(1));
        let (start, ty) = (self.small_index(), vector(&sizes, ELEMENT));
        let operands = vec![buffer, start, self.lanes(&sizes), self.mask(&sizes), self.value(ty)];
        if self.rng.bool() {
            self.shaped("vector.scatter", operands, Vec::new(), &[]);
        } else {
            let loaded = self.computed("vector.gather", operands, ty);
            self.print(loaded);
        }
    }

    pub(super) fn shaped_access(&mut self) {
        let (buffer, is_store) = (self.buffer(), self.one_in(3));
        let result = self.access_to(buffer, is_store);
        if let Some(tensor) = result.filter(|_| is_store) {
            self.access_to(tensor, false);
        }
    }

    /// Gives what it loads and prints, or the tensor that a write makes.
    pub(super) fn access_to(&mut self, buffer: Value, is_store: bool) -> Option<Value> {
        let whole = self.function.ty(buffer);
        let (rank, storage) = (whole.rank(), whole.storage().unwrap());
        let place: Vec<Value> =
            [buffer].into_iter().chain((0..rank).map(|it| self.subscript(buffer, it))).collect();
        let kind =
            if storage == Storage::Tensor { self.one_of(&[0, 3, 3]) } else { self.rng.u32(..6) };
        let along: &[usize] = match (rank, kind) {
            (2, 3..) => self.one_of(&[&[1][..], &[0], &[0, 1], &[1, 0]]),
            _ => &[[0], [1]][rank - 1],
        };
        let sizes = self.vector_sizes(along.len());
        let ty = if kind == 0 { ELEMENT } else { vector(&sizes, ELEMENT) };
        let (stored, mut lists) = (Vec::from_iter(is_store.then(|| self.value(ty))), Vec::new());
        let mut outer_mask = None;
        let (names, operands) = match kind {
            0 if !is_store && storage != Storage::Tensor && self.one_in(3) => {
                (["memref.atomic_rmw"; 2], [vec![self.value(ty)], place].concat())
            }
            0 => (
                [
                    for_storage(storage, "memref.load", "tensor.extract"),
                    for_storage(storage, "memref.store", "tensor.insert"),
                ],
                [stored, place].concat(),
            ),
            1 => (["vector.load", "vector.store"], [stored, place].concat()),
            2 => {
                let more = vec![self.mask(&sizes), self.value(ty)];
                let names = [
                    ["vector.maskedload", "vector.maskedstore"],
                    ["vector.expandload", "vector.compressstore"],
                ];
                (self.one_of(&names), [place, more].concat())
            }
            _ => {
                let mut in_mask = sizes.clone();
                in_mask.rotate_left(usize::from(along == [1, 0]));
                let mut more = Vec::from_iter((!is_store).then(|| self.value(ELEMENT)));
                let mask = self.rng.bool().then(|| self.mask(&in_mask));
                let is_own = self.is_downstream && self.one_in(4);
                if is_own || self.rng.bool() {
                    more.extend(mask)
                } else {
                    outer_mask = mask
                }
                lists.push(along.iter().map(|_| Some(self.one_in(4).into())).collect());
                lists.push(along.iter().map(|&it| Some(it as i128)).collect());
                let read = if is_own { "own.read" } else { "vector.transfer_read" };
                ([read, "vector.transfer_write"], [stored, place, more].concat())
            }
        };
        let result =
            if is_store { (storage == Storage::Tensor).then_some(whole) } else { Some(ty) };
        let types = result.as_slice();
        let access =
            |it: &mut Self| it.shaped(names[usize::from(is_store)], operands, lists, types);
        let results = match outer_mask {
            Some(mask) => {
                let mut yielded = Vec::new();
                let block = self.nested(|it| yielded = access(it));
                let regions = vec![Block { yielded, ..block }];
                self.emit(Op { regions, ..Op::new(Kind::Masked, vec![mask]) }, types)
            }
            None => access(self),
        };
        results.iter().filter(|_| !is_store).for_each(|&it| self.print(it));
        results.first().copied()
    }
}
