//! Functions, modules, globals, and operations that matter only for their names or regions.

use super::prelude::*;
use crate::mlir::dialect::Known::{Function, Global, Module, Reference, Terminator, Transparent};

operations! {
    /// Holds functions, globals and other modules, and is a table of their symbols.
    "module" => Module;
    /// Holds functions, globals and other modules, and is a table of their symbols.
    "builtin.module" => Module;
    /// Holds the functions that run on a GPU.
    "gpu.module" => Module;
    /// Defines a function, or declares one if it has no body. The body sees no value from outside.
    "func.func" => Function;
    /// Defines a buffer that lives as long as the program.
    "memref.global" => Global;
    /// Defines a global variable.
    "util.global" => Global;
    /// Defines a global variable.
    "llvm.mlir.global" => Global;
    /// Calls a function by its name.
    "call" => Reference, CALL;
    /// Calls a function by its name.
    "func.call" => Reference, CALL;
    /// Gives a function as a value.
    "func.constant" => Reference;
    /// Gives the buffer of a global. A write to a constant one is undefined behaviour.
    "memref.get_global" => Reference, GET_GLOBAL;
    /// Runs the region of the case that equals an index, or else the default one.
    "scf.index_switch" => Transparent;
    /// Ends an iteration of `scf.parallel`, and combines its values with those of the others.
    "scf.reduce" => Transparent;
    /// Gives the combined value of a region of `scf.reduce`.
    "scf.reduce.return" => Terminator;
    /// Ends an iteration of `scf.forall`, and writes its slices of the shared outputs.
    "scf.forall.in_parallel" => Transparent;
    /// Goes to the block of the case that equals an integer, or else to the default one.
    "cf.switch" => Terminator;
    /// Computes each element of the output from the inputs' elements at the same place.
    "linalg.map" => Transparent;
    /// Combines the inputs' elements along some dimensions.
    "linalg.reduce" => Transparent;
    /// Surrounds a tensor with elements that its region gives.
    "tensor.pad" => Transparent;
    /// Makes a tensor whose region computes each element from its indices.
    "tensor.generate" => Transparent;
    /// Runs its region, and then frees what `memref.alloca` allocated in it.
    "memref.alloca_scope" => Transparent;
    /// Runs its region once for each thread of a grid of blocks.
    "gpu.launch" => Transparent;
}

const CALL: Grammar = Grammar {
    syntax: &[Symbol, Within(b'(', &[Operands("operands")]), Dictionary, COLON, FunctionType],
    attributes: &[irrelevant("callee"), irrelevant("arg_attrs"), irrelevant("res_attrs")],
    signature: Signature {
        operands: &[Group("operands", Variadic, Any)],
        results: (Variadic, Any),
        ..NO_VALUES
    },
    ..BARE
};

const GET_GLOBAL: Grammar = Grammar {
    syntax: &[Symbol, COLON, Type(T), Dictionary],
    attributes: &[irrelevant("name")],
    ..nullary(MEMREF, meaning::opaque)
};
