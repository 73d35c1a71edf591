//! Symbols that stand in the text demangled and without quotes.

use crate::hover_at;
use crate::support::LLVM;

const CPP_FUNCTIONS: [&str; 41] = [
    "square(int)",
    "start()",
    "half(double)",
    "geo::Box::area() const",
    "geo::Box::~Box() [base object destructor]",
    "std::vector<int, std::allocator<int> >::push_back(int const&)",
    "unsigned long const& std::max<unsigned long>(unsigned long const&, unsigned long const&)",
    "void apply<int (*)(char)>(int (*)(char))",
    "(anonymous namespace)::step(char const*, ...)",
    "operator new[](unsigned long)",
    "Box::operator()(int) &&",
    "Box::operator->()",
    "Box::operator unsigned int() const",
    "Out& operator<< <char>(Out&, char)",
    "run()::{lambda(int)#1}::operator()(int) const",
    "name[abi:cxx11](int)",
    "non-virtual thunk to Box::area()",
    "run()::'lambda'(int)::operator()(int) const",
    "auto run()::'lambda0'<typename $T>($T)::operator()<int>($T) const",
    "run()::'lambda'(int) keep<run()::'lambda'(int)>(run()::'lambda'(int))",
    "auto run()::{lambda(auto:1)#1}::operator()<int>(int) const",
    "Box::'unnamed'::get()",
    "decltype(fp + fp0) add<int, long>(int, long)",
    "decltype (({parm#1}%(2))>(1)) odd<int>(int)",
    "decltype(fp % 2) odd<int>(int)",
    "decltype(auto) get<0ul>(Box&)",
    "Tag<3 < 2> less<3>(Tag<3>)",
    "Tag<(3)<(2)> less<3>(Tag<3>)",
    "void keep<&Box::operator<(Box const&) const>()",
    "void keep<&Box::operator>>(int)>()",
    "int (*pick<int>(int))(char)",
    "int (&row<int>(int)) [3]",
    "Box::operator void (*)()() const",
    "Box::operator/(int) const",
    "Box::operator-() const",
    "Box::get_typeof(int)",
    "operator\"\" _km(unsigned long long)",
    "bool same<int>(int) requires std::integral<T> && !small<T>",
    "bool less<int>(int) requires requires { {fp < fp} -> ordered; }",
    "Box::call(int) (.cold)",
    "thread-local wrapper routine for name[abi:cxx11]",
];
const RUST_FUNCTIONS: [&str; 4] = [
    "app::run::h0123456789abcdef",
    "<alloc::vec::Vec<T> as core::ops::Drop>::drop",
    "core[1f2e]::ptr::drop_in_place::<fn(u8) -> u8>",
    "app::main::{{closure}}",
];

#[test]
fn a_function_is_defined_called_and_referred_to() {
    for name in CPP_FUNCTIONS.into_iter().chain(RUST_FUNCTIONS) {
        let text = format!(
            "${name} = comdat any
@table = constant [2 x ptr] [ptr @{name}, ptr @{name}]
define i1 @{name}(i32 %x) comdat {{
  store ptr @{name}, ptr @table
  %again = call i1 @{name}(i32 %x)
  %same = icmp eq i32 %x, %x
  ret i1 %same
}}"
        );
        assert_eq!(LLVM.codes(&text), ["compare-always-true"], "{name}");
        assert_eq!(LLVM.check(&text)[0]["function"], format!("@{name}"));
        let call = format!("@{name}(i32 %x)\n");
        assert!(hover_at(LLVM, &text, &call).contains("define i1 @"), "{name}");
    }
}

#[test]
fn a_variable_is_defined_and_used() {
    for name in [
        "vtable for geo::Box",
        "typeinfo for unsigned int",
        "guard variable for next()::count",
        "std::cout",
        "typeinfo for int (*)(int)",
        "typeinfo for int Box::*",
        "typeinfo for decltype(nullptr)",
        "typeinfo for unsigned __int128",
        "typeinfo name for run()::'lambda'()",
        "reference temporary for limit",
        "int (&row<int>(int)) [3]::cells",
        "next()::count (.0)",
    ] {
        let text = format!(
            "@other = global i8 0
@{name} = global i8 0
define i8 @f() {{
  %v = load atomic i8, ptr @{name} acquire, align 1
  ret i8 %v
}}"
        );
        assert_eq!(LLVM.findings(&text), "", "{name}");
        assert_eq!(LLVM.codes(&text.replacen(name, "renamed", 1)), ["undefined-name"], "{name}");
    }
}

#[test]
fn the_symbols_of_one_destructor_may_be_demangled_alike() {
    let twice = |name: &str| format!("declare void @{name}(ptr)\n").repeat(2);
    assert_eq!(LLVM.findings(&twice("Box::~Box()")), "");
    assert_eq!(LLVM.codes(&twice("\"Box::~Box()\"")), ["duplicate-name"]);
}

#[test]
fn valid_text_is_read_as_ever() {
    let text = r#"%ret = type { i8 }
@vtable = global i8 0
declare ptr @operator()
declare %ret @g(float)
define void @f() personality ptr @operator{
  store ptr @vtable, ptr @vtable call ptr @operator(), !a !{}
  %store = call
    ptr @operator(), !a !{}
  %x = call /* ( */ %ret @g(float 1.0), !a !{}
  call %ret @g(float 1.0) [ "deopt"() ]
  ret void
}"#;
    assert_eq!(LLVM.findings(text), "");
    assert_eq!(LLVM.codes(&text.replace("float 1.0) [", "flaot 1.0) [")), ["syntax"]);
}

#[test]
fn a_comdat_need_not_be_demangled_like_its_function() {
    let function = |name: &str| format!("define void @{name}() comdat {{\n  ret void\n}}\n");
    let mangled = "$_Z3runv = comdat any\n";
    assert_eq!(LLVM.findings(&[mangled, &function("run()")].concat()), "");
    assert_eq!(LLVM.codes(&[mangled, &function("run")].concat()), ["undefined-name"]);
    let bare =
        |name: &str| format!("%t = type {{ i8 }}\n\n{name} = comdat any\n\n{}", function(name));
    for name in ["run()", "Box::~Box()", "void keep<int>(int)"] {
        assert_eq!(LLVM.findings(&bare(name)), "", "{name}");
    }
    assert!(LLVM.codes(&bare("run")).contains(&"syntax".into()));
}
