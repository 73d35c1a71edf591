//! `always-poison`.

use crate::function;
use crate::support::LLVM;

fn messages(body: &str) -> Vec<String> {
    let text = function("void @f(i8 %x, i8 %y, <2 x i8> %v)", &format!("{body}; ret void"));
    let found = LLVM.check(&text).into_iter().filter(|found| found["code"] == "always-poison");
    found.map(|found| found["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_cause_is_named_and_one_input_that_works_is_enough_to_be_quiet() {
    let cases = [
        ("%r = shl i8 %x, 8", ", 8", ", 7", "it shifts by 8 bits or more"),
        (
            "%a = or i8 %y, 8; %r = lshr exact i8 %x, %a",
            "y, 8",
            "y, 4",
            "it shifts by 8 bits or more",
        ),
        ("%a = or i8 %x, -128; %r = add nuw i8 %a, -128", "a, -128", "a, 127", "`nuw` never holds"),
        ("%a = or i8 %x, 64; %r = mul nsw nuw i8 %a, 4", "a, 4", "a, 1", "`nuw` never holds"),
        ("%a = or i8 %x, 1; %r = udiv exact i8 %a, 2", "a, 2", "a, 77", "`exact` never holds"),
        ("%a = or i8 %x, 4; %r = or disjoint i8 %a, 6", "a, 6", "a, 3", "`disjoint` never holds"),
        ("%a = or i8 %x, -128; %r = zext nneg i8 %a to i9", "-128", "64", "`nneg` never holds"),
        ("%a = or i8 %x, -128; %r = shl nuw i8 %a, 1", "-128", "64", "`nuw` never holds"),
        (
            "%a = or i8 %x, -128; %b = or i8 %y, 1; %r = shl nuw i8 %a, %b",
            "y, 1",
            "y, 0",
            "it either breaks `nuw` or shifts by 8 bits or more",
        ),
        ("%r = shl <2 x i8> %v, <i8 9, i8 8>", "i8 8>", "i8 7>", "it shifts by 8 bits or more"),
        (
            "%a = and i8 %x, 0; %r = call i8 @llvm.cttz.i8(i8 %a, i1 true)",
            "true",
            "false",
            "its operand is zero",
        ),
    ];
    for (body, old, new, cause) in cases {
        assert_eq!(messages(body), [format!("`%r` is always poison: {cause}")]);
        assert_eq!(messages(&body.replace(old, new)), [""; 0], "{body} with {new}");
    }
}

#[test]
fn an_input_that_no_sample_tries_still_counts() {
    assert_eq!(messages("%a = xor i8 %x, 77; %r = add nuw i8 %a, -1"), [""; 0]);
}

#[test]
fn only_the_instruction_that_makes_the_poison_is_marked() {
    let found = messages("%r = shl i8 %x, 8; %s = shl i8 %r, 9; %t = add nuw i8 poison, 1");
    assert_eq!(found, ["`%r` is always poison: it shifts by 8 bits or more"]);
}

#[test]
fn undefined_behaviour_undef_and_dead_code_are_not_poison() {
    assert_eq!(messages("%r = udiv exact i8 %x, 0; %s = shl i8 %x, undef"), [""; 0]);
    let dead =
        "br i1 false, label %dead, label %out; dead:; %r = shl i8 %x, 8; br label %out; out:";
    assert_eq!(messages(dead), [""; 0]);
    assert_eq!(messages(&dead.replace("false", "true")).len(), 1);
}
