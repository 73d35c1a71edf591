//! Expressions in the notation of LLVM's scalar evolution printer.

use super::Evolution;
use super::expr::{Atom, Expr, Monomial};
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::{Int, Sign};

struct Printer<'e, 'a> {
    evolution: &'e Evolution<'a>,
    at: ValueId,
    /// The value whose expression this is, for what its instructions promise.
    value: Option<(ValueId, &'e Expr)>,
    /// The pointer that the rest is an offset from. Any other is shown as its address.
    base: Option<ValueId>,
    /// Constants are written with their type.
    is_typed: bool,
}

/// Prints expressions as LLVM does, in the names that hold at a place.
pub(super) struct Notation<'e>(pub &'e Evolution<'e>, pub ValueId);

impl Notation<'_> {
    pub fn of(&self, expr: &Expr) -> String {
        Printer { evolution: self.0, at: self.1, value: None, base: None, is_typed: false }
            .expr(expr)
    }

    /// `expr` is that of `value`, or its value on exit.
    pub fn of_value(&self, value: ValueId, expr: &Expr) -> String {
        let base = self.0.base_pointer(expr).filter(|_| self.0.is_pointer(value));
        if expr.is_zero() && self.0.is_pointer(value) {
            return "null".into();
        }
        Printer { evolution: self.0, at: self.1, value: Some((value, expr)), base, is_typed: false }
            .expr(expr)
    }

    /// A count is unsigned. It says its type if nothing in it does.
    pub fn of_count(&self, count: &Expr) -> String {
        match count.as_constant() {
            Some(constant) => constant.unsigned().to_string(),
            None if says_its_width(count) => self.of(count),
            None => {
                Printer { evolution: self.0, at: self.1, value: None, base: None, is_typed: true }
                    .expr(count)
            }
        }
    }
}

impl Printer<'_, '_> {
    fn expr(&self, expr: &Expr) -> String {
        if let Some(constant) = expr.as_constant() {
            return self.constant(constant);
        }
        let Some(header) = self.evolution.last_loop(expr) else {
            return joined(expr.terms().iter().map(|term| self.term(term)), "+");
        };
        let is_regular = |term: &Monomial| self.evolution.is_regular_term(term, header);
        let regular = expr.filtered(is_regular);
        if regular.order(header) == 0 {
            return joined(expr.terms().iter().map(|term| self.term(term)), "+");
        }
        let others = expr.terms().iter().filter(|term| !is_regular(term));
        joined(others.map(|term| self.term(term)).chain([self.recurrence(&regular, header)]), "+")
    }

    fn constant(&self, constant: Int) -> String {
        if self.is_typed {
            format!("i{} {constant}", constant.width())
        } else {
            constant.to_string()
        }
    }

    fn recurrence(&self, expr: &Expr, header: BlockId) -> String {
        let operands =
            (0..=expr.order(header)).map(|order| self.expr(&expr.coefficient(header, order)));
        let mut text = format!("{{{}}}", operands.collect::<Vec<_>>().join(",+,"));
        let value = self.value.filter(|(_, whole)| *whole == expr).map(|(value, _)| value);
        for (sign, flag) in [(Sign::Unsigned, "<nuw>"), (Sign::Signed, "<nsw>")] {
            if self.evolution.wraps().has_wrap_flag(expr, header, sign, value) {
                text += flag;
            }
        }
        format!("{text}<{}>", self.evolution.function.block_name(header))
    }

    fn term(&self, term: &Monomial) -> String {
        let is_shown = term.factors.is_empty() || !term.coefficient.is_one();
        let coefficient = is_shown.then(|| self.constant(term.coefficient));
        let width = term.coefficient.width();
        joined(
            coefficient.into_iter().chain(term.factors.iter().map(|it| self.atom(it, width))),
            "*",
        )
    }

    fn atom(&self, atom: &Atom, width: u32) -> String {
        let inner = Printer { base: None, ..*self };
        let cast =
            |name, x: &Expr| format!("({name} i{} {} to i{width})", x.width(), inner.expr(x));
        match atom {
            Atom::Value(value) => {
                let function = self.evolution.function;
                let name = self.evolution.name(*value, self.at);
                if self.evolution.is_pointer(*value) && self.base != Some(*value) {
                    return format!("(ptrtoint {} {name} to i{width})", function.ty(*value));
                }
                name.into_owned()
            }
            Atom::Truncated(x) => cast("trunc", x),
            Atom::Extended(Sign::Unsigned, x) => cast("zext", x),
            Atom::Extended(Sign::Signed, x) => cast("sext", x),
            Atom::Quotient(a, b) => format!("({} /u {})", inner.expr(a), inner.expr(b)),
            Atom::Extreme(kind, first, rest) => {
                let operands = [first].into_iter().chain(rest.operands_of(*kind));
                joined(operands.map(|operand| inner.expr(operand)), kind.name())
            }
            Atom::Steps(header, _) => self.recurrence(&Expr::atom(atom.clone(), width), *header),
        }
    }
}

fn says_its_width(expr: &Expr) -> bool {
    expr.terms().iter().flat_map(|term| &term.factors).any(|atom| match atom {
        Atom::Value(_) | Atom::Truncated(_) | Atom::Extended(..) => true,
        _ => atom.operands().any(says_its_width),
    })
}

fn joined(parts: impl Iterator<Item = String>, operator: &str) -> String {
    let mut parts: Vec<String> = parts.collect();
    match parts.len() {
        1 => parts.remove(0),
        _ => format!("({})", parts.join(&format!(" {operator} "))),
    }
}
