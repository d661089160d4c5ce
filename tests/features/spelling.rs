//! An edit that is spelled through a source map decodes to the edited template.

use base::source::{Decoded, Edit, Source, Span, TemplateId};
use fastrand::Rng;

use crate::memory;
use crate::strings::{GO, HOLDERS, Holder, JAVASCRIPT, PYTHON, RUST, TOML, YAML, edits, spelled};

#[test]
fn random_edits_of_random_strings() {
    let mut rng = Rng::with_seed(1);
    for holder in HOLDERS {
        let mut compared = 0;
        for _ in 0..1000 {
            let (file, _) = holder.generate(&mut rng);
            let Some(template) = holder.read(&file) else { continue };
            // An edit that changes nothing is refused only in a string that is not valid.
            let nothing = Edit { span: Span::default(), text: String::new() };
            if spelled(&file, &template, &[nothing]).is_none() {
                continue;
            }
            let edits = edits(&mut rng, template.text());
            let Some(fixed) = spelled(&file, &template, &edits) else { continue };
            let read = holder.read(&fixed).map(|it| it.text().to_owned());
            // The grammar refuses a broken `\u` even in `String.raw`, where JavaScript allows it.
            if fixed.contains("String.raw") && ["\\u", "\\x"].iter().any(|it| fixed.contains(it)) {
                continue;
            }
            assert_eq!(read, Some(template.edited(&edits)), "{file:?} became {fixed:?}");
            compared += 1;
        }
        assert!(compared > 300, "{}: {compared}", holder.name);
    }
}

/// Puts `text` in the place of the `@` in the string. An empty `expected` means that this is refused.
#[track_caller]
fn check(holder: &Holder, written: &str, text: &str, expected: &str) {
    let [before, after] = holder.around;
    let file = format!("{before}{written}{after}");
    let template = holder.read(&file).unwrap();
    let at = template.text().find('@').unwrap();
    let edit = Edit { span: Span::new(at, at + 1), text: text.to_owned() };
    let fixed = spelled(&file, &template, &[edit]);
    assert_eq!(fixed.as_ref().map_or("", |it| &it[before.len()..it.len() - after.len()]), expected);
}

#[test]
fn each_string_escapes_only_what_it_must() {
    check(&PYTHON, "'a@'", "\"$'\n", r#"'a"$\'\n'"#);
    check(&PYTHON, "f'a@'", "{b}", "f'a{{b}}'");
    check(&PYTHON, "\"\"\"\n@.\"\"\"", "\"a\"\n", "\"\"\"\n\"a\"\n.\"\"\"");
    check(&JAVASCRIPT, "`@`", "$$ ${a}", r"`$$ \${a}`");
    check(&RUST, "r#\"@.\"#", "\"\\", "r#\"\"\\.\"#");
    check(&YAML, "'a@b'", "'\n", "'a''\n\n   b'");
    check(&YAML, ">-\n  a@b", "\n", ">-\n  a\n\n  b");
}

#[test]
fn a_neighbour_keeps_its_meaning() {
    check(&PYTHON, r"'\1@'", "2", r"'\x012'");
    check(&JAVASCRIPT, "`$@`", "{", r"`\${`");
}

#[test]
fn what_a_string_cannot_say_is_refused() {
    check(&PYTHON, "r'@'", "\\", "");
    check(&GO, "`@`", "`", "");
    check(&RUST, "r\"@\"", "\"", "");
    check(&TOML, "'@'", "'", "");
    check(&YAML, "a @", "# b", "");
}

#[test]
fn a_new_line_gets_the_indent_that_dedent_takes() {
    let file = "K = \"\"\"\n    a\n    b\"\"\"\n";
    let path = memory::path("a.py");
    let whole = &program::constants(&memory::workspace([("a.py", file)]).snapshot(), &path)["K"];
    let mut dedented = Decoded::default();
    dedented.append(whole, Span::new(5, 7));
    dedented.append(whole, Span::new(11, 12));
    let template = Source::decoded(TemplateId::inside(&path, "K"), dedented);
    let edit = Edit { span: Span::empty(3), text: "\nc".to_owned() };
    assert_eq!(
        spelled(file, &template, &[edit]).unwrap(),
        "K = \"\"\"\n    a\n    b\n    c\"\"\"\n"
    );
}
