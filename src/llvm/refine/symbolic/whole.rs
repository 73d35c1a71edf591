//! Memory in which each store is an event. A load looks back past the stores that surely miss it, and
//! beyond that reads a function of the last event that wrote.

use rustc_hash::FxHashMap;

use super::reads::Subject;
use super::state::{Change, Locals, VersionId};
use super::{Action, Kind, Symbolic};
use crate::llvm::ir::ValueId;
use crate::llvm::refine::value::{self, Value};
use crate::llvm::refine::world::Access;
use crate::llvm::refine::{Modelled, terms};

impl Symbolic<'_> {
    fn are_apart(&self, a: &Access, b: &Access) -> bool {
        let is_past = |first: &Access, second: &Access| {
            terms::as_number(&second.pointer.distance_from(&first.pointer))
                .is_some_and(|it| it >= first.bytes)
        };
        let objects = [&a.pointer.object(), &b.pointer.object()];
        terms::truth(&self.same_objects(objects, [Locals::ALL; 2])) == Some(false)
            || is_past(a, b) && is_past(b, a)
    }

    pub(super) fn load_whole(&mut self, load: &Access) -> Value {
        self.contents(self.state.memory, load, &mut FxHashMap::default())
    }

    fn contents(
        &mut self,
        mut id: VersionId,
        load: &Access,
        known: &mut FxHashMap<VersionId, Value>,
    ) -> Value {
        while let Change::Stored { access, value } = &*self.versions[id.0].change {
            if access.ty == load.ty
                && terms::truth(&self.same_place(&access.pointer, &load.pointer)) == Some(true)
            {
                return self.choices.resample(self.role, value);
            } else if !self.are_apart(access, load) {
                break;
            }
            id = self.versions[id.0].before;
        }
        if let Some(value) = known.get(&id) {
            return value.clone();
        }
        let version = &self.versions[id.0];
        let (before, event) = (version.before, version.event.clone());
        let value = match &*version.change.clone() {
            Change::Joined { condition, other } => {
                let [yes, no] = [*other, before].map(|arm| self.contents(arm, load, known));
                value::choose(condition, &yes, &no)
            }
            _ => self.read(
                self.role,
                Subject::Value(load.ty.clone()),
                (&event, &load.pointer),
                |world| load.shape.iter().map(|&ty| world.input(ty, true, true)).collect(),
            ),
        };
        known.insert(id, value.clone());
        value
    }

    pub(super) fn store_whole(
        &mut self,
        at: ValueId,
        access: Access,
        value: Value,
    ) -> Modelled<()> {
        let arguments = [value.clone(), vec![access.pointer.clone()]].concat();
        let mut action = Action::new(Kind::Store(access.ty.clone()), arguments);
        action.annotations.clone_from(&access.annotations);
        self.act(at, action)?;
        self.change_memory(Change::Stored { access, value });
        Ok(())
    }
}
