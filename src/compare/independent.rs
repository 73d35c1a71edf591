//! Most `and`s and `or`s join conditions that have nothing to do with each other. The search would
//! go through all its forms for each, and in vain.

use super::Cone;
use crate::prove::bits::{BinOp, Int, Op, Pred, Sign, Term, Var, variables};

/// Whether the root joins two conditions that share no variable, no fact and no threshold. Only
/// tests against one number merge across variables, as in `(a | b) == 0` or `umax(a, b) < 5`. What
/// is simpler within one side is found at that side.
pub fn is_joined(cone: &Cone) -> bool {
    let [root] = &cone.root().lanes[..] else { return false };
    let Some([left, right]) = joined(root) else { return false };
    let (Some(left_tests), Some(right_tests)) = (thresholds(left), thresholds(right)) else {
        return false;
    };
    let (left, right) = (variables([left]), variables([right]));
    let meet = |a: &[Var], b: &[Var]| a.iter().any(|var| b.contains(var));
    let relates = |fact: &Term| {
        let own = variables([fact]);
        meet(&own, &left) && meet(&own, &right)
    };
    !left.is_empty()
        && !right.is_empty()
        && !meet(&left, &right)
        && !cone.facts.iter().any(relates)
        && !left_tests.iter().any(|a| right_tests.iter().any(|b| a.unsigned() == b.unsigned()))
}

/// The operands of an `and` or an `or`, also of one that is written as a `select`.
fn joined(term: &Term) -> Option<[&Term; 2]> {
    let is = |term: &Term, value: bool| term.as_constant() == Some(Int::from_bool(value));
    match (term.op(), term.args()) {
        _ if term.width() != 1 => None,
        (Op::Binary(BinOp::And | BinOp::Or), [a, b]) => Some([a, b]),
        (Op::Select, [a, b, no]) if is(no, false) => Some([a, b]),
        (Op::Select, [a, yes, b]) if is(yes, true) => Some([a, b]),
        _ => None,
    }
}

/// The numbers from which on a compare in `condition` has another result. `None` if it has other
/// parts than compares and variables, such as a negation that could move outward.
fn thresholds(condition: &Term) -> Option<Vec<Int>> {
    if let Some([a, b]) = joined(condition) {
        return Some([thresholds(a)?, thresholds(b)?].concat());
    }
    let (pred, number) = match (condition.op(), condition.args()) {
        (Op::Var(_), _) => return Some(Vec::new()),
        (Op::Trunc, [whole]) => (Pred::Eq, Int::zero(whole.width())),
        (Op::Compare(pred), [a, b]) => match (a.as_constant(), b.as_constant()) {
            (_, Some(number)) => (pred, number),
            (Some(number), _) => (pred.swapped(), number),
            _ => return Some(Vec::new()),
        },
        _ => return None,
    };
    let offsets: &[i64] = match pred {
        Pred::Eq | Pred::Ne => &[0, 1],
        Pred::Ult | Pred::Uge | Pred::Slt | Pred::Sge => &[0],
        _ => &[1],
    };
    // The sign changes at both of these.
    let (least, zero) = (Int::least(number.width(), Sign::Signed), Int::zero(number.width()));
    let all = offsets.iter().map(|&offset| number.offset(offset));
    Some(all.map(|number| if number == least { zero } else { number }).collect())
}
