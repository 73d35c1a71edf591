//! The numbers that are worth drawing, found by going back from each test against a constant.

use smallvec::{SmallVec, smallvec};

use super::program::{Exit, Program, Register, Step};
use crate::prove::bits::{BinOp, Int, Op, Sign, Value};

/// The registers that are visited behind one test.
const VISITS: usize = 6;
const MOST_NUMBERS: usize = 32;

/// For each register. Only those that are drawn have any.
pub fn numbers(program: &Program) -> Vec<SmallVec<[Int; 1]>> {
    let constant = |register: Register| program.registers[register].1.and_then(Value::int);
    let count = program.registers.len();
    // What gives a register its value, if that has about the same bits, and the mask on the way.
    let mut sources: Vec<(SmallVec<[Register; 2]>, Option<Int>)> = vec![Default::default(); count];
    let (mut is_drawn, mut tests) = (vec![false; count], Vec::new());
    let mut is_watched = vec![false; count];
    for block in &program.blocks {
        block.compares.iter().for_each(|compare| is_watched[compare.0] = true);
        for (phi, incoming) in &block.phis {
            sources[*phi].0 = incoming.iter().map(|it| it.1).take(VISITS).collect();
        }
        for step in &block.steps {
            match *step {
                Step::Draw { to, .. } => is_drawn[to] = true,
                Step::Copy { to, from } => sources[to].0.push(from),
                Step::Apply { to, op, ref args, .. } => {
                    match (op, args.get(1).copied().and_then(constant)) {
                        // The other compares are parts of rules, which are there to be kept.
                        (Op::Compare(pred), Some(number)) if is_watched[to] => {
                            let beside = pred.sign().map(|_| [number.offset(-1), number.offset(1)]);
                            tests.extend(
                                beside
                                    .into_iter()
                                    .flatten()
                                    .chain([number])
                                    .map(|it| (args[0], it)),
                            );
                        }
                        (Op::Trunc | Op::Extend(_), _) => sources[to].0.push(args[0]),
                        (Op::Binary(BinOp::And), mask @ Some(_)) => {
                            sources[to] = (smallvec![args[0]], mask)
                        }
                        _ => {}
                    }
                }
                Step::Require(..) => {}
            }
        }
        if let Exit::Choice { tested, cases, .. } = &block.exit {
            tests.extend(cases.iter().take(MOST_NUMBERS).map(|&case| (*tested, case)));
        }
    }
    let mut notable = vec![SmallVec::<[Int; 1]>::new(); count];
    for test in tests {
        let mut pending: SmallVec<[(Register, Int); 8]> = smallvec![test];
        for _ in 0..VISITS {
            let Some((register, number)) = pending.pop() else { break };
            let number = number.resize(Sign::Signed, program.registers[register].0);
            let (behind, mask) = &sources[register];
            pending.extend(
                behind
                    .iter()
                    .flat_map(|&it| mask.iter().chain([&number]).map(move |&number| (it, number))),
            );
            let known = &mut notable[register];
            if is_drawn[register] && known.len() < MOST_NUMBERS && !known.contains(&number) {
                known.push(number);
            }
        }
    }
    notable
}
