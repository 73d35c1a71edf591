//! Small indices, and the ids and promises that make them small.

use super::{Builder, Role};
use crate::inputs::MOST_IN_A_GRID;
use crate::program::{Applied, BOOL, Binary, Expr, Kind, Map, Op, Operator, Type, Value};

/// IREE gives this bound to a size of which it knows no better one.
const MOST_IN_A_DOUBLE: i128 = (1 << 53) - 1;

impl Builder {
    /// Mostly in `[0, 16]`, for a reason that the product can know.
    pub(super) fn small_index(&mut self) -> Value {
        let (number, flags) = (self.rng.i128(0..6), std::mem::replace(&mut self.has_flags, false));
        let index = match self.rng.u32(..9) {
            0..3 if let Some(&counter) = self.counters.last() => counter,
            0..4 => self.constant(Type::Index, number),
            4 | 5 => self.id(),
            6 => {
                let index = self.index(Role::Any);
                self.by(Binary::RemU, index, number + 2)
            }
            _ => {
                use Binary::{Add, MinS, Mul, Sub};
                let (index, binary) =
                    (self.small_index(), self.one_of(&[Add, Add, Mul, MinS, Sub]));
                self.by(binary, index, number)
            }
        };
        self.has_flags = flags;
        if self.is_downstream && self.one_in(3) { self.passed_through(index) } else { index }
    }

    fn id(&mut self) -> Value {
        let threads = if self.function.block_size.is_some() { 1024 } else { self.threads };
        if self.is_downstream && self.one_in(4) {
            return self.id_of_xla();
        }
        let (name, bound) = match self.rng.u32(..if self.is_downstream { 9 } else { 6 }) {
            1 if self.one_in(3) => ("gpu.grid_dim", None),
            2 if self.function.grid_size.is_some() => ("gpu.block_id", None),
            0 => ("gpu.lane_id", Some(4)),
            1 => ("gpu.block_id", None),
            6 | 7 => ("hal.interface.workgroup.id", Some(4)),
            8 => ("own.thread", Some(threads)),
            _ => ("gpu.thread_id", Some(threads)),
        };
        let lists = Vec::from_iter(bound.map(|it| vec![Some(it)]));
        self.shaped(name, Vec::new(), lists, &[Type::Index])[0]
    }

    fn declare_last(&mut self, range: [i128; 2]) {
        self.blocks.last_mut().unwrap().ops.last_mut().unwrap().range = Some(range);
    }

    /// XLA gives an id the range of its launch.
    fn id_of_xla(&mut self) -> Value {
        let (name, lists, size) = match self.rng.bool() {
            true => ("gpu.thread_id", vec![vec![Some(1024)]], self.threads),
            false => {
                ("gpu.block_id", Vec::new(), self.function.grid_size.unwrap_or(MOST_IN_A_GRID))
            }
        };
        let id = self.shaped(name, Vec::new(), lists, &[Type::Index])[0];
        self.declare_last([0, size - 1]);
        id
    }

    pub(super) fn ranged_application(&mut self) {
        let results = vec![Expr::Variable(0).with(Operator::Add, &Expr::Number(3))];
        let map = Map { dimensions: 1, results, ..Map::default() };
        let maps = vec![Applied { map, operands: vec![self.index(Role::Any)], is_alias: false }];
        let value = self.emit(Op { maps, ..Op::new(Kind::Apply, Vec::new()) }, &[Type::Index])[0];
        let range = [self.one_of(&[-6, 0, 3]), self.one_of(&[15, 300])];
        self.declare_last(range);
        self.numbers.extend(range);
        self.observe(value);
        self.counters.push(value);
        self.shaped_access();
        self.counters.pop();
    }

    pub(super) fn passed_through(&mut self, index: Value) -> Value {
        let names =
            ["iree_codegen.index_hint", "iree_tensor_ext.dispatch.workload.ordinal", "own.second"];
        let name = self.one_of(&names);
        let first = (name == "own.second").then(|| self.index(Role::Any));
        self.computed(name, first.into_iter().chain([index]).collect(), Type::Index)
    }

    pub(super) fn assumption(&mut self) {
        let ty = self.any_type();
        let (value, bound) = (self.value(ty), self.one_of(&[12, 12, 100]));
        let (bound, predicate) =
            (self.constant(ty, bound), self.one_of(&["ult", "slt", "sle", "ne"]));
        let compare = Op::new(Kind::Compare { name: "arith.cmpi", predicate }, vec![value, bound]);
        let condition = self.emit(compare, &[BOOL]);
        self.shaped("llvm.intr.assume", condition, Vec::new(), &[]);
        self.guards.push([value, bound]);
        let implied = self.guarded_compare();
        self.print(implied);
    }

    pub(super) fn declared_range(&mut self) {
        let (index, divisor) = (self.index(Role::Any), self.one_of(&[1, 2, 3, 4]));
        let multiple = self.by(Binary::Mul, index, divisor);
        let numbers = [self.one_of(&[0, divisor]), self.one_of(&[64, MOST_IN_A_DOUBLE]), divisor];
        let lists = numbers.map(|it| vec![Some(it)]).into();
        let promised = self.shaped("util.assume.int", vec![multiple], lists, &[Type::Index])[0];
        let promised = if self.rng.bool() { self.passed_through(promised) } else { promised };
        let (binary, other) = (self.one_of(&[Binary::RemS, Binary::MaxS]), self.rng.i128(1..5));
        let result = self.by(binary, promised, other);
        self.observe(result);
    }
}
