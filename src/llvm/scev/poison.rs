//! Which values cannot be poison when others are not.

use super::Evolution;
use super::values::Values;
use crate::llvm::ir::{Intrinsic, Opcode, ValueId};
use crate::prove::Cap;

/// How many values are looked at behind a question's own.
const SOURCES: Cap = Cap::new(48, "values from which poison may spread");

/// Follows poison backwards through the instructions that spread it.
pub(super) struct PoisonFlow<'e>(pub &'e Evolution<'e>);

impl PoisonFlow<'_> {
    /// The roots, and the nearest values from which poison would spread to one of them.
    pub fn sources(&self, roots: impl IntoIterator<Item = ValueId>) -> Vec<ValueId> {
        self.walk(roots, |value| match self.0.loop_of_phi(value) {
            Some(_) => self.kept_start(value).into_iter().collect(),
            None => self.spreading_operands(value),
        })
    }

    /// As `sources`, but not past the phi of a loop.
    pub fn sources_in_iteration(&self, root: ValueId) -> Vec<ValueId> {
        self.walk([root], |value| self.spreading_operands(value))
    }

    fn walk(
        &self,
        roots: impl IntoIterator<Item = ValueId>,
        behind: impl Fn(ValueId) -> Values,
    ) -> Vec<ValueId> {
        let mut found = Vec::new();
        let add = |found: &mut Vec<ValueId>, value| {
            let is_new = self.0.function.constant(value).is_none() && !found.contains(&value);
            if is_new && SOURCES.admits(found.len() + 1) {
                found.push(value);
            }
        };
        roots.into_iter().for_each(|root| add(&mut found, root));
        let mut done = 0;
        while let Some(&value) = found.get(done) {
            behind(value).into_iter().for_each(|operand| add(&mut found, operand));
            done += 1;
        }
        found
    }

    /// The start of a phi that would stay poison on every iteration if it began so.
    pub fn kept_start(&self, phi: ValueId) -> Option<ValueId> {
        let (starts, nexts) = self.0.starts_and_nexts(phi);
        let is_kept = |&next: &ValueId| self.sources_in_iteration(next).contains(&phi);
        (starts.len() == 1 && nexts.iter().all(is_kept)).then(|| starts[0])
    }

    fn spreading_operands(&self, value: ValueId) -> Values {
        use Intrinsic::{SMax, SMin, UMax, UMin};
        use Opcode::*;
        let operands = self.0.function.operands(value);
        match self.0.function.opcode(value) {
            Some(Phi) => self.0.forwarded(value).into_iter().collect(),
            Some(Select) => operands[..1].into(),
            Some(Trunc | ZExt | SExt | PtrToInt | GetElementPtr | ICmp) => operands.into(),
            Some(ExtractValue) if self.0.checked_operator(operands[0]).is_some() => {
                self.0.function.arguments(operands[0]).into()
            }
            Some(Call)
                if matches!(
                    self.0.function[value].intrinsic(),
                    Some(SMin | SMax | UMin | UMax)
                ) =>
            {
                self.0.function.arguments(value).into()
            }
            Some(opcode) if opcode.is_integer_binary() => operands.into(),
            _ => Values::new(),
        }
    }
}
