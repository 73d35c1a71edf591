//! Affine operations. Every step of one passes through `Machine::step`.

use super::integers::{ceil_div, floor_div};
use super::{Datum, Machine, Overflow, Ran, Stop, defined, positive};
use crate::program::{Applied, Basis, Expr, Operator, Relation, Value, dynamic_sizes, wrap};

impl Machine<'_> {
    fn step(&self, datum: Datum) -> Ran<Datum> {
        let Some(number) = datum else { return Ok(None) };
        if self.overflow == Overflow::Stops && wrap(number, self.index_bits - 2) != number {
            return Err(Stop::NearOverflow);
        }
        Ok(Some(wrap(number, self.index_bits)))
    }

    fn operate(&self, operator: Operator, left: Datum, right: Datum) -> Ran<Datum> {
        if matches!(operator, Operator::FloorDiv | Operator::CeilDiv | Operator::Mod) {
            positive(right)?;
        }
        self.step(left.zip(right).map(|(a, b)| match operator {
            Operator::Add => a + b,
            Operator::Sub => a - b,
            Operator::Mul => a * b,
            Operator::FloorDiv => floor_div(a, b),
            Operator::CeilDiv => ceil_div(a, b),
            Operator::Mod => a.rem_euclid(b),
        }))
    }

    pub(super) fn expr(&self, expr: &Expr, operands: &[Value]) -> Ran<Datum> {
        match expr {
            Expr::Number(number) => self.step(Some(*number)),
            Expr::Variable(position) => self.step(self.scalar(operands[*position])),
            Expr::Negated(inner) => {
                self.operate(Operator::Sub, Some(0), self.expr(inner, operands)?)
            }
            Expr::Binary(operator, left, right) => {
                self.operate(*operator, self.expr(left, operands)?, self.expr(right, operands)?)
            }
        }
    }

    fn results(&self, applied: &Applied) -> Ran<Vec<Datum>> {
        applied.map.results.iter().map(|result| self.expr(result, &applied.operands)).collect()
    }

    pub(super) fn extreme(&self, applied: &Applied, choose: fn(i128, i128) -> i128) -> Ran<Datum> {
        Ok(self.results(applied)?.into_iter().reduce(|a, b| Some(choose(a?, b?))).flatten())
    }

    pub(super) fn address(&self, applied: &Applied) -> Ran<[i128; 2]> {
        let results = self.results(applied)?;
        Ok([defined(results[0])?, defined(results[1])?])
    }

    pub(super) fn holds(&self, applied: &Applied) -> Ran<bool> {
        let mut holds = true;
        for (result, relation) in self.results(applied)?.into_iter().zip(&applied.map.relations) {
            let result = defined(result)?;
            holds &= result == 0 || result > 0 && *relation == Relation::AtLeastZero;
        }
        Ok(holds)
    }

    /// The sizes of a basis, innermost first, and the stride that goes with each and with the whole.
    fn sizes_and_strides(&self, basis: &Basis, dynamic: &[Datum]) -> Ran<(Vec<i128>, Vec<Datum>)> {
        let (mut sizes, mut strides, mut dynamic) =
            (Vec::new(), vec![Some(1)], dynamic.iter().rev());
        for size in basis.iter().rev() {
            let size = positive(self.step(size.or_else(|| *dynamic.next().unwrap()))?)?;
            strides.push(self.operate(Operator::Mul, strides[sizes.len()], Some(size))?);
            sizes.push(size);
        }
        Ok((sizes, strides))
    }

    pub(super) fn linearize(
        &self,
        operands: &[Datum],
        basis: &Basis,
        is_disjoint: bool,
    ) -> Ran<Datum> {
        let (indices, dynamic) = operands.split_at(operands.len() - dynamic_sizes(basis));
        let (sizes, strides) = self.sizes_and_strides(basis, dynamic)?;
        let mut sum = Some(0);
        for (at, &index) in indices.iter().rev().enumerate() {
            // The outermost index may be negative, which makes the whole negative.
            let is_outside = |index: i128| {
                index < 0 && at + 1 < indices.len()
                    || sizes.get(at).is_some_and(|&size| index >= size)
            };
            if is_disjoint && index.is_some_and(is_outside) {
                return Err(Stop::Undefined("the indices are not disjoint"));
            }
            let term = self.operate(Operator::Mul, self.step(index)?, strides[at])?;
            sum = self.operate(Operator::Add, sum, term)?;
        }
        Ok(sum)
    }

    pub(super) fn delinearize(
        &self,
        operands: &[Datum],
        basis: &Basis,
        count: usize,
    ) -> Ran<Vec<Datum>> {
        let (sizes, strides) = self.sizes_and_strides(basis, &operands[1..])?;
        let index = self.step(operands[0])?;
        if sizes.len() == count && index.is_some_and(|it| it < 0 || Some(it) >= strides[count]) {
            return Err(Stop::Undefined("the index is outside its basis"));
        }
        let digit = |at: usize| {
            let quotient = self.operate(Operator::FloorDiv, index, strides[at])?;
            if at + 1 == count {
                Ok(quotient)
            } else {
                self.operate(Operator::Mod, quotient, Some(sizes[at]))
            }
        };
        (0..count).rev().map(digit).collect()
    }
}
