//! The operations whose grammar and meaning are known. Every other one is opaque.
//!
//! # Model
//!
//! `table` describes each known operation once. `custom` and `generic` decode its two forms into
//! one `Record` of operands, types and attributes, `verify` applies the signature to that record,
//! and the entry's function in `meaning` turns it into a [`Semantics`], which is all that the
//! analyses see. Each of these steps may find a flaw instead.
//!
//! # Why it is sound
//!
//! It must say all that the operation does, since a fix may exchange two values that have the same
//! one. So the decoders account for every token: a keyword, property or attribute that the
//! table does not list makes the operation [`Semantics::Opaque`], and so does a wrong count or type. The
//! results of an opaque operation are unknown values, and no fact enters its regions. Only locations
//! and discardable attributes are skipped, which MLIR itself may drop at any time.

mod attributes;
mod constants;
mod cursor;
mod custom;
mod description;
mod foreign;
mod function;
mod generic;
mod integers;
mod known;
mod launch;
pub mod meaning;
mod own;
mod ranges;
mod record;
mod reference;
mod regions;
mod results;
mod semantics;
mod structured;
mod table;
mod types;
mod typing;
mod unfinished;
mod verify;
mod words;

pub use description::Grammar;
pub use function::FunctionType;
pub use integers::{IntegerType, Width};
pub use known::{Arithmetic, Cast, Known};
pub use own::{check_own_name, known_name, pass_operands_through};
pub use ranges::{Declared, declared_range};
pub use record::counted;
pub use results::written_type;
pub use semantics::*;
pub use structured::*;
pub use table::{all as operations, find as description_of};
pub use types::*;
pub use typing::ValueTypes;
pub use unfinished::{Wanted, reads_past, wanted_operand};
pub use words::{TYPES, is_operation};

use super::syntax::{At, Kind, OpId, Tree};
use crate::report::Finding;
use cursor::{Mismatch, Read, require};
use record::Record;
use regions::Expectations;
use typing::Typing;

/// Reads the operations of one item, in the order of the text.
pub struct Reader<'a> {
    tree: &'a Tree,
    typing: Typing<'a>,
    expectations: Expectations<'a>,
    /// For each operation, whether its grammar accounts for all of its tokens.
    pub is_decoded: Vec<bool>,
}

impl<'a> Reader<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let is_decoded = vec![false; tree.ops.len()];
        Self { tree, typing: Typing::new(tree), expectations: Expectations::default(), is_decoded }
    }

    /// What the operation says, or what is wrong with it. Only MLIR's core dialects have flaws.
    pub fn read(&mut self, id: OpId) -> Result<Semantics, Finding> {
        let (tree, op) = (self.tree, self.tree.op(id));
        if op.grammar.is_none()
            && let Some(warning) = words::unknown_operation(tree, id)
        {
            return Err(warning);
        }
        let read = match op.grammar {
            Some(grammar) => self.decode(Record::new(tree, id, grammar)),
            None if tree.is_generic(id) => {
                foreign::check_generic(tree, id, &mut self.typing).map(|()| self.read_unchecked(id))
            }
            None if op.known == Known::Function && tree.op_name(id) == "func.func" => {
                foreign::check_parameters(tree, id).map(|()| Semantics::Opaque)
            }
            None => return Ok(self.read_unchecked(id)),
        };
        match read {
            Ok(semantics) => Ok(semantics),
            Err(_) if op.grammar.is_some() && !tree.is_core(id) => Ok(Semantics::Opaque),
            Err(Mismatch::Flaw(finding)) => Err(*finding),
            Err(Mismatch::Expected { what, at, is_certain }) => {
                let is_word = at < op.end && tree.kind(at) == Kind::Word;
                match is_word.then(|| words::unknown_keyword(tree, id, at)).flatten() {
                    Some(warning) => Err(warning),
                    None if is_certain || at >= op.end || !may_extend(tree, at) => {
                        Err(tree.expected(what, at, op.end))
                    }
                    None => Ok(Semantics::Opaque),
                }
            }
            Err(Mismatch::NotUnderstood) => Ok(Semantics::Opaque),
        }
    }

    /// A few operations name their region's arguments in a header of their own, and so have no grammar
    /// in their entry. They are read where they are well formed, and are opaque otherwise.
    fn read_unchecked(&mut self, id: OpId) -> Semantics {
        let tree = self.tree;
        let read = match (tree.op(id).known == Known::Transparent).then(|| tree.op_name(id)) {
            Some("gpu.launch") => launch::read(tree, id, &mut self.typing),
            Some("linalg.map") => self.decode(Record::new(tree, id, &table::MAP)),
            Some("linalg.reduce") => self.decode(Record::new(tree, id, &table::REDUCE)),
            _ => return Semantics::Opaque,
        };
        read.unwrap_or(Semantics::Opaque)
    }

    fn decode(&mut self, mut record: Record<'a>) -> Read<Semantics> {
        match record.is_generic() {
            true => generic::decode(&mut record, &mut self.typing)?,
            false => custom::decode(&mut record, &mut self.typing)?,
        }
        self.is_decoded[record.id as usize] = true;
        verify::verify(&mut record, &mut self.typing)?;
        require(record.is_modelled)?;
        let semantics = (record.grammar.meaning)(&record)?;
        self.expectations.check(&record, &semantics, &mut self.typing)?;
        self.expectations.note(&record);
        Ok(semantics)
    }

    /// The types of the values, and a warning for each type that MLIR does not have.
    pub fn finish(self) -> (ValueTypes, Vec<Finding>) {
        let (tree, Typing { values, mut unparsed, .. }) = (self.tree, self.typing);
        unparsed.sort_unstable_by_key(|stated| stated.at);
        unparsed.dedup_by_key(|stated| stated.at);
        // The `llvm` dialect has words of its own for types.
        let is_checked = |id: OpId| tree.is_core(id) && !tree.op_name(id).starts_with("llvm.");
        let checked = unparsed.iter().filter(|it| tree.op_at(it.at).is_some_and(is_checked));
        (values, checked.filter_map(|it| words::unknown_type(tree, it.at, &it.ty)).collect())
    }
}

/// Grammars differ between releases, which add keywords and attributes. Whether one could begin here.
fn may_extend(tree: &Tree, at: At) -> bool {
    match tree.kind(at) {
        Kind::Word => !words::is_type(tree.word(at)),
        kind => matches!(kind, Kind::String | Kind::Attribute | Kind::Open(b'<' | b'{')),
    }
}
