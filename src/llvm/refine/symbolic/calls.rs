//! What a call can reach, and the calls of the source that need no event: one that repeats an earlier
//! call, and one that nothing can notice.

use std::rc::Rc;

use super::events::{Callee, Results};
use super::state::VersionId;
use super::visible::{Footprint, Reach};
use super::{Action, Kind, Symbolic};
use crate::llvm::ir::ValueId;
use crate::llvm::refine::annotations::{self, Annotation};
use crate::llvm::refine::choices::Canonical;
use crate::llvm::refine::effects::Rights;
use crate::llvm::refine::value::{Scalar, Value};
use crate::llvm::refine::world::{Call, Insight};
use crate::llvm::refine::{Modelled, Role, Side};
use crate::prove::bits::Term;

/// A call that gives the same again and changes nothing more, as long as memory stays as it left it.
pub struct Repeatable {
    callee: (Option<String>, String, Vec<Annotation>),
    arguments: Canonical,
    /// The condition that it has returned.
    is_done: Term,
    /// `None` if it does not depend on memory.
    memory: Option<VersionId>,
    results: Results,
}

/// Each pointer among the arguments, with its position.
fn pointers<'c>(call: &'c Call<'_>) -> impl Iterator<Item = (usize, &'c Scalar)> {
    let scalars = call
        .arguments
        .iter()
        .enumerate()
        .flat_map(|(index, it)| it.iter().map(move |it| (index, it)));
    scalars.filter(|it| it.1.provenance.is_some())
}

fn count_calls(side: &Side<'_>, callee: Option<&str>) -> usize {
    side.calls().filter(|&id| side.view.function.callee(id) == callee).count()
}

impl Symbolic<'_> {
    pub(super) fn make_call(&mut self, at: ValueId, call: &Call<'_>) -> Modelled<Value> {
        let (site, arguments) = (call.site, call.arguments.concat());
        let rights = site.effects.anywhere();
        let [in_source, in_target] =
            self.sides.map(|side| count_calls(side, site.callee.as_deref()));
        // A wrong guess at which calls the target lacks only fails the proof.
        let is_surplus =
            self.role == Role::Source && site.callee.is_some() && in_target < in_source;
        let is_repeatable = is_surplus
            && rights != Rights::ALL
            && site.stem().is_none()
            && !annotations::has(&site.annotations, 1, "noalias");
        let key = is_repeatable.then(|| {
            let callee = (site.callee.clone(), site.signature.clone(), site.annotations.clone());
            (callee, self.choices.canonical(self.role, &arguments))
        });
        let is_repeated = |it: &&Repeatable| {
            key.as_ref().is_some_and(|key| (&it.callee, &it.arguments) == (&key.0, &key.1))
                && it.memory.is_none_or(|memory| memory == self.state.memory)
                && self.is_evident(&self.reached, &it.is_done)
        };
        if let Some(results) = self.repeatable.iter().find(is_repeated).map(|it| it.results.clone())
        {
            return Ok(self.sample_results(&results));
        }
        let mut action = Action::new(Kind::Call(site.signature.clone()), arguments);
        action.results = call.result.iter().map(|&ty| (ty, true)).collect();
        let results =
            if is_surplus && (in_target == 0 || !site.is_result_used) && self.is_unnoticed(call) {
                self.has_unnoticed_calls = true;
                for (_, pointer) in pointers(call).filter(|it| site.rights_on(it.0).writes) {
                    self.overwrite(pointer, None, None)?;
                }
                vec![(Term::bool(true), self.fresh_results(&action.results))]
            } else {
                action.annotations.clone_from(&site.annotations);
                action.callee = Some(self.callee(call));
                self.make_event(at, action)?
            };
        pointers(call).filter(|it| site.may_capture(it.0)).for_each(|it| self.escape(it.1));
        if let Some((callee, arguments)) = key {
            let (is_done, results) = (self.reached.clone(), results.clone());
            let memory = (rights != Rights::NONE).then_some(self.state.memory);
            self.repeatable.push(Repeatable { callee, arguments, is_done, memory, results });
        }
        Ok(self.sample_results(&results))
    }

    /// Whether only its result and private objects can tell of a call.
    fn is_unnoticed(&self, call: &Call<'_>) -> bool {
        let (site, effects) = (call.site, call.site.effects);
        let is_unseen = |(index, pointer): (usize, &Scalar)| {
            !site.rights_on(index).writes
                || self.insight == Insight::Lifetimes && self.is_private(&pointer.object())
        };
        site.surely_returns()
            && site.stem().is_none()
            && !(effects.elsewhere() | effects.inaccessible).writes
            && pointers(call).all(is_unseen)
    }

    fn callee(&self, call: &Call<'_>) -> Callee {
        let (site, escaped) = (call.site, self.state.escaped);
        let reach = |has: fn(Rights) -> bool| {
            let has_outside = has(site.effects.elsewhere());
            let objects =
                pointers(call).filter(|it| has(site.rights_on(it.0))).map(|it| it.1.object());
            Reach {
                has_outside,
                locals: if has_outside { escaped } else { Default::default() },
                objects: objects.collect(),
            }
        };
        let (mut reads, writes) = (reach(|rights| rights.reads), reach(|rights| rights.writes));
        // If it unwinds, the caller sees what it would see after a return.
        if site.may_unwind() {
            if !reads.has_outside {
                (reads.has_outside, reads.locals) = (true, self.escaped_heap());
            }
            let thrown = pointers(call).filter(|it| site.may_capture(it.0));
            let outlasts = |it: &Term| self.local_index(it).is_none_or(|it| self.is_on_heap(it));
            reads.objects.extend(thrown.map(|it| it.1.object()).filter(outlasts));
        }
        Callee {
            name: site.callee.clone(),
            address: call.address.as_ref().map(|it| it.address().clone()),
            footprint: Rc::new(Footprint { reads, writes, escaped }),
            writes: site.effects.anywhere().writes,
            may_free: site.may_free(),
            surely_returns: site.surely_returns(),
        }
    }
}
