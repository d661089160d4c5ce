//! The programs whose templates we know. A new one is a folder here and a line in [`HOSTS`].

mod chat_template;
mod cueloop;
mod dotprompt;
mod loop_go;
mod loop_handlebars;
mod promptfoo;
#[cfg(test)]
mod reparse_tests;

pub use self::loop_handlebars::records as loop_records;
use crate::binding::Host;

pub(crate) const HOSTS: &[&dyn Host] = &[
    &loop_handlebars::LoopHandlebars,
    &loop_go::LoopGo,
    &cueloop::CueLoop,
    &dotprompt::Dotprompt,
    &chat_template::ChatTemplate,
    &promptfoo::Promptfoo,
];
