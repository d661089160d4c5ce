//! Follows calls into partials, so that each is checked in the context of its caller.

use std::collections::HashMap;
use std::sync::Arc;

use base::finding::Finding;
use base::limits::{Limit, MAX_CONDITIONAL_VISITS, MAX_PARTIAL_DEPTH, with_stack};
use base::rule::Rule;
use base::source::{Location, Span};

use super::{Checker, Purpose};
use crate::checker::Registered;
use crate::parse::{Name, Template};
use crate::rules::unknown_name;
use crate::symbol::{Meaning, Symbol};

/// Finding a partial and looking for a cycle is far more work than reading a name.
const STEPS_PER_CALL: usize = 100;

const PARAPHRASE_NOTE: &str =
    "Only the host has its text, so previews and token counts use a stand-in that paraphrases it.";

pub(super) struct Calls {
    stack: Vec<Call>,
    /// The number of conditions around the walk, in all callers too.
    pub(super) conditions: usize,
    visits: HashMap<(usize, Span), usize>,
    /// Keeps each source alive, so that its address stays its own.
    entered: HashMap<usize, Arc<Template>>,
}

struct Call {
    /// The outermost template has none.
    site: Option<Location>,
    body: Location,
    block: Option<Location>,
    conditions: usize,
}

impl Calls {
    pub(super) fn new(root: &Arc<Template>) -> Calls {
        Calls {
            stack: vec![Call { site: None, body: root.start(), block: None, conditions: 0 }],
            conditions: 0,
            visits: HashMap::new(),
            entered: HashMap::from([(Arc::as_ptr(&root.source).addr(), Arc::clone(root))]),
        }
    }

    pub(super) fn sites(&self) -> Vec<Location> {
        self.stack.iter().filter_map(|call| call.site.clone()).collect()
    }
}

impl Checker<'_> {
    /// Finds the partial that `name` calls. With `None` there is none, and with `Some(None)` it cannot be read.
    pub fn partial(&mut self, name: &Name) -> Option<Option<Arc<Template>>> {
        let template = match self.environment.partial(&name.text)? {
            Ok(template) => self.as_probed(template),
            Err(unreadable) => {
                self.facts.reached.push(unreadable.location.id().clone());
                let callers = self.calls.sites().into_iter().chain([self.at(name.span)]).collect();
                self.facts.findings.push(Finding { callers, ..unreadable });
                return Some(None);
            }
        };
        let declared_at = (!template.source.is_stand_in()).then(|| template.start());
        let environment = self.environment;
        self.refer(name.span, || {
            let stand_in = environment.partial_doc(&name.text).filter(|_| declared_at.is_none());
            let doc = stand_in.map(|doc| format!("{doc} {PARAPHRASE_NOTE}").into());
            Symbol { doc, declared_at, ..Symbol::new(name.text.clone(), Meaning::Partial) }
        });
        Some(Some(template))
    }

    /// Every partial that can be read, for a syntax in which one file defines names for others.
    pub fn partial_files(&self) -> Vec<Arc<Template>> {
        let names = self.environment.partial_names();
        let files = names.iter().filter_map(|name| self.environment.partial(name)?.ok());
        files.map(|template| self.as_probed(template)).collect()
    }

    fn as_probed(&self, template: Arc<Template>) -> Arc<Template> {
        match self.purpose {
            Purpose::Completion(probe) if probe.template.source.id() == template.source.id() => {
                Arc::clone(&probe.template)
            }
            _ => template,
        }
    }

    pub fn partials(&self) -> Vec<Symbol> {
        let symbol = |name: String| Symbol {
            doc: self.environment.partial_doc(&name).map(Into::into),
            ..Symbol::new(name, Meaning::Partial)
        };
        let registry = self.environment.registry().into_iter().filter(|_| self.is_completing());
        let registered = registry.flat_map(|it| it.names(Registered::Partial));
        self.environment.partial_names().into_iter().chain(registered).map(symbol).collect()
    }

    /// Reports a call of no partial. `local` names those that the template defines itself.
    pub fn unknown_partial(&mut self, name: &Name, local: impl Iterator<Item = String>) {
        let mut known = Vec::new();
        if self.may_compare(0) {
            known.extend(local.chain(self.environment.partial_names()));
            // Listing a partial takes longer than comparing its name.
            self.may_compare(known.len() * 4);
        }
        self.report(unknown_name::partial(self.at(name.span), name, &known));
    }

    /// Notes that code which the walk cannot follow may use anything.
    pub fn dynamic_partial(&mut self) {
        self.use_whole(&self.root());
    }

    /// Walks a whole file that is called at `site`.
    pub fn enter_file(
        &mut self,
        template: &Arc<Template>,
        site: Span,
        block: Option<Location>,
        walk: impl FnOnce(&mut Self),
    ) {
        self.enter(template.start(), site, block, |checker| {
            let address = Arc::as_ptr(&template.source).addr();
            let is_new = checker.calls.entered.insert(address, Arc::clone(template)).is_none();
            checker.facts.has_unread_partials |= template.source.is_stand_in();
            if is_new && !template.source.is_stand_in() {
                checker.facts.reached.push(template.source.id().clone());
                checker.check_text(template);
            }
            walk(checker);
        });
    }

    /// Walks a `body` that is defined elsewhere and called at `site`, unless that would never end.
    ///
    /// A body that is handed another `block` to call does other work, so that is no recursion.
    pub fn enter(
        &mut self,
        body: Location,
        site: Span,
        block: Option<Location>,
        walk: impl FnOnce(&mut Self),
    ) {
        let Calls { stack, conditions, visits, .. } = &mut self.calls;
        let conditions = *conditions;
        let mut earlier =
            stack.iter().enumerate().filter(|(_, call)| call.body == body && call.block == block);
        if let Some((index, _)) = earlier.clone().find(|(_, call)| call.conditions == conditions) {
            return self.report_cycle(index, site);
        }
        // One more round shows the body the context that it passes to itself.
        if earlier.nth(1).is_some() {
            return self.end_recursion();
        }
        if conditions > 0 {
            let count = visits.entry((Arc::as_ptr(&self.source).addr(), site)).or_default();
            *count += 1;
            if *count > MAX_CONDITIONAL_VISITS {
                return;
            }
        }
        if stack.len() > MAX_PARTIAL_DEPTH {
            let finding = Finding::new(Rule::LimitExceeded, self.at(site), Limit::PartialDepth);
            return self.give_up(finding);
        }

        if !self.spend(STEPS_PER_CALL, site) {
            return;
        }

        let caller = std::mem::replace(&mut self.source, Arc::clone(&body.source));
        self.calls.stack.push(Call { site: Some(caller.at(site)), body, block, conditions });
        with_stack(|| walk(self));
        self.calls.stack.pop();
        self.source = caller;
    }

    pub fn is_in_partial(&self) -> bool {
        self.calls.stack.len() > 1
    }

    /// Marks the same call of a cycle wherever the walk entered it, so that it is reported once.
    fn report_cycle(&mut self, first: usize, site: Span) {
        let inner = self.calls.stack[first + 1..].iter().filter_map(|call| call.site.clone());
        let mut sites: Vec<Location> = inner.chain([self.at(site)]).collect();
        let least = (0..sites.len()).min_by_key(|&at| (sites[at].id(), sites[at].span));
        sites.rotate_left(least.unwrap_or(0));
        let tag = |site: &Location| format!("`{}`", site.text().lines().next().unwrap_or_default());
        let message = match sites.as_slice() {
            [only] => format!("{} calls itself without end", tag(only)),
            _ => {
                let tags: Vec<String> = sites.iter().map(tag).collect();
                format!("{} call each other without end", tags.join(" and "))
            }
        };
        let message = format!("{message}, which passes the limit on the depth of partials");
        self.report(Finding::new(Rule::PartialCycle, sites.swap_remove(0), message));
    }
}
