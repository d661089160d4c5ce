use std::cell::LazyCell;

use base::finding::{Finding, Fix};
use base::limits::MAX_FINDINGS_WITH_ACTIONS;
use base::source::{Source, Span};
use db::Ignored;
use project::check::{confirm_with_all_callers, obstacles_to_fixing};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse,
};

use super::refactorings;
use crate::lsp::view::View;
use crate::lsp::{edits, from_proto, to_proto};

pub(in crate::lsp) const ACTION_KINDS: [CodeActionKind; 3] =
    [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, CodeActionKind::REFACTOR_EXTRACT];

pub(in crate::lsp) fn code_action(
    view: &View,
    params: CodeActionParams,
) -> Option<CodeActionResponse> {
    let only = params.context.only.as_deref();
    let covers = |wanted: &CodeActionKind, kind: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        rest.is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    let [fixes, renames, extracts] =
        ACTION_KINDS.map(|kind| only.is_none_or(|all| all.iter().any(|it| covers(it, &kind))));
    (fixes || renames || extracts).then_some(())?;
    let source = from_proto::source(view, &params.text_document)?;
    let asked = from_proto::span(source.lines(), params.range, view.columns);

    let mut actions = if fixes { quick_fixes(view, &source, asked) } else { Vec::new() };
    if renames {
        actions.extend(refactorings::rename(view, &source, asked.start));
    }
    if extracts {
        // A refusal is only worth its place in a menu of refactorings.
        let extraction = refactorings::extraction(view, &source, asked);
        actions.extend(extraction.filter(|it| it.disabled.is_none() || only.is_some()));
    }
    let has_answer = !actions.is_empty() || fixes && ide::is_ours(&view.snapshot, source.path());
    has_answer.then(|| actions.into_iter().map(Into::into).collect())
}

/// The fixes of the findings that touch the range.
fn quick_fixes(view: &View, source: &Source, asked: Span) -> Vec<CodeAction> {
    let findings = view.findings();
    let is_touched = |Finding { location, .. }: &&Finding| {
        location.path() == source.path()
            && location.span.start <= asked.end
            && asked.start <= location.span.end
    };
    let touched = findings.iter().filter(is_touched);
    let mut touched = Vec::from_iter(touched.take(MAX_FINDINGS_WITH_ACTIONS).cloned());
    // The folders that Git ignores are too many to watch, or to search as the cursor moves.
    confirm_with_all_callers(&view.snapshot, &mut touched, &view.folders, Ignored::Skip);
    let obstacles = LazyCell::new(|| obstacles_to_fixing(&view.snapshot, &[source.path().into()]));
    // Editors apply a preferred fix without showing it, so it follows the rule of `--fix`.
    let is_safe = |finding: &Finding| {
        obstacles.is_empty() || obstacles.iter().any(|it| it.location == finding.location)
    };
    let actions = touched.iter().flat_map(|finding| {
        ide::quick_fixes(&view.snapshot, finding).into_iter().filter_map(|fix| {
            let fix = Fix { is_certain: fix.is_certain && is_safe(finding), ..fix };
            quick_fix(view, finding, fix)
        })
    });
    // No comment at a call silences the finding of a template.
    let marks = view.marks_at_calls(&findings);
    let at_calls =
        marks.iter().filter(is_touched).take(MAX_FINDINGS_WITH_ACTIONS).flat_map(|mark| {
            let fixes =
                ide::forgotten_values(&view.snapshot, mark).into_iter().chain(mark.fixes.clone());
            fixes.filter_map(|fix| quick_fix(view, mark, fix))
        });
    actions.chain(at_calls).collect()
}

fn quick_fix(view: &View, finding: &Finding, fix: Fix) -> Option<CodeAction> {
    let edit = edits::of_fix(view, &fix, Some(&finding.location.source))?;
    Some(CodeAction {
        title: fix.title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![to_proto::diagnostic(view, finding)]),
        edit: Some(edit),
        is_preferred: Some(fix.is_certain),
        ..CodeAction::default()
    })
}
