//! Tells a helper from a variable, and checks its arguments.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Edit;
use base::types::{Kind, Type};
use template::checker::{Absence, Checker};
use template::operand::Operand;
use template::options::HelperKind;
use template::parse::Name;
use template::rules::{arguments, unknown_name};
use template::symbol::{Meaning, Symbol};

use super::super::Port;
use super::super::ast::{Call, Expression, Literal, Path};
use super::builtins::{Known, Role};
use super::scope::Scope;
use super::{Resolver, comparisons, hosted};

/// What the first word of a tag or of parentheses turns out to be.
pub(super) enum Head<'e> {
    Helper(Known<'e>),
    Value(Operand),
    /// It has been reported.
    Unknown,
    /// It has been reported, and its arguments with it.
    Misused,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Tag,
    Block,
    Parentheses,
}

impl<'e> Resolver<'e> {
    /// The value that a tag prints, unless that is up to a helper.
    pub(super) fn inline_call(
        &self,
        checker: &mut Checker<'_>,
        call: &Call,
        scope: Scope<'_>,
    ) -> Option<Operand> {
        offer_block_tags(checker, call, scope);
        match self.head(checker, call, scope, Position::Tag) {
            Head::Value(value) => Some(value),
            head => Some(self.result(checker, &head, call, scope)).filter(|it| it.path.is_some()),
        }
    }

    pub(super) fn expression(
        &self,
        checker: &mut Checker<'_>,
        expression: &Expression,
        scope: Scope<'_>,
        absence: Absence,
    ) -> Operand {
        match expression {
            Expression::Path(path) => self.path(checker, path, scope, absence),
            Expression::Literal(Literal::String(text), _) => Type::one_of([&**text]).into(),
            Expression::Literal(Literal::Number(_), _) => Type::NUMBER.into(),
            Expression::Literal(Literal::Boolean(_), _) => Type::BOOLEAN.into(),
            Expression::Literal(..) => Operand::default(),
            Expression::Call(call) => {
                let head = self.head(checker, call, scope, Position::Parentheses);
                self.result(checker, &head, call, scope)
            }
        }
    }

    pub(super) fn head(
        &self,
        checker: &mut Checker<'_>,
        call: &Call,
        scope: Scope<'_>,
        position: Position,
    ) -> Head<'e> {
        let literal_path;
        let path = match &call.head {
            Expression::Path(path) => path,
            Expression::Call(_) => {
                return Head::Value(self.expression(checker, &call.head, scope, self.absence()));
            }
            Expression::Literal(..) if self.is_crate() => {
                return Head::Unknown;
            }
            Expression::Literal(literal, span) => {
                let text = match literal {
                    Literal::String(text) => text.clone(),
                    _ => checker.text(*span).into(),
                };
                literal_path = Path::of_one(Name { text, span: *span });
                &literal_path
            }
        };
        let simple = match path.segments.as_slice() {
            [name] if !path.is_scoped && !path.is_data => Some(name),
            _ => None,
        };
        if let Some(name) = simple {
            checker.offer(name.span, |checker| {
                let fits = |it: &Known<'_>| match it.role {
                    Role::Declared(kind) => {
                        kind != HelperKind::Value || position != Position::Block
                    }
                    _ => it.signature.is_block == (position == Position::Block),
                };
                self.engine
                    .all_helpers()
                    .chain(Self::all_registered(checker))
                    .filter(fits)
                    .map(|it| Symbol::function(&it.signature))
                    .collect::<Vec<_>>()
            });
        }

        let is_bare = call.arguments.is_empty() && call.hash.is_empty();
        // In the crate, a block parameter hides no helper.
        let is_local = !self.is_crate()
            && simple.is_some_and(|name| scope.locals().any(|it| it.name == name.text));
        let allows_value = match position {
            Position::Tag => true,
            Position::Block => !self.is_crate(),
            Position::Parentheses => false,
        };
        let helper = simple.filter(|_| !is_local).and_then(|name| {
            let needs_helper = !is_bare || position == Position::Parentheses;
            let known = self.engine.helper(&name.text).map(|helper| (helper, None));
            known.or_else(|| Self::registered(checker, name, needs_helper, scope)).or_else(|| {
                let is_called = !(is_bare && allows_value || checker.is_probed(name.span));
                (is_called && self.engine.declared.is_open)
                    .then(|| (Known::declared(&name.text, HelperKind::Unknown), None))
            })
        });
        if let Some((helper, declared_at)) = helper {
            checker
                .refer(path.span, || Symbol { declared_at, ..Symbol::function(&helper.signature) });
            checker.refer_arguments(path.span, call.arguments.iter().map(Expression::span));
            if let Some(of_host) = helper.hosted {
                hosted::offer_choices(checker, of_host, call);
                let finding = hosted::review(checker, of_host, call, scope);
                checker.quietly(finding.is_some(), |checker| hosted::keys(checker, of_host, call));
                if finding.is_some() {
                    checker.report(finding);
                    return Head::Misused;
                }
            }
            let misuse = self.misuse(checker, &helper, call, scope, position);
            checker.report(misuse);
            return Head::Helper(helper);
        }
        if is_local || is_bare && allows_value {
            let absence = match self.absence() {
                Absence::Passes if position == Position::Block => Absence::IsTested,
                absence => absence,
            };
            return Head::Value(self.path(checker, path, scope, absence));
        }
        // In a tag that is typed into a sentence, the words after the cursor look like arguments.
        if position == Position::Tag
            && checker.is_probed(path.span)
            && (call.is_damaged || simple.is_none())
        {
            self.path(checker, path, scope, Absence::Passes);
        }
        let finding = self.unknown_helper(checker, path, call, scope);
        let goes_on = self.engine.port == Port::Raymond;
        checker.report(if goes_on { finding.with_severity(Severity::Warning) } else { finding });
        Head::Unknown
    }

    /// Resolves the arguments of a call, and holds them against its signature.
    pub(super) fn arguments(
        &self,
        checker: &mut Checker<'_>,
        head: &Head<'_>,
        call: &Call,
        scope: Scope<'_>,
        has_else: bool,
    ) -> Vec<Operand> {
        let helper = match head {
            Head::Helper(helper) => Some(helper),
            Head::Misused => {
                return checker.quietly(true, |checker| {
                    self.arguments(checker, &Head::Unknown, call, scope, has_else)
                });
            }
            _ => None,
        };
        let role = helper.map(|helper| helper.role);
        let absence = self.absence_for(role, has_else);
        let takes_whole = matches!(role, None | Some(Role::Host | Role::Declared(_)));
        let mut values = Vec::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            let value = self.expression(checker, argument, scope, absence);
            if takes_whole {
                checker.use_whole(&value);
            }
            if let Some(Known { signature, .. }) = helper
                && let Some(parameter) = signature.parameter_for(index)
                && !can_serve_as(&value.ty, &parameter.ty)
            {
                let finding =
                    arguments::mismatch(checker.at(argument.span()), signature, parameter, &value);
                checker.report(finding.with_severity(Severity::Warning));
            }
            values.push(value);
        }
        if helper.is_some_and(Known::tests_equality) {
            comparisons::check(checker, call, &values);
        }
        for (_, argument) in &call.hash {
            let value = self.expression(checker, argument, scope, Absence::Passes);
            checker.use_whole(&value);
        }
        values
    }

    /// What a helper does about an argument that is not there.
    fn absence_for(&self, role: Option<Role>, has_else: bool) -> Absence {
        let is_strict = self.is_crate() && self.engine.strict;
        match role {
            Some(Role::Each | Role::With) if is_strict && !has_else => Absence::Fails,
            Some(Role::Not | Role::Equality | Role::Plain | Role::Lookup) if is_strict => {
                Absence::Fails
            }
            Some(Role::If | Role::Unless | Role::Each | Role::With | Role::Logic | Role::Not) => {
                Absence::IsTested
            }
            Some(Role::Declared(HelperKind::If | HelperKind::Each | HelperKind::With)) => {
                Absence::IsTested
            }
            _ => Absence::Passes,
        }
    }

    fn result(
        &self,
        checker: &mut Checker<'_>,
        head: &Head<'_>,
        call: &Call,
        scope: Scope<'_>,
    ) -> Operand {
        let values = self.arguments(checker, head, call, scope, false);
        match (head, values.as_slice(), call.arguments.as_slice()) {
            (Head::Value(value), ..) => value.clone(),
            (Head::Helper(Known { role: Role::Lookup, .. }), [owner, _], [_, key]) => match key {
                Expression::Literal(Literal::String(text), span) => {
                    let inside = checker.inside_quotes(*span);
                    let name = Name { text: text.clone(), span: inside };
                    self.member(checker, owner, &name, self.absence_for(Some(Role::Lookup), false))
                }
                _ => {
                    checker.use_whole(owner);
                    // Any one of a record's fields may be meant, and any of its types with it.
                    let has_fields = owner.ty.as_record().is_some_and(|it| !it.fields.is_empty());
                    if has_fields { Operand::default() } else { owner.item() }
                }
            },
            (Head::Helper(helper), ..) => helper.signature.returns.clone().into(),
            (Head::Unknown | Head::Misused, ..) => Operand::default(),
        }
    }

    fn misuse(
        &self,
        checker: &Checker<'_>,
        helper: &Known<'_>,
        call: &Call,
        scope: Scope<'_>,
        position: Position,
    ) -> Option<Finding> {
        let Known { role, signature, hosted } = helper;
        let (name, at) = (&signature.name, checker.at(call.head.span()));
        let (given, is_rust) = (call.arguments.len(), self.is_crate());
        let is_short = given < signature.required_count();
        // Handlebars.js hands any call to a helper, which may or may not refuse it.
        let fails = hosted.is_none_or(|helper| helper.is_strict) && (is_short || !is_rust);
        let severity = |fails| if fails { Severity::Error } else { Severity::Warning };

        if given == 0
            && call.hash.is_empty()
            && !matches!(role, Role::Declared(_))
            && scope.this().has(name)
        {
            let message = format!("`{name}` calls the helper of that name");
            let advice = Advice::respell("to read the field", at.span, &format!("this.{name}"));
            let finding = Finding::new(Rule::WrongArguments, at, message).advised(advice);
            return Some(finding.with_severity(severity(fails && is_short)));
        }
        let finding = if signature.is_block && position != Position::Block {
            let message =
                format!("`{name}` needs a block: write `{{{{#{name} …}}}}…{{{{/{name}}}}}`");
            Finding::new(Rule::WrongArguments, at, message)
        } else {
            let is_comparison = matches!(role, Role::If | Role::Unless) && given > 1;
            let advice = is_comparison
                .then(|| Advice::new("to compare or combine values, call a helper in parentheses"));
            arguments::count(at, signature, given)?.advised(advice)
        };
        Some(finding.with_severity(severity(fails)))
    }

    fn unknown_helper(
        &self,
        checker: &Checker<'_>,
        path: &Path,
        call: &Call,
        scope: Scope<'_>,
    ) -> Finding {
        let name = &*path.original;
        // The engine reads `issue.` as a call of `issue` with the argument `.`.
        if let [Expression::Path(dot)] = call.arguments.as_slice()
            && dot.span.start == path.span.end
        {
            let message = format!("a name must follow the dot after `{name}`");
            return Finding::new(Rule::UnknownVariable, checker.at(call.span), message)
                .with_severity(Severity::Error);
        }
        let known: Vec<Known<'_>> =
            self.engine.all_helpers().chain(Self::all_registered(checker)).collect();
        let is_field = path.segments.first().is_some_and(|first| scope.this().has(&first.text));
        let advice = match name {
            "elseif" | "elif" | "elsif" => {
                let mut blocks = scope.template.outline.blocks.iter();
                let around = blocks.rfind(|it| {
                    it.close.is_some_and(|close| it.open.to(close).covers(path.span))
                });
                let is_in_if = around.is_some_and(|block| checker.text(block.name) == "if");
                Advice::respell("it is two words", path.span, "else if").certain().doubted_if(!is_in_if)
            }
            "for" | "range" | "foreach" => Advice::new("a loop is `{{#each items}}…{{/each}}`"),
            _ if is_field && call.arguments.is_empty() => {
                Advice::new("it is a field, which takes no call or block of its own")
            }
            _ => Advice::nearest(name, path.span, known.iter().map(|it| &*it.signature.name))
                .map(|it| it.doubted_if(checker.expected.host.is_none()))
                .unwrap_or_else(|| match checker.expected.host {
                    Some(_) if checker.environment.registry().is_some() => {
                        Advice::new("register it with `defineHelper`, or list it under `helpers` in prompt-lsp.toml")
                    }
                    Some(host) => {
                        Advice::new(format!("the host `{host}` does not register it"))
                    }
                    None => unknown_name::declare_it(),
                }),
        };
        let mut finding =
            unknown_name::function(checker.at(path.span), "helper", name, Some(advice));
        // The closing tag has the name too, so half a fix would break the block.
        let blocks = &scope.template.outline.blocks;
        if let Ok(index) = blocks.binary_search_by_key(&path.span, |block| block.name) {
            let close = blocks[index].close;
            let start = close.and_then(|close| Some(close.start + checker.text(close).find(name)?));
            finding.fixes.retain_mut(|fix| {
                let text = fix.edits[0].text.clone();
                let Some(start) = start.filter(|_| !text.contains(' ')) else { return false };
                fix.edits.push(Edit { span: (start..start + name.len()).into(), text });
                true
            });
        }
        // With no argument Handlebars.js takes it for a missing value.
        let is_silent = !self.is_crate()
            && call.arguments.is_empty()
            && !is_field
            && !self.engine.strict
            && !self.engine.knows_all_helpers;
        if is_silent { finding.with_severity(Severity::Warning) } else { finding }
    }
}

/// JavaScript converts freely, so only a value that can never make sense is refused.
fn can_serve_as(given: &Type, expected: &Type) -> bool {
    given.alternatives().iter().any(|given| match (&expected.kind, &given.kind) {
        (_, Kind::Unknown | Kind::Null) => true,
        (Kind::Integer | Kind::Number, Kind::Enum(values)) => values.iter().any(|value| {
            value.is_number()
                || value.as_str().is_some_and(|text| text.trim().parse::<f64>().is_ok())
        }),
        (Kind::Integer | Kind::Number, kind) => matches!(kind, Kind::Integer | Kind::Number),
        (Kind::String, _) => given.is_scalar(),
        _ => true,
    })
}

/// At the start of a tag inside a block, the tags that go on with that block or end it.
fn offer_block_tags(checker: &mut Checker<'_>, call: &Call, scope: Scope<'_>) {
    let span = call.head.span();
    if !matches!(&call.head, Expression::Path(path) if path.segments.len() == 1 && !path.is_scoped && !path.is_data)
    {
        return;
    }
    checker.offer(span, |checker| {
        let mut blocks = scope.template.outline.blocks.iter().rev();
        let around = blocks
            .find(|it| it.open.end <= span.start && it.close.is_none_or(|it| span.end <= it.start));
        let keyword = |text: String, doc: &str| Symbol::new(text, Meaning::Keyword).doc(doc);
        let other = around.map(|_| keyword("else".to_owned(), "Starts the block's other branch."));
        let unclosed = around.filter(|block| block.close.is_none());
        let close =
            unclosed.map(|it| keyword(format!("/{}", checker.text(it.name)), "Closes the block."));
        close.into_iter().chain(other)
    });
}
