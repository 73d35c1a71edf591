//! The checker against rewrites that no rule proposes, and against a writer that errs.

use super::{Refusal, UNPROVED, UNREADABLE, check_patch};
use crate::affine::Expr;
use crate::language::Context;
use crate::language::one_item::OneItem;
use crate::mlir::Mlir;
use crate::mlir::dialect::Width;
use crate::mlir::rewrite::{Change, Computation, Rewrite};
use crate::mlir::site::Site;
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::mlir::write::{Patch, write};
use crate::text::{Edit, Span};

/// Checks a rewrite of the operation that holds `old`. With `new`, that text stands in for what
/// the writer makes of the rewrite.
fn verdict(
    body: &str,
    old: &str,
    new: Option<&str>,
    rewrite: &dyn Fn(&View, OpId) -> Rewrite,
) -> Result<(), Refusal> {
    let text = format!("func.func @f(%n: index, %m: index, %x: i8) {{\n{body}\nreturn\n}}\n");
    let module = OneItem::<Mlir>::read(&text);
    let context = Context::new(&module, 0);
    let mut view = View::new(&module.item.body, &context);
    let start = text.find(old).unwrap();
    let rewrite =
        rewrite(&view, view.tree.op_at(view.tree.first_token_from(start as u32)).unwrap());
    let patch = match new {
        Some(new) => Patch {
            edits: vec![Edit::replace(Span::from(start..start + old.len()), new)],
            uses: vec![],
        },
        None => write(&mut view, &rewrite).unwrap(),
    };
    check_patch(&mut view, &rewrite, &patch).map(drop)
}

fn at_site(change: Change) -> impl Fn(&View, OpId) -> Rewrite {
    move |_, op| Rewrite::AtSite {
        site: Site::only(op),
        change: change.clone(),
        is_composed: false,
    }
}

#[test]
fn the_text_of_a_map_is_proved_and_not_the_proposal() {
    let body = "%r = affine.apply affine_map<(d0) -> (d0 * 2 - d0)>(%n)";
    let rewrite = |view: &View, _| Rewrite::Everywhere {
        first: view.body.written[0].first,
        change: Change::Replace { index: 0, by: Expr::dim(0) },
    };
    assert_eq!(verdict(body, "d0 * 2 - d0", None, &rewrite), Ok(()));
    assert_eq!(verdict(body, "d0 * 2 - d0", Some("d0 + 1"), &rewrite), Err(UNPROVED));
    assert_eq!(verdict(body, "d0 * 2 - d0", Some("d0 +"), &rewrite), Err(UNREADABLE));
}

#[test]
fn a_form_at_a_site_needs_the_premises_there() {
    let check = |end, new| {
        let body = format!(
            "affine.for %i = 0 to {end} {{\n%r = affine.apply affine_map<(d0) -> (d0 mod 8)>(%i)\n}}"
        );
        verdict(
            &body,
            "(d0 mod 8)>(%i)",
            Some(new),
            &at_site(Change::Replace { index: 0, by: Expr::ZERO }),
        )
    };
    assert_eq!(check(8, "(d0)>(%i)"), Ok(()));
    assert_eq!(check(9, "(d0)>(%i)"), Err(UNPROVED));
    assert_eq!(check(8, "(d0)>(%n)"), Err(UNREADABLE));
}

#[test]
fn only_a_result_that_never_wins_may_go() {
    let body = "%r = affine.min affine_map<(d0) -> (d0, d0 + 1)>(%n)";
    assert_eq!(
        verdict(body, "affine.min", None, &at_site(Change::Remove { indices: vec![1] })),
        Ok(())
    );
    assert_eq!(
        verdict(body, "affine.min", None, &at_site(Change::Remove { indices: vec![0] })),
        Err(UNPROVED)
    );
}

#[test]
fn only_a_decided_branch_is_kept() {
    let keep = |least: i32, outcome| {
        let body = format!(
            "affine.for %i = {least} to 8 {{\naffine.if affine_set<(d0) : (d0 >= 0)>(%i) {{\n}}\n}}"
        );
        verdict(&body, "affine.if", None, &|_, op| Rewrite::KeepBranch { op, outcome })
    };
    assert_eq!(
        [keep(0, true), keep(0, false), keep(-1, true)],
        [Ok(()), Err(UNPROVED), Err(UNPROVED)]
    );
}

#[test]
fn only_a_loop_that_never_runs_is_removed() {
    let remove = |end| {
        let body = format!("affine.for %i = 4 to {end} {{\n}}");
        verdict(&body, "affine.for", None, &|_, op| Rewrite::RemoveLoop { op, counter: 0 })
    };
    assert_eq!([remove(4), remove(5)], [Ok(()), Err(UNPROVED)]);
}

#[test]
fn new_operations_are_lowered_from_their_text() {
    let old = "arith.cmpi eq, %d, %zero : index";
    let body =
        format!("%zero = arith.constant 0 : index\n%d = arith.subi %n, %m : index\n%c = {old}");
    let check = |new| {
        let by = Computation::Constant(crate::prove::bits::Int::from_bool(true), Width::Bits(1));
        verdict(&body, old, Some(new), &|_, op| Rewrite::Compute { op, by: by.clone() })
    };
    assert_eq!(check("arith.cmpi eq, %n, %m : index"), Ok(()));
    assert_eq!(check("arith.cmpi ne, %n, %m : index"), Err(UNPROVED));
    assert_eq!(check("arith.constant true"), Err(UNPROVED));
    assert_eq!(check("arith.cmpi eq, %n, %m : i64"), Err(UNREADABLE));
    assert_eq!(check("llvm.icmp \"eq\" %n, %m : index"), Err(UNREADABLE));
    assert_eq!(check("arith.subi %n, %m : index"), Err(UNREADABLE));
}
