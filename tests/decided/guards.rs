//! Branches, switches, assumptions, joins and earlier undefined behaviour.

use crate::{decides, result};

const ABC: &str = "i64 %a, i64 %b, i64 %c, i1 %t, ptr %p";

#[test]
fn a_branch_holds_on_its_edge_alone() {
    let body = "%g = icmp ult i64 %a, 10 | br i1 %g, label %yes, label %no | yes: | %q = icmp ult i64 %a, 11
        br label %no | no:";
    decides(
        ABC,
        body,
        true,
        &[
            ("%yes, label %no", "%no, label %yes"),
            ("%yes, label %no", "%yes, label %yes"),
            ("%a, 11", "%a, 9"),
        ],
    );
}

#[test]
fn a_block_with_a_second_way_in_has_no_guard() {
    let body = "br i1 %t, label %test, label %no | test: | %g = icmp eq i64 %a, %b | br i1 %g, label %yes, label %no
        yes: | %q = icmp slt i64 %a, %b | br label %no | no:";
    decides(ABC, body, false, &[("%test, label %no", "%test, label %yes")]);
}

#[test]
fn relations_chain() {
    let body = "%g = icmp slt i64 %a, %b | call void @llvm.assume(i1 %g) | %h = icmp sgt i64 %b, %c
        br i1 %h, label %no, label %yes | yes: | %q = icmp slt i64 %a, %c | br label %no | no:";
    decides(ABC, body, true, &[("%g = icmp slt", "%g = icmp sle"), ("icmp sgt", "icmp ugt")]);
}

#[test]
fn both_parts_of_a_conjunction_hold() {
    let body = "%g = icmp ult i64 %a, %b | %both = select i1 %t, i1 %g, i1 false | br i1 %both, label %yes, label %no
        yes: | %q = icmp eq i64 %b, 0 | br label %no | no:";
    decides(
        ABC,
        body,
        false,
        &[("i1 false", "i1 true"), ("select i1 %t, i1 %g, i1 false", "or i1 %t, %g")],
    );
}

#[test]
fn a_conjunction_by_a_phi_gives_its_first_part() {
    let body =
        "%g = icmp ult i64 %a, 5 | br i1 %g, label %rest, label %both | rest: | br label %both
        both: | %and = phi i1 [false, %entry], [%t, %rest] | br i1 %and, label %yes, label %no
        yes: | %q = icmp ult i64 %a, 7 | br label %no | no:";
    decides(ABC, body, true, &[("[false,", "[true,")]);
}

#[test]
fn a_switch_tells_its_cases_and_its_default() {
    let switch =
        "switch i64 %a, label %other [i64 1, label %few i64 7, label %few i64 4, label %no]";
    let few = format!(
        "{switch} | few: | %q = icmp eq i64 %a, 3 | br label %no | other: | br label %no | no:"
    );
    decides(ABC, &few, false, &[("i64 7", "i64 3"), ("label %other [", "label %few [")]);
    let other = format!(
        "{switch} | few: | br label %no | other: | %q = icmp eq i64 %a, 4 | br label %no | no:"
    );
    decides(ABC, &other, false, &[("4, label %no", "4, label %other")]);
}

#[test]
fn a_later_assumption_counts_if_it_must_run() {
    let body = "%q = icmp ult i64 %a, 9 | store i1 %q, ptr %p | %g = icmp ult i64 %a, 5 | call void @llvm.assume(i1 %g)";
    decides(
        ABC,
        body,
        true,
        &[("store i1 %q, ptr %p", "call void @use(i1 %q)"), ("store", "store volatile")],
    );
}

#[test]
fn an_assumption_does_not_decide_its_own_condition() {
    assert_eq!(result(ABC, "%q = icmp ult i64 %a, 9 | call void @llvm.assume(i1 %q)"), None);
}

#[test]
fn a_join_keeps_what_every_way_into_it_gives() {
    let body = "%g = icmp ult i64 %a, %c | br i1 %g, label %join, label %more | more: | %h = icmp ult i64 %b, %c
        br i1 %h, label %join, label %no | join: | %q = icmp ne i64 %c, 0 | br label %no | no:";
    decides(
        ABC,
        body,
        true,
        &[("ult i64 %b", "ule i64 %b"), ("%join, label %no", "%join, label %join")],
    );
}

#[test]
fn a_phi_is_bounded_edge_by_edge() {
    let body = "br i1 %t, label %test, label %join | test: | %g = icmp ugt i64 %a, %b | br i1 %g, label %no, label %join
        join: | %v = phi i64 [%b, %entry], [%a, %test] | %q = icmp ule i64 %v, %b | br label %no | no:";
    decides(ABC, body, true, &[("[%b, %entry]", "[%a, %entry]"), ("icmp ule", "icmp ult")]);
}

#[test]
fn a_division_that_ran_had_a_divisor() {
    let body = "%d = udiv i64 %a, %b | %q = icmp eq i64 %b, 0";
    decides(ABC, body, false, &[("%a, %b", "%b, %a")]);
}

#[test]
fn a_division_on_one_path_says_nothing_of_the_other() {
    let body =
        "br i1 %t, label %divide, label %join | divide: | %d = urem i64 %a, %b | br label %join
        join: | %v = phi i64 [%d, %divide], [%b, %entry] | %q = icmp ule i64 %v, %b";
    decides(
        ABC,
        body,
        true,
        &[("%q = icmp ule i64 %v, %b", "%w = or i64 %v, %b | %q = icmp eq i64 %w, 0")],
    );
}

#[test]
fn a_pointer_that_was_accessed_is_not_null() {
    let body = "define void @f(ptr %p) { | %field = getelementptr inbounds i8, ptr %p, i64 8 | %v = load i8, ptr %field
        %q = icmp eq ptr %p, null | ret void | }";
    decides(
        "",
        body,
        false,
        &[("load", "load volatile"), ("inbounds ", ""), (") {", ") null_pointer_is_valid {")],
    );
}

#[test]
fn a_flag_counts_only_where_poison_would_matter() {
    let body = "%s = add nuw i64 %a, 1 | call void @g(i64 noundef %s) | %q = icmp eq i64 %a, -1";
    decides(ABC, body, false, &[("noundef ", ""), ("nuw ", "")]);
}

#[test]
fn an_assumption_bundle_tells_of_its_pointer() {
    let body = r#"call void @llvm.assume(i1 true) ["nonnull"(ptr %p)] | %q = icmp eq ptr %p, null"#;
    decides(ABC, body, false, &[("nonnull", "noundef")]);
    let body = r#"call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8)] | %i = ptrtoint ptr %p to i64
        %q = icmp eq i64 %i, 4"#;
    decides(ABC, body, false, &[("i64 8", "i64 4"), ("i64 8", "i64 8, i64 4")]);
}

#[test]
fn a_decided_branch_decides_what_follows_from_it() {
    let body = "%m = and i64 %a, %b | %g = icmp ugt i64 %m, %a | br i1 %g, label %never, label %join | never: | br label %join
        join: | %v = phi i64 [%c, %never], [3, %entry] | br label %loop
        loop: | %w = phi i64 [%v, %join], [%w, %loop] | %q = icmp eq i64 %w, 3 | br i1 %t, label %loop, label %end | end:";
    decides(ABC, body, true, &[("icmp ugt", "icmp uge")]);
}
