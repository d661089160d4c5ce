//! The one checker. A syntax walks its own tree by its own scope rules, and tells the checker what
//! it meets. The checker looks names up, follows partials, and keeps what the caller came for:
//! findings, references, completions, or what the data must be.

mod names;
mod needs;
mod operand;
mod partials;
mod symbol;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::names::Absence;
pub(crate) use self::needs::{Demand, Need, Sort};
pub(crate) use self::operand::{DataPath, Operand, Step, Use};
use self::partials::Calls;
pub(crate) use self::symbol::{Meaning, Reference, Symbol};
use crate::config::Role;
use crate::finding::{Finding, Severity};
use crate::limits::{Budget, Limit, MAX_FINDINGS};
use crate::rules::{Rule, foreign_placeholder, max_tokens, missing_required};
use crate::setup::Setup;
use crate::source::{Location, Source, Span};
use crate::suppression::{self, Seen};
use crate::syntax::Template;
use crate::types::Type;
use crate::workspace::Snapshot;

pub(crate) struct Checker<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) setup: &'a Setup,
    purpose: Purpose<'a>,
    /// The text that is being walked.
    source: Arc<Source>,
    calls: Calls,
    /// The values that enclosing conditions have found to be present.
    assumed: Vec<DataPath>,
    is_muted: bool,
    /// No data that the context declares takes the walk here, so nothing is sure to fail.
    is_unreached: bool,
    /// A partial is walked once for each call, but reports each place once, at its gravest.
    reported: HashMap<Place, Severity>,
    /// The undeclared values whose fields are asked for at the probe.
    guesses: Vec<(Span, Operand)>,
    /// The values of which the template has asked what sort they are.
    sorts_tested: HashSet<DataPath>,
    computed_values: usize,
    /// For each value that has had an alternative, the computed value that is one of the two.
    alternatives: HashMap<DataPath, DataPath>,
    budget: Option<Budget>,
    /// It has reported the limit on findings.
    is_full: bool,
    /// How many more names may be compared with missing ones, in search of advice.
    comparisons: usize,
    facts: Facts,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Findings,
    References,
    Completion(&'a Probe),
    Needs,
}

/// A version of one file with a letter typed at the cursor, so that a name is there to complete.
pub(crate) struct Probe {
    pub(crate) template: Arc<Template>,
    pub(crate) offset: usize,
}

/// What one walk from one outermost template has found.
#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) findings: Vec<Finding>,
    /// Names that a partial tests for. They are mistakes only if no caller at all provides them.
    pub(crate) doubts: Vec<Finding>,
    /// The places of the tested names that this caller provides.
    pub(crate) provided: Vec<Location>,
    /// The files of the partials that were entered.
    pub(crate) reached: Vec<PathBuf>,
    /// The calls whose partial is named by the data, and which may thus enter any file.
    pub(crate) computed_calls: Vec<Location>,
    pub(crate) suppressions: Seen,
    /// A search for findings keeps these only if a rule reads them.
    pub(crate) uses: Vec<Use>,
    pub(crate) needs: Vec<Need>,
    pub(crate) references: Vec<Reference>,
    /// Each symbol that can replace a span at the probe.
    pub(crate) offers: Vec<(Span, Symbol)>,
}

/// After this many, missing names are reported without a suggestion.
const MOST_COMPARISONS: usize = 300_000;

/// A rule at a span of a source. The address of a source is its identity during a walk.
type Place = (usize, Span, Rule);

fn place_of(Finding { location, rule, .. }: &Finding) -> Place {
    (Arc::as_ptr(&location.source).addr(), location.span, *rule)
}

/// Whether the engine fails on such a mistake only if it runs the code.
fn needs_a_run(rule: Rule) -> bool {
    use Rule::{NotIterable, PartialContext, UnknownPartial, UnknownVariable, WrongArguments};
    matches!(rule, NotIterable | PartialContext | UnknownPartial | UnknownVariable | WrongArguments)
}

/// Walks `template` and every partial that it can call.
pub(crate) fn check(
    snapshot: &Snapshot,
    setup: &Setup,
    template: &Arc<Template>,
    purpose: Purpose<'_>,
) -> Facts {
    let mut checker = Checker {
        snapshot,
        setup,
        purpose,
        source: Arc::clone(&template.source),
        calls: Calls::new(template),
        assumed: Vec::new(),
        is_muted: matches!(purpose, Purpose::Needs),
        is_unreached: false,
        reported: HashMap::new(),
        guesses: Vec::new(),
        sorts_tested: HashSet::new(),
        computed_values: 0,
        alternatives: HashMap::new(),
        budget: Some(Budget::default()),
        is_full: false,
        comparisons: MOST_COMPARISONS,
        facts: Facts::default(),
    };
    checker.check_text(template);
    setup.syntax.resolve(template, &mut checker);
    checker.offer_guesses();
    // What lies past a limit may well use a required name.
    let is_cut_short = checker.facts.findings.iter().any(|it| it.rule == Rule::LimitExceeded);
    if setup.role == Role::Template && checker.budget.is_some() && !is_cut_short {
        for required in &*setup.required {
            let uses = &checker.facts.uses;
            checker.report(missing_required::check(&*setup.syntax, template, required, uses));
        }
    }
    checker.check_size(template);
    if let Some(host) = setup.host {
        host.check(template, &mut checker);
    }
    let is_inconclusive = checker.lacks_caller()
        || checker.budget.is_none()
        || checker.facts.findings.iter().any(|it| !it.rule.is_suppressible())
        || !setup.problems.is_empty();
    let (levels, style) = (setup.levels.clone(), setup.syntax.comments());
    let suppressions = Seen { levels, style, is_inconclusive, ..checker.facts.suppressions };
    Facts { suppressions, ..checker.facts }
}

impl Checker<'_> {
    /// The context of the outermost template.
    pub(crate) fn root(&self) -> Operand {
        match self.setup.role {
            Role::Template => Operand::root(self.setup.context.clone()),
            Role::Partial => Operand::root(Type::UNKNOWN),
        }
    }

    /// Whether the outermost template is a partial, whose surroundings are unknown.
    pub(crate) fn lacks_caller(&self) -> bool {
        self.setup.role == Role::Partial
    }

    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub(crate) fn at(&self, span: Span) -> Location {
        self.source.at(span)
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        &self.source.text()[span.range()]
    }

    /// Counts one piece of work. Once this is false, the walk should unwind.
    #[must_use]
    pub(crate) fn step(&mut self, span: Span) -> bool {
        self.spend(1, span)
    }

    /// As [`Checker::step`], for work that grows with the input.
    pub(crate) fn spend(&mut self, steps: usize, span: Span) -> bool {
        if let Some(Err(limit)) = self.budget.as_mut().map(|budget| budget.spend(steps)) {
            self.give_up(Finding::new(Rule::LimitExceeded, self.at(span), limit));
        }
        self.budget.is_some()
    }

    /// Whether there is still time to look for a suggestion among this many names.
    pub(crate) fn may_compare(&mut self, names: usize) -> bool {
        self.comparisons = self.comparisons.saturating_sub(names);
        self.comparisons > 0
    }

    fn give_up(&mut self, finding: Finding) {
        self.budget = None;
        self.is_muted = false;
        self.report(finding);
    }

    pub(crate) fn report(&mut self, finding: impl Into<Option<Finding>>) {
        if let Some(finding) = finding.into().and_then(|finding| self.admit(finding)) {
            self.facts.findings.push(finding);
        }
    }

    /// Lets a host add to the messages of the findings so far.
    pub(crate) fn advise(&mut self, advice_on: impl Fn(&Finding) -> Option<crate::rules::Advice>) {
        for finding in std::mem::take(&mut self.facts.findings) {
            let advice = advice_on(&finding);
            self.facts.findings.push(finding.advised(advice));
        }
    }

    /// Lets a finding through once, at the level that the config gives it.
    fn admit(&mut self, mut finding: Finding) -> Option<Finding> {
        if self.is_unreached && needs_a_run(finding.rule) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
        if self.is_muted
            || finding.location.source.is_stand_in()
            || self.is_in_partial() && !self.claim_place(&finding)
        {
            return None;
        }
        let finding = self.setup.levels.apply(finding)?;
        let finding = match self.facts.findings.len() + self.facts.doubts.len() {
            ..MAX_FINDINGS => finding,
            _ if self.is_full => return None,
            _ => {
                (self.is_full, self.budget) = (true, None);
                let last = Finding::new(Rule::LimitExceeded, finding.location, Limit::Findings);
                self.setup.levels.apply(last)?
            }
        };
        let source = &finding.location.source;
        // A finding may be about a place further out than the walk is now.
        let mut callers = self.calls.sites();
        if !Arc::ptr_eq(source, &self.source) {
            callers.truncate(
                callers.iter().position(|it| Arc::ptr_eq(&it.source, source)).unwrap_or(0),
            );
        }
        Some(Finding { callers, ..finding })
    }

    /// Whether the finding is the gravest at its place so far. It then replaces the earlier one.
    fn claim_place(&mut self, finding: &Finding) -> bool {
        let place = place_of(finding);
        match self.reported.get(&place) {
            Some(earlier) if *earlier >= finding.severity => return false,
            Some(_) => {
                self.facts.findings.retain(|it| place_of(it) != place);
                self.facts.doubts.retain(|it| place_of(it) != place);
            }
            None => {}
        }
        self.reported.insert(place, finding.severity);
        true
    }

    /// What stands between the quotes of a string, whose closing one may be yet to come.
    pub(crate) fn inside_quotes(&self, string: Span) -> Span {
        let (quote, rest) = self.text(string).split_at(1);
        let start = string.start + quote.len();
        Span::new(start, start + rest.strip_suffix(quote).unwrap_or(rest).len())
    }

    /// Walks a tag with a syntax error. It still has names to complete, but no further findings.
    pub(crate) fn quietly<T>(&mut self, is_damaged: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        let was_muted = self.is_muted;
        self.is_muted |= is_damaged;
        let result = walk(self);
        self.is_muted = was_muted;
        result
    }

    /// Notes that the name at `span` stands for a symbol.
    pub(crate) fn refer(&mut self, span: Span, symbol: impl FnOnce() -> Symbol) {
        if matches!(self.purpose, Purpose::References) && !self.source.is_stand_in() {
            let (location, symbol) = (self.at(span), symbol());
            self.facts.references.push(Reference { location, symbol, arguments: None });
        }
    }

    /// Notes that the name at `span`, which was the last to be referred to, is called.
    pub(crate) fn refer_arguments(&mut self, span: Span, arguments: impl Iterator<Item = Span>) {
        let is_it = |it: &&mut Reference| {
            it.location.span == span && Arc::ptr_eq(&it.location.source, &self.source)
        };
        if let Some(call) = self.facts.references.last_mut().filter(is_it) {
            call.arguments = Some(arguments.collect());
        }
    }

    pub(crate) fn is_completing(&self) -> bool {
        matches!(self.purpose, Purpose::Completion(_))
    }

    /// Whether completion was asked for inside `span`.
    pub(crate) fn is_probed(&self, span: Span) -> bool {
        matches!(self.purpose, Purpose::Completion(probe)
            if span.contains(probe.offset) && Arc::ptr_eq(&probe.template.source, &self.source))
    }

    /// Lists what can be written at `span`, the likeliest first.
    pub(crate) fn offer<I>(&mut self, span: Span, symbols: impl FnOnce(&Self) -> I)
    where
        I: IntoIterator<Item = Symbol>,
    {
        if self.is_probed(span) {
            let symbols = symbols(self);
            self.facts.offers.extend(symbols.into_iter().map(|symbol| (span, symbol)));
        }
    }

    /// Takes back the offers at `span` that the syntax cannot spell there.
    pub(crate) fn keep_offers(&mut self, span: Span, is_spellable: impl Fn(&str) -> bool) {
        if self.is_probed(span) {
            self.facts.offers.retain(|(at, symbol)| *at != span || is_spellable(&symbol.name));
        }
    }

    fn check_size(&mut self, template: &Arc<Template>) {
        let Checker { snapshot, setup, .. } = *self;
        if let (Some(budget), Purpose::Findings, Role::Template) =
            (setup.max_tokens, self.purpose, setup.role)
        {
            let mut failures = Vec::new();
            let samples = setup
                .samples_or_generated(|| check(snapshot, setup, template, Purpose::Needs).needs);
            let renders = samples.iter().filter_map(|sample| {
                let render = snapshot.render_template(setup, template, &sample.data);
                let rendered =
                    render.map_err(|error| failures.push((&*sample.name, error))).ok()?;
                Some((&*sample.name, rendered))
            });
            self.report(max_tokens::check(template, budget, renders));
            // A syntax error, for one, already says that the file was not understood.
            if !self.facts.findings.iter().any(|it| it.is_error() && !it.rule.is_suppressible()) {
                self.report(max_tokens::uncounted(template, &failures));
            }
        }
    }

    /// The rules that need nothing but the text.
    fn check_text(&mut self, template: &Arc<Template>) {
        if !matches!(self.purpose, Purpose::Findings) {
            return;
        }
        self.facts.suppressions.all.extend(suppression::read(template));
        let foreign = foreign_placeholder::check(&*self.setup.syntax, template, &self.root().ty);
        for finding in template.errors.iter().cloned().chain(foreign) {
            self.report(finding);
        }
        if let Some(host) = self.setup.host {
            host.check_text(template, self);
        }
    }
}
