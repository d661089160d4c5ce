//! The classes of Python's libraries that data spells as a text or a number.

use super::Type;

/// To a check such a value is unknown. Only a preview tells it from others.
#[derive(Clone, Copy, PartialEq)]
pub enum LibraryClass {
    Decimal,
    Duration,
    Path,
    Secret,
    Uuid,
}

/// Where no type is declared, data spells a `datetime` as an object with only this key.
pub const DATETIME_KEY: &str = "__datetime__";
/// The same for a `set`.
pub const SET_KEY: &str = "__set__";

impl LibraryClass {
    pub fn of(ty: &Type) -> Option<LibraryClass> {
        use LibraryClass::{Decimal, Duration, Path, Secret, Uuid};
        let name = ty.name.as_deref().filter(|_| ty.is_unknown())?;
        [Decimal, Duration, Path, Secret, Uuid].into_iter().find(|it| it.name() == name)
    }

    pub fn ty(self) -> Type {
        Type::UNKNOWN.named(self.name())
    }

    pub fn name(self) -> &'static str {
        match self {
            LibraryClass::Decimal => "decimal.Decimal",
            LibraryClass::Duration => "datetime.timedelta",
            LibraryClass::Path => "pathlib.Path",
            LibraryClass::Secret => "pydantic.SecretStr",
            LibraryClass::Uuid => "uuid.UUID",
        }
    }
}
