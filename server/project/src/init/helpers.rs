//! Finds the helpers that the templates use and the source registers.

use std::collections::{BTreeSet, HashSet};

use base::finding::Finding;
use base::rule::Rule;

use super::candidates::Candidate;
use super::marks::Family;
use super::pattern;
use super::program::{Code, Program};

/// `faults` are those of the templates with no helper declared.
pub(super) fn in_use(
    program: &Program,
    family: Family,
    templates: &[&Candidate],
    faults: &[Finding],
) -> BTreeSet<String> {
    let is_related = |code: &&Code| code.engine.map_or(code.registers, |it| it == family);
    let related = Vec::from_iter(program.files().filter(is_related));
    let unknown: BTreeSet<&str> = names(faults, Rule::UnknownHelper).collect();
    let is_provided = |name: &&str| {
        related.iter().any(|code| code.registers && defines(code, name) || imports(code, name))
    };
    let mut helpers: BTreeSet<&str> = unknown.into_iter().filter(is_provided).collect();

    // With no arguments a helper reads like a variable, so it raised nothing.
    let registration =
        pattern!(r#"(?:register_?[hH]elper\(|globals\[|add_function\()\s*["'](\w+)"#);
    if matches!(family, Family::Handlebars | Family::Jinja) {
        let head = pattern!(r"\{\{[{~\s-]*(\w+)|(\w+)\(");
        let heads = templates.iter().flat_map(|it| head.captures_iter(it.text()));
        let heads: HashSet<&str> = heads.map(|it| it.extract::<1>().1[0]).collect();
        let registered = related.iter().flat_map(|code| registration.captures_iter(code.text()));
        let registered = registered.map(|it| it.extract::<1>().1[0]);
        helpers.extend(registered.filter(|name| heads.contains(name)));
    }
    helpers.into_iter().map(str::to_owned).collect()
}

/// Whether a partial that has no file of its name gets that name in the source.
pub(super) fn registers_partials(program: &Program, faults: &[Finding]) -> bool {
    let registers =
        pattern!(r"[rR]egister_?(?:[pP]artial|template)|DictLoader|add_template|\.New\(");
    names(faults, Rule::UnknownPartial).any(|name| {
        program.files().any(|code| registers.is_match(code.text()) && defines(code, name))
    })
}

fn names(faults: &[Finding], rule: Rule) -> impl Iterator<Item = &str> {
    let faults = faults.iter().filter(move |fault| fault.rule == rule);
    faults.map(|fault| fault.location.text().trim_matches(['"', '\''])).filter(|it| !it.is_empty())
}

/// Whether the code has `name` as a string, a key or a function.
fn defines(code: &Code, name: &str) -> bool {
    let text = code.text();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_string = before.ends_with(['"', '\'', '`']) && after.starts_with(['"', '\'', '`']);
        let is_key = !before.ends_with(is_in_word)
            && !before.ends_with('.')
            && after.trim_start_matches(' ').starts_with([':', '=', '(', ',', '}']);
        is_string || is_key
    })
}

/// Whether the code takes in a library that has a function of this name.
fn imports(code: &Code, name: &str) -> bool {
    let has = |names: &str| names.split_ascii_whitespace().any(|it| it == name);
    LIBRARIES.iter().any(|(library, names)| has(names) && code.text().contains(library))
}

/// What an import of each library holds, and the functions that it adds.
const LIBRARIES: &[(&str, &str)] = &[
    (
        "sprig",
        "abbrev abbrevboth add add1 add1f addf adler32sum ago all any append atoi b32dec b32enc b64dec
        b64enc base biggest camelcase cat ceil chunk clean coalesce compact concat contains date
        dateInZone dateModify deepCopy deepEqual default dict dig dir div divf duration durationRound
        empty env expandenv ext fail first float64 floor fromJson get has hasKey hasPrefix hasSuffix
        htmlDate indent initial initials int int64 isAbs join kebabcase keys kindIs kindOf last list
        lower max maxf merge mergeOverwrite min minf mod mul mulf mustFromJson mustToJson
        mustToPrettyJson mustToRawJson nindent nospace now omit osBase osDir osExt pick pluck plural
        prepend push quote randAlpha randAlphaNum randInt regexFind regexFindAll regexMatch
        regexQuoteMeta regexReplaceAll regexReplaceAllLiteral regexSplit repeat replace rest reverse
        round semver semverCompare seq set sha1sum sha256sum shuffle snakecase sortAlpha split
        splitList splitn squote sub subf substr swapcase ternary title toDate toDecimal toJson
        toPrettyJson toRawJson toString toStrings trim trimAll trimPrefix trimSuffix trunc tuple
        typeIs typeOf uniq unixEpoch unset until untilStep untitle upper urlJoin urlParse uuidv4
        values without wrap wrapWith",
    ),
    (
        "handlebars-helpers",
        "add after and append before camelcase capitalize ceil compare contains dashcase date default
        divide ellipsis eq filter first floor forEach forIn forOwn gt gte has ifEven ifOdd inArray
        includes is isArray isEmpty isnt itemAt join JSONparse JSONstringify last length lowercase
        lt lte map minus moment multiply neither not or pascalcase pluck plus prepend replace
        reverse round snakecase some sort sortBy split startsWith subtract sum times titleize
        toFixed trim truncate unique unlessEq uppercase withFirst withLast year",
    ),
    ("minijinja", "bool chain debug endingwith int lines safe split startingwith zip"),
    ("tera =", TERA),
    ("tera::", TERA),
    ("nunjucks", "dump nl2br"),
];

const TERA: &str =
    "addslashes as_str concat containing date ending_with filter get get_env group_by
    json_encode linebreaksbr matching now nth object pluralize slugify split starting_with throw
    trim_end trim_start";
