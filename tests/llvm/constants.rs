//! The expected values of the expressions that LLVM 22 still has are those of its `opt`.

use expect_test::expect;

use crate::support::LLVM;

const MODULE: &str = r#"target datalayout = "e-i64:64-p1:32:32-p2:64:64:64:32-ni:3"
%record = type { i8, i64, [3 x i16] }
%packed = type <{ i8, i64 }>
%endless = type { i8, %endless }
@table = global [10 x i32] zeroinitializer
@other = global i8 0
@maybe = extern_weak global i8
"#;

/// Each line is a typed constant, then ` => ` and what `fix` makes of it, if anything.
#[track_caller]
fn folds(module: &str, table: &str) {
    let (mut before, mut after) = (module.to_owned(), module.to_owned());
    for (index, line) in table.trim().lines().map(str::trim).enumerate() {
        let (from, to) = line.split_once(" => ").unwrap_or((line, line));
        before += &format!("@c{index} = global {from}\n");
        after += &format!("@c{index} = global {to}\n");
    }
    assert!(!LLVM.codes(&before).contains(&"syntax".into()), "{}", LLVM.findings(&before));
    let fixed = LLVM.fix(&before);
    assert_eq!(fixed.lines().count(), after.lines().count());
    fixed.lines().zip(after.lines()).for_each(|(fixed, wanted)| assert_eq!(fixed, wanted));
}

#[test]
fn operators_and_casts() {
    folds(MODULE, "
        i8 add (i8 100, i8 100) => i8 -56
        i8 add nsw (i8 127, i8 1) => i8 -128
        i128 sub (i128 0, i128 18446744073709551616) => i128 -18446744073709551616
        i200 sub (i200 1, i200 3) => i200 -2
        i1 xor (i1 true, i1 true) => i1 false
        i8 trunc (i32 511 to i8) => i8 -1
        i8 add (i8 poison, i8 1) => i8 poison
        i32 bitcast (float 1.0 to i32) => i32 1065353216
        double bitcast (i64 4611686018427387904 to double) => double 2.000000e+00
        float bitcast (i32 1036831949 to float) => float 0x3FB99999A0000000
        i16 bitcast (<2 x i8> <i8 1, i8 2> to i16) => i16 513
        <2 x i8> bitcast (i16 513 to <2 x i8>) => <2 x i8> <i8 1, i8 2>
        ptr inttoptr (i64 0 to ptr) => ptr null
        ptr bitcast (ptr @table to ptr) => ptr @table
        i64 xor (i64 ptrtoint (ptr @table to i64), i64 0) => i64 ptrtoint (ptr @table to i64)
        i64 ptrtoint (ptr addrspace(1) inttoptr (i64 -1 to ptr addrspace(1)) to i64) => i64 4294967295
        [2 x i8] [i8 add (i8 1, i8 2), i8 7] => [2 x i8] [i8 3, i8 7]
    ");
}

#[test]
fn lanes_follow_the_byte_order() {
    folds(
        "target datalayout = \"E\"\n",
        "
        i16 bitcast (<2 x i8> <i8 1, i8 2> to i16) => i16 258
        <2 x i8> bitcast (i16 258 to <2 x i8>) => <2 x i8> <i8 1, i8 2>
    ",
    );
}

#[test]
fn vectors() {
    folds(MODULE, "
        <2 x i8> add (<2 x i8> <i8 1, i8 poison>, <2 x i8> <i8 2, i8 2>) => <2 x i8> <i8 3, i8 poison>
        <2 x i8> add (<2 x i8> splat (i8 1), <2 x i8> splat (i8 2)) => <2 x i8> splat (i8 3)
        <2 x i8> add (<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 2, i8 1>) => <2 x i8> <i8 3, i8 3>
        i8 extractelement (<2 x i8> <i8 5, i8 6>, i32 1) => i8 6
        i8 extractelement (<2 x i8> <i8 5, i8 6>, i32 2) => i8 poison
        <2 x i8> insertelement (<2 x i8> zeroinitializer, i8 9, i32 1) => <2 x i8> <i8 0, i8 9>
        <3 x i8> shufflevector (<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <3 x i32> <i32 3, i32 poison, i32 0>) => <3 x i8> <i8 4, i8 undef, i8 1>
    ");
}

#[test]
fn addresses() {
    folds(MODULE, "
        ptr getelementptr ([10 x i32], ptr @table, i64 0, i64 0) => ptr @table
        ptr getelementptr (i8, ptr getelementptr (i32, ptr @table, i64 1), i64 -4) => ptr @table
        ptr getelementptr (i16, ptr getelementptr inbounds (i32, ptr @table, i64 20), i8 -1) => ptr getelementptr (i8, ptr @table, i64 78)
        i64 ptrtoint (ptr getelementptr (%record, ptr null, i32 1) to i64) => i64 24
        i64 ptrtoint (ptr getelementptr (%record, ptr null, i32 0, i32 2, i32 1) to i64) => i64 18
        i64 ptrtoint (ptr getelementptr (%packed, ptr null, i32 1) to i64) => i64 9
        i64 ptrtoint (ptr getelementptr (<3 x i32>, ptr null, i32 1) to i64) => i64 16
        i64 ptrtoint (ptr getelementptr (x86_fp80, ptr null, i32 1) to i64) => i64 16
        i64 ptrtoint (ptr addrspace(2) getelementptr (i8, ptr addrspace(2) null, i32 -1) to i64) => i64 4294967295
        i64 sub (i64 ptrtoint (ptr getelementptr (i32, ptr @table, i64 6) to i64), i64 ptrtoint (ptr @table to i64)) => i64 24
    ");
}

#[test]
fn what_is_not_known_stays() {
    folds(MODULE, "
        ptr getelementptr ([10 x i32], ptr @table, i64 0, i64 6)
        ptr getelementptr inrange(0, 4) (i8, ptr @table, i64 0)
        ptr inttoptr (i64 ptrtoint (ptr @table to i64) to ptr)
        ptr addrspace(1) addrspacecast (ptr null to ptr addrspace(1))
        ptr addrspace(3) inttoptr (i64 0 to ptr addrspace(3))
        i64 sub (i64 ptrtoint (ptr @table to i64), i64 ptrtoint (ptr @other to i64))
        i128 sub (i128 ptrtoint (ptr getelementptr (i8, ptr @table, i64 99) to i128), i128 ptrtoint (ptr @table to i128))
        i64 ptrtoint (ptr getelementptr (%endless, ptr null, i32 1) to i64)
        i64 ptrtoint (ptr getelementptr (<vscale x 1 x i8>, ptr null, i32 1) to i64)
        i8 add (i8 undef, i8 1)
        i8 udiv (i8 1, i8 0)
        i32 bitcast (float 0x7FF8000000000000 to i32)
        i1 icmp eq (ptr @maybe, ptr null)
        i1 icmp eq (ptr @table, ptr @other)
    ");
}

#[test]
fn expressions_of_older_files() {
    folds("@g = global [2 x i32] zeroinitializer\n", "
        i8 sdiv (i8 -7, i8 2) => i8 -3
        i8 shl (i8 1, i8 8) => i8 poison
        i16 sext (i8 -2 to i16) => i16 -2
        i1 icmp slt (i8 -1, i8 0) => i1 true
        i1 icmp eq ([2 x i32]* @g, [2 x i32]* null) => i1 false
        i8 select (i1 false, i8 1, i8 2) => i8 2
        <2 x i8> select (<2 x i1> <i1 true, i1 false>, <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>) => <2 x i8> <i8 1, i8 4>
        float fadd (float 1.5, float sitofp (i8 -3 to float)) => float -1.500000e+00
        i8 fptoui (double 256.0 to i8) => i8 poison
        i8 fptosi (double -128.9 to i8) => i8 -128
        i8* bitcast ([2 x i32]* @g to i8*)
        i32* getelementptr ([2 x i32], [2 x i32]* @g, i64 0, i64 add (i64 1, i64 -1)) => i32* getelementptr ([2 x i32], [2 x i32]* @g, i64 0, i64 0)
    ");
}

#[test]
fn a_scalable_splat_keeps_its_old_form() {
    let ty = "<vscale x 2 x i8>";
    let splat = format!(
        "shufflevector ({ty} insertelement ({ty} poison, i8 1, i32 0), {ty} poison, <vscale x 2 x i32> zeroinitializer)"
    );
    assert!(LLVM.codes(&format!("define {ty} @f() {{\n  ret {ty} {splat}\n}}")).is_empty());
}

#[test]
fn hover_shows_the_address_and_counts_identical_uses() {
    let text = "@a = global ptr $0getelementptr inbounds ([10 x i32], ptr @table, i64 0, i64 6)
@flags_differ = global ptr getelementptr ([10 x i32], ptr @table, i64 0, i64 6)
define ptr @f() {
  ret ptr getelementptr inbounds([10 x i32],ptr @\"table\",i64 0,i64 u0x6)
}";
    expect![[r#"
            @table + 24 bytes

        `@table` takes 40 bytes. The file has 2 identical uses of it.
    "#]]
    .assert_eq(&LLVM.hover(&format!("{MODULE}{text}")));
}

#[test]
fn hover_shows_a_size_and_its_layout() {
    let text =
        "@size = global i64 $0ptrtoint (ptr getelementptr ({ i8, i64 }, ptr null, i32 1) to i64)";
    expect![[r#"
            i64 16

        This is its only use in the file.
    "#]]
    .assert_eq(&LLVM.hover(&format!("{MODULE}{text}")));
    expect![[r#"
            i64 8

        The file names no data layout, so this is by the default one. This is its only use in the file.
    "#]].assert_eq(&LLVM.hover(&text.replace("i8, i64", "i8, i32")));
}

#[test]
fn all_that_tells_constants_apart_is_in_their_key() {
    let uses = |first: &str, second: &str| {
        let text = format!(
            "@g = global i8 0\ndefine void @f() {{\n  {first}\n  {}\n  ret void\n}}",
            second.replace("$0", "")
        );
        LLVM.hover(&text).contains("2 identical uses")
    };
    let pairs = [
        ("call void $0asm \"nop\", \"~{memory}\"()", "~{memory}", ""),
        ("call void $0asm sideeffect \"nop\", \"\"()", " sideeffect", ""),
        ("call void $0asm \"\", \"r\"(i8 0)", "i8", "i16"),
        ("freeze ptr $0ptrauth (ptr @g, i32 0, i64 7)", "7", "8"),
        ("freeze { i8, i8 } $0{ i8 1, i8 2 }", "2", "3"),
        ("freeze i16* $0bitcast (i8* @g to i16*)", "i16", "i32"),
        ("freeze i8 $0add nuw (i8 undef, i8 1)", "nuw", "nsw"),
    ];
    for (line, part, other) in pairs {
        assert!(uses(line, line), "{line}");
        assert!(!uses(line, &line.replace(part, other)), "{line}");
    }
}
