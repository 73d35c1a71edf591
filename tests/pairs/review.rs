//! The hovers of a pair: what the proof needs, and what the target could gain.

use expect_test::expect;

use crate::function;
use crate::support::LLVM;

/// The sentences on the pair in the hover on the first `needle`.
fn review(parameters: &str, source: &str, target: &str, needle: &str) -> String {
    let text = function(&format!("i8 @src({parameters})"), source)
        + &function(&format!("i8 @tgt({parameters})"), target)
        + "declare void @llvm.assume(i1)\n";
    let hover = LLVM.hover(&text.replacen(needle, &format!("$0{needle}"), 1));
    let starts = ["The proof ", "The target ", "It is not known ", "`@tgt` "];
    let sentences = hover.lines().filter(|line| starts.iter().any(|it| line.starts_with(it)));
    sentences.flat_map(|line| [line, "\n"]).collect()
}

/// Without the inputs, which are the engine's choice.
fn shortened(review: &str) -> String {
    review.lines().flat_map(|line| [line.split(" for `").next().unwrap(), "\n"]).collect()
}

const HALVED: &str = "%d = mul nuw nsw i8 %x, 2; %r = lshr i8 %d, 1; ret i8 %r";

#[test]
fn a_flag_is_needed_only_if_the_pair_is_refuted_without_it() {
    let source = "%d = mul nuw nsw i8 %x, 2; %r = ashr i8 %d, 1; ret i8 %r";
    expect![[r#"
        The proof needs `nsw` on `%d`: without it, the target returns another value
        The proof also holds without `nuw` on `%d`.
    "#]]
    .assert_eq(&shortened(&review("i8 noundef %x", source, "ret i8 %x", "mul")));
    assert_eq!(review("i8 noundef %x", source, "ret i8 %x", "ashr"), "");
}

#[test]
fn what_both_sides_promise_is_taken_from_both() {
    let assumed =
        |result| format!("%c = icmp ult i8 %x, 16; call void @llvm.assume(i1 %c); {result}");
    let masked = |mask| assumed(format!("%r = and i8 %x, {mask}; ret i8 %r"));
    let hover = |mask| review("i8 noundef %x", &masked(mask), &assumed("ret i8 %x".into()), "call");
    expect![[r#"
        The proof needs the assumption of `%c`: without it on both sides, the target returns another value
    "#]]
    .assert_eq(&shortened(&hover(15)));
    assert_eq!(hover(-1), "The proof also holds without the assumption of `%c`.\n");
}

#[test]
fn the_attributes_of_a_parameter_are_assumptions_too() {
    let (source, target) = ("%r = shl i8 %x, 1; ret i8 %r", "%r = add i8 %x, %x; ret i8 %r");
    let on = |parameter| {
        shortened(&review("i8 noundef %x, i8 range(i8 0, 9) %y", source, target, parameter))
    };
    assert!(on("%x").starts_with("The proof needs `noundef` on `%x`: without it on both sides"));
    assert_eq!(on("%y"), "The proof also holds without `range(i8 0, 9)` on `%y`.\n");
}

#[test]
fn a_target_could_gain_the_flags_that_the_source_implies() {
    let target = "%s = add i8 %x, %x; ret i8 %s";
    let gained = |source| review("i8 noundef %x", source, target, "add");
    assert_eq!(
        gained("%r = mul nsw i8 %x, 2; ret i8 %r"),
        "The target could gain `nsw` on `%s`, and still refine `@src`.\n"
    );
    assert_eq!(gained("%r = mul i8 %x, 2; ret i8 %r"), "");
}

#[test]
fn the_name_of_either_function_tells_all() {
    let target = "%s = add i8 %x, 0; ret i8 %s";
    let whole = review("i8 %x", HALVED, target, "@src");
    assert_eq!(whole, review("i8 %x", HALVED, target, "@tgt"));
    expect![[r#"
        `@tgt` refines `@src`.
        The proof also holds without `nuw` on `%d`, or without `nsw` on `%d`.
        The target could gain `nuw nsw` on `%s`, and still refine `@src`.
    "#]]
    .assert_eq(&review("i8 %x", "%d = add nuw nsw i8 %x, 0; ret i8 %d", target, "@tgt"));
}

#[test]
fn a_pair_that_is_not_proved_has_only_its_verdict() {
    assert_eq!(review("i8 %x", HALVED, "ret i8 0", "mul"), "");
    let refuted = review("i8 %x", HALVED, "ret i8 0", "@tgt");
    assert!(refuted.starts_with("`@tgt` does not refine `@src`: the target returns"), "{refuted}");
    let unknown = review("i8 %x", HALVED, "%r = call i8 asm \"\", \"=r\"(); ret i8 %r", "@tgt");
    assert!(unknown.starts_with("`@tgt` is not known to refine `@src`: "), "{unknown}");
}

#[test]
fn the_manual_shows_what_its_hovers_say() {
    let blocks: Vec<_> =
        include_str!("../../docs/flags.md").split("```").skip(1).step_by(2).collect();
    let [sum, pair, shown] = [0, 1, 2].map(|index| blocks[index].split_once('\n').unwrap().1);
    assert_eq!(crate::holding(&sum.replace("%sum =", "$0%sum =")), "nuw nsw");
    let hover = LLVM.hover(&pair.replace("@src", "$0@src"));
    assert!(shortened(&hover).ends_with(&shortened(shown)), "{hover}");
}

#[test]
fn a_misspelt_flag_is_named_as_the_cause() {
    let target = |flag| format!("%r = add {flag} i8 %x, %x; ret i8 %r");
    let said =
        |flag| review("i8 noundef %x", "%r = shl nsw i8 %x, 1; ret i8 %r", &target(flag), "@tgt");
    assert!(said("nsww").contains("in `@tgt`, `nsww` is not a known"), "{}", said("nsww"));
    assert!(said("nsw").starts_with("`@tgt` refines `@src`."));
}
