//! Template records: the `NAME.loop.json` beside a template, which says when Loop chooses it.

mod files;

pub(crate) use self::files::is_record;
pub use self::files::{LoopTemplate, loop_record_path};
