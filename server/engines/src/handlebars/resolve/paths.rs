//! Resolves a path such as `../issue.title` or `@index`.

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Kind, Type};
use ecow::EcoString;
use template::checker::{Absence, Checker};
use template::operand::Operand;
use template::parse::Name;
use template::symbol::{Meaning, Symbol};

use super::super::ast::Path;
use super::super::{Dialect, Port};
use super::scope::{Chain, Context, NAMES_PER_STEP, Scope};
use super::{Engine, Resolver};

impl Resolver<'_> {
    /// `absence` is what happens if the last name is not there.
    pub(super) fn path(
        &self,
        checker: &mut Checker<'_>,
        path: &Path,
        scope: Scope<'_>,
        absence: Absence,
    ) -> Operand {
        let absence_at = |index: usize| match self.engine.dialect {
            Dialect::JavaScript if self.engine.strict && index + 1 < path.segments.len() => {
                Absence::Fails
            }
            _ => absence,
        };
        let mut value = match path.is_data {
            true => self.data(checker, path, scope, absence_at(0)),
            false => self.start(checker, path, scope, absence_at(0)),
        };
        for (index, name) in path.segments.iter().enumerate().skip(1) {
            let absence = self.absence_in(&value, absence_at(index));
            let is_text = matches!(value.ty.kind, Kind::String);
            if is_text && absence == Absence::Fails && !self.is_crate() && &*name.text == "length" {
                let message = "in strict mode, reading the `length` of a string fails";
                checker.report(weighed(
                    Finding::new(Rule::UnknownVariable, checker.at(name.span), message),
                    absence,
                ));
            }
            value = self.member(checker, &value, name, absence);
        }
        value
    }

    /// The value of the path up to its first name.
    fn start(
        &self,
        checker: &mut Checker<'_>,
        path: &Path,
        scope: Scope<'_>,
        absence: Absence,
    ) -> Operand {
        let context = self.context_of(checker, path, scope, absence);
        let Some(name) = path.segments.first() else {
            let value = context.map(|context| context.value.clone()).unwrap_or_default();
            checker.refer(path.span, || this(&path.original, value.clone()));
            return value;
        };
        let Some(context) = context else {
            return checker.field(&Operand::default(), name).unwrap_or_default();
        };

        if !checker.spend(scope.local_count() / NAMES_PER_STEP, path.span) {
            return Operand::default();
        }
        let locals = || scope.locals().filter(|_| !path.is_scoped).chain(&context.arguments);
        checker.offer(name.span, |_| locals().cloned().collect::<Vec<_>>());
        if !path.is_scoped {
            checker.offer(name.span, |checker| {
                [this("this", context.value.clone())].into_iter().chain(data_names(
                    self.engine,
                    checker,
                    scope,
                    0,
                ))
            });
        }
        // The crate finds a block parameter even after `this.` or `../`.
        let mut in_reach = scope.locals().filter(|_| self.is_crate()).chain(locals());
        if let Some(local) = in_reach.find(|local| local.name == name.text) {
            checker.offer_fields(name.span, &context.value);
            checker.found(name, local.clone());
            if local.value().is_none() {
                let message = format!(
                    "a condition gives `{}` no value; only `with` and `each` do",
                    name.text
                );
                let finding = Finding::new(Rule::UnknownVariable, checker.at(name.span), message);
                checker.report(weighed(
                    finding,
                    if self.is_crate() { absence } else { Absence::Fails },
                ));
            }
            return local.value().cloned().unwrap_or_default();
        }
        if let Some(value) = self.lookup(checker, &context.value, name) {
            return value;
        }
        let looks_outwards = self.engine.port == Port::Raymond && !path.is_scoped;
        let mut contexts = Chain::items(Some(scope.contexts));
        if let Some(outer) = contexts.find(|it| {
            !it.is_unclosed && !looks_outwards
                || it.has(&name.text)
                || looks_outwards && it.value.ty.is_unknown()
        }) && (looks_outwards || outer.has(&name.text))
            && path.depth == 0
        {
            return checker.field(&outer.value, name).unwrap_or_default();
        }
        let absence = self.absence_in(&context.value, absence);
        checker.may_compare(scope.local_count());
        checker.missing(&context.value, name, absence, |checker| {
            self.advice_on_start(checker, path, name, scope).or_else(|| {
                let names = locals().map(|local| &*local.name);
                Advice::nearest(&name.text, name.span, names)
            })
        })
    }

    /// The context that the path's `../` lead to, if that is known.
    fn context_of<'s>(
        &self,
        checker: &mut Checker<'_>,
        path: &Path,
        scope: Scope<'s>,
        absence: Absence,
    ) -> Option<&'s Context> {
        let mut chain = scope.contexts;
        for _ in 0..path.depth {
            if !chain.innermost.is_certain {
                return None;
            }
            match (chain.outer, self.engine.dialect) {
                (Some(outer), _) => chain = outer,
                (None, Dialect::Rust) => return Some(scope.this()),
                (None, Dialect::JavaScript) => {
                    let finding = above_the_top(checker, path, scope);
                    checker.report(weighed(finding, absence));
                    return None;
                }
            }
        }
        Some(&chain.innermost)
    }

    pub(super) fn member(
        &self,
        checker: &mut Checker<'_>,
        owner: &Operand,
        name: &Name,
        absence: Absence,
    ) -> Operand {
        self.lookup(checker, owner, name).unwrap_or_else(|| {
            checker.missing(owner, name, absence, |_| {
                let is_countable = owner.ty.list_item().is_some() || owner.ty.is_scalar();
                let advice = match (&*name.text, self.engine.dialect) {
                    ("length", Dialect::Rust) => {
                        "this engine counts with the helper `len`".to_owned()
                    }
                    ("length", _) if is_countable => {
                        "only the runtime for JavaScript has it; a list is false when it is empty"
                            .to_owned()
                    }
                    ("len" | "size" | "count", Dialect::JavaScript)
                        if is_countable && self.engine.port == Port::None =>
                    {
                        return Some(Advice::respell("to count", name.span, "length"));
                    }
                    (helper, _) if self.engine.helper(helper).is_some() => {
                        format!("`{helper}` is a helper, which goes before its argument")
                    }
                    _ => return None,
                };
                Some(Advice::new(advice))
            })
        })
    }

    /// A field, or what the engine adds to lists and strings.
    fn lookup(&self, checker: &mut Checker<'_>, owner: &Operand, name: &Name) -> Option<Operand> {
        let is_js = !self.is_crate() && self.engine.port == Port::None;
        let is_list = owner.ty.list_item().is_some();
        let mut kinds = owner.ty.alternatives().iter();
        let is_text = is_js && kinds.any(|ty| matches!(ty.kind, Kind::String | Kind::Enum(_)));
        let is_index = !name.text.is_empty() && name.text.bytes().all(|byte| byte.is_ascii_digit());
        if is_js && (is_list || is_text || owner.ty.is_unknown() && &*name.text == "length") {
            let value = if owner.ty.is_unknown() { Type::UNKNOWN } else { Type::INTEGER };
            let length = || {
                let doc = "The number of items of a list, or of characters of a string.";
                Symbol::new("length", Meaning::Field(value.clone().into())).doc(doc)
            };
            checker.offer(name.span, |_| [length()]);
            if &*name.text == "length" {
                if owner.ty.is_unknown() {
                    checker.iterate(owner);
                }
                checker.found(name, length());
                return Some(value.into());
            }
        }
        match is_index {
            true if is_list || owner.ty.is_unknown() => Some(checker.iterate(owner)),
            true if is_text => Some(Type::STRING.into()),
            _ => checker.field(owner, name),
        }
    }

    /// The crate fails on a name in a list, even in a condition.
    fn absence_in(&self, owner: &Operand, absence: Absence) -> Absence {
        let is_list = matches!(owner.ty.kind, Kind::List(_));
        if self.is_crate() && is_list { Absence::Fails } else { absence }
    }

    /// Looks for the name in the places where Handlebars does not.
    fn advice_on_start(
        &self,
        checker: &Checker<'_>,
        path: &Path,
        name: &Name,
        scope: Scope<'_>,
    ) -> Option<Advice> {
        let span = path.span.to(name.span);
        let written = checker.text(name.span);
        let mut contexts = Chain::items(Some(scope.contexts)).enumerate();
        if let Some((depth, _)) = contexts.find(|(_, context)| context.has(&name.text)) {
            let reason = match depth {
                0 => "it exists in the current scope".to_owned(),
                1 => "it exists one scope up".to_owned(),
                _ => format!("it exists {depth} scopes up"),
            };
            return Some(Advice::respell(
                &reason,
                span,
                &format!("{}{written}", "../".repeat(depth)),
            ));
        }
        if Context::new(checker.root()).has(&name.text) {
            return Some(Advice::respell(
                "it exists at the root",
                span,
                &format!("@root.{written}"),
            ));
        }
        if path.is_scoped || path.segments.len() > 1 {
            return None;
        }
        if checker.partials().iter().any(|partial| partial.name == name.text) {
            let fix = Fix::new("Call the partial", Span::empty(span.start), "> ");
            let text = format!("it is a partial: write `{{{{> {written}}}}}`");
            let is_alone_in_tag = checker.source().text()[..span.start].ends_with("{{");
            return Some(if is_alone_in_tag {
                Advice::new(text).with_fix(fix)
            } else {
                Advice::new(text)
            });
        }
        let data = format!("@{written}");
        if data_names(self.engine, checker, scope, 0).iter().any(|symbol| *symbol.name == data) {
            return Some(Advice::respell("the engine's own names start with `@`", span, &data));
        }
        matches!(written, "end" | "endif" | "endfor" | "endeach")
            .then(|| Advice::new("a block ends with its own name, as in `{{/if}}`"))
    }

    /// The value of `@name`.
    fn data(
        &self,
        checker: &mut Checker<'_>,
        path: &Path,
        scope: Scope<'_>,
        absence: Absence,
    ) -> Operand {
        let Some(first) = path.segments.first() else { return Operand::default() };
        let span = path.span.to(first.span);
        let name = format!("@{}{}", "../".repeat(path.depth), first.text);
        let known = data_names(self.engine, checker, scope, path.depth);
        checker.offer(span, |_| known.clone());
        if let Some(symbol) = known.iter().find(|symbol| *symbol.name == name) {
            checker.found(&Name { text: name.into(), span }, symbol.clone());
            return symbol.value().cloned().unwrap_or_default();
        }
        if !scope.has_unknown_data && self.engine.data.is_none() && &*first.text != "partial-block"
        {
            let is_in_loop = Chain::items(scope.frames).nth(path.depth).is_some();
            let unknown = |message| Finding::new(Rule::UnknownVariable, checker.at(span), message);
            let finding = match &*first.text {
                "key" if is_in_loop => {
                    let index = name.replace("key", "index");
                    unknown(format!("this engine has `{name}` only in a loop over an object"))
                        .advised(Advice::respell("for the position", span, &index))
                }
                "index" | "key" | "first" | "last" if path.depth == 0 => {
                    unknown(format!("`{name}` exists only inside `each`"))
                }
                "index" | "key" | "first" | "last" => {
                    unknown(format!("`{name}` exists only in a nested `each`"))
                }
                _ => {
                    let names = known.iter().map(|symbol| &*symbol.name);
                    unknown(format!("there is no `{name}`"))
                        .advised(Advice::one_of(&name, span, names))
                }
            };
            checker.report_unless_provided(weighed(finding, absence));
        }
        Operand::default()
    }
}

/// A missing name is an error where the engine fails on it.
fn weighed(finding: Finding, absence: Absence) -> Finding {
    if absence == Absence::Fails { finding.with_severity(Severity::Error) } else { finding }
}

fn this(name: &str, value: Operand) -> Symbol {
    Symbol::new(name, Meaning::Local(value)).doc("The context itself.")
}

/// The `@` names that are in reach after `depth` times `../`.
fn data_names(
    engine: &Engine<'_>,
    checker: &Checker<'_>,
    scope: Scope<'_>,
    depth: usize,
) -> Vec<Symbol> {
    let symbol = |name: &str, value: Operand, doc: &str| {
        let name = format!("@{}{name}", "../".repeat(depth));
        Symbol::new(name, Meaning::Local(value)).doc(EcoString::from(doc))
    };
    let mut names = vec![symbol("root", checker.root(), "The whole context, from any scope.")];
    for field in engine.data.iter().flat_map(|data| &data.names) {
        let doc = field.doc.as_deref().unwrap_or_default();
        names.push(symbol(&field.name, field.ty.get().clone().into(), doc));
    }
    if let Some(frame) = Chain::items(scope.frames).nth(depth) {
        names.push(symbol("index", Type::INTEGER.into(), "The position of the item, from 0."));
        let key_doc = "The key of the value, in a loop over an object.";
        names.extend(frame.key.clone().map(|key| symbol("key", key, key_doc)));
        names.extend([
            symbol("first", Type::BOOLEAN.into(), "Whether this is the first item."),
            symbol("last", Type::BOOLEAN.into(), "Whether this is the last item."),
        ]);
    }
    names
}

fn above_the_top(checker: &Checker<'_>, path: &Path, scope: Scope<'_>) -> Finding {
    let message = match checker.is_in_partial() {
        true => "`../` cannot leave a partial, so this is always empty",
        false => "`../` leads above the context, so this is always empty",
    };
    let advice = path.segments.first().and_then(|name| {
        let mut contexts = Chain::items(Some(scope.contexts));
        let (reason, prefix) = match contexts.position(|context| context.has(&name.text)) {
            Some(depth) => ("`if` and `unless` open no scope", "../".repeat(depth)),
            None if Context::new(checker.root()).has(&name.text) => {
                ("it exists at the root", "@root.".to_owned())
            }
            None => return None,
        };
        Some(Advice::respell(reason, path.span.to(name.span), &(prefix + checker.text(name.span))))
    });
    Finding::new(Rule::UnknownVariable, checker.at(path.span), message).advised(advice)
}
