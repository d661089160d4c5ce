//! The predicates of `cfg` and `cfg_attr`.

use super::attributes::Meta;

/// The options that are never set in the program that renders the templates.
const NEVER_SET: &[&str] = &["test", "doctest", "doc", "miri", "clippy"];

/// What is taken to be known of the options that the source leaves open, such as features.
#[derive(Default)]
pub(super) struct Build(Vec<(String, bool)>);

impl Build {
    /// Every way to set these options.
    pub(super) fn all(options: &[String]) -> impl Iterator<Item = Build> {
        (0..1_usize << options.len()).rev().map(|bits| {
            let each = options.iter().enumerate();
            Build(each.map(|(index, option)| (option.clone(), bits >> index & 1 == 1)).collect())
        })
    }

    /// Whether `predicate` holds, if that is certain.
    pub(super) fn decides(&self, predicate: &Meta) -> Option<bool> {
        let operands = || predicate.list.iter().map(|operand| self.decides(operand));
        // One operand with the value `decisive` settles the whole.
        let settled_by = |decisive: bool| match operands().any(|it| it == Some(decisive)) {
            true => Some(decisive),
            false => operands().all(|it| it.is_some()).then_some(!decisive),
        };
        match &*predicate.name {
            "all" => settled_by(false),
            "any" => settled_by(true),
            "not" => operands().next()?.map(|holds| !holds),
            "true" => Some(true),
            "false" => Some(false),
            name if NEVER_SET.contains(&name) => Some(false),
            _ => self.0.iter().find(|(it, _)| *it == option(predicate)).map(|(_, is_set)| *is_set),
        }
    }
}

/// The options on which `predicate` depends.
pub(super) fn open_options(predicate: &Meta) -> Vec<String> {
    match &*predicate.name {
        _ if Build::default().decides(predicate).is_some() => Vec::new(),
        "all" | "any" | "not" => predicate.list.iter().flat_map(open_options).collect(),
        _ => vec![option(predicate)],
    }
}

fn option(predicate: &Meta) -> String {
    format!("{}={}", predicate.name, predicate.value.as_deref().unwrap_or_default())
}
