//! Branches and loops.

use super::{Datum, Machine, Ran, Stop, defined, positive};
use crate::program::{Basis, Block, Kind, Op, edges};

const MOST_ITERATIONS: u32 = 200;

impl Machine<'_> {
    fn iterate(&mut self) -> Ran<()> {
        self.iterations += 1;
        if self.iterations > MOST_ITERATIONS { Err(Stop::TooLong) } else { Ok(()) }
    }

    pub(super) fn blocks(&mut self, blocks: &[Block]) -> Ran<Vec<Datum>> {
        let (mut next, mut passed) = (0, Vec::new());
        loop {
            self.iterate()?;
            self.block(&blocks[next], &passed)?;
            let Some(Op { kind: Kind::Jump { targets }, operands, .. }) = blocks[next].ops.last()
            else {
                return Ok(Vec::new());
            };
            let is_second = targets.len() > 1 && defined(self.scalar(operands[0]))? == 0;
            let (block, arguments) = edges(targets, operands)[usize::from(is_second)];
            (next, passed) = (block, self.get(arguments));
        }
    }

    pub(super) fn branch(&mut self, op: &Op, condition: bool) -> Ran<Vec<Datum>> {
        let taken = op.regions.get(usize::from(!condition));
        taken.map_or(Ok(Vec::new()), |block| self.block(block, &[]))
    }

    /// Runs a loop, whose variable overflows at `limit`.
    pub(super) fn repeat(
        &mut self,
        op: &Op,
        range: std::ops::Range<i128>,
        step: i128,
        limit: i128,
        initial: &[Datum],
    ) -> Ran<Vec<Datum>> {
        let (mut variable, mut carried) = (range.start, initial.to_vec());
        while variable < range.end {
            self.iterate()?;
            carried.insert(0, Some(variable));
            carried = self.block(&op.regions[0], &carried)?;
            variable += step;
            if variable >= limit {
                return Err(Stop::NearOverflow);
            }
        }
        Ok(carried)
    }

    /// Each point of a nest of loops, which are given by their start, end and step.
    fn points(&mut self, loops: &[[i128; 3]]) -> Ran<Vec<Vec<Datum>>> {
        let Some((&[mut variable, end, step], inner)) = loops.split_first() else {
            return self.iterate().map(|()| vec![Vec::new()]);
        };
        let mut points = Vec::new();
        while variable < end {
            let rest = self.points(inner)?;
            if rest.is_empty() {
                break;
            }
            points.extend(rest.into_iter().map(|rest| [vec![Some(variable)], rest].concat()));
            variable += step;
            if variable >= 1 << (self.index_bits - 1) {
                return Err(Stop::NearOverflow);
            }
        }
        Ok(points)
    }

    /// The iterations run in order, which is one of the orders that they may run in.
    pub(super) fn parallel(&mut self, op: &Op, bounds: &[Basis; 3]) -> Ran<Vec<Datum>> {
        let mut operands = op.operands.iter().copied();
        let [lower, upper, steps] = bounds.each_ref().map(|it| self.filled(it, &mut operands));
        let of_loop =
            |at: usize| Ok([defined(lower[at])?, defined(upper[at])?, positive(steps[at])?]);
        let loops: Vec<[i128; 3]> = (0..steps.len()).map(of_loop).collect::<Ran<_>>()?;
        let copy = |tensor| {
            let copy = self.copy(tensor);
            self.handle(copy)
        };
        let shared: Vec<Datum> = operands.map(copy).collect();
        for point in self.points(&loops)? {
            self.block(&op.regions[0], &[&point[..], &shared].concat())?;
        }
        Ok(shared)
    }

    pub(super) fn affine_parallel(&mut self, op: &Op, steps: &[i128]) -> Ran<Vec<Datum>> {
        let of_loop = |at: usize| {
            let lower = defined(self.extreme(&op.maps[at], i128::max)?)?;
            Ok([lower, defined(self.extreme(&op.maps[steps.len() + at], i128::min)?)?, steps[at]])
        };
        let loops: Vec<[i128; 3]> = (0..steps.len()).map(of_loop).collect::<Ran<_>>()?;
        for point in self.points(&loops)? {
            self.block(&op.regions[0], &point)?;
        }
        Ok(Vec::new())
    }

    pub(super) fn launch(&mut self, op: &Op) -> Ran<Vec<Datum>> {
        let sizes = self.get(&op.operands);
        let loops: Vec<[i128; 3]> =
            sizes.iter().map(|&it| Ok([0, defined(it)?, 1])).collect::<Ran<_>>()?;
        for ids in self.points(&loops)? {
            self.launched = Some([defined(ids[0])?, defined(ids[3])?, loops[0][1]]);
            self.block(&op.regions[0], &[&ids[..], &sizes].concat())?;
        }
        self.launched = None;
        Ok(Vec::new())
    }

    pub(super) fn repeat_while(&mut self, op: &Op, mut carried: Vec<Datum>) -> Ran<Vec<Datum>> {
        loop {
            self.iterate()?;
            let mut passed = self.block(&op.regions[0], &carried)?;
            if defined(passed.remove(0))? == 0 {
                return Ok(passed);
            }
            carried = self.block(&op.regions[1], &passed)?;
        }
    }

    /// It skips the points that are outside the map's domain.
    pub(super) fn indexing_loop(&mut self, op: &Op, mut carried: Vec<Datum>) -> Ran<Vec<Datum>> {
        let (map, body) = (&op.maps[0].map, &op.regions[0]);
        let variables = [op.maps[0].operands[0], body.arguments[0]];
        if !(0..=map.domain[0]).contains(&defined(self.scalar(variables[0]))?) {
            return Ok(carried);
        }
        for symbol in (0..=map.domain[1]).map(Some) {
            self.iterate()?;
            self.set(&variables[1..], &[symbol]);
            let result = self.expr(&map.results[0], &variables)?;
            carried = self.block(body, &[vec![symbol, result], carried].concat())?;
        }
        Ok(carried)
    }
}
