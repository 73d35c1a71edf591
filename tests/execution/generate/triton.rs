//! Triton's tensors of offsets, masks and pointers.

use super::Builder;
use crate::program::{Binary, Type, Value};

const I32: Type = Type::Int(32);

fn tensor(sizes: &[i128], element: Type) -> Type {
    Type::lanes(sizes, element, true)
}

impl Builder {
    fn splat(&mut self, scalar: Value, sizes: &[i128]) -> Value {
        self.computed("tt.splat", vec![scalar], tensor(sizes, self.function.ty(scalar)))
    }

    fn block_start(&mut self) -> Value {
        if self.rng.bool() {
            let index = self.small_index();
            return self.cast(index, I32, true);
        }
        let (program, size) = (self.computed("tt.get_program_id", Vec::new(), I32), self.size());
        let binary = self.one_of(&[Binary::Mul, Binary::RemS]);
        self.by(binary, program, size)
    }

    fn offsets(&mut self, sizes: &[i128]) -> Value {
        let ty = tensor(sizes, I32);
        let offsets = match *sizes {
            [rows, columns] => {
                let [row, column] = [[rows, 1], [1, columns]].map(|expanded| {
                    let line = self.offsets(&[expanded[0] * expanded[1]]);
                    let axis = vec![vec![Some((expanded[1] == 1).into())]];
                    let types = [tensor(&expanded, I32)];
                    let line = self.shaped("tt.expand_dims", vec![line], axis, &types);
                    self.computed("tt.broadcast", line, ty)
                });
                let start = self.by(Binary::Mul, row, columns);
                self.binary(Binary::Add, start, column)
            }
            _ => {
                let start = self.one_of(&[0, 0, 2]);
                let ends = vec![vec![Some(start + sizes[0])], vec![Some(start)]];
                self.shaped("tt.make_range", Vec::new(), ends, &[ty])[0]
            }
        };
        match self.rng.u32(..6) {
            0 => self.derived(offsets),
            1 | 2 => {
                let start = self.block_start();
                let start = self.splat(start, sizes);
                self.binary(Binary::Add, offsets, start)
            }
            _ => offsets,
        }
    }

    pub(super) fn triton_access(&mut self) {
        let sizes = self.one_of(&[&[4][..], &[8], &[2, 4], &[4, 2]]);
        let (offsets, base) = (self.offsets(sizes), self.value(Type::Pointer));
        let (base, end) = (self.splat(base, sizes), self.rng.i128(0..24));
        let pointers = self.computed("tt.addptr", vec![base, offsets], self.function.ty(base));
        let end = if self.one_in(4) { self.block_start() } else { self.constant(I32, end) };
        let end = self.splat(end, sizes);
        let mask = self.compare(offsets, end);
        if self.rng.bool() {
            self.shaped("tt.store", vec![pointers, offsets, mask], Vec::new(), &[]);
            return;
        }
        let (ty, mut operands) = (tensor(sizes, I32), vec![pointers, mask]);
        operands.extend(self.rng.bool().then(|| self.any_constant(ty)));
        let loaded = self.computed("tt.load", operands, ty);
        self.shaped("test.print", vec![loaded], Vec::new(), &[]);
    }
}
