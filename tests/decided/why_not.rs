//! The hover of a compare that stays says what would decide it.

use crate::support::LLVM;

/// The hover of `%q`, which guards a panic at the end of `body`.
fn hover(parameters: &str, body: &str) -> String {
    let text = format!(
        "declare void @panic() | declare void @opaque() | define void @f({parameters}) {{ | entry: | {body}
        fail: | call void @panic() | unreachable | end: | ret void | }} | declare i64 @draw()"
    );
    let text = text.replace(" | ", "\n");
    // A negation of the compare may merge with it. Nothing else has a fix.
    let may_merge = text.contains("xor i1 %q") || text.contains("zext i1 %q");
    assert!(may_merge || LLVM.fix(&text) == text, "a supposition must give no fix");
    assert!(LLVM.codes(&text).iter().all(|code| code == "compare-simplifies"), "{text}");
    LLVM.hover(&text.replace("%q = ", "%$0q = "))
}

#[test]
fn it_names_the_write_that_may_change_an_operand() {
    let body = |write: &str, pred: &str| {
        format!(
            "%len = load i64, ptr %p | %more = icmp ult i64 %i, %len | br i1 %more, label %body, label %end
            body: | {write} | %again = load i64, ptr %p | %q = icmp {pred} i64 %i, %again | br i1 %q, label %end, label %fail"
        )
    };
    let parameters = "ptr %p, ptr %r, i64 %i";
    let stored = hover(parameters, &body("store i64 0, ptr %r", "ult"));
    assert!(stored.contains("`%q` would be always true if `%again` were still `%len`"), "{stored}");
    assert!(stored.contains("the `store` may change it (line 9)"), "{stored}");
    assert!(
        hover(parameters, &body("call void @opaque()", "ult")).contains("the call of `@opaque`")
    );
    assert!(!hover(parameters, &body("store i64 0, ptr %r", "slt")).contains("would be"));
}

#[test]
fn it_names_the_wrap_that_makes_a_check_needed() {
    let body = |pred: &str| {
        format!(
            "%last = add i64 %i, %w | %fits = icmp {pred} i64 %last, %len | br i1 %fits, label %body, label %end
            body: | %q = icmp ult i64 %i, %len | br i1 %q, label %end, label %fail"
        )
    };
    let parameters = "i64 %i, i64 %w, i64 %len";
    assert!(
        hover(parameters, &body("ult")).contains("always true if `%last` had no unsigned wrap")
    );
    assert!(!hover(parameters, &body("ule")).contains("no unsigned wrap"));
}

#[test]
fn it_names_the_one_assumption_that_would_decide_a_check() {
    let body = |index: &str| {
        format!(
            "br label %loop | loop: | %i = phi i64 [0, %entry], [%next, %latch] | %more = icmp ult i64 %i, %a
            br i1 %more, label %body, label %end | body: | %twice = mul i64 %i, %i | %q = icmp ult i64 {index}, %b | br i1 %q, label %latch, label %fail
            latch: | %next = add i64 %i, 1 | br label %loop"
        )
    };
    assert!(
        hover("i64 %a, i64 %b", &body("%i")).contains("always true if `%a <=u %b` were assumed")
    );
    assert!(!hover("i64 %a, i64 %b", &body("%twice")).contains("would be"));
}

#[test]
fn a_check_is_seen_through_what_unoptimised_code_puts_around_it() {
    let body = |branch: &str| {
        format!(
            "%i = alloca [8 x i8] | store i64 0, ptr %i | br label %loop
            loop: | %0 = load i64, ptr %i | %more = icmp ult i64 %0, %n | br i1 %more, label %body, label %end
            body: | %1 = load i64, ptr %i | %q = icmp uge i64 %1, 16 | {branch}
            trap: | call void @llvm.trap() | br label %latch
            latch: | %next = add i64 %1, 1 | store i64 %next, ptr %i | br label %loop"
        )
    };
    let told = |branch: &str| {
        hover("i64 %n", &body(branch)).contains("always false if `%n <=u 16` were assumed")
    };
    assert!(told("br i1 %q, label %trap, label %latch"));
    assert!(told("%fine = xor i1 %q, true | br i1 %fine, label %latch, label %fail"));
    let wide = "%wide = zext i1 %q to i32 | %c = icmp eq i32 %wide, 0";
    assert!(told(&format!("{wide} | br i1 %c, label %latch, label %fail")));
    let other = "%wide = zext i1 %q to i64 | %k = call i64 @draw() | %c = icmp eq i64 %wide, %k";
    assert!(!told(&format!("{other} | br i1 %c, label %latch, label %fail")));
    assert!(!told("br i1 %q, label %end, label %latch"));
}

/// `%q` is the overflow bit of `call`, and the code goes on at `next` if it is not set.
fn checked(call: &str, next: &str) -> String {
    format!(
        "%r = call {{i32, i1}} @llvm.{} | %q = extractvalue {{i32, i1}} %r, 1
        %fine = xor i1 %q, true | br i1 %fine, label {next}, label %fail",
        call.replace('(', ".with.overflow.i32(")
    )
}

#[test]
fn it_names_the_limit_of_the_operands_of_an_overflow_bit() {
    let cases = [
        ("sadd(i32 %a, i32 1)", "`%a <=s 2147483646`"),
        ("ssub(i32 0, i32 %a)", "`%a >=s -2147483647`"),
        ("smul(i32 %a, i32 1000)", "`%a in [-2147483, 2147483]`"),
        ("usub(i32 %a, i32 %b)", "`%b <=u %a`"),
        ("umul(i32 %a, i32 %b)", "`%a <=u 65535` and `%b <=u 65535`"),
        (
            "sadd(i32 %a, i32 %b)",
            "`%a in [-1073741824, 1073741823]` and `%b in [-1073741824, 1073741823]`",
        ),
    ];
    for (call, limit) in cases {
        let text = hover("i32 %a, i32 %b", &checked(call, "%end"));
        assert!(
            text.contains(&format!("`%q` would be always false if {limit} were assumed")),
            "{text}"
        );
    }
    let unchecked = checked("sadd(i32 %a, i32 1)", "%end").replace("label %fail", "label %end");
    assert!(!hover("i32 %a", &unchecked).contains("would be"));
}

#[test]
fn the_limit_of_a_loop_comes_before_that_of_its_counter() {
    let body = |test: &str| {
        format!(
            "br label %loop | loop: | %i = phi i32 [0, %entry], [%next, %latch] | %more = icmp {test}
            br i1 %more, label %body, label %end | body: | {} | latch: | %next = add i32 %i, 1 | br label %loop",
            checked("umul(i32 %i, i32 256)", "%latch")
        )
    };
    let text = hover("i32 %n", &body("ule i32 %i, %n"));
    assert!(text.contains("if `%n <=u 16777215` were assumed"), "{text}");
    let text = hover("i32 %n", &body("uge i32 %i, %n"));
    assert!(text.contains("if `%i <=u 16777215` were assumed"), "{text}");
}

#[test]
fn a_range_uses_the_trip_count() {
    let text = |mask: u32| {
        format!(
            "define void @f(i32 %n) {{ | entry: | %rest = and i32 %n, {mask} | %none = icmp eq i32 %rest, 0
            br i1 %none, label %end, label %loop | loop: | %j = phi i32 [0, %entry], [%j.next, %loop]
            %$0i = phi i32 [0, %entry], [%i.next, %loop] | %i.next = add i32 %i, 4 | %j.next = add i32 %j, 1
            %done = icmp eq i32 %j.next, %rest | br i1 %done, label %end, label %loop | end: | ret void | }}"
        )
        .replace(" | ", "\n")
    };
    assert!(LLVM.hover(&text(3)).contains("%i in [0, 8]"));
    assert!(LLVM.hover(&text(7)).contains("%i in [0, 24]"));
}
