//! Affine operations without a region.

use super::{Builder, Role};
use crate::program::{Applied, Basis, Binary, Kind, MEMORY, Map, Op, Type, Value};

impl Builder {
    /// Operands for a map that has no results yet. Its dimensions play `role`.
    pub(super) fn operands(&mut self, role: Role) -> Applied {
        let (dimensions, symbols) = self.one_of(&[(1, 0), (1, 0), (2, 0), (1, 1), (2, 1), (0, 1)]);
        let roles = [vec![role; dimensions], vec![Role::Symbol; symbols]].concat();
        Applied {
            map: Map { dimensions, symbols, ..Map::default() },
            operands: roles.into_iter().map(|role| self.index(role)).collect(),
            is_alias: self.one_in(3),
        }
    }

    fn fill(&mut self, mut applied: Applied, results: usize) -> Vec<Applied> {
        for _ in 0..results {
            let depth = self.rng.u32(u32::from(results == 1)..3);
            let is_number = results > 1 && self.one_in(4);
            let result = if is_number { self.offset() } else { self.expr(&applied.map, depth) };
            applied.map.results.push(result);
        }
        vec![applied]
    }

    pub(super) fn application(&mut self) {
        let (kind, results) = match self.rng.u32(..5) {
            0 => (Kind::Min, self.rng.usize(2..4)),
            1 => (Kind::Max, 2),
            _ => (Kind::Apply, 1),
        };
        let applied = self.operands(Role::Any);
        let op = Op { maps: self.fill(applied, results), ..Op::new(kind, Vec::new()) };
        let result = self.emit(op, &[Type::Index])[0];
        self.observe(result);
    }

    pub(super) fn access(&mut self) {
        // The custom form has no alias here, and cannot give one value two positions. MLIR's parser
        // also fails on a second mention of a name such as `%v#1` in subscripts.
        let applied = loop {
            let applied = Applied { is_alias: false, ..self.operands(Role::Dimension) };
            let all = &applied.operands;
            let is_grouped = all.iter().any(|&it| self.function.values[it].name.contains('#'));
            if !is_grouped && (1..all.len()).all(|at| !all[..at].contains(&all[at])) {
                break applied;
            }
        };
        // Only the generic form can have an operand that no subscript names.
        let maps = loop {
            let maps = self.fill(applied.clone(), 2);
            let is_named = |position| maps[0].map.results.iter().any(|it| it.mentions(position));
            if (0..applied.operands.len()).all(is_named) {
                break maps;
            }
        };
        let memory = self.value(MEMORY);
        if self.rng.bool() {
            let stored = self.value(Type::Int(32));
            self.emit(Op { maps, ..Op::new(Kind::Store, vec![stored, memory]) }, &[]);
        } else {
            let loaded =
                self.emit(Op { maps, ..Op::new(Kind::Load, vec![memory]) }, &[Type::Int(32)]);
            self.print(loaded[0]);
        }
    }

    /// A basis for `count` indices, with or without the outermost size, and its operands.
    fn basis(&mut self, count: usize) -> (Basis, Vec<Value>) {
        let length = count - usize::from(!self.one_in(3));
        let basis: Basis = (0..length).map(|_| (!self.one_in(6)).then(|| self.size())).collect();
        let sizes = basis.iter().filter(|it| it.is_none()).map(|_| self.index(Role::Any)).collect();
        (basis, sizes)
    }

    fn remainder(&mut self, value: Value, size: i128) -> Value {
        let size = self.constant(Type::Index, size);
        self.binary(Binary::RemU, value, size)
    }

    pub(super) fn linearize(&mut self) {
        let (count, is_disjoint) = (self.rng.usize(2..4), self.rng.bool());
        let (basis, sizes) = self.basis(count);
        let mut indices = Vec::new();
        for size in [vec![None; count - basis.len()], basis.clone()].concat() {
            let index = self.index(Role::Any);
            let bound = size.filter(|_| is_disjoint && !self.one_in(3));
            indices.push(bound.map_or(index, |size| self.remainder(index, size)));
        }
        let (innermost, size) = (indices[count - 1], basis[basis.len() - 1]);
        let op = Op::new(Kind::Linearize { basis, is_disjoint }, [indices, sizes].concat());
        let result = self.emit(op, &[Type::Index])[0];
        self.observe(result);
        // Only `disjoint` makes these two equal.
        let digit = size.map_or(result, |size| self.remainder(result, size));
        let condition = self.compare(digit, innermost);
        self.print(condition);
    }

    pub(super) fn delinearize(&mut self) {
        let count = self.rng.usize(2..4);
        let (basis, sizes) = self.basis(count);
        let operands = [vec![self.index(Role::Any)], sizes].concat();
        let op = Op::new(Kind::Delinearize { basis }, operands);
        let digits = self.emit(op, &vec![Type::Index; count]);
        let digit = self.one_of(&digits);
        self.observe(digit);
    }
}
