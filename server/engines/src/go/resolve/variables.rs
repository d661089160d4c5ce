//! The variables that are in scope.

use std::collections::HashMap;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Location;
use ecow::EcoString;
use template::checker::Checker;
use template::parse::Name;
use template::symbol::{Meaning, Symbol};

use super::super::ast::Pipeline;
use super::Resolver;
use super::value::Value;

pub(super) struct Variables {
    /// The innermost is last.
    by_name: HashMap<EcoString, Vec<Variable>>,
    order: Vec<EcoString>,
}

struct Variable {
    value: Value,
    declared_at: Option<Location>,
    /// The number of enclosing loops that assign to it. An earlier round may have left anything in it.
    loops: usize,
}

impl Variables {
    pub(super) fn new(argument: &Value) -> Variables {
        let mut variables = Variables { by_name: HashMap::new(), order: Vec::new() };
        variables.push("$".into(), argument.clone(), None);
        variables
    }

    fn push(&mut self, name: EcoString, value: Value, declared_at: Option<Location>) {
        self.order.push(name.clone());
        self.by_name.entry(name).or_default().push(Variable { value, declared_at, loops: 0 });
    }

    fn get(&mut self, name: &str) -> Option<&mut Variable> {
        self.by_name.get_mut(name)?.last_mut()
    }

    pub(super) fn set(&mut self, name: &str, value: &Value) {
        if let Some(variable) = self.get(name) {
            variable.value = value.clone();
        }
    }

    pub(super) fn mark(&self) -> usize {
        self.order.len()
    }

    /// Ends the variables that were declared since `mark`.
    pub(super) fn release(&mut self, mark: usize) {
        for name in self.order.drain(mark..) {
            self.by_name.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub(super) fn enter_loop(&mut self, assigned: &[&str]) {
        assigned.iter().for_each(|name| self.get(name).into_iter().for_each(|it| it.loops += 1));
    }

    pub(super) fn leave_loop(&mut self, assigned: &[&str]) {
        assigned.iter().for_each(|name| self.get(name).into_iter().for_each(|it| it.loops -= 1));
    }

    /// The innermost first.
    pub(super) fn symbols(&self) -> Vec<Symbol> {
        self.order.iter().rev().filter_map(|name| self.symbol(name)).collect()
    }

    /// The innermost few and then `$`, so that advice costs the same however many there are.
    pub(super) fn nearest(&self) -> Vec<Symbol> {
        let names = self.order[1..].iter().rev().take(16).chain(&self.order[..1]);
        names.filter_map(|name| self.symbol(name)).collect()
    }

    fn symbol(&self, name: &EcoString) -> Option<Symbol> {
        Some(self.by_name.get(name)?.last()?.symbol(name))
    }
}

impl Variable {
    fn symbol(&self, name: &EcoString) -> Symbol {
        let symbol = Symbol::new(name.clone(), Meaning::Local(self.value.operand.clone()));
        match &self.declared_at {
            Some(at) => Symbol { declared_at: Some(at.clone()), ..symbol },
            None => symbol.doc("What the template was called with, from any scope."),
        }
    }
}

impl Resolver<'_> {
    pub(super) fn variable(&mut self, checker: &mut Checker<'_>, name: &Name) -> Value {
        checker.offer(name.span, |_| self.variables.symbols());
        let Some(variable) = self.variables.get(&name.text) else {
            self.report_undeclared(checker, name, None);
            return Value::default();
        };
        checker.found(name, variable.symbol(&name.text));
        if variable.loops == 0 {
            return variable.value.clone();
        }
        checker.use_whole(&variable.value.operand);
        Value::default()
    }

    /// Gives `value` to one of the variables of `pipeline`.
    pub(super) fn bind(
        &mut self,
        checker: &mut Checker<'_>,
        pipeline: &Pipeline,
        name: &Name,
        value: Value,
    ) {
        if pipeline.is_assignment {
            checker.offer(name.span, |_| self.variables.symbols());
            if let Some(variable) = self.variables.get(&name.text) {
                // The variable has no one path any more, so its fields cannot be followed.
                checker.use_whole(&variable.value.operand);
                checker.use_whole(&value.operand);
                variable.value = variable.value.reassigned(&value, checker.innermost_guards());
                checker.refer(name.span, || variable.symbol(&name.text));
                return;
            }
            self.report_undeclared(checker, name, Advice::new("declare it with `:=`").into());
        }
        let at = checker.at(name.span);
        checker.refer(name.span, || Symbol::local(name, at.clone(), value.operand.clone()));
        self.variables.push(name.text.clone(), value, Some(at));
    }

    /// Go's parser misses some of these, such as a variable of a block's body in its `else` branch.
    fn report_undeclared(&self, checker: &mut Checker<'_>, name: &Name, advice: Option<Advice>) {
        if self.template.errors.is_empty() {
            let message = format!("the variable `{}` is not declared here", name.text);
            let finding = Finding::new(Rule::UnknownVariable, checker.at(name.span), message);
            checker.report(finding.with_severity(Severity::Error).advised(advice));
        }
    }
}
