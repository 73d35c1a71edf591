//! Floating-point operations, of which it is only known that equal ones give equal results.

use super::Symbolic;
use crate::llvm::refine::choices::{Canonical, Input};
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::{Role, terms};
use crate::prove::bits::Term;

pub struct Operation {
    operands: Canonical,
    results: Vec<Input>,
    is_matched: bool,
    in_loop: Option<usize>,
}

impl Symbolic<'_> {
    /// The bits of a NaN are a free choice, so two operations of the target never share a result.
    pub(super) fn float_operation(
        &mut self,
        name: String,
        operands: &[Scalar],
        result: &[ScalarType],
    ) -> Value {
        let is_constant = operands.is_empty();
        let is_target = self.role == Role::Target && !is_constant;
        let operands = self.choices.canonical(self.role, operands);
        let has_samples = !operands.origins.is_empty();
        self.choices.target_sees_undef |= is_target && has_samples;
        let is_it = |known: &Operation| {
            let pairs = known.operands.value.iter().zip(&operands.value);
            let are_same = || terms::all(pairs.map(|(a, b)| terms::same(&a.bits, &b.bits)));
            // An operation that is moved into a loop makes that choice again on each iteration.
            let is_as_rare = known.in_loop == self.in_loop || is_target && self.in_loop.is_none();
            !(is_target && known.is_matched)
                && (is_constant || is_as_rare)
                && known.operands.origins == operands.origins
                && (known.operands == operands
                    || is_target && self.is_evident(&Term::bool(true), &are_same()))
        };
        let found = self.floats.get(&name).and_then(|known| known.iter().position(is_it));
        let results = match found.zip(self.floats.get_mut(&name)) {
            Some((index, known)) => {
                known[index].is_matched = is_target;
                known[index].results.clone()
            }
            None => {
                let results: Vec<_> =
                    result.iter().map(|&ty| self.input(ty, !is_constant, has_samples)).collect();
                let (is_matched, in_loop) = (is_target, self.in_loop);
                let operation =
                    Operation { operands, results: results.clone(), is_matched, in_loop };
                self.floats.entry(name).or_default().push(operation);
                results
            }
        };
        self.sample(&results)
    }
}
