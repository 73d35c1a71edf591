//! The ways in which a run of the target may have gone wrong, the earliest first.

use std::collections::BTreeSet;

use crate::llvm::ir::ValueId;
use crate::llvm::refine::concrete::{Concrete, Observation, Record};
use crate::llvm::refine::terms;
use crate::llvm::refine::value::Scalar;
use crate::prove::bits::Term;

pub struct Difference {
    pub at: ValueId,
    pub holds: Term,
    /// The index of the observation at which it shows, or for undefined behaviour of the requirement.
    pub index: usize,
    pub kind: DifferenceKind,
}

pub enum DifferenceKind {
    Undefined(&'static str),
    /// With what the source has there, and what the target has.
    Value(Holder, [Scalar; 2]),
    Event,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Result,
    /// With its position.
    Argument(usize),
    /// With its address.
    Byte(u64),
}

/// The condition that `new` does not refine `old`. Where a local object lies is no difference.
fn differs(world: &Concrete<'_>, old: &Scalar, new: &Scalar) -> Term {
    if world.is_placed_freely(old) || world.is_placed_freely(new) {
        return terms::and(&terms::is_value(&old.bits), &terms::not(&terms::is_value(&new.bits)));
    }
    terms::not(&terms::refines(&old.bits, &new.bits))
}

pub fn differences(world: &mut Concrete<'_>, source: &Record, target: &Record) -> Vec<Difference> {
    let mut all = Vec::new();
    for (index, (old, new)) in source.observed.iter().zip(&target.observed).enumerate() {
        let types = |it: &Observation| {
            it.values.iter().flatten().flatten().map(Scalar::ty).collect::<Vec<_>>()
        };
        if old.label != new.label || types(old) != types(new) {
            all.push(Difference {
                at: new.at,
                holds: Term::bool(true),
                index,
                kind: DifferenceKind::Event,
            });
            break;
        }
        for (position, (olds, news)) in old.values.iter().zip(&new.values).enumerate() {
            let holder =
                if new.label.is_empty() { Holder::Result } else { Holder::Argument(position) };
            all.extend(olds.iter().flatten().zip(news.iter().flatten()).map(|(a, b)| {
                let kind = DifferenceKind::Value(holder, [a.clone(), b.clone()]);
                Difference { at: new.at, holds: differs(world, a, b), index, kind }
            }));
        }
        let Some(written) = old.written.as_ref().zip(new.written.as_ref()) else { continue };
        for &address in written.0.keys().chain(written.1.keys()).collect::<BTreeSet<_>>() {
            let odd_width =
                written.0.get(&address).or(written.1.get(&address)).and_then(|it| it.odd_width);
            let [a, b] = [written.0, written.1].map(|it| {
                it.get(&address)
                    .cloned()
                    .unwrap_or_else(|| world.initial_cell(old.epoch, address, odd_width))
            });
            let is_freed = world.index_at(address).is_some_and(|it| old.freed.contains(&it));
            if a.odd_width == b.odd_width && !is_freed {
                let (at, holds) =
                    (b.written_at.unwrap_or(new.at), differs(world, &a.byte, &b.byte));
                let kind = DifferenceKind::Value(Holder::Byte(address), [a.byte, b.byte]);
                all.push(Difference { at, holds, index, kind });
            }
        }
    }
    // A value that differs at a call comes before the undefined behaviour that ends the run.
    let undefined =
        target.required.iter().enumerate().map(|(index, (at, condition, breach))| Difference {
            at: *at,
            holds: terms::not(condition),
            index,
            kind: DifferenceKind::Undefined(breach),
        });
    let (ending, passing): (Vec<_>, Vec<_>) =
        undefined.partition(|it| terms::truth(&it.holds).is_some());
    all.retain(|it| terms::truth(&it.holds) != Some(false));
    passing.into_iter().chain(all).chain(ending).collect()
}
