use expect_test::{Expect, expect};

use crate::support::LLVM;

const MODULE: &str = "%pair = type { i8, i32 }
@table = global [3 x %pair] zeroinitializer
declare float @get(ptr) #0
define float @f(float noundef, ptr %p) {
  %sum = fadd float %0, 1.0
  %got = call float @get(ptr @table)
  br label %end
end:
  ret float %sum
}
attributes #0 = { nounwind }";

fn check(at: &str, expected: Expect) {
    expected.assert_eq(LLVM.hover(&MODULE.replacen(at, &format!("$0{at}"), 1)).trim_start());
}

#[test]
fn a_use_shows_its_definition_and_type() {
    check(
        "%sum\n",
        expect![[r#"
            %sum = fadd float %0, 1.0  ; type float
    "#]],
    );
    check(
        "%0, 1.0",
        expect![[r#"
            float noundef %0  ; parameter 1 of @f
    "#]],
    );
}

#[test]
fn a_block_shows_what_leads_to_it() {
    check(
        "%end",
        expect![[r#"
            end:  ; reached from %1
                  ret float %sum
        "#]],
    );
}

#[test]
fn module_level_names_show_their_definitions() {
    check(
        "@table)",
        expect![[r#"
        @table = global [3 x %pair] zeroinitializer

        Its type takes 24 bytes.
    "#]],
    );
    check(
        "%pair]",
        expect![[r#"
        %pair = type { i8, i32 }

        Takes 8 bytes, aligned to 4.
    "#]],
    );
    check(
        "@get(ptr @",
        expect![[r#"
            declare float @get(ptr) #0
    "#]],
    );
    check(
        "#0\n",
        expect![[r#"
            attributes #0 = { nounwind }
    "#]],
    );
}

#[test]
fn punctuation_has_no_hover() {
    assert_eq!(LLVM.hover(&MODULE.replace("%p) {", "%p)$0 {")), "");
}
