//! Notices changes on disk without the client's help.
//!
//! The analysis reads through a [`RecordingDisk`], and a thread watches the folders of what was
//! read. An event is only a reason to look: the record decides whether anything changed.

mod folders;
mod recording;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use notify::{Event, EventKind};

use self::folders::Folders;
pub(super) use self::recording::RecordingDisk;

/// A save or a checkout is many events. This pause lets them share one look.
const SETTLE: Duration = Duration::from_millis(20);

enum Signal {
    /// What the analysis rests on is no longer the same set of paths.
    RecordChanged,
    Event(Event),
}

/// Gives a disk, and calls `refresh` whenever something that was read from it may have changed.
pub(super) fn start(refresh: impl Fn() + Send + 'static) -> Arc<RecordingDisk> {
    let (sender, signals) = mpsc::channel();
    let events = sender.clone();
    // A send fails only if the thread could not watch and has said so.
    let disk = Arc::new(RecordingDisk::new(move || drop(sender.send(Signal::RecordChanged))));
    let on_event = move |event: notify::Result<Event>| match event {
        // Our own reads are such events, so acting on them would never end.
        Ok(Event { kind: EventKind::Access(_), .. }) => {}
        Ok(event) => drop(events.send(Signal::Event(event))),
        Err(error) => tracing::warn!("cannot watch for changes on disk: {error}"),
    };

    let watched = Arc::clone(&disk);
    thread::spawn(move || match notify::recommended_watcher(on_event) {
        Ok(watcher) => run(&signals, &watched, Folders::new(watcher), refresh),
        Err(error) => tracing::warn!("cannot watch for changes on disk: {error}"),
    });
    disk
}

fn run(signals: &Receiver<Signal>, disk: &RecordingDisk, mut folders: Folders, refresh: impl Fn()) {
    while let Ok(signal) = signals.recv() {
        if matches!(&signal, Signal::Event(event) if !folders.take_note(event)) {
            continue;
        }
        thread::sleep(SETTLE);
        for signal in signals.try_iter() {
            if let Signal::Event(event) = signal {
                folders.take_note(&event);
            }
        }
        // In this order, a change between a read and the start of its watch is not lost.
        folders.watch(&disk.dependencies());
        refresh();
    }
}
