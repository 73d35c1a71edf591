//! Writes changes to maps, sets and subscripts.

use super::Patch;
use super::text::{erase_entries, replace};
use crate::affine::{Constraint, Expr, Naming, Notation, Parsed, Var};
use crate::mlir::body::Source;
use crate::mlir::dialect::{Application, Known};
use crate::mlir::facts::{Applied, MapOperand};
use crate::mlir::rewrite::Change;
use crate::mlir::site::{Site, entries, is_inline, is_symbol, operand_for};
use crate::mlir::syntax::Tree;
use crate::mlir::view::View;
use crate::text::{Edit, Span};

/// Changes the text where it stands, in its own names.
pub fn everywhere(source: &Source, change: &Change) -> Option<Patch> {
    let (tree, parsed) = (&source.body.tree, source.parsed());
    let spans: Vec<Span> = entries(parsed).into_iter().map(|entry| entry.1).collect();
    Some(match *change {
        Change::Replace { index, ref by } => {
            let text = match parsed.notation {
                Notation::Set => entry_text(parsed, index, by, &|var| parsed.name(&tree.text, var)),
                _ => parsed.show(&tree.text, by),
            };
            let named = if parsed.notation == Notation::Subscripts {
                by.vars().into_vec()
            } else {
                Vec::new()
            };
            let value = |var| tree.value(tree.first_token_from(parsed.declaration(var).start));
            let uses = named.into_iter().map(value).collect();
            Patch { edits: vec![replace(tree, spans[index], text)], uses }
        }
        Change::Remove { ref indices } => {
            Patch::of(erase_entries(tree, &spans, |it| indices.contains(&it)))
        }
        Change::Decide(outcome) => {
            let all = spans.into_iter().reduce(Span::join)?;
            Patch::of(vec![replace(tree, all, constant_constraint(outcome).into())])
        }
    })
}

/// A result, or the constraint at `index` with `expr` as its left side.
pub fn entry_text(parsed: &Parsed, index: usize, expr: &Expr, name: Naming<'_>) -> String {
    match parsed.constraints.get(index) {
        Some((written, _)) => Constraint { expr: expr.clone(), ..*written }.show(name),
        None => expr.show(name),
    }
}

fn constant_constraint(outcome: bool) -> &'static str {
    if outcome { "0 == 0" } else { "1 == 0" }
}

pub fn at_site(
    view: &mut View<'_>,
    site: Site,
    change: &Change,
    is_composed: bool,
) -> Option<Patch> {
    let applied = site.applied(view)?;
    let source = applied.source.as_ref()?;
    let (tree, used) = (view.tree, applied.application.as_ref());
    let may_drop_operands = matches!(tree.op(site.op).known, Known::Apply | Known::Extreme(_))
        && used.is_some_and(|used| used.list.is_some())
        && !view.symbol_rule().pins(tree, site.op);
    let writer = Writer { tree, applied: &applied, source, may_drop_operands };
    match *change {
        Change::Decide(outcome) => Some(writer.constant(applied.application.as_ref()?, outcome)),
        Change::Remove { ref indices } => {
            let mut kept = writer.written();
            kept.retain(|entry| !indices.contains(&entry.0));
            match writer.other_operands(&kept, &applied.operands) {
                None if is_inline(view, &applied) => everywhere(source, change),
                operands => writer.inlined(&kept, operands.as_deref()),
            }
        }
        Change::Replace { index, ref by } => {
            let inner = match is_composed {
                true => view.knowledge.composed(&applied.exprs[index], true).operands,
                false => Vec::new(),
            };
            writer.replaced(index, by, &inner, is_inline(view, &applied))
        }
    }
}

struct Writer<'a> {
    tree: &'a Tree,
    applied: &'a Applied,
    source: &'a Source,
    may_drop_operands: bool,
}

impl Writer<'_> {
    /// Each entry with its position.
    fn written(&self) -> Vec<(usize, Expr)> {
        entries(self.source.parsed()).into_iter().map(|entry| entry.0).enumerate().collect()
    }

    /// `by` is over values. Those of `inner` may become operands.
    fn replaced(
        &self,
        index: usize,
        by: &Expr,
        inner: &[MapOperand],
        is_inline: bool,
    ) -> Option<Patch> {
        let mut operands = self.applied.operands.to_vec();
        for var in by.vars() {
            if operand_for(&operands, var).is_none() {
                let (found, fresh) = (operand_for(inner, var)?, operands.len() as u32);
                let var = if is_symbol(found.var) { Var::Symbol(fresh) } else { Var::Dim(fresh) };
                operands.push(MapOperand { var, ..found.clone() });
            }
        }
        let by =
            by.substitute(&mut |var| operand_for(&operands, var).map_or(var, |it| it.var).into());
        if self.source.parsed().notation == Notation::Subscripts {
            return Some(self.subscript(index, &by, &operands));
        }
        let mut written = self.written();
        written[index].1 = by.clone();
        match self.other_operands(&written, &operands) {
            None if is_inline => everywhere(self.source, &Change::Replace { index, by }),
            operands => self.inlined(&written, operands.as_deref()),
        }
    }

    /// Those of `operands` that the new entries use, if the change adds one or leaves one dead.
    fn other_operands(
        &self,
        new: &[(usize, Expr)],
        operands: &[MapOperand],
    ) -> Option<Vec<MapOperand>> {
        let vars =
            |all: &[(usize, Expr)]| all.iter().flat_map(|it| it.1.vars()).collect::<Vec<_>>();
        let (before, after) = (vars(&self.written()), vars(new));
        let loses_one = self.may_drop_operands && before.iter().any(|var| !after.contains(var));
        let used = operands.iter().filter(|operand| after.contains(&operand.var));
        (loses_one || operands.len() > self.applied.operands.len()).then(|| used.cloned().collect())
    }

    fn subscript(&self, index: usize, by: &Expr, operands: &[MapOperand]) -> Patch {
        let tree = self.tree;
        let token = |var| operands.iter().find(|it| it.var == var).map_or(0, |it| it.at);
        let name = |var| match is_symbol(var) {
            true => format!("symbol({})", tree.word(token(var))),
            false => tree.word(token(var)).to_owned(),
        };
        let span = self.source.parsed().results[index].span;
        let uses = by.vars().into_iter().map(|var| tree.value(token(var))).collect();
        Patch { edits: vec![replace(tree, span, by.show(&name))], uses }
    }

    /// Writes the whole map in the place where it is used, and with it any `new_operands`.
    fn inlined(
        &self,
        kept: &[(usize, Expr)],
        new_operands: Option<&[MapOperand]>,
    ) -> Option<Patch> {
        let (tree, parsed, used) =
            (self.tree, self.source.parsed(), self.applied.application.as_ref()?);
        let operands = new_operands.unwrap_or(&self.applied.operands);
        let names = self.names(operands)?;
        let name = |var| {
            let position = operands.iter().position(|operand| operand.var == var);
            position.map_or(String::new(), |position| names[position].clone())
        };
        let texts: Vec<String> =
            kept.iter().map(|(index, expr)| entry_text(parsed, *index, expr, &name)).collect();
        let (keyword, joint) = if parsed.notation == Notation::Set {
            ("affine_set", ":")
        } else {
            ("affine_map", "->")
        };
        let declared = lists(operands, |position| &names[position]);
        let map = format!("{keyword}<{declared} {joint} ({})>", texts.join(", "));
        if new_operands.is_none() {
            return Some(Patch::of(vec![replace(tree, tree.span_of(tree.type_at(used.map)), map)]));
        }
        let text = map + &lists(operands, |position| tree.word(operands[position].at));
        let edit = replace(tree, tree.span_of(used.map..used.list.as_ref()?.end), text);
        let uses = operands.iter().map(|operand| tree.value(operand.at)).collect();
        Some(Patch { edits: vec![edit], uses })
    }

    /// The map's own name for each operand that it had, and a fresh one for each other.
    fn names(&self, operands: &[MapOperand]) -> Option<Vec<String>> {
        let own = |operand: &MapOperand| {
            let is_old = self.applied.operands.iter().any(|old| old.var == operand.var);
            is_old.then(|| self.source.parsed().name(self.source.text(), operand.var))
        };
        let mut names: Vec<Option<String>> = operands.iter().map(own).collect();
        for (position, operand) in operands.iter().enumerate() {
            if names[position].is_none() {
                let letter = if is_symbol(operand.var) { 's' } else { 'd' };
                let mut numbered = (0..).map(|number| Some(format!("{letter}{number}")));
                names[position] = numbered.find(|name| !names.contains(name))?;
            }
        }
        names.into_iter().collect()
    }

    fn constant(&self, used: &Application, outcome: bool) -> Patch {
        let (tree, constraint) = (self.tree, constant_constraint(outcome));
        let edit: Edit = match &used.list {
            Some(list) => {
                let text = format!("affine_set<() : ({constraint})>()");
                replace(tree, tree.span_of(used.map..list.end), text)
            }
            // The generic form lists the operands elsewhere, so they stay.
            None => {
                let dims: Vec<String> = (0..used.operands.len()).map(|n| format!("d{n}")).collect();
                let text = format!("affine_set<({}) : ({constraint})>", dims.join(", "));
                replace(tree, tree.span_of(tree.type_at(used.map)), text)
            }
        };
        Patch::of(vec![edit])
    }
}

/// `(dimensions)[symbols]`, with a word for the operand at each position.
fn lists<'w>(operands: &[MapOperand], word: impl Fn(usize) -> &'w str) -> String {
    let [dims, symbols] = [false, true].map(|are_symbols| {
        let positions =
            (0..operands.len()).filter(|&it| is_symbol(operands[it].var) == are_symbols);
        positions.map(&word).collect::<Vec<_>>().join(", ")
    });
    if symbols.is_empty() { format!("({dims})") } else { format!("({dims})[{symbols}]") }
}
