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
          line 2: `@f` is not analysed while it has this error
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
          line 5: `@f` is not analysed while it has this error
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
    let unsure = "define i8 @f() {\n  frobnicate\n  ret i8 %1\n}";
    assert_eq!(LLVM.codes(unsure), ["unknown-word", "not-analysed"]);
    assert_eq!(LLVM.codes("@p = global ptr @f\ndefine i8 oops @f("), ["syntax"]);
}

#[test]
fn the_parts_of_a_split_file_are_modules() {
    let parts = |mark: &str| format!("{mark}\n@g = global i8 0\n{mark}\n@g = global i8 0\n");
    assert!(LLVM.codes(&parts(";--- part.ll")).is_empty());
    assert_eq!(LLVM.codes(&parts(";--- globals ---")), ["duplicate-name"]);
}

#[test]
fn a_part_marker_may_be_a_mere_comment() {
    let text = "target datalayout = \"p:32:32\"
@p = global ptr @size
;--- rest.ll
@size = global i64 ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i64)
";
    assert_eq!(LLVM.findings(text), "");
    let split = format!("; RUN: split-file %s %t\n{text}");
    assert_eq!(LLVM.codes(&split), ["undefined-name", "constant-folds"]);
}

#[test]
fn nothing_follows_from_a_name_with_two_definitions() {
    let compare = |value: &str| {
        format!(
            "define i1 @f(ptr %p) {{\n  %v = {value}\n  %c = icmp ult i8 %v, 9\n  ret i1 %c\n}}"
        )
    };
    let size = "@s = global i8 ptrtoint (ptr getelementptr (%t, ptr null, i32 1) to i8)";
    let uses = [
        ("!0 = !{i8 0, i8 9}", compare("load i8, ptr %p, !range !0")),
        (
            "@g = constant [1 x i8] [i8 1]",
            compare("getelementptr i8, ptr @g, i64 0\n  %w = load i8, ptr %v")
                .replace("i8 %v,", "i8 %w,"),
        ),
        ("declare range(i8 0, 9) i8 @g()", compare("call i8 @g()")),
        ("%t = type { i8 }", size.into()),
    ];
    for (definition, user) in uses {
        assert_eq!(LLVM.codes(&format!("{definition}\n{user}")).len(), 1, "{user}");
        let twice = format!("{definition}\n{definition}\n{user}");
        assert_eq!(LLVM.codes(&twice), ["duplicate-name"]);
        assert_eq!(LLVM.fix(&twice), twice);
    }
}

#[test]
fn a_second_definition_has_its_own_header() {
    let function = |attribute| {
        format!("define i1 @f(i8 {attribute} %x) {{\n  %c = icmp ult i8 %x, 9\n  ret i1 %c\n}}\n")
    };
    let [first, second] = ["range(i8 0, 9)", "signext"].map(function);
    assert_eq!(LLVM.codes(&[&*first, &second].concat()), ["compare-always-true", "duplicate-name"]);
    let hover = LLVM.hover(&[&*first, &second.replace("@f", "$0@f")].concat());
    assert_eq!(hover.trim(), "define i1 @f(i8 signext %x)");
    let hover = LLVM.hover(&format!("{first}{second}@p = global ptr $0@f"));
    assert!(hover.contains("`@f` has 2 definitions"), "{hover}");
}
