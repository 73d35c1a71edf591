use expect_test::expect;

use crate::{printed, refusal};

const LLVM: &str = "define void @f(i8 %x, i1 %again) {
entry:
  br label %loop
loop:
  %low = and i8 %x, 7
  %small = icmp ult i8 %low, 8
  br i1 %small, label %latch, label %fail
fail:
  br label %end
latch:
  br i1 %again, label %loop, label %end
end:
  ret void
}
define void @g() {
  ret void
}
";

const MLIR: &str = "func.func @f(%x: i8, %again: i1) {
  %c7 = arith.constant 7 : i8
  %c8 = arith.constant 8 : i8
  %low = arith.andi %x, %c7 : i8
  %small = arith.cmpi ult, %low, %c8 : i8
  cf.cond_br %small, ^loop, ^fail
^loop:
  cf.cond_br %again, ^loop, ^end
^fail:
  cf.br ^end
^end:
  return
}
";

#[test]
fn loops_dead_blocks_and_decided_branches_are_marked() {
    expect![[r##"
        digraph {
          graph [fontname=monospace, labeljust=l];
          node [shape=box, fontname=monospace, style=filled, fillcolor=white];
          edge [fontname=monospace];
          subgraph cluster_0 {
            label="@f, line 1";
            f0b0 [label="%entry\l  br label %loop\l"];
            f0b1 [label="%loop\l  %low = and i8 %x, 7\l  %small = icmp ult i8 %low, 8\l  br i1 %small, label %latch, label %fail\l"];
            f0b2 [label="%fail (never runs)\l  br label %end\l", style=dashed, color=gray60, fontcolor=gray50];
            f0b3 [label="%latch\l  br i1 %again, label %loop, label %end\l"];
            f0b4 [label="%end\l  ret void\l"];
            subgraph cluster_0_0 {
              label="loop %loop"; color=royalblue; bgcolor="#4169e118";
              f0b1;
              f0b3;
            }
            f0b0 -> f0b1 [label="", penwidth=1];
            f0b1 -> f0b3 [label="true (always)", penwidth=2.5];
            f0b1 -> f0b2 [label="false (never)", style=dashed, color=gray60, fontcolor=gray50];
            f0b2 -> f0b4 [label="", style=dashed, color=gray60, fontcolor=gray50];
            f0b3 -> f0b1 [label="true", penwidth=1, constraint=false, color=royalblue];
            f0b3 -> f0b4 [label="false", penwidth=1];
          }
        }
    "##]].assert_eq(&printed("graph --language llvm --function f -", LLVM));
    expect![[r##"
        digraph {
          graph [fontname=monospace, labeljust=l];
          node [shape=box, fontname=monospace, style=filled, fillcolor=white];
          edge [fontname=monospace];
          subgraph cluster_0 {
            label="@f, line 1";
            f0b0 [label="entry\l  %c7 = arith.constant 7 : i8\l  %c8 = arith.constant 8 : i8\l  %low = arith.andi %x, %c7 : i8\l  %small = arith.cmpi ult, %low, %c8 : i8\l  cf.cond_br %small, ^loop, ^fail\l"];
            f0b1 [label="^loop\l  cf.cond_br %again, ^loop, ^end\l"];
            f0b2 [label="^fail (never runs)\l  cf.br ^end\l", style=dashed, color=gray60, fontcolor=gray50];
            f0b3 [label="^end\l  return\l"];
            subgraph cluster_0_0 {
              label="loop ^loop"; color=royalblue; bgcolor="#4169e118";
              f0b1;
            }
            f0b0 -> f0b1 [label="true (always)", penwidth=2.5];
            f0b0 -> f0b2 [label="false (never)", style=dashed, color=gray60, fontcolor=gray50];
            f0b1 -> f0b1 [label="true", penwidth=1, constraint=false, color=royalblue];
            f0b1 -> f0b3 [label="false", penwidth=1];
            f0b2 -> f0b3 [label="", style=dashed, color=gray60, fontcolor=gray50];
          }
        }
    "##]].assert_eq(&printed("graph --language mlir -", MLIR));
}

#[test]
fn an_open_branch_is_not_marked() {
    for (language, text) in [
        ("llvm", LLVM.replace("%low, 8", "%low, 7")),
        ("mlir", MLIR.replace("%low, %c8", "%low, %c7")),
    ] {
        let graph = printed(&format!("graph --language {language} -"), &text);
        assert!(graph.contains("false") && !graph.contains("never") && !graph.contains("always"));
    }
}

#[test]
fn a_name_stays_text() {
    let graph =
        printed("graph --language llvm -", "define void @\"\\5CN&lt;\"() {\n  ret void\n}\n");
    assert!(graph.contains(r#"label="@\"\\5CN&amp;lt;\", line 1";"#), "{graph}");
}

#[test]
fn what_cannot_be_drawn_is_named() {
    assert!(refusal("graph --language llvm --function h -", LLVM).contains("no function `@h`"));
    for (language, text) in
        [("llvm", LLVM.replace("end:", "last:")), ("mlir", MLIR.replace("^end:", "^last:"))]
    {
        assert!(
            refusal(&format!("graph --language {language} -"), &text).contains("`@f` is not drawn")
        );
    }
}

#[test]
fn a_picture_leaves_out_attachments_and_locations() {
    let llvm =
        "define i8 @f(ptr %p) {\n  %v = load i8, ptr %p, !range !0, !noundef !1\n  ret i8 %v\n}\n";
    assert!(printed("graph --language llvm -", llvm).contains("%v = load i8, ptr %p\\l"));
    let mlir = "func.func @f() {\n  return loc(\"a.py\":1:2)\n}\n";
    assert!(printed("graph --language mlir -", mlir).contains("  return\\l"));
}
