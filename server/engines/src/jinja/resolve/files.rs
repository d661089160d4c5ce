//! Follows `include`, `import` and `from` into other files.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::Type;
use ecow::EcoString;
use template::checker::{Absence, Checker, Demand};
use template::parse::{Name, Template};

use super::super::ast::{Expr, ExprKind, FromImport, Import, Imported, Include};
use super::super::relative;
use super::scopes::{Binding, Outside, ScopeId};
use super::value::{Form, Value};
use super::{Place, Resolver, Usage, computed};

/// Keeps each file for the whole walk, so that a macro can borrow its tree.
#[derive(Default)]
pub(super) struct Shelf(OnceCell<(Arc<Template>, Box<Shelf>)>);

impl Shelf {
    fn keep(&self, file: &Arc<Template>) -> &Arc<Template> {
        let mut shelf = self;
        loop {
            let (kept, rest) = shelf.0.get_or_init(|| (Arc::clone(file), Box::default()));
            if Arc::ptr_eq(kept, file) {
                return kept;
            }
            shelf = rest;
        }
    }
}

impl<'r> Resolver<'r> {
    pub(super) fn include(&mut self, checker: &mut Checker<'_>, include: &'r Include, site: Span) {
        self.each_choice(checker, &include.template, &mut |this, checker, name| {
            this.note_computed(checker, name, include.with_context);
            if let Some(file) = this.find_file(checker, name, include.ignores_missing) {
                this.load(checker, file, include.with_context, site);
            }
        });
    }

    /// Visits `name`, or each side of `a if condition else b` under its condition.
    pub(super) fn each_choice(
        &mut self,
        checker: &mut Checker<'_>,
        name: &'r Expr,
        visit: &mut dyn FnMut(&mut Self, &mut Checker<'_>, &'r Expr),
    ) {
        let ExprKind::Conditional(parts) = &name.kind else { return visit(self, checker, name) };
        let condition = self.condition(checker, &parts.condition);
        let otherwise = parts.otherwise.as_ref().map(|name| (false, name));
        for (truth, name) in [(true, &parts.then)].into_iter().chain(otherwise) {
            self.conditionally(checker, |this, checker| {
                this.assume(checker, &condition, truth);
                this.each_choice(checker, name, visit);
            });
        }
    }

    pub(super) fn import(&mut self, checker: &mut Checker<'_>, import: &'r Import, site: Span) {
        self.note_computed(checker, &import.template, import.with_context);
        let file = self.find_file(checker, &import.template, false);
        let module = file.and_then(|file| self.load(checker, file, import.with_context, site));
        let value = module.map(|it| Value::new(Type::UNKNOWN.named("module"), Form::Module(it)));
        self.define(checker, self.place.scope, &import.alias, value.unwrap_or_default());
    }

    pub(super) fn import_names(
        &mut self,
        checker: &mut Checker<'_>,
        from: &'r FromImport,
        site: Span,
    ) {
        self.note_computed(checker, &from.template, from.with_context);
        let file = self.find_file(checker, &from.template, false);
        let module = file.and_then(|file| self.load(checker, file, from.with_context, site));
        for Imported { name, alias } in &from.names {
            // Jinja fails on a missing name only when it is called.
            let call = format!("{}(", alias.as_ref().unwrap_or(name).text);
            let original = module.and_then(|it| self.scopes[it].names.get(&name.text)).cloned();
            let is_called = original.is_none() && checker.source().text().contains(&call);
            let usage = if is_called { Usage::Called } else { Usage::Passed };
            let value = module.map(|it| self.export(checker, it, name, usage)).unwrap_or_default();
            match (alias, original) {
                (None, Some(original)) => {
                    let binding = Binding { value, ..original };
                    self.scopes[self.place.scope].names.insert(name.text.clone(), binding);
                }
                _ => self.define(checker, self.place.scope, alias.as_ref().unwrap_or(name), value),
            }
        }
    }

    /// Reads a macro or a variable of an imported file.
    pub(super) fn export(
        &mut self,
        checker: &mut Checker<'_>,
        module: ScopeId,
        name: &Name,
        usage: Usage,
    ) -> Value<'r> {
        self.offer_members(checker, module, name);
        checker.keep_offers(name.span, |name| !is_private(name));
        let names = &self.scopes[module].names;
        let binding = names.get(&name.text);
        if let Some(binding) = binding.filter(|_| !is_private(&name.text)) {
            checker.refer(name.span, || binding.symbol(&name.text));
            return binding.value.clone();
        }
        if usage == Usage::Guarded {
            self.tolerated.insert((None, name.text.clone()));
            return Value::default();
        }
        let severity = match self.absence(usage) {
            Absence::Fails => Severity::Error,
            _ => Severity::Warning,
        };
        if !self.may_lack_names && !self.tolerated.contains(&(None, name.text.clone())) {
            let known =
                names.iter().filter(|(_, it)| it.declared_at.is_some()).map(|(name, _)| &**name);
            let (message, advice) = match binding {
                Some(_) => (
                    format!("`{}` starts with `_`, so it is private to its file", name.text),
                    Some(Advice::new("give it a name without that")),
                ),
                None => (
                    format!("the imported file defines no `{}`", name.text),
                    Advice::one_of(&name.text, name.span, known.filter(|it| !is_private(it))),
                ),
            };
            let finding = Finding::new(Rule::UnknownVariable, checker.at(name.span), message);
            checker.report(finding.with_severity(severity).advised(advice));
        }
        Value::default()
    }

    /// The file that `name` stands for, or the first of a list that exists.
    pub(super) fn find_file(
        &mut self,
        checker: &mut Checker<'_>,
        name: &'r Expr,
        may_be_missing: bool,
    ) -> Option<&'r Arc<Template>> {
        let (mut found, mut missing, mut is_dynamic) = (None, None, false);
        for choice in computed::choices(name) {
            let ExprKind::String(written) = &choice.kind else {
                self.expression(checker, choice, Usage::Read);
                is_dynamic = true;
                if checker.is_guessing() && found.is_none() {
                    found =
                        self.guess_file(checker, choice).and_then(|name| checker.partial(&name));
                }
                continue;
            };
            checker.offer(written.span, Checker::partials);
            let find = |name: &str| checker.environment.partial(name)?.ok();
            let beside =
                || relative::name_for_loader(self.place.file.source.path(), &written.text, find);
            let text = self.engine.is_nunjucks().then(beside).flatten();
            let name = Name {
                text: text.map_or_else(|| normalized(&written.text), Into::into),
                span: written.span,
            };
            match checker.partial(&name) {
                Some(file) => found = found.or(Some(file)),
                None => missing = missing.or(Some(name)),
            }
        }
        if let (None, Some(name), false) = (&found, missing, may_be_missing || is_dynamic) {
            checker.unknown_partial(&name, std::iter::empty());
        }
        Some(self.shelf.keep(&found??))
    }

    /// A file that a computed name such as `"tone_" ~ tone ~ ".j2"` can stand for, with the right data.
    fn guess_file(&mut self, checker: &mut Checker<'_>, name: &'r Expr) -> Option<Name> {
        let (mut before, mut open, mut after) = (String::new(), None, String::new());
        for part in computed::parts(name) {
            let value = self.expression(checker, part, Usage::Read);
            match (value.forecast.choices().find_map(|it| it.as_str()), &open) {
                (Some(text), None) => before += text,
                (Some(text), Some(_)) => after += text,
                (None, None) => open = Some(value.operand),
                (None, Some(_)) => return None,
            }
        }
        let named = |text: &str| Name { text: normalized(text), span: name.span };
        let Some(open) = open else { return Some(named(&before)) };
        let own = self.place.file.source.path();
        let files = checker.partials().into_iter().map(|it| it.name).filter(|file| {
            !own.ends_with(&**file)
                && (!after.is_empty() || Path::new(&**file).extension() == own.extension())
        });
        files.into_iter().find_map(|file| {
            let middle = file.strip_prefix(&before)?.strip_suffix(&after)?;
            checker.need(&open, Demand::Example(middle.into()));
            Some(named(&file))
        })
    }

    /// Runs a file, and gives the scope of its top level, unless the walk does not go there.
    fn load(
        &mut self,
        checker: &mut Checker<'_>,
        file: &'r Arc<Template>,
        with_context: bool,
        site: Span,
    ) -> Option<ScopeId> {
        let scope = match with_context {
            true => self.scopes.inside(self.place.scope),
            false => self.scopes.outermost(Outside::Nothing),
        };
        let mut loaded = None;
        checker.enter_file(file, site, None, |checker| {
            let entry = self.place.entry.or(Some(site));
            let escapes = self.engine.options.escape;
            self.at(Place { entry, escapes, ..self.place }, |this| this.page(checker, file, scope));
            loaded = Some(scope);
        });
        loaded
    }
}

/// Whether a file keeps the name from those that import it.
fn is_private(name: &str) -> bool {
    name.starts_with('_')
}

/// Jinja's loader skips the parts of a path that are empty or `.`.
fn normalized(name: &str) -> EcoString {
    Vec::from_iter(name.split('/').filter(|part| !matches!(*part, "" | "."))).join("/").into()
}
