//! Results that are constant because control flow, a shape or a lane fixes their operands.
//!
//! After `for (i = 0; i <= 10; ++i)`, `i + 1` is 12. No operation of the chain says so, and the
//! [formulas](crate::mlir::indexing) do. The range that they give a value holds wherever that is not
//! poison, so it is an exact link. Most operations are spared the question by a look at their operands.

use super::result_type;
use crate::affine::Expr;
use crate::formula::Effort;
use crate::mlir::dialect::Semantics;
use crate::mlir::paths::Gate;
use crate::mlir::syntax::{At, OpId, Origin};
use crate::mlir::view::View;
use crate::prove::bits::Pred;
use crate::report::Reason;

pub fn link(view: &mut View<'_>, id: OpId) -> Option<(Expr, Vec<Reason>)> {
    Some((number(view, id)?.into(), view.knowledge.formulas.operand_reasons(id, id)))
}

/// The one value of an operation's only result.
pub fn number(view: &mut View<'_>, id: OpId) -> Option<i64> {
    let (body, tree, mut has_settled) = (view.body, view.tree, false);
    result_type(view, id).filter(|_| tree.result_count(id) == 1)?;
    for at in tree.own_tokens(id).filter(|&at| tree.is_use(at)) {
        let is_fixed = match view.knowledge.definer(id, at).map(|it| body.semantics(it)) {
            Some(Semantics::Constant { .. }) => continue,
            Some(
                Semantics::Loop(_)
                | Semantics::While { .. }
                | Semantics::If { .. }
                | Semantics::AffineIf(_)
                | Semantics::Dim { .. }
                | Semantics::Id { .. }
                | Semantics::Extract { .. }
                | Semantics::ToElements { .. },
            ) => {
                let formulas = &mut view.knowledge.formulas;
                formulas.read(id, at).is_some_and(|it| formulas.graph.range(it).length() == 0)
            }
            _ => false,
        };
        (is_fixed || may_be_fixed_on_the_way(view, id, at)).then_some(())?;
        has_settled = true;
    }
    let result = tree.result(id, 0).filter(|_| has_settled)?;
    let number = view.knowledge.formulas.own_range(result, Effort::Quick)?.interval.as_number()?;
    number.try_into().ok().filter(|&it| it != i64::MIN)
}

/// Whether a branch has found the operand equal to something, or the loop that counts it has ended.
fn may_be_fixed_on_the_way(view: &View<'_>, id: OpId, at: At) -> bool {
    let (body, tree, paths) = (view.body, view.tree, &view.knowledge.paths);
    let fixes = |gate: Gate| {
        let Some((test, condition, outcome)) = paths.test(gate) else {
            return tree.definition_of(at).origin == Origin::Argument && paths.has_ended(gate, id);
        };
        let equal = if outcome { Pred::Eq } else { Pred::Ne };
        matches!(
            paths.definer(test, condition).map(|it| body.semantics(it)),
            Some(Semantics::Compare { pred, operands, .. })
                if *pred == equal && operands.iter().any(|&it| tree.value(it) == tree.value(at))
        )
    };
    paths.gates(id).0.into_iter().any(fixes)
}
