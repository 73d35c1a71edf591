//! Functions of which nothing is known: each depends only on an event and on a place.
//!
//! Two looks at one give the same value where their events and places are equal. To leave out some of
//! those cases is sound, since it only forgets that two values are the same.

use super::Symbolic;
use crate::llvm::ir::Type;
use crate::llvm::refine::choices::Input;
use crate::llvm::refine::value::{self, Scalar, Value};
use crate::llvm::refine::world::Insight;
use crate::llvm::refine::{Role, terms};
use crate::prove::bits::{Pred, Term};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// What a load of this type reads.
    Value(Type),
    Byte,
    /// Whether a call that may write a byte has done so.
    IsWritten,
    IsLive,
    /// What an address gives access to.
    Provenance,
}

pub struct Read {
    role: Role,
    after: Term,
    pub place: Scalar,
    /// Its value is that of the first case whose condition holds. The last case is its own.
    cases: Vec<(Term, Vec<Input>)>,
}

/// The condition that two pointers have one address.
pub fn same_address(a: &Scalar, b: &Scalar) -> Term {
    terms::test_number(Pred::Eq, &a.distance_from(b), 0)
}

impl Symbolic<'_> {
    /// The condition that two pointers are based on one object, and have one address.
    pub(super) fn same_place(&self, a: &Scalar, b: &Scalar) -> Term {
        let same_object =
            self.same_objects([&a.object(), &b.object()], [super::state::Locals::ALL; 2]);
        match terms::truth(&same_object) {
            Some(false) => same_object,
            _ => terms::and(&same_object, &same_address(a, b)),
        }
    }

    /// One use by `role` of the function's value. `fresh` makes a value of which nothing is known.
    pub(super) fn read(
        &mut self,
        role: Role,
        subject: Subject,
        (after, place): (&Term, &Scalar),
        fresh: impl FnOnce(&mut Self) -> Vec<Input>,
    ) -> Value {
        let cases = match self.earlier_reads(role, &subject, after, place) {
            Ok(same) => same,
            Err(mut cases) => {
                cases.push((Term::bool(true), fresh(self)));
                let read =
                    Read { role, after: after.clone(), place: place.clone(), cases: cases.clone() };
                self.reads.entry(subject).or_default().push(read);
                cases
            }
        };
        let sampled = |(is_it, inputs): (Term, Vec<Input>)| {
            (is_it, inputs.iter().map(|input| self.choices.sample(role, input)).collect())
        };
        value::merge(cases.into_iter().map(sampled).collect())
    }

    /// The cases of a read that is surely the same, or else a case for each read that may be.
    #[expect(clippy::type_complexity)]
    fn earlier_reads(
        &self,
        role: Role,
        subject: &Subject,
        after: &Term,
        place: &Scalar,
    ) -> Result<Vec<(Term, Vec<Input>)>, Vec<(Term, Vec<Input>)>> {
        let mut open = Vec::new();
        for read in self.reads.get(subject).into_iter().flatten() {
            let is_then = terms::equal(&read.after, after);
            if terms::truth(&is_then) != Some(false) {
                let is_it = terms::and(&is_then, &self.same_place(&read.place, place));
                match terms::truth(&is_it) {
                    Some(false) => {}
                    Some(true) => return Ok(read.cases.clone()),
                    None => open.push((is_it, read)),
                }
            }
        }
        let is_whole = self.insight == Insight::Accesses;
        let is_sure = |(is_it, read): &&(Term, &Read)| {
            is_whole
                && read.place.object() == place.object()
                && self.is_evident(&Term::bool(true), is_it)
        };
        if let Some((_, read)) = open.iter().find(is_sure) {
            return Ok(read.cases.clone());
        }
        // A large function has many reads, and what matters is which of the source's the target makes.
        open.retain(|(_, read)| !is_whole || role == Role::Target && read.role == Role::Source);
        Err(open
            .into_iter()
            .filter_map(|(is_it, read)| Some((is_it, read.cases.last()?.1.clone())))
            .collect())
    }

    /// The value of a function that gives a condition.
    pub(super) fn read_condition(&mut self, subject: Subject, at: (&Term, &Scalar)) -> Term {
        let fresh = |world: &mut Self| {
            vec![Input { scalar: world.choices.variable(1, false).into(), is_undef: None }]
        };
        self.read(self.role, subject, at, fresh).remove(0).bits
    }
}
