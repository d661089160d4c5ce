//! The names that a template reads and that its calls, or some of them, do not pass.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base::finding::{Finding, Note, Severity};
use base::limits::{MAX_CALLS_CHECKED_ALONE, MAX_FINDINGS};
use base::rule::Rule;
use base::source::{Location, TemplateId};
use base::suggest;
use base::types::{Record, Type};
use program::trace::RenderCall;
use template::checker::{Absent, Facts};
use template::operand::Step;

use super::{Review, with_calls};
use crate::binding::with_names;
use crate::pattern::pattern;

/// One missing name, as the walk with one call's values has found it.
struct Lack<'a> {
    call: &'a Arc<RenderCall>,
    absent: Absent,
    finding: Finding,
}

impl Review<'_> {
    /// Tells whether a name is wrong.
    pub(super) fn names(&self, facts: &mut Facts) -> bool {
        let is_about_a_name = |it: &Finding| it.rule == Rule::UnknownVariable;
        let (mut findings, mut doubts) =
            (std::mem::take(&mut facts.findings), std::mem::take(&mut facts.doubts));
        let is_real = |it: &Finding| {
            let absent = facts.absences.iter().find(|absent| absent.location == it.location);
            let is_data = it.location.text().starts_with('@')
                || it.location.source.text()[..it.location.span.start].ends_with('@');
            !is_about_a_name(it)
                || !(absent.is_some_and(|it| self.is_excused(it, facts))
                    || is_data && self.calls.setup.helpers_read_context)
        };
        findings.retain(is_real);
        doubts.retain(is_real);
        for finding in findings.iter_mut().chain(&mut doubts).filter(|it| is_about_a_name(it)) {
            if let Some(absent) = facts.absences.iter().find(|it| it.location == finding.location) {
                *finding = self.passed_by_none(finding.clone(), absent, facts);
            }
        }
        for lacks in self.lacks_of_each_call(facts).into_values() {
            findings.extend(self.passed_by_some(&lacks));
        }
        findings.extend(self.slips(facts, &findings));
        (facts.findings, facts.doubts) = (findings, doubts);
        facts
            .findings
            .iter()
            .chain(&facts.doubts)
            .any(|it| is_about_a_name(it) && it.severity > Severity::Hint)
    }

    /// Keys that we cannot see may hold any real name, but not one that has two letters of a passed one swapped.
    fn slips(&self, facts: &Facts, known: &[Finding]) -> Vec<Finding> {
        let Some(record) = self.binding.context.as_record().filter(|it| it.rest.is_some()) else {
            return Vec::new();
        };
        let read = BTreeSet::from_iter(facts.uses.iter().filter_map(|it| it.path.first_key()));
        let unread = record.fields.keys().map(|it| &**it).filter(|it| !read.contains(it));
        let is_slip = |name: &&str| {
            !record.fields.contains_key(*name) && suggest::unswapped(name, unread.clone()).is_some()
        };
        let slips = Vec::from_iter(read.iter().copied().take(MAX_FINDINGS).filter(is_slip));
        if slips.is_empty() {
            return Vec::new();
        }
        let own = self.check_in_context(Record { rest: None, ..Record::clone(record) }.into());
        let calls = Vec::from_iter(self.calls.own());
        let absences =
            own.absences.iter().filter(|it| it.owner.is_root() && slips.contains(&&*it.name));
        let finding = |absent: &Absent| {
            let is_there = |it: &&Finding| it.location == absent.location;
            let mut finding = own.findings.iter().find(is_there)?.clone();
            finding.doubt_fixes();
            known.iter().find(is_there).is_none().then(|| self.reworded(finding, absent, &calls))
        };
        absences.filter_map(finding).collect()
    }

    /// Rewords a finding of the walk with every call's values.
    fn passed_by_none(&self, finding: Finding, absent: &Absent, facts: &Facts) -> Finding {
        let calls = Vec::from_iter(self.calls.certain());
        let mut finding = self.reworded(finding, absent, &calls);
        // A name that the template guards may be an option that no call needs yet.
        let is_spare = self.is_guarded(absent) || !self.calls.all.iter().any(|it| it.is_certain);
        if is_spare && !resembles_an_unused_name(absent, facts, Some(&finding)) {
            finding.severity = Severity::Hint;
            finding.doubt_fixes();
        }
        finding
    }

    fn reworded(
        &self,
        mut finding: Finding,
        absent: &Absent,
        calls: &[&Arc<RenderCall>],
    ) -> Finding {
        if let (true, Some(first)) = (absent.owner.is_root(), calls.first()) {
            let (place, name) = (self.place(first.site()), &absent.name);
            let subject = match calls.len() {
                1 => format!("the call at {place} passes no `{name}`"),
                count => format!(
                    "none of the {count} calls, such as the one at {place}, passes `{name}`"
                ),
            };
            let advice = finding.message.split_once("; ").map(|(_, advice)| format!("; {advice}"));
            finding.message = subject + &advice.unwrap_or_default();
        }
        with_calls(finding, calls.iter().copied())
    }

    /// What each call proves about itself, by the place that reads the name. The walk with all their values has missed it.
    fn lacks_of_each_call(&self, shared: &Facts) -> BTreeMap<(TemplateId, usize), Vec<Lack<'_>>> {
        let mut lacks: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let is_alone = self.calls.all.len() == 1 && self.binding.context.is_closed();
        let is_possible_only = self.calls.certain().next().is_none();
        let calls = self.calls.own().filter(|it| {
            !is_alone && (it.is_certain || is_possible_only) && !it.context.is_unknown()
        });
        for call in calls.take(MAX_CALLS_CHECKED_ALONE) {
            let mut own = self.check_in_context(with_names(&call.context, &self.calls.added));
            self.apply_requirements(&mut own);
            for absent in own
                .absences
                .iter()
                .filter(|it| shared.absences.iter().all(|known| known.location != it.location))
            {
                // Under a condition the name may be meant for other calls, unless it is a misspelling of this one's.
                let is_proven =
                    call.is_certain && !absent.is_conditional && !self.is_guarded(absent);
                let finding =
                    own.findings.iter().chain(&own.doubts).find(|it| {
                        it.rule == Rule::UnknownVariable && it.location == absent.location
                    });
                let is_misspelled = resembles_an_unused_name(absent, shared, finding)
                    && !self.is_passed_by_any(absent);
                if let Some(finding) = finding.filter(|_| is_proven || is_misspelled)
                    && !self.is_filled_later(absent)
                    && !self.may_be_there(absent, call, shared)
                {
                    let key = (absent.location.id().clone(), absent.location.span.start);
                    lacks.entry(key).or_default().push(Lack {
                        call,
                        absent: absent.clone(),
                        finding: finding.clone(),
                    });
                }
            }
        }
        lacks
    }

    /// If another call is known to pass the name, the fault is that of each call that lacks it.
    fn passed_by_some(&self, lacks: &[Lack<'_>]) -> Vec<Finding> {
        let Lack { absent, finding, .. } = &lacks[0];
        if !self.calls.certain().any(|call| passes(call, absent)) {
            let mut finding = self.reworded(
                finding.clone(),
                absent,
                &Vec::from_iter(lacks.iter().map(|it| it.call)),
            );
            // A call that we cannot see into may pass just this name.
            finding.doubt_fixes();
            return vec![finding];
        }
        let at_call = |Lack { call, absent, finding }: &Lack<'_>| {
            let path = absent.owner.step(Step::Key(absent.name.clone()), Type::UNKNOWN).describe();
            let message = format!("this call passes no {path}, which {} reads", self.name());
            let mut at_call = Finding::new(Rule::UnknownVariable, call.site().clone(), message)
                .with_severity(finding.severity);
            at_call.related.push(Note::at(absent.location.clone(), "read here"));
            at_call
        };
        lacks.iter().map(at_call).collect()
    }

    /// Whether no call is proved to lack a name that none is seen to pass.
    fn is_excused(&self, absent: &Absent, facts: &Facts) -> bool {
        if self.is_filled_later(absent) {
            return true;
        }
        let calls = self.calls.own().take(MAX_CALLS_CHECKED_ALONE);
        let (able, lacking): (Vec<_>, Vec<_>) =
            calls.partition(|it| self.may_be_there(absent, it, facts));
        let is_proven = !absent.is_conditional && lacking.iter().any(|it| it.is_certain);
        !able.is_empty() && !is_proven
    }

    /// A value that is passed in vain under nearly this name says more than some other code that adds it.
    fn may_be_there(&self, absent: &Absent, call: &RenderCall, facts: &Facts) -> bool {
        self.may_be_field(absent, call)
            || !resembles_an_unused_name(absent, facts, None) && self.may_be_added(absent, call)
    }

    fn is_filled_later(&self, absent: &Absent) -> bool {
        absent.owner.is_root() && self.calls.own().any(|it| it.filled_later.contains(&absent.name))
    }

    fn is_passed_by_any(&self, absent: &Absent) -> bool {
        self.calls.all.iter().any(|call| passes(call, absent))
    }

    /// One of the program's own helpers may be a guard too, which only its name tells.
    fn is_guarded(&self, absent: &Absent) -> bool {
        let setup = &self.calls.setup;
        let may_guard = |word: &str| {
            let is_own =
                setup.helpers.iter().any(|it| it.name == word) || setup.has_unknown_helpers;
            is_own && word != absent.name && pattern!(
                r"^(?:(?:if|is|has|unless)(?:[A-Z_]\w*)?|or|and|not|eq|ne|when|\w*(?i:default|empty|exists|defined|optional|fallback|coalesce|ternary)\w*)$"
            ).is_match(word)
        };
        absent.is_guarded || !absent.fails && words_of_tag(&absent.location).any(may_guard)
    }
}

/// The words of the tag around a name.
fn words_of_tag(Location { source, span }: &Location) -> impl Iterator<Item = &str> {
    let text = source.text();
    let start = text[..span.start].rfind('{').unwrap_or(span.start);
    let end = text[span.end..].find('}').map_or(span.end, |at| span.end + at);
    text[start..end].split(|it: char| !it.is_alphanumeric() && it != '_')
}

/// Whether the call is known to pass the name.
fn passes(call: &RenderCall, absent: &Absent) -> bool {
    let Some(path) = &absent.owner.path else { return false };
    let owner = path.steps().iter().try_fold(&call.context, |ty, step| match step {
        Step::Key(key) => ty.as_record()?.type_of(key),
        _ => ty.list_item(),
    });
    owner.and_then(Type::as_record).is_some_and(|it| it.fields.contains_key(&absent.name))
}

/// Whether its owner has a name like it, which the template does not read as well. So may the scope, if the `finding` offers that.
fn resembles_an_unused_name(absent: &Absent, facts: &Facts, finding: Option<&Finding>) -> bool {
    let is_read = |name: &str| {
        facts.uses.iter().any(|it| {
            it.path.steps().iter().any(|step| matches!(step, Step::Key(key) if key == name))
        })
    };
    let names =
        absent.owner.ty.as_record().into_iter().flat_map(|it| it.fields.keys()).map(|it| &**it);
    let offered = finding.and_then(|it| it.fixes.first()?.edits.first()).map(|it| &*it.text);
    suggest::misspelled(&absent.name, names.chain(offered).filter(|it| !is_read(it))).is_some()
}
