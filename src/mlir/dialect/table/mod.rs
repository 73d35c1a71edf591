//! One entry for each known operation: its name, its meaning and its grammar.

mod arithmetic;
mod control;
mod indexing;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::description::Constraint::{Any, Fixed};
use super::description::Count::{One, Zero};
use super::description::{Class, Constraint, Description, Grammar, Piece, Relation, Signature};
use super::{IntegerType, Known};

const COMMA: Piece = Piece::Mark(b',', "`,` and another operand");
const COLON: Piece = Piece::Mark(b':', "`:` and a type");
const INDEX: Constraint = Fixed(IntegerType::INDEX);

/// Signatures say how they differ from this one.
const NO_VALUES: Signature = Signature {
    operands: &[],
    results: (Zero, Any),
    classes: [Class::Any; 2],
    relation: Relation::None,
    regions: 0,
};
const GIVES_INDEX: Signature = Signature { results: (One, INDEX), ..NO_VALUES };

const fn op(name: &'static str, meaning: Known, grammar: Grammar) -> Description {
    Description { name, meaning, grammar: Some(grammar) }
}

const fn unparsed(name: &'static str, meaning: Known) -> Description {
    Description { name, meaning, grammar: None }
}

/// Operations that matter only for the names that they define or use, or for their regions.
static STRUCTURE: &[Description] = &[
    unparsed("module", Known::Module),
    unparsed("builtin.module", Known::Module),
    unparsed("gpu.module", Known::Module),
    unparsed("memref.global", Known::Global),
    unparsed("util.global", Known::Global),
    unparsed("llvm.mlir.global", Known::Global),
    unparsed("call", Known::Reference),
    unparsed("func.call", Known::Reference),
    unparsed("func.constant", Known::Reference),
    unparsed("memref.get_global", Known::Reference),
    unparsed("return", Known::Ordinary),
    unparsed("affine.yield", Known::Ordinary),
    unparsed("scf.yield", Known::Ordinary),
    unparsed("scf.condition", Known::Ordinary),
    unparsed("scf.reduce.return", Known::Ordinary),
    unparsed("scf.while", Known::Transparent),
    unparsed("scf.execute_region", Known::Transparent),
    unparsed("scf.index_switch", Known::Transparent),
    unparsed("scf.reduce", Known::Transparent),
    unparsed("scf.forall.in_parallel", Known::Transparent),
    unparsed("linalg.generic", Known::Transparent),
    unparsed("linalg.map", Known::Transparent),
    unparsed("linalg.reduce", Known::Transparent),
    unparsed("tensor.pad", Known::Transparent),
    unparsed("tensor.generate", Known::Transparent),
    unparsed("memref.alloca_scope", Known::Transparent),
    unparsed("vector.mask", Known::Transparent),
    unparsed("gpu.launch", Known::Transparent),
];

/// An operation of these dialects that has no entry defines no name but its results.
pub const ORDINARY_DIALECTS: [&str; 7] =
    ["arith", "index", "math", "memref", "tensor", "cf", "func"];

pub fn all() -> impl Iterator<Item = &'static Description> {
    [STRUCTURE, arithmetic::OPERATIONS, control::OPERATIONS, indexing::OPERATIONS]
        .into_iter()
        .flatten()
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

    fn check(grammar: &Grammar, pieces: &[Piece]) {
        let attribute = |name| assert!(grammar.attribute(name).is_some(), "{name}");
        for piece in pieces {
            match *piece {
                Piece::Sets(_, name) | Piece::Value(name) => attribute(name),
                Piece::Operand(group) | Piece::Operands(group) | Piece::Initialized(group) => {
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
