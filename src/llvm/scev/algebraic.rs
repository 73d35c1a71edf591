//! Expressions as a person would write them: `4·k + %n - 1`.

use super::Evolution;
use super::expr::{Atom, Expr, Monomial};
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::Sign;

/// Up to this many low bits are written as a remainder.
const REMAINDER_BITS: u32 = 16;

/// Prints expressions that are shown together, with one letter for each loop's iteration.
pub(super) struct Algebraic<'e, 'a> {
    evolution: &'e Evolution<'a>,
    /// The place whose names are used.
    at: ValueId,
    /// Outermost first.
    pub headers: Vec<BlockId>,
}

impl<'e, 'a> Algebraic<'e, 'a> {
    pub fn new<'x>(
        evolution: &'e Evolution<'a>,
        at: ValueId,
        all: impl IntoIterator<Item = &'x Expr>,
    ) -> Self {
        let mut headers: Vec<BlockId> = all.into_iter().flat_map(Expr::loops).collect();
        headers.sort_by_key(|&header| evolution.flow.position(header));
        headers.dedup();
        Self { evolution, at, headers }
    }

    pub fn iteration(&self, header: BlockId) -> String {
        match self.headers.iter().position(|&it| it == header) {
            Some(at) if self.headers.len() > 1 => format!("k{}", at + 1),
            _ => "k".into(),
        }
    }

    /// A constant is read as unsigned.
    pub fn count(&self, count: &Expr) -> String {
        count.as_constant().map_or_else(|| self.expr(count), |it| it.unsigned().to_string())
    }

    pub fn expr(&self, expr: &Expr) -> String {
        if let Some(constant) = expr.as_constant() {
            return constant.to_string();
        }
        let mut terms: Vec<&Monomial> = expr.terms().iter().collect();
        terms.sort_by_key(|term| self.place(term));
        // `%n - %i` and `10 - %i` read better than a leading minus.
        if let Some(first) = terms.iter().position(|term| !is_subtracted(term)) {
            terms[..=first].rotate_right(1);
        }
        let mut text = String::new();
        for term in terms {
            text += match (text.is_empty(), is_subtracted(term)) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &self.magnitude(term, expr.terms().len() == 1);
        }
        text
    }

    /// A pointer first, then other values, the loops from the outside in, and the constant.
    fn place(&self, term: &Monomial) -> (bool, bool, Option<usize>) {
        let is_pointer =
            matches!(term.factors[..], [Atom::Value(value)] if self.evolution.is_pointer(value));
        let innermost = self.headers.iter().rposition(|&header| term.order(header) > 0);
        (!is_pointer, term.factors.is_empty(), innermost)
    }

    fn magnitude(&self, term: &Monomial, is_alone: bool) -> String {
        let size = term.coefficient.abs();
        let mut parts = Vec::new();
        if term.factors.is_empty() || !size.is_one() {
            parts.push(size.unsigned().to_string());
        }
        let is_bare = is_alone && term.coefficient.is_one() && term.factors.len() == 1;
        parts.extend(term.factors.iter().map(|atom| match atom {
            _ if !is_bare && is_infix(atom) => format!("({})", self.atom(atom, size.width())),
            _ => self.atom(atom, size.width()),
        }));
        parts.join("·")
    }

    fn atom(&self, atom: &Atom, width: u32) -> String {
        match atom {
            Atom::Value(value) => self.evolution.name(*value, self.at).into_owned(),
            Atom::Truncated(x) => format!("trunc({} to i{width})", self.expr(x)),
            _ if let Some((dividend, modulus)) = as_remainder(atom) => {
                format!("{} mod {modulus}", self.operand(&dividend))
            }
            Atom::Extended(Sign::Unsigned, x) => format!("zext({})", self.expr(x)),
            Atom::Extended(Sign::Signed, x) => format!("sext({})", self.expr(x)),
            Atom::Quotient(a, b) => format!("{} /u {}", self.operand(a), self.operand(b)),
            Atom::Extreme(kind, first, rest) => {
                let operands = [first].into_iter().chain(rest.operands_of(*kind));
                let operands: Vec<String> = operands.map(|operand| self.expr(operand)).collect();
                format!("{}({})", kind.name(), operands.join(", "))
            }
            Atom::Steps(header, order) => match (self.iteration(*header), order) {
                (k, 1) => k,
                (k, 2) => format!("{k}({k} - 1)/2"),
                (k, _) => format!("binomial({k}, {order})"),
            },
        }
    }

    /// In brackets unless it is one word.
    fn operand(&self, expr: &Expr) -> String {
        match expr.as_atom() {
            Some(atom) if is_infix(atom) => format!("({})", self.expr(expr)),
            None if expr.as_constant().is_none() => format!("({})", self.expr(expr)),
            _ => self.count(expr),
        }
    }
}

fn is_infix(atom: &Atom) -> bool {
    matches!(atom, Atom::Quotient(..)) || as_remainder(atom).is_some()
}

/// `zext(trunc(%n to i2) + 1)` as `%n + 1` and 4. The low bits of a sum come from those of its terms.
fn as_remainder(atom: &Atom) -> Option<(Expr, u32)> {
    let Atom::Extended(Sign::Unsigned, low) = atom else { return None };
    let untruncated = |atom: &Atom| match atom {
        Atom::Truncated(wide) => Some(wide.clone()),
        _ => None,
    };
    let width = untruncated(low.terms().last()?.factors.first()?)?.width();
    let dividend = low.mapped(width, |atom| untruncated(atom).filter(|it| it.width() == width))?;
    // The one coefficient of an `i1` has been read as -1.
    let dividend = if low.width() == 1 { dividend.negated() } else { dividend };
    (low.width() <= REMAINDER_BITS).then(|| (dividend, 1 << low.width()))
}

fn is_subtracted(term: &Monomial) -> bool {
    term.coefficient.is_negative() && term.coefficient.width() > 1
}
