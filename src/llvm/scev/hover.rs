//! Hovers on values: the element that is accessed, a recurrence, a value on exit, an exact quotient.

use super::Evolution;
use super::access::Access;
use super::expr::Expr;
use super::plain::Plain;
use crate::llvm::ir::{BlockId, ValueId};
use crate::llvm::view::Subject;
use crate::prove::bits::BinOp;
use crate::report::{Block, Prose, prose};

const FIRST_VALUES: u64 = 3;
/// First values that are longer than this together say less than the formula.
const LONGEST_VALUES: usize = 72;
/// The users of an address that are searched for a load or store.
const MOST_USERS: usize = 8;

pub fn hover(evolution: &Evolution<'_>, subject: Subject) -> Vec<Block> {
    match subject {
        Subject::Block(block) => evolution
            .flow
            .loops
            .with_header(block)
            .map(|id| evolution.loop_hover(id))
            .unwrap_or_default(),
        Subject::Value { value, at } => {
            let mut blocks = evolution
                .access_near(value, at)
                .map(|it| evolution.access_hover(&it))
                .unwrap_or_default();
            blocks.extend(evolution.value_hover(value, at).unwrap_or_default());
            blocks.extend(evolution.exit_hover(value));
            blocks
        }
    }
}

impl Evolution<'_> {
    /// The load or store under the cursor, or one of the address that is.
    fn access_near(&self, value: ValueId, at: ValueId) -> Option<Access> {
        if self.address(at).is_some_and(|address| value == at || value == address) {
            return self.access(at);
        }
        let mut users = self.view.users(value).iter().take(MOST_USERS);
        let is_here = |user: ValueId| self.function[user].block == self.function[at].block;
        self.access(*users.find(|&&user| self.address(user) == Some(value) && is_here(user))?)
    }

    fn access_hover(&self, access: &Access) -> Vec<Block> {
        let show = |expr| self.in_own_names(expr, access.address);
        let brackets = |all: &[Expr]| {
            all.iter()
                .map(|it| format!("[{}]", self.in_own_names(it, access.address)))
                .collect::<String>()
        };
        let element = format!("{}{}", self.name(access.base), brackets(&access.subscripts));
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
        let (expr, block) = (self.known_expr(value)?, self.function[at].block);
        let here = self.after_loops(&expr, |id| !self.flow.loops.contains(id, block));
        let mut lines = Vec::from_iter(self.exactness(value));
        if here != *expr {
            let over = expr.loops().into_iter().filter(|header| !here.loops().contains(header));
            let over =
                Prose::join(over.map(|it| prose!("`{}`", self.function.block_name(it))), " and ");
            let plain = self.in_own_names(&here, value);
            let text =
                prose!("`{}`: the value of `{}` on exit", plain, self.notation_of(value, &expr));
            lines.push(
                text.then(if over.pieces().is_empty() {
                    over
                } else {
                    prose!(" from ").then(over)
                })
                .then(prose!(".")),
            );
        }
        lines.extend(self.evolution_in_words(&here, value, block));
        let code = Block::Code(format!(
            "{} = {}",
            self.function.name(value),
            self.notation_of(value, &here)
        ));
        (!lines.is_empty())
            .then(|| [code].into_iter().chain(lines.into_iter().map(Block::Paragraph)).collect())
    }

    fn exactness(&self, value: ValueId) -> Option<Prose> {
        let division = self.division(value).filter(|it| it.remainder.is_zero())?;
        let &[numerator, divisor] = self.function.operands(value) else { return None };
        self.function.instruction(numerator)?;
        let is_remainder =
            matches!(self.function[value].opcode.bin_op()?, BinOp::URem | BinOp::SRem);
        let (numerator, divisor) = (self.function.name(numerator), self.function.name(divisor));
        let quotient = self.in_own_names(&division.quotient, value);
        let rest = if is_remainder { ", and nothing remains" } else { "" };
        Some(prose!(
            "`{}` divides `{}` exactly: the quotient is `{}`{}.",
            divisor,
            numerator,
            quotient,
            rest
        ))
    }

    /// `4·k` on iteration k of `%loop`: 0, 4, 8, ...
    fn evolution_in_words(&self, expr: &Expr, value: ValueId, block: BlockId) -> Option<Prose> {
        let plain = Plain::new(self, [expr]);
        let (&header, outer) = plain.headers.split_last()?;
        let of_loop = |&header: &BlockId| {
            prose!("{} of `{}`", plain.iteration(header), self.function.block_name(header))
        };
        let mut text = prose!("`{}` on iteration ", plain.expr(expr))
            .then(Prose::join(plain.headers.iter().map(of_loop), ", "));
        let first_outer =
            outer.iter().try_fold(expr.clone(), |expr, &it| expr.at(it, &Expr::int(1, 0)));
        if let Some(values) =
            first_outer.and_then(|first| self.first_values(&first, header, &plain))
        {
            let whence =
                outer.iter().map(|&it| format!("{} = ", plain.iteration(it))).collect::<String>();
            text = text.then(match outer {
                [] => prose!(": `{}`", values),
                _ => prose!("; with {}0: `{}`", whence, values),
            });
        }
        if !self.follows_iteration(expr, header) {
            text = text.then(prose!(", where the values that it names may change too."));
        }
        Some(text.then(self.last_value(expr, value, header, block).unwrap_or_default()))
    }

    fn first_values(&self, expr: &Expr, header: BlockId, plain: &Plain<'_, '_>) -> Option<String> {
        let most =
            self.most_backedges(self.flow.loops.with_header(header)?).and_then(|it| it.to_u64());
        let is_all = most.is_some_and(|most| most < FIRST_VALUES);
        let count = most.map_or(FIRST_VALUES, |most| FIRST_VALUES.min(most.saturating_add(1)));
        let values =
            (0..count).map(|k| Some(plain.expr(&expr.at(header, &Expr::int(8, k.into()))?)));
        let values = values
            .chain((!is_all).then(|| Some("...".into())))
            .collect::<Option<Vec<_>>>()?
            .join(", ");
        (self.follows_iteration(expr, header) && values.chars().count() <= LONGEST_VALUES)
            .then_some(values)
    }

    /// Only for a value that is computed before the loop is left.
    fn last_value(
        &self,
        expr: &Expr,
        value: ValueId,
        header: BlockId,
        block: BlockId,
    ) -> Option<Prose> {
        let id = self
            .flow
            .loops
            .with_header(header)
            .filter(|&id| self.flow.loops.contains(id, block))?;
        let (trips, defined) = (self.trips(id), self.function.instruction(value)?.block);
        let last = expr.at(header, &trips.exact()?)?;
        let is_computed =
            trips.exits.iter().all(|exit| self.flow.dominates(defined, exit.test.block));
        (is_computed && trips.is_exact && self.is_regular(&last, header))
            .then(|| prose!(". When the loop ends it is `{}`.", self.in_own_names(&last, value)))
    }
}
