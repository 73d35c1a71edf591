//! A load from a constant global, as a choice among its entries.

use smallvec::SmallVec;

use super::{Lane, Lowering, Origin};
use crate::llvm::facts::{Premise, Why};
use crate::llvm::ir::{Constant, ConstantKind, Flags, Form, Opcode, Type, ValueId};
use crate::llvm::view::GepStep;
use crate::prove::bits::{self, BinOp, Int, Pred, Term};

const MOST_ENTRIES: usize = 128;

/// The steps from the global to the address.
const MOST_STEPS: usize = 3;

struct Table<'a> {
    name: &'a std::sync::Arc<str>,
    contents: &'a Constant,
    steps: SmallVec<[ValueId; MOST_STEPS]>,
}

impl<'a> Lowering<'_, 'a> {
    /// The indices of a load from a table. Empty for any other load.
    pub(super) fn table_inputs(&self, load: ValueId) -> SmallVec<[ValueId; 4]> {
        let steps = self.table(load).map(|table| table.steps).unwrap_or_default();
        steps.iter().flat_map(|&gep| &self.function.operands(gep)[1..]).copied().collect()
    }

    fn table(&self, load: ValueId) -> Option<Table<'a>> {
        let function = self.function;
        function.ty(load).width().filter(|_| !function[load].flags.has(Flags::VOLATILE))?;
        let (mut pointer, mut steps) = (function.operands(load)[0], SmallVec::new());
        while function.opcode(pointer) == Some(Opcode::GetElementPtr) && steps.len() < MOST_STEPS {
            steps.push(pointer);
            pointer = function.operands(pointer)[0];
        }
        let ConstantKind::Global(name) = &function.constant(pointer)?.kind else { return None };
        Some(Table {
            name,
            contents: self.facts.view.module.global(name)?.constant_contents()?,
            steps,
        })
    }

    pub(super) fn table_entry(&mut self, load: ValueId, width: u32) -> Option<Term> {
        let (table, module) = (self.table(load)?, &self.facts.view.module);
        let ty = self.function.ty(load);
        let mut entries = Vec::new();
        self.list_entries(table.contents, 0, ty, &mut entries, &mut { 8 * MOST_ENTRIES })?;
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
        let term = chosen.poison_unless(&offset.compare(Pred::Ule, &Term::constant(last)));
        self.assume(Premise { term: Term::bool(true), why: Why::Table(table.name.clone()) });
        Some(self.with_promises(load, term))
    }

    /// The numbers of type `ty` in `constant`, with their offsets. `None` if there is too much to look at.
    fn list_entries(
        &self,
        constant: &Constant,
        start: u64,
        ty: &Type,
        entries: &mut Vec<(u64, Int)>,
        steps_left: &mut usize,
    ) -> Option<()> {
        let module = &self.facts.view.module;
        *steps_left = steps_left.checked_sub(1).filter(|_| entries.len() <= MOST_ENTRIES)?;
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
            self.list_entries(&member, start + offset, ty, entries, steps_left)?;
        }
        Some(())
    }
}
