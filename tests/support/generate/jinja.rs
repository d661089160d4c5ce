//! Random Jinja templates that use the whole language.
//!
//! Each table is a rule of a grammar, with a choice on each line or between ` ; `. In a choice,
//! `§` and a letter stand for another rule.

use fastrand::Rng;
use serde_json::{Value, json};

use super::pick;

/// The files that templates name, without their extension `.txt`.
pub(crate) const PARTIALS: &[&str] = &["first", "dir/second"];

/// `§B`, of which a body has a few.
const STATEMENTS: &str = "
    {{ §A }} ; {{§S}} ; {{- §N -}} ; {{ §L }} ; {{ §D }} ; {{ §C }} ; {{ §A, §A }} ; {{+ §S }}
    §[print §S, §A§] ; §[raw %}{{ a }}§T{% endraw§] ; {# §T #} ; {#- note -#}
    §[if §C§]§B§[endif§] ; §[if §A§]§B§[elif §C§]§B§[else§]§B§[endif§]
    §[for x in §L§]{{ x }}§B{{ §O }}§[endfor§] ; §[for x in §L if x§]§B§[else§]§B§[endfor§]
    §[for x, y in §D.items()§]{{ x }}={{ y }}§B§[endfor§] ; §[for x in §S§]{{ §O }}§[endfor§]
    §[for x in §L§]§B{% with %}{% if loop.index == 2 %}a{% break %}{% endif %}b{% endwith %}§[endfor§]
    §[for x in §L§]{% if §C %}{% continue %}{% endif %}§B§[endfor§]
    §[for x in [1, [2, [3]]] recursive§]{{ loop.depth }}{{ loop(x) if x is iterable else x }}§[endfor§]
    §[set v = §A§]{{ v }} ; §[set v, w = §A, §S§]{{ w }}{{ v }} ; §[set v§]§B§[endset§]{{ v | length }}{{ v }}
    §[set v | upper§]§B§[endset§]{{ v }} ; §[with x = §A, y = x§]§B{{ y }}§[endwith§]
    {% set v = 1 %}{% for x in §L %}{% set v = v + 1 %}{{ v }}{% endfor %}{{ v }}
    {% set ns = namespace(n=0) %}{% for x in §L %}{% set ns.n = ns.n + 1 %}{% endfor %}{{ ns.n }}
    {% set v = §L %}{% do v.§M %}{{ v }} ; {% set v = [1, 2, 1] %}{{ v.§M }}{{ v }}
    {% set v = dict(§D) %}{{ v.§U }}{{ v }} ; {% set j = joiner('|') %}{{ j() }}a{{ j() }}
    {% set c = cycler(1, §S) %}{{ c.next() }}{{ c.current }}{{ c.next() }}{{ c.next() }}
    §[filter §F§]§B§[endfilter§] ; §[autoescape true§]{{ s }}{{ '<' ~ s | e }}§[endautoescape§]
    §[macro m(p, q=§S)§]{{ p }}{{ q }}{{ §A }}§[endmacro§]{{ m(§A) }}{{ m(q=§N) | trim }}
    {% macro k(p) %}{{ varargs }}{{ kwargs }}{% endmacro %}{{ k(1, *§L, z=§A) }}{{ k(**{'p': 1}) }}
    {% macro r(p) %}{% set p = p - 1 %}{{ p }}{{ r(p) if p > 0 }}{% endmacro %}{{ r(3) }}
    {% macro w() %}<{{ caller(§A) }}>{% endmacro %}§[call(z) w()§]{{ z }}§T§[endcall§]";

/// Statements that show which names each kind of body sees. In `§V` a body reads them.
const SCOPES: &str = "
    §[set §G = §S§]§V ; §V§[set §G = §I§]§V ; §[if §C§]{% set §G = 'if' %}§[endif§]§V
    §[for §G in words[:2]§]§V{% set §G = 'for' %}§V§[else§]§V§[endfor§]§V ; §[with §G = §I§]§V§[endwith§]§V
    §[set v§]{% set §G = 'set' %}§V§[endset§]{{ v }}§V ; §[filter upper§]{% set §G = 'f' %}§V§[endfilter§]§V
    {% set §G = 1 %}§[macro m(§G=§G)§]§V§[endmacro§]{{ m() }}{% set §G = 2 %}{{ m(3) }}
    §[macro m()§]§V§[endmacro§]{% for §G in [1] %}{{ m() }}{% endfor %}{% set §G = 'late' %}{{ m() }}
    {% macro outer(§G) %}{% macro inner() %}§V{% endmacro %}{% set §G = 4 %}{{ inner() }}{% endmacro %}{{ outer(5) }}
    {% macro w(x) %}<{{ caller(6) }}>{% endmacro %}{% for §G in sizes %}§[call(§G) w(7)§]§V§[endcall§]{% endfor %}
    §[macro m(§G)§]{% block §K %}§V{% endblock %}§[endmacro§]{{ m(8) }}
    §[macro m(§G)§]{% block §K scoped %}§V{% endblock %}§[endmacro§]{{ m(9) }}
    {% for §G in sizes %}{% block §K %}§V{% endblock %}{% block §K scoped %}§V{% endblock %}{% endfor %}
    {% macro w() %}{{ caller() }}{% endmacro %}{% call w() %}{% block §K %}§V{% endblock %}{% endcall %}
    §[for x in tree if §R recursive§]{{ x.t }}{{ §O }}({{ loop(x.kids) }})§[else§]-§[endfor§]
    §[for x in tree recursive§]{{ loop.depth0 }}§V{% set v = loop(x.kids) %}{{ v | upper }}§[else§]§V§[endfor§]
    {% for x in tree if §R recursive %}{% set up = loop %}{% for y in [x] %}{{ y.t }}{{ up(y.kids) }}{% endfor %}{% endfor %}
    {% for k, v in {'a': {'b': {}, 'c': {}} }.items() if k != 'b' recursive %}{{ k }}{{ loop(v.items()) }}{% endfor %}
    {% set ns = namespace(n=0) %}{% for x in words if ns.n < 2 %}{% set ns.n = ns.n + 1 %}{{ x }}{{ §O }}{% endfor %}
    {% for x in §L %}{% if §C %}{% break %}{% elif x %}{% continue %}{% endif %}{{ x }}{% else %}none{% endfor %}
    {% if o.get('§G', none) is not none %}{{ o.§G }}{% endif %} ; {% if §D.get('a', none) %}{{ o.a }}{% endif %}";

/// `§V`
const READS: &str =
    "{{ §G }} ; {{ x }}{{ a }}{{ v | default('-') }} ; {{ loop.index if loop is defined }} ; §B";

/// `§V`, where there are files to name.
const READS_OF_PARTIALS: &str = "
    §[include §P§] ; §[include §P§] ; §[import §P as lib with context§]{{ lib.names() }}{{ lib.own }}
    §[from §P import names§]{{ names() }} ; §[from §P import names, own with context§]{{ names() }}{{ own }}";

/// What each partial starts with. It shows what the partial sees, and gives imports something to get.
const PARTIAL_START: &str = "{% macro tag(p) %}[{{ p }}{{ s }}]{% endmacro %}\
    {% macro names() %}{{ [x, a, v, loop is defined] }}{% endmacro %}{{ names() }}\
    {% set own = x | default(0) %}";

/// `§G`, which has a name that is in the data and two that are not.
const NAMES: &str = "x ; a ; v";

/// `§R`
const NODE_FILTERS: &str = "not x.done ; x.kids ; x.t != 'c' ; x.get('done', none) is none";

const WITH_PARTIALS: &str = "
    §[include §P§] ; §[include ['none', §P]§]
    §[include 'none' ignore missing§] ; §[include '' ~ §P§] ; §[import §P as lib§]{{ lib.tag(§A) }}
    §[from §P import tag as t with context§]{{ t(§S) }}";

/// `§A`
const ANY: &str = "
    §S ; §S ; §N ; §N ; §L ; §D ; §C ; a ; b ; x ; none ; missing ; o.a ; o['b'] ; xs[0] ; xs[-1] ; a.b ; xs.1
    (§A if §C) ; (§A if §A else §A) ; (§A or §A) ; (§A and §A) ; §A | default(§A) ; §A | d(§S, true)
    §L | first ; §L | last ; §D.get('a') ; §D.get('z', §A) ; (§A, §A) ; (§A,) ; words | max ; sizes | min
    docs | max(attribute='n') ; §S.partition(' ') ; range(3) ; range(1, 9, 2)[1:] ; §D.keys() ; §D.items()
    §D.get('§G', none) ; agent.describe() ; agent.tools(§A, k=§S) ; agent['describe']().upper() ; today(§N)
    (§D.keys() - ['a']) | length";

/// `§S`
const STRINGS: &str = r#"
    s ; s ; prose ; 'a b' ; "it's" ; '<b>\n' ; 'é' "x" ; '' ; (§A ~ §A) ; (§S + §S) ; (§S * 2) ; (§S | §F) ; (§S | §F)
    (§S | §F) ; (§A | string) ; (§A | tojson) ; (§A | tojson(2)) ; (§A | pprint) ; (§L | join(', ')) ; (§A | e)
    §S[1:] ; §S[::-1] ; §S[-3:-1] ; §S.strip() ; §S.lstrip('a ') ; §S.title() ; §S.upper() ; §S.swapcase()
    §S.replace('a', 'bb', 1) ; §S.ljust(7, '.') ; §S.center(8) ; §S.zfill(5) ; §S.removeprefix('a')
    '-'.join(words) ; ('%s and %r' % (§A, §A)) ; ('%5.2f|%-4d|%03d' % (§N, §I, §I)) ; ('%(a)s' % {'a': §A})
    ('%g %e %x' | format(§N, §N, §I)) ; '{} {k!r:>9}'.format(§A, k=§S) ; '{0:,.2f} {0:+} {0:.1%}'.format(§N)
    (§D | urlencode) ; (§I | filesizeformat) ; ({'k': §A} | xmlattr) ; (docs | join('/', attribute='t'))"#;

/// `§F`
const TEXT_FILTERS: &str = "
    upper ; lower ; title ; capitalize ; trim ; trim('a') ; center(9) ; indent ; indent('> ', true) ; indent(1, blank=true)
    truncate(9) ; truncate(12, true, '~', 0) ; wordwrap(7) ; wordwrap(12, false) ; wordwrap(5, wrapstring='|')
    replace('a', '<') ; safe ; forceescape ; striptags ; urlencode ; reverse";

/// `§N`
const NUMBERS: &str = "
    n ; §I ; §I ; 1.5 ; 0.1 ; 1e20 ; 2.5e-7 ; (-§N) ; (§N + §N) ; (§N - §N) ; (§N * §N) ; (§N / 3) ; (§N // -2) ; (§N % 3)
    (§N % 0.7) ; (n | abs) ** 2 ; (§N | round) ; (§N | round(1, 'floor')) ; (§N | round(2)) ; (§S | float) ; (sizes | sum)";

/// `§I`
const INTEGERS: &str = "
    0 ; 1 ; 2 ; 7 ; 12_345 ; 0x1f ; (-3) ; (§L | length) ; (§S | wordcount) ; (§S | int) ; (n | int) ; ('ff' | int(base=16))
    §S.find('a') ; §S.count('a') ; §S.rfind(' ', 1) ; (docs | sum('n'))";

/// `§L`
const LISTS: &str = "
    xs ; words ; sizes ; [] ; [§A, §A] ; (§L + §L) ; (§L * 2) ; §L[1:] ; §L[::2] ; §S.split() ; §S.split('a', 1)
    §S.rsplit(none, 1) ; §S.splitlines() ; (§S | list) ; (range(4, 0, -1) | list) ; (words | sort) ; (§L | sort(true))
    (§L | reverse | list) ; (words | unique | list) ; (§L | batch(2, 0) | list) ; (§L | slice(2) | list)
    (§L | select | list) ; (§L | reject('§Q') | list) ; (words | map('upper') | list) ; (§D | dictsort)
    (docs | map(attribute='t') | list) ; (docs | selectattr('n', '>', 1) | list) ; (docs | groupby('t'))
    (docs | sort(attribute='t,n')) ; (§D | items | list) ; (§D.values() | list)";

/// `§D`
const DICTS: &str = "o ; docs[0] ; {} ; {'b': §A, 'a': §A} ; dict(k=§A) ; {2: §S, 1: none}";

/// `§C`
const CONDITIONS: &str = "
    true ; False ; (not §A) ; (§A == §A) ; (§A != §A) ; (§N < §N <= §N) ; (§S >= §S) ; (§A in §L) ; (§S not in §S)
    ('a' in §D) ; ((§A) is §Q) ; ((§A) is not §Q) ; (§I is odd) ; (§I is divisibleby 3) ; §S.startswith(('a', 'w'))
    §S.isdigit() ; §S.istitle() ; (§C and §C) ; ((§A) is sameas none) ; (a > b)";

/// `§Q`
const TESTS: &str = "
    defined ; undefined ; none ; string ; number ; integer ; float ; boolean ; mapping ; sequence ; iterable
    true ; lower ; upper ; callable ; escaped";

/// `§O`
const LOOP_FIELDS: &str = "
    loop.index ; loop.revindex0 ; loop.first ; loop.last ; loop.length ; loop.previtem ; loop.nextitem
    loop.cycle('a', 'b') ; loop.changed(x is string) ; loop.depth ; loop.revindex ; loop | length";

/// `§M`
const LIST_CALLS: &str =
    "append(§S) ; extend(words) ; pop() ; insert(-1, 5) ; reverse() ; count(1) ; index(1) ; sort()";

/// `§U`
const DICT_CALLS: &str =
    "update(k=§S) ; update({'a': 1}) ; pop('a', 0) ; setdefault('a', §N) ; clear()";

const TEXTS: &[&str] =
    &["", "word", " ", "\n", "\n  ", " \r\n\t", "a\n\n", "<é>", "{\"a\": 1} ", "\\"];

/// A template with valid syntax, which may name `partials`.
pub(crate) fn template(rng: &mut Rng, partials: &[&str]) -> String {
    let is_partial = partials.len() < PARTIALS.len();
    let rule = match rng.u8(..8) {
        _ if is_partial => &format!("{PARTIAL_START}§T{{% block main %}}§B{{% endblock %}}§T"),
        0 => "§T{% extends §P %}§T{% block main %}§T{{ super() }}{{ §A }}{% endblock main %}§T",
        // Inside a block that captures, Jinja2 would print this include ahead of the block.
        1 => "§B§[include §P without context§]",
        2 => {
            "{% extends §P %}{% set §G = §S %}{% block main %}§V{{ self.more() }}{% endblock %}{% block more %}§V{% endblock %}"
        }
        _ => "§B",
    };
    Generator { rng, partials, blocks: 0 }.expand(rule, if is_partial { 3 } else { 4 })
}

/// `template` after a random slip. It may still be valid.
pub(crate) fn damage(rng: &mut Rng, template: &str) -> String {
    let pieces =
        "{{ }} {% %} {# #} { } ( ) [ ] ' \" | . , : = - + ~ \\ \n if else {%else%} {%endif%}";
    super::damage(rng, template, &pieces.split(' ').collect::<Vec<_>>())
}

/// The common data, with some values whose types the templates can count on.
pub(crate) fn data(rng: &mut Rng) -> Value {
    let mut data = super::data(rng);
    data["n"] =
        pick(rng, &[json!(0), json!(3), json!(-7), json!(2.5), json!(-0.125), json!(1234.5678)]);
    data["prose"] = "A well-known fact--or so--is <i>that</i>  extraordinarily long lines,\nlike this one, wrap.".into();
    data["words"] = json!(["b", "A", "a", "C d"]);
    data["sizes"] = json!([3, 1.5, -2]);
    data["docs"] = json!([{"t": "b", "n": 2}, {"t": "A", "n": 3}, {"t": "a", "n": 1}]);
    data["agent"] = json!({"describe": "An <agent>.", "tools": ["search", "edit"]});
    data["today"] = "Friday".into();
    let node = |t: &str, kids: Value| json!({"t": t, "kids": kids});
    let done = json!({"t": "b", "done": true, "kids": [node("f", json!([]))]});
    data["tree"] = json!([
        node("a", json!([done, node("c", json!([node("d", json!([]))]))])),
        node("e", json!([]))
    ]);
    data
}

struct Generator<'a> {
    rng: &'a mut Rng,
    partials: &'a [&'a str],
    /// How many blocks have been named. No two may have one name.
    blocks: usize,
}

impl Generator<'_> {
    fn expand(&mut self, choice: &str, depth: usize) -> String {
        let mut parts = choice.split('§');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (rule, rest) = part.split_at(1);
            text += &self.rule(rule, depth);
            text += rest;
        }
        text
    }

    fn rule(&mut self, rule: &str, depth: usize) -> String {
        let table = match rule {
            "[" => return pick(self.rng, &["{% ", "{% ", "{%- ", "{%+ ", "{%"]).to_owned(),
            "]" => return pick(self.rng, &[" %}", " %}", " -%}", " +%}"]).to_owned(),
            "T" => return pick(self.rng, TEXTS).to_owned(),
            "P" => return format!("'{}.txt'", pick(self.rng, self.partials)),
            "B" => return self.body(depth),
            "K" => {
                self.blocks += 1;
                return format!("b{}", self.blocks);
            }
            "V" if !self.partials.is_empty() && self.rng.bool() => {
                return self.choose(READS_OF_PARTIALS, 1);
            }
            "V" => return self.choose(READS, depth + 1),
            "G" => NAMES,
            "R" => NODE_FILTERS,
            "A" => ANY,
            "C" => CONDITIONS,
            "D" => DICTS,
            "F" => TEXT_FILTERS,
            "I" => INTEGERS,
            "L" => LISTS,
            "M" => LIST_CALLS,
            "N" => NUMBERS,
            "O" => LOOP_FIELDS,
            "Q" => TESTS,
            "S" => STRINGS,
            "U" => DICT_CALLS,
            _ => panic!("no rule is named {rule}"),
        };
        self.choose(table, depth)
    }

    fn body(&mut self, depth: usize) -> String {
        let mut text = self.rule("T", depth);
        for _ in 0..self.rng.usize(1..3).min(depth.saturating_sub(2)) {
            let table = match self.rng.u8(..8) {
                0 if !self.partials.is_empty() => WITH_PARTIALS,
                1..=3 => SCOPES,
                _ => STATEMENTS,
            };
            text += &self.choose(table, depth);
            text += &self.rule("T", depth);
        }
        text
    }

    fn choose(&mut self, table: &str, depth: usize) -> String {
        let choices: Vec<&str> = (table.lines().flat_map(|line| line.split(" ; ")).map(str::trim))
            .filter(|it| !it.is_empty() && (depth > 0 || !it.contains('§')))
            .collect();
        let choice = pick(self.rng, &choices);
        self.expand(choice, depth.saturating_sub(1))
    }
}
