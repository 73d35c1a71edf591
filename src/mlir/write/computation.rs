//! Writes a computation as operations of the dialect that it replaces.

use super::Patch;
use super::text::{erase, line_break, replace};
use crate::mlir::dialect::{Arithmetic, IntegerType, Width};
use crate::mlir::rewrite::Computation;
use crate::mlir::syntax::{OpId, Value};
use crate::mlir::view::View;
use crate::prove::bits::{Int, Op, Sign};
use crate::text::Edit;

pub fn write(view: &View<'_>, id: OpId, by: &Computation) -> Option<Patch> {
    let tree = view.tree;
    if let Computation::Value(value, _) = *by {
        let uses = view.uses(tree.result(id, 0)?);
        let renamed = uses.iter().map(|&at| Edit::replace(tree.span(at), tree.name_of(value)));
        let edits = renamed.chain([erase(tree, tree.op_span(id))]).collect();
        return Some(Patch { edits, uses: vec![value; uses.len()] });
    }
    let ty = view.integer_result(id)?;
    let mut writer = Writer { view, id, ty, lines: Vec::new(), named: 0, uses: Vec::new() };
    let text = writer.operation(by)?;
    let mut edits = vec![replace(tree, tree.span_of(tree.without_location(id)), text)];
    if !writer.lines.is_empty() {
        let start = tree.op_span(id).start;
        let line_break = line_break(&tree.text, start);
        edits.push(Edit::insert(start, writer.lines.join(&line_break) + &line_break));
    }
    Some(Patch { edits, uses: writer.uses })
}

struct Writer<'v, 'a> {
    view: &'v View<'a>,
    id: OpId,
    ty: IntegerType,
    /// The operations that go before the one that is replaced.
    lines: Vec<String>,
    named: usize,
    uses: Vec<Value>,
}

impl Writer<'_, '_> {
    fn dialect(&self, width: Width) -> &'static str {
        match self.view.tree.op_name(self.id).split('.').next() {
            Some("llvm") => "llvm",
            Some("index") if width == Width::Index => "index",
            _ => "arith",
        }
    }

    fn type_text(&self, width: Width) -> String {
        self.ty.with(width).text(self.view.tree)
    }

    fn literal(&self, number: Int, width: Width) -> Option<String> {
        let (ty, is_truth) = (self.type_text(width), width == Width::Bits(1));
        let number = match is_truth {
            true => number.is_one().to_string(),
            false => number.to_i128(Sign::Signed)?.to_string(),
        };
        let attribute = match self.ty.shaped {
            // A constant needs a static shape.
            Some(_) if ty.contains(['?', '*']) => return None,
            Some(_) => format!("dense<{number}> : {ty}"),
            None if is_truth => number.clone(),
            None => format!("{number} : {ty}"),
        };
        Some(match self.dialect(if is_truth { Width::Index } else { width }) {
            "llvm" => format!("llvm.mlir.constant({attribute}) : {ty}"),
            "index" if is_truth => format!("index.bool.constant {number}"),
            "index" => format!("index.constant {number}"),
            _ => format!("arith.constant {attribute}"),
        })
    }

    /// The name of a part of the computation, which is defined first if it is new.
    fn operand(&mut self, part: &Computation) -> Option<String> {
        let tree = self.view.tree;
        if let Computation::Value(value, _) = *part {
            self.uses.push(value);
            return Some(tree.name_of(value));
        }
        let text = self.operation(part)?;
        let own = &tree.bare_name(tree.results(self.id).next()?)[1..];
        // Two results must not lead to one name, and a number cannot begin a longer one.
        let is_number = own.starts_with(|c: char| c.is_ascii_digit());
        let stem = if is_number { format!("%v{own}.") } else { format!("%{own}_") };
        let is_free = |number: &usize| {
            let name = format!("{stem}{number}");
            self.view.definitions_named(&name).is_empty()
                && self.view.context.first_definition(&name).is_none()
        };
        let number = (self.named..).find(is_free)?;
        self.named = number + 1;
        self.lines.push(format!("{stem}{number} = {text}"));
        Some(format!("{stem}{number}"))
    }

    /// The text after `=`.
    fn operation(&mut self, computation: &Computation) -> Option<String> {
        let (op, width, operands) = match *computation {
            Computation::Operation { op, width, ref operands } => (op, width, operands),
            Computation::Constant(number, width) => return self.literal(number, width),
            Computation::Value(..) => return None,
        };
        let names: Option<Vec<String>> = operands.iter().map(|it| self.operand(it)).collect();
        let (list, from) = (names?.join(", "), operands.last()?.width());
        let (dialect, ty) = (self.dialect(from), self.type_text(from));
        Some(match (op, dialect) {
            (Op::Compare(pred), "arith") => format!("arith.cmpi {}, {list} : {ty}", pred.name()),
            (Op::Compare(pred), "index") => format!("index.cmp {}({list})", pred.name()),
            (Op::Compare(pred), _) => format!("llvm.icmp \"{}\" {list} : {ty}", pred.name()),
            (Op::Binary(op), _) => {
                let name = Arithmetic::Basic(op).name_in(dialect)?;
                let typed = if dialect == "index" { String::new() } else { format!(" : {ty}") };
                format!("{dialect}.{name} {list}{typed}")
            }
            (Op::Select, "llvm") => {
                format!("llvm.select {list} : {}, {ty}", self.type_text(Width::Bits(1)))
            }
            (Op::Select, _) if self.ty.shaped.is_none() => format!("arith.select {list} : {ty}"),
            (Op::Trunc | Op::Extend(_), _) => {
                let [of_arith, of_llvm] = match op {
                    Op::Extend(Sign::Signed) => ["arith.extsi", "llvm.sext"],
                    Op::Extend(Sign::Unsigned) => ["arith.extui", "llvm.zext"],
                    _ => ["arith.trunci", "llvm.trunc"],
                };
                let name = if dialect == "llvm" { of_llvm } else { of_arith };
                format!("{name} {list} : {ty} to {}", self.type_text(width))
            }
            _ => return None,
        })
    }
}
