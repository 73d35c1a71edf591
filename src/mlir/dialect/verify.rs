//! Applies an operation's type rule to its record, and gives every value one type.

use rustc_hash::FxHashMap;

use super::attributes::Literal;
use super::cursor::{Read, require, understood};
use super::description::Variable::{T, U};
use super::description::{Class, Constraint, Count, Presence, Relation};
use super::record::Record;
use super::types::Type;
use super::{IntegerType, Width};
use crate::mlir::syntax::{At, Definition, Origin, Tree, Value};
use crate::prove::Cap;

const RESULTS: Cap = Cap::new(1024, "results of one operation");

/// The type of each value of an item, as its definition or else its first use states it. An
/// operation that disagrees is opaque, so no value is ever read at two widths.
pub struct ValueTypes {
    /// For each definition, the type of its first value.
    first: Vec<Type>,
    others: FxHashMap<Value, Type>,
}

impl ValueTypes {
    pub fn new(tree: &Tree) -> Self {
        Self { first: vec![Type::Unstated; tree.definitions.len()], others: FxHashMap::default() }
    }

    fn unify(&mut self, tree: &Tree, value: Value, ty: Type) -> Read<()> {
        let definition = tree.definition(value);
        let known = match (value.number, definition.origin) {
            (0, _) => &mut self.first[value.definition as usize],
            (number, Origin::Result(_)) if number >= tree.count_at(definition.at) => {
                return understood(None);
            }
            (_, Origin::Argument) => return understood(None),
            _ => self.others.entry(value).or_insert(Type::Unstated),
        };
        if *known == Type::Unstated {
            *known = written_type(tree, definition, value.number)
                .map_or(Type::Unstated, |at| Type::at(tree, at));
        }
        require(known.agrees(ty, tree))?;
        // What an alias stands for is told by the first use that spells it out.
        if *known == Type::Unstated || known.integer().is_none() && ty.integer().is_some() {
            *known = ty;
        }
        Ok(())
    }
}

/// The type of an argument, or of a result in the generic form of an operation without a grammar.
fn written_type(tree: &Tree, definition: &Definition, number: u32) -> Option<At> {
    let Definition { at, origin, op, .. } = *definition;
    match origin {
        Origin::Argument => tree.is_mark(at + 1, b':').then_some(at + 2),
        Origin::Result(first) if tree.is_generic(op) && tree.op(op).grammar.is_none() => {
            let mut results = tree.list(tree.generic_types(op)?.1);
            Some(results.nth(first.checked_add(number)? as usize)?.start)
        }
        _ => None,
    }
}

pub fn verify(record: &mut Record<'_>, types: &mut ValueTypes) -> Read<()> {
    for attribute in record.grammar.attributes {
        let may_be_absent = match attribute.presence {
            Presence::Required => false,
            Presence::Optional => true,
            Presence::Default(_) => !record.is_generic(),
        };
        require(may_be_absent || record.get(attribute.name).is_some())?;
    }
    count_results(record)?;
    bind_variables(record)?;
    let (tree, signature) = (record.tree, &record.grammar.signature);
    require(is_in(tree, record.variable(T), signature.classes[0]))?;
    require(is_in(tree, record.variable(U), signature.classes[1]))?;
    require(is_related(record, signature.relation)?)?;

    let named = tree.results(record.id).flat_map(|at| {
        (0..tree.count_at(at)).map(move |number| Value { number, ..tree.value(at) })
    });
    for index in 0..record.results.len() {
        record.results[index] = resolve(record, signature.results.1, record.results[index])?;
    }
    for (value, &ty) in named.zip(&record.results) {
        types.unify(tree, value, ty)?;
    }
    let mut results = record.results.iter();
    for operand in &record.operands {
        let ty = match signature.operands[operand.group].2 {
            Constraint::LikeResults => agreed(tree, *understood(results.next())?, operand.ty)?,
            constraint => resolve(record, constraint, operand.ty)?,
        };
        types.unify(tree, tree.value(operand.at), ty)?;
    }
    let are_paired =
        signature.operands.iter().any(|group| matches!(group.2, Constraint::LikeResults));
    require(!are_paired || results.next().is_none())?;

    // A region's arguments are the loop's variables, and then the values that it carries.
    let carried = if record.meaning().carries_results() { &record.results[..] } else { &[] };
    let counters = understood(record.arguments.len().checked_sub(carried.len()))?;
    let counter = Type::Integer(record.variable(T).integer().unwrap_or(IntegerType::INDEX));
    let expected = std::iter::repeat_n(counter, counters).chain(carried.iter().copied());
    record
        .arguments
        .iter()
        .zip(expected)
        .try_for_each(|(&at, ty)| types.unify(tree, tree.value(at), ty))
}

/// Gives the record as many results as the signature has. The text names all of them or none.
fn count_results(record: &mut Record<'_>) -> Read<()> {
    let named = record.tree.result_count(record.id) as usize;
    let count = match record.grammar.signature.results {
        (Count::Zero, _) => 0,
        (Count::One, _) => 1,
        (Count::Variadic, Constraint::Fixed(_)) if record.results.is_empty() => {
            require(RESULTS.admits(named)).map(|()| named)?
        }
        (Count::Variadic, _) => record.results.len(),
    };
    if record.results.is_empty() && !record.is_generic() {
        record.results.resize(count, Type::Unstated);
    }
    require(record.results.len() == count && (named == 0 || named == count))
}

/// In the generic form, the first value that has a variable as its type tells what it is.
fn bind_variables(record: &mut Record<'_>) -> Read<()> {
    let signature = &record.grammar.signature;
    let operands = record.operands.iter().map(|one| (signature.operands[one.group].2, one.ty));
    for (constraint, ty) in
        operands.chain(record.results.iter().map(|&ty| (signature.results.1, ty)))
    {
        if let Constraint::Is(variable) = constraint
            && record.variables[variable as usize] == Type::Unstated
        {
            record.variables[variable as usize] = ty;
        }
    }
    if matches!(signature.relation, Relation::HoldsValue) && record.variable(T) == Type::Unstated {
        record.variables[T as usize] = Type::Integer(record.literal()?.ty);
    }
    Ok(())
}

/// The type that a constraint gives a value, which must agree with what the text states.
fn resolve(record: &Record<'_>, constraint: Constraint, stated: Type) -> Read<Type> {
    let expected = match constraint {
        Constraint::Any | Constraint::LikeResults => Type::Unstated,
        Constraint::Fixed(ty) => Type::Integer(ty),
        Constraint::Is(variable) => record.variable(variable),
        Constraint::BoolLike => Type::Integer(record.integer_type(T)?.with(Width::Bits(1))),
        Constraint::Element => record.variable(T).element(record.tree),
    };
    agreed(record.tree, expected, stated)
}

fn agreed(tree: &Tree, expected: Type, stated: Type) -> Read<Type> {
    require(expected.agrees(stated, tree))?;
    Ok(if expected == Type::Unstated { stated } else { expected })
}

fn is_in(tree: &Tree, ty: Type, class: Class) -> bool {
    match (class, ty.integer(), ty.token()) {
        (Class::Any, ..) | (Class::IntegerLike, Some(_), _) | (Class::Scalar, Some(_), None) => {
            true
        }
        (Class::LlvmInteger, Some(ty), shaped) => {
            ty.width != Width::Index && shaped.is_none_or(|at| tree.word(at) == "vector")
        }
        (Class::Builtin(keyword), Some(ty), None) => Width::named(keyword) == Some(ty.width),
        (Class::Builtin(keyword), _, Some(at)) => {
            tree.word(at) == keyword || tree.is_alias_name(at)
        }
        _ => false,
    }
}

fn is_related(record: &Record<'_>, relation: Relation) -> Read<bool> {
    let (tree, t, u) = (record.tree, || record.integer_type(T), || record.integer_type(U));
    Ok(match relation {
        Relation::None => true,
        Relation::Extends | Relation::Truncates | Relation::CastsIndex => {
            let has_widths = match (relation, t()?.width, u()?.width) {
                (Relation::Extends, Width::Bits(from), Width::Bits(to)) => from < to,
                (Relation::Truncates, Width::Bits(from), Width::Bits(to)) => from > to,
                (Relation::CastsIndex, from, to) => (from == Width::Index) != (to == Width::Index),
                _ => false,
            };
            has_widths && t()?.has_shape_of(u()?, tree)
        }
        Relation::Selects => {
            u()? == IntegerType::BOOL
                || u()?.width == Width::Bits(1) && t()?.has_shape_of(u()?, tree)
        }
        Relation::HoldsValue => {
            let literal = record.literal()?;
            literal.is_signless && Type::Integer(literal.ty).agrees(record.variable(T), tree)
        }
        Relation::ConvertsValue => converts_exactly(record.literal()?, t()?),
    })
}

/// Whether the literal is the same number in the type `to`, however it is extended or cut. The
/// releases of MLIR differ in how they extend an unsigned number or `true`.
fn converts_exactly(Literal { value, ty: from, .. }: Literal, to: IntegerType) -> bool {
    let fits_signed = |bits: u32| matches!(value >> (bits - 1), 0 | -1);
    let [from_bits, to_bits] = [from, to].map(|ty| ty.width.bits(64));
    match (from.shaped, to.shaped) {
        (None, None) if from_bits > to_bits => fits_signed(to_bits) || value >> to_bits == 0,
        (None, None) => from_bits == to_bits || fits_signed(from_bits),
        (Some(_), Some(_)) => from_bits == to_bits,
        _ => false,
    }
}
