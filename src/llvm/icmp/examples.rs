//! An example of each outcome of a condition, from runs that reach it.

use super::cone::RootCone;
use crate::llvm::ir::{Function, Opcode, ValueId};
use crate::llvm::witness::{NotFound, Run, Witness};
use crate::prove::bits::Term;
use crate::report::{Block, Prose, Reason, prose};

/// The most values in an example, and the most callees in its proviso.
const MOST_SHOWN: usize = 5;

/// `subject` names the root, or those of its lanes that are described.
pub fn blocks(cone: &RootCone<'_, '_>, subject: Prose) -> Vec<Block> {
    let (function, name) = (cone.function, cone.function.name(cone.root));
    let runs = [true, false].map(|outcome| find(cone, outcome));
    let proviso = proviso(function, runs.iter().flatten());
    let (known, why) = match &runs {
        [Ok(yes), Ok(no)] => {
            let [yes, no] = [yes, no].map(|run| example(cone, run));
            let lines = format!("{name} = true  ; at {yes}\n{name} = false ; at {no}");
            let text = subject.then(prose!(" can be either")).then(proviso).then(prose!("."));
            return vec![Block::Code(lines), Block::Paragraph(text)];
        }
        [Ok(run), Err(why)] => (Some((true, run)), *why),
        [Err(why), Ok(run)] => (Some((false, run)), *why),
        [Err(one), Err(other)] => (None, *one.max(other)),
    };
    let text = match known {
        Some((outcome, run)) => subject
            .then(prose!(" is {} at `{}`", outcome, example(cone, run)))
            .then(proviso)
            .then(prose!(". Whether it is ever {} is open.", !outcome)),
        None => prose!("Whether `{}` always has the same result is open.", name),
    };
    let ending = match why {
        NotFound::OutOfBudget => prose!(" A larger budget may settle it."),
        _ => Prose::default(),
    };
    let mut blocks = vec![Block::Paragraph(text.then(ending))];
    if let NotFound::Unsupported(at) = why {
        let text = prose!("what happens here is not known");
        blocks.push(Block::Reasons(vec![Reason::at(function.definition_span(at), text)]));
    }
    blocks
}

/// A run in which the lanes that are described have this outcome.
fn find<'f, 'a>(cone: &RootCone<'f, 'a>, outcome: bool) -> Result<Witness<'f, 'a>, NotFound> {
    let count = if cone.cone.lane_count() == 1 { usize::MAX } else { 1 };
    let goal = |run: &Run<'_, '_>| {
        let lanes = run.lanes(cone.root)?.into_iter().take(count);
        Some(Term::all_of(lanes.map(|lane| if outcome { lane } else { lane.not() })))
    };
    Witness::find(cone.facts(), cone.root, None, &goal)
}

/// What the runs take for granted of functions that are only declared.
fn proviso<'r>(function: &Function, runs: impl Iterator<Item = &'r Witness<'r, 'r>>) -> Prose {
    let mut callees: Vec<&str> =
        runs.flat_map(Witness::calls).filter_map(|&call| function.callee(call)).collect();
    callees.sort_unstable();
    callees.dedup();
    let names = match callees.len() {
        0 => return Prose::default(),
        1..=MOST_SHOWN => Prose::join(callees.iter().map(|name| prose!("`{}`", name)), ", "),
        _ => prose!("the functions that are called before it"),
    };
    prose!(", if ").then(names).then(prose!(" may do whatever the declaration allows"))
}

/// The cone's inputs, or the root's operands if those would not explain it in a line. Then the
/// other parameters that the run does not leave at zero.
fn example(cone: &RootCone<'_, '_>, run: &Witness<'_, '_>) -> String {
    let (function, values) = (cone.function, &cone.cone.values);
    let root = values.len() - 1;
    let is_input = |&at: &usize| {
        values[at].operands.is_empty() || function.opcode(cone.values[at]) == Some(Opcode::Phi)
    };
    let mut shown: Vec<usize> = (0..root).filter(is_input).collect();
    if shown.len() > MOST_SHOWN || shown.iter().any(|&at| values[at].lanes.is_empty()) {
        shown = values[root].operands.to_vec();
        shown.dedup();
    }
    let mut shown: Vec<ValueId> = shown.into_iter().map(|at| cone.values[at]).collect();
    // What only another path computes may be left over from an earlier iteration.
    shown.retain(|&value| cone.facts().view.is_available(value, cone.root));
    let is_needed =
        |it: &ValueId| !shown.contains(it) && run.value(*it).is_some_and(|it| !it.is_zero());
    let others: Vec<ValueId> = function.parameters().filter(is_needed).collect();
    shown.extend(others);
    let binding = |value: ValueId| {
        let number = run.value(value)?;
        let text = match function.ty(value).scalar().address_space() {
            Some(_) if number.is_zero() => "null".into(),
            Some(_) => format!("{:#x}", number.unsigned()),
            None => number.to_string(),
        };
        Some(format!("{} = {text}", function.name(value)))
    };
    let bindings: Vec<String> = shown.into_iter().filter_map(binding).collect();
    if bindings.is_empty() { "some input".into() } else { bindings.join(", ") }
}
