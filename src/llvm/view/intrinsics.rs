//! The function attributes that LLVM gives to common intrinsics, whatever their declarations say.

use crate::llvm::ir::Attribute::{
    self, NoAcquire, NoUnwind, ReadNone, ReadOnly, WillReturn, WritesOnlyArguments,
};
use crate::llvm::ir::{Function, ValueId};

/// These only compute a value.
const PURE: [&str; 32] = [
    "ceil",
    "copysign",
    "cos",
    "exp",
    "exp2",
    "expect",
    "fabs",
    "floor",
    "fma",
    "fmuladd",
    "fptosi.sat",
    "fptoui.sat",
    "is.constant",
    "is.fpclass",
    "log",
    "log10",
    "log2",
    "maximum",
    "maxnum",
    "minimum",
    "minnum",
    "nearbyint",
    "objectsize",
    "pow",
    "powi",
    "ptrmask",
    "rint",
    "round",
    "sin",
    "sqrt",
    "trunc",
    "vector.reduce",
];

/// These touch memory, and then return.
const RETURNING: [&str; 4] =
    ["experimental.noalias.scope.decl", "invariant.end", "invariant.start", "prefetch"];

/// These write only through their pointers, and keep none of them.
const ON_ARGUMENTS: [&str; 5] = ["lifetime.end", "lifetime.start", "memcpy", "memmove", "memset"];

fn is_among(stems: &[&str], callee: &str) -> bool {
    let Some(name) = callee.strip_prefix("@llvm.") else { return false };
    let is_named = |stem: &&str| {
        name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    stems.iter().any(is_named) && !name.contains(".element.")
}

pub fn calls_unknown_intrinsic(function: &Function, call: ValueId) -> bool {
    let is_unlisted = |callee: &str| callee.starts_with("@llvm.") && attributes(callee).is_empty();
    function.callee(call).is_some_and(is_unlisted) && function[call].intrinsic().is_none()
}

pub fn captures_nothing(callee: &str) -> bool {
    is_among(&ON_ARGUMENTS, callee)
}

/// Empty for any other name, of which nothing is then known.
pub fn attributes(callee: &str) -> &'static [Attribute] {
    if is_among(&PURE, callee) {
        &[NoUnwind, WillReturn, ReadNone, ReadOnly]
    } else if is_among(&ON_ARGUMENTS, callee) {
        &[NoUnwind, WillReturn, WritesOnlyArguments, NoAcquire]
    } else if is_among(&RETURNING, callee) {
        &[NoUnwind, WillReturn]
    } else {
        &[]
    }
}
