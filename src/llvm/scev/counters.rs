//! Writing an expression with the phis of its loops in place of their iterations.

use super::Evolution;
use super::expr::Expr;
use super::plain::Plain;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::Sign;

impl Evolution<'_> {
    /// `{2,+,4}` as `4·%i + 2`. It holds where none of `phis` is poison. A loop for which none of
    /// them serves keeps its `Steps`.
    pub(super) fn with_counters(&self, expr: &Expr, phis: &[ValueId]) -> Expr {
        if !expr.has_loops() {
            return expr.clone();
        }
        let mut ordered = phis.to_vec();
        // The start of a phi can mention only loops that begin earlier.
        ordered.sort_by_key(|&phi| std::cmp::Reverse(self.flow.position(self.function[phi].block)));
        let mut expr = expr.clone();
        for group in ordered.chunk_by(|&a, &b| self.function[a].block == self.function[b].block) {
            let header = self.function[group[0]].block;
            if expr.order(header) == 1 {
                let forms = group.iter().filter_map(|&phi| self.with_counter(&expr, phi, header));
                expr = forms.min_by_key(|form| form.terms().len()).unwrap_or(expr);
            }
        }
        let width = expr.width();
        let inner = |operand: &Expr| Some(self.with_counters(operand, phis));
        expr.mapped(width, |atom| atom.with_operands(width, inner)).unwrap_or(expr)
    }

    fn with_counter(&self, expr: &Expr, phi: ValueId, header: BlockId) -> Option<Expr> {
        let (name, width) = (Expr::value(phi, self.width(phi)?), expr.width());
        [Sign::Signed, Sign::Unsigned].into_iter().find_map(|sign| {
            let recurrence = self.resized(phi, sign, width)?;
            let (_, step) = self.affine(&recurrence, header)?;
            let times = expr.coefficient(header, 1).divided_exactly(&step)?;
            Some(expr.plus(&times.times(&name.resized(sign, width).minus(&recurrence))?))
        })
    }

    /// The phis among `values` that are recurrences.
    pub(super) fn counters_among(&self, values: &[ValueId]) -> Vec<ValueId> {
        values.iter().copied().filter(|&value| self.is_counter(value)).collect()
    }

    pub(super) fn is_counter(&self, value: ValueId) -> bool {
        self.loop_of_phi(value).is_some()
            && self.known_expr(value).is_some()
            && self.is_whole(value)
    }

    /// Plainly, with the counters behind `value` in place of iterations.
    pub(super) fn in_own_names(&self, expr: &Expr, value: ValueId) -> String {
        let named = self.with_counters(expr, &self.counters_for(expr, &[value]));
        Plain::new(self, [&named]).expr(&named)
    }

    /// The counters that `values` are computed from, and then others of the loops in `expr`.
    pub(super) fn counters_for(&self, expr: &Expr, values: &[ValueId]) -> Vec<ValueId> {
        let mut phis = self.sources(values.iter().copied());
        phis.extend(
            expr.loops()
                .into_iter()
                .flat_map(|it| self.function.phis(it).take(super::wraps::MOST_PHIS)),
        );
        self.counters_among(&phis)
    }
}
