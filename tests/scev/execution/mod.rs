//! Runs random loops, and checks every claim of `facts` against what happens.

mod claim;
mod machine;
mod program;

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::Value;

use crate::support::LLVM;
use claim::{Claim, State, number_in};
use machine::{Word, execute, read};
use program::{Operand, PARAMETERS, Program};

const PROGRAMS: u64 = 200;
const RUNS: u32 = 40;
/// A run that takes more blocks than this is taken to be endless.
const LONGEST_RUN: u32 = 1200;

#[derive(Default)]
struct Claims {
    values: HashMap<usize, Claim>,
    compares: HashMap<usize, bool>,
    counts: HashMap<usize, Claim>,
    most: HashMap<usize, i128>,
}

/// How many values, compares and counts were checked, and the first that was wrong.
#[derive(Default)]
struct Findings {
    checked: [u32; 3],
    wrong: Option<String>,
}

impl Claims {
    fn add(&mut self, fact: &Value) {
        let word = |key: &str| fact[key].as_str();
        let subject = number_in(word("value").or(word("header")).unwrap());
        assert!(word("scev").is_none() || word("scev") != word("value"), "{fact} says nothing");
        self.values.extend(word("scev").map(|it| (subject, Claim::parse(it))));
        self.compares.extend(fact["result"].as_bool().map(|it| (subject, it)));
        let count = word("backedge_taken").filter(|it| !it.contains("(*%"));
        self.counts.extend(count.map(|it| (subject, Claim::parse(it))));
        self.most.extend(word("max_backedge_taken").map(|it| (subject, it.parse().unwrap())));
    }

    fn check_value(&self, value: usize, width: u32, state: &State<'_>, findings: &mut Findings) {
        let Word { bits, is_poison } = state.values[value];
        if let Some(claim) = self.values.get(&value) {
            let is_right = is_poison || claim.evaluate(width, state) == Some(bits);
            findings.note(0, is_right, || format!("%v{value} is {bits}"));
            findings.note(0, is_poison || !claim.breaks_a_flag(width, state), || {
                format!("%v{value} wraps")
            });
        }
        if let Some(&result) = self.compares.get(&value).filter(|_| !is_poison) {
            findings.note(1, bits == result.into(), || format!("%v{value} is {bits}"));
        }
    }
}

impl Findings {
    fn note(&mut self, kind: usize, is_right: bool, truth: impl Fn() -> String) {
        self.checked[kind] += 1;
        self.wrong = self.wrong.take().or_else(|| (!is_right).then(truth));
    }
}

/// `None` if the run has undefined behaviour, or does not end.
fn run(
    program: &Program,
    claims: &Claims,
    arguments: [u8; PARAMETERS],
    rng: &mut Rng,
) -> Option<Findings> {
    let mut values = vec![Word::default(); program.values.len()];
    arguments.iter().enumerate().for_each(|(at, &bits)| values[at].bits = bits.into());
    let width = |value: usize| program.values[value].widths.1;
    let (mut iterations, mut findings) = (vec![0; program.blocks.len()], Findings::default());
    let (mut from, mut at, mut patience) = (0, 0, rng.choice([0, 1, 5, 300, u32::MAX, u32::MAX])?);
    for _ in 0..LONGEST_RUN {
        for blocks in program.loops.iter().filter(|it| it.contains(&from) && !it.contains(&at)) {
            let (header, state) =
                (blocks.start, State { values: &values, iterations: &iterations });
            if let Some(count) = claims.counts.get(&header) {
                let count = count.evaluate(count.width(&width).unwrap_or(64), &state);
                let taken = iterations[header];
                findings.note(2, count.is_none_or(|it| it == taken), || {
                    format!("%b{header} repeats {taken} times")
                });
            }
        }
        iterations[at] = if from >= at && at > 0 { iterations[at] + 1 } else { 0 };
        if claims.most.get(&at).is_some_and(|&most| iterations[at] > most) {
            findings.note(2, false, || format!("%b{at} repeats more often than it can"));
        }
        let (block, before) = (&program.blocks[at], values.clone());
        for &value in &block.values {
            let instruction = &program.values[value];
            values[value] = match instruction.op {
                "leave" if patience == 0 => return Some(findings),
                "leave" => {
                    patience -= 1;
                    continue;
                }
                "alloca" => continue,
                "load" => read(instruction.operands[0], 8, &values),
                "store" if let [stored, Operand::Value(variable)] = instruction.operands[..] => {
                    values[variable] = read(stored, 8, &values);
                    continue;
                }
                "phi" => read(instruction.operands[usize::from(from >= at)], 8, &before),
                _ => execute(instruction, &values)?,
            };
            claims.check_value(
                value,
                width(value),
                &State { values: &values, iterations: &iterations },
                &mut findings,
            );
        }
        let condition = block.condition.map_or(Word { bits: 1, is_poison: false }, |it| values[it]);
        let Some(&next) = block.targets.get(usize::from(condition.bits == 0)) else {
            return Some(findings);
        };
        (from, at) = (at, (!condition.is_poison).then_some(next)?);
    }
    None
}

#[test]
fn no_run_refutes_a_claim() {
    check_claims(Program::random);
}

/// A load keeps its value while the variable moves on, so a claim must name the right one.
#[test]
fn no_run_refutes_a_claim_about_variables_in_memory() {
    check_claims(|seed| Program::random(seed).with_variables());
}

/// `FOLDLENS_SEED` chooses other programs.
fn check_claims(program: fn(u64) -> Program) {
    let first =
        std::env::var("FOLDLENS_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap() * PROGRAMS);
    let programs: Vec<_> = (first..first + PROGRAMS).map(program).collect();
    let texts: Vec<_> =
        programs.iter().enumerate().map(|(at, it)| it.text(&format!("@f{at}"))).collect();
    let mut claims: Vec<_> = programs.iter().map(|_| Claims::default()).collect();
    for fact in LLVM.facts(&(texts.concat() + "declare void @leave()\n")) {
        claims[number_in(fact["function"].as_str().unwrap())].add(&fact);
    }
    let (mut rng, mut checked) = (Rng::with_seed(first), [0; 3]);
    for ((program, claims), text) in programs.iter().zip(&claims).zip(&texts) {
        for _ in 0..RUNS {
            let arguments = [(); PARAMETERS].map(|()| {
                let near: u8 = [0, 0, 4, 128, rng.u8(..)][rng.usize(..5)];
                near.wrapping_add_signed(rng.i8(-4..5))
            });
            let Some(findings) = run(program, claims, arguments, &mut rng) else { continue };
            if let Some(truth) = findings.wrong {
                let facts: Vec<_> = LLVM.facts(text).iter().map(Value::to_string).collect();
                panic!("with {arguments:?}, {truth} in\n{text}{}", facts.join("\n"));
            }
            checked = [0, 1, 2].map(|kind| checked[kind] + findings.checked[kind]);
        }
    }
    assert!(checked.iter().all(|&count| count > 1000), "too little was checked: {checked:?}");
}
