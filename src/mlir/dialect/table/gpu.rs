//! The ids, the counts and the matrix accesses of the `gpu` dialect.

use super::memory::SUBSCRIPTS;
use super::prelude::*;
use crate::mlir::dialect::IdKind::{self, Block, Cluster, Global, Lane, Subgroup, Thread};
use crate::mlir::dialect::Known::{Id, Ordinary};
use crate::mlir::dialect::meaning::ids;

operations! {
    /// Gives the thread's index in its block, along one axis.
    "gpu.thread_id" => Id(Thread), ALONG_AXIS;
    /// Gives the block's index in the grid, along one axis.
    "gpu.block_id" => Id(Block), ALONG_AXIS;
    /// Gives the thread's index in the whole grid, along one axis.
    "gpu.global_id" => Id(Global), ALONG_AXIS;
    /// Gives the cluster's index in the grid, along one axis.
    "gpu.cluster_id" => Id(Cluster), ALONG_AXIS;
    /// Gives the block's index in its cluster, along one axis.
    "gpu.cluster_block_id" => Id(IdKind::BlockInCluster), ALONG_AXIS;
    /// Gives the thread's index in its subgroup, which is below 128.
    "gpu.lane_id" => Id(Lane), OF_SUBGROUP;
    /// Gives the subgroup's index in its block.
    "gpu.subgroup_id" => Id(Subgroup), OF_SUBGROUP;
    /// Gives the number of threads in a block, along one axis.
    "gpu.block_dim" => COUNT, ALONG_AXIS;
    /// Gives the number of blocks in the grid, along one axis.
    "gpu.grid_dim" => COUNT, ALONG_AXIS;
    /// Gives the number of clusters in the grid, along one axis.
    "gpu.cluster_dim" => COUNT, ALONG_AXIS;
    /// Gives the number of blocks in a cluster, along one axis.
    "gpu.cluster_dim_blocks" => COUNT, ALONG_AXIS;
    /// Gives the number of subgroups in a block.
    "gpu.num_subgroups" => COUNT, OF_SUBGROUP;
    /// Gives the number of threads in a subgroup.
    "gpu.subgroup_size" => COUNT, OF_SUBGROUP;
    /// Waits for all threads of the block. If only some of them reach it, the behaviour is undefined.
    "gpu.barrier" => Ordinary, BARE;
    /// Reads a matrix from a buffer, together with the other threads of the subgroup.
    "gpu.subgroup_mma_load_matrix" => Ordinary, LOAD_MATRIX;
    /// Writes a matrix to a buffer, together with the other threads of the subgroup.
    "gpu.subgroup_mma_store_matrix" => Ordinary, STORE_MATRIX;
}

pub const COUNT: Known = Id(IdKind::Count);
pub const BOUNDED: Piece = Optional(&[Word("`upper_bound`"), Value("upper_bound")]);
const UPPER_BOUND: Attribute = Attribute::optional("upper_bound", AttributeKind::Integer);

pub const ALONG_AXIS: Grammar = Grammar {
    syntax: &[Value("dimension"), BOUNDED, Dictionary],
    attributes: &[Attribute::required("dimension", AttributeKind::Keyword(ids::AXES)), UPPER_BOUND],
    signature: GIVES_INDEX,
    meaning: ids::id,
};
const OF_SUBGROUP: Grammar = Grammar {
    syntax: &[BOUNDED, Dictionary, Optional(&[COLON, ResultTypes])],
    attributes: &[UPPER_BOUND],
    ..ALONG_AXIS
};

const LOAD_MATRIX: Grammar = Grammar {
    syntax: &[Operand("base"), SUBSCRIPTS, Dictionary, COLON, Type(T), Arrow, Type(U)],
    signature: Signature {
        operands: &[BASE, INDICES],
        results: (One, Is(U)),
        classes: [MEMREF, Class::Any],
        ..NO_VALUES
    },
    ..BARE
};
const STORE_MATRIX: Grammar = Grammar {
    syntax: &[
        Operand("value"),
        COMMA,
        Operand("base"),
        SUBSCRIPTS,
        Dictionary,
        COLON,
        Type(U),
        NEXT_TYPE,
        Type(T),
    ],
    signature: Signature {
        operands: &[Group("value", One, Is(U)), BASE, INDICES],
        results: (Zero, Any),
        ..LOAD_MATRIX.signature
    },
    ..BARE
};
