//! The intrinsics that optimised code commonly calls.

use std::iter::successors;

use super::{Entry, Meaning, find};

#[rustfmt::skip]
const INTRINSICS: &[Entry] = &[
    ("smax", "int-smax", "gives the greater of two signed integers."),
    ("smin", "int-smin", "gives the lesser of two signed integers."),
    ("umax", "int-umax", "gives the greater of two unsigned integers."),
    ("umin", "int-umin", "gives the lesser of two unsigned integers."),
    ("scmp", "int-scmp", "gives -1, 0 or 1, as the first signed integer is less than, equal to or greater than the second."),
    ("ucmp", "int-ucmp", "gives -1, 0 or 1, as the first unsigned integer is less than, equal to or greater than the second."),
    ("abs", "int-abs", "gives the magnitude of a signed integer. The least integer gives poison if the second argument is `true`, and else itself."),
    ("ctlz", "int-ctlz", "counts the zeros above the highest set bit. Zero gives poison if the second argument is `true`, and else the width."),
    ("cttz", "int-cttz", "counts the zeros below the lowest set bit. Zero gives poison if the second argument is `true`, and else the width."),
    ("ctpop", "int-ctpop", "counts the set bits."),
    ("bswap", "int-bswap", "reverses the order of the bytes."),
    ("bitreverse", "int-bitreverse", "reverses the order of the bits."),
    ("fshl", "int-fshl", "joins its first argument above its second, shifts that left by the third modulo the width, and gives the upper half. With one value in both, it rotates left."),
    ("fshr", "int-fshr", "joins its first argument above its second, shifts that right by the third modulo the width, and gives the lower half. With one value in both, it rotates right."),
    ("sadd.with.overflow ssub.with.overflow smul.with.overflow", "int-overflow", "gives a pair: the wrapped result, and whether the operation overflowed as a signed one."),
    ("uadd.with.overflow usub.with.overflow umul.with.overflow", "int-overflow", "gives a pair: the wrapped result, and whether the operation overflowed as an unsigned one."),
    ("sadd.sat", "int-sadd-sat", "adds signed integers, and stops at the least or the greatest value."),
    ("ssub.sat", "int-ssub-sat", "subtracts signed integers, and stops at the least or the greatest value."),
    ("uadd.sat", "int-uadd-sat", "adds unsigned integers, and stops at the greatest value."),
    ("usub.sat", "int-usub-sat", "subtracts unsigned integers, and stops at zero."),
    ("memcpy", "int-memcpy", "copies bytes to its first argument from its second; the third is their number, and the fourth says whether this is volatile. The two ranges must be the same or not overlap."),
    ("memmove", "int-memmove", "copies bytes to its first argument from its second; the third is their number, and the fourth says whether this is volatile. The two ranges may overlap."),
    ("memset", "int-memset", "fills memory at its first argument with the byte in its second; the third is the number of bytes, and the fourth says whether this is volatile."),
    ("lifetime.start", "int-lifestart", "makes a stack object alive and uninitialised. Until then it is dead, so it can share its slot with others."),
    ("lifetime.end", "int-lifeend", "makes a stack object dead, so its contents are lost and its slot can be used again."),
    ("assume", "int-assume", "promises that its condition, and what its operand bundles say, holds here. If not, the behaviour is undefined. It makes no code."),
    ("expect", "llvm-expect-intrinsic", "gives its first argument, and hints that this probably equals the second."),
    ("trap", "llvm-trap", "stops the program, by the target's trap instruction or else by `abort`."),
    ("ubsantrap", "llvm-ubsantrap", "stops the program with a trap that tells, where the target allows, which check has failed."),
    ("objectsize", "llvm-objectsize-intrinsic", "gives the bytes from a pointer to the end of its object. If the optimiser cannot tell, it gives 0 where the second argument is `true`, and else -1."),
    ("is.constant", "llvm-is-constant-intrinsic", "gives whether the optimiser has found its argument to be a constant."),
    ("ptrmask", "int-ptrmask", "keeps the bits of an address that are set in the mask. The result is based on the same object."),
    ("threadlocal.address", "int-threadlocal-address", "gives the address of the running thread's copy of a thread-local global."),
    ("experimental.noalias.scope.decl", "int-experimental-noalias-scope-decl", "marks where a `!noalias` scope begins. Inside a loop, the scope holds within one iteration only."),
    ("vscale", "int-vscale", "gives the `vscale` of scalable vectors, which is positive and stays the same while the program runs."),
    ("stepvector", "llvm-stepvector-intrinsic", "gives the vector 0, 1, 2 and so on."),
    ("get.active.lane.mask", "int-get-active-lane-mask", "sets lane `i` if the first argument plus `i` is less than the second, unsigned and without wrapping."),
    ("masked.load", "int-mload", "loads the lanes whose mask bit is set, and takes the others from its last argument. It does not access their memory."),
    ("masked.store", "int-mstore", "stores the lanes whose mask bit is set. It does not access the memory of the others."),
    ("masked.gather", "int-mgather", "loads each lane whose mask bit is set from its own address, and takes the others from its last argument."),
    ("masked.scatter", "int-mscatter", "stores each lane whose mask bit is set to its own address."),
    ("vector.reduce.add", "int-vector-reduce-add", "gives the wrapped sum of all lanes."),
    ("vector.reduce.mul", "int-vector-reduce-mul", "gives the wrapped product of all lanes."),
    ("vector.reduce.and", "int-vector-reduce-and", "gives the bits that are set in every lane."),
    ("vector.reduce.or", "int-vector-reduce-or", "gives the bits that are set in any lane."),
    ("vector.reduce.xor", "int-vector-reduce-xor", "gives the bits that are set in an odd number of lanes."),
    ("vector.reduce.smax", "int-vector-reduce-smax", "gives the greatest lane, read as signed."),
    ("vector.reduce.smin", "int-vector-reduce-smin", "gives the least lane, read as signed."),
    ("vector.reduce.umax", "int-vector-reduce-umax", "gives the greatest lane, read as unsigned."),
    ("vector.reduce.umin", "int-vector-reduce-umin", "gives the least lane, read as unsigned."),
    ("vector.reduce.fadd", "int-vector-reduce-fadd", "adds all lanes to its first argument: one after another, or in any order if the call has `reassoc`."),
    ("fma", "int-fma", "gives `a * b + c`, rounded once."),
    ("fmuladd", "int-fmuladd", "gives `a * b + c`, and leaves it to the code generator whether the product is rounded first."),
    ("sqrt", "int-sqrt", "gives the square root, and never sets `errno`."),
    ("fabs", "int-fabs", "clears the sign bit, also of a NaN."),
    ("copysign", "int-copysign", "gives its first argument with the sign bit of its second."),
    ("floor", "int-floor", "rounds down to a whole number."),
    ("ceil", "int-ceil", "rounds up to a whole number."),
    ("trunc", "int-llvm-trunc", "rounds towards zero, to a whole number."),
    ("round", "int-round", "rounds to the nearest whole number, with ties away from zero."),
    ("roundeven", "int-roundeven", "rounds to the nearest whole number, with ties to even."),
    ("minnum", "i-minnum", "gives the lesser of two numbers. If one is a quiet NaN, it gives the other."),
    ("maxnum", "i-maxnum", "gives the greater of two numbers. If one is a quiet NaN, it gives the other."),
    ("minimum", "i-minimum", "gives the lesser of two numbers, where -0 is less than +0. If either is a NaN, it gives a NaN."),
    ("maximum", "i-maximum", "gives the greater of two numbers, where -0 is less than +0. If either is a NaN, it gives a NaN."),
    ("fptosi.sat", "llvm-fptosi-sat-intrinsic", "rounds towards zero, to a signed integer, and stops at the least or the greatest one. A NaN gives 0."),
    ("fptoui.sat", "llvm-fptoui-sat-intrinsic", "rounds towards zero, to an unsigned integer, and stops at 0 or the greatest one. A NaN gives 0."),
    ("load.relative", "llvm-load-relative-intrinsic", "loads an `i32` at the given offset from its pointer, and gives the pointer plus that number. A table of such numbers needs no relocations."),
    ("va_start", "int-va-start", "makes a `va_list` point to the first variable argument of this function."),
    ("va_end", "llvm-va-end-intrinsic", "ends the use of a `va_list`."),
    ("stacksave", "int-stacksave", "gives the state of the stack, for a later `llvm.stackrestore`."),
    ("stackrestore", "int-stackrestore", "releases each `alloca` that has run since the `llvm.stacksave` that gave its argument."),
    ("prefetch", "llvm-prefetch-intrinsic", "hints that an address is to be brought into the cache. It does not change what the program does."),
    ("is.fpclass", "llvm-is-fpclass", "gives whether a number is in one of the floating-point classes whose bits the second argument sets."),
    ("vp.load", "int-vp-load", "loads the lanes whose mask bit is set and whose index is below the last argument. The others are poison, and their memory is not accessed."),
    ("vp.store", "int-vp-store", "stores the lanes whose mask bit is set and whose index is below the last argument."),
    ("vp.gather", "int-vp-gather", "loads each lane whose mask bit is set and whose index is below the last argument from its own address. The others are poison."),
    ("vp.scatter", "int-vp-scatter", "stores each lane whose mask bit is set and whose index is below the last argument to its own address."),
    ("vp.select", "int-vp-select", "chooses each lane by its condition. The lanes from the last argument on have no defined value."),
    ("vp.merge", "int-vp-merge", "takes a lane from its second argument where the condition is true and the index is below the last argument, and else from its third."),
    ("experimental.get.vector.length", "llvm-experimental-get-vector-length-intrinsic", "gives how many of the remaining elements, which its first argument counts, the next iteration of a vector loop handles."),
    ("coro.id", "", "identifies a coroutine, for the other `llvm.coro` calls in it."),
    ("coro.alloc", "", "gives whether the coroutine's frame must be allocated. It is false where the frame can live in the caller."),
    ("coro.size", "", "gives the bytes of the coroutine's frame, which are known once the coroutine is split."),
    ("coro.align", "", "gives the alignment of the coroutine's frame."),
    ("coro.begin", "", "sets up the coroutine's frame in the given memory, and gives its handle."),
    ("coro.save", "", "marks the point from which the coroutine counts as suspended, so that it may be resumed."),
    ("coro.suspend", "", "suspends the coroutine. It gives -1 on suspending, 0 when it is resumed and 1 when it is destroyed."),
    ("coro.free", "", "gives the memory of the frame that is to be freed, or null if none was allocated."),
    ("coro.end", "", "marks where the coroutine stops using its frame, and returns to its caller or resumer."),
    ("coro.resume", "", "resumes the suspended coroutine with this handle."),
    ("coro.destroy", "", "destroys the suspended coroutine with this handle."),
    ("coro.done", "", "gives whether the suspended coroutine with this handle is at its final suspension."),
    ("coro.promise", "", "gives the promise of a coroutine from its handle, or the handle from the promise if the last argument is `true`."),
    ("coro.noop", "", "gives the handle of a coroutine that does nothing when it is resumed or destroyed."),
    ("coro.await.suspend.void coro.await.suspend.bool coro.await.suspend.handle", "", "calls an awaiter's `await_suspend` through the wrapper in its last argument, which is not inlined until the coroutine is split."),
];

/// What holds of each intrinsic whose name begins in this way. The first that fits counts.
#[rustfmt::skip]
const FAMILIES: &[Entry] = &[
    ("vp.reduce.", "int-vp", "combines its start value with the lanes whose mask bit is set and whose index is below the last argument."),
    ("vp.", "int-vp", "is a vector-predicated operation: it acts only on the lanes whose mask bit is set and whose index is below its explicit vector length."),
    ("coro.", "", "is a step in the life of a coroutine, which the coroutine passes turn into plain code."),
    ("experimental.constrained.", "constrainedfp", "is a floating-point operation that respects the rounding mode and the exceptions that its metadata arguments name."),
];

/// Of a name such as `@llvm.umin.i8`. Also gives the name without `@` and types.
pub fn intrinsic(name: &str) -> Option<(&str, Meaning)> {
    let stems = successors(name.strip_prefix('@'), |stem| {
        let (shorter, suffix) = stem.rsplit_once('.')?;
        suffix.contains(|it: char| it.is_ascii_digit()).then_some(shorter)
    });
    let own = |stem| Some((stem, find(INTRINSICS, str::strip_prefix(stem, "llvm.")?)?));
    let by_family = || {
        let (stem, rest) = (stems.clone().last()?, name.strip_prefix("@llvm.")?);
        let &(_, anchor, text) = FAMILIES.iter().find(|family| rest.starts_with(family.0))?;
        Some((stem, Meaning::new(anchor, text)))
    };
    stems.clone().find_map(own).or_else(by_family)
}
