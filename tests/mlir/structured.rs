//! `linalg` operations and contractions as formulas.

use expect_test::{Expect, expect};

use crate::MLIR;

const PARAMETERS: &str = "%A: tensor<4x8xf16>, %B: tensor<8x16xf16>, %C: tensor<4x16xf32>, \
    %X: tensor<4x16xf32>, %T: tensor<64xf32>, %R: tensor<4xf32>, %D: tensor<?x16xf32>, %s: f32, %n: index";

fn said(ops: &str) -> String {
    MLIR.hover(&format!("func.func @f({PARAMETERS}) {{\n{ops}\nreturn\n}}\n"))
}

/// The formula and the sizes, without the operation's documentation.
#[track_caller]
fn hover(ops: &str, expected: Expect) {
    let text = said(ops);
    let paragraphs: Vec<&str> = text.trim_end().split("\n\n").take(2).collect();
    expected.assert_eq(&(paragraphs.join("\n\n") + "\n"));
}

/// The formula of a `linalg.generic` that reduces each row of `%X` into `%R` by this region.
fn reduction(region: &str) -> String {
    let text = said(&format!(
        r#"%half = arith.constant 5.000000e-01 : f32
        %r = $0linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
            iterator_types = ["parallel", "reduction"]}} ins(%X : tensor<4x16xf32>) outs(%R : tensor<4xf32>) {{
        ^bb0(%x: f32, %out: f32):
          {} : f32
          linalg.yield %y : f32
        }} -> tensor<4xf32>"#,
        region.replace("; ", " : f32\n")
    ));
    text.split("\n\n").next().unwrap().lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_generic_operation_is_its_region_over_the_elements() {
    hover(
        r#"%r = $0linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
            affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
            iterator_types = ["parallel", "parallel", "reduction"]}
            ins(%A, %B : tensor<4x8xf16>, tensor<8x16xf16>) outs(%C : tensor<4x16xf32>) {
        ^bb0(%a: f16, %b: f16, %c: f32):
          %p = arith.mulf %a, %b : f16
          %w = arith.extf %p : f16 to f32
          %y = arith.addf %w, %c : f32
          linalg.yield %y : f32
        } -> tensor<4x16xf32>"#,
        expect![[r#"
                %C[m, n] += f32(%A[m, k] * %B[k, n])

            The loops have the sizes `m = 4`, `n = 16` and `k = 8`. It reduces over `k`.
        "#]],
    );
}

#[test]
fn only_a_sum_with_the_output_accumulates() {
    assert_eq!(reduction("%y = arith.addf %out, %x"), "%R[i] += %X[i, j]");
    assert_eq!(reduction("%y = arith.addf %s, %x"), "%R[i] = %s + %X[i, j]");
    assert_eq!(reduction("%y = arith.subf %x, %out"), "%R[i] = %X[i, j] - %R[i]");
    assert_eq!(reduction("%y = arith.maxnumf %x, %out"), "%R[i] = maxnumf(%X[i, j], %R[i])");
}

#[test]
fn brackets_keep_the_order_of_the_operations() {
    let of = |first: &str, second: &str| {
        reduction(&format!("%p = arith.{first} %x, %half; %y = arith.{second}"))
    };
    assert_eq!(of("subf", "mulf %p, %s"), "%R[i] = (%X[i, j] - 0.5) * %s");
    assert_eq!(of("subf", "subf %s, %p"), "%R[i] = %s - (%X[i, j] - 0.5)");
    assert_eq!(of("mulf", "divf %s, %p"), "%R[i] = %s / (%X[i, j] * 0.5)");
    assert_eq!(of("mulf", "subf %p, %s"), "%R[i] = %X[i, j] * 0.5 - %s");
}

#[test]
fn a_shared_or_unknown_value_keeps_its_name() {
    assert_eq!(
        reduction("%e = math.exp %x; %y = arith.mulf %e, %e"),
        "%R[i] = %e * %e where %e = exp(%X[i, j])"
    );
    assert_eq!(reduction("%e = my.round %x {up}; %y = arith.addf %e, %out"), "%R[i] += %e");
}

#[test]
fn a_region_may_read_by_its_loop_variables() {
    let region = "%j = linalg.index 1 : index\n%k = arith.addi %j, %n : index
        %e = tensor.extract %T[%k] : tensor<64xf32>\n%b = arith.cmpf ogt, %e, %x; %y = arith.select %b, %s, %out";
    assert_eq!(reduction(region), "%R[i] = select(%T[j + %n] ogt %X[i, j], %s, %R[i])");
}

#[test]
fn a_named_operation_has_its_customary_loops() {
    hover(
        "%$0r = linalg.matmul ins(%A, %B : tensor<4x8xf16>, tensor<8x16xf16>) \
         outs(%C : tensor<4x16xf32>) -> tensor<4x16xf32>",
        expect![[r#"
                %r : tensor<4x16xf32>
                %C[m, n] += f32(%A[m, k]) * f32(%B[k, n])

            The loops have the sizes `m = 4`, `n = 16` and `k = 8`. It reduces over `k`.
        "#]],
    );
    hover(
        "%I = tensor.empty() : tensor<1x9x3xf32> %K = tensor.empty() : tensor<3x3x8xf32>
         %O = tensor.empty() : tensor<1x4x8xf32>
         %r = $0linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
           ins(%I, %K : tensor<1x9x3xf32>, tensor<3x3x8xf32>) outs(%O : tensor<1x4x8xf32>) -> tensor<1x4x8xf32>",
        expect![[r#"
                %O[n, ow, f] += %I[n, ow * 2 + kw, c] * %K[kw, c, f]

            The loops have the sizes `n = 1`, `ow = 4`, `f = 8`, `kw = 3` and `c = 3`. It reduces over `kw` and `c`.
        "#]],
    );
}

#[test]
fn a_dynamic_size_is_followed_to_where_it_is_given() {
    let fill = "linalg.fill ins(%s : f32) outs(@@ : tensor<?x16xf32>) -> tensor<?x16xf32>";
    hover(
        &format!("%r = $0{}", fill.replace("@@", "%D")),
        expect![[r#"
            %D[d0, d1] = %s

        The loops have the sizes `d0 = dim(%D, 0)` and `d1 = 16`.
    "#]],
    );
    let sized = "%rows = affine.min affine_map<()[s0] -> (s0, 64)>()[%n]
        %E = tensor.empty(%rows) : tensor<?x16xf32>";
    hover(
        &format!("{sized}\n%r = $0{}", fill.replace("@@", "%E")),
        expect![[r#"
            %E[d0, d1] = %s

        The loops have the sizes `d0 = %rows` (at most 64) and `d1 = 16`.
    "#]],
    );
}

#[test]
fn a_contraction_under_a_mask_says_so() {
    hover(
        r#"%a = my.a : vector<2x4xf32> %b = my.b : vector<4xf32> %c = my.c : vector<2xf32>
        %m = my.m : vector<2x4xi1>
        %r = vector.mask %m { $0vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>,
            affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>],
            iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>}
            %a, %b, %c : vector<2x4xf32>, vector<4xf32> into vector<2xf32> } : vector<2x4xi1> -> vector<2xf32>"#,
        expect![[r#"
                %c[d0] += %a[d0, d1] * %b[d1]

            The loops have the sizes `d0 = 2` and `d1 = 4`. It reduces over `d1`. Only the points where `%m` is true count.
        "#]],
    );
}

#[test]
fn sizes_that_disagree_give_no_formula() {
    let copy = "%r = $0linalg.copy ins(@@) outs(%C : tensor<4x16xf32>) -> tensor<4x16xf32>";
    assert!(said(&copy.replace("@@", "%X : tensor<4x16xf32>")).contains("%C[d0, d1] = %X[d0, d1]"));
    assert!(!said(&copy.replace("@@", "%A : tensor<4x8xf16>")).contains("%C["));
}

/// The lines of code in the hover on `%r`, on one line. The text must have no finding.
fn code_of(ops: &str) -> String {
    assert_eq!(MLIR.codes(&format!("func.func @f({PARAMETERS}) {{\n{ops}\nreturn\n}}\n")), [""; 0]);
    let text = said(&ops.replacen("%r", "$0%r", 1));
    text.lines().map_while(|line| line.strip_prefix("    ")).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_reduction_drops_the_dimensions_that_it_lists() {
    let of = |short: &str, rest: &str| {
        code_of(&format!(
            "%r = linalg.reduce {short} ins(%X : tensor<4x16xf32>) outs(%R : tensor<4xf32>) dimensions = [1] {rest}"
        ))
    };
    assert_eq!(of("{ arith.addf }", ""), "%r : tensor<4xf32>; %R[d0] += %X[d0, d1]");
    assert_eq!(
        of("{ arith.maximumf {fastmath = #arith.fastmath<nnan>} }", ""),
        "%r : tensor<4xf32>; %R[d0] = maximumf(%R[d0], %X[d0, d1])"
    );
    assert_eq!(of("{ arith.subf }", ""), "%r : tensor<4xf32>");
    assert_eq!(
        of("", "(%x: f32, %out: f32) {\n%y = arith.subf %x, %out : f32\nlinalg.yield %y : f32\n}"),
        "%r : tensor<4xf32>; %R[d0] = %X[d0, d1] - %R[d0]"
    );
    assert_eq!(
        code_of(
            r#"%I = tensor.empty() : tensor<4xf16>  %H = tensor.empty() : tensor<4x16xf16>
            %q, %r = "linalg.reduce"(%X, %H, %R, %I) <{dimensions = array<i64: 1>}> ({
            ^bb0(%x: f32, %h: f16, %a: f32, %b: f16):
              %y = arith.addf %x, %a : f32
              linalg.yield %y, %h : f32, f16
            }) : (tensor<4x16xf32>, tensor<4x16xf16>, tensor<4xf32>, tensor<4xf16>) -> (tensor<4xf32>, tensor<4xf16>)"#
        ),
        "%r : tensor<4xf16>; %R[d0] += %X[d0, d1]; %I[d0] = %H[d0, d1]"
    );
}

#[test]
fn a_map_applies_its_region_to_each_element() {
    let of = |short: &str, rest: &str| {
        code_of(&format!(
            "%r = linalg.map {short} ins(%X, %C : tensor<4x16xf32>, tensor<4x16xf32>) outs(%C : tensor<4x16xf32>) {rest}"
        ))
    };
    let difference = "%r : tensor<4x16xf32>; %C[d0, d1] = %X[d0, d1] - %C[d0, d1]";
    assert_eq!(of("{ arith.subf }", ""), difference);
    for output in ["", ", %o: f32"] {
        let region = format!(
            "(%a: f32, %b: f32{output}) {{\n%y = arith.subf %a, %b : f32\nlinalg.yield %y : f32\n}}"
        );
        assert_eq!(of("", &region), difference);
    }
    assert_eq!(of("{ my.op }", ""), "%r : tensor<4x16xf32>");
}

#[test]
fn an_elementwise_operation_has_a_kind_and_may_have_maps() {
    let of = |kind: &str, rest: &str| {
        code_of(&format!(
            "%r = linalg.elementwise kind=#linalg.elementwise_kind<{kind}> {rest} outs(%C : tensor<4x16xf32>) -> tensor<4x16xf32>"
        ))
    };
    assert_eq!(
        of("exp", "ins(%X : tensor<4x16xf32>)"),
        "%r : tensor<4x16xf32>; %C[d0, d1] = exp(%X[d0, d1])"
    );
    let rows = "indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]
        ins(%X, %R : tensor<4x16xf32>, tensor<4xf32>)";
    assert_eq!(of("sub", rows), "%r : tensor<4x16xf32>; %C[i, j] = %X[i, j] - %R[i]");
}

#[test]
fn a_contraction_combines_by_its_kind_also_under_a_mask() {
    let of = |kind: &str| {
        code_of(&format!(
            r#"%a = my.a : vector<4xf32> %m = my.m : vector<4xi1>
            %r = vector.mask %m {{ vector.contract {{indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>,
                affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<{kind}>}}
                %a, %a, %s : vector<4xf32>, vector<4xf32> into f32 }} : vector<4xi1> -> f32"#
        ))
    };
    assert_eq!(of("add"), "%r : f32; %s += %a[k] * %a[k]");
    assert_eq!(of("mul"), "%r : f32; %s *= %a[k] * %a[k]");
    assert_eq!(of("maxnumf"), "%r : f32; %s = maxnumf(%s, %a[k] * %a[k])");
}

#[test]
fn an_attribute_that_an_operation_does_not_declare_is_not_obeyed() {
    let strided = |name: &str, [input, filter, output]: [&str; 3]| {
        let op = format!(
            "%r = $0linalg.{name} {{strides = dense<2> : tensor<1xi64>}} ins(%I, %K : tensor<{input}xf32>, tensor<{filter}xf32>) outs(%O : tensor<{output}xf32>) -> tensor<{output}xf32>"
        );
        format!(
            "func.func @f(%I: tensor<{input}xf32>, %K: tensor<{filter}xf32>, %O: tensor<{output}xf32>) {{\n{op}\nreturn\n}}\n"
        )
    };
    let ignored = strided("conv_1d", ["8", "3", "6"]);
    assert_eq!(MLIR.codes(&ignored.replace("$0", "")), [""; 0]);
    assert!(!MLIR.hover(&ignored).contains("* 2"));
    let obeyed = strided("conv_1d_nwc_wcf", ["1x8x1", "3x1x1", "1x6x1"]);
    assert_eq!(MLIR.codes(&obeyed.replace("$0", "")), ["invalid"]);

    let maps =
        "[affine_map<(a, b) -> (b, a)>, affine_map<(a, b) -> (b)>, affine_map<(a, b) -> (a)>]";
    let matvec = format!(
        "func.func @f(%M: memref<4x8xf32>, %x: memref<8xf32>, %y: memref<4xf32>) {{\nlinalg.matvec {{indexing_maps = {maps}}} ins(%M, %x : memref<4x8xf32>, memref<8xf32>) outs(%y : memref<4xf32>)\nreturn\n}}\n"
    );
    assert_eq!(MLIR.codes(&matvec), [""; 0]);
}

#[test]
fn an_unsigned_conversion_is_named() {
    let copy = |cast: &str| {
        let text = MLIR.hover(&format!(
            "func.func @f(%A: memref<4xi8>, %B: memref<4xi32>) {{\n$0linalg.copy {{cast = #linalg.type_fn<{cast}>}} ins(%A : memref<4xi8>) outs(%B : memref<4xi32>)\nreturn\n}}\n"
        ));
        text.lines().next().unwrap().trim().to_owned()
    };
    assert_eq!(copy("cast_signed"), "%B[d0] = i32(%A[d0])");
    assert_eq!(copy("cast_unsigned"), "%B[d0] = cast_unsigned(%A[d0])");
}

#[test]
fn several_outputs_are_assigned_together() {
    let warns = |yielded: &str| {
        let same = "affine_map<(i) -> (i)>";
        said(&format!(
            r#"%r:2 = $0linalg.generic {{indexing_maps = [{same}, {same}], iterator_types = ["parallel"]}}
                outs(%R, %R : tensor<4xf32>, tensor<4xf32>) {{
            ^bb0(%a: f32, %b: f32):
              linalg.yield {yielded} : f32, f32
            }} -> (tensor<4xf32>, tensor<4xf32>)"#
        ))
        .contains("All lines read the outputs before any assigns one.")
    };
    assert!(warns("%s, %a"));
    assert!(!warns("%s, %s"));
}

#[test]
fn a_load_keeps_its_name_where_the_region_may_write() {
    let around = |between: &str| {
        let text = MLIR.hover(&format!(
            r#"func.func @f(%M: memref<f32>, %Y: memref<4xf32>) {{
            $0linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}} outs(%Y : memref<4xf32>) {{
            ^bb0(%y: f32):
              %a = memref.load %M[] : memref<f32>
              {between}
              %b = memref.load %M[] : memref<f32>
              %d = arith.subf %b, %a : f32
              linalg.yield %d : f32
            }}
            return
            }}"#
        ));
        text.lines().next().unwrap().trim().to_owned()
    };
    assert_eq!(around("memref.store %y, %M[] : memref<f32>"), "%Y[i] = %b - %a");
    assert_eq!(around("a.unknown %M : memref<f32>"), "%Y[i] = %b - %a");
    assert_eq!(around(""), "%Y[i] = %M[] - %M[]");
}

#[test]
fn a_signed_conversion_of_one_bit_is_named() {
    let of = |ty: &str, op: &str| {
        let text = MLIR.hover(&format!(
            "func.func @f(%A: memref<4x{ty}>, %B: memref<4xi32>) {{\n$0linalg.{}\nreturn\n}}\n",
            op.replace("@@", &format!("ins(%A : memref<4x{ty}>) outs(%B : memref<4xi32>)"))
        ));
        text.lines().next().unwrap().trim().to_owned()
    };
    let generic = |ty: &str| {
        let body = format!("%e = arith.extsi %a : {ty} to i32\nlinalg.yield %e : i32");
        let same = "affine_map<(d0) -> (d0)>";
        of(
            ty,
            &format!(
                "generic {{indexing_maps = [{same}, {same}], iterator_types = [\"parallel\"]}} @@ {{\n^bb0(%a: {ty}, %b: i32):\n{body}\n}}"
            ),
        )
    };
    assert_eq!([generic("i1"), generic("i8")], ["%B[d0] = extsi(%A[d0])", "%B[d0] = i32(%A[d0])"]);
    assert_eq!(of("i1", "copy @@"), "%B[d0] = cast_signed(%A[d0])");
}

/// The formula of a `linalg.map` from `%U` to `%V`, whose region makes `%y` of `%u`.
fn mapped([from, to]: [&str; 2], region: &str) -> String {
    code_of(&format!(
        "%U = a.get : tensor<4x{from}>\n%V = a.get : tensor<4x{to}>\n%r = linalg.map ins(%U : tensor<4x{from}>) outs(%V : tensor<4x{to}>) (%u: {from}, %v: {to}) {{\n{region}\nlinalg.yield %y : {to}\n}}"
    ))
}

#[test]
fn a_constant_is_the_number_that_its_type_holds() {
    let of = |ty: &str| {
        mapped([ty; 2], &format!("%k = arith.constant 200 : {ty}\n%y = arith.maxsi %u, %k : {ty}"))
    };
    assert!(of("i8").ends_with("maxsi(%U[d0], -56)"), "{}", of("i8"));
    assert!(of("i16").ends_with("maxsi(%U[d0], 200)"));
}

#[test]
fn a_conversion_with_a_rounding_mode_keeps_its_name() {
    let of =
        |mode: &str| mapped(["f32", "f16"], &format!("%y = arith.truncf %u {mode} : f32 to f16"));
    assert!(of("").ends_with("%V[d0] = f16(%U[d0])"));
    assert!(of("downward").ends_with("%V[d0] = %y"));
}

#[test]
fn a_named_sum_of_truths_is_a_disjunction() {
    let of = |ty: &str| {
        code_of(&format!(
            "%P = a.get : {ty}\n%r = linalg.add ins(%P, %P : {ty}, {ty}) outs(%P : {ty}) -> {ty}"
        ))
    };
    assert!(of("tensor<4xi1>").ends_with("%P[d0] | %P[d0]"));
    assert!(of("tensor<4xi8>").ends_with("%P[d0] + %P[d0]"));
    let on_truths = |op: &str, result: &str| {
        let ty = "tensor<4xi1>";
        code_of(&format!(
            "%P = a.get : {ty}\n%r = linalg.{op} ins(%P, %P : {ty}, {ty}) outs(%P : {ty}) {result}"
        ))
    };
    let by_kind = "elementwise kind=#linalg.elementwise_kind<add>";
    assert!(on_truths(by_kind, "-> tensor<4xi1>").ends_with("%P[d0] | %P[d0]"));
    assert!(on_truths("map { arith.addi }", "").ends_with("%P[d0] + %P[d0]"));
}
