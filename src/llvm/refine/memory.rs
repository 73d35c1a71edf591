//! Instructions on pointers and memory.

use super::annotations::{self, is_listed};
use super::machine::{Access, Machine, Object, World};
use super::value::{Scalar, Value};
use super::{Modelled, terms, unmodelled};
use crate::llvm::ir::{BlockId, Detail, Flags, GlobalKind, Linkage, Opcode, Type, ValueId};
use crate::llvm::view::GepStep;
use crate::prove::bits::{self, BinOp, Op, Pred, Sign, Term};

/// Metadata that can only make an access undefined, and never changes its value.
const ALIASING: &str = "!tbaa !alias.scope !noalias !invariant.load";

pub fn is_aligned(address: &Term, align: u64) -> Term {
    if align <= 1 {
        return Term::bool(true);
    }
    let mask = Term::int(address.width(), i128::from(align) - 1);
    terms::test_number(Pred::Eq, &terms::binary(BinOp::And, address, &mask), 0)
}

fn is_in_bounds(pointer: &Scalar) -> Term {
    let Some(object) = &pointer.provenance else { return Term::bool(false) };
    let at_most = |a, b| terms::test(Pred::Ule, a, b);
    terms::and(&at_most(&object.start, pointer.address()), &at_most(pointer.address(), &object.end))
}

/// Constant offsets add up, so that equal addresses are mostly equal terms.
fn moved(pointer: &Scalar, by: &Term) -> Scalar {
    let (base, offset) = match by.as_constant() {
        Some(_) => {
            let (base, offset) = pointer.base_and_offset();
            (base, terms::binary(BinOp::Add, &offset, by))
        }
        None => (pointer.address(), by.clone()),
    };
    let is_zero = offset.as_constant().is_some_and(|offset| offset.is_zero());
    pointer.with_bits(if is_zero { base.clone() } else { terms::binary(BinOp::Add, base, &offset) })
}

/// One lane of a `getelementptr`.
fn element_pointer(base: &Scalar, flags: Flags, steps: &[(GepStep, &Term)]) -> Scalar {
    let width = base.bits.width();
    let flag = |own, flag| if flags.has(own) { flag } else { bits::Flags::NONE };
    let no_wrap = flag(Flags::NUSW, bits::Flags::NSW) | flag(Flags::NUW, bits::Flags::NUW);
    let (mut pointer, mut total) = (base.clone(), None::<Term>);
    let (mut kept, mut inside) = (vec![terms::is_value(&base.bits)], vec![is_in_bounds(base)]);
    let is_zero = |index| terms::test_number(Pred::Eq, index, 0);
    for &(step, index) in steps.iter().filter(|step| terms::truth(&is_zero(step.1)) != Some(true)) {
        let offset = match step {
            GepStep::Field(bytes) => Term::int(width, bytes.into()),
            GepStep::Stride(bytes) => {
                let index = match index.width() > width {
                    true => terms::apply(Op::Trunc, no_wrap, width, &[index]),
                    false => terms::resize(index, Sign::Signed, width),
                };
                let stride = Term::int(width, bytes.into());
                if bytes == 1 {
                    index
                } else {
                    terms::flagged(BinOp::Mul, no_wrap, &index, &stride)
                }
            }
        };
        let sum =
            total.map_or(offset.clone(), |sum| terms::flagged(BinOp::Add, no_wrap, &sum, &offset));
        kept.push(terms::is_value(&sum));
        total = Some(sum);
        let next = moved(&pointer, &offset);
        let rises = terms::test(Pred::Uge, next.address(), pointer.address());
        if flags.has(Flags::NUSW) {
            kept.push(terms::test(Pred::Eq, &rises, &terms::test_number(Pred::Sge, &offset, 0)));
        }
        if flags.has(Flags::NUW) {
            kept.push(rises);
        }
        inside.push(is_in_bounds(&next));
        pointer = next;
    }
    if flags.has(Flags::INBOUNDS) {
        let stays = terms::all(steps.iter().map(|step| is_zero(step.1)));
        kept.push(terms::or(&stays, &terms::all(inside)));
    }
    if total.is_none() {
        return base.clone();
    }
    pointer.with_bits(terms::poison_unless(pointer.address(), &terms::all(kept)))
}

impl<W: World> Machine<'_, W> {
    pub fn element_pointers(
        &mut self,
        source: &Type,
        flags: Flags,
        operands: &[Value],
        lanes: usize,
    ) -> Modelled<Value> {
        let pointer = |lane: usize| {
            let mut parts = operands.iter().map(|operand| &operand[lane % operand.len()]);
            let (base, indices) = (parts.next()?, parts.map(|index| &index.bits));
            let number = |index: &Term| index.as_constant()?.to_u64().map(u128::from);
            let steps = self.side.view.module.gep_steps(source, indices.clone().map(number))?;
            let fits = |step: &GepStep| {
                let (GepStep::Stride(bytes) | GepStep::Field(bytes)) = step;
                bytes >> (base.bits.width() - 1) == 0
            };
            let are_small = steps.iter().all(fits);
            let steps: Vec<_> = steps.into_iter().zip(indices).collect();
            are_small.then(|| element_pointer(base, flags, &steps))
        };
        let pointers: Option<Value> = (0..lanes).map(pointer).collect();
        pointers.ok_or_else(|| unmodelled(format_args!("a `getelementptr` over `{source}`")))
    }

    fn address_of(&mut self, object: Object) -> Modelled<Scalar> {
        let width = self.shape(&Type::Pointer(0))?[0].width;
        if object.bytes.max(object.align) >> (width - 2) != 0 {
            return Err(unmodelled("an object that fills the address space"));
        }
        self.world.address_of(object, width)
    }

    pub fn global(&mut self, name: &str) -> Modelled<Scalar> {
        let module = &self.side.view.module;
        let refuse = || unmodelled(format_args!("the global `{name}`"));
        let global = module.global(name).filter(|it| it.is_never_null()).ok_or_else(refuse)?;
        if !matches!(global.linkage, Linkage::External | Linkage::Local | Linkage::Equivalent) {
            return Err(refuse());
        }
        // The definition is part of the name, so a global that has changed is another object.
        let spelled = annotations::spell_variable(module, name)?;
        if spelled.split(' ').any(|word| word == "thread_local") {
            return Err(refuse());
        }
        let size = module.size(&global.value_type);
        let align = match global.align {
            // The low bits of a pointer to a function may hold a mode, as they do on Thumb.
            _ if global.signature().is_some() => 1,
            0 => size.map_or(1, |size| size.align),
            stated => stated,
        };
        self.address_of(Object {
            name: spelled,
            bytes: size.map_or(0, |size| size.allocated),
            may_be_larger: size.is_none() || !global.is_definition,
            align,
            is_always_live: true,
            is_mutable_global: matches!(global.kind, GlobalKind::Variable { is_constant: false }),
        })
    }

    /// The type and the alignment of an `alloca`, a `load` or a `store`, and the bytes that it takes.
    fn footprint(&self, id: ValueId) -> Modelled<(&Type, u64, u64)> {
        let instruction = &self.side.view.function[id];
        let refuse = || unmodelled(format_args!("this `{}`", instruction.opcode.word()));
        if instruction.flags.among(Flags::VOLATILE | Flags::ATOMIC) != Flags::NONE {
            return Err(unmodelled("a volatile or atomic access"));
        }
        let Detail::Memory { ty, align } = &instruction.detail else { return Err(refuse()) };
        let size = self.side.view.module.size(ty).ok_or_else(refuse)?;
        let bytes = if instruction.opcode == Opcode::Alloca { size.allocated } else { size.stored };
        Ok((ty, if *align > 0 { *align } else { size.align }, bytes))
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
            is_address && self.footprint(user).is_ok_and(|used| used.0 == ty && used.1 <= align)
        };
        !self.side.has_loops() && view.users(id).iter().all(is_whole_access)
    }

    /// What the two sides' allocas must share to be taken for one object.
    fn alloca_kind(&self, id: ValueId) -> Modelled<(u64, u64, bool)> {
        let (view, function) = (&self.side.view, self.side.view.function);
        let (_, align, bytes) = self.footprint(id)?;
        let is_marker = |&user: &ValueId| {
            function.callee(user).is_some_and(|name| name.starts_with("@llvm.lifetime."))
        };
        Ok((bytes, align, view.users(id).iter().any(is_marker)))
    }

    pub fn alloca(&mut self, id: ValueId) -> Modelled<()> {
        let function = self.side.view.function;
        let text = &function.text[function[id].body];
        let is_plain = function[id].block == BlockId::ENTRY
            && function.operands(id).iter().all(|&count| function.int(count) == Some(1))
            && *function.ty(id) == Type::Pointer(0)
            && !text.split_whitespace().any(|word| matches!(word, "inalloca" | "swifterror"));
        if !is_plain {
            return Err(unmodelled("an `alloca` with a count, or outside the entry block,"));
        }
        if self.is_slot(id) {
            if !self.side.view.users(id).is_empty() {
                let shape = self.shape(self.footprint(id)?.0)?;
                let undef = self.undef(&shape);
                self.slots.insert(id, undef);
            }
            return Ok(());
        }
        let kind @ (bytes, align, _) = self.alloca_kind(id)?;
        let earlier = function.instructions_in(BlockId::ENTRY).take_while(|&other| other < id);
        let is_alike = |&other: &ValueId| {
            function[other].opcode == Opcode::Alloca
                && self.alloca_kind(other) == Ok(kind)
                && !self.is_slot(other)
        };
        let pointer = self.address_of(Object {
            name: format!("alloca {kind:?} {}", earlier.filter(is_alike).count()),
            bytes,
            may_be_larger: false,
            align,
            is_always_live: !self.side.has_lifetime_markers,
            is_mutable_global: false,
        })?;
        self.define(id, vec![pointer]);
        Ok(())
    }

    pub fn require_dereferenceable(&mut self, pointer: &Scalar, bytes: u64) {
        let breach = "needs memory that is not dereferenceable";
        let Some(object) = &pointer.provenance else { return };
        let room = terms::binary(BinOp::Sub, &object.end, pointer.address());
        let wide = terms::resize(&room, Sign::Unsigned, 64);
        let fits = terms::test_number(Pred::Uge, &wide, bytes.into());
        self.require(terms::and(&is_in_bounds(pointer), &fits), breach);
        let is_live = self.world.is_live(object);
        self.require(is_live, breach);
    }

    fn access(
        &mut self,
        id: ValueId,
        address: ValueId,
        annotations: Vec<annotations::Annotation>,
    ) -> Modelled<Option<Access>> {
        let is_slot = self.slots.contains_key(&address);
        if let Some(other) =
            annotations.iter().find(|it| is_slot || !is_listed(ALIASING, it.name()))
        {
            return Err(unmodelled(format_args!("`{}` on this access", other.name())));
        }
        if is_slot {
            return Ok(None);
        }
        let (ty, align, bytes) = self.footprint(id)?;
        let (shape, ty) = (self.shape(ty)?, ty.clone());
        if !matches!(ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Pointer(_)) {
            return Err(unmodelled("a load or store of an aggregate"));
        }
        let pointer = self.operand(address)?;
        let pointer = self.well_defined(&pointer, "accesses memory at poison or `undef`").remove(0);
        self.require_dereferenceable(&pointer, bytes);
        self.require(is_aligned(pointer.address(), align), "accesses memory that is not aligned");
        Ok(Some(Access { pointer, ty, shape, bytes, annotations }))
    }

    pub fn load(&mut self, id: ValueId) -> Modelled<Value> {
        let address = self.side.view.function.operands(id)[0];
        let mut attached = self.attachments(id, 1)?;
        let promises = annotations::take_promises(&mut attached, 1);
        attached.retain(|it| it.name() != "noundef");
        let stored = match self.access(id, address, attached)? {
            Some(access) => self.world.load(id, access)?,
            None => self.slots[&address].clone(),
        };
        let value = self.world.choices().resample(self.role, &stored);
        Ok(self.promised(value, &promises))
    }

    pub fn store(&mut self, id: ValueId) -> Modelled<()> {
        let operands = self.side.view.function.operands(id);
        let (value, attached) = (self.operand(operands[0])?, self.attachments(id, 0)?);
        match self.access(id, operands[1], attached)? {
            Some(access) => self.world.store(id, access, value)?,
            None => _ = self.slots.insert(operands[1], value),
        }
        Ok(())
    }
}
