//! Works out the syntax of a group of templates, and the options that the source states.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use regex::Regex;

use super::candidates::Candidate;
use super::marks::{Family, Marks};
use super::program::Code;
use super::{Project, extension_of, folder_of, name_of, nearness, pattern, relative};

pub(super) struct Engine {
    pub(super) family: Family,
    pub(super) syntax: &'static str,
    pub(super) reason: String,
    /// Each as `key = value`.
    pub(super) options: Vec<&'static str>,
    /// The source file that states them.
    pub(super) stated_in: Option<String>,
}

/// Templates that one engine renders, for all we can tell.
pub(super) struct Group<'a> {
    pub(super) templates: Vec<&'a Candidate>,
    marks: Marks,
}

/// Groups by folder and extension. A file with no telling tag goes with most of its neighbours.
pub(super) fn groups<'a>(prompts: &[&'a Candidate]) -> Vec<Group<'a>> {
    let mut folders: BTreeMap<_, BTreeMap<Marks, Vec<&Candidate>>> = BTreeMap::new();
    for &prompt in prompts {
        let key = (folder_of(prompt.path()), extension_of(prompt.path()));
        folders.entry(key).or_default().entry(prompt.marks).or_default().push(prompt);
    }
    let mut groups = Vec::new();
    for by_marks in folders.into_values() {
        let weight = |(marks, files): &(&Marks, &Vec<_>)| {
            (matches!(marks, Marks::Of(_)), **marks != Marks::None, files.len(), Reverse(**marks))
        };
        let Some((&usual, _)) = by_marks.iter().max_by_key(weight) else { continue };
        let mut main = Group { templates: Vec::new(), marks: usual };
        for (marks, templates) in by_marks {
            match marks {
                Marks::Of(_) if marks != usual => groups.push(Group { templates, marks }),
                _ => main.templates.extend(templates),
            }
        }
        groups.push(main);
    }
    groups
}

/// The engines that may render the group, the likeliest first.
pub(super) fn plausible(project: &Project<'_>, group: &Group<'_>) -> Vec<Engine> {
    if let Some(code) = formatter(project, group) {
        let reason = format!("{} calls `format`", relative(project.root, code.path()));
        let options = vec![r#"delimiters = "{ }""#];
        let lenient = Engine { options, reason: reason.clone(), ..Engine::plain(group) };
        let options = [&lenient.options[..], &["strict = true"]].concat();
        return vec![Engine { options, reason, ..Engine::plain(group) }, lenient];
    }
    let users = ranked_users(project, group);
    let used = |code: &&Code| {
        let reason = format!("{} uses it", relative(project.root, code.path()));
        Some(Engine::new(project, group, code.engine?, code.is_rust(), reason))
    };
    let mut engines: Vec<Engine> = Vec::new();
    let fits = |code: &&&Code| match group.marks {
        Marks::Of(family) => code.engine == Some(family),
        // In Go, `{{name}}` calls a function.
        Marks::Names => code.engine != Some(Family::Go) && !is_replaced_by_hand(project, group),
        Marks::None => true,
        _ => false,
    };
    let mut kinds = Vec::new();
    for code in users.iter().filter(fits) {
        let kind = (code.engine, code.is_rust());
        if !kinds.contains(&kind) {
            kinds.push(kind);
            engines.extend(used(code));
        }
    }
    match group.marks {
        Marks::Of(family) if engines.is_empty() => {
            let reason = "the names or tags of the files say so".to_owned();
            engines.push(Engine::new(project, group, family, false, reason));
            // With no engine and no block, `{{your name}}` is more likely text than a call.
            let block = pattern!(r"\{\{~?[#>]|\{%|\{\{-? ?(?:end|\.[A-Za-z])");
            if group.templates.iter().all(|it| !it.is_named_template && !block.is_match(it.text()))
            {
                engines.push(Engine::plain(group));
            }
        }
        Marks::Of(_) => {}
        // Where an engine is at hand, a tag that it refuses is a mistake to report.
        _ if group.templates.iter().any(|it| it.is_named_template) && !engines.is_empty() => {}
        _ => engines.push(Engine::plain(group)),
    }
    engines
}

impl Engine {
    fn new(
        project: &Project<'_>,
        group: &Group<'_>,
        family: Family,
        is_rust: bool,
        reason: String,
    ) -> Engine {
        let syntax = match family {
            Family::Handlebars if is_rust => "handlebars-rust",
            Family::Handlebars => "handlebars",
            Family::Jinja => "jinja",
            Family::Go => "go",
            Family::Plain => "plain",
        };
        let is_setup = |code: &&Code| {
            code.engine == Some(family) && code.is_rust() == is_rust && makes_engine(code)
        };
        let mut setups = Vec::from_iter(project.program.files().filter(is_setup));
        let best = setups.iter().map(|code| closeness(project, group, code)).max();
        setups.retain(|code| Some(closeness(project, group, code)) == best);

        let stating = |it: &Regex| setups.iter().find(|code| it.is_match(code.text()));
        let stated = switches(family).into_iter().filter(|(_, it)| stating(it).is_some());
        let origin = switches(family).into_iter().find_map(|(_, it)| stating(it));
        let mut options = Vec::from_iter(stated.map(|(option, _)| option));
        let unescaped =
            pattern!(r"no_escape|noEscape\s*:\s*true|register_escape_fn|escapeExpression\s*=");
        if family == Family::Handlebars && !setups.is_empty() && stating(unescaped).is_none() {
            options.push("escape = true");
        }
        if family == Family::Jinja {
            // Without its extension a tag is an error, so one mention anywhere is enough.
            let extensions = [
                (
                    "do = true",
                    pattern!(r"ext\.do|ExprStmtExtension|ext import do(?-u:\b)|minijinja"),
                ),
                ("loop-controls = true", pattern!(r"loopcontrols|LoopControl|loop_controls")),
            ];
            let users = || project.program.files().filter(|code| code.engine == Some(family));
            let used = extensions.iter().filter(|(_, it)| users().any(|c| it.is_match(c.text())));
            options.extend(used.map(|(option, _)| option));
        }
        let stated_in = origin.or(setups.first()).map(|code| relative(project.root, code.path()));
        Engine { family, syntax, reason, options, stated_in }
    }

    fn plain(group: &Group<'_>) -> Engine {
        let is_spaced = |it: &&Candidate| pattern!(r"\{\{ +[\w.-]+ *\}\}").is_match(it.text());
        let options = match group.marks {
            Marks::Dollars => vec![r#"delimiters = "${ }""#],
            Marks::Braces => vec![r#"delimiters = "{ }""#],
            _ if group.templates.iter().any(is_spaced) => vec!["spaces = true"],
            _ => Vec::new(),
        };
        let reason = "the files have placeholders and no other tags".to_owned();
        Engine { family: Family::Plain, syntax: "plain", reason, options, stated_in: None }
    }
}

/// The files that import or depend on an engine, the closest to the group first.
fn ranked_users<'a>(project: &'a Project<'_>, group: &Group<'_>) -> Vec<&'a Code> {
    let readers = group.templates.iter().flat_map(|it| project.program.readers(it));
    let languages = Vec::from_iter(readers.map(|code| extension_of(code.path())));
    let mut users = Vec::from_iter(project.program.files().filter(|code| code.engine.is_some()));
    users.sort_by_cached_key(|code| {
        let shares_language = languages.contains(&extension_of(code.path()));
        Reverse((shares_language, makes_engine(code), closeness(project, group, code)))
    });
    users
}

/// Whether the code names a template of the group or their folder, and how near it lies.
fn closeness(project: &Project<'_>, group: &Group<'_>, code: &Code) -> (bool, usize, bool) {
    let mut readers = group.templates.iter().flat_map(|it| project.program.readers(it));
    let folder = group.templates.first().map_or(project.root, |it| folder_of(it.path()));
    (
        readers.any(|reader| std::ptr::eq(reader, code)),
        nearness(code.path(), folder),
        code.text().contains(name_of(folder)),
    )
}

fn makes_engine(code: &Code) -> bool {
    let call = pattern!(
        r"Environment(?:\(|::new)|Template\(|Handlebars::(?:new|default)|\.compile(?:<.*>)?\("
        r"|template\.(?:New|Parse)|nunjucks\.configure"
    );
    !code.is_manifest && call.is_match(code.text())
}

/// The Python that fills the group in with `str.format`, where `{{name}}` is no placeholder.
fn formatter<'a>(project: &'a Project<'_>, group: &Group<'_>) -> Option<&'a Code> {
    let has_field = |it: &&&Candidate| {
        !it.is_named_template
            && pattern!(r"(?:^|[^{$])\{[A-Za-z_][A-Za-z0-9_]*\}").is_match(it.text())
    };
    let mut readers =
        group.templates.iter().filter(has_field).flat_map(|it| project.program.readers(it));
    readers
        .find(|code| {
            extension_of(code.path()) == "py"
                && code.engine.is_none()
                && code.text().contains(".format(")
        })
        .filter(|_| matches!(group.marks, Marks::Braces | Marks::Names))
}

/// Whether the code that reads a template spells one of its placeholders, to replace it.
fn is_replaced_by_hand(project: &Project<'_>, group: &Group<'_>) -> bool {
    let replaces = pattern!(r#"(?i-u)replace\w*\(\s*(?:\w+,\s*)?r?["'`/]\\?\{\\?\{"#);
    let mut readers = group.templates.iter().flat_map(|it| project.program.readers(it));
    readers.any(|code| replaces.is_match(code.text()))
}

/// Each option, and how source code turns it on.
fn switches(family: Family) -> Vec<(&'static str, &'static Regex)> {
    match family {
        Family::Handlebars => {
            vec![("strict = true", pattern!(r"set_strict_mode\(true|strict\s*:\s*true"))]
        }
        Family::Go => vec![("strict = true", pattern!("missingkey=error"))],
        Family::Jinja => vec![
            (
                "strict = true",
                pattern!(
                    r"=\s*(?:jinja2\.)?StrictUndefined|Behavior::Strict|OnUndefined\s*:\s*true"
                ),
            ),
            ("trim-blocks = true", pattern!(r"trim_?[bB]locks\s*[=(:]\s*[tT]rue")),
            ("lstrip-blocks = true", pattern!(r"lstrip_?[bB]locks\s*[=(:]\s*[tT]rue")),
            ("keep-trailing-newline = true", pattern!(r"keep_trailing_newline\s*[=(]\s*[tT]rue")),
            ("escape = true", pattern!(r"autoescape\s*[=:]\s*[tT]rue")),
        ],
        Family::Plain => Vec::new(),
    }
}
