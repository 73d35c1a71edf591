//! `linalg` operations and contractions. Their elements are `i32`.

use std::collections::BTreeMap;

use super::integers::binary;
use super::shaped::positions_in;
use super::{Datum, Machine, Ran, Stop};
use crate::program::{Binary, Nest, Op, Payload, Storage, Value, wrap};

const MOST_ELEMENTS: i128 = 200;

/// The elements of a buffer, a vector or a scalar, by their positions.
#[derive(Clone, PartialEq, Eq)]
pub struct Array {
    pub sizes: Vec<i128>,
    pub elements: BTreeMap<Vec<i128>, Datum>,
}

/// What a nest of loops began with, and what it made of that.
pub struct NestRun {
    pub loop_sizes: Vec<i128>,
    pub before: Vec<Array>,
    pub after: Vec<Array>,
    /// The first lane of each value of the function.
    pub scalars: Vec<Datum>,
}

fn points(sizes: &[i128]) -> Ran<Vec<Vec<i128>>> {
    let count = sizes.iter().fold(1_i128, |count, &size| count.saturating_mul(size.max(1)));
    (count <= MOST_ELEMENTS).then(|| positions_in(sizes.iter().copied())).ok_or(Stop::TooLong)
}

fn apply(op: Binary, a: Datum, b: Datum) -> Ran<Datum> {
    Ok(binary(op, &[], 32, a, b)?.map(|it| wrap(it, 32)))
}

/// Each loop is as long as every dimension that it alone runs over.
fn loop_sizes(nest: &Nest, arrays: &[Array]) -> Ran<Vec<i128>> {
    let size = |position| {
        let dimensions =
            nest.subscripts.iter().zip(arrays).flat_map(|it| it.0.iter().zip(&it.1.sizes));
        let mut sizes = dimensions.filter(|it| *it.0 == [position]).map(|it| *it.1);
        let first = sizes.next().unwrap();
        sizes
            .all(|it| it == first)
            .then_some(first)
            .ok_or(Stop::Undefined("the operands disagree on a size"))
    };
    (0..nest.loop_count()).map(size).collect()
}

impl Machine<'_> {
    fn array(&self, value: Value) -> Ran<Array> {
        let ty = self.function.ty(value);
        let buffer = ty.storage().map(|_| self.buffer(value));
        let sizes =
            buffer.map_or(ty.sizes().into_iter().flatten().collect(), |it| it.sizes.clone());
        let element = |(lane, position): (usize, Vec<i128>)| {
            let datum = buffer
                .map_or_else(|| self.lane(value, lane), |it| self.load(it.address(&position)));
            (position, datum)
        };
        Ok(Array {
            elements: points(&sizes)?.into_iter().enumerate().map(element).collect(),
            sizes,
        })
    }

    pub(super) fn nest(&mut self, op: &Op, nest: &Nest) -> Ran<Vec<Datum>> {
        let before: Vec<Array> =
            op.operands.iter().map(|&it| self.array(it)).collect::<Ran<_>>()?;
        let (loop_sizes, mut after) = (loop_sizes(nest, &before)?, before.clone());
        for point in points(&loop_sizes)? {
            let position = |sums: &Vec<Vec<usize>>| {
                Vec::from_iter(sums.iter().map(|sum| sum.iter().map(|&it| point[it]).sum::<i128>()))
            };
            let positions: Vec<Vec<i128>> = nest.subscripts.iter().map(position).collect();
            let old = after.iter().zip(&positions).map(|it| it.0.elements.get(it.1).copied());
            let old: Vec<Datum> =
                old.collect::<Option<_>>().ok_or(Stop::Undefined("a loop leaves an operand"))?;
            self.iteration = point;
            let new = match nest.payload {
                Payload::Region => self.block(&op.regions[0], &old)?,
                _ if let Some(region) = op.regions.first() => self.block(region, &old)?,
                Payload::Copy => vec![old[0]],
                Payload::Elementwise(op) => vec![apply(op, old[0], old[1])?],
                Payload::Accumulate(op) => {
                    vec![apply(op, old[2], apply(Binary::Mul, old[0], old[1])?)?]
                }
            };
            for ((array, position), datum) in
                after.iter_mut().zip(positions).skip(nest.inputs).zip(new)
            {
                array.elements.insert(position, datum);
            }
        }
        let outputs = op.operands.iter().zip(&after).skip(nest.inputs);
        let results = outputs.flat_map(|(&output, array)| self.write_back(output, array)).collect();
        let scalars = (0..self.data.len()).map(|it| self.scalar(it)).collect();
        self.trace.nests.insert(op.line, NestRun { loop_sizes, before, after, scalars });
        Ok(results)
    }

    /// Gives the lanes of the result, of which a memref has none.
    fn write_back(&mut self, output: Value, array: &Array) -> Vec<Datum> {
        let Some(storage) = self.function.ty(output).storage() else {
            return array.elements.values().copied().collect();
        };
        let is_tensor = storage == Storage::Tensor;
        let buffer = if is_tensor { self.copy(output) } else { self.buffer(output).clone() };
        for (position, &datum) in &array.elements {
            self.store(buffer.address(position), datum);
        }
        Vec::from_iter(is_tensor.then(|| self.handle(buffer)))
    }
}
