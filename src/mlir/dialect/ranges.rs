//! Ranges that the text declares: GPU ids, IREE's assumptions and XLA's attribute.

use std::ops::Range;

use super::cursor::{Cursor, Read, understood};
use super::{Form, IntegerType};
use crate::mlir::syntax::{At, Kind, Origin, Tree, Value};

/// The value is in `least..=greatest`, and a multiple of `divisor`.
#[derive(Clone, Copy)]
pub struct Declared {
    pub least: i128,
    pub greatest: i128,
    pub divisor: i128,
    /// The token that says so.
    pub at: At,
}

impl Cursor<'_> {
    pub(super) fn id(&mut self, least: u8) -> Read<Form> {
        let (tree, least) = (self.tree, i128::from(least));
        let keyword = tree.outermost(self.at..self.end).find(|&at| tree.is_word(at, "upper_bound"));
        let number =
            keyword.map_or_else(|| Ok(self.attribute("upper_bound")?.start), |at| Ok(at + 1))?;
        let greatest = understood(tree.integer(number))? - 1 + least;
        Ok(Form::Id(Declared { least, greatest, divisor: 1, at: tree.op(self.id).name }))
    }

    /// `%a<umin = 0, umax = 7, udiv = 1>, %b[<...>, <...>] : index, i32`
    pub(super) fn assume(&mut self) -> Read<Form> {
        let tree = self.tree;
        let colon =
            understood(tree.outermost(self.at..self.end).find(|&at| tree.is_mark(at, b':')))?;
        let assumption = |(part, ty): (Range<At>, Range<At>)| {
            let (operand, open) = (part.start, part.start + 1);
            let cases = match (tree.kind(operand), tree.kind(open)) {
                (Kind::Value, Kind::Open(b'<')) => open..part.end,
                (Kind::Value, Kind::Open(b'[')) => tree.inside(open),
                _ => return None,
            };
            let cases: Option<Vec<Declared>> =
                tree.list(cases).map(|case| one_case(tree, case.start)).collect();
            let union = cases?.into_iter().reduce(|a, b| Declared {
                least: a.least.min(b.least),
                greatest: a.greatest.max(b.greatest),
                divisor: gcd(a.divisor, b.divisor),
                at: a.at,
            })?;
            let width = IntegerType::at(tree, ty.start).filter(|ty| ty.shaped.is_none())?.width;
            Some((operand, Declared { at: operand, ..union }, width))
        };
        let all = tree.list(self.at..colon).zip(tree.list(colon + 1..self.end));
        understood(all.map(assumption).collect::<Option<_>>()).map(Form::Assume)
    }
}

fn one_case(tree: &Tree, open: At) -> Option<Declared> {
    let inside = (tree.kind(open) == Kind::Open(b'<')).then(|| tree.inside(open))?;
    let field = |name, absent| match tree.entry(inside.clone(), name) {
        Some(value) => tree.integer(value.start).filter(|&number| number >= 0),
        None => Some(absent),
    };
    let (least, greatest) = (field("umin", 0)?, field("umax", i128::MAX)?);
    Some(Declared { least, greatest, divisor: field("udiv", 1)?.max(1), at: open })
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
        Origin::Argument if tree.is_mark(definition.at + 1, b':') => {
            let open = tree.type_at(definition.at + 2).end;
            (tree.kind(open) == Kind::Open(b'{')).then(|| tree.entry(tree.inside(open), NAME))??
        }
        _ => return None,
    };
    let inside = (tree.kind(list.start) == Kind::Open(b'[')).then(|| tree.inside(list.start))?;
    let mut ends = tree.list(inside).map(|end| tree.integer(end.start));
    Some(Declared { least: ends.next()??, greatest: ends.next()??, divisor: 1, at: list.start - 2 })
}
