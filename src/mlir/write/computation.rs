//! Writes a computation as operations of the dialect that it replaces.

use super::Patch;
use super::text::{erase, line_break, replace};
use crate::affine::Var;
use crate::mlir::chain::result_type;
use crate::mlir::dialect::{Arithmetic, IntegerType, Width};
use crate::mlir::rewrite::Computation;
use crate::mlir::syntax::{OpId, Value};
use crate::mlir::view::View;
use crate::prove::bits::{Int, Op, Sign};
use crate::text::Edit;

pub fn write(view: &View<'_>, id: OpId, by: &Computation) -> Option<Patch> {
    results(view, id, &[Some(by.clone())])
}

/// A single result keeps its name. Otherwise the uses are renamed, and the operation goes.
pub fn results(view: &View<'_>, id: OpId, by: &[Option<Computation>]) -> Option<Patch> {
    let (tree, ty) = (view.tree, view.integer_result(id).or_else(|| result_type(view, id))?);
    let mut writer = Writer { view, id, ty, lines: Vec::new(), named: 0, uses: Vec::new() };
    let start = tree.op_span(id).start;
    let line_break = line_break(&tree.text, start);
    let mut edits = Vec::new();
    if let [Some(only)] = by
        && !matches!(only, Computation::Value(..))
    {
        let text = writer.operation(only)?;
        edits.push(replace(tree, tree.span_of(tree.without_location(id)), text));
        if !writer.lines.is_empty() {
            edits.push(Edit::insert(start, writer.lines.join(&line_break) + &line_break));
        }
        return Some(Patch { edits, uses: writer.uses });
    }
    for (position, by) in (0..).zip(by) {
        let Some(by) = by else { continue };
        let (name, existing) = match *by {
            Computation::Value(value, _) => (tree.name_of(value), Some(value)),
            _ => (writer.operand(by)?, None),
        };
        for at in view.uses_of_result(tree.result(id, position)?) {
            edits.push(Edit::replace(tree.span(at), name.clone()));
            writer.uses.extend(existing);
        }
    }
    edits.push(match writer.lines.is_empty() {
        true => erase(tree, tree.op_span(id)),
        false => replace(tree, tree.op_span(id), writer.lines.join(&line_break)),
    });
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

    fn binary(&self, op: Arithmetic, width: Width, list: &str) -> Option<String> {
        let dialect = self.dialect(width);
        let name = op.name_in(dialect)?;
        Some(match dialect {
            "index" => format!("index.{name} {list}"),
            _ => format!("{dialect}.{name} {list} : {}", self.type_text(width)),
        })
    }

    /// The text after `=`.
    fn operation(&mut self, computation: &Computation) -> Option<String> {
        let (op, width, operands) = match *computation {
            Computation::Operation { op, width, ref operands } => (op, width, operands),
            Computation::Constant(number, width) => return self.literal(number, width),
            Computation::Arithmetic { op, width, ref operands } => {
                let list =
                    format!("{}, {}", self.operand(&operands[0])?, self.operand(&operands[1])?);
                return self.binary(op, width, &list);
            }
            Computation::Affine { ref map, ref operands } => {
                self.uses.extend(operands);
                let names: Vec<String> =
                    operands.iter().map(|&it| self.view.tree.name_of(it)).collect();
                let dims: Vec<String> = (0..operands.len()).map(|it| format!("d{it}")).collect();
                let result = map.show(&|(Var::Dim(it) | Var::Symbol(it))| format!("d{it}"));
                let (dims, names) = (dims.join(", "), names.join(", "));
                return Some(format!("affine.apply affine_map<({dims}) -> ({result})>({names})"));
            }
            Computation::Value(..) => return None,
        };
        let names: Option<Vec<String>> = operands.iter().map(|it| self.operand(it)).collect();
        let (list, from) = (names?.join(", "), operands.last()?.width());
        let (dialect, ty) = (self.dialect(from), self.type_text(from));
        Some(match (op, dialect) {
            (Op::Compare(pred), "arith") => format!("arith.cmpi {}, {list} : {ty}", pred.name()),
            (Op::Compare(pred), "index") => format!("index.cmp {}({list})", pred.name()),
            (Op::Compare(pred), _) => format!("llvm.icmp \"{}\" {list} : {ty}", pred.name()),
            (Op::Binary(op), _) => self.binary(Arithmetic::Basic(op), from, &list)?,
            (Op::Select, "llvm") => {
                format!("llvm.select {list} : {}, {ty}", self.type_text(Width::Bits(1)))
            }
            (Op::Select, _) if self.ty.shaped.is_none() => format!("arith.select {list} : {ty}"),
            (Op::Extend(sign), _) if from == Width::Index || width == Width::Index => {
                let name = match (self.dialect(Width::Index), sign) {
                    ("index", Sign::Signed) => "index.casts",
                    ("index", Sign::Unsigned) => "index.castu",
                    (_, Sign::Signed) => "arith.index_cast",
                    (_, Sign::Unsigned) => "arith.index_castui",
                };
                format!("{name} {list} : {ty} to {}", self.type_text(width))
            }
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
