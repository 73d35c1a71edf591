//! An operation's operands, types and attributes, whichever form it is written in.

use std::ops::Range;

use smallvec::SmallVec;

use super::attributes::Literal;
use super::cursor::{Read, require, understood};
use super::description::{Grammar, Variable};
use super::types::Type;
use super::{Declared, IntegerType, Known};
use crate::mlir::syntax::{At, OpId, Tree};
use crate::prove::bits::{Flags, Pred};

/// In a list of static sizes or bounds, this stands for the next operand.
pub const DYNAMIC: i64 = i64::MIN;

pub struct Record<'a> {
    pub tree: &'a Tree,
    pub id: OpId,
    pub grammar: &'static Grammar,
    pub operands: SmallVec<[Use; 6]>,
    pub results: SmallVec<[Type; 2]>,
    /// The arguments of the first region.
    pub arguments: SmallVec<[At; 4]>,
    /// What `T` and `U` stand for.
    pub variables: [Type; 2],
    attributes: SmallVec<[(&'static str, AttributeValue); 3]>,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub at: At,
    /// An index into the signature's operands.
    pub group: usize,
    pub ty: Type,
}

pub enum AttributeValue {
    /// A unit attribute, or one whose value is irrelevant.
    Present,
    /// A switch that is written out as `false`.
    Off,
    Flags(Flags),
    Predicate(Pred),
    Integers(SmallVec<[i64; 3]>),
    Literal(Literal),
    /// The first token of a map, a set or an alias, and its operand lists in the custom form.
    Map(At, Option<Range<At>>),
    /// A map that the custom form writes over the names of its operands.
    Expressions(Range<At>),
    Assumptions(Vec<Declared>),
}

impl<'a> Record<'a> {
    pub fn new(tree: &'a Tree, id: OpId, grammar: &'static Grammar) -> Self {
        let (operands, results, arguments, attributes) = Default::default();
        let variables = [Type::Unstated; 2];
        Self { tree, id, grammar, operands, results, arguments, variables, attributes }
    }

    pub fn is_generic(&self) -> bool {
        self.tree.is_generic(self.id)
    }

    pub fn meaning(&self) -> Known {
        self.tree.op(self.id).known
    }

    /// Which of two values for one attribute wins depends on where they stand, so neither is taken.
    pub fn set(&mut self, name: &'static str, value: AttributeValue) -> Read<()> {
        require(self.get(name).is_none())?;
        self.attributes.push((name, value));
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&AttributeValue> {
        self.attributes.iter().find(|(other, _)| *other == name).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &AttributeValue> {
        self.attributes.iter().map(|(_, value)| value)
    }

    pub fn group(&self, name: &str) -> impl Iterator<Item = At> {
        let group = self.grammar.group(name);
        self.operands.iter().filter(move |operand| operand.group == group).map(|operand| operand.at)
    }

    pub fn variable(&self, variable: Variable) -> Type {
        self.variables[variable as usize]
    }

    pub fn integer_type(&self, variable: Variable) -> Read<IntegerType> {
        understood(self.variable(variable).integer())
    }

    pub fn literal(&self) -> Read<Literal> {
        match self.get("value") {
            Some(&AttributeValue::Literal(literal)) => Ok(literal),
            _ => understood(None),
        }
    }
}
