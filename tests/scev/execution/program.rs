//! Random nests of loops over 8 and 16 bits.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

pub const PARAMETERS: usize = 3;
const ORDERS: [&str; 8] = ["ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

#[derive(Clone, Copy)]
pub enum Operand {
    Value(usize),
    Number(i64),
}

pub struct Instruction {
    /// For `icmp`, its predicate. `leave` is a call that need not return. `load` and `store` have
    /// a variable as their last operand.
    pub op: &'static str,
    pub flags: &'static str,
    pub operands: Vec<Operand>,
    /// Of a phi, one for each operand.
    pub sources: Vec<usize>,
    /// Of the operands, and of the result.
    pub widths: (u32, u32),
}

#[derive(Default)]
pub struct Block {
    pub values: Vec<usize>,
    pub condition: Option<usize>,
    pub targets: Vec<usize>,
}

pub struct Program {
    /// The parameters come first.
    pub values: Vec<Instruction>,
    pub blocks: Vec<Block>,
    /// The blocks of each loop, its header first.
    pub loops: Vec<Range<usize>>,
    must_progress: bool,
    rng: Rng,
    /// The 8-bit values that dominate the end of the last block.
    scope: Vec<usize>,
}

impl Program {
    pub fn random(seed: u64) -> Self {
        let (mut rng, blocks) = (Rng::with_seed(seed), vec![Block::default()]);
        let (values, loops, scope) = (Vec::new(), Vec::new(), (0..PARAMETERS).collect());
        let mut program = Self { values, blocks, loops, must_progress: rng.bool(), rng, scope };
        for _ in 0..PARAMETERS {
            program.add("parameter", "", &[], (8, 8));
        }
        program.blocks[0].values.clear();
        for _ in 0..program.rng.usize(1..3) {
            program.statements(1);
            program.nest(0);
        }
        program.statements(2);
        program
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn add(
        &mut self,
        op: &'static str,
        flags: &'static str,
        operands: &[Operand],
        widths: (u32, u32),
    ) -> usize {
        self.values.push(Instruction {
            op,
            flags,
            operands: operands.into(),
            sources: Vec::new(),
            widths,
        });
        self.blocks.last_mut().unwrap().values.push(self.values.len() - 1);
        self.values.len() - 1
    }

    /// Mostly a recent one.
    fn value(&mut self) -> Operand {
        let reach = self.pick(&[2, 4, 100]).min(self.scope.len());
        Operand::Value(self.scope[self.scope.len() - 1 - self.rng.usize(..reach)])
    }

    fn operand(&mut self) -> Operand {
        let number = self.pick(&[0, 0, 1, 1, 2, 3, 4, 7, 10, 100, 126, 127, -128, -1, -2, -9]);
        if self.rng.bool() { self.value() } else { Operand::Number(number) }
    }

    fn flags(&mut self) -> &'static str {
        self.pick(&["", "", "nsw", "nsw", "nuw", "nuw nsw"])
    }

    fn compare(&mut self, pred: &'static str, mut operands: [Operand; 2]) -> usize {
        let flags = self.pick(&["", "", "", "", "", "samesign"]);
        let Some(cast) = self.pick(&[None, None, None, None, Some("zext"), Some("sext")]) else {
            return self.add(pred, flags, &operands, (8, 1));
        };
        for operand in operands.iter_mut().filter(|it| matches!(it, Operand::Value(_))) {
            *operand = Operand::Value(self.add(cast, "", &[*operand], (8, 16)));
        }
        self.add(pred, flags, &operands, (16, 1))
    }

    fn any_compare(&mut self) -> usize {
        let pred =
            if self.rng.u8(..5) == 0 { self.pick(&["eq", "ne"]) } else { self.pick(&ORDERS) };
        let operands = [self.value(), self.operand()];
        self.compare(pred, operands)
    }

    fn statements(&mut self, most: usize) {
        for _ in 0..self.rng.usize(..=most) {
            let (a, b, flags) = (self.value(), self.operand(), self.flags());
            let small = Operand::Number(self.rng.i64(1..5));
            let (op, flags, operands) = match self.rng.u8(..12) {
                0..4 => (self.pick(&["add", "add", "sub", "mul"]), flags, vec![a, b]),
                4 => (self.pick(&["shl", "mul"]), flags, vec![a, small]),
                5 => (
                    self.pick(&["lshr", "ashr", "udiv", "sdiv", "urem", "srem"]),
                    "",
                    vec![a, small],
                ),
                6 => (self.pick(&["and", "or", "xor", "udiv", "sdiv"]), "", vec![a, b]),
                7 => {
                    let (pred, other) = (self.pick(&ORDERS), self.pick(&[a, b, b, small]));
                    (
                        "select",
                        "",
                        vec![Operand::Value(self.add(pred, "", &[a, b], (8, 1))), other, a],
                    )
                }
                8 => {
                    let (cast, flags) = self.pick(&[("sext", ""), ("zext", ""), ("zext", "nneg")]);
                    ("trunc", "", vec![Operand::Value(self.add(cast, flags, &[a], (8, 16)))])
                }
                _ => {
                    self.any_compare();
                    continue;
                }
            };
            let value = self.add(op, flags, &operands, (if op == "trunc" { 16 } else { 8 }, 8));
            self.scope.push(value);
        }
    }

    /// Begins a block. If `condition` is false, the last one goes to a target that is yet to be added.
    fn go_on(&mut self, condition: Option<usize>) -> usize {
        let next = self.blocks.len();
        let last = self.blocks.last_mut().unwrap();
        (last.condition, last.targets) = (condition, vec![next]);
        self.blocks.push(Block::default());
        next - 1
    }

    fn test(&mut self, pred: &'static str, operands: [Operand; 2]) -> usize {
        let test = self.compare(pred, operands);
        let Some(op) = self.pick(&[None, None, None, None, Some("and"), Some("select")]) else {
            return test;
        };
        let operands =
            [Operand::Value(self.any_compare()), Operand::Value(test), Operand::Number(0)];
        self.add(op, "", &operands[..if op == "and" { 2 } else { 3 }], (1, 1))
    }

    fn nest(&mut self, depth: u32) {
        let (start, bound, outside) = (self.operand(), self.operand(), self.scope.len());
        let stride = self.pick(&[1, 1, 1, 1, -1, -1, 2, -2, 3, -3, 4, 0]);
        let pred = match stride {
            _ if self.rng.u8(..8) == 0 => self.pick(&ORDERS),
            0.. => self.pick(&["ult", "ule", "slt", "slt", "sle", "ne"]),
            _ => self.pick(&["ugt", "uge", "sgt", "sgt", "sge", "ne"]),
        };
        let step = if stride == 0 { self.value() } else { Operand::Number(stride) };
        let guard = self.rng.bool().then(|| self.add(pred, "", &[start, bound], (8, 1)));
        let entry = self.go_on(guard);
        let starts = [self.operand(), start];
        let phis = starts.map(|start| self.add("phi", "", &[start], (8, 8)));
        self.scope.extend(phis);
        let (mut exits, mut kept) = (Vec::new(), self.scope.len());
        let is_tested_first = self.rng.u8(..3) == 0;
        if is_tested_first {
            let test = self.test(pred, [Operand::Value(phis[1]), bound]);
            exits.push(self.go_on(Some(test)));
        }
        self.statements(3);
        match self.rng.u8(..8) {
            0 | 1 => drop(self.add("leave", "", &[], (8, 8))),
            2 => {
                let test = self.any_compare();
                exits.push(self.go_on(Some(test)));
            }
            3 | 4 if depth < 2 => self.nest(depth + 1),
            _ => {}
        }
        let (steps, ops) = ([self.operand(), step], [self.pick(&["add", "add", "sub"]), "add"]);
        let mut nexts = [0, 1].map(|at| {
            let flags = self.flags();
            self.add(ops[at], flags, &[Operand::Value(phis[at]), steps[at]], (8, 8))
        });
        self.scope.extend(nexts);
        if self.rng.u8(..3) == 0 {
            nexts[0] = self.tally(phis[0], [Operand::Value(phis[1]), bound]);
        }
        if let (0, Operand::Value(other)) = (self.rng.u8(..5), self.value()) {
            nexts[0] = other;
        }
        let tested = Operand::Value(self.pick(&[nexts[1], nexts[1], nexts[1], phis[1]]));
        let bound = self.pick(&[bound, bound, bound, bound, bound, Operand::Value(nexts[0])]);
        let test = (!is_tested_first).then(|| self.test(pred, [tested, bound]));
        let latch = self.go_on(test);
        self.blocks[latch].targets = vec![entry + 1];
        if exits.is_empty() {
            kept = self.scope.len();
        }
        exits.extend(test.map(|_| latch));
        for (phi, next) in phis.into_iter().zip(nexts) {
            self.values[phi].operands.push(Operand::Value(next));
            self.values[phi].sources = vec![entry, latch];
        }
        self.loops.push(entry + 1..latch + 1);
        exits.into_iter().for_each(|exit| self.blocks[exit].targets.push(latch + 1));
        self.scope.truncate(kept);
        self.statements(2);
        if guard.is_some() {
            let join = self.go_on(None) + 1;
            self.blocks[entry].targets.push(join);
            self.scope.truncate(outside);
        }
    }

    /// The next value of a phi that moves only if a compare holds. Both are compared with `limits`.
    fn tally(&mut self, phi: usize, limits: [Operand; 2]) -> usize {
        let (condition, own) = (Operand::Value(self.any_compare()), Operand::Value(phi));
        let (op, flags) = (self.pick(&["add", "add", "add", "sub"]), self.flags());
        let next = if self.rng.bool() {
            let cast = self.pick(&["zext", "zext", "sext"]);
            let step = Operand::Value(self.add(cast, "", &[condition], (1, 8)));
            self.add(op, flags, &[own, step], (8, 8))
        } else {
            let step = Operand::Number(self.pick(&[1, 1, 2, 50]));
            let moved = Operand::Value(self.add(op, flags, &[own, step], (8, 8)));
            self.add("select", "", &[condition, moved, own], (8, 8))
        };
        for value in [phi, next] {
            let number = Operand::Number(self.rng.i64(0..20));
            for limit in limits.into_iter().chain([number]) {
                let pred = self.pick(&ORDERS);
                self.compare(pred, [Operand::Value(value), limit]);
            }
        }
        self.scope.push(next);
        next
    }

    /// In the style of `-O0`: each phi becomes a variable, which is loaded anew for each use.
    pub fn with_variables(mut self) -> Self {
        let phis: Vec<usize> =
            (0..self.values.len()).filter(|&it| self.values[it].op == "phi").collect();
        let mut blocks: Vec<_> =
            self.blocks.iter_mut().map(|it| std::mem::take(&mut it.values)).collect();
        for &phi in &phis {
            self.values[phi].op = "alloca";
            let (operands, sources) =
                (self.values[phi].operands.clone(), self.values[phi].sources.clone());
            for (operand, source) in operands.into_iter().zip(sources) {
                blocks[source].push(self.add("store", "", &[operand, Operand::Value(phi)], (8, 8)));
            }
        }
        for block in &mut blocks {
            for value in std::mem::take(block).into_iter().filter(|it| !phis.contains(it)) {
                let is_store = self.values[value].op == "store";
                for at in 0..self.values[value].operands.len() - usize::from(is_store) {
                    let operand = self.values[value].operands[at];
                    if matches!(operand, Operand::Value(it) if phis.contains(&it)) {
                        let load = self.add("load", "", &[operand], (8, 8));
                        self.values[value].operands[at] = Operand::Value(load);
                        block.push(load);
                    }
                }
                block.push(value);
            }
        }
        blocks[0].splice(..0, phis);
        self.blocks.iter_mut().zip(blocks).for_each(|(block, values)| block.values = values);
        self
    }

    pub fn text(&self, name: &str) -> String {
        let attribute = if self.must_progress { "mustprogress" } else { "" };
        let mut text = format!("define void {name}(i8 %v0, i8 %v1, i8 %v2) {attribute} {{\n");
        for (number, block) in self.blocks.iter().enumerate() {
            writeln!(text, "b{number}:").unwrap();
            block
                .values
                .iter()
                .for_each(|&value| writeln!(text, "  {}", self.line(value)).unwrap());
            text += &match (block.condition, &block.targets[..]) {
                (Some(it), [yes, no]) => format!("  br i1 %v{it}, label %b{yes}, label %b{no}\n"),
                (_, [next]) => format!("  br label %b{next}\n"),
                _ => "  ret void\n".into(),
            };
        }
        text + "}\n"
    }

    fn line(&self, value: usize) -> String {
        let Instruction { op, flags, operands, sources, widths: (from, to) } = &self.values[value];
        let word = |at: usize| match operands[at] {
            Operand::Value(value) => format!("%v{value}"),
            Operand::Number(number) => number.to_string(),
        };
        let body = match *op {
            "leave" => return "call void @leave()".into(),
            "alloca" => "alloca i8".into(),
            "load" => format!("load i8, ptr {}", word(0)),
            "store" => return format!("store i8 {}, ptr {}", word(0), word(1)),
            "phi" => {
                format!("phi i8 [{}, %b{}], [{}, %b{}]", word(0), sources[0], word(1), sources[1])
            }
            "select" => format!("select i1 {}, i{to} {}, i{to} {}", word(0), word(1), word(2)),
            "zext" | "sext" | "trunc" => format!("{op} {flags} i{from} {} to i{to}", word(0)),
            _ if from != to => format!("icmp {flags} {op} i{from} {}, {}", word(0), word(1)),
            _ => format!("{op} {flags} i{from} {}, {}", word(0), word(1)),
        };
        format!("%v{value} = {body}")
    }
}
