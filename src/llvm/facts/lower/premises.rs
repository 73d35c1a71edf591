//! Finds the few facts that bear on a question.

use smallvec::SmallVec;

use super::pointer::is_aligned;
use super::{Lane, Lowering};
use crate::llvm::facts::guards::{Claim, GuardId, Join, Route};
use crate::llvm::facts::{Premise, Why};
use crate::llvm::ir::{BlockId, Intrinsic, Opcode, ValueId};
use crate::prove::bits::{BinOp, Flags, Pred, Term};

const MOST_GUARDS: usize = 16;
/// Past this many guards, no more are taken once the question has `MOST_VALUES`. So a chain of plain
/// relations may be long, while guards with large cones are few.
const FEW_GUARDS: usize = 5;
const MOST_VALUES: usize = 36;
const MOST_GUARDS_ON_A_VALUE: usize = 8;
/// The instructions of a guard's cone that are opened.
const GUARD_CONE: usize = 8;
/// The instructions after the place that are searched for an assumption.
const LOOK_AHEAD: usize = 16;
/// The dominators of the place that are searched for joins.
const LOOK_UP: usize = 8;

/// A guard that holds if its route is taken; always, if that is empty.
type Candidate = (Route, GuardId);

#[derive(Default)]
struct Search {
    taken: SmallVec<[Candidate; 4]>,
    premises: Vec<Premise>,
    /// Each is taken once it shares a value with the question.
    waiting: Vec<Candidate>,
    /// Joins above the place that have no phi in the question, with the guards on their routes.
    joins: Vec<(Join, Vec<Candidate>)>,
    /// How far `lowered` and `selectors` have been gone through.
    values_done: usize,
    joins_done: usize,
}

impl Lowering<'_, '_> {
    /// The facts at the place that are connected to what has been lowered, the nearest first.
    /// Finding them lowers more values.
    pub fn premises(&mut self) -> Vec<Premise> {
        let (mut search, block) = (self.begin_search(), self.function[self.at].block);
        search.joins = self.selective_joins(block);
        loop {
            let before = search.taken.len();
            let count = self.lowered.len();
            self.take_waiting(&mut search);
            self.take_dominating(&mut search, count);
            self.follow_joins(&mut search);
            self.take_waiting(&mut search);
            if search.taken.len() == before && search.values_done == self.lowered.len() {
                break;
            }
        }
        self.end_search(search)
    }

    /// As `premises`, but only the guards on values that have been lowered already.
    pub fn own_premises(&mut self) -> Vec<Premise> {
        let (mut search, count) = (self.begin_search(), self.lowered.len());
        self.take_waiting(&mut search);
        self.take_dominating(&mut search, count);
        self.end_search(search)
    }

    fn begin_search(&self) -> Search {
        let mut search = Search::default();
        let (guards, block) = (self.facts.guards(), self.function[self.at].block);
        let on_edge =
            self.target.into_iter().flat_map(|target| guards.leaving(block, Some(target)));
        search.waiting.extend(on_edge.chain(self.assumed_ahead()).map(|id| (Route::new(), id)));
        search
    }

    fn end_search(&self, search: Search) -> Vec<Premise> {
        let mut premises = search.premises;
        premises.extend(self.given.iter().cloned());
        premises.extend(self.object_premises());
        premises
    }

    /// The guards on the first `count` values.
    fn take_dominating(&mut self, search: &mut Search, count: usize) {
        let (guards, view) = (self.facts.guards(), self.facts.view);
        while let Some(&(value, _)) =
            self.lowered.get(search.values_done).filter(|_| search.values_done < count)
        {
            search.values_done += 1;
            if self.function.constant(value).is_some() || self.is_full(search) {
                continue;
            }
            // Many accesses of one pointer all say the same.
            let mut has_unstated = false;
            let is_news = |&id: &GuardId| {
                guards[id].claim.is_stated() || !std::mem::replace(&mut has_unstated, true)
            };
            let found =
                guards.on(view, value, self.at).take(4 * MOST_GUARDS_ON_A_VALUE).filter(is_news);
            for id in found.take(MOST_GUARDS_ON_A_VALUE) {
                self.take(search, (Route::new(), id));
            }
        }
    }

    fn take_waiting(&mut self, search: &mut Search) {
        while let Some(index) = search.waiting.iter().position(|it| self.is_connected(it.1)) {
            let candidate = search.waiting.remove(index);
            self.take(search, candidate);
        }
    }

    /// A join counts once one of its phis is in the question, or every way into it says something.
    fn follow_joins(&mut self, search: &mut Search) {
        let (guards, view) = (self.facts.guards(), self.facts.view);
        while let Some(block) = self.selectors.get(search.joins_done).map(|entry| entry.0.block) {
            search.joins_done += 1;
            // One that need not have run is reached along the routes of one that has.
            if view.flow.dominates(block, self.function[self.at].block) {
                let join = &self.selectors[search.joins_done - 1].0;
                let sources = join.sources.clone();
                search.waiting.extend(guards.on_routes(view, join));
                search.joins.retain(|entry| entry.0.block != block);
                self.rule_out_dead_edges(search, &sources, block);
            }
        }
        let says = |routes: &[Candidate], source| {
            routes.iter().any(|it| it.0[0].0 == source && self.is_connected(it.1))
        };
        let is_ready =
            |(join, routes): &mut (Join, Vec<_>)| join.sources.iter().all(|&it| says(routes, it));
        search.waiting.extend(search.joins.extract_if(.., is_ready).flat_map(|entry| entry.1));
    }

    fn rule_out_dead_edges(&mut self, search: &mut Search, sources: &[BlockId], block: BlockId) {
        for &source in sources {
            if !self.facts.is_edge_live(source, block)
                && let Some(term) =
                    self.on_route(&Route::from_slice(&[(source, block)]), Term::bool(false))
            {
                search.premises.push(Premise { term, why: Why::DeadEdge(source, block) });
            }
        }
    }

    fn selective_joins(&self, block: BlockId) -> Vec<(Join, Vec<Candidate>)> {
        let (guards, view) = (self.facts.guards(), self.facts.view);
        std::iter::successors(Some(block), |&it| view.flow.immediate_dominator(it))
            .take(LOOK_UP)
            .filter(|&block| view.flow.sole_entry(block).is_none())
            .filter_map(|block| Join::of(view, block))
            .filter(|join| join.sources.len() > 1 && join.is_selective(view, guards))
            .take(2)
            .map(|join| {
                let routes = guards.on_routes(view, &join);
                (join, routes)
            })
            .collect()
    }

    /// The assumptions that are sure to follow the place. None serves a value that feeds one, which
    /// would only explain an assumption by itself.
    fn assumed_ahead(&self) -> SmallVec<[GuardId; 2]> {
        let (guards, view, function) = (self.facts.guards(), self.facts.view, self.function);
        let is_assume = |value: ValueId| function[value].intrinsic() == Some(Intrinsic::Assume);
        let mut ahead = guards
            .between(function[self.at].block, self.at, LOOK_AHEAD)
            .filter(|&id| is_assume(guards[id].source))
            .peekable();
        if ahead.peek().is_none() || self.feeds_assumption(self.at, 4) {
            return SmallVec::new();
        }
        let is_sure = |&id: &GuardId| {
            (self.at.0..guards[id].source.0).all(|it| view.transfers_execution(ValueId(it)))
        };
        ahead.take_while(is_sure).collect()
    }

    fn feeds_assumption(&self, value: ValueId, depth: u32) -> bool {
        self.facts.view.users(value).iter().take(4).any(|&user| match self.function[user].opcode {
            Opcode::Call => self.function[user].intrinsic() == Some(Intrinsic::Assume),
            opcode => opcode.only_computes() && depth > 0 && self.feeds_assumption(user, depth - 1),
        })
    }

    fn is_full(&self, search: &Search) -> bool {
        search.taken.len()
            >= if self.lowered.len() < MOST_VALUES { MOST_GUARDS } else { FEW_GUARDS }
    }

    fn is_connected(&self, id: GuardId) -> bool {
        self.facts.guards().subjects(id).iter().any(|&subject| self.has(subject))
    }

    fn take(&mut self, search: &mut Search, candidate: Candidate) {
        if self.is_full(search) || search.taken.contains(&candidate) {
            return;
        }
        let (route, id) = &candidate;
        let term = self.claim(&self.facts.guards()[*id].claim);
        if let Some(term) = term.and_then(|term| self.on_route(route, term)) {
            search.premises.push(Premise { term, why: Why::Guard(*id, route.last().copied()) });
        }
        search.taken.push(candidate);
    }

    fn claim(&mut self, claim: &Claim) -> Option<Term> {
        self.open(claim.value(), GUARD_CONE, |_| true);
        let term = self.term(claim.value(), Lane::Any)?;
        let mut cases = |cases: &[ValueId], pred, op| {
            let compares =
                cases.iter().map(|&case| Some(term.compare(pred, &self.term(case, Lane::Any)?)));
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
}
