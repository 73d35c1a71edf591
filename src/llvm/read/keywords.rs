//! The words that LLVM 14 to 22 accept as an attribute, or as a property of a global.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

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

pub fn is_known_attribute(word: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        [OF_FUNCTIONS, OF_VALUES, OF_GLOBALS].into_iter().flat_map(str::split_whitespace).collect()
    });
    ALL.contains(word)
}
