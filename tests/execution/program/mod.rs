//! The description of a program. The generator and the reader make one; the printers and the
//! machine take one.

mod affine;
mod integers;
mod shaped;
mod structured;
mod types;

pub use affine::{Applied, Expr, Map, Operator, Relation};
pub use integers::{Binary, Cast, Flag, INTEGER_OPS, IntegerOp, Meaning, PREDICATES};
pub use shaped::{SHAPED_OPS, Shaped, ShapedOp, minor_identity, pieces, typed_operand};
pub use structured::{CONTRACT, GENERIC, NAMED_NESTS, Nest, Payload};
pub use types::{BOOL, Lane, MEMORY, Shape, Storage, Type};

/// A position in `Function::values`.
pub type Value = usize;

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub ty: Type,
}

/// A function returns nothing. What it prints and stores is its behaviour.
#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub values: Vec<Definition>,
    pub body: Block,
    /// Its `gpu.known_block_size`.
    pub block_size: Option<i128>,
    /// Its `gpu.known_grid_size`.
    pub grid_size: Option<i128>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub arguments: Vec<Value>,
    pub ops: Vec<Op>,
    pub yielded: Vec<Value>,
}

#[derive(Clone)]
pub struct Op {
    pub kind: Kind,
    pub results: Vec<Value>,
    /// The operands that go to no map, in the order of the generic form.
    pub operands: Vec<Value>,
    /// The map of an application, an access or a condition, or the two bounds of a loop.
    pub maps: Vec<Applied>,
    pub regions: Vec<Block>,
    /// Its `xla.range`.
    pub range: Option<[i128; 2]>,
    /// Where the reader found it.
    pub line: usize,
}

#[derive(Clone)]
pub enum Kind {
    Constant {
        name: &'static str,
        value: i128,
    },
    Integer {
        op: &'static IntegerOp,
        flags: Vec<Flag>,
    },
    Compare {
        name: &'static str,
        predicate: &'static str,
    },
    Apply,
    Min,
    Max,
    Load,
    Store,
    Linearize {
        basis: Basis,
        is_disjoint: bool,
    },
    Delinearize {
        basis: Basis,
    },
    AffineFor {
        step: i128,
    },
    AffineIf,
    /// Its maps are the lower bound of each variable, and then the upper ones.
    AffineParallel {
        steps: Vec<i128>,
    },
    /// A `linalg` operation or a contraction.
    Structured(Nest),
    For {
        is_unsigned: bool,
    },
    If,
    Print,
    Shaped {
        op: &'static ShapedOp,
        lists: Vec<Basis>,
    },
    /// Its first region yields the condition, and then the values that it passes on.
    While,
    /// `xla.loop`, whose map has one dimension, one symbol and one result. It carries one value.
    IndexingLoop,
    /// `scf.parallel` or `scf.forall`, with the lower bounds, the upper bounds and the steps. The
    /// tensors that it shares are its last operands.
    Parallel {
        is_forall: bool,
        bounds: [Basis; 3],
    },
    /// It ends the body of `scf.forall`, and holds the writes to the shared tensors.
    InParallel,
    /// `gpu.launch`. Its operands are the six sizes, and its arguments the ids and then those sizes.
    Launch,
    /// `vector.mask`
    Masked,
    /// `scf.execute_region`
    Execute,
    /// No operation, but the rest of a region of several blocks. Its first region is the branch
    /// that ends the entry block, and the others are the later blocks. The last one returns.
    Blocks,
    /// With two targets, its first operand is the condition.
    Jump {
        targets: Vec<Target>,
    },
}

#[derive(Clone, Copy)]
pub struct Target {
    pub block: usize,
    /// How many operands it is passed.
    pub arguments: usize,
}

/// Each target of a branch, with what it is passed.
pub fn edges<'a>(targets: &[Target], operands: &'a [Value]) -> Vec<(usize, &'a [Value])> {
    let mut rest = &operands[targets.len() - 1..];
    targets.iter().map(|it| (it.block, rest.split_off(..it.arguments).unwrap())).collect()
}

/// `None` stands for a size that is an operand.
pub type Basis = Vec<Option<i128>>;

/// The attributes that hold the bounds of `scf.forall`.
pub const STATIC_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

/// The attributes of `affine.parallel` that hold one side of its bounds, and the size of each bound.
pub const SHARED_BOUNDS: [[&str; 2]; 2] =
    [["lowerBoundsMap", "lowerBoundsGroups"], ["upperBoundsMap", "upperBoundsGroups"]];

pub fn dynamic_sizes(basis: &Basis) -> usize {
    basis.iter().filter(|size| size.is_none()).count()
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Constant { name, .. } | Self::Compare { name, .. } => name,
            Self::Integer { op, .. } => op.name,
            Self::Apply => "affine.apply",
            Self::Min => "affine.min",
            Self::Max => "affine.max",
            Self::Load => "affine.load",
            Self::Store => "affine.store",
            Self::Linearize { .. } => "affine.linearize_index",
            Self::Delinearize { .. } => "affine.delinearize_index",
            Self::AffineFor { .. } => "affine.for",
            Self::AffineIf => "affine.if",
            Self::AffineParallel { .. } => "affine.parallel",
            Self::Structured(nest) => nest.name,
            Self::For { .. } => "scf.for",
            Self::If => "scf.if",
            Self::Print => "vector.print",
            Self::Shaped { op, .. } => op.name,
            Self::While => "scf.while",
            Self::IndexingLoop => "xla.loop",
            Self::Parallel { is_forall: true, .. } => "scf.forall",
            Self::Parallel { .. } => "scf.parallel",
            Self::InParallel => "scf.forall.in_parallel",
            Self::Launch => "gpu.launch",
            Self::Masked => "vector.mask",
            Self::Execute => "scf.execute_region",
            Self::Blocks => "",
            Self::Jump { targets } => ["cf.br", "cf.cond_br"][targets.len() - 1],
        }
    }

    /// The operation that ends one of its regions; `None` if that is among the block's own, or absent.
    pub fn terminator(&self, region: usize) -> Option<String> {
        Some(match self {
            Self::Parallel { is_forall: true, .. } | Self::InParallel => return None,
            Self::Parallel { .. } => "scf.reduce".into(),
            Self::Launch => "gpu.terminator".into(),
            Self::While if region == 0 => "scf.condition".into(),
            _ => format!("{}.yield", self.dialect()),
        })
    }

    pub fn dialect(&self) -> &'static str {
        self.name().split('.').next().unwrap()
    }
}

impl Op {
    pub fn new(kind: Kind, operands: Vec<Value>) -> Self {
        let (results, maps, regions) = Default::default();
        Self { kind, results, operands, maps, regions, range: None, line: 0 }
    }
}

impl Block {
    /// Those in its regions too.
    pub fn all_ops(&self) -> Vec<&Op> {
        let inner = self.ops.iter().flat_map(|op| &op.regions).flat_map(Self::all_ops);
        self.ops.iter().chain(inner).collect()
    }

    pub fn uses(&self, value: Value) -> bool {
        let uses = |op: &Op| {
            op.operands.contains(&value)
                || op.maps.iter().any(|applied| applied.operands.contains(&value))
                || op.regions.iter().any(|region| region.uses(value))
        };
        self.yielded.contains(&value) || self.ops.iter().any(uses)
    }
}

impl Function {
    pub fn define(&mut self, name: String, ty: Type) -> Value {
        self.values.push(Definition { name, ty });
        self.values.len() - 1
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The type of the first of these that is a buffer.
    pub fn buffer_among(&self, values: &[Value]) -> Option<Type> {
        values.iter().map(|&it| self.ty(it)).find(|ty| matches!(ty, Type::Buffer { .. }))
    }
}

/// The low `bits` of `number`, read as signed.
pub fn wrap(number: i128, bits: u32) -> i128 {
    number << (128 - bits) >> (128 - bits)
}
