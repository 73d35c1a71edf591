//! Drives the real binary over LSP.

#[path = "../support/mod.rs"]
mod support;

mod client;
mod document;

mod actions;
mod clients;
#[cfg(unix)]
mod daemon;
mod diagnostics;
mod faults;
mod graph;
mod history;
mod hover;
mod lifecycle;
mod logs;
mod navigation;
mod nested_symbols;
mod proofs;
mod scheduling;
mod settings;
mod structure;
mod sync;
mod typing;
mod typing_mlir;

/// Line 2 is always true, and line 10 has a simpler form.
const LLVM: &str = r#"define i1 @first(i32 %x) {
  %"größe 𝛼" = and i32 %x, 7 ; low bits
  %small = icmp ult i32 %"größe 𝛼", 8
  ret i1 %small
}
define i1 @second(i32 %x) {
entry:
  %sum = add i32 %x, 5
  br label %done
done:
  %same = icmp eq i32 %sum, 12
  %other = call i1 @first(i32 0)
  ret i1 %same
}
"#;

/// The map on line 2 has a simpler form.
const MLIR: &str = r#"#even = affine_map<(i) -> (i * 2)>
func.func @first(%a: index) -> index {
  "my.note"() {text = "größe 𝛼", m = affine_map<(i) -> ((i floordiv 4) floordiv 8)>} : () -> ()
  %x = affine.apply #even(%a)
  return %x : index
}
"#;

/// Functions that each ask the prover to factor a large number.
fn hard_proofs(count: u64) -> String {
    let function = |index: u64| {
        let product = (1 << 62) + 2 * index + 1;
        format!(
            "define i1 @hard{index}(i32 %a, i32 %b) {{\n  %x = zext i32 %a to i64\n  \
             %y = zext i32 %b to i64\n  %p = mul i64 %x, %y\n  %e = icmp eq i64 %p, {product}\n  \
             ret i1 %e\n}}\n"
        )
    };
    (0..count).map(function).collect()
}
