//! Attributes and metadata: those that are modelled, and all others.

use crate::{expect, expect_unknown, function, pair};

fn with_headers(source: &str, target: &str, body: &str) -> String {
    function(source, "@src", body) + &function(target, "@tgt", body)
}

#[test]
fn a_modelled_promise_may_go_but_not_come() {
    let plain = "i8 @f(i8 %x, ptr %p)";
    for promising in [
        "noundef i8 @f(i8 %x, ptr %p)",
        "range(i8 0, 9) i8 @f(i8 %x, ptr %p)",
        "i8 @f(i8 noundef %x, ptr %p)",
        "i8 @f(i8 %x, ptr dereferenceable(4) %p)",
    ] {
        expect("proved", &with_headers(promising, plain, "ret i8 %x"));
        expect("refuted", &with_headers(plain, promising, "ret i8 %x"));
    }
}

#[test]
fn any_other_word_of_the_target_must_be_in_the_source() {
    let plain = "void @f(ptr %p)";
    for (word, header) in [
        ("noalias", "void @f(ptr noalias %p)"),
        ("speculatable", "void @f(ptr %p) #0"),
        ("coldcc", "coldcc void @f(ptr %p)"),
        ("newly_invented", "void @f(ptr newly_invented %p)"),
    ] {
        let text = |source, target| {
            with_headers(source, target, "ret void") + "attributes #0 = { speculatable }\n"
        };
        expect_unknown(word, &text(plain, header));
        expect("proved", &text(header, header));
    }
    expect_unknown("coldcc", &with_headers("coldcc void @f(ptr %p)", plain, "ret void"));
}

#[test]
fn a_word_of_the_source_that_is_not_modelled_forbids_a_counterexample() {
    let source = "store i8 1, ptr %p; store i8 2, ptr %q; %r = load i8, ptr %p; ret i8 %r";
    let target = "store i8 1, ptr %p; store i8 2, ptr %q; ret i8 1";
    expect("refuted", &pair("i8 @f(ptr %p, ptr %q)", source, target));
    expect("unknown", &pair("i8 @f(ptr noalias %p, ptr %q)", source, target));
}

#[test]
fn an_attribute_that_both_sides_have_may_forbid_a_new_load() {
    let text = |header| pair(header, "ret void", "%v = load i8, ptr %p; ret void");
    expect("proved", &text("void @f(ptr dereferenceable(1) %p)"));
    expect("refuted", &text("void @f(ptr dereferenceable(1) %p) memory(none)"));
    expect_unknown("attribute", &text("void @f(ptr dereferenceable(1) %p) speculatable"));
}

#[test]
fn metadata_is_compared_by_what_it_holds() {
    let load = |node| format!("%v = load i8, ptr %p, !tbaa !{node}; ret i8 %v");
    let nodes = "!0 = !{!\"char\"}\n!1 = !{!\"char\"}\n!2 = !{!\"int\"}\n";
    expect("proved", &(pair("i8 @f(ptr %p)", &load(0), &load(1)) + nodes));
    expect_unknown("!tbaa", &(pair("i8 @f(ptr %p)", &load(0), &load(2)) + nodes));
}

#[test]
fn the_words_of_a_call_count() {
    let text = |call: &str| {
        pair("void @f(i8 %x)", "call void @use(i8 %x); ret void", &format!("{call}; ret void"))
            + "declare void @use(i8)\n"
    };
    expect("proved", &text("tail call void @use(i8 %x)"));
    expect("refuted", &text("call void @use(i8 noundef %x)"));
    expect_unknown("nounwind", &text("call void @use(i8 %x) nounwind"));
    expect_unknown("bundle", &text("call void @use(i8 %x) [\"deopt\"()]"));
}

#[test]
fn a_value_in_place_of_poison_may_break_an_attribute_that_both_sides_have() {
    for loose in ["poison", "undef"] {
        let store =
            |value| format!("%a = ptrtoint ptr %p to i64; store i64 {value}, ptr %q; ret void");
        let text = |header| pair(header, &store(loose), &store("%a"));
        expect_unknown("attribute", &text("void @f(ptr captures(none) noundef %p, ptr %q)"));
        expect("proved", &text("void @f(ptr noundef %p, ptr %q)"));
    }
}

#[test]
fn a_call_may_gain_nounwind_in_a_function_that_has_it() {
    let [source, target] = ["call void @g(); ret void", "call void @g() nounwind; ret void"];
    expect("proved", &(pair("void @f() nounwind", source, target) + "declare void @g()\n"));
    expect_unknown("nounwind", &(pair("void @f()", source, target) + "declare void @g()\n"));
}

#[test]
fn a_target_without_calls_may_gain_what_its_opcodes_show() {
    let gains = |words: &str, body| {
        with_headers("void @f(ptr %p)", &format!("void @f(ptr %p) {words}"), body)
    };
    let (load, store) = ("%v = load i8, ptr %p; ret void", "store i8 0, ptr %p; ret void");
    expect("proved", &gains("nounwind willreturn nofree memory(read)", load));
    expect("refuted", &gains("memory(none)", load));
    expect("refuted", &gains("memory(read)", store));
    expect_unknown("memory", &gains("memory(read, errnomem: none)", load));
    expect_unknown("willreturn", &gains("willreturn", "br label %loop; loop: br label %loop"));
    expect_unknown("nounwind", &gains("nounwind", "call void %p(); ret void"));
    expect("refuted", &gains("noreturn", "ret void"));
}

#[test]
fn a_returned_argument_may_come_back_as_poison() {
    let text = |ty: &str, promise: &str| {
        let body = |result| format!("%r = call {promise} {ty} @same({ty} %x); ret {ty} {result}");
        pair(&format!("{ty} @f({ty} noundef %x)"), &body("%x"), &body("%r"))
            + &format!("declare {ty} @same({ty} returned)\n")
    };
    expect("proved", &text("i32", ""));
    expect("unknown", &text("float", "nofpclass(nan)"));
}

#[test]
fn a_run_does_not_change_what_a_tag_calls_constant() {
    let text = |flag: u32| {
        let first = "%a = load i8, ptr %p, !tbaa !0; store i8 1, ptr %q";
        let source = format!("{first}; %b = load i8, ptr %p, !tbaa !0; ret i8 %b");
        pair("i8 @f(ptr %p, ptr %q)", &source, &format!("{first}; ret i8 %a"))
            + &format!(
                "!0 = !{{!1, !1, i64 0, i64 {flag}}}\n!1 = !{{!\"char\", !2}}\n!2 = !{{!\"root\"}}\n"
            )
    };
    expect("refuted", &text(0));
    expect("unknown", &text(1));
}

#[test]
fn a_speculatable_callee_keeps_the_promises_of_its_header() {
    let text = |attribute: &str| {
        pair("void @f()", "ret void", "%r = call i8 @pure(); ret void")
            + &format!(
                "declare noundef range(i8 0, 2) i8 @pure() memory(none) nounwind willreturn {attribute}\n"
            )
    };
    expect("refuted", &text(""));
    expect("unknown", &text("speculatable"));
}
