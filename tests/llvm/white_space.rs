//! Only the tokens of valid text decide what it means.

use crate::support::LLVM;

/// Single spaces part the tokens. Three compares are decided, by a guard, `!range` and a group.
const MODULE: &str = r#"target datalayout = "e-p:32:32" module asm "nop"
%pair = type { i8 , i32 } $c = comdat any
@g = internal unnamed_addr constant { i8 } { i8 1 } , section "s" , comdat ( $c ) , align 4 #0
@t = external thread_local ( initialexec ) global target ( "spirv.Event" )
@size = global i32 ptrtoint ( ptr getelementptr ( %pair , ptr null , i32 1 ) to i32 )
! 0 = ! { i8 0 , i8 9 } declare void @llvm.use ( metadata ) cold nosync
! 1 = ! { } declare noundef i8 @get ( ) unnamed_addr memory ( argmem : read ) nofree
define { i8 } @first ( { i8 } %x , target ( "spirv.Event" ) %y ) prefix { i8 } { i8 1 } !note ! { } {
  store target ( "spirv.Event" ) %y , ptr @t ret { i8 } %x }
define i1 @f ( ptr %p , %pair %s , i8 %n ) #0 { entry:
  call void @llvm.use ( metadata %pair %s ) cold nomerge
  call void asm sideeffect alignstack "nop" , "" ( )
  %v = load i8 , ptr %p , align 1 , !range ! 0
  %small = icmp ult i8 %v , 9
  %slot = alloca i8 %set = icmp ne ptr %slot , null
  %both = and i1 %small , %set %low = icmp ult i8 %n , 4
  br i1 %low , label %then , label %else
then: %below = icmp ult i8 %n , 7 ret i1 %below
else: ret i1 %both }
attributes #0 = { nounwind }"#;

fn messages(text: &str) -> Vec<String> {
    LLVM.check(text).iter().map(|found| format!("{} {}", found["code"], found["message"])).collect()
}

#[test]
fn any_spacing_gives_the_same_findings_and_fixes() {
    const GAPS: [&str; 7] = [" ", "\n", "\n  ", "\r\n\t", "\n\n", " ; a } comment\n", " /* \n */ "];
    let expected = messages(MODULE);
    let count = |code: &str| expected.iter().filter(|found| found.contains(code)).count();
    assert_eq!((count("always-true"), count("constant-folds"), expected.len()), (3, 1, 4));
    let code = |text: &str| {
        let text = text.replace("; a } comment", "").replace("/*", "").replace("*/", "");
        text.split_whitespace().collect::<String>()
    };
    let fixed = code(&LLVM.fix(MODULE));
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut gap = || GAPS.get(seed as usize).copied().unwrap_or(GAPS[rng.usize(..GAPS.len())]);
        let text: String = MODULE.split_whitespace().flat_map(|token| [token, gap()]).collect();
        assert_eq!(messages(&text), expected, "{text}");
        assert_eq!(code(&LLVM.fix(&text)), fixed, "{text}");
    }
}

#[test]
fn tokens_need_no_space_between_them() {
    let text =
        "@d=global double-1.5e3@e=global[1x i8][i8-1]define i1@f(){%c=icmp eq i8-1,255ret i1%c}";
    assert_eq!(LLVM.codes(text), ["compare-always-true"]);
    assert!(LLVM.fix(text).ends_with("{ret i1 true}"));
    let text = "define i1@f(i8%x){%y=add i8%x,%x%c=icmp ule i8%x,-1ret i1%c}";
    assert!(LLVM.fix(text).ends_with("%x ret i1 true}"));
}

#[test]
fn a_string_may_span_lines() {
    for inner in ["\n}\n", "\ndefine this\n", "\n@g = 1"] {
        let text = format!(
            "!0 = !{{!\"a{inner}\"}}\ndefine void @\"f{inner}\"() {{\n  call void asm \"{{{inner}\", \"\"()\n  ret void\n}}"
        );
        assert_eq!(LLVM.findings(&text), "", "{text}");
    }
}

#[test]
fn a_name_in_metadata_may_be_a_type_or_a_block() {
    let text = r#"%pair = type { i8 }
define void @f(%pair %p, %pair* %q) {
  call void @llvm.use(metadata %pair* %q) [ "tag"(metadata %pair %p) ]
  call void @llvm.use(metadata %pair zeroinitializer)
    # dbg_value(%pair %p, !0, !DIExpression(), !0)
  br label %end
end:
  ret void
}
!0 = !DITemplateValueParameter(value: ptr blockaddress(@f, %end))"#;
    assert_eq!(LLVM.findings(text), "");
    assert_eq!(LLVM.codes(&text.replace("%pair %p) ]", "%pair %gone) ]")), ["undefined-name"]);
}
