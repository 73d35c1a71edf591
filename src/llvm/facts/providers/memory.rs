//! Premises on memory: where the objects in a question can lie, and which loads are known.

use crate::llvm::facts::lower::{end, is_aligned};
use crate::llvm::facts::{Lowering, Premise, PremiseProvider, Why};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Pred, Term};

const OBJECTS: Cap = Cap::new(6, "objects that are stated to be disjoint");

pub struct MemoryPremises;

impl PremiseProvider for MemoryPremises {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        // The term of a known load says it all. Its premise only carries the reason.
        let known = |why: &Why| Premise { term: Term::bool(true), why: why.clone() };
        let mut premises: Vec<Premise> = lowering.known_loads.iter().map(known).collect();
        for (index, (object, start)) in lowering.objects.iter().enumerate() {
            let why = |make: fn(_) -> Why| make(object.clone());
            if !object.may_be_null {
                let term = start.compare(Pred::Ne, &Term::int(start.width(), 0));
                premises.push(Premise::unless_poison(term, why(Why::NotNull)));
            }
            if let Some(term) = is_aligned(start, object.align) {
                premises.push(Premise { term, why: why(Why::Aligned) });
            }
            let Some(limit) = end(start, object.bytes).filter(|_| object.bytes > 0) else {
                continue;
            };
            premises.push(Premise { term: limit.is_not_poison(), why: why(Why::Size) });
            for (other, other_start) in
                lowering.objects[..index].iter().filter(|_| OBJECTS.admits(index + 1))
            {
                if let Some(other_limit) = end(other_start, other.bytes)
                    && lowering.facts.are_disjoint(other, object, lowering.at)
                    && other_start.width() == start.width()
                {
                    let orders = [
                        limit.compare(Pred::Ule, other_start),
                        other_limit.compare(Pred::Ule, start),
                    ];
                    let term = orders[0].binary(BinOp::Or, Flags::NONE, &orders[1]);
                    premises
                        .push(Premise { term, why: Why::Disjoint(other.clone(), object.clone()) });
                }
            }
        }
        premises
    }
}
