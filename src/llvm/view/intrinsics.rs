//! The function attributes that LLVM gives to common intrinsics, whatever their declarations say.

use crate::llvm::ir::Attribute::{self, NoUnwind, ReadNone, ReadOnly, WillReturn};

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
const RETURNING: [&str; 7] = [
    "experimental.noalias.scope.decl",
    "invariant.end",
    "invariant.start",
    "memcpy",
    "memmove",
    "memset",
    "prefetch",
];

/// Empty for any other name, of which nothing is then known.
pub fn attributes(callee: &str) -> &'static [Attribute] {
    let Some(name) = callee.strip_prefix("@llvm.") else { return &[] };
    let is_named = |stem: &&str| {
        name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    if PURE.iter().any(is_named) {
        &[NoUnwind, WillReturn, ReadNone, ReadOnly]
    } else if RETURNING.iter().any(is_named) && !name.contains(".element.") {
        &[NoUnwind, WillReturn]
    } else {
        &[]
    }
}
