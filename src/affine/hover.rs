//! Hovers for affine text that stands on its own.

use super::written::distinct;
use super::{Expr, Notation, Parsed, Part, Simplified};
use crate::prove::Budget;
use crate::report::{Block, Prose, prose};

const MOST_RANGES: usize = 16;
const MOST_CODE_BYTES: usize = 2000;

impl Parsed {
    /// The simplest form of the whole and why, the values of each result, and what the map is.
    pub fn hover(&self, text: &str, budget: Budget) -> Vec<Block> {
        let (simplest, found) = self.simplest(text, budget);
        let mut blocks = vec![code(simplest)];
        blocks.extend(self.why(text, &found));
        let ranges = self.results.iter().take(MOST_RANGES).filter_map(|result| {
            let simpler = self.simplify(&result.expr, budget);
            let expr = simpler.as_ref().map_or(&result.expr, Simplified::expr);
            self.values(text, expr, budget)
        });
        let ranges = distinct(ranges);
        blocks.extend((!ranges.is_empty()).then(|| Block::Paragraph(sentences(ranges))));
        if matches!(self.notation, Notation::Map | Notation::Xla) && self.calls.is_empty() {
            blocks.extend(self.map().meaning(&self.domain(budget), &|var| self.name(text, var)));
        }
        blocks
    }

    /// The simplest form of one part and why, and its values.
    pub fn hover_part(&self, text: &str, part: &Part, budget: Budget) -> Vec<Block> {
        let simpler = self.simplify(&part.expr, budget);
        let expr = simpler.as_ref().map_or(&part.expr, Simplified::expr);
        let mut blocks = vec![code(self.show(text, expr))];
        blocks.extend(self.why(text, simpler.as_slice()));
        let range =
            self.domain(budget).range(expr).describe().filter(|_| expr.as_constant().is_none());
        blocks.extend(
            range.map(|range| Block::Paragraph(sentences(vec![prose!("It is ").then(range)]))),
        );
        blocks
    }

    fn why(&self, text: &str, found: &[Simplified]) -> Vec<Block> {
        let name = |var| self.name(text, var);
        let identities = found.iter().flat_map(Simplified::identities).map(|used| used.statement());
        let lines =
            distinct(identities.chain(found.iter().flat_map(|simpler| simpler.assumptions(&name))));
        let uses_domain = found.iter().any(|simpler| !simpler.proof().premises().is_empty());
        let heading = if uses_domain {
            prose!("Simplified within the domain:")
        } else {
            prose!("Simplified:")
        };
        if lines.is_empty() {
            Vec::new()
        } else {
            vec![Block::Paragraph(heading), Block::List(lines)]
        }
    }

    /// Says nothing of a name or a number alone, which would only repeat the text.
    fn values(&self, text: &str, expr: &Expr, budget: Budget) -> Option<Prose> {
        if expr.operands().is_empty() || expr.size() as usize > MOST_CODE_BYTES {
            return None;
        }
        let range = self.domain(budget).range(expr).describe()?;
        Some(prose!("`{}` is ", self.show(text, expr)).then(range))
    }
}

fn sentences(clauses: Vec<Prose>) -> Prose {
    Prose::join(clauses, "; ").then(prose!("."))
}

fn code(mut text: String) -> Block {
    if text.len() > MOST_CODE_BYTES {
        text.truncate(text.floor_char_boundary(MOST_CODE_BYTES));
        text += " ...";
    }
    Block::Code(text)
}
