//! Writes the promoted function. Its spans are those of the text, so its findings need no mapping.

use rustc_hash::FxHashMap;

use super::Promotion;
use super::variables::{Held, Values};
use crate::llvm::flow::{self, Flow};
use crate::llvm::ir::{
    BlockId, Constant, ConstantKind, Detail, Flags, Function, Instruction, Name, Opcode,
    OperandPlace, Run, Type, Value, ValueId,
};
use crate::text::Span;

struct Builder<'a> {
    old: &'a Function,
    values: &'a Values,
    new: Function,
    /// The old text, and after it the names of the phis.
    text: String,
    places: Vec<ValueId>,
    phi_places: FxHashMap<usize, ValueId>,
    constants: FxHashMap<Constant, ValueId>,
    /// The parameters and instructions of the new function, after which its constants come.
    count: u32,
}

pub fn promoted(old: &Function, flow: &Flow, values: &Values) -> Promotion {
    let mut phis_of = vec![Vec::new(); old.block_count()];
    for phi in (0..values.phis.len()).filter(|&it| values.is_kept(it)) {
        phis_of[values.phis[phi].block.index()].push(phi);
    }
    let mut builder = Builder::new(old, values, &phis_of);
    let mut loads: FxHashMap<usize, Vec<ValueId>> = FxHashMap::default();
    for load in old.instructions().filter(|&it| values.is_load(it)) {
        if let Held::Phi(phi) = values.resolved(Held::Value(load)) {
            loads.entry(phi).or_default().push(load);
        }
    }
    for block in old.blocks() {
        let start = builder.new.values.len() as u32;
        for phi in &phis_of[block.index()] {
            builder.add_phi(*phi, flow.predecessors(block), loads.get(phi).map(|it| it[0]));
        }
        old.instructions_in(block).for_each(|it| builder.add_instruction(it));
        builder.new.blocks[block.index()].instructions =
            Run { start, end: builder.new.values.len() as u32 };
    }
    let Builder { mut new, text, places, phi_places, .. } = builder;
    new.text = text.into();
    let placed = |loads: Vec<ValueId>| loads.iter().map(|load| places[load.index()]).collect();
    let readers = loads.into_iter().map(|(phi, loads)| (phi_places[&phi], placed(loads))).collect();
    Promotion { users: flow::users(&new), function: new, places, readers }
}

impl<'a> Builder<'a> {
    fn new(old: &'a Function, values: &'a Values, phis_of: &[Vec<usize>]) -> Self {
        let (mut places, mut phi_places) = (Vec::from_iter(old.parameters()), FxHashMap::default());
        let mut numbers = (old.parameter_count..).map(ValueId);
        for block in old.blocks() {
            phi_places.extend(phis_of[block.index()].iter().copied().zip(&mut numbers));
            places.extend(old.instructions_in(block).zip(&mut numbers).map(|it| it.1));
        }
        let new = Function {
            header: old.header,
            parameter_count: old.parameter_count,
            values: old.values[..old.parameter_count as usize].to_vec(),
            blocks: old.blocks.clone(),
            has_typed_pointers: old.has_typed_pointers,
            has_splats: old.has_splats,
            needs_llvm_17: old.needs_llvm_17,
            uses_three_way_compare: old.uses_three_way_compare,
            ..Function::default()
        };
        let (text, count) = (old.text.to_string(), (places.len() + phi_places.len()) as u32);
        Self { old, values, new, text, places, phi_places, constants: FxHashMap::default(), count }
    }

    /// What is said of a phi is shown at the first load that reads it.
    fn add_phi(&mut self, index: usize, sources: &[BlockId], reader: Option<ValueId>) {
        let (old, phi) = (self.old, &self.values.phis[index]);
        let ty = phi.ty.clone();
        let start = self.text.len();
        self.text += &format!("(*{} at {})", old.name(phi.variable), old.block_name(phi.block));
        let name = Name { span: Span::from(start..self.text.len()), number: None };
        let operands: Vec<ValueId> = phi.incoming.iter().map(|&it| self.value(it, &ty)).collect();
        let shown = &old[reader.unwrap_or(phi.variable)];
        let instruction = Instruction { block: phi.block, ..without_details(shown, Opcode::Phi) };
        self.push(instruction, Value { ty, name }, &operands, sources);
    }

    fn add_instruction(&mut self, id: ValueId) {
        let (old, value) = (self.old, self.old.values[id.index()].clone());
        if !self.values.is_load(id) {
            let operands = old.operands(id).iter();
            let operands: Vec<_> =
                operands.map(|&it| self.value(Held::Value(it), old.ty(it))).collect();
            return self.push(old[id].clone(), value, &operands, old.targets(id));
        }
        // Every analysis sees through these two ways to copy.
        let source = self.value(Held::Value(id), &value.ty);
        let (opcode, operands) = match value.ty.width() {
            Some(_) => (Opcode::Add, vec![source, self.constant(Constant::zero(&value.ty))]),
            None => (Opcode::BitCast, vec![source]),
        };
        self.push(without_details(&old[id], opcode), value, &operands, &[]);
    }

    fn push(&mut self, mut new: Instruction, value: Value, operands: &[ValueId], to: &[BlockId]) {
        let run =
            |start: usize, count: usize| Run { start: start as u32, end: (start + count) as u32 };
        new.operands = run(self.new.operands.len(), operands.len());
        new.targets = run(self.new.targets.len(), to.len());
        let nowhere = OperandPlace { span: Span::default(), ty: Span::default() };
        self.new.operands.extend(operands);
        self.new.operand_places.resize(self.new.operands.len(), nowhere);
        self.new.targets.extend(to);
        self.new.target_spans.resize(self.new.targets.len(), Span::default());
        self.new.instructions.push(new);
        self.new.values.push(value);
    }

    fn value(&mut self, held: Held, ty: &Type) -> ValueId {
        match self.values.resolved(held) {
            Held::Undef => self.constant(Constant { ty: ty.clone(), kind: ConstantKind::Undef }),
            Held::Phi(phi) => self.phi_places[&phi],
            Held::Value(value) => match self.old.constant(value) {
                Some(constant) => self.constant(constant.clone()),
                None => self.places[value.index()],
            },
        }
    }

    fn constant(&mut self, constant: Constant) -> ValueId {
        *self.constants.entry(constant).or_insert_with_key(|constant| {
            self.new.constants.push(constant.clone());
            ValueId(self.count + self.new.constants.len() as u32 - 1)
        })
    }
}

/// Another instruction at the same place in the text.
fn without_details(instruction: &Instruction, opcode: Opcode) -> Instruction {
    let (flags, detail) = (Flags::NONE, Detail::None);
    Instruction { opcode, flags, detail, range_metadata: None, ..instruction.clone() }
}
