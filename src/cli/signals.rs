//! Leaving no half-written file behind.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// The process still ends by the signal, as a shell expects. If none can be caught, earlier outputs
/// are safe all the same.
pub fn discard_drafts_when_stopped() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            routeproof::files::discard_drafts();
            _ = emulate_default_handler(signal);
        }
    });
}
