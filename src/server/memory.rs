//! Gives freed memory back to the system. glibc keeps it for ever unless it is asked.

use std::time::Duration;

/// After a document closes: time for its cancelled work to let go.
pub const AFTER_CLOSE: Duration = Duration::from_millis(50);

/// After an analysis: a pause in the typing, since releasing locks each heap for a moment.
pub const AFTER_ANALYSIS: Duration = Duration::from_secs(2);

pub async fn release_in(delay: Duration) {
    tokio::time::sleep(delay).await;
    tokio::task::spawn_blocking(release);
}

pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature. It takes no pointer, and any thread may call it.
        #[allow(unsafe_code)]
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
