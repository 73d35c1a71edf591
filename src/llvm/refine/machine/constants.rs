//! Constants, as operands and as the contents of constant globals.

use super::Machine;
use crate::llvm::ir::{Constant, ConstantKind, Form, Type, name};
use crate::llvm::refine::value::{self, Scalar, ScalarType, Value};
use crate::llvm::refine::world::{Access, Insight, World};
use crate::llvm::refine::{Modelled, bytes, terms, unmodelled};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Pred, Term};

const TABLE_ENTRIES: Cap = Cap::new(64, "entries of a constant that one load may read");
const COPIED_BYTES: Cap = Cap::new(1024, "bytes that are read from a constant at once");

/// The bytes of a constant such as `c"text"`.
fn string_bytes(constant: &Constant) -> Option<Vec<u8>> {
    let ConstantKind::Other(text) = &constant.kind else { return None };
    Some(name::unescape(text.strip_prefix("c\"")?.strip_suffix('"')?.as_bytes()))
}

fn byte(number: u8) -> Scalar {
    Term::int(8, number.into()).into()
}

impl<W: World> Machine<'_, W> {
    fn zero(&mut self, ty: ScalarType) -> Scalar {
        if ty.is_pointer { self.world.pointer_at(&Term::int(ty.width, 0)) } else { ty.zero() }
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Modelled<Value> {
        if let Some(bits) = constant.to_bits() {
            return Ok(vec![Term::constant(bits).into()]);
        }
        let shape = self.shape(&constant.ty)?;
        let refuse = || unmodelled(format_args!("the constant `{constant}`"));
        let value = match &constant.kind {
            ConstantKind::Zero => shape.iter().map(|&ty| self.zero(ty)).collect(),
            ConstantKind::Poison => shape.iter().map(|ty| ty.poison()).collect(),
            ConstantKind::Undef => self.undef(&shape),
            ConstantKind::Global(name) => vec![self.global(name)?],
            ConstantKind::Other(text) if matches!(constant.ty, Type::Float(_)) => {
                self.world.float(format!("{} {text}", constant.ty), Vec::new(), &shape)?
            }
            ConstantKind::Compound(node) if node.form == Form::Splat => {
                let lanes = shape.iter().map(|_| self.constant(&node.operands[0]));
                lanes.collect::<Modelled<Vec<_>>>()?.concat()
            }
            ConstantKind::Compound(node) => {
                let parts = node.operands.iter().map(|part| self.constant(part));
                let parts = parts.collect::<Modelled<Vec<_>>>()?;
                match &node.form {
                    Form::Aggregate => parts.concat(),
                    Form::GetElementPtr { source, flags, in_range: None } => {
                        self.element_pointers(source, *flags, &parts, shape.len())?
                    }
                    &Form::Operation(opcode, flags)
                        if !opcode.bin_op().is_some_and(BinOp::is_division) =>
                    {
                        self.compute(opcode, flags, &parts, &shape)?
                    }
                    _ => return Err(refuse()),
                }
            }
            _ => string_bytes(constant).ok_or_else(refuse)?.into_iter().map(byte).collect(),
        };
        let fits = value.iter().map(Scalar::ty).eq(shape);
        if fits { Ok(value) } else { Err(refuse()) }
    }

    fn is_big_endian(&self) -> bool {
        self.side.view.module.layout().is_some_and(|layout| layout.is_big_endian)
    }

    /// `None` for padding, and for whatever is not modelled.
    fn constant_byte(&mut self, constant: &Constant, offset: u64) -> Option<Scalar> {
        let module = &self.side.view.module;
        let index = match (&constant.kind, module.resolve(&constant.ty)?) {
            (ConstantKind::Zero, _) => return Some(byte(0)),
            (ConstantKind::Poison, _) => return Some(ScalarType::BYTE.poison()),
            (ConstantKind::Undef, _) => return self.undef(&[ScalarType::BYTE]).pop(),
            (ConstantKind::Other(_), Type::Array(_)) => {
                return string_bytes(constant)?
                    .get(usize::try_from(offset).ok()?)
                    .copied()
                    .map(byte);
            }
            (_, Type::Array(array)) => {
                offset.checked_div(module.size(&array.element)?.allocated)?
            }
            (_, Type::Struct(_)) => {
                let starts = (0..).map_while(|index| self.member_at(&constant.ty, index));
                (starts.take_while(|member| member.0 <= offset).count() as u64).checked_sub(1)?
            }
            _ => {
                let value = self.constant(constant).ok()?;
                bytes::are_whole_bytes(value.iter().map(Scalar::ty)).then_some(())?;
                let bytes = bytes::to_bytes(&value, self.is_big_endian()).ok()?;
                return bytes.into_iter().nth(usize::try_from(offset).ok()?);
            }
        };
        let members = &constant.as_compound().filter(|it| it.form == Form::Aggregate)?.operands;
        let (start, member) = self.member_at(&constant.ty, index)?;
        (offset - start < module.size(&member)?.stored).then_some(())?;
        self.constant_byte(members.get(index as usize)?, offset - start)
    }

    /// What lies at a pointer into a constant global, if that is known.
    pub(super) fn initializer_bytes(
        &mut self,
        pointer: &Scalar,
        count: u64,
    ) -> Option<Vec<Scalar>> {
        let initializer = *self.initializers.get(&pointer.object())?;
        let start = pointer.offset_in_object()?;
        let size = self.side.view.module.size(&initializer.ty)?.allocated;
        (start.checked_add(count)? <= size && COPIED_BYTES.admits(count as usize)).then_some(())?;
        (start..start + count).map(|offset| self.constant_byte(initializer, offset)).collect()
    }

    fn read_initializer_at(&mut self, pointer: &Scalar, access: &Access) -> Option<Value> {
        let bytes = self.initializer_bytes(pointer, access.bytes)?;
        let is_big_endian = self.is_big_endian();
        let value = self.world.assemble(&bytes, &access.shape, is_big_endian).ok()?;
        let with_provenance = |lane: Scalar| match lane.provenance {
            Some(_)
                if terms::as_number(&lane.object()) == Some(0)
                    && lane.bits.as_constant().is_some() =>
            {
                self.world.pointer_at(&lane.bits)
            }
            _ => lane,
        };
        Some(value.into_iter().map(with_provenance).collect())
    }

    /// What a load from a constant global reads, if that is known.
    pub(super) fn read_initializer(&mut self, access: &Access) -> Option<Value> {
        let pointer = &access.pointer;
        let initializer = *self.initializers.get(&pointer.object())?;
        bytes::are_whole_bytes(access.shape.iter().copied()).then_some(())?;
        if pointer.offset_in_object().is_some() || self.world.insight() == Insight::Accesses {
            return self.read_initializer_at(pointer, access);
        }
        // A table. Where the offset is none of those that are tried, the world is asked.
        let size = self.side.view.module.size(&initializer.ty)?.allocated;
        let count = size / access.bytes;
        TABLE_ENTRIES.admits(count as usize).then_some(())?;
        let start = pointer.with_bits(pointer.provenance.as_ref()?.start.clone());
        let distance = pointer.distance_from(&start);
        let entry = |index: u64| {
            let offset = index * access.bytes;
            let value = self.read_initializer_at(&start.after(offset), access)?;
            Some((terms::test_number(Pred::Eq, &distance, offset.into()), value))
        };
        let mut cases: Vec<_> = (0..count).map(entry).collect::<Option<_>>()?;
        cases.push((Term::bool(true), self.world.load(self.at, access.clone()).ok()?));
        Some(value::merge(cases))
    }
}
