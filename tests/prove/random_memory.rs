//! Random pairs with loads, stores, copies and calls, against an interpreter of their own.
//!
//! Every operator here treats the bits of a byte alike and apart. So a pair is right exactly if it
//! is right for one bit of each byte, and the interpreter follows only that bit.

use fastrand::Rng;

use crate::{function, pair_count, verdicts};

/// What a use of a byte may see.
type Set = u8;
const ZERO: Set = 0b001;
const ONES: Set = 0b010;
const UNDEF: Set = ZERO | ONES;
const POISON: Set = 0b100;

const CONSTANTS: [(&str, Set); 4] =
    [("0", ZERO), ("-1", ONES), ("undef", UNDEF), ("poison", POISON)];
/// Three objects of two bytes, of which the last is an `alloca`. An odd place is a second byte.
const PLACES: [&str; 6] = ["%p", "%p1", "%q", "%q1", "%a", "%a1"];
const HEADER: &str =
    "i8 @f(i8 %v4, i1 noundef %c, ptr dereferenceable(2) %p, ptr dereferenceable(2) %q)";
const PROLOGUE: &str = "%a = alloca [2 x i8]; %a1 = getelementptr i8, ptr %a, i64 1;
    %p1 = getelementptr i8, ptr %p, i64 1; %q1 = getelementptr i8, ptr %q, i64 1;";
const OPERATORS: [&str; 16] = [
    "load", "load", "load", "load", "store", "store", "store", "store if", "and", "xor", "xor",
    "freeze", "copy", "memmove", "memset", "call",
];

/// Its values are the constants, the first argument, and then the results of the earlier steps.
#[derive(Clone, Copy)]
struct Step {
    operator: &'static str,
    values: [usize; 2],
    places: [usize; 2],
}

/// The caller and the callee.
#[derive(Debug)]
struct World {
    argument: Set,
    condition: bool,
    /// The address of each object. The caller's bytes come first.
    starts: [usize; 3],
    /// The caller's objects from this address on are constant.
    constant_from: usize,
    initial: [Set; 4],
    blank: Set,
    result_of_call: Set,
    after_call: Option<[Set; 4]>,
}

/// For each call and for the return, its value and the caller's bytes.
type Trace = Vec<Set>;

fn random_step(random: &mut Rng, earlier: usize) -> Step {
    let mut value = || match random.u8(..4) {
        0 => random.usize(..4),
        _ => 4 + random.usize(..=earlier).max(random.usize(..=earlier)),
    };
    let values = [value(), value()];
    let places = [(); 2].map(|()| [0, 0, 0, 1, 2, 2, 3, 4, 4, 5][random.usize(..10)]);
    Step { operator: OPERATORS[random.usize(..OPERATORS.len())], values, places }
}

fn body(steps: &[Step]) -> String {
    let name = |index: usize| CONSTANTS.get(index).map_or(format!("%v{index}"), |it| it.0.into());
    let line = |(n, step): (usize, &Step)| {
        let ([a, b], place) = (step.values.map(name), PLACES[step.places[0]]);
        let [to, from] = step.places.map(|place| PLACES[place & !1]);
        let store = format!("store i8 {a}, ptr {place}");
        let effect = match step.operator {
            "load" => return format!("%v{n} = load i8, ptr {place};"),
            "freeze" => return format!("%v{n} = freeze i8 {a};"),
            "call" => return format!("%v{n} = call i8 @other(i8 {a});"),
            "and" | "xor" => return format!("%v{n} = {} i8 {a}, {b};", step.operator),
            "store" => store,
            "store if" => {
                format!("br i1 %c, label %y{n}, label %j{n}; y{n}: {store}; br label %j{n}; j{n}:")
            }
            "copy" => {
                format!("%w{n} = load i16, ptr {from}, align 1; store i16 %w{n}, ptr {to}, align 1")
            }
            "memmove" => {
                format!("call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 2, i1 false)")
            }
            _ => format!("call void @llvm.memset.p0.i64(ptr {to}, i8 {a}, i64 2, i1 false)"),
        };
        format!("{effect}; %v{n} = bitcast i8 {b} to i8;")
    };
    let lines: String = (5..).zip(steps).map(line).collect();
    format!("{PROLOGUE}{lines}ret i8 %v{}", 4 + steps.len())
}

fn random_world(random: &mut Rng, blank: Set) -> World {
    let mut set = || [ZERO, ONES, ZERO, ONES, UNDEF, POISON][random.usize(..6)];
    let (argument, result_of_call) = (set(), set());
    let [initial, rewritten] = [(); 2].map(|()| [(); 4].map(|()| set()));
    let [p, q] = [[0, 2], [2, 0], [0, 0], [0, 1], [1, 0]][random.usize(..5)];
    let constant_from = [4, 4, 4, 0, if p + q == 2 { 2 } else { 4 }][random.usize(..5)];
    let (condition, after_call) = (random.bool(), random.bool().then_some(rewritten));
    let starts = [p, q, 4];
    World { argument, condition, starts, constant_from, initial, blank, result_of_call, after_call }
}

fn bitwise(a: Set, b: Set, apply: fn(u8, u8) -> u8) -> Set {
    let members = |set: Set| (0..2).filter(move |bit| set >> bit & 1 == 1);
    let results = members(a).flat_map(|a| members(b).map(move |b| 1 << apply(a, b)));
    if (a | b) & POISON != 0 { POISON } else { results.fold(0, |all, it| all | it) }
}

/// Each bit of `frozen` is what one `freeze` picks. A trace that is cut short ends in undefined behaviour.
fn run(steps: &[Step], world: &World, mut frozen: u32) -> (Trace, bool) {
    let mut values: Vec<Set> = CONSTANTS.iter().map(|it| it.1).chain([world.argument]).collect();
    let (mut memory, mut trace) = ([&world.initial[..], &[world.blank; 2]].concat(), Trace::new());
    for step in steps {
        let ([a, b], place) = (step.values.map(|it| values[it]), step.places[0]);
        let [to, from] = step.places.map(|place| world.starts[place / 2]);
        let (address, copied) = (to + place % 2, [memory[from], memory[from + 1]]);
        let (result, writes) = match step.operator {
            "load" => (memory[address], vec![]),
            "and" => (bitwise(a, b, |a, b| a & b), vec![]),
            "xor" => (bitwise(a, b, |a, b| a ^ b), vec![]),
            "freeze" => {
                let picked = 1 << (frozen & 1);
                frozen >>= 1;
                (if a == ZERO || a == ONES { a } else { picked }, vec![])
            }
            "call" => {
                trace.extend([&[a], &memory[..4]].concat());
                let rewritten = world.after_call.iter().flatten().take(world.constant_from);
                rewritten.enumerate().for_each(|(address, &byte)| memory[address] = byte);
                (world.result_of_call, vec![])
            }
            "store if" if !world.condition => (b, vec![]),
            "store" | "store if" => (b, vec![(address, a)]),
            "copy" if copied.contains(&POISON) => (b, vec![(to, POISON), (to + 1, POISON)]),
            "copy" | "memmove" => (b, vec![(to, copied[0]), (to + 1, copied[1])]),
            _ => (b, vec![(to, a), (to + 1, a)]),
        };
        for (address, byte) in writes {
            if (world.constant_from..4).contains(&address) {
                return (trace, false);
            }
            memory[address] = byte;
        }
        values.push(result);
    }
    trace.extend([&values[values.len() - 1..], &memory[..4]].concat());
    (trace, true)
}

fn refines(source: &[Step], target: &[Step], world: &World) -> bool {
    let runs = |steps: &[Step]| {
        let freezes = steps.iter().filter(|step| step.operator == "freeze").count();
        (0..1 << freezes).map(|frozen| run(steps, world, frozen)).collect::<Vec<_>>()
    };
    let allows = |(old, has_ended): &(Trace, bool), new: &(Trace, bool)| {
        let is_as_long =
            if *has_ended { new.1 && new.0.len() == old.len() } else { new.0.len() >= old.len() };
        is_as_long && old.iter().zip(&new.0).all(|(&old, &new)| old == POISON || new & !old == 0)
    };
    let allowed = runs(source);
    runs(target).iter().all(|new| allowed.iter().any(|old| allows(old, new)))
}

fn mutated(random: &mut Rng, source: &[Step]) -> Vec<Step> {
    let (mut target, at) = (source.to_vec(), random.usize(..source.len()));
    let (old, new) = (source[at], random_step(random, at));
    let forwarded = Step { operator: "and", values: [new.values[0], 1], ..old };
    let dropped = Step { operator: "and", values: [old.values[1], 1], ..old };
    target[at] = match random.u8(..5) {
        0 => Step { operator: new.operator, ..old },
        1 => Step { values: new.values, ..old },
        2 => Step { places: new.places, ..old },
        3 => forwarded,
        _ => dropped,
    };
    target
}

#[test]
fn no_verdict_on_memory_contradicts_the_interpreter() {
    let count = pair_count(50);
    let (mut random, mut pairs) = (Rng::with_seed(14), Vec::new());
    let mut text = String::from(
        "declare i8 @other(i8)
        declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
        declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\n",
    );
    for number in 0..count {
        let source: Vec<Step> =
            (0..random.usize(2..7)).map(|earlier| random_step(&mut random, earlier)).collect();
        let target = mutated(&mut random, &source);
        for (name, steps) in [("src", &source), ("tgt", &target)] {
            text += &function(HEADER, &format!("@{name}{number}"), &body(steps));
        }
        pairs.push((source, target));
    }
    let (rows, mut counts) = (verdicts(&text), [0, 0]);
    for ((source, target), row) in pairs.iter().zip(&rows) {
        let context = format!("{row}\n{}\n{}", body(source), body(target));
        // A verdict must hold whether memory that nothing has written is `undef` or poison.
        for blank in [UNDEF, POISON] {
            let mut failure = |tries| {
                let mut worlds = (0..tries).map(|_| random_world(&mut random, blank));
                worlds.find(|world| !refines(source, target, world))
            };
            if row["verdict"] == "proved" {
                let found = failure(300);
                assert!(found.is_none(), "{found:?}\n{context}");
            } else if row["verdict"] == "refuted" {
                assert!(failure(20_000).is_some(), "{context}");
            }
        }
        counts[0] += usize::from(row["verdict"] == "proved");
        counts[1] += usize::from(row["verdict"] == "refuted");
    }
    assert!(counts[0] > count / 5 && counts[1] > count / 5, "{counts:?}");
    assert!(counts[0] + counts[1] > count * 7 / 10, "{counts:?}");
}
