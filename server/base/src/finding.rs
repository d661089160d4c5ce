//! What a check reports.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ecow::EcoVec;

use crate::rule::Rule;
pub use crate::rule::Severity;
use crate::source::{Edit, Location, Source, Span};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub location: Location,
    /// Plain text, with names between backticks. It may quote the user's text.
    pub message: String,
    /// The calls of partials that led here, outermost first.
    pub callers: Vec<Location>,
    /// Other places that bear on it, such as the calls that render the template.
    pub related: EcoVec<Note>,
    pub fixes: Vec<Fix>,
}

/// One way to mend a finding.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub target: Target,
    pub edits: Vec<Edit>,
    /// The author can have meant nothing else, so the fix may be applied unasked.
    pub is_certain: bool,
}

/// The file that a fix is about.
#[derive(Clone, Debug)]
pub enum Target {
    /// The file of the finding.
    Own,
    Other(Arc<Source>),
    /// An empty file to create.
    New(PathBuf),
}

/// A remark on why a file is treated as it is.
#[derive(Clone, Debug)]
pub struct Note {
    /// Plain text. It may quote the user's text.
    pub text: String,
    pub location: Option<Location>,
}

impl Finding {
    pub fn new(rule: Rule, location: Location, message: impl fmt::Display) -> Finding {
        let message = message.to_string();
        Finding {
            rule,
            severity: rule.default_severity(),
            location,
            message,
            callers: Vec::new(),
            related: EcoVec::new(),
            fixes: Vec::new(),
        }
    }

    /// A finding about a whole file, whose text is not at hand.
    pub fn of_file(rule: Rule, path: &Path, message: impl fmt::Display) -> Finding {
        Finding::new(rule, Source::new(path, "").at(Span::default()), message)
    }

    /// The same finding in the files that the user sees. It loses the fixes that a string cannot spell.
    pub fn in_file(self) -> Finding {
        let Finding { location, callers, fixes, .. } = self;
        let (source, location) = (Arc::clone(&location.source), location.in_file());
        let fixes =
            fixes.into_iter().filter_map(|fix| fix.in_file(&source, location.path())).collect();
        Finding {
            location,
            callers: callers.iter().map(Location::in_file).collect(),
            fixes,
            ..self
        }
    }

    /// Each of the related places in its file, with what it has to do with the finding.
    pub fn related_places(&self) -> impl Iterator<Item = (Location, &str)> {
        self.related.iter().filter_map(|it| Some((it.location.as_ref()?.in_file(), &*it.text)))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it is a mistake in a config, a schema or a sample that may hide templates from a check.
    pub fn is_config_error(&self) -> bool {
        self.rule == Rule::InvalidConfig && self.is_error()
    }

    /// Whether it says that a text was not understood, as a syntax error does.
    pub fn is_fatal(&self) -> bool {
        self.is_error() && !self.rule.is_suppressible()
    }

    pub fn has_certain_fix(&self) -> bool {
        self.fixes.iter().any(|fix| fix.is_certain)
    }

    /// Keeps its fixes from being applied unasked.
    pub fn doubt_fixes(&mut self) {
        self.fixes.iter_mut().for_each(|fix| fix.is_certain = false);
    }

    pub fn with_severity(self, severity: Severity) -> Finding {
        Finding { severity, ..self }
    }

    pub fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Finding {
        self.fixes.extend(fixes);
        self
    }
}

impl Note {
    pub fn new(text: impl Into<String>) -> Note {
        Note { text: text.into(), location: None }
    }

    pub fn at(location: Location, text: impl Into<String>) -> Note {
        Note { text: text.into(), location: Some(location) }
    }
}

impl Fix {
    pub fn new(title: impl Into<String>, span: Span, text: impl Into<String>) -> Fix {
        Fix {
            title: title.into(),
            target: Target::Own,
            edits: vec![Edit { span, text: text.into() }],
            is_certain: false,
        }
    }

    pub fn replace(span: Span, text: &str) -> Fix {
        Fix::new(format!("Change to `{text}`"), span, text)
    }

    /// Spells a fix of the template `source` for the file that holds it. `own` is the finding's file.
    pub fn in_file(mut self, source: &Source, own: &Path) -> Option<Fix> {
        if let (Some(map), Target::Own) = (source.map(), &self.target) {
            let (files, edits): (Vec<_>, _) =
                map.spell(source.text(), &self.edits)?.into_iter().unzip();
            let file =
                files.first().filter(|it| files.iter().all(|other| other.id() == it.id()))?;
            if file.path() != own {
                self.target = Target::Other(Arc::clone(file));
            }
            self.edits = edits;
        }
        Some(self)
    }

    pub fn certain_if(self, is_certain: bool) -> Fix {
        Fix { is_certain, ..self }
    }
}
