//! Branches and loops made of blocks, and `scf.while`.

use super::{Builder, Role};
use crate::program::{BOOL, Binary, Block, Kind, Op, Target, Value};

impl Builder {
    fn jump(&mut self, condition: Option<Value>, targets: &[(usize, &[Value])]) {
        let passed = targets.iter().flat_map(|it| it.1.iter().copied());
        let target = |&(block, all): &(usize, &[Value])| Target { block, arguments: all.len() };
        let kind = Kind::Jump { targets: targets.iter().map(target).collect() };
        self.emit(Op::new(kind, condition.into_iter().chain(passed).collect()), &[]);
    }

    /// A block whose values stay visible, since it dominates the later ones.
    fn dominating(&mut self, arguments: &[Value], fill: impl FnOnce(&mut Self)) -> Block {
        self.blocks.push(Block { arguments: arguments.into(), ..Block::default() });
        fill(self);
        self.blocks.pop().unwrap()
    }

    /// Ends the open block with branches.
    pub(super) fn graph(&mut self) {
        let regions = if self.rng.bool() { self.diamond() } else { self.cycle() };
        self.emit(Op { regions, ..Op::new(Kind::Blocks, Vec::new()) }, &[]);
    }

    pub(super) fn nested_graph(&mut self) {
        let regions = vec![self.nested(Self::graph)];
        self.emit(Op { regions, ..Op::new(Kind::Execute, Vec::new()) }, &[]);
    }

    /// At times the second edge goes straight to the join.
    fn diamond(&mut self) -> Vec<Block> {
        let ty = self.any_type();
        let (a, has_two_arms) = (self.value(ty), self.rng.bool());
        let b = self.anything_like(a);
        let (condition, join) = (self.compare(a, b), 2 + usize::from(has_two_arms));
        let passed = if has_two_arms { &[][..] } else { &[b] };
        let mut blocks =
            vec![self.dominating(&[], |it| it.jump(Some(condition), &[(1, &[]), (2, passed)]))];
        self.guards.push([a, b]);
        for _ in 1..join {
            blocks.push(self.nested(|it| {
                it.contents();
                let passed = if it.rng.bool() { a } else { it.anything_like(a) };
                it.jump(None, &[(join, &[passed])]);
            }));
        }
        let joined = self.define(ty, Role::Any);
        blocks.push(self.dominating(&[joined], |it| {
            it.observe(joined);
            let condition = it.guarded_compare();
            it.print(condition);
        }));
        self.guards.pop();
        blocks
    }

    /// The first values of a counter and of one more value, the counter's end, and its step.
    fn counting(&mut self) -> ([Value; 2], Value, i128) {
        let (ty, step) = (self.any_type(), self.one_of(&[1, 1, 2, 3, 4, -1]));
        let start = self.one_of(&[0, 0, 1, -3, 100, 120]);
        let end = start + step * self.rng.i128(0..5) + self.one_of(&[0, 0, 1]);
        let end = if self.one_in(4) { self.value(ty) } else { self.constant(ty, end) };
        ([self.constant(ty, start), self.anything_like(end)], end, step)
    }

    fn goes_on(&mut self, counter: Value, end: Value, step: i128) -> Value {
        let predicates: &[&str] =
            if step < 0 { &["sgt", "sge", "ugt"] } else { &["slt", "slt", "ult", "sle", "ne"] };
        let kind = Kind::Compare { name: "arith.cmpi", predicate: self.one_of(predicates) };
        self.emit(Op::new(kind, vec![counter, end]), &[BOOL])[0]
    }

    /// Gives the values for the next iteration.
    fn iteration(&mut self, [counter, carried]: [Value; 2], step: i128) -> [Value; 2] {
        self.contents();
        [self.by(Binary::Add, counter, step), self.next(carried)]
    }

    fn cycle(&mut self) -> Vec<Block> {
        let (initial, end, step) = self.counting();
        let entry = self.dominating(&[], |it| it.jump(None, &[(1, &initial)]));
        let values = initial.map(|it| self.define(self.function.ty(it), Role::Any));
        let head = self.dominating(&values, |it| {
            let goes_on = it.goes_on(values[0], end, step);
            it.jump(Some(goes_on), &[(2, &[]), (3, &[])]);
        });
        self.guards.push([values[0], end]);
        let body = self.nested(|it| {
            let next = it.iteration(values, step);
            it.jump(None, &[(1, &next)]);
        });
        let exit =
            self.dominating(&[], |it| values.into_iter().for_each(|value| it.observe(value)));
        self.guards.pop();
        vec![entry, head, body, exit]
    }

    pub(super) fn scf_while(&mut self) {
        let (initial, end, step) = self.counting();
        let types = initial.map(|it| self.function.ty(it));
        let region = |is_before| {
            let (mut arguments, mut yielded) = (Vec::new(), Vec::new());
            let block = self.nested(|it| {
                let values = types.map(|ty| it.define(ty, Role::Any));
                it.guards.push([values[0], end]);
                arguments = values.into();
                yielded = match is_before {
                    true => vec![it.goes_on(values[0], end, step), values[0], values[1]],
                    false => it.iteration(values, step).into(),
                };
            });
            Block { arguments, yielded, ..block }
        };
        let regions = [true, false].map(region).into();
        self.finish(Op { regions, ..Op::new(Kind::While, initial.into()) }, &types);
    }
}
