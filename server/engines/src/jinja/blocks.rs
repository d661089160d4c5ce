//! How completion writes out a block.

use template::notation::BlockForm;
use template::symbol::{Meaning, Symbol};

pub(super) fn opened_by(symbol: &Symbol, opener: &str) -> Option<BlockForm> {
    let arguments = match &*symbol.name {
        "if" | "block" | "filter" | "autoescape" => " $",
        "for" => " $ in $",
        "macro" | "call" => " $($)",
        "with" => " $ = $",
        "raw" => "",
        _ => return None,
    };
    let opens = matches!(symbol.meaning, Meaning::Keyword)
        && matches!(opener.trim_end(), "{%" | "{%-" | "{%+");
    opens.then(|| BlockForm {
        arguments,
        closer: "%}",
        closing: format!("{opener}end{}", symbol.name),
    })
}
