//! Lets the heap of a command that soon ends grow in large steps.
//!
//! glibc extends a thread's heap page by page, and each step stops the other threads' page faults.
//! The server does without this, since it would keep a large document's memory from going back.

pub fn grow_in_large_steps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;

        const M_TOP_PAD: c_int = -2;
        /// The size of one of glibc's heaps. Pages that are never touched cost nothing.
        const STEP_BYTES: c_int = 64 << 20;

        // SAFETY: this is glibc's signature. It takes no pointer, and no other thread runs yet.
        #[allow(unsafe_code)]
        unsafe extern "C" {
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_TOP_PAD, STEP_BYTES);
    }
}
