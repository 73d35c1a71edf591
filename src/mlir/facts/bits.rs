//! A condition and what it is computed from, as terms for the bit-vector prover.
//!
//! Each operation becomes the term with its own flags, so two values are one term only if they are
//! poison at the same inputs. Any other value is a variable that may be poison, and its range is a
//! fact only where it is not. Everything is lowered twice, once for each width of `index`.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Knowledge;
use crate::affine::Extremum;
use crate::compare::{self, Cone, Vocabulary};
use crate::mlir::dialect::{Arithmetic, IntegerType, Semantics, Width};
use crate::mlir::syntax::{At, OpId, Value};
use crate::prove::Cap;
use crate::prove::bits::{Pred, Term, Var, variables};
use crate::report::{Reason, prose};

/// Further operations are leaves. The condition and its guards are counted apart.
const OPERATIONS: Cap = Cap::new(20, "operations behind one condition");
const GUARDS: Cap = Cap::new(8, "regions and branches searched for a condition's guards");

pub struct Lowered {
    /// With the narrowest and the widest `index`. Their values and facts correspond.
    pub cones: [Cone; 2],
    /// One for each value of a cone.
    pub values: Vec<(Value, IntegerType)>,
    /// One for each fact.
    pub reasons: Vec<Reason>,
}

impl Lowered {
    pub fn has_index(&self) -> bool {
        self.cones[0] != self.cones[1]
    }

    pub fn root(&self, width: usize) -> &Term {
        &self.cones[width].values[self.values.len() - 1].lanes[0]
    }
}

struct Node {
    terms: [Term; 2],
    operands: SmallVec<[usize; 3]>,
    value: Value,
    ty: IntegerType,
    /// `None` for a leaf.
    op: Option<OpId>,
}

struct Lowering<'k, 'a> {
    knowledge: &'k mut Knowledge<'a>,
    nodes: Vec<Node>,
    known: FxHashMap<Value, usize>,
    operations: usize,
    facts: Vec<([Term; 2], Reason)>,
}

impl Knowledge<'_> {
    /// `uses` tells how often a value is used.
    pub fn lowered(&mut self, id: OpId, uses: &dyn Fn(Value) -> u32) -> Option<Lowered> {
        let tree = self.tree;
        let mut lowering = Lowering {
            knowledge: self,
            nodes: Vec::new(),
            known: FxHashMap::default(),
            operations: 0,
            facts: Vec::new(),
        };
        lowering.operation(id, tree.result(id, 0)?)?;
        let count = lowering.nodes.len();
        lowering.guards(id);
        let nodes = &lowering.nodes[..count];
        let mut uses_by_freed = vec![0; count];
        let mut is_freed = vec![false; count];
        for (index, node) in nodes.iter().enumerate().rev() {
            is_freed[index] =
                index + 1 == count || node.op.is_some() && uses_by_freed[index] == uses(node.value);
            node.operands
                .iter()
                .for_each(|&operand| uses_by_freed[operand] += u32::from(is_freed[index]));
        }
        let cone = |width: usize| {
            let value = |(node, &is_freed): (&Node, &bool)| compare::Value {
                lanes: smallvec![node.terms[width].clone()],
                operands: node.operands.clone(),
                is_freed,
                address_space: None,
            };
            let facts = lowering.facts.iter().map(|(terms, _)| terms[width].clone()).collect();
            Cone {
                values: nodes.iter().zip(&is_freed).map(value).collect(),
                facts,
                undef: Vec::new(),
                vocabulary: Vocabulary::Basic,
            }
        };
        let (cones, values) =
            ([cone(0), cone(1)], nodes.iter().map(|node| (node.value, node.ty)).collect());
        Some(Lowered {
            cones,
            values,
            reasons: lowering.facts.into_iter().map(|(_, reason)| reason).collect(),
        })
    }
}

impl Lowering<'_, '_> {
    fn add(&mut self, node: Node) -> usize {
        self.known.insert(node.value, self.nodes.len());
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// An operand's terms, and its node unless it is a constant. `None` if its type is not `ty`.
    fn operand(
        &mut self,
        user: OpId,
        at: At,
        ty: IntegerType,
    ) -> Option<([Term; 2], Option<usize>)> {
        let value = self.knowledge.tree.value(at);
        let definer = self.knowledge.definer(user, at);
        if let Some(&Semantics::Constant { value, .. }) =
            definer.map(|id| self.knowledge.semantics(id))
        {
            return Some((
                self.knowledge.index_widths.map(|index| Term::int(ty.width.bits(index), value)),
                None,
            ));
        }
        let known = self.known.get(&value).copied();
        let node = known
            .or_else(|| self.operation(definer?, value))
            .or_else(|| self.passed_on(definer?, value, ty))
            .unwrap_or_else(|| self.leaf(user, at, ty));
        (self.nodes[node].ty.width == ty.width)
            .then(|| (self.nodes[node].terms.clone(), Some(node)))
    }

    fn passed_on(&mut self, id: OpId, value: Value, ty: IntegerType) -> Option<usize> {
        let operand = self.knowledge.body.passed_on(id)?;
        self.operations += 1;
        OPERATIONS.check(self.operations).ok()?;
        let (terms, node) = self.operand(id, operand, ty)?;
        Some(self.add(Node {
            terms,
            operands: node.into_iter().collect(),
            value,
            ty,
            op: Some(id),
        }))
    }

    fn operation(&mut self, id: OpId, value: Value) -> Option<usize> {
        let form = self.knowledge.semantics(id);
        let (inputs, ty): (SmallVec<[(At, IntegerType); 3]>, _) = match *form {
            Semantics::Binary {
                op: Arithmetic::Basic(_) | Arithmetic::Extreme(..),
                operands,
                ty,
                ..
            } => (operands.iter().map(|&at| (at, ty)).collect(), ty),
            Semantics::Compare { operands, ty, .. } => {
                (operands.iter().map(|&at| (at, ty)).collect(), ty.with(Width::Bits(1)))
            }
            Semantics::Cast { operand, from, to, .. } => (smallvec![(operand, from)], to),
            Semantics::Select { operands: [condition, yes, no], ty } if ty.shaped.is_none() => {
                (smallvec![(condition, IntegerType::BOOL), (yes, ty), (no, ty)], ty)
            }
            _ => return None,
        };
        self.operations += 1;
        OPERATIONS.check(self.operations).ok()?;
        let inputs: Vec<_> =
            inputs.into_iter().map(|(at, ty)| self.operand(id, at, ty)).collect::<Option<_>>()?;
        let widths = self.knowledge.index_widths;
        let term = |width: usize| {
            let (input, bits) =
                (|index: usize| &inputs[index].0[width], ty.width.bits(widths[width]));
            match *form {
                Semantics::Binary { op: Arithmetic::Basic(op), flags, .. } => {
                    input(0).binary(op, flags, input(1))
                }
                Semantics::Binary { op: Arithmetic::Extreme(Extremum::Min, sign), .. } => {
                    input(0).min(sign, input(1))
                }
                Semantics::Binary { op: Arithmetic::Extreme(Extremum::Max, sign), .. } => {
                    input(0).max(sign, input(1))
                }
                Semantics::Compare { pred, .. } => input(0).compare(pred, input(1)),
                // Only casts from or to `index` may keep the width, and those have no flags.
                Semantics::Cast { op, flags, .. } => match bits.cmp(&input(0).width()) {
                    Ordering::Less => input(0).trunc(bits, flags),
                    Ordering::Equal => input(0).clone(),
                    Ordering::Greater => input(0).extend(op.0, bits, flags),
                },
                _ => input(0).select(input(1), input(2)),
            }
        };
        let operands = inputs.iter().filter_map(|input| input.1).collect();
        Some(self.add(Node { terms: [term(0), term(1)], operands, value, ty, op: Some(id) }))
    }

    fn leaf(&mut self, user: OpId, at: At, ty: IntegerType) -> usize {
        let (tree, number) = (self.knowledge.tree, self.nodes.len() as u32);
        let terms = self.knowledge.index_widths.map(|index| {
            Term::variable(Var { number, width: ty.width.bits(index), may_be_poison: true })
        });
        let variable = self.knowledge.read(user, at, ty.width);
        let (limits, of_type) =
            (self.knowledge.limits(&variable), self.knowledge.of_type(ty.width));
        if limits != of_type {
            let within = [0, 1].map(|width| {
                let (leaf, ends) = (&terms[width], limits.0[width]);
                let end = |pred, number| leaf.compare(pred, &Term::int(leaf.width(), number));
                let is_within = Term::all_of([end(Pred::Sge, ends.low), end(Pred::Sle, ends.high)]);
                leaf.is_not_poison().branch(&is_within, &Term::bool(true))
            });
            let (name, ends) = (tree.word(at), limits.0[1]);
            let text = prose!("`{}` is in `[{}, {}]`", name, ends.low, ends.high);
            self.facts.push((within, Reason::at(tree.span(tree.definition_of(at).at), text)));
        }
        self.add(Node { terms, operands: SmallVec::new(), value: tree.value(at), ty, op: None })
    }

    /// Adds the conditions on the way to `id` that speak of its inputs.
    fn guards(&mut self, id: OpId) {
        let (tree, inputs) = (self.knowledge.tree, self.nodes.len() as u32);
        self.operations = 0;
        for gate in GUARDS.take(self.knowledge.paths.gates(id).0) {
            let Some((branch, condition, outcome)) = self.knowledge.paths.test(gate) else {
                continue;
            };
            let Some((terms, _)) = self.operand(branch, condition, IntegerType::BOOL) else {
                continue;
            };
            if variables([&terms[1]]).iter().any(|var| var.number < inputs) {
                let text = prose!("`{}` is {} in this branch", tree.word(condition), outcome);
                let terms = terms.map(|term| if outcome { term } else { term.not() });
                self.facts.push((terms, Reason::at(tree.span(tree.op(branch).name), text)));
            }
        }
    }
}
