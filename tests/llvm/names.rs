use expect_test::expect;

use crate::support::LLVM;

#[test]
fn undefined_names() {
    let text = "@g = global %missing zeroinitializer, comdat, !note !7
define i8 @f() {
  call void @nowhere()
  %a = add i8 %b, 1
  br label %end
}";
    expect![[r#"
        1:13 undefined-name: `%missing` is not defined
        1:45 undefined-name: `$g` is not defined
        1:53 undefined-name: `!7` is not defined
        3:13 undefined-name: `@nowhere` is not defined
        4:15 undefined-name: `%b` is not defined
        5:12 undefined-name: `%end` is not defined
    "#]]
    .assert_eq(&LLVM.findings(text));
}

#[test]
fn duplicate_names() {
    let text = r#"@g = global i8 0
declare void @"g"()
!0 = !{}
!0 = !{}
define void @f(i8 %a) {
a:
  ret void
}"#;
    expect![[r#"
        2:14 duplicate-name: `@"g"` is defined twice
          line 1: the first definition
        4:1 duplicate-name: `!0` is defined twice
          line 3: the first definition
        6:1 duplicate-name: `a` is defined twice
          line 5: the first definition
    "#]]
    .assert_eq(&LLVM.findings(text));
}

#[test]
fn what_llvm_accepts_is_no_error() {
    let text = r#"define i8 @f(i8 %"x") #5 {
  %a = call i8 @llvm.ctpop.i8(i8 %x)
  add i8 %a, 1
  ret i8 %1
}
attributes #0 = { cold }
attributes #0 = { nounwind }
!list = !{}
!list = !{}"#;
    assert_eq!(LLVM.findings(text), "");
}

#[test]
fn nothing_is_undefined_beside_what_is_not_understood() {
    assert!(LLVM.codes("define i8 @f() {\n  frobnicate\n  ret i8 %1\n}").is_empty());
    assert_eq!(LLVM.codes("@p = global ptr @f\ndefine i8 oops @f("), ["syntax"]);
}

#[test]
fn the_parts_of_a_split_file_are_modules() {
    let parts = |mark: &str| format!("{mark}\n@g = global i8 0\n{mark}\n@g = global i8 0\n");
    assert!(LLVM.codes(&parts(";--- part.ll")).is_empty());
    assert_eq!(LLVM.codes(&parts(";--- globals ---")), ["duplicate-name"]);
}
