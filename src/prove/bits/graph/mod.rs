//! One question as a graph of total operators, in which poison and undefined behaviour have become
//! conditions like any other. Nodes are simplified and shared as they are made.
//!
//! # Why it is sound
//!
//! A node denotes a function of the variables that is defined on every input, a division by zero
//! included. Making a node returns one that denotes the same function: `rewrite` applies identities
//! that hold for all operands, and `ring` shares nodes that are one polynomial modulo 2^width. No
//! simplification assumes a fact, so a node means the same in every goal. Only `specialize` uses what
//! a goal implies, and it builds a new goal that still demands all that it used.

mod rewrite;
mod ring;
mod specialize;

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::eval::Scalars;
use super::semantics::{self, Algebra, Meaning};
use super::{BinOp, Int, Sign, Term, UnOp, Var};

/// A node. Its operands have lower ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(Int),
    Bits(Var),
    IsPoison(Var),
    Binary(BinOp),
    Unary(UnOp),
    /// A truncation is `Unsigned`.
    Resize(Sign),
    Equal,
    Less(Sign),
    /// Its third operand is the wrapped result, which is exact where this is false.
    Overflows(BinOp, Sign),
    Choose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub width: u32,
    /// Padded with `Id::FALSE`.
    pub args: [Id; 3],
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        let count = match self.kind {
            Kind::Const(_) | Kind::Bits(_) | Kind::IsPoison(_) => 0,
            Kind::Unary(_) | Kind::Resize(_) => 1,
            Kind::Binary(_) | Kind::Equal | Kind::Less(_) => 2,
            Kind::Overflows(..) | Kind::Choose => 3,
        };
        &self.args[..count]
    }

    /// Its operator in another algebra. It is no input.
    pub fn apply<A: Algebra>(&self, algebra: &mut A, args: &[A::Word]) -> A::Word {
        match self.kind {
            Kind::Const(value) => algebra.constant(value),
            Kind::Binary(op) => algebra.binary(op, &args[0], &args[1]),
            Kind::Unary(op) => algebra.unary(op, &args[0]),
            Kind::Resize(sign) => algebra.resize(sign, self.width, &args[0]),
            Kind::Equal => algebra.equal(&args[0], &args[1]),
            Kind::Less(sign) => algebra.less(sign, &args[0], &args[1]),
            Kind::Overflows(op, sign) => algebra.overflows(op, sign, &args[0], &args[1]),
            Kind::Choose => algebra.choose(&args[0], &args[1], &args[2]),
            Kind::Bits(_) | Kind::IsPoison(_) => unreachable!("an input has no operator"),
        }
    }
}

pub struct Graph {
    nodes: Vec<Node>,
    /// What each node that was asked for became.
    made: FxHashMap<Node, Id>,
    ring: ring::Forms,
    lowered: FxHashMap<Term, Meaning<Id>>,
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self {
            nodes: Vec::with_capacity(56),
            made: FxHashMap::with_capacity_and_hasher(56, Default::default()),
            ring: ring::Forms::default(),
            lowered: FxHashMap::default(),
        };
        for value in [false, true] {
            graph.push(Node {
                kind: Kind::Const(Int::from_bool(value)),
                width: 1,
                args: [Id::FALSE; 3],
            });
        }
        graph
    }

    pub fn lower(&mut self, term: &Term) -> Meaning<Id> {
        let mut lowered = std::mem::take(&mut self.lowered);
        let meaning = term.fold(
            &mut lowered,
            |_| None,
            |term, args| match term.as_variable() {
                Some(var) => self.variable(var),
                None => semantics::apply(self, term.op(), term.flags(), term.width(), args),
            },
        );
        self.lowered = lowered;
        meaning
    }

    /// The condition that each of `facts` holds.
    pub fn lower_facts(&mut self, facts: &[Term]) -> Id {
        facts.iter().fold(Id::TRUE, |all, fact| {
            let holds = self.lower(fact).holds(self);
            self.and(&all, &holds)
        })
    }

    fn variable(&mut self, var: Var) -> Meaning<Id> {
        let bits = self.make(Kind::Bits(var), var.width, &[]);
        let poison =
            if var.may_be_poison { self.make(Kind::IsPoison(var), 1, &[]) } else { Id::FALSE };
        Meaning { bits, poison, undefined: Id::FALSE }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn as_constant(&self, id: Id) -> Option<Int> {
        if let Kind::Const(value) = self[id].kind { Some(value) } else { None }
    }

    /// The nodes that `roots` depend on, themselves included, each after its operands.
    pub fn cone(&self, roots: &[Id]) -> Vec<Id> {
        let mut is_used = vec![false; self.len()];
        roots.iter().for_each(|root| is_used[root.index()] = true);
        let mut cone = Vec::with_capacity(self.len());
        for id in (0..self.len() as u32).rev().map(Id) {
            if is_used[id.index()] {
                cone.push(id);
                self[id].operands().iter().for_each(|arg| is_used[arg.index()] = true);
            }
        }
        cone.reverse();
        cone
    }

    fn make(&mut self, kind: Kind, width: u32, operands: &[Id]) -> Id {
        let mut node = Node { kind, width, args: [Id::FALSE; 3] };
        node.args[..operands.len()].copy_from_slice(operands);
        if let Some(&id) = self.made.get(&node) {
            return id;
        }
        let id = if operands.is_empty() { self.push(node) } else { self.simplest(node) };
        self.made.insert(node, id);
        id
    }

    fn simplest(&mut self, node: Node) -> Id {
        let constants: Option<SmallVec<[Int; 3]>> =
            node.operands().iter().map(|&arg| self.as_constant(arg)).collect();
        match constants {
            Some(values) => self.constant(node.apply(&mut Scalars, &values)),
            None => self.rewrite(node).unwrap_or_else(|| self.share_by_polynomial(node)),
        }
    }

    fn push(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    /// A constant goes last, and otherwise the newer node.
    fn ordered(&self, a: Id, b: Id) -> [Id; 2] {
        let rank = |id| (self.as_constant(id).is_some(), id);
        if rank(a) <= rank(b) { [a, b] } else { [b, a] }
    }
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Algebra for Graph {
    type Word = Id;

    fn width(&self, a: &Id) -> u32 {
        self[*a].width
    }

    fn constant(&mut self, value: Int) -> Id {
        match value.width() {
            1 => self.truth(value.is_one()),
            width => self.make(Kind::Const(value), width, &[]),
        }
    }

    fn truth(&mut self, value: bool) -> Id {
        Id(value.into())
    }

    fn binary(&mut self, op: BinOp, &a: &Id, &b: &Id) -> Id {
        // Most poison conditions are false, which is worth no look in the table.
        match (op, a, b) {
            (BinOp::Or, Id::FALSE, other) | (BinOp::Or, other, Id::FALSE) => return other,
            (BinOp::And, Id::TRUE, other) | (BinOp::And, other, Id::TRUE) => return other,
            _ => {}
        }
        let args = if op.is_commutative() { self.ordered(a, b) } else { [a, b] };
        self.make(Kind::Binary(op), self[a].width, &args)
    }

    fn unary(&mut self, op: UnOp, &a: &Id) -> Id {
        self.make(Kind::Unary(op), self[a].width, &[a])
    }

    fn resize(&mut self, sign: Sign, width: u32, &a: &Id) -> Id {
        match width.cmp(&self[a].width) {
            std::cmp::Ordering::Less => self.make(Kind::Resize(Sign::Unsigned), width, &[a]),
            std::cmp::Ordering::Equal => a,
            std::cmp::Ordering::Greater => self.make(Kind::Resize(sign), width, &[a]),
        }
    }

    fn equal(&mut self, &a: &Id, &b: &Id) -> Id {
        self.make(Kind::Equal, 1, &self.ordered(a, b))
    }

    fn less(&mut self, sign: Sign, &a: &Id, &b: &Id) -> Id {
        self.make(Kind::Less(sign), 1, &[a, b])
    }

    fn overflows(&mut self, op: BinOp, sign: Sign, &a: &Id, &b: &Id) -> Id {
        let [a, b] = if op.is_commutative() { self.ordered(a, b) } else { [a, b] };
        let result = self.binary(op, &a, &b);
        self.make(Kind::Overflows(op, sign), 1, &[a, b, result])
    }

    fn choose(&mut self, &condition: &Id, &yes: &Id, &no: &Id) -> Id {
        if yes == no {
            return yes;
        }
        self.make(Kind::Choose, self[yes].width, &[condition, yes, no])
    }
}
