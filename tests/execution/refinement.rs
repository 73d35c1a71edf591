//! Whether one function does what another does, on one input.

use crate::inputs::Input;
use crate::machine::{Event, Overflow, Trace, run};
use crate::program::Function;

/// Poison may become anything, and all else must stay.
fn refines(before: Event, after: Event) -> bool {
    match (before, after) {
        (Event::Print(None), Event::Print(_)) => true,
        (Event::Store(address, None), Event::Store(same, _)) => address == same,
        _ => before == after,
    }
}

/// How `fixed` departs from the trace of a defined run of the original, if it does.
pub fn departure(original: &Trace, fixed: &Function, input: &Input) -> Option<String> {
    let (before, after) = match run(fixed, input, Overflow::Wraps) {
        Ok(trace) => (&original.events, trace.events),
        Err(stop) => return Some(format!("the fixed program stops: {stop:?}")),
    };
    if before.len() != after.len() {
        return Some(format!("{} events become {}", before.len(), after.len()));
    }
    let at = (0..after.len()).find(|&at| !refines(before[at], after[at]))?;
    Some(format!("event {at} was {:?} and is {:?}", before[at], after[at]))
}
