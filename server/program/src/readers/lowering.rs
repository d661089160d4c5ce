//! What the readers share: the index of names, the bound on nesting, and builders of expressions.

use std::path::Path;
use std::sync::Arc;

use base::limits::{MAX_NESTING, with_stack};
use base::source::{Source, Span};

use crate::code::{
    Annotation, Assignment, Code, Expr, Function, Index, Item, Kind, Language, Later, Literal,
    Member, Name, Operator, Parameter, Quoting, Role, Takes,
};
use crate::skim::{Skimmed, body_at};
use crate::tree::{Node, Tree};

/// The variable that holds the subject of a `switch`. No program can spell it.
const SUBJECT: &str = "(subject)";

/// `S` is the state of one language's reader.
pub(super) struct Lowering<'s, S> {
    pub(super) state: S,
    pub(super) detached: Vec<(Name, Member)>,
    source: &'s Arc<Source>,
    index: Index,
    depth: usize,
    functions_entered: usize,
    /// The bodies that the tree lacks, in order.
    skipped: &'s [Span],
}

/// The state of a reader whose functions can be parsed one at a time.
pub(super) trait Piecewise: Clone + Default + Send + 'static {
    /// What makes a whole file of a body that follows it.
    const HEAD: &str;

    fn parse(path: &Path, text: &str) -> Option<Tree>;

    fn lower_body(lowering: &mut Lowering<'_, Self>, body: Node<'_>) -> Expr;

    fn lower_expression(lowering: &mut Lowering<'_, Self>, node: Node<'_>) -> Expr;
}

impl<'s, S: Piecewise> Lowering<'s, S> {
    pub(super) fn of_skimmed(source: &'s Arc<Source>, skimmed: &'s Skimmed) -> Lowering<'s, S> {
        let mut names = Vec::from_iter(skimmed.tree.identifiers().map(span));
        names.extend(&skimmed.names);
        names.sort();
        Lowering {
            skipped: &skimmed.bodies,
            ..Lowering::new(source, names.into_iter(), S::default())
        }
    }

    pub(super) fn field(&mut self, node: Node<'_>, name: &str) -> Expr {
        node.child_by_field_name(name).map_or(unknown(node), |it| S::lower_expression(self, it))
    }

    pub(super) fn only_part(&mut self, node: Node<'_>) -> Expr {
        parts(node).next().map_or(unknown(node), |it| S::lower_expression(self, it))
    }

    /// The body of a function. One that the tree lacks is parsed when it is first needed.
    pub(super) fn body(&mut self, node: Node<'_>) -> Expr {
        let at = node.span();
        if self.skipped.binary_search(&at).is_err() {
            return S::lower_body(self, node);
        }
        let (source, state, depth) = (Arc::clone(self.source), self.state.clone(), self.depth);
        let read = move || {
            let text = [S::HEAD, &source.text()[at.range()]].concat();
            let tree = S::parse(source.path(), &text).map(|it| it.moved(S::HEAD.len(), at.start));
            let mut lowering =
                Lowering { depth, ..Lowering::new(&source, std::iter::empty(), state) };
            let body = match tree.as_ref().and_then(|it| body_at(it, at)) {
                Some(body) => lowering.inside_function(|it| S::lower_body(it, body)),
                None => lowering.unless_broken(at, true, |_| Kind::Damaged),
            };
            (body, lowering.index)
        };
        let later = Arc::new(Later::new(at, || with_stack(read)));
        self.index.later.push(Arc::clone(&later));
        Kind::Later(later).over(at)
    }
}

/// A node of any parser's tree, or just a place.
pub(crate) trait Spanned: Copy {
    fn span(self) -> Span;
}

impl Spanned for Node<'_> {
    fn span(self) -> Span {
        self.byte_range().into()
    }
}

impl Spanned for Span {
    fn span(self) -> Span {
        self
    }
}

impl<'s, S> Lowering<'s, S> {
    /// `names` are the places of all identifiers, in order.
    pub(super) fn new(
        source: &'s Arc<Source>,
        names: impl Iterator<Item = Span>,
        state: S,
    ) -> Lowering<'s, S> {
        let mut index = Index::default();
        names.for_each(|name| index.mentions.add(&source.text()[name.range()], name.start));
        Lowering {
            state,
            detached: Vec::new(),
            source,
            index,
            depth: 0,
            functions_entered: 0,
            skipped: &[],
        }
    }

    pub(super) fn finish(self, language: Language, body: Vec<Expr>) -> Code {
        let Lowering { source, detached, mut index, .. } = self;
        index.later.sort_by_key(|it| it.span);
        let body = Kind::Block(body).over(Span::new(0, source.text().len()));
        Code { source: Arc::clone(source), language, body, detached, index }
    }

    pub(super) fn file(&self) -> &'s str {
        self.source.text()
    }

    pub(super) fn text(&self, node: impl Spanned) -> &'s str {
        &self.file()[node.span().range()]
    }

    /// The text of the child in `field`, or nothing.
    pub(super) fn text_of(&self, node: Node<'_>, field: &str) -> &'s str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    /// A node with a syntax error of its own is not read, since what is left of it would mislead.
    pub(super) fn guarded(
        &mut self,
        node: Node<'_>,
        lower: impl FnOnce(&mut Self) -> Kind,
    ) -> Expr {
        // A list of statements survives a broken one.
        let is_list = || matches!(node.kind(), "block" | "statement_block" | "statement_list");
        let is_broken =
            node.has_error() && (is_error(node) || !is_list() && node.children().any(is_error));
        self.unless_broken(node, is_broken, lower)
    }

    /// Every recursion goes through here, so that no source can overflow the stack.
    pub(super) fn unless_broken(
        &mut self,
        node: impl Spanned,
        is_broken: bool,
        lower: impl FnOnce(&mut Self) -> Kind,
    ) -> Expr {
        if is_broken || self.depth >= MAX_NESTING {
            self.note_damage(node.span());
            return Kind::Damaged.at(node);
        }
        self.depth += 1;
        let kind = lower(self);
        self.depth -= 1;
        kind.at(node)
    }

    /// Whether a row of this many parts would nest too deep. It is then noted as damage.
    pub(super) fn is_too_deep(&mut self, parts: usize, node: impl Spanned) -> bool {
        let is_too_deep = self.depth + parts > MAX_NESTING;
        self.index.damage.extend(is_too_deep.then(|| node.span()));
        is_too_deep
    }

    pub(super) fn note_damage(&mut self, span: Span) {
        self.index.damage.push(span);
    }

    pub(super) fn inside_function<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.functions_entered += 1;
        let result = lower(self);
        self.functions_entered -= 1;
        result
    }

    pub(super) fn is_at_top(&self) -> bool {
        self.functions_entered == 0
    }

    pub(super) fn name(&self, node: impl Spanned) -> Expr {
        Kind::Name(self.text(node).into()).at(node)
    }

    /// The name at `node` as a text, which is how a keyword or a property is a key.
    pub(super) fn key(&self, node: impl Spanned) -> Expr {
        Kind::Constant(self.text(node).into()).at(node)
    }

    pub(super) fn number(&self, node: impl Spanned) -> Kind {
        self.text(node).parse().map_or(Kind::Opaque(Vec::new()), Kind::Integer)
    }

    /// Notes a name that a string holds, as `format!("{name}")` does.
    pub(super) fn mention(&mut self, name: &str, offset: usize) {
        self.index.mentions.add(name, offset);
    }

    /// Notes that nothing uses the value of this statement.
    pub(super) fn discard(&mut self, statement: Expr) -> Expr {
        if matches!(statement.kind, Kind::Call(..)) {
            self.index.discarded.insert(statement.span);
        }
        statement
    }

    pub(super) fn declare(&mut self, target: Expr, value: Expr) -> Kind {
        self.assignment(target, value, true)
    }

    pub(super) fn assign(&mut self, target: Expr, value: Expr) -> Kind {
        self.assignment(target, value, false)
    }

    fn assignment(&mut self, target: Expr, mut value: Expr, declares: bool) -> Kind {
        self.note_assigned(&target, declares);
        if let Some(name) = target.last_name() {
            value.give_name(name);
        }
        Kind::Assign(Box::new(Assignment { target, value, declares }))
    }

    fn note_assigned(&mut self, target: &Expr, declares: bool) {
        match &target.kind {
            Kind::Name(name) => {
                self.index.assigned_variables.add(name, target.span.start);
                if !declares && !self.is_at_top() {
                    self.index.reassigned.insert(name.clone());
                }
            }
            Kind::Member(_, name) => self.index.assigned_members.add(name, target.span.start),
            Kind::List(items) | Kind::Map(items) => {
                items.iter().for_each(|it| self.note_assigned(it.value(), declares));
            }
            _ => {}
        }
    }

    /// A `switch` or `match`. Each arm has a condition on [`subject`], or none if it takes all.
    pub(super) fn switch(&mut self, value: Expr, mut arms: Vec<(Option<Expr>, Expr)>) -> Kind {
        let at = value.span;
        let start = self.declare(subject(at), value).over(at);
        let fallback = arms.iter().position(|(condition, _)| condition.is_none());
        let otherwise = fallback.map_or(Kind::Null.over(at), |index| arms.remove(index).1);
        let arms = arms.into_iter().filter_map(|(condition, body)| Some((condition?, body)));
        Kind::Block(vec![start, self.chain(arms.collect(), otherwise)])
    }

    /// Conditions that are tried in turn.
    pub(super) fn chain(&mut self, arms: Vec<(Expr, Expr)>, otherwise: Expr) -> Expr {
        let all = arms.first().zip(arms.last()).map(|(first, last)| first.0.span.to(last.1.span));
        if let Some(all) = all.filter(|all| self.is_too_deep(arms.len(), *all)) {
            return Kind::Damaged.over(all);
        }
        arms.into_iter().rev().fold(otherwise, |otherwise, (condition, body)| {
            let at = body.span;
            Kind::If(Box::new([condition, body, otherwise])).over(at)
        })
    }
}

fn is_error(node: Node<'_>) -> bool {
    node.is_error() || node.has_error() && node.children().next().is_none()
}

pub(super) fn span(node: Node<'_>) -> Span {
    node.span()
}

/// The named children of `node` that are no comments.
pub(super) fn parts(node: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    node.named_children().filter(|it| !it.is_extra() || it.is_error())
}

pub(super) fn has_token(node: Node<'_>, token: &str) -> bool {
    node.children().any(|child| child.kind() == token)
}

pub(super) fn unknown(node: impl Spanned) -> Expr {
    Kind::Opaque(Vec::new()).at(node)
}

pub(super) fn subject(at: Span) -> Expr {
    Kind::Name(SUBJECT.into()).over(at)
}

/// Whether the subject of a `switch` is one of these values. Past a few, it may be anything.
pub(super) fn is_one_of(values: Vec<Expr>, at: Span) -> Expr {
    let list = Kind::List(values.into_iter().map(Item::Plain).collect()).over(at);
    binary(Operator::In, subject(at), list).over(at)
}

pub(super) fn binary(operator: Operator, left: Expr, right: Expr) -> Kind {
    Kind::Binary(operator, Box::new([left, right]))
}

/// An operator as C and its heirs spell it, and as Python does.
pub(super) fn operation(operator: &str, left: Expr, right: Expr) -> Kind {
    let at = left.span.to(right.span);
    let negated = |kind: Kind| Kind::Not(Box::new(kind.over(at)));
    match operator {
        "+" => binary(Operator::Add, left, right),
        "/" => binary(Operator::Divide, left, right),
        "%" => binary(Operator::Remainder, left, right),
        "|" => binary(Operator::Union, left, right),
        "or" | "||" | "??" => binary(Operator::Or, left, right),
        "and" | "&&" => binary(Operator::And, left, right),
        "==" | "===" | "is" => binary(Operator::Equal, left, right),
        "!=" | "!==" | "is not" => negated(binary(Operator::Equal, left, right)),
        "in" => binary(Operator::In, left, right),
        "not in" => negated(binary(Operator::In, left, right)),
        _ => Kind::Opaque(vec![left, right]),
    }
}

pub(super) fn member(owner: Expr, name: &str) -> Kind {
    Kind::Member(Box::new(owner), name.into())
}

pub(super) fn call_builtin(
    name: &'static str,
    at: Span,
    arguments: impl IntoIterator<Item = Expr>,
) -> Kind {
    Kind::Call(
        Box::new(Kind::Builtin(name).over(at)),
        arguments.into_iter().map(Item::Plain).collect(),
    )
}

pub(super) fn literal(content: Span, quoting: Quoting) -> Expr {
    Kind::Text(Literal { content, quoting }).over(content)
}

/// The parts in a row, or the only part itself.
pub(super) fn joined(mut parts: Vec<Expr>) -> Kind {
    match &parts[..] {
        [Expr { kind: Kind::Text(_), .. }] => parts.remove(0).kind,
        _ => Kind::Joined(parts),
    }
}

/// A loop whose number of turns is not known.
pub(super) fn repeated(node: impl Spanned, body: Vec<Expr>) -> Kind {
    Kind::For(Box::new([unknown(node), unknown(node), Kind::Block(body).at(node)]))
}

/// `break` leaves a `switch` or a labelled block as it leaves a loop of one turn.
pub(super) fn breakable(body: Expr) -> Kind {
    let once = Kind::List(vec![Item::Plain(unknown(body.span))]).over(body.span);
    Kind::For(Box::new([unknown(body.span), once, body]))
}

impl Kind {
    pub(super) fn at(self, node: impl Spanned) -> Expr {
        self.over(node.span())
    }

    /// Code is kept for long, so its lists give back the room that they have to spare.
    pub(super) fn over(mut self, span: Span) -> Expr {
        match &mut self {
            Kind::Opaque(parts) | Kind::Joined(parts) | Kind::Block(parts) => parts.shrink_to_fit(),
            Kind::Call(_, items)
            | Kind::List(items)
            | Kind::Map(items)
            | Kind::Struct(_, items) => items.shrink_to_fit(),
            _ => {}
        }
        Expr { span, kind: self }
    }
}

impl Expr {
    pub(super) fn declared_as(self, annotation: Option<Annotation>) -> Expr {
        let at = self.span;
        match annotation {
            Some(annotation) => Kind::Declared(Box::new(self), Box::new(annotation)).over(at),
            None => self,
        }
    }

    /// A function goes by the name under which it is stored.
    pub(super) fn give_name(&mut self, name: &Name) {
        match &mut self.kind {
            Kind::Function(function) if function.name.is_empty() => function.name = name.clone(),
            Kind::Declared(value, _) | Kind::Lazy(value) => value.give_name(name),
            _ => {}
        }
    }

    /// The same block as the body of a function that gives nothing unless it returns.
    pub(super) fn without_value(self) -> Expr {
        let at = self.span;
        Kind::Block(vec![self, Kind::Null.over(at)]).over(at)
    }
}

impl Function {
    pub(super) fn new(
        name: &str,
        node: impl Spanned,
        parameters: Vec<Parameter>,
        body: Expr,
    ) -> Function {
        Function {
            name: name.into(),
            span: node.span(),
            role: Role::Plain,
            receiver: None,
            parameters,
            returns: None,
            decorators: Vec::new(),
            body,
        }
    }
}

impl Parameter {
    pub(super) fn new(target: Expr, annotation: Option<Annotation>) -> Parameter {
        Parameter { target, takes: Takes::One, default: None, annotation }
    }
}

impl Member {
    pub(super) fn method(function: Function) -> Member {
        let (name, at) = (function.name.clone(), function.span);
        Member { name, value: Some(Kind::Function(Box::new(function)).over(at)), annotation: None }
    }
}
