//! Finds the name that a misspelling stands for.

use crate::limits::MAX_COMPARED_NAME_BYTES;

/// A name that is close to a misspelled one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suggestion<'a> {
    pub name: &'a str,
    /// The misspelling cannot be another real name, and cannot stand for another known one.
    pub is_certain: bool,
}

const SEPARATORS: [char; 2] = ['_', '-'];

/// A shorter word is often a code, and then its letters in another order are one too: `es` and `se`.
const SHORTEST_SWAPPED_WORD: usize = 4;

/// Words that two swapped letters turn into other words. Each is meant as written, in any form.
const SWAPPABLE_WORDS: &str = "able acre action acts alien alter altitude amid ample amps angel angle \
    apps arise arts barely barley barn beast beat best beta blot board bolt boast boat boost boot \
    brunt broad bugle bulge burnt busy buys calm came cane care carve cast casual casually cation cats \
    causal causally center centre clam closest closet coal coast coat code cola cold colt compiled \
    compiles complaint compliant complied complies corp cost crave crop curse cures dairies dairy \
    diaries diary discreet discrete does door dose east eats ears eras etch ever evil exist exit farmer \
    farmed farming fast feast feat fiber fibre field filed files fiend fined fired fires fist fits flies \
    form forth framed framer framing fried fries from gaps gasp grab grid infarction infraction inches \
    just labs lair last later latitude lets liar lien lies life line lion lira liter litre lost lots \
    maid maple maps marital martial meat meet meta meter metre mine minute mono moon nest nets niches \
    nose nuclear odor ones option opts parse past perfect pets pest polo pool post potion pots prefect \
    pride quiet quite raid raise reserve resp reps retired retires retried retries reverse rogue role \
    root rose rouge runs sacred salt scared sign signed signer silver sing singer sites slat slave \
    sliver soldier sole spares sparse spilt split stain star sued tech theater theatre there three tide \
    tied tier tilde tiled tilted timber timbre tire titled tours torus trail trap trial tried tries \
    uint unclear unit unite untie untied used uses waits waist warp west worth wrap";

pub fn nearest<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<Suggestion<'a>> {
    if wrong.len() > MAX_COMPARED_NAME_BYTES {
        return None;
    }
    let folded = fold(wrong);
    let mut close: Vec<(usize, &str)> = known
        .into_iter()
        .filter(|&name| name != wrong && name.len() <= MAX_COMPARED_NAME_BYTES)
        .filter_map(|name| Some((distance(&folded, &fold(name))?, name)))
        .collect();
    close.sort_by_key(|&(distance, _)| distance);
    let &(best, name) = close.first()?;
    let is_rival = |&(distance, other): &(usize, &str)| {
        other != name && (distance == best || is_slip(wrong, other))
    };
    Some(Suggestion { name, is_certain: is_slip(wrong, name) && !close.iter().any(is_rival) })
}

/// Like [`nearest`], but a name of which the other is only a part does not count, nor one that is far off.
pub fn misspelled<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most = if wrong.chars().count() < 10 { 1 } else { 2 };
    nearest(wrong, known)
        .map(|it| it.name)
        .filter(|name| distance(&fold(wrong), &fold(name)).is_some_and(|it| it <= most))
}

/// The one of `known` that differs from `wrong` by two swapped letters, if `wrong` can be no real name.
pub fn unswapped<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(wrong, known)
        .filter(|it| it.is_certain && fold(it.name) != fold(wrong))
        .map(|it| it.name)
}

/// Whether `wrong` has the words of `name` in other letter case or with other separators, or has
/// two letters swapped.
///
/// A letter more, less or other makes a real name too often: `rtrim`, `context`, `answer_b`. So
/// does another break between words: `re_sign`, `to_json`.
fn is_slip(wrong: &str, name: &str) -> bool {
    let (folded_wrong, folded) = (fold(wrong), fold(name));
    if folded_wrong.len() != folded.len() {
        return false;
    }
    let (wrong_words, words) = (words(wrong), words(name));
    let numbers = |words: &[String]| -> Vec<String> {
        words.iter().filter(|word| word.starts_with(char::is_numeric)).cloned().collect()
    };
    // An underscore at either end separates nothing, and `_id` is not `id`.
    let margins = |it: &str| (it.starts_with(SEPARATORS), it.ends_with(SEPARATORS));
    if numbers(&wrong_words) != numbers(&words) || margins(wrong) != margins(name) {
        return false;
    }
    if folded_wrong == folded {
        return wrong_words == words && !differs_in_case_of_symbols(wrong, name);
    }
    let mut changed = wrong_words.iter().zip(&words).filter(|(wrong, word)| wrong != word);
    wrong_words.len() == words.len()
        && changed.next().is_some_and(|(wrong, word)| has_swapped_letters(wrong, word))
        && changed.next().is_none()
}

/// Whether only letters that stand alone differ, as with `N` and `n`, which are often two things.
fn differs_in_case_of_symbols(one: &str, other: &str) -> bool {
    let parts = |name| str::split(name, |it: char| !it.is_alphabetic());
    one.to_lowercase() == other.to_lowercase()
        && parts(one).zip(parts(other)).all(|(a, b)| a == b || a.chars().count() == 1)
}

fn has_swapped_letters(wrong: &str, word: &str) -> bool {
    let letters: Vec<char> = word.chars().collect();
    let swapped = |at: usize| {
        let mut letters = letters.clone();
        letters.swap(at - 1, at);
        String::from_iter(letters)
    };
    let is_real = SWAPPABLE_WORDS
        .split(' ')
        .any(|stem| matches!(wrong.strip_prefix(stem), Some("" | "s" | "d" | "ed" | "ing")));
    letters.len() >= SHORTEST_SWAPPED_WORD
        && !is_real
        && (1..letters.len()).any(|at| swapped(at) == wrong)
}

/// Cuts `maxHTTPRetries_v2` into `max`, `http`, `retries`, `v` and `2`.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|it: char| !it.is_alphanumeric()).filter(|part| !part.is_empty()) {
        let letters: Vec<char> = part.chars().collect();
        let starts_word = |&at: &usize| {
            let (before, letter) = (letters[at - 1], letters[at]);
            let has_small_next = letters.get(at + 1).is_some_and(|it| it.is_lowercase());
            before.is_numeric() != letter.is_numeric()
                || letter.is_uppercase() && (before.is_lowercase() || has_small_next)
        };
        let mut start = 0;
        for end in (1..letters.len()).filter(starts_word).chain([letters.len()]) {
            words.push(String::from_iter(&letters[start..end]).to_lowercase());
            start = end;
        }
    }
    words
}

/// The end of a message that names the nearest of `known`, or nothing.
pub fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(wrong, known).map(|near| format!("; did you mean `{}`?", near.name)).unwrap_or_default()
}

/// Makes `blocked_by` and `blockedBy` the same.
pub fn fold(name: &str) -> String {
    name.chars()
        .filter(|character| !SEPARATORS.contains(character))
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
    is_part.then(|| MAX_COMPARED_NAME_BYTES + wrong_length.abs_diff(name_length))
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
    fn only_what_cannot_be_another_name_is_certain() {
        let is_certain = |wrong, known: &[&str]| {
            let near = nearest(wrong, known.iter().copied());
            near.unwrap_or_else(|| panic!("nothing is offered for {wrong}")).is_certain
        };
        for (wrong, name) in [
            ("Titel", "title"),
            ("USER_NAME", "userName"),
            ("user-nmae", "userName"),
            ("safety_v_1", "safety_v1"),
            ("shared/fotoer.j2", "shared/footer.j2"),
            ("größe", "gröeß"),
        ] {
            assert!(is_certain(wrong, &[name]), "{wrong}");
        }
        for (wrong, name) in [
            ("answer_b", "answer_a"),
            ("answer_ab", "answer_ba"),
            ("context", "content"),
            ("titles", "title"),
            ("rtrim", "trim"),
            ("safety_v2", "safety_v1"),
            ("safety_v12", "safety_v21"),
            ("report_2012", "report_2021"),
            ("step_1_2", "step_12"),
            ("rules_es.j2", "rules_en.j2"),
            ("rules_es.j2", "rules_se.j2"),
            ("rules/afe.j2", "rule/safe.j2"),
            ("user_sid", "users_id"),
            ("userSid", "usersId"),
            ("re_sign", "resign"),
            ("resign", "re-sign"),
            ("reSign", "resign"),
            ("_id", "id"),
            ("type_", "type"),
            ("from_data", "form_data"),
            ("max_tries", "max_tires"),
            ("alter", "later"),
            ("uint", "unit"),
            ("units", "uints"),
            ("N", "n"),
            ("matrix_A", "matrix_a"),
        ] {
            assert!(!is_certain(wrong, &[name]), "{wrong}");
        }
        assert!(!is_certain("UserName", &["user_name", "userName"]));
        assert!(!is_certain("Lats", &["lats", "last"]));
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
