//! The premises that hold at an operation: what definitions, loops and guards say of its values.
//!
//! `definitions` and `arithmetic`, `loops`, `guards` and `found` provide facts, and `premises` gathers those
//! that bear on a question. `samples` finds points at which they hold.
//! Nothing here runs a prover: all questions go to the query service.
//!
//! # Model
//!
//! Each `index` or integer value is a variable over the integers, which stands for the value's
//! signed reading; for a vector, for that of any one lane. A fact is a formula over such variables
//! that holds, at each width of `index` that the settings allow, wherever its value is visible and not
//! poison. Facts are found on demand and remembered.
//!
//! # Why it is sound
//!
//! Values are in SSA form and have one definition and one type, or else the reader has made their
//! operations opaque. A definition therefore still holds at each use. `arith` wraps, so it gives an
//! equation only under `nsw` or a proved range, whereas affine operations are taken not to overflow.
//! The region of an operation that is not understood may run at another time, or give the names
//! around it another meaning. There a value from outside is a fresh variable without facts.

mod applied;
mod arithmetic;
mod bits;
mod chain;
mod definitions;
mod found;
mod guards;
mod interval;
mod loops;
mod premises;
mod reasons;
mod samples;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub use applied::{Applied, MapOperand, applied_source};
pub use bits::Lowered;
pub use guards::holds;
pub use interval::Limits;
pub use loops::{Bounds, shared_bounds};
pub use premises::PremiseSet;

use super::Context;
use super::body::Body;
use super::dialect::{Operand, Semantics, Width};
use super::indexing::Formulas;
use super::paths::{Gate, Paths};
use super::syntax::{At, OpId, Tree, Value};
use crate::affine::{Expr, Premise, Var};
use crate::prove::bits::Pred;
use crate::report::Prose;

/// How many forms of one fact are kept. They are searched one by one.
const MOST_RENAMINGS: usize = 32;

pub struct Knowledge<'a> {
    pub body: &'a Arc<Body>,
    pub tree: &'a Tree,
    context: &'a Context<'a>,
    /// The narrowest and the widest `index` at which a fact must hold.
    pub index_widths: [u32; 2],
    pub paths: Rc<Paths<'a>>,
    pub formulas: Formulas<'a>,
    numbers: Vec<ValueFacts>,
    /// By the value, and whether its use may not rely on its definition.
    ids: FxHashMap<(Value, bool), u32>,
    path_conditions: FxHashMap<Gate, Rc<PathCondition>>,
}

/// What is known of one value. In expressions it is the dimension with its index.
#[derive(Clone)]
pub struct ValueFacts {
    pub value: Value,
    pub width: Width,
    pub limits: Limits,
    /// They hold wherever the value is visible and not poison.
    facts: Vec<Rc<Fact>>,
    /// What an affine operation computes.
    formula: Option<Expr>,
}

/// Many questions share one fact, so it keeps what they make of it.
pub struct Fact {
    premise: Premise,
    /// The token that it is shown at.
    at: At,
    wording: Wording,
    vars: OnceCell<Vars>,
    /// The premise over each list of variables that a question has put in the place of `vars`.
    renamed: RefCell<Vec<(Vars, Premise)>>,
    words: OnceCell<Prose>,
}

type Vars = SmallVec<[Var; 4]>;

impl Fact {
    fn new(premise: Premise, at: At, wording: Wording) -> Rc<Self> {
        let (vars, renamed, words) = Default::default();
        Rc::new(Self { premise, at, wording, vars, renamed, words })
    }

    /// In the order of their first use.
    fn vars(&self) -> &[Var] {
        self.vars.get_or_init(|| {
            let mut vars = Vars::new();
            for expr in self.exprs() {
                expr.walk(&mut |part| match part.as_var() {
                    Some(var) if !vars.contains(&var) => vars.push(var),
                    _ => {}
                });
            }
            vars
        })
    }

    fn renamed(&self, name: impl Fn(Var) -> Var) -> Premise {
        let names: Vars = self.vars().iter().map(|&var| name(var)).collect();
        let mut renamed = self.renamed.borrow_mut();
        if let Some((_, premise)) = renamed.iter().find(|known| known.0 == names) {
            return premise.clone();
        }
        let premise = self.premise.substitute(&mut |var| name(var).into());
        if renamed.len() == MOST_RENAMINGS {
            renamed.remove(0);
        }
        renamed.push((names, premise.clone()));
        premise
    }

    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.premise.constraints().map(|constraint| &constraint.expr)
    }
}

/// How a fact is put in words.
#[derive(Clone)]
enum Wording {
    Counts {
        variable: Expr,
        bounds: Rc<Bounds>,
    },
    Steps {
        variable: Expr,
        bounds: Rc<Bounds>,
    },
    Compared {
        left: Expr,
        pred: Pred,
        right: Expr,
    },
    Equals {
        variable: Expr,
        formula: Expr,
        by_flag: bool,
    },
    Extreme {
        variable: Expr,
        word: &'static str,
        operands: Vec<Expr>,
    },
    Within {
        variable: Expr,
        low: Option<i64>,
        high: Option<i64>,
    },
    /// The premise as it is, with this word between its constraints.
    Stated(&'static str),
}

/// What holds because a run has passed a gate.
#[derive(Default)]
struct PathCondition {
    facts: Vec<Rc<Fact>>,
    /// Loop variables, whose facts say that the loop runs.
    counters: Vec<Expr>,
}

impl<'a> Knowledge<'a> {
    pub fn new(body: &'a Arc<Body>, context: &'a Context<'a>) -> Self {
        let tree = &body.tree;
        let paths = Rc::new(Paths::new(body));
        let formulas = Formulas::new(body, context, Rc::clone(&paths));
        let (numbers, ids, path_conditions) = Default::default();
        let index_widths = context.index_widths();
        Self { body, tree, context, index_widths, paths, formulas, numbers, ids, path_conditions }
    }

    fn semantics(&self, id: OpId) -> &'a Semantics {
        self.body.semantics(id)
    }

    /// The operation that defines the value at `at`, if `user` may rely on it.
    pub fn definer(&self, user: OpId, at: At) -> Option<OpId> {
        self.paths.definer(user, at)
    }

    /// An operand of `user`: a constant, or the variable for it.
    pub fn read(&mut self, user: OpId, at: At, width: Width) -> Expr {
        let id = self.id(self.tree.value(at), !self.paths.may_rely_on(user, at), width);
        match self.definer(user, at).map(|definer| self.semantics(definer)) {
            Some(Semantics::Constant { .. }) => {
                self.numbers[id as usize].limits.constant().map_or(Expr::dim(id), Expr::from)
            }
            _ => Expr::dim(id),
        }
    }

    fn operand(&mut self, user: OpId, operand: Operand, width: Width) -> Expr {
        match operand {
            Operand::Value(at) => self.read(user, at, width),
            Operand::Literal(number) => number.into(),
        }
    }

    /// The variable for a value as its own definition gives it.
    pub fn variable(&mut self, value: Value, width: Width) -> Expr {
        Expr::dim(self.id(value, false, width))
    }

    pub fn number(&self, var: Var) -> &ValueFacts {
        let (Var::Dim(id) | Var::Symbol(id)) = var;
        &self.numbers[id as usize]
    }

    pub fn name(&self, var: Var) -> String {
        self.tree.name_of(self.number(var).value)
    }

    pub fn show(&self, expr: &Expr) -> String {
        expr.show(&|var| self.name(var))
    }

    pub fn limits(&self, expr: &Expr) -> Limits {
        Limits::of(expr, &|var| self.number(var).limits)
    }

    pub fn of_type(&self, width: Width) -> Limits {
        Limits::of_type(width, self.index_widths)
    }

    fn add(&mut self, value: Value, is_hidden: bool, width: Width) -> u32 {
        let id = self.numbers.len() as u32;
        let limits = self.of_type(width);
        self.numbers.push(ValueFacts { value, width, limits, facts: Vec::new(), formula: None });
        self.ids.insert((value, is_hidden), id);
        id
    }

    /// Operands are defined first, from a list, so that a long chain needs no deep recursion.
    fn id(&mut self, value: Value, is_hidden: bool, width: Width) -> u32 {
        if let Some(&id) = self.ids.get(&(value, is_hidden)) {
            return id;
        }
        if is_hidden {
            return self.add(value, true, width);
        }
        let mut waiting: SmallVec<[_; 8]> = smallvec![(value, width)];
        while let Some(&(next, width)) = waiting.last() {
            crate::prove::checkpoint();
            let before = waiting.len();
            waiting.extend(
                self.inputs(next)
                    .into_iter()
                    .filter(|input| !self.ids.contains_key(&(input.0, false))),
            );
            if waiting.len() == before {
                waiting.pop();
                if !self.ids.contains_key(&(next, false)) {
                    let id = self.add(next, false, width);
                    self.define(id);
                }
            }
        }
        self.ids[&(value, false)]
    }
}
