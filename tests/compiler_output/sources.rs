//! Places in the source and variables of the source, in hovers and in findings.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{LLVM, MLIR, run};
use crate::{first_parts, hover_at};

const MODULE: &str = r#"define i1 @_Z3runi(i32 %x, i64 %len) !dbg !4 {
  %slot = alloca i32
    #dbg_declare(ptr %slot, !11, !DIExpression(), !7)
    #dbg_value(i32 %x, !10, !DIExpression(), !7)
    #dbg_value(i64 %len, !11, !DIExpression(DW_OP_LLVM_fragment, 64, 64), !7)
  %low = and i32 %x, 7
    #dbg_value(i32 %low, !10, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !7)
    #dbg_value(i32 poison, !10, !DIExpression(), !7)
  %small = icmp ult i32 %low, 8, !dbg !6
  %large = icmp ugt i32 %low, 9
  call void @llvm.dbg.value(metadata i1 %large, metadata !10, metadata !DIExpression())
  ret i1 %small, !dbg !7
}
!1 = !DIFile(filename: "walk.c", directory: "/my src")
!2 = !DIFile(filename: "/include/pick.h", directory: "/my src")
!4 = distinct !DISubprogram(name: "run", scope: !1, file: !1, line: 20)
!5 = distinct !DISubprogram(name: "pick", scope: !2, file: !2, line: 3)
!6 = !DILocation(line: 5, column: 9, scope: !5, inlinedAt: !7)
!7 = distinct !DILocation(line: 22, column: 3, scope: !4)
!10 = !DILocalVariable(name: "n", arg: 1, scope: !4, file: !1, line: 20, type: !12)
!11 = !DILocalVariable(name: "text", scope: !4, file: !1, line: 21, type: !13)
!12 = !DIBasicType(name: "int", size: 32)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !12)
!15 = !DIDerivedType(tag: DW_TAG_member, name: "flag", baseType: !12, size: 2, offset: 35)
!16 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16)
!17 = !DISubroutineType(types: !18)
!18 = !{null, !13, null}
"#;

const KERNEL: &str = r#"#a = loc("k.py":3:8)
module {
  func.func @f(%x: i32 loc("x"(#a))) -> i1 {
    %c = arith.cmpi eq, %x, %x : i32 loc(#call)
    %d = arith.cmpi ne, %x, %x : i32
    %e = arith.addi %x, %x : i32 loc(fused<"cse">[#a, unknown, "a\22b.py":7 , "k.py":1:2 to 4:5])
    %f = arith.addi %x, %x : i32 loc(unknown)
    %g = arith.addi %x, %x : i32 loc(#circle)
    return %c : i1 loc(callsite(unknown at #a))
  } loc("k.py":2:1)
} loc("k.py":1:1)
#inner = loc("sum"("lib.py":10:4))
#call = loc(callsite(#inner at callsite("lib.py":20:2 at #a)))
#circle = loc(fused[#circle, #circle])
"#;

fn printed_findings(format: &str, language: &str, text: &str) -> String {
    String::from_utf8(run(&["check", "--format", format, "--language", language, "-"], text).stdout)
        .unwrap()
}

#[test]
fn a_value_is_named_as_in_the_source() {
    let last =
        |at| hover_at(LLVM, MODULE, at).trim_end().rsplit("\n\n").next().unwrap().to_owned() + "\n";
    expect![[r#"
        In the source it is `n`.
        In the source it is bits 64 to 127 of `text`.
        In the source it is the address of `text`.
        It comes from `/include/pick.h:5:9 in pick`, inlined at `walk.c:22:3 in run`.
        In the source it is `n`.
    "#]]
    .assert_eq(&["%x,", "%len)", "%slot =", "%small =", "%large ="].map(last).concat());
    // The variable is one more than this value.
    assert!(!hover_at(LLVM, MODULE, "%low =").contains("source"));
}

#[test]
fn records_variables_and_types_are_decoded() {
    let records = ["#dbg_declare", "#dbg_value", "DW_OP_LLVM", "DW_OP_plus", "i32 poison"];
    let nodes = ["!10,", "name: \"text", "!13 =", "!15 =", "!16 =", "!17 ="];
    expect![[r#"
        `ptr %slot` points to `text`.
        From here on, `i32 %x` is the value of `n`.
        From here on, `i64 %len` is the value of bits 64 to 127 of `text`.
        From here on, `%low + 1` is the value of `n`.
        From here on, a debugger has no value for `n`.
        parameter n: int at walk.c:20
        variable text: int const* at walk.c:21
        type int const*  ; 8 bytes
        field flag: int  ; bits 35 to 36
        !16 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16)
        type void (int const*, ...)
    "#]]
    .assert_eq(&first_parts(LLVM, MODULE, &[&records[..], &nodes].concat()));
}

#[test]
fn an_mlir_location_is_followed_through_aliases() {
    let places = [
        "loc(#call",
        "#call)",
        "#call =",
        "\"x\"",
        "\"cse",
        "unknown)",
        "callsite(unk",
        "\"k.py\":1:1",
    ];
    expect![[r#"
        lib.py:10:4 in sum
            inlined at lib.py:20:2
            inlined at k.py:3:8
        lib.py:10:4 in sum
            inlined at lib.py:20:2
            inlined at k.py:3:8
        lib.py:10:4 in sum
            inlined at lib.py:20:2
            inlined at k.py:3:8
        k.py:3:8 in x
        k.py:3:8
            fused with a"b.py:7
            fused with k.py:1:2
        This location names no place in the source.
        k.py:3:8
        k.py:1:1
    "#]]
    .assert_eq(&first_parts(MLIR, KERNEL, &places));
    assert!(!hover_at(MLIR, KERNEL, "#circle)").contains(".py"));
    assert!(!hover_at(MLIR, KERNEL, "ne, %x").contains(".py"));
    let twice = format!("{KERNEL}#inner = loc(\"other.py\":1:1)\n");
    assert!(!hover_at(MLIR, &twice, "loc(#call").contains("lib.py"));
}

#[test]
fn a_finding_names_its_function_and_its_source() {
    let found = LLVM.check(MODULE);
    assert_eq!(Vec::from_iter(found.iter().map(|it| &it["function"])), ["@_Z3runi"; 2]);
    let own = json!({"file": "/include/pick.h", "directory": "/my src", "line": 5, "column": 9, "name": "pick"});
    let call =
        json!({"file": "walk.c", "directory": "/my src", "line": 22, "column": 3, "name": "run"});
    assert_eq!(found[0]["source"], json!([own, call]));
    assert_eq!(found[1].get("source"), None);
    expect![[r#"
        warning[compare-always-true]: `%small` is always true
         --> -:9:12
          |
        9 |   %small = icmp ult i32 %low, 8, !dbg !6
          |            ^^^^^^^^^^^^^^^^^^^^
          |
          = function: run(int)
          = source: /include/pick.h:5:9 in pick
                    inlined at walk.c:22:3 in run
          = note: `%low in [0, 7]` (line 6)
          = fix: Replace `%small` by `true`"#]]
    .assert_eq(printed_findings("text", "llvm", MODULE).split("\n\n").next().unwrap());
    let outside = LLVM.check("@g = global ptr @missing");
    assert_eq!(outside[0].get("function"), None);
}

#[test]
fn an_mlir_finding_has_the_location_of_its_own_operation() {
    let found = MLIR.check(KERNEL);
    assert_eq!(Vec::from_iter(found.iter().map(|it| &it["function"])), ["@f"; 2]);
    let lines = found[0]["source"].as_array().unwrap().iter().map(|it| &it["line"]);
    assert_eq!(Vec::from_iter(lines), [10, 20, 3]);
    assert_eq!(found[1].get("source"), None);
}

#[test]
fn sarif_has_a_logical_location_and_related_places() {
    let sarif: Value = serde_json::from_str(&printed_findings("sarif", "llvm", MODULE)).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    let function = json!({"name": "run(int)", "decoratedName": "@_Z3runi", "kind": "function"});
    assert_eq!(result["locations"][0]["logicalLocations"], json!([function]));
    let related = result["relatedLocations"].as_array().unwrap();
    assert!(related.iter().enumerate().all(|(id, it)| it["id"] == id));
    let [.., own, call] = &related[..] else { panic!("{result}") };
    assert_eq!(own["message"]["text"], "compiled from /include/pick.h:5:9 in pick");
    assert_eq!(call["physicalLocation"]["artifactLocation"]["uri"], "file:///my%20src/walk.c");
    assert_eq!(call["physicalLocation"]["region"]["startLine"], 22);
}

#[test]
fn an_expression_of_a_record_is_a_formula() {
    let said = |record: &str| {
        let text = MODULE.replacen("  %slot = ", &format!("    {record}\n  %slot = "), 1);
        first_parts(LLVM, &text, &[record])
    };
    let value = |operand, operations| {
        said(&format!("#dbg_value({operand}, !10, !DIExpression({operations}), !7)"))
    };
    let list = "!DIArgList(i32 %x, i64 %len)";
    let sentences = [
        value(
            list,
            "DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_constu, 4, DW_OP_mul, DW_OP_minus, DW_OP_stack_value",
        ),
        value("ptr %slot", "DW_OP_plus_uconst, 8, DW_OP_deref, DW_OP_LLVM_fragment, 0, 8"),
        value("ptr %slot", "DW_OP_plus_uconst, 8"),
        value("i32 %x", "DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value"),
        value("ptr poison", "DW_OP_deref"),
        said("#dbg_assign(i1 poison, !11, !DIExpression(), !7, ptr %slot, !DIExpression(), !7)"),
    ];
    expect![[r#"
        From here on, `%x - (%len * 4)` is the value of `n`.
        From here on, `*(%slot + 8)` is the value of bits 0 to 7 of `n`.
        `#dbg_value` tells a debugger a variable's new value. It makes no code, and is no use of the value.
        `#dbg_value` tells a debugger a variable's new value. It makes no code, and is no use of the value.
        From here on, a debugger has no value for `n`.
        `ptr %slot` points to `text`.
    "#]].assert_eq(&sentences.concat());
}

#[test]
fn a_value_in_a_record_before_the_first_instruction_has_its_hover() {
    let first = "    #dbg_value(i32 $0%x, !10, !DIExpression(), !7)\n  %slot = ";
    assert!(LLVM.hover(&MODULE.replacen("  %slot = ", first, 1)).contains("it is `n`"));
}

#[test]
fn files_units_and_namespaces_are_decoded() {
    let nodes = r#"!20 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "cc 9")
!21 = !DINamespace(name: "core", scope: null)
!22 = !DINamespace(name: "fmt", scope: !21)
!23 = !DIEnumerator(name: "Red", value: -2)
!24 = !DISubrange(count: 5)
!25 = !DITemplateTypeParameter(name: "T", type: !12)
!26 = distinct !DIGlobalVariable(scope: null, file: !1, line: 6, type: !12)
!27 = distinct !DISubprogram(name: "fold<core::slice::iter::Iter<f32>, core::slice::iter::Iter<f32>>", file: !1)
!28 = !DILocation(line: 2, scope: !27)
"#;
    let places = ["!1 =", "!20 =", "!22 =", "!23 =", "!24 =", "!25 =", "!26 =", "!28 ="];
    expect![[r#"
        file /my src/walk.c
        unit walk.c, compiled by cc 9
        namespace core::fmt
        enumerator Red = -2
        dimension of 5 elements
        type parameter T: int
        variable without a name: int at walk.c:6
        walk.c:2 in fold<...>
    "#]]
    .assert_eq(&first_parts(LLVM, &[MODULE, nodes].concat(), &places));
}

#[test]
fn a_chain_skips_no_call() {
    let inlined = |outer: &str| {
        let text = MODULE.replace("column: 3, scope: !4)", "column: 3, scope: !4, inlinedAt: !8)")
            + &format!("!8 = !DILocation(line: 30, scope: !4{outer})\n")
            + "!9 = !DILocation(line: 40, scope: !4)\n";
        hover_at(LLVM, &text, "%small =").lines().last().unwrap().to_owned() + "\n"
    };
    let kernel = |location: &str| {
        let text = format!("#a = loc(callsite(\"a.py\":1:1 at {location}))\n");
        first_parts(MLIR, &text, &["callsite"])
    };
    let shown = [
        inlined(""),
        inlined(", inlinedAt: !9"),
        kernel("callsite(\"helper\" at \"c.py\":3:3)"),
        kernel("callsite(unknown at \"c.py\":3:3)"),
        kernel("unknown"),
    ];
    expect![[r#"
        It comes from `/include/pick.h:5:9 in pick`, inlined at `walk.c:22:3 in run`, and that at `walk.c:30 in run`.
        It comes from `/include/pick.h:5:9 in pick`, inlined at `walk.c:22:3 in run`, and through 1 more call at `walk.c:40 in run`.
        a.py:1:1
            inlined at <unknown> in helper
            inlined at c.py:3:3
        a.py:1:1
            inlined at <unknown>
            inlined at c.py:3:3
        a.py:1:1
    "#]].assert_eq(&shown.concat());
}
