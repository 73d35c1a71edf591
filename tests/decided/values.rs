//! The meaning of instructions, attributes, vectors and `undef`.

use crate::{decides, result};

#[test]
fn range_attributes_and_metadata_bound_a_value() {
    decides(
        "i8 range(i8 -3, 4) %a",
        "%q = icmp slt i8 %a, 4",
        true,
        &[("-3, 4", "-3, 5"), ("slt", "ult")],
    );
    let module = "define void @f(ptr %p) { | %v = load i8, ptr %p, !range !0 | %q = icmp eq i8 %v, 5 | ret void | }
        !0 = !{i8 0, i8 5, i8 6, i8 9}";
    decides("", module, false, &[("i8 6, i8 9", "i8 7, i8 9, i8 5, i8 6"), (", !range !0", "")]);
    let module = "declare range(i8 0, 9) i8 @g() | define void @f() { | %v = call i8 @g() | %q = icmp ult i8 %v, 9 | ret void | }";
    decides("", module, true, &[("0, 9", "0, 10")]);
}

#[test]
fn a_frozen_value_may_break_its_promises() {
    let body = "%v = freeze i8 %a | %q = icmp ult i8 %v, 4";
    decides("i8 noundef range(i8 0, 4) %a", body, true, &[("noundef", "")]);
}

#[test]
fn two_freezes_of_undef_may_differ() {
    let body = "%v = or i8 %a, 1 | %x = freeze i8 %v | %y = freeze i8 %v | %q = icmp eq i8 %x, %y";
    decides("i8 noundef %a", body, true, &[("%a, 1", "%a, undef"), ("noundef", "")]);
}

#[test]
fn undef_is_any_number_at_each_use() {
    let body = "%ok = icmp ne i8 %x, -128 | %less = add nsw i8 %x, -1 | %v = select i1 %ok, i8 %less, i8 poison
        %q = icmp slt i8 %v, %x";
    decides("i8 %x", body, true, &[("poison", "undef")]);
    assert_eq!(result("", "%q = icmp eq i8 undef, undef"), None);
}

#[test]
fn a_checked_sum_that_did_not_overflow_has_grown() {
    let body = "%pair = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 %b) | %sum = extractvalue {i32, i1} %pair, 0
        %over = extractvalue {i32, i1} %pair, 1 | br i1 %over, label %no, label %yes
        yes: | %q = icmp uge i32 %sum, %a | br label %no | no:";
    decides("i32 %a, i32 %b", body, true, &[("uadd", "sadd")]);
}

#[test]
fn a_field_is_what_was_put_there() {
    let body =
        "%one = insertvalue {i8, i8} %s, i8 %a, 0 | %two = insertvalue {i8, i8} %one, i8 %b, 1
        %v = extractvalue {i8, i8} %two, 0 | %q = icmp eq i8 %v, %a";
    decides("{i8, i8} %s, i8 %a, i8 %b", body, true, &[("%b, 1", "%b, 0")]);
}

#[test]
fn intrinsics_have_their_flags() {
    let body = "%v = call i8 @llvm.abs.i8(i8 %a, i1 true) | %q = icmp sge i8 %v, 0";
    decides("i8 %a", body, true, &[("true", "false")]);
    let body = "%v = call i8 @llvm.ctlz.i8(i8 %a, i1 true) | %q = icmp ult i8 %v, 8";
    decides("i8 %a", body, true, &[("true", "false")]);
}

#[test]
fn vscale_keeps_to_its_range() {
    let module = "define void @f() vscale_range(1,16) { | %v = call i32 @llvm.vscale.i32() | %q = icmp ugt i32 %v, 16 | ret void | }";
    decides("", module, false, &[("1,16", "1,32"), ("1,16", "1,0")]);
    let odd = module.replace("ugt i32 %v, 16", "eq i32 %v, 3");
    let recent = odd.replace("@f()", "@f(ptr captures(none) %p)");
    decides("", &recent, false, &[("1,16", "1,12"), ("captures(none)", "nocapture")]);
}

#[test]
fn of_several_vscale_ranges_the_last_counts() {
    let module = "define void @f() vscale_range(1,8) #0 #1 { | %v = call i32 @llvm.vscale.i32() | %q = icmp ugt i32 %v, 2 | ret void | }
        attributes #0 = { vscale_range(1,4) } | attributes #1 = { vscale_range(1,16) } | attributes #1 = { vscale_range(1,2) }";
    decides("", module, false, &[("#0 #1", "#1 #0"), ("#0 #1", ""), ("(1,2) }", "(1,2)")]);
}

#[test]
fn a_load_from_a_constant_table_gives_one_of_its_entries() {
    let module = "@t = constant [3 x i16] [i16 2, i16 9, i16 4] | define void @f(i64 %i) {
        %at = getelementptr inbounds i16, ptr @t, i64 %i | %v = load i16, ptr %at | %q = icmp eq i16 %v, 5 | ret void | }";
    decides(
        "",
        module,
        false,
        &[
            ("i16 4", "i16 5"),
            ("constant", "global"),
            ("constant", "weak constant"),
            ("inbounds i16", "inbounds i8"),
        ],
    );
}

#[test]
fn every_lane_must_agree() {
    let body = "%v = and <2 x i8> %x, <i8 3, i8 7> | %q = icmp ult <2 x i8> %v, <i8 4, i8 8>";
    decides(
        "<2 x i8> %x",
        body,
        true,
        &[("i8 8>", "i8 7>"), ("<i8 4,", "<i8 0,"), ("i8 7>", "i8 undef>")],
    );
    decides("<2 x i8> %x", &body.replace("<i8 3", "<i8 poison"), true, &[]);
}

#[test]
fn a_scalable_splat_is_its_scalar() {
    let body = "%low = and i8 %a, 3 | %one = insertelement <vscale x 2 x i8> poison, i8 %low, i64 0
        %all = shufflevector <vscale x 2 x i8> %one, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
        %q = icmp ult <vscale x 2 x i8> %all, splat (i8 4)";
    decides(
        "i8 %a, <vscale x 2 x i8> %x",
        body,
        true,
        &[("i8 4", "i8 3"), ("poison, i8 %low, i64 0", "%x, i8 %low, i64 1")],
    );
}

#[test]
fn lanes_move_as_they_are_told() {
    let body = "%in = insertelement <2 x i8> %x, i8 %a, i32 1 | %swap = shufflevector <2 x i8> %x, <2 x i8> %in, <2 x i32> <i32 3, i32 0>
        %v = extractelement <2 x i8> %swap, i32 0 | %q = icmp eq i8 %v, %a";
    decides(
        "<2 x i8> %x, i8 %a, i32 %i",
        body,
        true,
        &[("i32 3", "i32 1"), ("%a, i32 1", "%a, i32 %i"), ("%swap, i32 0", "%swap, i32 %i")],
    );
}

#[test]
fn a_bitcast_follows_the_byte_order() {
    let module = r#"target datalayout = "e" | define void @f(i16 %a) { | %lanes = bitcast i16 %a to <2 x i8>
        %first = extractelement <2 x i8> %lanes, i32 0 | %low = trunc i16 %a to i8 | %q = icmp eq i8 %first, %low | ret void | }"#;
    decides("", module, true, &[("\"e\"", "\"E\"")]);
    let module = r#"target datalayout = "E" | define void @f(<2 x i8> %x) { | %lanes = insertelement <2 x i8> %x, i8 0, i32 0
        %whole = bitcast <2 x i8> %lanes to i16 | %q = icmp ult i16 %whole, 256 | ret void | }"#;
    decides("", module, true, &[("\"E\"", "\"e\"")]);
}

#[test]
fn a_compare_that_is_always_poison_has_no_result() {
    assert_eq!(result("i8 %a", "%v = shl i8 %a, 8 | %q = icmp eq i8 %v, 1"), None);
}

#[test]
fn a_load_reads_what_was_just_stored() {
    let body =
        "store i8 %a, ptr %p | %n = add i8 %a, 1 | %v = load i8, ptr %p | %q = icmp eq i8 %v, %n";
    let slips = [
        ("load", "load volatile"),
        ("store i8 %a", "store i4 0"),
        ("%v = ", "store i8 0, ptr %r | %v = "),
        ("store i8 %a, ptr %p", "store i8 %a, ptr %r"),
    ];
    decides("i8 %a, ptr %p, ptr %r", body, false, &slips);
}
