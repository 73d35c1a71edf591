//! Writes a claim as instructions: the function's own where they stand alone, and else their terms.
//!
//! So a phi becomes a `select`, a load becomes what was stored, and a global becomes a parameter.

use rustc_hash::FxHashMap;

use super::function::{Functions, Operand};
use super::{Claim, Shape};
use crate::llvm::facts::Operator;
use crate::llvm::ir::{Constant, ConstantKind, DATA_LAYOUT, Opcode, Type, ValueId};
use crate::llvm::rewrite::{Operation, Source};
use crate::llvm::view::{GepStep, View};
use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Term, UnOp};

/// The name of a result that the function has none for.
const TEMPORARY: &str = "%t";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Value(ValueId),
    Term(Term),
}

struct Writer<'a> {
    view: &'a View<'a>,
    claim: &'a Claim,
    shape: &'a Shape,
    functions: Functions,
    parameters: FxHashMap<Key, Operand>,
    /// What the present body has computed.
    computed: FxHashMap<Key, Operand>,
}

/// `None` if something in the claim cannot be written in this shape.
pub fn write(view: &View<'_>, claim: &Claim, shape: &Shape) -> Option<String> {
    let (functions, parameters, computed) = Default::default();
    let mut writer = Writer { view, claim, shape, functions, parameters, computed };
    let result = writer.source()?;
    writer.target()?;
    let text = writer.functions.text(&result);
    let layout = view.module.context.lookup(DATA_LAYOUT).map(|found| &found.item.item);
    Some(match layout.filter(|_| writer.functions.has_pointers()) {
        Some(layout) => format!("{}\n\n{text}", &layout.text[layout.span]),
        None => text,
    })
}

/// A premise without its proviso that some values are not poison, which no `assume` can state.
pub fn where_not_poison(premise: &Term) -> &Term {
    fn is_proviso(term: &Term) -> bool {
        term.op() == Op::IsNotPoison
            || term.op() == Op::Binary(BinOp::And) && term.args().iter().all(is_proviso)
    }
    match (premise.op(), premise.args()) {
        (Op::Branch, [proviso, stated, _]) if is_proviso(proviso) => where_not_poison(stated),
        _ => premise,
    }
}

fn literal(constant: &Constant) -> Operand {
    Operand { ty: constant.ty.clone(), text: constant.portable(true).to_string() }
}

fn number(value: Int) -> Operand {
    literal(&Constant::from_bits(value))
}

impl Writer<'_> {
    /// Gives the type of the result.
    fn source(&mut self) -> Option<Type> {
        self.functions.begin_body();
        for (position, (condition, why)) in self.claim.assumptions.iter().enumerate() {
            if !self.shape.dropped.contains(&position) {
                let condition = self.term(condition)?;
                self.functions.assume(condition, why);
            }
        }
        let result = self.value(self.claim.rewrite.target)?;
        self.functions.end_body(&result);
        Some(result.ty)
    }

    fn target(&mut self) -> Option<()> {
        self.functions.begin_body();
        self.computed.clear();
        let (rewrite, mut steps) = (&self.claim.rewrite, Vec::new());
        for step in &rewrite.steps {
            let operands = step.operands.iter().map(|source| self.operand(source, &steps));
            let operands: Vec<_> = operands.collect::<Option<_>>()?;
            let is_last = steps.len() + 1 == rewrite.steps.len();
            let name = if is_last { self.name(rewrite.target) } else { TEMPORARY.into() };
            let (operation, ty) = ((step.operation, &*step.flags.to_string()), self.ty(&step.ty)?);
            steps.push(self.functions.operation(&name, operation, ty, &operands));
        }
        let result = self.operand(&rewrite.result, &steps)?;
        self.functions.end_body(&result);
        Some(())
    }

    fn operand(&mut self, source: &Source, steps: &[Operand]) -> Option<Operand> {
        match source {
            Source::Value(value) => self.value(*value),
            Source::Step(step) => steps.get(*step).cloned(),
            Source::Constant(constant) => self.constant(constant),
        }
    }

    fn name(&self, value: ValueId) -> String {
        self.view.name_at(value, self.claim.rewrite.target).into()
    }

    fn ty(&self, ty: &Type) -> Option<Type> {
        let pointer_width = || Some(self.view.module.pointer(ty)?.width);
        match self.shape.is_in_integers {
            true => ty.scalar().width().or_else(pointer_width).map(Type::Int),
            false => Some(ty.clone()),
        }
    }

    /// `None` if it needs the rest of the module.
    fn constant(&self, constant: &Constant) -> Option<Operand> {
        let is_address = |part: &Constant| match &part.kind {
            ConstantKind::Global(_) => true,
            ConstantKind::Other(text) => text.contains('@'),
            _ => false,
        };
        if constant.expression_count() > 0 || constant.any(&is_address) {
            return None;
        }
        let (ty, lane) = (self.ty(&constant.ty)?, || constant.lane(0));
        Some(literal(&match self.shape.is_in_integers {
            true => Constant { ty, ..lane()? },
            false => constant.clone(),
        }))
    }

    fn parameter(&mut self, key: Key, name: &str, ty: Type) -> Operand {
        self.parameters.entry(key).or_insert_with(|| self.functions.parameter(name, ty)).clone()
    }

    fn once(
        &mut self,
        key: Key,
        compute: impl FnOnce(&mut Self) -> Option<Operand>,
    ) -> Option<Operand> {
        if let Some(known) = self.computed.get(&key) {
            return Some(known.clone());
        }
        let result = compute(self)?;
        self.computed.insert(key, result.clone());
        Some(result)
    }

    /// The first value that has this term.
    fn holder(&self, term: &Term) -> Option<ValueId> {
        Some(self.claim.values.iter().find(|entry| entry.1 == *term)?.0)
    }

    fn value(&mut self, value: ValueId) -> Option<Operand> {
        let function = self.view.function;
        if let Some(constant) = function.constant(value).and_then(|it| self.constant(it)) {
            return Some(constant);
        }
        let term = self.claim.values.iter().find(|entry| entry.0 == value).map(|entry| &entry.1);
        let is_leaf =
            |term: &Term| term.as_variable().is_some() && self.holder(term) == Some(value);
        let Some(term) = term.filter(|term| !is_leaf(term) && !self.shape.cut.contains(&value))
        else {
            let ty = self.ty(function.ty(value))?;
            return Some(self.parameter(Key::Value(value), &self.name(value), ty));
        };
        self.once(Key::Value(value), |writer| {
            let copy = (!writer.shape.is_in_integers).then(|| writer.copy(value)).flatten();
            copy.or_else(|| match writer.holder(term) == Some(value) {
                true => writer.operator(&writer.name(value), term),
                false => writer.term(term),
            })
        })
    }

    /// The instruction as it is written. `None` if it needs memory or control flow.
    fn copy(&mut self, value: ValueId) -> Option<Operand> {
        use Opcode::*;
        let (function, name) = (self.view.function, self.name(value));
        let (instruction, ty) = (function.instruction(value)?, function.ty(value).clone());
        let mut alike = |values: &[ValueId]| -> Option<Vec<Operand>> {
            let of =
                |&it: &ValueId| self.value(it).filter(|written| written.ty == *function.ty(it));
            values.iter().map(of).collect()
        };
        if let Some(Operator { op, flags, operands }) = Operator::of(function, value) {
            let operands = alike(operands)?;
            return self.apply(&name, (op, flags), ty, operands);
        }
        match instruction.opcode {
            GetElementPtr => {
                let operands = alike(function.operands(value))?;
                self.address(value, &operands)
            }
            opcode @ (PtrToInt | PtrToAddr | IntToPtr | BitCast | Freeze | ExtractElement
            | InsertElement | ShuffleVector) => {
                let operands = alike(function.operands(value))?;
                let operation = (Operation::Opcode(opcode), "");
                Some(self.functions.operation(&name, operation, ty, &operands))
            }
            _ => None,
        }
    }

    /// One step in bytes for each index, so that no type of the module is needed.
    fn address(&mut self, gep: ValueId, operands: &[Operand]) -> Option<Operand> {
        let (instruction, name) = (&self.view.function[gep], self.name(gep));
        let (flags, source) = (instruction.flags.to_string(), instruction.element_type()?);
        let (mut address, indices) = (operands[0].clone(), &operands[1..]);
        for (step, index) in self.view.gep_steps(gep)?.into_iter().zip(indices) {
            let (element, index) = match step {
                GepStep::Field(bytes) => ("i8".into(), number(Int::new(64, bytes))),
                _ if matches!(source, Type::Int(_) | Type::Pointer(_) | Type::Float(_)) => {
                    (source.to_string(), index.clone())
                }
                GepStep::Stride(bytes) => (format!("[{bytes} x i8]"), index.clone()),
            };
            if index.text != "0" {
                address =
                    self.functions.element_address(&name, (&flags, &element), &[address, index]);
            }
        }
        Some(address)
    }

    fn term(&mut self, term: &Term) -> Option<Operand> {
        match self.holder(term).filter(|_| term.as_constant().is_none()) {
            Some(value) => self.value(value),
            None => self.once(Key::Term(term.clone()), |writer| writer.operator(TEMPORARY, term)),
        }
    }

    /// The outermost operator of a term.
    fn operator(&mut self, name: &str, term: &Term) -> Option<Operand> {
        let ty = Type::Int(term.width());
        let (op, operands) = match (term.op(), term.args()) {
            (Op::Const(value), _) => return Some(number(value)),
            (Op::Poison, _) => return Some(literal(&Constant::poison(&ty))),
            (Op::Var(_), _) => {
                // Most variables that no value holds say which way led into a block.
                let name = if term.width() == 1 { "%path" } else { "%any" };
                return Some(self.parameter(Key::Term(term.clone()), name, ty));
            }
            (Op::Branch, _) if where_not_poison(term) != term => {
                return self.term(where_not_poison(term));
            }
            (Op::Holds, [condition]) => return self.term(condition),
            (Op::Binary(BinOp::Xor), [compare, _])
                if let Op::Compare(pred) = compare.op()
                    && *term == compare.not() =>
            {
                let (inverse, [left, right]) = (Op::Compare(pred.inverse()), compare.args()) else {
                    return None;
                };
                return self.term(&Term::new(inverse, compare.flags(), 1, &[left, right]));
            }
            // This is true or poison, and to assume poison is undefined.
            (Op::IsNotPoison, [value]) => (Op::Compare(Pred::Eq), self.alike(value, value)?),
            (op @ Op::Compare(_), [left, right]) => (op, self.alike(left, right)?),
            (Op::Select | Op::Branch, [condition, yes, no]) => {
                (Op::Select, [vec![self.term(condition)?], self.alike(yes, no)?].concat())
            }
            (Op::PoisonUnless, [value, condition]) => {
                let (condition, value) = (self.term(condition)?, self.term(value)?);
                let poison = literal(&Constant::poison(&value.ty));
                (Op::Select, vec![condition, value, poison])
            }
            (Op::Freeze, [value, _]) => {
                let (freeze, value) = (Operation::Opcode(Opcode::Freeze), self.integer(value)?);
                return Some(self.functions.operation(name, (freeze, ""), ty, &[value]));
            }
            (op, args) => (op, args.iter().map(|arg| self.integer(arg)).collect::<Option<_>>()?),
        };
        let ty = if op == Op::Select { operands[1].ty.clone() } else { ty };
        self.apply(name, (op, term.flags()), ty, operands)
    }

    fn apply(
        &mut self,
        name: &str,
        (op, flags): (Op, Flags),
        ty: Type,
        mut operands: Vec<Operand>,
    ) -> Option<Operand> {
        if matches!(op, Op::Abs | Op::Unary(UnOp::Ctlz | UnOp::Cttz)) {
            operands.push(number(Int::from_bool(!flags.is_empty())));
        }
        let flags = if flags.is_empty() { String::new() } else { format!(" {flags}") };
        Some(self.functions.operation(name, (Operation::of(op)?, &flags), ty, &operands))
    }

    /// Two pointers if they can be, and else two integers.
    fn alike(&mut self, left: &Term, right: &Term) -> Option<Vec<Operand>> {
        let is_zero = |term: &Term| term.as_constant().is_some_and(Int::is_zero);
        let null = |like: &Operand| literal(&Constant::zero(&like.ty));
        Some(match (self.term(left)?, self.term(right)?) {
            (first, second) if first.ty == second.ty => vec![first, second],
            (first, _) if is_zero(right) => vec![first.clone(), null(&first)],
            (_, second) if is_zero(left) => vec![null(&second), second],
            _ => vec![self.integer(left)?, self.integer(right)?],
        })
    }

    fn integer(&mut self, term: &Term) -> Option<Operand> {
        let operand = self.term(term)?;
        if operand.ty.address_space().is_none() {
            return Some(operand);
        }
        let (name, cast) = (format!("{}.int", operand.text), Operation::Opcode(Opcode::PtrToInt));
        Some(self.functions.operation(&name, (cast, ""), Type::Int(term.width()), &[operand]))
    }
}
