//! How completion writes out a block.

use template::notation::BlockForm;
use template::symbol::{Meaning, Symbol};

pub(super) fn opened_by(symbol: &Symbol, opener: &str) -> Option<BlockForm> {
    let marks = opener.strip_prefix("{{")?.trim_start_matches('~');
    let arguments = match (&symbol.meaning, marks.trim_end()) {
        (Meaning::Function(helper), "#" | "^") if helper.parameters.len() > 1 => " $ $",
        (Meaning::Function(_), "#" | "^") => " $",
        (Meaning::Keyword, "#*") => r#" "$""#,
        (Meaning::Partial, "#>") => "",
        _ => return None,
    };
    let closing = format!("{}/{}", opener.strip_suffix(marks)?, symbol.name);
    Some(BlockForm { arguments, closer: "}}", closing })
}
