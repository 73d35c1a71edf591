//! Operations that are a nest of loops over their operands' elements.

use super::vectors::permutation;
use crate::affine::Expr;
use crate::mlir::dialect::cursor::{Read, invalid, require, understood};
use crate::mlir::dialect::record::{AttributeValue, Ranked, Record, Use, counted};
use crate::mlir::dialect::typing::Stated;
use crate::mlir::dialect::{Container, Maps, Payload, Semantics, Structured, Type};
use crate::report::{Reason, prose};

/// The kinds of `linalg.elementwise`, by their number: those of one input, of two, and of three.
pub const FUNCTIONS: &[&str] = &[
    "exp",
    "log",
    "abs",
    "ceil",
    "floor",
    "negf",
    "reciprocal",
    "round",
    "sqrt",
    "rsqrt",
    "square",
    "tanh",
    "erf",
    "add",
    "sub",
    "mul",
    "div",
    "div_unsigned",
    "max_signed",
    "min_signed",
    "max_unsigned",
    "min_unsigned",
    "powf",
    "select",
];

pub fn generic(record: &Record<'_>) -> Read<Semantics> {
    check_results(record)?;
    check_arguments(record)?;
    Ok(structured(record, Payload::Region, "", understood(written_maps(record))?))
}

/// `vector.contract` and `linalg.contract`.
pub fn contraction(record: &Record<'_>) -> Read<Semantics> {
    let payload = match record.keywords("kind") {
        None | Some(["add"]) => Payload::MultiplyAdd,
        Some(kind) => Payload::Contract(kind[0]),
    };
    require(record.operands.len() == 3)?;
    Ok(structured(record, payload, "", understood(written_maps(record))?))
}

/// `notation` lists the loops, and after a colon the subscripts of each operand, as in
/// `w k: w+k; k; w`. The sums of an operand take the strides and the dilations in turn.
pub fn named(record: &Record<'_>, notation: &'static str, payload: Payload) -> Read<Semantics> {
    let (names, operands) = understood(notation.split_once(": "))?;
    check_counts(record, operands.split(';').count() - 1)?;
    let dimension = |name| {
        understood(names.split(' ').position(|it| it == name)).map(|it| Expr::dim(it as u32))
    };
    let windows = operands.matches('+').count();
    let factors = |name| match record.get(name) {
        Some(_) => record.integers(name, windows),
        None => Ok(smallvec::smallvec![1; windows]),
    };
    let (strides, dilations) = (factors("strides")?, factors("dilations")?);
    require(strides.len() == windows && dilations.len() == windows)?;
    let mut factors = strides.into_iter().zip(dilations);
    let scaled = |name, factor: i64| {
        dimension(name).map(|it| if factor == 1 { it } else { it * Expr::from(factor) })
    };
    let mut subscript = |text: &'static str| match text.split_once('+') {
        Some((outer, inner)) => {
            let (stride, dilation) = understood(factors.next())?;
            Ok(scaled(outer, stride)? + scaled(inner, dilation)?)
        }
        None => dimension(text),
    };
    let implied =
        operands.split(';').map(|operand| operand.split_whitespace().map(&mut subscript).collect());
    let implied = Maps::Implied(names.split(' ').count(), implied.collect::<Read<_>>()?);
    Ok(structured(record, payload, names, written_maps(record).unwrap_or(implied)))
}

/// Each operand is indexed like the output, unless it is a scalar.
pub fn elementwise(record: &Record<'_>, inputs: usize, payload: Payload) -> Read<Semantics> {
    check_counts(record, inputs)?;
    let rank = output(record)?.sizes.len();
    let subscripts = |operand: &Use| {
        let is_scalar = understood(operand.ty.as_ref())?.ty.shaped().is_none();
        Ok(dimensions(0..if is_scalar { 0 } else { rank }))
    };
    let all = record.operands.iter().map(subscripts).collect::<Read<_>>()?;
    Ok(structured(record, payload, "", written_maps(record).unwrap_or(Maps::Implied(rank, all))))
}

/// `linalg.elementwise`
pub fn by_kind(record: &Record<'_>) -> Read<Semantics> {
    let kind = understood(record.keywords("kind"))?[0];
    let is_unary = FUNCTIONS.iter().take_while(|&&it| it != "add").any(|&it| it == kind);
    let inputs = if kind == "select" { 3 } else { 2 - usize::from(is_unary) };
    elementwise(record, inputs, Payload::Apply(kind))
}

pub fn map(record: &Record<'_>) -> Read<Semantics> {
    let inputs = record.group("inputs").count();
    let payload = match record.keywords("payload") {
        Some(name) => Payload::Apply(name[0]),
        // Older releases give the region no element of the output.
        None => require((inputs..=inputs + 1).contains(&record.arguments.len()))
            .map(|()| Payload::Region)?,
    };
    elementwise(record, inputs, payload)
}

pub fn reduce(record: &Record<'_>) -> Read<Semantics> {
    let count = record.group("inputs").count();
    require(record.group("outputs").count() == count)?;
    check_results(record)?;
    let payload = match record.keywords("payload") {
        Some(name) => Payload::Accumulate(understood(combiner(name[0]).filter(|_| count == 1))?),
        None => require(record.arguments.len() == 2 * count).map(|()| Payload::Region)?,
    };
    let input = understood(record.uses("inputs").next().and_then(|input| input.ty.as_ref()))?;
    let rank = input.ranked()?.sizes.len();
    let all = [vec![dimensions(0..rank); count], vec![unlisted(record, rank)?; count]].concat();
    Ok(structured(record, payload, "", Maps::Implied(rank, all)))
}

/// The notation of an operation whose operands commute. Releases pass those in different orders.
fn combiner(operation: &'static str) -> Option<&'static str> {
    match operation.strip_prefix("arith.")? {
        "addf" | "addi" => Some("+"),
        "mulf" | "muli" => Some("*"),
        "andi" => Some("&"),
        "ori" => Some("|"),
        "xori" => Some("^"),
        name => (name.starts_with("max") || name.starts_with("min")).then_some(name),
    }
}

/// Those of `rank` dimensions that the attribute `dimensions` does not list.
fn unlisted(record: &Record<'_>, rank: usize) -> Read<Vec<Expr>> {
    let listed = record.integers("dimensions", 0)?;
    let kept = dimensions((0..rank).filter(|&dimension| !listed.contains(&(dimension as i64))));
    require(kept.len() + listed.len() == rank).map(|()| kept)
}

pub fn transpose(record: &Record<'_>) -> Read<Semantics> {
    check_counts(record, 1)?;
    let listed = permutation(record, output(record)?)?;
    let mut inverse: Vec<usize> = (0..listed.len()).collect();
    inverse.sort_by_key(|&dimension| listed[dimension]);
    let maps = Maps::Implied(listed.len(), vec![dimensions(inverse), dimensions(0..listed.len())]);
    Ok(structured(record, Payload::Copy, "", maps))
}

pub fn broadcast(record: &Record<'_>) -> Read<Semantics> {
    check_counts(record, 1)?;
    let rank = output(record)?.sizes.len();
    let kept = unlisted(record, rank)?;
    Ok(structured(record, Payload::Copy, "", Maps::Implied(rank, vec![kept, dimensions(0..rank)])))
}

/// The type of the output, which some operations do not repeat for their result.
pub fn output_type(record: &Record<'_>) -> Option<Type> {
    Some(record.uses("outputs").next()?.ty.as_ref()?.ty.clone())
}

fn output<'r>(record: &'r Record<'_>) -> Read<Ranked<'r>> {
    understood(record.uses("outputs").next().and_then(|output| output.ty.as_ref()))?.ranked()
}

fn dimensions(positions: impl IntoIterator<Item = usize>) -> Vec<Expr> {
    positions.into_iter().map(|position| Expr::dim(position as u32)).collect()
}

fn written_maps(record: &Record<'_>) -> Option<Maps> {
    let AttributeValue::Maps(maps) = record.get("indexing_maps")? else { return None };
    Some(Maps::Written(maps.clone()))
}

fn structured(record: &Record<'_>, payload: Payload, names: &'static str, maps: Maps) -> Semantics {
    let mut inputs: Vec<_> = record.operands.iter().map(|operand| operand.at).collect();
    let outputs = inputs.split_off(inputs.len() - record.group("outputs").count());
    let reductions = record.keywords("iterator_types");
    let reductions = reductions.map(|all| all.iter().map(|&it| it == "reduction").collect());
    Semantics::Structured(Box::new(Structured {
        inputs,
        outputs,
        payload,
        casts_unsigned: matches!(record.keywords("cast"), Some(["cast_unsigned"])),
        names,
        maps,
        reductions,
    }))
}

fn check_counts(record: &Record<'_>, inputs: usize) -> Read<()> {
    let found = [record.group("inputs").count(), record.group("outputs").count()];
    record.check(found == [inputs, 1], record.name(), || {
        let expected = counted(inputs, ["input", "inputs"]);
        format!("expected {expected} and 1 output, found {} and {}", found[0], found[1])
    })?;
    check_results(record)
}

/// Each output that is a tensor has a result of its type.
fn check_results(record: &Record<'_>) -> Read<()> {
    let outputs = record
        .uses("outputs")
        .map(|output| output.ty.as_ref().filter(|it| it.ty.shaped().is_some()));
    let mut tensors: Vec<&Stated> = understood(outputs.collect())?;
    tensors.retain(|output| output.ty.container() == Some(Container::Tensor));
    // Where the results are implied, the text need not name them.
    let is_implied = record.results.is_empty() && record.grammar.signature.results.1.is_derived();
    record.check(is_implied || tensors.len() == record.results.len(), record.name(), || {
        let expected = counted(tensors.len(), ["result", "results"]);
        format!(
            "expected {expected}, one for each tensor in `outs`, found {}",
            record.results.len()
        )
    })?;
    for (output, result) in tensors.iter().zip(record.results.iter().flatten()) {
        record.check(output.ty.agrees(&result.ty), result.at, || {
            format!("expected `{}`, the type of the output, found `{}`", output.ty, result.ty)
        })?;
    }
    Ok(())
}

/// The region takes one element of each operand.
fn check_arguments(record: &Record<'_>) -> Read<()> {
    let tree = record.tree;
    let region = tree.op(record.id).regions[0];
    let (arguments, operands) = (tree.entry_arguments(region), &record.operands);
    record.check(arguments.len() == operands.len(), tree.region(region).content.start, || {
        let expected = counted(operands.len(), ["argument", "arguments"]);
        format!("expected {expected}, one for each operand, found {}", arguments.len())
    })?;
    for (&argument, operand) in arguments.iter().zip(operands) {
        let (whole, found) = (&understood(operand.ty.as_ref())?.ty, Type::at(tree, argument + 2));
        let expected =
            if whole.container() == Some(Container::Vector) { whole } else { whole.element() };
        if !found.agrees(expected) && !found.agrees(whole.element()) {
            let reason = prose!("`{}` is `{}`", tree.word(operand.at), whole);
            let flaw =
                invalid(tree, argument + 2, format!("expected `{expected}`, found `{found}`"));
            return Err(flaw.because(Reason::at(tree.span(operand.at), reason)));
        }
    }
    Ok(())
}
