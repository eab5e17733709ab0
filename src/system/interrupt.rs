//! Ctrl-C, and the other signals that ask us to stop. None of them cuts a write short.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, Once, PoisonError, RwLock, RwLockReadGuard};

use super::os;

const INTERRUPTED_STATUS: i32 = 130;

/// Takes the number of the signal.
type Action = Box<dyn FnOnce(i32) + Send>;

/// Held for reading by work that must not be cut short, and for writing by the handler.
static BUSY: RwLock<()> = RwLock::new(());
static ACTION: Mutex<Option<Action>> = Mutex::new(None);
/// Zero until a signal comes.
static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// Makes the next interrupt run `action`, in place of any earlier one. A second interrupt exits.
pub fn on_interrupt(action: impl FnOnce(i32) + Send + 'static) {
    set_action(Some(Box::new(action)));
}

/// Makes an interrupt exit once no write is under way, so that it leaves no temporary file.
pub fn exit_on_interrupt() {
    set_action(None);
}

/// The number of the latest signal, even if it is being held off.
pub fn caught() -> Option<i32> {
    let signal = CAUGHT.load(Ordering::SeqCst);
    (signal != 0).then_some(signal)
}

pub fn was_interrupted() -> bool {
    caught().is_some()
}

/// An interrupt waits until the guard is dropped.
pub fn hold_off() -> RwLockReadGuard<'static, ()> {
    BUSY.read().unwrap_or_else(PoisonError::into_inner)
}

fn set_action(action: Option<Action>) {
    static LISTEN: Once = Once::new();
    *ACTION.lock().unwrap_or_else(PoisonError::into_inner) = action;
    // If that fails, a signal ends the process as it would any other.
    LISTEN.call_once(|| _ = os::listen_for_signals(handle));
}

fn handle(signal: i32) {
    CAUGHT.store(signal, Ordering::SeqCst);
    let _idle = BUSY.write();
    let action = ACTION.lock().unwrap_or_else(PoisonError::into_inner).take();
    match action {
        Some(action) => action(signal),
        None => std::process::exit(INTERRUPTED_STATUS),
    }
}
