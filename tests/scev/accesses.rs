use crate::{fact, function};

/// `%i` below `%h` around `%j` below `%w`, with `lines` in the middle.
pub fn nest(lines: &str) -> String {
    function(&format!(
        "%r = call i64 @row() | br label %rows \
         | rows: | %i = phi i64 [0, %entry], [%i.next, %row.done] | %go = icmp slt i64 %i, %h \
         | br i1 %go, label %columns, label %exit \
         | columns: | %j = phi i64 [0, %rows], [%j.next, %body] | %more = icmp slt i64 %j, %w \
         | br i1 %more, label %body, label %row.done \
         | body: | {lines} | %j.next = add nsw i64 %j, 1 | br label %columns \
         | row.done: | %i.next = add nsw i64 %i, 1 | br label %rows | exit: | ret void"
    ))
}

/// Of a load at `index` doubles from `%p`, without flags.
fn shape(index: &str) -> String {
    let text = nest(&format!(
        "{index} | %at = getelementptr double, ptr %p, i64 %x | %v = load double, ptr %at"
    ));
    let Some(access) = fact(&text, "access", "") else { return String::new() };
    assert_eq!((&access["base"], &access["element_bytes"]), (&"%p".into(), &8.into()));
    format!("{} of {}", access["subscripts"], access["sizes"])
        .replace('"', "")
        .replace("<nuw>", "")
        .replace("<nsw>", "")
}

#[test]
fn rows_of_a_symbolic_length() {
    assert_eq!(
        shape("%y = mul i64 %i, %w | %x = add i64 %y, %j"),
        "[{0,+,1}<%rows>,{0,+,1}<%columns>] of [%w]"
    );
    assert_eq!(
        shape("%y = mul i64 %j, %h | %x = add i64 %y, %i"),
        "[{0,+,1}<%columns>,{0,+,1}<%rows>] of [%h]"
    );
    assert_eq!(shape("%x = add i64 %i, %j"), "");
}

#[test]
fn offsets_and_factors_go_to_their_subscripts() {
    let index = "%s = shl i64 %i, 1 | %t = add i64 %s, 3 | %y = mul i64 %t, %w | %z = add i64 %y, %j | %x = add i64 %z, -1";
    assert_eq!(shape(index), "[{3,+,2}<%rows>,{-1,+,1}<%columns>] of [%w]");
}

#[test]
fn three_dimensions_need_strides_that_divide() {
    let index = |outer: &str| {
        format!("%s = mul i64 %i, {outer} | %t = mul i64 %j, %w | %x = add i64 %s, %t")
    };
    let product = format!("%u = mul i64 %w, %r | {}", index("%u"));
    assert_eq!(shape(&product), "[{0,+,1}<%rows>,{0,+,1}<%columns>,0] of [%r,%w]");
    assert_eq!(shape(&index("%h")), "");
}

#[test]
fn a_length_that_is_a_sum() {
    let index = "%s = add i64 %w, %h | %y = mul i64 %i, %s | %x = add i64 %y, %j";
    assert_eq!(shape(index), "[{0,+,1}<%rows>,{0,+,1}<%columns>] of [(%w + %h)]");
}

#[test]
fn a_row_that_a_call_gives() {
    assert_eq!(
        shape("%y = mul i64 %r, %w | %x = add i64 %y, %j"),
        "[%r,{0,+,1}<%columns>] of [%w]"
    );
    assert_eq!(shape("%y = mul i64 %h, %w | %x = add i64 %y, %j"), "");
}

#[test]
fn a_constant_length_only_if_the_subscript_stays_in_it() {
    let index = |limit| {
        format!(
            "%c = icmp sle i64 %w, {limit} | call void @llvm.assume(i1 %c) | %y = mul i64 %i, 10 | %x = add i64 %y, %j"
        )
    };
    assert_eq!(shape(&index(10)), "[{0,+,1}<%rows>,{0,+,1}<%columns>] of [10]");
    assert_eq!(shape(&index(11)), "");
}

#[test]
fn an_address_between_elements_has_no_subscripts() {
    let text = nest(
        "%y = mul i64 %i, %w | %at = getelementptr i8, ptr %p, i64 %y | %v = load double, ptr %at",
    );
    assert_eq!(fact(&text, "access", ""), None);
}
