//! What a dot finds in a dialect that does not run on Python.

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;
use base::types::{Function, Kind, Type};
use template::checker::{Checker, Sort};
use template::parse::Name;
use template::symbol::{Meaning, Symbol};

use super::super::dialect::{Dialect, changes_its_owner};
use super::value::{Form, Value, is_number, is_text};
use super::{Resolver, Usage, builtins};
use crate::javascript::methods::{OF_ALL, OF_ARRAYS, OF_NUMBERS, OF_TEXTS};

impl<'r> Resolver<'r> {
    pub(super) fn has_python_methods(&self) -> bool {
        self.engine.is_python() || self.engine.options.python_methods
    }

    /// `owner.name` where values have JavaScript's methods, or none.
    pub(super) fn plain_member(
        &mut self,
        checker: &mut Checker<'_>,
        owner: &Value<'r>,
        name: &Name,
        usage: Usage,
    ) -> Value<'r> {
        let (ty, text) = (owner.ty(), &*name.text);
        let is_data =
            matches!(owner.form, Form::Data | Form::Text(_) | Form::List(_) | Form::Tuple(_));
        if !is_data || ty.as_record().is_some_and(|it| it.fields.contains_key(text)) {
            return self.key(checker, owner, name, usage);
        }
        if self.engine.is_nunjucks() {
            let members = members_in_javascript(ty);
            checker.offer(name.span, |_| members.clone().filter(|_| !ty.is_unknown()).map(symbol));
            let is_meant = text == "length"
                || usage == Usage::Called
                || !ty.is_unknown() && ty.as_record().is_none();
            if is_meant && members.clone().any(|it| it == text) {
                checker.found(name, symbol(text));
                owner.use_whole(checker);
                let is_of_texts =
                    text != "length" && !OF_ARRAYS.split_whitespace().any(|it| it == text);
                checker.prefer(
                    &owner.operand,
                    if text == "toFixed" {
                        Sort::Fraction
                    } else if is_of_texts {
                        Sort::Text
                    } else {
                        Sort::List
                    },
                );
                return if text == "length" { Type::INTEGER.into() } else { Value::default() };
            }
        }
        // An object of the program's own may have any method, but data that is serialized has none.
        let has_no_own_methods = match &ty.kind {
            Kind::Unknown => {
                self.engine.dialect == Dialect::MiniJinja && owner.operand.path.is_some()
            }
            Kind::Record(_) => self.engine.dialect == Dialect::MiniJinja || text == "items",
            _ => builtins::methods(ty).next().is_some(),
        };
        if usage == Usage::Called
            && has_no_own_methods
            && builtins::methods_named(text).next().is_some()
        {
            owner.use_whole(checker);
            let message = format!(
                "`{text}` is a method of Python, which {} lacks",
                self.engine.dialect.name()
            );
            let advice = self
                .filter_for(text)
                .map(|it| Advice::new(format!("it has a filter for that: write `| {it}`")));
            checker.report(
                Finding::new(Rule::UnknownHelper, checker.at(name.span), message).advised(advice),
            );
            return Value::default();
        }
        self.key(checker, owner, name, usage)
    }

    /// Reports a call that the immutable sandbox of transformers refuses.
    pub(super) fn refused_by_sandbox(
        &self,
        checker: &Checker<'_>,
        owner: &Value<'r>,
        name: &Name,
        usage: Usage,
    ) -> Option<Finding> {
        let is_container = builtins::methods(owner.ty()).any(|it| it.contains_key(&*name.text));
        let is_refused = self.engine.dialect == Dialect::Transformers && usage == Usage::Called;
        (is_refused && is_container && changes_its_owner(&name.text) && !checker.is_unreached())
            .then(|| {
                let message = format!(
                    "the sandbox of chat templates refuses `{}`, which changes its owner",
                    name.text
                );
                let advice =
                    Advice::new("keep the value in a `namespace()`, and set a new one there");
                Finding::new(Rule::UnknownHelper, checker.at(name.span), message).advised(advice)
            })
    }
}

fn members_in_javascript(ty: &Type) -> impl Iterator<Item = &'static str> + Clone {
    let may_be = |is: fn(&Type) -> bool| ty.is_unknown() || ty.alternatives().iter().any(is);
    let (is_text, is_list) = (may_be(is_text), may_be(|it| it.list_item().is_some()));
    let lists = [
        (is_text || is_list, "length"),
        (is_text, OF_TEXTS),
        (is_list, OF_ARRAYS),
        (may_be(is_number), OF_NUMBERS),
        (true, OF_ALL),
    ];
    lists.into_iter().filter(|(fits, _)| *fits).flat_map(|(_, names)| names.split_whitespace())
}

fn symbol(name: &str) -> Symbol {
    match name {
        "length" => Symbol::new(name, Meaning::Local(Type::INTEGER.into()))
            .doc("The number of items or characters."),
        _ => Symbol::function(
            &Function::new(name, "A method of JavaScript.").rest("arguments", Type::UNKNOWN),
        ),
    }
}
