//! Symbols that stand in the text demangled and without quotes.

use crate::hover_at;
use crate::support::LLVM;

const CPP_FUNCTIONS: [&str; 17] = [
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
