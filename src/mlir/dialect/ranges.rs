//! Ranges that the text declares: GPU ids, IREE's assumptions and XLA's attribute.

use std::ops::Range;

use smallvec::SmallVec;

use super::constants::literal;
use super::cursor::{Cursor, Read, require, understood};
use super::{Known, Width};
use crate::mlir::syntax::{At, Definition, Kind, Origin, Tree, Value};

/// The value is in `least..=greatest`, and a multiple of `divisor`.
#[derive(Clone, Copy)]
pub struct Declared {
    pub least: i128,
    pub greatest: i128,
    pub divisor: i128,
    /// The token that says so.
    pub at: At,
}

impl Declared {
    /// Whether the range says how the value reads when signed. An `index` is taken to hold the number
    /// that is declared for it, so a range below 2^63 says that it is not negative at either width.
    pub fn fits(self, width: Width) -> bool {
        let most = i128::MAX >> (128 - width.bits(64));
        self.least <= self.greatest && -most - 1 <= self.least && self.greatest <= most
    }
}

/// The range that holds whichever of an operand's assumptions, between commas, is the true one.
pub(super) fn any_assumption(mut cases: Cursor<'_>) -> Read<Declared> {
    let mut union: Option<Declared> = None;
    cases.each(|cursor| {
        let case = assumption(cursor)?;
        union = Some(union.map_or(case, |other| Declared {
            least: other.least.min(case.least),
            greatest: other.greatest.max(case.greatest),
            divisor: gcd(other.divisor, case.divisor),
            at: other.at,
        }));
        Ok(())
    })?;
    understood(union)
}

/// `<umin = 0, umax = 7, udiv = 1>`, where each field is optional.
pub(super) fn assumption(cursor: &mut Cursor<'_>) -> Read<Declared> {
    let (tree, at) = (cursor.tree, cursor.at);
    if tree.word(at) == "#util.int.assumption" {
        cursor.take(Kind::Attribute);
    }
    let mut fields = [None; 3];
    cursor.enter(b'<')?.each(|cursor| {
        let name = tree.word(cursor.expect(Kind::Word, "a field")?);
        let field = understood(["umin", "umax", "udiv"].iter().position(|&known| known == name))?;
        cursor.expect(Kind::Mark(b'='), "`=`")?;
        let number = cursor.integer()?;
        require(number >= 0 && fields[field].replace(number).is_none())
    })?;
    let [least, greatest, divisor] = fields;
    Ok(Declared {
        least: least.unwrap_or(0),
        greatest: greatest.unwrap_or(i128::MAX),
        divisor: divisor.unwrap_or(1).max(1),
        at,
    })
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.saturating_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

/// The `xla.range` of a function's argument, or of the one result of an operation without regions.
pub fn declared_range(tree: &Tree, value: Value) -> Option<Declared> {
    const NAME: &str = "xla.range";
    let definition = tree.definition(value);
    let list = match definition.origin {
        Origin::Result(0)
            if tree.op(definition.op).regions.is_empty()
                && tree.result_count(definition.op) == 1 =>
        {
            tree.attribute(definition.op, NAME)?
        }
        Origin::Argument => tree.entry(argument_attributes(tree, value)?, NAME)?,
        _ => return None,
    };
    let mut ends = SmallVec::<[i128; 2]>::new();
    let mut cursor = Cursor::new(tree, list.clone()).enter(b'[').ok()?;
    cursor.each(|cursor| literal(cursor).map(|end| ends.push(end.value))).ok()?;
    let [least, greatest] = ends[..] else { return None };
    Some(Declared { least, greatest, divisor: 1, at: list.start - 2 })
}

/// The entries of the dictionary that a function gives one of its arguments.
fn argument_attributes(tree: &Tree, value: Value) -> Option<Range<At>> {
    let Definition { at, op, region, .. } = *tree.definition(value);
    let open = if tree.ops.get(op as usize)?.known == Known::Function && tree.is_generic(op) {
        let label = tree.region(region).content.start;
        let mut arguments =
            (label..tree.after_label(label)?).filter(|&at| tree.kind(at) == Kind::Value);
        let position = arguments.position(|other| other == at)?;
        let list = Cursor::new(tree, tree.attribute(op, "arg_attrs")?).group(b'[').ok()?;
        tree.list(list).nth(position)?.start
    } else {
        tree.is_mark(at + 1, b':').then(|| tree.type_at(at + 2).end)?
    };
    (tree.kind(open) == Kind::Open(b'{')).then(|| tree.inside(open))
}
