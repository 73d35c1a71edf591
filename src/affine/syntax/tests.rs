use expect_test::expect;

use super::*;
use crate::report::{Code, Finding};
use crate::text::limits::NESTING;

fn read(text: &str, notation: Notation) -> Result<Parsed, Finding> {
    parse(text, (0..text.len()).into(), notation)
}

fn reprinted(text: &str, notation: Notation) -> String {
    let parsed = read(text, notation).unwrap();
    let results: Vec<String> =
        parsed.results.iter().map(|part| parsed.show(text, &part.expr)).collect();
    results.join(", ")
}

#[test]
fn operators_bind_as_in_mlir() {
    let text = "(a, mod) -> (-a floordiv 2, -(a floordiv 2), a-mod*0x10, a mod 3 * 2, a - (mod - 1), mod mod 2)";
    expect![
        "(-a) floordiv 2, -(a floordiv 2), a - mod * 16, (a mod 3) * 2, a - (mod - 1), mod mod 2"
    ]
    .assert_eq(&reprinted(text, Notation::Map));
}

#[test]
fn subscripts_are_over_values() {
    let text = "%i-1 + symbol(%n) floordiv 2, // why\r %r#1 * %n, %c-1_i64, %0-1";
    expect!["%i-1 + symbol(%n) floordiv 2, %r#1 * symbol(%n), %c-1_i64, %0 - 1"]
        .assert_eq(&reprinted(text, Notation::Subscripts));
    assert!(read("", Notation::Subscripts).unwrap().results.is_empty());
}

#[test]
fn every_part_has_its_span() {
    let text = "(i) -> (((i + 1) * 2))";
    let parsed = read(text, Notation::Map).unwrap();
    let parts: Vec<&str> = parsed.parts.iter().map(|part| &text[part.span]).collect();
    assert_eq!(parts, ["i", "1", "i + 1", "2", "(i + 1) * 2"]);
    assert_eq!(&text[parsed.results[0].span], "((i + 1) * 2)");
}

#[test]
fn errors_say_what_was_expected() {
    let error = |(text, notation): (&str, Notation)| {
        let error = read(text, notation).unwrap_err();
        format!("{} at `{}`: {}\n", error.code.name(), &text[error.span], error.message)
    };
    let texts = [
        ("(i) -> (i +)", Notation::Map),
        ("(i) -> (i", Notation::Map),
        ("(i) (i)", Notation::Map),
        ("(i) -> (i / 2)", Notation::Map),
        ("(i) -> (é)", Notation::Map),
        ("(i) -> (j)", Notation::Map),
        ("(i, i) -> (i)", Notation::Map),
        ("(i, j) -> (1 + i * j)", Notation::Map),
        ("(i)[n] -> (n mod i)", Notation::Map),
        ("(i) -> (9223372036854775808)", Notation::Map),
        ("(i) : (i > 0)", Notation::Set),
        ("%i * %n", Notation::Subscripts),
        ("i + 1", Notation::Subscripts),
    ];
    expect![[r#"
        syntax at `)`: expected a name, a number or `(`, found `)`
        syntax at ``: expected `,` or `)`
        syntax at `(`: expected `->`, found `(`
        syntax at `/`: expected `floordiv` or `ceildiv`, found `/`
        syntax at `é`: expected a name, a number or `(`, found `é`
        undefined-name at `j`: `j` is not declared as a dimension or a symbol
        duplicate-name at `i`: `i` is declared twice
        non-affine at `i * j`: not affine: one side of `*` must hold only symbols and constants
        non-affine at `n mod i`: not affine: a divisor must hold only symbols and constants
        syntax at `9223372036854775808`: expected a number below 2^63, found `9223372036854775808`
        syntax at `>`: expected `>=`, `<=` or `==`, found `>`
        non-affine at `%i * %n`: not affine: one side of `*` must hold only symbols and constants
        syntax at `i`: expected a value, a number or `(`, found `i`
    "#]]
    .assert_eq(&texts.map(error).concat());
}

#[test]
fn a_product_with_a_dimension_that_cancels_is_affine() {
    assert!(read("(i, j) -> ((i - i) * j)", Notation::Map).is_ok());
}

#[test]
fn nesting_has_a_limit() {
    let deep = NESTING as usize + 1;
    for text in ["(".repeat(deep), "-".repeat(deep), format!("x{}", " mod 3".repeat(deep))] {
        assert_eq!(read(&text, Notation::Bare).unwrap_err().code, Code::Limit);
    }
    assert!(read(&format!("x{}", " mod 3".repeat(deep - 1)), Notation::Bare).is_ok());
}
