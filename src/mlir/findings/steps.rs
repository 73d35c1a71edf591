//! Writes a condition's simpler form as operations of its own dialect.

use super::Finder;
use super::site::Rewrite;
use crate::compare::Form;
use crate::mlir::dialect::{Arithmetic, IntegerType, Width};
use crate::mlir::facts::Lowered;
use crate::mlir::fix::{erase, line_break, replace};
use crate::mlir::syntax::{OpId, Origin, Tree, Value};
use crate::prove::bits::{Flags, Int, Op, Sign, Term};
use crate::text::Edit;

pub struct Spelled {
    pub rewrite: Rewrite,
    /// What the new operations compute where `index` has 32 bits.
    pub narrow: Term,
    /// It replaces the uses of the result, and not the operation.
    pub is_forwarded: bool,
}

pub struct Speller<'f, 'a> {
    finder: &'f Finder<'a>,
    tree: &'f Tree,
    id: OpId,
    ty: IntegerType,
    /// The operations that go before the one that is replaced.
    lines: Vec<String>,
    named: usize,
    uses: Vec<Value>,
}

impl<'f, 'a> Speller<'f, 'a> {
    pub fn new(finder: &'f Finder<'a>, id: OpId, ty: IntegerType) -> Self {
        Self {
            finder,
            tree: &finder.body.tree,
            id,
            ty,
            lines: Vec::new(),
            named: 0,
            uses: Vec::new(),
        }
    }

    pub fn constant(self, result: bool) -> Option<Rewrite> {
        let text = self.literal(Int::from_bool(result), Width::Bits(1))?;
        Some(self.finish(text))
    }

    pub fn form(mut self, form: &Form, lowered: &Lowered) -> Option<Spelled> {
        if let &Form::Value(index) = form {
            let narrow = lowered.cones[0].values[index].lanes[0].clone();
            return Some(Spelled {
                rewrite: self.forward(lowered.values[index].0)?,
                narrow,
                is_forwarded: true,
            });
        }
        let (text, narrow) = self.operation(form, Width::Bits(1), lowered)?;
        // A name at the top level could clash with one of another item.
        (self.lines.is_empty() || self.tree.op(self.id).region != 0).then(|| Spelled {
            rewrite: self.finish(text),
            narrow,
            is_forwarded: false,
        })
    }

    fn finish(self, text: String) -> Rewrite {
        let start = self.tree.op_span(self.id).start;
        let mut edits =
            vec![replace(self.tree, self.tree.span_of(self.tree.without_location(self.id)), text)];
        if !self.lines.is_empty() {
            let line_break = line_break(&self.tree.text, start);
            edits.push(Edit::insert(start, self.lines.join(&line_break) + &line_break));
        }
        (edits, self.uses)
    }

    /// Replaces the result's uses by `value`.
    fn forward(self, value: Value) -> Option<Rewrite> {
        let (tree, root) = (self.tree, self.tree.result(self.id, 0)?);
        let may_be_hidden = |value: Value| {
            let same =
                &self.finder.definitions_by_name()[tree.bare_name(tree.definition(value).at)];
            same.iter().any(|&at| tree.definition_of(at).origin == Origin::Guessed)
        };
        (tree.op(self.id).region != 0 && !may_be_hidden(value) && !may_be_hidden(root))
            .then_some(())?;
        let uses = &self.finder.uses.get_or_init(|| tree.uses())[root.definition as usize];
        let mut edits: Vec<Edit> =
            uses.iter().map(|&at| Edit::replace(tree.span(at), tree.name_of(value))).collect();
        edits.push(erase(tree, tree.op_span(self.id)));
        Some((edits, vec![value; uses.len()]))
    }

    fn dialect(&self, width: Width) -> &'static str {
        match self.tree.op_name(self.id).split('.').next() {
            Some("llvm") => "llvm",
            Some("index") if width == Width::Index => "index",
            _ => "arith",
        }
    }

    fn type_text(&self, width: Width) -> String {
        self.ty.with(width).text(self.tree)
    }

    fn literal(&self, number: Int, width: Width) -> Option<String> {
        let (ty, is_truth) = (self.type_text(width), width == Width::Bits(1));
        let number = if is_truth {
            number.is_one().to_string()
        } else {
            number.to_i128(Sign::Signed)?.to_string()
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

    /// `None` for a constant, which has the type of what stands beside it.
    fn width_of(form: &Form, lowered: &Lowered) -> Option<Width> {
        match form {
            Form::Value(index) => Some(lowered.values[*index].1.width),
            Form::Constant(_) => None,
            Form::Apply { op: Op::Binary(_), operands, .. } => {
                operands.iter().find_map(|operand| Self::width_of(operand, lowered))
            }
            Form::Apply { op: Op::Select, operands, .. } => {
                operands[1..].iter().find_map(|operand| Self::width_of(operand, lowered))
            }
            Form::Apply { width, .. } => Some(Width::Bits(*width)),
        }
    }

    /// The name of a part of the form, which is defined first if it is new.
    fn operand(&mut self, form: &Form, width: Width, lowered: &Lowered) -> Option<(String, Term)> {
        if let &Form::Value(index) = form {
            let (value, ty) = lowered.values[index];
            self.uses.push(value);
            return (ty.width == width).then(|| {
                (self.tree.name_of(value), lowered.cones[0].values[index].lanes[0].clone())
            });
        }
        let (text, term) = self.operation(form, width, lowered)?;
        let own = &self.tree.bare_name(self.tree.results(self.id).next()?)[1..];
        // Two results must not lead to one name, and a number cannot begin a longer one.
        let stem = if own.starts_with(|c: char| c.is_ascii_digit()) {
            format!("%v{own}.")
        } else {
            format!("%{own}_")
        };
        let is_free = |number: &usize| {
            !self.finder.definitions_by_name().contains_key(&*format!("{stem}{number}"))
        };
        let number = (self.named..).find(is_free)?;
        self.named = number + 1;
        self.lines.push(format!("{stem}{number} = {text}"));
        Some((format!("{stem}{number}"), term))
    }

    /// The text after `=` of the operation that computes `form`, whose type is `width`.
    fn operation(
        &mut self,
        form: &Form,
        width: Width,
        lowered: &Lowered,
    ) -> Option<(String, Term)> {
        let (op, operands) = match form {
            Form::Apply { op, operands, .. } => (*op, operands),
            Form::Constant(lanes) if lanes[0].width() == width.bits(64) => {
                return Some((
                    self.literal(lanes[0], width)?,
                    Term::constant(lanes[0].resize(Sign::Signed, width.bits(32))),
                ));
            }
            _ => return None,
        };
        let from = match op {
            Op::Binary(_) | Op::Select => width,
            _ => operands.iter().find_map(|operand| Self::width_of(operand, lowered))?,
        };
        let mut inputs = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            inputs.push(self.operand(
                operand,
                if op == Op::Select && index == 0 { Width::Bits(1) } else { from },
                lowered,
            )?);
        }
        let list = inputs.iter().map(|input| input.0.as_str()).collect::<Vec<_>>().join(", ");
        let (dialect, ty) = (self.dialect(from), self.type_text(from));
        let text = match (op, dialect) {
            (Op::Compare(pred), "arith") => format!("arith.cmpi {}, {list} : {ty}", pred.name()),
            (Op::Compare(pred), "index") => format!("index.cmp {}({list})", pred.name()),
            (Op::Compare(pred), _) => format!("llvm.icmp \"{}\" {list} : {ty}", pred.name()),
            (Op::Binary(op), "index") => {
                format!("index.{} {list}", Arithmetic::Plain(op).name_in(dialect)?)
            }
            (Op::Binary(op), _) => {
                format!("{dialect}.{} {list} : {ty}", Arithmetic::Plain(op).name_in(dialect)?)
            }
            (Op::Select, "llvm") => {
                format!("llvm.select {list} : {}, {ty}", self.type_text(Width::Bits(1)))
            }
            (Op::Select, _) if self.ty.shaped.is_none() => format!("arith.select {list} : {ty}"),
            (Op::Trunc | Op::Extend(_), _) if from != Width::Index && width != Width::Index => {
                let names = match op {
                    Op::Extend(Sign::Signed) => ["arith.extsi", "llvm.sext"],
                    Op::Extend(Sign::Unsigned) => ["arith.extui", "llvm.zext"],
                    _ => ["arith.trunci", "llvm.trunc"],
                };
                format!(
                    "{} {list} : {ty} to {}",
                    names[usize::from(dialect == "llvm")],
                    self.type_text(width)
                )
            }
            _ => return None,
        };
        let terms: Vec<&Term> = inputs.iter().map(|input| &input.1).collect();
        let widths: Vec<u32> = terms.iter().map(|term| term.width()).collect();
        op.accepts(width.bits(32), &widths)
            .then(|| (text, Term::new(op, Flags::NONE, width.bits(32), &terms)))
    }
}
