//! The flags that a hover names, each with a near miss.

use crate::support::LLVM;
use crate::{function, holding};

/// Of `%r`.
fn flags(parameters: &str, body: &str) -> String {
    let text = function(&format!("void @f({parameters})"), &format!("{body}; ret void"));
    holding(&(text.replace("%r =", "$0%r =") + "declare void @llvm.assume(i1)\n"))
}

#[test]
fn each_flag_is_named_where_it_holds_and_not_one_step_further() {
    let cases = [
        ("and i8 %x, 63", "add i8 %a, 64", "nuw nsw", "add i8 %a, 65", "nuw"),
        ("and i8 %x, 63", "add i8 %a, -64", "nuw nsw", "add i8 %a, -63", "nsw"),
        ("or i8 %x, 8", "sub i8 %a, 8", "nuw nsw", "sub i8 %a, 9", ""),
        ("and i8 %x, 15", "mul i8 %a, 17", "nuw", "mul i8 %a, 18", ""),
        ("and i8 %x, 15", "shl i8 %a, 3", "nuw nsw", "shl i8 %a, 5", ""),
        ("shl i8 %x, 2", "lshr i8 %a, 2", "exact", "ashr i8 %a, 3", ""),
        ("mul nuw i8 %x, 6", "udiv i8 %a, 3", "exact", "udiv i8 %a, 4", ""),
        ("shl i8 %x, 2", "or i8 %a, 3", "disjoint", "or i8 %a, 4", ""),
        ("lshr i8 %x, 1", "zext i8 %a to i9", "nneg", "zext i8 %x to i9", ""),
        ("and i8 %x, 7", "trunc i8 %a to i4", "nuw nsw", "trunc i8 %a to i3", "nuw"),
        ("lshr i8 %x, 1", "icmp ult i8 %a, 9", "samesign", "icmp ult i8 %x, 9", ""),
    ];
    for (operand, fires, named, misses, fewer) in cases {
        assert_eq!(flags("i8 %x", &format!("%a = {operand}; %r = {fires}")), named, "{fires}");
        assert_eq!(flags("i8 %x", &format!("%a = {operand}; %r = {misses}")), fewer, "{misses}");
    }
}

#[test]
fn a_flag_that_is_written_is_not_named_and_may_imply_another() {
    let halves = "%a = lshr i8 %x, 1; %r = shl nsw i8 %a, %y";
    assert_eq!(flags("i8 %x, i8 %y", halves), "nuw");
    assert_eq!(flags("i8 %x, i8 %y", &halves.replace("nsw ", "")), "");
}

#[test]
fn every_lane_must_keep_the_flag() {
    let body = |last| {
        format!("%a = and <2 x i8> %x, <i8 1, i8 {last}>; %r = or <2 x i8> %a, <i8 2, i8 4>")
    };
    assert_eq!(flags("<2 x i8> %x", &body(3)), "disjoint");
    assert_eq!(flags("<2 x i8> %x", &body(7)), "");
}

#[test]
fn each_use_of_undef_chooses_for_itself() {
    let body = "%a = lshr i8 %x, 1; %r = sub i8 %x, %a";
    assert_eq!(flags("i8 noundef %x", body), "nuw");
    assert_eq!(flags("i8 %x", body), "");
    assert_eq!(flags("", "%u = add i8 undef, 0; %r = sub i8 %u, %u"), "");
    assert_eq!(
        flags("i8 %x", "%a = and i8 %x, 3; %b = and i8 %x, 12; %r = or i8 %a, %b"),
        "disjoint"
    );
}

#[test]
fn a_branch_holds_for_every_use_but_only_behind_it() {
    let text = |before: &str, behind: &str| {
        let body = format!(
            "%c = icmp ult i8 %x, 64; {before}; br i1 %c, label %yes, label %no; no:; ret void; yes:; {behind}"
        );
        flags("i8 %x", &body)
    };
    assert_eq!(text("", "%r = add i8 %x, %x"), "nuw nsw");
    assert_eq!(text("%r = add i8 %x, %x", ""), "");
}

#[test]
fn a_fact_that_holds_only_where_the_result_is_used_gives_no_flag() {
    let selected = "%c = icmp ult i8 %x, 64; %r = add i8 %x, 1; %s = select i1 %c, i8 %r, i8 0";
    assert_eq!(flags("i8 noundef %x", selected), "");
    assert_eq!(flags("i8 noundef %x", "%other = add nuw i8 %x, 1; %r = add i8 %x, 1"), "");
    let assumed = |between| {
        let body = format!(
            "%r = add i8 %x, 1; {between}; %c = icmp ult i8 %x, 64; call void @llvm.assume(i1 %c)"
        );
        flags("i8 noundef %x, ptr %g", &body)
    };
    assert_eq!(assumed(""), "nuw nsw");
    assert_eq!(assumed("call void %g()"), "");
}

#[test]
fn a_counter_stays_below_its_end() {
    let body = |step| {
        format!(
            "entry:; br label %head; head:; %i = phi i8 [0, %entry], [%r, %next];
             %c = icmp ne i8 %i, %n; br i1 %c, label %next, label %out;
             next:; %r = add i8 %i, {step}; br label %head; out:"
        )
    };
    assert_eq!(flags("i8 noundef %n", &body(1)), "nuw");
    assert_eq!(flags("i8 noundef %n", &body(3)), "");
}

#[test]
fn nothing_is_said_of_what_never_runs_or_is_always_poison() {
    let never = "%c = icmp ult i8 %x, %y; %d = icmp ugt i8 %x, %y; call void @llvm.assume(i1 %c);
        call void @llvm.assume(i1 %d); %r = add i8 %x, %y";
    assert_eq!(flags("i8 noundef %x, i8 noundef %y", never), "");
    assert_eq!(flags("i8 %x", "%r = shl i8 %x, 8"), "");
}

#[test]
fn a_missing_flag_is_no_finding_and_is_not_fixed() {
    let text = function("i32 @f(i8 %x)", "%a = zext i8 %x to i32; %r = add i32 %a, 1; ret i32 %r");
    assert_eq!(holding(&text.replace("add", "$0add")), "nuw nsw");
    assert_eq!((LLVM.findings(&text), LLVM.fix(&text)), (String::new(), text));
}
