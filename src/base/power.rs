//! Keeps long work out of the user's way.

use starship_battery::{Manager, State};

/// A machine whose batteries cannot be asked is taken to have none.
pub fn is_on_battery() -> bool {
    let batteries = Manager::new().and_then(|manager| manager.batteries());
    batteries.is_ok_and(|all| all.flatten().any(|own| own.state() == State::Discharging))
}

/// For the rest of the calling thread's life. If the system refuses, the work is only less polite.
#[cfg(target_os = "macos")]
pub fn lower_priority() {
    // SAFETY: it takes two numbers, and changes only how this thread is scheduled.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}

/// On Linux each thread has a niceness of its own.
#[cfg(not(target_os = "macos"))]
pub fn lower_priority() {
    let _ = rustix::process::nice(10);
}
