//! `linalg` operations and contractions as text.

use super::generic::segments;
use super::{Form, Printer, commas};
use crate::program::{CONTRACT, GENERIC, Nest, Op, Payload};

impl Printer<'_> {
    pub(super) fn nest_attributes(&self, op: &Op, nest: &Nest) -> Vec<String> {
        let (loops, dialect, mut all) = (0..nest.loop_count(), op.kind.dialect(), Vec::new());
        let sum =
            |sum: &Vec<usize>| Vec::from_iter(sum.iter().map(|it| format!("d{it}"))).join(" + ");
        let dimensions = commas(loops.clone().map(|it| format!("d{it}")));
        let maps = nest.subscripts.iter().map(|sums| {
            format!("affine_map<({dimensions}) -> ({})>", commas(sums.iter().map(sum)))
        });
        let iterators = loops.map(|it| {
            let word = if nest.is_reduction(it) { "reduction" } else { "parallel" };
            match self.form {
                Form::Custom => format!("\"{word}\""),
                Form::Generic => format!("#{dialect}.iterator_type<{word}>"),
            }
        });
        if matches!(nest.name, GENERIC | CONTRACT) {
            all.push(format!("indexing_maps = [{}]", commas(maps)));
            all.push(format!("iterator_types = [{}]", commas(iterators)));
        }
        if nest.name == CONTRACT {
            let kind = Nest::KINDS.iter().find(|it| Payload::Accumulate(it.1) == nest.payload);
            all.push(format!("kind = #vector.kind<{}>", kind.unwrap().0));
        } else if self.form == Form::Generic {
            all.push(segments(&[nest.inputs, op.operands.len() - nest.inputs]));
        }
        all
    }

    pub(super) fn custom_nest(&mut self, op: &Op, nest: &Nest) -> String {
        let (inputs, outputs) = op.operands.split_at(nest.inputs);
        let (name, attributes) = (nest.name, commas(self.nest_attributes(op, nest)));
        if name == CONTRACT {
            let (operands, from, to) =
                (self.names(&op.operands), self.types(inputs), self.types(outputs));
            return format!("{name} {{{attributes}}} {operands} : {from} into {to}");
        }
        let [inputs, outputs] =
            [inputs, outputs].map(|it| format!("{} : {}", self.names(it), self.types(it)));
        let (operands, arrow) = (format!("ins({inputs}) outs({outputs})"), self.arrow(op));
        if name != GENERIC {
            return format!("{name} {operands}{arrow}");
        }
        let body = &op.regions[0];
        let last =
            format!("linalg.yield {} : {}", self.names(&body.yielded), self.types(&body.yielded));
        let (arguments, lines) = (self.typed_names(&body.arguments), self.lines(body, last));
        format!("{name} {{{attributes}}} {operands} {{\n^bb0({arguments}):\n{lines}}}{arrow}")
    }
}
