//! The parser takes a first word that is no command for a path, and then asks for `--check`.

use std::path::Path;

use anyhow::anyhow;
use base::suggest::did_you_mean;

use super::paths::quoted;

/// What to say if the command line starts with such a word.
pub(crate) fn unknown_command(program: &clap::Command) -> Option<anyhow::Error> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let (path, word) = (Path::new(arguments.first()?), arguments.first()?.to_string_lossy());
    let known =
        Vec::from_iter(program.get_subcommands().map(clap::Command::get_name).chain(["help"]));
    if word.starts_with('-')
        || known.contains(&&*word)
        || arguments.iter().any(|it| it == "--check")
    {
        return None;
    }
    let advice = match &*word {
        _ if path.exists() => "; to check that path, put `check` before it".to_owned(),
        "version" => "; did you mean `--version`?".to_owned(),
        _ => did_you_mean(&word, known.iter().copied()),
    };
    Some(anyhow!("unknown subcommand {}{advice}\nThere are: {}\n", quoted(path), known.join(", ")))
}
