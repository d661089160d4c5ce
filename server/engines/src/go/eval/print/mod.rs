//! Prints values as Go's `fmt` does.

mod float;
mod scalar;

use std::mem;

use base::limits::{Budget, Limit};
use template::output::stand_in;

use super::super::text_method;
use super::format::{Action, Directive, Directives, Flags, MAX_SIZE, STRING_VERBS, Size};
use super::function::check_size;
use super::value::{ANY, IntegerType, Pointer, Value};
use super::{BYTES_PER_STEP, time};

type Printed = Result<(), Limit>;

/// `print`: a space goes between two neighbours if neither is a string.
pub(super) fn print(values: &[Value], budget: &mut Budget) -> Result<Vec<u8>, Limit> {
    let mut printer = Printer::new(budget);
    let is_string = |at: usize| matches!(values[at].underlying(), Value::String(_));
    for (at, value) in values.iter().enumerate() {
        if at > 0 && !is_string(at - 1) && !is_string(at) {
            printer.write(" ")?;
        }
        printer.argument(value, 'v')?;
    }
    Ok(printer.out)
}

pub(super) fn println(values: &[Value], budget: &mut Budget) -> Result<Vec<u8>, Limit> {
    let mut printer = Printer::new(budget);
    printer.separated(values, " ", |printer, value| printer.argument(value, 'v'))?;
    printer.write("\n")?;
    Ok(printer.out)
}

pub(super) fn printf(
    format: &[u8],
    values: &[Value],
    budget: &mut Budget,
) -> Result<Vec<u8>, Limit> {
    let mut printer = Printer::new(budget);
    let mut directives = Directives::new(format, values.len());
    let mut done = 0;
    for directive in &mut directives {
        printer.write(&format[done..directive.range.start])?;
        printer.directive(&directive, values)?;
        done = directive.range.end;
    }
    printer.write(&format[done..])?;
    if let extra @ [_, ..] = &values[directives.extra()] {
        printer.style = Style::default();
        printer.write("%!(EXTRA ")?;
        printer.separated(extra, ", ", Printer::type_and_value)?;
        printer.write(")")?;
    }
    Ok(printer.out)
}

/// What an action prints in place of `value`.
pub(super) fn shown(value: &Value) -> Value {
    match value {
        Value::Nil => Value::string("<no value>"),
        _ => value.pointee().clone(),
    }
}

/// The call that gives the text of `value` under `verb`, if only the program can make it.
pub(super) fn text_call(value: &Value, verb: char) -> Option<String> {
    let Value::Named(named) = value.pointee() else { return None };
    let method = text_method(&named.ty)?;
    (method.name == "Format" || STRING_VERBS.contains(verb))
        .then(|| format!("{}.{}", named.type_name(), method.name))
}

struct Printer<'b> {
    out: Vec<u8>,
    budget: &'b mut Budget,
    style: Style,
    /// Inside a `%!`, where Go shows a value without asking for its `String`.
    is_complaining: bool,
}

#[derive(Clone, Copy, Default)]
struct Style {
    flags: Flags,
    width: usize,
    precision: Option<usize>,
    /// `%#v`.
    as_source: bool,
    /// `%+v`.
    with_names: bool,
}

impl<'b> Printer<'b> {
    fn new(budget: &'b mut Budget) -> Printer<'b> {
        Printer { out: Vec::new(), budget, style: Style::default(), is_complaining: false }
    }

    fn write(&mut self, text: impl AsRef<[u8]>) -> Printed {
        let text = text.as_ref();
        check_size(self.out.len() + text.len())?;
        self.budget.spend(1 + text.len() / BYTES_PER_STEP)?;
        self.out.extend_from_slice(text);
        Ok(())
    }

    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T) -> Printed,
    ) -> Printed {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.write(separator)?;
            }
            print(self, item)?;
        }
        Ok(())
    }

    fn directive(&mut self, directive: &Directive, values: &[Value]) -> Printed {
        let size = |size| match size {
            Size::Unset => None,
            Size::Fixed(size) => Some(size as i128),
            Size::Star(argument) => match *values[argument?].underlying() {
                Value::Integer(size, _) if size.abs() <= MAX_SIZE as i128 => Some(size),
                _ => None,
            },
        };
        let width = size(directive.width);
        let precision = size(directive.precision).and_then(|size| usize::try_from(size).ok());
        if matches!(directive.width, Size::Star(_)) && width.is_none() {
            self.write("%!(BADWIDTH)")?;
        }
        if matches!(directive.precision, Size::Star(_)) && precision.is_none() {
            self.write("%!(BADPREC)")?;
        }
        let (verb, argument) = match directive.action {
            Action::Print { verb, argument } => (verb, argument),
            Action::Percent => return self.write("%"),
            Action::Missing(verb) => return self.write(format!("%!{verb}(MISSING)")),
            Action::BadIndex(verb) => return self.write(format!("%!{verb}(BADINDEX)")),
            Action::NoVerb => return self.write("%!(NOVERB)"),
        };

        let (mut flags, width) = (directive.flags, width.unwrap_or(0));
        flags.left |= width < 0;
        flags.zeros &= !flags.left;
        let is_general = matches!(verb, 'v' | 'w');
        self.style = Style {
            as_source: is_general && mem::take(&mut flags.alternate),
            with_names: is_general && mem::take(&mut flags.plus),
            flags,
            width: width.unsigned_abs() as usize,
            precision,
        };
        self.argument(&values[argument], verb)
    }

    fn argument(&mut self, value: &Value, verb: char) -> Printed {
        match (value, verb) {
            (Value::Nil, 'v' | 'T') => self.pad("<nil>"),
            (Value::Nil, _) | (_, 'w') => self.complain(value, verb),
            (_, 'T') => self.plain(value.type_name().as_bytes()),
            (Value::List(_) | Value::Map(_) | Value::Pointer(_) | Value::Zone(_), 'p') => {
                self.address(value, verb)
            }
            (_, 'p') => self.complain(value, verb),
            (Value::Pointer(_), _) if text_call(value, verb).is_some() => self.value(value, verb),
            (Value::Pointer(_), _)
                if matches!(value.target(), Value::Struct(_) | Value::List(_) | Value::Map(_)) =>
            {
                self.write("&")?;
                self.value(value.target(), verb)
            }
            _ => self.value(value, verb),
        }
    }

    fn value(&mut self, value: &Value, verb: char) -> Printed {
        if let Some(call) =
            text_call(value, verb).filter(|_| !self.is_complaining && !self.style.as_source)
        {
            return self.write(stand_in(&call));
        }
        let value = value.underlying();
        if let Some(text) = self.own_text(value, verb) {
            let text = text.as_bytes();
            return if self.style.as_source { self.plain(text) } else { self.string(text, verb) };
        }
        if let Some(printed) = self.scalar(value, verb) {
            return printed;
        }
        match value {
            Value::Nil if self.style.as_source => self.write(format!("{ANY}(nil)")),
            Value::Nil => self.write("<nil>"),
            Value::List(_) | Value::Map(_) if self.style.as_source && value.is_nil() => {
                self.write(format!("{}(nil)", value.type_name()))
            }
            Value::List(list)
                if *list.item_type == *IntegerType::BYTE.0 && "sqxX".contains(verb) =>
            {
                let bytes: Vec<u8> =
                    value.items().iter().map(|byte| byte.integer() as u8).collect();
                self.string(&bytes, verb)
            }
            Value::List(_) => {
                self.parts(value, ["[", "]"], value.items(), |this, item| this.value(item, verb))
            }
            Value::Map(map) => {
                self.parts(value, ["map[", "]"], &map.entries, |this, (key, item)| {
                    this.value(&Value::String(key.clone()), verb)?;
                    this.write(":")?;
                    this.value(item, verb)
                })
            }
            Value::Struct(object) => {
                let fields = object.record.fields.keys().zip(&object.values);
                let fields = fields.filter_map(|(name, value)| Some((&**name, value.as_ref()?)));
                self.fields(value, fields, verb)
            }
            Value::Time(time) => {
                let fields = time.private_fields();
                let was_complaining = mem::replace(&mut self.is_complaining, true);
                self.fields(value, fields.iter().map(|(name, value)| (*name, value)), verb)?;
                self.is_complaining = was_complaining;
                Ok(())
            }
            Value::Pointer(_) | Value::Zone(_) if "vbodxX".contains(verb) => {
                self.address(value, verb)
            }
            Value::StandIn(code) => self.write(stand_in(code)),
            _ => self.complain(value, verb),
        }
    }

    /// The result of the value's `String` or `GoString` method, if `verb` calls for it.
    fn own_text(&self, value: &Value, verb: char) -> Option<String> {
        match value.target() {
            _ if self.is_complaining => None,
            Value::Time(time) if self.style.as_source => Some(time.to_source()),
            Value::Pointer(pointer) if is_nil_time(pointer) && STRING_VERBS.contains(verb) => {
                Some("<nil>".to_owned())
            }
            target if !self.style.as_source => {
                time::text(target).filter(|_| STRING_VERBS.contains(verb))
            }
            _ => None,
        }
    }

    fn fields<'v>(
        &mut self,
        whole: &Value,
        fields: impl Iterator<Item = (&'v str, &'v Value)>,
        verb: char,
    ) -> Printed {
        self.parts(whole, ["{", "}"], fields, |this, (name, value)| {
            if this.style.as_source || this.style.with_names {
                this.write(format!("{name}:"))?;
            }
            this.value(value, verb)
        })
    }

    fn parts<T>(
        &mut self,
        whole: &Value,
        [open, close]: [&str; 2],
        parts: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T) -> Printed,
    ) -> Printed {
        if self.style.as_source {
            self.write(format!("{}{{", whole.type_name()))?;
            self.separated(parts, ", ", print)?;
            self.write("}")
        } else {
            self.write(open)?;
            self.separated(parts, " ", print)?;
            self.write(close)
        }
    }

    fn address(&mut self, value: &Value, verb: char) -> Printed {
        let address = if value.is_nil() { "nil".to_owned() } else { stand_in("memory address") };
        match verb {
            _ if self.style.as_source => self.write(format!("({})({address})", value.type_name())),
            _ if !value.is_nil() => self.write(address),
            'v' => self.pad("<nil>"),
            'p' => self.hexadecimal(0, !self.style.flags.alternate),
            _ => self.integer(0, verb),
        }
    }

    /// Prints `%!d(string=text)` for a verb that does not fit.
    fn complain(&mut self, value: &Value, verb: char) -> Printed {
        self.write(format!("%!{verb}("))?;
        let was_complaining = mem::replace(&mut self.is_complaining, true);
        self.type_and_value(value)?;
        self.is_complaining = was_complaining;
        self.write(")")
    }

    fn type_and_value(&mut self, value: &Value) -> Printed {
        if let Value::Nil = value {
            return self.write("<nil>");
        }
        self.write(format!("{}=", value.type_name()))?;
        self.argument(value, 'v')
    }
}

fn is_nil_time(pointer: &Pointer) -> bool {
    pointer.target.is_none() && &*pointer.target_type == "time.Time"
}
