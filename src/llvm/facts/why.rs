//! Where a fact comes from, and how it is told.

use std::sync::Arc;

use super::describe::{number_text, summary};
use super::guards::{Claim, GuardId};
use super::objects::{Identity, Object};
use super::ranges::{DeadEdge, PropagatedRange, ends};
use super::{Facts, Invariant};
use crate::compare;
use crate::llvm::ir::{BlockId, Function, Intrinsic, Opcode, ValueId, WrappedRange};
use crate::llvm::view::View;
use crate::prove::bits::{Pred, Sign};
use crate::report::{Place, Prose, Reason, prose};

/// The cases of a switch that a reason lists.
const MOST_LISTED: usize = 6;

/// The evidence for a premise.
#[derive(Clone)]
pub enum Why {
    /// With the edge on whose way it holds, unless it always does.
    Guard(GuardId, Option<(BlockId, BlockId)>),
    DeadEdge(DeadEdge),
    Promise(ValueId, Promise),
    Range(Box<PropagatedRange>),
    /// The function's `vscale_range`.
    VScale(u32, u32),
    NotNull(Object),
    Aligned(Object),
    Size(Object),
    Disjoint(Object, Object),
    /// The contents of a constant global.
    Table(Arc<str>),
    /// A load reads what a store wrote, or what another load read.
    Stored(ValueId, ValueId),
    Invariant(Invariant),
    /// What scalar evolution derives for a loop's phi. It has the fuller explanation.
    Recurrence(ValueId, RecurrenceFact),
    /// The caller asks only about runs in which this value is not poison.
    NotPoison(ValueId),
    /// The supposition of the facts.
    Supposed,
}

/// Why an invariant holds of a recurrence.
#[derive(Clone, Copy)]
pub enum RecurrenceFact {
    /// It follows from the start and the step alone.
    Steps,
    Monotonic {
        sign: Sign,
        is_up: bool,
    },
    /// It follows from the count of the exit at this index.
    Travel(usize),
    /// It is the test of the exit at this index, which a guard has passed too.
    Kept(usize),
    /// The phi moves by at most a constant on each iteration that the exit at this index allows.
    Tallied(usize),
    /// The loop has ended, after a known count.
    Final,
}

/// An attribute or metadata without which a value would be poison.
#[derive(Clone, Copy)]
pub enum Promise {
    Range(WrappedRange),
    RangeMetadata,
    NonNull,
    Dereferenceable,
    Align(u64),
}

impl Why {
    pub fn reason(&self, facts: &Facts<'_>) -> Reason {
        let function = facts.view.function;
        let at = |value, text| Reason::at(function.definition_span(value), text);
        match self {
            Self::Guard(id, edge) => guard(facts, *id, *edge),
            Self::DeadEdge(edge) => {
                let (from, to) = **edge;
                let names = [from, to].map(|block| function.block_name(block));
                at(
                    function.terminator(from),
                    prose!("`{}` never leads to `{}`", names[0], names[1]),
                )
            }
            Self::Promise(value, promise) => at(*value, promise.text(facts, *value)),
            Self::Range(range) => {
                let text = summary(&facts.view.name_at(range.value, range.at), &range.bounds);
                at(range.value, if range.is_local { text.then(prose!(" here")) } else { text })
            }
            Self::VScale(least, most) => Reason {
                place: Place::Definition(crate::llvm::ir::name::canonical(facts.view.name).into()),
                text: match (least, most) {
                    (0, _) => prose!("`vscale` is positive"),
                    _ => prose!("the function has `vscale_range({}, {})`", least, most),
                },
            },
            Self::NotNull(object) => about(function, object, |name| {
                prose!("`{}` points at an object, so it is not null", name)
            }),
            Self::Aligned(object) => about(function, object, |name| {
                prose!("`{}` is aligned to {} bytes", name, object.align)
            }),
            Self::Size(object) => about(function, object, |name| {
                prose!(
                    "the {} bytes at `{}` do not wrap around the address space",
                    object.bytes,
                    name
                )
            }),
            Self::Disjoint(first, second) => about(function, second, |name| {
                prose!("`{}` and `{}` are distinct objects", object_name(function, first), name)
            }),
            Self::Table(name) => Reason {
                place: Place::Definition(name.clone()),
                text: prose!("`{}` is constant", name),
            },
            Self::Stored(load, earlier) => {
                let name = function.name(*load);
                let text = match (function[*earlier].opcode, function.operands(*earlier)) {
                    (Opcode::Store, &[value, _]) => {
                        prose!(
                            "`{}` reads the `{}` that was stored",
                            name,
                            facts.view.name_at(value, *earlier)
                        )
                    }
                    _ => prose!("`{}` reads the same as `{}`", name, function.name(*earlier)),
                };
                at(*earlier, text.then(prose!(", and nothing changes it in between")))
            }
            Self::Invariant(invariant) => at(invariant.phi(), invariant_text(facts, *invariant)),
            Self::Supposed => Reason::at(function.header, prose!("by supposition")),
            Self::Recurrence(phi, _) => {
                at(*phi, prose!("`{}` is a recurrence", facts.view.name_in_own_block(*phi)))
            }
            Self::NotPoison(value) => {
                at(*value, prose!("`{}` is not poison", facts.view.name_in_own_block(*value)))
            }
        }
    }
}

fn invariant_text(facts: &Facts<'_>, invariant: Invariant) -> Prose {
    let (function, phi) = (facts.view.function, invariant.phi());
    let (block, name) = (function[phi].block, function.block_name(function[phi].block));
    let claim = match invariant.formula(facts.view) {
        Some(formula) => prose!("`{}`", formula),
        None => prose!("`{}` is not poison", facts.view.name_in_own_block(phi)),
    };
    claim.then(match facts.view.flow.loops.with_header(block) {
        Some(_) => prose!(" on entry to `{}`, and each iteration keeps it so", name),
        None => prose!(" on every way into `{}`", name),
    })
}

impl Promise {
    fn text(self, facts: &Facts<'_>, value: ValueId) -> Prose {
        let name = facts.view.function.name(value);
        match self {
            Self::Range(range) => {
                prose!("`{} in {}`, by its `range` attribute", name, wrapped_text(&range))
            }
            Self::RangeMetadata => {
                let ranges = facts.view.range_metadata(value).iter();
                let ranges = Prose::join(ranges.map(|it| prose!("`{}`", wrapped_text(it))), " or ");
                prose!("`{}` is in ", name).then(ranges).then(prose!(", by its `!range`"))
            }
            Self::NonNull => prose!("`{}` is `nonnull`", name),
            Self::Dereferenceable => prose!("`{}` is `dereferenceable`, so it is not null", name),
            Self::Align(bytes) => prose!("`{}` has `align {}`", name, bytes),
        }
    }
}

fn wrapped_text(range: &WrappedRange) -> String {
    let (first, last) = ends(range);
    let sign = if last.less(Sign::Unsigned, first) { Sign::Signed } else { Sign::Unsigned };
    format!("[{}, {}]", number_text(first, sign), number_text(last, sign))
}

fn object_name(function: &Function, object: &Object) -> String {
    match &object.identity {
        Identity::Local(value) => function.name(*value).into_owned(),
        Identity::Global(name) => name.to_string(),
    }
}

fn about(function: &Function, object: &Object, text: impl Fn(String) -> Prose) -> Reason {
    let place = match &object.identity {
        Identity::Local(value) => Place::Span(function.definition_span(*value)),
        Identity::Global(name) => Place::Definition(name.clone()),
    };
    Reason { place, text: text(object_name(function, object)) }
}

/// Such as `%a <s %b`, in the names that the two have at `at`.
pub fn relation(view: &View<'_>, pred: Pred, sides: [ValueId; 2], at: ValueId) -> String {
    let [left, right] = sides.map(|side| view.name_at(side, at));
    format!("{left} {} {right}", compare::relation(pred))
}

fn guard(facts: &Facts<'_>, id: GuardId, edge: Option<(BlockId, BlockId)>) -> Reason {
    let (function, guard) = (facts.view.function, &facts.guards()[id]);
    let source = &function[guard.source];
    let cause = match (source.opcode, guard.target) {
        (opcode, Some(target)) => {
            let word = if opcode == Opcode::Br { "branch" } else { "switch" };
            prose!(", by the {} to `{}`", word, function.block_name(target))
        }
        _ if matches!(source.intrinsic(), Some(Intrinsic::Assume | Intrinsic::Guard)) => {
            prose!(", by `{}`", function.callee(guard.source).unwrap_or_default())
        }
        (opcode, None) => prose!(", or the `{}` before would be undefined", opcode.word()),
    };
    let way = match edge {
        Some((from, _)) if from != source.block && Some(from) != guard.target => {
            prose!("coming from `{}`: ", function.block_name(from))
        }
        Some(_) => prose!("on one path: "),
        None => Prose::default(),
    };
    Reason::at(
        source.body,
        way.then(claim_text(facts.view, &guard.claim, guard.source)).then(cause),
    )
}

fn claim_text(view: &View<'_>, claim: &Claim, source: ValueId) -> Prose {
    let (function, value) = (view.function, claim.value());
    let name = view.name_at(value, source);
    let list = |cases: &[ValueId]| {
        let listed = cases.iter().take(MOST_LISTED).map(|&case| function.name(case));
        let rest = (cases.len() > MOST_LISTED).then(|| "...".into());
        listed.chain(rest).collect::<Vec<_>>().join(", ")
    };
    match claim {
        Claim::Is(_, truth) => match (
            function.instruction(value).and_then(|it| it.predicate()),
            function.operands(value),
        ) {
            (Some(pred), &[left, right]) => {
                prose!(
                    "`{}`",
                    relation(
                        view,
                        if *truth { pred } else { pred.inverse() },
                        [left, right],
                        value
                    )
                )
            }
            _ => prose!("`{}` is {}", name, truth),
        },
        Claim::OneOf(_, cases) if cases.len() == 1 => prose!("`{} == {}`", name, list(cases)),
        Claim::OneOf(_, cases) => prose!("`{}` is one of `{}`", name, list(cases)),
        Claim::NoneOf(_, cases) if cases.len() == 1 => prose!("`{} != {}`", name, list(cases)),
        Claim::NoneOf(_, cases) => prose!("`{}` is none of `{}`", name, list(cases)),
        Claim::Aligned(_, bytes) => prose!("`{}` is aligned to {} bytes", name, bytes),
        Claim::NonZero(_) if function.ty(value).width().is_some() => prose!("`{} != 0`", name),
        Claim::NonZero(_) => prose!("`{} != null`", name),
        Claim::NotPoison(_) => prose!("`{}` is not poison", name),
    }
}
