//! Tells template languages apart by their tags.

use super::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Handlebars,
    Jinja,
    Go,
    Plain,
}

/// What the tags of a text are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Marks {
    /// Tags that only one language has.
    Of(Family),
    /// Nothing but `{{name}}`, which several languages share.
    Names,
    /// `${name}`
    Dollars,
    /// `{name}`
    Braces,
    /// A language that we do not check, such as Liquid.
    Foreign,
    None,
}

impl Family {
    pub(super) fn of_extension(extension: &str) -> Option<Family> {
        match extension {
            "hbs" | "handlebars" | "mustache" => Some(Family::Handlebars),
            "j2" | "jinja" | "jinja2" | "njk" => Some(Family::Jinja),
            "gotmpl" | "gotpl" | "gotxt" => Some(Family::Go),
            _ => None,
        }
    }
}

impl Marks {
    pub(super) fn of(text: &str) -> Marks {
        if !text.contains('{') {
            return Marks::None;
        }
        // The expressions of GitHub workflows are no tags.
        let text = &*text.replace("${{ ", "");
        let handlebars = pattern!(
            r"\{\{~?(?:[#/][A-Za-z>*]|>|!|\{[A-Za-z@])"
            r#"|\{\{[A-Za-z_]+ [A-Za-z_@"'][^{}|\n]*\}\}"#
        );
        let jinja = pattern!(
            r"\{%[-+]?\s*[a-z]+|\{#[-\s]"
            r"|\{\{-?\s*[A-Za-z_][A-Za-z0-9_.]*(?:\s*\|\s*[a-z]|\(|\[| if | or )"
        );
        let go = pattern!(
            r"\{\{-?\s*(?:\.[A-Za-z\s}]|/\*|end\s*-?\}\}|\$[A-Za-z0-9_]+\s*:=)"
            r#"|\{\{-?\s*(?:(?:if|range|with) |(?:template|define|block) "|[A-Za-z]+ \.[A-Za-z])"#
        );
        let liquid = pattern!(r"\{%-?\s*(?:assign|capture|unless|elsif|render|comment|load)\s");
        let counts = [(handlebars, Family::Handlebars), (jinja, Family::Jinja), (go, Family::Go)]
            .map(|(tags, family)| (tags.find_iter(text).count(), family));
        match counts.into_iter().max() {
            Some((1.., Family::Jinja)) if liquid.is_match(text) => Marks::Foreign,
            Some((1.., family)) => Marks::Of(family),
            _ => Marks::of_placeholders(text),
        }
    }

    fn of_placeholders(text: &str) -> Marks {
        let kinds = [
            (pattern!(r"(?:^|[^{$])\{[\p{L}_][\w.]*\}"), Marks::Braces),
            (pattern!(r"\$\{[\p{L}_][\w.]*\}"), Marks::Dollars),
            (pattern!(r"\{\{\s*[\p{L}_][\w.-]*\s*\}\}"), Marks::Names),
        ];
        // Single braces are also found in URLs and shell code, so any double ones decide.
        let found = kinds.into_iter().map(|(tags, marks)| (tags.find_iter(text).count(), marks));
        let found = found.filter(|(count, _)| *count > 0);
        let best = found.max_by_key(|(count, marks)| (*marks == Marks::Names, *count));
        best.map_or(Marks::None, |(_, marks)| marks)
    }

    pub(super) fn has_double_braces(self) -> bool {
        matches!(self, Marks::Of(_) | Marks::Names | Marks::Foreign)
    }
}
