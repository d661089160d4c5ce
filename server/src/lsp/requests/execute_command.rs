//! Hands each command to the code that runs it. `docs/editors/protocol.md` has their formats.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::ExecuteCommandParams;

use super::{diff, placeholders, preview, rename, status};
use crate::lsp::view::View;

const CHOOSE_SAMPLE: &str = "prompt-lsp.chooseSample";
const DIFF: &str = "prompt-lsp.diff";
const FILE_ROLE: &str = "prompt-lsp.fileRole";
const NEXT_STEP: &str = "prompt-lsp.nextStep";
const PLACEHOLDERS: &str = "prompt-lsp.placeholders";
const PREVIEW: &str = "prompt-lsp.preview";
const RENAME_VALUE: &str = "prompt-lsp.renameValue";
const STATUS: &str = "prompt-lsp.status";
pub(in crate::lsp) const COMMANDS: [&str; 8] =
    [CHOOSE_SAMPLE, DIFF, FILE_ROLE, NEXT_STEP, PLACEHOLDERS, PREVIEW, RENAME_VALUE, STATUS];

pub(in crate::lsp) fn execute_command(
    view: &View,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    match &*params.command {
        DIFF => diff::diff(view, argument(&params)?),
        FILE_ROLE => Ok(status::file_role(view, argument(&params)?)),
        NEXT_STEP => status::next_step(view, argument(&params)?),
        PLACEHOLDERS => Ok(Some(placeholders::placeholders(view, argument(&params)?))),
        PREVIEW => preview::preview(view, argument(&params)?),
        RENAME_VALUE => rename::rename_value(view, argument(&params)?).map(Some),
        STATUS => Ok(status::status(view, argument(&params)?)),
        other => Err(Error::invalid_params(format!("there is no command `{other}`"))),
    }
}

/// The name of the sample, if the command chooses one. That changes the session, and is no request.
pub(in crate::lsp) fn chosen_sample(params: &ExecuteCommandParams) -> Option<Result<String>> {
    #[derive(Deserialize)]
    struct Choice {
        sample: String,
    }
    (params.command == CHOOSE_SAMPLE).then(|| argument(params).map(|it: Choice| it.sample))
}

/// Such a command traces the project anew, and must not hold up the previews meanwhile.
pub(in crate::lsp) fn reads_git(params: &ExecuteCommandParams) -> bool {
    params.command == DIFF
}

/// The plugins send such a command after every key, so it must not wait for a whole trace.
pub(in crate::lsp) fn follows_each_key(params: &ExecuteCommandParams) -> bool {
    [FILE_ROLE, PLACEHOLDERS, STATUS].contains(&&*params.command)
}

fn argument<T: DeserializeOwned>(params: &ExecuteCommandParams) -> Result<T> {
    T::deserialize(params.arguments.first().unwrap_or(&Value::Null)).map_err(|error| {
        Error::invalid_params(format!("`{}` has a wrong argument: {error}", params.command))
    })
}
