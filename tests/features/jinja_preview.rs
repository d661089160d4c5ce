//! Previews of Jinja: scopes, the results of methods, and Python's objects.
//!
//! The expected texts are those of Jinja2 3.1.6, with Pydantic 2.14 on Python 3.11.

use base::source::Source;
use expect_test::expect;
use project::render::{Data, RenderFailure};

use crate::fixture::Fixture;
use crate::memory;

/// `rest` goes on from the config's entry, and may start other files. A failure gives "fails".
fn render(rest: &str, template: &str, data: Option<&str>) -> String {
    let Fixture { snapshot, path, .. } = Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\n{rest}\n//- a.j2\n{template}"
    ));
    let data = data.map(|it| Source::new(memory::path("data.json"), it));
    match project::render(
        &snapshot,
        &path.as_path().into(),
        data.as_ref().map_or(Data::DefaultSample, Data::File),
    ) {
        Ok(rendered) => rendered.text().into_owned(),
        Err(RenderFailure::Template(_)) => "fails".to_owned(),
        Err(other) => panic!("{other:?}"),
    }
}

/// Each case is a template and its output. It may name the files `show.j2` and `base.j2`.
#[track_caller]
fn check_templates(cases: &[(&str, &str)]) {
    let files = "//- show.j2\n{% macro m() %}{{ x }}{% endmacro %}[{{ x }}]\n\
                 //- base.j2\n{% macro m() %}{% block b %}base{% endblock %}{% endmacro %}<{{ m() }}>";
    let data = r#"{"x": "data", "tree": [{"t": 1, "kids": [{"t": 2}, {"t": 3}]}]}"#;
    let actual = cases.iter().map(|(template, _)| (*template, render(files, template, Some(data))));
    assert_same(actual, cases);
}

/// Each case is an expression and its output.
#[track_caller]
fn check_values(rest: &str, data: Option<&str>, cases: &[(&str, &str)]) {
    let actual = cases.iter().map(|(it, _)| (*it, render(rest, &format!("{{{{ {it} }}}}"), data)));
    assert_same(actual, cases);
}

#[track_caller]
fn assert_same<'a>(actual: impl Iterator<Item = (&'a str, String)>, cases: &[(&str, &str)]) {
    let wrong = actual.zip(cases).filter(|((_, text), (_, expected))| text != expected);
    assert_eq!(Vec::from_iter(wrong.map(|(it, _)| it)), []);
}

fn program(source: &str) -> String {
    format!("context = 'c.py#C'\n//- c.py\n{source}")
}

#[test]
fn an_included_file_sees_the_names_around_its_tag() {
    check_templates(&[
        ("{% set x = 1 %}{% macro m() %}{% include 'show.j2' %}{% endmacro %}{{ m() }}", "[1]"),
        (
            "{% macro w() %}{{ caller() }}{% endmacro %}{% for x in [1, 2] %}{% call w() %}{% include 'show.j2' %}{% endcall %}{% endfor %}",
            "[1][2]",
        ),
        (
            "{% macro a(x) %}{% macro b() %}{% include 'show.j2' %}{% endmacro %}{{ b() }}{% endmacro %}{{ a(1) }}",
            "[1]",
        ),
        (
            "{% macro m() %}{% include 'show.j2' %}{% endmacro %}{% with x = 1 %}{{ m() }}{% endwith %}",
            "[data]",
        ),
        (
            "{% set x = 1 %}{% macro a() %}{% from 'show.j2' import m with context %}{{ m() }}{% endmacro %}{{ a() }}",
            "1",
        ),
        ("{% import 'show.j2' as lib %}({{ lib.m() }})", "()"),
    ]);
}

#[test]
fn a_block_sees_only_the_context_unless_it_is_scoped() {
    check_templates(&[
        (
            "{% macro m(x) %}{% block a %}{{ x }}{% endblock %}{% block b scoped %}{{ x }}{% endblock %}{% endmacro %}{{ m(1) }}",
            "data1",
        ),
        (
            "{% extends 'base.j2' %}{% set x = 1 %}{% block b %}{{ x }}{{ super() }}{% endblock %}",
            "<1base>",
        ),
    ]);
}

#[test]
fn a_name_that_is_set_later_hides_the_data() {
    check_templates(&[
        ("{% for it in [1] %}({{ x }}){% endfor %}{% set x = 1 %}", "()"),
        ("{% for it in [1] %}({{ x }}){% endfor %}{% if 1 %}{% set x = 1 %}{% endif %}", "(data)"),
    ]);
}

#[test]
fn a_filter_runs_at_each_level_and_item_by_item() {
    check_templates(&[
        (
            "{% for n in tree if n.t != 2 recursive %}{{ n.t }}/{{ loop.depth }}/{{ loop.length }}({{ loop(n.kids) }}){% else %}-{% endfor %}",
            "1/1/1(3/2/1(-))",
        ),
        (
            "{% set ns = namespace(go=true) %}{% for n in [1, 2] if ns.go %}{{ n }}{% set ns.go = false %}{% endfor %}",
            "1",
        ),
        ("{% for n in [1] %}{{ loop([]) }}{% endfor %}", "fails"),
    ]);
}

const RESULTS: &str = r#"{"x": {"say": "text", "items": "key", "all": [1]}, "now": "noon"}"#;

#[test]
fn data_gives_the_result_of_a_method() {
    let cases = [
        ("x.say(1, a=2)", "text"),
        ("x['say']().upper()", "TEXT"),
        ("x.all() | length", "1"),
        ("now()", "noon"),
        ("x.items() | first", "('say', 'text')"),
        ("x.other()", "fails"),
        ("x.all[0]()", "fails"),
        ("{'say': 1}.say()", "fails"),
    ];
    check_values("", Some(RESULTS), &cases);
    check_values(&format!("samples = ['s.json']\n//- s.json\n{RESULTS}"), None, &cases);
}

#[test]
fn a_declared_field_is_no_method() {
    let schema = "schema = 's.yaml'\n//- s.yaml\n\
                  properties: {now: {type: string}, x: {properties: {say: {type: string}, all: {}}}}";
    let cases = [("now()", "fails"), ("x.say()", "fails"), ("x.all()", "[1]")];
    check_values(schema, Some(RESULTS), &cases);
}

#[test]
fn code_that_the_data_has_no_result_for_is_a_stand_in() {
    let source = "from lib import cached
class X:
    def say(self) -> str: ...
    def ask(self) -> dict: ...
    @cached
    def load(self): ...
    def __str__(self): ...
class C:
    x: X";
    let cases = [
        ("x.say()", "text"),
        ("x.ask(1)", "⟦stand-in: ask(…)⟧"),
        ("'%d' % x.ask().n", "⟦stand-in: ask().n⟧"),
        ("x.load()", "⟦stand-in: load()⟧"),
        ("x", "⟦stand-in: X.__str__()⟧"),
    ];
    check_values(&program(source), Some(RESULTS), &cases);
    check_values(&program(source), Some(r#"{"x": {"__str__": "An X"}}"#), &[("x", "An X")]);
}

const CLASSES: &str = r#"
import enum
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import ClassVar, Literal, NamedTuple
from typing_extensions import TypedDict
from pydantic import BaseModel, ConfigDict, Field, computed_field
class Level(enum.Enum):
    LOW = enum.auto()
    HIGH = enum.auto()
class Tone(str, enum.Enum):
    WARM = "warm"
    DRY = "dry"
class Mode(enum.StrEnum):
    FAST = enum.auto()
class Point(NamedTuple):
    x: int
    y: int = 0
class Meta(TypedDict):
    source: str
@dataclass
class Step:
    title: str
    secret: str = field(default="s", repr=False)
@dataclass(order=True)
class Timed(Step):
    minutes: int = 5
    LIMIT: ClassVar[int] = 60
class Cat(BaseModel):
    kind: Literal["cat"]
class Dog(BaseModel):
    model_config = ConfigDict(extra="allow", use_enum_values=True)
    kind: Literal["dog"]
    tone: Tone
class Named(BaseModel):
    name: str
    def greet(self) -> str:
        return "Hi"
class User(Named):
    score: float
    email: str | None = None
    tone: Tone = Tone.DRY
    tags: list[str] = Field(default_factory=list, serialization_alias="labels")
    token: str = Field("t", exclude=True, repr=False)
    _cache: int = 0
    @computed_field
    @property
    def size(self) -> int:
        return 3
class C(BaseModel):
    user: User
    steps: list[Timed]
    level: Level
    mode: Mode
    point: Point
    meta: Meta
    pets: list[Cat | Dog]
    ids: set[int]
    fixed: frozenset[str]
    pair: tuple[str, float]
    words: tuple[str, ...]
    at: datetime
    day: date
    big: float = 1e20
"#;

const INSTANCES: &str = r#"{
"user": {"name": "Zoë <z>", "score": 2, "tags": ["a"], "size": 3, "greet": "Hi"},
"steps": [{"title": "b"}, {"title": "a", "minutes": 9}], "level": 2, "mode": "fast", "point": [1],
"meta": {"source": "web"}, "pets": [{"kind": "dog", "tone": "warm", "age": 3}, {"kind": "cat"}],
"ids": [3, 1, 3], "fixed": ["a"], "pair": ["p", 1], "words": ["w"], "at": "2026-03-04T09:30:00.5", "day": "2026-03-04"
}"#;

#[test]
fn an_instance_prints_as_python_prints_it() {
    let cases = [
        ("user", "name='Zoë <z>' score=2.0 email=None tone=<Tone.DRY: 'dry'> tags=['a'] size=3"),
        (
            "[user]",
            "[User(name='Zoë <z>', score=2.0, email=None, tone=<Tone.DRY: 'dry'>, tags=['a'], size=3)]",
        ),
        ("steps", "[Timed(title='b', minutes=5), Timed(title='a', minutes=9)]"),
        ("steps[0]", "Timed(title='b', minutes=5)"),
        ("level", "Level.HIGH"),
        ("[level, user.tone, mode]", "[<Level.HIGH: 2>, <Tone.DRY: 'dry'>, <Mode.FAST: 'fast'>]"),
        ("user.tone", "Tone.DRY"),
        ("mode", "fast"),
        ("point", "Point(x=1, y=0)"),
        ("meta", "{'source': 'web'}"),
        ("pets", "[Dog(kind='dog', tone='warm', age=3), Cat(kind='cat')]"),
        ("pair ~ words", "('p', 1.0)('w',)"),
        ("'%s %r' % (pets[1], pets[1])", "kind='cat' Cat(kind='cat')"),
        ("at", "2026-03-04 09:30:00.500000"),
        (
            "[at, day]",
            "[datetime.datetime(2026, 3, 4, 9, 30, 0, 500000), datetime.date(2026, 3, 4)]",
        ),
    ];
    check_values(&program(CLASSES), Some(INSTANCES), &cases);
}

#[test]
fn an_instance_is_no_dict() {
    let cases = [
        ("user is mapping", "False"),
        ("user.items is defined", "False"),
        ("user['name']", "Zoë <z>"),
        ("user | tojson", "fails"),
        ("user | length", "fails"),
        ("user.get('name')", "fails"),
        ("dict(pets[0])", "{'kind': 'dog', 'tone': 'warm', 'age': 3}"),
        ("user.name()", "fails"),
        ("user.greet()", "Hi"),
        ("steps[0].LIMIT", "60"),
        ("steps | sort | join(',', 'title')", "a,b"),
        ("steps[0] == steps[1]", "False"),
        ("meta.get('source')", "web"),
    ];
    check_values(&program(CLASSES), Some(INSTANCES), &cases);
}

#[test]
fn enums_tuples_and_dates_act_as_in_python() {
    let cases = [
        ("level.name ~ level.value", "HIGH2"),
        ("level == 2", "False"),
        ("level == level.HIGH", "True"),
        ("user.tone == 'dry'", "True"),
        ("user.tone.upper()", "DRY"),
        ("user.tone | tojson", r#""dry""#),
        ("point.x + point[1]", "1"),
        ("point._asdict()", "{'x': 1, 'y': 0}"),
        ("point._replace(y=2)", "Point(x=1, y=2)"),
        ("at.strftime('%A %-d %b %Y, %H:%M')", "Wednesday 4 Mar 2026, 09:30"),
        ("at.isoformat()", "2026-03-04T09:30:00.500000"),
        ("at.date() == day", "True"),
        ("day.year", "2026"),
    ];
    check_values(&program(CLASSES), Some(INSTANCES), &cases);
}

#[test]
fn a_model_can_be_dumped() {
    let cases = [
        (
            "user.model_dump()",
            "{'name': 'Zoë <z>', 'score': 2.0, 'email': None, 'tone': <Tone.DRY: 'dry'>, 'tags': ['a'], 'size': 3}",
        ),
        (
            "user.dict()",
            "{'name': 'Zoë <z>', 'score': 2.0, 'email': None, 'tone': <Tone.DRY: 'dry'>, 'tags': ['a'], 'size': 3}",
        ),
        (
            "user.model_dump(mode='json', by_alias=true, exclude_none=true)",
            "{'name': 'Zoë <z>', 'score': 2.0, 'tone': 'dry', 'labels': ['a'], 'size': 3}",
        ),
        (
            "user.model_dump(exclude_unset=true)",
            "{'name': 'Zoë <z>', 'score': 2.0, 'tags': ['a'], 'size': 3}",
        ),
        (
            "user.model_dump(exclude_defaults=true)",
            "{'name': 'Zoë <z>', 'score': 2.0, 'tags': ['a'], 'size': 3}",
        ),
        (
            "user.model_dump(exclude=['name', 'size'])",
            "{'score': 2.0, 'email': None, 'tone': <Tone.DRY: 'dry'>, 'tags': ['a']}",
        ),
        (
            "user.model_dump(include={'tags': {0: true}, 'name': true})",
            "{'name': 'Zoë <z>', 'tags': ['a']}",
        ),
        (
            "user.model_dump_json()",
            r#"{"name":"Zoë <z>","score":2.0,"email":null,"tone":"dry","tags":["a"],"size":3}"#,
        ),
        (
            "user.json()",
            r#"{"name":"Zoë <z>","score":2.0,"email":null,"tone":"dry","tags":["a"],"size":3}"#,
        ),
        (
            "user.model_dump_json(indent=2, include=['tags', 'email'])",
            "{\n  \"email\": null,\n  \"tags\": [\n    \"a\"\n  ]\n}",
        ),
        (
            "user.model_dump(mode='json') | tojson",
            r#"{"email": null, "name": "Zo\u00eb \u003cz\u003e", "score": 2.0, "size": 3, "tags": ["a"], "tone": "dry"}"#,
        ),
        ("pets[0].model_dump()", "{'kind': 'dog', 'tone': 'warm', 'age': 3}"),
        ("user.model_copy(update={'name': 'Al'}).name", "Al"),
        ("user.model_fields | list", "['name', 'score', 'email', 'tone', 'tags', 'token']"),
        ("user.model_dump(indent=2)", "fails"),
    ];
    check_values(&program(CLASSES), Some(INSTANCES), &cases);
}

#[test]
fn a_set_has_the_methods_of_a_set() {
    let cases = [
        ("ids", "{1, 3}"),
        ("fixed", "frozenset({'a'})"),
        ("ids.union([2], [7])", "{1, 2, 3, 7}"),
        ("ids.intersection([3])", "{3}"),
        ("ids.difference(ids)", "set()"),
        ("ids.symmetric_difference([3, 4])", "{1, 4}"),
        ("ids.issubset([1, 2, 3])", "True"),
        ("ids.issuperset([2])", "False"),
        ("fixed.isdisjoint('b')", "True"),
        ("ids - ids.intersection([1])", "{3}"),
        ("ids <= ids.union([5])", "True"),
        ("ids.add(2) ~ ids", "None{1, 2, 3}"),
        ("ids[0] is defined", "False"),
        ("ids.append(1)", "fails"),
        ("fixed.add('b')", "fails"),
        ("ids | tojson", "fails"),
    ];
    check_values(&program(CLASSES), Some(INSTANCES), &cases);
}

#[test]
fn generated_data_has_no_methods_as_keys() {
    let source = "from enum import Enum
from pydantic import BaseModel
class Tone(Enum):
    WARM = 'warm'
class User(BaseModel):
    name: str
    tone: Tone
class C(BaseModel):
    user: User";
    let cases = [
        ("user", "name='sample name' tone=<Tone.WARM: 'warm'>"),
        ("user.model_dump_json()", r#"{"name":"sample name","tone":"warm"}"#),
        ("dict(a=1)", "{'a': 1}"),
    ];
    check_values(&program(source), None, &cases);
}

const LIBRARY_CLASSES: &str = "context = 'm.py#Context'
//- m.py
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID
from pydantic import BaseModel, RootModel, SecretStr
class Tags(RootModel[list[str]]):
    pass
class Order(BaseModel):
    tags: Tags
    key: SecretStr | None
    price: Decimal
    by_id: dict[int, str]
    path: Path
    id: UUID
    wait: timedelta
class Context(BaseModel):
    m: Order
    waits: list[timedelta]
    n: int";

#[test]
fn the_classes_of_libraries_print_as_in_python() {
    let data = r#"{"waits": [0, -1, "PT1M30S", "P1Y35D"], "m": {"tags": ["a"], "key": "hunter2",
        "price": "1.50", "by_id": {"1": "x"}, "path": "a/b.txt",
        "id": "12345678-1234-5678-1234-567812345678", "wait": 90061.5}}"#;
    check_values(
        LIBRARY_CLASSES,
        Some(data),
        &[
            (
                "m",
                "tags=Tags(root=['a']) key=SecretStr('**********') price=Decimal('1.50') by_id={1: 'x'} path=PosixPath('a/b.txt') id=UUID('12345678-1234-5678-1234-567812345678') wait=datetime.timedelta(days=1, seconds=3661, microseconds=500000)",
            ),
            (
                "m.model_dump_json()",
                r#"{"tags":["a"],"key":"**********","price":"1.50","by_id":{"1":"x"},"path":"a/b.txt","id":"12345678-1234-5678-1234-567812345678","wait":"P1DT1H1M1.5S"}"#,
            ),
            ("m.tags ~ m.tags.root[0] ~ m.tags.model_dump()", "root=['a']a['a']"),
            ("m.key ~ m.key.get_secret_value()", "**********hunter2"),
            ("m.price ~ (m.price > 1) ~ '%.1f' % m.price", "1.50True1.5"),
            ("m.by_id[1] ~ m.path.stem ~ m.path.suffix ~ m.id.hex[:4]", "xb.txt1234"),
            ("m.wait ~ ' ' ~ m.wait.total_seconds()", "1 day, 1:01:01.500000 90061.5"),
            ("waits | sort | join('; ')", "-1 day, 23:59:59; 0:00:00; 0:01:30; 400 days, 0:00:00"),
        ],
    );
}

#[test]
fn generated_data_fits_the_classes_of_libraries() {
    check_values(
        LIBRARY_CLASSES,
        None,
        &[
            ("m.by_id[n] ~ (m.by_id | first + 1)", "sample 12"),
            ("m.by_id[7].upper()", "SAMPLE 7"),
            ("m.key ~ m.price ~ m.wait.seconds ~ m.path.name", "**********1.5090path.txt"),
            ("m.tags.root | length", "2"),
        ],
    );
}

#[test]
fn a_partial_that_no_sample_reaches_gets_made_up_values() {
    let project = |partial: &str| {
        Fixture::new(&format!(
            "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a.j2']\nsyntax = 'jinja'\nsamples = ['s.yaml']\npartials = ['p']
//- s.yaml\n{{name: Ann, docs: [], user: null}}
//- a.j2\n{{% for d in docs %}}{{% include 'row.j2' %}}{{% endfor %}}
//- p/row.j2\n{partial}"
        ))
    };
    project("{{ name }}: {{ d.title }}, {{ user.role }}")
        .preview(expect!["Ann: sample title, user"]);
    project("{{ d }}").preview(expect!["sample d"]);
}
