//! Fills in the templates of the operations on vectors and buffers.

use super::{Printer, commas};
use crate::program::{Basis, Op, ShapedOp, minor_identity, pieces, typed_operand};

impl Printer<'_> {
    pub(super) fn shaped(&self, op: &Op, shaped: &ShapedOp, lists: &[Basis]) -> String {
        let mut sizes = shaped.segments(self.function, &op.operands, lists).into_iter();
        let (mut rest, mut next_list) = (&op.operands[..], lists.iter());
        let mut group = || rest.split_off(..sizes.next().unwrap()).unwrap();
        let filled = pieces(shaped.custom).map(|(text, gap)| {
            let filling = match gap {
                "" => String::new(),
                "value" | "values" => self.names(group()),
                "list" => self.basis(next_list.next().unwrap(), group()),
                "mask" => group().iter().map(|&mask| format!(", {}", self.name(mask))).collect(),
                "number" => self.basis(next_list.next().unwrap(), &[]),
                "dictionary" => {
                    format!("{{{}}}", commas(self.shaped_attributes(op, shaped, lists)))
                }
                "transfer" => self.transfer(op, lists),
                "result" => self.types(&op.results),
                _ => self.types(&[typed_operand(gap, &op.operands).unwrap()]),
            };
            text.to_owned() + &filling
        });
        filled.collect()
    }

    pub(super) fn shaped_attributes(
        &self,
        op: &Op,
        shaped: &ShapedOp,
        lists: &[Basis],
    ) -> Vec<String> {
        let mut next_list = lists.iter();
        let mut fill = |(text, gap): (&str, &str)| {
            let filling = match gap {
                "list" | "number" => {
                    commas(next_list.next().unwrap().iter().map(|it| it.unwrap_or(i64::MIN.into())))
                }
                "truths" => truths(&lists[0]),
                "permutation" => self.permutation(op, &lists[1]),
                "segments" => commas(shaped.segments(self.function, &op.operands, lists)),
                _ => String::new(),
            };
            text.to_owned() + &filling
        };
        let attribute = |(name, template): &(&str, &str)| {
            format!("{name} = {}", pieces(template).map(&mut fill).collect::<String>())
        };
        shaped.attributes.iter().map(attribute).collect()
    }

    fn permutation(&self, op: &Op, along: &Basis) -> String {
        let rank = self.function.buffer_among(&op.operands).unwrap().rank();
        let dimensions = commas((0..rank).map(|it| format!("d{it}")));
        let results = commas(along.iter().flatten().map(|it| format!("d{it}")));
        format!("affine_map<({dimensions}) -> ({results})>")
    }

    fn transfer(&self, op: &Op, lists: &[Basis]) -> String {
        let buffer = self.function.buffer_among(&op.operands).unwrap();
        let mut types = op.results.iter().chain(&op.operands).map(|&it| self.function.ty(it));
        let vector = types.find(|ty| ty.storage().is_none()).unwrap();
        let in_bounds =
            lists[0].contains(&Some(1)).then(|| format!("in_bounds = [{}]", truths(&lists[0])));
        let permutation = (lists[1] != minor_identity(buffer, vector))
            .then(|| format!("permutation_map = {}", self.permutation(op, &lists[1])));
        match commas(in_bounds.into_iter().chain(permutation)) {
            none if none.is_empty() => none,
            attributes => format!(" {{{attributes}}}"),
        }
    }
}

fn truths(list: &Basis) -> String {
    commas(list.iter().map(|&it| it == Some(1)))
}
