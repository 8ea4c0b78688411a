//! Ctrl-C and SIGTERM end a run between two batches, so that its finished items can be reported.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static IS_STOPPED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// Call it once there are results to lose. From then on a signal only makes [`check`] fail, and a
/// second one ends the process.
pub fn catch() -> Result<()> {
    let (is_stopped, ends_at_once) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
    if IS_STOPPED.set(is_stopped.clone()).is_err() {
        return Ok(());
    }
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, ends_at_once.clone())?;
        flag::register(signal, is_stopped.clone())?;
    }
    thread::spawn(move || {
        while !is_stopped.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(100));
        }
        // `timeout` and some job schedulers send one signal twice.
        thread::sleep(Duration::from_secs(1));
        ends_at_once.store(true, Ordering::Relaxed);
        eprintln!("Stopping after this batch. Press Ctrl-C again to quit at once and lose the results.");
    });
    Ok(())
}

/// Fails once a signal has come.
pub fn check() -> Result<()> {
    ensure!(!IS_STOPPED.get().is_some_and(|is_stopped| is_stopped.load(Ordering::Relaxed)), "It was stopped");
    Ok(())
}
