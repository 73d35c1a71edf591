//! Writes of slices, and tensors that loops carry.

use super::{Builder, Role};
use crate::program::{Basis, Block, Kind, Op, Shape, Storage, Type, Value};

impl Builder {
    pub(super) fn tensor(&mut self) -> Value {
        let rank = self.one_of(&[1, 1, 2]);
        self.allocation(rank, Storage::Tensor)
    }

    /// The operands and the lists with which a new tensor is written to a part of `whole`.
    pub(super) fn insertion(&mut self, whole: Value) -> (Vec<Value>, Vec<Basis>) {
        let (operands, lists) = self.slice_of(whole);
        let ty =
            Type::Buffer { shape: Shape::of(&lists[1]), pitch: None, storage: Storage::Tensor };
        let part = self.computed("tensor.empty", operands[2..].into(), ty);
        ([vec![part], operands].concat(), lists)
    }

    fn insert_slice(&mut self, whole: Value) -> Value {
        let (operands, lists) = self.insertion(whole);
        self.shaped("tensor.insert_slice", operands, lists, &[self.function.ty(whole)])[0]
    }

    pub(super) fn observe_tensor(&mut self, tensor: Value) {
        self.observe_size(tensor);
        self.access_to(tensor, false);
    }

    pub(super) fn inserted_slice(&mut self) {
        let whole = self.tensor();
        let updated = self.insert_slice(whole);
        self.observe_tensor(updated);
    }

    /// Each iteration writes to the tensor, or at times puts one of other sizes in its place.
    pub(super) fn carried_tensor(&mut self) {
        let (initial, numbers) = (self.tensor(), [0, self.rng.i128(0..7), self.one_of(&[1, 2])]);
        let (ty, bounds) =
            (self.function.ty(initial), numbers.map(|it| self.constant(Type::Index, it)));
        let (mut arguments, mut yielded) = (Vec::new(), Vec::new());
        let block = self.nested(|it| {
            arguments.extend([Type::Index, ty].map(|ty| it.define(ty, Role::Any)));
            it.counters.push(arguments[0]);
            it.observe_size(arguments[1]);
            yielded.push(match it.rng.u32(..5) {
                0 => {
                    let dynamic = ty.sizes().into_iter().filter(Option::is_none);
                    let sizes = dynamic.map(|_| it.small_index()).collect();
                    it.computed("tensor.empty", sizes, ty)
                }
                1 | 2 => it.insert_slice(arguments[1]),
                _ => it.access_to(arguments[1], true).unwrap(),
            });
            it.counters.pop();
        });
        let op = Op::new(Kind::For { is_unsigned: false }, [&bounds[..], &[initial]].concat());
        let result =
            self.emit(Op { regions: vec![Block { arguments, yielded, ..block }], ..op }, &[ty]);
        self.observe_tensor(result[0]);
    }
}
