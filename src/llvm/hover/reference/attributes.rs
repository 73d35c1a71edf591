//! Attributes, linkages, special values, and the kinds of attached metadata.

use super::{Entry, Meaning, find};

#[rustfmt::skip]
const OF_VALUES: &[Entry] = &[
    ("noundef", "paramattrs", "makes it undefined behaviour for any bit of the value to be `undef` or poison."),
    ("nonnull", "paramattrs", "turns a null pointer into poison. Together with `noundef`, a null pointer is undefined behaviour."),
    ("align", "attr-align", "turns the pointer into poison unless it is a multiple of this many bytes."),
    ("range", "paramattrs", "turns the value into poison unless it lies from the first bound up to, but without, the second. The range may wrap around."),
    ("nofpclass", "nofpclass", "turns the value into poison if it is in one of these floating-point classes."),
    ("dereferenceable", "paramattrs", "promises that this many bytes can be loaded from the pointer without a trap. It implies `noundef`."),
    ("dereferenceable_or_null", "paramattrs", "promises that the pointer is null, or that this many bytes can be loaded from it without a trap."),
    ("zeroext", "paramattrs", "has the value zero-extended as far as the target's calling convention needs."),
    ("signext", "paramattrs", "has the value sign-extended as far as the target's calling convention needs."),
    ("inreg", "paramattrs", "has the value passed in a way that the target defines, usually in a register."),
];

#[rustfmt::skip]
const OF_RESULTS: &[Entry] = &[
    ("noalias", "noalias", "promises, on a result, memory that no other pointer of the caller reaches, as from `malloc`."),
];

#[rustfmt::skip]
const OF_PARAMETERS: &[Entry] = &[
    ("noalias", "noalias", "is like C's `restrict`. If memory changes during the call and is accessed through this pointer, any access to it through an unrelated pointer is undefined behaviour."),
    ("captures", "captures-attr", "lists all that the callee may keep or reveal of this pointer: `none`; its `address`, or only `address_is_null`; its `provenance`, which is the right to access the memory after the call, or only `read_provenance`. What follows `ret:` is for the result alone."),
    ("nocapture", "captures-attr", "promises that the callee keeps no copy of the pointer. Newer LLVM writes `captures(none)`."),
    ("readonly", "paramattrs", "makes a write through this pointer undefined behaviour. The memory may still change through other pointers."),
    ("writeonly", "paramattrs", "promises that the callee does not read through this pointer in any way that the outside can observe."),
    ("readnone", "paramattrs", "makes a read or a write through this pointer undefined behaviour."),
    ("nofree", "paramattrs", "promises that the callee does not free this pointer."),
    ("returned", "paramattrs", "promises that the function returns this argument."),
    ("byval", "paramattrs", "gives the callee a pointer to a hidden copy of the value, so the caller's memory stays as it is."),
    ("sret", "paramattrs", "marks the pointer to the memory in which the function leaves its source-level result."),
    ("immarg", "paramattrs", "demands that the argument is a plain integer or floating-point constant."),
    ("writable", "paramattrs", "promises that the dereferenceable bytes can also be stored to on entry, without a trap or a data race."),
    ("initializes", "paramattrs", "promises that the callee writes these ranges of bytes before it reads them, and before it returns. Each range lacks its upper end."),
    ("dead_on_unwind", "paramattrs", "makes what the callee wrote through this pointer poison if the call unwinds."),
    ("dead_on_return", "paramattrs", "makes what the callee wrote through this pointer poison once the call is over."),
    ("allocptr", "paramattrs", "marks the pointer that this allocator function frees or resizes."),
    ("allocalign", "paramattrs", "marks the argument that gives the alignment of the allocated memory."),
];

#[rustfmt::skip]
const OF_FUNCTIONS: &[Entry] = &[
    ("memory", "fnattrs", "lists all accesses that the function may make: `none`, `read`, `write` or `readwrite`. `argmem` is memory that is reached through its pointer arguments, `inaccessiblemem` is memory that this module cannot reach, and an entry without a place is for all the rest. Writing where it allows no write is undefined behaviour."),
    ("readnone", "fnattrs", "is, on a function, the older spelling of `memory(none)`."),
    ("readonly", "fnattrs", "is, on a function, the older spelling of `memory(read)`."),
    ("writeonly", "fnattrs", "is, on a function, the older spelling of `memory(write)`."),
    ("nounwind", "fnattrs", "promises that the function throws no exception. If it does, the behaviour is undefined. It may still trap."),
    ("willreturn", "langref-willreturn", "promises that each call comes back, by a return or an exception. Running forever or ending the program is undefined behaviour."),
    ("noreturn", "fnattrs", "makes a return from the function undefined behaviour. It may still throw."),
    ("mustprogress", "langref-mustprogress", "makes it undefined behaviour for the function's own code to run forever with no observable effect, so such a loop may be removed."),
    ("nofree", "fnattrs", "promises that the function, and all that it calls, frees no memory that existed before the call."),
    ("nosync", "fnattrs", "promises that the function does not synchronise with another thread."),
    ("norecurse", "fnattrs", "promises that the function never calls itself, directly or through others."),
    ("nocallback", "fnattrs", "promises that this external function comes back into the calling module only by a return or an exception."),
    ("speculatable", "fnattrs", "promises that the function only computes its result and has no undefined behaviour, so a call may be moved above a branch."),
    ("nocreateundeforpoison", "fnattrs", "promises that the function itself makes no `undef` or poison result from arguments that are neither."),
    ("convergent", "attr-convergent", "says that the call communicates with the threads that run it together, so the optimiser must not change which those are."),
    ("cold", "fnattrs", "says that the function is seldom called, so paths that lead to a call count as unlikely."),
    ("hot", "fnattrs", "says that the program spends much time in the function, so it is optimised harder."),
    ("noinline", "fnattrs", "forbids inlining the function."),
    ("alwaysinline", "fnattrs", "asks for inlining wherever that is possible, whatever the size."),
    ("inlinehint", "fnattrs", "records that the source asked for inlining. It is only a hint."),
    ("optnone", "fnattrs", "makes most passes skip the function. Clang adds it at `-O0`."),
    ("optsize", "fnattrs", "asks for small code, where that costs little speed."),
    ("minsize", "fnattrs", "asks for the smallest code, even if it is slower."),
    ("uwtable", "fnattrs", "demands an entry in the unwind table, even if no exception can pass through the function."),
    ("nonlazybind", "fnattrs", "has the function's symbol bound when the program starts, and not at the first call."),
    ("nobuiltin", "fnattrs", "stops LLVM from treating the function as the library function of its name, unless a call says `builtin`."),
    ("builtin", "fnattrs", "lets LLVM treat this call as one of the library function, although the callee says `nobuiltin`."),
    ("allocsize", "fnattrs", "gives the position of the argument that is the size of the returned memory, or of two whose product is. Positions count from 0."),
    ("allockind", "fnattrs", "says whether the function allocates, resizes or frees memory, and what new memory holds."),
    ("returns_twice", "fnattrs", "says that one call may return more than once, as `setjmp` does."),
    ("null_pointer_is_valid", "fnattrs", "makes null an address that the function may load from and store to."),
    ("vscale_range", "fnattrs", "bounds `vscale`, which is then a power of two. An upper bound of 0 means none."),
    ("ssp sspstrong", "fnattrs", "asks for a stack canary, if the function's local variables call for one."),
    ("sspreq", "fnattrs", "demands a stack canary."),
    ("private", "linkage", "keeps the name within this module, and out of the object file's symbol table."),
    ("internal", "linkage", "keeps the name within this module, like C's `static`."),
    ("available_externally", "linkage", "shows the optimiser a definition that another module provides. No code or data is emitted for it."),
    ("linkonce_odr", "linkage", "lets the linker keep one of several equivalent definitions, as for C++'s inline functions. It may be inlined, and dropped if it is unused."),
    ("weak_odr", "linkage", "lets the linker keep one of several equivalent definitions. It may be inlined, and is kept even if it is unused."),
    ("linkonce weak", "linkage", "lets the linker take a different definition, so the optimiser cannot rely on this one."),
    ("extern_weak", "linkage", "makes the address null if nothing defines the symbol."),
    ("dso_local", "runtime-preemption-model", "promises that the symbol resolves within the same executable or shared library."),
    ("hidden", "visibility-styles", "hides the symbol from other shared objects."),
    ("unnamed_addr", "globalvars", "says that the address has no meaning of its own, so an equal constant or function may share it."),
    ("local_unnamed_addr", "globalvars", "says that this module attaches no meaning to the address, although others may."),
    ("external", "linkage", "declares a variable that another module defines."),
    ("common", "linkage", "lets the linker merge this zeroed variable with others of its name, as for C's tentative definitions."),
    ("appending", "linkage", "has the linker join all arrays of this name, as for `llvm.global_ctors`."),
    ("constant", "globalvars", "promises that the contents never change, so a load may be replaced by what the initializer says."),
    ("global", "globalvars", "makes a variable whose contents may change. Its name stands for its address."),
    ("alias", "langref-aliases", "gives another name to an existing address, and makes no data or code."),
    ("thread_local", "tls-model", "gives each thread its own copy of the variable."),
    ("section", "globalvars", "names the section of the object file that holds this."),
    ("comdat", "langref-comdats", "names a group of definitions that the linker keeps or drops as a whole, where several object files have it."),
    ("nomerge", "fnattrs", "forbids merging two such calls into one, so each keeps its own place in the source."),
    ("fastcc", "callingconv", "lets the target pass arguments as it finds fastest, outside any standard calling convention."),
    ("personality", "personalityfn", "names the function that the unwinder asks what to do with an exception in this one."),
];

#[rustfmt::skip]
const VALUES: &[Entry] = &[
    ("poison", "poison-values", "stands for the result of a failed operation. Most instructions pass it on, and branching on it or using it as an address is undefined behaviour. It may be replaced by any value."),
    ("undef", "undefined-values", "is any value of its type, and may be another at each use. Branching on it is undefined behaviour."),
    ("splat", "complex-constants", "is a vector with this one value in every lane."),
    ("zeroinitializer", "complex-constants", "is zero in every lane, element and field."),
];

#[rustfmt::skip]
const ATTACHMENTS: &[Entry] = &[
    ("!dbg", "dilocation", "ties this to its place or its declaration in the source."),
    ("!tbaa", "tbaa-metadata", "gives the source type of the access. The optimiser takes two accesses not to overlap if their types are under one root and neither is a parent or a member of the other, at any depth."),
    ("!tbaa.struct", "tbaa-struct-metadata", "lists the offset, the size and the `!tbaa` tag of each field that is copied."),
    ("!range", "range-metadata", "turns the result into poison unless it is in one of the listed ranges."),
    ("!prof", "prof-metadata", "says how often this is expected to run, or to go each way. It does not change what the code does."),
    ("!llvm.loop", "llvm-loop", "holds the properties of the loop whose back edge this is."),
    ("!nonnull", "i-load", "turns the loaded pointer into poison if it is null."),
    ("!noundef", "i-load", "makes it undefined behaviour to load a value that is `undef` or poison in any bit."),
    ("!align", "i-load", "turns the loaded pointer into poison unless it is a multiple of the given number of bytes."),
    ("!dereferenceable", "md-dereferenceable", "promises that the given number of bytes can be loaded from the resulting pointer without a trap."),
    ("!invariant.load", "i-load", "promises that the memory holds one value for as long as it can be read. If not, the behaviour is undefined."),
    ("!nontemporal", "i-load", "hints that the data is not needed again soon, so it need not be cached."),
    ("!alias.scope", "noalias-and-alias-scope-metadata", "lists the scopes that this access is in. It does not overlap an access whose `!noalias` lists all of those in one domain."),
    ("!noalias", "noalias-and-alias-scope-metadata", "promises no overlap with an access whose `!alias.scope` entries in one domain are all listed here."),
    ("!unpredictable", "unpredictable-metadata", "hints that the processor cannot predict this condition."),
    ("!DIAssignID", "diassignid", "links this store or `alloca` to the `#dbg_assign` records with the same node, so that a debugger knows when the variable is in memory."),
    ("!srcloc", "inline-asm-metadata", "gives numbers that the front end maps back to the source of this call, so that an error of the assembler or the code generator can name its line. They are no line numbers."),
    ("!fpmath", "fpmath-metadata", "allows the result an error of the given number of units in the last place."),
];

#[rustfmt::skip]
const STRING_ATTRIBUTES: &[Entry] = &[
    ("target-cpu", "", "names the processor whose instructions the function may use."),
    ("tune-cpu", "", "names the processor for which code is scheduled. It enables no instruction."),
    ("target-features", "", "turns extensions of the instruction set on with `+`, and off with `-`."),
    ("min-legal-vector-width", "", "gives the bits of the widest vector that the function's interface or intrinsics need, which x86 must then not split."),
    ("no-trapping-math", "", "says, if `true`, that floating-point operations are taken not to trap."),
    ("stack-protector-buffer-size", "", "gives the bytes from which a local array calls for a stack canary under `ssp`."),
    ("frame-pointer", "fnattrs", "says which functions keep a frame pointer: `all`, those that call others (`non-leaf`), or `none`."),
    ("probe-stack", "fnattrs", "has each page of a large frame touched in turn, so that an overflow meets the guard page."),
    ("alloc-family", "fnattrs", "names the set of allocator functions that may free or resize each other's memory."),
];

#[rustfmt::skip]
const SELECTIONS: &[Entry] = &[
    ("any", "langref-comdats", "lets the linker keep any one of the groups with this name."),
    ("exactmatch", "langref-comdats", "demands that all groups with this name hold the same data."),
    ("largest", "langref-comdats", "has the linker keep the largest of the groups with this name."),
    ("nodeduplicate", "langref-comdats", "has the linker keep every group with this name."),
    ("samesize", "langref-comdats", "demands that all groups with this name have the same size."),
];

#[rustfmt::skip]
const DEBUG_WORDS: &[Entry] = &[
    ("#dbg_value", "debugrecords", "tells a debugger a variable's new value. It makes no code, and is no use of the value."),
    ("#dbg_declare", "debugrecords", "tells a debugger where in memory a variable is. It makes no code."),
    ("#dbg_assign", "debugrecords", "tells a debugger of an assignment: the value, the variable, and the store and address that go with it. It makes no code."),
    ("#dbg_label", "debugrecords", "tells a debugger that a label of the source is here. It makes no code."),
    ("!DIExpression", "diexpression", "computes the variable from the record's operand, by DWARF's stack operations. If it is empty, they are the same."),
    ("!DIArgList", "diarglist", "lists several values from which the expression computes the variable."),
    ("distinct", "metadata", "keeps this node apart from any other with the same contents."),
];

#[rustfmt::skip]
const MODULE_WORDS: &[Entry] = &[
    ("define", "functionstructure", "gives a function with its body. A parameter, block or result without a name takes the next number."),
    ("declare", "functionstructure", "gives the signature of a function whose body is elsewhere. Its attributes are promises on which callers may rely."),
    ("attributes", "attrgrp", "names a group of attributes, which each function or call with this number has."),
    ("triple", "target-triple", "names the processor, vendor and system for which code is made. LLVM's tools take the data layout from it if the module has none."),
    ("source_filename", "source-filename", "names the source, which makes the names of local symbols unique in profiles."),
    ("type", "structure-types", "names a type. A named structure differs from every other, even from one with the same fields."),
    ("!llvm.module.flags", "module-flags-metadata", "lists settings of the whole module, each with a rule for linking it with another."),
    ("!llvm.dbg.cu", "dicompileunit", "lists the compiled sources, from which the debug information is reached."),
    ("!llvm.ident", "", "lists the compilers that made the module. They are recorded in the object file."),
];

#[rustfmt::skip]
const TYPES: &[Entry] = &[
    ("void", "t-void", "stands for no value."),
    ("ptr", "t-pointer", "is an address. It does not say what is stored there, which each access does."),
    ("half", "t-floating", "is a floating-point number of 16 bits, with 11 bits of precision."),
    ("bfloat", "t-floating", "is a floating-point number of 16 bits, with 8 bits of precision and the range of `float`."),
    ("float", "t-floating", "is a floating-point number of 32 bits, with 24 bits of precision."),
    ("double", "t-floating", "is a floating-point number of 64 bits, with 53 bits of precision."),
    ("x86_fp80", "t-floating", "is the floating-point number of the x87, of 80 bits with 64 bits of precision."),
    ("fp128", "t-floating", "is a floating-point number of 128 bits, with 113 bits of precision."),
    ("ppc_fp128", "t-floating", "is a floating-point number that is the sum of two `double`s."),
    ("i1", "t-integer", "is a truth value: `true` or `false`. Read as signed, `true` is -1."),
    ("label", "t-label", "says that the name after it is a block of this function."),
    ("token", "t-token", "is a value that ties instructions together. It cannot be stored, selected or passed through a `phi`."),
    ("vscale", "t-vector", "makes the vector scalable: its lanes are the number that follows, times a positive factor that the hardware fixes while the program runs."),
    ("...", "t-function", "lets a call pass further arguments of any type."),
];

pub fn type_word(word: &str) -> Option<Meaning> {
    let is_integer = word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    let integer =
        "is an integer of that many bits. It has no sign: each operation says how it reads them.";
    find(TYPES, word).or_else(|| is_integer.then(|| Meaning::new("t-integer", integer)))
}

/// A word that begins a line of the module.
pub fn module_word(word: &str) -> Option<Meaning> {
    find(MODULE_WORDS, word)
}

/// `key` is with its quotes.
pub fn string_attribute(key: &str) -> Option<Meaning> {
    find(STRING_ATTRIBUTES, key.trim_matches('"'))
}

/// How the linker chooses among comdats.
pub fn selection(word: &str) -> Option<Meaning> {
    find(SELECTIONS, word)
}

pub fn debug_word(word: &str) -> Option<Meaning> {
    find(DEBUG_WORDS, word)
}

pub fn parameter_attribute(word: &str) -> Option<Meaning> {
    find(OF_PARAMETERS, word).or_else(|| find(OF_VALUES, word))
}

pub fn result_attribute(word: &str) -> Option<Meaning> {
    find(OF_RESULTS, word).or_else(|| find(OF_VALUES, word))
}

/// An attribute of a function, or a linkage or the like of any global.
pub fn function_word(word: &str) -> Option<Meaning> {
    find(OF_FUNCTIONS, word)
}

pub fn value_word(word: &str) -> Option<Meaning> {
    find(VALUES, word)
}

/// `kind` is with its `!`.
pub fn attachment(kind: &str) -> Option<Meaning> {
    find(ATTACHMENTS, kind)
}
