//! Operations on vectors and buffers, and those of other projects, whose syntax is data. A new one is a row of the
//! table and an arm of the machine.
//!
//! | in a template | stands for |
//! | --- | --- |
//! | `{value}` | one operand |
//! | `{values}` | one operand for each dimension of the buffer, or else all operands |
//! | `{list}` | the next list of numbers, with an operand in each gap |
//! | `{number}` | the next list, which is one number |
//! | `{dictionary}` | the attributes of the generic form |
//! | `{mask}` | a comma and an operand, if there is one more |
//! | `{0}`, `{-1}`, `{result}` | the type of an operand, counted from either end, or of the result |
//! | `{truths}`, `{permutation}` | the two lists of a transfer |
//! | `{transfer}` | those two as attributes, unless they have their defaults |
//! | `{segments}` | the number of operands in each group |

use super::{Basis, Function, Storage, Type, Value, dynamic_sizes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shaped {
    Step,
    Broadcast,
    Extract,
    Insert,
    /// It gives the lanes of its operands in a row, as one result or several.
    ShapeCast,
    Transpose,
    Mask,
    Allocate,
    Dim,
    Cast,
    Subview,
    Reinterpret,
    Collapse,
    Expand,
    InsertSlice,
    /// It writes to a tensor that `scf.forall` shares, and has no result.
    InsertInPlace,
    Load,
    Store,
    MaskedLoad,
    MaskedStore,
    ExpandLoad,
    CompressStore,
    /// It adds to an element, and gives what that was.
    AtomicAdd,
    Gather,
    Scatter,
    Read,
    Write,
    Assume,
    Thread,
    Block,
    GridSize,
    /// The variable of a loop of `linalg.generic`.
    LoopIndex,
    /// It gives its last operand.
    Same,
    /// It promises the least value, the greatest, and a divisor.
    Promise,
    AddPointer,
    LoadPointers,
    StorePointers,
    Print,
}

pub struct ShapedOp {
    pub name: &'static str,
    pub meaning: Shaped,
    pub custom: &'static str,
    /// Those of the generic form, each with a template.
    pub attributes: &'static [(&'static str, &'static str)],
    /// The result's element type, where the custom form leaves the type out.
    pub implied: Option<Type>,
}

const fn op(name: &'static str, meaning: Shaped, custom: &'static str) -> ShapedOp {
    ShapedOp { name, meaning, custom, attributes: &[], implied: None }
}

const CONVERSION: &str = " {value} : {0} to {result}";
const ARROW: &str = " {value} : {0} -> {result}";
const SLICE: &str = " {value}[{list}] [{list}] [{list}] : {0} to {result}";
const INSERTION: &str = " {value} into {value}[{list}] [{list}] [{list}] : {0} into {1}";
const ARRAY: &str = "array<i64: {list}>";
const SEGMENTS: (&str, &str) = ("operandSegmentSizes", "array<i32: {segments}>");
const TRANSFER: &[(&str, &str)] =
    &[("in_bounds", "[{truths}]"), SEGMENTS, ("permutation_map", "{permutation}")];

const SLICED: &[(&str, &str)] =
    &[("static_offsets", ARRAY), ("static_sizes", ARRAY), ("static_strides", ARRAY), SEGMENTS];
const ALONG_X: (&str, &str) = ("dimension", "#gpu<dim x>");
const BOUND: (&str, &str) = ("upper_bound", "{number} : index");

const GROUPS: (&str, &str) = ("reassociation", "[[0, 1]]");
const COLLAPSE: ShapedOp = ShapedOp {
    attributes: &[GROUPS],
    ..op("memref.collapse_shape", Shaped::Collapse, " {value} [[0, 1]] : {0} into {result}")
};
const EXPAND: ShapedOp = ShapedOp {
    attributes: &[GROUPS, ("static_output_shape", ARRAY)],
    ..op(
        "memref.expand_shape",
        Shaped::Expand,
        " {value} [[0, 1]] output_shape [{list}] : {0} into {result}",
    )
};
const MASKED_LOAD: &str = " {value}[{values}], {value}, {value} : {0}, {-2}, {-1} into {result}";
const MASKED_STORE: &str = " {value}[{values}], {value}, {value} : {0}, {-2}, {-1}";
const DIM: ShapedOp = ShapedOp {
    implied: Some(Type::Index),
    ..op("memref.dim", Shaped::Dim, " {value}, {value} : {0}")
};
const LOAD: ShapedOp = ShapedOp {
    implied: Some(Type::Int(32)),
    ..op("memref.load", Shaped::Load, " {value}[{values}] : {0}")
};
const READ: ShapedOp = ShapedOp {
    attributes: TRANSFER,
    ..op(
        "vector.transfer_read",
        Shaped::Read,
        " {value}[{values}], {value}{mask}{transfer} : {0}, {result}",
    )
};
const THREAD: ShapedOp = ShapedOp {
    attributes: &[ALONG_X, BOUND],
    implied: Some(Type::Index),
    ..op("gpu.thread_id", Shaped::Thread, " x upper_bound {number}")
};

pub static SHAPED_OPS: &[ShapedOp] = &[
    op("vector.step", Shaped::Step, " : {result}"),
    op("vector.broadcast", Shaped::Broadcast, CONVERSION),
    op("vector.shape_cast", Shaped::ShapeCast, CONVERSION),
    ShapedOp {
        attributes: &[("static_position", ARRAY)],
        ..op("vector.extract", Shaped::Extract, " {value}[{list}] : {result} from {0}")
    },
    ShapedOp {
        attributes: &[("permutation", "array<i64: 1, 0>")],
        ..op("vector.transpose", Shaped::Transpose, " {value}, [1, 0] : {0} to {result}")
    },
    ShapedOp {
        attributes: &[("static_position", ARRAY)],
        ..op("vector.insert", Shaped::Insert, " {value}, {value} [{list}] : {0} into {result}")
    },
    op("vector.from_elements", Shaped::ShapeCast, " {values} : {result}"),
    op("vector.to_elements", Shaped::ShapeCast, " {value} : {0}"),
    op("vector.create_mask", Shaped::Mask, " {values} : {result}"),
    ShapedOp {
        attributes: &[("mask_dim_sizes", ARRAY)],
        ..op("vector.constant_mask", Shaped::Mask, " [{list}] : {result}")
    },
    ShapedOp {
        attributes: &[(SEGMENTS.0, "array<i32: {segments}, 0>")],
        ..op("memref.alloc", Shaped::Allocate, "({values}) : {result}")
    },
    op("tensor.empty", Shaped::Allocate, "({values}) : {result}"),
    DIM,
    ShapedOp { name: "tensor.dim", ..DIM },
    op("memref.cast", Shaped::Cast, CONVERSION),
    op("tensor.cast", Shaped::Cast, CONVERSION),
    ShapedOp { attributes: SLICED, ..op("memref.subview", Shaped::Subview, SLICE) },
    ShapedOp { attributes: SLICED, ..op("tensor.extract_slice", Shaped::Subview, SLICE) },
    ShapedOp {
        attributes: SLICED,
        ..op(
            "memref.reinterpret_cast",
            Shaped::Reinterpret,
            " {value} to offset: [{list}], sizes: [{list}], strides: [{list}] : {0} to {result}",
        )
    },
    ShapedOp { attributes: SLICED, ..op("tensor.insert_slice", Shaped::InsertSlice, INSERTION) },
    ShapedOp {
        attributes: SLICED,
        ..op("tensor.parallel_insert_slice", Shaped::InsertInPlace, INSERTION)
    },
    COLLAPSE,
    ShapedOp { name: "tensor.collapse_shape", ..COLLAPSE },
    EXPAND,
    ShapedOp { name: "tensor.expand_shape", ..EXPAND },
    ShapedOp {
        attributes: &[("dim", "{number} : i64")],
        ..op("linalg.index", Shaped::LoopIndex, " {number} : {result}")
    },
    op("tensor.insert", Shaped::Store, " {value} into {value}[{values}] : {1}"),
    LOAD,
    ShapedOp { name: "tensor.extract", ..LOAD },
    op("memref.store", Shaped::Store, " {value}, {value}[{values}] : {1}"),
    op("vector.load", Shaped::Load, " {value}[{values}] : {0}, {result}"),
    op("vector.store", Shaped::Store, " {value}, {value}[{values}] : {1}, {0}"),
    op("vector.maskedload", Shaped::MaskedLoad, MASKED_LOAD),
    op("vector.maskedstore", Shaped::MaskedStore, MASKED_STORE),
    op("vector.expandload", Shaped::ExpandLoad, MASKED_LOAD),
    op("vector.compressstore", Shaped::CompressStore, MASKED_STORE),
    ShapedOp {
        attributes: &[("kind", "1 : i64")],
        ..op(
            "memref.atomic_rmw",
            Shaped::AtomicAdd,
            " addi {value}, {value}[{values}] : ({0}, {1}) -> {result}",
        )
    },
    op(
        "vector.gather",
        Shaped::Gather,
        " {value}[{values}] [{value}], {value}, {value} : {0}, {-3}, {-2}, {-1} into {result}",
    ),
    op(
        "vector.scatter",
        Shaped::Scatter,
        " {value}[{values}] [{value}], {value}, {value} : {0}, {-3}, {-2}, {-1}",
    ),
    READ,
    ShapedOp {
        attributes: TRANSFER,
        ..op(
            "vector.transfer_write",
            Shaped::Write,
            " {value}, {value}[{values}]{mask}{transfer} : {0}, {1}",
        )
    },
    ShapedOp {
        attributes: &[("op_bundle_sizes", "array<i32>")],
        ..op("llvm.intr.assume", Shaped::Assume, " {value} : {0}")
    },
    THREAD,
    ShapedOp {
        name: "gpu.lane_id",
        custom: " upper_bound {number}",
        attributes: &[BOUND],
        ..THREAD
    },
    ShapedOp {
        attributes: &[ALONG_X],
        implied: Some(Type::Index),
        ..op("gpu.block_id", Shaped::Block, " x")
    },
    ShapedOp {
        attributes: &[ALONG_X],
        implied: Some(Type::Index),
        ..op("gpu.grid_dim", Shaped::GridSize, " x")
    },
    ShapedOp {
        attributes: &[("dimension", "0 : index"), BOUND],
        ..op("hal.interface.workgroup.id", Shaped::Block, "[0] upper_bound {number} : {result}")
    },
    ShapedOp {
        attributes: &[("hint", "#iree_gpu.lane_constant<16>")],
        ..op(
            "iree_codegen.index_hint",
            Shaped::Same,
            " {value}(#iree_gpu.lane_constant<16>) : {result}",
        )
    },
    ShapedOp {
        attributes: &[("ordinal", "0 : index")],
        ..op("iree_tensor_ext.dispatch.workload.ordinal", Shaped::Same, " {value}, 0 : {result}")
    },
    ShapedOp {
        attributes: &[(
            "assumptions",
            "[[#util.int.assumption<umin = {number}, umax = {number}, udiv = {number}>]]",
        )],
        ..op(
            "util.assume.int",
            Shaped::Promise,
            " {value}<umin = {number}, umax = {number}, udiv = {number}> : {result}",
        )
    },
    ShapedOp {
        attributes: &[("axis", "0 : i32")],
        ..op("tt.get_program_id", Shaped::Block, " x : {result}")
    },
    ShapedOp {
        attributes: &[("end", "{number} : i32"), ("start", "{number} : i32")],
        ..op("tt.make_range", Shaped::Step, " {dictionary} : {result}")
    },
    op("tt.splat", Shaped::Broadcast, ARROW),
    op("tt.broadcast", Shaped::Broadcast, ARROW),
    ShapedOp {
        attributes: &[("axis", "{number} : i32")],
        ..op("tt.expand_dims", Shaped::ShapeCast, " {value} {dictionary} : {0} -> {result}")
    },
    op("tt.addptr", Shaped::AddPointer, " {value}, {value} : {result}, {1}"),
    ShapedOp {
        attributes: &[SEGMENTS],
        implied: Some(Type::Int(32)),
        ..op("tt.load", Shaped::LoadPointers, " {value}{mask}{mask} : {0}")
    },
    op("tt.store", Shaped::StorePointers, " {value}, {value}{mask} : {0}"),
    op("test.print", Shaped::Print, " {value} : {0}"),
    // `settings.json` tells the product what these mean.
    ShapedOp { name: "own.read", ..READ },
    ShapedOp { name: "own.thread", ..THREAD },
    op("own.second", Shaped::Same, " {value} then {value} : {result}"),
];

/// Each piece of text in a template, with the name of the gap after it. The last has none.
pub fn pieces(template: &str) -> impl Iterator<Item = (&str, &str)> {
    template.split('}').map(|piece| piece.split_once('{').unwrap_or((piece, "")))
}

/// The operand that a gap such as `{0}` or `{-1}` names.
pub fn typed_operand(gap: &str, operands: &[Value]) -> Option<Value> {
    let position: isize = gap.parse().ok()?;
    operands.get(position.rem_euclid(operands.len().max(1) as isize) as usize).copied()
}

/// The last dimensions of a buffer, along which a transfer goes by default.
pub fn minor_identity(buffer: Type, vector: Type) -> Basis {
    (buffer.rank() - vector.rank()..buffer.rank()).map(|it| Some(it as i128)).collect()
}

impl ShapedOp {
    pub fn named(name: &str) -> Option<&'static Self> {
        SHAPED_OPS.iter().find(|op| op.name == name)
    }

    /// The type of the tensor that it writes to, which is that of its result.
    pub fn updated(&self, function: &Function, operands: &[Value]) -> Option<Type> {
        let is_write = matches!(self.meaning, Shaped::Store | Shaped::Write | Shaped::InsertSlice);
        let target = is_write.then(|| function.ty(operands[1]));
        target.filter(|ty| ty.storage() == Some(Storage::Tensor))
    }

    /// How many operands each gap of the custom form takes, for those that take any.
    pub fn segments(&self, function: &Function, operands: &[Value], lists: &[Basis]) -> Vec<usize> {
        let indices = function.buffer_among(operands).map_or(operands.len(), Type::rank);
        let (mut sizes, mut lists) = (Vec::new(), lists.iter());
        for (_, gap) in pieces(self.custom) {
            let left = operands.len().saturating_sub(sizes.iter().sum());
            sizes.extend(match gap {
                "value" => Some(1),
                "values" => Some(indices),
                "list" => lists.next().map(dynamic_sizes),
                "mask" => Some(left.min(1)),
                _ => None,
            });
        }
        sizes
    }
}
