//! Explains double braces that CueLoop does not replace.

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity};
use base::limits::{MAX_LISTED_PLACEHOLDERS, MAX_QUOTE_BYTES};
use base::rule::Rule;
use base::source::Span;
use base::suggest;

use super::{Prompt, guide};
use crate::hosts::cueloop::files::FILES;
use crate::hosts::cueloop::placeholders::RETIRED;
use crate::hosts::cueloop::scan;
use crate::hosts::cueloop::syntax::braced;

impl Prompt<'_> {
    pub(super) fn leftover(&mut self, span: Span) -> Finding {
        if let Some(finding) = self.unclosed(span) {
            return finding;
        }
        let span = self.with_matching_braces(span);
        let written = &self.text[span.range()];
        let inside = written.trim_start_matches('{').trim_end_matches('}').trim();
        let name = inside.trim_matches(['~', '-', '.', '$', ' ']).replace("\\_", "_");
        let is_name = name.starts_with(char::is_alphabetic)
            && name.len() <= MAX_QUOTE_BYTES
            && name != "else"
            && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));

        let (rule, message, advice) = if !written.starts_with('{') {
            let message = "this variable brings in double braces, which CueLoop refuses";
            (Rule::LeftoverBraces, message.to_owned(), None)
        } else if let Some(meant) = self.spelled_right(&name) {
            let reason = "it replaces only the exact spelling";
            let is_foreign = self.text[..span.start].ends_with('$');
            let advice =
                Advice::respell(reason, span, &braced(&meant)).certain().doubted_if(is_foreign);
            self.account_for(&meant);
            (Rule::LeftoverBraces, refusal(written), Some(advice))
        } else if is_name && !self.text[..span.start].ends_with('$') {
            let (message, advice) = self.unknown(&name, span);
            (Rule::UnknownVariable, message, advice)
        } else {
            (Rule::LeftoverBraces, refusal(written), Some(self.no_placeholder(inside, span)))
        };
        Finding::new(rule, self.template.source.at(span), message)
            .with_severity(Severity::Error)
            .advised(advice)
    }

    /// Takes in the last brace of `{{{name}}}`, and leaves out that of `${A:-{{name}}}`.
    fn with_matching_braces(&self, span: Span) -> Span {
        let count = |text: &str, brace: u8| text.bytes().take_while(|it| *it == brace).count();
        let written = &self.text[span.range()];
        let closers = span.start + written.trim_end_matches('}').len();
        match count(written, b'{') {
            0 => span,
            opening => {
                Span::new(span.start, closers + opening.min(count(&self.text[closers..], b'}')))
            }
        }
    }

    /// Reports a placeholder that lacks its end, and so reaches to some later `}}`.
    fn unclosed(&mut self, span: Span) -> Option<Finding> {
        let written = &self.text[span.range()];
        let tag = scan::tags(written).next().filter(|it| it.span.start == 0 && it.closing == 0)?;
        let name = written[tag.name.range()].trim_end_matches('.');
        if !self.accepts(name) || !written.contains(['\n', '"']) {
            return None;
        }
        self.account_for(name);
        let span = Span::new(span.start, span.start + tag.name.start + name.len());
        let message = "this reaches to the next `}}`, and CueLoop refuses all of that";
        let advice = Advice::respell("close it", span, &braced(name));
        Some(
            Finding::new(Rule::LeftoverBraces, self.template.source.at(span), message)
                .advised(advice),
        )
    }

    fn spelled_right(&self, name: &str) -> Option<String> {
        [name.to_uppercase(), name.to_lowercase()].into_iter().find(|name| self.accepts(name))
    }

    fn unknown(&mut self, name: &str, span: Span) -> (String, Option<Advice>) {
        if let Some(path) = name.strip_prefix("config.") {
            return self.context.explain(path, span);
        }
        let (file, upper) = (self.file.name, name.to_uppercase());
        if let Some((_, fate)) = RETIRED.iter().find(|(old, _)| *old == upper) {
            return (format!("CueLoop no longer replaces `{upper}`"), Some(Advice::new(*fate)));
        }
        if self.context.prints(name) {
            let advice =
                Advice::respell("it is a setting", span, &braced(&format!("config.{name}")));
            return (format!("`{file}` has no placeholder `{name}`"), Some(advice));
        }
        let own = self.file.slots.iter().map(|slot| slot.placeholder.name);
        let owners = FILES.iter().filter(|file| file.slot(&upper).is_some());
        let owners: Vec<&str> = owners.map(|file| file.name).collect();
        let advice = match suggest::nearest(name, own.clone()) {
            Some(near) => {
                self.account_for(near.name);
                let fix = Fix::replace(span, &braced(near.name));
                Advice::new(format!("did you mean `{}`?", near.name))
                    .with_fix(fix.certain_if(near.is_certain && owners.is_empty()))
            }
            None => Advice::new(format!("this file has {}", list(&Vec::from_iter(own)))),
        };
        let message = match owners.as_slice() {
            [] => format!("`{file}` has no placeholder `{name}`"),
            _ => format!(
                "`{upper}` belongs to {}, and CueLoop refuses it in `{file}`{}",
                list(&owners),
                guide::on_foreign(&upper)
            ),
        };
        (message, Some(advice))
    }

    fn no_placeholder(&self, inside: &str, span: Span) -> Advice {
        if inside.starts_with(['#', '/', '^', '>', '!']) || inside.split(' ').next() == Some("else")
        {
            return Advice::new("it has no blocks, partials or comments");
        }
        let advice = Advice::new(
            "nothing escapes `{{`, not even a code fence, so put a space between the braces",
        );
        let opening = self.text[span.range()].bytes().take_while(|it| *it == b'{').count();
        let braces = Span::new(span.start, span.start + opening);
        advice.with_fix(Fix::replace(braces, &vec!["{"; opening].join(" ")))
    }
}

fn refusal(written: &str) -> String {
    let line = written.lines().next().unwrap_or(written);
    let start = &line[..line.floor_char_boundary(MAX_QUOTE_BYTES)];
    format!("CueLoop refuses `{start}{}`", if start.len() < written.len() { "…" } else { "" })
}

fn list(names: &[&str]) -> String {
    let mut items: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    if items.len() > MAX_LISTED_PLACEHOLDERS {
        items.truncate(3);
        items.push(format!("{} other files", names.len() - 3));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
