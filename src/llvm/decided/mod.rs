//! Compares that have one result whenever they run, and the blocks that they leave dead.

mod dead;
mod explain;
mod induction;
mod invariants;
mod outcome;
pub mod roles;
mod rounds;
mod samples;
mod why_not;

use rustc_hash::FxHashSet;

use super::facts::{Facts, Operator, is_compare};
use super::fix::{Analysis, Fix};
use super::ir::{Opcode, ValueId};
use super::scev::Evolution;
use super::view::Subject;
use super::witness::flag_reasons;
use crate::prove::bits::Op;
use crate::report::{Block, Code, Fact, Finding, Hint, HintKind, Reason, prose};
pub use outcome::Outcome;
use outcome::{Decided, value_of};
pub use rounds::Outcomes;
pub use why_not::hover as why_not;

/// Reports the decided compares and the dead code. Returns the compares, as written, of which no
/// more is to be said.
pub fn analyse(
    facts: &Facts<'_>,
    evolution: &Evolution<'_>,
    analysis: &mut Analysis,
) -> FxHashSet<ValueId> {
    let outcomes = Outcomes::of_all(facts, evolution);
    let facts = outcomes.facts();
    let mut done = FxHashSet::default();
    for (compare, outcome) in outcomes.iter() {
        let is_live = facts.is_live(facts.view.function[compare].block);
        match outcome {
            Outcome::Decided(decided) => report(facts, compare, decided, is_live, analysis),
            Outcome::Unreachable(contradiction) if is_live => {
                analysis.report(dead::contradiction(facts, compare, contradiction));
            }
            Outcome::Unreachable(_) => {}
            _ if is_live => continue,
            _ => {}
        }
        done.extend(facts.view.written(compare));
    }
    dead::findings(facts).into_iter().for_each(|finding| analysis.report(finding));
    done
}

fn report(
    facts: &Facts<'_>,
    compare: ValueId,
    decided: &Decided,
    is_live: bool,
    analysis: &mut Analysis,
) {
    let (function, result) = (facts.view.function, decided.result);
    let code = if result { Code::CompareAlwaysTrue } else { Code::CompareAlwaysFalse };
    let name = function.name(compare);
    let finding =
        Finding::new(code, function[compare].body, format!("`{name}` is always {result}"));
    let Some(rewrite) = decided.rewrite.as_written(facts.view) else { return };
    let (title, fix) = (format!("Replace `{name}` by `{result}`"), Fix::Rewrite(rewrite));
    // Dead code is marked as a whole, and compilers assume on purpose what they have proved.
    if !is_live || roles::only_feeds_assumptions(facts.view, compare) {
        return analysis.offer_quietly(finding, title, fix);
    }
    let mut reasons = explain::premises(facts, compare, decided);
    reasons.extend(explain::flags(facts, decided).into_iter().map(|flag| flag.reason));
    let spared = roles::check(facts.view, compare).filter(|check| check.passing == result);
    reasons.extend(spared.map(|check| {
        Reason::at(function[check.panic].body, prose!("so the check never leads to this call"))
    }));
    let in_full = overflow_in_full(facts, compare, result);
    analysis.offer(
        Finding { spares_panic: spared.is_some(), in_full, ..finding.because(reasons) },
        title,
        fix,
    );
    let offset = function[compare].body.end;
    analysis.hints.push(Hint {
        kind: HintKind::Compare,
        offset,
        label: format!("always {result}"),
    });
}

/// The `extractvalue` of an overflow bit does not show what overflows.
fn overflow_in_full(facts: &Facts<'_>, bit: ValueId, result: bool) -> Option<Box<str>> {
    let Operator { op: op @ Op::Overflows(..), operands: &[a, b], .. } =
        Operator::of(facts.view.function, bit)?
    else {
        return None;
    };
    let [a, b] = [a, b].map(|it| facts.view.name_at(it, bit));
    Some(format!("`{op}({a}, {b})` {} overflows", if result { "always" } else { "never" }).into())
}

/// Empty unless the subject is a decided compare, or never runs.
pub fn hover(facts: &Facts<'_>, evolution: &Evolution<'_>, subject: Subject) -> Vec<Block> {
    let function = facts.view.function;
    let (block, compare) = match subject {
        Subject::Block(block) => (block, None),
        Subject::Value { value, at } => {
            (function[at].block, Some(value).filter(|&it| is_compare(function, it)))
        }
    };
    if compare.is_none() && matches!(subject, Subject::Value { .. }) {
        return dead::hover(facts, block);
    }
    let outcomes = Outcomes::near(facts, evolution, block, compare);
    let facts = outcomes.facts();
    match (
        compare,
        outcomes.iter().find(|entry| Some(entry.0) == compare).filter(|_| facts.is_live(block)),
    ) {
        (Some(compare), Some((_, Outcome::Decided(decided)))) => {
            let answer = format!(
                "{} = {}",
                function.name(compare),
                value_of(function, compare, decided.result)
            );
            let mut reasons = explain::premises(facts, compare, decided);
            reasons.extend(flag_reasons(facts, &decided.rewrite, explain::flags(facts, decided)));
            if reasons.is_empty() {
                return vec![
                    Block::Code(answer),
                    Block::Paragraph(explain::identity(facts, compare, decided)),
                ];
            }
            let lead = prose!("Always {}, because:", decided.result);
            vec![Block::Code(answer), Block::Paragraph(lead), Block::Reasons(reasons)]
        }
        (Some(compare), Some((_, Outcome::Unreachable(contradiction)))) => {
            dead::as_hover(dead::contradiction(facts, compare, contradiction))
        }
        _ => dead::hover(facts, block),
    }
}

pub fn facts(facts: &Facts<'_>, evolution: &Evolution<'_>) -> Vec<Fact> {
    let (function, outcomes) = (facts.view.function, Outcomes::of_all(facts, evolution));
    let fact = |(compare, outcome): (ValueId, &Outcome)| {
        let is_scalar_icmp =
            function[compare].opcode == Opcode::ICmp && function.ty(compare).vector().is_none();
        let result = outcome.result().filter(|_| is_scalar_icmp)?;
        let (value, offset) = (function.name(compare).into_owned(), function[compare].span.start);
        Some(Fact::Compare { function: Some(facts.view.name.into()), value, offset, result })
    };
    outcomes.iter().filter_map(fact).collect()
}
