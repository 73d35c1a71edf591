//! Births and deaths of the objects whose addresses can be seen.
//!
//! Two objects may have one address unless they are live at the same time. So where an address can be
//! seen, the order of births and deaths can be seen too, and each of them is an event.

use rustc_hash::FxHashSet;

use super::{Action, Kind, Symbolic};
use crate::llvm::ir::{Opcode, ValueId};
use crate::llvm::refine::{Modelled, Side};

/// Whether a use of a pointer tells nothing of its address but whether that is null.
fn hides_address(side: &Side<'_>, user: ValueId, pointer: ValueId) -> bool {
    let function = side.view.function;
    match function[user].opcode {
        Opcode::Load => true,
        Opcode::Store => function.operands(user)[0] != pointer,
        // A pointer that has moved is null for one address of its object.
        Opcode::ICmp => {
            matches!(function.opcode(pointer), Some(Opcode::Alloca | Opcode::Call))
                && function[user].predicate().is_some_and(|it| it.sign().is_none())
                && function.operands(user).iter().any(|&it| function.is_null(it))
        }
        Opcode::Call => side.call_site(user).is_ok_and(|site| {
            let mut uses =
                function.arguments(user).iter().enumerate().filter(|it| *it.1 == pointer);
            site.stem() == Some("lifetime")
                || site.may_be_builtin && site.callee.as_deref() == Some("@free")
                || site.returned().is_none() && uses.all(|it| !site.may_capture(it.0))
        }),
        _ => false,
    }
}

/// Whether anything may depend on where the object lies that this instruction makes.
fn shows_address(side: &Side<'_>, allocation: ValueId) -> bool {
    let (mut pending, mut seen) = (vec![allocation], FxHashSet::default());
    while let Some(pointer) = pending.pop() {
        for &user in side.view.users(pointer) {
            match side.view.function[user].opcode {
                Opcode::GetElementPtr | Opcode::Phi | Opcode::Select => {
                    pending.extend(seen.insert(user).then_some(user));
                }
                _ if hides_address(side, user, pointer) => {}
                _ => return true,
            }
        }
    }
    false
}

/// Whether it shows the address of an object that is not live throughout.
pub(super) fn shows_lifetimes(side: &Side<'_>) -> bool {
    let function = side.view.function;
    let allocation = |call: ValueId| match function.callee(call)? {
        "@malloc" | "@calloc" => Some(call),
        name if name.starts_with("@llvm.lifetime.") => function.arguments(call).last().copied(),
        _ => None,
    };
    side.calls().filter_map(allocation).any(|it| shows_address(side, it))
}

impl Symbolic<'_> {
    /// Whether the births and deaths of the object that this instruction makes are events.
    pub(super) fn is_ordered(&self, allocation: ValueId) -> bool {
        self.target_shows_lifetimes && shows_address(self.sides[self.role as usize], allocation)
    }

    pub(super) fn order_lifetime(
        &mut self,
        at: ValueId,
        local: usize,
        starts: bool,
    ) -> Modelled<()> {
        if self.locals[local].is_ordered[self.role as usize] {
            self.act(at, Action::new(Kind::Lifetime { local, starts }, Vec::new()))?;
        }
        Ok(())
    }
}
