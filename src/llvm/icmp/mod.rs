//! Simpler forms of compares, and of logic over them.

mod hover;
mod question;
mod roots;
mod steps;
mod walk;

use rustc_hash::FxHashSet;

pub use hover::hover;

use super::facts::Facts;
use super::ir::{Opcode, ValueId};
use super::rewrite::Analysis;
use crate::compare::Form;
use crate::prove::bits::Op;
use crate::report::{Code, Finding, prose};
use question::{Answer, Question};
use roots::Kind;

pub fn analyse(facts: &Facts<'_>, decided: &FxHashSet<ValueId>, analysis: &mut Analysis) {
    let function = facts.view.function;
    // Users come first, so that nothing is said of what their fixes remove.
    let mut settled = decided.clone();
    for root in function.instructions().rev() {
        let Some(kind) = roots::kind(facts.view, root).filter(|_| !settled.contains(&root)) else {
            continue;
        };
        let Some(question) = Question::new(facts, root, kind) else { continue };
        let Some(answer) = question.simplify() else { continue };
        let Some(rewrite) = steps::rewrite(&question, &answer.simplified) else { continue };
        settled.extend(answer.simplified.dropped().map(|index| question.values[index]));

        let (name, formula) = (function.name(root), question.formula_of(&answer));
        let message = prose!("`{}` simplifies to `{}`", name, formula);
        let title = prose!("Replace with `{}`", formula);
        let finding =
            Finding::new(Code::CompareSimplifies, function[root].body, message.to_string())
                .because(question.reasons(&answer));
        if kind == Kind::Arithmetic || is_slight(&question, &answer) {
            analysis.offer_quietly(finding, title.to_string(), rewrite.into());
        } else {
            analysis.offer(finding, title.to_string(), rewrite.into());
        }
    }
}

/// Whether the longer form is too usual, or the gain too small, to be worth a diagnostic.
fn is_slight(question: &Question<'_, '_>, answer: &Answer) -> bool {
    let simplified = &answer.simplified;
    let dropped = simplified.dropped().map(|index| question.values[index]);
    let opcodes: Vec<_> = dropped.filter_map(|value| question.function.opcode(value)).collect();
    // Compilers test the lowest bit with a mask.
    let is_bit_test = matches!(simplified.form(), Form::Apply { op: Op::Trunc, .. })
        && opcodes == [Opcode::And, Opcode::ICmp];
    simplified.saved() == 0 || is_bit_test
}
