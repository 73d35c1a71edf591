//! What only an editor asks for, through the facade.

use std::sync::Arc;

use expect_test::expect;

use crate::analysis::{Cancel, Document, LanguageId, Settings, exercise};
use crate::text::{Span, apply_edits};

const MODULE: &str = r#"; Two lines
; of comment.
%pair = type { i8, i32 }
$f = comdat any
@0 = global %pair zeroinitializer
@1 = global ptr getelementptr (%pair, ptr @0, i32 1), !note !3
@jump = global ptr blockaddress(@f, %4)
define i8 @f(i8, ptr %"p") #0 comdat {
  add i8 %0, 1
  %3 = load i8, ptr getelementptr (%pair, ptr @0, i32 1)
  br label %4
4:
  %5 = phi i8 [ %2, %1 ]
  store i8 %3, ptr %p
  ret i8 %5
}
attributes #0 = { cold }
!3 = !{}
"#;

fn open(text: &str) -> Document {
    Document::new(LanguageId::Llvm, text.into(), Arc::new(Settings::default()))
}

fn offset(text: &str, at: &str) -> u32 {
    text.find(at).unwrap() as u32
}

/// The lines that are new after renaming what begins `at`, or why that is refused.
fn renamed(at: &str, typed: &str) -> String {
    match open(MODULE).snapshot().rename(offset(MODULE, at), typed) {
        Ok(edits) => {
            let text = apply_edits(MODULE, &edits);
            let found = open(&text).snapshot().diagnostics(&Cancel::default(), &|_, _| {});
            assert_eq!(found.ok(), Some(Vec::new()), "{text}");
            let new = text.lines().filter(|line| !MODULE.lines().any(|old| old == *line));
            new.flat_map(|line| [line, "\n"]).collect()
        }
        Err(cause) => cause + "\n",
    }
}

fn references(at: &str) -> Vec<&'static str> {
    let found = open(MODULE).snapshot().references(offset(MODULE, at));
    found.iter().map(|reference| &MODULE[reference.span]).collect()
}

#[test]
fn references_see_through_spelling() {
    assert_eq!(references("%p\n"), ["%\"p\"", "%p"]);
    assert_eq!(references("4:"), ["%4", "4"]);
    assert_eq!(references("%pair"), ["%pair"; 4]);
    assert_eq!(references("#0"), ["#0"; 2]);
    assert_eq!(references("!3"), ["!3"; 2]);
    assert_eq!(references("getelementptr"), ["getelementptr (%pair, ptr @0, i32 1)"; 2]);
}

#[test]
fn a_new_name_is_quoted_where_it_must_be() {
    let names = ["q", "%a b", "\"plain\"", "2nd", "größe\"\\"];
    let stores = names.map(|name| renamed("%p\n", name).lines().last().unwrap().trim().to_owned());
    expect![[r#"
          store i8 %3, ptr %q
          store i8 %3, ptr %"a b"
          store i8 %3, ptr %plain
          store i8 %3, ptr %"2nd"
          store i8 %3, ptr %"größe\22\5C""#]]
    .assert_eq(&stores.join("\n"));
}

#[test]
fn naming_a_number_closes_its_gap() {
    expect![[r#"
        @jump = global ptr blockaddress(@f, %3)
          %sum = add i8 %0, 1
          %2 = load i8, ptr getelementptr (%pair, ptr @0, i32 1)
          br label %3
        3:
          %4 = phi i8 [ %sum, %1 ]
          store i8 %2, ptr %p
          ret i8 %4
    "#]]
    .assert_eq(&renamed("%2", "sum"));
    expect![[r#"
        @jump = global ptr blockaddress(@f, %3)
        entry:
          %2 = load i8, ptr getelementptr (%pair, ptr @0, i32 1)
          br label %3
        3:
          %4 = phi i8 [ %1, %entry ]
          store i8 %2, ptr %p
          ret i8 %4
    "#]]
    .assert_eq(&renamed("%1 ]", "entry"));
    expect![[r#"
        @jump = global ptr blockaddress(@f, %"the end")
          br label %"the end"
        "the end":
          %4 = phi i8 [ %2, %1 ]
          ret i8 %4
    "#]]
    .assert_eq(&renamed("4:", "the end"));
    expect![[r#"
        @first = global %pair zeroinitializer
        @0 = global ptr getelementptr (%pair, ptr @first, i32 1), !note !3
          %3 = load i8, ptr getelementptr (%pair, ptr @first, i32 1)
    "#]]
    .assert_eq(&renamed("@0", "first"));
    assert!(renamed("%0", "x").contains("@f(i8 %x, ptr"));
}

#[test]
fn a_bare_comdat_is_spelled_out() {
    expect![[r#"
        @jump = global ptr blockaddress(@g, %4)
        define i8 @g(i8, ptr %"p") #0 comdat($f) {
    "#]]
    .assert_eq(&renamed("@f(i8", "g"));
    expect![[r#"
        $group = comdat any
        define i8 @f(i8, ptr %"p") #0 comdat($group) {
    "#]]
    .assert_eq(&renamed("$f", "group"));
}

#[test]
fn some_names_are_refused() {
    let tries = [("%3", "p"), ("%3", "9"), ("%3", ""), ("!3", "note"), ("@jump", "llvm.used")];
    expect![[r#"
        `%p` is already a name in this scope
        a number follows from the place of a definition: give a name
        a name cannot be empty
        `!3` can only get another number, such as `!42`
        names that begin with `@llvm.` have their meaning from LLVM
    "#]]
    .assert_eq(&tries.map(|(at, typed)| renamed(at, typed)).concat());
}

#[test]
fn outline_folds_and_tokens() {
    let snapshot = open(MODULE).snapshot();
    let mut shown = String::new();
    for entry in snapshot.outline() {
        let blocks: Vec<_> = entry.children.iter().map(|child| &child.name).collect();
        shown += &format!("{:?} {}: {} {blocks:?}\n", entry.kind, entry.name, entry.detail);
    }
    for span in snapshot.folds() {
        shown += &format!("{} lines from {}\n", MODULE[span].lines().count(), &MODULE[span][..2]);
    }
    for token in snapshot.tokens(Span::new(offset(MODULE, "define"), offset(MODULE, "%3 ="))) {
        shown += &format!("{} {:?}\n", &MODULE[token.span], token.kind);
    }
    expect![[r#"
        Type %pair: { i8, i32 } []
        Global $f:  []
        Global @0: %pair []
        Global @1: ptr []
        Global @jump: ptr []
        Function @f: i8 (i8, ptr) ["%4"]
        AttributeGroup #0:  []
        2 lines from ; 
        9 lines from de
        4 lines from 4:
        define Keyword
        i8 Type
        @f Name(Function)
        i8 Type
        ptr Type
        %"p" Name(Parameter)
        #0 Name(AttributeGroup)
        comdat Keyword
        add Operation
        i8 Type
        %0 Name(Parameter)
        1 Number
        %3 Name(Value)
    "#]]
    .assert_eq(&shown);
}

#[test]
fn constants_follow_edits_of_types_and_of_the_layout() {
    let mut document = open(
        "%inner = type { i8 }
%outer = type { i8, %inner }
@g = extern_weak global i8
@size = global i64 ptrtoint (ptr getelementptr (%outer, ptr null, i32 1) to i64)
@is_null = global i1 icmp eq (ptr @g, ptr null)
",
    );
    let mut after = |old: &str, new: &str| {
        let start = offset(document.source().text(), old);
        document.edit(Span::new(start, start + old.len() as u32), new);
        let found = document.snapshot().diagnostics(&Cancel::default(), &|_, _| {});
        found.into_iter().flatten().filter_map(|it| it.fix).collect::<Vec<_>>()
    };
    assert_eq!(after("", ""), ["Replace with `2`"]);
    assert_eq!(after("{ i8 }", "{ i32 }"), ["Replace with `8`"]);
    assert_eq!(after("", "target datalayout = \"i32:64\"\n"), ["Replace with `16`"]);
    assert_eq!(after("{ i32 }", "opaque"), [""; 0]);
    assert_eq!(after("extern_weak", "external"), ["Replace with `false`"]);
}

#[test]
fn every_feature_works_on_text_that_is_cut_short() {
    for (cut, _) in MODULE.char_indices().step_by(3) {
        let next_line = MODULE[cut..].find('\n').map_or(MODULE.len(), |length| cut + length);
        let text = [&MODULE[..cut], &MODULE[next_line..]].concat();
        exercise::every_feature(LanguageId::Llvm, &text);
    }
}

#[test]
fn facts_follow_edits_of_a_later_definition_of_a_group() {
    let text = "define i1 @f() #0 {
  %p = alloca i8
  %c = icmp eq ptr %p, null
  ret i1 %c
}
attributes #0 = { cold }
attributes #0 = { nounwind }
";
    let mut document = open(text);
    let count = |document: &Document| {
        document.snapshot().diagnostics(&Cancel::default(), &|_, _| {}).map(|found| found.len())
    };
    assert_eq!(count(&document), Ok(1));
    document.edit(Span::at(offset(text, "nounwind")), "null_pointer_is_valid ");
    assert_eq!(count(&document), Ok(0));
}
