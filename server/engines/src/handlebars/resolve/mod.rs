//! Walks a Handlebars tree by its scope rules, and tells the checker what it meets.

mod blocks;
mod builtins;
mod calls;
mod comparisons;
mod fence;
mod hosted;
mod partials;
mod paths;
mod scope;

use base::advice::Advice;
use base::finding::Fix;
use base::source::Span;
use template::checker::{Absence, Checker, may_hold_any};
use template::options::Declared;
use template::parse::{Name, Template};
use template::rules::values;
use template::symbol::{Meaning, Symbol};

pub(super) use self::builtins::is_built_into_crate;
use self::fence::Fence;
use self::scope::{Chain, Context, Scope};
use super::ast::{Mustache, Program, Statement};
use super::{Data, Dialect, Helper, Port};

/// What both engines replace in `{{x}}`.
const ESCAPED_CHARACTERS: &str = "&<>\"'`=";

/// What the walk needs to know about the program's engine.
pub(super) struct Engine<'e> {
    pub(super) dialect: Dialect,
    pub(super) strict: bool,
    pub(super) escape: bool,
    pub(super) helpers: &'e [Helper],
    pub(super) declared: &'e Declared,
    pub(super) knows_all_helpers: bool,
    pub(super) data: Option<&'e Data>,
    pub(super) port: Port,
}

pub(super) fn resolve(engine: &Engine<'_>, template: &Template, checker: &mut Checker<'_>) {
    let context = Context { is_certain: !checker.lacks_caller(), ..Context::new(checker.root()) };
    let contexts = Chain::new(context, None);
    let scope = Scope::outermost(template, &contexts, checker.lacks_caller());
    Resolver { engine, fence: Fence::None, passed_inline: Vec::new() }.file(checker, scope);
}

struct Resolver<'e> {
    engine: &'e Engine<'e>,
    fence: Fence,
    /// The inline partials whose definitions the walk has passed. In the crate they outlast an `if`.
    passed_inline: Vec<Name>,
}

impl Resolver<'_> {
    fn file(&mut self, checker: &mut Checker<'_>, scope: Scope<'_>) {
        offer_block_ends(checker, scope.template);
        self.program(checker, scope.template.tree(), scope);
    }

    fn program(&mut self, checker: &mut Checker<'_>, program: &Program, scope: Scope<'_>) {
        self.with_inline_partials(checker, program, scope, |this, checker, scope| {
            for statement in &program.statements {
                if !checker.step(span_of(statement)) {
                    return;
                }
                match statement {
                    Statement::Text(span) => this.fence.after_text(checker, *span),
                    Statement::Comment(_) => {}
                    Statement::Mustache(mustache) => this.mustache(checker, mustache, scope),
                    Statement::Block(block) => this.block(checker, block, scope),
                    Statement::Partial(partial) => this.partial(checker, partial, scope),
                    Statement::Decorator(decorator) => this.decorator(checker, decorator),
                }
            }
        });
    }

    fn mustache(&mut self, checker: &mut Checker<'_>, mustache: &Mustache, scope: Scope<'_>) {
        let call = &mustache.call;
        self.fence.after_value(checker);
        let value =
            checker.quietly(call.is_damaged, |checker| self.inline_call(checker, call, scope));
        let Some(value) = value.filter(|_| !call.is_damaged) else { return };
        checker.use_whole(&value);
        if self.engine.escape && mustache.escaped && may_hold_any(&value.ty, ESCAPED_CHARACTERS) {
            checker.note_escaped(mustache.span, &value);
        }
        let printed_as = match self.engine.dialect {
            Dialect::JavaScript if self.engine.port == Port::Raymond => "Go's description of it",
            Dialect::JavaScript if self.engine.port == Port::None => "`[object Object]`",
            _ => "`[object]`",
        };
        let finding = values::object_printed(checker.at(call.span), &value, printed_as);
        checker.report(finding.map(|finding| match self.engine.helper("json") {
            Some(_) => {
                let text = format!("json {}", checker.text(call.span));
                let fix = Fix::new("Print it as JSON", call.span, &text);
                finding.advised(
                    Advice::new(format!("print a part of it, or write `{text}`")).with_fix(fix),
                )
            }
            None => finding.advised(values::print_a_part(&value)),
        }));
    }

    fn is_crate(&self) -> bool {
        self.engine.dialect == Dialect::Rust
    }

    /// What happens when a name that is printed or opens a block is not there.
    fn absence(&self) -> Absence {
        if self.engine.strict { Absence::Fails } else { Absence::Passes }
    }
}

fn span_of(statement: &Statement) -> Span {
    match statement {
        Statement::Text(span) | Statement::Comment(span) => *span,
        Statement::Mustache(mustache) => mustache.span,
        Statement::Block(block) => block.open,
        Statement::Partial(partial) => partial.span,
        Statement::Decorator(decorator) => decorator.span,
    }
}

/// In a closing tag, the one name that closes its block.
fn offer_block_ends(checker: &mut Checker<'_>, template: &Template) {
    for block in &template.outline.blocks {
        let Some(close) = block.close.filter(|&close| checker.is_probed(close)) else { continue };
        let Some((marks, rest)) = checker.text(close).split_once('/') else { continue };
        let name = rest.trim_start().split([' ', '~', '}', '\r', '\n']).next().unwrap_or_default();
        let start = close.start + marks.len() + 1 + rest.len() - rest.trim_start().len();
        checker.offer(Span::new(start, start + name.len()), |checker| {
            [Symbol::new(checker.text(block.name), Meaning::Keyword).doc("Closes the block.")]
        });
    }
}
