//! Random Mustache templates, whose tags often stand alone on their lines.

use fastrand::Rng;

use super::grammar::{expand, with_spaces};
use super::pick;

pub(crate) const PARTIALS: &[&str] = &["first", "second"];

const BODY: &str = "
    §T ; §T§V§T ; §B§B ; §T{{! a¶note }}§T ; §T{{> §P}}§T
    §T{{#xs}}§T§B{{.}}{{/xs}}§T ; §T{{#o}}§T§B{{/o}}§T ; §T{{# a }}§B{{/ a }}§T ; §T{{#s}}§V{{/s}}§T
    §T{{^b}}§T§B{{/b}}§T ; §T{{^o.xs}}§B{{.}}{{/o.xs}}§T ; §T{{#n}}§T{{.}}{{/n}}{{^nothing}}§T{{/nothing}}§T
    §T{{=<% %>=}}§T{{a}}<%§N%><%&§N%>§T<%={{ }}=%>§T";
const VALUE: &str = "{{§N}} ; {{ §N }} ; {{{§N}}} ; {{& §N}} ; {{{ §N }}}";
const NAME: &str = "s ; a ; b ; n ; xs ; o.a ; o.s ; o.o.n ; xs.0 ; xs.length ; s.length ; a.b ; nothing ; a b ; é";
const TEXT: &str = "∅ ; ¶ ; ¶ ; ¶·· ; ·¶ ; ¶→ ; ¬ ; word ; ·<&>· ; one¶two¶ ; ¶¶ ; { } ; é¶·";

pub(crate) fn template(rng: &mut Rng, partials: &[&str]) -> String {
    let partials = [partials, &["absent"]].concat().join(" ; ");
    let rules = [('B', BODY), ('V', VALUE), ('N', NAME), ('T', TEXT), ('P', &partials)];
    with_spaces(&expand(rng, &rules, "§B§B", 4))
}

/// `template` with a mistake that every runtime refuses.
pub(crate) fn refused(rng: &mut Rng, template: &str) -> String {
    let mistakes = [
        "{{#a}}",
        "{{/a}}",
        "{{#if a}}x{{/if}}",
        "{{^a}}{{/b}}",
        "{{a",
        "{{a}",
        "{{#a}}{{#b}}{{/a}}{{/b}}",
    ];
    [template, pick(rng, &mistakes)].concat()
}
