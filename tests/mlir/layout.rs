//! White space changes no finding, and each dump of a log stands alone.

use crate::MLIR;

const PROGRAM: &str = r#"
#wrap = affine_map<(d0) -> (d0 mod 8)>
#same = affine_map<(d0) -> (d0 mod 8)>
#low = affine_set<(d0) : (d0 <= 7)>
module @outer attributes {my.flag} {
  memref.global "private" constant @table : memref<8xi32> = dense<0>
  func.func @launch(%n: index, %x: i32) -> i1 {
    %c8 = arith.constant 8 : index
    %g = memref.get_global @table : memref<8xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
        threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
      %t = gpu.thread_id x upper_bound 8
      %in = arith.cmpi slt, %t, %c8 : index
      gpu.terminator
    }
    "my.table"() ({
      func.func private @nested()
    }) : () -> ()
    affine.for %i = 0 to 8 {
      %hi, %lo = affine.delinearize_index %i into (2, 4) : index, index
      %r = affine.apply #same(%i)
      affine.if #low(%i) {
        my.use %r, %lo : index, index
      }
    }
    %w = arith.extui %x : i32 to i64
    %zero = "arith.constant"() <{value = 0 : i64}> : () -> i64
    cf.br ^exit
  ^exit:
    %b = arith.cmpi sge, %w, %zero : i64
    call @missing() : () -> ()
    return %b : i1
  }
}
"#;

fn messages(text: &str) -> Vec<String> {
    MLIR.check(text).iter().map(|found| format!("{} {}", found["code"], found["message"])).collect()
}

#[test]
fn white_space_changes_no_finding() {
    let expected = messages(PROGRAM);
    let codes = MLIR.codes(PROGRAM);
    let count = |code: &str| codes.iter().filter(|found| *found == code).count();
    assert_eq!(["compare-always-true", "undefined-name", "syntax"].map(count), [2, 1, 0]);
    let stripped: Vec<&str> = PROGRAM.lines().map(str::trim).collect();
    assert_eq!(messages(&stripped.join("\n")), expected);
    let mut random = fastrand::Rng::with_seed(11);
    for breaks_in_ten in (0..=10).chain(1..10) {
        let mut text = String::new();
        for word in PROGRAM.split_whitespace() {
            text += word;
            text += if random.u8(0..10) < breaks_in_ten { "\n" } else { " " };
            text += &" ".repeat(random.usize(0..3));
        }
        assert_eq!(messages(&text), expected, "in\n{text}");
    }
}

#[test]
fn each_banner_begins_a_dump_of_its_own() {
    let dump = |modulus| {
        format!(
            "#map = affine_map<(d0) -> (d0 mod {modulus})>
            func.func @f(%n: index) {{
              %c8 = arith.constant 8 : index
              %r = affine.apply #map(%n)
              %b = arith.cmpi slt, %r, %c8 : index
              call @elsewhere() {{layout = #left_out}} : () -> ()
              return
            }}\n"
        )
    };
    for banner in [
        "// -----// IR Dump After CSE (cse) //----- //\n",
        "// -----// IR Dump Before CSE (cse) ('func.func' operation: @f) //----- //\r\n",
        "a.mlir:1:2: error: failed\n  %0 = my.op {\n// -----// IR Dump After X Failed //----- //\n",
        "// *** IR Dump After CSE ***\n",
    ] {
        let log = format!("{banner}{}{banner}{}", dump(9), dump(8));
        assert_eq!(MLIR.codes(&log), ["compare-always-true"], "with `{banner}`");
        let cut = format!("{banner}my.outer {{\n  %0 = my.op\n{banner}{}", dump(8));
        assert_eq!(MLIR.codes(&cut), ["syntax", "compare-always-true"], "with `{banner}`");
    }
    assert!(MLIR.codes(&format!("// IR Dump\n{}", dump(9))).contains(&"undefined-name".into()));
}
