//! An operation's operands, types and attributes, whichever form it is written in.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::constants::Constant;
use super::cursor::{Read, check, require, understood};
use super::description::{Grammar, Presence, Variable};
use super::typing::{Stated, Typing};
use super::{Declared, IntegerType, Known, Operand, Size, Type};
use crate::mlir::syntax::{At, OpId, Tree};
use crate::prove::bits::{Flags, Pred};

/// In a list of static sizes or bounds, this stands for the next operand.
pub const DYNAMIC: i64 = i64::MIN;

pub struct Record<'a> {
    pub tree: &'a Tree,
    pub id: OpId,
    pub grammar: &'static Grammar,
    pub operands: SmallVec<[Use; 4]>,
    /// `None` where neither the text nor the signature tells the type.
    pub results: SmallVec<[Option<Stated>; 1]>,
    /// The arguments of the first region.
    pub arguments: SmallVec<[At; 4]>,
    /// The labels of the blocks that it may go to.
    pub successors: SmallVec<[At; 2]>,
    /// What the type variables stand for.
    pub variables: [Option<Stated>; 4],
    /// Whether the table lists all its attributes and their values. If not, only its types are read.
    pub is_modelled: bool,
    attributes: SmallVec<[(&'static str, AttributeValue); 2]>,
}

pub struct Use {
    pub at: At,
    /// An index into the signature's operands.
    pub group: usize,
    pub ty: Option<Stated>,
}

pub enum AttributeValue {
    /// A unit attribute, or one whose value is irrelevant.
    Present,
    /// A switch that is written out as `false`.
    Off,
    Flags(Flags),
    Predicate(Pred),
    Keywords(SmallVec<[&'static str; 1]>),
    Integers(SmallVec<[i64; 3]>),
    Groups(Vec<Vec<usize>>),
    Constant(Constant),
    /// The first token of a map, a set or an alias, and its operand lists in the custom form.
    Map(At, Option<Range<At>>),
    Maps(Vec<At>),
    /// A map that the custom form writes over the names of its operands.
    Expressions(Range<At>),
    Assumptions(Vec<Declared>),
}

/// A ranked vector, tensor or memref type in an operation.
#[derive(Clone, Copy)]
pub struct Ranked<'r> {
    pub ty: &'r Type,
    pub sizes: &'r [Size],
    pub at: At,
}

impl<'a> Record<'a> {
    pub fn new(tree: &'a Tree, id: OpId, grammar: &'static Grammar) -> Self {
        Self {
            tree,
            id,
            grammar,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            arguments: SmallVec::new(),
            successors: SmallVec::new(),
            variables: [const { None }; 4],
            is_modelled: true,
            attributes: SmallVec::new(),
        }
    }

    pub fn is_generic(&self) -> bool {
        self.tree.is_generic(self.id)
    }

    pub fn known(&self) -> Known {
        self.tree.op(self.id).known
    }

    /// The token of the operation's name.
    pub fn name(&self) -> At {
        self.tree.op(self.id).name
    }

    /// The operation is invalid, at this token, unless `holds`.
    pub fn check(&self, holds: bool, at: At, message: impl FnOnce() -> String) -> Read<()> {
        check(self.tree, holds, at, message)
    }

    /// Which of two values for one attribute wins depends on where they stand, so neither is taken.
    pub fn set(&mut self, name: &'static str, value: AttributeValue) {
        self.is_modelled &= self.get(name).is_none();
        self.attributes.push((name, value));
    }

    pub fn get(&self, name: &str) -> Option<&AttributeValue> {
        self.attributes.iter().find(|(other, _)| *other == name).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &AttributeValue> {
        self.attributes.iter().map(|(_, value)| value)
    }

    pub fn uses(&self, name: &str) -> impl Iterator<Item = &Use> {
        let group = self.grammar.group(name);
        self.operands.iter().filter(move |operand| operand.group == group)
    }

    pub fn group(&self, name: &str) -> impl Iterator<Item = At> {
        self.uses(name).map(|operand| operand.at)
    }

    pub fn operand(&self, name: &str) -> Read<At> {
        understood(self.group(name).next())
    }

    /// The operand of this name, if the operation can have one and does.
    pub fn optional(&self, name: &str) -> Option<At> {
        let groups = self.grammar.signature.operands;
        self.operands.iter().find(|operand| groups[operand.group].0 == name).map(|it| it.at)
    }

    pub fn variable(&self, variable: Variable) -> Option<&Stated> {
        self.variables[variable as usize].as_ref()
    }

    pub fn stated(&self, variable: Variable) -> Read<&Stated> {
        understood(self.variable(variable))
    }

    pub fn ranked(&self, variable: Variable) -> Read<Ranked<'_>> {
        self.stated(variable)?.ranked()
    }

    pub fn integer_type(&self, variable: Variable) -> Read<IntegerType> {
        understood(self.stated(variable)?.integer())
    }

    pub fn constant(&self) -> Read<&Constant> {
        match self.get("value") {
            Some(AttributeValue::Constant(constant)) => Ok(constant),
            _ => understood(None),
        }
    }

    pub fn keywords(&self, name: &str) -> Option<&[&'static str]> {
        if let AttributeValue::Keywords(words) = self.get(name)? { Some(words) } else { None }
    }

    /// The numbers of an attribute, or `count` times its default.
    pub fn integers(&self, name: &str, count: usize) -> Read<SmallVec<[i64; 3]>> {
        match (self.get(name), understood(self.grammar.attribute(name))?.presence) {
            (Some(AttributeValue::Integers(numbers)), _) => Ok(numbers.clone()),
            (None, Presence::Default(default)) => Ok(smallvec![default; count]),
            _ => understood(None),
        }
    }

    pub fn integer(&self, name: &str) -> Read<i64> {
        understood(self.integers(name, 1)?.first().copied())
    }

    /// The numbers of an attribute, with the operands of `group` in the places left to them.
    pub fn mixed(&self, name: &str, group: &str, count: usize) -> Read<Vec<Operand>> {
        let mut dynamic = self.group(group);
        let operand = |number| match number {
            DYNAMIC => dynamic.next().map(Operand::Value),
            _ => Some(Operand::Literal(number)),
        };
        let all = understood(self.integers(name, count)?.into_iter().map(operand).collect())?;
        require(dynamic.next().is_none())?;
        Ok(all)
    }

    /// The operation is invalid unless it has `found` of something, one for each dimension of `of`.
    pub fn check_rank(&self, of: Ranked<'_>, found: usize, what: [&str; 2], at: At) -> Read<()> {
        self.check(found == of.sizes.len(), at, || {
            format!("expected {} for `{}`, found {found}", counted(of.sizes.len(), what), of.ty)
        })
    }

    /// Gives the operands from the one at `first` on these types. Their list begins at `at`.
    pub fn annotate(
        &mut self,
        first: usize,
        types: &[At],
        at: At,
        typing: &mut Typing<'_>,
    ) -> Read<()> {
        let count = self.operands.len() - first;
        self.check(types.len() == count, at, || {
            let expected = counted(count, ["type", "types"]);
            format!("expected {expected}, one for each operand, found {}", types.len())
        })?;
        for (operand, &at) in self.operands[first..].iter_mut().zip(types) {
            operand.ty = Some(typing.read(at));
        }
        Ok(())
    }

    pub fn check_elements(&self, source: &Type, other: Ranked<'_>) -> Read<()> {
        self.check(source.element().agrees(other.ty.element()), other.at, || {
            format!("expected elements of `{}`, found `{}`", source.element(), other.ty)
        })
    }
}

/// `1 index` or `2 indices`.
pub fn counted(count: usize, [one, several]: [&str; 2]) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}
