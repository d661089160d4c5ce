//! Contexts that are read from Python source.

use expect_test::expect;

use crate::fixture::{Fixture, show};

/// `source` starts `src/app/c.py`, and may go on to other files.
fn fixture(source: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\n\
         context = 'src/app/c.py#C'\n//- src/app/c.py\n{source}\n//- a.j2\n{template}"
    ))
}

/// Each of the `good` expressions can be printed, and each of the `bad` ones is one finding.
#[track_caller]
fn check(source: &str, good: &str, bad: &str) {
    let findings = |it: &str| show(&fixture(source, &format!("{{{{ {it} }}}}")).all_findings());
    for expression in good.split_whitespace() {
        assert_eq!(findings(expression), "", "{expression}");
    }
    for expression in bad.split_whitespace() {
        let findings = findings(expression);
        assert!(
            findings.starts_with("a.j2") && findings.lines().count() == 1,
            "{expression}: {findings}"
        );
    }
}

#[test]
fn annotations_give_the_types() {
    check(
        r#"
import typing as t
from typing import *
T = TypeVar("T")
class P:
    p: int
class Box(Generic[T]):
    item: T
    next: "Box[T] | None"
class New[V]:
    item: V
Alias = list[P]
type Pair[V] = dict[str, V]
class C:
    class Inner:
        i: int
    a: t.Optional[P]
    b: "list['P']"
    c: Annotated[P | None, 1]
    d: Box[P]
    e: New[P]
    f: Alias
    g: Pair[P]
    h: Union[P, Inner]
    k: ClassVar[tuple[P, ...]]
"#,
        "a.p b[0].p c.p d.next.item.p e.item.p f[0].p g.key.p h.p h.i k[0].p",
        "x a.x b[0].x c.x d.next.item.x e.item.x f[0].x g.key.x h.x k[0].x",
    );
}

#[test]
fn each_kind_of_class_has_its_members() {
    check(
        r#"
import attrs, enum
from pydantic import BaseModel, computed_field
from typing import NamedTuple, NotRequired, TypedDict
class Keys(TypedDict, total=False):
    k: int
class More(Keys):
    m: NotRequired[int]
Made = TypedDict("Made", {"a-b": int})
class Model(BaseModel):
    @computed_field
    @property
    def size(self) -> int: ...
class Point(NamedTuple):
    y: int
class Level(str, enum.Enum):
    LOW = "low"
class Plain:
    def __init__(self, point: Point):
        self.point = point
        if point:
            self.u, self.v = point
    def __str__(self): ...
    def show(self, width: int, *, pad=0) -> Point: ...
@attrs.define
class C:
    d: More
    f: Made
    m: Model
    l: Level
    p: Plain
"#,
        "d.k d.get('m') f['a-b'] m.size m.model_dump() m.schema() l l.value l.name l.upper() p p.v \
         p.point.y p.point[0] p.show(1,pad=2).y",
        "d.x f.x m.x l.x p.x p.point.x p.show p.show() p.show(1).x",
    );
}

#[test]
fn imports_are_followed_inside_the_project() {
    check(
        "from typing import TYPE_CHECKING
import app.models.user
from . import models
if TYPE_CHECKING:
    from app.models import User as U
from .models.user import *
class C(models.User):
    a: 'U'
    b: app.models.user.User
    c: User
//- src/app/__init__.py\n
//- src/app/models/__init__.py\nfrom .user import User
//- src/app/models/user.py\nclass User:\n    name: str",
        "name a.name b.name c.name",
        "x a.x b.x c.x",
    );
}

#[test]
fn what_cannot_be_known_is_open() {
    check(
        r#"
from elsewhere import Base, wrap
from .c import Loop
from pydantic import BaseModel, ConfigDict
class Sub(Base):
    s: int
class Extra(BaseModel):
    model_config = ConfigDict(extra="allow")
class Dynamic:
    d: int
    def __getattr__(self, name): ...
@wrap
class Wrapped:
    w: int
class Me(Me, Me): ...
class C:
    a: Sub
    b: Extra
    c: Dynamic
    d: Wrapped
    e: Loop
    f: Me
"#,
        "a.x b.x c.x d.x e.x f.x",
        "x",
    );
    let half_typed = fixture("class C:\n    a: int\n    b: list[\n    c: int", "{{ a ~ b ~ c }}");
    assert!(!show(&half_typed.all_findings()).contains("a.j2"));
    check(&format!("class C:\n    a: {}int", "int | ".repeat(3000)), "a.x", "b");
}

#[test]
fn descriptions_docstrings_and_comments_are_the_hover_text() {
    let source = "class C:\n    # Above.\n    a: int\n    b: int  # Beside.\n    c: int\n    '''Below.'''\n    \
                  d: int = Field(description='Inside.')";
    for (name, doc) in [("a", "Above"), ("b", "Beside"), ("c", "Below"), ("d", "Inside")] {
        let Fixture { snapshot, path, offset } = fixture(source, &format!("{{{{ $0{name} }}}}"));
        let hover = ide::hover(&snapshot, &path, offset).unwrap().markdown;
        assert!(hover.contains(doc), "{hover}");
    }
    fixture("class C:\n    def f(self, a: int, b='') -> str:\n        'Doc.'", "{{ $0f(1) }}")
        .hover(expect![[r#"
            ```
            f(a: integer, b?) -> string
            ```

            Doc.

            With sample `generated`:
            ```text
            ⟦stand-in: f(…)⟧
            ```
            ≈ 12 tokens (`o200k_base`; an estimate for other models)"#]]);
}

#[test]
fn an_instance_with_its_own_text_may_be_printed() {
    let fixture = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.txt']\nsyntax = 'plain'\ncontext = 'c.py#C'\n\
         //- c.py\nclass A:\n    def __str__(self): ...\nclass B:\n    x: int\n\
         class C:\n    a: A\n    b: B\n//- a.txt\n{{a}} {{b}}",
    );
    fixture.findings(expect![[r#"
        a.txt:1 warning object-printed at "{{b}}": `b` is an object, so the prompt gets whatever your program makes of one; print one of its fields
    "#]]);
}
