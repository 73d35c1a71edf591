//! Makes the numbers of a counterexample small, so that a reader can follow it by hand.

use super::{Arguments, Refuter, STEPS};
use crate::llvm::refine::Counterexample;
use crate::llvm::refine::concrete::Concrete;
use crate::prove::Steps;
use crate::prove::bits::{Int, Sign, Term};

/// Tried in this order, in the place of each number that is further from zero than the last.
const SMALL: [i128; 8] = [0, 1, -1, 2, 3, 4, 8, 16];

impl<'a> Refuter<'a> {
    /// `start` gives the same surroundings and arguments each time.
    pub(super) fn smallest(
        &'a self,
        start: impl Fn() -> Option<(Concrete<'a>, Arguments)>,
        steps: &Steps,
    ) -> Option<Counterexample> {
        let (mut world, mut given) = start()?;
        let mut found = self.attempt(&mut world, &given, steps)?;
        let steps = self.steps(STEPS / 6);
        let lanes = self.shapes.iter().enumerate().flat_map(|(position, shape)| {
            let numbers = shape.iter().enumerate().filter(|it| !it.1.is_pointer);
            numbers.map(move |(lane, _)| (position, lane))
        });
        for (position, lane) in lanes {
            let number = given[position][lane].as_ref().and_then(|it| it.bits.as_constant());
            let is_small =
                |it: &Int| it.to_i128(Sign::Signed).is_some_and(|it| it.unsigned_abs() <= 16);
            let Some(large) = number.filter(|it| !is_small(it)) else { continue };
            let with = |small: i128| {
                let mut smaller = given.clone();
                smaller[position][lane] = Some(Term::int(large.width(), small).into());
                Some((self.attempt(&mut start()?.0, &smaller, &steps)?, smaller))
            };
            if let Some(better) = SMALL.into_iter().find_map(with) {
                (found, given) = better;
            }
        }
        Some(found)
    }
}
