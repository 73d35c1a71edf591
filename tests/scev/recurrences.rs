use crate::{counter, field, function, looped};

#[track_caller]
fn assert_x(text: &str, expected: &str) {
    assert_eq!(field(text, "scev", "%x", "scev"), expected, "in\n{text}");
}

/// `%x` in a loop of unknown length, in which `%i` counts from `%a` by `add {flags} 1`.
#[track_caller]
fn in_loop(flags: &str, lines: &str, expected: &str) {
    let (phis, others): (Vec<_>, Vec<_>) = lines.split(" | ").partition(|it| it.contains("= phi"));
    let counter = counter("%a", &format!("add {flags} i32 %i, 1"));
    let body = format!(
        "{} | {counter} | {} | %more = load volatile i1, ptr %q",
        phis.join(" | "),
        others.join(" | ")
    );
    assert_x(&looped("", &body), expected);
}

#[track_caller]
fn straight(lines: &str, expected: &str) {
    assert_x(&function(&format!("{lines} | ret void")), expected);
}

#[test]
fn sums_and_products_of_recurrences() {
    in_loop("", "%y = shl i32 %i, 2 | %x = sub i32 %y, %n", "{((4 * %a) + (-1 * %n)),+,4}<%loop>");
    in_loop("", "%k = sub i32 %i, %a | %x = mul i32 %k, %k", "{0,+,1,+,2}<%loop>");
    in_loop(
        "",
        "%x = phi i32 [0, %entry], [%y, %loop] | %y = add i32 %x, %i",
        "{0,+,%a,+,1}<%loop>",
    );
    in_loop("", "%x = phi i32 [1, %entry], [%y, %loop] | %y = mul i32 %x, 3", "");
    in_loop(
        "",
        "%x = phi i32 [0, %entry], [%y, %loop] | %v = load i32, ptr %p | %y = add i32 %x, %v",
        "",
    );
    in_loop("", "%x = phi i32 [undef, %entry], [%y, %loop] | %y = add i32 %x, 1", "");
}

#[test]
fn a_phi_that_follows_another() {
    in_loop(
        "",
        "%x = phi i32 [%n, %entry], [%y, %loop] | %k = sub i32 %next, %a | %y = add i32 %k, %n",
        "{%n,+,1}<%loop>",
    );
    in_loop("", "%x = phi i32 [%a, %entry], [%i, %loop]", "");
}

#[test]
fn a_narrow_counter_in_a_wide_phi() {
    let masked = |start| {
        format!(
            "%x = phi i32 [{start}, %entry], [%z, %loop] | %y = add i32 %x, 1 | %z = and i32 %y, 255"
        )
    };
    in_loop("", &masked(7), "(zext i8 {7,+,1}<%loop> to i32)");
    in_loop("", &masked(256), "");
}

#[test]
fn pointers() {
    in_loop(
        "",
        "%x = phi ptr [%p, %entry], [%y, %loop] | %y = getelementptr i64, ptr %x, i64 -1",
        "{%p,+,-8}<%loop>",
    );
    straight("%x = getelementptr {i8, i32}, ptr %p, i64 %w, i32 1", "(4 + (8 * %w) + %p)");
    straight(
        "%x = getelementptr i32, ptr getelementptr (i32, ptr @g, i64 2), i64 %w",
        "(8 + (4 * %w) + @g)",
    );
    straight("%x = ptrtoint ptr %p to i64", "(ptrtoint ptr %p to i64)");
}

#[test]
fn an_extension_moves_in_by_the_matching_flag() {
    in_loop("nsw", "%x = sext i32 %i to i64", "{(sext i32 %a to i64),+,1}<%loop>");
    in_loop("nuw", "%x = sext i32 %i to i64", "(sext i32 {%a,+,1}<%loop> to i64)");
    in_loop("nuw", "%x = zext i32 %i to i64", "{(zext i32 %a to i64),+,1}<%loop>");
    in_loop("nsw", "%x = zext i32 %i to i64", "(zext i32 {%a,+,1}<%loop> to i64)");
    in_loop("nsw", "%x = zext nneg i32 %i to i64", "{(sext i32 %a to i64),+,1}<%loop>");
}

#[test]
fn a_flag_does_not_pass_to_an_equal_value() {
    let both = "%y = add nsw i32 %a, 1 | %z = sext i32 %y to i64 | %v = add i32 %a, 1 | %x = sext i32 %v to i64";
    straight(both, "(sext i32 (1 + %a) to i64)");
}

#[test]
fn an_extension_moves_in_by_the_trip_count() {
    let until = |end| {
        let lines = format!("%x = sext i32 %i to i64 | %more = icmp ne i32 %i, {end}");
        looped("", &format!("{} | {lines}", counter("0", "add i32 %i, 1")))
    };
    assert_x(&until("2147483647"), "{0,+,1}<nuw><nsw><%loop>");
    assert_x(&until("-2147483648"), "(sext i32 {0,+,1}<nuw><%loop> to i64)");
}

#[test]
fn a_wrap_flag_needs_poison_to_be_undefined_behaviour() {
    let flags = |tested: &str| {
        let body = format!(
            "{} | %v = load i32, ptr %p | %more = icmp ne i32 {tested}, %v",
            counter("%a", "add nsw i32 %i, 2")
        );
        field(&looped("", &body), "scev", "%i", "scev")
    };
    assert_eq!(flags("%next"), "{%a,+,2}<nsw><%loop>");
    assert_eq!(flags("%n"), "{%a,+,2}<%loop>");
}

#[test]
fn a_checked_addition_does_not_wrap() {
    let checked = |on_overflow: &str| {
        function(&format!(
            "br label %loop | loop: | %i = phi i32 [%a, %entry], [%next, %latch] | %x = sext i32 %i to i64 \
             | %both = call {{i32, i1}} @llvm.sadd.with.overflow.i32(i32 %i, i32 %n) \
             | %next = extractvalue {{i32, i1}} %both, 0 | %over = extractvalue {{i32, i1}} %both, 1 \
             | br i1 %over, label {on_overflow}, label %latch | other: | br label %latch \
             | latch: | br label %loop | exit: | ret void"
        ))
    };
    assert_x(&checked("%exit"), "{(sext i32 %a to i64),+,(sext i32 %n to i64)}<%loop>");
    assert_x(&checked("%other"), "(sext i32 {%a,+,%n}<%loop> to i64)");
}

#[test]
fn shifts_masks_and_disjoint_bits() {
    straight("%x = lshr i32 %a, 3", "(%a /u 8)");
    straight("%x = lshr i32 %a, 32", "");
    straight("%y = shl i32 %a, 24 | %x = ashr i32 %y, 24", "(sext i8 (trunc i32 %a to i8) to i32)");
    straight("%y = shl i32 %a, 23 | %x = ashr i32 %y, 24", "");
    straight("%x = and i32 %a, -8", "(8 * (%a /u 8))");
    straight("%x = and i32 %a, 5", "");
    straight("%x = xor i32 %a, -1", "(-1 + (-1 * %a))");
    straight("%x = or disjoint i32 %a, %n", "(%a + %n)");
    straight("%y = shl i32 %a, 2 | %x = or i32 %y, 3", "(3 + (4 * %a))");
    straight("%y = shl i32 %a, 2 | %x = or i32 %y, 4", "");
}

#[test]
fn minima_and_maxima() {
    straight("%c = icmp slt i32 %a, %n | %x = select i1 %c, i32 %n, i32 %a", "(%a smax %n)");
    straight("%c = icmp slt i32 %a, %n | %x = select i1 %c, i32 %m, i32 %a", "");
    straight("%c = icmp ugt i32 %a, 4 | %x = select i1 %c, i32 %a, i32 5", "(5 umax %a)");
    straight("%c = icmp ugt i32 %a, 4 | %x = select i1 %c, i32 %a, i32 6", "");
    straight("%c = icmp eq i32 %a, 0 | %x = select i1 %c, i32 1, i32 %a", "(1 umax %a)");
    straight("%x = call i32 @llvm.smax.i32(i32 %a, i32 0)", "(0 smax %a)");
    straight("%x = call i32 @llvm.usub.sat.i32(i32 %a, i32 %n)", "(%a + (-1 * (%a umin %n)))");
    straight(
        "%c = icmp ult i32 %a, %n | br i1 %c, label %yes, label %join | yes: | br label %join \
         | join: | %x = phi i32 [%a, %yes], [%n, %entry]",
        "(%a umin %n)",
    );
}

#[test]
fn a_quotient_is_exact_only_without_overflow() {
    straight("%y = mul nsw i32 %a, %n | %x = sdiv i32 %y, %n", "%a");
    straight("%y = mul nuw i32 %a, %n | %x = sdiv i32 %y, %n", "");
    straight("%y = mul nuw i32 %a, 12 | %x = udiv i32 %y, 4", "(3 * %a)");
    straight("%y = mul i32 %a, 12 | %x = udiv i32 %y, 4", "((12 * %a) /u 4)");
    straight("%y = mul nsw i32 %a, 6 | %x = srem i32 %y, 3", "0");
    straight("%y = mul nsw i32 %a, 6 | %x = srem i32 %y, 4", "");
    straight("%y = mul nuw i32 %a, 6 | %z = add nuw i32 %y, 2 | %x = urem i32 %z, 3", "2");
    straight("%y = mul nsw i32 %a, 6 | %z = add nsw i32 %y, 2 | %x = srem i32 %z, 3", "");
}

#[test]
fn a_loop_with_several_entries_and_latches() {
    let twice = |second_start: &str, second_step: &str| {
        function(&format!(
            "%c = load volatile i1, ptr %q | br i1 %c, label %loop, label %side | side: | br label %loop | loop: \
             | %x = phi i32 [0, %entry], [{second_start}, %side], [%y, %loop], [%z, %again] \
             | %y = add i32 %x, 2 | %d = load volatile i1, ptr %q | br i1 %d, label %loop, label %again \
             | again: | %z = add i32 {second_step}, %x | br label %loop"
        ))
    };
    assert_x(&twice("0", "2"), "{0,+,2}<%loop>");
    assert_x(&twice("1", "2"), "");
    assert_x(&twice("0", "3"), "");
}

#[test]
fn an_irreducible_cycle_is_left_alone() {
    let text = function(
        "%c = load i1, ptr %q | br i1 %c, label %one, label %two \
         | one: | %x = phi i32 [0, %entry], [%z, %two] | br label %two \
         | two: | %y = phi i32 [0, %entry], [%x, %one] | %z = add i32 %y, 1 | br label %one",
    );
    assert_x(&text, "");
}

#[test]
fn an_outer_phi_sees_through_an_inner_loop() {
    let nest = |more: &str| {
        function(&format!(
            "br label %outer | outer: | %x = phi i32 [0, %entry], [%y, %done] | br label %inner | inner: \
             | %s = phi i32 [%x, %outer], [%y, %inner] | %j = phi i32 [0, %outer], [%next, %inner] \
             | %y = add i32 %s, 2 | %next = add i32 %j, 1 | %more = {more} \
             | br i1 %more, label %inner, label %done | done: | br label %outer"
        ))
    };
    assert_x(&nest("icmp ne i32 %next, %n"), "{0,+,(2 * %n)}<%outer>");
    assert_x(&nest("load volatile i1, ptr %q"), "");
}

/// `%late` is a negative number from its second iteration on, although its start is poison.
#[test]
fn a_start_that_may_be_poison_says_nothing_of_later_iterations() {
    let before = "%b = and i32 %a, 2147483647 | %s = add nsw i32 %b, 9 | %t = add i32 %b, 10 \
                  | %go = icmp slt i32 %t, -9";
    let body = format!(
        "%late = phi i32 [%s, %entry], [%i, %loop] | {} | %x = sdiv i32 %late, 3 \
         | %k = sub i32 %i, %t | %more = icmp ne i32 %k, 4",
        counter("%t", "add i32 %i, 1")
    );
    assert_x(&looped(before, &body), "");
}

#[test]
fn only_an_integral_pointer_of_one_width_is_a_number() {
    let body = "%i = phi i64 [0, %entry], [%next, %loop] | %next = add i64 %i, 1 \
        | %g = getelementptr i8, ptr %p, i64 %i | %b = ptrtoint ptr %g to i64 \
        | %x = sub i64 %b, %start | %more = load volatile i1, ptr %q";
    let text =
        looped("%start = ptrtoint ptr %p to i64", body).replace("ptr %", "ptr addrspace(1) %");
    let under = |layout| format!("target datalayout = \"{layout}\"\n{text}");
    assert_x(&under("ni:2"), "{0,+,1}<%loop>");
    for layout in ["ni:1", "p1:64:64:64:32"] {
        assert_x(&under(layout), "((-1 * %start) + %b)");
    }
}
