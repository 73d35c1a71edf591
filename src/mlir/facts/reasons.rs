//! Puts the facts that a proof used into words.

use std::rc::Rc;

use super::{Bounds, Fact, Knowledge, PremiseSet, Wording};
use crate::affine::{Constraint, Expr, Kind, Op};
use crate::compare::relation;
use crate::mlir::dialect::{Semantics, Width};
use crate::prove::bits::Sign;
use crate::report::{Prose, Reason, prose};

/// With more reasons than this, definitions that hold unconditionally are not shown.
const MOST_REASONS: usize = 6;

impl Knowledge<'_> {
    /// The facts at these indices in words, in the order of the text.
    pub fn reasons(&self, question: &PremiseSet, premises: &[usize]) -> Vec<Reason> {
        let mut facts: Vec<&Fact> = premises
            .iter()
            .filter_map(|&index| question.facts.get(index))
            .map(Rc::as_ref)
            .collect();
        // A long chain of definitions would bury the facts that decide.
        if facts.len() > MOST_REASONS {
            facts.retain(|fact| {
                !matches!(fact.wording, Wording::Equals { by_flag: false, .. })
                    || self.has_proviso(fact)
            });
        }
        facts.sort_by_key(|fact| fact.at);
        let reason = |fact: &Fact| {
            let words = || self.words(fact).then(self.provisos(fact.exprs()));
            Reason::at(self.tree.span(fact.at), fact.words.get_or_init(words).clone())
        };
        let mut reasons: Vec<Reason> = facts.into_iter().map(reason).collect();
        reasons.dedup();
        reasons
    }

    pub fn show_extreme(&self, word: &str, operands: &[Expr]) -> String {
        let list = operands.iter().map(|operand| self.show(operand)).collect::<Vec<_>>().join(", ");
        if operands.len() == 1 { list } else { format!("{word}({list})") }
    }

    /// Such as `0 <= %i < %n`.
    pub fn show_bounds(&self, name: &str, bounds: &Bounds) -> String {
        let sign = if bounds.sign == Sign::Unsigned { "u" } else { "" };
        let side = |word, all: &[Expr]| match all {
            [only] => self.show_reading(only, bounds.sign, bounds.width),
            _ => self.show_extreme(word, all),
        };
        let (lower, upper) = (side("max", &bounds.lower), side("min", &bounds.upper));
        format!("{lower} <={sign} {name} <{sign} {upper}")
    }

    /// An operand, with a constant as the number that an operation of this sign reads.
    pub fn show_reading(&self, operand: &Expr, sign: Sign, width: Width) -> String {
        let number = operand.as_constant().filter(|_| sign == Sign::Unsigned);
        let unsigned = number.and_then(|number| self.unsigned(number, width));
        unsigned.map_or_else(|| self.show(operand), |number| number.to_string())
    }

    /// The unsigned reading of a constant. `None` if that depends on the width of `index`.
    pub fn unsigned(&self, number: i64, width: Width) -> Option<i128> {
        let [narrow, wide] = self.index_widths.map(|index| width.bits(index));
        (number >= 0 || narrow == wide && wide <= 64)
            .then(|| i128::from(number).rem_euclid(1 << wide.min(64)))
    }

    /// A constraint that the text does not spell, with one constant and each term where it is added.
    fn show_derived(&self, constraint: &Constraint) -> String {
        let (mut sides, mut constant) = ([Vec::new(), Vec::new()], 0_i128);
        let mut waiting = vec![(&constraint.expr, false)];
        while let Some((expr, is_negated)) = waiting.pop() {
            match expr.kind() {
                Kind::Constant(number) if is_negated => constant -= i128::from(number),
                Kind::Constant(number) => constant += i128::from(number),
                Kind::Sum(terms) => waiting.extend(terms.iter().rev().map(|it| (it, is_negated))),
                Kind::Negation(operand) => waiting.push((operand, !is_negated)),
                _ => sides[usize::from(is_negated)].push(self.show(expr)),
            }
        }
        let [added, subtracted] = sides.map(|side| side.join(" + "));
        match (added.is_empty(), subtracted.is_empty(), constant) {
            _ if constraint.is_equality => constraint.show(&|var| self.name(var)),
            (true, true, _) => format!("{constant} >= 0"),
            (false, true, _) => format!("{added} >= {}", -constant),
            (true, false, _) => format!("{subtracted} <= {constant}"),
            (.., 0) => format!("{subtracted} <= {added}"),
            (.., -1) => format!("{subtracted} < {added}"),
            (.., 1..) => format!("{subtracted} <= {added} + {constant}"),
            _ => format!("{subtracted} + {} <= {added}", -constant),
        }
    }

    pub(super) fn has_proviso(&self, fact: &Fact) -> bool {
        !self.doubtful_divisors(fact.exprs()).is_empty()
    }

    /// Names the divisors that are not known to be positive.
    pub fn provisos<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Prose {
        let proviso = |divisor| prose!(", with `{}` taken as positive", self.show(divisor));
        Prose::join(self.doubtful_divisors(exprs).into_iter().map(proviso), "")
    }

    fn doubtful_divisors<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Vec<&'e Expr> {
        let mut divisors: Vec<&Expr> = Vec::new();
        for expr in exprs {
            expr.walk(&mut |part| {
                if let Kind::Binary(Op::FloorDiv | Op::CeilDiv | Op::Mod, _, divisor) = part.kind()
                    && self.limits(divisor).low() < 1
                    && !divisors.contains(&divisor)
                {
                    divisors.push(divisor);
                }
            });
        }
        divisors
    }

    fn words(&self, fact: &Fact) -> Prose {
        let show = |expr| self.show(expr);
        match &fact.wording {
            Wording::Counts { variable, bounds } => {
                prose!("`{}`", self.show_bounds(&show(variable), bounds))
            }
            Wording::Steps { variable, bounds } => prose!(
                "`{}` steps by `{}` from `{}`",
                show(variable),
                show(&bounds.step),
                show(&bounds.lower[0])
            ),
            Wording::Compared { left, pred, right } => {
                let variable = left.as_var().or(right.as_var());
                let [left, right] = [left, right].map(|operand| match pred.sign().zip(variable) {
                    Some((sign, var)) => self.show_reading(operand, sign, self.number(var).width),
                    None => self.show(operand),
                });
                let source = match self.tree.op_at(fact.at).map(|id| self.semantics(id)) {
                    Some(Semantics::If { .. } | Semantics::Branch { .. }) => " in this branch",
                    Some(Semantics::Launch(_)) => "",
                    _ => " is assumed",
                };
                prose!("`{} {} {}`{}", left, relation(*pred), right, source)
            }
            Wording::Equals { variable, formula, by_flag: false } => {
                prose!("`{} = {}`", show(variable), show(formula))
            }
            Wording::Equals { variable, formula, by_flag: true } => {
                prose!("`{} = {}`, by its `nsw` flag", show(variable), show(formula))
            }
            Wording::Extreme { variable, word, operands } => {
                prose!("`{} = {}`", show(variable), self.show_extreme(word, operands))
            }
            Wording::Within { variable, low, high } => {
                let low = low.map_or(String::new(), |low| format!("{low} <= "));
                prose!(
                    "`{}{}{}`",
                    low,
                    show(variable),
                    high.map_or(String::new(), |high| format!(" <= {high}"))
                )
            }
            Wording::Stated(word) => {
                let stated = |constraint: &Constraint| match word.is_empty() {
                    true => prose!("`{}`", constraint.show(&|var| self.name(var))),
                    false => prose!("`{}`", self.show_derived(constraint)),
                };
                Prose::join(fact.premise.constraints().map(stated), &format!(" {word} "))
            }
        }
    }
}
