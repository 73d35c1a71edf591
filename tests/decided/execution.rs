//! Random functions, with loops and irreducible flow, are run on every input and checked against
//! what is claimed of them.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use crate::support::LLVM;

const FUNCTIONS: u64 = 200;
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const OPERATORS: [&str; 11] =
    ["add", "add", "add", "sub", "mul", "and", "or", "xor", "lshr", "udiv", "urem"];

/// An index into the function's values, or an `i4` constant.
#[derive(Clone, Copy)]
enum Operand {
    Value(usize),
    Constant(i32),
}

enum Instruction {
    Parameter,
    Phi(Vec<(usize, Operand)>),
    Binary(&'static str, &'static str, Operand, Operand),
    Select(usize, Operand, Operand),
    Compare(&'static str, Operand, Operand),
    /// `and`, `or`, or a `select` that acts as `and`.
    Logic(&'static str, usize, usize),
    Assume(usize),
}

#[derive(Default)]
struct Block {
    values: Vec<usize>,
    /// With two, a branch on `tested`; with three, a switch on it with the cases 0 and 1.
    targets: Vec<usize>,
    tested: usize,
}

struct Function {
    blocks: Vec<Block>,
    values: Vec<Instruction>,
}

impl Function {
    fn random(rng: &mut Rng) -> Self {
        let count = rng.usize(2..9);
        let mut blocks: Vec<Block> = (0..count).map(|_| Block::default()).collect();
        for block in 1..count {
            let from = Some(rng.usize(block.saturating_sub(3)..block))
                .filter(|&it| blocks[it].targets.len() < 2);
            blocks[from.unwrap_or(block - 1)].targets.push(block);
        }
        for _ in 0..rng.usize(..=count) {
            let (from, to) = (rng.usize(..count), rng.usize(1..count));
            if blocks[from].targets.len() < 3 {
                blocks[from].targets.push(to);
                rng.shuffle(&mut blocks[from].targets);
            }
        }
        let mut function =
            Self { blocks, values: vec![Instruction::Parameter, Instruction::Parameter] };
        (0..count).for_each(|block| function.fill(block, rng));
        for block in 0..count {
            for value in function.blocks[block].values.clone() {
                if matches!(function.values[value], Instruction::Phi(_)) {
                    let incoming = function
                        .sources(block)
                        .into_iter()
                        .map(|from| (from, function.operand(from, 3, rng)));
                    function.values[value] = Instruction::Phi(incoming.collect());
                }
            }
        }
        function
    }

    fn sources(&self, block: usize) -> Vec<usize> {
        (0..self.blocks.len()).filter(|&from| self.blocks[from].targets.contains(&block)).collect()
    }

    fn dominates(&self, above: usize, block: usize) -> bool {
        let (mut seen, mut pending) = (BTreeSet::from([above]), vec![0]);
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(&self.blocks[next].targets);
            }
        }
        above == block || !seen.contains(&block)
    }

    /// One of the conditions or numbers that the end of `block` has, more often a recent one.
    fn pick(&self, block: usize, is_condition: bool, rng: &mut Rng) -> Option<usize> {
        let above = (0..=block).filter(|&above| self.dominates(above, block));
        let mut found: Vec<usize> =
            [0, 1].into_iter().chain(above.flat_map(|it| self.blocks[it].values.clone())).collect();
        found.retain(|&value| match self.values[value] {
            Instruction::Assume(_) => false,
            Instruction::Compare(..) | Instruction::Logic(..) => is_condition,
            _ => !is_condition,
        });
        let last = found.len().checked_sub(1)?;
        Some(found[rng.usize(..=last).max(rng.usize(..=last))])
    }

    /// A constant one time in `odds`.
    fn operand(&self, block: usize, odds: u32, rng: &mut Rng) -> Operand {
        match self.pick(block, false, rng).filter(|_| rng.u32(..odds) > 0) {
            Some(value) => Operand::Value(value),
            None => Operand::Constant(if rng.bool() { rng.i32(0..3) } else { rng.i32(0..16) }),
        }
    }

    fn fill(&mut self, block: usize, rng: &mut Rng) {
        for _ in 0..if self.sources(block).len() > 1 { rng.usize(..3) } else { 0 } {
            self.push(block, Instruction::Phi(Vec::new()));
        }
        let count = rng.usize(1..6);
        for position in 1..=count {
            let (a, b) = (self.operand(block, 30, rng), self.operand(block, 2, rng));
            let conditions = self.pick(block, true, rng).zip(self.pick(block, true, rng));
            let instruction = match (
                if position == count { rng.u32(7..14) } else { rng.u32(..15) },
                conditions,
            ) {
                (0..6, _) => {
                    let operator = OPERATORS[rng.usize(..OPERATORS.len())];
                    let flags = if matches!(operator, "add" | "sub" | "mul") { 3 } else { 1 };
                    Instruction::Binary(operator, ["", "nuw", "nsw"][rng.usize(..flags)], a, b)
                }
                (6, Some((condition, _))) => Instruction::Select(condition, a, b),
                (7, Some((a, b))) => {
                    Instruction::Logic(["and", "or", "select"][rng.usize(..3)], a, b)
                }
                (14, Some((condition, _))) => Instruction::Assume(condition),
                _ => Instruction::Compare(PREDICATES[rng.usize(..PREDICATES.len())], a, b),
            };
            self.push(block, instruction);
        }
        self.blocks[block].tested = match self.blocks[block].targets.len() {
            3 => self.pick(block, false, rng).unwrap(),
            _ => self.values.len() - 1,
        };
    }

    fn push(&mut self, block: usize, instruction: Instruction) {
        self.blocks[block].values.push(self.values.len());
        self.values.push(instruction);
    }

    /// Each block's last line ends in a comment with its number.
    fn text(&self, name: u64) -> String {
        let show = |operand: &Operand| match operand {
            Operand::Value(value) => format!("%v{value}"),
            Operand::Constant(number) => signed(*number).to_string(),
        };
        let mut text = format!("define void @f{name}(i4 %v0, i4 %v1) {{\n");
        for (number, block) in self.blocks.iter().enumerate() {
            writeln!(text, "b{number}:").unwrap();
            for &value in &block.values {
                let body = match &self.values[value] {
                    Instruction::Phi(incoming) => {
                        let edges = incoming.iter().flat_map(|(from, operand)| {
                            let edges =
                                self.blocks[*from].targets.iter().filter(|&&to| to == number);
                            edges.map(move |_| format!("[{}, %b{from}]", show(operand)))
                        });
                        format!("phi i4 {}", edges.collect::<Vec<_>>().join(", "))
                    }
                    Instruction::Binary(op, flag, a, b) => {
                        format!("{op} {flag} i4 {}, {}", show(a), show(b))
                    }
                    Instruction::Select(c, a, b) => {
                        format!("select i1 %v{c}, i4 {}, i4 {}", show(a), show(b))
                    }
                    Instruction::Compare(pred, a, b) => {
                        format!("icmp {pred} i4 {}, {}", show(a), show(b))
                    }
                    Instruction::Logic("select", a, b) => {
                        format!("select i1 %v{a}, i1 %v{b}, i1 false")
                    }
                    Instruction::Logic(op, a, b) => format!("{op} i1 %v{a}, %v{b}"),
                    Instruction::Assume(condition) => {
                        writeln!(text, "call void @llvm.assume(i1 %v{condition})").unwrap();
                        continue;
                    }
                    Instruction::Parameter => continue,
                };
                writeln!(text, "%v{value} = {body}").unwrap();
            }
            let last = match (&block.targets[..], block.tested) {
                ([], _) => "ret void".into(),
                ([to], _) => format!("br label %b{to}"),
                ([yes, no], tested) => format!("br i1 %v{tested}, label %b{yes}, label %b{no}"),
                (to, tested) => {
                    format!(
                        "switch i4 %v{tested}, label %b{} [i4 0, label %b{} i4 1, label %b{}]",
                        to[2], to[0], to[1]
                    )
                }
            };
            writeln!(text, "{last} ; {name} {number}").unwrap();
        }
        text + "}\n"
    }

    /// Notes each block that runs to its end, and each result in it. `None` is poison.
    fn run(
        &self,
        input: i32,
        ran: &mut BTreeSet<usize>,
        seen: &mut BTreeSet<(usize, i32)>,
    ) -> Option<()> {
        let mut state = vec![None; self.values.len()];
        state[..2].copy_from_slice(&[Some(input / 16), Some(input % 16)]);
        let (mut from, mut here) = (0, 0);
        for _ in 0..48 {
            let (block, before) = (&self.blocks[here], state.clone());
            for &value in &block.values {
                state[value] = match &self.values[value] {
                    Instruction::Phi(incoming) => {
                        get(&before, incoming.iter().find(|it| it.0 == from)?.1)
                    }
                    instruction => execute(instruction, &state)?,
                };
            }
            ran.insert(here);
            seen.extend(block.values.iter().filter_map(|&value| Some((value, state[value]?))));
            let position = match block.targets.len() {
                0 | 1 => 0,
                2 => 1 - state[block.tested]?,
                _ => state[block.tested]?.min(2),
            };
            (from, here) = (here, *block.targets.get(position as usize)?);
        }
        None
    }
}

fn signed(number: i32) -> i32 {
    (number + 8) % 16 - 8
}

fn get(state: &[Option<i32>], operand: Operand) -> Option<i32> {
    match operand {
        Operand::Value(value) => state[value],
        Operand::Constant(number) => Some(number),
    }
}

/// `None` is undefined behaviour.
fn execute(instruction: &Instruction, state: &[Option<i32>]) -> Option<Option<i32>> {
    let both = |a, b| get(state, a).zip(get(state, b));
    Some(match *instruction {
        Instruction::Binary("udiv" | "urem", _, _, b) if get(state, b).unwrap_or(0) == 0 => {
            return None;
        }
        Instruction::Binary(op, flag, a, b) => both(a, b).and_then(|(a, b)| binary(op, flag, a, b)),
        Instruction::Select(condition, yes, no) => {
            get(state, if state[condition] == Some(1) { yes } else { no })
                .filter(|_| state[condition].is_some())
        }
        Instruction::Compare(pred, a, b) => both(a, b).map(|(a, b)| {
            let order = if pred.starts_with('s') { signed(a).cmp(&signed(b)) } else { a.cmp(&b) };
            let outcomes = [
                ("eq", order.is_eq()),
                ("ne", order.is_ne()),
                ("lt", order.is_lt()),
                ("le", order.is_le()),
                ("gt", order.is_gt()),
                ("ge", order.is_ge()),
            ];
            outcomes.iter().any(|&(name, holds)| holds && pred.ends_with(name)).into()
        }),
        Instruction::Logic("select", a, b) => {
            state[a].and_then(|a| if a == 1 { state[b] } else { Some(0) })
        }
        Instruction::Logic(op, a, b) => {
            state[a].zip(state[b]).and_then(|(a, b)| binary(op, "", a, b))
        }
        Instruction::Assume(condition) => return (state[condition] == Some(1)).then_some(None),
        Instruction::Parameter | Instruction::Phi(_) => None,
    })
}

fn binary(op: &str, flag: &str, a: i32, b: i32) -> Option<i32> {
    let (a, b) = if flag == "nsw" { (signed(a), signed(b)) } else { (a, b) };
    let exact = match op {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "lshr" => (b < 4).then_some(a >> b)?,
        "udiv" => a / b,
        _ => a % b,
    };
    let fits = match flag {
        "nsw" => (-8..8).contains(&exact),
        "nuw" => (0..16).contains(&exact),
        _ => true,
    };
    fits.then_some(exact & 15)
}

#[test]
fn no_run_contradicts_a_result_or_enters_dead_code() {
    let functions: Vec<_> =
        (0..FUNCTIONS).map(|seed| Function::random(&mut Rng::with_seed(seed))).collect();
    let texts: Vec<_> =
        functions.iter().zip(0..).map(|(function, name)| function.text(name)).collect();
    let text = texts.concat() + "declare void @llvm.assume(i1)\n";
    let observe = |function: &Function| {
        let mut observed = (BTreeSet::new(), BTreeSet::new());
        for input in 0..256 {
            function.run(input, &mut observed.0, &mut observed.1);
        }
        observed
    };
    let observed: Vec<_> = functions.iter().map(observe).collect();
    let number = |name: &serde_json::Value| name.as_str().unwrap()[2..].parse::<usize>().unwrap();

    let mut confirmed = 0;
    for fact in LLVM.facts(&text).iter().filter(|fact| fact["kind"] == "compare") {
        let (function, value) = (number(&fact["function"]), number(&fact["value"]));
        let (seen, result) = (&observed[function].1, i32::from(fact["result"] == true));
        assert!(!seen.contains(&(value, 1 - result)), "{fact}\n{}", texts[function]);
        confirmed += u64::from(seen.contains(&(value, result)));
    }
    assert!(confirmed > FUNCTIONS / 2, "{confirmed}");

    let (lines, mut dead): (Vec<_>, _) = (text.lines().collect(), 0);
    for finding in LLVM.check(&text).iter().filter(|finding| finding["code"] == "dead-block") {
        let [first, last] = ["line", "end_line"].map(|key| finding[key].as_u64().unwrap() as usize);
        for (_, comment) in lines[first - 1..last].iter().filter_map(|line| line.split_once("; ")) {
            let (function, block) = comment.split_once(' ').unwrap();
            let [function, block] = [function, block].map(|it| it.parse::<usize>().unwrap());
            assert!(!observed[function].0.contains(&block), "{finding}\n{}", texts[function]);
            dead += 1;
        }
    }
    assert!(dead > FUNCTIONS / 4, "{dead}");
}
