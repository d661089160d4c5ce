//! The types and type parameters that hide those of the package.

use super::{members, package};
use crate::tree::Node;
use crate::types::file::{File, children};

/// The declaration of the local type, or the name of the type parameter, that `name` means at `node`.
pub(super) fn find<'t>(file: &File, node: Node<'t>, name: &str) -> Option<Node<'t>> {
    // These may be long, and hold no declaration of their own.
    let is_scope = |it: &Node<'_>| {
        it.parent().is_some()
            && !matches!(
                it.kind(),
                "field_declaration_list" | "type_declaration" | "interface_type"
            )
    };
    node.ancestors().filter(is_scope).find_map(|scope| {
        let groups = scope.named_children().filter(|it| it.kind() == "type_declaration");
        let mut specs = groups.flat_map(children).filter(|it| it.start_byte() <= node.start_byte());
        (specs.find(|spec| file.text_of(*spec, "name") == name))
            .or_else(|| type_parameters(scope).find(|it| file.text(*it) == name))
    })
}

fn type_parameters(scope: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let listed = scope.child_by_field_name("type_parameters").into_iter().flat_map(children);
    let of_receiver =
        package::receiver(scope).and_then(|it| it.child_by_field_name("type_arguments"));
    listed.flat_map(members::names).chain(of_receiver.into_iter().flat_map(children))
}
