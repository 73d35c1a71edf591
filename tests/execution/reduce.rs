//! Makes a failing program small.

use crate::generate::Program;
use crate::program::{Block, Function, GENERIC, Kind, MEMORY, Op};

/// Ways to take an operation out of a program that still verifies afterwards.
#[derive(Clone, Copy)]
enum Cut {
    /// Those of its results that are used become parameters.
    Remove,
    /// A region of it takes its place, and the arguments of that become parameters too.
    Unwrap(usize),
}

/// Cuts the operation that is `skip` places from the end, and gives it back.
fn cut_in(block: &mut Block, skip: &mut usize, cut: Cut) -> Option<Op> {
    // A block needs its terminator.
    let has_terminator =
        matches!(block.ops.last(), Some(Op { kind: Kind::Jump { .. } | Kind::InParallel, .. }));
    for at in (0..block.ops.len() - usize::from(has_terminator)).rev() {
        if *skip == 0 {
            let op = block.ops.remove(at);
            if let Cut::Unwrap(region) = cut {
                block
                    .ops
                    .splice(at..at, op.regions.get(region).map_or(Vec::new(), |it| it.ops.clone()));
            }
            return Some(op);
        }
        *skip -= 1;
        // A `vector.mask` needs its operation, and a named nest its payload.
        let Op { kind, regions, .. } = &mut block.ops[at];
        let is_fixed = matches!(kind, Kind::Masked | Kind::Structured(_)) && kind.name() != GENERIC;
        let mut regions = regions.iter_mut().filter(|_| !is_fixed);
        if let Some(op) = regions.find_map(|it| cut_in(it, skip, cut)) {
            return Some(op);
        }
    }
    None
}

fn without(function: &Function, mut skip: usize, cut: Cut) -> Option<(Function, usize)> {
    let mut smaller = function.clone();
    let op = cut_in(&mut smaller.body, &mut skip, cut)?;
    for &value in op.results.iter().chain(op.regions.iter().flat_map(|it| &it.arguments)) {
        if smaller.body.uses(value) {
            smaller.values[value].name = format!("%v{value}");
            smaller.body.arguments.push(value);
        }
    }
    let is_whole = matches!(
        op.kind,
        Kind::Blocks | Kind::Execute | Kind::Structured(_) | Kind::Parallel { is_forall: true, .. }
    );
    Some((smaller, if is_whole { 0 } else { op.regions.len() }))
}

pub fn reduce(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let mut skip = 0;
    while let Some((removed, regions)) = without(&program.function, skip, Cut::Remove) {
        let unwrapped =
            (0..regions).filter_map(|at| without(&program.function, skip, Cut::Unwrap(at)));
        let smaller = [removed].into_iter().chain(unwrapped.map(|(function, _)| function));
        let has_inputs = |function: &Function| {
            let mut types = function.body.arguments.iter().map(|&it| function.ty(it));
            types.all(|ty| ty.rank() == 0 || ty == MEMORY)
        };
        let mut smaller =
            smaller.filter(has_inputs).map(|function| Program { function, ..program.clone() });
        match smaller.find(&fails) {
            Some(smaller) => program = smaller,
            None => skip += 1,
        }
    }
    program
}
