//! The forms of a number that is built on compares, such as a `select` that is a minimum.

use super::pool::{Part, Pool, Use};
use super::search::Search;
use crate::prove::bits::{BinOp, Int, Op, Pred, Sign};

/// Tries the forms with as many new instructions as the search asks for.
pub fn search(search: &mut Search<'_>, pool: &Pool<'_>) {
    let (width, steps) = (search.cone.width(), search.steps);
    let values: Vec<&Part> =
        pool.values.iter().filter(|it| it.is_integer() && search.affords(it.uses)).collect();
    let mut numbers = Numbers { search, pool, values: &values, width };
    match steps {
        0 => values.iter().filter(|a| a.width == width).for_each(|a| numbers.attempt(a)),
        1 => numbers.one_step(),
        2 => numbers.two_steps(),
        _ => {}
    }
}

struct Numbers<'s, 'a> {
    search: &'s mut Search<'a>,
    pool: &'s Pool<'s>,
    /// The affordable integers.
    values: &'s [&'s Part],
    /// That of the root.
    width: u32,
}

impl Numbers<'_, '_> {
    fn attempt(&mut self, part: &Part) {
        let search = &mut *self.search;
        if search.suffices(part.uses) && search.goes_on() && search.table().agrees(&part.form) {
            search.attempt(&[], &part.form, None, part.uses);
        }
    }

    fn attempt_operator<const N: usize>(&mut self, op: Op, operands: [&Part; N]) {
        let (search, uses) = (&mut *self.search, Use::of(&operands));
        if search.suffices(uses)
            && search.goes_on()
            && search.table().would_agree(op, self.width, &operands.map(|it| &it.form))
        {
            search.attempt(&[], &Part::apply(op, self.width, operands).form, None, uses);
        }
    }

    fn one_step(&mut self) {
        let (values, width) = (self.values, self.width);
        for (index, a) in values.iter().enumerate() {
            self.on_top_of(a, &values[index + 1..]);
        }
        let arms = values.iter().filter(|arm| arm.width == width);
        for c in values.iter().filter(|c| c.width == 1) {
            for (a, b) in arms.clone().flat_map(|a| arms.clone().map(move |b| (a, b))) {
                if a.form != b.form {
                    self.attempt_operator(Op::Select, [c, a, b]);
                }
            }
        }
    }

    /// A cast or negation of a minimum, maximum or magnitude, a clamp, or an extended compare.
    fn two_steps(&mut self) {
        let (values, pool) = (self.values, self.pool);
        let may_be_compare = self.search.table().has_only_truth_values();
        let zero = Part::constant(&[Int::zero(self.width)].into());
        for a in values.iter().filter(|a| a.width > 1) {
            if !self.search.affords(a.uses) {
                continue;
            }
            let constants = &pool.constants(a.width).near;
            let constants: Vec<Part> = constants.iter().map(Part::constant).collect();
            let others = values.iter().copied().filter(|b| b.is_like(a) && b.form != a.form);
            let mut inner: Vec<Part> = pool.measures(a).collect();
            for b in others.chain(&constants).filter(|b| self.search.suffices(a.uses | b.uses)) {
                inner.extend(pool.extremes().map(|op| Part::apply(op, a.width, [a, b])));
                if may_be_compare {
                    inner.extend(Pred::ALL.map(|pred| Part::apply(Op::Compare(pred), 1, [a, b])));
                }
            }
            for first in inner.iter().filter(|it| self.search.suffices(it.uses)).collect::<Vec<_>>()
            {
                first.casts(self.width).for_each(|cast| self.attempt(&cast));
                if first.width == self.width {
                    self.attempt_operator(Op::Binary(BinOp::Sub), [&zero, first]);
                }
            }
        }
    }

    /// One operator on `a`: alone, with one of `others`, or with a constant.
    fn on_top_of(&mut self, a: &Part, others: &[&Part]) {
        let (pool, width) = (self.pool, self.width);
        for b in others.iter().filter(|b| b.is_like(a)) {
            if self.search.suffices(a.uses | b.uses) {
                self.intrinsics(a, b);
                self.intrinsics(b, a);
                if a.width == width {
                    pool.combinations(a, b).for_each(|part| self.attempt(&part));
                }
            }
        }
        if !self.search.suffices(a.uses) {
            return;
        }
        a.casts(width).for_each(|cast| self.attempt(&cast));
        if a.width > 1 {
            let constants = &pool.constants(a.width).all;
            constants.iter().for_each(|constant| self.intrinsics(a, &Part::constant(constant)));
            if a.width == width {
                let parts = pool.measures(a).chain(pool.with_constants(a, constants));
                for part in parts {
                    if !self.search.suffices(a.uses) {
                        return;
                    }
                    self.attempt(&part);
                }
            }
        }
    }

    /// Those of two operands.
    fn intrinsics(&mut self, a: &Part, b: &Part) {
        if !self.search.suffices(a.uses | b.uses) {
            return;
        }
        let (vocabulary, width) = (self.search.cone.vocabulary, self.width);
        let others = Sign::BOTH.into_iter().flat_map(|sign| {
            [Op::Saturating(BinOp::Add, sign), Op::Saturating(BinOp::Sub, sign), Op::ThreeWay(sign)]
        });
        for op in self.pool.extremes().chain(others) {
            if vocabulary.has(op) && op.accepts(width, &[a.width; 2]) {
                self.attempt_operator(op, [a, b]);
            }
        }
    }
}
