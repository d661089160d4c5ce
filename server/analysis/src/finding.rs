//! What a check reports.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::rules::Rule;
use crate::source::{Location, Source, Span};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub location: Location,
    /// Plain text, with names between backticks. It may quote the user's text.
    pub message: String,
    /// The calls of partials that led here, outermost first.
    pub callers: Vec<Location>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Hint,
    Warning,
    Error,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Finding {
    pub(crate) fn new(rule: Rule, location: Location, message: impl fmt::Display) -> Finding {
        let message = message.to_string();
        Finding {
            rule,
            severity: rule.default_severity(),
            location,
            message,
            callers: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Finding {
        Finding { severity, ..self }
    }

    pub(crate) fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Finding {
        self.fixes.extend(fixes);
        self
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Hint => "hint",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

impl Source {
    /// The text after `edits`, which must not overlap.
    pub fn edited(&self, edits: &[Edit]) -> String {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let (mut text, mut done) = (String::with_capacity(self.text().len()), 0);
        for edit in edits {
            text.extend([&self.text()[done..edit.span.start], &edit.text]);
            done = edit.span.end;
        }
        text + &self.text()[done..]
    }

    /// The line end that new lines should have: that of the first line.
    pub(crate) fn newline(&self) -> &'static str {
        let first_line = self.text().split_inclusive('\n').next().unwrap_or_default();
        if first_line.ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

impl Fix {
    pub(crate) fn new(title: impl Into<String>, span: Span, text: impl Into<String>) -> Fix {
        Fix {
            title: title.into(),
            target: Target::Own,
            edits: vec![Edit { span, text: text.into() }],
            is_certain: false,
        }
    }

    pub(crate) fn replace(span: Span, text: &str) -> Fix {
        Fix::new(format!("Change to `{text}`"), span, text)
    }

    pub(crate) fn certain_if(self, is_certain: bool) -> Fix {
        Fix { is_certain, ..self }
    }
}
