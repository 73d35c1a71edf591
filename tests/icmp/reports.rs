//! Which simpler forms become diagnostics.

use expect_test::expect;

use super::support::LLVM;
use super::{fixed, function};

#[test]
fn a_finding_gives_the_form_and_its_facts() {
    let body = "%t = trunc i32 %w to i8; %r = icmp ugt i8 %t, 3";
    expect![[r#"
        3:8 compare-simplifies: `%r` simplifies to `%w >u 3`
          line 1: `%w in [0, 199]`, by its `range` attribute
    "#]]
    .assert_eq(&LLVM.findings(&function("i32 range(i32 0, 200) %w", body)));
}

#[test]
fn nothing_is_said_of_a_compare_that_another_fix_removes() {
    let body = "%a = xor i8 %x, 1; %b = icmp eq i8 %a, 5; %c = icmp eq i8 %x, 5; %r = or i1 %b, %c";
    expect![[r#"
        5:8 compare-simplifies: `%r` simplifies to `%x - 4 <u 2`
    "#]]
    .assert_eq(&LLVM.findings(&function("i8 %x", body)));
}

#[test]
fn an_unused_compare_has_its_finding() {
    let text = function("i8 %x, i1 %r", "%a = xor i8 %x, 1; %c = icmp eq i8 %a, 5");
    assert_eq!(LLVM.codes(&text), ["compare-simplifies"]);
}

#[test]
fn a_slight_gain_is_fixed_without_a_diagnostic() {
    for body in [
        "%a = add i8 %x, 1; store i8 %a, ptr %p; %r = icmp eq i8 %a, 100",
        "%a = and i8 %x, 1; %r = icmp ne i8 %a, 0",
    ] {
        assert_eq!(LLVM.findings(&function("i8 %x, ptr %p", body)), "");
        assert_ne!(fixed("i8 %x, ptr %p", body), body);
    }
}

#[test]
fn no_compare_of_pointers_is_written_where_its_meaning_depends_on_the_version() {
    let body = "%a = ptrtoint ptr %p to i64; %b = ptrtoint ptr %q to i64; %r = icmp eq i64 %a, %b";
    let codes = |layout: &str| {
        let text =
            format!("target datalayout = \"{layout}\"\n{}", function("ptr %p, ptr %q", body));
        LLVM.codes(&text)
    };
    assert_eq!(codes("p:64:64:64:64"), ["compare-simplifies"]);
    assert!(codes("p:64:64:64:32").is_empty());
}

#[test]
fn a_long_chain_of_logic_ends_as_one_compare() {
    let links = (0..60)
        .map(|n| format!("%c{n} = icmp ne i32 %x, {}; %a{} = and i1 %a{n}, %c{n}", n + 1, n + 1));
    let links = links.collect::<Vec<_>>().join("; ");
    let body = format!("%a0 = icmp ne i32 %x, 0; {links}; %r = xor i1 %a60, true");
    expect!["%r = icmp ult i32 %x, 61"].assert_eq(&fixed("i32 %x", &body));
}
