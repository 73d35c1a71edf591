//! A `linalg` operation or a contraction as the formula of one iteration, with its loops' sizes.

use std::sync::Arc;

use super::Hoverer;
use super::payload::{Statements, Term, converts_as_in_c};
use super::values::Answer;
use crate::affine::{Expr, Var};
use crate::formula::Effort;
use crate::language::Nesting;
use crate::mlir::body::Body;
use crate::mlir::dialect::{Indexing, Iteration, Operand, Payload, Semantics, Structured, Width};
use crate::mlir::sizes::{Given, size};
use crate::mlir::syntax::{At, OpId};
use crate::mlir::view::View;
use crate::report::{Prose, prose};

impl Hoverer<'_> {
    pub(super) fn structured(
        &mut self,
        id: OpId,
        structured: &Structured,
        answer: &mut Answer,
    ) -> Option<()> {
        let (body, indexing) = (self.body, structured.indexing(self.body, self.context)?);
        let operands = [&structured.inputs[..], &structured.outputs].concat();
        let element = |(&at, subscripts): (&At, &Vec<Expr>)| {
            let name = |(Var::Dim(it) | Var::Symbol(it))| indexing.loops[it as usize].name.clone();
            let subscripts: Vec<String> = subscripts.iter().map(|it| it.show(&name)).collect();
            match body.type_at(at).and_then(|ty| ty.shaped()) {
                Some(_) => format!("{}[{}]", body.tree.word(at), subscripts.join(", ")),
                None => body.tree.word(at).to_owned(),
            }
        };
        let elements: Vec<String> =
            operands.iter().zip(&indexing.subscripts).map(element).collect();
        answer.code.extend(match structured.payload {
            Payload::Region => {
                Statements::of(&self.view, id, structured, &elements, &indexing.loops)?
            }
            _ => vec![self.named_statement(id, structured, &elements)?],
        });
        answer.notes.extend(self.loop_sizes(id, &operands, &indexing));
        answer.notes.extend(reductions(&indexing.loops));
        if self.reads_one_of_several_outputs(id, structured) {
            answer.notes.push(prose!("All lines read the outputs before any assigns one."));
        }
        if let Some(&Semantics::Masked { mask, .. }) =
            body.tree.parent(id).map(|it| body.semantics(it))
        {
            answer
                .notes
                .push(prose!("Only the points where `{}` is true count.", body.tree.word(mask)));
        }
        Some(())
    }

    fn reads_one_of_several_outputs(&self, id: OpId, structured: &Structured) -> bool {
        let tree = &self.body.tree;
        let arguments = tree.op(id).regions.iter().flat_map(|&it| tree.entry_arguments(it));
        let mut elements = arguments.skip(structured.inputs.len());
        structured.outputs.len() > 1
            && elements.any(|at| !self.view.uses(tree.value(at)).is_empty())
    }

    /// An operation whose attributes are an alias is opaque, since an item is read from its own text.
    /// Here it is read again, with the dictionary in the place of the alias.
    pub(super) fn with_traits(&self, id: OpId, answer: &mut Answer) -> Option<()> {
        let tree = &self.body.tree;
        let at = Some(tree.ops.get(id as usize)?.name + 1).filter(|&at| tree.is_alias_name(at))?;
        matches!(tree.op_name(id), "vector.contract" | "linalg.generic").then_some(())?;
        let (definer, open) = self.body.without_alias(at, self.context)?;
        definer.tree.is_open(open, b'{').then_some(())?;
        let mut text = tree.text.to_string();
        let dictionary = definer.tree.one_line(open..definer.tree.after(open));
        text.replace_range(tree.span(at).range(), &dictionary);
        let body = Arc::new(Body::read_with(text.into(), Nesting::Same, &tree.own));
        (body.tree.ops.len() == tree.ops.len()).then_some(())?;
        let Semantics::Structured(structured) = body.semantics(id) else { return None };
        let (context, view) = (self.context, View::new(&body, self.context));
        Hoverer { body: &body, context, view }.structured(id, structured, answer)
    }

    fn named_statement(
        &self,
        id: OpId,
        structured: &Structured,
        elements: &[String],
    ) -> Option<String> {
        let element_type = |at: At| Some(self.body.type_at(at)?.element());
        let (output, ty) = (elements.last()?, element_type(*structured.outputs.first()?)?);
        let input = |position: usize| {
            let term = Term::name(elements[position].clone());
            Some(match element_type(*structured.inputs.get(position)?)? {
                source if source == ty => term,
                _ if structured.casts_unsigned => Term::call("cast_unsigned", [term]),
                source if converts_as_in_c(source) => Term::call(&ty.to_string(), [term]),
                _ => Term::call("cast_signed", [term]),
            })
        };
        let combined = |how: &str, term: Term| match how.starts_with(char::is_alphabetic) {
            true => format!("{output} = {}", Term::call(how, [Term::name(output.clone()), term])),
            false => format!("{output} {how}= {term}"),
        };
        // On truths, the sum of a named `linalg` operation is an `ori`, where `addi` would wrap.
        let has_own_payload = matches!(
            self.body.tree.op_name(id),
            "linalg.map" | "linalg.reduce" | "vector.contract"
        );
        let is_logical = ty.width() == Some(Width::Bits(1)) && !has_own_payload;
        let plus = if is_logical { "|" } else { "+" };
        let product = || Some(Term::infix(input(0)?, "*", input(1)?));
        let term = match structured.payload {
            Payload::MultiplyAdd => return Some(combined(plus, product()?)),
            Payload::Contract("mul") => return Some(combined("*", product()?)),
            Payload::Contract(kind) => return Some(combined(kind, product()?)),
            Payload::Accumulate("+") => return Some(combined(plus, input(0)?)),
            Payload::Accumulate(how) => return Some(combined(how, input(0)?)),
            Payload::Apply("add") | Payload::Elementwise("+") if is_logical => {
                Term::infix(input(0)?, plus, input(1)?)
            }
            Payload::Apply(name) => {
                let inputs = elements[..structured.inputs.len()].iter().cloned().map(Term::name);
                let source = structured.inputs.first().and_then(|&at| element_type(at));
                Term::applied(name, inputs.collect(), source, ty)?
            }
            Payload::Elementwise(name) if name.starts_with(char::is_alphabetic) => {
                Term::call(name, (0..structured.inputs.len()).filter_map(input))
            }
            Payload::Elementwise(symbol) => Term::infix(input(0)?, symbol, input(1)?),
            Payload::Copy | Payload::Region => input(0)?,
        };
        Some(format!("{output} = {term}"))
    }

    fn loop_sizes(&mut self, id: OpId, operands: &[At], indexing: &Indexing) -> Option<Prose> {
        let size = |(position, iteration): (u32, &Iteration)| {
            if let Some(size) = iteration.size {
                return Some(prose!("`{} = {}`", iteration.name, size));
            }
            let (at, dimension) =
                operands.iter().zip(&indexing.subscripts).find_map(|(&at, all)| {
                    Some((at, all.iter().position(|it| *it == Expr::dim(position))?))
                })?;
            Some(self.dynamic_size(id, &iteration.name, at, dimension))
        };
        let sizes: Vec<Prose> = (0..).zip(&indexing.loops).map(size).collect::<Option<_>>()?;
        let opening = match sizes.len() {
            0 => return None,
            1 => prose!("The loop has the size "),
            _ => prose!("The loops have the sizes "),
        };
        Some(opening.then(listed(sizes)).then(prose!(".")))
    }

    /// Names the value that gives a dynamic size, and says what is known of it.
    fn dynamic_size(&mut self, id: OpId, name: &str, at: At, dimension: usize) -> Prose {
        let (tree, knowledge) = (&self.body.tree, &mut self.view.knowledge);
        let source = match size(&knowledge.paths, id, at, dimension) {
            Some(Given::By(_, Operand::Value(given))) => tree.word(given).to_owned(),
            Some(Given::By(_, Operand::Literal(size))) => return prose!("`{} = {}`", name, size),
            _ => format!("dim({}, {dimension})", tree.word(at)),
        };
        let node = knowledge.formulas.size(id, at, dimension);
        let range = node.and_then(|it| knowledge.formulas.range(id, it, &[], Effort::Full));
        match range.map(|it| it.as_index().ends()) {
            Some([Some(low), Some(high)]) if low == high => prose!("`{} = {}`", name, high),
            Some([_, Some(high)]) if high < i32::MAX.into() => {
                prose!("`{} = {}` (at most {})", name, source, high)
            }
            _ => prose!("`{} = {}`", name, source),
        }
    }
}

fn reductions(loops: &[Iteration]) -> Option<Prose> {
    let names: Vec<Prose> =
        loops.iter().filter(|it| it.is_reduction).map(|it| prose!("`{}`", it.name)).collect();
    (!names.is_empty()).then(|| prose!("It reduces over ").then(listed(names)).then(prose!(".")))
}

/// Such as "a, b and c".
pub(super) fn listed(mut parts: Vec<Prose>) -> Prose {
    let last = parts.split_off(parts.len().saturating_sub(1));
    let others = (!parts.is_empty()).then(|| Prose::join(parts, ", "));
    Prose::join(others.into_iter().chain(last), " and ")
}
