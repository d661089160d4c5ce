//! Where the program does one of several things, decides which of the render calls are sure.

use base::limits::MAX_ALIKE_INSTANCES;

use super::events::Target;
use super::tracer::Tracer;
use super::value::{Origin, Value};
use crate::code::{Expr, Kind, Place};

impl<'a> Tracer<'_, 'a> {
    /// Runs `run` for each thing that `value` can be. The program does just one of them, so only what
    /// all of them render is sure.
    pub(super) fn for_alternatives(
        &mut self,
        value: &Value<'a>,
        mut run: impl FnMut(&mut Self, &Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Value::Any(alternatives) = value else { return run(self, value) };
        let mut starts = vec![self.events.len()];
        let results = Vec::from_iter(alternatives.iter().map(|alternative| {
            let result = self.perhaps(|this| run(this, alternative));
            starts.push(self.events.len());
            result
        }));
        self.make_differences_unsure(&starts, value.origin(), value.origin().is_some());
        Value::any_of(results)
    }

    /// Runs a method for each receiver. Each class surely runs it, but not each instance of one class.
    pub(super) fn for_receivers(
        &mut self,
        method: Origin<'a>,
        receivers: &[Option<Value<'a>>],
        mut run: impl FnMut(&mut Self, &Option<Value<'a>>) -> Value<'a>,
    ) -> Value<'a> {
        let is_same_class = |a: &Option<Value<'a>>, b: &Option<Value<'a>>| match (a, b) {
            (Some(Value::Instance(a)), Some(Value::Instance(b))) => a.class == b.class,
            _ => false,
        };
        let mut results = Vec::new();
        for group in receivers.chunk_by(is_same_class) {
            let mut starts = vec![self.events.len()];
            let mut run_for = |this: &mut Self, receiver: &Option<Value<'a>>| {
                results.push(this.perhaps(|this| run(this, receiver)));
                starts.push(this.events.len());
            };
            self.classes.read.clear();
            run_for(self, &group[0]);
            match group[0] {
                // A method that has read no field does the same for all, and passes on values of any type.
                Some(Value::Instance(first))
                    if group.len() > MAX_ALIKE_INSTANCES && !self.has_been_read(first) =>
                {
                    let any = self.generic_instance(first.class);
                    run_for(self, &Some(Value::Instance(any)));
                }
                _ => group[1..].iter().for_each(|receiver| run_for(self, receiver)),
            }
            self.make_differences_unsure(&starts, method, false);
        }
        Value::any_of(results)
    }

    /// Where a loop goes over templates, a condition in it may send each to a call of its own.
    pub(super) fn make_choices_of_a_loop_unsure(&mut self, first_event: usize) {
        let events = &mut self.events[first_event..];
        for index in 0..events.len() {
            let event = &events[index];
            let varies =
                || events.iter().any(|it| it.chain == event.chain && it.target != event.target);
            if event.is_in_branch && event.is_certain && varies() {
                events[index].is_certain = false;
            }
        }
    }

    /// Marks the events from `first` on as unsure, since the program may have done something else.
    pub(super) fn make_unsure_since(&mut self, first: usize, origin: Origin<'a>) {
        self.make_differences_unsure(&[first, self.events.len()], origin, true);
    }

    /// Marks as unsure each event that not all the runs have which have any. `starts` cuts the events into runs.
    fn make_differences_unsure(&mut self, starts: &[usize], origin: Origin<'a>, doubts_all: bool) {
        let entry = self.entries.current;
        let own = |run: &[usize]| {
            Vec::from_iter((run[0]..run[1]).filter(|it| self.events[*it].entry == entry))
        };
        let runs = Vec::from_iter(starts.windows(2).map(own).filter(|it| !it.is_empty()));
        let is_alike = |a: usize, b: usize| {
            self.events[a].chain == self.events[b].chain
                && self.events[a].target == self.events[b].target
        };
        let is_common = |event: &usize| {
            !doubts_all && runs.iter().all(|run| run.iter().any(|other| is_alike(*event, *other)))
        };
        for index in Vec::from_iter(runs.iter().flatten().copied().filter(|it| !is_common(it))) {
            let event = &mut self.events[index];
            event.is_shared = true;
            // A function that loads each of the templates itself really chooses between them.
            if origin.is_none()
                && event.chain.len() == 1
                && event.site().body.covers(event.handle.at)
            {
                continue;
            }
            event.is_certain = false;
            event.origins.extend(origin);
            if event.target != Target::Lost {
                self.follow(origin);
            }
        }
    }
}

/// Whether `call` is reached only after a test of something that `body` has tested, or passed on, before.
///
/// The first use may have chosen the template, so that the call gets only some of those that there are.
pub(super) fn follows_second_test(call: Place<'_>, body: Place<'_>) -> bool {
    let (text, mut used, mut is_found) = (call.code.source.text(), Vec::new(), false);
    call.code.walk_within(body.span, &mut |expr| match &expr.kind {
        _ if expr.span.start >= call.span.start => {}
        Kind::If(parts) => {
            let [condition, arms @ ..] = &**parts;
            let tested = operands(condition, text);
            let is_used = |it: &&str| used.contains(it);
            is_found |= tested.iter().any(is_used) && arms.iter().any(|it| decides(it, call));
            // The arms of one chain of conditions are one test.
            if arms.iter().all(|it| !decides(it, call)) {
                used.extend(tested);
            }
        }
        Kind::Assign(it) if matches!(it.value.kind, Kind::Call(..) | Kind::Index(_)) => {
            used.extend(operands(&it.value, text))
        }
        _ => {}
    });
    is_found
}

/// Whether the arm has the call in it, or leaves before the call.
fn decides(arm: &Expr, call: Place<'_>) -> bool {
    let mut decides = false;
    arm.walk(&mut |it| {
        decides |= it.span == call.span || matches!(it.kind, Kind::Return(_) | Kind::Skip)
    });
    decides
}

/// The variables and fields that `expr` reads, as they are written in `text`.
fn operands<'t>(expr: &Expr, text: &'t str) -> Vec<&'t str> {
    let callee = match &expr.kind {
        Kind::Name(_) | Kind::Member(..) => return vec![&text[expr.span.range()]],
        Kind::Call(callee, _) => Some(&**callee),
        _ => None,
    };
    let mut found = Vec::new();
    expr.each_child(&mut |child| match callee.filter(|it| std::ptr::eq(*it, child)) {
        Some(callee) => callee.each_child(&mut |owner| found.extend(operands(owner, text))),
        None => found.extend(operands(child, text)),
    });
    found
}
