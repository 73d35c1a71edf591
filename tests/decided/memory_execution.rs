//! Random functions in the style of `-O0`, with variables in memory and pointers that may alias, are
//! run and checked against the compares that are claimed to be decided.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::support::LLVM;

const FUNCTIONS: u64 = 300;
const RUNS: usize = 120;
const MOST_BLOCKS_IN_A_RUN: usize = 40;

/// `%r` may be `%p`, `%p1` or `@g`, whereas `%own` is `noalias`.
const PLACES: [&str; 9] = ["%x", "%x", "%y", "%z", "%p", "%p1", "%r", "%own", "@g"];
const CELLS: [&str; 8] = ["%x", "%y", "%z", "%own", "@g", "heap0", "heap1", "heap2"];

#[derive(Clone, Copy)]
enum Statement {
    /// `*to = *from + by`
    Move {
        to: &'static str,
        from: &'static str,
        by: u8,
    },
    Set(&'static str, u8),
    /// Keeps the pointer where `@scribble` and `Indirect` find it.
    Leak(&'static str),
    /// Writes through the pointer that was leaked last.
    Indirect(u8),
    /// Writes to all that is not private.
    Scribble,
}

struct Block {
    statements: Vec<Statement>,
    test: (&'static str, &'static str, &'static str),
    targets: [usize; 2],
}

fn random_blocks(rng: &mut Rng) -> Vec<Block> {
    let count = rng.usize(2..7);
    // Few places make a repeated access likely.
    let places: Vec<&str> = (0..4).map(|_| rng.choice(PLACES).unwrap()).collect();
    let place = |rng: &mut Rng| *rng.choice(&places).unwrap();
    let statement = |rng: &mut Rng| match rng.u8(..12) {
        0..=4 => Statement::Move { to: place(rng), from: place(rng), by: rng.u8(..2) },
        5..=8 => Statement::Set(place(rng), rng.u8(..3)),
        9 => Statement::Leak(place(rng)),
        10 => Statement::Indirect(rng.u8(..3)),
        _ => Statement::Scribble,
    };
    (0..count)
        .map(|index| Block {
            statements: (0..rng.usize(..3)).map(|_| statement(rng)).collect(),
            test: (rng.choice(["eq", "ult", "ule"]).unwrap(), place(rng), place(rng)),
            targets: [index + 1, rng.usize(..=count)],
        })
        .collect()
}

fn text(name: u64, blocks: &[Block]) -> String {
    let mut text = format!(
        "define void @f{name}(ptr %p, ptr %r, ptr noalias %own, i8 %a) {{
  %x = alloca i8\n  %y = alloca i8\n  %z = alloca i8\n  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %x\n  store i8 %a, ptr %y\n  store i8 1, ptr %z\n  br label %b0\n"
    );
    for (b, Block { statements, test, targets }) in blocks.iter().enumerate() {
        writeln!(text, "b{b}:").unwrap();
        for (s, statement) in statements.iter().enumerate() {
            let v = format!("%v{b}.{s}");
            text += &match statement {
                Statement::Move { to, from, by } => format!(
                    "  {v} = load i8, ptr {from}\n  {v}.up = add i8 {v}, {by}\n  store i8 {v}.up, ptr {to}\n"
                ),
                Statement::Set(to, number) => format!("  store i8 {number}, ptr {to}\n"),
                Statement::Leak(place) => format!("  store ptr {place}, ptr @leaked\n"),
                Statement::Indirect(number) => {
                    format!("  {v} = load ptr, ptr @leaked\n  store i8 {number}, ptr {v}\n")
                }
                Statement::Scribble => "  call void @scribble()\n".into(),
            };
        }
        let ((pred, left, right), [yes, no]) = (test, targets);
        writeln!(text, "  %l{b} = load i8, ptr {left}\n  %r{b} = load i8, ptr {right}").unwrap();
        writeln!(text, "  %c{b} = icmp {pred} i8 %l{b}, %r{b}").unwrap();
        writeln!(text, "  br i1 %c{b}, label %b{yes}, label %b{no}").unwrap();
    }
    text + &format!("b{}:\n  ret void\n}}\n", blocks.len())
}

/// Each block that ran, with the result of its compare.
fn run(blocks: &[Block], rng: &mut Rng) -> Vec<(usize, bool)> {
    let mut cells: HashMap<&str, u8> = CELLS.map(|cell| (cell, rng.u8(..3))).into();
    cells.extend([("%x", 0), ("%z", 1)]);
    let r = rng.choice(["heap0", "heap1", "heap2", "@g"]).unwrap();
    let cell = |place| match place {
        "%p" => "heap0",
        "%p1" => "heap1",
        "%r" => r,
        _ => place,
    };
    let mut shared = vec!["@g", "heap0", "heap1", "heap2"];
    let (mut leaked, mut at, mut results) = (*rng.choice(&shared).unwrap(), 0, Vec::new());
    while at < blocks.len() && results.len() < MOST_BLOCKS_IN_A_RUN {
        for &statement in &blocks[at].statements {
            let (to, number) = match statement {
                Statement::Move { to, from, by } => (cell(to), cells[cell(from)].wrapping_add(by)),
                Statement::Set(to, number) => (cell(to), number),
                Statement::Indirect(number) => (leaked, number),
                Statement::Scribble => (*rng.choice(&shared).unwrap(), rng.u8(..3)),
                Statement::Leak(place) => {
                    leaked = cell(place);
                    shared.push(leaked);
                    continue;
                }
            };
            cells.insert(to, number);
        }
        let (pred, left, right) = blocks[at].test;
        let order = cells[cell(left)].cmp(&cells[cell(right)]);
        let result = match pred {
            "eq" => order.is_eq(),
            "ult" => order.is_lt(),
            _ => order.is_le(),
        };
        results.push((at, result));
        at = blocks[at].targets[usize::from(!result)];
    }
    results
}

#[test]
fn no_run_contradicts_a_decided_compare() {
    let functions: Vec<_> =
        (0..FUNCTIONS).map(|it| random_blocks(&mut Rng::with_seed(it))).collect();
    let header = "@g = global i8 0\n@leaked = global ptr null\ndeclare void @scribble()\n";
    let bodies: String = (0..).zip(&functions).map(|(name, blocks)| text(name, blocks)).collect();
    let mut confirmed = 0;
    for fact in
        LLVM.facts(&(header.to_owned() + &bodies)).iter().filter(|it| it["kind"] == "compare")
    {
        let number = |key: &str| fact[key].as_str().unwrap()[2..].parse::<usize>().unwrap();
        let (blocks, block) = (&functions[number("function")], number("value"));
        let mut rng = Rng::with_seed(1);
        let runs = (0..RUNS).flat_map(|_| run(blocks, &mut rng));
        let seen: Vec<bool> = runs.filter(|it| it.0 == block).map(|it| it.1).collect();
        assert!(seen.iter().all(|&it| fact["result"] == it), "{fact}\n{}", text(0, blocks));
        let (_, left, right) = blocks[block].test;
        confirmed += usize::from(!seen.is_empty() && left != right);
    }
    assert!(confirmed > 80, "only {confirmed} claims about two places were put to the test");
}
