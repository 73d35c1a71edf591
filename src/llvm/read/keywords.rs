//! The words that LLVM 14 to 22 accept, beside opcodes and flags.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::llvm::ir::Opcode;
use crate::prove::bits::Pred;

const OF_FUNCTIONS: &str = "alignstack allockind allocsize alwaysinline argmemonly builtin cold
    convergent coro_elide_safe coro_only_destroy_when_complete disable_sanitizer_instrumentation
    fn_ret_thunk_extern hot hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly
    inlinehint jumptable memory minsize mustprogress naked nobuiltin nocallback nocf_check
    nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat noinline nomerge
    nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync
    nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine
    returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress
    sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime
    sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile
    speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable vscale_range
    willreturn";

const OF_VALUES: &str = "align allocalign allocptr byref byval captures dead_on_return
    dead_on_unwind dereferenceable dereferenceable_or_null elementtype immarg inalloca initializes
    inreg nest noalias nocapture noext nofpclass nonnull noundef preallocated range readnone
    readonly returned signext sret swiftasync swifterror swiftself writable writeonly zeroext";

const OF_GLOBALS: &str = "addrspace appending available_externally code_model comdat common default
    dllexport dllimport dso_local dso_preemptable extern_weak external externally_initialized gc
    hidden internal linkonce linkonce_odr local_unnamed_addr no_sanitize_address
    no_sanitize_hwaddress partition private protected sanitize_address_dyninit section
    thread_local unnamed_addr weak weak_odr";

const CALLING_CONVENTIONS: &str = "aarch64_sme_preservemost_from_x0
    aarch64_sme_preservemost_from_x1 aarch64_sme_preservemost_from_x2 aarch64_sve_vector_pcs
    aarch64_vector_pcs amdgpu_cs amdgpu_cs_chain amdgpu_cs_chain_preserve amdgpu_es amdgpu_gfx
    amdgpu_gfx_whole_wave amdgpu_gs amdgpu_hs amdgpu_kernel amdgpu_ls amdgpu_ps amdgpu_vs anyregcc
    arm_aapcs_vfpcc arm_aapcscc arm_apcscc avr_intrcc avr_signalcc ccc cfguard_checkcc
    cheriot_compartmentcallcc cheriot_compartmentcalleecc cheriot_librarycallcc coldcc
    cxx_fast_tlscc fastcc ghccc graalcc hhvm_ccc hhvmcc intel_ocl_bicc m68k_rtdcc msp430_intrcc
    preserve_allcc preserve_mostcc preserve_nonecc ptx_device ptx_kernel riscv_vector_cc
    riscv_vls_cc spir_func spir_kernel swiftcc swifttailcc tailcc webkit_jscc win64cc
    x86_64_sysvcc x86_fastcallcc x86_intrcc x86_regcallcc x86_stdcallcc x86_thiscallcc
    x86_vectorcallcc";

pub const TYPES: [&str; 18] = [
    "i1",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "ptr",
    "void",
    "float",
    "double",
    "half",
    "bfloat",
    "fp128",
    "x86_fp80",
    "ppc_fp128",
    "label",
    "metadata",
    "token",
];

const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];

pub const ATOMIC_OPERATIONS: [&str; 21] = [
    "xchg",
    "add",
    "sub",
    "and",
    "nand",
    "or",
    "xor",
    "max",
    "min",
    "umax",
    "umin",
    "fadd",
    "fsub",
    "fmax",
    "fmin",
    "fmaximum",
    "fminimum",
    "uinc_wrap",
    "udec_wrap",
    "usub_cond",
    "usub_sat",
];

/// Those of `icmp` or of `fcmp`.
pub fn predicates(opcode: Opcode) -> impl Iterator<Item = &'static str> {
    let of_integers = Pred::ALL.into_iter().filter(move |_| opcode == Opcode::ICmp).map(Pred::name);
    of_integers.chain(FLOAT_PREDICATES.into_iter().filter(move |_| opcode == Opcode::FCmp))
}

fn attributes() -> impl Iterator<Item = &'static str> {
    [OF_FUNCTIONS, OF_VALUES, OF_GLOBALS].into_iter().flat_map(str::split_whitespace)
}

/// Every word that may stand where an attribute does.
pub fn modifiers() -> impl Iterator<Item = &'static str> {
    attributes().chain(CALLING_CONVENTIONS.split_whitespace())
}

pub fn is_known_attribute(word: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| attributes().collect());
    ALL.contains(word)
}

pub fn is_calling_convention(word: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| CALLING_CONVENTIONS.split_whitespace().collect());
    // LLVM prints a convention without a name as `cc` and its number, with no space.
    ALL.contains(word) || word.strip_prefix("cc").is_some_and(|rest| rest.parse::<u32>().is_ok())
}
