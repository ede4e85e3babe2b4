//! Lets tests kill a debug build between any two steps of a write. A release build has none of this.

/// With `MEMTEND_CRASH_AT=N`, the process dies at its Nth checkpoint.
#[cfg(debug_assertions)]
pub fn checkpoint() {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    let number = PASSED.fetch_add(1, Ordering::Relaxed) + 1;
    if std::env::var("MEMTEND_CRASH_AT").is_ok_and(|at| at == number.to_string()) {
        crate::platform::kill_process();
    }
}

#[cfg(not(debug_assertions))]
pub fn checkpoint() {}
