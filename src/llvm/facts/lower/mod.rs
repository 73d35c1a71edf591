//! The meaning of values as terms.
//!
//! # Model
//!
//! A lowering is about one moment: an instruction, the *place*, is about to run. It *opens* a bounded
//! cone of values, each of which becomes an operator on its operands' terms. Every other value is a
//! *leaf*, and becomes a variable. A term is one lane of an integer, or the address of a pointer, and
//! on each input it is a number, poison or undefined behaviour. Variables are numbered by first use,
//! so equal code gives equal terms.
//!
//! # Why it is sound
//!
//! For every run that reaches the place, some input gives each term the value that it has in that
//! run. So what holds on all inputs holds in all runs. The converse is false, and a counterexample
//! may be one that no run produces.
//!
//! - Whatever is not modelled, or lies past a cap, is a leaf. That only allows more inputs.
//! - A leaf may be poison, unless that would have been undefined behaviour before the place.
//! - The phi of a loop's header is a leaf, so all terms speak of one iteration.
//! - Any other phi is a `branch`, which runs only the arm that was taken. A division on another path
//!   therefore says nothing.
//! - Each use of the constant `undef` is a variable of its own. A named value that may be `undef` is
//!   one variable, which is why a rewrite that repeats one needs a second proof.
//! - Converting between an integer and a non-integral pointer gives a leaf.
//!
//! [`Purpose`] says whether a term must also be poison wherever its value may be.

mod constant;
mod instruction;
mod join;
mod load;
mod pointer;
mod promises;
mod replacement;
mod vector;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

pub(super) use pointer::end;
pub use pointer::is_aligned;
pub(super) use promises::{Promises, is_between, is_within};
pub use promises::{promises, promises_of_attributes};

use super::guards::Join;
use super::objects::Object;
use super::operator::inputs;
use super::{Facts, Why};
use crate::llvm::ir::{BlockId, Constant, Function, Opcode, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Flags, Term, Var};

/// The instructions of a cone that `value` opens.
const CONE: usize = 24;

/// Past this many, no more values are opened in one question.
const OPENED: Cap = Cap::new(256, "instructions that are opened in one question");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// A scalar; or one lane of each vector, the same in all and no matter which.
    Any,
    At(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To learn what a value can be. A term may be a number where its value is poison.
    Decide,
    /// To put one value in the place of another. A term can be poison wherever its value can, and a
    /// phi is a choice by the branch's own condition where it can be.
    Rewrite,
    /// To follow one run. The caller binds the operands, and keeps pointers within their objects.
    Execute,
}

/// Flags of one instruction that are read as if they were not written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ignored {
    pub value: ValueId,
    /// A `getelementptr` loses all of its flags, whatever this is. If this is empty, a call loses
    /// the promises on its result.
    pub flags: Flags,
}

/// A value that is not looked into.
pub(super) struct Leaf {
    pub value: ValueId,
    pub term: Term,
    pub promises: Promises,
}

/// What a variable stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It need not be available at the place: it may be computed on one way to a phi.
    Value(ValueId, Lane),
    /// The address of a global, by its name.
    Global(Arc<str>),
    /// One use of `undef`.
    Undef,
    /// Something that no value holds, such as the edge that was taken.
    Hidden,
}

pub struct Lowering<'f, 'a> {
    pub facts: &'f Facts<'a>,
    pub(super) function: &'a Function,
    pub(super) at: ValueId,
    /// The edge that `at` is known to take.
    pub(super) target: Option<BlockId>,
    purpose: Purpose,
    opened: FxHashSet<ValueId>,
    terms: FxHashMap<(ValueId, Lane), Term>,
    /// The keys of `terms`, each after its operands.
    pub(super) lowered: Vec<(ValueId, Lane)>,
    origins: Vec<Origin>,
    constants: Vec<(Constant, Term)>,
    pub(super) objects: Vec<(Object, Term)>,
    /// For each join, the conditions that choose among its sources.
    pub(super) selectors: Vec<(Join, SmallVec<[Term; 1]>)>,
    pub(super) vscale: Option<Term>,
    has_distinct_lanes: bool,
    hides_poison: bool,
    pub(super) leaves: Vec<Leaf>,
    /// Why each load that has a term is known.
    pub(super) known_loads: Vec<Why>,
    ignored: Option<Ignored>,
}

impl<'f, 'a> Lowering<'f, 'a> {
    pub(super) fn new(facts: &'f Facts<'a>, at: ValueId, purpose: Purpose) -> Self {
        Self {
            facts,
            function: facts.view.function,
            at,
            target: None,
            purpose,
            opened: FxHashSet::default(),
            terms: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            lowered: Vec::with_capacity(14),
            origins: Vec::new(),
            constants: Vec::new(),
            objects: Vec::new(),
            selectors: Vec::new(),
            vscale: None,
            has_distinct_lanes: false,
            hides_poison: false,
            leaves: Vec::new(),
            known_loads: Vec::new(),
            ignored: None,
        }
    }

    /// Moves the place from a terminator onto its edge to `target`.
    pub fn on_edge_to(mut self, target: BlockId) -> Self {
        self.target = Some(target);
        self
    }

    pub fn ignoring(mut self, ignored: Option<Ignored>) -> Self {
        self.ignored = ignored;
        self
    }

    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// The instruction that is about to run.
    pub fn place(&self) -> ValueId {
        self.at
    }

    /// Whether the place is just before this instruction, and so not on one of its edges.
    pub fn is_at(&self, instruction: ValueId) -> bool {
        self.at == instruction && self.target.is_none()
    }

    /// Opens a cone of the usual size, and gives the term of any one lane.
    pub fn value(&mut self, value: ValueId) -> Option<Term> {
        self.open(value, CONE, |_| true);
        self.term(value, Lane::Any)
    }

    /// Opens up to `limit` more instructions that `allows` lets through, the nearest to `root` first.
    /// A value that already has a term keeps it.
    pub fn open(&mut self, root: ValueId, limit: usize, allows: impl Fn(ValueId) -> bool) {
        let limit = self.opened.len() + limit;
        let limit = if limit < OPENED.most() {
            Cap::new(limit, "instructions in the cones of a question")
        } else {
            OPENED
        };
        let mut queue: SmallVec<[ValueId; 32]> = smallvec![root];
        let mut next = 0;
        while let Some(&value) = queue.get(next) {
            next += 1;
            let Some(instruction) = self.function.instruction(value) else { continue };
            if self.opened.contains(&value) || self.has(value) || !allows(value) {
                continue;
            }
            if !limit.admits(self.opened.len() + 1) {
                return;
            }
            let before = queue.len();
            // What decided another compare is told at its own line.
            if instruction.opcode != Opcode::ICmp || value == self.at || !self.is_decided(value) {
                queue.extend(self.inputs(value));
            }
            if queue.len() > before {
                self.opened.insert(value);
            }
        }
    }

    /// The term of an integer, or the address of a pointer. `None` for other types, and for those too wide.
    pub fn term(&mut self, value: ValueId, lane: Lane) -> Option<Term> {
        let ty = self.function.ty(value);
        let lane = if ty.vector().is_some() { lane } else { Lane::Any };
        if let Some(term) = self.terms.get(&(value, lane)) {
            return Some(term.clone());
        }
        let width = self.facts.width(ty)?;
        let term = match self.function.constant(value) {
            Some(constant) if super::undef::has_undef(constant) => {
                return self.constant(constant, lane);
            }
            Some(constant) => self.constant(constant, lane)?,
            None => {
                self.computed(value, lane, width).unwrap_or_else(|| self.leaf(value, lane, width))
            }
        };
        self.terms.insert((value, lane), term.clone());
        self.lowered.push((value, lane));
        Some(term)
    }

    /// The lanes that tell all about an opened value: one, for a scalar and where all lanes are
    /// computed alike. `None` if the lanes differ and are too many.
    pub fn lanes(&self, value: ValueId) -> Option<Vec<Lane>> {
        let Some(vector) = self.function.ty(value).vector() else { return Some(vec![Lane::Any]) };
        let mut trial = Self::new(self.facts, self.at, self.purpose);
        trial.opened.clone_from(&self.opened);
        trial.term(value, Lane::Any)?;
        if !trial.has_distinct_lanes || vector.is_scalable {
            return Some(vec![Lane::Any]);
        }
        vector::LANES
            .admits(vector.lanes as usize)
            .then(|| (0..vector.lanes).map(Lane::At).collect())
    }

    /// Every value that has a term, each after its operands. A constant that holds `undef` has a
    /// new one at each use, and is not listed.
    pub fn lowered(&self) -> impl Iterator<Item = (ValueId, Lane, &Term)> {
        self.lowered.iter().map(|key| (key.0, key.1, &self.terms[key]))
    }

    pub fn origin(&self, var: Var) -> &Origin {
        &self.origins[var.number as usize]
    }

    /// A new variable that stands for no value, and is never poison.
    pub fn fresh(&mut self, width: u32) -> Term {
        self.variable(Origin::Hidden, width, false)
    }

    /// Whether the variable may be another number at each use.
    pub fn may_be_undef(&self, var: Var) -> bool {
        match self.origin(var) {
            Origin::Value(value, _) => self.facts.may_be_undef(*value),
            Origin::Undef => true,
            Origin::Global(_) | Origin::Hidden => false,
        }
    }

    /// Whether the variable is one use of the constant `undef` itself. One that may be poison
    /// stands for something unknown, of which only a part may be `undef`.
    pub fn is_undef_constant(&self, var: Var) -> bool {
        !var.may_be_poison && self.origins.get(var.number as usize) == Some(&Origin::Undef)
    }

    /// The values that the term of `value` is built on. Empty unless it is opened.
    pub fn opened_inputs(&self, value: ValueId) -> SmallVec<[ValueId; 4]> {
        if self.opened.contains(&value) { self.inputs(value) } else { SmallVec::new() }
    }

    /// Gives an operand the term that it has in a run.
    pub fn bind(&mut self, value: ValueId, lane: Lane, term: Term) {
        assert_eq!(self.purpose, Purpose::Execute, "a proof takes no term on trust");
        self.terms.insert((value, lane), term);
    }

    /// Whether some term so far is a number where its value may be poison.
    pub fn hides_poison(&self) -> bool {
        self.hides_poison
    }

    /// Whether every term so far is exactly its value, in terms of those that were bound.
    pub fn is_exact(&self) -> bool {
        self.origins.is_empty()
    }

    fn inputs(&self, value: ValueId) -> SmallVec<[ValueId; 4]> {
        match self.function.opcode(value) {
            Some(Opcode::Phi) => self.phi_inputs(value),
            Some(Opcode::Load) => self.load_inputs(value),
            _ => inputs(self.function, value).into(),
        }
    }

    fn leaf(&mut self, value: ValueId, lane: Lane, width: u32) -> Term {
        let (facts, opcode) = (self.facts, self.function.opcode(value));
        // A value on some other path may break its promises without harm.
        let is_defined = matches!(opcode, Some(Opcode::Freeze | Opcode::Alloca))
            || facts.is_noundef(value) && facts.view.is_available(value, self.at);
        let term = self.variable(Origin::Value(value, lane), width, !is_defined);
        self.objects.extend(facts.local_object(value).map(|object| (object, term.clone())));
        self.leaves.push(Leaf {
            value,
            term: term.clone(),
            promises: promises(facts, value, &term),
        });
        term
    }

    /// `term`, or poison where it breaks a promise that is made of `value`.
    fn with_promises(&self, value: ValueId, term: Term) -> Term {
        if self.ignored_flags(value) == Some(Flags::NONE) {
            return term;
        }
        let promises = promises(self.facts, value, &term);
        promises.iter().fold(term, |term, promise| term.poison_unless(&promise.0))
    }

    fn ignored_flags(&self, value: ValueId) -> Option<Flags> {
        Some(self.ignored.filter(|ignored| ignored.value == value)?.flags)
    }

    fn variable(&mut self, origin: Origin, width: u32, may_be_poison: bool) -> Term {
        self.origins.push(origin);
        Term::variable(Var { number: self.origins.len() as u32 - 1, width, may_be_poison })
    }

    pub(super) fn has(&self, value: ValueId) -> bool {
        self.terms.contains_key(&(value, Lane::Any))
    }

    fn is_decided(&self, value: ValueId) -> bool {
        self.purpose == Purpose::Decide && self.facts.result(value).is_some()
    }
}
