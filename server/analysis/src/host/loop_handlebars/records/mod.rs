//! Template records: the `NAME.loop.json` beside a template, which says when Loop chooses it.

mod catalogue;
mod conditions;
mod editing;
mod fields;
mod files;
mod ranking;
mod reader;
mod select;
mod shaping;

pub(super) use self::catalogue::companion;
pub(super) use self::editing::{complete, hover};
pub use self::files::{LOOP_STATE_NAME, LoopTemplate, is_record, loop_record_path};
pub use self::select::LoopSelection;
pub(super) use self::shaping::shape_samples;
