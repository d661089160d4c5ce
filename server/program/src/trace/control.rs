//! Runs blocks, branches and loops, and keeps the variables.

use base::limits::MAX_UNROLLED_ITEMS;

use super::heap::{ScopeId, Variables};
use super::journal::Part;
use super::results::Exposure;
use super::thunks::Recipe;
use super::tracer::{Circumstances, Exit, Flow, Tracer};
use super::value::Value;
use crate::code::{Expr, Language, Place};

type Arm<'r, 't, 'a> = &'r dyn Fn(&mut Tracer<'t, 'a>) -> Flow<'a>;

impl<'t, 'a> Tracer<'t, 'a> {
    pub(super) fn variable(&mut self, name: &'a str, at: Place<'a>) -> Value<'a> {
        let own = self.frame().scope;
        let is_lead = self.leads.names.contains(name);
        let found =
            self.scope_with(name).map(|scope| (scope, self.heap[scope].variables[name].clone()));
        match found {
            Some((scope, value)) if scope == own || self.heap[scope].outer.is_some() => {
                if is_lead && self.heap[scope].outer.is_none() {
                    self.force(&value);
                }
                // Other closures may have captured it too.
                if scope != own {
                    self.expose(&value, Exposure::Shared);
                }
                value
            }
            found => {
                let is_needed = is_lead
                    || found.is_some_and(|(_, it)| {
                        self.is_live(&it) || self.is_module_a_lead(at.code, &it)
                    })
                    || self.is_from_a_library(at.code, name);
                let value = self.compute(at, Recipe::Global(name), is_needed);
                if is_lead {
                    self.note_read_of_lead(&value);
                }
                self.note_values_at_hand(&value, true);
                value
            }
        }
    }

    pub(super) fn set_variable(&mut self, name: &'a str, value: Value<'a>, declares: bool) {
        let (own, code) = (self.frame().scope, self.code());
        if self.is_live(&value) {
            self.make_hot(code, name);
        }
        let scope = match self.scope_with(name) {
            _ if declares => own,
            Some(scope) => scope,
            None => self.scope_of_global(code, name),
        };
        if scope != own {
            return self.set_from_outside(scope, name, value);
        }
        let earlier = self.heap[scope].variables.insert(name, value);
        let hidden = earlier.filter(|_| declares && code.language != Language::Python);
        self.frame().hidden.extend(hidden.map(|earlier| (name, earlier)));
    }

    /// The variable keeps its earlier value too, since other code may have run since, or may not run this.
    pub(super) fn set_from_outside(&mut self, scope: ScopeId, name: &'a str, value: Value<'a>) {
        self.note_change(Part::variable(scope, name));
        self.expose(&value, Exposure::Shared);
        let earlier = self.heap[scope].variables.remove(name);
        if let Some(earlier) = earlier.as_ref().filter(|_| self.heap[scope].outer.is_none()) {
            self.note_replacement(earlier, &value);
        }
        let value = earlier.map_or(value.clone(), |earlier| earlier.or(value));
        self.heap[scope].variables.insert(name, value);
    }

    fn scopes(&self, innermost: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(innermost), |scope| self.heap[*scope].outer)
    }

    pub(super) fn scope_with(&mut self, name: &str) -> Option<ScopeId> {
        let own = self.frame().scope;
        self.scopes(own).find(|scope| self.heap[*scope].variables.contains_key(name))
    }

    /// The variables of the running function, and of those around it, that the code at `place` mentions.
    pub(super) fn variables_mentioned(&mut self, place: Place<'a>) -> Vec<(&'a str, Value<'a>)> {
        let own = self.frame().scope;
        let scopes =
            self.scopes(own).filter(|scope| *scope == own || self.heap[*scope].outer.is_some());
        let variables = scopes.flat_map(|scope| self.heap[scope].variables.iter());
        variables
            .filter(|(name, _)| place.mentions(name))
            .map(|(name, value)| (*name, value.clone()))
            .collect()
    }

    pub(super) fn block(&mut self, parts: &'a [Expr]) -> Flow<'a> {
        let outer = self.frame().hidden.len();
        let result = parts.iter().try_fold(Value::Null, |_, part| self.evaluate(part));
        let (scope, hidden) = (self.frame().scope, self.frame().hidden.split_off(outer));
        // A module's globals outlive its body.
        let is_inner =
            self.heap[scope].outer.is_some() || !std::ptr::eq(parts, self.code().statements());
        if is_inner && !hidden.is_empty() {
            self.heap[scope].variables.extend(hidden.into_iter().rev());
        }
        result
    }

    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &'a [Expr; 3]) -> Flow<'a> {
        let known = self.optional_files.len();
        let condition = self.evaluate(condition)?;
        // A program that fails for want of a file needs it after all.
        if then.ends_in_raise() || otherwise.ends_in_raise() {
            self.optional_files.truncate(known);
        }
        match self.truth(&condition) {
            Some(truth) => self.evaluate(if truth { then } else { otherwise }),
            None => {
                self.branch(vec![&|this| this.evaluate(then), &|this| this.evaluate(otherwise)])
            }
        }
    }

    /// Runs each arm from the same variables, and merges what those leave that go on.
    pub(super) fn branch(&mut self, arms: Vec<Arm<'_, 't, 'a>>) -> Flow<'a> {
        let scope = self.frame().scope;
        let before = self.heap[scope].variables.clone();
        self.spend(before.len() / 8)?;
        let (mut values, mut merged, mut exit) = (Vec::new(), None::<Variables<'a>>, Exit::Raise);
        for arm in arms {
            let result = self
                .under(Circumstances { is_in_branch: true, ..self.now.clone() }, |this| {
                    this.perhaps(arm)
                });
            let after = std::mem::replace(&mut self.heap[scope].variables, before.clone());
            match result {
                Ok(value) => {
                    values.push(value);
                    merged = merged.into_iter().chain([after]).reduce(Variables::merged);
                }
                Err(Exit::Exhausted) => return result,
                Err(other) => {
                    self.frame().skipped.extend((other == Exit::Skip).then_some(after));
                    exit = exit.max(other);
                }
            }
        }
        self.heap[scope].variables = merged.ok_or(exit)?;
        Ok(Value::any_of(values))
    }

    pub(super) fn attempt(&mut self, body: &'a Expr, handlers: &'a [Expr]) -> Flow<'a> {
        let is_forgiving = self.now.is_forgiving || !handlers.iter().all(Expr::ends_in_raise);
        let scope = self.frame().scope;
        let before = self.heap[scope].variables.clone();
        let result = self
            .under(Circumstances { is_forgiving, ..self.now.clone() }, |this| this.evaluate(body));
        let after = self.heap[scope].variables.clone();
        self.heap[scope].variables = before.merged(after.clone());
        let succeeds = |this: &mut Self| {
            this.heap[scope].variables = after.clone();
            result.clone()
        };
        let handlers =
            Vec::from_iter(handlers.iter().map(|it| move |this: &mut Self| this.evaluate(it)));
        self.branch(
            [&succeeds as Arm<'_, 't, 'a>]
                .into_iter()
                .chain(handlers.iter().map(|it| it as Arm<'_, 't, 'a>))
                .collect(),
        )
    }

    pub(super) fn repeat(
        &mut self,
        [target, items, body]: &'a [Expr; 3],
        at: Place<'a>,
    ) -> Flow<'a> {
        let items = self.evaluate(items)?;
        // A list is worth working out for a loop that touches an engine. In a call that was asked for, so is one that comes cheap.
        let is_hot = self.is_hot(at);
        let is_wanted = is_hot || self.now.is_asked_for() && self.is_within_reach(&items);
        let is_at_hand =
            matches!(self.peek(&items), Value::List(list) if self.heap[list].effects.is_empty());
        let (turns, is_vague) = match is_wanted || is_at_hand {
            // It may register or fill in each entry of a table that other code extends.
            true if is_hot => self.resolving(|this| this.turns(&items)),
            true => self.turns(&items),
            false => (vec![self.compute(at, Recipe::Item(items), false)], true),
        };
        let too_many = turns.len() > MAX_UNROLLED_ITEMS >> (2 * self.now.loops.min(4));
        let (mut turns, mut is_vague) =
            if too_many { (vec![Value::any_of(turns)], true) } else { (turns, is_vague) };
        if is_vague {
            self.forget_what_changes(at);
            // What one turn adds to a map is there for the render call of the next.
            if let (Some(first), true) =
                (turns.first(), is_hot && self.now.loops < 2 && !self.now.is_muted)
            {
                let muted = Circumstances { is_muted: true, ..self.now.clone() };
                self.under(muted, |this| this.turn(target, first.clone(), body, true)).0?;
            }
        }
        let (mut values, first_event) = (Vec::new(), self.events.len());
        for item in turns.drain(..) {
            let (value, has_skipped) = self.turn(target, item, body, is_vague);
            values.extend(Some(value?).filter(|it| !it.alternatives().is_empty()));
            // After a `break`, the later turns may not happen.
            is_vague |= has_skipped;
        }
        self.make_choices_of_a_loop_unsure(first_event);
        Ok(self.new_list(values, is_vague))
    }

    /// The body's value, and whether the body may have been left early.
    fn turn(
        &mut self,
        target: &'a Expr,
        item: Value<'a>,
        body: &'a Expr,
        is_optional: bool,
    ) -> (Flow<'a>, bool) {
        let outer = std::mem::take(&mut self.frame().skipped);
        let run = |this: &mut Self| {
            this.assign(target, item.clone(), true)?;
            this.under(
                Circumstances {
                    loops: this.now.loops.saturating_add(1),
                    is_in_branch: false,
                    ..this.now.clone()
                },
                |this| this.evaluate(body),
            )
        };
        let result =
            if is_optional { self.branch(vec![&run, &|_| Ok(Value::never())]) } else { run(self) };
        let (scope, mut skipped) =
            (self.frame().scope, std::mem::replace(&mut self.frame().skipped, outer));
        let has_skipped = !skipped.is_empty() || matches!(result, Err(Exit::Skip));
        if result.is_ok() || skipped.is_empty() {
            skipped.push(std::mem::take(&mut self.heap[scope].variables));
        }
        self.heap[scope].variables =
            skipped.into_iter().reduce(Variables::merged).unwrap_or_default();
        match result {
            Err(Exit::Skip | Exit::Return | Exit::Raise) if has_skipped => {
                (Ok(Value::never()), true)
            }
            result => (result, has_skipped),
        }
    }

    /// A flag or a counter that a loop assigns may have any value when a turn starts.
    fn forget_what_changes(&mut self, place: Place<'a>) {
        let scope = self.frame().scope;
        let changing = self.heap[scope].variables.iter().filter(|(name, value)| {
            place.assigns_variable(name)
                && self.peek(value).alternatives().iter().any(Value::is_scalar)
        });
        let changed =
            Vec::from_iter(changing.map(|(name, value)| (*name, value.clone().or(Value::UNKNOWN))));
        changed
            .into_iter()
            .for_each(|(name, value)| _ = self.heap[scope].variables.insert(name, value));
    }
}
