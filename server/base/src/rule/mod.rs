//! Every rule, declared once with its name, its default level and its documentation.

use crate::suggest;

macro_rules! rules {
    ($($variant:ident $name:literal $severity:ident $summary:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $(#[doc = $summary] $variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            /// The name in output and in `prompt-lsp.toml`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Rule::$variant => $name,)*
                }
            }

            pub fn default_severity(self) -> Severity {
                match self {
                    $(Rule::$variant => Severity::$severity,)*
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Rule::$variant => $summary,)*
                }
            }

            /// Markdown: why it matters, and a bad and a good example. `tests/cli/explain.rs` runs them.
            pub fn explanation(self) -> &'static str {
                match self {
                    $(Rule::$variant => include_str!(concat!("docs/", $name, ".md")),)*
                }
            }
        }
    };
}

rules! {
    SyntaxError "syntax-error" Error "The engine cannot parse the template.",
    UnknownVariable "unknown-variable" Warning "The context has no such name.",
    UnknownHelper "unknown-helper" Error "The program registers no such helper, function or filter.",
    UnknownPartial "unknown-partial" Error "No partial has this name.",
    MissingTemplate "missing-template" Error "A call renders a template file that does not exist.",
    UnusedValue "unused-value" Warning "A call passes a value that its template never reads.",
    UnfilledPlaceholder "unfilled-placeholder" Warning "A placeholder reaches the model as it stands, though its value is at hand.",
    ValueAsTemplate "value-as-template" Warning "A value is read as a template on its way into a prompt.",
    HtmlEscaped "html-escaped" Warning "The engine escapes HTML in the text of a prompt.",
    MissingRequired "missing-required" Error "A required placeholder is never used.",
    WrongArguments "wrong-arguments" Error "A call has the wrong number or kind of arguments.",
    ObjectPrinted "object-printed" Warning "An object is printed whole.",
    NotIterable "not-iterable" Warning "A loop runs over a value that has no items.",
    SetInLoop "set-in-loop" Warning "A name is set in a loop and read after it, where that value is gone.",
    ImpossibleComparison "impossible-comparison" Warning "A value is compared with a constant that it can never be.",
    NeverFilled "never-filled" Warning "The host leaves this field empty in this kind of template.",
    NotLoaded "not-loaded" Hint "The host's settings keep it from loading this field.",
    PossiblyNil "possibly-nil" Error "A field is read from a value that may be nil, and no condition guards it.",
    BadFormat "bad-format" Warning "A format string or time layout does not print its values.",
    PartialCycle "partial-cycle" Error "Partials call each other without end.",
    PartialContext "partial-context" Warning "A partial is called where it cannot see its fields.",
    GluedFence "glued-fence" Warning "A line is joined to the code fence that ends a partial.",
    ForeignPlaceholder "foreign-placeholder" Warning "A placeholder is spelled as in another template language.",
    LeftoverBraces "leftover-braces" Error "Double braces are left after the host's replacements, so it fails.",
    WrongBraces "wrong-braces" Warning "A placeholder has too few or too many braces.",
    UselessEscape "useless-escape" Warning "An escape does not keep a variable from being expanded.",
    UnsetVariable "unset-variable" Hint "An environment variable is unset and has no default.",
    TextCut "text-cut" Warning "The host cuts this text out of the prompt.",
    IgnoredFile "ignored-file" Warning "The host never reads this file.",
    FrontMatterSent "front-matter-sent" Warning "The host does not read the front matter, and sends it to the model.",
    InvalidFrontMatter "invalid-front-matter" Error "A schema or another setting in the front matter has a mistake.",
    BrokenMarker "broken-marker" Warning "A role or a media part does not reach the model as it is meant.",
    MaxTokens "max-tokens" Warning "With some sample, the prompt has more tokens than its budget.",
    HostRefuses "host-refuses" Error "The host refuses the template, although it is valid.",
    HostConfig "host-config" Error "The host's own configuration has a mistake.",
    InvalidRecord "invalid-record" Error "Loop's API refuses the template's record.",
    IgnoredKey "ignored-key" Warning "The host drops this key of a record or of front matter without an error.",
    NeverChosen "never-chosen" Warning "For every issue that the template matches, another ranks higher.",
    SelectionTie "selection-tie" Warning "Two templates share the first place for some issue.",
    UnusedSuppression "unused-suppression" Warning "A suppression comment silences nothing.",
    LimitExceeded "limit-exceeded" Error "The template is past a limit on size, nesting or work.",
    UnreadableFile "unreadable-file" Error "A template cannot be read as UTF-8 text, or a folder cannot be listed.",
    NotChecked "not-checked" Hint "A file that the command names is no known template, or a source file cannot be read.",
    InvalidConfig "invalid-config" Error "A config, schema or sample file has a mistake.",
}

impl Rule {
    /// These say that the file was not understood, or are about suppressions themselves.
    pub fn is_suppressible(self) -> bool {
        !matches!(
            self,
            Rule::SyntaxError
                | Rule::LimitExceeded
                | Rule::UnreadableFile
                | Rule::NotChecked
                | Rule::InvalidConfig
                | Rule::FrontMatterSent
                | Rule::InvalidFrontMatter
                | Rule::UnusedSuppression
        )
    }

    pub fn from_name(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// The rule that a misspelled name stands for.
    pub fn nearest(name: &str) -> Option<Rule> {
        let names = Rule::ALL.iter().map(|rule| rule.name());
        Rule::from_name(suggest::nearest(name, names)?.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Hint,
    Warning,
    Error,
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
