//! The logs of pass pipelines: each dump stands alone, and may leave out its module.

use crate::support::LLVM;

const BANNERS: [&str; 9] = [
    "; *** IR Dump After SROAPass on f ***",
    "; *** IR Dump Before 12-InlinerPass on (f) ***",
    "*** IR Dump At Start ***",
    "*** IR Dump After Combine redundant instructions (instcombine) ***",
    "*** IR Dump After GVNPass on f omitted because no change ***",
    "*** IR Dump After GVNPass on g filtered out ***",
    "*** IR Pass PassManager<Function> on f ignored ***",
    "; *** IR Pass LoopDeletionPass invalidated ***",
    "# *** IR Dump After Machine code sinking (machine-sink) ***:",
];

const FRAGMENT: &str = "; *** IR Dump After SROAPass on f ***\n";
const WHOLE: &str = "; *** IR Dump After SROAPass on f ***\n; ModuleID = 'a.c'\n";

fn below_ten(end: u8) -> String {
    format!(
        "define i1 @f(ptr %p) {{
  %v = load i8, ptr %p, !range !0
  %c = icmp ult i8 %v, 10
  ret i1 %c
}}
!0 = !{{i8 0, i8 {end}}}
"
    )
}

#[test]
fn each_banner_begins_a_dump() {
    for banner in BANNERS {
        let found = LLVM.check(&format!("{}{banner}\n{}", below_ten(99), below_ten(10)));
        assert_eq!(Vec::from_iter(found.iter().map(|it| &it["line"])), [10], "{banner}");
    }
    for comment in ["; CHECK: *** IR Dump After X ***", "; *** IR Pass ideas ***"] {
        let text = format!("!0 = !{{}}\n{comment}\n!0 = !{{}}");
        assert_eq!(LLVM.codes(&text), ["duplicate-name"]);
    }
}

#[test]
fn only_a_whole_module_has_undefined_names() {
    let function = "define void @f(%pair %p) #0 {\n  call void @g(), !dbg !3\n  ret void\n}\n";
    assert_eq!(LLVM.findings(&format!("{FRAGMENT}{function}")), "");
    assert_eq!(LLVM.codes(&format!("{WHOLE}{function}")), ["undefined-name"; 3]);
    let output = format!("{FRAGMENT}{function}; ModuleID = 'a.c'\n{function}");
    assert_eq!(LLVM.codes(&output), ["undefined-name"; 3]);
}

#[test]
fn nothing_rests_on_what_a_fragment_leaves_out() {
    let functions = [
        "define i64 @f() {\n  ret i64 ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i64)\n}",
        "target datalayout = \"e\"
define i1 @f() #0 {\n  %p = alloca i8\n  %c = icmp eq ptr %p, null\n  ret i1 %c\n}",
        "define i1 @f() vscale_range(1,2) #0 {
  %v = call i8 @llvm.vscale.i8()\n  %c = icmp ugt i8 %v, 2\n  ret i1 %c\n}",
    ];
    for function in functions {
        assert_eq!(LLVM.codes(&format!("{WHOLE}{function}")).len(), 1, "{function}");
        assert_eq!(LLVM.findings(&format!("{FRAGMENT}{function}")), "", "{function}");
    }
}

#[test]
fn a_fix_declares_nothing_in_a_fragment() {
    let function = "define i8 @f(i8 noundef %x, i8 noundef %y) {
  %c = icmp ult i8 %x, %y
  %m = select i1 %c, i8 %x, i8 %y
  ret i8 %m
}
";
    let [whole, fragment] = [WHOLE, FRAGMENT].map(|it| LLVM.fix(&format!("{it}{function}")));
    assert!(whole.contains("declare i8 @llvm.umin.i8"), "{whole}");
    assert!(fragment.contains("@llvm.umin.i8") && !fragment.contains("declare"), "{fragment}");
}

#[test]
fn what_is_no_ir_is_skipped() {
    let texts = [
        "\n; Loop:\nloop:  ; preds = %loop\n  %c = icmp ule i8 %i, -1\n  br label %loop\n",
        "# Machine code for function f: IsSSA\nbb.0:\n  %0:gr8 = COPY $dil\n  $al = COPY %0\n",
        "-  %a = add i8 %x, 0\n+  %a = or i8 %x, 0\n",
        " (loop: %4)\n",
        "a.c:1:2: warning: missing terminating \" character\n",
    ];
    let function = below_ten(10);
    for text in texts {
        let log = format!(
            " Running pass 1 A on f\n{FRAGMENT}{function}{FRAGMENT}{text}{FRAGMENT}{text}{function}Running pass: B on f\n"
        );
        assert_eq!(LLVM.codes(&log), ["compare-always-true"; 2], "{log}");
        assert_eq!(LLVM.findings(&log.replace('\n', "\r\n")), LLVM.findings(&log));
    }
    let cut_short = format!("{FRAGMENT}define void @f() {{\n{}\n{function}", BANNERS[2]);
    assert_eq!(LLVM.codes(&cut_short), ["syntax", "compare-always-true"]);
}

#[test]
fn no_block_is_renumbered_while_unread_text_may_name_it() {
    let text = |global: &str| {
        format!(
            "declare void @h()\n{FRAGMENT}nounwind\n  @g = global ptr {global}
define i8 @f(i8 %x) {{\n  %1 = and i8 %x, 3\n  %2 = icmp ult i8 %1, 9
  br i1 %2, label %3, label %4\n3:\n  ret i8 1\n4:\n  ret i8 2\n}}\n"
        )
    };
    let named = text("blockaddress(@f, %3)");
    assert_eq!(LLVM.fix(&named), named);
    assert!(LLVM.fix(&text("null")).contains("br i1 true"));
}

#[test]
fn a_callee_that_a_dump_leaves_out_may_return_twice() {
    let function = "define i1 @f() {\n  %x = alloca i8\n  store i8 0, ptr %x\n  call void @g()
  %v = load i8, ptr %x\n  %c = icmp eq i8 %v, 0\n  store i8 1, ptr %x\n  ret i1 %c\n}\n";
    assert_eq!(LLVM.codes(&format!("{FRAGMENT}{function}")), [""; 0]);
    let whole = format!("{WHOLE}declare void @g()\n{function}");
    assert_eq!(LLVM.codes(&whole), ["compare-always-true"]);
}
