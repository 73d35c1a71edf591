//! Any dialect is read, and broken text costs only its own item.

use expect_test::expect;

use crate::{MLIR, findings};

#[test]
fn unknown_dialects_are_no_error() {
    findings(
        r#"
!t = !my.type<"a{", (x) -> y, é>
module @m attributes {my.flag} {
  my.unit @u(in %a : i32, out b : i32) attributes {k = [1, 2]} {
    %r:2 = my.pair %a : i32 -> !t{%a}
    my.loop (%i, %j) in (%r#0, %r#1)
        keyword(%a < %i) {
      my.use %i, %j
    }
    %c-1_i64 = arith.constant -1 : i64
  }
  "my.op"() ({ ^bb0(%z: index): "my.end"(%z)[^bb0] : (index) -> () }) : () -> ()
}
{-#
  dialect_resources: { my: { blob: "0x00" } }
#-}
"#,
        expect![""],
    );
}

#[test]
fn half_typed_text_says_what_was_expected() {
    findings(
        r#"
func.func @a(%x: i32) {
  %0 = arith.addi %x,
  %1 =
  %2 = arith.addi %x %x : i32
  "my.op"(%x)
  affine.for %i = 0 to
  return
}
#m = affine_map<(d0) -> (d0 + )>
#n =
func.func @b() {
  "my.op() : () -> ()
}
"#,
        expect![[r#"
            2:21 syntax: expected another operand or type after `,`
            3:6 syntax: expected an operation after `=`
            4:22 syntax: expected `,` and another operand, found `%x`
            5:13 syntax: expected `:` and the operation's type after `)`
            6:21 syntax: expected a number or an operand after `to`
            9:31 syntax: expected a name, a number or `(`, found `)`
            10:4 syntax: expected a value after `=`
            12:3 syntax: expected `"` to end this string
              line 11: `@b` is not analysed while it has this error
        "#]],
    );
}

#[test]
fn a_missing_brace_costs_only_its_function() {
    findings(
        r"
func.func @a() {
  affine.for %i = 0 to 4 {
  return
}
func.func @b(%n: index) {
  %0 = affine.apply affine_map<(d0) -> (d0 + d0 - d0)>(%n)
  return
}
",
        expect![[r#"
            1:16 syntax: expected `}` to close this `{`
              line 1: `@a` is not analysed while it has this error
            6:41 map-simplifies: this simplifies to `d0`
        "#]],
    );
}

#[test]
fn each_chunk_has_its_own_aliases() {
    findings(
        r#"
#m = affine_map<(d0) -> (d0)>
// -----
#m = affine_map<(d0) -> (d0)>
// -----
"my.op"() {m = #m} : () -> ()
"#,
        expect![[r#"
            5:16 undefined-name: `#m` is not defined
        "#]],
    );
}

#[test]
fn deep_nesting_is_a_limit() {
    assert_eq!(MLIR.codes(&"my.op {".repeat(5000)), ["limit"]);
    assert_eq!(MLIR.codes(&format!("{}{}", "my.op {\n".repeat(200), "}\n".repeat(200))), [""; 0]);
}

#[test]
fn line_ends_do_not_matter() {
    let text = "// a\nfunc.func @f(%n: index) {\n\t%a = affine.apply affine_map<(d) -> (d * 1)>(%n) // b\n\treturn\n}";
    for end in ["\r\n", "\r"] {
        let other = format!("\u{feff}{}", text.replace('\n', end));
        assert_eq!(MLIR.findings(&other), MLIR.findings(text));
        assert_eq!(MLIR.fix(&other), other.replace("d * 1", "d"));
    }
}
