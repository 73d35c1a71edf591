//! Huge functions still get their answers.

use std::fmt::Write;

use crate::support::LLVM;

fn results(text: &str) -> Vec<(String, bool)> {
    let facts = LLVM.facts(text).into_iter().filter(|fact| fact["kind"] == "compare");
    facts.map(|fact| (fact["value"].as_str().unwrap().into(), fact["result"] == true)).collect()
}

#[test]
fn a_constant_is_carried_along_a_long_chain() {
    let mut text = "define i1 @f() {\n%v0 = add i32 0, 0\n".to_owned();
    (1..=20_000).for_each(|n| writeln!(text, "%v{n} = add i32 %v{}, 1", n - 1).unwrap());
    text += "%q = icmp eq i32 %v20000, 20000\nret i1 %q\n}\n";
    assert_eq!(results(&text), [("%q".into(), true)]);
}

#[test]
fn a_guard_reaches_past_thousands_of_blocks() {
    let mut text =
        "define i1 @f(i32 %x, i1 %t) {\n%g = icmp ult i32 %x, 9\nbr i1 %g, label %b0, label %end\n"
            .to_owned();
    (0..5000)
        .for_each(|n| writeln!(text, "b{n}:\nbr i1 %t, label %b{}, label %end", n + 1).unwrap());
    text += "b5000:\n%q = icmp eq i32 %x, 9\nret i1 %q\nend:\nret i1 true\n}\n";
    assert_eq!(results(&text), [("%q".into(), false)]);
    assert!(LLVM.hover(&text.replace("%q = ", "%$0q = ")).contains("%q = false"));
}
