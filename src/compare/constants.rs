//! The constants that a form may need: those in sight, and what follows from them in one step.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::form::{compact, in_lane};
use super::{Cone, Lanes};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, Op, Sign, Term};

const IN_SIGHT: Cap = Cap::new(6, "constants from which a form may take its own");
/// How many of those are combined with each other.
const COMBINED: Cap = Cap::new(4, "constants that are combined with each other");

/// The constants of the root's terms, those nearest to it first.
pub fn in_sight(cone: &Cone) -> Vec<Lanes<Int>> {
    let mut found: Vec<Lanes<Int>> = Vec::new();
    let mut seen = FxHashSet::default();
    let mut queue: Vec<SmallVec<[&Term; 4]>> = vec![cone.root().lanes.iter().collect()];
    let mut next = 0;
    while let Some(lanes) = queue.get(next).cloned().filter(|_| IN_SIGHT.admits(found.len() + 1)) {
        next += 1;
        if let Some(filler) = lanes.iter().find_map(|term| term.as_constant()) {
            // A lane that is poison may take any number.
            let number = |term: &&Term| term.as_constant().filter(|n| n.width() == filler.width());
            let constant = compact(lanes.iter().map(|it| number(it).unwrap_or(filler)).collect());
            if filler.width() > 1 && !found.contains(&constant) {
                found.push(constant);
            }
        } else if lanes.iter().all(|term| term.op() == lanes[0].op()) && seen.insert(lanes[0]) {
            // What only makes a value poison is no part of its formula.
            let count = if lanes[0].op() == Op::PoisonUnless { 1 } else { lanes[0].args().len() };
            queue.extend((0..count).map(|at| lanes.iter().map(|term| &term.args()[at]).collect()));
        }
    }
    found
}

/// Constants of one width, without repetition.
pub struct Constants {
    /// Zero, one, minus one, and those in sight with their neighbours and opposites.
    pub near: Vec<Lanes<Int>>,
    /// `near`, and then more.
    pub all: Vec<Lanes<Int>>,
}

impl Constants {
    /// `widths` are those of all values, whose casts may become masks.
    pub fn new(in_sight: &[Lanes<Int>], width: u32, widths: impl Iterator<Item = u32>) -> Self {
        let mut all: Vec<Lanes<Int>> = Vec::new();
        let mut add = |lanes: Lanes<Int>| {
            let lanes = compact(lanes);
            if !all.contains(&lanes) {
                all.push(lanes);
            }
            all.len()
        };
        let map = |lanes: &Lanes<Int>, with: &dyn Fn(Int) -> Int| -> Lanes<Int> {
            lanes.iter().map(|&lane| with(lane)).collect()
        };
        let resized = |lanes| map(lanes, &|k| k.resize(Sign::Signed, width));
        let seen: Vec<Lanes<Int>> = in_sight.iter().map(resized).collect();

        let close: [fn(Int) -> Int; 5] = [|k| k, |k| -k, |k| !k, |k| k.offset(1), |k| k.offset(-1)];
        let mut near = 0;
        for (with, lanes) in close.iter().flat_map(|with| seen.iter().map(move |k| (with, k))) {
            add(map(lanes, with));
        }
        for number in [0, 1, -1] {
            near = add(smallvec![Int::from_i128(width, number)]);
        }

        add(smallvec![Int::least(width, Sign::Signed)]);
        add(smallvec![Int::greatest(width, Sign::Signed)]);
        add(smallvec![Int::new(width, u64::from(width - 1))]);
        for narrower in widths.filter(|&other| other < width) {
            add(smallvec![Int::low_mask(width, narrower)]);
        }
        let far: [&dyn Fn(Int) -> Int; 6] = [
            &|k| (-k).offset(1),
            &|k| (!k).offset(-1),
            &|k| Int::new(width, k.trailing_zeros().into()),
            &|k| Int::power_of_two(width, k.shift_amount()),
            &|k| Int::low_mask(width, k.shift_amount()),
            &|k| Int::all_ones(width).lshr(k.shift_amount()),
        ];
        for (with, lanes) in far.iter().flat_map(|with| seen.iter().map(move |k| (with, k))) {
            add(map(lanes, with));
        }
        let few = &seen[..COMBINED.take(&seen).count()];
        for (a, b) in few.iter().flat_map(|a| few.iter().map(move |b| (a, b))) {
            use BinOp::*;
            for op in [Add, Sub, Xor, And, Or, Mul, SDiv, Shl, LShr] {
                let lane = |lane| in_lane(a, lane).binary(op, in_lane(b, lane));
                add((0..a.len().max(b.len())).map(lane).collect());
            }
        }
        Self { near: all[..near].to_vec(), all }
    }
}
