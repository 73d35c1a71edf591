//! Checks the search's answers on random cones, against the evaluator on every input.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::*;
use crate::prove::Budget;
use crate::prove::bits::{self, BinOp, Flags, Input, Int, Op, Pred, Sign, Term, Var};
use crate::prove::bits::{post_order, variables};

fn simplify(cone: &Cone) -> Option<Simplified> {
    super::simplify(cone, Budget::default())
}

fn variable(number: u32, width: u32) -> Term {
    Term::variable(Var { number, width, may_be_poison: true })
}

/// Each operator is an instruction that only the root uses.
fn cone(root: &Term, facts: &[Term], has_undef: bool) -> Cone {
    let mut terms = post_order([root]);
    terms.retain(|term| term.as_constant().is_none());
    let position = |arg: &Term| terms.iter().position(|term| *term == arg);
    let value = |&term: &&Term| Value {
        lanes: smallvec![term.clone()],
        operands: term.args().iter().filter_map(position).collect(),
        is_freed: term.depth() > 0,
        address_space: None,
    };
    Cone {
        values: terms.iter().map(value).collect(),
        facts: facts.to_vec(),
        undef: if has_undef { variables([root]) } else { Vec::new() },
        vocabulary: Vocabulary::ThreeWay,
    }
}

struct Generator {
    rng: Rng,
    width: u32,
    variables: u32,
}

impl Generator {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn operand(&mut self, depth: u32) -> Term {
        match self.rng.bool() {
            true => Term::constant(Int::new(self.width, self.rng.u64(..))),
            false => self.number(depth),
        }
    }

    fn number(&mut self, depth: u32) -> Term {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return variable(self.rng.u32(..self.variables), self.width);
        }
        let (a, b, sign) =
            (self.number(depth - 1), self.operand(depth - 1), self.pick(&Sign::BOTH));
        match self.rng.u8(..10) {
            0 => a.min(sign, &b),
            1 => self.condition(0).select(&a, &b),
            _ => {
                let op = self.pick(&BinOp::ALL);
                let flags = op.flags().iter().filter(|_| self.rng.u8(..3) == 0);
                a.binary(op, flags.fold(Flags::NONE, |all, flag| all | flag), &b)
            }
        }
    }

    fn condition(&mut self, depth: u32) -> Term {
        if depth == 0 || self.rng.bool() {
            return self.number(depth).compare(self.pick(&Pred::ALL), &self.operand(depth / 2));
        }
        let (a, b) = (self.condition(depth - 1), self.condition(depth - 1));
        match self.pick(&[None, Some(BinOp::And), Some(BinOp::Or), Some(BinOp::Xor)]) {
            Some(op) => a.binary(op, Flags::NONE, &b),
            None => a.select(&b, &Term::bool(false)),
        }
    }

    fn root(&mut self) -> Term {
        match self.rng.u8(..5) {
            0 => self.condition(0).select(&self.number(1), &self.operand(1)),
            _ => self.condition(2),
        }
    }

    /// A square is not negative, but only if both its factors are the same number.
    fn square_compare(&mut self) -> Term {
        let [x, y] = [0, 1].map(|number| variable(number, self.width));
        let square = x.binary(BinOp::Mul, Flags::NSW, &x).resize(Sign::Unsigned, 2 * self.width);
        square.compare(self.pick(&Pred::ALL), &y.resize(Sign::Signed, 2 * self.width))
    }

    /// Every number for each variable, and poison.
    fn inputs(&self) -> impl Iterator<Item = Input> + use<> {
        let (width, variables, choices) = (self.width, self.variables, (1u64 << self.width) + 1);
        (0..choices.pow(variables)).map(move |digits| {
            let entry = |number| {
                let digit = digits / choices.pow(number) % choices;
                let var = Var { number, width, may_be_poison: true };
                (var, digit.checked_sub(1).map(|value| Int::new(width, value)))
            };
            (0..variables).map(entry).collect()
        })
    }
}

#[test]
fn every_form_refines_its_root_and_is_simpler() {
    let mut found = 0;
    for seed in 0..600 {
        let (width, variables) = [(5, 1), (3, 2), (2, 3)][seed as usize % 3];
        let mut generator = Generator { rng: Rng::with_seed(seed), width, variables };
        let root = generator.root();
        let facts: Vec<Term> =
            (seed % 4 == 0).then(|| generator.condition(0)).into_iter().collect();
        let cone = cone(&root, &facts, false);
        let Some(simplified) = simplify(&cone) else { continue };
        let target = simplified.form().lower(&cone, 0);
        for input in generator.inputs() {
            let source = input.evaluate(&root);
            if source.int().is_some() && facts.iter().all(|fact| input.evaluate(fact).holds()) {
                assert_eq!(input.evaluate(&target), source, "{root:?} to {target:?} at {input:?}");
            }
        }
        assert!(target.size() + simplified.saved() as usize <= root.size(), "{root:?} {target:?}");
        assert!(simplified.saved() > 0 || target.depth() < root.depth(), "{root:?} {target:?}");
        found += 1;
    }
    assert!(found > 250, "only {found} were simplified");
}

/// All that a term may be, where each use of variable `n` is any of `choices[n]`.
fn outcomes(term: &Term, choices: &[[Int; 2]]) -> FxHashSet<bits::Value> {
    if let Op::Var(var) = term.op() {
        return choices[var.number as usize].into_iter().map(bits::Value::Int).collect();
    }
    let mut tuples = vec![Vec::new()];
    for arg in term.args() {
        let values = outcomes(arg, choices);
        let extend = |tuple: &Vec<_>, &value| [&tuple[..], &[(arg.width(), value)]].concat();
        tuples = tuples.iter().flat_map(|it| values.iter().map(move |v| extend(it, v))).collect();
    }
    tuples
        .iter()
        .map(|args| bits::Value::apply(term.op(), term.flags(), term.width(), args))
        .collect()
}

#[test]
fn a_form_refines_its_root_where_each_use_of_a_value_may_differ() {
    let (mut repeating, mut withheld) = (0, 0);
    for seed in 0..500 {
        // Below four bits a square is a mask, and needs no second use.
        let is_square = seed % 50 == 1;
        let (width, variables) =
            if is_square { (4, 2) } else { [(4, 1), (2, 2)][seed as usize % 2] };
        let mut generator = Generator { rng: Rng::with_seed(seed), width, variables };
        let root = if is_square { generator.square_compare() } else { generator.root() };
        let (defined, cone) = (cone(&root, &[], false), cone(&root, &[], true));
        let simplified = simplify(&cone);
        let saved = |found: Option<&Simplified>| found.map(Simplified::saved);
        withheld += usize::from(saved(simplified.as_ref()) < saved(simplify(&defined).as_ref()));
        let Some(target) = simplified.map(|it| it.form().lower(&cone, 0)) else { continue };
        let text = format!("{target:?}");
        repeating += usize::from(["v0", "v1"].iter().any(|name| text.matches(name).count() > 1));
        for digits in (0..1u64 << (2 * width * variables)).step_by(if is_square { 61 } else { 1 }) {
            let number = |nth: u32| Int::new(width, digits >> (nth * width));
            let choices: Vec<_> =
                (0..variables).map(|n| [number(2 * n), number(2 * n + 1)]).collect();
            let allowed = outcomes(&root, &choices);
            let allows_all = allowed.iter().any(|value| value.int().is_none());
            let is_refined = allows_all || outcomes(&target, &choices).is_subset(&allowed);
            assert!(is_refined, "{root:?} to {target:?} at {choices:?}");
        }
    }
    assert!(repeating > 5 && withheld > 5, "{repeating} repeat a value, {withheld} are withheld");
}

#[test]
fn a_test_of_one_input_is_found_whenever_there_is_one() {
    let mut found = 0;
    for seed in 0..400 {
        let mut generator = Generator { rng: Rng::with_seed(seed), width: 5, variables: 1 };
        let root = generator.condition(2);
        let (x, mut table) = (variable(0, 5), Vec::new());
        for input in generator.inputs() {
            let outcome = input.evaluate(&root).int().map(Int::is_one);
            table.extend(outcome.map(|outcome| (input.evaluate(&x).int(), outcome)));
        }
        let suits = |pred, k| {
            let gives = |x: Option<Int>| x.map(|x| x.compare(pred, Int::new(5, k)));
            table.iter().all(|&(x, outcome)| gives(x) == Some(outcome))
        };
        if root.size() > 1 && Pred::ALL.into_iter().any(|pred| (0..32).any(|k| suits(pred, k))) {
            let cone = cone(&root, &[], false);
            let size = simplify(&cone).map(|it| it.form().lower(&cone, 0).size());
            assert!(matches!(size, Some(0 | 1)), "{root:?}");
            found += 1;
        }
    }
    assert!(found > 100, "only {found} had a single test");
}

#[test]
fn an_exact_set_is_exact() {
    let mut found = 0;
    for seed in 0..300 {
        let mut generator = Generator { rng: Rng::with_seed(seed), width: 5, variables: 1 };
        let root = generator.condition(2);
        let cone = cone(&root, &[], true);
        match truth(&cone, Budget::default()) {
            Truth::Exactly { value, set, .. } => {
                for input in generator.inputs() {
                    let Some(outcome) = input.evaluate(&root).int() else { continue };
                    let x = input.evaluate(&cone.values[value].lanes[0]).int().unwrap();
                    let is_member = match set {
                        Set::Mask { mask, bits, is_inside } => (x & mask == bits) == is_inside,
                        Set::Range { sign, first, last, is_inside } => {
                            (!x.less(sign, first) && !last.less(sign, x)) == is_inside
                        }
                    };
                    assert_eq!(is_member, outcome.is_one(), "{root:?} {set:?} at {x}");
                }
                found += 1;
            }
            Truth::Varies { when_true, when_false } => {
                assert!(
                    when_true.evaluate(&root).holds() && when_false.evaluate(&root.not()).holds()
                );
            }
            Truth::Constant => {
                let seen = generator.inputs().filter_map(|input| input.evaluate(&root).int());
                assert!(seen.collect::<FxHashSet<_>>().len() <= 1, "{root:?}");
            }
            Truth::Unknown(why) => panic!("{root:?}: {why}"),
        }
    }
    assert!(found > 80, "only {found} had an exact set");
}

#[test]
fn only_logic_over_independent_conditions_is_passed_over() {
    let [x, y] = [0, 1].map(|number| variable(number, 8));
    let test = |value: &Term, pred, number| value.compare(pred, &Term::int(8, number));
    let is_passed_over = |right: Term, facts: &[Term]| {
        let root = test(&x, Pred::Ult, 5).binary(BinOp::And, Flags::NONE, &right);
        independent::is_joined(&cone(&root, facts, false))
    };
    assert!(is_passed_over(test(&y, Pred::Ult, 7), &[test(&y, Pred::Ne, 0)]));
    assert!(!is_passed_over(test(&y, Pred::Ult, 7), &[y.compare(Pred::Ult, &x)]));
    assert!(!is_passed_over(test(&x, Pred::Ugt, 1), &[]));
    assert!(!is_passed_over(test(&y, Pred::Ule, 4), &[]));
    assert!(!is_passed_over(test(&y, Pred::Ult, 7).not(), &[]));
}
