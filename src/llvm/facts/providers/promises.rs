//! Premises from attributes and metadata. A value that breaks its promise is poison, so each says
//! that the value is poison or keeps it.

use crate::llvm::facts::{Lowering, Premise, PremiseProvider, Why};
use crate::llvm::view::View;
use crate::prove::bits::{Flags, Pred, Term, UnOp};

pub struct PromisePremises;

impl PremiseProvider for PromisePremises {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        let mut premises = Vec::new();
        for leaf in &lowering.leaves {
            premises.extend(leaf.promises.iter().map(|(condition, promise)| {
                Premise::unless_poison(condition.clone(), Why::Promise(leaf.value, *promise))
            }));
        }
        premises.extend(lowering.vscale.as_ref().map(|it| vscale_range(lowering.facts.view, it)));
        premises
    }
}

fn vscale_range(view: &View<'_>, vscale: &Term) -> Premise {
    let (least, most) = view.module.vscale_range(&view.signature.attributes);
    let number = |number: u32| Term::int(vscale.width(), number.into());
    let mut parts = vec![vscale.compare(Pred::Uge, &number(least.max(1)))];
    if most >= least.max(1) {
        parts.push(vscale.compare(Pred::Ule, &number(most)));
    }
    // Before LLVM 17 the attribute gave only the two ends.
    let is_recent = view.function.needs_llvm_17 && (most == 0 || most.is_power_of_two());
    if least.is_power_of_two() && is_recent {
        parts.push(vscale.unary(UnOp::Ctpop, Flags::NONE).compare(Pred::Eq, &number(1)));
    }
    Premise { term: Term::all_of(parts), why: Why::VScale(least, most) }
}
