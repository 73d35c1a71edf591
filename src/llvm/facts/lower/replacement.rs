//! The term of a rewrite's replacement, by the operators that lower the function's own instructions.

use smallvec::SmallVec;

use super::{Lane, Lowering};
use crate::llvm::constant::fold;
use crate::llvm::facts::operator::{checked_operator, of_intrinsic, of_opcode, operand_count};
use crate::llvm::rewrite::{Operation, Rewrite, Source, Step};
use crate::prove::bits::{Flags, Op, Term};

impl Lowering<'_, '_> {
    /// One lane of what a valid rewrite writes. `None` if a step is not an operator on lanes.
    pub fn replacement(&mut self, rewrite: &Rewrite, lane: Lane) -> Option<Term> {
        let mut steps = Vec::with_capacity(rewrite.steps.len());
        for step in &rewrite.steps {
            let (op, flags, count) = self.operator_of(step)?;
            let args = step.operands.iter().take(count).map(|it| self.source(it, &steps, lane));
            let args: SmallVec<[Term; 3]> = args.collect::<Option<_>>()?;
            let first = rewrite.ty(self.function, step.operands.first()?);
            steps.push(self.applied(op, flags, self.facts.width(&step.ty)?, &args, first)?);
        }
        self.source(&rewrite.result, &steps, lane)
    }

    /// The operator, its flags, and how many operands it takes.
    fn operator_of(&self, step: &Step) -> Option<(Op, Flags, usize)> {
        let count = step.operands.len();
        let op = match step.operation {
            Operation::Opcode(opcode) => of_opcode(opcode)?,
            Operation::ICmp(pred) => Op::Compare(pred),
            Operation::Overflows(intrinsic) => {
                checked_operator(intrinsic).map(|(op, sign)| Op::Overflows(op, sign))?
            }
            Operation::Intrinsic(intrinsic) => {
                let flag = match step.operands.get(1) {
                    Some(Source::Value(value)) => self.function.int(*value),
                    Some(Source::Constant(constant)) => constant.as_int(),
                    _ => None,
                };
                let (op, flags) = of_intrinsic(intrinsic, flag)?;
                return Some((op, flags, operand_count(op, count)));
            }
        };
        Some((op, step.flags.to_bits(), count))
    }

    fn source(&mut self, source: &Source, steps: &[Term], lane: Lane) -> Option<Term> {
        match source {
            Source::Value(value) => self.term(*value, lane),
            Source::Constant(constant) => {
                // Without `splat`, a scalable vector is written as an expression.
                let written = constant.portable(self.function.has_splats);
                self.constant(&fold(&self.facts.view.module, &written), lane)
            }
            Source::Step(step) => steps.get(*step).cloned(),
        }
    }
}
