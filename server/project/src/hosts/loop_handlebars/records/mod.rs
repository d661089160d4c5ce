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
pub(super) use self::files::is_loop_data;
pub use self::files::{
    LOOP_STATE_NAME, LoopTemplate, is_loop_record, is_loop_template, loop_record_path,
    loop_templates,
};
pub use self::select::{LoopSelection, loop_select};
pub(super) use self::shaping::shape_samples;
