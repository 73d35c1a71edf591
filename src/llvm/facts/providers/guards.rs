//! Premises from guards: the search for the few that bear on a question.

use smallvec::SmallVec;

use crate::llvm::facts::guards::{Claim, GuardId, Guards, Join, Route};
use crate::llvm::facts::lower::is_aligned;
use crate::llvm::facts::{Lane, Lowering, Premise, PremiseProvider, Why};
use crate::llvm::ir::{BlockId, Intrinsic, Opcode, ValueId};
use crate::llvm::view::View;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Pred, Term};

/// A chain of simple relations may be long, while guards with large cones must be few.
const GUARDS: Cap = Cap::new(16, "guards in one question");
const GUARDS_IF_LARGE: Cap = Cap::new(5, "guards in a large question");
/// A question with this many values is large.
const LARGE: usize = 36;
const GUARDS_ON_A_VALUE: Cap = Cap::new(8, "guards on one value");
const SCANNED_ON_A_VALUE: Cap = Cap::new(32, "guards that are scanned for one value");
const SELECTIVE_JOINS: Cap = Cap::new(2, "joins above a place whose guards are used");
/// The instructions of a guard's cone that are opened.
const GUARD_CONE: usize = 8;
/// The instructions after the place that are searched for an assumption.
const LOOK_AHEAD: usize = 16;
/// The dominators of the place that are searched for joins.
const DOMINATORS: Cap = Cap::new(8, "dominators that are searched for joins");

/// Which guards a question wants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Only those on values that have been lowered already.
    Direct,
    /// Also those on the values that a guard brings in, and those on the ways into joins.
    Transitive,
    /// Like `Transitive`, and no fewer however large the question is.
    Thorough,
}

/// The guards that hold at the place, the nearest first.
pub struct GuardPremises(pub Reach);

/// A guard that holds if its route is taken; always, if that is empty.
type Candidate = (Route, GuardId);

struct Search<'l, 'f, 'a> {
    lowering: &'l mut Lowering<'f, 'a>,
    view: &'a View<'a>,
    guards: &'f Guards,
    reach: Reach,
    /// The block of the place.
    block: BlockId,
    taken: SmallVec<[Candidate; 4]>,
    premises: Vec<Premise>,
    /// Each is taken once it shares a value with the question.
    waiting: Vec<Candidate>,
    /// How far the lowering's values and joins have been gone through.
    values_done: usize,
    joins_done: usize,
}

impl PremiseProvider for GuardPremises {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        let mut search = Search::new(lowering, self.0);
        if self.0 == Reach::Direct {
            search.take_direct();
            return search.premises;
        }
        let mut joins = search.selective_joins();
        loop {
            let before = search.taken.len();
            search.take_direct();
            search.follow_joins(&mut joins);
            search.take_waiting();
            if search.taken.len() == before && search.values_done == search.lowering.lowered.len() {
                return search.premises;
            }
        }
    }
}

impl<'l, 'f, 'a> Search<'l, 'f, 'a> {
    fn new(lowering: &'l mut Lowering<'f, 'a>, reach: Reach) -> Self {
        let (view, guards) = (lowering.facts.view, lowering.facts.guards());
        let block = view.function[lowering.at].block;
        let on_edge = lowering.target.into_iter().flat_map(|to| guards.leaving(block, Some(to)));
        let certain = on_edge.chain(assumed_ahead(view, guards, lowering.at));
        let waiting = certain.map(|id| (Route::new(), id)).collect();
        let (taken, premises) = (SmallVec::new(), Vec::new());
        Self {
            lowering,
            view,
            guards,
            reach,
            block,
            taken,
            premises,
            waiting,
            values_done: 0,
            joins_done: 0,
        }
    }

    /// Takes the guards on the values that are lowered by now.
    fn take_direct(&mut self) {
        let (guards, view, count) = (self.guards, self.view, self.lowering.lowered.len());
        self.take_waiting();
        for index in std::mem::replace(&mut self.values_done, count)..count {
            let value = self.lowering.lowered[index].0;
            if view.function.constant(value).is_some() || self.is_full() {
                continue;
            }
            // Many accesses of one pointer all say the same.
            let mut has_unstated = false;
            let is_news = |&id: &GuardId| {
                guards[id].claim.is_stated() || !std::mem::replace(&mut has_unstated, true)
            };
            let found = SCANNED_ON_A_VALUE.take(guards.on(view, value, self.lowering.at));
            for id in GUARDS_ON_A_VALUE.take(found.filter(is_news)) {
                self.take((Route::new(), id));
            }
        }
    }

    fn take_waiting(&mut self) {
        while let Some(index) = self.waiting.iter().position(|it| self.is_connected(it.1)) {
            let candidate = self.waiting.remove(index);
            self.take(candidate);
        }
    }

    /// A join counts once one of its phis is in the question, or every way into it says something.
    /// `unused` are the joins above the place that do not count yet, with the guards on their routes.
    fn follow_joins(&mut self, unused: &mut Vec<(Join, Vec<Candidate>)>) {
        while let Some((join, _)) = self.lowering.selectors.get(self.joins_done) {
            self.joins_done += 1;
            // One that need not have run is reached along the routes of one that has.
            if self.view.flow.dominates(join.block, self.block) {
                let (sources, block) = (join.sources.clone(), join.block);
                self.waiting.extend(self.guards.on_routes(self.view, join));
                unused.retain(|entry| entry.0.block != block);
                self.rule_out_dead_edges(&sources, block);
            }
        }
        let says = |routes: &[Candidate], source| {
            routes.iter().any(|it| it.0[0].0 == source && self.is_connected(it.1))
        };
        let is_ready =
            |(join, routes): &mut (Join, Vec<_>)| join.sources.iter().all(|&it| says(routes, it));
        let ready: Vec<_> = unused.extract_if(.., is_ready).flat_map(|entry| entry.1).collect();
        self.waiting.extend(ready);
    }

    fn rule_out_dead_edges(&mut self, sources: &[BlockId], block: BlockId) {
        for &source in sources {
            let route = Route::from_slice(&[(source, block)]);
            if let Some(edge) = self.lowering.facts.dead_edge(source, block)
                && let Some(term) = self.lowering.on_route(&route, Term::bool(false))
            {
                self.premises.push(Premise { term, why: Why::DeadEdge(edge) });
            }
        }
    }

    fn selective_joins(&self) -> Vec<(Join, Vec<Candidate>)> {
        let (guards, view) = (self.guards, self.view);
        let joins = DOMINATORS
            .take(std::iter::successors(Some(self.block), |&it| view.flow.immediate_dominator(it)))
            .filter(|&block| view.flow.sole_entry(block).is_none())
            .filter_map(|block| Join::of(view, block))
            .filter(|join| join.sources.len() > 1 && join.is_selective(view, guards));
        let with_routes = |join| {
            let routes = guards.on_routes(view, &join);
            (join, routes)
        };
        SELECTIVE_JOINS.take(joins).map(with_routes).collect()
    }

    fn is_full(&self) -> bool {
        let is_large = self.lowering.lowered.len() >= LARGE && self.reach != Reach::Thorough;
        let cap = if is_large { GUARDS_IF_LARGE } else { GUARDS };
        !cap.admits(self.taken.len() + 1)
    }

    fn is_connected(&self, id: GuardId) -> bool {
        self.guards.subjects(id).iter().any(|&subject| self.lowering.has(subject))
    }

    fn take(&mut self, candidate: Candidate) {
        if self.taken.contains(&candidate) || self.is_full() {
            return;
        }
        let (route, id) = &candidate;
        let term = term_of(self.lowering, &self.guards[*id].claim);
        if let Some(term) = term.and_then(|term| self.lowering.on_route(route, term)) {
            self.premises.push(Premise { term, why: Why::Guard(*id, route.last().copied()) });
        }
        self.taken.push(candidate);
    }
}

/// The assumptions that are sure to follow the place. None serves a value that feeds one, which
/// would only explain an assumption by itself.
fn assumed_ahead(view: &View<'_>, guards: &Guards, at: ValueId) -> SmallVec<[GuardId; 2]> {
    let function = view.function;
    let is_assume = |value: ValueId| function[value].intrinsic() == Some(Intrinsic::Assume);
    let mut ahead = guards
        .between(function[at].block, at, LOOK_AHEAD)
        .filter(|&id| is_assume(guards[id].source))
        .peekable();
    if ahead.peek().is_none() || feeds_assumption(view, at, 4) {
        return SmallVec::new();
    }
    let is_sure =
        |&id: &GuardId| (at.0..guards[id].source.0).all(|it| view.transfers_execution(ValueId(it)));
    ahead.take_while(is_sure).collect()
}

fn feeds_assumption(view: &View<'_>, value: ValueId, depth: u32) -> bool {
    view.users(value).iter().take(4).any(|&user| match view.function[user].opcode {
        Opcode::Call => view.function[user].intrinsic() == Some(Intrinsic::Assume),
        opcode => opcode.only_computes() && depth > 0 && feeds_assumption(view, user, depth - 1),
    })
}

fn term_of(lowering: &mut Lowering<'_, '_>, claim: &Claim) -> Option<Term> {
    lowering.open(claim.value(), GUARD_CONE, |_| true);
    let term = lowering.term(claim.value(), Lane::Any)?;
    let mut cases = |cases: &[ValueId], pred, op| {
        let compares =
            cases.iter().map(|&case| Some(term.compare(pred, &lowering.term(case, Lane::Any)?)));
        compares.reduce(|a, b| Some(a?.binary(op, Flags::NONE, &b?)))?
    };
    match claim {
        Claim::Is(_, true) => Some(term),
        Claim::Is(_, false) => Some(term.not()),
        Claim::OneOf(_, values) => cases(values, Pred::Eq, BinOp::Or),
        Claim::NoneOf(_, values) => cases(values, Pred::Ne, BinOp::And),
        Claim::Aligned(_, bytes) => is_aligned(&term, *bytes),
        Claim::NonZero(_) => Some(term.compare(Pred::Ne, &Term::int(term.width(), 0))),
        Claim::NotPoison(_) => Some(term.is_not_poison()),
    }
}
