use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// The title of the pull request.
    pub title: String,
    pub changed_files: Vec<ChangedFile>,
    /// The project's own rules for reviews.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub house_rules: Option<String>,
}

#[derive(Serialize)]
pub struct ChangedFile {
    pub path: std::path::PathBuf,
    #[serde(rename = "diff")]
    pub unified_diff: String,
}
