//! What a verified record says. Nothing here depends on the form that the operation is written in.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::cursor::{Read, require, understood};
use super::description::Presence;
use super::description::Variable::{T, U};
use super::record::{AttributeValue, DYNAMIC, Record};
use super::{
    Access, Application, Counter, Declared, Expressions, Known, Loop, Operand, Semantics, Width,
    shape_of,
};
use crate::mlir::syntax::{At, Kind, Tree};
use crate::prove::bits::Flags;

pub fn of(record: &Record<'_>) -> Read<Semantics> {
    let (tree, ty) = (record.tree, || record.integer_type(T));
    let shaped = || understood(record.variable(T).token());
    Ok(match record.meaning() {
        Known::Constant => Semantics::Constant { value: record.literal()?.value, ty: ty()? },
        Known::Binary(op) => {
            Semantics::Binary { op, flags: flags(record), operands: operands(record)?, ty: ty()? }
        }
        Known::Compare => match record.values().next() {
            Some(&AttributeValue::Predicate(pred)) => {
                Semantics::Compare { pred, operands: operands(record)?, ty: ty()? }
            }
            _ => Semantics::Opaque,
        },
        Known::Cast(op) => {
            let ([operand], to) = (operands(record)?, record.integer_type(U)?);
            Semantics::Cast { op, flags: flags(record), operand, from: ty()?, to }
        }
        Known::Select => Semantics::Select { operands: operands(record)?, ty: ty()? },
        Known::Apply => Semantics::Apply(application(record, "map", "indices")?),
        Known::ApplyIndexing => {
            Semantics::Apply(application(record, "indexing_map_attr", "indices")?)
        }
        Known::Extreme(which) => Semantics::Extreme(which, application(record, "map", "indices")?),
        Known::AffineAccess { .. } => {
            access(Some(shaped()?), smallvec![expressions(record, "map", "indices")?])
        }
        Known::MemrefAccess { .. } => {
            let indices = record.group("indices").map(Operand::Value).collect();
            access(Some(shaped()?), smallvec![Expressions::Bare(indices)])
        }
        Known::AffineTransfer => {
            let maps = ["map", "src_map", "dst_map", "tag_map"].into_iter();
            let present = maps.filter(|name| record.get(name).is_some());
            access(
                None,
                present.map(|name| expressions(record, name, "indices")).collect::<Read<_>>()?,
            )
        }
        Known::AffineIf if record.arguments.is_empty() => {
            Semantics::AffineIf(application(record, "condition", "operands")?)
        }
        Known::ScfIf if record.arguments.is_empty() => {
            let [condition] = operands(record)?;
            Semantics::If { condition }
        }
        Known::AffineFor
        | Known::AffineParallel
        | Known::ScfFor
        | Known::ScfParallel
        | Known::ScfForall => Semantics::Loop(Box::new(loop_nest(record)?)),
        Known::Linearize => {
            let indices: Vec<At> = record.group("indices").collect();
            let is_disjoint = matches!(record.get("disjoint"), Some(AttributeValue::Present));
            Semantics::Linearize { basis: basis(record, indices.len())?, indices, is_disjoint }
        }
        Known::Delinearize => {
            let basis = basis(record, record.results.len())?;
            require(!basis.iter().any(|size| matches!(size, Operand::Literal(..=0))))?;
            Semantics::Delinearize { index: understood(record.group("index").next())?, basis }
        }
        Known::Dim => {
            let [source, index] = operands(record)?;
            Semantics::Dim { source, index, ty: shaped()? }
        }
        Known::Allocation => {
            let sizes: Vec<At> = record.group("sizes").collect();
            let shape = understood(shape_of(tree, shaped()?))?;
            require(shape.iter().filter(|size| size.is_none()).count() == sizes.len())?;
            Semantics::Allocation { sizes, ty: shaped()? }
        }
        Known::Id { least } => {
            let (least, bound) = (i128::from(least), integers(record, "upper_bound", 1)?[0]);
            let greatest = i128::from(bound) - 1 + least;
            Semantics::Id(Declared { least, greatest, divisor: 1, at: tree.op(record.id).name })
        }
        Known::Assume => assumptions(record)?,
        _ => Semantics::Opaque,
    })
}

fn operands<const N: usize>(record: &Record<'_>) -> Read<[At; N]> {
    require(record.operands.len() == N)?;
    Ok(std::array::from_fn(|index| record.operands[index].at))
}

fn flags(record: &Record<'_>) -> Flags {
    record.values().fold(Flags::NONE, |all, value| match *value {
        AttributeValue::Flags(flags) => all | flags,
        _ => all,
    })
}

/// The numbers of an attribute, or `count` times its default.
fn integers(record: &Record<'_>, name: &str, count: usize) -> Read<SmallVec<[i64; 3]>> {
    match (record.get(name), understood(record.grammar.attribute(name))?.presence) {
        (Some(AttributeValue::Integers(numbers)), _) => Ok(numbers.clone()),
        (None, Presence::Default(default)) => Ok(smallvec![default; count]),
        _ => understood(None),
    }
}

/// The numbers of an attribute, with the operands of `group` in the places that it leaves to them.
fn mixed(record: &Record<'_>, name: &str, group: &str, count: usize) -> Read<Vec<Operand>> {
    let mut dynamic = record.group(group);
    let operand = |number| match number {
        DYNAMIC => dynamic.next().map(Operand::Value),
        _ => Some(Operand::Literal(number)),
    };
    let all: Option<Vec<Operand>> =
        integers(record, name, count)?.into_iter().map(operand).collect();
    understood(all.filter(|_| dynamic.next().is_none()))
}

/// The size of each digit. That of the first may be left out.
fn basis(record: &Record<'_>, digits: usize) -> Read<Vec<Operand>> {
    let basis = mixed(record, "static_basis", "sizes", 0)?;
    require(digits == basis.len() || digits == basis.len() + 1)?;
    Ok(basis)
}

fn application(record: &Record<'_>, name: &str, group: &str) -> Read<Box<Application>> {
    match expressions(record, name, group)? {
        Expressions::Applied(application) => Ok(Box::new(application)),
        _ => understood(None),
    }
}

fn expressions(record: &Record<'_>, name: &str, group: &str) -> Read<Expressions> {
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
fn over_names(tree: &Tree, list: Range<At>) -> Expressions {
    let bare: Option<_> = tree.list(list.clone()).map(|part| tree.operand(part)).collect();
    let bare = bare.filter(|_| !tree.is_mark(list.end - 1, b','));
    bare.map_or(Expressions::Named(list), Expressions::Bare)
}

fn access(element_of: Option<At>, subscripts: SmallVec<[Expressions; 1]>) -> Semantics {
    Semantics::Access(Box::new(Access { element_of, subscripts }))
}

fn assumptions(record: &Record<'_>) -> Read<Semantics> {
    let Some(AttributeValue::Assumptions(ranges)) = record.get("assumptions") else {
        return understood(None);
    };
    require(ranges.len() == record.operands.len())?;
    let all =
        record.operands.iter().zip(ranges).zip(&record.results).map(|((operand, range), ty)| {
            let width = ty.integer().filter(|ty| ty.shaped.is_none())?.width;
            Some((operand.at, Declared { at: operand.at, ..*range }, width))
        });
    understood(all.collect::<Option<_>>()).map(Semantics::Assume)
}

fn loop_nest(record: &Record<'_>) -> Read<Loop> {
    let carried = if record.meaning().carries_results() { record.results.len() } else { 0 };
    let variables = &record.arguments[..record.arguments.len() - carried];
    let count = variables.len();
    let singles = |all: Vec<Operand>| all.into_iter().map(Expressions::single).collect();
    let values = |group| record.group(group).map(Operand::Value).collect::<Vec<_>>();
    let literals =
        |name| Ok(integers(record, name, count)?.into_iter().map(Operand::Literal).collect());
    let mut shared = Vec::new();
    let (lower, upper, steps): (Vec<Expressions>, Vec<Expressions>, Vec<Operand>) =
        match record.meaning() {
            Known::AffineFor => (
                vec![expressions(record, "lowerBoundMap", "lower")?],
                vec![expressions(record, "upperBoundMap", "upper")?],
                literals("step")?,
            ),
            Known::AffineParallel => {
                let (lower, firsts) =
                    parallel_bounds(record, "lowerBoundsMap", "lowerBoundsGroups", "max")?;
                let (upper, ends) =
                    parallel_bounds(record, "upperBoundsMap", "upperBoundsGroups", "min")?;
                shared.extend(firsts.into_iter().zip(ends).map(<[_; 2]>::from));
                (lower, upper, literals("steps")?)
            }
            Known::ScfForall => (
                singles(mixed(record, "staticLowerBound", "lower", count)?),
                singles(mixed(record, "staticUpperBound", "upper", count)?),
                mixed(record, "staticStep", "step", count)?,
            ),
            _ => (singles(values("lower")), singles(values("upper")), values("step")),
        };
    require([lower.len(), upper.len(), steps.len()] == [count; 3])?;
    let mut shared = shared.into_iter();
    let all = variables.iter().zip(lower).zip(upper).zip(steps);
    let counter = |(((&variable, lower), upper), step)| Counter {
        variable,
        lower,
        upper,
        step,
        shared: shared.next(),
    };
    Ok(Loop {
        counters: all.map(counter).collect(),
        width: record.variable(T).integer().map_or(Width::Index, |ty| ty.width),
        is_unsigned: record.get("unsignedCmp").is_some(),
    })
}

/// One side of each variable of `affine.parallel`; and where they share a map, the results of each.
fn parallel_bounds(
    record: &Record<'_>,
    name: &str,
    groups: &str,
    keyword: &str,
) -> Read<(Vec<Expressions>, Vec<Range<usize>>)> {
    let tree = record.tree;
    if let Some(AttributeValue::Expressions(list)) = record.get(name) {
        let bound = |part: Range<At>| {
            let open = part.start + 1;
            let is_several = tree.is_word(part.start, keyword)
                && tree.kind(open) == Kind::Open(b'(')
                && tree.after(open) == part.end;
            over_names(tree, if is_several { tree.inside(open) } else { part })
        };
        require(record.get(groups).is_none())?;
        return Ok((tree.list(list.clone()).map(bound).collect(), Vec::new()));
    }
    let (mut results, mut start) = (Vec::new(), 0);
    for size in integers(record, groups, 0)? {
        let end = start + understood(u32::try_from(size).ok())? as usize;
        results.push(std::mem::replace(&mut start, end)..end);
    }
    Ok((vec![expressions(record, name, "operands")?; results.len()], results))
}
