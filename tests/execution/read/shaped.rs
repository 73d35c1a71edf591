//! Vector and buffer types, and the operations whose syntax is a template.

use super::generic::Attributes;
use super::tokens::Tokens;
use super::{Read, Reader, Unnamed};
use crate::program::{Basis, Expr, Kind, Lane, Op, Shape, ShapedOp, Storage, Type, Value};
use crate::program::{minor_identity, pieces, typed_operand};

impl<'a> Reader<'a> {
    /// What follows `vector`, `memref` or `tensor`.
    pub(super) fn shaped_type(&mut self, container: &str) -> Read<Type> {
        self.tokens.expect("<")?;
        let mut text = String::new();
        while ![",", ">", "!", ""].contains(&self.tokens.peek()) {
            text += self.tokens.word();
        }
        let (sizes, lane) = match text.split_once("xi") {
            Some((sizes, bits)) => (sizes, bits.parse().map_or(Lane::Index, Lane::Int)),
            None => self.ty().map(|_| (text.trim_end_matches('x'), Lane::Pointer))?,
        };
        let shape = Shape::of(&sizes.split('x').map(|size| size.parse().ok()).collect::<Basis>());
        let (mut pitch, mut is_encoded) = (None, false);
        let mut storage = if container == "tensor" { Storage::Tensor } else { Storage::Memref };
        while self.tokens.take(",") {
            if self.tokens.take("#ttg.blocked") {
                is_encoded = true;
            } else if self.tokens.take("#amdgpu.address_space") {
                self.tokens.expect("< fat_raw_buffer >")?;
                storage = Storage::FatBuffer;
            } else {
                self.tokens.expect("strided <")?;
                pitch = Some(self.list("[]", |reader| Ok(reader.tokens.word().parse().ok()))?[0]);
                self.tokens.expect(", offset : ? >")?;
            }
        }
        self.tokens.expect(">")?;
        Ok(match container == "vector" || is_encoded {
            true => Type::Vector { shape, lane, is_tensor: is_encoded },
            false => Type::Buffer { shape, pitch, storage },
        })
    }

    fn literal_text(&mut self, text: &str) -> Read<()> {
        let mut expected = Tokens::new(text);
        while !expected.peek().is_empty() {
            self.tokens.expect(expected.word())?;
        }
        Ok(())
    }

    fn truths(&mut self) -> Read<Basis> {
        self.commas(|reader| reader.tokens.number().map(Some))
    }

    fn permutation(&mut self) -> Read<Basis> {
        let dimension = |result: Expr| match result {
            Expr::Variable(position) => Ok(Some(position as i128)),
            _ => Err("no permutation".to_owned()),
        };
        self.map()?.results.into_iter().map(dimension).collect()
    }

    pub(super) fn shaped(&mut self, op: &'static ShapedOp) -> Read<Unnamed> {
        let (mut operands, mut lists, mut result) = (Vec::new(), Vec::new(), None);
        let mut transfer = None;
        for (text, gap) in pieces(op.custom) {
            self.literal_text(text)?;
            match gap {
                "" => {}
                "value" => operands.push(self.value()?),
                "values" if self.tokens.peek() == ")" => {}
                "values" => operands.extend(self.commas(Self::value)?),
                "list" => lists.push(self.commas(|reader| reader.size(&mut operands))?),
                "number" => lists.push(vec![Some(self.tokens.number()?)]),
                "dictionary" => {
                    let mut attributes = self.attributes()?;
                    lists = self.shaped_attributes(op, &operands, &mut attributes)?;
                    self.expect_no_more(&attributes)?;
                }
                "mask" if self.tokens.take(",") => operands.push(self.value()?),
                "mask" => {}
                "transfer" => transfer = Some(self.attributes()?),
                "result" => result = Some(self.ty()?),
                _ => {
                    let ty = self.ty()?;
                    self.expect_types(typed_operand(gap, &operands).as_slice(), &[ty])?;
                }
            }
        }
        if let Some(attributes) = transfer {
            lists = self.transfer(attributes, &operands, result)?;
        }
        let in_shape = |ty| operands.first().map_or(ty, |&it| self.function.ty(it).with(ty));
        let result = result.or(op.implied.map(in_shape)).or(op.updated(&self.function, &operands));
        let types = match (op.name, operands.first().map(|&it| self.function.ty(it))) {
            ("vector.to_elements", Some(ty)) => vec![ty.element(); ty.lane_count()],
            _ => result.into_iter().collect(),
        };
        Ok((Op::new(Kind::Shaped { op, lists }, operands), types))
    }

    fn transfer(
        &mut self,
        mut attributes: Attributes<'a>,
        operands: &[Value],
        result: Option<Type>,
    ) -> Read<Vec<Basis>> {
        let buffer = self.function.buffer_among(operands).ok_or("no buffer")?;
        let vector = result.unwrap_or(self.function.ty(operands[0]));
        let in_bounds = self.optional(&mut attributes, "in_bounds", |reader| {
            reader.tokens.expect("[")?;
            reader.truths()
        })?;
        let along = self.optional(&mut attributes, "permutation_map", Self::permutation)?;
        self.expect_no_more(&attributes)?;
        Ok(vec![
            in_bounds.unwrap_or(vec![Some(0); vector.rank()]),
            along.unwrap_or(minor_identity(buffer, vector)),
        ])
    }

    pub(super) fn shaped_attributes(
        &mut self,
        op: &'static ShapedOp,
        operands: &[Value],
        attributes: &mut Attributes<'a>,
    ) -> Read<Vec<Basis>> {
        let mut lists = Vec::new();
        for (name, template) in op.attributes {
            self.required(attributes, name, |reader| {
                for (text, gap) in pieces(template) {
                    reader.literal_text(text)?;
                    match gap {
                        "list" => {
                            let numbers = reader.commas(|reader| reader.tokens.number())?;
                            let size = |it| (it != i128::from(i64::MIN)).then_some(it);
                            lists.push(numbers.into_iter().map(size).collect());
                        }
                        "number" => lists.push(vec![Some(reader.tokens.number()?)]),
                        "truths" => lists.push(reader.truths()?),
                        "permutation" => lists.push(reader.permutation()?),
                        "segments" => {
                            let sizes = op.segments(&reader.function, operands, &lists);
                            let sizes: Vec<String> = sizes.iter().map(usize::to_string).collect();
                            reader.tokens.expect(&sizes.join(" , "))?;
                        }
                        _ => {}
                    }
                }
                Ok(())
            })?;
        }
        Ok(lists)
    }
}
