//! Defines and calls partials: files, inline partials and the bodies of partial blocks.

use std::iter;
use std::sync::Arc;

use base::limits::{Limit, MAX_PARTIAL_DEPTH, with_stack};
use base::source::Span;
use template::output::RegionKind;
use template::parse::Template;

use super::calls::Head;
use super::scope::{Body, Frame, Link, Scope, items};
use super::sum::Printed;
use super::value::{Text, Value};
use super::{BYTES_PER_STEP, Evaluator, Failure, ITEMS_PER_STEP, Outcome};
use crate::handlebars::ast::{Expression, Partial, Program, Statement};

/// What a call costs besides the statements that it runs.
const STEPS_PER_CALL: usize = 6;

enum Target<'s, 'a> {
    File(Arc<Template>),
    Inline { program: &'s Program, owner: &'s Body<'s, 'a> },
    Block(&'s Body<'s, 'a>),
}

impl<'a> Evaluator<'a> {
    /// Runs the decorators of `program`. The engine does so before it knows whether the program
    /// will run, and thus in the context outside it.
    pub(super) fn prepare<'s>(
        &mut self,
        program: &'s Program,
        scope: &Scope<'s, 'a>,
    ) -> Outcome<Body<'s, 'a>> {
        self.budget.spend(program.statements.len() / ITEMS_PER_STEP)?;
        let mut inlines = Vec::new();
        for statement in &program.statements {
            let Statement::Decorator(decorator) = statement else { continue };
            let head = Head::of(&decorator.call);
            if &*head.original != "inline" {
                let message = format!("no decorator is named `{}`", head.original);
                return Err(Failure::new(scope, head.span, message));
            }
            self.budget.spend(2)?;
            let outside = Scope { context: &scope.level(0), ..*scope };
            let arguments = self.arguments(&decorator.call, &outside)?;
            let name = arguments.first().unwrap_or(&Value::Undefined).to_key(&mut self.budget)?;
            if let Some(body) = &decorator.body {
                self.prepare(body, scope)?;
            }
            inlines.push((name.into_owned().into(), decorator.body.as_ref()));
        }
        Ok(Body { program, scope: *scope, inlines })
    }

    pub(super) fn partial(&mut self, tag: &Partial, scope: &Scope<'_, 'a>) -> Outcome<Printed> {
        self.budget.spend(STEPS_PER_CALL)?;
        let name = match &tag.call.head {
            head @ Expression::Call(_) => self.expression(head, scope)?,
            _ => Value::String(Text::Shared(Head::of(&tag.call).original.clone())),
        };
        let context = self.partial_context(tag, scope)?;
        let block = tag.body.as_ref().map(|body| self.prepare(body, scope)).transpose()?;
        let frame = match &block {
            Some(block) => &Frame { partial_block: Some(block), ..scope.frame.child() },
            None => scope.frame,
        };
        if name.is_stand_in() {
            return self.print(&name, false, tag.span, scope);
        }
        let name = name.to_key(&mut self.budget)?;
        let Some(target) = self.find(&name, scope)?.or(block.as_ref().map(Target::Block)) else {
            let message = format!("no partial is named `{name}`");
            return Err(Failure::new(scope, tag.call.head.span(), message));
        };

        let is_stand_in = matches!(&target, Target::File(file) if file.source.is_stand_in());
        let kind = if is_stand_in { RegionKind::StandIn } else { RegionKind::Partial };
        let region = self.out.open(kind, scope.source.at(tag.span));
        let (start, first_region) = (self.out.bytes.len(), self.out.regions.len());
        let site = Scope { context: &context, frame, ..*scope };
        let mut printed = with_stack(|| self.run(&target, block.as_ref(), &site))?;
        if let Some(indent) = tag.standalone.filter(|indent| !indent.is_empty()) {
            self.indent(scope.text(indent), start, first_region)?;
            printed = Printed::Text;
        }
        self.out.close(region);
        Ok(printed)
    }

    /// `@partial-block` as a value, as in `{{#if @partial-block}}`: its text without any context.
    pub(super) fn partial_block_text(
        &mut self,
        block: &Body<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Value<'a>> {
        let (start, first_region) = (self.out.bytes.len(), self.out.regions.len());
        let site = Scope { context: &Value::Undefined, frame: &Frame::default(), ..*scope };
        let printed = with_stack(|| self.run(&Target::Block(block), None, &site))?;
        self.out.regions.truncate(first_region);
        let text = String::from_utf8_lossy(&self.out.bytes.split_off(start)).into_owned();
        self.budget.spend(STEPS_PER_CALL + text.len() / BYTES_PER_STEP)?;
        Ok(match printed {
            Printed::Text => text.into(),
            Printed::Number(number) => text.parse().map_or(Value::Number(number), Value::Boolean),
        })
    }

    fn partial_context(&mut self, tag: &Partial, scope: &Scope<'_, 'a>) -> Outcome<Value<'a>> {
        let context = match tag.call.arguments.first() {
            Some(argument) => self.expression(argument, scope)?,
            None => scope.context.clone(),
        };
        if tag.call.hash.is_empty() {
            return Ok(context);
        }
        let hash = self.hash(&tag.call, scope)?;
        Ok(context.extend(hash, &mut self.budget)?)
    }

    fn find<'s>(&mut self, name: &str, scope: &Scope<'s, 'a>) -> Outcome<Option<Target<'s, 'a>>> {
        for owner in items(scope.inlines) {
            self.budget.spend(1 + owner.inlines.len() / ITEMS_PER_STEP)?;
            if let Some((_, body)) = owner.inlines.iter().rfind(|(other, _)| **other == *name) {
                return Ok(body.map(|program| Target::Inline { program, owner }));
            }
        }
        if name == "@partial-block" {
            return Ok(scope.frame.partial_block.map(Target::Block));
        }
        if !self.files.contains_key(name) {
            self.files.insert(name.to_owned(), self.job.partials.get(name));
        }
        Ok(self.files[name].clone().map(Target::File))
    }

    /// Runs `target` with the context and data of `site`. `block` is the body of the calling tag.
    fn run(
        &mut self,
        target: &Target<'_, 'a>,
        block: Option<&Body<'_, 'a>>,
        site: &Scope<'_, 'a>,
    ) -> Outcome<Printed> {
        if site.partial_depth == MAX_PARTIAL_DEPTH {
            return Err(Limit::PartialDepth.into());
        }
        match target {
            Target::File(file) => {
                // Only a file gets the inline partials that the calling block defines.
                let passed = block.map(|block| Link::new(block, site.inlines));
                let scope = Scope {
                    inlines: passed.as_ref().or(site.inlines),
                    caller: Some(site),
                    partial_depth: site.partial_depth + 1,
                    ..Scope::new(&file.source, site.context, site.frame, site.is_strict)
                };
                self.file(file, &scope).map(|()| Printed::Text)
            }
            Target::Inline { program, owner } => {
                let names = Link::new(&owner.program.block_params[..], owner.scope.param_names);
                let home = Scope { param_names: Some(&names), ..owner.scope };
                let body = self.prepare(program, &home)?;
                self.enter_from(&body, &called_from(&home, site), Some(&[]))
            }
            Target::Block(body) => {
                let partial_block = body.scope.frame.partial_block;
                let frame = &Frame { partial_block, ..site.frame.child() };
                self.enter_from(body, &Scope { frame, ..called_from(&body.scope, site) }, Some(&[]))
            }
        }
    }

    /// Indents each line of the output from `start` on, and moves its regions along.
    fn indent(&mut self, indent: &str, start: usize, first_region: usize) -> Result<(), Limit> {
        let text = self.out.bytes.split_off(start);
        let line_starts: Vec<usize> = iter::once(0)
            .chain(memchr::memchr_iter(b'\n', &text).map(|newline| newline + 1))
            .filter(|&line_start| line_start < text.len())
            .collect();
        let regions = self.out.regions.len() - first_region;
        self.budget.spend(text.len() / BYTES_PER_STEP + (line_starts.len() + regions) / 2)?;
        let line_ends = line_starts.iter().skip(1).copied().chain([text.len()]);
        for (&line_start, line_end) in line_starts.iter().zip(line_ends) {
            self.out.write(indent)?;
            self.out.write(&text[line_start..line_end])?;
        }

        // A region that starts or ends a line leaves out the indent there.
        let shift = |lines_up_to: usize| {
            indent.len() * line_starts.partition_point(|&line| start + line < lines_up_to)
        };
        let mut last_start = start;
        for region in &mut self.out.regions[first_region..] {
            let Span { start, end } = region.output;
            let new_end = (end + shift(end)).max(last_start);
            last_start = (start + shift(start + 1)).min(new_end);
            region.output = Span::new(last_start, new_end);
        }
        Ok(())
    }
}

/// The scope for a body that is written at `home` and called at `site`.
///
/// It can call the inline partials that were in force when its own file last ran.
fn called_from<'s, 'a>(home: &Scope<'s, 'a>, site: &'s Scope<'s, 'a>) -> Scope<'s, 'a> {
    let mut callers = iter::successors(Some(site), |scope| scope.caller);
    let last_run = callers.find(|scope| Arc::ptr_eq(scope.source, home.source));
    Scope {
        context: site.context,
        frame: site.frame,
        inlines: last_run.unwrap_or(home).inlines,
        caller: Some(site),
        partial_depth: site.partial_depth + 1,
        is_strict: site.is_strict,
        ..*home
    }
}
