//! Operations on vectors and buffers. A vector is its lanes in row-major order.

use super::{Buffer, Datum, Machine, Ran, Reach, Stop, defined};
use crate::inputs::{MOST_IN_A_BLOCK, MOST_IN_A_GRID};
use crate::program::{Basis, Op, Shaped, Storage, Type, Value};

const MOST_IN_A_WRITTEN_SLICE: i128 = 64;
const FAILED_ASSUMPTION: Stop = Stop::Undefined("an assumption fails");

/// The position of each lane. A scalar has one lane.
pub(super) fn positions(ty: Type) -> Vec<Vec<i128>> {
    positions_in(ty.sizes().into_iter().flatten())
}

pub fn positions_in(sizes: impl IntoIterator<Item = i128>) -> Vec<Vec<i128>> {
    sizes.into_iter().fold(vec![Vec::new()], |outer, size| {
        let longer = |start: Vec<i128>| (0..size).map(move |last| [&start[..], &[last]].concat());
        outer.into_iter().flat_map(longer).collect()
    })
}

/// The lane at the last entries of `position`. A dimension of size 1 stretches.
pub(super) fn lane(ty: Type, position: &[i128]) -> usize {
    let own = &position[position.len() - ty.rank()..];
    let sizes = ty.sizes().into_iter().flatten();
    sizes.zip(own).fold(0, |lane, (size, at)| lane * size + at % size) as usize
}

impl Machine<'_> {
    /// A list with the next operands in its gaps.
    pub(super) fn filled(
        &self,
        list: &Basis,
        operands: &mut impl Iterator<Item = Value>,
    ) -> Vec<Datum> {
        list.iter().map(|it| it.or_else(|| self.scalar(operands.next().unwrap()))).collect()
    }

    /// A position in the leading dimensions of a vector; `None` if it is poison or outside.
    fn position(
        &self,
        ty: Type,
        list: &Basis,
        operands: &mut impl Iterator<Item = Value>,
    ) -> Option<Vec<i128>> {
        let within =
            |(at, size): (Datum, Option<i128>)| at.filter(|it| (0..size.unwrap()).contains(it));
        self.filled(list, operands).into_iter().zip(ty.sizes()).map(within).collect()
    }

    fn sizes(&self, list: &Basis, operands: &mut impl Iterator<Item = Value>) -> Ran<Vec<i128>> {
        let size = |it| match defined(it)? {
            ..0 => Err(Stop::Undefined("a size is negative")),
            size => Ok(size),
        };
        self.filled(list, operands).into_iter().map(size).collect()
    }

    pub(super) fn shaped(&mut self, op: &Op, meaning: Shaped, lists: &[Basis]) -> Ran<Vec<Datum>> {
        let (function, operands) = (self.function, &op.operands);
        let ty = op.results.first().map_or(Type::Index, |&it| function.ty(it));
        let (mut all, mut rest) = (operands.iter().copied(), operands.iter().copied().skip(1));
        Ok(match meaning {
            Shaped::Step => {
                let start = lists.get(1).map_or(0, |it| it[0].unwrap());
                positions(ty).iter().map(|it| Some(start + it[0])).collect()
            }
            Shaped::Transpose => {
                let (source, from) = (&self.data[operands[0]], function.ty(operands[0]));
                positions(ty).iter().map(|it| source[lane(from, &[it[1], it[0]])]).collect()
            }
            Shaped::Same => self.data[operands[operands.len() - 1]].clone(),
            Shaped::Promise => {
                let [least, greatest, divisor] = [0, 1, 2].map(|at| lists[at][0].unwrap());
                let holds = |it: &i128| (least..=greatest).contains(it) && it % divisor == 0;
                vec![Some(self.scalar(operands[0]).filter(holds).ok_or(FAILED_ASSUMPTION)?)]
            }
            Shaped::Print => self.print(operands[0]),
            Shaped::AddPointer => {
                let pairs = self.data[operands[0]].iter().zip(&self.data[operands[1]]);
                pairs.map(|(&pointer, &offset)| Some(pointer? + offset?)).collect()
            }
            Shaped::LoadPointers => self.through_pointers(operands[0], None, &operands[1..])?,
            Shaped::StorePointers => {
                self.through_pointers(operands[0], Some(operands[1]), &operands[2..])?
            }
            Shaped::ShapeCast => self.get(operands),
            Shaped::Broadcast => {
                let (source, from) = (&self.data[operands[0]], function.ty(operands[0]));
                positions(ty).iter().map(|it| source[lane(from, it)]).collect()
            }
            Shaped::Extract => {
                let (source, from) = (&self.data[operands[0]], function.ty(operands[0]));
                let outer = self.position(from, &lists[0], &mut rest);
                let element =
                    |inner: Vec<i128>| source[lane(from, &[outer.clone()?, inner].concat())];
                positions(ty).into_iter().map(element).collect()
            }
            Shaped::Insert => {
                let (outer, part) = (self.position(ty, &lists[0], &mut rest.skip(1)), operands[0]);
                let element = |position: Vec<i128>| match position.starts_with(outer.as_ref()?) {
                    true => self.data[part][lane(function.ty(part), &position)],
                    false => self.data[operands[1]][lane(ty, &position)],
                };
                positions(ty).into_iter().map(element).collect()
            }
            Shaped::Mask => {
                let ends = self.filled(lists.first().unwrap_or(&vec![None; ty.rank()]), &mut all);
                let ends: Option<Vec<i128>> = ends.into_iter().collect();
                let is_set = |position: &Vec<i128>| {
                    Some(position.iter().zip(ends.as_ref()?).all(|(at, end)| at < end).into())
                };
                positions(ty).iter().map(is_set).collect()
            }
            Shaped::Thread
                if let Some([_, thread, _]) =
                    self.launched.filter(|_| op.kind.name() != "gpu.lane_id") =>
            {
                vec![Some(
                    Some(thread).filter(|&it| Some(it) < lists[0][0]).ok_or(FAILED_ASSUMPTION)?,
                )]
            }
            Shaped::Block
                if let Some([block, ..]) = self.launched.filter(|_| op.kind.dialect() == "gpu") =>
            {
                vec![Some(block)]
            }
            Shaped::Thread => {
                let bound = op.range.map_or(lists[0][0].unwrap(), |[_, last]| last + 1);
                vec![Some(self.thread % function.block_size.map_or(bound, |it| it.min(bound)))]
            }
            Shaped::Block => {
                let size = function.grid_size.filter(|_| op.kind.dialect() == "gpu");
                vec![Some(self.thread / MOST_IN_A_BLOCK % size.unwrap_or(MOST_IN_A_GRID))]
            }
            Shaped::GridSize => {
                let size = self.launched.map(|[.., size]| size).or(function.grid_size);
                vec![Some(size.unwrap_or(MOST_IN_A_GRID))]
            }
            Shaped::LoopIndex => vec![Some(self.iteration[lists[0][0].unwrap() as usize])],
            Shaped::Assume if defined(self.scalar(operands[0]))? == 0 => {
                return Err(FAILED_ASSUMPTION);
            }
            Shaped::Assume => Vec::new(),
            Shaped::Dim => {
                let dimension = defined(self.scalar(operands[1]))? as usize;
                vec![Some(self.buffer(operands[0]).sizes[dimension])]
            }
            Shaped::Allocate => {
                self.allocations += 1;
                let sizes = self.sizes(&ty.sizes(), &mut all)?;
                vec![self.handle(Buffer { first: [self.allocations, 0, 0], sizes })]
            }
            Shaped::Cast => {
                let source = self.buffer(operands[0]);
                if ty.sizes().iter().zip(&source.sizes).any(|(a, b)| a.is_some_and(|a| a != *b)) {
                    return Err(Stop::Undefined("a cast gives another size"));
                }
                self.data[operands[0]].clone()
            }
            Shaped::Subview => {
                let whole = self.buffer(operands[0]).clone();
                let part = self.slice(op, &whole, lists, &mut rest)?;
                vec![self.handle(part)]
            }
            Shaped::Reinterpret => {
                let offset = defined(self.filled(&lists[0], &mut rest)[0])?;
                let first = [self.buffer(operands[0]).first[0], 0, offset];
                let sizes = self.sizes(&lists[1], &mut rest)?;
                vec![self.handle(Buffer { first, sizes })]
            }
            // Only the sizes of such a view are modelled, and not which elements it shares.
            Shaped::Collapse | Shaped::Expand => {
                let Buffer { first, sizes } = self.buffer(operands[0]).clone();
                let count = sizes.iter().product();
                let sizes = match meaning {
                    Shaped::Collapse => vec![count],
                    _ => self.sizes(&lists[0], &mut rest)?,
                };
                if sizes.iter().product::<i128>() != count {
                    return Err(Stop::Undefined("a reshape has another number of elements"));
                }
                vec![self.handle(Buffer { first, sizes })]
            }
            Shaped::InsertSlice | Shaped::InsertInPlace => {
                let whole = match meaning {
                    Shaped::InsertSlice => self.copy(operands[1]),
                    _ => self.buffer(operands[1]).clone(),
                };
                let part = self.slice(op, &whole, lists, &mut rest.skip(1))?;
                let source = self.buffer(operands[0]).clone();
                if source.sizes != part.sizes {
                    return Err(Stop::Undefined("a slice has other sizes than its source"));
                } else if part.sizes.iter().any(|&it| it > MOST_IN_A_WRITTEN_SLICE) {
                    return Err(Stop::TooLong);
                }
                for position in positions_in(part.sizes.clone()) {
                    self.store(part.address(&position), self.load(source.address(&position)));
                }
                vec![self.handle(whole)]
            }
            _ => self.access(op, meaning, lists)?,
        })
    }

    /// A part of `whole`, whose strides are 1.
    fn slice(
        &mut self,
        op: &Op,
        whole: &Buffer,
        lists: &[Basis],
        operands: &mut impl Iterator<Item = Value>,
    ) -> Ran<Buffer> {
        let offsets = self.filled(&lists[0], operands).into_iter().map(defined);
        let offsets: Vec<i128> = offsets.collect::<Ran<_>>()?;
        let sizes = self.sizes(&lists[1], operands)?;
        let fits = |at: usize| offsets[at] >= 0 && offsets[at] + sizes[at] <= whole.sizes[at];
        let is_inside = sizes.contains(&0) || (0..sizes.len()).all(fits);
        let is_checked = self.function.ty(op.operands[0]).storage() == Some(Storage::FatBuffer);
        let beyond = if is_checked { Reach::Padded } else { Reach::Outside };
        self.trace.reach(op, if is_inside { Reach::Inside } else { beyond });
        Ok(Buffer { first: whole.address(&offsets), sizes })
    }
}
