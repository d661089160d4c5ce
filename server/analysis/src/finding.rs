//! What a check reports.

use std::fmt;

use crate::rules::Rule;
use crate::source::{Location, Span};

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

/// One way to mend a finding, in the file of that finding.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// The author can have meant nothing else, so the fix may be applied unasked.
    pub is_certain: bool,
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

impl Fix {
    pub(crate) fn new(title: impl Into<String>, span: Span, text: impl Into<String>) -> Fix {
        Fix {
            title: title.into(),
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
