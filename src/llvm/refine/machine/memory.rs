//! Loads, stores, and the intrinsics that copy and fill memory.

use super::{Machine, is_aligned};
use crate::llvm::ir::{Detail, Flags, Opcode, Type, ValueId};
use crate::llvm::refine::annotations::{self, Annotation, is_listed};
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::world::{Access, Data, Insight, World};
use crate::llvm::refine::{Modelled, Role, terms, unmodelled};
use crate::llvm::view::GepStep;
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign, Term};

/// Metadata that can only make an access undefined, and never changes its value.
const ALIASING: &str = "!tbaa !alias.scope !noalias !invariant.load";

const PADDING: Cap = Cap::new(256, "bytes of padding in one store");

fn refuse_other_metadata(annotations: &[Annotation]) -> Modelled<()> {
    match annotations.iter().find(|it| !is_listed(ALIASING, it.name())) {
        Some(other) => Err(unmodelled(format_args!("`{}` on this access", other.name()))),
        None => Ok(()),
    }
}

impl<W: World> Machine<'_, W> {
    /// The type and the alignment of an `alloca`, a `load` or a `store`, and the bytes that it takes.
    pub(super) fn footprint(&self, id: ValueId) -> Modelled<(&Type, u64, u64)> {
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

    /// The offset and the type of a member of an array or a struct.
    pub(super) fn member_at(&self, ty: &Type, index: u64) -> Option<(u64, Type)> {
        let module = &self.side.view.module;
        let member = match module.resolve(ty)? {
            Type::Array(array) if index < array.length => &array.element,
            Type::Struct(record) => record.fields.get(usize::try_from(index).ok()?)?,
            _ => return None,
        };
        let offset = match *module.gep_steps(ty, [Some(0), Some(index.into())])?.last()? {
            GepStep::Field(offset) => offset,
            GepStep::Stride(stride) => stride.checked_mul(index)?,
        };
        Some((offset, member.clone()))
    }

    /// The scalars and vectors that a type is made of, in order, each with its offset.
    fn leaves(&self, ty: &Type, start: u64, leaves: &mut Vec<(u64, Type)>) {
        match self.side.view.module.resolve(ty) {
            Some(Type::Array(_) | Type::Struct(_)) => {
                for (offset, member) in (0..).map_while(|index| self.member_at(ty, index)) {
                    self.leaves(&member, start + offset, leaves);
                }
            }
            leaf => leaves.extend(leaf.map(|leaf| (start, leaf.clone()))),
        }
    }

    pub(super) fn byte_access(pointer: Scalar) -> Access {
        let (ty, shape) = (Type::Int(8), vec![ScalarType::BYTE]);
        Access { pointer, ty, shape, bytes: 1, align: 1, annotations: Vec::new() }
    }

    /// The pointer of a load or a store, and an access with its offset for each leaf of the type.
    fn accesses(
        &mut self,
        id: ValueId,
        address: ValueId,
        annotations: &[Annotation],
    ) -> Modelled<(Scalar, Vec<(u64, Access)>)> {
        let (ty, align, bytes) = self.footprint(id)?;
        let mut leaves = Vec::new();
        self.shape(ty)?;
        self.leaves(ty, 0, &mut leaves);
        let pointer = self.operand(address)?;
        let pointer = match bytes {
            0 => self.well_defined(&pointer, "accesses memory at poison or `undef`").remove(0),
            _ => self.accessible(&pointer, &Term::int(64, bytes.into())),
        };
        self.require(is_aligned(pointer.address(), align), "accesses memory that is not aligned");
        let access = |(offset, ty): (u64, Type)| {
            let bytes = self.side.view.module.size(&ty).ok_or("a type has no size")?.stored;
            let (shape, annotations) = (self.shape(&ty)?, annotations.to_vec());
            let align = 1 << (align | offset).trailing_zeros();
            Ok((
                offset,
                Access { pointer: pointer.after(offset), ty, shape, bytes, align, annotations },
            ))
        };
        let accesses = leaves.into_iter().map(access).collect::<Modelled<_>>()?;
        Ok((pointer, accesses))
    }

    /// What lies in memory that is known to be accessible.
    pub(super) fn read(&mut self, access: Access) -> Modelled<Value> {
        match self.read_initializer(&access) {
            Some(value) => Ok(value),
            None => self.world.load(self.at, access),
        }
    }

    pub(super) fn load(&mut self, id: ValueId) -> Modelled<Value> {
        let address = self.side.view.function.operands(id)[0];
        let mut attached = self.side.attachments(id)?;
        let promises = annotations::take_promises(&mut attached, 1);
        attached.retain(|it| it.name() != "noundef");
        refuse_other_metadata(&attached)?;
        let value = match self.slots.get(&address) {
            Some(stored) => self.world.choices().resample(self.role, stored),
            None => {
                let accesses = self.accesses(id, address, &attached)?.1.into_iter();
                accesses.map(|it| self.read(it.1)).collect::<Modelled<Vec<_>>>()?.concat()
            }
        };
        Ok(self.promised(value, &promises))
    }

    pub(super) fn store(&mut self, id: ValueId) -> Modelled<()> {
        let operands = self.side.view.function.operands(id);
        let (value, attached) = (self.operand(operands[0])?, self.side.attachments(id)?);
        refuse_other_metadata(&attached)?;
        if let Some(slot) = self.slots.get_mut(&operands[1]) {
            *slot = value;
            return Ok(());
        }
        let (pointer, accesses) = self.accesses(id, operands[1], &attached)?;
        let (mut scalars, mut padding, mut end) = (value.into_iter(), Vec::new(), 0);
        for (offset, access) in accesses {
            padding.push(end..offset);
            end = offset + access.bytes;
            let value = scalars.by_ref().take(access.shape.len()).collect();
            self.world.store(id, access, value)?;
        }
        padding.push(end..self.footprint(id)?.2);
        for (count, offset) in padding.into_iter().flatten().enumerate() {
            PADDING.check(count).map_err(|_| unmodelled("a store with so much padding"))?;
            let blank = self.world.blank(self.role, 8);
            self.world.store(id, Self::byte_access(pointer.after(offset)), vec![blank.into()])?;
        }
        Ok(())
    }

    /// `memcpy`, `memmove` or `memset`. Gives `false` if it is left to be a call.
    pub(super) fn transfer(&mut self, stem: &str, arguments: &[Value]) -> Modelled<bool> {
        let scalars: Vec<&Scalar> = arguments.iter().flatten().collect();
        let [to, from, size, is_volatile] = scalars[..] else { return Ok(false) };
        let is_fill = stem == "memset";
        let has_types = to.provenance.is_some()
            && from.ty() == if is_fill { ScalarType::BYTE } else { to.ty() }
            && size.provenance.is_none();
        let is_followed = self.world.insight() >= Insight::Bytes;
        // The target's call is matched with the source's, so only the source has more to tell.
        let is_of_use = is_followed || self.role == Role::Source;
        if !has_types || !is_of_use || terms::as_number(&is_volatile.bits) != Some(0) {
            return Ok(false);
        }
        let size = self.well_defined(&arguments[2], "copies or fills an undefined number of bytes");
        let wide = terms::resize(&size[0].bits, Sign::Unsigned, size[0].bits.width().max(64));
        let to = self.accessible(&arguments[0], &wide);
        let from = if is_fill { from.clone() } else { self.accessible(&arguments[1], &wide) };
        if !is_followed {
            return Ok(false);
        }
        let size = terms::resize(&wide, Sign::Unsigned, to.bits.width());
        if terms::as_number(&size) == Some(0) {
            return Ok(true);
        }
        if stem == "memcpy" {
            let distances = [to.distance_from(&from), from.distance_from(&to)];
            let are_apart = terms::any([
                terms::test_number(Pred::Eq, &size, 0),
                terms::not(&self.world.same_object(&to, &from)),
                terms::test_number(Pred::Eq, &distances[0], 0),
                terms::all(distances.iter().map(|it| terms::test(Pred::Uge, it, &size))),
            ]);
            self.require(are_apart, "copies between ranges that overlap");
        }
        let data = match terms::as_number(&size).filter(|_| !is_fill) {
            Some(count) if let Some(bytes) = self.initializer_bytes(&from, count) => {
                Data::Bytes(bytes)
            }
            _ if is_fill => Data::Fill(from),
            _ => Data::Copy(from),
        };
        self.world.write(self.at, &to, &size, data)?;
        Ok(true)
    }
}
