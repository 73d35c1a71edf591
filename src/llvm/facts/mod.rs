//! What a function's values mean, as the prover's terms, and what is known of them at each place.
//!
//! A [`Lowering`] gives terms to some values at one place. A [`Question`] adds the premises that
//! each [`PremiseProvider`] has on those values, and puts it all to the query service.

mod describe;
mod flags;
mod guards;
mod hover;
mod invariant;
mod lower;
mod memory;
mod objects;
mod operator;
mod premise;
mod providers;
mod question;
mod ranges;
mod undef;
mod why;
mod window;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

pub use describe::number_text;
pub use flags::{FlagUse, can_make_poison, flag_uses};
pub use guards::{Claim, tested};
pub use hover::{conditions_on_entry, hover};
pub use invariant::Invariant;
pub use lower::{
    Ignored, Lane, Lowering, Origin, Purpose, is_aligned, promises, promises_of_attributes,
};
pub use operator::{
    Operator, checked_operator, inputs, is_compare, of_intrinsic, of_opcode, operand_count,
};
pub use premise::{Premise, PremiseProvider};
pub use providers::{Interval, OperandRanges, Reach, Supposition};
pub use question::{Conclusion, Question};
pub use ranges::DeadBlock;
pub use why::{RecurrenceFact, Why, relation};

use super::ir::{BlockId, Type, ValueId};
use super::view::{Subject, View};
use crate::prove::bits::{Bounds, MAX_WIDTH};
use crate::query::Queries;
use guards::Guards;
use memory::Memory;
use objects::StackUse;
use ranges::Ranges;
use window::Window;

pub struct Facts<'a> {
    pub view: &'a View<'a>,
    window: Window,
    /// Compares that are taken to have these results.
    settled: FxHashMap<ValueId, bool>,
    /// With one, nothing that follows is true of the function as it is.
    pub supposition: Option<Supposition>,
    guards: OnceCell<Guards>,
    ranges: OnceCell<Ranges>,
    undef: RefCell<FxHashMap<ValueId, bool>>,
    null_is_valid: OnceCell<bool>,
    stack: StackUse,
    memory: Memory,
}

impl<'a> Facts<'a> {
    /// Does no work until something is asked.
    pub fn new(view: &'a View<'a>) -> Self {
        Self::of(view, Window::WHOLE, FxHashMap::default())
    }

    /// For questions about one place: in a huge function, only its neighbourhood is looked at.
    pub fn around(view: &'a View<'a>, subject: Subject) -> Self {
        let window = match subject {
            Subject::Value { value, at } => Window::around(at, Some(value)),
            Subject::Block(block) => Window::around(view.function.terminator(block), None),
        };
        Self::of(view, window, FxHashMap::default())
    }

    /// The facts that follow once these compares are replaced by their results.
    pub fn with_settled(&self, settled: FxHashMap<ValueId, bool>) -> Self {
        Self { supposition: self.supposition, ..Self::of(self.view, self.window, settled) }
    }

    pub fn supposing(&self, supposition: Supposition) -> Self {
        let facts = Self::of(self.view, self.window, self.settled.clone());
        Self { supposition: Some(supposition), ..facts }
    }

    fn of(view: &'a View<'a>, window: Window, settled: FxHashMap<ValueId, bool>) -> Self {
        Self {
            view,
            window,
            settled,
            supposition: None,
            guards: OnceCell::new(),
            ranges: OnceCell::new(),
            undef: RefCell::default(),
            null_is_valid: OnceCell::new(),
            stack: StackUse::default(),
            memory: Memory::default(),
        }
    }

    pub fn queries(&self) -> &'a Queries<'a> {
        self.view.module.context.queries()
    }

    /// Begins a lowering for the moment when instruction `at`, in a reachable block, is about to run.
    pub fn at(&self, at: ValueId, purpose: Purpose) -> Lowering<'_, 'a> {
        Lowering::new(self, at, purpose)
    }

    /// What propagation knows of a scalar integer at `at`, where it is not poison. It asks no prover.
    pub fn bounds(&self, value: ValueId, at: ValueId) -> Option<Bounds> {
        self.ranges().at(self, value, at)
    }

    /// The result of a scalar compare, if ranges or the settled compares give it.
    pub fn result(&self, compare: ValueId) -> Option<bool> {
        Some(self.ranges().of(compare)?.as_constant()?.is_one())
    }

    /// False if every way to the block takes a branch that is never taken.
    pub fn is_live(&self, block: BlockId) -> bool {
        self.view.flow.is_reachable(block) && self.ranges().is_live(block)
    }

    pub fn is_edge_live(&self, from: BlockId, to: BlockId) -> bool {
        self.view.flow.is_reachable(from) && self.ranges().is_edge_live(from, to)
    }

    /// What holds once an instruction has run, with that instruction. Branches are left out.
    pub fn claims(&self) -> impl Iterator<Item = (ValueId, &Claim)> {
        self.guards().iter().filter(|it| it.target.is_none()).map(|it| (it.source, &it.claim))
    }

    /// Whether it is the address of an `alloca`, or of an argument that is known to be an object.
    pub fn is_object(&self, value: ValueId) -> bool {
        self.local_object(value).is_some()
    }

    /// The bits in a term for one lane of this type, if it has terms.
    pub fn width(&self, ty: &Type) -> Option<u32> {
        let width = ty.scalar().width().or_else(|| Some(self.view.module.pointer(ty)?.width))?;
        (1..=MAX_WIDTH).contains(&width).then_some(width)
    }

    /// Whether an object may lie at address zero, for a pointer of this type.
    fn null_is_valid(&self, ty: &Type) -> bool {
        let is_allowed = || self.view.module.may_allow_null(&self.view.signature.attributes);
        ty.scalar().address_space() != Some(0) || *self.null_is_valid.get_or_init(is_allowed)
    }

    fn guards(&self) -> &Guards {
        self.guards.get_or_init(|| Guards::new(self))
    }

    fn ranges(&self) -> &Ranges {
        self.ranges.get_or_init(|| Ranges::new(self))
    }
}
