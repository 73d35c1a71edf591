//! Inputs that would take too long, or too much stack, without a budget.

use std::fmt::Write;

use crate::support::LLVM;
use crate::{counter, field, function, looped};

fn lines(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).fold(String::new(), |mut text, at| {
        writeln!(text, "{}", line(at)).unwrap();
        text
    })
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    let chain = lines(20_000, |at| format!("%v{} = add i32 %v{at}, 1", at + 1));
    let body =
        format!("%v0 = phi i32 [0, %entry], [%v20000, %loop] | {chain}%more = load i1, ptr %p");
    assert!(
        LLVM.hover(&looped("", &body).replacen("%v0 =", "$0%v0 =", 1))
            .contains("{0,+,20000}<%loop>")
    );
}

#[test]
fn what_grows_too_large_is_a_name_again() {
    let squares = lines(200, |at| {
        format!("%s{at} = add i32 %v{at}, %n | %v{} = mul i32 %s{at}, %v{at}", at + 1)
    });
    let body = format!(
        "{} | %v0 = add i32 %i, 1 | {squares}%more = load i1, ptr %p",
        counter("%a", "add i32 %i, %m")
    );
    let facts = LLVM.facts(&looped("", &body));
    let lengths: Vec<_> =
        facts.iter().filter_map(|fact| Some(fact["scev"].as_str()?.len())).collect();
    assert!(lengths.len() > 200 && lengths.iter().all(|&length| length < 4000));
}

#[test]
fn phis_that_all_depend_on_each_other() {
    const COUNT: u32 = 300;
    let phis = lines(COUNT, |at| format!("%v{at} = phi i32 [{at}, %entry], [%s{at}, %loop]"));
    let sums = lines(COUNT, |at| {
        format!("%s{at} = add i32 %v{}, %v{}", (at + 1) % COUNT, (at + 7) % COUNT)
    });
    let body = format!("{phis}{} | {sums}%more = icmp ne i32 %i, 9", counter("0", "add i32 %i, 1"));
    let text = looped("", &body);
    assert_eq!(field(&text, "scev", "%v0", "scev"), "");
    assert_eq!(field(&text, "loop", "%loop", "backedge_taken"), "9");
}

#[test]
fn each_loop_starts_where_the_last_one_ended() {
    let loops = lines(150, |at| {
        format!(
            "br label %loop{at} | loop{at}: | %i{at} = phi i32 [%e{at}, %done{at}], [%e{0}, %loop{at}] \
             | %e{0} = add i32 %i{at}, 1 | %c{at} = icmp ne i32 %e{0}, {1} \
             | br i1 %c{at}, label %loop{at}, label %done{0} | done{0}:",
            at + 1,
            5 * (at + 1)
        )
    });
    let text =
        function(&format!("%e0 = add i32 0, 0 | br label %done0 | done0: | {loops}ret void"));
    assert_eq!(field(&text, "loop", "%loop20", "backedge_taken"), "4");
}
