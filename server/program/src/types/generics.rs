//! The arguments of a generic type, told apart so that each instance is read once.

use std::hash::{DefaultHasher, Hash, Hasher};

use base::source::Location;

use super::shape::Shape;

/// What the type parameters stand for in one instance.
#[derive(Default)]
pub(super) struct Arguments(Vec<(String, Argument)>);

#[derive(Clone)]
pub(super) struct Argument {
    pub(super) shape: Shape,
    identity: u64,
}

impl Arguments {
    /// A parameter that is given no argument is unknown.
    pub(super) fn bind(parameters: impl IntoIterator<Item = String>, given: &[Argument]) -> Self {
        let unknown = std::iter::repeat(Argument { shape: Shape::UNKNOWN, identity: 0 });
        Arguments(parameters.into_iter().zip(given.iter().cloned().chain(unknown)).collect())
    }

    pub(super) fn get(&self, parameter: &str) -> Option<&Argument> {
        self.0.iter().find(|(name, _)| name == parameter).map(|(_, argument)| argument)
    }

    /// The argument written at `at`. A parameter that is passed on stays the same argument,
    /// which ends the recursion of a type such as `Tree<T>`.
    pub(super) fn pass(&self, at: &Location, shape: Shape) -> Argument {
        let text = at.text();
        self.get(text).cloned().unwrap_or_else(|| {
            let mut hasher = DefaultHasher::new();
            (at.path(), at.span).hash(&mut hasher);
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.filter_map(|word| self.get(word)).for_each(|it| it.identity.hash(&mut hasher));
            Argument { shape, identity: hasher.finish() }
        })
    }
}

/// The name under which to declare an instance of the type that is declared at `offset`.
pub(super) fn instance_name(name: &str, offset: usize, given: &[Argument]) -> String {
    let identities: Vec<u64> = given.iter().map(|argument| argument.identity).collect();
    format!("{name}\0{offset}{identities:?}")
}
