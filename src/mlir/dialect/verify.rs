//! Applies an operation's signature to its record, and gives its values their types.

use super::cursor::{Mismatch, Read, invalid, require, understood};
use super::description::Variable::{T, U};
use super::description::{Arguments, Class, Constraint, Count, Presence};
use super::record::{Record, counted};
use super::typing::{Stated, Typing};
use super::{Container, Type, Width};
use crate::prove::Cap;

const RESULTS: Cap = Cap::new(1024, "results of one operation");

pub fn verify(record: &mut Record<'_>, typing: &mut Typing<'_>) -> Read<()> {
    for attribute in record.grammar.attributes {
        let may_be_absent = match attribute.presence {
            Presence::Required => false,
            Presence::Optional => true,
            Presence::Default(_) => !record.is_generic(),
        };
        record.is_modelled &= may_be_absent || record.get(attribute.name).is_some();
    }
    bind_variables(record);
    if let Some(stated) = record.constant().ok().and_then(|it| it.ty.as_ref()) {
        typing.note(stated);
    }
    count_results(record)?;
    let (tree, signature) = (record.tree, &record.grammar.signature);
    for (variable, class) in [T, U].into_iter().zip(signature.classes) {
        let Some(Stated { ty, at }) = record.variable(variable) else { continue };
        record
            .check(is_in(ty, class), *at, || format!("expected {}, found `{ty}`", class.words()))?;
    }

    for index in 0..record.results.len() {
        let stated = record.results[index].take();
        record.results[index] = resolve(record, signature.results.1, stated, index)?;
    }
    for (value, stated) in tree.result_values(record.id).zip(&record.results) {
        if let Some(stated) = stated {
            typing.unify(tree.definition(value).at, value, stated)?;
        }
    }
    check_pairs(record)?;
    type_arguments(record, typing)?;
    type_operands(record, typing)
}

fn type_operands(record: &mut Record<'_>, typing: &mut Typing<'_>) -> Read<()> {
    let (tree, groups) = (record.tree, record.grammar.signature.operands);
    let (mut last_group, mut position) = (usize::MAX, 0);
    for index in 0..record.operands.len() {
        let operand = &mut record.operands[index];
        let (at, group, stated) = (operand.at, operand.group, operand.ty.take());
        position =
            if std::mem::replace(&mut last_group, group) == group { position + 1 } else { 0 };
        let stated = resolve(record, groups[group].2, stated, position)?;
        if let Some(stated) = &stated {
            typing.unify(at, tree.value(at), stated)?;
        }
        record.operands[index].ty = stated;
    }
    Ok(())
}

/// A group that is like the results has one operand for each.
fn check_pairs(record: &Record<'_>) -> Read<()> {
    let mut groups = record.grammar.signature.operands.iter();
    let Some(paired) = groups.find(|group| matches!(group.2, Constraint::LikeResults)) else {
        return Ok(());
    };
    let (operands, results) = (record.group(paired.0).count(), record.results.len());
    record.check(
        operands == results,
        record.group(paired.0).next().unwrap_or(record.name()),
        || {
            let expected = counted(results, ["value", "values"]);
            format!("expected {expected}, one for each result type, found {operands}")
        },
    )
}

fn type_arguments(record: &Record<'_>, typing: &mut Typing<'_>) -> Read<()> {
    let tree = record.tree;
    let carried: Vec<Option<Stated>> = match record.grammar.signature.arguments {
        Arguments::Any => return Ok(()),
        Arguments::Counters => Vec::new(),
        Arguments::CountersAndResults => record.results.to_vec(),
        Arguments::Inits => record.uses("inits").map(|init| init.ty.clone()).collect(),
    };
    let counters = understood(record.arguments.len().checked_sub(carried.len()))?;
    let index = Stated { ty: Type::INDEX, at: record.name() };
    let counter = Some(record.variable(T).unwrap_or(&index));
    let expected = std::iter::repeat_n(counter, counters).chain(carried.iter().map(Option::as_ref));
    for (&at, stated) in record.arguments.iter().zip(expected) {
        typing.unify(at, tree.value(at), understood(stated)?)?;
    }
    Ok(())
}

/// Gives the record as many results as the signature has. The text names all of them or none.
fn count_results(record: &mut Record<'_>) -> Read<()> {
    let (named, stated) = (record.tree.result_count(record.id) as usize, record.results.len());
    let is_implied = stated == 0 && !record.is_generic();
    let count = match record.grammar.signature.results {
        (Count::Zero, _) => 0,
        (Count::One, _) => 1,
        (_, Constraint::Any) => stated,
        (Count::Optional, _) if is_implied => named.min(1),
        (Count::Optional, _) => stated.min(1),
        _ if is_implied => require(RESULTS.admits(named)).map(|()| named)?,
        _ => stated,
    };
    if is_implied {
        record.results.resize(count, None);
    }
    let has = || {
        let name = record.tree.op_name(record.id);
        format!("`{name}` has {} here", counted(count, ["result", "results"]))
    };
    record.check(record.results.len() == count, record.name(), || {
        format!("{}, but its type lists {stated}", has())
    })?;
    record.check(named == 0 || named == count, record.tree.op(record.id).first, || {
        format!("{}, but {} named", has(), counted(named, ["is", "are"]))
    })
}

/// In the generic form, the first value that has a variable as its type tells what it is. A
/// constant's attribute tells it too.
pub fn bind_variables(record: &mut Record<'_>) {
    let signature = &record.grammar.signature;
    let operands = record.operands.iter().map(|one| (signature.operands[one.group].2, &one.ty));
    let results = record.results.iter().map(|stated| (signature.results.1, stated));
    for (constraint, stated) in operands.chain(results) {
        if let (Constraint::Is(variable), Some(stated)) = (constraint, stated) {
            record.variables[variable as usize].get_or_insert_with(|| stated.clone());
        }
    }
    if record.variable(T).is_none() {
        record.variables[T as usize] = record.constant().ok().and_then(|it| it.ty.clone());
    }
}

/// The type that a constraint gives the value at `position` in its group. It must agree with what
/// the text states.
pub fn resolve(
    record: &Record<'_>,
    constraint: Constraint,
    stated: Option<Stated>,
    position: usize,
) -> Read<Option<Stated>> {
    let implied = |ty| Stated { ty, at: record.name() };
    let expected = match constraint {
        Constraint::Any => None,
        Constraint::Fixed(width) => Some(implied(Type::Integer(width))),
        Constraint::Is(variable) => record.variable(variable).cloned(),
        Constraint::LikeResults => record.results.get(position).cloned().flatten(),
        Constraint::LikeOutputs => {
            record.uses("outputs").nth(position).and_then(|it| it.ty.clone())
        }
        Constraint::Derived(derive) => derive(record).map(implied),
    };
    match (expected, stated) {
        (Some(expected), Some(stated)) if !expected.ty.agrees(&stated.ty) => {
            Err(disagreement(record, &expected.ty, &stated))
        }
        (Some(expected), Some(stated)) if expected.ty.element().is_vague() => Ok(Some(stated)),
        (expected, stated) => Ok(expected.or(stated)),
    }
}

pub fn disagreement(record: &Record<'_>, expected: &Type, Stated { ty, at }: &Stated) -> Mismatch {
    // Many operations take tensors of compatible shapes for one type.
    let are_tensors = [expected, ty].map(Type::container) == [Some(Container::Tensor); 2];
    match are_tensors && expected.element().agrees(ty.element()) && are_compatible(expected, ty) {
        true => Mismatch::NotUnderstood,
        false => invalid(record.tree, *at, format!("expected `{expected}`, found `{ty}`")),
    }
}

/// Whether the two can have one shape when the program runs.
pub fn are_compatible(a: &Type, b: &Type) -> bool {
    a.sizes().zip(b.sizes()).is_none_or(|(a, b)| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, &b)| a.is_compatible(b))
    })
}

/// Whether `ty` may be in the class. A dialect's type may count as a number.
pub fn is_in(ty: &Type, class: Class) -> bool {
    let (container, element) = (ty.container(), ty.element());
    let is_other = matches!(element, Type::Other(_));
    let is_integer = is_other || matches!(element, Type::Integer(_));
    let is_value = container != Some(Container::Memref);
    let is_llvm = is_value && container != Some(Container::Tensor) && *element != Type::INDEX;
    match class {
        Class::Any => true,
        _ if ty.is_vague() => true,
        Class::IntegerLike => is_integer && is_value,
        Class::IntegerElements => is_integer,
        Class::FloatLike => is_value && (is_other || matches!(element, Type::Float(_))),
        Class::Scalar => is_integer && container.is_none(),
        Class::Exactly(width) => *ty == Type::Integer(width),
        Class::Llvm => is_llvm,
        Class::LlvmInteger => is_llvm && is_integer,
        Class::Of(wanted) => container == Some(wanted),
        Class::Buffer => matches!(container, Some(Container::Memref | Container::Tensor)),
    }
}

impl Class {
    fn words(self) -> &'static str {
        match self {
            Self::Any => "a type",
            Self::IntegerLike | Self::IntegerElements => {
                "an integer type, or a vector or tensor of one"
            }
            Self::FloatLike => "a floating-point type, or a vector or tensor of one",
            Self::Scalar => "an integer type or `index`",
            Self::Exactly(Width::Index) => "`index`",
            Self::Exactly(Width::Bits(1)) => "`i1`",
            Self::Exactly(_) => "an integer type of another width",
            Self::Llvm => "a type that LLVM has",
            Self::LlvmInteger => "an integer type that LLVM has, or a vector of one",
            Self::Of(Container::Vector) => "a `vector`",
            Self::Of(Container::Tensor) => "a `tensor`",
            Self::Of(Container::Memref) => "a `memref`",
            Self::Buffer => "a `memref` or a `tensor`",
        }
    }
}
