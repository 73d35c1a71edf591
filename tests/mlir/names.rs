//! Names that are undefined or defined twice.

use expect_test::expect;

use crate::findings;

#[test]
fn undefined_names() {
    findings(
        r#"
func.func @f(%a: !missing) {
  scf.execute_region {
    %inner = arith.constant 1 : i32
    scf.yield
  }
  "my.use"(%inner) {m = #gone} : (i32) -> ()
  func.call @nobody() : () -> ()
  cf.br ^nowhere
}
"#,
        expect![[r#"
            1:18 undefined-name: `!missing` is not defined
            6:12 undefined-name: `%inner` is not defined
            6:25 undefined-name: `#gone` is not defined
            7:13 undefined-name: `@nobody` is not defined
            8:9 undefined-name: `^nowhere` is not defined
        "#]],
    );
}

#[test]
fn duplicate_names() {
    findings(
        r#"
func.func @f(%a: i32) {
  %a = arith.constant 1 : i32
  cf.br ^next
^next:
  return
^next:
  return
}
func.func private @"f"()
!t = i32
!t = i64
"#,
        expect![[r#"
            2:3 duplicate-name: `%a` is already defined
              line 1: `%a` is first defined here
              line 1: `@f` is not analysed while it has this error
            6:1 duplicate-name: `^next` is already defined
              line 4: `^next` is first defined here
              line 1: `@f` is not analysed while it has this error
            9:19 duplicate-name: `@f` is already defined
              line 1: `@f` is first defined here
            11:1 duplicate-name: `!t` is already defined
              line 10: `!t` is first defined here
        "#]],
    );
}

#[test]
fn scopes_and_unknown_grammar_raise_nothing() {
    findings(
        r#"
%top = "my.get"() : () -> i32
"my.use"(%top) : (i32) -> ()
func.func @f(%a: i32) {
  my.bind %b to %a {
    %a = arith.addi %b, %b : i32
  }
  cf.br ^second
^first:
  "my.use"(%later) : (i32) -> ()
  return
^second:
  %later = arith.constant 1 : i32
  cf.br ^first
}
module {
  func.func private @f()
}
"#,
        expect![""],
    );
}

#[test]
fn a_global_is_defined_after_its_visibility() {
    let text = "memref.global \"private\" constant @g : memref<1xi8> = dense<0>
        func.func @f() {\n%0 = memref.get_global @g : memref<1xi8>\nreturn\n}";
    assert_eq!(crate::MLIR.codes(text), [""; 0]);
    assert_eq!(crate::MLIR.codes(&text.replacen("@g", "@h", 1)), ["undefined-name"]);
}
