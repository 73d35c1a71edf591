//! Maps and subscripts with their operands put in.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Knowledge;
use crate::affine::{self, Constraint, Expr, Var};
use crate::mlir::Context;
use crate::mlir::body::{Body, Source};
use crate::mlir::dialect::{Application, Expressions, Known, Semantics, Width};
use crate::mlir::syntax::{At, OpId, Origin};
use crate::mlir::verify::check_application;
use crate::prove::Cap;

const NODES: Cap = Cap::new(200, "nodes in an expression that is looked at in context");
const COMPOSED: Cap = Cap::new(8, "operations composed into one expression");
const ADDED_COST: Cap = Cap::new(20, "units of cost added by composing");

pub struct Applied {
    /// The results, or the left sides of a set's constraints, over values.
    pub exprs: Vec<Expr>,
    /// `None` for bare names and numbers.
    pub source: Option<Source>,
    pub application: Option<Application>,
    /// The dimensions, and then the symbols.
    pub operands: SmallVec<[MapOperand; 6]>,
}

/// A map's dimension or symbol with its operand.
#[derive(Clone)]
pub struct MapOperand {
    pub var: Var,
    pub at: At,
    pub expr: Expr,
}

/// An expression with the `affine.apply` behind its operands put in.
pub struct Composed {
    pub expr: Expr,
    /// The operations that were put in.
    pub through: Vec<OpId>,
    /// Their operands, each in the role that it has there.
    pub operands: Vec<MapOperand>,
}

impl Applied {
    /// An expression of the map, over the operands.
    pub fn put_in(&self, written: &Expr) -> Expr {
        let dims = self.operands.partition_point(|operand| matches!(operand.var, Var::Dim(_)));
        written.substitute(&mut |var| match var {
            Var::Dim(position) => self.operands[position as usize].expr.clone(),
            Var::Symbol(position) => self.operands[dims + position as usize].expr.clone(),
        })
    }

    pub fn constraints(&self) -> Vec<Constraint> {
        let written = self.source.iter().flat_map(|source| &source.parsed().constraints);
        written
            .zip(&self.exprs)
            .map(|((written, _), expr)| Constraint { expr: expr.clone(), ..*written })
            .collect()
    }
}

impl Knowledge<'_> {
    pub fn applied(
        &mut self,
        user: OpId,
        expressions: &Expressions,
        width: Width,
    ) -> Option<Applied> {
        match expressions {
            Expressions::Applied(application) => self.application(user, application),
            Expressions::Named(list) => {
                let source = self.body.inline(list.start)?;
                let names = source.parsed().dims.iter().chain(&source.parsed().symbols);
                let operands: Vec<At> =
                    names.map(|name| self.tree.first_token_from(name.start)).collect();
                self.bind(user, source, &operands)
            }
            Expressions::Bare(operands) => {
                let exprs =
                    operands.iter().map(|&operand| self.operand(user, operand, width)).collect();
                Some(Applied { exprs, source: None, application: None, operands: SmallVec::new() })
            }
        }
    }

    pub fn application(&mut self, user: OpId, application: &Application) -> Option<Applied> {
        let source = applied_source(self.body, self.context, user, application)?;
        let applied = self.bind(user, source, &application.operands)?;
        Some(Applied { application: Some(application.clone()), ..applied })
    }

    fn bind(&mut self, user: OpId, source: Source, tokens: &[At]) -> Option<Applied> {
        let parsed = source.parsed();
        let (dims, symbols) = (parsed.dims.len() as u32, parsed.symbols.len() as u32);
        let written: Vec<&Expr> = match parsed.notation {
            affine::Notation::Set => {
                parsed.constraints.iter().map(|(constraint, _)| &constraint.expr).collect()
            }
            _ => parsed.results.iter().map(|result| &result.expr).collect(),
        };
        if tokens.len() as u32 != dims + symbols
            || written.iter().any(|expr| !NODES.admits(expr.size() as usize))
        {
            return None;
        }
        let vars = (0..dims).map(Var::Dim).chain((0..symbols).map(Var::Symbol));
        let bound = |(var, &at): (Var, &At)| {
            let expr = self.read(user, at, Width::Index);
            // MLIR may fold away an operand that cancels, so its poison need not reach the result,
            // and the facts that hold only where it is not poison must stay out.
            let is_computed = expr.as_var().is_some() && self.definer(user, at).is_some();
            match is_computed && cancels(var, &written) {
                true => MapOperand {
                    var,
                    at,
                    expr: Expr::dim(self.id(self.tree.value(at), true, Width::Index)),
                },
                false => MapOperand { var, at, expr },
            }
        };
        let operands: SmallVec<[MapOperand; 6]> = vars.zip(tokens).map(bound).collect();
        let mut applied = Applied { exprs: Vec::new(), source: None, application: None, operands };
        applied.exprs = written.into_iter().map(|expr| applied.put_in(expr)).collect();
        Some(Applied { source: Some(source), ..applied })
    }

    /// With `only_applies` it goes through nothing else, so the operands are valid in affine maps.
    pub fn composed(&mut self, expr: &Expr, only_applies: bool) -> Composed {
        let mut composed =
            Composed { expr: expr.clone(), through: Vec::new(), operands: Vec::new() };
        loop {
            let inner = |var: Var| {
                let number = self.number(var);
                let definition = self.tree.definition(number.value);
                let is_allowed = matches!(definition.origin, Origin::Result(_))
                    && (!only_applies || self.tree.op(definition.op).known == Known::Apply);
                Some((var, definition.op, number.formula.clone().filter(|_| is_allowed)?))
            };
            // The latest first, so that each is put in once.
            let latest =
                composed.expr.vars().into_iter().filter_map(inner).max_by_key(|found| found.1);
            let Some((var, id, formula)) = latest else { break };
            if !COMPOSED.admits(composed.through.len() + 1) {
                break;
            }
            let next = composed
                .expr
                .substitute(&mut |other| if other == var { formula.clone() } else { other.into() });
            let is_dear = !composed.through.is_empty()
                && !ADDED_COST.admits(next.cost().saturating_sub(expr.cost()) as usize);
            if is_dear || !NODES.admits(next.size() as usize) {
                break;
            }
            composed.expr = next;
            composed.through.push(id);
            if let Semantics::Apply(application) = self.semantics(id) {
                composed.operands.extend(
                    self.application(id, application).into_iter().flat_map(|inner| inner.operands),
                );
            }
        }
        composed
    }
}

/// The map or the set of an operation, if it passes the part of the operation's verification that
/// needs it. It may be another item's.
pub fn applied_source(
    body: &Arc<Body>,
    context: &Context<'_>,
    user: OpId,
    application: &Application,
) -> Option<Source> {
    let source = body.source(application.map, context)?;
    check_application(body, user, application, source.parsed()).is_ok().then_some(source)
}

/// Whether `var` is named in `exprs`, and no sample shows that it changes one of them. A wrong
/// "yes" only loses facts.
fn cancels(var: Var, exprs: &[&Expr]) -> bool {
    let changes = |expr: &&Expr| {
        // The two forms number their operands differently, and must get the same samples.
        let mut mentions: SmallVec<[Var; 8]> = SmallVec::new();
        expr.walk(&mut |part| mentions.extend(part.as_var()));
        let at = |own: i64| {
            let value = |other| match mentions.iter().position(|&it| it == other) {
                Some(position) if other != var => (1_007 + 7 * position as i64).into(),
                _ => own.into(),
            };
            expr.evaluate(&value)
        };
        let first = at(1_000_003);
        [-1, 2, 720_720, 1_000_000_007, 5].into_iter().map(at).any(|it| it.is_some() && it != first)
    };
    let mut naming = exprs.iter().copied().filter(|expr| expr.mentions(var)).peekable();
    naming.peek().is_some() && !naming.any(|expr| changes(&expr))
}
