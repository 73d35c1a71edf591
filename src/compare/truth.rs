//! When a condition holds: for exactly which numbers, or at least on which inputs.

use rustc_hash::FxHashMap;

use super::candidate::{Candidate, Joining};
use super::effort::Effort;
use super::fit::Test;
use super::lane::Lane;
use super::{Cone, Form, Value};
use crate::prove::bits::{Flags, Input, Int, Op, Pred, Sign, Term, post_order};
use crate::prove::{Budget, GaveUp};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Truth {
    /// It is proved to hold exactly where a value of the cone is in a set, wherever it is not poison.
    Exactly {
        value: usize,
        set: Set,
        /// Whether that is so only where the facts hold.
        needs_facts: bool,
    },
    Varies {
        when_true: Input,
        when_false: Input,
    },
    /// It has one outcome at most.
    Constant,
    Unknown(GaveUp),
}

/// The numbers that fit a pattern, or all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    /// From `first` to `last` in the order of `sign`.
    Range {
        sign: Sign,
        first: Int,
        last: Int,
        is_inside: bool,
    },
    Mask {
        mask: Int,
        bits: Int,
        is_inside: bool,
    },
}

/// Describes the first lane of the root, which is a condition.
pub fn truth(cone: &Cone, budget: Budget) -> Truth {
    let effort = Effort::new(budget, 1);
    let mut lane = Lane::new(cone, 0);
    let example = |lane: &Lane<'_>, outcome: bool| {
        let rows =
            lane.table.rows.iter().filter(|&&row| lane.table.outcome(row).is_one() == outcome);
        rows.map(|&row| lane.table.input(row)).min_by_key(intricacy)
    };
    for outcome in [true, false] {
        if example(&lane, outcome).is_none() {
            let core = &Form::splat(Int::from_bool(!outcome));
            let candidate = Candidate { guards: &[], core, test: None, joining: Joining::Bitwise };
            if lane.solve(&candidate, &effort).is_some() {
                return Truth::Constant;
            }
        }
    }
    let (why_open, effort) = (effort.why_open(), Effort::new(budget, 1));
    // The fewer inputs are left open, the less of the set is a matter of choice.
    let as_written = Cone { facts: Vec::new(), undef: Vec::new(), ..cone.clone() };
    let flagless = without_promises(&as_written);
    let in_context = Cone { undef: Vec::new(), ..cone.clone() };
    let mut cones = vec![&flagless, &as_written, &in_context];
    cones.dedup();
    // A value that the root compares directly says nothing new, so it comes last.
    let exact = [false, true]
        .into_iter()
        .find_map(|is_inner| cones.iter().find_map(|cone| exact_set(cone, is_inner, &effort)));
    exact.unwrap_or_else(|| match (example(&lane, true), example(&lane, false)) {
        (Some(when_true), Some(when_false)) => Truth::Varies { when_true, when_false },
        _ => Truth::Unknown(why_open),
    })
}

fn exact_set(cone: &Cone, is_inner: bool, effort: &Effort) -> Option<Truth> {
    let mut lane = Lane::new(cone, 0);
    let (root, values) =
        cone.values.split_last().filter(|_| lane.table.sole_outcome().is_none())?;
    let is_signed =
        matches!(root.lanes[0].op(), Op::Compare(pred) if pred.sign() == Some(Sign::Signed));
    let mut tests: Vec<Test> = Test::ONE_STEP.into_iter().chain(Test::TWO_STEPS).collect();
    if is_signed {
        tests[2..6].rotate_left(2);
    }
    for (index, value) in values.iter().enumerate() {
        let Some(width) = value.lanes.first().map(Term::width) else { continue };
        let is_operand =
            root.operands.contains(&index) && matches!(root.lanes[0].op(), Op::Compare(_));
        let is_input = value.operands.is_empty();
        if value.address_space.is_some()
            || width == 1
            || is_inner == is_input
            || is_inner && is_operand
        {
            continue;
        }
        for &test in &tests {
            let (core, test_of) = (&Form::Value(index), Some((test, width)));
            let candidate =
                Candidate { guards: &[], core, test: test_of, joining: Joining::Bitwise };
            if let Some((constants, evidence)) = lane.solve(&candidate, effort) {
                let needs_facts =
                    !cone.facts.is_empty() && !evidence.proof.needed_facts().is_empty();
                let set = Set::new(test, constants, is_signed);
                return Some(Truth::Exactly { value: index, set, needs_facts });
            }
        }
    }
    None
}

/// The same cone without the flags and conditions that make poison. Its root refines the original.
fn without_promises(cone: &Cone) -> Cone {
    let mut done: FxHashMap<&Term, Term> = FxHashMap::default();
    for term in post_order(cone.values.iter().flat_map(|value| &value.lanes)) {
        let args: Vec<Term> = term.args().iter().map(|arg| done[arg].clone()).collect();
        let flagless = match term.op() {
            Op::PoisonUnless => args[0].clone(),
            // These look at poison, so what is below them must stay.
            Op::Freeze | Op::IsNotPoison | Op::Holds => term.clone(),
            _ => term.with_args(&args).with_flags(Flags::NONE),
        };
        done.insert(term, flagless);
    }
    let value = |value: &Value| Value {
        lanes: value.lanes.iter().map(|term| done[term].clone()).collect(),
        ..value.clone()
    };
    Cone { values: cone.values.iter().map(value).collect(), ..cone.clone() }
}

/// How hard an input is to read.
fn intricacy(input: &Input) -> u32 {
    let digits = |number: Int| {
        2 * (number.width() - number.abs().leading_zeros()) + u32::from(number.is_negative())
    };
    input.iter().map(|(_, value)| value.map_or(1 << 16, digits)).sum()
}

impl Set {
    fn new(test: Test, [a, b]: [Int; 2], prefers_signed: bool) -> Self {
        let range = |sign, first, last, is_inside| Self::Range { sign, first, last, is_inside };
        match test {
            Test::Mask(pred) => Self::Mask { mask: a, bits: b, is_inside: pred == Pred::Eq },
            Test::Against(pred) => match pred.sign() {
                None => range(Sign::Signed, a, a, pred == Pred::Eq),
                Some(sign) if pred == Pred::less(sign) => {
                    range(sign, Int::least(a.width(), sign), a.offset(-1), true)
                }
                Some(sign) => range(sign, a.offset(1), Int::greatest(a.width(), sign), true),
            },
            Test::Range => {
                // The shorter of the range and its complement, in an order where it does not wrap.
                let is_inside = !b.is_negative();
                let (start, end) = if is_inside { (-a, b - a) } else { (b - a, -a) };
                let last = end.offset(-1);
                let wraps = |sign| last.less(sign, start);
                let is_signed = wraps(Sign::Unsigned)
                    || !wraps(Sign::Signed) && (prefers_signed || start.is_negative());
                range(if is_signed { Sign::Signed } else { Sign::Unsigned }, start, last, is_inside)
            }
        }
    }

    /// As a condition on `name`, such as `%x in [3, 10]`.
    pub fn describe(&self, name: &str) -> String {
        let equality = |is_inside| if is_inside { "==" } else { "!=" };
        match *self {
            Self::Range { first, last, is_inside, .. } if first == last => {
                format!("{name} {} {first}", equality(is_inside))
            }
            Self::Range { sign, first, last, is_inside } => {
                let relation = if is_inside { "in" } else { "not in" };
                match sign {
                    Sign::Signed => format!("{name} {relation} [{first}, {last}]"),
                    Sign::Unsigned => {
                        format!("{name} {relation} [{}, {}]", first.unsigned(), last.unsigned())
                    }
                }
            }
            Self::Mask { mask, bits, is_inside } => {
                let (mask, bits) = (mask.unsigned(), bits.unsigned());
                let number = |n| if n < 16 { format!("{n}") } else { format!("{n:#x}") };
                format!("({name} & {}) {} {}", number(mask), equality(is_inside), number(bits))
            }
        }
    }
}
