//! A finding as a small pair of functions.
//!
//! The source computes the instruction from parameters, and assumes the premises that its proof
//! needed. The target computes the replacement. Nothing here is trusted: a text counts only if it is
//! read back and proved as a pair. It is then made smaller for as long as it stays proved.

mod function;
mod writer;

use rustc_hash::FxHashSet;

use super::decided::{Outcome, Outcomes};
use super::facts::{Facts, Lowering, Premise, Purpose};
use super::flags::poison;
use super::ir::{Constant, ValueId, excerpt};
use super::refine::Refinement;
use super::rewrite::Rewrite;
use super::scev::Evolution;
use super::view::{Unit, View};
use super::{Llvm, icmp};
use crate::language::Context;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Op, Term};
use crate::report::Code;

const TRIALS: Cap = Cap::new(64, "trials that make an extracted pair smaller");

/// The most bytes in the comment on an assumption.
const LONGEST_COMMENT: usize = 100;

/// What a finding claims, and what its proof was made of.
struct Claim {
    rewrite: Rewrite,
    /// The values in the proof with their terms, each after its operands.
    values: Vec<(ValueId, Term)>,
    /// Each condition that it needed, with why that holds.
    assumptions: Vec<(Term, String)>,
}

/// One way to write a claim.
#[derive(Clone, Default)]
struct Shape {
    /// Whether every value is one integer, as the prover has it, and no pointer or vector.
    is_in_integers: bool,
    /// Values that are parameters, although the proof looked into them.
    cut: FxHashSet<ValueId>,
    /// The positions of the assumptions that are left out.
    dropped: FxHashSet<usize>,
}

/// Whether findings with this code can be extracted.
pub fn is_extractable(code: Code) -> bool {
    use Code::*;
    matches!(code, CompareAlwaysTrue | CompareAlwaysFalse | CompareSimplifies | AlwaysPoison)
}

/// The pair for the finding with this code at `offset`. `check` gives the verdict on a text.
pub fn extract(
    unit: &Unit,
    context: &Context<'_, Llvm>,
    (code, offset): (Code, u32),
    check: &dyn Fn(&str) -> Option<Refinement>,
) -> Option<String> {
    let view = View::new(unit, context)?;
    let root = view.function.instruction_at(offset)?;
    // A compare is decided with the local variables as values.
    let is_decided = matches!(code, Code::CompareAlwaysTrue | Code::CompareAlwaysFalse);
    let view = is_decided.then(|| view.promoted()).flatten().unwrap_or(view);
    let claim = Claim::of(&Facts::new(&view), code, view.place_of(root))?;
    // Assumptions that contradict each other would prove anything.
    let is_proved = |text: &str| match check(text) {
        Some(Refinement::Proved(remark)) => remark.is_none() || code == Code::AlwaysPoison,
        _ => false,
    };
    let mut shapes =
        [false, true].into_iter().map(|it| Shape { is_in_integers: it, ..<_>::default() });
    let (mut shape, mut text) = shapes.find_map(|shape| {
        let text = writer::write(&view, &claim, &shape).filter(|text| is_proved(text))?;
        Some((shape, text))
    })?;
    let mut trials = 0;
    let mut attempt = |change: &dyn Fn(&mut Shape)| {
        let mut smaller = shape.clone();
        change(&mut smaller);
        if let Some(new) = writer::write(&view, &claim, &smaller).filter(|new| *new != text) {
            trials += 1;
            if TRIALS.admits(trials) && is_proved(&new) {
                (shape, text) = (smaller, new);
            }
        }
    };
    // Users come first, since a cut there takes their operands away too.
    for &(value, _) in claim.values.iter().rev().filter(|entry| entry.0 != claim.rewrite.target) {
        attempt(&|shape| _ = shape.cut.insert(value));
    }
    for position in 0..claim.assumptions.len() {
        attempt(&|shape| _ = shape.dropped.insert(position));
    }
    Some(text)
}

impl Claim {
    fn of(facts: &Facts<'_>, code: Code, root: ValueId) -> Option<Self> {
        let values_of = |lowering: &Lowering<'_, '_>| {
            lowering.lowered().map(|(value, _, term)| (value, term.clone())).collect()
        };
        match code {
            Code::CompareSimplifies => {
                let (question, rewrite, needed) = icmp::simplified(facts, root)?;
                let assumptions = assumptions(facts, question.premises(), &needed);
                let (rewrite, values) = (Rewrite::clone(&rewrite), values_of(&question.lowering));
                Some(Self { rewrite, values, assumptions })
            }
            Code::AlwaysPoison => {
                poison::cause(facts, root)?;
                let mut lowering = facts.at(root, Purpose::Decide);
                lowering.value(root)?;
                let poison = Constant::poison(facts.view.function.ty(root));
                let rewrite = Rewrite::to_constant(root, poison);
                Some(Self { rewrite, values: values_of(&lowering), assumptions: Vec::new() })
            }
            _ => {
                let outcomes = Outcomes::of_all(facts, &Evolution::new(facts));
                let (_, outcome) = outcomes.iter().find(|entry| entry.0 == root)?;
                let Outcome::Decided(decided) = outcome else { return None };
                let needed = facts.queries().needed_facts(&decided.conclusion.proof);
                let premises = &decided.conclusion.premises;
                let assumptions = assumptions(outcomes.facts(), premises, &needed);
                let (rewrite, values) = (Rewrite::clone(&decided.rewrite), decided.values.clone());
                Some(Self { rewrite, values, assumptions })
            }
        }
    }
}

/// The needed premises, each split into the conditions that it joins.
fn assumptions(facts: &Facts<'_>, premises: &[Premise], needed: &[usize]) -> Vec<(Term, String)> {
    let mut all = Vec::new();
    for premise in needed.iter().filter_map(|&index| premises.get(index)) {
        let why = excerpt(&premise.why.reason(facts).text.to_string(), LONGEST_COMMENT);
        let mut pending = vec![writer::where_not_poison(&premise.term)];
        while let Some(term) = pending.pop() {
            match term.op() {
                Op::Binary(BinOp::And) => pending.extend(term.args().iter().rev()),
                _ => all.push((term.clone(), why.clone())),
            }
        }
    }
    all
}
