//! The calls in the user's program that render a binding's template.

use std::sync::Arc;

use program::trace::{RenderCall, Setup};

#[derive(Clone)]
pub struct Calls {
    /// Every call of the template, whichever set-up it has.
    pub all: Vec<Arc<RenderCall>>,
    /// The set-up that the binding stands for.
    pub setup: Arc<Setup>,
    /// The binding's context is what they pass, since no entry declares one.
    pub give_context: bool,
    /// The config states whether the engine escapes.
    pub is_escaping_known: bool,
}

impl Calls {
    /// The calls that surely render the template, with whichever set-up.
    pub fn certain(&self) -> impl Iterator<Item = &Arc<RenderCall>> + Clone {
        self.all.iter().filter(|call| call.is_certain)
    }

    /// The calls that render it, or may, with the binding's set-up.
    pub fn own(&self) -> impl Iterator<Item = &Arc<RenderCall>> + Clone {
        self.all.iter().filter(|call| call.setup == self.setup)
    }
}
