//! Gives every value of an item one type.
//!
//! It is the type that the definition states, or else the first use. An operation that disagrees is
//! opaque, so no value is ever read at two widths.

use rustc_hash::FxHashMap;

use super::cursor::{Mismatch, Read, invalid, understood};
use super::record::Ranked;
use super::{IntegerType, Known, Type, Width};
use crate::mlir::syntax::{At, Definition, Origin, Tree, Value};
use crate::report::{Reason, prose};

/// A type with the token that states or implies it.
#[derive(Clone)]
pub struct Stated {
    pub ty: Type,
    pub at: At,
}

impl Stated {
    pub fn integer(&self) -> Option<IntegerType> {
        IntegerType::of(&self.ty, self.at)
    }

    pub fn ranked(&self) -> Read<Ranked<'_>> {
        Ok(Ranked { ty: &self.ty, sizes: understood(self.ty.sizes())?, at: self.at })
    }
}

pub struct ValueTypes {
    /// For each definition, the type of its first value.
    first: Vec<Option<Stated>>,
    others: FxHashMap<Value, Option<Stated>>,
}

impl ValueTypes {
    pub fn stated(&self, value: Value) -> Option<&Stated> {
        match value.number {
            0 => self.first.get(value.definition as usize)?.as_ref(),
            _ => self.others.get(&value)?.as_ref(),
        }
    }

    pub(super) fn slot(&mut self, value: Value) -> &mut Option<Stated> {
        match value.number {
            0 => &mut self.first[value.definition as usize],
            _ => self.others.entry(value).or_default(),
        }
    }
}

/// The types of an item while it is being read.
pub struct Typing<'a> {
    tree: &'a Tree,
    pub values: ValueTypes,
    /// The types that begin with a word which no fact is about, and which may be misspelled.
    pub unparsed: Vec<Stated>,
    /// Each spelling is parsed once.
    parsed: FxHashMap<&'a str, Type>,
}

impl<'a> Typing<'a> {
    /// Begins with the types that can be read without any operation's grammar.
    pub fn new(tree: &'a Tree) -> Self {
        let first = vec![None; tree.definitions.len()];
        let values = ValueTypes { first, others: FxHashMap::default() };
        let mut typing = Self { tree, values, unparsed: Vec::new(), parsed: FxHashMap::default() };
        for (index, definition) in tree.definitions.iter().enumerate() {
            if has_annotation(tree, definition) {
                typing.values.first[index] = Some(typing.read(definition.at + 2));
            }
        }
        for id in tree.op_ids().filter(|&id| tree.is_generic(id)) {
            let types = tree.generic_types(id).map_or(0..0, |types| types.1);
            for (value, ty) in tree.result_values(id).zip(tree.list(types)) {
                *typing.values.slot(value) = Some(typing.read(ty.start));
            }
        }
        typing
    }

    /// The type that begins at a token.
    pub fn read(&mut self, at: At) -> Stated {
        let tree = self.tree;
        let text = tree.text_of(tree.type_at(at));
        let ty = match Width::named(text) {
            Some(width) => Type::Integer(width),
            None => self.parsed.entry(text).or_insert_with(|| Type::at(tree, at)).clone(),
        };
        let stated = Stated { ty, at };
        self.note(&stated);
        stated
    }

    /// Keeps the type for a check of its spelling, if it needs one.
    pub fn note(&mut self, stated: &Stated) {
        if matches!(stated.ty.element(), Type::Other(text) if !text.starts_with('!')) {
            self.unparsed.push(stated.clone());
        }
    }

    /// Records that `value`, which is named at `at`, has this type.
    pub fn unify(&mut self, at: At, value: Value, stated: &Stated) -> Read<()> {
        let tree = self.tree;
        self.require_number(at, value)?;
        match self.values.slot(value) {
            Some(known) if !known.ty.agrees(&stated.ty) => {
                Err(conflict(tree, at, value, known, &stated.ty))
            }
            // What an alias stands for is told by the first use that spells it out.
            Some(known) if !known.ty.element().is_vague() || stated.ty.element().is_vague() => {
                Ok(())
            }
            slot => {
                *slot = Some(stated.clone());
                Ok(())
            }
        }
    }

    fn require_number(&self, at: At, value: Value) -> Read<()> {
        let (tree, definition) = (self.tree, self.tree.definition(value));
        let count = match definition.origin {
            _ if value.number == 0 => return Ok(()),
            Origin::Result(_) => tree.count_at(definition.at),
            Origin::Argument => 1,
            Origin::Guessed | Origin::Free => return Ok(()),
        };
        match value.number < count {
            true => Ok(()),
            false if !tree.resolves_certainly(at) => understood(None),
            false => {
                let (name, last) = (tree.bare_name(at), count.saturating_sub(1));
                let message = format!("expected a result number of `{name}` from 0 to {last}");
                let reason = prose!("`{}` is defined here", name);
                Err(invalid(tree, at, message)
                    .because(Reason::at(tree.span(definition.at), reason)))
            }
        }
    }
}

/// Whether the definition is an argument that is written as `%name: type`.
fn has_annotation(tree: &Tree, definition: &Definition) -> bool {
    let is_parameter = || {
        tree.signature(definition.op).is_some_and(|open| tree.inside(open).contains(&definition.at))
    };
    let is_argument = match definition.origin {
        Origin::Argument => true,
        Origin::Guessed => is_parameter(),
        Origin::Result(_) | Origin::Free => false,
    };
    is_argument && tree.is_mark(definition.at + 1, b':') && tree.starts_type(definition.at + 2)
}

fn conflict(tree: &Tree, at: At, value: Value, known: &Stated, expected: &Type) -> Mismatch {
    let (definition, source) = (tree.definition(value), tree.op_at(known.at));
    // Another dialect's syntax may have changed, and with it the meaning of its types.
    let is_trusted = source
        .is_some_and(|id| tree.op(id).grammar.is_none() || tree.is_generic(id) || tree.is_core(id));
    if !is_trusted || !tree.resolves_certainly(at) {
        return Mismatch::NotUnderstood;
    }
    let (name, ty) = (tree.name_of(value), &known.ty);
    let reason = match source == Some(definition.op) {
        true => Reason::at(tree.span(definition.at), prose!("`{}` is defined as `{}`", name, ty)),
        false => Reason::at(tree.span(known.at), prose!("`{}` is used as `{}`", name, ty)),
    };
    invalid(tree, at, format!("expected `{expected}`, but `{name}` is `{ty}`")).because(reason)
}

impl Tree {
    /// Whether the name at `at` surely means its definition: no operation of unknown grammar, which
    /// might give the name another meaning, stands between them.
    pub fn resolves_certainly(&self, at: At) -> bool {
        let definition = self.definition_of(at);
        let users = self.op_at(at).into_iter().flat_map(|id| self.ancestors(id));
        let mut between = users
            .take_while(|&id| self.op(id).region != definition.region)
            .filter_map(|id| self.parent(id));
        matches!(definition.origin, Origin::Result(_) | Origin::Argument)
            && between.all(|id| self.op(id).known != Known::Unknown || self.is_generic(id))
    }
}
