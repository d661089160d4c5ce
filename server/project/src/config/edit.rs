//! Small edits of `prompt-lsp.toml` that keep every other byte.

use std::sync::Arc;

use base::finding::{Fix, Target};
use base::rule::Rule;
use base::source::{Source, Span};
use toml::de::{DeTable, DeValue};

use super::{Config, file};

type Value<'t> = toml::Spanned<DeValue<'t>>;

impl Config {
    /// Adds `name` to the `helpers` of an entry, or else of `[defaults]`.
    pub fn declare_helper(&self, entry: Option<usize>, name: &str) -> Option<Fix> {
        let document = DeTable::parse(self.source.text()).ok()?;
        let quoted = toml::Value::from(name).to_string();
        let title = format!("Add `{name}` to `helpers` in prompt-lsp.toml");
        let pair = format!("helpers = [{quoted}]");
        let table = match (entry, document.get_ref().get("defaults")) {
            (Some(entry), _) => self.table_of(document.get_ref(), entry)?,
            (None, Some(defaults)) => defaults,
            (None, None) => {
                let (end, newline) = (self.source.text().len(), self.source.newline());
                let text = format!("{newline}[defaults]{newline}{pair}{newline}");
                return self.fix(title, Span::empty(end), text);
            }
        };
        let (at, text) = match table.get_ref().get("helpers") {
            Some(kinds) if kinds.get_ref().is_table() => {
                self.new_pair("helpers", kinds, format!("{quoted} = \"unknown\""))?
            }
            Some(list) => match list.get_ref().as_array()?.last() {
                Some(last) => (last.span().end, format!(", {quoted}")),
                None => (list.span().start + 1, quoted),
            },
            None if entry.is_some() => self.new_key(table, &pair)?,
            None => self.new_pair("defaults", table, pair)?,
        };
        self.fix(title, Span::empty(at), text)
    }

    /// Adds `pair` to an entry that lacks its key.
    pub(crate) fn add_key(&self, title: String, entry: usize, pair: &str) -> Option<Fix> {
        let document = DeTable::parse(self.source.text()).ok()?;
        let (at, text) = self.new_key(self.table_of(document.get_ref(), entry)?, pair)?;
        self.fix(title, Span::empty(at), text)
    }

    /// Adds the lines of `entry` at the end, where they win over the other entries.
    pub(crate) fn add_entry(&self, title: String, entry: &str) -> Option<Fix> {
        let text = self.source.text();
        let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
        let lines = format!("{gap}{entry}").replace('\n', self.source.newline());
        self.fix(title, Span::empty(text.len()), lines)
    }

    /// Turns `rule` off in an entry, or else for all templates.
    pub fn turn_off(&self, entry: Option<usize>, rule: Rule) -> Option<Fix> {
        let (text, newline, name) = (self.source.text(), self.source.newline(), rule.name());
        let document = DeTable::parse(text).ok()?;
        let table = entry.and_then(|entry| self.table_of(document.get_ref(), entry));
        let rules = match table {
            Some(table) => table.get_ref().get("rules"),
            None => {
                let defaults = document.get_ref().get("defaults");
                let overruling = defaults.and_then(|it| it.get_ref().get("rules"));
                let overruling = overruling.filter(|it| it.get_ref().get(name).is_some());
                overruling.or(document.get_ref().get("rules"))
            }
        };
        let title = format!("Turn `{name}` off in prompt-lsp.toml");
        if let Some(level) = rules.and_then(|rules| rules.get_ref().get(name)) {
            return self.fix(title, level.span().into(), "\"off\"".to_owned());
        }
        let pair = format!("{name} = \"off\"");
        let (at, text) = match (rules, table) {
            (Some(rules), _) => self.new_pair("rules", rules, pair)?,
            (None, Some(table)) => self.new_key(table, &format!("rules = {{ {pair} }}"))?,
            (None, None) => (text.len(), format!("{newline}[rules]{newline}{pair}{newline}")),
        };
        self.fix(title, Span::empty(at), text)
    }

    /// Unusable entries have no index, so the table is known by the place of its first glob.
    fn table_of<'d, 't>(&self, document: &'d DeTable<'t>, entry: usize) -> Option<&'d Value<'t>> {
        let glob = self.entries[entry].written.files.first()?.span();
        let has_glob = |files: &Value<'_>| Span::from(files.span()).covers(glob);
        let mut tables = document.get("templates")?.get_ref().as_array()?.iter();
        tables.find(|table| table.get_ref().get("files").is_some_and(has_glob))
    }

    /// Where and how to add `pair` to an entry: after the key that chooses its engine, or its files.
    fn new_key(&self, table: &Value<'_>, pair: &str) -> Option<(usize, String)> {
        let end = ["syntax", "host", "files"]
            .iter()
            .find_map(|key| table.get_ref().get(*key))?
            .span()
            .end;
        Some(match self.source.text()[table.span()].starts_with('{') {
            true => (end, format!(", {pair}")),
            false => (self.line_end(end), format!("{}{pair}", self.source.newline())),
        })
    }

    /// Where and how to add `pair` to the `table` under `key`, however that is written.
    fn new_pair(&self, key: &str, table: &Value<'_>, pair: String) -> Option<(usize, String)> {
        let (start, newline) = (table.span().start, self.source.newline());
        Some(match self.source.text().as_bytes().get(start)? {
            b'{' if table.get_ref().as_table()?.is_empty() => (start + 1, pair),
            b'{' => (start + 1, format!(" {pair},")),
            b'[' => (self.line_end(start), format!("{newline}{pair}")),
            _ => (start, format!("{key}.{pair}{newline}")),
        })
    }

    fn line_end(&self, offset: usize) -> usize {
        let text = self.source.text();
        text[offset..].find(['\r', '\n']).map_or(text.len(), |at| offset + at)
    }

    /// An edit that would break the config is not offered.
    fn fix(&self, title: String, span: Span, text: String) -> Option<Fix> {
        let target = Target::Other(Arc::clone(&self.source));
        let fix = Fix { target, ..Fix::new(title, span, text) };
        let edited = Source::new(self.source.path(), self.source.edited(&fix.edits));
        file::parse(&edited).is_ok().then_some(fix)
    }
}
