//! Reads one `{% … %}` tag. The bodies of a block are filled in later.

use std::collections::HashSet;

use template::parse::Name;

use super::lexer::Kind;
use super::literals;
use super::parser::{TagParser, Wanted};
use crate::jinja::ast::{
    Applied, Assignment, Autoescape, Block, Branch, CallBlock, Expr, ExprKind, FilterBlock, For,
    FromImport, If, Import, Imported, Include, Macro, NodeKind, Parameter, SetBlock, Step,
    StepKind, Target, With,
};

/// The words that open a block. Each is closed by `end` and itself.
pub(super) const OPENERS: [&str; 10] =
    ["if", "for", "set", "with", "filter", "autoescape", "macro", "call", "block", "raw"];
/// The other words that start a tag of Jinja's own.
pub(super) const OTHERS: [&str; 7] =
    ["elif", "else", "include", "import", "from", "extends", "print"];

pub(super) enum Statement {
    Single(NodeKind),
    Open(NodeKind),
    Elif(Expr),
    Else,
    /// With the name that `endblock` may repeat.
    End(Option<Name>),
    /// Its first word is not Jinja's. The rest has not been read.
    Other,
}

impl TagParser<'_> {
    pub(super) fn statement(&mut self) -> Statement {
        use Statement::{Open, Single};
        if self.peek().kind != Kind::Name {
            self.want(Wanted::Name);
            return Statement::Other;
        }
        let is_nunjucks = self.input.syntax.is_nunjucks();
        let statement = match self.bump().text {
            word if self.input.syntax.lacks_tag(word) => return Statement::Other,
            "elseif" if is_nunjucks => Statement::Elif(self.condition()),
            "if" => {
                let condition = self.condition();
                let first =
                    Branch { open: self.tag.span, is_damaged: false, condition, body: Vec::new() };
                Open(NodeKind::If(If { branches: vec![first], otherwise: None }))
            }
            "elif" => Statement::Elif(self.condition()),
            "elseif" | "elsif" => self.misspelled_elif(),
            "else" if self.eat("if") => self.misspelled_elif(),
            "else" => Statement::Else,
            "for" => Open(NodeKind::For(Box::new(self.for_loop()))),
            "set" => self.set(),
            "with" => Open(NodeKind::With(With { assignments: self.bindings(), body: Vec::new() })),
            "filter" => {
                let filters = self.filters();
                Open(NodeKind::Filter(FilterBlock { filters, body: Vec::new() }))
            }
            "autoescape" => {
                let is_on = self.expression();
                Open(NodeKind::Autoescape(Box::new(Autoescape { is_on, body: Vec::new() })))
            }
            "macro" => {
                let (name, parameters) = (self.new_name(), self.parameters());
                Open(NodeKind::Macro(Box::new(Macro { name, parameters, body: Vec::new() })))
            }
            "call" => Open(NodeKind::Call(Box::new(self.call_block()))),
            "block" => Open(NodeKind::Block(Box::new(self.block()))),
            "include" => Single(NodeKind::Include(Box::new(Include {
                template: self.expression(),
                ignores_missing: self.eat_pair("ignore", "missing"),
                with_context: self.context().unwrap_or(true),
            }))),
            "import" => {
                let template = self.expression();
                self.expect("as");
                let (alias, with_context) = (self.new_name(), self.context().unwrap_or(false));
                Single(NodeKind::Import(Box::new(Import { template, alias, with_context })))
            }
            "from" => Single(NodeKind::From(Box::new(self.imports()))),
            "extends" => Single(NodeKind::Extends(self.expression())),
            "print" => Single(NodeKind::Print(self.listed(Self::expression))),
            "do" => Single(NodeKind::Do(self.tuple(Self::expression))),
            "break" => Single(NodeKind::Break),
            "continue" => Single(NodeKind::Continue),
            "endblock" => {
                Statement::End((self.peek().kind == Kind::Name).then(|| self.name_or_empty()))
            }
            word if word.strip_prefix("end").is_some_and(|it| OPENERS.contains(&it)) => {
                Statement::End(None)
            }
            _ => return Statement::Other,
        };
        // As in Python, a colon may stand before a body.
        if !is_nunjucks
            && !matches!(statement, Single(_) | Statement::End(_) | Open(NodeKind::With(_)))
        {
            self.eat(":");
        }
        self.expect_end();
        statement
    }

    fn condition(&mut self) -> Expr {
        if self.input.syntax.is_nunjucks() {
            self.expression()
        } else {
            self.tuple(Self::unconditional)
        }
    }

    fn misspelled_elif(&mut self) -> Statement {
        self.misspelled(self.since(self.tokens[0].span), "elif");
        Statement::Elif(self.condition())
    }

    /// The items up to the end of the tag, with commas between them.
    fn listed<T>(&mut self, item: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while if items.is_empty() { !self.is_done() } else { self.eat(",") } {
            items.push(item(self));
        }
        items
    }

    fn for_loop(&mut self) -> For {
        let target = self.target(Self::atom);
        let items = if self.expect("in") { self.condition() } else { self.missing() };
        let filter = self.eat("if").then(|| self.expression());
        let is_recursive = !self.input.syntax.is_nunjucks() && self.eat("recursive");
        For { target, items, filter, is_recursive, body: Vec::new(), otherwise: None }
    }

    fn set(&mut self) -> Statement {
        let target = self.target(if self.input.syntax.is_nunjucks() {
            Self::atom
        } else {
            Self::atom_or_field
        });
        if self.is_at("|") || self.is_at(":") || self.is_done() && !self.tag.is_cut {
            let filters = if self.eat("|") { self.filters() } else { Vec::new() };
            let block = SetBlock { target, filters, body: Vec::new() };
            return Statement::Open(NodeKind::SetBlock(Box::new(block)));
        }
        let value = if self.expect("=") { self.tuple(Self::expression) } else { self.missing() };
        Statement::Single(NodeKind::Set(Box::new(Assignment { target, value })))
    }

    fn bindings(&mut self) -> Vec<Assignment> {
        self.listed(|parser| {
            let target = parser.target(Self::atom);
            let value = if parser.expect("=") { parser.expression() } else { parser.missing() };
            Assignment { target, value }
        })
    }

    fn atom_or_field(&mut self) -> Expr {
        let value = self.atom();
        let dot = self.peek().span;
        if !matches!(&value.kind, ExprKind::Name(name) if name.span == value.span) || !self.eat(".")
        {
            return value;
        }
        let Some(field) = self.name() else { return value };
        let step = Step { span: self.since(dot), kind: StepKind::Field(field) };
        self.expr(value.span, ExprKind::Chain(Box::new(value), vec![step]))
    }

    fn target(&mut self, item: fn(&mut Self) -> Expr) -> Target {
        let caller = self.caller;
        let written = self.with_commas(item);
        // A target is not read.
        self.caller = caller;
        self.assignable(written, true)
    }

    /// A field may be assigned to only outside of parentheses.
    fn assignable(&mut self, written: Expr, is_bare: bool) -> Target {
        let is_bare = is_bare && self.is_without_parentheses(&written);
        match written.kind {
            ExprKind::Name(name) => return Target::Name(name),
            ExprKind::Tuple(items) => {
                let targets = items.into_iter().map(|item| self.assignable(item, is_bare));
                return Target::Tuple(targets.collect());
            }
            ExprKind::Chain(value, mut steps) if is_bare => {
                if let (ExprKind::Name(namespace), Some(StepKind::Field(field))) =
                    (value.kind, steps.pop().map(|step| step.kind))
                {
                    return Target::Field { namespace, field };
                }
            }
            _ => {}
        }
        self.refuse(written.span, ONLY_NAMES);
        Target::Missing
    }

    fn is_without_parentheses(&self, written: &Expr) -> bool {
        match &written.kind {
            ExprKind::Tuple(items) => {
                items.first().is_some_and(|it| it.span.start == written.span.start)
            }
            ExprKind::Chain(value, _) => value.span.start == written.span.start,
            _ => true,
        }
    }

    fn new_name(&mut self) -> Name {
        let name = self.name_or_empty();
        if literals::named_constant(self.input.syntax, &name.text).is_some() {
            self.refuse(name.span, ONLY_NAMES);
        }
        name
    }

    fn filters(&mut self) -> Vec<Applied> {
        let mut filters = Vec::from_iter(self.filter());
        while self.eat("|") {
            filters.extend(self.filter());
        }
        filters
    }

    fn parameters(&mut self) -> Vec<Parameter> {
        if !self.is_at("(") {
            self.want(Wanted::Exactly("("));
            return Vec::new();
        }
        let parameters = self.bracketed(")", |parser| {
            let name = parser.new_name();
            Parameter { name, default: parser.eat("=").then(|| parser.expression()) }
        });
        if !self.input.syntax.is_python() {
            return parameters;
        }
        self.refuse_last_comma();
        let (mut names, mut has_default) = (HashSet::new(), false);
        for Parameter { name, default } in &parameters {
            if !names.insert(&*name.text) {
                self.refuse(name.span, "two parameters have this name");
            } else if has_default && default.is_none() {
                self.refuse(name.span, "this parameter needs a default, since one before it has");
            }
            has_default |= default.is_some();
        }
        parameters
    }

    fn call_block(&mut self) -> CallBlock {
        let parameters = if self.is_at("(") { self.parameters() } else { Vec::new() };
        let call = self.expression();
        let last = if let ExprKind::Chain(_, steps) = &call.kind { steps.last() } else { None };
        if !last.is_some_and(|step| matches!(step.kind, StepKind::Call(_))) {
            self.refuse(call.span, "`call` needs the call of a macro, as in `call name()`");
        }
        CallBlock { parameters, call, body: Vec::new() }
    }

    fn block(&mut self) -> Block {
        let name = self.name_or_empty();
        if self.is_at("-") {
            self.refuse(self.peek().span, "the name of a block cannot hold `-`; use `_`");
        }
        let (is_scoped, is_required) =
            (self.input.syntax.is_nunjucks() || self.eat("scoped"), self.eat("required"));
        Block { name, end_name: None, is_scoped, is_required, body: Vec::new() }
    }

    fn imports(&mut self) -> FromImport {
        let template = self.expression();
        let mut import = FromImport { template, names: Vec::new(), with_context: false };
        let mut has_more = self.expect("import");
        let mut context = self.context();
        while has_more && context.is_none() {
            let name = self.new_name();
            if name.text.starts_with('_') {
                self.refuse(name.span, "a name that starts with `_` is private to its file");
            }
            let alias = self.eat("as").then(|| self.new_name());
            if !name.text.is_empty() {
                import.names.push(Imported { name, alias });
            }
            has_more = self.eat(",");
            context = self.context();
        }
        FromImport { with_context: context.unwrap_or(false), ..import }
    }

    fn context(&mut self) -> Option<bool> {
        let is_with = self.eat_pair("with", "context");
        (is_with || self.eat_pair("without", "context")).then_some(is_with)
    }
}

const ONLY_NAMES: &str = "a value cannot be assigned to this; write a name";
