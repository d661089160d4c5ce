//! Where no fields are declared, offers those that the templates of the same config entry use.

use base::limits::MAX_FILES_FOR_GUESSES;
use base::source::{Span, TemplateId};
use db::Snapshot;
use project::binding::{Binding, Origin};
use project::check::{templates_below, uses_from};
use project::config::config_for;
use template::checker::{Facts, Need};
use template::operand::{Operand, Use};
use template::sample::usage;
use template::symbol::Symbol;

/// `typed` is the template with the cursor, which the walk from `binding` has reached.
pub(crate) fn offers(
    snapshot: &Snapshot,
    binding: &Binding,
    typed: &TemplateId,
    facts: &Facts,
) -> Vec<(Span, Symbol)> {
    if facts.undeclared.is_empty() {
        return Vec::new();
    }
    let uses =
        uses_in_entry(snapshot, binding, typed).into_iter().chain(facts.uses.iter().cloned());
    let context = usage::fill_in(&binding.context, uses.map(Need::from).collect());
    let mut offers = Vec::new();
    for (span, owner) in &facts.undeclared {
        let ty = owner.path.as_ref().and_then(|path| path.type_in(&context));
        let fields = Symbol::fields(&Operand { ty: ty.unwrap_or_default(), ..owner.clone() });
        offers.extend(fields.into_iter().map(|symbol| (*span, symbol)));
    }
    offers
}

/// What the other templates of the binding's entry read of the context.
fn uses_in_entry(snapshot: &Snapshot, binding: &Binding, typed: &TemplateId) -> Vec<Use> {
    // The templates that only calls claim have no context in common.
    let config = config_for(snapshot, &typed.file).filter(|_| binding.origin != Origin::Calls);
    let Some(config) = config else { return Vec::new() };
    let templates = templates_below(snapshot, &config.root);
    let peers = templates.iter().filter(|peer| {
        peer.file != typed.file
            && config.entry_for(&peer.file).map(|(index, _)| index) == binding.entry()
    });
    let peers = peers.take(MAX_FILES_FOR_GUESSES);
    peers.flat_map(|peer| Vec::clone(&uses_from(snapshot, peer))).collect()
}
