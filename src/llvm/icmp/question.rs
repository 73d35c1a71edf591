//! An instruction as the search sees it: its cone of values, and the facts at its place.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::{self, Cone, Lanes, MOST_VALUES, Simplified, Truth, Value, Vocabulary};
use crate::llvm::facts::{Facts, Lane, Lowering, Origin, Premise, Purpose, Why};
use crate::llvm::ir::{Flags, Function, Opcode, ValueId};
use crate::llvm::view::is_pure;
use crate::prove::bits::{Term, variables};
use crate::report::Reason;

/// The instructions that are looked into. Any others are inputs.
const CONE: usize = 14;

pub struct Question<'f, 'a> {
    pub lowering: Lowering<'f, 'a>,
    pub function: &'a Function,
    pub root: ValueId,
    /// What each value of the cone stands for.
    pub values: Vec<ValueId>,
    pub cone: Arc<Cone>,
    premises: Vec<Premise>,
}

pub struct Answer {
    pub simplified: Simplified,
    needed_facts: Vec<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct Simplifying(Arc<Cone>);

impl<'f, 'a> Question<'f, 'a> {
    /// `None` if the instruction never runs, or the prover has no terms for it.
    pub fn new(facts: &'f Facts<'a>, root: ValueId) -> Option<Self> {
        let (view, function) = (facts.view, facts.view.function);
        if !facts.is_live(function[root].block) {
            return None;
        }
        let mut lowering = facts.at(root, Purpose::Rewrite);
        lowering.open(root, CONE, |_| true);
        let lanes = lowering.lanes(root)?;
        for &lane in &lanes {
            lowering.term(root, lane)?;
        }
        let walk = Walk::of(&lowering, root)?;
        let mut value = |index: usize| {
            let (id, ty) = (walk.values[index], function.ty(walk.values[index]));
            let is_usable = id == root
                || walk.inputs.contains_key(&id)
                    && ty.has_shape_of(function.ty(root))
                    && view.is_available(id, root)
                    // Otherwise what a compare of pointers means depends on LLVM's version.
                    && view.module.pointer(ty).is_none_or(|it| it.index_width == it.width);
            let usable_lanes = if is_usable { &lanes[..] } else { &[] as &[Lane] };
            let terms = usable_lanes.iter().map(|&lane| lowering.term(id, lane));
            Some(Value {
                lanes: terms.collect::<Option<Lanes<Term>>>()?,
                operands: walk.operands(index).collect(),
                is_freed: walk.freed >> index & 1 == 1,
                address_space: ty.scalar().address_space(),
            })
        };
        let values: Vec<Value> = (0..walk.values.len()).map(&mut value).collect::<Option<_>>()?;
        let premises = lowering.premises();
        let mut undef = variables(values.iter().flat_map(|value| &value.lanes));
        undef.retain(|&var| match lowering.origin(var) {
            Origin::Value(value, _) => facts.may_be_undef(*value),
            Origin::Undef => true,
            Origin::Global(_) | Origin::Hidden => false,
        });
        let vocabulary = match function.uses_three_way_compare {
            true => Vocabulary::ThreeWay,
            false => Vocabulary::Intrinsics,
        };
        let (facts, budget) = (Premise::terms(&premises), view.module.context.budget());
        let cone = Arc::new(Cone { values, facts, undef, vocabulary, budget });
        Some(Self { lowering, function, root, values: walk.values, cone, premises })
    }

    pub fn simplify(&self) -> Option<Arc<Answer>> {
        let context = self.lowering.facts.view.module.context;
        context.cached(Simplifying(self.cone.clone()), |Simplifying(cone)| {
            let simplified = compare::simplify(cone)?;
            // Anything would follow in a place that is never reached.
            if !cone.facts.is_empty() && simplified.proof().has_contradictory_facts() {
                return None;
            }
            let needed_facts = simplified.needed_facts();
            Some(Arc::new(Answer { simplified, needed_facts }))
        })
    }

    /// The root is a condition, and all its lanes are alike.
    pub fn truth(&self) -> Truth {
        #[derive(PartialEq, Eq, Hash)]
        struct Describing(Arc<Cone>);
        let context = self.lowering.facts.view.module.context;
        context.cached(Describing(self.cone.clone()), |Describing(cone)| compare::truth(cone))
    }

    pub fn reasons(&self, answer: &Answer) -> Vec<Reason> {
        let mut reasons = Vec::new();
        for (index, Premise { why, .. }) in self.premises.iter().enumerate() {
            if answer.needed_facts.contains(&index) || matches!(why, Why::Table(_)) {
                let reason = why.reason(self.lowering.facts);
                if !reasons.contains(&reason) {
                    reasons.push(reason);
                }
            }
        }
        reasons
    }

    /// The answer in the user's names.
    pub fn formula_of(&self, answer: &Answer) -> String {
        let form = answer.simplified.form();
        let name = |index: usize| self.function.name(self.values[index]).into_owned();
        form.notation(&self.cone, &name)
    }
}

/// The values of a cone, each after its operands.
struct Walk<'a> {
    function: &'a Function,
    values: Vec<ValueId>,
    /// For each value that has a term, whether that is a variable of its own.
    inputs: FxHashMap<ValueId, bool>,
    /// The set of the positions of the instructions that only the root keeps alive.
    freed: u64,
}

impl<'a> Walk<'a> {
    /// `None` if the root is opaque, or the values are too many.
    fn of(lowering: &Lowering<'_, 'a>, root: ValueId) -> Option<Self> {
        let (view, function) = (lowering.facts.view, lowering.facts.view.function);
        let mut walk =
            Self { function, values: Vec::new(), inputs: FxHashMap::default(), freed: 0 };
        let lowered = || lowering.lowered().filter(|entry| function.constant(entry.0).is_none());
        for (value, _, term) in lowered() {
            let origin = term.as_variable().map(|var| lowering.origin(var));
            walk.inputs.insert(value, matches!(origin, Some(Origin::Value(it, _)) if *it == value));
        }
        // The condition that a phi's value depends on is no operand, and so is found only here.
        let mut seen = FxHashSet::default();
        lowered().for_each(|(value, ..)| walk.visit(value, &mut seen));
        if walk.inputs.get(&root) != Some(&false)
            || walk.values.last() != Some(&root)
            || walk.values.len() > MOST_VALUES
        {
            return None;
        }
        for (index, &value) in walk.values.iter().enumerate().rev() {
            let is_freed = |user: &ValueId| {
                let position = walk.values.iter().position(|value| value == user);
                position.is_some_and(|at| walk.freed >> at & 1 == 1 && walk.is_open(*user))
            };
            let is_table_entry = function.opcode(value) == Some(Opcode::Load)
                && walk.is_open(value)
                && !function[value].flags.has(Flags::ATOMIC);
            let is_removable = is_pure(function, value) || is_table_entry;
            if value == root || is_removable && view.users(value).iter().all(is_freed) {
                walk.freed |= 1 << index;
            }
        }
        Some(walk)
    }

    fn is_open(&self, value: ValueId) -> bool {
        match self.inputs.get(&value) {
            Some(is_input) => !is_input,
            None => is_pure(self.function, value) && self.function[value].opcode != Opcode::Phi,
        }
    }

    fn visit(&mut self, value: ValueId, seen: &mut FxHashSet<ValueId>) {
        if self.function.constant(value).is_some() || !seen.insert(value) {
            return;
        }
        // Terms pass over some instructions, such as the call whose field is extracted. Those are
        // listed for their cost.
        if self.inputs.get(&value) == Some(&false) {
            self.function.operands(value).iter().for_each(|&operand| self.visit(operand, seen));
        }
        self.values.push(value);
    }

    fn operands(&self, index: usize) -> impl Iterator<Item = usize> {
        let value = self.values[index];
        let operands = if self.is_open(value) { self.function.operands(value) } else { &[] };
        operands.iter().filter_map(move |it| self.values[..index].iter().position(|v| v == it))
    }
}
