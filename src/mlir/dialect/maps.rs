//! Operations that apply a map, address memory, or take an index apart.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::cursor::{Cursor, Read, understood};
use super::{Access, Application, Expressions, Form, Operand};
use crate::mlir::syntax::{At, Kind};

impl Cursor<'_> {
    /// `#map(dimensions)[symbols]`
    pub(super) fn application(&mut self) -> Read<Application> {
        let map = self.at;
        if !(self.take_word("affine_map") || self.take_word("affine_set")) {
            self.expect(Kind::Attribute, "a map or a set")?;
        }
        self.take(Kind::Open(b'<'));
        let start = self.at;
        let mut operands = SmallVec::new();
        // XLA leaves out a list that is empty.
        if !self.is_in("xla") || self.kind() == Kind::Open(b'(') {
            let dimensions = self.expect(Kind::Open(b'('), "`(` and the operands")?;
            operands = self.values_in(self.tree.inside(dimensions))?;
        }
        if let Some(symbols) = self.take(Kind::Open(b'[')) {
            operands.extend(self.values_in::<Vec<At>>(self.tree.inside(symbols))?);
        }
        Ok(Application { map, operands, list: Some(start..self.at) })
    }

    /// Most subscripts and bounds are bare names and numbers, which need no affine reader.
    pub(super) fn named(&self, list: Range<At>) -> Expressions {
        let plain =
            self.operands_in(list.clone()).ok().filter(|_| !self.tree.is_mark(list.end - 1, b','));
        plain.map_or(Expressions::Named(list), |operands| Expressions::Plain(operands.into()))
    }

    pub(super) fn generic_application(
        &self,
        attribute: &str,
        operands: &[At],
    ) -> Read<Application> {
        Ok(Application {
            map: self.attribute(attribute)?.start,
            operands: operands.into(),
            list: None,
        })
    }

    pub(super) fn only_application(&mut self) -> Read<Box<Application>> {
        let application = if self.is_generic() {
            let operands = self.generic_operands()?;
            self.generic_application("map", &operands)?
        } else {
            let application = self.application()?;
            self.finish(application)?
        };
        Ok(Box::new(application))
    }

    pub(super) fn access(&mut self, is_store: bool, is_affine: bool) -> Read<Form> {
        let plain = |values: &[At]| {
            Expressions::Plain(values.iter().map(|&at| Operand::Value(at)).collect())
        };
        let (subscripts, ty) = if self.is_generic() {
            let operands = self.generic_operands()?;
            let indices = understood(operands.get(usize::from(is_store) + 1..))?;
            let subscripts = match is_affine {
                true => Expressions::Applied(self.generic_application("map", indices)?),
                false => plain(indices),
            };
            (subscripts, self.generic_type(Some(usize::from(is_store)))?)
        } else {
            if is_store { self.values::<2>().map(drop) } else { self.value().map(drop) }?;
            let list = self.group(b'[')?;
            let subscripts = match is_affine {
                true => self.named(list),
                false => plain(&self.values_in::<SmallVec<[At; 4]>>(list)?),
            };
            let ty = self.colon_type()?;
            self.finish((subscripts, ty))?
        };
        Ok(Form::Access(Box::new(Access {
            element_of: Some(ty),
            subscripts: smallvec![subscripts],
        })))
    }

    pub(super) fn transfer(&mut self) -> Read<Form> {
        let tree = self.tree;
        let subscripts = (tree.outermost(self.at..self.end))
            .filter(|&at| tree.kind(at) == Kind::Open(b'[') && tree.kind(at - 1) == Kind::Value)
            .map(|open| self.named(tree.inside(open)));
        Ok(Form::Access(Box::new(Access { element_of: None, subscripts: subscripts.collect() })))
    }

    pub(super) fn linearize(&mut self) -> Read<Form> {
        if self.is_generic() {
            let operands = self.generic_operands()?;
            let count = *understood(self.array("operandSegmentSizes")?.first())? as usize;
            let (indices, dynamic) = understood(operands.split_at_checked(count))?;
            let basis = self.mixed("static_basis", &mut dynamic.iter().copied())?;
            let is_disjoint = self.attribute("disjoint").is_ok();
            return Ok(Form::Linearize { indices: indices.to_vec(), basis, is_disjoint });
        }
        let is_disjoint = self.take_word("disjoint");
        let indices = self.group(b'[')?;
        self.expect_word("`by`")?;
        let basis = self.group(b'(')?;
        let (indices, basis) = (self.values_in(indices)?, self.operands_in(basis)?);
        self.only_indices()?;
        Ok(Form::Linearize { indices, basis, is_disjoint })
    }

    pub(super) fn delinearize(&mut self) -> Read<Form> {
        if self.is_generic() {
            let mut operands = self.generic_operands()?.into_iter();
            let index = understood(operands.next())?;
            return Ok(Form::Delinearize {
                index,
                basis: self.mixed("static_basis", &mut operands)?,
            });
        }
        let index = self.value()?;
        self.expect_word("`into`")?;
        let basis = self.group(b'(')?;
        self.only_indices()?;
        Ok(Form::Delinearize { index, basis: self.operands_in(basis)? })
    }

    fn only_indices(&mut self) -> Read<()> {
        let ty = self.colon_type()?;
        understood(self.tree.is_word(ty, "index").then_some(()))
    }

    pub(super) fn dim(&mut self) -> Read<Form> {
        if self.is_generic() {
            let [source, index] = self.exactly()?;
            return Ok(Form::Dim { source, index, ty: self.generic_type(Some(0))? });
        }
        self.take(Kind::Open(b'{'));
        let [source, index] = self.values()?;
        let ty = self.colon_type()?;
        self.finish(Form::Dim { source, index, ty })
    }

    pub(super) fn allocation(&mut self) -> Read<Form> {
        let sizes = self.generic_operands()?;
        if self.is_generic() {
            return Ok(Form::Allocation { sizes, ty: self.generic_type(None)? });
        }
        self.take(Kind::Open(b'['));
        let ty = self.colon_type()?;
        self.finish(Form::Allocation { sizes, ty })
    }
}
