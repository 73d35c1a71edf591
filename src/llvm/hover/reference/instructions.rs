//! Opcodes, their flags, and the predicates of compares.

use super::{Entry, Meaning, find};
use crate::llvm::ir::Opcode;
use crate::report::prose;

#[rustfmt::skip]
const OPCODES: &[Entry] = &[
    ("add", "i-add", "adds two integers. The sum wraps around, unless `nuw` or `nsw` makes that poison."),
    ("sub", "i-sub", "subtracts the second integer from the first. The difference wraps around, unless `nuw` or `nsw` makes that poison."),
    ("mul", "i-mul", "multiplies two integers. The product wraps around, unless `nuw` or `nsw` makes that poison."),
    ("udiv", "i-udiv", "divides unsigned integers, and rounds down. A divisor of zero is undefined behaviour."),
    ("sdiv", "i-sdiv", "divides signed integers, and rounds towards zero. A divisor of zero is undefined behaviour, and so is dividing the least integer by -1."),
    ("urem", "i-urem", "gives the remainder of an unsigned division. A divisor of zero is undefined behaviour."),
    ("srem", "i-srem", "gives the remainder of a signed division, which is zero or has the sign of the first operand. A divisor of zero is undefined behaviour, and so is dividing the least integer by -1."),
    ("shl", "i-shl", "shifts left, and fills with zeros. A shift by the width or more gives poison."),
    ("lshr", "i-lshr", "shifts right, and fills with zeros. A shift by the width or more gives poison."),
    ("ashr", "i-ashr", "shifts right, and fills with copies of the sign bit. A shift by the width or more gives poison."),
    ("and", "i-and", "keeps the bits that are set in both operands. If one operand is poison, so is the result, even where the other is zero."),
    ("or", "i-or", "sets the bits that are set in either operand. If one operand is poison, so is the result, even where the other is all ones."),
    ("xor", "i-xor", "sets the bits in which the operands differ. With -1 or `true` it flips every bit."),
    ("fneg", "i-fneg", "flips the sign bit and nothing else, also of a zero or a NaN."),
    ("fadd", "i-fadd", "adds floating-point numbers, and rounds to the nearest, with ties to even."),
    ("fsub", "i-fsub", "subtracts the second floating-point number from the first, and rounds to the nearest, with ties to even."),
    ("fmul", "i-fmul", "multiplies floating-point numbers, and rounds to the nearest, with ties to even."),
    ("fdiv", "i-fdiv", "divides floating-point numbers. A divisor of zero gives an infinity or a NaN, and is no undefined behaviour."),
    ("frem", "i-frem", "gives the floating-point remainder, with the sign of the first operand, like C's `fmod`."),
    ("trunc", "i-trunc", "keeps the low bits of an integer."),
    ("zext", "i-zext", "widens an integer with zeros, which keeps its unsigned value."),
    ("sext", "i-sext", "widens an integer with copies of its sign bit, which keeps its signed value."),
    ("ptrtoint", "i-ptrtoint", "gives the bits of a pointer, truncated or zero-extended. It captures both the address and the provenance."),
    ("ptrtoaddr", "i-ptrtoaddr", "gives the address of a pointer, in its index width. Unlike `ptrtoint`, it does not capture the provenance."),
    ("inttoptr", "i-inttoptr", "makes a pointer from an integer, which is truncated or zero-extended to the pointer's width."),
    ("bitcast", "i-bitcast", "reads the same bits as another type, as a store and a load would. The order of a vector's lanes in a scalar therefore depends on the byte order."),
    ("addrspacecast", "i-addrspacecast", "converts a pointer to another address space. The target decides whether its bits change, and a cast that it does not support gives poison."),
    ("fptrunc", "i-fptrunc", "rounds a floating-point number to a narrower type."),
    ("fpext", "i-fpext", "converts a floating-point number to a wider type."),
    ("fptoui", "fptoui-to-instruction", "rounds towards zero, to an unsigned integer. A result that does not fit is poison."),
    ("fptosi", "fptosi-to-instruction", "rounds towards zero, to a signed integer. A result that does not fit is poison."),
    ("uitofp", "uitofp-to-instruction", "converts an unsigned integer to the nearest floating-point number."),
    ("sitofp", "sitofp-to-instruction", "converts a signed integer to the nearest floating-point number."),
    ("icmp", "i-icmp", "compares integers or pointers, and vectors lane by lane. If an operand is poison, so is the result."),
    ("fcmp", "i-fcmp", "compares floating-point numbers. With a NaN, a predicate that begins with `o` is false, and one that begins with `u` is true."),
    ("select", "i-select", "gives its second operand if the condition is true, and else its third. Poison in the operand that is not chosen does no harm, but a poison condition gives poison."),
    ("freeze", "i-freeze", "turns `undef` or poison into some value on which all uses agree, and leaves any other value as it is."),
    ("phi", "i-phi", "gives the value that is listed for the block from which control has just come."),
    ("getelementptr", "i-getelementptr", "computes an address, and touches no memory. The first index steps over whole values of the given type, and each later one goes into a field or an element."),
    ("extractelement", "i-extractelement", "gives one lane of a vector. An index past the last lane gives poison."),
    ("insertelement", "i-insertelement", "gives the vector with one lane replaced. An index past the last lane gives poison."),
    ("shufflevector", "i-shufflevector", "picks lanes by a constant mask, which counts through the first vector and then the second. A `poison` in the mask gives a poison lane."),
    ("extractvalue", "i-extractvalue", "gives one member of a struct or array value."),
    ("insertvalue", "i-insertvalue", "gives the struct or array value with one member replaced."),
    ("alloca", "i-alloca", "reserves uninitialised memory on the stack, which is released when the function returns."),
    ("load", "i-load", "reads memory. The behaviour is undefined if the address is `undef`, poison or less aligned than stated, or if an access that is not volatile leaves the object on which the pointer is based."),
    ("store", "i-store", "writes its first operand to the address in its second. The behaviour is undefined if the address is `undef`, poison or less aligned than stated, or if an access that is not volatile leaves the object on which the pointer is based."),
    ("fence", "i-fence", "lets the atomic accesses around it synchronise with another thread, by the given ordering."),
    ("cmpxchg", "i-cmpxchg", "atomically stores its third operand if memory holds its second. It gives the old value, and whether it stored."),
    ("atomicrmw", "i-atomicrmw", "atomically combines a value in memory with its operand, stores the result, and gives the old value."),
    ("va_arg", "i-va-arg", "gives the next variadic argument, and advances the list."),
    ("call", "i-call", "runs a function. An exception from it unwinds through the caller, since only `invoke` can catch one."),
    ("landingpad", "i-landingpad", "begins the block to which an `invoke` unwinds, and gives the exception. Its clauses say which exceptions stop here."),
    ("catchpad", "i-catchpad", "begins a handler of a `catchswitch`. The personality function matches the exception against its arguments."),
    ("cleanuppad", "i-cleanuppad", "begins code that cleans up while an exception unwinds."),
    ("ret", "i-ret", "returns to the caller, and releases the function's `alloca`s."),
    ("br", "i-br", "goes to its only label, or to the first if the condition is true and else to the second. A condition that is `undef` or poison is undefined behaviour."),
    ("switch", "i-switch", "goes to the label of the case that equals the value, or else to its first label. A value that is `undef` or poison is undefined behaviour."),
    ("indirectbr", "i-indirectbr", "goes to the block at an address. The behaviour is undefined unless that block is in its list."),
    ("invoke", "i-invoke", "calls a function, and goes to the first label if that returns, or to the `unwind` label if it throws. Its result exists only after a return."),
    ("callbr", "i-callbr", "calls something that may jump to one of the listed labels, as `asm goto` does."),
    ("resume", "i-resume", "goes on unwinding with an exception that a `landingpad` stopped."),
    ("catchswitch", "i-catchswitch", "passes an exception to one of its handlers, or else unwinds further."),
    ("catchret", "i-catchret", "ends the exception that a `catchpad` caught, and goes to its label."),
    ("cleanupret", "i-cleanupret", "ends a `cleanuppad`, and unwinds further."),
    ("unreachable", "i-unreachable", "promises that control never gets here. If it does, the behaviour is undefined."),
];

#[rustfmt::skip]
const OF_ARITHMETIC: &[Entry] = &[
    ("nuw", "poison-values", "means no unsigned wrap: the result is poison if the exact result of the unsigned operands does not fit the type."),
    ("nsw", "poison-values", "means no signed wrap: the result is poison if the exact result of the signed operands does not fit the type."),
];

#[rustfmt::skip]
const OF_SHIFTS: &[Entry] = &[
    ("nuw", "i-shl", "means no unsigned wrap: the result is poison if a set bit is shifted out."),
    ("nsw", "i-shl", "means no signed wrap: the result is poison if a bit is shifted out that differs from the result's sign bit."),
    ("exact", "i-lshr", "makes the result poison if a set bit is shifted out."),
];

#[rustfmt::skip]
const OF_DIVISIONS: &[Entry] = &[
    ("exact", "i-udiv", "makes the result poison if the division leaves a remainder."),
];

#[rustfmt::skip]
const OF_CASTS: &[Entry] = &[
    ("nuw", "i-trunc", "means no unsigned wrap: the result is poison if a set bit is cut off."),
    ("nsw", "i-trunc", "means no signed wrap: the result is poison if a bit is cut off that differs from the result's sign bit."),
    ("nneg", "i-zext", "makes the result poison if the operand is negative, so the signed cast would do as well."),
];

#[rustfmt::skip]
const OF_ADDRESSES: &[Entry] = &[
    ("inbounds", "i-getelementptr", "makes the result poison unless the base, and the address after each index, lie in one allocated object or at its end. It asks nothing if all indices are zero, and it implies `nusw`."),
    ("nusw", "i-getelementptr", "makes the result poison if the offset overflows as a signed number, or if adding it to the unsigned address wraps."),
    ("nuw", "i-getelementptr", "makes the result poison if the offset overflows as an unsigned number, or if adding it to the address wraps. So the result is never below the base."),
];

#[rustfmt::skip]
const OF_ACCESSES: &[Entry] = &[
    ("align", "i-load", "promises that the address is a multiple of this many bytes. If it is not, the behaviour is undefined."),
    ("volatile", "volatile", "forbids the optimiser to repeat or remove this access, or to reorder it with another volatile one. It does not make it atomic."),
    ("atomic", "ordering", "makes the access indivisible. Its ordering says what it synchronises with."),
    ("weak", "i-cmpxchg", "lets the exchange fail even though the values are equal."),
    ("unordered", "ordering", "only promises that an atomic load reads a value that some store wrote."),
    ("monotonic", "ordering", "puts the atomic changes of one address into one order, and orders nothing else. It is C++'s `memory_order_relaxed`."),
    ("acquire", "ordering", "synchronises with a release whose value is read, so what came before that release is visible afterwards."),
    ("release", "ordering", "makes what came before it visible to a thread that acquires the value written."),
    ("acq_rel", "ordering", "is both `acquire` and `release`."),
    ("seq_cst", "ordering", "acquires when it reads and releases when it writes. All `seq_cst` operations also have one order on which every thread agrees."),
];

#[rustfmt::skip]
const OF_UPDATES: &[Entry] = &[
    ("xchg", "i-atomicrmw", "stores the operand. The result is the old value."),
    ("add sub and or xor fadd fsub", "i-atomicrmw", "is applied to the value in memory and the operand, and that is stored. The result is the old value."),
    ("nand", "i-atomicrmw", "stores `~(old & operand)`. The result is the old value."),
    ("max min", "i-atomicrmw", "stores the greater or the lesser of the old value and the operand, read as signed. The result is the old value."),
    ("umax umin", "i-atomicrmw", "stores the greater or the lesser of the old value and the operand, read as unsigned. The result is the old value."),
];

#[rustfmt::skip]
const OF_UNWINDING: &[Entry] = &[
    ("unwind", "i-invoke", "names the block to which control goes if the call throws."),
    ("cleanup", "i-landingpad", "makes every exception stop here, so that destructors can run before `resume` passes it on."),
    ("catch", "i-landingpad", "stops the exceptions of this type here. In C++, `null` stands for `catch (...)`."),
    ("filter", "i-landingpad", "stops the exceptions here whose type is not in the list."),
];

#[rustfmt::skip]
const OF_ALLOCA: &[Entry] = &[
    ("align", "i-alloca", "puts the memory at a multiple of this many bytes."),
];

#[rustfmt::skip]
const OF_ANY: &[Entry] = &[
    ("disjoint", "i-or", "makes the result poison if a bit is set in both operands, so the `or` can be read as an `add`."),
    ("samesign", "i-icmp", "makes the result poison if the sign bits of the operands differ, so the signed and the unsigned compare agree."),
    ("nnan", "fastmath", "makes the result poison if it, or an operand, is a NaN."),
    ("ninf", "fastmath", "makes the result poison if it, or an operand, is an infinity."),
    ("nsz", "fastmath", "lets the optimiser ignore the sign of a zero operand or result. It makes no poison."),
    ("arcp", "fastmath", "lets the optimiser treat `a / b` as `a * (1 / b)`, which may round differently."),
    ("contract", "fastmath", "lets the optimiser fuse operations that have this flag, such as a multiplication and an addition, with one rounding."),
    ("afn", "fastmath", "lets the optimiser approximate functions such as `sin`, `log` and `sqrt`."),
    ("reassoc", "fastmath", "lets the optimiser regroup operations that have this flag as if they were exact, which can change the result greatly."),
    ("fast", "fastmath", "stands for `nnan ninf nsz arcp contract afn reassoc`. So a NaN or an infinity gives poison."),
    ("tail", "i-call", "promises that the callee touches no `alloca`, variadic argument or `byval` argument of the caller, except as a `byval` copy. It allows a tail call, and does not demand one."),
    ("musttail", "i-call", "demands a tail call, so a recursion through it does not grow the stack without bound."),
    ("notail", "i-call", "forbids a tail call here."),
];

pub fn opcode(opcode: Opcode) -> Option<Meaning> {
    find(OPCODES, opcode.word())
}

/// A flag or an option of an instruction.
pub fn modifier(opcode: Opcode, word: &str) -> Option<Meaning> {
    use Opcode::*;
    let own = match opcode {
        Add | Sub | Mul => OF_ARITHMETIC,
        Shl | LShr | AShr => OF_SHIFTS,
        UDiv | SDiv => OF_DIVISIONS,
        Trunc | ZExt | UIToFP => OF_CASTS,
        GetElementPtr => OF_ADDRESSES,
        AtomicRmw if find(OF_UPDATES, word).is_some() => OF_UPDATES,
        Load | Store | CmpXchg | AtomicRmw | Fence => OF_ACCESSES,
        Alloca => OF_ALLOCA,
        Invoke | LandingPad => OF_UNWINDING,
        _ => &[],
    };
    // The reference describes a flag under each instruction that takes it.
    let is_flag = matches!(word, "nuw" | "nsw" | "exact" | "nneg");
    let anchor = self::opcode(opcode).filter(|_| is_flag).map(|meaning| meaning.anchor);
    let meaning = find(own, word).or_else(|| find(OF_ANY, word))?;
    Some(Meaning { anchor: anchor.unwrap_or(meaning.anchor), text: meaning.text })
}

pub fn predicate(opcode: Opcode, word: &str) -> Option<Meaning> {
    let relation = |name: &str| match name {
        "eq" => Some("equal to"),
        "ne" => Some("not equal to"),
        "lt" => Some("less than"),
        "le" => Some("at most"),
        "gt" => Some("greater than"),
        "ge" => Some("at least"),
        _ => None,
    };
    let holds =
        |name| Some(format!("holds if the first operand is {} the second", relation(name)?));
    let text = match (opcode, word.split_at_checked(1)?) {
        (Opcode::ICmp, ("e" | "n", _)) => holds(word)? + ".",
        (Opcode::ICmp, (_, "eq" | "ne")) => return None,
        (Opcode::ICmp, ("u", name)) => holds(name)? + ", with both read as unsigned.",
        (Opcode::ICmp, ("s", name)) => holds(name)? + ", with both read as signed.",
        (Opcode::FCmp, ("o", "rd")) => "holds if neither operand is a NaN.".into(),
        (Opcode::FCmp, ("u", "no")) => "holds if either operand is a NaN.".into(),
        (Opcode::FCmp, ("o", name)) => holds(name)? + ", and neither is a NaN.",
        (Opcode::FCmp, ("u", name)) => holds(name)? + ", or if either is a NaN.",
        _ => return None,
    };
    Some(Meaning::new(&format!("i-{}", opcode.word()), &text))
}

#[rustfmt::skip]
const OF_INVOKE: &[Entry] = &[
    ("to", "i-invoke", "names the block where control goes on if the callee returns."),
    ("unwind", "i-invoke", "names the block where control goes on if an exception leaves the callee."),
];

/// A word that joins the parts of an instruction, such as `to`.
pub fn connective(opcode: Opcode, word: &str) -> Option<Meaning> {
    match (opcode, word) {
        (Opcode::Invoke, _) => find(OF_INVOKE, word),
        (Opcode::CallBr, "to") => Some(Meaning::new(
            "i-callbr",
            "names the block where control goes on, unless the assembly jumps to one of those listed after it.",
        )),
        (_, "to") if opcode.is_cast() => {
            let lead = prose!("names the type of the result. `{}` ", opcode.word());
            self::opcode(opcode).map(|meaning| Meaning { text: lead.then(meaning.text), ..meaning })
        }
        _ => None,
    }
}
