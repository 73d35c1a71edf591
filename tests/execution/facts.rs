//! Holds one line of `facts` against the runs of its program.

use serde_json::Value;

use crate::inputs::{Input, THREADS};
use crate::machine::{Overflow, Reach, Trace, run};
use crate::program::Function;

/// The inputs for which all threads are run, to find one that leaves a shape.
const LAUNCHES: usize = 4;

pub enum Verdict<'a> {
    /// No run got there.
    Untested,
    Holds,
    FailsFor(&'a Input),
}

pub fn judge<'a>(fact: &Value, function: &Function, runs: &'a [(Input, Trace)]) -> Verdict<'a> {
    let line = fact["line"].as_u64().unwrap_or(0) as usize;
    let (least, greatest) = match (fact["kind"].as_str().unwrap(), &fact["result"]) {
        ("bounds", result) if result == "inside" => {
            return each(runs, |trace| Some(*trace.reaches.get(&line)? == Reach::Inside));
        }
        ("bounds", result) => {
            let reach = if result == "padded" { Reach::Padded } else { Reach::Outside };
            return some_thread(function, runs, |trace| {
                trace.reaches.get(&line).is_some_and(|it| *it >= reach)
            });
        }
        ("compare" | "mask", result) if result == true || result == "full" => (-1, -1),
        ("compare" | "mask", _) => (0, 0),
        _ => {
            let end = |key: &str| fact[key].as_i64().map(i128::from);
            (end("min").unwrap_or(i128::MIN), end("max").unwrap_or(i128::MAX))
        }
    };
    let value = function.values.iter().position(|it| fact["value"] == it.name).unwrap();
    each(runs, |trace| trace.ranges[value].map(|(low, high)| least <= low && high <= greatest))
}

/// `holds` gives `None` for a run that does not get there.
fn each(runs: &[(Input, Trace)], holds: impl Fn(&Trace) -> Option<bool>) -> Verdict<'_> {
    match runs.iter().find(|run| holds(&run.1) == Some(false)) {
        Some((input, _)) => Verdict::FailsFor(input),
        None if runs.iter().any(|run| holds(&run.1).is_some()) => Verdict::Holds,
        None => Verdict::Untested,
    }
}

/// Whatever the arguments are, one of the threads must do it, unless one is undefined.
fn some_thread<'a>(
    function: &Function,
    runs: &'a [(Input, Trace)],
    does: impl Fn(&Trace) -> bool,
) -> Verdict<'a> {
    let mut verdict = Verdict::Untested;
    for (input, _) in runs.iter().step_by(runs.len() / LAUNCHES + 1) {
        let of_thread = |thread| run(function, &Input { thread, ..input.clone() }, Overflow::Stops);
        match (0..THREADS).map(of_thread).find(|ran| ran.as_ref().map_or(true, &does)) {
            Some(Ok(_)) => verdict = Verdict::Holds,
            Some(Err(_)) => {}
            None => return Verdict::FailsFor(input),
        }
    }
    verdict
}
