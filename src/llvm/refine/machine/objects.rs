//! Globals, `alloca` and lifetime markers.

use super::Machine;
use crate::llvm::ir::{BlockId, GlobalKind, Linkage, Opcode, Type, UnnamedAddr, ValueId};
use crate::llvm::refine::annotations;
use crate::llvm::refine::value::{Scalar, Value};
use crate::llvm::refine::world::{GlobalTraits, Insight, Object, ObjectKind, World};
use crate::llvm::refine::{Modelled, terms, unmodelled};
use crate::prove::bits::{BinOp, Flags, Sign, Term};

impl<W: World> Machine<'_, W> {
    pub(super) fn pointer_width(&self) -> Modelled<u32> {
        Ok(self.shape(&Type::Pointer(0))?[0].width)
    }

    /// The size of an object as a term.
    fn object_size(&self, bytes: u64, align: u64) -> Modelled<Term> {
        let width = self.pointer_width()?;
        match bytes.max(align) >> (width - 2) {
            0 => Ok(Term::int(width, bytes.into())),
            _ => Err(unmodelled("an object that fills the address space")),
        }
    }

    pub(super) fn global(&mut self, name: &str) -> Modelled<Scalar> {
        let module = &self.side.view.module;
        let refuse = || unmodelled(format_args!("the global `{name}`"));
        let global = module.global(name).filter(|it| it.is_never_null()).ok_or_else(refuse)?;
        let spelled = self.side.spell_global(name)?;
        if global.linkage == Linkage::Appending || annotations::is_listed(&spelled, "thread_local")
        {
            return Err(refuse());
        }
        let size = module.size(&global.value_type);
        let align = match global.align {
            // The low bits of a pointer to a function may hold a mode, as they do on Thumb.
            _ if global.signature().is_some() => 1,
            0 => size.map_or(1, |size| size.align),
            stated => stated,
        };
        let contents = global.constant_contents();
        let kind = ObjectKind::Global(GlobalTraits {
            is_constant: !matches!(global.kind, GlobalKind::Variable { is_constant: false }),
            is_internal: global.linkage == Linkage::Local,
            has_fixed_contents: contents.is_some(),
            may_be_larger: size.is_none() || !global.is_definition || global.is_interposable(),
            may_share_address: global.is_interposable() || global.unnamed_addr != UnnamedAddr::No,
        });
        let size = self.object_size(size.map_or(0, |size| size.allocated), align)?;
        let pointer = self.world.allocate(self.at, Object { name: spelled, size, align, kind })?;
        self.initializers.extend(contents.map(|contents| (pointer.object(), contents)));
        Ok(pointer)
    }

    /// Whether an `alloca` is only loaded and stored whole, so that it is as good as a register.
    fn is_slot(&self, id: ValueId) -> bool {
        let (view, function) = (&self.side.view, self.side.view.function);
        let Ok((ty, align, _)) = self.footprint(id) else { return false };
        let is_whole_access = |&user: &ValueId| {
            let is_address = match (function[user].opcode, function.operands(user)) {
                (Opcode::Load, _) => true,
                (Opcode::Store, [value, _]) => *value != id,
                _ => false,
            };
            is_address
                && self.footprint(user).is_ok_and(|used| used.0 == ty && used.1 <= align)
                && self
                    .side
                    .attachments(user)
                    .is_ok_and(|all| !all.iter().any(|it| it.is_promise()))
        };
        !self.side.has_loops()
            && function[id].block == BlockId::ENTRY
            && function.operands(id).iter().all(|&count| function.int(count) == Some(1))
            && view.users(id).iter().all(is_whole_access)
            && self.shape(ty).is_ok()
    }

    pub(super) fn alloca(&mut self, id: ValueId) -> Modelled<()> {
        let (view, function) = (&self.side.view, self.side.view.function);
        let is_special = |word| matches!(word, "inalloca" | "swifterror");
        if *function.ty(id) != Type::Pointer(0)
            || function.text[function[id].body].split_whitespace().any(is_special)
        {
            return Err(unmodelled("this kind of `alloca`"));
        } else if function[id].block != BlockId::ENTRY && self.side.has_loops() {
            return Err(unmodelled("an `alloca` outside the entry block of a function with loops"));
        }
        let (ty, align, bytes) = self.footprint(id)?;
        if self.is_slot(id) {
            let shape = self.shape(ty)?.into_iter();
            let blank =
                shape.map(|ty| ty.with_bits(self.world.blank(self.role, ty.width))).collect();
            self.slots.insert(id, blank);
            return Ok(());
        }
        let mut size = self.object_size(bytes, align)?;
        for count in self.operands(function.operands(id))? {
            let count =
                &self.well_defined(&count, "allocates an undefined number of bytes")[0].bits;
            if count.width() > size.width() {
                return Err(unmodelled("an `alloca` whose count is wider than a pointer"));
            }
            let count = terms::resize(count, Sign::Unsigned, size.width());
            let fits = terms::is_value(&terms::flagged(BinOp::Mul, Flags::NUW, &count, &size));
            self.require(fits, "allocates more than the stack can hold");
            size = terms::binary(BinOp::Mul, &count, &size);
        }
        let has_marker = |start| {
            let mut callees = view.users(id).iter().filter_map(|&user| function.callee(user));
            callees.any(|name| name.starts_with(start))
        };
        let kind = ObjectKind::Stack {
            has_markers: has_marker("@llvm.lifetime."),
            starts_dead: has_marker("@llvm.lifetime.start"),
        };
        let name = function.name(id).into();
        let pointer = self.world.allocate(id, Object { name, size, align, kind })?;
        self.define(id, vec![pointer]);
        Ok(())
    }

    /// Gives `false` if it is left to be a call.
    pub(super) fn lifetime_marker(&mut self, id: ValueId, arguments: &[Value]) -> Modelled<bool> {
        let function = self.side.view.function;
        let refuse = || unmodelled("a lifetime marker on what is no whole `alloca`");
        let (&marked, sizes) = function.arguments(id).split_last().ok_or_else(refuse)?;
        let pointer = arguments.last().and_then(|it| it.first()).ok_or_else(refuse)?;
        if pointer.bits == Term::poison(pointer.bits.width()) {
            return Ok(true);
        }
        let is_whole = |&size: &ValueId| {
            function
                .int(size)
                .is_some_and(|size| Some(size as u64) == pointer.room() || size as i64 == -1)
        };
        if function.opcode(marked) != Some(Opcode::Alloca) || !sizes.iter().all(is_whole) {
            return Err(refuse());
        }
        let is_followed = self.world.insight() == Insight::Lifetimes;
        if is_followed {
            let starts =
                function.callee(id).is_some_and(|it| it.starts_with("@llvm.lifetime.start"));
            self.world.set_live(id, pointer, starts)?;
        }
        Ok(is_followed)
    }
}
