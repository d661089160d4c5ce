//! Reads Python's expressions.

use base::source::Span;
use ruff_python_ast::str::Quote;
use ruff_python_ast::str_prefix::AnyStringPrefix;
use ruff_python_ast::{
    self as ast, AnyNodeRef, ArgOrKeyword, Expr as Node, StringFlags, StringLike, StringLikePart,
};

use super::Python;
use crate::code::{Expr, Function, Item, Kind, Language, Quoting};
use crate::readers::lowering::{
    Lowering, Spanned, call_builtin, joined, literal, member, operation, unknown,
};

impl Lowering<'_, Python<'_>> {
    pub(super) fn expression(&mut self, node: &Node) -> Expr {
        let is_broken = self.state.syntax.errors.has_any_in(node.span());
        self.unless_broken(node, is_broken, |this| match node {
            Node::Name(_) => this.name(node).kind,
            Node::NoneLiteral(_) => Kind::Null,
            Node::BooleanLiteral(it) => Kind::Boolean(it.value),
            Node::NumberLiteral(_) => this.number(node),
            Node::StringLiteral(it) => this.strings(it.into()),
            Node::BytesLiteral(it) => this.strings(it.into()),
            Node::FString(it) => this.strings(it.into()),
            Node::TString(it) => this.strings(it.into()),
            Node::Attribute(it) => member(this.expression(&it.value), this.text(&it.attr)),
            Node::Subscript(it) => {
                Kind::Index(Box::new([this.expression(&it.value), this.expression(&it.slice)]))
            }
            // Only `[start:]` is followed, which is how a prefix is cut off a name.
            Node::Slice(ast::ExprSlice { lower: Some(start), upper: None, step: None, .. }) => {
                Kind::List(vec![Item::Plain(this.expression(start))])
            }
            Node::Slice(it) => {
                this.opaque([&it.lower, &it.upper, &it.step].into_iter().flatten().map(|it| &**it))
            }
            Node::Call(it) => this.call(it),
            Node::List(ast::ExprList { elts, .. }) | Node::Tuple(ast::ExprTuple { elts, .. }) => {
                Kind::List(elts.iter().map(|it| this.item(it)).collect())
            }
            Node::Set(it) => this.opaque(&it.elts),
            Node::Dict(it) => Kind::Map(it.iter().map(|it| this.entry(it, node)).collect()),
            Node::ListComp(ast::ExprListComp { elt, generators, .. })
            | Node::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                let value = this.expression(elt);
                this.comprehension(value, generators, node).kind
            }
            Node::SetComp(it) => {
                let value = this.expression(&it.elt);
                call_builtin("set", node.span(), [this.comprehension(value, &it.generators, node)])
            }
            Node::DictComp(it) => {
                let key = it.key.as_ref().map_or(unknown(node), |it| this.expression(it));
                let value = this.expression(&it.value);
                let at = key.span.to(value.span);
                let pair = Kind::List(vec![Item::Plain(key), Item::Plain(value)]).over(at);
                call_builtin("dict", node.span(), [this.comprehension(pair, &it.generators, node)])
            }
            Node::Await(it) => this.expression(&it.value).kind,
            Node::BinOp(it) => {
                operation(it.op.as_str(), this.expression(&it.left), this.expression(&it.right))
            }
            Node::BoolOp(it) if this.is_too_deep(it.values.len(), node) => Kind::Damaged,
            Node::BoolOp(it) => {
                let join = |left: Expr, right: Expr| {
                    let at = left.span.to(right.span);
                    operation(it.op.as_str(), left, right).over(at)
                };
                let operands = it.values.iter().map(|it| this.expression(it));
                operands.reduce(join).map_or(Kind::Damaged, |it| it.kind)
            }
            Node::Compare(it) => match (&*it.ops, &*it.comparators) {
                ([operator], [right]) => {
                    operation(operator.as_str(), this.expression(&it.left), this.expression(right))
                }
                (_, others) => this.opaque([&*it.left].into_iter().chain(others)),
            },
            Node::UnaryOp(it) if it.op.is_not() => {
                Kind::Not(Box::new(this.expression(&it.operand)))
            }
            Node::UnaryOp(ast::ExprUnaryOp { operand: value, .. })
            | Node::Starred(ast::ExprStarred { value, .. }) => this.opaque([&**value]),
            Node::If(it) => {
                Kind::If(Box::new([&it.test, &it.body, &it.orelse].map(|it| this.expression(it))))
            }
            Node::Lambda(it) => {
                let parameters = it.parameters.as_ref().map(|it| this.parameters(it));
                let body = this.inside_function(|this| this.expression(&it.body));
                let function = Function::new("", node, parameters.unwrap_or_default(), body);
                Kind::Function(Box::new(function))
            }
            Node::Named(it) => {
                let (target, value) = (this.expression(&it.target), this.expression(&it.value));
                this.declare(target, value)
            }
            Node::Yield(it) => this.yielding(it.value.as_deref(), node),
            Node::YieldFrom(it) => this.yielding(Some(&it.value), node),
            Node::EllipsisLiteral(_) | Node::IpyEscapeCommand(_) => unknown(node).kind,
        })
    }

    fn opaque<'n>(&mut self, operands: impl IntoIterator<Item = &'n Node>) -> Kind {
        Kind::Opaque(operands.into_iter().map(|it| self.expression(it)).collect())
    }

    /// A generator's result is not followed.
    fn yielding(&mut self, value: Option<&Node>, node: &Node) -> Kind {
        let leaves = Kind::Return(Box::new(unknown(node))).at(node);
        Kind::If(Box::new([self.opaque(value).at(node), leaves, unknown(node)]))
    }

    /// A comprehension is its loops and its conditions around its value.
    fn comprehension(&mut self, value: Expr, loops: &[ast::Comprehension], node: &Node) -> Expr {
        if self.is_too_deep(loops.iter().map(|it| it.ifs.len() + 1).sum(), node) {
            return Kind::Damaged.at(node);
        }
        let wrap = |value, ast::Comprehension { target, iter, ifs, .. }: &ast::Comprehension| {
            let body = ifs.iter().rev().fold(value, |then, test| {
                Kind::If(Box::new([self.expression(test), then, Kind::Skip.at(test)])).at(node)
            });
            Kind::For(Box::new([self.expression(target), self.expression(iter), body])).at(node)
        };
        let whole = loops.iter().rev().fold(value, wrap);
        // Several loops would give a list of lists.
        if loops.len() == 1 { whole } else { Kind::Opaque(vec![whole]).at(node) }
    }

    fn call(&mut self, node: &ast::ExprCall) -> Kind {
        let (callee, list) = (self.expression(&node.func), (&node.arguments).into());
        let argument = |argument| match argument {
            ArgOrKeyword::Arg(value @ Node::Starred(_)) => self.item(value),
            ArgOrKeyword::Arg(value) => Item::Plain(self.enclosed(value, list)),
            ArgOrKeyword::Keyword(ast::Keyword { arg: Some(name), value, .. }) => {
                Item::Keyed(self.key(name), self.enclosed(value, list))
            }
            ArgOrKeyword::Keyword(it) => Item::SpreadKeys(self.enclosed(&it.value, list)),
        };
        Kind::Call(Box::new(callee), node.arguments.iter_source_order().map(argument).collect())
    }

    fn item(&mut self, node: &Node) -> Item {
        match node {
            Node::Starred(it) => Item::Spread(self.expression(&it.value)),
            _ => Item::Plain(self.expression(node)),
        }
    }

    fn entry(&mut self, ast::DictItem { key, value }: &ast::DictItem, map: &Node) -> Item {
        match key {
            Some(key) => Item::Keyed(self.expression(key), self.enclosed(value, map.into())),
            None => Item::SpreadKeys(self.enclosed(value, map.into())),
        }
    }

    /// An edit adds the next item after this one's span, which must therefore have its parentheses.
    fn enclosed(&mut self, item: &Node, list: AnyNodeRef<'_>) -> Expr {
        let after = self.file()[item.span().end..].trim_start();
        let may_be_enclosed =
            after.starts_with([')', '#']) && item.span().end + 1 < list.span().end;
        let span =
            if may_be_enclosed { self.state.syntax.enclosed(item, list) } else { item.span() };
        Expr { span, ..self.expression(item) }
    }

    fn strings(&mut self, strings: StringLike<'_>) -> Kind {
        let mut pieces = Vec::with_capacity(1);
        strings.parts().for_each(|string| self.string(string, &mut pieces));
        joined(pieces)
    }

    /// Adds the stretches of text in a string, and the values between them.
    fn string(&mut self, string: StringLikePart<'_>, pieces: &mut Vec<Expr>) {
        let (flags, content) = (string.flags(), string.content_range().span());
        let quote = if flags.quote_style() == Quote::Double { '"' } else { '\'' };
        let quoting = Quoting {
            fence: if flags.is_triple_quoted() { 2 } else { 0 },
            is_raw: flags.is_raw_string(),
            is_bytes: matches!(flags.prefix(), AnyStringPrefix::Bytes(_)),
            has_doubled_braces: string.is_interpolated_string(),
            ..Quoting::new(Language::Python, quote)
        };
        let elements = match string {
            StringLikePart::FString(it) => Some(&it.elements),
            StringLikePart::TString(it) => Some(&it.elements),
            StringLikePart::String(_) | StringLikePart::Bytes(_) => None,
        };
        let mut start = content.start;
        for hole in elements.into_iter().flat_map(|it| it.interpolations()) {
            pieces.push(literal(Span::new(start, hole.span().start), quoting));
            let value = self.expression(&hole.expression);
            // A conversion, a format or a `=` changes the text.
            let is_plain = hole.conversion.is_none()
                && hole.format_spec.is_none()
                && hole.debug_text.is_none();
            pieces.push(if is_plain { value } else { Kind::Opaque(vec![value]).at(hole) });
            start = hole.span().end;
        }
        pieces.push(literal(Span::new(start, content.end.max(start)), quoting));
    }
}
