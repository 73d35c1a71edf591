//! What is worth telling about an item, with its fixes and inlay hints.

mod accesses;
mod aliases;
mod alone;
mod branches;
mod compares;
mod simpler;
mod site;
mod steps;
mod trips;
mod undefined;

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use alone::simplified;
pub use compares::Outcome;
pub use simpler::simplest_here;
pub use trips::Trips;

use super::Context;
use super::body::Body;
use super::dialect::{Access, Application, Expressions, Form, Known, Loop, Width};
use super::facts::Knowledge;
use super::fix::Fix;
use super::names::{defined_symbol, shorten};
use super::syntax::{At, OpId};
use crate::affine::Extremum;
use crate::language::Analysis;
use crate::report::{Fact, Hint, HintKind};

pub struct Finder<'a> {
    pub body: &'a Arc<Body>,
    pub context: &'a Context<'a>,
    pub knowledge: Knowledge<'a>,
    analysis: Analysis<Fix>,
    /// The starts of the results and sets that have a finding in context, which says more.
    covered: FxHashSet<u32>,
    uses: OnceCell<Vec<Vec<At>>>,
    by_name: OnceCell<FxHashMap<&'a str, Vec<At>>>,
    symbol_uses: OnceCell<Vec<bool>>,
    asserts: OnceCell<bool>,
}

pub fn analyse(body: &Arc<Body>, context: &Context<'_>) -> Analysis<Fix> {
    let mut finder = Finder::new(body, context);
    for error in body.errors.iter().filter(|error| !error.code.is_unreadable()) {
        finder.analysis.report(error.clone());
    }
    if body.is_readable() {
        finder.names();
    }
    if finder.has_context() {
        body.tree.op_ids().for_each(|id| _ = finder.operation(id));
    }
    for written in &body.written {
        finder.alone(written);
        finder.duplicate_alias(written);
    }
    finder.analysis.entries.sort_by_key(|entry| entry.finding.span.start);
    finder.analysis
}

pub fn decided_compares(body: &Arc<Body>, context: &Context<'_>) -> Vec<Fact> {
    let (mut finder, tree) = (Finder::new(body, context), &body.tree);
    let fact = |id: OpId| {
        let is_scalar = matches!(body.form(id), Form::Compare { ty, .. } if ty.shaped.is_none());
        let Outcome::Decided { result, .. } =
            (is_scalar && finder.has_context()).then(|| finder.outcome(id))??
        else {
            return None;
        };
        let function = tree
            .ancestors(id)
            .find_map(|outer| defined_symbol(tree, outer))
            .map(|(name, _)| name.to_string());
        Some(Fact::Compare {
            function,
            value: tree.name_of(tree.result(id, 0)?),
            offset: tree.op_span(id).start,
            result,
        })
    };
    tree.op_ids().filter_map(fact).collect()
}

impl<'a> Finder<'a> {
    pub fn new(body: &'a Arc<Body>, context: &'a Context<'a>) -> Self {
        let (analysis, covered, uses, by_name, symbol_uses, asserts) = Default::default();
        let knowledge = Knowledge::new(body, context);
        Self { body, context, knowledge, analysis, covered, uses, by_name, symbol_uses, asserts }
    }

    /// With a bracket missing or a name defined twice, what encloses what is only a guess.
    pub fn has_context(&self) -> bool {
        self.body.tree.is_balanced && self.body.tree.redefinitions.is_empty()
    }

    /// The tokens that define each name, in order.
    fn definitions_by_name(&self) -> &FxHashMap<&'a str, Vec<At>> {
        let tree = &self.body.tree;
        self.by_name.get_or_init(|| {
            let mut all: FxHashMap<&str, Vec<At>> = FxHashMap::default();
            for definition in &tree.definitions {
                all.entry(tree.bare_name(definition.at)).or_default().push(definition.at);
            }
            all.values_mut().for_each(|same| same.sort_unstable());
            all
        })
    }

    fn hint(&mut self, kind: HintKind, offset: u32, label: String) {
        self.analysis.hints.push(Hint { kind, offset, label });
    }

    fn operation(&mut self, id: OpId) -> Option<()> {
        match self.body.form(id) {
            Form::Apply(used) => self.computation(id, used, None),
            Form::Extreme(which, used) => self.computation(id, used, Some(*which)),
            Form::Access(access) => self.access(id, access),
            Form::Loop(nest) => self.nest(id, nest),
            Form::AffineIf(used) => self.condition(id, used),
            Form::Compare { .. } | Form::Binary { .. } => self.compare(id),
            _ => None,
        }
    }

    fn computation(&mut self, id: OpId, used: &Application, which: Option<Extremum>) -> Option<()> {
        let (applied, tree) = (self.knowledge.application(id, used)?, &self.body.tree);
        let results = match tree.op(id).known {
            Known::ApplyIndexing => applied.exprs.clone(),
            _ => self.simpler_here(id, &applied),
        };
        let word = match which {
            Some(which) => {
                self.never_winning(id, which, &applied);
                if which == Extremum::Min { "min" } else { "max" }
            }
            None => "",
        };
        let label = format!("= {}", shorten(self.knowledge.show_extreme(word, &results), false));
        self.hint(HintKind::Map, tree.span_of(tree.without_location(id)).end, label);
        Some(())
    }

    fn access(&mut self, id: OpId, access: &Access) -> Option<()> {
        for subscripts in &access.subscripts {
            let applied = self.knowledge.applied(id, subscripts, Width::Index)?;
            self.simpler_here(id, &applied);
            access.element_of.and_then(|ty| self.out_of_bounds(id, ty, &applied.exprs));
        }
        Some(())
    }

    fn nest(&mut self, id: OpId, nest: &Loop) -> Option<()> {
        let mut trips = Vec::new();
        for counter in &nest.counters {
            let bounds = self.knowledge.bounds(id, nest, counter)?;
            if self.never_runs(id, counter.variable, &bounds) {
                return None;
            }
            for (side, which) in [(&counter.lower, Extremum::Max), (&counter.upper, Extremum::Min)]
            {
                if counter.shared.is_none() && !matches!(side, Expressions::Plain(_)) {
                    let applied = self.knowledge.applied(id, side, nest.width)?;
                    self.simpler_here(id, &applied);
                    self.never_winning(id, which, &applied);
                }
            }
            let count = Trips::of(&mut self.knowledge, &bounds, self.context.budget());
            trips.push(count.map(|count| count.show(&self.knowledge)));
        }
        let trips = trips
            .into_iter()
            .collect::<Option<Vec<String>>>()
            .filter(|all| !all.is_empty())?
            .join(" x ");
        let label = format!(
            "{} {}",
            shorten(trips.clone(), false),
            if trips == "1" { "iteration" } else { "iterations" }
        );
        self.hint(
            HintKind::TripCount,
            self.body.tree.span(self.body.tree.header(id).end).end,
            label,
        );
        Some(())
    }
}

/// An expression as a message quotes it.
fn quoted(text: &str) -> String {
    shorten(text.split_whitespace().collect::<Vec<_>>().join(" "), false)
}
