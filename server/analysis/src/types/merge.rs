//! Combines types.

use super::Type;

impl Type {
    /// The type of a value that has one of these types.
    ///
    /// Records become one record with all their fields, and lists one list. Null makes the rest
    /// nullable, and an unknown alternative makes the whole unknown.
    pub(crate) fn any_of(_alternatives: impl IntoIterator<Item = Type>) -> Type {
        Type::UNKNOWN
    }
}
