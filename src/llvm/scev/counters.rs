//! Writing an expression with the phis of its loops in place of their iterations.

use super::Evolution;
use super::algebraic::Algebraic;
use super::expr::Expr;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::Sign;

/// Finds the phis that count a loop's iterations, and writes expressions with them.
pub(super) struct Counters<'e>(pub &'e Evolution<'e>);

impl Counters<'_> {
    /// `{2,+,4}` as `4·%i + 2`. It holds where none of `phis` is poison. A loop for which none of
    /// them serves keeps its `Steps`.
    pub fn with_counters(&self, expr: &Expr, phis: &[ValueId]) -> Expr {
        if !expr.has_loops() {
            return expr.clone();
        }
        let mut ordered = phis.to_vec();
        // The start of a phi can mention only loops that begin earlier.
        ordered.sort_by_key(|&phi| {
            std::cmp::Reverse(self.0.flow.position(self.0.function[phi].block))
        });
        let mut expr = expr.clone();
        for group in ordered.chunk_by(|&a, &b| self.0.function[a].block == self.0.function[b].block)
        {
            let header = self.0.function[group[0]].block;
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
        let (name, width) = (Expr::value(phi, self.0.width(phi)?), expr.width());
        [Sign::Signed, Sign::Unsigned].into_iter().find_map(|sign| {
            let recurrence = self.0.resized(phi, sign, width)?;
            let (_, step) = self.0.affine(&recurrence, header)?;
            let times = expr.coefficient(header, 1).divided_exactly(&step)?;
            Some(expr.plus(&times.times(&name.resized(sign, width).minus(&recurrence))?))
        })
    }

    /// The phis among `values` that are recurrences.
    pub fn counters_among(&self, values: &[ValueId]) -> Vec<ValueId> {
        values.iter().copied().filter(|&value| self.is_counter(value)).collect()
    }

    pub fn is_counter(&self, value: ValueId) -> bool {
        self.0.loop_of_phi(value).is_some()
            && self.0.known_expr(value).is_some()
            && self.0.is_whole(value)
    }

    /// In algebraic notation, with the counters behind `value` in place of iterations, as they are
    /// called at `at`.
    pub fn in_own_names(&self, expr: &Expr, value: ValueId, at: ValueId) -> String {
        let named = self.with_counters(expr, &self.counters_for(expr, &[value]));
        Algebraic::new(self.0, at, [&named]).expr(&named)
    }

    /// The counters that `values` are computed from, and then others of the loops in `expr`.
    pub fn counters_for(&self, expr: &Expr, values: &[ValueId]) -> Vec<ValueId> {
        let mut phis = self.0.poison().sources(values.iter().copied());
        phis.extend(
            expr.loops()
                .into_iter()
                .flat_map(|it| super::wraps::PHIS.take(self.0.function.phis(it))),
        );
        self.counters_among(&phis)
    }
}
