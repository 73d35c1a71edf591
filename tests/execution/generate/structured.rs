//! `linalg` operations and contractions, with few iterations.

use super::accesses::{ELEMENT, for_storage};
use super::shaped::vector;
use super::{Builder, Role};
use crate::program::{
    Basis, Binary, Block, CONTRACT, Cast, GENERIC, INTEGER_OPS, Kind, Meaning, NAMED_NESTS, Nest,
    Op, Payload, Shape, Storage, Type, Value,
};

/// The size of a loop.
#[derive(Clone, Copy)]
enum Size {
    Fixed(i128),
    Dynamic(Value),
}

impl Builder {
    /// An operation of `arith` without flags, for which a hover has a notation.
    fn on_elements(&mut self, meaning: Meaning, operands: Vec<Value>) -> Value {
        let op = INTEGER_OPS.iter().find(|op| op.meaning == meaning).unwrap();
        self.emit(Op::new(Kind::Integer { op, flags: Vec::new() }, operands), &[ELEMENT])[0]
    }

    fn combined(&mut self, binary: Binary, a: Value, b: Value) -> Value {
        self.on_elements(Meaning::Binary(binary), vec![a, b])
    }

    /// A term over `known`, which it joins, so that a later term may share it.
    fn term(&mut self, known: &mut Vec<Value>, loops: usize, depth: u32) -> Value {
        let term = match self.rng.u32(..8) {
            0 => {
                let position = vec![Some(self.rng.usize(..loops) as i128)];
                let index = self.shaped("linalg.index", Vec::new(), vec![position], &[Type::Index]);
                self.on_elements(Meaning::Cast(Cast::IndexS), index)
            }
            _ if depth == 0 => return self.one_of(known),
            _ => {
                use Binary::{Add, MinS, Mul, Sub};
                let [a, b] = [(); 2].map(|()| {
                    let depth = self.rng.u32(..depth);
                    self.term(known, loops, depth)
                });
                let binary = self.one_of(&[Add, Sub, Sub, Mul, MinS]);
                self.combined(binary, a, b)
            }
        };
        known.push(term);
        term
    }

    fn payload(&mut self, nest: &Nest) -> Block {
        let outer = (nest.payload == Payload::Region).then(|| self.value(ELEMENT));
        let (mut arguments, mut yielded) = (Vec::new(), Vec::new());
        let block = self.nested(|it| {
            arguments.extend(nest.subscripts.iter().map(|_| it.define(ELEMENT, Role::Any)));
            let mut known = Vec::from_iter(arguments.iter().copied().chain(outer));
            for &output in &arguments[nest.inputs..] {
                yielded.push(match nest.payload {
                    Payload::Copy => arguments[0],
                    Payload::Elementwise(op) => it.combined(op, arguments[0], arguments[1]),
                    Payload::Accumulate(op) => {
                        let product = it.combined(Binary::Mul, arguments[0], arguments[1]);
                        it.combined(op, output, product)
                    }
                    Payload::Region => {
                        let term = it.term(&mut known, nest.loop_count(), 3);
                        let op = it.one_of(&[Binary::Add, Binary::Add, Binary::Sub]);
                        let [a, b] = it.one_of(&[[output, term], [term, output]]);
                        if it.one_in(4) { term } else { it.combined(op, a, b) }
                    }
                });
            }
        });
        Block { arguments, yielded, ..block }
    }

    /// A loop that is part of a sum has a fixed size, so that the sum has one too.
    fn loop_size(&mut self, nest: &Nest, position: usize) -> Size {
        let mut sums = nest.subscripts.iter().flatten().filter(|sum| sum.len() > 1);
        if sums.any(|sum| sum.contains(&position)) || !self.one_in(3) {
            return Size::Fixed(self.rng.i128(1..4));
        }
        let index = if self.rng.bool() { self.small_index() } else { self.index(Role::Any) };
        Size::Dynamic(self.by(Binary::RemU, index, 4))
    }

    /// A new buffer, whose type need not tell a size that is fixed.
    fn operand(&mut self, sums: &[Vec<usize>], loops: &[Size], storage: Storage) -> Value {
        if sums.is_empty() {
            return self.value(ELEMENT);
        }
        let mut operands = Vec::new();
        let size = |sum: &Vec<usize>| {
            let mut size = 1;
            for &position in sum {
                match loops[position] {
                    Size::Fixed(own) => size += own - 1,
                    Size::Dynamic(value) => {
                        operands.push(value);
                        return None;
                    }
                }
            }
            let is_hidden = self.one_in(5);
            operands.extend(is_hidden.then(|| self.constant(Type::Index, size)));
            (!is_hidden).then_some(size)
        };
        let shape = Shape::of(&sums.iter().map(size).collect::<Basis>());
        let name = for_storage(storage, "memref.alloc", "tensor.empty");
        self.computed(name, operands, Type::Buffer { shape, pitch: None, storage })
    }

    fn emit_nest(&mut self, nest: Nest, operands: Vec<Value>) -> Vec<Value> {
        let mut types =
            Vec::from_iter(operands[nest.inputs..].iter().map(|&it| self.function.ty(it)));
        types.retain(|ty| ty.storage() != Some(Storage::Memref));
        let regions = Vec::from_iter((nest.name != CONTRACT).then(|| self.payload(&nest)));
        self.emit(Op { regions, ..Op::new(Kind::Structured(nest), operands) }, &types)
    }

    /// At times the operation runs again, on its own results.
    fn over_buffers(&mut self, nest: Nest) {
        let loops = Vec::from_iter((0..nest.loop_count()).map(|it| self.loop_size(&nest, it)));
        let storage =
            self.one_of(&[Storage::Tensor, Storage::Tensor, Storage::Tensor, Storage::Memref]);
        let mut operands =
            Vec::from_iter(nest.subscripts.iter().map(|it| self.operand(it, &loops, storage)));
        for _ in 0..self.one_of(&[1, 1, 2]) {
            let results = self.emit_nest(nest.clone(), operands.clone());
            operands.splice(operands.len() - results.len().., results);
        }
        operands[nest.inputs..].iter().for_each(|&output| self.observe_tensor(output));
    }

    pub(super) fn named_nest(&mut self) {
        let named = self.rng.choice(NAMED_NESTS).unwrap();
        self.over_buffers(named.nest());
    }

    /// One loop or two, in any order.
    fn projection(&mut self, loops: usize) -> Vec<Vec<usize>> {
        let mut all = Vec::from_iter((0..loops).map(|it| vec![it]));
        self.rng.shuffle(&mut all);
        all.truncate(self.one_of(&[1, 2, 2]));
        all
    }

    pub(super) fn generic_nest(&mut self) {
        let (loops, inputs, outputs) =
            (self.rng.usize(1..4), self.rng.usize(1..3), self.one_of(&[1, 1, 2]));
        // Each loop needs a dimension that gives its size.
        let subscripts = loop {
            let mut all = Vec::from_iter((0..inputs + outputs).map(|_| self.projection(loops)));
            if all[0].len() == 2 && self.one_in(4) {
                all[0] = vec![all[0].concat()];
            }
            if (0..loops).all(|position| all.iter().flatten().any(|it| *it == [position])) {
                break all;
            }
        };
        self.over_buffers(Nest { name: GENERIC, inputs, subscripts, payload: Payload::Region });
    }

    pub(super) fn contraction(&mut self) {
        let forms: [[&[usize]; 3]; 3] =
            [[&[0, 2], &[2, 1], &[0, 1]], [&[0, 1], &[1], &[0]], [&[0, 1], &[0, 1], &[0]]];
        let (sizes, mut subscripts, mut operands) = (self.vector_sizes(3), Vec::new(), Vec::new());
        for loops in self.one_of(&forms) {
            let mut loops = loops.to_vec();
            self.rng.shuffle(&mut loops);
            let own = Vec::from_iter(loops.iter().map(|&it| sizes[it]));
            let (lanes, ty) = (self.lanes(&own), vector(&own, ELEMENT));
            let op = INTEGER_OPS.iter().find(|op| op.name == "arith.index_cast").unwrap();
            operands.extend(
                self.emit(Op::new(Kind::Integer { op, flags: Vec::new() }, vec![lanes]), &[ty]),
            );
            subscripts.push(loops.into_iter().map(|it| vec![it]).collect());
        }
        let payload = Payload::Accumulate(self.one_of(&Nest::KINDS).1);
        let result =
            self.emit_nest(Nest { name: CONTRACT, inputs: 2, subscripts, payload }, operands);
        self.print(result[0]);
    }
}
