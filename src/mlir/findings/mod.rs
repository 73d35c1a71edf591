//! What is worth telling about an item, with its fixes and inlay hints. Each file holds one rule.
//!
//! A rule finds something by a query, words the finding, and proposes a rewrite. The checker
//! decides whether that becomes a fix, so a finding may come without one.

mod accesses;
mod aliases;
mod branches;
mod chains;
mod compares;
mod extrema;
mod indexing;
mod lists;
mod loops;
mod maps;
mod maps_here;
mod masks;
mod sets;
mod steps;
mod trips;
mod undefined;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use branches::decided_branch;
pub use compares::{Outcome, is_condition, outcome};
pub use indexing::indexing_facts;
pub use trips::Trips;

use super::body::Body;
use super::chain::Search;
use super::check::Fix;
use super::dialect::{Access, Expressions, Semantics};
use super::facts::{Applied, MapOperand};
use super::names::{defined_symbol, shorten};
use super::site::{Site, entries, is_inline};
use super::syntax::OpId;
use super::view::View;
use super::{Context, verify};
use crate::affine::{self, Expr};
use crate::language::{Analysis, Entry};
use crate::prove::checkpoint;
use crate::report::{Code, Fact, Finding, Hint, HintKind, Reason, prose};
use crate::text::Span;

/// The findings of one item, as the rules gather them.
#[derive(Default)]
struct Findings {
    analysis: Analysis<Fix>,
    /// The starts of the results and sets that have a finding in context, which says more.
    covered: FxHashSet<u32>,
    /// The operations whose one hint shows their whole result.
    hinted: FxHashSet<OpId>,
    chains: Search,
    /// The starts of the `index-simplifies` findings whose operations a later fix removes.
    superseded: FxHashSet<u32>,
    /// The operation whose mask was the last to be reported, and the position of that entry.
    last_mask: Option<(OpId, usize)>,
}

impl Findings {
    fn report(&mut self, finding: Finding) {
        self.analysis.report(finding);
    }

    fn offer(&mut self, finding: Finding, title: impl Into<String>, fix: Option<Fix>) {
        match fix {
            Some(fix) => self.analysis.offer(finding, title, fix),
            None => self.analysis.report(finding),
        }
    }

    /// A quiet finding is too slight for a diagnostic, so only its fix counts.
    fn offer_as(&mut self, is_quiet: bool, finding: Finding, title: String, fix: Option<Fix>) {
        match fix {
            _ if !is_quiet => self.offer(finding, title, fix),
            Some(fix) => self.analysis.offer_quietly(finding, title, fix),
            None => {}
        }
    }

    /// The position of the finding on the mask of an access, or of the `vector.mask` around it.
    fn on_mask_of(&self, view: &View<'_>, access: OpId) -> Option<usize> {
        let (owner, position) = self.last_mask?;
        (view.knowledge.formulas.mask_of(access)?.0 == owner).then_some(position)
    }

    /// Keeps only the fix of a finding that says less than another on its operation.
    fn silence(&mut self, position: usize) {
        match &mut self.analysis.entries[position] {
            Entry { fix: Some(_), is_quiet, .. } => *is_quiet = true,
            _ => {
                self.analysis.entries.remove(position);
                self.last_mask = None;
            }
        }
    }

    fn hint(&mut self, kind: HintKind, offset: u32, label: String) {
        self.analysis.hints.push(Hint { kind, offset, label });
    }
}

pub fn analyse(body: &Arc<Body>, context: &Context<'_>) -> Analysis<Fix> {
    let (mut view, mut findings) = (View::new(body, context), Findings::default());
    let (view, found) = (&mut view, &mut findings);
    for error in body.errors.iter().filter(|error| !error.code.is_unreadable()) {
        found.report(error.clone());
    }
    body.flaws.iter().for_each(|flaw| found.report(flaw.clone()));
    if body.is_readable() {
        undefined::find(view, found);
        verify::in_context(body, context).into_iter().for_each(|flaw| found.report(flaw));
    }
    if view.has_context() {
        body.tree.op_ids().for_each(|id| _ = in_operation(view, found, id));
    }
    for written in &body.written {
        checkpoint();
        let warnings = view.queries().affine_warnings(&written.parsed, &body.tree.text);
        warnings.into_iter().for_each(|warning| found.report(warning));
        match written.parsed.notation {
            affine::Notation::Set => sets::find(view, found, written),
            _ => maps::find(view, found, written),
        }
        aliases::find(view, found, written);
    }
    findings.analysis.entries.retain(|Entry { finding, .. }| {
        finding.code != Code::IndexSimplifies || !findings.superseded.contains(&finding.span.start)
    });
    findings.analysis.entries.sort_by_key(|entry| entry.finding.span.start);
    findings.analysis
}

pub fn facts(body: &Arc<Body>, context: &Context<'_>) -> Vec<Fact> {
    let (mut view, tree) = (View::new(body, context), &body.tree);
    let fact = |id: OpId| {
        let is_scalar =
            matches!(body.semantics(id), Semantics::Compare { ty, .. } if ty.shaped.is_none());
        let outcome = (is_scalar && view.has_context()).then(|| outcome(&mut view, id))??;
        let Outcome::Decided { result, .. } = outcome else { return None };
        let function = tree.ancestors(id).find_map(|outer| defined_symbol(tree, outer));
        Some(Fact::Compare {
            function: function.map(|(name, _)| name.to_string()),
            value: tree.name_of(tree.result(id, 0)?),
            offset: tree.op_span(id).start,
            result,
        })
    };
    tree.op_ids().filter_map(fact).collect()
}

fn in_operation(view: &mut View<'_>, found: &mut Findings, id: OpId) -> Option<()> {
    match view.body.semantics(id) {
        Semantics::Apply(_) => lists::in_map(view, found, id, None),
        Semantics::Extreme(which, _) => lists::in_map(view, found, id, Some(*which)),
        Semantics::Access(access) => in_access(view, found, id, access),
        Semantics::Mask { .. } | Semantics::Masked { .. } | Semantics::PointerAccess { .. } => {
            masks::find(view, found, id)
        }
        Semantics::Loop(nest) => loops::find(view, found, id, nest),
        Semantics::AffineIf(_) => branches::find(view, found, id),
        Semantics::Compare { .. } => compares::find(view, found, id),
        Semantics::Binary { .. } if is_condition(view, id) => compares::find(view, found, id),
        Semantics::Binary { .. }
        | Semantics::Cast { .. }
        | Semantics::Select { .. }
        | Semantics::Linearize { .. }
        | Semantics::Delinearize { .. } => chains::find(view, found, id),
        _ => None,
    }
}

fn in_access(view: &mut View<'_>, found: &mut Findings, id: OpId, access: &Access) -> Option<()> {
    for list in 0..access.subscripts.len() {
        let site = Site { op: id, list };
        if !matches!(access.subscripts[list], Expressions::Bare(_)) {
            let applied = site.applied(view)?;
            maps_here::find(view, found, site, &applied);
        }
    }
    masks::find(view, found, id);
    accesses::find(view, found, id, access)
}

/// An expression as a message quotes it.
fn quoted(text: &str) -> String {
    shorten(text.split_whitespace().collect::<Vec<_>>().join(" "), false)
}

/// The results or constraints at a site as they are written; none for bare names and numbers.
fn written_at(applied: &Applied) -> Vec<(Expr, Span)> {
    applied.source.as_ref().map_or_else(Vec::new, |source| entries(source.parsed()))
}

/// Where a finding on one entry is shown: at the entry, or at the alias.
fn place(view: &View<'_>, applied: &Applied, index: usize) -> Span {
    match &applied.application {
        Some(used) if !is_inline(view, applied) => view.tree.span(used.map),
        _ => written_at(applied)[index].1,
    }
}

/// An expression of the map with its operands' names, those of constants too.
fn with_operand_names(view: &View<'_>, applied: &Applied, written: &Expr) -> String {
    let operand = |var| applied.operands.iter().find(|operand| operand.var == var);
    quoted(&written.show(&|var| operand(var).map_or("", |it| view.tree.word(it.at)).to_owned()))
}

/// The definitions of the constants among the operands that these expressions of the map use.
fn constant_operands<'e>(
    view: &View<'_>,
    applied: &Applied,
    written: impl IntoIterator<Item = &'e Expr>,
) -> Vec<Reason> {
    let (tree, vars) = (view.tree, written.into_iter().flat_map(Expr::vars).collect::<Vec<_>>());
    let reason = |operand: &MapOperand| {
        let text = prose!("`{} = {}`", tree.word(operand.at), operand.expr.as_constant()?);
        Some(Reason::at(tree.span(tree.definition_of(operand.at).at), text))
    };
    let used = applied.operands.iter().filter(|operand| vars.contains(&operand.var));
    let mut reasons: Vec<Reason> = used.filter_map(reason).collect();
    reasons.dedup();
    reasons
}
