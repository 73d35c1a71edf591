//! Addresses, objects and the data layout.

use crate::{decides, result};

const PARAMETERS: &str = "ptr %p, i64 %i, i64 %j";

#[test]
fn addresses_from_one_base_are_ordered_as_their_indices() {
    let body = "%g = icmp slt i64 %i, %j | call void @llvm.assume(i1 %g) | %a = getelementptr inbounds i32, ptr %p, i64 %i
        %b = getelementptr nusw i32, ptr %p, i64 %j | %q = icmp ult ptr %a, %b";
    decides(PARAMETERS, body, true, &[("inbounds", ""), ("nusw", ""), ("icmp ult", "icmp slt")]);
    let body = body.replace("inbounds", "nuw").replace("nusw", "nuw");
    decides(PARAMETERS, &body.replace("slt", "ult"), true, &[("ult i64", "ne i64")]);
}

#[test]
fn without_flags_a_scaled_index_wraps() {
    let body = "%g = icmp ne i64 %i, 0 | call void @llvm.assume(i1 %g) | %a = getelementptr i8, ptr %p, i64 %i
        %q = icmp eq ptr %a, %p";
    decides(PARAMETERS, body, false, &[("i8", "i64")]);
}

#[test]
fn fields_lie_where_the_layout_puts_them() {
    let module = r#"target datalayout = "e-i64:64" | %pair = type { i8, i64 } | define void @f(ptr %p) {
        %a = getelementptr %pair, ptr %p, i32 0, i32 1 | %b = getelementptr i8, ptr %p, i64 8
        %same = icmp eq ptr %a, %b | %c = select i1 %same, ptr %p, ptr null | %q = icmp eq ptr %c, %p | ret void | }"#;
    decides("", module, true, &[("i64:64", "i64:32"), ("{ i8, i64 }", "<{ i8, i64 }>")]);
}

#[test]
fn an_index_is_cut_to_the_index_width() {
    let module = r#"target datalayout = "p:64:64:64:32" | define void @f(ptr %p, i64 %i) {
        %high = shl i64 %i, 32 | %a = getelementptr i8, ptr %p, i64 %high | %q = icmp eq ptr %a, %p | ret void | }"#;
    decides("", module, true, &[(":64:32", ":64:64")]);
}

#[test]
fn a_step_in_bounds_does_not_reach_null() {
    let module =
        "define void @f(ptr nonnull %p, i64 %i) { | %a = getelementptr inbounds i8, ptr %p, i64 %i
        %q = icmp eq ptr %a, null | ret void | }";
    decides(
        "",
        module,
        false,
        &[("nonnull", ""), ("inbounds", "nusw"), (") {", ") null_pointer_is_valid {")],
    );
}

#[test]
fn attributes_rule_out_null() {
    decides(
        "ptr dereferenceable(4) %p",
        "%q = icmp eq ptr %p, null",
        false,
        &[("dereferenceable", "dereferenceable_or_null")],
    );
    decides(
        PARAMETERS,
        "%v = call dereferenceable(4) ptr @g() | %q = icmp eq ptr %v, null",
        false,
        &[("dereferenceable(4)", "noalias")],
    );
    decides(
        PARAMETERS,
        "%v = load ptr, ptr %p, !nonnull !{} | %q = icmp eq ptr %v, null",
        false,
        &[("!nonnull", "!noundef")],
    );
    let other_space = "ptr addrspace(1) dereferenceable(4) %p";
    assert_eq!(result(other_space, "%q = icmp eq ptr addrspace(1) %p, null"), None);
}

#[test]
fn alignment_shows_in_the_address() {
    let body = "%n = ptrtoint ptr %p to i64 | %low = and i64 %n, 7 | %q = icmp eq i64 %low, 0";
    decides("ptr align 8 %p", body, true, &[("align 8", "align 4")]);
    decides("", &format!("%p = alloca i8, align 8 | {body}"), true, &[("align 8", "align 4")]);
}

#[test]
fn an_address_survives_a_round_trip_unless_it_is_not_integral() {
    let module = r#"target datalayout = "ni:2" | define void @f(ptr addrspace(1) %p) { | %n = ptrtoint ptr addrspace(1) %p to i64
        %back = inttoptr i64 %n to ptr addrspace(1) | %q = icmp eq ptr addrspace(1) %back, %p | ret void | }"#;
    decides("", module, true, &[("ni:2", "ni:1")]);
}

#[test]
fn allocas_differ_within_their_bounds() {
    let body = "%a = alloca [4 x i8] | %b = alloca i32 | %in = getelementptr i8, ptr %a, i64 3 | %q = icmp eq ptr %in, %b";
    decides(
        PARAMETERS,
        body,
        false,
        &[
            ("i64 3", "i64 4"),
            ("i64 3", "i64 -4"),
            ("alloca i32", "alloca {}"),
            ("alloca i32", "alloca inalloca i32"),
            ("%in, %b", "%in, %p"),
        ],
    );
}

#[test]
fn an_element_in_bounds_may_be_one_past_the_end() {
    let body =
        "%a = alloca [4 x i8] | %b = alloca i32 | %in = getelementptr inbounds i8, ptr %a, i64 %i
        %other = getelementptr i8, ptr %b, i64 1 | %q = icmp eq ptr %in, %other";
    decides(PARAMETERS, body, false, &[("%in, %other", "%in, %b"), ("inbounds", "nusw")]);
}

#[test]
fn allocas_that_never_live_together_may_share_an_address() {
    let body = "%a = alloca i32 | %b = alloca i32 | call void @llvm.lifetime.start.p0(ptr %a) | call void @use(i1 true)
        call void @llvm.lifetime.start.p0(ptr %b) | %q = icmp eq ptr %a, %b";
    decides("", body, false, &[("@use(i1 true)", "@llvm.lifetime.end.p0(ptr %a)")]);
    let body = "%top = call ptr @llvm.stacksave.p0() | %a = alloca i32 | call void @use(i1 true) | %b = alloca i32
        %q = icmp eq ptr %a, %b";
    decides("", body, false, &[("@use(i1 true)", "@llvm.stackrestore.p0(ptr %top)")]);
}

#[test]
fn an_alloca_is_not_where_an_argument_points() {
    decides(
        "ptr dereferenceable(1) %p",
        "%a = alloca i32 | %q = icmp eq ptr %a, %p",
        false,
        &[("dereferenceable(1)", "nonnull")],
    );
}

fn with_globals(globals: &str, compare: &str) -> String {
    format!("{globals} | define void @f() {{ | %q = icmp eq ptr {compare} | ret void | }}")
}

#[test]
fn globals_differ_unless_they_may_be_merged_or_replaced() {
    let module = with_globals("@a = constant i32 0 | @b = external global i32", "@a, @b");
    let slips = [
        ("= constant", "= unnamed_addr constant"),
        ("= constant", "= weak constant"),
        ("constant i32 0", "external constant i32"),
        ("external global i32", "external global [0 x i32]"),
        ("external", "extern_weak"),
        ("@a, @b", "getelementptr (i8, ptr @a, i64 4), @b"),
    ];
    decides("", &module, false, &slips);
}

#[test]
fn a_global_is_not_null_unless_it_may_be_missing() {
    let module = with_globals("@a = external global i32", "@a, null");
    decides(
        "",
        &module,
        false,
        &[("external", "extern_weak"), ("() {", "() null_pointer_is_valid {")],
    );
}

#[test]
fn an_alias_is_its_aliasee() {
    let module =
        with_globals("@a = global [2 x i32] zeroinitializer | @b = alias i32, ptr @a", "@a, @b");
    decides(
        "",
        &module,
        true,
        &[
            ("= alias", "= weak alias"),
            ("= global", "= weak global"),
            ("= alias", "= unnamed_addr alias"),
        ],
    );
}

#[test]
fn a_declared_global_may_be_larger_than_its_type() {
    let module = "@a = global [4 x i8] zeroinitializer | define void @f(i64 %i) {
        %in = getelementptr inbounds i8, ptr @a, i64 %i | %q = icmp ugt ptr %in, getelementptr (i8, ptr @a, i64 4) | ret void | }";
    decides("", module, false, &[("global [4 x i8] zeroinitializer", "external global [4 x i8]")]);
}

#[test]
fn a_definition_that_another_module_may_replace_may_be_an_alias_there() {
    let module = with_globals("@a = global i32 0 | @b = external global i32", "@a, @b");
    let slips =
        [("= global", "= linkonce_odr global"), ("= global", "= available_externally global")];
    decides("", &module, false, &slips);
}

#[test]
fn semantic_interposition_spares_only_local_definitions() {
    let flag = r#"!llvm.module.flags = !{!0} | !0 = !{i32 1, !"SemanticInterposition", i32 1}"#;
    let globals = format!("@a = dso_local global i32 0 | @b = internal global i32 0 | {flag}");
    let module = with_globals(&globals, "@a, @b");
    decides("", &module, false, &[("dso_local", ""), ("internal", "")]);
    let turned_off = module.replace("dso_local", "").replace("i32 1}", "i32 0}");
    decides("", &turned_off, false, &[("i32 0}", "i32 1}"), ("i32 0}", "i32 1")]);
}

#[test]
fn any_group_of_a_number_may_allow_null_and_so_may_one_that_is_half_typed() {
    let module =
        "define void @f(ptr dereferenceable(4) %p) #0 { | %q = icmp eq ptr %p, null | ret void | }
        attributes #0 = { nounwind } | attributes #0 = { cold } | attributes #0 = { nofree }";
    decides(
        "",
        module,
        false,
        &[("cold", "null_pointer_is_valid"), ("nounwind }", "null_poi"), ("cold }", "null_poi")],
    );
}

#[test]
fn the_last_data_layout_counts() {
    let module = r#"target datalayout = "p:64:64" | target datalayout = "p:32:32" | define void @f(ptr %p) {
        %a = getelementptr i8, ptr %p, i64 4294967296 | %q = icmp eq ptr %a, %p | ret void | }"#;
    assert_eq!(result("", module), Some(true));
    assert_eq!(result("", &module.replace("p:32:32", "p:64:64")), Some(false));
}
