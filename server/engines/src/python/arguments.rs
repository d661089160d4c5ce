//! Matching the arguments of a call with parameters.

use super::{Outcome, Value, fail};

#[derive(Clone, Default)]
pub(crate) struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(Value, Value)>,
}

impl Arguments {
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    pub(crate) fn take_named(&mut self, name: &str) -> Option<Value> {
        let at = self.named.iter().position(|(key, _)| key.as_str() == Some(name))?;
        Some(self.named.remove(at).1)
    }

    pub(crate) fn take_first(&mut self, what: &str) -> Outcome {
        if self.positional.is_empty() {
            return fail(format!("the call lacks {what}"));
        }
        Ok(self.positional.remove(0))
    }

    /// Fails if any argument is left.
    pub(crate) fn finish(self) -> Outcome<()> {
        match self.named.first() {
            Some((name, _)) => {
                let name = name.as_str().unwrap_or("…");
                fail(format!("the argument `{name:.200}` is unknown or given twice"))
            }
            None if self.positional.is_empty() => Ok(()),
            None => fail("the call has too many arguments"),
        }
    }

    pub(crate) fn bind<const R: usize, const O: usize>(
        mut self,
        required: [&str; R],
        optional: [&str; O],
    ) -> Outcome<([Value; R], [Option<Value>; O])> {
        let mut positional = std::mem::take(&mut self.positional).into_iter();
        let mut next = |name| positional.next().or_else(|| self.take_named(name));
        let (values, options) = (required.map(&mut next), optional.map(&mut next));
        if let Some(at) = values.iter().position(Option::is_none) {
            return fail(format!("the call lacks the argument `{}`", required[at]));
        }
        self.positional = positional.collect();
        self.finish()?;
        Ok((values.map(Option::unwrap_or_default), options))
    }

    pub(crate) fn required<const N: usize>(self, names: [&str; N]) -> Outcome<[Value; N]> {
        Ok(self.bind(names, [])?.0)
    }

    pub(crate) fn optional<const N: usize>(self, names: [&str; N]) -> Outcome<[Option<Value>; N]> {
        Ok(self.bind([], names)?.1)
    }
}

/// An optional argument, where None is as good as nothing.
pub(crate) fn given(argument: Option<Value>) -> Option<Value> {
    argument.filter(|it| !it.is_none())
}

pub(crate) fn flag(argument: Option<Value>, default: bool) -> Outcome<bool> {
    argument.as_ref().map_or(Ok(default), super::value::truth)
}
