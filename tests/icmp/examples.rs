//! A hover gives an example, or calls a flag necessary, only for a run that exists.

use super::function;
use super::support::{LLVM, run};

const DECLARATIONS: &str = "
declare void @llvm.assume(i1)
declare i8 @read()
declare i8 @pure() memory(none)
declare void @write(ptr)
declare void @stop() noreturn
define i8 @one() { ret i8 1 }
@table = constant i8 7
";
const COMPARE: &str = "%r = icmp slt i8 %a, %b";

fn hover(parameters: &str, body: &str) -> String {
    LLVM.hover(&(function(parameters, &body.replace("%r =", "%$0r =")) + DECLARATIONS))
}

#[track_caller]
fn varies(parameters: &str, before: &str) -> String {
    let hover = hover(parameters, &format!("{before}; {COMPARE}"));
    assert!(hover.contains("%r = true") && hover.contains("%r = false"), "{hover}");
    hover
}

#[track_caller]
fn is_open(parameters: &str, before: &str) -> String {
    let hover = hover(parameters, &format!("{before}; {COMPARE}"));
    assert!(hover.contains("is open") && !hover.contains("can be either"), "{hover}");
    hover
}

#[test]
fn an_example_takes_the_branches_that_lead_to_it() {
    let guarded = |test| format!("{test}; br i1 %go, label %yes, label %no; no:; ret i1 0; yes:");
    let hover = varies("i8 %a, i8 %b, i8 %n", &guarded("%go = icmp eq i8 %n, 77"));
    assert_eq!(hover.matches("%n = 77").count(), 2, "{hover}");
    let hover = is_open("i8 %a, i8 %b, float %f", &guarded("%go = fcmp olt float %f, %f"));
    assert!(!hover.contains("budget") && hover.contains("(line 3)"), "{hover}");
}

#[test]
fn an_example_has_no_undefined_behaviour_on_its_way() {
    let hover = varies("i8 %a, i8 %b, i8 %n", "%q = udiv i8 1, %n");
    assert_eq!(hover.matches("%n = 1").count(), 2, "{hover}");
    is_open("i8 %a, i8 %b", "%q = udiv i8 1, 0");
}

#[test]
fn loads_are_free_only_where_the_caller_chooses_them() {
    let loads = |second| format!("%a = load i8, ptr %p; %b = load i8, ptr {second}");
    varies("ptr %p, ptr %q", &loads("%q"));
    // A fence may write, so the second load is not known to repeat the first.
    let apart = |second| format!("%a = load i8, ptr %p; fence seq_cst; %b = load i8, ptr {second}");
    assert!(is_open("ptr %p", &apart("%p")).contains("`%r` is false at"));
    is_open("ptr %p", &format!("%q = getelementptr i8, ptr %p, i64 0; {}", apart("%q")));
    is_open("ptr %p", &loads("@table"));
    is_open("ptr %p, ptr %q", &format!("call void @write(ptr %p); {}", loads("%q")));

    let slot = |stored| format!("%p = alloca i8; {stored}%a = load i8, ptr %p");
    varies("i8 %x, i8 %b", &slot("store i8 %x, ptr %p; %s = alloca i8; "));
    let stored = slot("store i8 %b, ptr %p; %s = alloca i8; ");
    assert!(hover("i8 %b", &format!("{stored}; {COMPARE}")).contains("Always false"));
    is_open("i8 %b", &slot(""));
}

#[test]
fn a_call_is_passed_only_if_its_declaration_allows_that() {
    let calls = |callee| format!("%a = call i8 {callee}(); %b = call i8 {callee}()");
    assert!(varies("", &calls("@read")).contains("if `@read` may do whatever"));
    is_open("", &calls("@pure"));
    is_open("", &calls("@one"));
    is_open("i8 %a, i8 %b", "call void @stop()");
}

/// `%a` flips between 0 and 1 on some iterations of a loop that `%i` counts up to `%n`.
fn counting(bound: &str) -> String {
    let body = format!(
        "entry:; %none = icmp eq i8 %n, 0; br i1 %none, label %out, label %loop; out:; ret i1 0; \
         loop:; %i = phi i8 [0, %entry], [%j, %loop]; %a = phi i8 [0, %entry], [%next, %loop]; \
         %$0r = icmp ult i8 %a, {bound}; %take = load volatile i1, ptr %p; %step = zext i1 %take to i8; \
         %next = xor i8 %a, %step; %j = add i8 %i, 1; %end = icmp eq i8 %j, %n; \
         br i1 %end, label %done, label %loop; done:"
    );
    function("ptr %p, i8 %n, i8 noundef %m", &body)
}

#[test]
fn a_loop_gives_no_example_that_its_iterations_never_reach() {
    assert!(LLVM.hover(&counting("%m")).contains("can be either"));
    let hover = LLVM.hover(&counting("%n"));
    assert!(!hover.contains("%r = false") && hover.contains("ever false is open"), "{hover}");
    assert!(hover.contains("A larger budget may settle it."), "{hover}");
}

#[test]
fn a_flag_is_necessary_only_if_the_result_is_wrong_without_it() {
    let shifted =
        |flags| hover("i8 %x", &format!("%a = shl {flags} i8 %x, 2; %r = icmp eq i8 %a, 0"));
    assert!(shifted("nuw").contains("`%a` is `nuw`; without that, this would not follow"));
    let either = shifted("nuw nsw");
    assert!(either.contains("`%a` is `n") && !either.contains("would not follow"), "{either}");

    let grown =
        |before| hover("i8 %x", &format!("{before}%a = add nuw i8 %x, 1; %r = icmp ugt i8 %a, %x"));
    assert!(grown("").contains("would not follow"));
    let guarded = grown("%k = icmp ne i8 %x, -1; call void @llvm.assume(i1 %k); ");
    assert!(guarded.contains("%r = true") && !guarded.contains("would not follow"), "{guarded}");
}

#[test]
fn a_rewrite_that_the_checker_refuses_is_logged() {
    let body = "%b = bitcast i32* %p to i8*; %c = bitcast i64* %q to i8*; %r = icmp eq i8* %b, %c";
    let mixed = function("i32* %p, i64* %q", body);
    let fixed = |text: &str| run(&["--log", "debug", "fix", "--language", "llvm", "-"], text);
    let refuses = |text: &str| {
        String::from_utf8(fixed(text).stderr).unwrap().contains("refused a rewrite of %r")
    };
    assert!(refuses(&mixed));
    assert!(!refuses(&mixed.replace("i64*", "i32*")));
}
