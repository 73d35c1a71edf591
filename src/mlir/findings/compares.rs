//! Compares, and logic over compares, that are decided or have a simpler form.

use super::steps::{Spelled, Speller};
use super::{Finder, quoted};
use crate::affine;
use crate::mlir::dialect::{Arithmetic, Form, IntegerType, Width};
use crate::mlir::facts::{Lowered, holds};
use crate::mlir::fix::{Evidence, Fix};
use crate::mlir::syntax::OpId;
use crate::prove::bits::{self, BinOp, Term};
use crate::query::Condition;
use crate::report::{Code, Finding, HintKind, Reason, prose};

pub enum Outcome {
    Decided {
        result: bool,
        proof: Proof,
        reasons: Vec<Reason>,
    },
    Simpler {
        notation: String,
        spelled: Spelled,
        proof: bits::Proof,
        reasons: Vec<Reason>,
        is_slight: bool,
    },
}

/// Of either prover.
pub struct Proof(());

impl Proof {
    fn of(_: &impl Evidence) -> Self {
        Self(())
    }
}

impl Evidence for Proof {}

impl Finder<'_> {
    /// The type of a compare's result, or of logic over compares.
    pub fn condition_type(&self, id: OpId) -> Option<IntegerType> {
        let is_logic = |form: &Form| matches!(form, Form::Binary { op: Arithmetic::Plain(BinOp::And | BinOp::Or | BinOp::Xor), ty, .. } if ty.width == Width::Bits(1));
        let is_condition = |&at| {
            let form = self.knowledge.definer(id, at).map(|operand| self.body.form(operand));
            form.is_some_and(|form| matches!(form, Form::Compare { .. }) || is_logic(form))
        };
        match self.body.form(id) {
            Form::Compare { ty, .. } => Some(ty.with(Width::Bits(1))),
            form @ Form::Binary { operands, ty, .. }
                if is_logic(form) && operands.iter().any(is_condition) =>
            {
                Some(*ty)
            }
            _ => None,
        }
    }

    pub(super) fn compare(&mut self, id: OpId) -> Option<()> {
        let (ty, tree) = (self.condition_type(id)?, &self.body.tree);
        let span = tree.span_of(tree.without_location(id));
        let is_compare = matches!(self.body.form(id), Form::Compare { .. });
        match self.outcome(id)? {
            Outcome::Decided { result, proof, reasons } => {
                let code = match result {
                    _ if !is_compare => Code::CompareSimplifies,
                    true => Code::CompareAlwaysTrue,
                    false => Code::CompareAlwaysFalse,
                };
                let what = if is_compare { "compare" } else { "condition" };
                let finding = Finding::new(code, span, format!("this {what} is always {result}"))
                    .because(reasons);
                self.hint(HintKind::Compare, span.end, result.to_string());
                match Speller::new(self, id, ty).constant(result) {
                    Some((edits, uses)) => self.analysis.offer(
                        finding,
                        format!("Replace by `{result}`"),
                        Fix::local(&proof, edits, uses),
                    ),
                    None => self.analysis.report(finding),
                }
            }
            Outcome::Simpler { notation, spelled, proof, reasons, is_slight } => {
                let finding = Finding::new(
                    Code::CompareSimplifies,
                    span,
                    format!("this simplifies to `{notation}`"),
                )
                .because(reasons);
                let (edits, uses) = spelled.rewrite;
                let fix = if spelled.is_forwarded { Fix::scattered } else { Fix::local };
                self.offer(
                    finding,
                    format!("Simplify to `{notation}`"),
                    fix(&proof, edits, uses),
                    is_slight,
                );
            }
        }
        Some(())
    }

    pub fn outcome(&mut self, id: OpId) -> Option<Outcome> {
        let ty = self.condition_type(id)?;
        let mut may_simplify = true;
        if let &Form::Compare { pred, operands, ty } = self.body.form(id) {
            let forms = operands
                .map(|at| self.knowledge.definer(id, at).map(|definer| self.body.form(definer)));
            let has_constant = forms.iter().any(|form| matches!(form, Some(Form::Constant { .. })));
            may_simplify = forms.iter().any(|form| {
                matches!(
                    form,
                    Some(
                        Form::Binary { .. }
                            | Form::Cast { .. }
                            | Form::Select { .. }
                            | Form::Compare { .. }
                    )
                )
            });
            let operands = operands.map(|at| self.knowledge.read(id, at, ty.width));
            let question = self.knowledge.question(id, &operands);
            let is_free = |operand: &affine::Expr| {
                operand.as_var().is_some_and(|var| !question.constrains(var))
            };
            let is_open = operands[0] != operands[1] && operands.iter().any(is_free);
            for (result, denial) in
                [(true, pred.inverse()), (false, pred)].into_iter().filter(|_| !is_open)
            {
                if let Some(proof) = self
                    .knowledge
                    .rules_out(&question, &[holds(&operands[0], denial, &operands[1])])
                {
                    let reasons = self.knowledge.reasons(&question, proof.premises());
                    return Some(Outcome::Decided { result, proof: Proof::of(&proof), reasons });
                }
            }
            if !may_simplify && !has_constant
                || !is_open && self.knowledge.refute(&question, &[]).is_proved()
            {
                return None;
            }
        }
        let lowered = self.lowered(id)?;
        self.decide_by_bits(&lowered)
            .or_else(|| may_simplify.then(|| self.simplify_by_bits(id, ty, &lowered))?)
    }

    pub fn lowered(&mut self, id: OpId) -> Option<Lowered> {
        let uses = self.uses.get_or_init(|| self.body.tree.uses());
        self.knowledge.lowered(id, &|value| uses[value.definition as usize].len() as u32)
    }

    fn decide_by_bits(&self, lowered: &Lowered) -> Option<Outcome> {
        let decision = self.context.queries().decide(&lowered.cones[1].facts, lowered.root(1));
        let Condition::Always(result, wide) = decision else { return None };
        let narrow = self.at_32_bits(lowered, &wide, &Term::bool(result))?;
        Some(Outcome::Decided {
            result,
            proof: Proof::of(&wide),
            reasons: self.bit_reasons(lowered, &wide, narrow),
        })
    }

    fn simplify_by_bits(&self, id: OpId, ty: IntegerType, lowered: &Lowered) -> Option<Outcome> {
        let simpler = self.context.queries().simplest_form(lowered.cones[1].clone())?;
        let spelled = Speller::new(self, id, ty).form(simpler.form(), lowered)?;
        let narrow = self.at_32_bits(lowered, simpler.proof(), &spelled.narrow)?;
        let name = |index: usize| self.body.tree.name_of(lowered.values[index].0);
        Some(Outcome::Simpler {
            notation: quoted(&simpler.form().notation(&lowered.cones[1], &name)),
            spelled,
            reasons: self.bit_reasons(lowered, simpler.proof(), narrow),
            proof: simpler.proof().clone(),
            is_slight: simpler.saved() == 0,
        })
    }

    /// Proves again with a narrow `index`, where the condition has one.
    fn at_32_bits(
        &self,
        lowered: &Lowered,
        wide: &bits::Proof,
        target: &Term,
    ) -> Option<bits::Proof> {
        let facts = &lowered.cones[0].facts;
        match lowered.has_index() {
            true => self.context.queries().refines(facts, lowered.root(0), target).proof(),
            false => Some(wide.clone()),
        }
    }

    fn bit_reasons(
        &self,
        lowered: &Lowered,
        wide: &bits::Proof,
        narrow: bits::Proof,
    ) -> Vec<Reason> {
        let tree = &self.body.tree;
        let mut needed = self.context.cached(wide.clone(), bits::Proof::needed_facts);
        let flags = wide.needed_flags_under(&needed);
        needed.extend(self.context.cached(narrow, bits::Proof::needed_facts));
        needed.sort_unstable();
        needed.dedup();
        let flags = flags.into_iter().filter_map(|(term, flags)| {
            let index = lowered.cones[1].values.iter().position(|value| value.lanes[0] == term)?;
            let value = lowered.values[index].0;
            Some(Reason::at(
                tree.span(tree.definition(value).at),
                prose!("`{}` has the flag `{}`", tree.name_of(value), flags),
            ))
        });
        needed.into_iter().map(|index| lowered.reasons[index].clone()).chain(flags).collect()
    }
}
