//! Reads variables.

use base::limits::Limit;
use template::parse::Name;

use super::scope::{Scope, items};
use super::value::{Text, Value};
use super::{BYTES_PER_STEP, Evaluator, Failure, ITEMS_PER_STEP, Outcome};
use crate::handlebars::Port;
use crate::handlebars::ast::{Literal, Path};

/// Why a path is read, which decides what happens at a missing value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Even strict mode lets its last name be missing.
    Argument,
    /// To print it, or to open a section.
    Head,
    /// To see whether the data has something in place of a missing helper.
    Callee,
}

/// Which `as |…|` holds a name, counted outwards, and at which place.
#[derive(Clone, Copy)]
pub(super) struct BlockParam {
    depth: usize,
    index: usize,
}

impl<'a> Evaluator<'a> {
    pub(super) fn path(
        &mut self,
        path: &Path,
        purpose: Purpose,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Value<'a>> {
        self.budget.spend(path.span.len() / BYTES_PER_STEP)?;
        if let Some(param) = self.block_param(path, scope)? {
            let value = param.value(path, scope)?;
            return self.follow(value, path, 1, Purpose::Argument, false, scope);
        }
        let context = || match path.depth {
            0 => scope.context.clone(),
            depth => scope.level(depth),
        };
        if path.segments.first().is_none_or(|first| first.text.is_empty()) {
            Ok(context())
        } else if path.is_data {
            self.data(path, purpose, scope)
        } else {
            let mut owner = context();
            if self.engine.port == Port::Raymond && !path.is_scoped {
                for outer in items(scope.levels) {
                    if owner.get(&path.segments[0].text, &mut self.budget)?.is_none() {
                        owner = outer.clone();
                    }
                }
            }
            self.follow(owner, path, 0, purpose, purpose == Purpose::Callee, scope)
        }
    }

    /// The block parameter that `path` starts with.
    pub(super) fn block_param(
        &mut self,
        path: &Path,
        scope: &Scope<'_, 'a>,
    ) -> Result<Option<BlockParam>, Limit> {
        let Some(first) = path.segments.first().filter(|_| !path.is_scoped && path.depth == 0)
        else {
            return Ok(None);
        };
        let mut passed = 0;
        let found = items(scope.param_names).enumerate().find_map(|(depth, names)| {
            passed += 1 + names.len();
            let index = names.iter().position(|name| name.text == first.text)?;
            Some(BlockParam { depth, index })
        });
        self.budget.spend(passed / ITEMS_PER_STEP)?;
        Ok(found)
    }

    fn data(&mut self, path: &Path, purpose: Purpose, scope: &Scope<'_, 'a>) -> Outcome<Value<'a>> {
        // `@_parent.index` is an older way to write `@../index`.
        let leading = &path.segments[..path.segments.len() - 1];
        let at = leading.iter().take_while(|name| &*name.text == "_parent").count();
        self.budget.spend(1 + at)?;
        let Some(frame) = scope.frame.ancestor(path.depth + at) else {
            return self.follow(Value::Undefined, path, at, purpose, true, scope);
        };
        let variable = match (&*path.segments[at].text, frame.partial_block) {
            ("partial-block", Some(block)) => Some(self.partial_block_text(block, scope)?),
            (name, _) => frame.variable(name),
        };
        if variable.is_none() && scope.is_strict && purpose != Purpose::Argument {
            return Err(missing(path, scope));
        }
        self.follow(variable.unwrap_or(Value::Undefined), path, at + 1, purpose, true, scope)
    }

    /// Follows the segments of `path` from number `from` on. A null on the way is the result,
    /// and with `keeps_false` so is any other false value.
    fn follow(
        &mut self,
        mut value: Value<'a>,
        path: &Path,
        from: usize,
        purpose: Purpose,
        keeps_false: bool,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Value<'a>> {
        for (index, name) in path.segments.iter().enumerate().skip(from) {
            if scope.is_strict && value.is_nullish() {
                return Err(missing(path, scope));
            }
            if value.is_nullish() || !scope.is_strict && keeps_false && !value.is_truthy() {
                break;
            }
            let lacks_it = self.engine.port != Port::None
                && name.text == "length"
                && matches!(value, Value::Array(..) | Value::String(_));
            let field = value.get(&name.text, &mut self.budget)?.filter(|_| !lacks_it);
            let is_last = index + 1 == path.segments.len();
            if scope.is_strict && is_last && purpose != Purpose::Argument {
                if field.is_none() {
                    return Err(missing(path, scope));
                }
                if let Value::String(_) = value {
                    let message = format!("strict mode cannot read `{}` of a string", name.text);
                    return Err(Failure::new(scope, path.span, message));
                }
            }
            value = field.unwrap_or(Value::Undefined);
        }
        Ok(value)
    }
}

impl BlockParam {
    fn value<'a>(self, path: &Path, scope: &Scope<'_, 'a>) -> Outcome<Value<'a>> {
        let Some(values) = items(scope.param_values).nth(self.depth).flatten() else {
            let Name { text, span } = &path.segments[0];
            let message = format!("the block parameter `{text}` is given no value here");
            return Err(Failure::new(scope, *span, message));
        };
        Ok(values.get(self.index).map_or(Value::Undefined, Value::clone))
    }
}

fn missing(path: &Path, scope: &Scope<'_, '_>) -> Failure {
    let message = format!("`{}` is missing, which strict mode refuses", scope.text(path.span));
    Failure::new(scope, path.span, message)
}

impl From<&Literal> for Value<'_> {
    fn from(literal: &Literal) -> Self {
        match literal {
            Literal::String(text) => Value::String(Text::Shared(text.clone())),
            Literal::Number(number) => Value::Number(*number),
            Literal::Boolean(boolean) => Value::Boolean(*boolean),
            Literal::Null => Value::Null,
            Literal::Undefined | Literal::Json => Value::Undefined,
        }
    }
}
