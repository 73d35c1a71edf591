//! Loops and branches. A loop is mostly short, wherever in its type it starts.

use super::{Builder, DEEPEST, Role};
use crate::program::{
    Applied, Binary, Block, Expr, Kind, Map, Op, Operator, Relation, Type, Value,
};

impl Builder {
    fn result_types(&mut self) -> Vec<Type> {
        (0..self.one_of(&[0, 0, 0, 1, 1, 2])).map(|_| self.any_type()).collect()
    }

    /// A block that yields `results`. A loop gives its variable, and the bounds of that as values.
    fn block(&mut self, variable: Option<(Type, Role, &[Value])>, results: &[Type]) -> Block {
        let outside = (self.visible.len(), self.guards.len());
        let mut arguments = Vec::new();
        if let Some((ty, role, bounds)) = variable {
            let carried: Vec<Value> =
                results.iter().map(|&ty| self.define(ty, Role::Any)).collect();
            let variable = self.define(ty, role);
            self.guards.extend(bounds.iter().map(|&bound| [variable, bound]));
            arguments = [vec![variable], carried].concat();
        }
        self.blocks.push(Block::default());
        if self.blocks.len() > DEEPEST {
            self.one_of(&[Self::application, Self::access, Self::printed_condition])(self);
        } else {
            self.statements(1..3);
        }
        if !self.guards.is_empty() && self.rng.bool() {
            let condition = self.guarded_compare();
            self.print(condition);
        }
        let yielded = results.iter().map(|&ty| self.value(ty)).collect();
        self.visible.truncate(outside.0);
        self.guards.truncate(outside.1);
        Block { arguments, yielded, ..self.blocks.pop().unwrap() }
    }

    fn finish(&mut self, op: Op, types: &[Type]) {
        for result in self.emit(op, types) {
            self.observe(result);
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
        let initial = types.iter().map(|&ty| self.value(ty)).collect();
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
        op.operands.extend(types.iter().map(|&ty| self.value(ty)));
        op.regions.push(self.block(Some((ty, Role::Any, &bounds)), &types));
        self.finish(op, &types);
    }
}
