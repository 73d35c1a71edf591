//! The formula of a vector's lanes, which must read as what the lanes hold.

use crate::{MLIR, function};

/// The formula of `%v`, where `%k` counts to 3 and `%low` is true in its first two lanes.
fn formula(ops: &str) -> String {
    let hover = MLIR.hover(&function(&format!(
        "%k = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
        %two = arith.constant dense<2> : vector<4xi32>
        %low = arith.cmpi slt, %k, %two : vector<4xi32>
        %all = vector.broadcast %x : i32 to vector<4xi32>
        {}",
        ops.replace("%v =", "$0%v =")
    )));
    let line = hover.lines().find_map(|line| line.trim().strip_prefix("%v[i] = "));
    line.unwrap_or_else(|| panic!("{hover}")).to_owned()
}

#[test]
fn only_the_wrapping_of_the_own_type_is_left_out() {
    let sum = "arith.addi %all, %k : vector<4xi32>";
    assert_eq!(formula(&format!("%v = {sum}")), "i + %x");
    let widened = format!("%s = {sum}\n%v = arith.extsi %s : vector<4xi32> to vector<4xi64>");
    assert_eq!(formula(&widened), "i32(i + %x)");
}

#[test]
fn a_condition_that_serves_as_a_number_counts_as_in_c() {
    let extended = |how: &str| format!("arith.{how} %low : vector<4xi1> to vector<4xi32>");
    let used = |how: &str, op: &str| {
        formula(&format!("%e = {}\n%v = arith.{op}, %e : vector<4xi32>", extended(how)))
    };
    assert_eq!(used("extui", "addi %k"), "i + (i < 2)");
    assert_eq!(used("extsi", "addi %k"), "i - (i < 2)");
    assert_eq!(used("extsi", "andi %all"), "%x & -(i < 2)");
    assert_eq!(formula(&format!("%v = {}", extended("extsi"))), "-(i < 2)");
    assert_eq!(formula("%v = arith.cmpi slt, %k, %all : vector<4xi32>"), "i < %x");
}

#[test]
fn a_value_of_one_bit_is_a_condition() {
    let with_mask = |ops: &str| formula(&format!("%p = a.get : vector<4xi1>\n{ops}"));
    let added = |how: &str| {
        with_mask(&format!(
            "%e = arith.{how} %p : vector<4xi1> to vector<4xi32>\n%v = arith.addi %k, %e : vector<4xi32>"
        ))
    };
    assert_eq!([added("extsi"), added("extui")], ["i - %p[i]", "i + %p[i]"]);
    assert_eq!(formula("%v = arith.trunci %k : vector<4xi32> to vector<4xi1>"), "i1(i)");
    assert_eq!(with_mask("%v = arith.maxsi %p, %low : vector<4xi1>"), "i1(max(-%p[i], -(i < 2)))");
    assert_eq!(with_mask("%v = arith.xori %p, %low : vector<4xi1>"), "%p[i] ^ (i < 2)");
    assert_eq!(
        with_mask("%v = arith.select %p, %low, %p : vector<4xi1>, vector<4xi1>"),
        "%p[i] ? i < 2 : %p[i]"
    );
}

#[test]
fn an_unsigned_reading_names_its_width_unless_its_operand_does() {
    let of = |operand: &str, ty: &str| {
        formula(&format!(
            "%b = a.get : vector<4xi8>\n%w = arith.extsi %b : vector<4xi8> to vector<4xi16>\n%v = arith.extui {operand} : vector<4x{ty}> to vector<4xi32>"
        ))
    };
    assert_eq!([of("%w", "i16"), of("%b", "i8")], ["u16(%b[i])", "unsigned(%b[i])"]);
}

#[test]
fn a_chain_ends_at_the_signed_reading_of_a_truth() {
    let extended = |ty: &str| {
        MLIR.hover(&function(&format!("%p = a.get : {ty}\n$0%e = arith.extsi %p : {ty} to i32")))
    };
    assert!(extended("i8").contains("%e = %p"));
    assert!(!extended("i1").contains("%e = %p") && extended("i1").contains("`[-1, 0]`"));
}
