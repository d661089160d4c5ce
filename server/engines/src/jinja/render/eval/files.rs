//! Includes, imports, inheritance and blocks.

use std::rc::Rc;
use std::sync::Arc;

use base::limits::{Limit, MAX_PARTIAL_DEPTH, with_stack};
use base::source::{Source, Span};
use ecow::EcoString;
use rustc_hash::FxHashMap;
use template::output::{RegionKind, RenderError};
use template::parse::Template;

use super::scopes::{Context, Scope};
use super::{Evaluator, Placed, Run, focus};
use crate::jinja::ast::{Block, Expr, FromImport, Import, Include, Node, NodeKind, Tree};
use crate::jinja::relative;
use crate::jinja::render::outline::{Body, Outline};
use crate::python::value::{self, BlockVersion, Callable, Py, Value};
use crate::python::{access, fail, reserve};

/// What it costs to look for a file that has not been asked for before.
const STEPS_PER_SEARCH: usize = 200;
/// What it costs to start a file or a block, whose context is kept until the render ends.
const STEPS_PER_START: usize = 8;

/// The versions of each block, from that of the child to that of its furthest parent.
pub(super) type Blocks<'a> = FxHashMap<EcoString, Vec<(&'a Node, &'a Block, Rc<File<'a>>)>>;

pub(super) struct File<'a> {
    pub(super) source: &'a Arc<Source>,
    pub(super) body: &'a Body,
    pub(super) outline: Outline<'a>,
    /// The one tag whose output matters.
    focus: Option<Span>,
}

/// What an expression that names a template leads to.
enum Found<'a> {
    File(Rc<File<'a>>),
    /// Only the user's program knows the name.
    StandIn(Value),
    /// Holds the first of the names that were tried.
    Nothing(String),
}

impl File<'_> {
    fn skips(&self, node: &Node) -> bool {
        self.focus.is_some_and(|it| focus::is_beside_the_point(node, self.source.text(), it))
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn compile(&self, template: &'a Template, focus: Option<Span>) -> Run<Rc<File<'a>>> {
        template.compiled()?;
        let (source, body) = (&template.source, &template.tree::<Tree>().body);
        let mut file = File { source, body, outline: Outline::default(), focus };
        file.outline = Outline::of(self.engine, body, |node| file.skips(node))
            .map_err(|(span, message)| RenderError::new(source.at(span), message))?;
        Ok(Rc::new(file))
    }

    pub(super) fn run_file(&mut self, file: &Rc<File<'a>>, context: usize) -> Run<()> {
        self.add_blocks(file, context);
        let (mut file, mut parents) = (Rc::clone(file), 0);
        loop {
            let scope = Scope::outermost(&file, file.body, context, self.engine.options.escape);
            self.spend(&scope, Span::default(), STEPS_PER_START + file.outline.blocks.len())?;
            for node in file.body.iter().filter(|node| !file.skips(node)) {
                self.node(&scope, node)?;
            }
            let Some((parent, span)) = self.contexts[context].parent.take() else { return Ok(()) };
            if parents == MAX_PARTIAL_DEPTH {
                return Err(Limit::PartialDepth).at(&scope, span);
            }
            (file, parents) = (parent, parents + 1);
        }
    }

    fn add_blocks(&mut self, file: &Rc<File<'a>>, context: usize) {
        let blocks = Rc::make_mut(&mut self.contexts[context].blocks);
        for &node in &file.outline.blocks {
            if let NodeKind::Block(it) = &node.kind {
                blocks.entry(it.name.text.clone()).or_default().push((node, it, Rc::clone(file)));
            }
        }
    }

    pub(super) fn extend(&mut self, scope: &Rc<Scope<'a>>, name: &'a Expr) -> Run<()> {
        if self.contexts[scope.context].parent.is_some() {
            return fail("the template already extends another").at(scope, name.span);
        }
        match self.find(scope, name)? {
            Found::File(parent) => {
                self.add_blocks(&parent, scope.context);
                self.contexts[scope.context].parent = Some((parent, name.span));
                Ok(())
            }
            Found::StandIn(it) => self.print_as_is(scope, &it, name.span),
            Found::Nothing(missing) => no_template(&missing).at(scope, name.span),
        }
    }

    pub(super) fn include(&mut self, scope: &Rc<Scope<'a>>, it: &'a Include) -> Run<()> {
        let span = it.template.span;
        match self.find(scope, &it.template)? {
            Found::File(file) => self.start(scope, &file, it.with_context, span).map(drop),
            Found::StandIn(it) => self.print_as_is(scope, &it, span),
            Found::Nothing(_) if it.ignores_missing => Ok(()),
            Found::Nothing(missing) => no_template(&missing).at(scope, span),
        }
    }

    pub(super) fn import(&mut self, scope: &Rc<Scope<'a>>, it: &'a Import) -> Run<()> {
        let module = self.module(scope, &it.template, it.with_context)?;
        self.define_privately(scope, &it.alias.text, module);
        Ok(())
    }

    pub(super) fn import_names(&mut self, scope: &Rc<Scope<'a>>, it: &'a FromImport) -> Run<()> {
        let module = self.module(scope, &it.template, it.with_context)?;
        for imported in &it.names {
            let name = &imported.name;
            self.spend(scope, name.span, 1)?;
            let value = access::field(&self.vm, &module, &name.text).at(scope, name.span)?;
            if self.engine.is_nunjucks() {
                value::defined(&value).at(scope, name.span)?;
            }
            self.define_privately(scope, &imported.alias.as_ref().unwrap_or(name).text, value);
        }
        Ok(())
    }

    fn module(&mut self, scope: &Rc<Scope<'a>>, name: &'a Expr, with_context: bool) -> Run {
        let file = match self.find(scope, name)? {
            Found::File(file) => file,
            Found::StandIn(it) => return Ok(it),
            Found::Nothing(missing) => return no_template(&missing).at(scope, name.span),
        };
        if !with_context && let Some(module) = self.modules.get(&Rc::as_ptr(&file)) {
            return Ok(module.clone());
        }
        let (text, context) =
            self.capture(|this| this.start(scope, &file, with_context, name.span))?;
        let exports = self.contexts[context].exports.iter();
        let module = value::module(text, exports.map(|(&name, value)| (name, value.clone())));
        if !with_context {
            self.modules.insert(Rc::as_ptr(&file), module.clone());
        }
        Ok(module)
    }

    /// Runs another file, and gives the context that it leaves.
    fn start(
        &mut self,
        scope: &Scope<'a>,
        file: &Rc<File<'a>>,
        with_context: bool,
        span: Span,
    ) -> Run<usize> {
        let context =
            if with_context { self.context_from(scope, span)? } else { Context::default() };
        let context = self.add_context(context);
        self.deeper(scope, span, |this| this.run_file(file, context)).map(|()| context)
    }

    /// Finds the first file that exists of those that `expr` names.
    fn find(&mut self, scope: &Rc<Scope<'a>>, expr: &'a Expr) -> Run<Found<'a>> {
        let (given, span) = (self.expression(scope, expr)?, expr.span);
        let names = value::defined(&given).and_then(|kind| match kind {
            Py::Sequence(..) => value::items(&self.vm, &given),
            Py::Str(_) | Py::StandIn(_) => Ok(vec![given.clone()]),
            _ if given.is_true() => Err(value::expected("the name of a template", &given)),
            _ => Ok(Vec::new()),
        });
        let names = names.at(scope, span)?;
        for name in names.iter().filter(|it| !value::is_undefined(it)) {
            if let Some(it) = value::first_stand_in([name]) {
                return Ok(Found::StandIn(it));
            }
            let name = value::string(name).at(scope, span)?;
            reserve(&self.vm, name.len()).at(scope, span)?;
            let beside = || {
                relative::name_for_loader(scope.file.source.path(), name, |it| {
                    self.job.partials.get(it)
                })
            };
            let name =
                self.engine.is_nunjucks().then(beside).flatten().unwrap_or_else(|| file_name(name));
            if let Some(file) = self.load(scope, name, span)? {
                return Ok(Found::File(file));
            }
        }
        Ok(Found::Nothing(names.first().and_then(Value::as_str).unwrap_or_default().to_owned()))
    }

    fn load(&mut self, scope: &Scope<'a>, name: String, span: Span) -> Run<Option<Rc<File<'a>>>> {
        if let Some(known) = self.files.get(&name) {
            return Ok(known.clone());
        }
        self.spend(scope, span, STEPS_PER_SEARCH)?;
        let template = self.job.partials.get(&name).map(|it| &**self.templates.alloc(it));
        let file = template.map(|it| self.compile(it, None)).transpose()?;
        self.files.insert(name, file.clone());
        Ok(file)
    }

    pub(super) fn block(&mut self, scope: &Scope<'a>, it: &'a Block, tag: Span) -> Run<()> {
        if scope.is_top_level && self.is_left_to_parent(scope) {
            return Ok(());
        }
        let (name, mut context) = (&it.name.text, scope.context);
        if it.is_scoped {
            let derived = self.context_from(scope, tag)?;
            context = self.add_context(derived);
            self.contexts[context].blocks = Rc::clone(&self.contexts[scope.context].blocks);
            self.contexts[context].escapes = self.contexts[scope.context].escapes;
        }
        let block = self.first_version(context, name);
        if it.is_required && block.next().is_none() {
            return fail(format!("no template fills the required block `{name}`")).at(scope, tag);
        }
        self.run_block(scope, &block, tag)
    }

    pub(super) fn run_block(
        &mut self,
        caller: &Scope<'a>,
        version: &BlockVersion,
        span: Span,
    ) -> Run<()> {
        self.spend(caller, span, STEPS_PER_START)?;
        let (node, block, file) =
            self.contexts[version.context].blocks[&version.name][version.level].clone();
        let scope =
            Scope::outermost(&file, &block.body, version.context, self.engine.options.escape);
        if scope.symbols.specials.contains(&"super") {
            let none = || value::undefined(&self.vm, "no parent template has this block");
            scope.bind("super", version.next().map_or_else(none, |it| Callable::Block(it).into()));
        }
        self.recorder.open(RegionKind::Block, file.source.at(node.span));
        with_stack(|| self.body(&scope, &block.body))?;
        self.recorder.close();
        Ok(())
    }

    /// The value of `self`.
    pub(super) fn blocks_by_name(&self, scope: &Scope<'a>, span: Span) -> Run {
        let blocks = &self.contexts[scope.context].blocks;
        self.spend(scope, span, blocks.len())?;
        let callable = |name| Callable::Block(self.first_version(scope.context, name)).into();
        let text = template::output::stand_in("self");
        Ok(value::module(text, blocks.keys().map(|name| (&**name, callable(name)))))
    }

    fn first_version(&self, context: usize, name: &EcoString) -> BlockVersion {
        let count = self.contexts[context].blocks[name].len();
        BlockVersion { name: name.clone(), context, level: 0, count }
    }
}

fn no_template<T>(name: &str) -> Result<T, String> {
    Err(format!("no template is named `{name:.200}`"))
}

/// A template's name as Jinja2's file loader reads it.
fn file_name(name: &str) -> String {
    name.split('/').filter(|it| !matches!(*it, "" | ".")).collect::<Vec<_>>().join("/")
}
