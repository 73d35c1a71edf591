//! Flags of random three-bit code, against every input and every choice of `undef`.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::LLVM;
use crate::{function, holding};

const OPERATORS: [&str; 8] = ["add", "sub", "mul", "shl", "lshr", "or", "and", "xor"];

/// The numbers that a use may see. None is left where the value is always poison.
type Set = BTreeSet<i32>;

fn signed(number: i32) -> i32 {
    (number ^ 4) - 4
}

/// The result, and each flag with whether it holds. `None` for a shift that goes too far.
fn run(operator: &str, a: i32, b: i32) -> Option<(i32, Vec<(&'static str, bool)>)> {
    let wrapping = |unsigned: i32, exact: i32| {
        let flags = vec![("nuw", (0..8).contains(&unsigned)), ("nsw", (-4..4).contains(&exact))];
        (unsigned & 7, flags)
    };
    Some(match operator {
        "shl" | "lshr" if b >= 3 => return None,
        "add" => wrapping(a + b, signed(a) + signed(b)),
        "sub" => wrapping(a - b, signed(a) - signed(b)),
        "mul" => wrapping(a * b, signed(a) * signed(b)),
        "shl" => wrapping(a << b, signed(a) << b),
        "lshr" => (a >> b, vec![("exact", a >> b << b == a)]),
        "or" => (a | b, vec![("disjoint", a & b == 0)]),
        "and" => (a & b, Vec::new()),
        _ => (a ^ b, Vec::new()),
    })
}

/// Operands 0 to 7 are constants, 8 is the argument, and the rest are the earlier steps.
type Step = (&'static str, [usize; 2]);

/// What the last step gives, for each argument and each choice.
fn outcomes(steps: &[Step], arguments: &[Set]) -> Vec<Option<Vec<(&'static str, bool)>>> {
    let mut all = Vec::new();
    for argument in arguments {
        let mut values: Vec<Set> = (0..8).map(|number| Set::from([number])).collect();
        values.push(argument.clone());
        let mut results = Vec::new();
        for &(operator, [left, right]) in steps {
            let choices =
                values[left].iter().flat_map(|&a| values[right].iter().map(move |&b| (a, b)));
            results = choices.map(|(a, b)| run(operator, a, b)).collect();
            values.push(results.iter().flatten().map(|result| result.0).collect());
        }
        all.extend(results.into_iter().map(|result| Some(result?.1)));
    }
    all
}

fn random_steps(random: &mut Rng) -> Vec<Step> {
    let step = |earlier: usize| {
        let other = if random.bool() { random.usize(..8) } else { 8 + random.usize(..=earlier) };
        let mut operands = [8 + earlier, other];
        random.shuffle(&mut operands);
        (OPERATORS[random.usize(..if earlier == 2 { 6 } else { 8 })], operands)
    };
    (0..3).map(step).collect()
}

/// `flag` goes on the last step.
fn text(name: &str, attribute: &str, steps: &[Step], flag: &str) -> String {
    let operand = |index: usize| match index {
        ..8 => signed(index as i32).to_string(),
        _ => format!("%v{index}"),
    };
    let line = |(index, &(operator, [a, b])): (usize, &Step)| {
        let flag = if index == 11 { flag } else { "" };
        format!("%v{index} = {operator} {flag} i3 {}, {};", operand(a), operand(b))
    };
    let body: String = (9..).zip(steps).map(line).collect();
    function(&format!("i3 {name}(i3 {attribute} %v8)"), &(body + "ret i3 %v11"))
}

fn numbers() -> Vec<Set> {
    (0..8).map(|number| Set::from([number])).collect()
}

#[test]
fn a_named_flag_holds_for_every_input_and_choice() {
    let mut named = 0;
    for seed in 0..150 {
        let steps = random_steps(&mut Rng::with_seed(seed));
        let (attribute, arguments) = match seed % 2 {
            0 => ("noundef", numbers()),
            _ => ("", vec![(0..8).collect()]),
        };
        let text = text("@f", attribute, &steps, "");
        let found = holding(&text.replace("%v11 =", "$0%v11 ="));
        let flags = outcomes(&steps, &arguments).into_iter().flatten().flatten();
        for (flag, _) in flags.filter(|flag| !flag.1) {
            assert!(!found.contains(flag), "`{flag}` is named, and does not hold:\n{text}");
        }
        named += found.split_whitespace().count();
    }
    assert!(named >= 30, "only {named} flags are named");
}

#[test]
fn always_poison_is_found_only_where_no_input_gives_a_number() {
    let (mut module, mut expected) = (String::new(), Vec::new());
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let steps = random_steps(&mut random);
        let possible = run(steps[2].0, 0, 0).unwrap().1;
        let flag = possible[random.usize(..possible.len())].0;
        let outcomes = outcomes(&steps, &numbers());
        let is_number = |flags: &Vec<_>| flags.contains(&(flag, true));
        if !outcomes.is_empty() && !outcomes.iter().flatten().any(is_number) {
            expected.push(module.lines().count() as u64 + 4);
        }
        module += &text(&format!("@f{seed}"), "noundef", &steps, flag);
    }
    let findings = LLVM.check(&module);
    let on_last =
        findings.iter().filter(|it| it["message"].as_str().unwrap().starts_with("`%v11`"));
    let found: Vec<_> = on_last.map(|it| it["line"].as_u64().unwrap()).collect();
    assert!(found.iter().all(|line| expected.contains(line)), "{found:?} against {expected:?}");
    assert!(
        found.len() >= 20 && found.len() * 10 >= expected.len() * 8,
        "{found:?} of {expected:?}"
    );
}
