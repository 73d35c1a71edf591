//! The rules on `undef` that need the IR or all lanes at once. The rule for one lane is part of its
//! obligation.

use rustc_hash::FxHashSet;

use super::Refusal;
use crate::compare::Claim;
use crate::llvm::facts::{Lane, Lowering, Origin};
use crate::llvm::rewrite::Rewrite;
use crate::prove::bits::{Term, Var, variables};

/// The variables of a rewrite that may be another number at each use.
pub struct Undef(Vec<Var>);

/// Puts numbers in place of uses of `undef`. The original may be taken to choose any number there,
/// but the replacement may not, so it must not depend on them.
pub fn choose(
    lowering: &Lowering<'_, '_>,
    claims: &mut [Claim],
    choices: &[(Term, Term)],
) -> Result<(), Refusal> {
    if choices.is_empty() {
        return Ok(());
    }
    let in_replacement = variables(claims.iter().map(|claim| &claim.target));
    let is_free = |var: Var| lowering.is_undef_constant(var) && !in_replacement.contains(&var);
    let is_allowed = |(undef, number): &(Term, Term)| {
        undef.as_variable().is_some_and(is_free)
            && number.as_constant().is_some_and(|it| it.width() == undef.width())
    };
    if !choices.iter().all(is_allowed) {
        return Err(Refusal::Unmodelled("it chooses for a value that is not free to choose"));
    }
    let choice = |term: &Term| Some(choices.iter().find(|it| it.0 == *term)?.1.clone());
    for Claim { facts, source, .. } in claims {
        facts.iter_mut().chain([source]).for_each(|term| *term = term.substitute(choice));
    }
    Ok(())
}

impl Undef {
    /// Empty for a replacement by numbers, which uses nothing.
    pub fn of(lowering: &Lowering<'_, '_>, claims: &[Claim]) -> Self {
        if claims.iter().all(|claim| claim.target.as_constant().is_some()) {
            return Self(Vec::new());
        }
        let mut all = variables(claims.iter().flat_map(|claim| [&claim.source, &claim.target]));
        all.retain(|&var| lowering.may_be_undef(var));
        Self(all)
    }

    pub fn variables(&self) -> Vec<Var> {
        self.0.clone()
    }

    /// Lanes are proved apart, but one use chooses for all the lanes that it reaches. So if lanes
    /// share a variable, the replacement may reach each value that may be `undef` in one way only.
    pub fn check_across_lanes(
        &self,
        lowering: &Lowering<'_, '_>,
        rewrite: &Rewrite,
        claims: &[Claim],
    ) -> Result<(), Refusal> {
        let function = lowering.facts.view.function;
        if function.ty(rewrite.target).vector().is_none() || !self.is_shared(lowering, claims) {
            return Ok(());
        }
        let (mut pending, mut reached) = (rewrite.values(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            if function.constant(value).is_none() && lowering.facts.may_be_undef(value) {
                reached.insert(value).then_some(()).ok_or(Refusal::RepeatsUndef)?;
                pending.extend(lowering.opened_inputs(value));
            }
        }
        Ok(())
    }

    fn is_shared(&self, lowering: &Lowering<'_, '_>, claims: &[Claim]) -> bool {
        if let [_] = claims {
            // One lane stands for all, so they share whatever is not a lane of a vector.
            let function = lowering.facts.view.function;
            return self.0.iter().any(|&var| match *lowering.origin(var) {
                Origin::Value(value, Lane::Any) => function.ty(value).vector().is_none(),
                _ => true,
            });
        }
        let mut seen = FxHashSet::default();
        let mut by_lane = claims.iter().flat_map(|claim| variables([&claim.source]));
        by_lane.any(|var| self.0.contains(&var) && !seen.insert(var))
    }
}
