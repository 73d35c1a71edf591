//! The new compares that a condition is likely to be joined from.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::fit::predicates;
use super::points::members;
use super::pool::{Part, Pool};
use super::table::{Row, SampleTable};
use crate::prove::bits::{BinOp, Int, Op, Pred};

/// How many rows are enough to rank them.
pub const ROWS: usize = 48;

/// Sets of positions in `Pred::ALL`: all, and those that are enough beside a constant.
const ANY: u64 = 0b11_1111_1111;
const STRICT: u64 = 0b01_0101_0111;

/// For `and`, up to `most` compares that hold wherever the goal does; for `or`, as many that hold
/// only there. Each is of one of `pairs`, or of one of `numbers` and a constant.
pub fn likeliest(
    table: &SampleTable<'_>,
    pool: &Pool<'_>,
    goal: &[(Row, bool)],
    pairs: &[[&Part; 2]],
    numbers: &[&Part],
    most: usize,
) -> Vec<(BinOp, Part)> {
    let mut ranking = Ranking { goal, found: [Vec::new(), Vec::new()] };
    for &[a, b] in pairs {
        let at =
            |&(row, _): &(Row, bool)| (table.evaluate(&a.form, row), table.evaluate(&b.form, row));
        ranking.add([a, b], goal.iter().map(at), ANY);
    }
    for &a in numbers {
        let values: Vec<_> = goal.iter().map(|&(row, _)| table.evaluate(&a.form, row)).collect();
        for constant in pool.constants(a.width).near.iter().map(Part::constant) {
            let number = table.evaluate(&constant.form, goal[0].0);
            ranking.add([a, &constant], values.iter().map(|&value| (value, number)), STRICT);
        }
    }
    let best = |(op, mut found): (BinOp, Vec<(usize, Part)>)| {
        // A compare that decides few rows is more likely an accident of the samples.
        found.sort_by_key(|entry| Reverse(entry.0));
        found.into_iter().take(most).map(move |entry| (op, entry.1))
    };
    [BinOp::And, BinOp::Or].into_iter().zip(ranking.found).flat_map(best).collect()
}

/// Those of a compare in one row; `None` is poison.
type Operands = (Option<Int>, Option<Int>);

struct Ranking<'a> {
    goal: &'a [(Row, bool)],
    /// For `and` and for `or`, each compare with the number of rows that it decides.
    found: [Vec<(usize, Part)>; 2],
}

impl Ranking<'_> {
    fn add(&mut self, operands: [&Part; 2], values: impl Iterator<Item = Operands>, allowed: u64) {
        // For each row, the predicates that give the wanted outcome there.
        let mut rows: SmallVec<[(u64, bool); ROWS]> = SmallVec::new();
        // Those that do so in all rows that want true, and in all that want false.
        let mut always_right = [allowed; 2];
        for ((a, b), &(_, wanted)) in values.zip(self.goal) {
            let right = a.zip(b).map_or(0, |(a, b)| predicates(a, b, wanted));
            always_right[usize::from(!wanted)] &= right;
            if always_right == [0; 2] {
                return;
            }
            rows.push((right, wanted));
        }
        for (found, passing) in self.found.iter_mut().zip([true, false]) {
            for pred in members(always_right[usize::from(!passing)]) {
                let is_decided = |row: &&(u64, bool)| row.1 != passing && row.0 >> pred & 1 == 1;
                let decided = rows.iter().filter(is_decided).count();
                if decided > 0 {
                    found.push((decided, Part::apply(Op::Compare(Pred::ALL[pred]), 1, operands)));
                }
            }
        }
    }
}
