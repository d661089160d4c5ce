//! Finds the name that a misspelling stands for.

/// A name that is close to a misspelled one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Suggestion<'a> {
    pub(crate) name: &'a str,
    /// It is a slip of the fingers away, and no other name is as close.
    pub(crate) is_certain: bool,
}

/// Longer names are not typed by hand, and comparing them is quadratic.
const LONGEST_NAME: usize = 100;

pub(crate) fn nearest<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<Suggestion<'a>> {
    if wrong.len() > LONGEST_NAME {
        return None;
    }
    let folded = fold(wrong);
    let mut close: Vec<(usize, &str)> = known
        .into_iter()
        .filter(|&name| name != wrong && name.len() <= LONGEST_NAME)
        .filter_map(|name| Some((distance(&folded, &fold(name))?, name)))
        .collect();
    close.sort_by_key(|&(distance, _)| distance);
    let &(best, name) = close.first()?;
    let is_alone = close.iter().all(|&(distance, other)| other == name || distance > best);
    let is_slip = best == 0 || best == 1 && folded.chars().count() > 3;
    Some(Suggestion { name, is_certain: is_alone && is_slip })
}

/// The end of a message that names the nearest of `known`, or nothing.
pub(crate) fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(wrong, known).map(|near| format!("; did you mean `{}`?", near.name)).unwrap_or_default()
}

/// Makes `blocked_by` and `blockedBy` the same.
pub(crate) fn fold(name: &str) -> String {
    name.chars()
        .filter(|character| !matches!(character, '_' | '-'))
        .flat_map(char::to_lowercase)
        .collect()
}

fn distance(wrong: &str, name: &str) -> Option<usize> {
    let (wrong_length, name_length) = (wrong.chars().count(), name.chars().count());
    let allowed = wrong_length.max(name_length) / 3;
    if wrong_length.abs_diff(name_length) <= allowed {
        let edits = strsim::osa_distance(wrong, name);
        if edits <= allowed {
            return Some(edits);
        }
    }
    // An abbreviation or a longer form, such as `prio` for `priority`, ranks after every misspelling.
    let (short, long) = if wrong_length < name_length { (wrong, name) } else { (name, wrong) };
    let is_part =
        wrong_length.min(name_length) >= 4 && (long.starts_with(short) || long.ends_with(short));
    is_part.then(|| LONGEST_NAME + wrong_length.abs_diff(name_length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggest(wrong: &str) -> Option<(&str, bool)> {
        let known = ["title", "priority", "blockedBy", "id", "cats", "cars"];
        nearest(wrong, known).map(|near| (near.name, near.is_certain))
    }

    #[test]
    fn slips_and_other_cases_are_certain() {
        assert_eq!(suggest("titel"), Some(("title", true)));
        assert_eq!(suggest("blocked_by"), Some(("blockedBy", true)));
    }

    #[test]
    fn abbreviations_and_ties_are_only_offered() {
        assert_eq!(suggest("prio"), Some(("priority", false)));
        assert_eq!(suggest("caps"), Some(("cats", false)));
    }

    #[test]
    fn unrelated_names_get_nothing() {
        assert_eq!(suggest("assignee"), None);
        assert_eq!(suggest("is"), None);
    }
}
