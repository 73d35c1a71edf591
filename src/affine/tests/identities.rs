use super::*;
use crate::affine::propose::Identity::{self, *};
use crate::report::Code;

#[track_caller]
fn fires(before: &str, after: &str, identity: Identity) {
    let simpler = simplify(&expr(before), Budget::default()).expect("it simplifies");
    assert_eq!(format!("{:?}", simpler.expr()), after);
    let used: Vec<Identity> = simpler.identities().collect();
    assert!(used.contains(&identity), "{used:?}");
    assert!(!simpler.is_quiet());
}

#[track_caller]
fn stays(text: &str) {
    assert_eq!(simplify(&expr(text), Budget::default()), None);
}

#[test]
fn constants_fold_and_terms_combine() {
    fires("d1 + 0 + d0 * 1", "d1 + d0", Arithmetic);
    fires("d0 * 2 * 3", "d0 * 6", Arithmetic);
    fires("d0 + d1 - d0 + -7 floordiv 2 + -7 mod 2 + 7 ceildiv 2", "d1 + 1", Arithmetic);
    fires(
        "(d0 ceildiv 16 + s0 + d0 ceildiv 16) * s0",
        "((d0 ceildiv 16) * 2 + s0) * s0",
        Arithmetic,
    );
    stays("d0 + d1 - d2");
}

#[test]
fn multiples_leave_a_division() {
    fires("(d0 * 12 + d1 * 6 + 5) floordiv 6", "d0 * 2 + d1", Multiples);
    fires("(d0 * 8 + d1) mod 4", "d1 mod 4", MultiplesInRemainder);
    fires("(d0 mod 12) mod 4", "d0 mod 4", MultiplesInRemainder);
    fires("(d0 * 3 + 7) floordiv 2 - (d0 * 3 + 1) floordiv 2", "3", Multiples);
    fires("((d0 mod 32) * 2 - d0) floordiv 2", "d0 mod 32 + (-d0) floordiv 2", Multiples);
    stays("(d0 * 4 + d1) mod 8");
    fires("((d0 mod 5) mod 4) mod 2", "(d0 mod 5) mod 2", MultiplesInRemainder);
    fires("(((d0 mod 4) * 2) mod 6) floordiv 2", "(d0 mod 4) mod 3", CommonFactor);
    stays("(d0 mod 12) mod 5");
}

#[test]
fn a_common_factor_cancels() {
    fires("(d0 * 4 + 3) floordiv 8", "d0 floordiv 2", CommonFactor);
    fires("((d0 * s0) mod (s0 * s1)) floordiv s0", "d0 mod s1", Multiples);
    fires("(d0 * s0) floordiv (s0 * 4) + d1 mod s0", "d0 floordiv 4 + d1 mod s0", CommonFactor);
    stays("(d0 * 3) floordiv 8");
    // Both factors may be negative.
    stays("(d0 * s0) floordiv (s0 * s1)");
}

#[test]
fn nested_quotients_merge() {
    fires("(d0 floordiv 4) floordiv 8", "d0 floordiv 32", Nested);
    fires("(d0 ceildiv 4) ceildiv 8", "d0 ceildiv 32", Nested);
    fires("((d0 * s0) ceildiv 3) ceildiv s0", "d0 ceildiv 3", Nested);
    stays("((d0 floordiv 4) * 3) floordiv 8");
}

#[test]
fn remainders_and_digits_go_back_together() {
    fires("d0 * 6 - (d0 floordiv 5) * 30", "(d0 mod 5) * 6", Remainder);
    fires("(d0 floordiv s0) * s0 + d0 mod s0", "d0", Remainder);
    fires("(d0 floordiv 48) * 48 + ((d0 mod 48) floordiv 16) * 16 + d0 mod 16", "d0", Remainder);
    stays("d0 - (d0 floordiv 5) * 4");
    stays("d0 + ((d0 floordiv s0) * s0 - 1)");
    stays("(d0 mod 8) * 16");
}

#[test]
fn rounding_up_is_a_ceiling() {
    fires("(d0 + 7) floordiv 8", "d0 ceildiv 8", Ceiling);
    fires("d0 floordiv 2 + d0 ceildiv 2", "d0", Ceiling);
    stays("(d0 + 6) floordiv 8");
    stays("d0 floordiv 3 + d0 ceildiv 3");
}

#[test]
fn the_range_of_a_remainder_counts() {
    fires("(d0 mod 4) floordiv 5", "0", InRange);
    fires("(d0 * 4 + d1 mod 4) floordiv 8", "d0 floordiv 2", SmallPart);
    stays("(d0 mod 7) floordiv 5");
    stays("(d0 * 4 + d1 mod 5) floordiv 8");
}

#[test]
fn only_exact_multiples_of_a_symbol_divide() {
    fires("(d0 * s0 + d1) floordiv s0", "d0 + d1 floordiv s0", Multiples);
    fires("(d0 - d0 mod s0) floordiv s0", "d0 floordiv s0", Multiples);
    fires("((s0 floordiv 2) * s0) floordiv s0", "s0 floordiv 2", Multiples);
    fires("(d0 * s0 * s1) floordiv (s0 * s1)", "d0", Multiples);
    fires("(s0 + 3) mod (s0 + 3)", "0", MultiplesInRemainder);
    stays("((s0 ceildiv 2) * 3) ceildiv s0");
}

#[test]
fn a_result_names_the_divisors_that_it_takes_as_positive() {
    let assumed = |text| simplify_text(text, Budget::default()).unwrap().assumptions;
    assert_eq!(assumed("(i * n) floordiv n")[0].to_string(), "`n > 0`");
    assert_eq!(assumed("i floordiv n + 0"), []);
    assert_eq!(assumed("(i * (n mod 4 + 1)) floordiv (n mod 4 + 1)"), []);
}

#[test]
fn factoring_is_quiet() {
    for text in ["d0 * 4 + d1 * 4", "d0 * s0 + d1 * s0", "(d0 + 1) * 4 + 2 * d1 * -1 * 1"] {
        let simpler = simplify(&expr(text), Budget::default()).unwrap();
        assert_eq!(simpler.is_quiet(), !text.ends_with("* 1"), "{text}");
    }
    // This one is harder to read, so it must not be applied unseen.
    fires("(d0 mod 4) * 16 + d0 floordiv 4", "d0 * 16 - (d0 floordiv 4) * 63", Remainder);
    stays("d0 * 4 + d0 floordiv 128");
    stays("3 + d1 + 2 * d0");
}

#[test]
fn names_and_order_are_the_users() {
    assert_eq!(
        simplest("(i, j)[n] -> (n + (j * 4 + i) floordiv 4, i)"),
        "(i, j)[n] -> (n + j + i floordiv 4, i)"
    );
    assert_eq!(simplest("affine_map<(x) -> (1 + x + 0)>"), "affine_map<(x) -> (1 + x)>");
    assert_eq!(simplest("10 - x - 3"), "7 - x");
}

#[test]
fn no_result_has_a_literal_past_64_bits() {
    stays("(d0 + 9223372036854775807) + 1");
    stays("(d0 * 4611686018427387904) * 4");
    stays("(d0 - 9223372036854775807) - 1");
    assert_eq!(simplest("((d0 * 4611686018427387904) * 4) mod 3"), "d0 mod 3");
}

#[test]
fn a_divisor_that_is_never_positive_stays_and_warns() {
    for text in
        ["d0 ceildiv -1", "(d0 * 8) mod (s0 - s0)", "0 mod (s0 mod 4 - 3)", "0 mod -(s0 * s0)"]
    {
        let result = simplify_text(text, Budget::default()).unwrap();
        assert_eq!(result.text, text);
        assert_eq!(
            result.warnings.iter().map(|w| w.code).collect::<Vec<_>>(),
            [Code::DivisorNotPositive]
        );
    }
    assert_eq!(simplify_text("d0 mod (s0 mod 4 - 2)", Budget::default()).unwrap().warnings, []);
    stays("0 mod s0 + 0 mod -s0");
}

#[test]
fn sets_lose_what_they_do_not_need() {
    let set = |text: &str| simplest(&format!("(i)[n] : ({text})")).replace("(i)[n] : ", "");
    assert_eq!(set("i >= 3, i >= 0, i <= n"), "(i >= 3, i <= n)");
    assert_eq!(set("i floordiv 4 >= 2"), "(i - 8 >= 0)");
    assert_eq!(set("i * 4 - n * 4 + 3 >= 0"), "(i - n >= 0)");
    assert_eq!(set("i * 2 - n * 4 == 1"), "(1 == 0)");
    assert_eq!(set("i mod 4 >= 0"), "(0 == 0)");
    assert_eq!(set("i floordiv 4 == 2"), "(i floordiv 4 == 2)");
    assert_eq!(set("n >= 1, i mod n == 0"), "(n >= 1, i mod n == 0)");
}

#[test]
fn a_long_sum_is_no_nesting() {
    let terms: Vec<String> = (0..100_000).map(|index| format!("x{}", index % 2)).collect();
    assert_eq!(simplest(&terms.join(" + ")), "(x0 + x1) * 50000");
}

#[test]
fn inner_quotients_do_not_hide_an_outer_factor() {
    let inner = "(((d0 + d1 * 3) ceildiv 7) * 12) floordiv 64";
    let simpler = |text: String| simplify(&expr(&text), Budget::default());
    let cancelled = simpler(format!("(({inner}) * s0 floordiv 12) floordiv s0")).unwrap();
    assert_eq!(format!("{:?}", cancelled.expr()), "(d0 + d1 * 3 + 6) floordiv 448");
    assert_eq!(cancelled.proof().assumptions(), [expr("s0")]);
    let other = simpler(format!("(({inner}) * s1 floordiv 12) floordiv s0"));
    assert!(other.is_none_or(|it| it.expr().mentions(Var::Symbol(0))));
}
