//! A function that LLVM would refuse is not analysed, and a hover says why.

use expect_test::expect;

use crate::support::LLVM;

fn function(rest: &str) -> String {
    format!("define void @f(i8 %x, i1 %b) {{\nentry:\n  $0%c = icmp ule i8 %x, -1\n  {rest}\n}}")
}

#[test]
fn flaws_stop_the_analyses() {
    let flawed = [
        "%a = add i16 %x, 1\n  ret void",
        "%a = zext i8 %x to i4\n  ret void",
        "%a = select i8 %x, i8 1, i8 2\n  ret void",
        "%a = add i8 %a, 1\n  ret void",
        "ret i8 %x",
        "br label %entry",
        "br label %x",
        "%5 = add i8 %x, 1\n  %4 = add i8 %x, 1\n  ret void",
        "br label %next\nnext:\n  %p = phi i8 [ 1, %next ]\n  ret void",
        "switch i8 %x, label %end [ i8 1, label %end i8 1, label %end ]\nend:\n  ret void",
        "br i1 %b, label %one, label %end\none:\n  %a = add i8 %x, 1\n  br label %end\nend:\n  %z = add i8 %a, 1\n  ret void",
        "jump label %end\nend:\n  ret void",
    ];
    let mut causes = String::new();
    for rest in flawed {
        assert!(LLVM.codes(&function(rest).replace("$0", "")).is_empty(), "{rest}");
        causes += LLVM.hover(&function(rest)).lines().last().unwrap();
        causes += "\n";
    }
    expect![[r#"
        - This function is not analysed: it uses a value with another type than it has (line 4)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it uses a value where its definition does not dominate (line 4)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it has a block that is not well formed (line 2)
        - This function is not analysed: it uses a value as a block (line 4)
        - This function is not analysed: it has a number that is out of order (line 5)
        - This function is not analysed: it has a phi that does not match its predecessors (line 6)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it uses a value where its definition does not dominate (line 9)
        - This function is not analysed: it has a block that is not well formed (line 2)
    "#]].assert_eq(&causes);
}

#[test]
fn unreachable_code_may_use_itself() {
    let text =
        function("ret void\ndead:\n  %a = add i8 %a, 1\n  %d = icmp eq i8 %a, 0\n  br label %dead");
    assert_eq!(LLVM.codes(&text.replace("$0", "")), ["compare-always-true"]);
}
