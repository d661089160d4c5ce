//! Notices changes on disk without the client's help.
//!
//! The analysis reads through a [`RecordingDisk`], and a thread watches the folders of what was
//! read. An event is only a reason to look: the record decides whether anything changed.

mod folders;
mod recording;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use notify::{Event, EventKind};

use self::folders::{Effect, Folders};
pub(super) use self::recording::{Asked, RecordingDisk};

/// A save or a checkout is many events. This pause lets them share one look.
const SETTLE: Duration = Duration::from_millis(20);

pub(super) struct Watcher {
    pub(super) disk: Arc<RecordingDisk>,
    signals: Sender<Signal>,
}

enum Signal {
    /// The analysis has asked something for the first time.
    NewQuestions,
    DoubtAll,
    Event(Event),
    Failure(notify::Error),
}

impl Watcher {
    /// Calls `changed`, on a thread of its own, with the questions whose answers no longer hold.
    /// Calls `failed` the first time that something which was read cannot be watched.
    pub(super) fn start(
        changed: impl Fn(Vec<Asked>) + Send + 'static,
        failed: impl FnOnce(notify::Error) + Send + 'static,
    ) -> Watcher {
        let (signals, received) = mpsc::channel();
        let (events, news) = (signals.clone(), signals.clone());
        let disk = Arc::new(RecordingDisk::new(move || drop(news.send(Signal::NewQuestions))));
        let on_event = move |event: notify::Result<Event>| match event {
            // Our own reads are such events, so acting on them would never end.
            Ok(Event { kind: EventKind::Access(_), .. }) => {}
            Ok(event) => drop(events.send(Signal::Event(event))),
            Err(error) => drop(events.send(Signal::Failure(error))),
        };
        let watched = Arc::clone(&disk);
        thread::spawn(move || {
            let folders = Folders::new(notify::recommended_watcher(on_event));
            run(&received, &watched, folders, changed, failed);
        });
        Watcher { disk, signals }
    }

    /// Has every answer checked in the background, in case an event was missed.
    pub(super) fn doubt_all(&self) {
        _ = self.signals.send(Signal::DoubtAll);
    }
}

fn run(
    signals: &Receiver<Signal>,
    disk: &RecordingDisk,
    mut folders: Folders,
    changed: impl Fn(Vec<Asked>),
    failed: impl FnOnce(notify::Error),
) {
    let mut failed = Some(failed);
    while let Ok(first) = signals.recv() {
        let (mut doubted, mut doubts_all, mut is_moved) = (Vec::new(), false, false);
        let mut take = |signal| {
            match signal {
                Signal::NewQuestions => {}
                Signal::DoubtAll => doubts_all = true,
                Signal::Failure(error) => folders.failure = Some(error),
                Signal::Event(event) => match folders.effect_of(&event) {
                    Effect::FolderMoved => is_moved = true,
                    Effect::Paths(paths) => {
                        let before = doubted.len();
                        doubted.extend(paths.iter().flat_map(|path| disk.about(path)));
                        return doubted.len() > before;
                    }
                },
            }
            true
        };
        if !take(first) {
            continue;
        }
        thread::sleep(SETTLE);
        signals.try_iter().for_each(|signal| _ = take(signal));

        // A new answer is checked after its watch has started, so that no change in between is lost.
        let news = disk.take_new();
        if is_moved || doubts_all || !folders.cover(&disk.dependencies(&news)) {
            folders.watch(&disk.dependencies(&disk.all()));
        }
        if let Some(error) = folders.failure.take()
            && let Some(failed) = failed.take()
        {
            failed(error);
        }
        doubted.extend(if is_moved || doubts_all { disk.all() } else { news });
        let outdated = disk.outdated(doubted);
        if !outdated.is_empty() {
            changed(outdated);
        }
    }
}
