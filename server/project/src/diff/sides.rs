//! One thing at two moments.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides<T> {
    pub before: T,
    pub after: T,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides { before: change(self.before), after: change(self.after) }
    }

    pub fn zip<U>(self, other: Sides<U>) -> Sides<(T, U)> {
        Sides { before: (self.before, other.before), after: (self.after, other.after) }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides { before: &self.before, after: &self.after }
    }

    pub fn both(self) -> [T; 2] {
        [self.before, self.after]
    }

    /// Each side together with the other one.
    pub(super) fn facing(self) -> Sides<(T, T)>
    where
        T: Copy,
    {
        Sides { before: (self.before, self.after), after: (self.after, self.before) }
    }

    pub(super) fn differ(&self) -> bool
    where
        T: PartialEq,
    {
        self.before != self.after
    }
}

impl<T> Sides<Option<T>> {
    pub(super) fn transpose(self) -> Option<Sides<T>> {
        Some(Sides { before: self.before?, after: self.after? })
    }
}
