//! Follows `template` and `block` into the templates that they name.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity};
use base::limits::MAX_COMPARED_NAMES;
use base::rule::Rule;
use base::source::Span;
use template::checker::Checker;
use template::parse::Template;
use template::symbol::{Meaning, Symbol};

use super::super::ast::{Definition, TemplateCall, Tree};
use super::value::Value;
use super::variables::Variables;
use super::{Resolver, Scope, Usage, identity};

/// The named templates of one walk. All files share one set of names.
pub(super) struct Templates<'t> {
    outermost: &'t Template,
    partials: OnceCell<Vec<Arc<Template>>>,
    walked: RefCell<HashSet<(usize, Span)>>,
    /// What is known about the innermost `template` call that has no argument.
    omission: Cell<Omission>,
}

/// What comes of calling a template without an argument.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omission {
    #[default]
    Harmless,
    Read,
    Fails,
}

impl<'t> Templates<'t> {
    pub(super) fn new(outermost: &'t Template) -> Templates<'t> {
        Templates {
            outermost,
            partials: OnceCell::new(),
            walked: RefCell::default(),
            omission: Cell::default(),
        }
    }

    pub(super) fn partials(&self, checker: &Checker<'_>) -> &[Arc<Template>] {
        self.partials.get_or_init(|| checker.partial_files())
    }

    /// Returns whether this is the first walk of `definition`.
    fn note_walk(&self, file: &Template, definition: &Definition) -> bool {
        self.walked.borrow_mut().insert((identity(file), definition.span))
    }
}

impl Resolver<'_> {
    pub(super) fn template_call(
        &mut self,
        checker: &mut Checker<'_>,
        call: &TemplateCall,
        dot: &Value,
    ) {
        if let Some(pipeline) = &call.argument {
            let dot = self.pipeline(checker, pipeline, Scope { dot, usage: Usage::Used });
            return self.follow(checker, call, &dot);
        }
        let outer = self.templates.omission.take();
        self.follow(checker, call, &Value { is_omitted: true, ..Value::default() });
        let severity = match self.templates.omission.replace(outer) {
            Omission::Harmless => return,
            Omission::Read if !self.is_strict() => Severity::Warning,
            Omission::Read | Omission::Fails => Severity::Error,
        };
        let name = checker.at(call.name.span);
        let message = format!("`{}` reads its dot, but this call gives it none", name.text());
        let fix = Fix::new("Pass `.`", Span::empty(name.span.end + 1), " .");
        let finding = Finding::new(Rule::PartialContext, name, message)
            .advised(Advice::new("pass `.` after the name").with_fix(fix));
        checker.report(finding.with_severity(severity));
    }

    fn follow(&mut self, checker: &mut Checker<'_>, call: &TemplateCall, dot: &Value) {
        let (name, site) = (&call.name, call.span);
        checker.offer(name.span, |checker| {
            let defined = self.defined_names(checker).into_iter();
            defined.map(|name| Symbol::new(name, Meaning::Partial)).chain(checker.partials())
        });

        let mut near = [self.templates.outermost, self.template].into_iter();
        if let Some((file, found)) = near.find_map(|it| Some((it, defined_in(it, &name.text)?))) {
            checker.refer(name.span, || symbol(file, found));
            checker.enter(file.source.at(found.span), site, None, |checker| {
                self.run(checker, file, found, dot)
            });
        } else if let Some(partial) = checker.partial(name) {
            let Some(file) = &partial else { return };
            checker
                .enter_file(file, site, None, |checker| self.called(file, dot).file(checker, dot));
        } else if let Some((file, found)) = (self.templates.partials(checker).iter())
            .find_map(|file| Some((file, defined_in(file, &name.text)?)))
        {
            checker.refer(name.span, || symbol(file, found));
            checker.enter_file(file, site, Some(file.source.at(found.span)), |checker| {
                self.run(checker, file, found, dot);
                self.called(file, dot).definitions(checker);
            });
        } else if !checker.lacks_caller() && !self.template.tree::<Tree>().may_lack_definitions {
            let is_damaged = call.argument.as_ref().is_some_and(|it| it.is_damaged);
            checker.quietly(is_damaged, |checker| {
                checker.unknown_partial(name, self.defined_names(checker).into_iter());
            });
        }
    }

    /// Notes the file's definitions, and walks those that nothing has called.
    pub(super) fn definitions(&self, checker: &mut Checker<'_>) {
        for definition in &self.template.tree::<Tree>().definitions {
            if !checker.step(definition.name.span) {
                return;
            }
            checker.refer(definition.name.span, || symbol(self.template, definition));
            if self.templates.note_walk(self.template, definition) {
                checker.uncalled(|checker| {
                    self.run(checker, self.template, definition, &Value::default())
                });
            }
        }
    }

    fn run(&self, checker: &mut Checker<'_>, file: &Template, body: &Definition, dot: &Value) {
        self.templates.note_walk(file, body);
        self.called(file, dot).nodes(checker, &body.body, dot);
    }

    fn called<'c>(&'c self, template: &'c Template, dot: &Value) -> Resolver<'c> {
        let Resolver { engine, templates, changes, .. } = *self;
        Resolver { engine, templates, changes, template, variables: Variables::new(dot) }
    }

    fn defined_names(&self, checker: &Checker<'_>) -> Vec<String> {
        let partials = self.templates.partials(checker).iter().map(|file| &**file);
        let files = [self.templates.outermost].into_iter().chain(partials);
        let definitions = files.flat_map(|file| &file.tree::<Tree>().definitions);
        definitions.take(MAX_COMPARED_NAMES).map(|it| it.name.text.to_string()).collect()
    }

    /// Notes the `outcome`, if `value` comes from a dot that the call did not pass.
    pub(super) fn note_omission(&self, value: &Value, outcome: Omission) {
        if value.is_omitted {
            self.templates.omission.update(|earlier| earlier.max(outcome));
        }
    }
}

fn defined_in<'t>(file: &'t Template, name: &str) -> Option<&'t Definition> {
    file.tree::<Tree>().definition(name)
}

fn symbol(file: &Template, definition: &Definition) -> Symbol {
    let declared_at = Some(file.source.at(definition.name.span));
    Symbol { declared_at, ..Symbol::new(definition.name.text.clone(), Meaning::Partial) }
}
