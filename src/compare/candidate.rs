//! A form whose last constants are still open, to be fitted lane by lane.

use super::Form;
use super::fit::{Sample, Test};
use super::table::{Row, SampleTable};
use crate::prove::bits::{BinOp, Int, Op};

/// `guard op (guard op (... core))`. Only a condition has guards or a test.
pub struct Candidate<'a> {
    pub guards: &'a [Guard],
    pub core: &'a Form,
    /// With the width of `core`, to which it is applied.
    pub test: Option<(Test, u32)>,
    pub joining: Joining,
}

#[derive(Clone)]
pub struct Guard {
    /// `and`, `or` or `xor`.
    pub op: BinOp,
    pub condition: Form,
}

/// How `and` and `or` are written. A `select` stops poison from the operand that comes second.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    Bitwise,
    GuardFirst,
    GuardLast,
}

/// The rows that are still to be decided, each with the outcome that is wanted there.
pub type Goal = Vec<(Row, bool)>;

pub fn goal(table: &SampleTable<'_>) -> Goal {
    table.rows.iter().map(|&row| (row, table.outcome(row).is_one())).collect()
}

impl Guard {
    /// What the other operand must do; `None` if none would help.
    pub fn narrow(&self, table: &SampleTable<'_>, goal: &[(Row, bool)]) -> Option<Goal> {
        let deciding = self.op == BinOp::Or;
        let mut rest = Vec::new();
        for &(row, wanted) in goal {
            match (self.op, table.evaluate(&self.condition, row).map(Int::is_one)) {
                (BinOp::Xor, value) => rest.push((row, wanted ^ value?)),
                (_, Some(value)) if value != deciding => rest.push((row, wanted)),
                _ if wanted != deciding => return None,
                (_, Some(_)) => {}
                // The other operand must decide, and come first.
                (_, None) => rest.push((row, wanted)),
            }
        }
        Some(rest)
    }

    fn join(&self, rest: Form, joining: Joining) -> Form {
        let guard = self.condition.clone();
        let is_bitwise = joining == Joining::Bitwise || self.op == BinOp::Xor;
        let comes_last = joining == Joining::GuardLast || matches!(guard, Form::Constant(_));
        let (first, second) = if comes_last { (rest, guard) } else { (guard, rest) };
        let deciding = Form::splat(Int::from_bool(self.op == BinOp::Or));
        match self.op {
            op if is_bitwise => first.binary(op, 1, second),
            BinOp::Or => Form::apply(Op::Select, 1, [first, deciding, second]),
            _ => Form::apply(Op::Select, 1, [first, second, deciding]),
        }
    }
}

impl Candidate<'_> {
    /// The open constants, as one lane's rows want them.
    pub fn fit(&self, table: &SampleTable<'_>, failures: u32) -> Option<[Int; 2]> {
        let Some((test, width)) = self.test else { return Some([Int::from_bool(false); 2]) };
        let narrow = |goal: Goal, guard: &Guard| guard.narrow(table, &goal);
        let goal = self.guards.iter().try_fold(goal(table), narrow)?;
        test.fit(width, &samples(table, self.core, &goal)?, failures)
    }

    pub fn form(&self, constants: [Form; 2]) -> Form {
        let core = match self.test {
            Some((test, width)) => test.form(self.core.clone(), width, constants),
            None => self.core.clone(),
        };
        self.guards.iter().rfold(core, |rest, guard| guard.join(rest, self.joining))
    }
}

/// `None` if the subject is poison in some row.
pub fn samples(
    table: &SampleTable<'_>,
    subject: &Form,
    goal: &[(Row, bool)],
) -> Option<Vec<Sample>> {
    let mut samples = Vec::with_capacity(goal.len());
    for &(row, wanted) in goal {
        samples.push((table.evaluate(subject, row)?, wanted));
    }
    Some(samples)
}
