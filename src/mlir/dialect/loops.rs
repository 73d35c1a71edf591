//! Loops and branches of the `affine` and `scf` dialects.

use std::ops::Range;

use super::cursor::{Cursor, Read, understood};
use super::{Counter, Expressions, Form, IntegerType, Known, Loop, Operand, Width};
use crate::mlir::syntax::{At, Kind};

const ONE: Operand = Operand::Literal(1);

impl Cursor<'_> {
    /// Checks that the operation has a body.
    fn with_body(&mut self, form: Form) -> Read<Form> {
        self.at = self.end;
        if self.tree.op(self.id).regions.is_empty() {
            self.fail("`{` and a body")
        } else {
            Ok(form)
        }
    }

    fn index_loop(&mut self, counters: Vec<Counter>) -> Read<Form> {
        self.with_body(Form::Loop(Box::new(Loop {
            counters,
            width: Width::Index,
            is_unsigned: false,
        })))
    }

    /// The first `count` arguments of the body, in the generic form.
    fn block_arguments(&self, count: usize) -> Read<Vec<At>> {
        let tree = self.tree;
        let label = tree.region(*understood(tree.op(self.id).regions.first())?).content.start;
        let head = label..understood(tree.after_label(label))?;
        let names: Vec<At> = head.filter(|&at| tree.kind(at) == Kind::Value).take(count).collect();
        understood((names.len() == count).then_some(names))
    }

    /// `%i =`
    fn variable(&mut self) -> Read<At> {
        let variable = self.expect(Kind::Value, "the loop's variable")?;
        if self.take_word("loc") {
            self.group(b'(')?;
        }
        self.expect(Kind::Mark(b'='), "`=` and the lower bound")?;
        Ok(variable)
    }

    fn affine_bound(&mut self, extreme: &str) -> Read<Expressions> {
        self.take_word(extreme);
        match self.kind() {
            Kind::Word | Kind::Attribute => self.application().map(Expressions::Applied),
            _ => self.operand().map(Expressions::single),
        }
    }

    pub(super) fn affine_for(&mut self) -> Read<Form> {
        let (variable, lower, upper, step);
        if self.is_generic() {
            let operands = self.generic_operands()?;
            let &[low, high, _] = &self.array("operandSegmentSizes")?[..] else {
                return understood(None);
            };
            let (low, rest) = understood(operands.split_at_checked(low as usize))?;
            let high = understood(rest.get(..high as usize))?;
            variable = self.block_arguments(1)?[0];
            lower = Expressions::Applied(self.generic_application("lowerBoundMap", low)?);
            upper = Expressions::Applied(self.generic_application("upperBoundMap", high)?);
            let number = self.tree.integer(self.attribute("step")?.start);
            step = Operand::Literal(understood(number.and_then(|n| n.try_into().ok()))?);
        } else {
            variable = self.variable()?;
            lower = self.affine_bound("max")?;
            self.expect_word("`to`")?;
            upper = self.affine_bound("min")?;
            step = if self.take_word("step") { self.operand()? } else { ONE };
        }
        self.index_loop(vec![Counter { variable, lower, upper, step, shared: None }])
    }

    /// `(a, max(b, c))`
    fn parallel_bounds(&mut self, extreme: &str) -> Read<Vec<Expressions>> {
        let (tree, list) = (self.tree, self.group(b'(')?);
        let bound = |part: Range<At>| {
            let is_several =
                tree.is_word(part.start, extreme) && tree.kind(part.start + 1) == Kind::Open(b'(');
            self.named(if is_several { tree.inside(part.start + 1) } else { part })
        };
        Ok(tree.list(list).map(bound).collect())
    }

    pub(super) fn affine_parallel(&mut self) -> Read<Form> {
        if self.is_generic() {
            return self.generic_affine_parallel();
        }
        let variables: Vec<At> = self.generic_operands()?;
        self.expect(Kind::Mark(b'='), "`=` and the lower bounds")?;
        let lower = self.parallel_bounds("max")?;
        self.expect_word("`to`")?;
        let upper = self.parallel_bounds("min")?;
        let steps = match self.take_word("step") {
            true => self.operand_list()?,
            false => vec![ONE; variables.len()],
        };
        self.index_loop(counters(variables, lower, upper, steps)?)
    }

    fn generic_affine_parallel(&mut self) -> Read<Form> {
        let tree = self.tree;
        let operands = self.generic_operands()?;
        let steps: Vec<Operand> = self.array("steps")?.into_iter().map(Operand::Literal).collect();
        let is_one_each = |name| {
            Ok(steps.is_empty() || tree.one_line(self.attribute(name)?).starts_with("dense<1>"))
        };
        // Only the maps tell whose the operands are, so bounds with operands stay opaque.
        understood(
            (is_one_each("lowerBoundsGroups")? && is_one_each("upperBoundsGroups")?).then_some(()),
        )?;
        understood(operands.is_empty().then_some(()))?;
        let bounds = |name| {
            Ok(vec![Expressions::Applied(self.generic_application(name, &[])?); steps.len()])
        };
        let (lower, upper) = (bounds("lowerBoundsMap")?, bounds("upperBoundsMap")?);
        let mut counters = counters(self.block_arguments(steps.len())?, lower, upper, steps)?;
        for (index, counter) in counters.iter_mut().enumerate() {
            counter.shared = Some(index);
        }
        self.index_loop(counters)
    }

    pub(super) fn affine_if(&mut self) -> Read<Form> {
        let condition = if self.is_generic() {
            let operands = self.generic_operands()?;
            self.generic_application("condition", &operands)?
        } else {
            self.application()?
        };
        self.with_body(Form::AffineIf(Box::new(condition)))
    }

    pub(super) fn scf_if(&mut self) -> Read<Form> {
        let [condition] = if self.is_generic() { self.exactly() } else { self.values() }?;
        self.with_body(Form::If { condition })
    }

    pub(super) fn scf_for(&mut self) -> Read<Form> {
        let tree = self.tree;
        let is_unsigned = self.take_word("unsigned") || self.attribute("unsignedCmp").is_ok();
        let (variable, [lower, upper, step], ty) = if self.is_generic() {
            let bounds = understood(self.generic_operands()?.first_chunk().copied())?;
            (self.block_arguments(1)?[0], bounds, Some(self.generic_type(Some(0))?))
        } else {
            let variable = self.variable()?;
            let lower = self.value()?;
            self.expect_word("`to`")?;
            let upper = self.value()?;
            self.expect_word("`step`")?;
            let step = self.value()?;
            let colon = tree.outermost(tree.header(self.id)).find(|&at| tree.is_mark(at, b':'));
            (variable, [lower, upper, step], colon.map(|colon| colon + 1))
        };
        let ty = understood(ty.map_or(Some(IntegerType::INDEX), |at| IntegerType::at(tree, at)))?;
        let [lower, upper] = [lower, upper].map(|at| Expressions::single(Operand::Value(at)));
        let counters =
            vec![Counter { variable, lower, upper, step: Operand::Value(step), shared: None }];
        self.with_body(Form::Loop(Box::new(Loop { counters, width: ty.width, is_unsigned })))
    }

    fn operand_list(&mut self) -> Read<Vec<Operand>> {
        let list = self.group(b'(')?;
        self.operands_in(list)
    }

    /// `scf.parallel` and `scf.forall`.
    pub(super) fn scf_parallel(&mut self) -> Read<Form> {
        let mut names = self.generic_operands()?;
        let [lower, upper, steps] = if self.is_generic() {
            let bounds = self.generic_parallel_bounds(names)?;
            names = self.block_arguments(bounds[0].len())?;
            bounds
        } else if self.take_word("in") {
            [vec![Operand::Literal(0); names.len()], self.operand_list()?, vec![ONE; names.len()]]
        } else {
            self.expect(Kind::Mark(b'='), "`=` and the lower bounds")?;
            let lower = self.operand_list()?;
            self.expect_word("`to`")?;
            let upper = self.operand_list()?;
            self.expect_word("`step`")?;
            [lower, upper, self.operand_list()?]
        };
        let [lower, upper] =
            [lower, upper].map(|all| all.into_iter().map(Expressions::single).collect());
        self.index_loop(counters(names, lower, upper, steps)?)
    }

    fn generic_parallel_bounds(&self, operands: Vec<At>) -> Read<[Vec<Operand>; 3]> {
        let mut operands = operands.into_iter();
        if self.tree.op(self.id).known == Known::ScfForall {
            let mut next = |name| self.mixed(name, &mut operands);
            return Ok([next("staticLowerBound")?, next("staticUpperBound")?, next("staticStep")?]);
        }
        let count = *understood(self.array("operandSegmentSizes")?.first())? as usize;
        Ok([(); 3].map(|()| operands.by_ref().take(count).map(Operand::Value).collect()))
    }
}

fn counters(
    variables: Vec<At>,
    lower: Vec<Expressions>,
    upper: Vec<Expressions>,
    steps: Vec<Operand>,
) -> Read<Vec<Counter>> {
    understood(([lower.len(), upper.len(), steps.len()] == [variables.len(); 3]).then_some(()))?;
    let all = variables.into_iter().zip(lower).zip(upper).zip(steps);
    Ok(all
        .map(|(((variable, lower), upper), step)| Counter {
            variable,
            lower,
            upper,
            step,
            shared: None,
        })
        .collect())
}
