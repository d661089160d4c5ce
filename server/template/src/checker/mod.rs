//! The one checker. A syntax walks its own tree by its own scope rules, and tells the checker what
//! it meets. The checker looks names up, follows partials, and keeps what the caller came for:
//! findings, references, completions, or what the data must be.

mod absences;
mod environment;
mod escaping;
mod names;
mod needs;
mod partials;
mod unfollowed;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use base::finding::{Finding, Severity};
use base::limits::{Budget, Limit, MAX_FINDINGS, MAX_NAME_COMPARISONS};
use base::rule::Rule;
use base::source::{Location, Source, Span, TemplateId};
use base::types::Type;

pub use self::absences::Absent;
pub use self::environment::{Environment, Expectations, Registered, Registry, Role};
pub use self::escaping::{Escaped, may_hold_any};
pub use self::names::Absence;
pub use self::needs::{Demand, Need, Sort};
use self::partials::Calls;
pub use self::unfollowed::{ComputedCall, HiddenUse};
use crate::operand::{DataPath, Operand, Use};
use crate::parse::Template;
use crate::rules::{foreign_placeholder, missing_required};
use crate::suppression::{self, Seen};
use crate::symbol::{Reference, Symbol};

pub struct Checker<'a> {
    pub expected: Expectations<'a>,
    pub environment: &'a dyn Environment,
    purpose: Purpose<'a>,
    /// The text that is being walked.
    source: Arc<Source>,
    calls: Calls,
    /// The values that enclosing conditions have found to be present.
    assumed: Vec<DataPath>,
    is_muted: bool,
    /// No data that the context declares takes the walk here, so nothing is sure to fail.
    is_unreached: bool,
    /// The walk is in a definition that nothing calls.
    is_uncalled: bool,
    /// The index of each place in [`Facts::absences`].
    absent_places: HashMap<Spot, usize>,
    escaped_places: HashSet<Spot>,
    /// A partial is walked once for each call, but reports each place once, at its gravest.
    reported: HashMap<Place, Severity>,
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
pub enum Purpose<'a> {
    Findings,
    References,
    Completion(&'a Probe),
    Needs,
}

/// A version of one file with a letter typed at the cursor, so that a name is there to complete.
pub struct Probe {
    pub template: Arc<Template>,
    pub offset: usize,
}

/// What one walk from one outermost template has found.
#[derive(Default)]
pub struct Facts {
    pub findings: Vec<Finding>,
    /// Names that a partial tests for. They are mistakes only if no caller at all provides them.
    pub doubts: Vec<Finding>,
    /// The places of the tested names that this caller provides.
    pub provided: Vec<Location>,
    /// The partials that were entered.
    pub reached: Vec<TemplateId>,
    pub computed_calls: Vec<ComputedCall>,
    /// Only a search for references keeps these.
    pub hidden_uses: Vec<HiddenUse>,
    /// A partial was entered whose text only the host or the program has.
    pub has_unread_partials: bool,
    /// A name that the context lacks would have been reported. Only the caller of the walk can tell.
    pub are_names_checked: bool,
    pub suppressions: Seen,
    /// A search for findings keeps these only if a rule reads them, or the caller wants them.
    pub uses: Vec<Use>,
    /// Each place once, at its gravest.
    pub absences: Vec<Absent>,
    /// Each place once. Only a search for findings keeps these.
    pub escaped: Vec<Escaped>,
    pub needs: Vec<Need>,
    pub references: Vec<Reference>,
    /// Each symbol that can replace a span at the probe.
    pub offers: Vec<(Span, Symbol)>,
    /// The values of unknown type whose fields are asked for at the probe.
    pub undeclared: Vec<(Span, Operand)>,
}

/// A rule at a span of a source. The address of a source is its identity during a walk.
type Place = (usize, Span, Rule);

/// A span of a source.
type Spot = (usize, Span);

fn place_of(Finding { location, rule, .. }: &Finding) -> Place {
    (Arc::as_ptr(&location.source).addr(), location.span, *rule)
}

/// Whether the engine fails on such a mistake only if it runs the code.
fn needs_a_run(rule: Rule) -> bool {
    use Rule::{NotIterable, PartialContext, UnknownPartial, UnknownVariable, WrongArguments};
    matches!(rule, NotIterable | PartialContext | UnknownPartial | UnknownVariable | WrongArguments)
}

/// Walks `template` and every partial that it can call.
pub fn check(
    expected: Expectations<'_>,
    environment: &dyn Environment,
    template: &Arc<Template>,
    purpose: Purpose<'_>,
) -> Facts {
    let mut checker = Checker {
        expected,
        environment,
        purpose,
        source: Arc::clone(&template.source),
        calls: Calls::new(template),
        assumed: Vec::new(),
        is_muted: matches!(purpose, Purpose::Needs),
        is_unreached: false,
        is_uncalled: false,
        absent_places: HashMap::new(),
        escaped_places: HashSet::new(),
        reported: HashMap::new(),
        sorts_tested: HashSet::new(),
        computed_values: 0,
        alternatives: HashMap::new(),
        budget: Some(Budget::default()),
        is_full: false,
        comparisons: MAX_NAME_COMPARISONS,
        facts: Facts::default(),
    };
    checker.check_text(template);
    environment.resolve(template, &mut checker);
    // What lies past a limit may well use a required name.
    let is_cut_short = checker.facts.findings.iter().any(|it| it.rule == Rule::LimitExceeded);
    if expected.role == Role::Template && checker.budget.is_some() && !is_cut_short {
        for required in expected.required {
            let uses = &checker.facts.uses;
            checker.report(missing_required::check(expected.notation, template, required, uses));
        }
    }
    environment.check_whole(template, &mut checker);
    let is_inconclusive = checker.lacks_caller()
        || checker.budget.is_none()
        || checker.facts.findings.iter().any(|it| !it.rule.is_suppressible());
    let (levels, style) = (expected.levels.clone(), expected.notation.comments());
    let suppressions = Seen { levels, style, is_inconclusive, ..checker.facts.suppressions };
    Facts { suppressions, ..checker.facts }
}

impl Checker<'_> {
    /// The context of the outermost template.
    pub fn root(&self) -> Operand {
        match self.expected.role {
            Role::Template => Operand::root(self.expected.context.clone()),
            Role::Partial => Operand::root(Type::UNKNOWN),
        }
    }

    /// Whether the outermost template is a partial, whose surroundings are unknown.
    pub fn lacks_caller(&self) -> bool {
        self.expected.role == Role::Partial
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn at(&self, span: Span) -> Location {
        self.source.at(span)
    }

    fn spot(&self, span: Span) -> Spot {
        (Arc::as_ptr(&self.source).addr(), span)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source.text()[span.range()]
    }

    /// Counts one piece of work. Once this is false, the walk should unwind.
    #[must_use]
    pub fn step(&mut self, span: Span) -> bool {
        self.spend(1, span)
    }

    /// As [`Checker::step`], for work that grows with the input.
    pub fn spend(&mut self, steps: usize, span: Span) -> bool {
        if let Some(Err(limit)) = self.budget.as_mut().map(|budget| budget.spend(steps)) {
            self.give_up(Finding::new(Rule::LimitExceeded, self.at(span), limit));
        }
        self.budget.is_some()
    }

    /// Whether there is still time to look for a suggestion among this many names.
    pub fn may_compare(&mut self, names: usize) -> bool {
        self.comparisons = self.comparisons.saturating_sub(names);
        self.comparisons > 0
    }

    fn give_up(&mut self, finding: Finding) {
        self.budget = None;
        self.is_muted = false;
        self.report(finding);
    }

    pub fn report(&mut self, finding: impl Into<Option<Finding>>) {
        if let Some(finding) = finding.into().and_then(|finding| self.admit(finding)) {
            self.facts.findings.push(finding);
        }
    }

    /// Lets a host add to the messages of the findings so far.
    pub fn advise(&mut self, advice_on: impl Fn(&Finding) -> Option<base::advice::Advice>) {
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
        let finding = self.expected.levels.apply(finding)?;
        let finding = match self.facts.findings.len() + self.facts.doubts.len() {
            ..MAX_FINDINGS => finding,
            _ if self.is_full => return None,
            _ => {
                (self.is_full, self.budget) = (true, None);
                let last = Finding::new(Rule::LimitExceeded, finding.location, Limit::Findings);
                self.expected.levels.apply(last)?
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
    pub fn inside_quotes(&self, string: Span) -> Span {
        let (quote, rest) = self.text(string).split_at(1);
        let start = string.start + quote.len();
        Span::new(start, start + rest.strip_suffix(quote).unwrap_or(rest).len())
    }

    /// Walks a tag with a syntax error. It still has names to complete, but no further findings.
    pub fn quietly<T>(&mut self, is_damaged: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        let was_muted = self.is_muted;
        self.is_muted |= is_damaged;
        let result = walk(self);
        self.is_muted = was_muted;
        result
    }

    /// Notes that the name at `span` stands for a symbol.
    pub fn refer(&mut self, span: Span, symbol: impl FnOnce() -> Symbol) {
        if self.wants_references() && !self.source.is_stand_in() {
            let (location, symbol) = (self.at(span), symbol());
            self.facts.references.push(Reference { location, symbol, arguments: None });
        }
    }

    /// Notes that the name at `span`, which was the last to be referred to, is called.
    pub fn refer_arguments(&mut self, span: Span, arguments: impl Iterator<Item = Span>) {
        let is_it = |it: &&mut Reference| {
            it.location.span == span && Arc::ptr_eq(&it.location.source, &self.source)
        };
        if let Some(call) = self.facts.references.last_mut().filter(is_it) {
            call.arguments = Some(arguments.collect());
        }
    }

    /// Whether a finding so far says that the text was not understood, as a syntax error does.
    pub fn has_failed(&self) -> bool {
        self.facts.findings.iter().any(Finding::is_fatal)
    }

    pub fn wants_findings(&self) -> bool {
        matches!(self.purpose, Purpose::Findings)
    }

    pub fn is_completing(&self) -> bool {
        matches!(self.purpose, Purpose::Completion(_))
    }

    /// Whether completion was asked for inside `span`.
    pub fn is_probed(&self, span: Span) -> bool {
        matches!(self.purpose, Purpose::Completion(probe)
            if span.contains(probe.offset) && Arc::ptr_eq(&probe.template.source, &self.source))
    }

    /// Lists what can be written at `span`, the likeliest first.
    pub fn offer<I>(&mut self, span: Span, symbols: impl FnOnce(&Self) -> I)
    where
        I: IntoIterator<Item = Symbol>,
    {
        if self.is_probed(span) {
            let symbols = symbols(self);
            self.facts.offers.extend(symbols.into_iter().map(|symbol| (span, symbol)));
        }
    }

    /// Takes back the offers at `span` that the syntax cannot spell there.
    pub fn keep_offers(&mut self, span: Span, is_spellable: impl Fn(&str) -> bool) {
        if self.is_probed(span) {
            self.facts.offers.retain(|(at, symbol)| *at != span || is_spellable(&symbol.name));
        }
    }

    /// The rules that need nothing but the text.
    fn check_text(&mut self, template: &Arc<Template>) {
        if !self.wants_findings() {
            return;
        }
        self.facts.suppressions.all.extend(suppression::read(template));
        let foreign = foreign_placeholder::check(self.expected.notation, template, &self.root().ty);
        for finding in template.errors.iter().cloned().chain(foreign) {
            self.report(finding);
        }
        self.environment.check_text(template, self);
    }
}
