//! Recurrences, trip counts, subscripts and implied compares, through the binary.
//!
//! In a fixture, ` | ` is a line break.

#[path = "../support/mod.rs"]
mod support;

mod accesses;
mod counts;
mod execution;
mod hovers;
mod implied;
mod recurrences;
mod sizes;
mod tallies;
mod variables;

use serde_json::Value;
use support::LLVM;

const DECLARATIONS: &str = "
@g = global [64 x i32] zeroinitializer
declare void @use(i1)
declare i64 @row()
declare void @llvm.assume(i1)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.usub.sat.i32(i32, i32)
declare {i32, i1} @llvm.sadd.with.overflow.i32(i32, i32)
!0 = distinct !{!0, !1}
!1 = !{!\"llvm.loop.mustprogress\"}
";

fn function(body: &str) -> String {
    let parameters = "i32 %a, i32 %n, i32 %m, i64 %w, i64 %h, ptr %p, ptr %q";
    format!(
        "define void @f({parameters}) {{\nentry:\n{}\n}}{DECLARATIONS}",
        body.replace(" | ", "\n")
    )
}

/// A loop of one block, which is entered if `%go` (where `before` defines it), and repeats if `%more`.
fn looped(before: &str, body: &str) -> String {
    let enter =
        if before.contains("%go =") { "i1 %go, label %loop, label %exit" } else { "label %loop" };
    function(&format!(
        "{before} | br {enter} | loop: | {body} | br i1 %more, label %loop, label %exit | exit: | ret void"
    ))
}

/// `%i` from `start`, with `%next` from `step`, such as `add nsw i32 %i, 1`.
fn counter(start: &str, step: &str) -> String {
    format!("%i = phi i32 [{start}, %entry], [%next, %loop] | %next = {step}")
}

/// The first fact of a kind, about `subject` if that is a value or a header.
fn fact(text: &str, kind: &str, subject: &str) -> Option<Value> {
    assert!(!LLVM.check(text).iter().any(|found| found["severity"] == "error"), "{text}");
    let is_about =
        |fact: &Value| kind == "access" || fact["value"] == subject || fact["header"] == subject;
    LLVM.facts(text).into_iter().find(|fact| fact["kind"] == kind && is_about(fact))
}

/// One field of that fact; empty if there is none.
fn field(text: &str, kind: &str, subject: &str, key: &str) -> String {
    fact(text, kind, subject).and_then(|fact| Some(fact[key].as_str()?.into())).unwrap_or_default()
}
