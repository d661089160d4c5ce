//! What decides how an instance prints: the kind of its class, its fields and their defaults.

use std::collections::HashSet;
use std::sync::LazyLock;

use base::limits::MAX_NESTING;
use base::types::{Attribute, Class, ClassKind, Initial, Role, Type};
use ecow::EcoString;
use regex::Regex;
use ruff_python_ast::{
    Expr, ExprList, ExprSet, ExprTuple, Stmt, StmtClassDef, StmtFunctionDef, UnaryOp,
};
use serde_json::{Map, Value};

use super::super::reader::Reader;
use super::Site;
use super::nodes::{Assignment, arguments, decorators, keyword, literal, statements, string};

/// The code that turns on each setting of a model.
static SETTINGS: LazyLock<[(&str, Regex); 3]> = LazyLock::new(|| {
    [
        (Class::ENUM_VALUES, r#"(?-u)\buse_enum_values["']? *[=:] *True"#),
        (Class::ALIASES, r#"(?-u)\balias_generator["']? *[=:]"#),
        (
            Class::SERIALIZER,
            r"(?-u)\b((field|model)_serializer|(Plain|Wrap)Serializer|json_encoders)\b",
        ),
    ]
    .map(|(name, pattern)| (name, Regex::new(pattern).expect("the pattern is valid")))
});

impl Site<'_> {
    /// What the class itself declares, with no types yet. It is nothing if instances are dicts.
    pub(super) fn own_class(
        &self,
        reader: &mut Reader<'_>,
        node: &StmtClassDef,
        ancestors: &HashSet<String>,
    ) -> Option<Class> {
        let is = |names: &[&str]| names.iter().any(|&it| ancestors.contains(it));
        let maker = decorators(node).find(|&it| {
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
            ClassKind::Dataclass | ClassKind::Plain => self.owner.name.as_str(),
            _ => node.name.as_str(),
        };
        let mut class =
            Class { name: name.into(), kind, attributes: Vec::new(), definitions: Vec::new() };
        for statement in statements(&node.body) {
            match (statement, Assignment::of(statement)) {
                (_, Some(assignment)) if class.is_enum() => {
                    let member = self.enum_member(
                        reader,
                        &assignment,
                        &class,
                        is(&["StrEnum"]),
                        is(&["Flag", "IntFlag"]),
                    );
                    class.attributes.extend(member);
                }
                (_, Some(assignment)) => {
                    class.attributes.extend(self.attribute(reader, &assignment, kind))
                }
                (Stmt::FunctionDef(function), _) => self.add_function(reader, function, &mut class),
                _ => {}
            }
        }

        if is(&["RootModel"]) {
            class.definitions.push(Class::ROOT_MODEL.into());
            if class.fields().next().is_none() {
                class.attributes.push(bare(Class::ROOT_FIELD, Role::Field, Initial::Required));
            }
        }
        let option = |name| maker.and_then(|it| switch(it, name));
        let settings = SETTINGS.iter().filter(|(_, code)| code.is_match(self.module.text(node)));
        class.definitions.extend(settings.map(|&(name, _)| EcoString::from(name)));
        class.definitions.extend((option("order") == Some(true)).then(|| "__lt__".into()));
        // The program passes some other class for a protocol, and we cannot tell how that prints.
        let is_foreign =
            option("repr") == Some(false) || (kind == ClassKind::Plain && is(&["Protocol"]));
        class.definitions.extend(is_foreign.then(|| "__repr__".into()));
        Some(class)
    }

    fn add_function(&self, reader: &mut Reader<'_>, function: &StmtFunctionDef, class: &mut Class) {
        class.definitions.push(function.name.as_str().into());
        for decorator in function.decorator_list.iter().map(|it| &it.expression) {
            if self.library_name(reader, Some(decorator)).as_deref() == Some("computed_field") {
                let mut computed = bare(&function.name, Role::Computed, Initial::Required);
                self.read_options(decorator, &mut computed);
                class.attributes.push(computed);
            }
        }
    }

    fn attribute(
        &self,
        reader: &mut Reader<'_>,
        assignment: &Assignment<'_>,
        kind: ClassKind,
    ) -> Option<Attribute> {
        let name = assignment.name().filter(|&it| it != "model_config" && !it.starts_with("__"))?;
        let mut specifiers = assignment.notes();
        specifiers.retain(|node| {
            let name = self.library_name(reader, Some(*node).filter(|it| it.is_call_expr()));
            matches!(name.as_deref(), Some("Field" | "field" | "PrivateAttr" | "ib" | "attrib"))
        });
        let is_field = match self.library_name(reader, assignment.annotation).as_deref() {
            Some("ClassVar" | "InitVar" | "KW_ONLY") => false,
            _ if kind == ClassKind::Model && name.starts_with('_') => false,
            _ => assignment.annotation.is_some() || !specifiers.is_empty(),
        };
        let plain =
            assignment.value.filter(|value| specifiers.iter().all(|it| !std::ptr::eq(*it, *value)));
        let initial = plain.map_or(Initial::Required, |it| self.initial(it));
        let mut attribute = bare(name, if is_field { Role::Field } else { Role::Other }, initial);
        for specifier in specifiers {
            self.read_options(specifier, &mut attribute);
        }
        Some(attribute)
    }

    /// Reads the arguments of `Field(…)` or one of its like.
    fn read_options(&self, call: &Expr, attribute: &mut Attribute) {
        let option = |names: &[&str]| names.iter().find_map(|it| keyword(arguments(call), it));
        if let Some(default) = option(&["default"]).or_else(|| arguments(call)?.args.first()) {
            attribute.initial = self.initial(default);
        }
        if let Some(factory) = option(&["default_factory", "factory"]) {
            attribute.initial = match factory {
                Expr::Lambda(lambda) => self.initial(&lambda.body),
                _ => made_by(self.module.text(factory)),
            };
        }
        if let Some(alias) = option(&["serialization_alias", "alias"]) {
            attribute.alias = string(alias).map(EcoString::from);
        }
        attribute.is_shown &= switch(call, "repr") != Some(false);
        attribute.is_dumped &= switch(call, "exclude") != Some(true);
    }

    fn initial(&self, node: &Expr) -> Initial {
        match node {
            Expr::EllipsisLiteral(_) => Initial::Required,
            Expr::Attribute(it) => Initial::Named(it.attr.as_str().into()),
            Expr::Call(it) if it.arguments.is_empty() => made_by(self.module.text(&*it.func)),
            _ => constant(node, 0).map_or(Initial::Computed, Initial::Literal),
        }
    }

    fn enum_member(
        &self,
        reader: &mut Reader<'_>,
        assignment: &Assignment<'_>,
        class: &Class,
        is_text: bool,
        is_flag: bool,
    ) -> Option<Attribute> {
        let name = assignment.name().filter(|it| !it.starts_with('_'))?;
        let written = assignment.value?;
        let value = match class.attributes.last().map(|it| &it.initial) {
            _ if self.library_name(reader, Some(written)).as_deref() != Some("auto") => {
                constant(written, 0).filter(|it| !it.is_array())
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
}

fn switch(call: &Expr, name: &str) -> Option<bool> {
    literal(keyword(arguments(call), name)?)?.as_bool()
}

fn constant(node: &Expr, depth: usize) -> Option<Value> {
    let inner = |it| constant(it, depth + 1);
    let float = |node: &Expr| {
        node.as_number_literal_expr()?.value.as_float().copied().filter(|it| it.is_finite())
    };
    match node {
        _ if depth > MAX_NESTING => None,
        Expr::NoneLiteral(_) => Some(Value::Null),
        Expr::List(ExprList { elts, .. })
        | Expr::Tuple(ExprTuple { elts, .. })
        | Expr::Set(ExprSet { elts, .. }) => elts.iter().map(inner).collect(),
        Expr::Dict(pairs) => {
            let entries = pairs
                .iter()
                .map(|it| Some((string(it.key.as_ref()?)?.to_owned(), inner(&it.value)?)));
            entries.collect::<Option<Map<_, _>>>().map(Value::from)
        }
        Expr::UnaryOp(it)
            if it.op == UnaryOp::USub
                && let Some(size) = float(&it.operand) =>
        {
            Some((-size).into())
        }
        _ => float(node).map(Value::from).or_else(|| literal(node)),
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
