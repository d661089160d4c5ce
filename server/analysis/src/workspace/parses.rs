//! Keeps the parses that are needed again: those of buffers and of partials.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use super::Snapshot;
use super::memo::Table;
use crate::finding::Finding;
use crate::setup::Setup;
use crate::syntax::{Syntax, Template};

/// One file can be read by several engines, so it has a parse for each.
#[derive(Default)]
pub(super) struct Parses(Table<PathBuf, Vec<Parse>>);

struct Parse {
    syntax: Weak<dyn Syntax>,
    template: Arc<Template>,
}

impl Parse {
    fn is_by(&self, syntax: &Arc<dyn Syntax>) -> bool {
        std::ptr::addr_eq(self.syntax.as_ptr(), Arc::as_ptr(syntax))
    }
}

impl Snapshot {
    /// Parses a file. A closed one is not kept, so that memory does not grow with the project.
    pub(crate) fn template(&self, setup: &Setup, path: &Path) -> Result<Arc<Template>, Finding> {
        match &setup.text {
            Some(text) => usable(Arc::new(Template::parse(&*setup.syntax, Arc::clone(text), None))),
            None => self.parse(&setup.syntax, path, self.is_open(path)),
        }
    }

    /// Parses a file that many others may call.
    pub(crate) fn shared_template(
        &self,
        syntax: &Arc<dyn Syntax>,
        path: &Path,
    ) -> Result<Arc<Template>, Finding> {
        self.parse(syntax, path, true)
    }

    /// The newest parse that is kept of a file. It may be of another version than this snapshot's.
    pub(crate) fn last_parse(
        &self,
        syntax: &Arc<dyn Syntax>,
        path: &Path,
    ) -> Option<Arc<Template>> {
        let parses = self.cache.parses.0.get(path)?;
        parses.iter().find(|parse| parse.is_by(syntax)).map(|parse| Arc::clone(&parse.template))
    }

    fn parse(
        &self,
        syntax: &Arc<dyn Syntax>,
        path: &Path,
        keep: bool,
    ) -> Result<Arc<Template>, Finding> {
        let earlier = self.last_parse(syntax, path);
        if let Some(earlier) = &earlier
            && self.buffer(path).is_none_or(|buffer| Arc::ptr_eq(buffer, &earlier.source))
        {
            return usable(Arc::clone(earlier));
        }

        let source = self.source(path)?;
        let template = Arc::new(match self.is_open(path) {
            true => Template::parse(&**syntax, source, earlier.as_deref()),
            false => Template::parse_once(&**syntax, source),
        });
        if keep {
            let mut parses = self.cache.parses.0.entry(path.to_owned()).or_default();
            parses.retain(|parse| !parse.is_by(syntax) && parse.syntax.strong_count() > 0);
            parses.push(Parse { syntax: Arc::downgrade(syntax), template: Arc::clone(&template) });
        }
        usable(template)
    }
}

fn usable(template: Arc<Template>) -> Result<Arc<Template>, Finding> {
    if template.is_refused { Err(template.errors[0].clone()) } else { Ok(template) }
}
