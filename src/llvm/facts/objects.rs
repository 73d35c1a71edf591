//! Allocated objects: how large they are, and which of them cannot overlap.
//!
//! # Model
//!
//! An [`Object`] is a lower bound on the bytes that lie at some address: those of an `alloca`, of a
//! global, or of a `dereferenceable` or `byval` parameter. No object wraps around the address space,
//! and none holds null unless null is valid there.
//!
//! # Why it is sound
//!
//! LLVM gives two objects different bytes only if both are alive at one moment and neither is empty.
//! So two are called disjoint only where that is sure:
//!
//! - Lifetime markers and `llvm.stackrestore` let two `alloca`s share a slot, so they must be seen
//!   alive together. A call may free what a parameter points at, so the `alloca` must precede it.
//! - A global with `unnamed_addr` may be merged with another, and an interposable one may be replaced
//!   by an alias. Two globals that other modules may define could be aliases of each other.
//! - An alias, an ifunc, an `extern_weak` or absolute symbol, and a name with two definitions are no
//!   objects at all. A size is exact only if no other definition can take this one's place.

use std::cell::OnceCell;
use std::sync::Arc;

use super::Facts;
use crate::llvm::ir::{
    Attribute, BlockId, Detail, Flags, Global, GlobalKind, Linkage, Opcode, Type, UnnamedAddr,
    ValueId,
};
use crate::prove::Cap;

const SCANNED: Cap = Cap::new(1024, "instructions to search for lifetime markers");
const STARTS: Cap = Cap::new(4, "starts of the lifetime of one `alloca`");

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// An `alloca`, or a parameter that is known to point at some bytes.
    Local(ValueId),
    Global(Arc<str>),
}

/// The bytes from some address on.
#[derive(Clone, Debug)]
pub struct Object {
    pub identity: Identity,
    /// It has at least so many.
    pub bytes: u64,
    /// The address is its start, and it has no more than `bytes`.
    pub is_whole: bool,
    pub align: u64,
    pub may_be_null: bool,
    address_space: u32,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Stack,
    /// The caller's copy of a `byval` argument.
    Copy,
    /// Some part of any object that was there when the function began.
    Argument,
    /// Another name may stand for the same bytes.
    SharedGlobal,
    /// In another module, or replaced from there, where it may be an alias.
    DeclaredGlobal,
    DefinedGlobal,
}

/// What a function does with its stack, once that has been asked.
#[derive(Default)]
pub struct StackUse {
    /// In the entry block; its terminator if it has none.
    first_call: OnceCell<ValueId>,
    is_restored: OnceCell<bool>,
}

impl Facts<'_> {
    pub(super) fn local_object(&self, value: ValueId) -> Option<Object> {
        let (view, function) = (self.view, self.view.function);
        let ty = function.ty(value);
        let address_space = ty.address_space()?;
        let (kind, bytes, align) = match function.instruction(value) {
            Some(instruction) => {
                let (Opcode::Alloca, Detail::Memory { ty, align }) =
                    (instruction.opcode, &instruction.detail)
                else {
                    return None;
                };
                if instruction.flags.has(Flags::INALLOCA) {
                    return None;
                }
                let count =
                    function.operands(value).first().map_or(Some(1), |&it| function.int(it));
                let bytes =
                    view.module.size(ty).zip(count).and_then(|(size, count)| {
                        size.allocated.checked_mul(count.try_into().ok()?)
                    });
                (Kind::Stack, bytes, *align)
            }
            None => {
                let attributes = &view.signature.parameters.get(value.index())?.attributes;
                let is_copy = attributes.has(Attribute::ByValue);
                let bytes =
                    Some(attributes.dereferenceable).filter(|&bytes| bytes > 0 || is_copy)?;
                (if is_copy { Kind::Copy } else { Kind::Argument }, Some(bytes), 0)
            }
        };
        let (is_whole, may_be_null) =
            (kind == Kind::Stack && bytes.is_some(), self.null_is_valid(ty));
        let (identity, bytes) = (Identity::Local(value), bytes.unwrap_or(0));
        Some(Object { identity, bytes, is_whole, align, may_be_null, address_space, kind })
    }

    /// `None` for a name that may stand for any address, null too.
    pub(super) fn global_object(&self, name: &Arc<str>) -> Option<Object> {
        let global = self.view.module.global(name)?;
        if global.is_absolute || global.linkage == Linkage::ExternWeak {
            return None;
        }
        let (size, align) = match global.kind {
            GlobalKind::Variable { .. } => (self.view.module.global_size(global), global.align),
            // Its address may have low bits set, as in Thumb code.
            GlobalKind::Function(_) => (Some(1), 0),
            GlobalKind::Alias | GlobalKind::IFunc => return None,
        };
        let kind = if global.is_interposable() || global.unnamed_addr != UnnamedAddr::No {
            Kind::SharedGlobal
        } else if global.is_definition && global.linkage != Linkage::Equivalent {
            Kind::DefinedGlobal
        } else {
            Kind::DeclaredGlobal
        };
        let address_space = global.address_space;
        // A function that names no address space is in the one that the layout gives to code.
        if global.signature().is_some() && address_space != self.view.module.layout()?.program_space
        {
            return None;
        }
        Some(Object {
            identity: Identity::Global(name.clone()),
            bytes: size.unwrap_or(0),
            is_whole: size.is_some() && has_own_size(global),
            align,
            may_be_null: self.null_is_valid(&Type::Pointer(address_space)),
            address_space,
            kind,
        })
    }

    /// Whether no byte of one is a byte of the other, given that `at` runs.
    pub(super) fn are_disjoint(&self, a: &Object, b: &Object, at: ValueId) -> bool {
        use Kind::{Argument, Copy, DeclaredGlobal, DefinedGlobal, SharedGlobal, Stack};
        // One global has several spellings, since an address space may be named or numbered.
        let is_same = a.identity == b.identity;
        if is_same || a.bytes == 0 || b.bytes == 0 || a.address_space != b.address_space {
            return false;
        }
        let alloca = |object: &Object| match object.identity {
            Identity::Local(value) if self.view.is_available(value, at) => Some(value),
            _ => None,
        };
        let one_way = |a: &Object, b: &Object| match (a.kind, b.kind) {
            (Stack, Stack) => {
                alloca(a).zip(alloca(b)).is_some_and(|(a, b)| self.live_together(a, b, at))
            }
            // A call may free what an argument points at.
            (Stack, Argument) => alloca(a).is_some_and(|a| self.precedes_calls(a)),
            (Stack, _) => alloca(a).is_some(),
            (Copy, SharedGlobal | DeclaredGlobal | DefinedGlobal) => true,
            (DefinedGlobal, DeclaredGlobal | DefinedGlobal) => true,
            _ => false,
        };
        one_way(a, b) || one_way(b, a)
    }

    /// Whether `a` is alive at some moment when `b` is. Otherwise they may share their bytes.
    fn live_together(&self, a: ValueId, b: ValueId, at: ValueId) -> bool {
        let (Some(a_markers), Some(b_markers)) =
            (self.lifetime_markers(a), self.lifetime_markers(b))
        else {
            return false;
        };
        if a_markers.is_empty()
            && (self.precedes_calls(a) || b_markers.is_empty() && self.never_restores_stack())
        {
            return true;
        }
        // Both are started in one block that has run, and nothing ends in between.
        let function = self.view.function;
        let is_start = |&call: &ValueId| {
            function.callee(call).is_some_and(|it| it.starts_with("@llvm.lifetime.start"))
        };
        let ends = |call| {
            function
                .callee(call)
                .is_some_and(|it| it.starts_with("@llvm.lifetime.end") || is_restore(it))
        };
        let follows = |first: ValueId, second: ValueId| {
            first < second
                && function[first].block == function[second].block
                && self.view.is_available(second, at)
                && SCANNED.admits((second.0 - first.0) as usize)
                && !(first.0..second.0).map(ValueId).any(ends)
        };
        let mut starts = STARTS.take(a_markers.iter().copied().filter(is_start));
        starts.any(|first| {
            STARTS
                .take(b_markers.iter().copied().filter(is_start))
                .any(|second| follows(first, second))
        })
    }

    /// `None` if there is too much to search.
    fn lifetime_markers(&self, alloca: ValueId) -> Option<Vec<ValueId>> {
        let function = self.view.function;
        let (mut markers, mut pointers, mut scanned) = (Vec::new(), vec![alloca], 0);
        while let Some(pointer) = pointers.pop() {
            let users = self.view.users(pointer);
            scanned += users.len();
            for &user in Some(users).filter(|_| SCANNED.admits(scanned))? {
                match function[user].opcode {
                    // Before LLVM 22, a marker could name the object through these.
                    Opcode::BitCast
                    | Opcode::AddrSpaceCast
                    | Opcode::GetElementPtr
                    | Opcode::Select
                    | Opcode::Phi => pointers.push(user),
                    _ if function
                        .callee(user)
                        .is_some_and(|it| it.starts_with("@llvm.lifetime.")) =>
                    {
                        markers.push(user)
                    }
                    _ => {}
                }
            }
        }
        Some(markers)
    }

    /// Whether it is made in the entry block, before anything could free memory or save the stack.
    fn precedes_calls(&self, alloca: ValueId) -> bool {
        let function = self.view.function;
        let first_call = self.stack.first_call.get_or_init(|| {
            let calls =
                |&it: &ValueId| matches!(function[it].opcode, Opcode::Call | Opcode::Opaque);
            function
                .instructions_in(BlockId::ENTRY)
                .find(calls)
                .unwrap_or(function.terminator(BlockId::ENTRY))
        });
        alloca < *first_call
    }

    fn never_restores_stack(&self) -> bool {
        let function = self.view.function;
        let may_restore = |it: ValueId| {
            function[it].opcode == Opcode::Opaque || function.callee(it).is_some_and(is_restore)
        };
        !self.stack.is_restored.get_or_init(|| function.instructions().any(may_restore))
    }
}

fn is_restore(callee: &str) -> bool {
    callee.starts_with("@llvm.stackrestore")
}

/// Whether no larger definition can take the place of this one.
fn has_own_size(global: &Global) -> bool {
    global.is_definition
        && matches!(global.kind, GlobalKind::Variable { .. })
        && !global.is_replaceable()
}
