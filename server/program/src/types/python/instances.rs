//! What decides how an instance prints: the kind of its class, its fields and their defaults.

use std::collections::HashSet;
use std::sync::LazyLock;

use base::limits::MAX_NESTING;
use base::types::{Attribute, Class, ClassKind, Initial, Role, Type};
use ecow::EcoString;
use regex::Regex;
use serde_json::{Map, Value};

use super::super::reader::Reader;
use super::Site;
use super::nodes::{
    code_children, decorators, keyword, literal, positional, statements, string, subscripted,
    undecorated, unwrapped,
};
use crate::tree::Node;

/// The code that turns on each setting of a model.
static SETTINGS: LazyLock<[(&str, Regex); 3]> = LazyLock::new(|| {
    [
        (Class::ENUM_VALUES, r#"\buse_enum_values["']? *[=:] *True"#),
        (Class::ALIASES, r#"\balias_generator["']? *[=:]"#),
        (Class::SERIALIZER, r"\b((field|model)_serializer|(Plain|Wrap)Serializer|json_encoders)\b"),
    ]
    .map(|(name, pattern)| (name, Regex::new(pattern).expect("the pattern is valid")))
});

impl Site<'_> {
    /// What the class itself declares, with no types yet. It is nothing if instances are dicts.
    pub(super) fn own_class(
        &self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        ancestors: &HashSet<String>,
    ) -> Option<Class> {
        let is = |names: &[&str]| names.iter().any(|&it| ancestors.contains(it));
        let maker = decorators(node).into_iter().find(|&it| {
            let name = self.library_name(reader, Some(it));
            matches!(
                name.as_deref(),
                Some("dataclass" | "define" | "frozen" | "mutable" | "s" | "attrs")
            )
        });
        let kind = match () {
            () if is(&["TypedDict", "dict", "Dict", "Mapping", "MutableMapping"]) => {
                return None;
            }
            () if is(&["OrderedDict", "defaultdict", "UserDict", "Counter"]) => return None,
            () if is(&["StrEnum", "IntEnum", "IntFlag"]) => ClassKind::ValueEnum,
            () if is(&["Enum", "Flag"]) && is(&["str", "int"]) => ClassKind::MixedEnum,
            () if is(&["Enum", "Flag"]) => ClassKind::Enum,
            () if is(&["BaseModel", "BaseSettings", "GenericModel", "RootModel"]) => {
                ClassKind::Model
            }
            () if is(&["NamedTuple"]) => ClassKind::NamedTuple,
            () if maker.is_some() => ClassKind::Dataclass,
            () => ClassKind::Plain,
        };
        // Only a dataclass and a plain class print the classes around them too.
        let name = match kind {
            ClassKind::Dataclass | ClassKind::Plain => &self.owner.name,
            _ => self.file.text_of(node, "name"),
        };
        let mut class =
            Class { name: name.into(), kind, attributes: Vec::new(), definitions: Vec::new() };
        let body = node.child_by_field_name("body").map(statements).unwrap_or_default();
        for statement in body.into_iter().map(undecorated) {
            match statement.kind() {
                "assignment" if class.is_enum() => {
                    let member = self.enum_member(
                        reader,
                        statement,
                        &class,
                        is(&["StrEnum"]),
                        is(&["Flag", "IntFlag"]),
                    );
                    class.attributes.extend(member);
                }
                "assignment" => class.attributes.extend(self.attribute(reader, statement, kind)),
                "function_definition" => self.add_function(reader, statement, &mut class),
                _ => {}
            }
        }

        if is(&["RootModel"]) {
            class.definitions.push(Class::ROOT_MODEL.into());
            if class.fields().next().is_none() {
                class.attributes.push(bare(Class::ROOT_FIELD, Role::Field, Initial::Required));
            }
        }
        let option = |name| maker.and_then(|it| self.switch(it, name));
        let settings = SETTINGS.iter().filter(|(_, code)| code.is_match(self.file.text(node)));
        class.definitions.extend(settings.map(|&(name, _)| EcoString::from(name)));
        class.definitions.extend((option("order") == Some(true)).then(|| "__lt__".into()));
        // The program passes some other class for a protocol, and we cannot tell how that prints.
        let is_foreign =
            option("repr") == Some(false) || (kind == ClassKind::Plain && is(&["Protocol"]));
        class.definitions.extend(is_foreign.then(|| "__repr__".into()));
        Some(class)
    }

    fn add_function(&self, reader: &mut Reader<'_>, function: Node<'_>, class: &mut Class) {
        let name = self.file.text_of(function, "name");
        class.definitions.push(name.into());
        for decorator in decorators(function) {
            if self.library_name(reader, Some(decorator)).as_deref() == Some("computed_field") {
                let mut computed = bare(name, Role::Computed, Initial::Required);
                self.read_options(decorator, &mut computed);
                class.attributes.push(computed);
            }
        }
    }

    fn attribute(
        &self,
        reader: &mut Reader<'_>,
        assignment: Node<'_>,
        kind: ClassKind,
    ) -> Option<Attribute> {
        let name = self.assigned_name(assignment).filter(|&it| it != "model_config")?;
        let (ty, value) =
            (assignment.child_by_field_name("type"), assignment.child_by_field_name("right"));
        let notes = ty.map(|it| subscripted(unwrapped(it)).1).unwrap_or_default();
        let is_specifier = |reader: &mut Reader<'_>, node: Node<'_>| {
            let name = self.library_name(reader, Some(node).filter(|it| it.kind() == "call"));
            matches!(name.as_deref(), Some("Field" | "field" | "PrivateAttr" | "ib" | "attrib"))
        };
        let calls = notes.into_iter().chain(value).map(unwrapped);
        let specifiers = Vec::from_iter(calls.filter(|&it| is_specifier(reader, it)));

        let is_field = match self.library_name(reader, ty).as_deref() {
            Some("ClassVar" | "InitVar" | "KW_ONLY") => false,
            _ if kind == ClassKind::Model && name.starts_with('_') => false,
            _ => ty.is_some() || !specifiers.is_empty(),
        };
        let plain = value.filter(|&it| !specifiers.contains(&unwrapped(it)));
        let initial = plain.map_or(Initial::Required, |it| self.initial(it));
        let mut attribute = bare(name, if is_field { Role::Field } else { Role::Other }, initial);
        for specifier in specifiers {
            self.read_options(specifier, &mut attribute);
        }
        Some(attribute)
    }

    /// Reads the arguments of `Field(…)` or one of its like.
    fn read_options(&self, call: Node<'_>, attribute: &mut Attribute) {
        let option = |names: &[&str]| names.iter().find_map(|it| keyword(self.file, call, it));
        if let Some(default) = option(&["default"]).or(positional(call).first().copied()) {
            attribute.initial = self.initial(default);
        }
        if let Some(factory) = option(&["default_factory", "factory"]) {
            attribute.initial = match factory.child_by_field_name("body") {
                Some(result) => self.initial(result),
                None => made_by(self.file.text(factory)),
            };
        }
        if let Some(alias) = option(&["serialization_alias", "alias"]) {
            attribute.alias = string(self.file, alias).map(EcoString::from);
        }
        attribute.is_shown &= self.switch(call, "repr") != Some(false);
        attribute.is_dumped &= self.switch(call, "exclude") != Some(true);
    }

    fn switch(&self, call: Node<'_>, name: &str) -> Option<bool> {
        literal(self.file, keyword(self.file, call, name)?)?.as_bool()
    }

    fn initial(&self, node: Node<'_>) -> Initial {
        let node = unwrapped(node);
        let has_no_arguments = || self.file.text_of(node, "arguments") == "()";
        match node.kind() {
            "ellipsis" => Initial::Required,
            "attribute" => Initial::Named(self.file.text_of(node, "attribute").into()),
            "call" if has_no_arguments() => made_by(self.file.text_of(node, "function")),
            _ => self.constant(node, 0).map_or(Initial::Computed, Initial::Literal),
        }
    }

    fn constant(&self, node: Node<'_>, depth: usize) -> Option<Value> {
        let (node, inner) = (unwrapped(node), |it| self.constant(it, depth + 1));
        let number = || self.file.text(node).replace('_', "");
        match node.kind() {
            _ if depth > MAX_NESTING => None,
            "none" => Some(Value::Null),
            "integer" | "float" | "unary_operator" => {
                (number().parse::<i64>().map(Value::from).ok()).or_else(|| {
                    number().parse::<f64>().ok().filter(|it| it.is_finite()).map(Value::from)
                })
            }
            "list" | "tuple" | "set" => code_children(node).into_iter().map(inner).collect(),
            "dictionary" => {
                let entry = |pair: Node<'_>| {
                    let key = literal(self.file, pair.child_by_field_name("key")?)?;
                    let value = self.constant(pair.child_by_field_name("value")?, depth + 1)?;
                    Some((key.as_str()?.to_owned(), value))
                };
                code_children(node)
                    .into_iter()
                    .map(entry)
                    .collect::<Option<Map<_, _>>>()
                    .map(Value::from)
            }
            _ => literal(self.file, node),
        }
    }

    fn enum_member(
        &self,
        reader: &mut Reader<'_>,
        assignment: Node<'_>,
        class: &Class,
        is_text: bool,
        is_flag: bool,
    ) -> Option<Attribute> {
        let name = self.assigned_name(assignment).filter(|it| !it.starts_with('_'))?;
        let written = assignment.child_by_field_name("right")?;
        let value = match class.attributes.last().map(|it| &it.initial) {
            _ if self.library_name(reader, Some(written)).as_deref() != Some("auto") => {
                self.constant(written, 0).filter(|it| !it.is_array())
            }
            _ if is_text => Some(name.to_lowercase().into()),
            None => Some(1.into()),
            Some(Initial::Literal(last)) => last.as_u64().and_then(|it| {
                let next = it.checked_add(1)?;
                if is_flag { next.checked_next_power_of_two() } else { Some(next) }.map(Value::from)
            }),
            Some(_) => None,
        };
        Some(bare(name, Role::Other, value.map_or(Initial::Computed, Initial::Literal)))
    }

    fn assigned_name(&self, assignment: Node<'_>) -> Option<&str> {
        let name = assignment.child_by_field_name("left").filter(|it| it.kind() == "identifier")?;
        Some(self.file.text(name)).filter(|it| !it.starts_with("__"))
    }
}

fn bare(name: &str, role: Role, initial: Initial) -> Attribute {
    let (name, ty) = (name.into(), Type::UNKNOWN.into());
    Attribute { name, ty, role, initial, alias: None, is_shown: true, is_dumped: true }
}

/// What a call of `factory` with no arguments gives.
fn made_by(factory: &str) -> Initial {
    match factory {
        "list" | "set" | "frozenset" | "tuple" => Initial::Literal(Value::Array(Vec::new())),
        "dict" => Initial::Literal(Map::new().into()),
        "str" => Initial::Literal("".into()),
        class => Initial::Named(class.into()),
    }
}
