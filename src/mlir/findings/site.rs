//! Edits to a map, a set or subscripts where an operation uses them. A shared alias stays as it is.

use super::Finder;
use crate::affine::{self, Constraint, Expr, Var};
use crate::mlir::dialect::{Form, Known};
use crate::mlir::facts::{Applied, Bound};
use crate::mlir::fix::{erase_entries, replace};
use crate::mlir::syntax::{OpId, Value};
use crate::text::{Edit, Span};

/// Edits, and the values that their text names.
pub type Rewrite = (Vec<Edit>, Vec<Value>);

impl Finder<'_> {
    pub(super) fn is_inline(&self, applied: &Applied) -> bool {
        applied.application.as_ref().is_none_or(|used| !self.body.tree.is_alias_name(used.map))
    }

    /// Where a finding on one entry is shown: at the entry, or at the alias.
    pub(super) fn place(&self, applied: &Applied, index: usize) -> Span {
        match &applied.application {
            Some(used) if !self.is_inline(applied) => self.body.tree.span(used.map),
            _ => entries(applied)[index].1,
        }
    }

    /// Drops one result or constraint.
    pub(super) fn without(&self, applied: &Applied, index: usize) -> Option<Rewrite> {
        let (mut exprs, spans): (Vec<Option<Expr>>, Vec<Span>) =
            entries(applied).into_iter().map(|(expr, span)| (Some(expr), span)).unzip();
        if self.is_inline(applied) {
            return Some((
                erase_entries(&self.body.tree, &spans, |other| other == index),
                Vec::new(),
            ));
        }
        exprs[index] = None;
        self.spelled_out(applied, &exprs, &applied.operands, false)
    }

    /// Gives one entry the form `new`, which is over values. `others` may become operands.
    pub(super) fn with(
        &self,
        id: OpId,
        applied: &Applied,
        index: usize,
        new: &Expr,
        others: &[Bound],
    ) -> Option<Rewrite> {
        let (tree, source) = (&self.body.tree, applied.source.as_ref()?);
        let parsed = source.parsed();
        let mut operands = applied.operands.to_vec();
        for var in new.vars() {
            if role(&operands, var).is_none() {
                let (found, fresh) = (role(others, var)?, operands.len() as u32);
                let var = if is_symbol(found.var) { Var::Symbol(fresh) } else { Var::Dim(fresh) };
                operands.push(Bound { var, ..found.clone() });
            }
        }
        let new =
            new.substitute(&mut |var| role(&operands, var).map_or(var, |found| found.var).into());
        let has_new_operands = operands.len() > applied.operands.len();
        if !new.is_affine() || has_new_operands && self.must_keep_operands(id) {
            return None;
        }
        let mut entries = entries(applied);
        if parsed.form == affine::Form::Subscripts {
            let token = |var| {
                operands.iter().find(|operand| operand.var == var).map_or(0, |operand| operand.at)
            };
            let name = |var| {
                if is_symbol(var) {
                    format!("symbol({})", tree.word(token(var)))
                } else {
                    tree.word(token(var)).to_owned()
                }
            };
            let uses = new.vars().into_iter().map(|var| tree.value(token(var))).collect();
            let mut edits = vec![replace(tree, entries[index].1, new.show(&name))];
            if has_new_operands {
                // A value's first use gives it its role, so this takes the whole list for the round.
                let ends = [source.written().span.start, source.written().span.end];
                let outside = ends.into_iter().filter(|&end| !entries[index].1.touches(end));
                edits.extend(outside.map(|end| Edit::insert(end, "")));
            }
            return Some((edits, uses));
        }
        if self.is_inline(applied) && !has_new_operands {
            let text = entry_text(applied, index, new, &|var| parsed.name(source.text(), var));
            return Some((vec![replace(tree, entries[index].1, text)], Vec::new()));
        }
        entries[index].0 = new;
        let exprs: Vec<Option<Expr>> = entries.into_iter().map(|(expr, _)| Some(expr)).collect();
        if has_new_operands {
            operands.retain(|operand| {
                exprs.iter().flatten().any(|expr| expr.vars().contains(&operand.var))
            });
        }
        self.spelled_out(applied, &exprs, &operands, has_new_operands)
    }

    /// Writes the whole map in the place where it is used, and if asked its operands too.
    fn spelled_out(
        &self,
        applied: &Applied,
        exprs: &[Option<Expr>],
        operands: &[Bound],
        with_operands: bool,
    ) -> Option<Rewrite> {
        let (tree, source, used) =
            (&self.body.tree, applied.source.as_ref()?, applied.application.as_ref()?);
        let own_name = |var| {
            applied
                .operands
                .iter()
                .any(|old| old.var == var)
                .then(|| source.parsed().name(source.text(), var))
        };
        let mut names: Vec<String> =
            operands.iter().map(|operand| own_name(operand.var).unwrap_or_default()).collect();
        for (index, operand) in
            operands.iter().enumerate().filter(|(_, operand)| own_name(operand.var).is_none())
        {
            let letter = if is_symbol(operand.var) { 's' } else { 'd' };
            names[index] = (0..)
                .map(|number| format!("{letter}{number}"))
                .find(|name| !names.contains(name))?;
        }
        let lists = |word: &dyn Fn(usize) -> String| {
            let list = |symbols| {
                (0..operands.len())
                    .filter(|&index| is_symbol(operands[index].var) == symbols)
                    .map(word)
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            format!("({})", list(false))
                + &Some(list(true))
                    .filter(|list| !list.is_empty())
                    .map_or(String::new(), |list| format!("[{list}]"))
        };
        let name = |var| {
            operands
                .iter()
                .position(|operand| operand.var == var)
                .map_or(String::new(), |index| names[index].clone())
        };
        let texts: Vec<String> = exprs
            .iter()
            .enumerate()
            .filter_map(|(index, expr)| Some(entry_text(applied, index, expr.clone()?, &name)))
            .collect();
        let (keyword, joint) = if source.parsed().form == affine::Form::Set {
            ("affine_set", ":")
        } else {
            ("affine_map", "->")
        };
        let map = format!(
            "{keyword}<{} {joint} ({})>",
            lists(&|index| names[index].clone()),
            texts.join(", ")
        );
        if !with_operands {
            return Some((
                vec![replace(tree, tree.span_of(tree.type_at(used.map)), map)],
                Vec::new(),
            ));
        }
        let text = map + &lists(&|index| tree.word(operands[index].at).to_owned());
        let edit = replace(tree, tree.span_of(used.map..used.list.as_ref()?.end), text);
        Some((vec![edit], operands.iter().map(|operand| tree.value(operand.at)).collect()))
    }

    /// MLIR refuses a valid dimension as a symbol of `affine.apply`, and other operands could make
    /// this operation's result one.
    pub(super) fn must_keep_operands(&self, id: OpId) -> bool {
        let tree = &self.body.tree;
        self.is_in_affine_loop(id)
            && tree.results(id).any(|at| self.reaches_symbol()[tree.token(at).link as usize])
    }

    pub(super) fn is_in_affine_loop(&self, id: OpId) -> bool {
        let tree = &self.body.tree;
        tree.ancestors(id)
            .skip(1)
            .any(|outer| matches!(tree.op(outer).known, Known::AffineFor | Known::AffineParallel))
    }

    /// For each definition, whether it may be a symbol of an `affine.apply`, also through others.
    fn reaches_symbol(&self) -> &[bool] {
        let tree = &self.body.tree;
        self.symbol_uses.get_or_init(|| {
            let mut reaches = vec![false; tree.definitions.len()];
            for id in tree.op_ids().rev() {
                let is_passed_on = tree.results(id).any(|at| reaches[tree.token(at).link as usize]);
                if is_passed_on
                    && matches!(tree.op(id).known, Known::Linearize | Known::Delinearize)
                {
                    for at in tree.own_tokens(id).filter(|&at| tree.is_use(at)) {
                        reaches[tree.token(at).link as usize] = true;
                    }
                }
                let (Known::Apply, Form::Apply(used)) = (tree.op(id).known, self.body.form(id))
                else {
                    continue;
                };
                let dims = self
                    .body
                    .source(used.map, self.context)
                    .map_or(0, |source| source.parsed().dims.len());
                for &at in used.operands.iter().skip(if is_passed_on { 0 } else { dims }) {
                    reaches[tree.token(at).link as usize] = true;
                }
            }
            reaches
        })
    }
}

pub fn is_symbol(var: Var) -> bool {
    matches!(var, Var::Symbol(_))
}

/// The operand that is the value `var`. A symbol may stand wherever a dimension may.
pub fn role(operands: &[Bound], var: Var) -> Option<&Bound> {
    let same = operands.iter().filter(|operand| operand.expr.as_var() == Some(var));
    same.min_by_key(|operand| !is_symbol(operand.var))
}

/// The results or the constraints as they are written.
pub fn entries(applied: &Applied) -> Vec<(Expr, Span)> {
    match applied.source.as_ref().map(|source| source.parsed()) {
        Some(set) if set.form == affine::Form::Set => set
            .constraints
            .iter()
            .map(|(constraint, span)| (constraint.expr.clone(), *span))
            .collect(),
        Some(map) => map.results.iter().map(|result| (result.expr.clone(), result.span)).collect(),
        None => Vec::new(),
    }
}

pub fn entry_text(applied: &Applied, index: usize, expr: Expr, name: affine::Naming<'_>) -> String {
    match applied.source.as_ref().and_then(|source| source.parsed().constraints.get(index)) {
        Some((written, _)) => Constraint { expr, ..*written }.show(name),
        None => expr.show(name),
    }
}
