//! Random pairs of two-bit functions, against an interpreter that tries every input and choice.

use fastrand::Rng;

use crate::{function, pair_count, verdicts};

/// What a use of a value may see: bits 0 to 3 for the numbers, and `POISON`.
type Set = u8;
const UNDEF: Set = 0b1111;
const POISON: Set = 0b1_0000;

const OPERATORS: [&str; 20] = [
    "add",
    "add nuw",
    "add nsw",
    "sub",
    "sub nsw",
    "mul",
    "mul nuw",
    "and",
    "or",
    "or disjoint",
    "xor",
    "shl",
    "lshr exact",
    "ashr",
    "udiv",
    "srem",
    "freeze",
    "freeze",
    "select",
    "branch",
];
const CONSTANTS: [(&str, Set); 6] =
    [("0", 1), ("1", 2), ("-2", 4), ("-1", 8), ("undef", UNDEF), ("poison", POISON)];

/// An operator, and its operands: the constants, the two arguments, and then the earlier steps.
type Step = (&'static str, [usize; 2]);

fn random_step(random: &mut Rng, earlier: usize) -> Step {
    let mut operand =
        || if random.u8(..4) == 0 { random.usize(..6) } else { 6 + random.usize(..2 + earlier) };
    let operands = [operand(), operand()];
    (OPERATORS[random.usize(..OPERATORS.len())], operands)
}

fn body(steps: &[Step]) -> String {
    let name = |index: usize| CONSTANTS.get(index).map_or(format!("%v{index}"), |it| it.0.into());
    let line = |(n, &(operator, operands)): (usize, &Step)| {
        let [a, b] = operands.map(name);
        let low = format!("%c{n} = trunc i2 {a} to i1");
        match operator {
            "freeze" => format!("%v{n} = freeze i2 {a};"),
            "select" => format!("{low}; %v{n} = select i1 %c{n}, i2 {b}, i2 1;"),
            "branch" => format!(
                "{low}; br i1 %c{n}, label %y{n}, label %n{n}; y{n}: br label %j{n}; n{n}: br label %j{n};
                j{n}: %v{n} = phi i2 [{b}, %y{n}], [1, %n{n}];"
            ),
            _ => format!("%v{n} = {operator} i2 {a}, {b};"),
        }
    };
    (8..).zip(steps).map(line).collect::<String>() + &format!("ret i2 %v{}", 7 + steps.len())
}

/// Operands are 0 to 3, or 4 for poison. `None` is undefined behaviour.
fn compute(operator: &str, a: i32, b: i32) -> Option<Set> {
    let signed = |number: i32| (number ^ 2) - 2;
    let unless = |is_broken: bool, result: i32| if is_broken { POISON } else { 1 << (result & 3) };
    let (name, flag) = operator.split_once(' ').unwrap_or((operator, ""));
    let wrapping = |apply: fn(i32, i32) -> i32| {
        let wraps = flag == "nuw" && !(0..4).contains(&apply(a, b))
            || flag == "nsw" && !(-2..2).contains(&apply(signed(a), signed(b)));
        unless(wraps, apply(a, b))
    };
    Some(match name {
        "udiv" | "srem" if b == 0 || b == 4 => return None,
        "srem" if b == 3 && (a == 2 || a == 4) => return None,
        "select" | "branch" if a < 4 => 1 << if a & 1 == 1 { b } else { 1 },
        "branch" => return None,
        _ if a == 4 || b == 4 => POISON,
        "add" => wrapping(|a, b| a + b),
        "sub" => wrapping(|a, b| a - b),
        "mul" => wrapping(|a, b| a * b),
        "and" => 1 << (a & b),
        "or" => unless(flag == "disjoint" && a & b != 0, a | b),
        "xor" => 1 << (a ^ b),
        "shl" => unless(b > 1, a << b),
        "lshr" => unless(b > 1 || a >> b << b != a, a >> b),
        "ashr" => unless(b > 1, signed(a) >> b),
        "udiv" => 1 << (a / b),
        _ => unless(false, signed(a) % signed(b)),
    })
}

/// What it may return, for each way to freeze. `None` if its behaviour may be undefined.
fn outcomes(steps: &[Step], values: &[Set]) -> Option<Vec<Set>> {
    let Some((&(operator, [a, b]), rest)) = steps.split_first() else {
        return Some(vec![*values.last()?]);
    };
    let members = |set: Set| (0..5).filter(move |member| set >> member & 1 == 1);
    let (a, b) = (values[a], values[b]);
    let results: Vec<Set> = match operator {
        "freeze" => members(if a & POISON == 0 { a } else { UNDEF }).map(|it| 1 << it).collect(),
        "branch" if a & 0b0101 != 0 && a & 0b1010 != 0 => return None,
        _ => {
            let mut all = members(a).flat_map(|a| members(b).map(move |b| compute(operator, a, b)));
            vec![all.try_fold(0, |set, result| Some(set | result?))?]
        }
    };
    let each = results.iter().map(|&result| outcomes(rest, &[values, &[result]].concat()));
    Some(each.collect::<Option<Vec<_>>>()?.concat())
}

fn refines(source: &[Step], target: &[Step], arguments: [Set; 2]) -> bool {
    let values: Vec<Set> = CONSTANTS.iter().map(|it| it.1).chain(arguments).collect();
    let Some(allowed) = outcomes(source, &values) else { return true };
    let is_allowed = |new: &Set| allowed.iter().any(|old| old & POISON != 0 || new & !old == 0);
    outcomes(target, &values).is_some_and(|all| all.iter().all(is_allowed))
}

#[test]
fn no_verdict_contradicts_the_interpreter() {
    let (mut random, mut pairs, mut text) = (Rng::with_seed(14), Vec::new(), String::new());
    for number in 0..pair_count(400) {
        let source: Vec<Step> =
            (0..random.usize(1..5)).map(|earlier| random_step(&mut random, earlier)).collect();
        let (mut target, at) = (source.clone(), random.usize(..source.len()));
        let new = random_step(&mut random, at);
        target[at] = [new, (new.0, source[at].1), (source[at].0, new.1)][random.usize(..3)];
        for (name, steps) in [("src", &source), ("tgt", &target)] {
            text += &function("i2 @f(i2 %v6, i2 %v7)", &format!("@{name}{number}"), &body(steps));
        }
        pairs.push((source, target));
    }
    let (rows, mut counts) = (verdicts(&text), [0, 0]);
    for ((source, target), row) in pairs.iter().zip(&rows) {
        let context = format!("{row}\n{}\n{}", body(source), body(target));
        if row["verdict"] == "proved" {
            // Any set of numbers may be an argument, and so may poison.
            let mut inputs = (1..=POISON).flat_map(|a| (1..=POISON).map(move |b| [a, b]));
            assert!(inputs.all(|input| refines(source, target, input)), "{context}");
            counts[0] += 1;
        } else if row["verdict"] == "refuted" {
            let given =
                |name: &str| CONSTANTS.iter().find(|it| row["inputs"][name] == it.0).unwrap().1;
            assert!(!refines(source, target, ["%v6", "%v7"].map(given)), "{context}");
            counts[1] += 1;
        }
    }
    assert!(counts[0] > 100 && counts[1] > 100 && counts[0] + counts[1] > 340, "{counts:?}");
}
