//! The simplest form of an expression that the guards at a place allow, for showing it.
//!
//! An unrolled loop's count is derived as `((4·zext(trunc(zext(%n) /u 4 to i30)) - 4) /u 4) + 1`, which
//! is `%n /u 4` wherever the loop is entered. Each operator gets a few proposals, from the inside out,
//! and one is taken only if the prover finds it equal at the place. No analysis builds on the result.

use super::Evolution;
use super::expr::{Atom, Division, Expr};
use super::grounds::{Ground, Site};
use super::side_conditions::SideConditions;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::{Int, Sign};

pub(super) struct Simplifier<'e> {
    evolution: &'e Evolution<'e>,
    conditions: SideConditions<'e>,
    /// The loop on whose entry the proofs are made. They say nothing of what changes in it.
    header: Option<BlockId>,
    /// The equalities that have been used.
    pub grounds: Vec<Ground>,
}

impl<'e> Simplifier<'e> {
    /// For forms that hold on every iteration of a loop, where none of `roots` is poison.
    pub fn on_entry(evolution: &'e Evolution<'e>, id: LoopId, roots: &[ValueId]) -> Self {
        let conditions = SideConditions::on_entry(evolution, id, roots);
        Self { evolution, conditions, header: Some(evolution.header(id)), grounds: Vec::new() }
    }

    /// For `expr`, which is that of `value` as instruction `at` sees it. A guard inside a loop holds
    /// on some iterations only, so a recurrence uses just those before its outermost loop.
    pub fn for_value(
        evolution: &'e Evolution<'e>,
        expr: &Expr,
        value: ValueId,
        at: ValueId,
    ) -> Self {
        let flow = evolution.flow;
        let outermost = expr.loops().into_iter().min_by_key(|&header| flow.position(header));
        match outermost.and_then(|header| flow.loops.with_header(header)) {
            Some(id) => Self::on_entry(evolution, id, &[]),
            None => {
                let conditions = SideConditions::at(evolution, Site::new(at, &[value]));
                Self { evolution, conditions, header: None, grounds: Vec::new() }
            }
        }
    }

    pub fn expr(&mut self, expr: &Expr) -> Expr {
        let width = expr.width();
        expr.mapped(width, |atom| self.atom(atom, width)).unwrap_or_else(|| expr.clone())
    }

    /// The same unsigned number without its extensions, at the width of the values that it names.
    pub fn narrowed_count(&mut self, count: &Expr) -> Option<Expr> {
        let mut width = 0;
        count.any_leaf(&mut |leaf| {
            if let Atom::Value(value) = leaf {
                width = width.max(self.evolution.width(*value).unwrap_or(count.width()));
            }
            false
        });
        let narrow = (1..count.width()).contains(&width).then(|| narrowed(count, width))??;
        self.is_equal(count, &narrow.resized(Sign::Unsigned, count.width())).then_some(narrow)
    }

    fn atom(&mut self, atom: &Atom, width: u32) -> Option<Expr> {
        let current = atom.with_operands(width, |operand| Some(self.expr(operand)))?;
        let is_fixed = self.header.is_none_or(|header| self.evolution.is_regular(&current, header));
        let mut proposals =
            current.as_atom().filter(|_| is_fixed).map_or(Vec::new(), |it| proposals(it, width));
        // One of the same size may still cancel against the terms around it.
        proposals.retain(|proposal| *proposal != current && proposal.size() <= current.size());
        proposals.sort();
        proposals.dedup();
        Some(proposals.into_iter().find(|it| self.is_equal(&current, it)).unwrap_or(current))
    }

    fn is_equal(&mut self, a: &Expr, b: &Expr) -> bool {
        a == b || self.conditions.prove_equal(a, b).map(|it| self.grounds.push(it)).is_some()
    }
}

/// What the atom would be if nothing wrapped, or if one side always won.
fn proposals(atom: &Atom, width: u32) -> Vec<Expr> {
    match atom {
        Atom::Extended(sign, narrow) => Vec::from_iter(narrow.mapped(width, |atom| {
            Some(match atom {
                Atom::Truncated(wide) => wide.resized(*sign, width),
                Atom::Steps(..) => Expr::atom(atom.clone(), width),
                _ => Expr::atom(atom.clone(), narrow.width()).resized(*sign, width),
            })
        })),
        Atom::Quotient(numerator, divisor) => quotients(numerator, divisor).unwrap_or_default(),
        Atom::Extreme(_, first, rest) => vec![first.clone(), rest.clone()],
        Atom::Value(_) | Atom::Truncated(_) | Atom::Steps(..) => Vec::new(),
    }
}

/// With the multiples of a constant divisor taken out, and also without the constant that is left.
fn quotients(numerator: &Expr, divisor: &Expr) -> Option<Vec<Expr>> {
    let signed = |number: Int| number.to_i128(Sign::Signed);
    let by = signed(divisor.as_constant()?).filter(|&by| by > 0)?;
    let constant = signed(numerator.constant_term())?;
    let Division { quotient, remainder } =
        numerator.filtered(|term| !term.factors.is_empty()).divided(divisor);
    let whole = quotient.offset(constant.div_euclid(by));
    let rests = [remainder.offset(constant.rem_euclid(by)), remainder];
    Some(rests.iter().map(|rest| whole.plus(&rest.udiv(divisor))).collect())
}

/// The same operators, with none wider than `most` bits.
fn narrowed(expr: &Expr, most: u32) -> Option<Expr> {
    let width = expr.width().min(most);
    expr.mapped(width, |atom| atom.with_operands(width, |operand| narrowed(operand, most)))
}
