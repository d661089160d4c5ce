//! Asks what the server and the command line ask, and asserts what holds for every answer.

use std::path::Path;

use base::finding::{Finding, Target};
use base::rule::Rule;
use base::source::{Location, Source, Span};
use db::Snapshot;
use fastrand::Rng;
use ide::Section;
use libfuzzer_sys::Corpus;
use project::claims::{binding_of, templates_in};
use project::doctor::diagnose;
use project::hosts::loop_records::loop_select;
use project::render::{Data, RenderFailure};
use template::output::Rendered;

use crate::input::Input;
use crate::{memory, strings};

pub(crate) fn ask(input: &Input<'_>) -> Corpus {
    let mut workspace = memory::workspace(input.layout.fixed.iter().chain(&input.files).cloned());
    let (name, text) = &input.files[input.open];
    let (path, template) = (memory::path(name), memory::path(input.layout.template));
    let paths = [template.clone(), path.clone()];
    let closed = project::check(&workspace.snapshot(), &paths);
    workspace.set_buffer(Source::new(&path, &**text));
    let snapshot = workspace.snapshot();

    let fresh = project::check(&snapshot, &paths);
    assert_eq!(format!("{closed:?}"), format!("{fresh:?}"));
    fresh.iter().for_each(|finding| assert_finding(&snapshot, finding));
    let rendered = project::render(&snapshot, &template.as_path().into(), Data::DefaultSample);
    assert_render(&snapshot, &rendered);
    // Broken data would keep the template from its evaluator. The `data` target has it.
    if input.files[0].0 == input.layout.template
        && matches!(rendered, Err(RenderFailure::BadInput(_)))
    {
        return Corpus::Reject;
    }
    // Reaching a limit takes as long as a thousand other inputs.
    if fresh.iter().any(|it| it.rule == Rule::LimitExceeded) || is_huge(&rendered) {
        return Corpus::Reject;
    }

    ask_about_file(&snapshot, &path, text);
    ask_about_strings(&snapshot, &path, text, input.cursor);
    ask_at_cursor(&snapshot, &path, text, input.cursor);
    _ = diagnose(&snapshot, &template.as_path().into());
    if let Ok(issue) = snapshot.source(&memory::path("issue.json")) {
        let root = memory::path("");
        _ = loop_select(&snapshot, &root, &project::claims::discover(&snapshot, &root), &issue);
    }

    let shorter = [&text[..input.cursor], &text[input.edit_end..]].concat();
    workspace.set_buffer(Source::new(&path, shorter));
    let snapshot = workspace.snapshot();
    project::check(&snapshot, &paths).iter().for_each(|finding| assert_finding(&snapshot, finding));
    workspace.set_buffer(Source::new(&path, &**text));
    assert_eq!(
        format!("{:?}", project::check(&workspace.snapshot(), &paths)),
        format!("{fresh:?}")
    );
    Corpus::Keep
}

fn is_huge(rendered: &Result<Rendered, RenderFailure>) -> bool {
    match rendered {
        Ok(rendered) => rendered.bytes.len() + rendered.regions.len() > 20_000,
        Err(RenderFailure::Template(error)) => error.message.contains("limit"),
        Err(_) => false,
    }
}

fn ask_about_file(snapshot: &Snapshot, path: &Path, text: &str) {
    let mut end = 0;
    for (span, _) in ide::highlights(snapshot, path).unwrap_or_default() {
        assert_within(text, span);
        assert!(end <= span.start, "highlights overlap at {span:?}");
        end = span.end;
    }
    assert_sections(text, &ide::sections(snapshot, path).unwrap_or_default());
    for fold in ide::folds(snapshot, path).unwrap_or_default() {
        assert!(fold.first_line <= fold.last_line);
    }
    let parts = ide::token_parts(snapshot, path, Span::new(0, text.len()));
    for count in ide::token_totals(snapshot, path).iter().chain(&parts) {
        assert_within(text, count.span);
    }
}

/// Renders the first few templates inside the file, and spells random edits for them.
fn ask_about_strings(snapshot: &Snapshot, path: &Path, text: &str, seed: usize) {
    let mut rng = Rng::with_seed(seed as u64);
    for id in templates_in(snapshot, path).iter().filter(|it| it.key.is_some()).take(4) {
        assert_render(snapshot, &project::render(snapshot, id, Data::DefaultSample));
        let Some(Ok(template)) = binding_of(snapshot, id).map(|it| it.parse(snapshot)) else {
            continue;
        };
        let (source, edits) = (&template.source, strings::edits(&mut rng, template.source.text()));
        edits.iter().for_each(|edit| assert_location(&source.at(edit.span).in_file()));
        let spelled = source.map().and_then(|map| map.spell(source.text(), &edits));
        for (_, edit) in spelled.iter().flatten().filter(|(file, _)| file.path() == path) {
            assert_within(text, edit.span);
        }
    }
}

fn ask_at_cursor(snapshot: &Snapshot, path: &Path, text: &str, cursor: usize) {
    for completion in ide::complete(snapshot, path, cursor) {
        assert_within(text, completion.span);
        assert!(completion.span.covers(Span::empty(cursor)), "{:?}", completion.span);
    }
    if let Some(hover) = ide::hover(snapshot, path, cursor) {
        assert_within(text, hover.span);
    }
    if let Some(signature) = ide::signature(snapshot, path, cursor) {
        for span in signature.parameters {
            assert_within(&signature.label, span);
        }
    }
    for span in ide::related_spans(snapshot, path, cursor).unwrap_or_default() {
        assert_within(text, span);
    }
    for location in ide::definitions(snapshot, path, cursor).unwrap_or_default() {
        assert_location(&location);
    }
    for location in ide::references(snapshot, path, cursor, true).unwrap_or_default() {
        assert_location(&location);
    }
    if let Some(Ok(span)) = ide::renamable(snapshot, path, cursor) {
        assert_within(text, span);
        if let Some(Ok(rename)) = ide::rename(snapshot, path, cursor, "renamé", &[]) {
            for location in &rename.places {
                assert_location(location);
            }
        }
    }
}

fn assert_finding(snapshot: &Snapshot, finding: &Finding) {
    assert_location(&finding.location);
    for caller in &finding.callers {
        assert_location(caller);
    }
    for fix in ide::quick_fixes(snapshot, finding) {
        let source = match &fix.target {
            Target::Own => &finding.location.source,
            Target::Other(source) => source,
            Target::New(_) => continue,
        };
        for edit in &fix.edits {
            assert_within(source.text(), edit.span);
        }
        // Panics if edits overlap.
        source.edited(&fix.edits);
    }
}

fn assert_render(snapshot: &Snapshot, rendered: &Result<Rendered, RenderFailure>) {
    match rendered {
        Ok(rendered) => {
            for region in &rendered.regions {
                assert_location(&region.origin);
                assert!(rendered.bytes.get(region.output.range()).is_some(), "{region:?}");
            }
            for message in &rendered.messages {
                assert!(rendered.bytes.get(message.output.range()).is_some(), "{message:?}");
            }
        }
        Err(RenderFailure::Template(error)) => assert_location(&error.location),
        Err(RenderFailure::BadInput(findings)) => {
            findings.iter().for_each(|finding| assert_finding(snapshot, finding));
        }
        Err(
            RenderFailure::NotClaimed
            | RenderFailure::UnknownSample { .. }
            | RenderFailure::BadAssignment(_),
        ) => {}
    }
}

fn assert_sections(text: &str, sections: &[Section]) {
    for section in sections {
        assert_within(text, section.span);
        assert_within(text, section.head);
        assert!(section.span.covers(section.head), "{:?} {:?}", section.span, section.head);
        assert_sections(text, &section.children);
    }
}

#[track_caller]
fn assert_location(location: &Location) {
    assert_within(location.source.text(), location.span);
}

/// The span is inside the text, and on the boundaries of characters.
#[track_caller]
fn assert_within(text: &str, span: Span) {
    assert!(text.get(span.range()).is_some(), "{span:?} is no part of {text:?}");
}
