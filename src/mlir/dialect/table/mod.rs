//! One entry for each known operation: its name, its documentation, its kind and its grammar.

mod affine;
mod arithmetic;
mod control;
mod downstream;
mod floats;
mod gpu;
mod linalg;
mod memory;
mod prelude;
mod structure;
mod undescribed;
mod vectors;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

pub use linalg::{MAP, REDUCE};
pub use undescribed::UNDESCRIBED;

use super::description::Description;

/// An operation of these dialects that has no entry defines no name but its results.
pub const ORDINARY_DIALECTS: [&str; 9] =
    ["arith", "index", "math", "memref", "tensor", "vector", "linalg", "cf", "func"];

pub fn all() -> impl Iterator<Item = &'static Description> {
    let parts = [
        structure::OPERATIONS,
        arithmetic::OPERATIONS,
        floats::OPERATIONS,
        control::OPERATIONS,
        affine::OPERATIONS,
        memory::OPERATIONS,
        vectors::OPERATIONS,
        linalg::OPERATIONS,
        gpu::OPERATIONS,
        downstream::OPERATIONS,
    ];
    parts.into_iter().flatten()
}

pub fn find(name: &str) -> Option<&'static Description> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Description>> =
        LazyLock::new(|| all().map(|description| (description.name, description)).collect());
    BY_NAME.get(name).copied()
}

/// Whether some operation has an inherent attribute of this name.
pub fn is_inherent_somewhere(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let grammars = all().filter_map(|description| description.grammar);
        grammars.flat_map(|grammar| grammar.attributes).map(|attribute| attribute.name).collect()
    });
    NAMES.contains(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mlir::dialect::description::{Grammar, Piece};

    fn check(grammar: &Grammar, pieces: &[Piece]) {
        let attribute = |name| assert!(grammar.attribute(name).is_some(), "{name}");
        for piece in pieces {
            match *piece {
                Piece::Sets(_, name) | Piece::Value(name) => attribute(name),
                Piece::Operand(group)
                | Piece::Operands(group)
                | Piece::Initialized(group)
                | Piece::Typed(group)
                | Piece::LastType(group, _)
                | Piece::Successor(group) => {
                    grammar.group(group);
                }
                Piece::Mixed(name, group)
                | Piece::Expressions(name, group)
                | Piece::Applied(name, group)
                | Piece::Bound(name, group, _)
                | Piece::Assumed(name, group) => {
                    attribute(name);
                    grammar.group(group);
                }
                Piece::Within(_, inner) | Piece::Optional(inner) | Piece::Strict(inner) => {
                    check(grammar, inner)
                }
                Piece::Either(first, second) => {
                    check(grammar, first);
                    check(grammar, second);
                }
                _ => {}
            }
        }
    }

    #[test]
    fn each_entry_is_unique_and_names_only_what_it_declares() {
        for description in all() {
            assert!(std::ptr::eq(find(description.name).unwrap(), description));
            description.grammar.iter().for_each(|grammar| check(grammar, grammar.syntax));
        }
    }
}
