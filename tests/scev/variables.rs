//! The names of values that unoptimised code keeps in memory.

use crate::support::LLVM;
use crate::{field, function};

/// `for (i = 0; row(); i += row()) use(i);` and then `i + 1`.
fn irregular() -> String {
    function(
        "%i = alloca i64 | store i64 0, ptr %i | br label %loop
        loop: | %go = call i64 @row() | %more = icmp ne i64 %go, 0 | br i1 %more, label %body, label %exit
        body: | %old = load i64, ptr %i | %new = add i64 %old, %go | store i64 %new, ptr %i | br label %loop
        exit: | %last = load i64, ptr %i | %past = add i64 %last, 1
        %small = icmp ult i64 %last, 5 | br i1 %small, label %then, label %end
        then: | %again = load i64, ptr %i | %c = icmp ult i64 %again, 9 | call void @use(i1 %c) | br label %end
        end: | ret void",
    )
}

#[test]
fn a_load_names_a_variable_only_where_it_has_run_since() {
    let scev = |value| field(&irregular(), "scev", value, "scev");
    assert_eq!(["%old", "%last"].map(scev), ["", ""]);
    assert_eq!(["%new", "%past"].map(scev), ["(%old + %go)", "(1 + %last)"]);
    let hover = LLVM.hover(&irregular().replace("%c = ", "%$0c = "));
    assert!(hover.contains("`%last <u 5`, by the branch") && !hover.contains("%old"), "{hover}");
}

#[test]
fn the_count_of_an_inner_loop_names_the_outer_counter() {
    let in_registers = function(
        "br label %outer | outer: | %i = phi i32 [0, %entry], [%i.next, %latch] | br label %inner
        inner: | %j = phi i32 [0, %outer], [%j.next, %inner] | %j.next = add i32 %j, 1
        %more = icmp ult i32 %j, %i | br i1 %more, label %inner, label %latch
        latch: | %i.next = add i32 %i, 1 | %again = icmp ult i32 %i.next, %n | br i1 %again, label %outer, label %exit
        exit: | ret void",
    );
    assert_eq!(field(&in_registers, "loop", "%inner", "backedge_taken"), "%i");
    let in_memory = in_registers
        .replace("br label %outer", "%v = alloca i32\nstore i32 0, ptr %v\nbr label %outer")
        .replace("phi i32 [0, %entry], [%i.next, %latch]", "load i32, ptr %v")
        .replace("%again =", "store i32 %i.next, ptr %v\n%again =");
    assert_eq!(field(&in_memory, "loop", "%inner", "backedge_taken"), "%i");
}
