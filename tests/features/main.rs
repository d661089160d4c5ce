//! The features of the analysis, on small workspaces in memory.

mod at_calls;
mod branch_coverage;
mod branch_samples;
mod budget;
mod caching;
mod completion;
mod computed_calls;
mod config;
mod config_and_calls;
mod cueloop;
mod cueloop_config;
mod cueloop_preview;
mod dotprompt;
mod dotprompt_settings;
mod drafts;
mod estimates;
mod extract;
mod facts;
mod fixture;
mod format_strings;
mod fuzzed;
#[path = "../support/generate/mod.rs"]
mod generate;
mod generated_data;
mod go;
mod go_html;
mod half_typed;
mod handlebars;
mod helper_kinds;
mod hover;
mod jinja;
mod jinja_preview;
mod loop_go;
mod loop_guides;
mod loop_handlebars;
mod loop_records;
mod loop_settings;
#[path = "../support/memory.rs"]
mod memory;
mod outer_comments;
mod partials;
mod plain;
mod program_go;
mod program_python;
mod program_rust;
mod program_typescript;
mod rename;
mod rename_values;
mod six_mistakes;
mod spelling;
#[path = "../support/strings.rs"]
mod strings;
mod suppression;
mod tracing;
mod values;
