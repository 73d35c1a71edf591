//! The loads whose result is known: of what was stored or loaded before, and from a constant global.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Lane, Lowering, Origin, Purpose};
use crate::llvm::facts::Why;
use crate::llvm::facts::memory::EarlierAccess;
use crate::llvm::ir::{Constant, ConstantKind, Flags, Form, Opcode, Type, ValueId};
use crate::llvm::view::GepStep;
use crate::prove::Cap;
use crate::prove::bits::{self, BinOp, Int, Pred, Term};

const ENTRIES: Cap = Cap::new(128, "entries of a constant table");

const PARTS: Cap = Cap::new(1_024, "parts of a constant table");

/// The steps from the global to the address.
const ADDRESS_STEPS: Cap = Cap::new(3, "steps from a constant table to an address");

struct ConstantTable<'a> {
    name: &'a Arc<str>,
    contents: &'a Constant,
    steps: SmallVec<[ValueId; 3]>,
}

impl<'a> Lowering<'_, 'a> {
    /// The value of its source, or the indices into a table. Empty for any other load.
    pub(super) fn load_inputs(&self, load: ValueId) -> SmallVec<[ValueId; 4]> {
        if let Some(source) = self.repeated_access(load) {
            return SmallVec::from_slice(&[source.value(self.function)]);
        }
        let steps = self.table(load).map(|table| table.steps).unwrap_or_default();
        steps.iter().flat_map(|&gep| &self.function.operands(gep)[1..]).copied().collect()
    }

    pub(super) fn loaded(&mut self, load: ValueId, lane: Lane, width: u32) -> Option<Term> {
        let (term, why) = match self.repeated_access(load) {
            Some(source) => {
                (self.term(source.value(self.function), lane)?, Why::Stored(load, source.access))
            }
            None => {
                let table = self.table(load)?;
                (self.table_entry(load, &table, width)?, Why::Table(table.name.clone()))
            }
        };
        self.known_loads.push(why);
        Some(self.with_promises(load, term))
    }

    /// Two loads of `undef` may differ, so one does not stand for the other in a rewrite.
    fn repeated_access(&self, load: ValueId) -> Option<EarlierAccess> {
        let is_store = |it: &EarlierAccess| self.function[it.access].opcode == Opcode::Store;
        self.facts.source_of(load).filter(|it| self.purpose == Purpose::Decide || is_store(it))
    }

    fn table(&self, load: ValueId) -> Option<ConstantTable<'a>> {
        let function = self.function;
        function.ty(load).width().filter(|_| !function[load].flags.has(Flags::VOLATILE))?;
        let (mut pointer, mut steps) = (function.operands(load)[0], SmallVec::new());
        while function.opcode(pointer) == Some(Opcode::GetElementPtr)
            && ADDRESS_STEPS.admits(steps.len() + 1)
        {
            steps.push(pointer);
            pointer = function.operands(pointer)[0];
        }
        let ConstantKind::Global(name) = &function.constant(pointer)?.kind else { return None };
        Some(ConstantTable {
            name,
            contents: self.facts.view.module.global(name)?.constant_contents()?,
            steps,
        })
    }

    fn table_entry(
        &mut self,
        load: ValueId,
        table: &ConstantTable<'_>,
        width: u32,
    ) -> Option<Term> {
        let module = &self.facts.view.module;
        let ty = self.function.ty(load);
        let mut entries = Vec::new();
        self.list_entries(table.contents, 0, ty, &mut entries, &mut 0)?;
        let last =
            module.size(&table.contents.ty)?.allocated.checked_sub(module.size(ty)?.stored)?;
        let index_width = module.pointer(self.function.ty(*table.steps.first()?))?.index_width;
        let last = Some(Int::new(index_width, last)).filter(|it| it.to_u64() == Some(last))?;
        let mut offsets = Vec::new();
        for &gep in table.steps.iter().rev() {
            offsets.extend(self.offsets_of(gep, Lane::Any)?);
        }
        let sum = offsets
            .into_iter()
            .reduce(|sum, next| sum.binary(BinOp::Add, bits::Flags::NONE, &next));
        let offset = sum.unwrap_or_else(|| Term::int(index_width, 0));
        // What straddles entries, or lies in one of another type, is not known.
        let other = self.variable(Origin::Undef, width, true);
        let chosen = entries.iter().rfold(other, |rest, &(start, entry)| {
            let is_here = offset.compare(Pred::Eq, &Term::constant(Int::new(index_width, start)));
            is_here.select(&Term::constant(entry), &rest)
        });
        // Outside the global, the load is undefined.
        Some(chosen.poison_unless(&offset.compare(Pred::Ule, &Term::constant(last))))
    }

    /// The numbers of type `ty` in `constant`, with their offsets. `None` if there is too much to look at.
    fn list_entries(
        &self,
        constant: &Constant,
        start: u64,
        ty: &Type,
        entries: &mut Vec<(u64, Int)>,
        parts: &mut usize,
    ) -> Option<()> {
        let module = &self.facts.view.module;
        *parts += 1;
        PARTS.check(*parts).and_then(|()| ENTRIES.check(entries.len())).ok()?;
        if constant.ty == *ty {
            entries.extend(constant.to_bits().map(|entry| (start, entry)));
            return Some(());
        }
        let shape = module.resolve(&constant.ty)?;
        let count = match shape {
            Type::Array(array) => array.length,
            Type::Struct(record) => record.fields.len() as u64,
            _ => 0,
        };
        for index in 0..count {
            let member = match constant.as_compound() {
                Some(node) if node.form == Form::Aggregate => {
                    node.operands.get(index as usize)?.clone()
                }
                _ if constant.kind == ConstantKind::Zero => Constant::zero(shape.member(index)?),
                _ => return Some(()),
            };
            let offset = match module.gep_steps(shape, [Some(0), Some(index.into())])?[1] {
                GepStep::Stride(bytes) => bytes * index,
                GepStep::Field(bytes) => bytes,
            };
            self.list_entries(&member, start + offset, ty, entries, parts)?;
        }
        Some(())
    }
}
