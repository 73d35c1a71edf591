//! Vectors of lanes, and masks.

use super::Builder;
use crate::program::{BOOL, Basis, Binary, Kind, Op, ShapedOp, Type, Value};

pub(super) fn vector(sizes: &[i128], element: Type) -> Type {
    Type::lanes(sizes, element, false)
}

impl Builder {
    pub(super) fn shaped(
        &mut self,
        name: &str,
        operands: Vec<Value>,
        lists: Vec<Basis>,
        types: &[Type],
    ) -> Vec<Value> {
        let op = ShapedOp::named(name).unwrap();
        self.emit(Op::new(Kind::Shaped { op, lists }, operands), types)
    }

    pub(super) fn computed(&mut self, name: &str, operands: Vec<Value>, ty: Type) -> Value {
        self.shaped(name, operands, Vec::new(), &[ty])[0]
    }

    /// Integers that differ from lane to lane.
    pub(super) fn lanes(&mut self, sizes: &[i128]) -> Value {
        let ty = vector(sizes, Type::Index);
        let mut lanes = match sizes {
            [_, columns] if self.rng.bool() => {
                let row = self.lanes(&[*columns]);
                self.computed("vector.broadcast", vec![row], ty)
            }
            [rows, _] if self.rng.bool() => {
                let column = self.lanes(&[*rows]);
                let column = self.computed(
                    "vector.shape_cast",
                    vec![column],
                    vector(&[*rows, 1], Type::Index),
                );
                self.computed("vector.broadcast", vec![column], ty)
            }
            [rows, columns] if self.rng.bool() => {
                let other = self.lanes(&[*columns, *rows]);
                self.computed("vector.transpose", vec![other], ty)
            }
            [rows, columns] => {
                let flat = self.lanes(&[rows * columns]);
                self.computed("vector.shape_cast", vec![flat], ty)
            }
            _ => self.computed("vector.step", Vec::new(), ty),
        };
        if self.rng.bool() {
            let (start, binary) =
                (self.small_index(), self.one_of(&[Binary::Add, Binary::Add, Binary::Mul]));
            let start = self.computed("vector.broadcast", vec![start], ty);
            lanes = self.binary(binary, lanes, start);
        }
        if self.one_in(4) { self.derived(lanes) } else { lanes }
    }

    pub(super) fn mask(&mut self, sizes: &[i128]) -> Value {
        let ty = vector(sizes, BOOL);
        match self.rng.u32(..8) {
            0..3 => {
                let ends = sizes.iter().map(|_| self.small_index()).collect();
                self.computed("vector.create_mask", ends, ty)
            }
            3 => {
                let is_empty = self.one_in(4);
                let end = |&size: &i128| {
                    Some(if is_empty { 0 } else { size - self.rng.i128(0..size.min(2)) })
                };
                let lists = vec![sizes.iter().map(end).collect()];
                self.shaped("vector.constant_mask", Vec::new(), lists, &[ty])[0]
            }
            4 => {
                let (masks, binary) =
                    ([(); 2].map(|()| self.mask(sizes)), self.one_of(&[Binary::And, Binary::Or]));
                self.binary(binary, masks[0], masks[1])
            }
            _ => {
                let (lanes, end) = (self.lanes(sizes), self.rng.i128(0..20));
                let end = self.constant(self.function.ty(lanes), end);
                self.compare(lanes, end)
            }
        }
    }

    pub(super) fn vector_sizes(&mut self, rank: usize) -> Vec<i128> {
        (0..rank).map(|_| self.one_of(&[1, 2, 2, 3, 4, 4])).collect()
    }

    /// A position in the leading dimensions, of which those in the gaps are added to `operands`.
    fn position(&mut self, sizes: &[i128], operands: &mut Vec<Value>) -> Basis {
        let leading = &sizes[..self.rng.usize(1..=sizes.len())];
        let index = |&size: &i128| {
            let is_dynamic = self.one_in(4);
            operands.extend(is_dynamic.then(|| self.small_index()));
            (!is_dynamic).then(|| self.rng.i128(0..size))
        };
        leading.iter().map(index).collect()
    }

    /// A vector that is put together from parts, and taken apart again.
    pub(super) fn moved_lanes(&mut self) {
        let rank = self.one_of(&[1, 2]);
        let sizes: Vec<i128> = (0..rank).map(|_| self.rng.i128(1..4)).collect();
        let ty = vector(&sizes, Type::Index);
        let mut lanes = if self.rng.bool() {
            let elements = (0..ty.lane_count()).map(|_| self.small_index()).collect();
            self.computed("vector.from_elements", elements, ty)
        } else {
            self.lanes(&sizes)
        };
        for _ in 0..self.rng.u32(..3) {
            let mut indices = Vec::new();
            let position = self.position(&sizes, &mut indices);
            let part = match &sizes[position.len()..] {
                [] => self.small_index(),
                inner => self.lanes(inner),
            };
            lanes = self.shaped(
                "vector.insert",
                [vec![part, lanes], indices].concat(),
                vec![position],
                &[ty],
            )[0];
        }
        let types = vec![Type::Index; ty.lane_count()];
        let elements = self.shaped("vector.to_elements", vec![lanes], Vec::new(), &types);
        let element = self.one_of(&elements);
        let next = self.by(Binary::Add, element, 1);
        self.observe(next);
    }

    pub(super) fn printed_lanes(&mut self) {
        let rank = self.one_of(&[1, 1, 2]);
        let sizes = self.vector_sizes(rank);
        let lanes = if self.rng.bool() { self.mask(&sizes) } else { self.lanes(&sizes) };
        if self.rng.bool() {
            return self.print(lanes);
        }
        let mut operands = vec![lanes];
        let position = self.position(&sizes, &mut operands);
        let (element, inner) = (self.function.ty(lanes).element(), &sizes[position.len()..]);
        let ty = if inner.is_empty() { element } else { vector(inner, element) };
        let part = self.shaped("vector.extract", operands, vec![position], &[ty])[0];
        self.observe(part);
    }
}
