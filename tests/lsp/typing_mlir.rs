//! Completion, signature help and the repair of a misspelled word in MLIR.

use expect_test::expect;
use serde_json::Value;

use crate::client::Client;
use crate::document::{ask_at_cursor, labels_of, list};

/// Asks at the `$0` of a line in the middle of a function.
fn ask(client: &mut Client, method: &str, line: &str) -> Value {
    let text = format!(
        "#map = affine_map<(d0) -> (d0)>\n!pair = tuple<i8, i8>\nfunc.func private @g(%first: i8, %second: f32)
func.func @f(%x: i8, %n: index, %b: i1, %v: f32, %A: memref<4xf32>) -> f32 {{
  %wide = arith.extui %x : i8 to i32\n  {line}\n  %late = arith.constant 1 : i8\n  cf.br ^end
^end:\n  return %v : f32\n}}\n"
    );
    ask_at_cursor(client, method, "a.mlir", &text)
}

fn labels(client: &mut Client, line: &str) -> Vec<String> {
    labels_of(&ask(client, "completion", line))
}

#[test]
fn only_what_fits_the_place_is_offered() {
    let lines = [
        "%r = arith.addi $0",
        "%r = arith.addi %x, %$0",
        "%r = arith.addi %w$0, %wide : i32",
        "%r = arith.addf %$0",
        "%r = arith.addi %x, %x $0",
        "%r = arith.addi %x, %x overflow<$0",
        "%r = arith.addi %x, %x : $0",
        "%r = arith.cmpi s$0",
        "%r = arith.extsi %x : i8 $0",
        "%r = memref.load $0",
        "%r = memref.load %A[$0",
        "%r = affine.load %A[%n + %$0] : memref<4xf32>",
        "memref.store %$0, %A[%n] : memref<4xf32>",
        "%r = affine.apply $0",
        "scf.for %i = %n $0",
        "scf.for %i = %n to %$0",
        "scf.if $0",
        "cf.br $0",
        "cf.cond_br %b, ^$0",
        "func.call @$0",
        "func.call @g($0",
        "call @g(%x, %$0) : (i8, f32) -> ()",
        "return %$0",
        "%r = my.own %$0",
        "%r = arith.addi %x, %x : i8 // see %$0",
    ];
    let mut client = Client::new();
    let shown = lines.map(|line| format!("{line} => [{}]\n", labels(&mut client, line).join(" ")));
    expect![[r#"
        %r = arith.addi $0 => [%x %n %b %wide]
        %r = arith.addi %x, %$0 => [%x]
        %r = arith.addi %w$0, %wide : i32 => [%wide]
        %r = arith.addf %$0 => [%v]
        %r = arith.addi %x, %x $0 => [overflow]
        %r = arith.addi %x, %x overflow<$0 => [nsw nuw none]
        %r = arith.addi %x, %x : $0 => [!pair index i1 i8 i16 i32 i64 f32 f16 f64 bf16 memref tensor vector complex memref<4xf32>]
        %r = arith.cmpi s$0 => [eq ne slt sle sgt sge ult ule ugt uge]
        %r = arith.extsi %x : i8 $0 => [to]
        %r = memref.load $0 => [%A]
        %r = memref.load %A[$0 => [%n]
        %r = affine.load %A[%n + %$0] : memref<4xf32> => [%n]
        memref.store %$0, %A[%n] : memref<4xf32> => [%v]
        %r = affine.apply $0 => [#map]
        scf.for %i = %n $0 => [to]
        scf.for %i = %n to %$0 => [%n]
        scf.if $0 => [%b]
        cf.br $0 => [^end]
        cf.cond_br %b, ^$0 => [^end]
        func.call @$0 => [@g @f]
        func.call @g($0 => [%x]
        call @g(%x, %$0) : (i8, f32) -> () => [%v]
        return %$0 => [%v]
        %r = my.own %$0 => [%x %n %b %v %A %wide %r %late]
        %r = arith.addi %x, %x : i8 // see %$0 => []
    "#]].assert_eq(&shown.concat());
}

#[test]
fn operations_come_with_a_line_of_documentation() {
    let mut client = Client::new();
    let found = ask(&mut client, "completion", "%r = memref.lo$0");
    let load = list(&found["items"]).iter().find(|item| item["label"] == "memref.load").unwrap();
    assert_eq!(load["documentation"], "Reads one element of a buffer.");
    let offers =
        |client: &mut Client, line, name: &str| labels(client, line).contains(&name.into());
    assert!(!offers(&mut client, "%r = $0", "memref.store"));
    assert!(!offers(&mut client, "%r = $0", "%x"));
    assert!(offers(&mut client, "$0", "memref.store"));
    assert!(offers(&mut client, "scf.if %b { mem$0 }", "memref.store"));
}

#[test]
fn signature_help_marks_the_argument_at_the_cursor() {
    let mut client = Client::new();
    for (line, active) in [("call @g($0", 0), ("func.call @g(%x, $0) : (i8, f32) -> ()", 1)] {
        let help = ask(&mut client, "signatureHelp", line);
        assert_eq!(help["signatures"][0]["label"], "@g(%first: i8, %second: f32)");
        assert_eq!(help["activeParameter"], active);
    }
    for line in ["call @g(%x, %v) : (i8, $0f32) -> ()", "call @g(%x, // $0", "call @none($0"] {
        assert_eq!(ask(&mut client, "signatureHelp", line), Value::Null);
    }
}
