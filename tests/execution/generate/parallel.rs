//! `scf.forall`, `scf.parallel`, `affine.parallel` and `gpu.launch`, with few iterations or threads.

use super::{Builder, Role};
use crate::program::{Applied, Basis, Block, Expr, Kind, Map, Op, Type, Value};

impl Builder {
    /// Only `scf.forall` can have a number in the place of an operand.
    fn number_or_operand(
        &mut self,
        number: i128,
        is_forall: bool,
        operands: &mut Vec<Value>,
    ) -> Option<i128> {
        if is_forall && !self.one_in(4) {
            return Some(number);
        }
        operands.push(self.constant(Type::Index, number));
        None
    }

    fn parallel_bounds(&mut self, is_forall: bool, operands: &mut Vec<Value>) -> [Basis; 3] {
        let (rank, is_normal) = (self.one_of(&[1, 1, 2]), self.rng.bool());
        [0, 1, 2].map(|list| {
            let bound = |_| {
                let number = match list {
                    0 | 2 if is_normal => list / 2,
                    0 => self.one_of(&[0, 1, 2, -1]),
                    1 if self.one_in(4) => {
                        operands.push(self.small_index());
                        return None;
                    }
                    1 => self.rng.i128(0..6),
                    _ => self.rng.i128(1..4),
                };
                self.number_or_operand(number, is_forall, operands)
            };
            (0..rank).map(bound).collect()
        })
    }

    /// The body of a nest, whose accesses count by one of `variables`. The caller drops that counter.
    fn parallel_body(&mut self, variables: &[Value]) {
        let [observed, counter] = [(); 2].map(|()| self.one_of(variables));
        self.observe(observed);
        self.counters.push(counter);
        self.shaped_access();
        if self.one_in(3) {
            self.contents();
        }
    }

    pub(super) fn parallel(&mut self) {
        let (is_forall, mut operands) = (!self.one_in(3), Vec::new());
        let bounds = self.parallel_bounds(is_forall, &mut operands);
        let shared = (is_forall && !self.one_in(3)).then(|| self.tensor());
        let (types, mut arguments) =
            (Vec::from_iter(shared.map(|it| self.function.ty(it))), Vec::new());
        let block = self.nested(|it| {
            arguments.extend(bounds[0].iter().map(|_| it.define(Type::Index, Role::Any)));
            it.parallel_body(&arguments);
            let whole = types.first().map(|&ty| it.define(ty, Role::Any));
            arguments.extend(whole);
            let insertion = whole.map(|whole| it.insertion(whole));
            let writes = it.nested(|it| {
                if let Some((operands, lists)) = insertion {
                    it.shaped("tensor.parallel_insert_slice", operands, lists, &[]);
                }
            });
            if is_forall {
                it.emit(Op { regions: vec![writes], ..Op::new(Kind::InParallel, Vec::new()) }, &[]);
            }
            it.counters.pop();
        });
        operands.extend(shared);
        let op = Op::new(Kind::Parallel { is_forall, bounds }, operands);
        for result in self.emit(Op { regions: vec![Block { arguments, ..block }], ..op }, &types) {
            self.observe_tensor(result);
        }
    }

    /// Bounds are not simplified in context in the generic form, so a parameter joins the number only
    /// where nothing is known of it.
    fn shared_bound(&mut self, number: i128) -> Applied {
        let is_free = self.blocks.len() == 1 && self.guards.is_empty();
        let operands = Vec::from_iter((is_free && self.one_in(3)).then(|| self.rng.usize(..3)));
        let results =
            operands.iter().map(|_| Expr::Variable(0)).chain([Expr::Number(number)]).collect();
        let map = Map { symbols: operands.len(), results, ..Map::default() };
        Applied { map, operands, is_alias: false }
    }

    pub(super) fn affine_parallel(&mut self) {
        let rank = self.one_of(&[1, 2, 2]);
        let bound = |at| {
            let number = if at < rank { self.rng.i128(-1..2) } else { self.rng.i128(1..7) };
            self.shared_bound(number)
        };
        let maps = (0..2 * rank).map(bound).collect();
        let (steps, mut arguments) = ((0..rank).map(|_| self.rng.i128(1..4)).collect(), Vec::new());
        let block = self.nested(|it| {
            arguments.extend((0..rank).map(|_| it.define(Type::Index, Role::Dimension)));
            it.parallel_body(&arguments);
            it.counters.pop();
        });
        let regions = vec![Block { arguments, ..block }];
        self.emit(Op { maps, regions, ..Op::new(Kind::AffineParallel { steps }, Vec::new()) }, &[]);
    }

    pub(super) fn launch(&mut self) {
        // No launch may be inside another.
        if self.blocks.len() > 1 {
            return self.parallel();
        }
        let size = |most: i128| match self.rng.i128(1..=most) {
            2.. if self.one_in(4) => self.small_index(),
            number => self.constant(Type::Index, number),
        };
        let (sizes, mut arguments) = ([3, 1, 1, 4, 2, 1].map(size), Vec::new());
        let block = self.nested(|it| {
            arguments.extend([(); 12].map(|()| it.define(Type::Index, Role::Any)));
            let size = it.one_of(&[arguments[9], sizes[3]]);
            it.guards.push([arguments[3], size]);
            it.parallel_body(&[0, 3, 3, 4, 6, 9].map(|at| arguments[at]));
            let condition = it.guarded_compare();
            it.print(condition);
            it.counters.pop();
        });
        let regions = vec![Block { arguments, ..block }];
        self.emit(Op { regions, ..Op::new(Kind::Launch, sizes.into()) }, &[]);
    }
}
