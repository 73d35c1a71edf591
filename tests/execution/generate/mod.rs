//! Random programs that verify, that are mostly defined, and in which there is something to fix.

mod accesses;
mod affine;
mod blocks;
mod chains;
mod compares;
mod control;
mod expressions;
mod ids;
mod integers;
mod parallel;
mod shaped;
mod structured;
mod tensors;
mod triton;

use fastrand::Rng;

use crate::inputs::{MOST_IN_A_BLOCK, MOST_IN_A_GRID};
use crate::program::{Block, Function, Kind, MEMORY, Op, Type, Value};

type Statement = fn(&mut Builder);

/// Each kind of statement, with its weight. A new one is a row here.
const STATEMENTS: &[(u32, Statement)] = &[
    (5, Builder::application),
    (2, Builder::access),
    (1, Builder::linearize),
    (1, Builder::delinearize),
    (3, Builder::arithmetic),
    (7, Builder::printed_condition),
    (2, Builder::affine_for),
    (2, Builder::affine_if),
    (2, Builder::scf_for),
    (3, Builder::scf_if),
    (5, Builder::chain),
    (1, Builder::join_and_split),
    (1, Builder::assumption),
    (2, Builder::nested_graph),
    (3, Builder::tiles),
    (3, Builder::printed_lanes),
    (1, Builder::printed_size),
    (4, Builder::shaped_access),
    (1, Builder::gather),
    (1, Builder::scf_while),
    (3, Builder::parallel),
    (2, Builder::launch),
    (1, Builder::inserted_slice),
    (1, Builder::carried_tensor),
    (2, Builder::affine_parallel),
    (2, Builder::reshaped),
    (2, Builder::moved_lanes),
    (2, Builder::named_nest),
    (3, Builder::generic_nest),
    (1, Builder::contraction),
];

/// These need dialects that `mlir-opt` reads only in the generic form.
const DOWNSTREAM: &[(u32, Statement)] = &[
    (6, Builder::triton_access),
    (2, Builder::declared_range),
    (2, Builder::indexing_loop),
    (1, Builder::ranged_application),
];

const DEEPEST: usize = 2;

/// Programs share a file, and so the settings, if their seeds agree but for this remainder.
pub const PROGRAMS_IN_A_FILE: u64 = 30;

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub function: Function,
    /// Its constants, near which the inputs are most telling.
    pub numbers: Vec<i128>,
    /// The width that the product is told.
    pub index_bits: Option<u32>,
    /// Whether it may have operations of IREE, Triton, XLA and the dialect `own`.
    pub is_downstream: bool,
}

pub fn generate(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let int = Type::Int(rng.choice([8, 16, 32, 32, 64]).unwrap());
    let (file, threads) = (seed / PROGRAMS_IN_A_FILE, rng.choice([4, MOST_IN_A_BLOCK]).unwrap());
    let (is_downstream, block_size) = (file % 2 == 1, rng.bool().then_some(threads));
    let grid_size = rng.choice([None, None, Some(2), Some(MOST_IN_A_GRID)]).unwrap();
    let mut builder = Builder {
        prefers_arith: rng.bool(),
        has_flags: true,
        threads,
        is_downstream,
        rng,
        function: Function {
            name: format!("f{seed}"),
            block_size,
            grid_size,
            ..Function::default()
        },
        blocks: vec![Block::default()],
        visible: Vec::new(),
        guards: Vec::new(),
        counters: Vec::new(),
        numbers: vec![0],
        int,
    };
    let types = [Type::Index, Type::Index, Type::Index, int, int, MEMORY];
    let types = types.into_iter().chain(is_downstream.then_some(Type::Pointer));
    let arguments = types.map(|ty| builder.define(ty, Role::Symbol)).collect();
    builder.statements(2..5);
    if builder.one_in(6) {
        builder.graph();
    }
    let body = Block { arguments, ..builder.blocks.remove(0) };
    let index_bits = [None, None, Some(64), Some(32), None][(file % 5) as usize];
    let function = Function { body, ..builder.function };
    Program { seed, function, numbers: builder.numbers, index_bits, is_downstream }
}

/// Where the affine dialect lets a value stand. Each role may also stand for the later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Symbol,
    Dimension,
    Any,
}

struct Builder {
    rng: Rng,
    function: Function,
    /// The blocks that are open, outermost first.
    blocks: Vec<Block>,
    visible: Vec<(Value, Role)>,
    /// The pairs that an enclosing loop or branch has compared.
    guards: Vec<[Value; 2]>,
    /// The variables of the enclosing loops that count from 0 to a small number.
    counters: Vec<Value>,
    numbers: Vec<i128>,
    /// The integer type of the parameters.
    int: Type,
    prefers_arith: bool,
    /// Whether integer operations may get flags.
    has_flags: bool,
    /// In a block.
    threads: i128,
    is_downstream: bool,
}

impl Builder {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Mostly small, often near an earlier number, and at times near a power of two.
    fn number(&mut self) -> i128 {
        let offset = self.one_of(&[-1, 0, 0, 1]);
        let number = match self.rng.u32(..12) {
            0..4 => self.rng.i128(-2..10),
            4..6 => (1 << self.rng.u32(1..9)) + offset,
            6..10 => self.numbers[self.rng.usize(..self.numbers.len())] + offset,
            10 => -self.rng.i128(1..130),
            _ => (1 << self.one_of(&[7, 15, 16, 28, 30, 31, 32, 63])) + offset,
        };
        self.numbers.push(number);
        number
    }

    /// A positive number that suits a divisor, a factor or a size.
    fn size(&mut self) -> i128 {
        let size = match self.rng.u32(..10) {
            0 => self.one_of(&[128, 1000, 4096, 65536, 1 << 20]),
            _ => self.one_of(&[2, 2, 3, 4, 4, 5, 6, 8, 8, 16, 32]),
        };
        self.numbers.push(size);
        size
    }

    fn define(&mut self, ty: Type, role: Role) -> Value {
        let value = self.function.define(format!("%v{}", self.function.values.len()), ty);
        self.visible.push((value, role));
        value
    }

    /// A visible value that fits, most often a recent one.
    fn find(&mut self, fits: impl Fn(Type, Role) -> bool) -> Option<Value> {
        let all = self.visible.iter().filter(|&&(value, role)| fits(self.function.ty(value), role));
        let all: Vec<Value> = all.map(|&(value, _)| value).collect();
        let oldest = if self.rng.bool() { all.len().saturating_sub(2) } else { 0 };
        self.rng.choice(&all[oldest..]).copied()
    }

    fn value(&mut self, ty: Type) -> Value {
        self.find(|other, _| other == ty).unwrap_or_else(|| self.any_constant(ty))
    }

    fn index(&mut self, role: Role) -> Value {
        self.find(|ty, other| ty == Type::Index && other <= role).unwrap()
    }

    fn any_type(&mut self) -> Type {
        self.one_of(&[Type::Index, self.int])
    }

    fn role_of_results(&self, op: &Op) -> Role {
        let role = |value: &Value| self.visible.iter().find(|it| it.0 == *value).unwrap().1;
        match op.kind {
            _ if self.blocks.len() == 1 => Role::Symbol,
            Kind::Apply => op.maps[0].operands.iter().map(role).fold(Role::Dimension, Role::max),
            _ => Role::Any,
        }
    }

    fn emit(&mut self, mut op: Op, types: &[Type]) -> Vec<Value> {
        let role = self.role_of_results(&op);
        let results: Vec<Value> = types.iter().map(|&ty| self.define(ty, role)).collect();
        if results.len() > 1 && self.rng.bool() {
            for (at, &result) in results.iter().enumerate() {
                self.function.values[result].name = format!("%v{}#{at}", results[0]);
            }
        }
        op.results.clone_from(&results);
        self.blocks.last_mut().unwrap().ops.push(op);
        results
    }

    fn print(&mut self, value: Value) {
        self.emit(Op::new(Kind::Print, vec![value]), &[]);
    }

    /// Makes a value matter: prints it, or a compare of it, or both.
    fn observe(&mut self, value: Value) {
        let choice = self.rng.u32(..3);
        if choice != 0 {
            self.print(value);
        }
        if choice != 1 {
            let condition = self.compare_with_anything(value);
            self.print(condition);
        }
    }

    fn statements(&mut self, count: std::ops::Range<u32>) {
        for _ in 0..self.rng.u32(count) {
            let more = if self.is_downstream { DOWNSTREAM } else { &[] };
            let rows = STATEMENTS
                .iter()
                .chain(more)
                .flat_map(|&(weight, row)| (0..weight).map(move |_| row));
            self.one_of(&rows.collect::<Vec<_>>())(self);
        }
    }
}
