//! A function that LLVM would refuse gets an error at the token, and is not analysed.

use expect_test::expect;

use crate::support::{LLVM, verifier};

fn function(rest: &str) -> String {
    format!("define void @f(i8 %x, i1 %b) {{\nentry:\n  $0%c = icmp ule i8 %x, -1\n  {rest}\n}}")
}

#[test]
fn flaws_stop_the_analyses() {
    let flawed = [
        "%a = add i16 %x, 1\n  ret void",
        "%a = zext i8 %x to i4\n  ret void",
        "%a = select i8 %x, i8 1, i8 2\n  ret void",
        "%a = add i8 %a, 1\n  ret void",
        "ret i8 %x",
        "br label %entry",
        "br label %x",
        "%5 = add i8 %x, 1\n  %4 = add i8 %x, 1\n  ret void",
        "br label %next\nnext:\n  %p = phi i8 [ 1, %next ]\n  ret void",
        "switch i8 %x, label %end [ i8 1, label %end i8 1, label %end ]\nend:\n  ret void",
        "br i1 %b, label %one, label %end\none:\n  %a = add i8 %x, 1\n  br label %end\nend:\n  %z = add i8 %a, 1\n  ret void",
        "jump label %end\nend:\n  ret void",
    ];
    let mut causes = String::new();
    for rest in flawed {
        let codes = LLVM.codes(&function(rest).replace("$0", ""));
        let is_unknown = rest.starts_with("jump");
        let expected =
            if is_unknown { &["unknown-word", "not-analysed"][..] } else { &["invalid"] };
        assert!(expected.iter().all(|code| codes.contains(&code.to_string())), "{rest}: {codes:?}");
        assert!(codes.iter().all(|code| expected.contains(&code.as_str())), "{rest}: {codes:?}");
        causes += LLVM.hover(&function(rest)).lines().last().unwrap();
        causes += "\n";
    }
    expect![[r#"
        - This function is not analysed: it uses a value with another type than it has (line 4)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it uses a value where its definition does not dominate (line 4)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it has a block that is not well formed (line 4)
        - This function is not analysed: it uses a value as a block (line 4)
        - This function is not analysed: it has a number that is out of order (line 5)
        - This function is not analysed: it has a phi that does not match its predecessors (line 6)
        - This function is not analysed: it has an instruction whose operands do not fit it (line 4)
        - This function is not analysed: it uses a value where its definition does not dominate (line 9)
        - This function is not analysed: it has an unknown instruction that may be a terminator (line 4)
    "#]].assert_eq(&causes);
}

#[test]
fn unreachable_code_may_use_itself() {
    let text =
        function("ret void\ndead:\n  %a = add i8 %a, 1\n  %d = icmp eq i8 %a, 0\n  br label %dead");
    assert_eq!(LLVM.codes(&text.replace("$0", "")), ["compare-always-true"]);
}

/// Each case is a module's text in which `«wrong|right»` marks a slip and its correction. Gives the
/// findings of the slips, and checks that the corrected texts have no error.
fn slips(cases: &[&str], around: fn(&str) -> String) -> String {
    let mut findings = String::new();
    for case in cases {
        let (before, rest) = case.split_once('«').unwrap();
        let (choices, after) = rest.split_once('»').unwrap();
        let (wrong, right) = choices.split_once('|').unwrap();
        let [wrong, right] = [wrong, right].map(|it| around(&[before, it, after].concat()));
        assert_eq!(complaints(&right), "", "{right}");
        let found = complaints(&wrong);
        assert_ne!(found, "", "{wrong}");
        findings += &found;
    }
    findings
}

/// The findings of the verifier and the reader, without the note that every first error has.
fn complaints(text: &str) -> String {
    let mut lines = String::new();
    for found in LLVM.check(text) {
        let code = found["code"].as_str().unwrap();
        if found["severity"] != "error" && !["unknown-word", "not-analysed"].contains(&code) {
            continue;
        }
        assert_eq!(found["fixable"], false);
        let (line, column) = (&found["line"], &found["column"]);
        lines += &format!("{line}:{column} {code}: {}\n", found["message"].as_str().unwrap());
        for reason in found["reasons"].as_array().unwrap() {
            let message = reason["message"].as_str().unwrap();
            if !message.contains("is not analysed") {
                lines += &format!("  line {}: {message}\n", reason["line"]);
            }
        }
    }
    lines
}

fn in_body(lines: &str) -> String {
    format!(
        "define void @f(i8 %x, i1 %b, ptr %p, float %r, <2 x i8> %v) {{\nentry:\n{lines}\nret void\n}}
%pair = type {{ i8, i32 }}\ndeclare void @g(i8, ...)\ndeclare float @llvm.fabs.f32(float)
!0 = !{{i8 0, i8 4}}\n"
    )
}

#[test]
fn types_of_operands_and_results() {
    let cases = [
        "%a = add «i16|i8» %x, 1",
        "%a = add i8 %x, «null|1»",
        "%a = «add|fadd» float %r, %r",
        "%a = «fmul|mul» i8 %x, %x",
        "%a = «icmp|fcmp» ult float %r, %r",
        "%a = select «i8 %x|i1 %b», i8 1, i8 2",
        "%a = select i1 %b, i8 1, «i16|i8» 2",
        "%a = zext i8 %x to «i4|i9»",
        "%a = zext <2 x i8> %v to <«3|2» x i16>",
        "%a = «fptrunc|fpext» float %r to double",
        "%a = bitcast float %r to «i64|i32»",
        "%a = addrspacecast ptr %p to ptr«| addrspace(1)»",
        "%a = load i8, «i8 %x|ptr %p»",
        "%a = load «i16|i8», ptr %p, !range !0",
        "store «ptr %p, i8 %x|i8 %x, ptr %p»",
        "%a = cmpxchg ptr %p, i8 0, «i16|i8» 1 seq_cst seq_cst",
        "%a = extractelement «i8 %x|<2 x i8> %v», i32 0",
        "%a = insertelement <2 x i8> %v, «i16|i8» 1, i32 0",
        "%a = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 «4|3»>",
        "%a = getelementptr i8, ptr %p, «float %r|i8 %x»",
        "%a = getelementptr %pair, ptr %p, i64 0, «i64|i32» 1",
        "%a = getelementptr %pair, ptr %p, i64 0, i32 «2|1»",
        "%a = getelementptr «i8|[2 x i8]», ptr %p, i64 0, i64 1",
        "%a = extractvalue [2 x i8] zeroinitializer, «2|1»",
        "%a = extractvalue %pair zeroinitializer, «1|0»\nstore i8 %a, ptr %p",
        "%a = insertvalue %pair poison, i8 %x, «1|0»",
        "ret «i8 %x|void»",
        r#"store [«4|2» x i8] c"a\00", ptr %p"#,
    ];
    expect![[r#"
        3:14 invalid: expected a value of type `i16`, but `%x` is `i8`
          line 1: `%x` is defined here
        3:17 invalid: expected a value of type `i8`, found `null`
        3:10 invalid: expected an integer or a vector of integers for `add`, found `float`
        3:11 invalid: expected a floating-point type or a vector of one for `fmul`, found `i8`
        3:15 invalid: expected integers or pointers for `icmp`, found `float`
        3:13 invalid: expected `i1` for `select`, found `i8`
        3:26 invalid: expected `i8` for `select`, found `i16`
          line 3: it must have this type
        3:6 invalid: cannot cast `i8` to `i4`: `zext` takes an integer to a wider one
        3:6 invalid: cannot cast `<2 x i8>` to `<3 x i16>`: `zext` keeps the number of lanes
        3:6 invalid: cannot cast `float` to `double`: `fptrunc` takes a floating-point type to a narrower one
        3:6 invalid: cannot cast `float` to `i64`: `bitcast` keeps the size, and takes pointers only to pointers of their address space
        3:6 invalid: cannot cast `ptr` to `ptr`: `addrspacecast` takes a pointer to another address space
        3:15 invalid: expected a pointer for `load`, found `i8`
        3:1 invalid: expected a `!range` of `i16`, found one of `i8`
          line 9: the range
        3:15 invalid: expected a pointer for `store`, found `i8`
        3:28 invalid: expected `i8` for `cmpxchg`, found `i16`
          line 3: it must have this type
        3:21 invalid: expected a vector for `extractelement`, found `i8`
        3:33 invalid: expected `i8` for `insertelement`, found `i16`
        3:56 invalid: expected indices below 4 in the mask, found 4
        3:32 invalid: expected an integer or a vector of integers for `getelementptr`, found `float`
        3:46 invalid: expected a constant `i32` as an index into `%pair`
        3:46 invalid: expected an index below 2 into `%pair`
        3:43 invalid: expected no further index: `i8` has no members
        3:6 invalid: expected an index below 2 into `[2 x i8]`, found 2
        3:6 invalid: this member is `i32`, but is used as `i8`
        3:32 invalid: this member is `i32`, but is used as `i8`
        3:5 invalid: expected `void` for `ret`, found `i8`
          line 1: the function's result
        3:16 invalid: expected a value of type `[4 x i8]`, but this string is `[2 x i8]`
    "#]].assert_eq(&slips(&cases, in_body));
}

#[test]
fn calls_flags_and_attributes() {
    let cases = [
        "call void (i8, ...) @g(«|i8 1, i8 2»)",
        "call void (i8, ...) @g(«i16|i8» 1)",
        "call void «%x|%p»()",
        "%a = call i8 @llvm.umin.i8(i8 %x, «i16|i8» 1)",
        "%a = call i8 @llvm.abs.i8(i8 %x, i1 «%b|true»)",
        "%a = call i8 @llvm.ctlz.i8(«|i8 %x, »i1 true)",
        "%a = call float @llvm.fabs.f32(«double|float» 1.0)",
        "%a = call «double|float» @llvm.fabs.f32(float %r)",
        "%a = «and|add» nsw i8 %x, 1",
        "%a = lshr «nuw|exact» i8 %x, 1",
        "%a = select nnan i1 %b, «i8 1, i8 2|float %r, float %r»",
        "%a = load i8, ptr %p, align «6|8»",
        "call void (i8, ...) @g(i8 «nonnull|signext» 1)",
        "call void (i8, ...) @g(i8 1, ptr «zeroext|nonnull» %p)",
        "call void (i8, ...) @g(i8 range(«i16|i8» 0, 9) 1)",
    ];
    expect![[r#"
        3:24 invalid: expected at least 1 argument, found 0
          line 3: the type of the call
        3:24 invalid: expected an argument of type `i8`, found `i16`
          line 3: the type of the call
        3:11 invalid: expected a pointer for `call`, found `i8`
        3:35 invalid: expected `i8` as argument 2 of `llvm.umin`, found `i16`
          line 3: `llvm.umin` has the type `T (T, T)`
        3:37 invalid: expected a constant number as argument 2 of `llvm.abs`, since it is `immarg`
          line 3: `llvm.abs` has the type `T (T, i1 immarg %is_int_min_poison)`
        3:28 invalid: expected `i8` as argument 1 of `llvm.ctlz`, found `i1`
          line 3: `llvm.ctlz` has the type `T (T, i1 immarg %is_zero_poison)`
        3:32 invalid: expected `float` as argument 1 of `llvm.fabs`, found `double`
          line 3: `llvm.fabs` has the type `T (T)`
        3:33 invalid: expected `double` as argument 1 of `llvm.fabs`, found `float`
          line 3: `llvm.fabs` has the type `T (T)`
        3:10 invalid: `nsw` does not fit `and`, which takes no flags
        3:11 invalid: `nuw` does not fit `lshr`, which takes `exact`
        3:13 invalid: expected a floating-point result for a fast-math flag, found `i8`
        3:29 invalid: expected an alignment that is a power of two up to 2^32, found `6`
        3:27 invalid: expected a pointer for `nonnull`, found `i8`
        3:34 invalid: expected an integer for `zeroext`, found `ptr`
        3:27 invalid: expected `i16` for `range`, found `i8`
    "#]]
    .assert_eq(&slips(&cases, in_body));
}

/// Like `slips` in a body. Where LLVM is at hand, it must agree.
fn judged_slips(cases: &[&str]) -> String {
    for case in cases.iter().filter(|_| verifier::is_wanted()) {
        let parts: Vec<_> = case.split(['«', '|', '»']).collect();
        let [wrong, right] = [1, 2].map(|it| in_body(&[parts[0], parts[it], parts[3]].concat()));
        assert_eq!(verifier::verify(LLVM, &right), Ok(()));
        assert!(verifier::verify(LLVM, &wrong).is_err(), "LLVM accepts\n{wrong}");
    }
    slips(cases, in_body)
}

#[test]
fn calls_of_intrinsics_fit_their_prototypes() {
    let cases = [
        "call void @llvm.memcpy.p0.p0.i8(ptr %p, ptr %p, i8 %x«|, i1 false»)",
        "call void @llvm.memmove.p0.p0.i8(ptr %p, «i8 %x|ptr %p», i8 %x, i1 false)",
        "call void @llvm.memset.p0.i64(ptr %p, «i32|i8» 0, i64 4, i1 false)",
        "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 «%b|true»)",
        "%a = call «i8 @llvm.sqrt.i8(i8 %x|float @llvm.sqrt.f32(float %r»)",
        "%a = call float @llvm.fma.f32(float %r, float %r«|, float %r»)",
        "%a = call «i16|i8» @llvm.vector.reduce.add.v2i8(<2 x i8> %v)",
        "%a = call i8 @llvm.vector.reduce.add.v2i8(«i8 %x|<2 x i8> %v»)",
        "%a = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <«4|2» x i1> poison, <2 x i8> %v)",
        "%a = call i8 @llvm.«smxa|smax».i8(i8 %x, i8 1)",
        "%a = call i8 @llvm.vector.«redcue.ad|reduce.add».v2i8(<2 x i8> %v)",
    ];
    expect![[r#"
        3:11 invalid: expected 4 arguments for `llvm.memcpy`, found 3
          line 3: `llvm.memcpy` has the type `void (ptr %to, ptr %from, T %length, i1 immarg %is_volatile)`
        3:42 invalid: expected `ptr` as argument 2 of `llvm.memmove`, found `i8`
          line 3: `llvm.memmove` has the type `void (ptr %to, ptr %from, T %length, i1 immarg %is_volatile)`
        3:39 invalid: expected `i8` as argument 2 of `llvm.memset`, found `i32`
          line 3: `llvm.memset` has the type `void (ptr %to, i8 %byte, T %length, i1 immarg %is_volatile)`
        3:55 invalid: expected a constant number as argument 4 of `llvm.memset`, since it is `immarg`
          line 3: `llvm.memset` has the type `void (ptr %to, i8 %byte, T %length, i1 immarg %is_volatile)`
        3:14 invalid: expected a floating-point type as the result of `llvm.sqrt`, found `i8`
          line 3: `llvm.sqrt` has the type `T (T)`
        3:17 invalid: expected 3 arguments for `llvm.fma`, found 2
          line 3: `llvm.fma` has the type `T (T, T, T)`
        3:15 invalid: expected `i8` as the result of `llvm.vector.reduce.add`, found `i16`
          line 3: `llvm.vector.reduce.add` has the type `lane(T) (T)`
        3:43 invalid: expected a vector of integers as argument 1 of `llvm.vector.reduce.add`, found `i8`
          line 3: `llvm.vector.reduce.add` has the type `lane(T) (T)`
        3:54 invalid: expected `<2 x i1>` as argument 2 of `llvm.masked.load`, found `<4 x i1>`
          line 3: `llvm.masked.load` has the type `T (ptr, <N x i1> %mask, T %passthru)`
        3:20 unknown-word: `smxa` is not a known intrinsic; did you mean `smax`?
        3:20 unknown-word: `vector.redcue.ad` is not a known intrinsic; did you mean `vector.reduce.add`?
    "#]].assert_eq(&judged_slips(&cases));
    let older_and_unlisted = "call void @llvm.lifetime.start.p0i8(i64 1, i8* %p)
call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p, i8* %p, i64 1, i32 1, i1 false)
%a = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 1, <2 x i1> poison, <2 x i8> %v)
%c = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false)
%d = call { float, i32 } @llvm.frexp.f32.i32(float %r)
%e = call i8 @llvm.expect.with.probability.i8(i8 %x, i8 1, double 0.5)
call void @llvm.memcpy.element.unordered.atomic.p0.p0.i8(ptr align 1 %p, ptr align 1 %p, i8 %x, i32 1)";
    assert_eq!(complaints(&in_body(older_and_unlisted)), "");
}

#[test]
fn a_float_literal_is_exact_in_its_type() {
    let cases = [
        "%a = fadd float %r, «0.1|0x3FB99999A0000000»",
        "%a = fneg float «0x3690000000000000|0x36A0000000000000»",
        "%a = fneg half «65536.0|65504.0»",
        "%a = fneg <1 x bfloat> <bfloat «257.0|258.0»>",
        "%a = fneg «float|double» 1.0e300",
        "%a = fneg «float|half» 0xH3C00",
        "%a = fneg x86_fp80 «1.0|0xK3FFF8000000000000000»",
        "%a = fneg float «0.3|0x7FF0000000000000»",
    ];
    expect![[r#"
        3:21 invalid: expected a value of type `float`, but `0.1` is not exact in it; the nearest is `0x3FB99999A0000000`
        3:17 invalid: expected a value of type `float`, but `0x3690000000000000` is not exact in it; the nearest is `0x0000000000000000`
        3:16 invalid: expected a value of type `half`, but `65536.0` is too large
        3:32 invalid: expected a value of type `bfloat`, but `257.0` is not exact in it; the nearest is `0x4070000000000000`
        3:17 invalid: expected a value of type `float`, but `1.0e300` is too large
        3:17 invalid: expected a value of type `float`, but `0xH3C00` is `half`
        3:20 invalid: expected a value of type `x86_fp80`, but `1.0` is a `double`; write the bits after `0xK`
        3:17 invalid: expected a value of type `float`, but `0.3` is not exact in it; the nearest is `0x3FD3333340000000`
    "#]].assert_eq(&judged_slips(&cases));
}

#[test]
fn memory_and_atomics() {
    let cases = [
        "%a = alloca «void|i8»",
        "%a = atomicrmw «fadd|add» ptr %p, i8 1 monotonic",
        "%a = atomicrmw «add|xchg» ptr %p, float %r monotonic",
        "%a = atomicrmw volatile or ptr %p, «i1 %b|i8 %x» monotonic",
        "%a = atomicrmw add ptr %p, i8 1 «unordered|acq_rel»",
        "%a = load atomic i8, ptr %p «release|acquire», align 1",
        "%a = load atomic i8, ptr %p«| unordered», align 1",
        "%a = load atomic i8, ptr %p «aquire|acquire», align 1",
        "%a = load atomic i8, ptr %p acquire«|, align 1»",
        "%a = load atomic «i24|i32», ptr %p syncscope(\"one\") seq_cst, align 4",
        "%a = load «|atomic »i8, ptr %p acquire, align 1",
        "store atomic i8 1, ptr %p «acquire|release», align 1",
        "%a = cmpxchg ptr %p, i8 0, i8 1 monotonic «release|seq_cst»",
        "%a = cmpxchg weak ptr %p, i8 0, i8 1 acq_rel«| acquire»",
        "%a = cmpxchg ptr %p, «float %r, float %r|ptr %p, ptr %p» seq_cst seq_cst",
        "fence «monotonic|acquire»",
    ];
    expect![[r#"
        3:13 invalid: expected a type that has a size for `alloca`, found `void`
        3:29 invalid: expected a floating-point type or a vector of one for `atomicrmw fadd`, found `i8`
        3:28 invalid: expected an integer for `atomicrmw add`, found `float`
        3:36 invalid: expected a type of 8, 16, 32 or a higher power of two bits for `atomicrmw`, found `i1`
        3:33 invalid: expected `monotonic`, `acquire`, `release`, `acq_rel` or `seq_cst` for `atomicrmw`, found `unordered`
        3:29 invalid: expected `unordered`, `monotonic`, `acquire` or `seq_cst` for an atomic `load`, found `release`
        3:26 invalid: expected `unordered`, `monotonic`, `acquire` or `seq_cst` for an atomic `load`
        3:29 unknown-word: `aquire` is not a known ordering; did you mean `acquire`?
        3:29 not-analysed: `@f` is not analysed: it has an unknown ordering
        3:6 invalid: expected an alignment such as `align 4` for an atomic `load`
        3:18 invalid: expected an integer, a pointer or a floating-point type that can be atomic for `load`, found `i24`
        3:22 invalid: expected `load atomic` with the ordering `acquire`
        3:27 invalid: expected `unordered`, `monotonic`, `release` or `seq_cst` for an atomic `store`, found `acquire`
        3:43 invalid: expected `monotonic`, `acquire` or `seq_cst` for the failure of `cmpxchg`, found `release`
        3:38 invalid: expected `monotonic`, `acquire` or `seq_cst` for the failure of `cmpxchg`
        3:22 invalid: expected an integer or a pointer for `cmpxchg`, found `float`
        3:7 invalid: expected `acquire`, `release`, `acq_rel` or `seq_cst` for `fence`, found `monotonic`
    "#]].assert_eq(&judged_slips(&cases));
}

#[test]
fn a_slip_in_text_of_the_right_form_is_no_syntax_error() {
    let cases = [
        "«%a = |»store i8 1, ptr %p",
        "store [2 x i8] [i8 1«|, i8 2»], ptr %p",
        "store { i8 } { i8 «1.0|1» }, ptr %p",
        "%a = icmp «lt|ult» i8 %x, 1",
        "%a = icmp «samesgn|samesign» ult i8 %x, 1",
        "%a = fcmp «eq|oeq» float %r, %r",
        "%a = icmp «|eq »i8 %x, 1",
    ];
    expect![[r#"
        3:1 invalid: expected an instruction with a result after `%a =`
        3:16 invalid: expected a value of type `[2 x i8]`, found `[i8 1]`
        3:19 invalid: expected a value of type `i8`, found `1.0`
        3:11 unknown-word: `lt` is not a known predicate; did you mean `ult`?
        3:11 unknown-word: `samesgn` is not a known predicate; did you mean `samesign`?
        3:11 invalid: expected a predicate such as `oeq` or `ult`, found `eq`; did you mean `oeq`?
        3:11 syntax: expected a predicate such as `eq` or `ult`, found `i8`
    "#]]
    .assert_eq(&judged_slips(&cases));
}

#[test]
fn blocks_phis_and_dominance() {
    let cases = [
        "%a = add i8 %x, 1\n«|br label %next»\nnext:",
        "br label %one\none:\n«|br label %two»\ntwo:",
        "br label «%entry|%next»\nnext:",
        "br label «%x|%next»\nnext:",
        "br «i8 %x|i1 %b», label %next, label %next\nnext:",
        "%a = add i8 «%entry|%x», 1",
        "switch i8 %x, label %end [ i8 1, label %end i8 «1|2», label %end ]\nend:",
        "switch i8 %x, label %end [ i8 «%x|2», label %end ]\nend:",
        "br label %next\nnext:\n%a = phi i8 [ 1, «%next|%entry» ]",
        "br label %next\nnext:\n«store i8 1, ptr %p|»\n%a = phi i8 [ 1, %entry ]",
        "br i1 %b, label %next, label %next\nnext:\n%a = phi i8 [ 1, %entry ]«|, [ 1, %entry ]»",
        "br i1 %b, label %next, label %next\nnext:\n%a = phi i8 [ 1, %entry ], [ «2|1», %entry ]",
        "%a = add i8 «%a|%x», 1",
        "%a = add i8 «%z|%x», 1\n%z = add i8 %x, 2",
        "br i1 %b, label %one, label %end\none:\n%a = add i8 %x, 1\nbr label %end\nend:\n%z = add i8 «%a|%x», 1",
        "br i1 %b, label %one, label %end\none:\n%a = add i8 %x, 1\nbr label %end\nend:\n%z = phi i8 [ %a, %one ], [ «%a|%x», %entry ]",
    ];
    expect![[r#"
        3:6 invalid: expected a terminator such as `br` or `ret` at the end of `%entry`
        4:1 invalid: expected a terminator such as `br` or `ret` at the end of `%one`
        3:10 invalid: `%entry` is the entry block, to which no branch may lead
          line 2: the entry block
        3:10 invalid: expected a block, but `%x` is a value
          line 1: `%x` is defined here
        3:4 invalid: expected `i1` for `br`, found `i8`
        3:13 invalid: expected a value, but `%entry` is a block
          line 2: `%entry` is defined here
        3:48 invalid: the case `1` is listed twice
          line 3: the first time
        3:31 invalid: expected a number as a case
        5:6 invalid: expected an entry for the predecessor `%entry`
          line 3: `%entry` leads to `%next` here
        5:18 invalid: `%next` is not a predecessor of `%next`
        6:6 invalid: expected every `phi` at the top of its block
          line 5: this comes before it
        5:6 invalid: expected one entry for each edge from `%entry`: 2, not 1
          line 3: `%entry` leads to `%next` here
        5:30 invalid: expected `1`, as in the other entry for `%entry`
          line 5: the other entry
        3:13 invalid: `%a` uses itself, which only a `phi` may do
          line 3: `%a` is defined here
        3:13 invalid: `%z` is used before its definition
          line 4: `%z` is defined here
        8:13 invalid: the definition of `%a` does not dominate this use
          line 5: `%a` is defined here
        8:29 invalid: the definition of `%a` does not dominate the end of `%entry`
          line 5: `%a` is defined here
    "#]]
    .assert_eq(&slips(&cases, in_body));
}

#[test]
fn a_number_out_of_order_names_its_cause() {
    let cases = [
        "(i8 %0) {\n«%1 = add i8 %0, 1\nstore i8 %1|%2 = add i8 %0, 1\nstore i8 %2», ptr null",
        "(i8, i8 «%0|%1») {",
        "() {\nentry:\nadd i8 1, 2\n«%0|%1» = add i8 1, 2",
        "() {\nentry:\nret void\n«%0|%1» = add i8 1, 2",
        "() {\n%5 = add i8 1, 2\n«%4|%9» = add i8 1, 2",
    ];
    expect![[r#"
        2:1 invalid: expected `%2` or higher, found `%1`: the unnamed entry block is `%1`
          line 2: this is `%1`
        1:23 invalid: expected `%1` or higher, found `%0`: an unnamed parameter is `%0`
          line 1: this is `%0`
        4:1 invalid: expected `%1` or higher, found `%0`: the unnamed result of an instruction is `%0`
          line 3: this is `%0`
        4:1 invalid: expected `%1` or higher, found `%0`: the unnamed block after a terminator is `%0`
          line 4: this is `%0`
        3:1 invalid: expected `%6` or higher, found `%4`: an earlier definition is `%5`
          line 2: this is `%5`
    "#]].assert_eq(&slips(&cases, |rest| format!("define void @f{rest}\nret void\n}}")));
}

#[test]
fn an_unknown_word_names_the_nearest() {
    let cases = [
        "%a = «dad|add» i8 %x, 1",
        "%a = «frobnicate|add» i8 %x, 1",
        "%a = add «nws|nsw» nuw i8 %x, 1",
        "%a = getelementptr «inbound|inbounds» %pair, ptr %p, i64 1",
        "%a = atomicrmw «umx|umax» ptr %p, i8 1 monotonic",
        "call «fastc|fastcc» void (i8, ...) @g(i8 1)",
        "call void (i8, ...) @g(i8 «nondef|noundef» 1)",
        "%a = fadd «flaot|float» %r, %r",
        "%a = icmp «sgtt|sgt» i8 %x, 1",
        "%a = load i8, ptr %p, «aling|align» 1",
        "br label %next\nnext:\n%a = «hpi|phi» i8 [ 1, %entry ]\n%z = phi i8 [ 2, %entry ]",
    ];
    expect![[r#"
        3:6 unknown-word: `dad` is not a known instruction; did you mean `add`?
        3:6 unknown-word: `frobnicate` is not a known instruction
        3:10 unknown-word: `nws` is not a known flag; did you mean `nsw`?
        3:20 unknown-word: `inbound` is not a known flag; did you mean `inbounds`?
        3:16 unknown-word: `umx` is not a known atomic operation; did you mean `umax`?
        3:6 unknown-word: `fastc` is not a known attribute; did you mean `fastcc`?
        3:27 unknown-word: `nondef` is not a known attribute; did you mean `noundef`?
        3:11 syntax: expected a type, found `flaot`; did you mean `float`?
        3:11 unknown-word: `sgtt` is not a known predicate; did you mean `sgt`?
        3:23 syntax: expected `align`, found `aling`; did you mean `align`?
        5:6 unknown-word: `hpi` is not a known instruction; did you mean `phi`?
        5:18 not-analysed: `@f` is not analysed: it has an unknown instruction that names a block
    "#]]
    .assert_eq(&slips(&cases, in_body));
}

#[test]
fn every_flaw_is_reported_also_beside_an_unknown_word() {
    let text =
        in_body("%a = dad i8 %x, 1\n%c = add i16 %x, 1\n%d = add i8 %e, %gone\n%e = add i8 %a, 1");
    expect![[r#"
        3:6 unknown-word: `dad` is not a known instruction; did you mean `add`?
        4:14 invalid: expected a value of type `i16`, but `%x` is `i8`
          line 1: `%x` is defined here
          line 1: `@f` is not analysed while it has this error
        5:13 invalid: `%e` is used before its definition
          line 6: `%e` is defined here
        5:17 undefined-name: `%gone` is not defined
    "#]]
    .assert_eq(&LLVM.findings(&text));
}

#[test]
fn valid_text_that_cannot_be_analysed_says_so_without_an_error() {
    let cases = [
        "%byte = type i8\ndefine i8 @f(%byte %x) {\n%a = add i8 %x, 1\nret i8 %a\n}",
        "define ptr @f(ptr addrspace(\"A\") %p) {\nret ptr %p\n}",
        &in_body("switch i8 %x, label %end [ i8 add (i8 1, i8 2), label %end ]\nend:"),
        &in_body(
            "br i1 %b, label %next, label %next\nnext:\n%a = phi float [ 1.0, %entry ], [ 1.00, %entry ]",
        ),
    ];
    expect![[r#"
        3:13 not-analysed: `@f` is not analysed: it gives one type two names
        2:9 not-analysed: `@f` is not analysed: it gives one type two names
        3:31 not-analysed: `@f` is not analysed: it has a case that is a constant expression
        5:35 not-analysed: `@f` is not analysed: it has a phi with two constants for one block
    "#]]
    .assert_eq(&cases.map(complaints).concat());
}

#[test]
fn old_forms_and_partial_dumps_have_no_error() {
    let old = "declare i8 @llvm.ctlz.i8(i8)\ndefine webkit_jscc i8 @f(i8* nocapture %p) {
%x = load i8, i8* %p\n%n = call cc42 i8 @llvm.ctlz.i8(i8 %x)\nret i8 %n\n}";
    let dump = "; *** IR Dump After SROAPass on f ***\ndefine i8 @f(ptr %p, %pair %s) {
%q = getelementptr %pair, ptr %p, i64 0, i32 7\n%x = extractvalue %pair %s, 3\nret i8 %x\n}";
    assert_eq!([old, dump].map(complaints), ["", ""]);
}

#[test]
fn fix_applies_no_guess() {
    let text = "define i8 @f(i8 %0) {\n  %1 = dad i8 %0, 1\n  ret i8 %1\n}\n";
    assert_eq!(LLVM.codes(text), ["invalid", "unknown-word"]);
    assert_eq!(LLVM.fix(text), text);
}
