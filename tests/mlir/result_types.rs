//! The types of the results of operations that have no grammar.

use crate::{MLIR, function};

/// The first line of the hover at `$0`, or else on the first result.
fn shown(operation: &str) -> String {
    let marked = if operation.contains("$0") { operation.into() } else { format!("$0{operation}") };
    MLIR.hover(&function(&marked)).lines().next().unwrap().trim().into()
}

#[test]
fn a_result_has_the_type_that_its_operation_states() {
    let record = "!llvm.struct<(ptr<1>, i64, array<2 x vector<4xf32>>)>";
    let member = |position| format!("%r = llvm.extractvalue %s[{position}] : {record}");
    let cases = [
        ("%r = scf.index_switch %n -> index\ndefault { scf.yield %m : index }", "index"),
        (
            "%r = linalg.softmax dimension(0) ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>",
            "tensor<4xf32>",
        ),
        (
            "%r = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %u : tensor<4xf32> -> tensor<2x2xf32>",
            "tensor<2x2xf32>",
        ),
        ("%r = llvm.getelementptr %p[%x] : (!llvm.ptr, i32) -> !llvm.ptr<3>, f32", "!llvm.ptr<3>"),
        ("%r = llvm.load %p {alignment = 4 : i64} : !llvm.ptr -> i16 loc(unknown)", "i16"),
        ("%r = llvm.intr.maxnum(%a, %b) : (f32, f32) -> f32", "f32"),
        ("%r = llvm.extractelement %v[%x : i32] : vector<4xf16>", "f16"),
        ("%r = llvm.insertelement %a, %v[%x : i32] : vector<4xf16>", "vector<4xf16>"),
        ("%r = llvm.shufflevector %v, %v [0, 5] : vector<4xf16>", "vector<2xf16>"),
        ("%r = llvm.fcmp \"olt\" %v, %v : vector<4xf16>", "vector<4xi1>"),
        ("%r = llvm.ptrtoint %p : !llvm.ptr to i64", "i64"),
        (&member("0"), "!llvm.ptr<1>"),
        (&member("1"), "i64"),
        (&member("2, 1"), "vector<4xf32>"),
        ("%a, $0%r = gpu.shuffle xor %b, %x, %y : f32", "i1"),
        (
            "%r = iree_tensor_ext.dispatch.tensor.load %b, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<4xf32>",
            "tensor<4xf32>",
        ),
    ];
    for (operation, ty) in cases {
        assert_eq!(shown(operation), format!("%r : {ty}"));
    }
}

#[test]
fn any_other_result_shows_its_definition() {
    let operations = [
        "%r = my.convert %x : i32 -> f32",
        "%r = linalg.other ins(%t : tensor<4xf32>) -> tensor<4xf32>",
        // Up to LLVM 17, the type of the pointer implied that of the result.
        "%r = llvm.load %p : !llvm.ptr<i32>",
        "%r = hal.tensor.import %b : !hal.buffer_view -> tensor<4xi1> as tensor<4xi8>",
        "%r = flow.dispatch @a::@b(%t) : (tensor<4xf32>) -> %t",
        "%r, %s = llvm.intr.sincos(%a) : (f32) -> f32",
        "%r = llvm.extractvalue %s[2] : !llvm.struct<(i32, i64)>",
    ];
    for operation in operations {
        assert_eq!(shown(operation), operation);
    }
}

#[test]
fn a_type_that_is_only_shown_makes_no_error() {
    let text = "%p = a.get\n%r = llvm.load %p : !llvm.ptr -> i16\n%s = arith.addi %r, %x : i32";
    assert_eq!(MLIR.codes(&function(text)), [""; 0]);
}
