//! Dotprompt has a runtime for each of three languages, and each has a Handlebars of its own.

use std::path::Path;
use std::sync::Arc;

use db::Snapshot;
use engines::handlebars::{Data, Handlebars, Port};
use template::options::{EngineOption, Helper, HelperKind, Settings};
use template::syntax::Syntax;

use super::{front_matter, helpers, metadata};
use crate::binding::Container;
use crate::pattern::pattern;

pub(super) const OPTION: EngineOption =
    EngineOption { name: "runtime", choices: &["auto", "javascript", "go", "python"] };

const MANIFESTS: &[&str] =
    &["package.json", "deno.json", "go.mod", "pyproject.toml", "requirements.txt"];
/// The helpers that `dotpromptz` has before version 0.2, as the Rust crate below it does.
const OLD_HELPERS: &[&str] = &["and", "eq", "gt", "gte", "len", "lt", "lte", "ne", "not", "or"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Runtime {
    JavaScript,
    Go,
    Python { may_be_old: bool },
}

impl Runtime {
    pub(super) fn stated(settings: &Settings) -> Option<Runtime> {
        match settings.options.choice(OPTION) {
            "javascript" => Some(Runtime::JavaScript),
            "go" => Some(Runtime::Go),
            "python" => Some(Runtime::Python { may_be_old: true }),
            _ => None,
        }
    }

    /// That of the nearest manifest which depends on Genkit or Dotprompt.
    pub(super) fn near(snapshot: &Snapshot, file: &Path) -> Runtime {
        let named_in = |folder: &Path| {
            *snapshot.remember_with_cutoff(folder, |snapshot, folder| {
                let files =
                    MANIFESTS.iter().map(|it| folder.join(it)).filter(|it| snapshot.has_file(it));
                files
                    .filter_map(|it| snapshot.source(&it).ok())
                    .find_map(|it| Runtime::named_by(it.path(), it.text()))
            })
        };
        file.ancestors().skip(1).find_map(named_in).unwrap_or(Runtime::JavaScript)
    }

    fn named_by(manifest: &Path, text: &str) -> Option<Runtime> {
        match manifest.extension()?.to_str()? {
            // A project in any language may have `genkit-cli` here.
            "json" => pattern!(r#"["/:](?:genkit|dotprompt)["@]|@genkit-ai/"#)
                .is_match(text)
                .then_some(Runtime::JavaScript),
            _ if !text.contains("genkit") && !text.contains("dotprompt") => None,
            "mod" => Some(Runtime::Go),
            _ => Some(Runtime::Python {
                may_be_old: !pattern!(r#"dotpromptz[\s=>~^"]+(?:0\.[2-9]|[1-9])"#).is_match(text),
            }),
        }
    }

    pub(super) fn container(self) -> Container {
        Container::FrontMatter(if self == Runtime::JavaScript {
            front_matter::split
        } else {
            front_matter::split_below_comments
        })
    }

    pub(super) fn engine(self, settings: &Settings) -> Arc<dyn Syntax> {
        let (mut settings, mut helpers) = (settings.clone(), helpers::all());
        let port = match self {
            Runtime::JavaScript => Port::None,
            Runtime::Go => {
                helpers.push(helpers::equal());
                Port::Raymond
            }
            Runtime::Python { may_be_old } => {
                let old = OLD_HELPERS.iter().filter(|_| may_be_old);
                settings.helpers.extend(
                    old.map(|it| Helper { name: (*it).to_owned(), kind: HelperKind::Value }),
                );
                Port::Handlebarrz
            }
        };
        let data = Some(Data { names: metadata::names(), values: metadata::values });
        Arc::new(Handlebars {
            helpers,
            declared: settings.declared(),
            knows_all_helpers: true,
            data,
            port,
            ..Handlebars::default()
        })
    }
}
