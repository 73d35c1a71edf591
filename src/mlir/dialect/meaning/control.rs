//! Loops, branches and terminators.

use std::ops::Range;

use super::maps::{application, expressions, over_names};
use crate::mlir::dialect::cursor::{Read, require, understood};
use crate::mlir::dialect::description::Arguments;
use crate::mlir::dialect::description::Variable::T;
use crate::mlir::dialect::record::{AttributeValue, Record};
use crate::mlir::dialect::{
    Carried, Counter, Expressions, IndexingLoop, Known, Loop, Operand, Semantics, Successor, Width,
};
use crate::mlir::syntax::{At, Kind};

pub fn affine_if(record: &Record<'_>) -> Read<Semantics> {
    check_branches(record)?;
    Ok(Semantics::AffineIf(application(record, "condition", "operands")?))
}

pub fn scf_if(record: &Record<'_>) -> Read<Semantics> {
    check_branches(record)?;
    Ok(Semantics::If { condition: record.operand("condition")? })
}

fn check_branches(record: &Record<'_>) -> Read<()> {
    let has_else = record.tree.op(record.id).regions.len() == 2;
    record.check(has_else || record.results.is_empty(), record.name(), || {
        "expected an `else` region, since there are results".into()
    })?;
    require(record.arguments.is_empty())
}

pub fn yielded(record: &Record<'_>) -> Read<Semantics> {
    let values = record.group("values").collect();
    Ok(match record.optional("condition") {
        Some(condition) => Semantics::Condition { condition, values },
        None => Semantics::Yield(values),
    })
}

/// The last groups of operands are the arguments of the successors.
pub fn branch(record: &Record<'_>) -> Read<Semantics> {
    let groups = record.grammar.signature.operands;
    let pairs = record.successors.iter().zip(&groups[groups.len() - record.successors.len()..]);
    let successors = pairs
        .map(|(&label, group)| Successor { label, arguments: record.group(group.0).collect() });
    Ok(Semantics::Branch {
        condition: record.optional("condition"),
        successors: successors.collect(),
    })
}

pub fn while_loop(record: &Record<'_>) -> Read<Semantics> {
    let (variables, carried) = split_arguments(record);
    require(variables.is_empty())?;
    Ok(Semantics::While { carried })
}

pub fn indexing_loop(record: &Record<'_>) -> Read<Semantics> {
    let Some(&AttributeValue::Map(map, _)) = record.get("indexing_map_attr") else {
        return understood(None);
    };
    let (variables, dimensions) =
        (split_arguments(record).0.to_vec(), record.group("dimensions").collect());
    Ok(Semantics::IndexingLoop(Box::new(IndexingLoop { map, dimensions, variables })))
}

/// The loop's variables, and the values that it carries.
fn split_arguments<'r>(record: &'r Record<'_>) -> (&'r [At], Vec<Carried>) {
    if record.grammar.signature.arguments == Arguments::Counters {
        return (&record.arguments, Vec::new());
    }
    let (variables, carried) =
        record.arguments.split_at(record.arguments.len() - record.group("inits").count());
    let pairs = carried.iter().zip(record.group("inits"));
    (variables, pairs.map(|(&argument, init)| Carried { argument, init }).collect())
}

pub fn loop_nest(record: &Record<'_>) -> Read<Semantics> {
    let (variables, carried) = split_arguments(record);
    let count = variables.len();
    let singles = |all: Vec<Operand>| all.into_iter().map(Expressions::single).collect();
    let values = |group| record.group(group).map(Operand::Value).collect::<Vec<_>>();
    let literals =
        |name| Ok(record.integers(name, count)?.into_iter().map(Operand::Literal).collect());
    let mut shared = Vec::new();
    let (lower, upper, steps): (Vec<Expressions>, Vec<Expressions>, Vec<Operand>) =
        match record.known() {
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
                singles(record.mixed("staticLowerBound", "lower", count)?),
                singles(record.mixed("staticUpperBound", "upper", count)?),
                record.mixed("staticStep", "step", count)?,
            ),
            _ => (singles(values("lower")), singles(values("upper")), values("step")),
        };
    for (found, what) in
        [(lower.len(), "lower bound"), (upper.len(), "upper bound"), (steps.len(), "step")]
    {
        record.check(found == count, record.name(), || {
            format!("expected one {what} for each of the {count} variables, found {found}")
        })?;
    }
    let mut shared = shared.into_iter();
    let all = variables.iter().zip(lower).zip(upper).zip(steps);
    let counter = |(((&variable, lower), upper), step)| Counter {
        variable,
        lower,
        upper,
        step,
        shared: shared.next(),
    };
    Ok(Semantics::Loop(Box::new(Loop {
        counters: all.map(counter).collect(),
        carried,
        width: record.variable(T).map_or(Ok(Width::Index), |it| understood(it.ty.width()))?,
        is_unsigned: record.get("unsignedCmp").is_some(),
    })))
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
    for size in record.integers(groups, 0)? {
        let end = start + understood(u32::try_from(size).ok())? as usize;
        results.push(std::mem::replace(&mut start, end)..end);
    }
    Ok((vec![expressions(record, name, "operands")?; results.len()], results))
}
