//! Hovers on values: the element that is accessed, a recurrence, a value on exit, an exact quotient.

use super::Evolution;
use super::access::{Access, Delinearizer};
use super::algebraic::Algebraic;
use super::expr::{Atom, Expr};
use super::iterations::TripCountText;
use super::reasons::Reasons;
use super::simplest::Simplifier;
use crate::llvm::ir::{BlockId, ValueId};
use crate::llvm::view::Subject;
use crate::prove::Cap;
use crate::prove::bits::BinOp;
use crate::report::{Block, Prose, prose};

const FIRST_VALUES: u64 = 3;
/// The users of an address that are searched for a load or store.
const USERS: Cap = Cap::new(8, "users of an address that are searched for an access");

pub fn hover(evolution: &Evolution<'_>, subject: Subject) -> Vec<Block> {
    match subject {
        Subject::Block(block) => evolution
            .flow
            .loops
            .with_header(block)
            .map(|id| TripCountText(evolution).loop_hover(id))
            .unwrap_or_default(),
        Subject::Value { value, at } => {
            let mut blocks = ValueHover(evolution)
                .access_near(value, at)
                .map(|it| ValueHover(evolution).access_hover(&it))
                .unwrap_or_default();
            blocks.extend(ValueHover(evolution).value_hover(value, at).unwrap_or_default());
            blocks.extend(ValueHover(evolution).tally_hover(value));
            blocks.extend(TripCountText(evolution).exit_hover(value));
            blocks
        }
    }
}

/// Says what a value, or the access near it, is in terms of its loops.
pub(super) struct ValueHover<'e>(pub &'e Evolution<'e>);

impl ValueHover<'_> {
    /// The load or store under the cursor, or one of the address that is.
    fn access_near(&self, value: ValueId, at: ValueId) -> Option<Access> {
        if Delinearizer(self.0).address(at).is_some_and(|address| value == at || value == address) {
            return Delinearizer(self.0).access(at);
        }
        let mut users = USERS.take(self.0.view.users(value));
        let is_here = |user: ValueId| self.0.function[user].block == self.0.function[at].block;
        Delinearizer(self.0).access(
            *users.find(|&&user| {
                Delinearizer(self.0).address(user) == Some(value) && is_here(user)
            })?,
        )
    }

    fn access_hover(&self, access: &Access) -> Vec<Block> {
        let show =
            |expr: &Expr| self.0.counters().in_own_names(expr, access.address, access.instruction);
        let brackets =
            |all: &[Expr]| all.iter().map(|it| format!("[{}]", show(it))).collect::<String>();
        let element = format!(
            "{}{}",
            self.0.name(access.base, access.instruction),
            brackets(&access.subscripts)
        );
        let shape = prose!(
            "An element of `[?]{}`, with {}-byte elements.",
            brackets(&access.sizes),
            access.element_bytes
        );
        let dimensions = access.subscripts[1..].iter().zip(&access.sizes).zip(&access.is_within);
        let verdicts = dimensions.map(|((subscript, size), &is_within)| match is_within {
            true => prose!(
                "`{}` stays in its dimension: `0 <= {} < {}`",
                show(subscript),
                show(subscript),
                show(size)
            ),
            false => prose!(
                "`{}` is not proved to stay in its dimension of `{}`",
                show(subscript),
                show(size)
            ),
        });
        vec![Block::Code(element), Block::Paragraph(shape), Block::List(verdicts.collect())]
    }

    fn value_hover(&self, value: ValueId, at: ValueId) -> Option<Vec<Block>> {
        let (expr, block) = (self.0.known_expr(value)?, self.0.function[at].block);
        let here = self.0.after_loops(&expr, |id| !self.0.flow.loops.contains(id, block));
        let exactness = self.exactness(value, at);
        if exactness.is_none() && !expr.has_loops() {
            return None;
        }
        let (mut lines, simplest) = (Vec::from_iter(exactness), self.simplest(&here, value, at));
        if here != *expr {
            let over = expr.loops().into_iter().filter(|header| !here.loops().contains(header));
            let over =
                Prose::join(over.map(|it| prose!("`{}`", self.0.function.block_name(it))), " and ");
            let from = if over.pieces().is_empty() { over } else { prose!(" from ").then(over) };
            let recurrence = self.0.notation(at).of_value(value, &self.simplest(&expr, value, at));
            let text = prose!("It is the value of `{}` on exit", recurrence);
            lines.push(text.then(from).then(prose!(".")));
        }
        lines.extend(self.evolution_in_words(&simplest, value, at));
        let formula = match simplest.has_loops() {
            true => self.0.notation(at).of_value(value, &simplest),
            false => self.0.counters().in_own_names(&simplest, value, at),
        };
        let code = Block::Code(format!("{} = {formula}", self.0.function.name(value)));
        Some([code].into_iter().chain(lines.into_iter().map(Block::Paragraph)).collect())
    }

    fn tally_hover(&self, value: ValueId) -> Option<Block> {
        let Atom::Value(phi) = *self.0.expr(value)?.as_atom()? else { return None };
        let text = Reasons(self.0).of_tally(&self.0.tallies().of(phi)?, value);
        Some(Block::Paragraph(text.then(prose!("."))))
    }

    fn simplest(&self, expr: &Expr, value: ValueId, at: ValueId) -> Expr {
        Simplifier::for_value(self.0, expr, value, at).expr(expr)
    }

    fn exactness(&self, value: ValueId, at: ValueId) -> Option<Prose> {
        let division = self.0.division(value).filter(|it| it.remainder.is_zero())?;
        let &[numerator, divisor] = self.0.function.operands(value) else { return None };
        self.0.function.instruction(numerator)?;
        let (numerator, divisor) = (self.0.name(numerator, value), self.0.name(divisor, value));
        let text = prose!("`{}` divides `{}` exactly", divisor, numerator);
        Some(text.then(match self.0.function[value].opcode.bin_op()? {
            BinOp::URem | BinOp::SRem => {
                let quotient = self.simplest(&division.quotient, value, at);
                prose!(
                    ": the quotient is `{}`.",
                    self.0.counters().in_own_names(&quotient, value, at)
                )
            }
            _ => prose!("."),
        }))
    }

    /// `4·k` on iteration k of `%loop`: 0, 4, 8, ...
    fn evolution_in_words(&self, expr: &Expr, value: ValueId, at: ValueId) -> Option<Prose> {
        let algebraic = Algebraic::new(self.0, at, [expr]);
        let (&header, outer) = algebraic.headers.split_last()?;
        let of_loop = |&header: &BlockId| {
            prose!("{} of `{}`", algebraic.iteration(header), self.0.function.block_name(header))
        };
        let mut text = prose!("`{}` on iteration ", algebraic.expr(expr))
            .then(Prose::join(algebraic.headers.iter().map(of_loop), ", "));
        let first_outer =
            outer.iter().try_fold(expr.clone(), |expr, &it| expr.at(it, &Expr::int(1, 0)));
        if let Some(values) = first_outer.and_then(|first| self.first_values(&first, header)) {
            let whence = outer
                .iter()
                .map(|&it| format!("{} = ", algebraic.iteration(it)))
                .collect::<String>();
            text = text.then(match outer {
                [] => prose!(": `{}`", values),
                _ => prose!("; with {}0: `{}`", whence, values),
            });
        }
        if !self.0.follows_iteration(expr, header) {
            text = text.then(prose!(", where the values that it names may change too"));
        }
        Some(
            text.then(prose!("."))
                .then(self.last_value(expr, value, header, at).unwrap_or_default()),
        )
    }

    fn first_values(&self, expr: &Expr, header: BlockId) -> Option<String> {
        let most = self
            .0
            .most_backedges(self.0.flow.loops.with_header(header)?)
            .and_then(|it| it.to_u64());
        let is_all = most.is_some_and(|most| most < FIRST_VALUES);
        let count = most.map_or(FIRST_VALUES, |most| FIRST_VALUES.min(most.saturating_add(1)));
        // Values that are no constants would only say the formula again.
        let value = |k: u64| {
            let value = expr.at(header, &Expr::int(8, k.into()))?;
            Some(value.as_constant()?.to_string())
        };
        let values = (0..count).map(value).chain((!is_all).then(|| Some("...".into())));
        Some(values.collect::<Option<Vec<_>>>()?.join(", "))
    }

    /// Only for a value that is computed before the loop is left.
    fn last_value(
        &self,
        expr: &Expr,
        value: ValueId,
        header: BlockId,
        at: ValueId,
    ) -> Option<Prose> {
        let id = self
            .0
            .flow
            .loops
            .with_header(header)
            .filter(|&id| self.0.flow.loops.contains(id, self.0.function[at].block))?;
        let (trips, defined) = (self.0.trips(id), self.0.function.instruction(value)?.block);
        let last = expr.at(header, &trips.exact()?)?;
        let is_computed =
            trips.exits.iter().all(|exit| self.0.flow.dominates(defined, exit.test.block));
        (is_computed && trips.is_exact && self.0.is_regular(&last, header)).then(|| {
            let last = Simplifier::on_entry(self.0, id, &trips.surely_tested()).expr(&last);
            prose!(
                " When the loop ends it is `{}`.",
                self.0.counters().in_own_names(&last, value, at)
            )
        })
    }
}
