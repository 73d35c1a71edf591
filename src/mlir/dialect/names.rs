//! What an operation's name tells.

use crate::affine::Extremum;
use crate::prove::bits::{BinOp, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Unknown,
    /// Not an operation: `#name = ...` or `!name = ...`.
    Alias,
    Module,
    Function,
    Global,
    /// Refers to a symbol of its module.
    Reference,
    /// Defines no name but its results, about which nothing is known.
    Plain,
    /// Its regions see the values around it as they are, and may or may not run.
    Transparent,
    Constant,
    Binary(Arithmetic),
    Compare,
    Cast(Cast),
    Select,
    Apply,
    ApplyIndexing,
    Extreme(Extremum),
    AffineAccess {
        is_store: bool,
    },
    MemrefAccess {
        is_store: bool,
    },
    /// Has affine subscripts, and is no load or store of one element.
    AffineTransfer,
    AffineFor,
    AffineParallel,
    AffineIf,
    ScfFor,
    ScfParallel,
    ScfForall,
    ScfIf,
    Linearize,
    Delinearize,
    Dim,
    Allocation,
    /// A GPU id, which counts from 0, or a count of them, which is at least 1.
    Id {
        least: u8,
    },
    Assume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Plain(BinOp),
    Extreme(Extremum, Sign),
    CeilDiv(Sign),
    FloorDiv,
}

/// Extends by this sign where the result is wider, and else truncates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cast(pub Sign);

/// Each operator's name in `arith`, `index` and `llvm`.
const ARITHMETIC: [(Arithmetic, [&str; 3]); 20] = {
    use Arithmetic::{CeilDiv, FloorDiv, Plain};
    use Sign::{Signed, Unsigned};
    [
        (Plain(BinOp::Add), ["addi", "add", "add"]),
        (Plain(BinOp::Sub), ["subi", "sub", "sub"]),
        (Plain(BinOp::Mul), ["muli", "mul", "mul"]),
        (Plain(BinOp::UDiv), ["divui", "divu", "udiv"]),
        (Plain(BinOp::SDiv), ["divsi", "divs", "sdiv"]),
        (Plain(BinOp::URem), ["remui", "remu", "urem"]),
        (Plain(BinOp::SRem), ["remsi", "rems", "srem"]),
        (Plain(BinOp::Shl), ["shli", "shl", "shl"]),
        (Plain(BinOp::LShr), ["shrui", "shru", "lshr"]),
        (Plain(BinOp::AShr), ["shrsi", "shrs", "ashr"]),
        (Plain(BinOp::And), ["andi", "and", "and"]),
        (Plain(BinOp::Or), ["ori", "or", "or"]),
        (Plain(BinOp::Xor), ["xori", "xor", "xor"]),
        (Arithmetic::Extreme(Extremum::Min, Signed), ["minsi", "mins", ""]),
        (Arithmetic::Extreme(Extremum::Min, Unsigned), ["minui", "minu", ""]),
        (Arithmetic::Extreme(Extremum::Max, Signed), ["maxsi", "maxs", ""]),
        (Arithmetic::Extreme(Extremum::Max, Unsigned), ["maxui", "maxu", ""]),
        (CeilDiv(Signed), ["ceildivsi", "ceildivs", ""]),
        (CeilDiv(Unsigned), ["ceildivui", "ceildivu", ""]),
        (FloorDiv, ["floordivsi", "floordivs", ""]),
    ]
};

fn column(dialect: &str) -> Option<usize> {
    ["arith", "index", "llvm"].iter().position(|&name| name == dialect)
}

impl Arithmetic {
    pub fn name_in(self, dialect: &str) -> Option<&'static str> {
        let (_, names) = ARITHMETIC.iter().find(|(op, _)| *op == self)?;
        Some(names[column(dialect)?]).filter(|name| !name.is_empty())
    }

    fn named(dialect: &str, name: &str) -> Option<Self> {
        let column = column(dialect).filter(|_| !name.is_empty())?;
        ARITHMETIC.iter().find(|(_, names)| names[column] == name).map(|&(op, _)| op)
    }
}

impl Known {
    pub fn named(name: &str) -> Self {
        let dot = name.bytes().position(|byte| byte == b'.');
        let (dialect, op) = dot.map_or(("", name), |dot| (&name[..dot], &name[dot + 1..]));
        match (dialect, op) {
            ("arith" | "index", "constant")
            | ("index", "bool.constant")
            | ("llvm", "mlir.constant") => Self::Constant,
            ("arith", "cmpi") | ("index", "cmp") | ("llvm", "icmp") => Self::Compare,
            ("arith" | "llvm", "select") => Self::Select,
            ("arith", "index_cast" | "extsi" | "trunci")
            | ("index", "casts")
            | ("llvm", "sext" | "trunc") => Self::Cast(Cast(Sign::Signed)),
            ("arith", "index_castui" | "extui") | ("index", "castu") | ("llvm", "zext") => {
                Self::Cast(Cast(Sign::Unsigned))
            }
            ("arith" | "index", _) => {
                Arithmetic::named(dialect, op).map_or(Self::Plain, Self::Binary)
            }
            ("affine", _) => Self::affine(op),
            ("scf", "for") => Self::ScfFor,
            ("scf", "parallel") => Self::ScfParallel,
            ("scf", "forall") => Self::ScfForall,
            ("scf", "if") => Self::ScfIf,
            (
                "scf",
                "while" | "execute_region" | "index_switch" | "reduce" | "forall.in_parallel",
            )
            | ("linalg", "generic" | "map" | "reduce")
            | ("tensor", "pad" | "generate")
            | ("memref", "alloca_scope")
            | ("vector", "mask")
            | ("gpu", "launch") => Self::Transparent,
            ("memref", "load" | "store") => Self::MemrefAccess { is_store: op == "store" },
            ("memref" | "tensor", "dim") => Self::Dim,
            ("memref", "alloc" | "alloca") | ("tensor", "empty") => Self::Allocation,
            ("memref" | "util", "global") | ("llvm", "mlir.global") => Self::Global,
            ("func" | "", "call") | ("func", "constant") | ("memref", "get_global") => {
                Self::Reference
            }
            ("" | "builtin" | "gpu", "module") => Self::Module,
            ("gpu", "thread_id" | "block_id" | "lane_id" | "subgroup_id" | "global_id")
            | ("gpu", "cluster_id" | "cluster_block_id")
            | ("hal", "interface.workgroup.id") => Self::Id { least: 0 },
            ("gpu", "block_dim" | "grid_dim" | "num_subgroups" | "subgroup_size")
            | ("gpu", "cluster_dim" | "cluster_dim_blocks")
            | ("hal", "interface.workgroup.count" | "interface.workgroup.size") => {
                Self::Id { least: 1 }
            }
            ("util", "assume.int") => Self::Assume,
            ("xla" | "xla_gpu", "apply_indexing") => Self::ApplyIndexing,
            _ if op == "func" || op.ends_with(".func") => Self::Function,
            ("", "return")
            | ("math" | "memref" | "tensor" | "cf" | "func", _)
            | ("scf", "yield" | "condition" | "reduce.return") => Self::Plain,
            _ => Arithmetic::named(dialect, op).map_or(Self::Unknown, Self::Binary),
        }
    }

    fn affine(op: &str) -> Self {
        match op {
            "apply" => Self::Apply,
            "min" => Self::Extreme(Extremum::Min),
            "max" => Self::Extreme(Extremum::Max),
            "load" | "store" => Self::AffineAccess { is_store: op == "store" },
            "vector_load" | "vector_store" | "prefetch" | "dma_start" | "dma_wait" => {
                Self::AffineTransfer
            }
            "for" => Self::AffineFor,
            "parallel" => Self::AffineParallel,
            "if" => Self::AffineIf,
            "linearize_index" => Self::Linearize,
            "delinearize_index" => Self::Delinearize,
            "yield" => Self::Plain,
            _ => Self::Unknown,
        }
    }

    /// Whether the first braces of its custom form are a region, whatever they hold.
    pub fn has_body(self) -> bool {
        self.is_isolated()
            || matches!(
                self,
                Self::AffineFor
                    | Self::AffineParallel
                    | Self::AffineIf
                    | Self::ScfFor
                    | Self::ScfParallel
                    | Self::ScfForall
                    | Self::ScfIf
            )
    }

    /// Whether its regions see no value from outside.
    pub fn is_isolated(self) -> bool {
        matches!(self, Self::Function | Self::Module)
    }

    /// Whether a new name between brackets in its header may be an argument of its region.
    pub fn may_name_arguments(self) -> bool {
        matches!(self, Self::Unknown | Self::Transparent | Self::Function)
    }

    /// Whether it may be removed once its results are unused.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Self::Constant
                | Self::Binary(_)
                | Self::Compare
                | Self::Cast(_)
                | Self::Select
                | Self::Apply
                | Self::ApplyIndexing
                | Self::Extreme(_)
                | Self::Linearize
                | Self::Delinearize
                | Self::Dim
                | Self::Id { .. }
        )
    }
}
