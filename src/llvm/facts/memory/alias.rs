//! Whether an instruction may write to an address.
//!
//! # Why it is sound
//!
//! A pointer may access only the object on which it is based, and a `getelementptr` stays based on
//! its operand whatever its offset. Bytes that are accessed through a `noalias` parameter are not
//! written through any pointer that is not based on it. An `alloca` or such a parameter is *private*
//! if each use of each pointer into it is seen, and none lets the pointer escape. Only an instruction
//! with one of those pointers as an operand can then write to it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::address::{self, Address};
use super::is_simple;
use crate::llvm::facts::Facts;
use crate::llvm::ir::{Attribute, ConstantKind, Intrinsic, Opcode, Type, ValueId};
use crate::llvm::view::is_pure;
use crate::prove::Cap;

const USES: Cap = Cap::new(1024, "uses of a pointer that are searched for an escape");

impl Facts<'_> {
    pub(super) fn may_write(&self, instruction: ValueId, address: &Address) -> bool {
        let function = self.view.function;
        let may_reach = |pointer: ValueId| self.may_alias(pointer, address.root);
        match function[instruction].opcode {
            opcode if opcode.only_computes() => false,
            Opcode::Br | Opcode::Switch => false,
            Opcode::Alloca => false,
            Opcode::Load if is_simple(function, instruction) => false,
            Opcode::Store if is_simple(function, instruction) => {
                may_reach(address::pointer(function, instruction))
                    && !Address::of(self.view, instruction).is_some_and(|it| it.is_beside(address))
            }
            Opcode::Call | Opcode::Invoke => self.call_may_write(instruction, address.root),
            Opcode::Opaque => true,
            _ => self.is_shared_with(instruction, address.root),
        }
    }

    fn call_may_write(&self, call: ValueId, root: ValueId) -> bool {
        let (function, attributes) = (self.view.function, self.view.call_attributes(call));
        let callee = function.callee(call).unwrap_or_default();
        // Other code of this function, or its caller, may have run by the time that these return.
        if self.view.may_return_twice(call) || callee.starts_with("@llvm.coro.") {
            return true;
        }
        let is_inert = is_pure(function, call)
            || function[call].intrinsic() == Some(Intrinsic::Assume)
            || callee.starts_with("@llvm.dbg.");
        if is_inert || attributes.has(Attribute::ReadOnly) {
            return false;
        }
        // A call that waits for another thread lets that one's writes be seen.
        if attributes.has(Attribute::WritesOnlyArguments) && attributes.has(Attribute::NoAcquire) {
            // A named type may stand for a pointer.
            let is_number = |it| matches!(function.ty(it).scalar(), Type::Int(_) | Type::Float(_));
            let mut pointers = function.arguments(call).iter().filter(|&&it| !is_number(it));
            return pointers.any(|&pointer| self.may_alias(pointer, root));
        }
        self.is_shared_with(call, root)
    }

    /// Whether an instruction that may write anywhere can get at the object.
    fn is_shared_with(&self, instruction: ValueId, root: ValueId) -> bool {
        let operands = self.view.function.operands(instruction);
        self.private_pointers(root).is_none_or(|own| operands.iter().any(|it| own.contains(it)))
    }

    /// Whether a write through `pointer` may change what is read through one based on `root`.
    fn may_alias(&self, pointer: ValueId, root: ValueId) -> bool {
        let other = address::root_of_pointer(self.view.function, pointer);
        let is_out_of_reach = |object: ValueId, pointer: ValueId| {
            self.private_pointers(object).is_some_and(|own| !own.contains(&pointer))
        };
        other == root
            || !(self.are_distinct(root, other)
                || is_out_of_reach(root, other)
                || is_out_of_reach(other, root))
    }

    /// Whether two different roots are sure to be based on different objects.
    fn are_distinct(&self, a: ValueId, b: ValueId) -> bool {
        let function = self.view.function;
        let global = |it: ValueId| match &function.constant(it)?.kind {
            ConstantKind::Global(name) => self.global_object(name),
            _ => None,
        };
        let is_parameter = |it: ValueId| it.index() < function.parameters().len();
        let is_origin = |it| is_parameter(it) || self.is_own_object(it) || global(it).is_some();
        match (global(a), global(b)) {
            (Some(first), Some(second)) => self.are_disjoint(&first, &second, a),
            _ => self.is_own_object(a) && is_origin(b) || self.is_own_object(b) && is_origin(a),
        }
    }

    /// Whether it is an `alloca` or a `noalias` parameter.
    fn is_own_object(&self, value: ValueId) -> bool {
        self.is_noalias(value) || self.view.function.opcode(value) == Some(Opcode::Alloca)
    }

    fn is_noalias(&self, value: ValueId) -> bool {
        let parameter = self.view.signature.parameters.get(value.index());
        parameter.is_some_and(|it| it.attributes.has(Attribute::NoAlias))
    }

    /// All that may point into the object at `root`, if it is private.
    fn private_pointers(&self, root: ValueId) -> Option<Rc<FxHashSet<ValueId>>> {
        if !self.is_own_object(root) {
            return None;
        }
        let mut known = self.memory.private.borrow_mut();
        known.entry(root).or_insert_with(|| self.derived_pointers(root).map(Rc::new)).clone()
    }

    /// `None` if one of them may escape.
    fn derived_pointers(&self, root: ValueId) -> Option<FxHashSet<ValueId>> {
        let (view, function) = (self.view, self.view.function);
        let (mut derived, mut pending, mut uses) = (FxHashSet::from_iter([root]), vec![root], 0);
        while let Some(pointer) = pending.pop() {
            uses += view.users(pointer).len();
            USES.check(uses).ok()?;
            for &user in view.users(pointer) {
                match function[user].opcode {
                    Opcode::GetElementPtr | Opcode::Phi | Opcode::Select | Opcode::BitCast => {
                        pending.extend(derived.insert(user).then_some(user));
                    }
                    Opcode::ICmp => {}
                    Opcode::Load if is_simple(function, user) => {}
                    Opcode::Store
                        if is_simple(function, user) && function.operands(user)[0] != pointer => {}
                    Opcode::Call | Opcode::Invoke if !view.may_capture(user, pointer) => {}
                    _ => return None,
                }
            }
        }
        Some(derived)
    }
}
