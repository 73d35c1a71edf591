//! Operations that compute an index from a map or a basis.

use std::ops::Range;

use crate::mlir::dialect::cursor::{Read, require, understood};
use crate::mlir::dialect::record::{AttributeValue, Record};
use crate::mlir::dialect::{Application, Expressions, Known, Operand, Semantics};
use crate::mlir::syntax::{At, Tree};

pub fn apply(record: &Record<'_>) -> Read<Semantics> {
    let applied = application(record, record.grammar.attributes[0].name, "indices")?;
    Ok(match record.known() {
        Known::Extreme(which) => Semantics::Extreme(which, applied),
        _ => Semantics::Apply(applied),
    })
}

pub fn linearize(record: &Record<'_>) -> Read<Semantics> {
    let indices: Vec<At> = record.group("indices").collect();
    let is_disjoint = matches!(record.get("disjoint"), Some(AttributeValue::Present));
    Ok(Semantics::Linearize { basis: basis(record, indices.len())?, indices, is_disjoint })
}

pub fn delinearize(record: &Record<'_>) -> Read<Semantics> {
    let basis = basis(record, record.results.len())?;
    let is_positive = !basis.iter().any(|size| matches!(size, Operand::Literal(..=0)));
    record.check(is_positive, record.name(), || "expected a basis of positive sizes".into())?;
    Ok(Semantics::Delinearize { index: record.operand("index")?, basis })
}

/// The size of each digit. That of the first may be left out.
fn basis(record: &Record<'_>, digits: usize) -> Read<Vec<Operand>> {
    let basis = record.mixed("static_basis", "sizes", 0)?;
    let sizes = basis.len();
    require(digits > 0)?;
    record.check(digits == sizes || digits == sizes + 1, record.name(), || {
        format!("expected {sizes} or {} indices for this basis, found {digits}", sizes + 1)
    })?;
    Ok(basis)
}

pub fn application(record: &Record<'_>, name: &str, group: &str) -> Read<Box<Application>> {
    match expressions(record, name, group)? {
        Expressions::Applied(application) => Ok(Box::new(application)),
        _ => understood(None),
    }
}

pub fn expressions(record: &Record<'_>, name: &str, group: &str) -> Read<Expressions> {
    match record.get(name) {
        Some(AttributeValue::Map(map, list)) => Ok(Expressions::Applied(Application {
            map: *map,
            operands: record.group(group).collect(),
            list: list.clone(),
        })),
        Some(AttributeValue::Expressions(tokens)) => Ok(over_names(record.tree, tokens.clone())),
        _ => understood(None),
    }
}

/// Most subscripts and bounds are bare names and numbers, which need no affine reader.
pub fn over_names(tree: &Tree, list: Range<At>) -> Expressions {
    let bare: Option<_> = tree.list(list.clone()).map(|part| tree.operand(part)).collect();
    let bare = bare.filter(|_| !tree.is_mark(list.end - 1, b','));
    bare.map_or(Expressions::Named(list), Expressions::Bare)
}
