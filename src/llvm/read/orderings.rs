//! The orderings of atomic instructions, and which of them each may have.

use super::parser::{Parsed, Parser};
use super::wanted::Wanted;
use crate::llvm::ir::{Flags, Flaw, Opcode};
use crate::report::nearest;
use crate::text::Span;

const ALL: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
const OF_UPDATES: &[&str] = &["monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// What an ordering is for, and those that it may be.
type Place = (&'static str, &'static [&'static str]);

fn places(opcode: Opcode, flags: Flags) -> &'static [Place] {
    match opcode {
        Opcode::Load | Opcode::Store if !flags.has(Flags::ATOMIC) => &[],
        Opcode::Load => &[("an atomic `load`", &["unordered", "monotonic", "acquire", "seq_cst"])],
        Opcode::Store => {
            &[("an atomic `store`", &["unordered", "monotonic", "release", "seq_cst"])]
        }
        Opcode::Fence => &[("`fence`", &["acquire", "release", "acq_rel", "seq_cst"])],
        Opcode::CmpXchg => &[
            ("the success of `cmpxchg`", OF_UPDATES),
            ("the failure of `cmpxchg`", &["monotonic", "acquire", "seq_cst"]),
        ],
        _ => &[("`atomicrmw`", OF_UPDATES)],
    }
}

impl Parser<'_> {
    pub fn orderings(&mut self, opcode: Opcode, flags: Flags) -> Parsed<()> {
        if self.eat_word("syncscope") {
            self.skip_parentheses()?;
        }
        let places = places(opcode, flags);
        for &(subject, allowed) in places {
            self.want(|| Wanted::Words(allowed.into()));
            let word = self.word();
            if allowed.contains(&word) {
                self.bump();
                continue;
            }
            if !ALL.contains(&word) && nearest(word, ALL).is_some() && !self.token.starts_line {
                let span = self.bump();
                self.unknown_word(span, "ordering", ALL);
                let flaw = Flaw::doubt(span, "has an unknown ordering");
                self.body().function.flaws.push(flaw);
                continue;
            }
            let (last, others) = (allowed[allowed.len() - 1], &allowed[..allowed.len() - 1]);
            let expected = format!("expected `{}` or `{last}` for {subject}", others.join("`, `"));
            if !ALL.contains(&word) {
                self.wrong_ordering(self.previous, expected);
                break;
            }
            let span = self.bump();
            self.wrong_ordering(span, format!("{expected}, found `{word}`"));
        }
        while ALL.contains(&self.word()) {
            let (word, span) = (self.word(), self.bump());
            let message = match places {
                [] => format!("expected `{} atomic` with the ordering `{word}`", opcode.word()),
                _ => format!("expected no further ordering, found `{word}`"),
            };
            self.wrong_ordering(span, message);
        }
        Ok(())
    }

    fn wrong_ordering(&mut self, span: Span, message: String) {
        let flaw = Flaw::invalid(span, "has an ordering that does not fit", message);
        self.body().function.flaws.push(flaw);
    }
}
