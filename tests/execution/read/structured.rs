//! `linalg` operations and contractions.

use super::generic::Attributes;
use super::{Read, Reader, Unnamed};
use crate::program::{CONTRACT, Expr, GENERIC, Kind, NAMED_NESTS, Nest, Op, Operator, Payload};

pub fn is_nest(name: &str) -> bool {
    matches!(name, GENERIC | CONTRACT) || NAMED_NESTS.iter().any(|it| it.0 == name)
}

fn summands(expr: &Expr) -> Read<Vec<usize>> {
    match expr {
        Expr::Variable(position) => Ok(vec![*position]),
        Expr::Binary(Operator::Add, a, b) => Ok([summands(a)?, summands(b)?].concat()),
        _ => Err("a subscript is no sum of loops".into()),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn nest(
        &mut self,
        name: &str,
        inputs: usize,
        attributes: &mut Attributes<'a>,
    ) -> Read<Nest> {
        if let Some(named) = NAMED_NESTS.iter().find(|it| it.0 == name) {
            return Ok(named.nest());
        }
        let subscripts = self.required(attributes, "indexing_maps", |reader| {
            reader.list("[]", |reader| reader.map()?.results.iter().map(summands).collect())
        })?;
        // The iterations run in order, whichever of them may run in parallel.
        self.required(attributes, "iterator_types", |_| Ok(()))?;
        if name == GENERIC {
            return Ok(Nest { name: GENERIC, inputs, subscripts, payload: Payload::Region });
        }
        let kind = self.required(attributes, "kind", |reader| {
            reader.tokens.expect("#vector.kind <").map(|()| reader.tokens.word())
        })?;
        let (_, op) = Nest::KINDS.into_iter().find(|it| it.0 == kind).ok_or("an unknown kind")?;
        Ok(Nest { name: CONTRACT, inputs, subscripts, payload: Payload::Accumulate(op) })
    }

    pub(super) fn custom_nest(&mut self, name: &str) -> Read<Unnamed> {
        let mut attributes = self.attributes()?;
        if name == CONTRACT {
            let (nest, operands) =
                (self.nest(name, 2, &mut attributes)?, self.commas(Self::value)?);
            self.tokens.expect(":")?;
            let mut types = self.commas(Self::ty)?;
            self.tokens.expect("into")?;
            types.push(self.ty()?);
            self.expect_types(&operands, &types)?;
            self.expect_no_more(&attributes)?;
            return Ok((Op::new(Kind::Structured(nest), operands), types.split_off(2)));
        }
        self.tokens.expect("ins (")?;
        let inputs = self.typed_values()?;
        self.tokens.expect(") outs (")?;
        let outputs = self.typed_values()?;
        self.tokens.expect(")")?;
        let nest = self.nest(name, inputs.len(), &mut attributes)?;
        self.expect_no_more(&attributes)?;
        let mut op = Op::new(Kind::Structured(nest), [inputs, outputs].concat());
        if name == GENERIC {
            op.regions.push(self.region(Vec::new())?);
        }
        Ok((op, self.result_types()?))
    }
}
