//! Loops and branches. A loop is mostly short, wherever in its type it starts.

use super::{Builder, DEEPEST, Role};
use crate::program::{
    Applied, Binary, Block, Expr, Kind, Map, Op, Operator, Relation, Type, Value,
};

impl Builder {
    fn carried_type(&mut self) -> Type {
        let ty = self.any_type();
        if self.one_in(6) { Type::lanes(&[2], ty, false) } else { ty }
    }

    fn result_types(&mut self) -> Vec<Type> {
        (0..self.one_of(&[0, 0, 0, 1, 1, 2])).map(|_| self.carried_type()).collect()
    }

    /// A block whose values and guards end with it.
    pub(super) fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let outside = (self.visible.len(), self.guards.len());
        self.blocks.push(Block::default());
        fill(self);
        self.visible.truncate(outside.0);
        self.guards.truncate(outside.1);
        self.blocks.pop().unwrap()
    }

    pub(super) fn contents(&mut self) {
        if self.blocks.len() > DEEPEST {
            let last =
                [Self::application, Self::access, Self::printed_condition, Self::shaped_access];
            self.one_of(&last)(self);
        } else {
            self.statements(1..3);
        }
        if !self.guards.is_empty() && self.rng.bool() {
            let condition = self.guarded_compare();
            self.print(condition);
        }
    }

    /// What a loop carries on in the place of `carried`: mostly a recurrence.
    pub(super) fn next(&mut self, carried: Value) -> Value {
        let (ty, step) = (self.function.ty(carried), self.one_of(&[1, 2, 4, -1, 50]));
        match self.rng.u32(..4) {
            0 => self.value(ty),
            1 => self.derived(carried),
            _ => {
                let step = self.constant(ty, step);
                self.binary(Binary::Add, carried, step)
            }
        }
    }

    /// A block that yields `results`. A loop gives its variable, and the bounds of that as values.
    fn block(&mut self, variable: Option<(Type, Role, &[Value])>, results: &[Type]) -> Block {
        let (mut arguments, mut yielded) = (Vec::new(), Vec::new());
        let block = self.nested(|it| {
            let mut carried = Vec::new();
            if let Some((ty, role, bounds)) = variable {
                carried.extend(results.iter().map(|&ty| it.define(ty, Role::Any)));
                let variable = it.define(ty, role);
                it.guards.extend(bounds.iter().map(|&bound| [variable, bound]));
                arguments = [&[variable], &carried[..]].concat();
            }
            it.contents();
            carried.iter().for_each(|&value| it.observe(value));
            yielded = match variable {
                Some(_) => carried.iter().map(|&value| it.next(value)).collect(),
                None => results.iter().map(|&ty| it.start(ty)).collect(),
            };
        });
        Block { arguments, yielded, ..block }
    }

    fn start(&mut self, ty: Type) -> Value {
        match self.rng.bool() {
            true if ty == Type::lanes(&[2], Type::Index, false) => self.lanes(&[2]),
            true => self.value(ty),
            false => self.any_constant(ty),
        }
    }

    /// A short loop over a buffer, which may carry an offset.
    pub(super) fn tiles(&mut self) {
        let step = self.one_of(&[1, 2, 4]);
        let numbers = [0, self.rng.i128(1..14), step, self.rng.i128(0..3)];
        let operands = numbers.map(|it| self.constant(Type::Index, it));
        let (mut arguments, mut yielded) = (Vec::new(), Vec::new());
        let block = self.nested(|it| {
            arguments.extend([(); 2].map(|()| it.define(Type::Index, Role::Any)));
            it.counters.push(arguments[usize::from(it.rng.u32(..4) == 0)]);
            it.shaped_access();
            it.contents();
            it.counters.pop();
            yielded.push(it.next(arguments[1]));
        });
        let op = Op::new(Kind::For { is_unsigned: false }, operands.into());
        self.finish(
            Op { regions: vec![Block { arguments, yielded, ..block }], ..op },
            &[Type::Index],
        );
    }

    pub(super) fn indexing_loop(&mut self) {
        let domain = vec![self.one_of(&[3, 7, 31]), self.rng.i128(0..5)];
        let mut map = Map { dimensions: 1, symbols: 1, domain, ..Map::default() };
        // XLA multiplies and divides by numbers only.
        let result = self.expr(&Map { dimensions: 2, ..Map::default() }, 2);
        map.results.push(result);
        let maps =
            vec![Applied { map, operands: vec![self.small_index()], is_alias: self.rng.bool() }];
        let (initial, mut arguments, mut yielded) =
            (self.start(Type::Index), Vec::new(), Vec::new());
        let block = self.nested(|it| {
            arguments.extend([(); 3].map(|()| it.define(Type::Index, Role::Any)));
            it.observe(arguments[1]);
            it.counters.push(arguments[usize::from(it.rng.bool())]);
            it.shaped_access();
            it.counters.pop();
            yielded.push(it.next(arguments[2]));
        });
        let regions = vec![Block { arguments, yielded, ..block }];
        self.finish(
            Op { maps, regions, ..Op::new(Kind::IndexingLoop, vec![initial]) },
            &[Type::Index],
        );
    }

    pub(super) fn finish(&mut self, op: Op, types: &[Type]) {
        for result in self.emit(op, types) {
            self.observe(result);
            if self.one_in(3) {
                let next = self.by(Binary::Add, result, 3);
                self.print(next);
            }
        }
    }

    /// Adds the branches, in which `guard` has been compared.
    fn branches(&mut self, mut op: Op, guard: [Value; 2]) {
        let types = self.result_types();
        self.guards.push(guard);
        for _ in 0..if types.is_empty() { self.rng.u32(1..3) } else { 2 } {
            op.regions.push(self.block(None, &types));
        }
        self.guards.pop();
        self.finish(op, &types);
    }

    pub(super) fn scf_if(&mut self) {
        let ty = self.any_type();
        let a = self.value(ty);
        let b = self.anything_like(a);
        let mut condition = self.compare(a, b);
        if self.one_in(3) {
            let (binary, other) =
                (self.one_of(&[Binary::And, Binary::Or, Binary::Xor]), self.condition());
            condition = self.binary(binary, condition, other);
        }
        self.branches(Op::new(Kind::If, vec![condition]), [a, b]);
    }

    pub(super) fn affine_if(&mut self) {
        let mut set = self.operands(Role::Dimension);
        for _ in 0..self.rng.u32(1..4) {
            let depth = self.one_of(&[0, 0, 1, 1, 2]);
            let (expr, bound) = (self.expr(&set.map, depth), self.offset());
            let (left, right) = if self.rng.bool() { (expr, bound) } else { (bound, expr) };
            set.map.results.push(left.with(Operator::Sub, &right));
            let is_equality = self.one_in(6);
            set.map.relations.push(if is_equality {
                Relation::Zero
            } else {
                Relation::AtLeastZero
            });
        }
        let guard = [set.operands[0], self.any_constant(Type::Index)];
        self.branches(Op { maps: vec![set], ..Op::new(Kind::AffineIf, Vec::new()) }, guard);
    }

    /// How far the end of a loop is from its start.
    fn extent(&mut self, step: i128) -> i128 {
        let extent = step * self.rng.i128(0..5) + self.one_of(&[-1, 0, 0, 1]);
        self.numbers.push(extent);
        extent
    }

    fn step(&mut self) -> i128 {
        if self.rng.bool() { 1 } else { self.size() }
    }

    fn affine_bounds(&mut self, step: i128) -> [Applied; 2] {
        let extent = self.extent(step);
        let single = |result, operands: Vec<Value>| {
            let map = Map { symbols: operands.len(), results: vec![result], ..Map::default() };
            Applied { map, operands, is_alias: false }
        };
        let start = self.one_of(&[0, 0, 0, 1, -3, 64, 5_000_000]);
        match self.rng.u32(..5) {
            0 | 1 => [start, start + extent].map(|it| single(Expr::Number(it), Vec::new())),
            2 => {
                let symbol = self.index(Role::Symbol);
                [single(Expr::Number(0), Vec::new()), single(Expr::Variable(0), vec![symbol])]
            }
            _ => {
                let (mut lower, depth) = (self.operands(Role::Dimension), self.rng.u32(..2));
                let (mut upper, first) = (lower.clone(), self.expr(&lower.map, depth));
                upper.map.results.push(first.with(Operator::Add, &Expr::Number(extent)));
                lower.map.results.push(first);
                for bound in [&mut lower, &mut upper] {
                    if self.one_in(3) {
                        let other =
                            if self.rng.bool() { self.offset() } else { self.variable(&bound.map) };
                        bound.map.results.push(other);
                    }
                }
                [lower, upper]
            }
        }
    }

    pub(super) fn affine_for(&mut self) {
        let (step, types) = (self.step(), self.result_types());
        let maps = self.affine_bounds(step);
        let initial = types.iter().map(|&ty| self.start(ty)).collect();
        let bounds = [maps[1].operands.clone(), vec![self.any_constant(Type::Index)]].concat();
        let regions = vec![self.block(Some((Type::Index, Role::Dimension, &bounds)), &types)];
        let op = Op { maps: maps.into(), regions, ..Op::new(Kind::AffineFor { step }, initial) };
        self.finish(op, &types);
    }

    pub(super) fn scf_for(&mut self) {
        let (ty, step, types) = (self.any_type(), self.step() % 127, self.result_types());
        let (start, extent) = (if self.rng.bool() { 0 } else { self.number() }, self.extent(step));
        let bounds = match self.rng.u32(..4) {
            0 => [start, start + extent].map(|it| self.constant(ty, it)),
            1 => [self.constant(ty, start), self.value(ty)],
            2 => [self.value(ty), self.value(ty)],
            _ => {
                let (lower, extent) = (self.value(ty), self.constant(ty, extent));
                [lower, self.binary(Binary::Add, lower, extent)]
            }
        };
        let step = if self.one_in(8) { self.value(ty) } else { self.constant(ty, step) };
        let mut op =
            Op::new(Kind::For { is_unsigned: self.one_in(3) }, vec![bounds[0], bounds[1], step]);
        op.operands.extend(types.iter().map(|&ty| self.start(ty)));
        op.regions.push(self.block(Some((ty, Role::Any, &bounds)), &types));
        self.finish(op, &types);
    }
}
