//! One valid module, in which a comment looks like a banner or a separator.

use crate::support::{LLVM, MLIR};

const BANNER: &str = "; *** IR Dump After A on f ***\n";
const MODULE_BANNER: &str = "; *** IR Dump After A on [module] ***\n; ModuleID = 'm'\n";
const COMMENTS: [&str; 3] = [";--- b.ll\n", BANNER, MODULE_BANNER];
const MLIR_BANNER: &str = "// -----// IR Dump After CSE (cse) //----- //\n";

#[test]
fn a_block_address_beyond_the_comment_follows_its_block() {
    let function = "define i1 @f(i8 %x) {
  %1 = icmp ule i8 %x, -1
  br label %2
2:
  ret i1 %1
}
";
    let address = "@a = global ptr blockaddress(@f, %2)\n";
    for comment in COMMENTS {
        let fixed = LLVM.fix(&[address, comment, function].concat());
        assert!(fixed.contains("\n1:") && fixed.contains("blockaddress(@f, %1)"), "{fixed}");
        // Two dumps of one function are no one module.
        let log = [address, &function.replace("-1", "7"), comment, function];
        assert!(LLVM.fix(&log.concat()).contains("blockaddress(@f, %2)"));
    }
    let cut =
        [function, "@a = global [1 x ptr] [\n", BANNER, "ptr blockaddress(@f, %2)]\n"].concat();
    let fixed = LLVM.fix(&cut);
    assert!(fixed.contains("\n1:") && fixed.contains("blockaddress(@f, %1)"), "{fixed}");
}

#[test]
fn a_banner_inside_an_initializer_is_a_comment() {
    let start = "@a = global [2 x i8] [i8 1,\n";
    assert_eq!(LLVM.findings(&[start, BANNER, "i8 2]\n"].concat()), "");
    // A dump that is cut short does not swallow the next.
    let next = "define i1 @f(i8 %x) {\n  %c = icmp ule i8 %x, -1\n  ret i1 %c\n}\n";
    assert_eq!(LLVM.codes(&[start, BANNER, next].concat()), ["syntax", "compare-always-true"]);
}

#[test]
fn a_use_order_beyond_the_comment_goes_with_a_use() {
    let code = "@g = global i8 0
define i1 @f(ptr %p) {
  store ptr @g, ptr %p
  %v = load i8, ptr @g
  %c = icmp ule i8 %v, -1
  ret i1 %c
}
";
    for comment in COMMENTS {
        let fixed = LLVM.fix(&[code, comment, "uselistorder ptr @g, { 1, 0 }\n"].concat());
        assert!(!fixed.contains("load") && !fixed.contains("uselistorder"), "{fixed}");
    }
}

#[test]
fn nothing_rests_on_what_may_stand_beyond_the_comment() {
    let is_null =
        "define i1 @f() #0 {\n  %p = alloca i8\n  %c = icmp eq ptr %p, null\n  ret i1 %c\n}\n";
    let size = "@s = global i64 ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i64)\n";
    let allows_null = "attributes #0 = { null_pointer_is_valid }\n";
    let with_group = format!("{is_null}attributes #0 = {{ nounwind }}\n");
    let halves = [
        (is_null, allows_null),
        (&with_group, allows_null),
        (allows_null, is_null),
        ("target datalayout = \"p:32:32\"\n", size),
        (size, "target datalayout = \"p:32:32\"\n"),
        ("@p = global ptr @s\n", "@s = global i8 0\n"),
    ];
    for (before, after) in halves {
        for comment in COMMENTS {
            assert_eq!(LLVM.findings(&[before, comment, after].concat()), "", "{before}{comment}");
        }
        let twice = "@twice = global i8 0\n";
        let log = [twice, before, MODULE_BANNER, twice, after].concat();
        assert_eq!(LLVM.codes(&log).len(), 1, "{log}");
    }
    let hover =
        |around| LLVM.hover(&[around, MODULE_BANNER, &is_null.replace("%c =", "$0%c =")].concat());
    assert!(!hover(allows_null).contains("%c = false"));
    assert!(hover(is_null).contains("%c = false"));
}

#[test]
fn a_map_in_a_type_stays_while_another_chunk_may_have_to_match_it() {
    let ty = "memref<4xf32, affine_map<(d0) -> (d0 * 2 + d0 mod 1)>>";
    let callee = format!("func.func private @g({ty})\n");
    let caller = |call: &str| format!("func.func @f(%m: {ty}) {{\n  {call}\n  return\n}}\n");
    let call = caller(&format!("func.call @g(%m) : ({ty}) -> ()"));
    let unknown = caller(&format!("\"my.call\"(%m) {{to = @g}} : ({ty}) -> ()"));
    let other_part = "// -----\nfunc.func private @g()\n";
    for text in [
        [&callee, MLIR_BANNER, &call].concat(),
        [&call, MLIR_BANNER, &callee].concat(),
        [&callee, "// -----\n", &unknown].concat(),
        [&callee, MLIR_BANNER, &call, other_part].concat(),
        ["module {\n", &callee, MLIR_BANNER, &call, "}\n"].concat(),
    ] {
        assert_eq!(MLIR.fix(&text), text);
    }
    for text in [
        [&callee, MLIR_BANNER, &caller("")].concat(),
        [&callee, &call, MLIR_BANNER, &callee, &call].concat(),
    ] {
        assert!(!MLIR.fix(&text).contains("mod 1"), "{text}");
    }
}
