//! Random Nunjucks templates, which mix types freely, as JavaScript allows.

use fastrand::Rng;

use super::grammar::{expand, with_spaces};
use super::pick;

pub(crate) const PARTIALS: &[&str] = &["first", "second"];

const BODY: &str = "
    §T{{ §A }} ; §T{{- §S -}}§T ; {{ §C }}§T ; {{ §L }} ; {{ §N }} ; §B§B ; §T{# note #}§T ; §T{#- note -#}§T
    §T{% if §C %}§T§B{% endif %}§T ; {%- if §A -%}§B{% elseif §C %}§B{% else %}§T{% endif %}
    §T{% for x in §L %}§T{{ x }}{{ loop.§O }}§B{% endfor %}§T ; {% for x in §A %}{{ x }}{% else %}none{% endfor %}
    {% for k, v in §D %}{{ k }}={{ v }}§T{% endfor %} ; {% for x in words if §C %}{{ x }}{% endfor %}
    {% for k, v in o | dictsort %}{{ k }}{% endfor %} ; {% for k, v in docs | groupby('n') %}{{ k }}{{ v | length }}{% endfor %}
    {% set v = [§A] %}{{ v }} ; {% set v, w = §S %}{{ w }}{{ v }} ; {% set v %}<§B>{% endset %}{{ v }}
    {% set v = 1 %}{% for x in §L %}{% set v = v + 1 %}{{ last }}{% set last = x %}{% endfor %}{{ v }}{{ last }}
    {% set v = [] %}{% for x in words %}{% set u = v.push(x) %}{% endfor %}{{ v }}
    {% set j = joiner() %}{{ j() }}a{{ j() }} ; {% filter upper %}<§T{{ §S }}{% endfilter %}
    §T{% raw %}§T{{ a }}{% endraw %}§T ; {% verbatim %}{{ a }}{% if %}{% endverbatim %}§T
    {% macro m(p, q='<') %}{{ p }}{{ q }}{{ s }}{% endmacro %}{{ m(§A) }}{{ m(1, q=§S) | trim }}{{ m(1, 2, 3) }}
    {% macro w() %}<{{ caller() }}>{% endmacro %}{% call w() %}{{ s }}{% endcall %}
    §T{% include '§P.txt' ignore missing %}§T";
const ANY: &str = "
    a ; b ; o.a ; xs[0] ; xs[-1] ; o['s'] ; nothing ; nothing.a.b ; none ; null ; True ; §S ; §N ; §L ; §D ; (§C)
    (§A if §C else §S) ; (§A if §C) ; (§A or §A) ; (§A and §A) ; (a + b) ; (§N + §S) ; a | default(§S) ; b | d('x', true)
    xs | first ; words | last ; a | dump ; o | dump(2) ; a | length ; a | int ; s | float(1) ; a | upper ; nothing()";
const TEXT: &str = "
    prose ; s ; 'a<b' ; \"it's\\n\\q\" ; 'é日' ; (§S ~ §N) ; (a ~ b ~ n) ; (n + 1 ~ 2) ; §S | §F ; §S | §F ; §S | §F
    prose.§M ; prose.§M ; §L | join ; words | join(', ') ; docs | join('/', 't') ; n.toFixed(2) ; words.join()";
const FILTER: &str = "
    upper ; lower ; trim ; capitalize ; title ; e ; safe ; string ; nl2br ; urlencode ; striptags ; striptags(true)
    indent ; indent(2, true) ; center(9) ; truncate(12) ; truncate(5, true, '…') ; replace('a', '<') ; replace('e', 1, 2)";
const METHOD: &str = "trim() ; toUpperCase() ; slice(2, -3) ; substring(9, 2) ; replace('a', 'b') ; replaceAll('l', '') ; repeat(2)";
const NUMBER: &str = "
    n ; 2 ; 1.5 ; 0 ; -n ; (§N + §N) ; (§N - a) ; (§N * §N) ; (§N / §N) ; (7 // n) ; (n % 2) ; (n ** 2) ; words.length ; prose.length
    s | length ; n | round ; n | round(1, 'floor') ; n | abs ; sizes | sum ; docs | sum('n') ; prose | wordcount ; prose.indexOf('fact')";
const LIST: &str = "
    words ; sizes ; xs ; [] ; [§A, §N] ; range(3) ; range(5, 1, -2) ; words | sort ; sizes | sort(true) ; words | reverse ; 'abc' | list
    words | batch(3, '-') ; words | slice(3) ; xs | select ; sizes | reject('odd') ; sizes | select('gt', 1) ; prose.split('--')
    words.slice(1) ; words.concat(sizes, 1) ; docs | selectattr('n') ; docs | sort(attribute='t')";
const OBJECT: &str = "o ; agent ; {} ; {k: §A, 'l m': 1} ; docs[0]";
const CONDITION: &str = "
    true ; a ; §A == §A ; a != b ; a === b ; n !== 3 ; a < b ; §N >= §N ; 1 < n < 2 ; not a ; not a == b ; not (a == b)
    a in words ; 'a' not in o ; 'fact' in prose ; not 'b' in words ; 'a' in b ; a is §I ; a is not §I ; n + 1 is even ; not a is §I
    (§C and §C) ; (§C or §C) ; prose.startsWith('A') ; words.includes(a) ; n is divisibleby(3)";
const TEST: &str = "defined ; undefined ; none ; null ; string ; number ; mapping ; truthy ; falsy ; odd ; iterable";
const LOOP: &str = "index ; index0 ; revindex ; first ; last ; length ; previtem";
const PROSE: &str = "∅ ; ¶ ; ¶·· ; ·¶ ; ¬ ; word ; <&>· ; ¶¶→ ; é¶";

pub(crate) fn template(rng: &mut Rng, partials: &[&str]) -> String {
    let partials = [partials, &["absent"]].concat().join(" ; ");
    let rules = [
        ('B', BODY),
        ('A', ANY),
        ('S', TEXT),
        ('F', FILTER),
        ('M', METHOD),
        ('N', NUMBER),
        ('L', LIST),
        ('D', OBJECT),
        ('C', CONDITION),
        ('I', TEST),
        ('O', LOOP),
        ('T', PROSE),
        ('P', &partials),
    ];
    with_spaces(&expand(rng, &rules, "§B§B", 4))
}

/// `template` with something that only Jinja2 has, or with a slip.
pub(crate) fn refused(rng: &mut Rng, template: &str) -> String {
    let mistakes = "{{ words[1:] }} ; {{ words.0 }} ; {% with a = 1 %}{% endwith %} ; {% do a %} ; a #} ; {{ a, b }} ; \
        {% for x in xs %}{% break %}{% endfor %} ; {% set o.a = 1 %} ; {{ n is divisibleby 3 }} ; {% if a %} ; \
        {% endfor %} ; {{ a ; {{ 'a' 'b' }} ; {% if a: %}{% endif %} ; {% autoescape true %}{% endautoescape %}";
    [template, pick(rng, &Vec::from_iter(mistakes.split(" ; ")))].concat()
}
