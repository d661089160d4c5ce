//! The filters, tests and functions of Jinja2, and the methods of Python's own types.

use super::builtins::Gives::{self, *};

/// A signature, its result, and what it does.
///
/// `|` parts the names of one thing. `?` marks an optional parameter, `*` takes any further
/// arguments, and `**` any keywords. The value before `|`, `is` or `.` is not listed.
pub(super) type Row = (&'static str, Gives, &'static str);

#[rustfmt::skip]
pub(super) const FILTERS: &[Row] = &[
    ("abs()", Number, "The number without its sign."),
    ("attr(name)", Any, "The attribute of this name. It never finds a key of a dict."),
    ("batch(linecount, fill_with?)", Batches, "Cuts the items into lists of `linecount` each."),
    ("capitalize()", Text, "The text with a capital first, and the rest in lower case."),
    ("center(width?)", Text, "Pads the text on both sides, to 80 characters unless told."),
    ("default|d(default_value?, boolean?)", Fallback, "A fallback for an undefined value. With `boolean`, for an empty one too."),
    ("dictsort(case_sensitive?, by?, reverse?)", Pairs, "The pairs of key and value, sorted by key unless told."),
    ("escape|e()", Text, "Writes `&`, `<`, `>` and quotes as HTML entities."),
    ("filesizeformat(binary?)", Text, "A count of bytes in a fitting unit, such as `4.1 MB`."),
    ("first()", Item, "The first item."),
    ("float(default?)", Number, "The value as a decimal number, or `default` if it is none."),
    ("forceescape()", Text, "Escapes for HTML, even if the text is marked as safe."),
    ("format(*values, **)", Text, "Fills codes such as `%s` and `%.2f` in the text."),
    ("groupby(attribute, default?, case_sensitive?)", Groups, "Sorted pairs of a `grouper` and the `list` of items that have it."),
    ("indent(width?, first?, blank?)", Text, "Indents lines. It skips the first and the empty ones unless told."),
    ("int(default?, base?)", Integer, "The value as a whole number, or `default` if it is none."),
    ("items()", Pairs, "The pairs of key and value. An undefined value has none."),
    ("join(d?, attribute?)", Text, "The items as one text, with `d` between them."),
    ("last()", Item, "The last item."),
    ("length|count()", Integer, "The number of items or characters."),
    ("list()", Items, "The items as a list."),
    ("lower()", Text, "The text in lower case."),
    ("map(*filter, **)", Mapped, "Applies a filter to each item, or with `attribute=` reads a field of each."),
    ("max(case_sensitive?, attribute?)", Item, "The greatest item."),
    ("min(case_sensitive?, attribute?)", Item, "The least item."),
    ("pprint()", Text, "The value as Python's `pprint` lays it out."),
    ("random()", Item, "An item, picked anew in each render."),
    ("reject(test?, *arguments, **)", Items, "The items that fail the test, or else the empty ones."),
    ("rejectattr(attribute, test?, *arguments, **)", Items, "The items whose field fails the test, or else is empty."),
    ("replace(old, new, count?)", Text, "The text with `new` in place of each `old`."),
    ("reverse()", Reversed, "The items or characters, last first."),
    ("round(precision?, method?)", Number, "Rounds to `precision` decimals. `method` is `common`, `ceil` or `floor`."),
    ("safe()", Text, "Marks the text as needing no escapes."),
    ("select(test?, *arguments, **)", Items, "The items that pass the test, or else are not empty."),
    ("selectattr(attribute, test?, *arguments, **)", Items, "The items whose field passes the test, or else is not empty."),
    ("slice(slices, fill_with?)", Batches, "Cuts the items into this many lists."),
    ("sort(reverse?, case_sensitive?, attribute?)", Items, "The items in rising order."),
    ("string()", Text, "The value as text."),
    ("striptags()", Text, "The text without HTML tags, and with single spaces."),
    ("sum(attribute?, start?)", Any, "Adds up the items, or one field of each."),
    ("title()", Text, "The text with a capital at the start of each word."),
    ("tojson(indent?)", Text, "The value as JSON, with sorted keys. It escapes `<`, `>`, `&`, `'` and all but ASCII."),
    ("trim(chars?)", Text, "The text without white space, or `chars`, at its ends."),
    ("truncate(length?, killwords?, end?, leeway?)", Text, "Cuts a long text after a word, at 255 characters unless told."),
    ("unique(case_sensitive?, attribute?)", Items, "The items without repeats."),
    ("upper()", Text, "The text in capitals."),
    ("urlencode()", Text, "A text as part of a URL, or a dict as its query."),
    ("urlize(trim_url_limit?, nofollow?, target?, rel?, extra_schemes?)", Text, "Makes HTML links of the addresses in the text."),
    ("wordcount()", Integer, "The number of words."),
    ("wordwrap(width?, break_long_words?, wrapstring?, break_on_hyphens?)", Text, "Breaks lines, at 79 characters unless told."),
    ("xmlattr(autospace?)", Text, "A dict as the attributes of an XML tag."),
];

#[rustfmt::skip]
pub(super) const TESTS: &[Row] = &[
    ("defined()", Boolean, "Whether the name or field exists. `None` does."),
    ("undefined()", Boolean, "Whether the name or field is missing."),
    ("none()", Boolean, "Whether it is `None`."),
    ("boolean()", Boolean, "Whether it is `True` or `False`."),
    ("callable()", Boolean, "Whether it is a function, method or macro."),
    ("divisibleby(num)", Boolean, "Whether dividing it by `num` leaves nothing over."),
    ("eq|equalto|==(other)", Boolean, "Whether it equals `other`."),
    ("escaped()", Boolean, "Whether it is marked as safe for HTML."),
    ("even()", Boolean, "Whether it is an even number."),
    ("false()", Boolean, "Whether it is `False` itself, and not just empty."),
    ("filter()", Boolean, "Whether a filter has this name."),
    ("float()", Boolean, "Whether it is a decimal number."),
    ("ge|>=(other)", Boolean, "Whether it is at least `other`."),
    ("gt|greaterthan|>(other)", Boolean, "Whether it is more than `other`."),
    ("in(seq)", Boolean, "Whether `seq` holds it."),
    ("integer()", Boolean, "Whether it is a whole number."),
    ("iterable()", Boolean, "Whether a loop can run over it. That is true of a string too."),
    ("le|<=(other)", Boolean, "Whether it is at most `other`."),
    ("lower()", Boolean, "Whether its letters are all in lower case."),
    ("lt|lessthan|<(other)", Boolean, "Whether it is less than `other`."),
    ("mapping()", Boolean, "Whether it is a dict."),
    ("ne|!=(other)", Boolean, "Whether it differs from `other`."),
    ("number()", Boolean, "Whether it is a number or a boolean."),
    ("odd()", Boolean, "Whether it is an odd number."),
    ("sameas(other)", Boolean, "Whether it is the very same object as `other`."),
    ("sequence()", Boolean, "Whether it has a length and subscripts, as lists, strings and dicts do."),
    ("string()", Boolean, "Whether it is text."),
    ("test()", Boolean, "Whether a test has this name."),
    ("true()", Boolean, "Whether it is `True` itself."),
    ("upper()", Boolean, "Whether its letters are all capitals."),
];

#[rustfmt::skip]
pub(super) const GLOBALS: &[Row] = &[
    ("range(start_or_stop, stop?, step?)", Integers, "Whole numbers from the start, or 0, to just before the stop."),
    ("dict(pairs?, **)", Any, "A dict of the keyword arguments."),
    ("namespace(fields?, **)", Namespace, "An object whose fields `set` can change, also from inside a loop."),
    ("cycler(*items)", Any, "An object whose `next()` gives the items in turn, round and round."),
    ("joiner(sep?)", Any, "A function that gives nothing at its first call, and `sep` after that."),
    ("lipsum(n?, html?, min?, max?)", Text, "Paragraphs of filler text."),
];

#[rustfmt::skip]
pub(super) const STRING_METHODS: &[Row] = &[
    ("capitalize()", Text, "The text with a capital first, and the rest in lower case."),
    ("casefold()", Text, "The text in a form for comparing without regard to case."),
    ("center(width, fillchar?)", Text, "Pads the text on both sides."),
    ("count(sub, start?, end?)", Integer, "How often `sub` occurs."),
    ("encode(encoding?, errors?)", Any, "The text as bytes."),
    ("endswith(suffix, start?, end?)", Boolean, "Whether the text ends with `suffix`, or one of a tuple."),
    ("expandtabs(tabsize?)", Text, "The text with spaces in place of tabs."),
    ("find(sub, start?, end?)", Integer, "Where `sub` first occurs, or -1."),
    ("format(*values, **)", Text, "Fills each `{}` or `{name}` in the text."),
    ("format_map(mapping)", Text, "Fills each `{name}` in the text from a dict."),
    ("index(sub, start?, end?)", Integer, "Where `sub` first occurs. It fails if nowhere."),
    ("isalnum()", Boolean, "Whether it is all letters and digits."),
    ("isalpha()", Boolean, "Whether it is all letters."),
    ("isascii()", Boolean, "Whether it is all ASCII."),
    ("isdigit|isdecimal|isnumeric()", Boolean, "Whether it is all digits."),
    ("isidentifier()", Boolean, "Whether it can be a name in Python."),
    ("islower()", Boolean, "Whether its letters are all in lower case."),
    ("isprintable()", Boolean, "Whether it is free of control characters."),
    ("isspace()", Boolean, "Whether it is all white space."),
    ("istitle()", Boolean, "Whether each word starts with its only capital."),
    ("isupper()", Boolean, "Whether its letters are all capitals."),
    ("join(items)", Text, "The strings in `items`, with this text between them."),
    ("ljust(width, fillchar?)", Text, "Pads the text on the right."),
    ("lower()", Text, "The text in lower case."),
    ("lstrip(chars?)", Text, "The text without white space, or `chars`, at its start."),
    ("maketrans(old, new?, dropped?)", Any, "A table for `translate`."),
    ("partition(sep)", Texts, "The text before the first `sep`, that itself, and the rest."),
    ("removeprefix(prefix)", Text, "The text without `prefix` at its start."),
    ("removesuffix(suffix)", Text, "The text without `suffix` at its end."),
    ("replace(old, new, count?)", Text, "The text with `new` in place of each `old`."),
    ("rfind(sub, start?, end?)", Integer, "Where `sub` last occurs, or -1."),
    ("rindex(sub, start?, end?)", Integer, "Where `sub` last occurs. It fails if nowhere."),
    ("rjust(width, fillchar?)", Text, "Pads the text on the left."),
    ("rpartition(sep)", Texts, "The text before the last `sep`, that itself, and the rest."),
    ("rsplit(sep?, maxsplit?)", Texts, "Like `split`, but counts `maxsplit` from the end."),
    ("rstrip(chars?)", Text, "The text without white space, or `chars`, at its end."),
    ("split(sep?, maxsplit?)", Texts, "The pieces between each `sep`, or else the words."),
    ("splitlines(keepends?)", Texts, "The lines of the text."),
    ("startswith(prefix, start?, end?)", Boolean, "Whether the text starts with `prefix`, or one of a tuple."),
    ("strip(chars?)", Text, "The text without white space, or `chars`, at its ends."),
    ("swapcase()", Text, "The text with each letter in its other case."),
    ("title()", Text, "The text with a capital at the start of each word."),
    ("translate(table)", Text, "Replaces characters by a table."),
    ("upper()", Text, "The text in capitals."),
    ("zfill(width)", Text, "Pads the text with zeros on the left."),
];

#[rustfmt::skip]
pub(super) const LIST_METHODS: &[Row] = &[
    ("append(item)", Any, "Adds an item at the end, and gives `None`."),
    ("clear()", Any, "Removes every item."),
    ("copy()", Items, "A new list of the same items."),
    ("count(item)", Integer, "How often the item occurs."),
    ("extend(items)", Any, "Adds the items at the end, and gives `None`."),
    ("index(item, start?, end?)", Integer, "Where the item first occurs. It fails if nowhere."),
    ("insert(index, item)", Any, "Adds an item before `index`, and gives `None`."),
    ("pop(index?)", Item, "Removes an item, the last unless told, and gives it."),
    ("remove(item)", Any, "Removes the first such item."),
    ("reverse()", Any, "Turns the list round in place, and gives `None`."),
    ("sort(key?, reverse?)", Any, "Sorts the list in place, and gives `None`."),
];

#[rustfmt::skip]
pub(super) const SET_METHODS: &[Row] = &[
    ("add(item)", Any, "Adds an item, and gives `None`."),
    ("clear()", Any, "Removes every item."),
    ("copy()", Subset, "A new set of the same items."),
    ("difference(*others)", Subset, "The items that none of the others has."),
    ("difference_update(*others)", Any, "Removes the items of the others, and gives `None`."),
    ("discard(item)", Any, "Removes the item if it is there."),
    ("intersection(*others)", Subset, "The items that all of the others have too."),
    ("intersection_update(*others)", Any, "Keeps the items that all of the others have, and gives `None`."),
    ("isdisjoint(other)", Boolean, "Whether the two share no item."),
    ("issubset(other)", Boolean, "Whether `other` has each of its items."),
    ("issuperset(other)", Boolean, "Whether it has each item of `other`."),
    ("pop()", Item, "Removes any one item, and gives it."),
    ("remove(item)", Any, "Removes the item. It fails if that is not there."),
    ("symmetric_difference(other)", Set, "The items that only one of the two has."),
    ("symmetric_difference_update(other)", Any, "Keeps the items that only one of the two has, and gives `None`."),
    ("union(*others)", Set, "Its items and those of the others."),
    ("update(*others)", Any, "Adds the items of the others, and gives `None`."),
];

#[rustfmt::skip]
pub(super) const DICT_METHODS: &[Row] = &[
    ("items()", Pairs, "The pairs of key and value."),
    ("keys()", Keys, "The keys."),
    ("values()", Values, "The values."),
    ("get(key, default?)", Lookup, "The value under `key`, or else `default` or `None`."),
    ("clear()", Any, "Removes every key."),
    ("copy()", Any, "A new dict of the same keys and values."),
    ("fromkeys(keys, value?)", Any, "A new dict with one value under each key."),
    ("pop(key, default?)", Lookup, "Removes a key, and gives its value."),
    ("popitem()", Any, "Removes the last pair of key and value, and gives it."),
    ("setdefault(key, default?)", Any, "The value under `key`, which is set first if it is missing."),
    ("update(other?, **)", Any, "Sets the keys of `other`, and gives `None`."),
];

/// The attributes of Python's numbers. They are valid, but not worth offering.
#[rustfmt::skip]
pub(super) const NUMBER_ATTRIBUTES: &[&str] = &[
    "as_integer_ratio", "bit_count", "bit_length", "conjugate", "denominator", "from_bytes",
    "fromhex", "hex", "imag", "is_integer", "numerator", "real", "to_bytes",
];

/// What Python has and Jinja lacks, and the filter that does its job.
#[rustfmt::skip]
pub(super) const PYTHON_HABITS: &[(&str, &str)] = &[
    ("len", "length"), ("size", "length"), ("str", "string"), ("sorted", "sort"),
    ("reversed", "reverse"), ("set", "unique"), ("repr", "pprint"), ("strip", "trim"),
    ("json", "tojson"), ("json", "dump"), ("tojson", "dump"), ("dump", "tojson"), ("count", "length"),
];
