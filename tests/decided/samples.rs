//! Sample runs spare the prover the compares that vary, and must never spare it one that is decided.

use crate::support::run;

/// What `--log debug` says of the one function in `text`.
fn varying(text: &str) -> String {
    let log = run(&["--log", "debug", "facts", "--language", "llvm", "-"], text).stderr;
    let log = String::from_utf8(log).unwrap();
    let rest = log.split_once("both results of ").unwrap_or_else(|| panic!("{log}")).1;
    rest.lines().next().unwrap().to_owned()
}

#[test]
fn runs_get_past_magic_numbers_a_switch_and_a_counted_loop() {
    let text = "\
define i1 @f(ptr %p, i32 %n) {
entry:
  %magic = load i32, ptr %p
  %known = icmp eq i32 %magic, 1297040453
  br i1 %known, label %choose, label %out
choose:
  switch i32 %n, label %out [ i32 70000, label %loop ]
loop:
  %i = phi i32 [ 0, %choose ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 200
  br i1 %again, label %loop, label %last
last:
  %v = load volatile i32, ptr %p
  %deep = icmp eq i32 %v, %magic
  ret i1 %deep
out:
  ret i1 false
}
";
    assert_eq!(varying(text), "3 of 3 compares");
}

#[test]
fn runs_keep_the_rules_that_decide_a_compare() {
    let decided = [
        "%c = icmp ult i32 %x, 9\n  %a = icmp ult i32 %x, 5\n  call void @llvm.assume(i1 %a)",
        "store i8 0, ptr %p\n  %c = icmp eq ptr %p, null",
        "%v = load i32, ptr %p, !range !0\n  %c = icmp ult i32 %v, 3",
        "store i32 %x, ptr %p\n  %v = load i32, ptr %p\n  %c = icmp eq i32 %v, %x",
        "%s = add nuw i32 %x, 1\n  %c = icmp eq i32 %s, 0",
        "%q = udiv i32 7, %x\n  %c = icmp eq i32 %x, 0",
        "%o = alloca i8\n  %c = icmp eq ptr %o, null",
    ];
    for body in decided {
        let text = format!(
            "declare void @llvm.assume(i1)\ndefine i1 @f(i32 %x, ptr %p) {{\n  {body}\n  ret i1 %c\n}}\n\
             !0 = !{{i32 0, i32 3}}\n"
        );
        assert!(varying(&text).starts_with("0 of "), "{body}");
    }
}
