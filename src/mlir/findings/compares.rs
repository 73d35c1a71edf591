//! `compare-always-true`, `compare-always-false` and `compare-simplifies`, for compares and for
//! logic over compares.
//!
//! ```mlir
//! %low = arith.andi %x, %c7 : i32
//! %small = arith.cmpi ult, %low, %c8 : i32   // always true
//! ```
//!
//! A decided compare becomes a constant under the same name. A simpler one is written in its own
//! dialect, without flags.

use super::{Findings, quoted};
use crate::compare;
use crate::mlir::check::{BitProofs, Fix, check, check_computation};
use crate::mlir::decide::{Linear, by_formulas, by_linear_reasoning};
use crate::mlir::dialect::{Arithmetic, Semantics, Width};
use crate::mlir::facts::Lowered;
use crate::mlir::rewrite::{Computation, Rewrite};
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, Op, Sign, Term, post_order};
use crate::query::Condition;
use crate::report::{Code, Finding, HintKind, Reason, prose};

/// To learn which facts a proof needs takes several proofs, so more than these are all cited.
const SIFTED_FACTS: Cap = Cap::new(4, "facts that are sifted for the reasons of a compare");

pub enum Outcome {
    Decided { result: bool, reasons: Vec<Reason> },
    Simpler { notation: String, fix: Option<Fix>, reasons: Vec<Reason>, is_slight: bool },
}

/// Whether the operation is a compare, or logic over compares.
pub fn is_condition(view: &View<'_>, id: OpId) -> bool {
    let logic_operands = |id: OpId| match *view.body.semantics(id) {
        Semantics::Binary {
            op: Arithmetic::Basic(BinOp::And | BinOp::Or | BinOp::Xor),
            operands,
            ty,
            ..
        } => (ty.width == Width::Bits(1)).then_some(operands),
        _ => None,
    };
    let is_compare = |id: OpId| matches!(view.body.semantics(id), Semantics::Compare { .. });
    let mut definers =
        logic_operands(id).into_iter().flatten().filter_map(|at| view.knowledge.definer(id, at));
    is_compare(id) || definers.any(|inner| is_compare(inner) || logic_operands(inner).is_some())
}

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, id: OpId) -> Option<()> {
    let (outcome, tree) = (outcome(view, id)?, view.tree);
    let span = tree.span_of(tree.without_location(id));
    match outcome {
        Outcome::Decided { result, reasons } => {
            let (code, what) = match (view.body.semantics(id), result) {
                (Semantics::Compare { .. }, true) => (Code::CompareAlwaysTrue, "compare"),
                (Semantics::Compare { .. }, false) => (Code::CompareAlwaysFalse, "compare"),
                _ => (Code::CompareSimplifies, "condition"),
            };
            let finding = Finding::new(code, span, format!("this {what} is always {result}"));
            let fix = check(view, Rewrite::Compute { op: id, by: Computation::truth(result) });
            found.offer(finding.because(reasons), format!("Replace by `{result}`"), fix);
            found.hint(HintKind::Compare, span.end, result.to_string());
            found.chains.note_decided(tree.result(id, 0)?);
        }
        Outcome::Simpler { notation, fix, reasons, is_slight } => {
            let message = format!("this simplifies to `{notation}`");
            let finding = Finding::new(Code::CompareSimplifies, span, message).because(reasons);
            if !is_slight {
                found.hint(HintKind::Compare, span.end, format!("= {notation}"));
            }
            found.offer_as(is_slight, finding, format!("Simplify to `{notation}`"), fix);
        }
    }
    Some(())
}

pub fn outcome(view: &mut View<'_>, id: OpId) -> Option<Outcome> {
    is_condition(view, id).then_some(())?;
    match by_linear_reasoning(view, id) {
        Linear::Always(result, question, proof) => {
            let reasons = view.knowledge.reasons(&question, proof.premises());
            return Some(Outcome::Decided { result, reasons });
        }
        Linear::Unreachable => return None,
        Linear::Open => {}
    }
    // A compare of two unknown values is as simple as can be.
    let (mut is_computed, mut has_constant) = (true, false);
    if let Semantics::Compare { operands, .. } = *view.body.semantics(id) {
        let definers = operands.into_iter().filter_map(|at| view.knowledge.definer(id, at));
        let is_constant = |it: OpId| matches!(view.body.semantics(it), Semantics::Constant { .. });
        has_constant = definers.clone().any(is_constant);
        is_computed =
            definers.clone().any(|it| !is_constant(it) && view.integer_result(it).is_some());
    }
    let lowered = (is_computed || has_constant).then(|| view.lowered(id)).flatten();
    let by_bits = |view: &View<'_>| decided(view, lowered.as_ref()?);
    // To tell which of several facts a proof on bits needs takes a proof for each.
    let decided = match lowered.as_ref().is_some_and(|it| it.cones[1].facts.len() > 1) {
        true => enumerated(view, id).or_else(|| by_bits(view)),
        false => by_bits(view).or_else(|| enumerated(view, id)),
    };
    decided.or_else(|| is_computed.then(|| simpler(view, id, &lowered?))?)
}

fn enumerated(view: &mut View<'_>, id: OpId) -> Option<Outcome> {
    let result = by_formulas(view, id)?;
    let reasons = view.knowledge.formulas.operand_reasons(id, id);
    (!reasons.is_empty()).then_some(Outcome::Decided { result, reasons })
}

fn decided(view: &View<'_>, lowered: &Lowered) -> Option<Outcome> {
    let (queries, [narrow, wide]) = (view.queries(), &lowered.cones);
    let Condition::Always(result, at_64) = queries.decide(&wide.facts, lowered.root(1)) else {
        return None;
    };
    let at_32 = queries.refines(&narrow.facts, lowered.root(0), &Term::bool(result)).proof()?;
    Some(Outcome::Decided { result, reasons: reasons(view, lowered, &[at_32, at_64]) })
}

fn simpler(view: &mut View<'_>, id: OpId, lowered: &Lowered) -> Option<Outcome> {
    let simpler =
        view.queries().simplest_form(lowered.cones[1].clone(), crate::prove::Share::Whole)?;
    let by = typed(simpler.form(), Width::Bits(1), lowered)?;
    (!has_obscure_mask(&by, lowered) && !relates_distant_values(&simpler, lowered)).then_some(())?;
    let (fix, proofs) = check_computation(view, id, by)?;
    let name = |index: usize| view.tree.name_of(lowered.values[index].0);
    Some(Outcome::Simpler {
        notation: quoted(&simpler.form().notation(&lowered.cones[1], &name)),
        fix,
        reasons: reasons(view, lowered, &proofs),
        is_slight: simpler.saved() == 0,
    })
}

/// Whether the form relates several values, of which one lies behind an operation that stays. A
/// reader would have to work out from that operation what the new compare has to do with the old.
fn relates_distant_values(simpler: &compare::Simplified, original: &Lowered) -> bool {
    let (cone, named) = (&original.cones[1], simpler.form().values());
    let is_near = |value: &usize| {
        simpler.dropped().any(|dropped| cone.values[dropped].operands.contains(value))
    };
    named.iter().any(|&it| it != named[0]) && !named.iter().all(is_near)
}

/// Whether the form picks bits that the original does not, as `%t & -961` would for `%t urem 64`.
/// The low bits of a value are always easy to read.
fn has_obscure_mask(form: &Computation, original: &Lowered) -> bool {
    let is_bitwise = |op: Op| matches!(op, Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor));
    let is_obscure = |operand: &Computation| {
        let Computation::Constant(mask, _) = *operand else { return false };
        let terms = post_order([original.root(1)]).into_iter().filter(|it| is_bitwise(it.op()));
        let masks = terms.flat_map(Term::args).filter_map(Term::as_constant);
        let picked = masks.fold(Int::zero(mask.width()), |all, own| {
            all.binary(BinOp::Or, own.resize(Sign::Unsigned, mask.width()))
        });
        let is_low = mask.is_all_ones() || mask.offset(1).is_power_of_two();
        !is_low && mask.binary(BinOp::And, picked) != mask
    };
    matches!(*form, Computation::Operation { op, .. } if is_bitwise(op))
        && form.operands().iter().any(is_obscure)
        || form.operands().iter().any(|operand| has_obscure_mask(operand, original))
}

/// The search knows only bit widths. This gives a form MLIR's types, with `width` as its own.
fn typed(form: &compare::Form, width: Width, lowered: &Lowered) -> Option<Computation> {
    Some(match form {
        compare::Form::Value(index) => {
            let (value, ty) = lowered.values[*index];
            (ty.width == width).then_some(Computation::Value(value, width))?
        }
        compare::Form::Constant(lanes) => (width == Width::Index
            || lanes[0].width() == width.bits(64))
        .then_some(Computation::Constant(lanes[0], width))?,
        compare::Form::Apply { op, operands, .. } => {
            let from = match op {
                Op::Binary(_) | Op::Select => width,
                _ => operands.iter().find_map(|operand| width_of(operand, lowered))?,
            };
            let operand = |(position, operand)| {
                let is_condition = *op == Op::Select && position == 0;
                typed(operand, if is_condition { Width::Bits(1) } else { from }, lowered)
            };
            let operands = operands.iter().enumerate().map(operand).collect::<Option<_>>()?;
            Computation::Operation { op: *op, width, operands }
        }
    })
}

/// `None` for a constant, which has the type of what stands beside it.
fn width_of(form: &compare::Form, lowered: &Lowered) -> Option<Width> {
    let of_any = |operands: &[compare::Form]| operands.iter().find_map(|it| width_of(it, lowered));
    match form {
        compare::Form::Value(index) => Some(lowered.values[*index].1.width),
        compare::Form::Constant(_) => None,
        compare::Form::Apply { op: Op::Binary(_), operands, .. } => of_any(operands),
        compare::Form::Apply { op: Op::Select, operands, .. } => of_any(&operands[1..]),
        compare::Form::Apply { width, .. } => Some(Width::Bits(*width)),
    }
}

/// The premises and the flags that the proofs rest on.
fn reasons(view: &View<'_>, lowered: &Lowered, proofs: &BitProofs) -> Vec<Reason> {
    let (tree, queries) = (view.tree, view.queries());
    let count = lowered.reasons.len();
    let (needed, flags) = if SIFTED_FACTS.admits(count) {
        let mut needed: Vec<usize> =
            proofs.iter().flat_map(|it| queries.needed_facts(it)).collect();
        needed.sort_unstable();
        needed.dedup();
        (needed, queries.needed_flags(&proofs[1]))
    } else {
        ((0..count).collect(), queries.needed_flags_under_all_facts(&proofs[1]))
    };
    let flags = flags.into_iter().filter_map(|(term, flags)| {
        let index = lowered.cones[1].values.iter().position(|value| value.lanes[0] == term)?;
        let value = lowered.values[index].0;
        let text = prose!("`{}` has the flag `{}`", tree.name_of(value), flags);
        Some(Reason::at(tree.span(tree.definition(value).at), text))
    });
    needed.into_iter().map(|index| lowered.reasons[index].clone()).chain(flags).collect()
}
