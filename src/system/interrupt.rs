//! Ctrl-C, and the other signals that ask us to stop. None of them cuts a write short.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once, PoisonError, RwLock, RwLockReadGuard};

const INTERRUPTED_STATUS: i32 = 130;

/// Held for reading during each write, and for writing by the handler.
static WRITING: RwLock<()> = RwLock::new(());
static ACTION: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);
static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes the next interrupt run `action`, in place of any earlier one. A second interrupt exits.
pub fn on_interrupt(action: impl FnOnce() + Send + 'static) {
    set_action(Some(Box::new(action)));
}

/// Makes an interrupt exit once no write is under way, so that it leaves no temporary file.
pub fn exit_on_interrupt() {
    set_action(None);
}

pub fn was_interrupted() -> bool {
    WAS_INTERRUPTED.load(Ordering::SeqCst)
}

/// An interrupt waits until the guard is dropped.
pub fn hold_off() -> RwLockReadGuard<'static, ()> {
    WRITING.read().unwrap_or_else(PoisonError::into_inner)
}

fn set_action(action: Option<Box<dyn FnOnce() + Send>>) {
    static INSTALL: Once = Once::new();
    *ACTION.lock().unwrap_or_else(PoisonError::into_inner) = action;
    INSTALL.call_once(install_handler);
}

fn handle() {
    WAS_INTERRUPTED.store(true, Ordering::SeqCst);
    let _no_writes = WRITING.write();
    let action = ACTION.lock().unwrap_or_else(PoisonError::into_inner).take();
    match action {
        Some(action) => action(),
        None => std::process::exit(INTERRUPTED_STATUS),
    }
}

#[cfg(unix)]
fn install_handler() {
    // SAFETY: ignoring a signal installs no code of ours.
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    let is_under_nohup = ignore(libc::SIGHUP) == libc::SIG_IGN;
    _ = ctrlc::set_handler(handle);
    if is_under_nohup {
        ignore(libc::SIGHUP);
    }
    // Past a file size limit, fail the write instead of dying in the middle of it.
    ignore(libc::SIGXFSZ);
}

#[cfg(not(unix))]
fn install_handler() {
    _ = ctrlc::set_handler(handle);
}
