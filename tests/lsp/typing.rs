//! Completion and signature help in LLVM IR.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Client;
use crate::document::{ask_at_cursor, labels_of, list};

/// Asks at the `$0` of a line in the middle of a function.
fn ask(client: &mut Client, method: &str, line: &str) -> Value {
    let text = format!(
        "%pair = type {{ i8, i8 }}\n@g = global i8 0\ndeclare i8 @größe(i8 noundef %first, %pair, ...)
define i8 @f(i8 %x, i1 %b, ptr %p) {{\nentry:\n  %wide = zext i8 %x to i32\n  {line}\n  br label %end
end:\n  ret i8 %x\n}}\n!0 = !{{}}\n"
    )
    .replace("@größe", "@\"größe\"");
    ask_at_cursor(client, method, "a.ll", &text)
}

fn labels(client: &mut Client, line: &str) -> Vec<String> {
    labels_of(&ask(client, "completion", line))
}

#[test]
fn only_what_fits_the_place_is_offered() {
    let lines = [
        "%r = add i8 $0",
        "%r = add i32 1, %w$0",
        "%r = select i1 $0",
        "%r = load i8, ptr $0",
        "%r = load i8, ptr %p, $0",
        "%r = load i8, ptr %p, !range !$0",
        "%r = add i8 %x $0",
        "%r = icmp $0",
        "%r = zext i8 %x t$0",
        "%r = alloca %$0",
        "%r = phi i8 [ %$0",
        "%r = phi i8 [ 1, %$0",
        "br i1 %b, label $0",
        "switch i8 %x, label %end [\n i8 1, label %$0\n ]",
        "call void @$0",
        "ret $0",
        "br $0",
        "%r = load atomic i8, ptr %p $0",
        "%r = call { i8, i1 } @llvm.$0",
        "%r = add i8 %x, 1 ; see %$0",
        "call void asm \"mov %$0\", \"\"()",
    ];
    let mut client = Client::new();
    let shown = lines.map(|line| format!("{line} => [{}]\n", labels(&mut client, line).join(" ")));
    expect![[r#"
        %r = add i8 $0 => [%x poison]
        %r = add i32 1, %w$0 => [%wide]
        %r = select i1 $0 => [%b true false poison]
        %r = load i8, ptr $0 => [%p @g @"größe" @f null poison]
        %r = load i8, ptr %p, $0 => [align]
        %r = load i8, ptr %p, !range !$0 => [!0]
        %r = add i8 %x $0 => []
        %r = icmp $0 => [eq ne ult ule ugt uge slt sle sgt sge samesign]
        %r = zext i8 %x t$0 => [to]
        %r = alloca %$0 => [%pair]
        %r = phi i8 [ %$0 => [%x %r]
        %r = phi i8 [ 1, %$0 => [%entry %end]
        br i1 %b, label $0 => [%entry %end]
        switch i8 %x, label %end [
         i8 1, label %$0
         ] => [%entry %end]
        call void @$0 => [@"größe" @f @llvm.masked.store @llvm.masked.scatter @llvm.masked.compressstore @llvm.memcpy @llvm.memmove @llvm.memset @llvm.memcpy.inline @llvm.memset.inline @llvm.lifetime.start @llvm.lifetime.end @llvm.prefetch @llvm.stackrestore @llvm.va_start @llvm.va_end @llvm.va_copy @llvm.assume @llvm.experimental.guard @llvm.trap @llvm.debugtrap @llvm.ubsantrap]
        ret $0 => [i8]
        br $0 => [label i1]
        %r = load atomic i8, ptr %p $0 => [unordered monotonic acquire seq_cst]
        %r = call { i8, i1 } @llvm.$0 => [@"größe" @f @llvm.uadd.with.overflow.i8 @llvm.sadd.with.overflow.i8 @llvm.usub.with.overflow.i8 @llvm.ssub.with.overflow.i8 @llvm.umul.with.overflow.i8 @llvm.smul.with.overflow.i8]
        %r = add i8 %x, 1 ; see %$0 => []
        call void asm "mov %$0", ""() => []
    "#]].assert_eq(&shown.concat());
}

#[test]
fn opcodes_flags_types_and_intrinsics_come_with_a_line_of_documentation() {
    let mut client = Client::new();
    for (line, offered, withheld) in [
        ("$0", "store", "i8"),
        ("next: st$0", "store", "%x"),
        ("%r = a$0", "add", "store"),
        ("%r = add $0", "nsw", "exact"),
        ("%r = add nsw n$0", "nuw", "nsw"),
        ("%r = add nsw $0", "i32", "%x"),
        ("%r = fcmp $0", "oeq", "slt"),
        ("%r = call <2 x i8> @$0", "@llvm.umin.v2i8", "@llvm.assume"),
        ("%r = call float @llvm.$0", "@llvm.fabs.f32", "@llvm.umin"),
        ("%r = call i8 @llvm.$0", "@llvm.vector.reduce.add", "@llvm.vector.reduce.fadd"),
        ("call void @llvm.mem$0", "@llvm.memcpy", "@llvm.fabs"),
        ("store $0", "i32", "void"),
        ("call $0", "void", "metadata"),
        ("%r = tail call $0", "ptr", "void"),
    ] {
        let found = ask(&mut client, "completion", line);
        let item = |label| list(&found["items"]).iter().find(|item| item["label"] == label);
        assert!(item(offered).expect(line)["documentation"].is_string(), "{line}");
        assert_eq!(item(withheld), None, "{line}");
    }
}

#[test]
fn signature_help_marks_the_argument_at_the_cursor() {
    let offsets =
        json!({"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}});
    let mut client = Client::with(json!({"textDocument": {"signatureHelp": offsets}}));
    for (line, active) in [
        ("call i8 @größe($0", "i8 noundef %first"),
        ("call i8 (i8, %pair, ...) @größe(i8 1, %pair { i8 1, $0", "%pair"),
        ("call i8 @größe(i8 1,\n %pair poison, i8 1, i8 2$0)", "..."),
        ("%r = call i8 @llvm.abs.i8(i8 %x, $0", "i1 immarg %is_int_min_poison"),
        ("call void @llvm.memset.p0.i64(ptr %p, $0", "i8 %byte"),
    ] {
        let help = ask(&mut client, "signatureHelp", line);
        let (signature, index) =
            (&help["signatures"][0], help["activeParameter"].as_u64().expect(line));
        let [start, end]: [usize; 2] =
            serde_json::from_value(signature["parameters"][index as usize]["label"].clone())
                .unwrap();
        let label: Vec<u16> = signature["label"].as_str().unwrap().encode_utf16().collect();
        assert_eq!(String::from_utf16_lossy(&label[start..end]), active);
    }
    for line in
        ["call i8 @größe(i8 1)$0", "call i8 @größe$0(", "call i8 @gone($0", "call i8 @größe( ; a$0"]
    {
        assert_eq!(ask(&mut client, "signatureHelp", line), Value::Null, "{line}");
    }
    let help = ask(&mut Client::new(), "signatureHelp", "call i8 @f($0");
    assert_eq!(help["signatures"][0]["parameters"][1]["label"], "i1 %b");
}
