//! Catches up on the bodies of modules when a lead is found after they have run, since none can run twice.

use super::calls::Argument;
use super::heap::ThunkId;
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::Value;

impl<'a> Tracer<'_, 'a> {
    pub(super) fn note_put_off(&mut self, thunk: ThunkId) {
        let is_operation = operands(&self.heap[thunk].recipe).next().is_some();
        self.put_off.extend(is_operation.then_some(thunk));
    }

    /// Runs the operations that would not have been put off with the latest leads.
    ///
    /// Tells whether that is enough. After a live result, the rest of a body would have run otherwise.
    pub(super) fn run_what_was_put_off(&mut self) -> bool {
        let mut concerned = self.put_off.clone();
        concerned.retain(|it| self.leads.has_latest_in(self.heap[*it].at));
        concerned.into_iter().all(|thunk| {
            self.outside_functions(self.heap[thunk].at.code, |this| {
                let value = this.is_due(thunk).then(|| this.unmute(thunk));
                !value.is_some_and(|it| this.is_live(&it))
            })
        })
    }

    fn is_due(&mut self, thunk: ThunkId) -> bool {
        let recipe = self.heap[thunk].recipe.clone();
        if !self.heap[thunk].is_muted() {
            return false;
        }
        for operand in operands(&recipe) {
            if let Value::Thunk(it) = *operand
                && matches!(self.heap[it].recipe, Recipe::Global(_) | Recipe::Member(..))
                && self.leads.has_latest_in(self.heap[it].at)
            {
                self.force(operand);
            }
        }
        match &recipe {
            Recipe::Call(callee, arguments) | Recipe::Struct(callee, _, arguments) => {
                let name = self.as_member(callee).map(|(_, name)| name);
                self.may_lead_to_render(callee, arguments, name)
            }
            _ => operands(&recipe).any(|it| self.is_live(it)),
        }
    }
}

/// A mere name has none.
fn operands<'r, 'a>(recipe: &'r Recipe<'a>) -> impl Iterator<Item = &'r Value<'a>> {
    let (own, arguments): ([Option<&Value<'a>>; 2], &[Argument<'a>]) = match recipe {
        Recipe::Call(callee, arguments) | Recipe::Struct(callee, _, arguments) => {
            ([Some(callee), None], arguments)
        }
        Recipe::Index(left, right) | Recipe::Binary(_, left, right) => {
            ([Some(left), Some(right)], &[])
        }
        Recipe::Store(parts) => ([Some(&parts[0]), Some(&parts[2])], &[]),
        _ => ([None, None], &[]),
    };
    own.into_iter().flatten().chain(arguments.iter().map(Argument::value))
}
