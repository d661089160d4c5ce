//! Brings an answer down to what the client has declared, so that a handler can use all of the protocol.

use std::collections::HashMap;
use std::sync::LazyLock;

use base::markdown;
use regex::Regex;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::abilities::Abilities;
use super::to_proto;

pub(super) fn hover(client: &Abilities, mut hover: Hover) -> Hover {
    if let HoverContents::Markup(content) = &mut hover.contents
        && !client.markdown_in_hovers
    {
        *content = MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&content.value) };
    }
    hover
}

pub(super) fn documentation(markdown: String, has_markdown: bool) -> Documentation {
    match has_markdown {
        true => Documentation::MarkupContent(to_proto::markdown(markdown)),
        false => Documentation::String(plain_text(&markdown)),
    }
}

/// Leaves out the actions whose edits the client cannot make.
pub(super) fn code_actions(client: &Abilities, actions: CodeActionResponse) -> CodeActionResponse {
    let fit = |action| match action {
        CodeActionOrCommand::CodeAction(mut action) => {
            action.edit = action.edit.map(|it| workspace_edit(client, it)).transpose().ok()?;
            Some(action.into())
        }
        command => Some(command),
    };
    actions.into_iter().filter_map(fit).collect()
}

/// Refuses an edit of which the client could make only a part.
pub(super) fn workspace_edit(client: &Abilities, edit: WorkspaceEdit) -> Result<WorkspaceEdit> {
    let operations = match edit.document_changes.clone() {
        None => return Ok(edit),
        Some(DocumentChanges::Operations(operations)) => operations,
        Some(DocumentChanges::Edits(edits)) => {
            edits.into_iter().map(DocumentChangeOperation::Edit).collect()
        }
    };
    let (mut changes, mut has_file_operation) = (HashMap::<Uri, Vec<TextEdit>>::new(), false);
    for operation in operations {
        let (is_possible, verb) = match operation {
            DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits }) => {
                let plain = edits.into_iter().map(|edit| match edit {
                    OneOf::Left(edit) => edit,
                    OneOf::Right(annotated) => annotated.text_edit,
                });
                changes.entry(text_document.uri).or_default().extend(plain);
                continue;
            }
            DocumentChangeOperation::Op(ResourceOp::Create(_)) => (client.creates_files, "create"),
            DocumentChangeOperation::Op(ResourceOp::Rename(_)) => (client.renames_files, "move"),
            DocumentChangeOperation::Op(ResourceOp::Delete(_)) => (client.deletes_files, "delete"),
        };
        if !is_possible {
            let reason = format!(
                "this would {verb} a file, and your editor lets no language server do that"
            );
            return Err(to_proto::refusal(reason));
        }
        has_file_operation = true;
    }
    // Operations on files have no other form, so a client that takes them takes this one.
    Ok(if client.versioned_edits || has_file_operation {
        edit
    } else {
        WorkspaceEdit::new(changes)
    })
}

pub(super) fn symbols(
    client: &Abilities,
    uri: &Uri,
    symbols: DocumentSymbolResponse,
) -> DocumentSymbolResponse {
    match symbols {
        DocumentSymbolResponse::Nested(tree) if !client.nested_symbols => {
            let mut list = Vec::new();
            flatten(uri, None, tree, &mut list);
            DocumentSymbolResponse::Flat(list)
        }
        fitting => fitting,
    }
}

#[expect(deprecated, reason = "`SymbolInformation` cannot be built without its field `deprecated`")]
fn flatten(
    uri: &Uri,
    parent: Option<&str>,
    tree: Vec<DocumentSymbol>,
    list: &mut Vec<SymbolInformation>,
) {
    for DocumentSymbol { name, kind, tags, range, children, .. } in tree {
        list.push(SymbolInformation {
            name: name.clone(),
            kind,
            tags,
            deprecated: None,
            location: Location::new(uri.clone(), range),
            container_name: parent.map(str::to_owned),
        });
        flatten(uri, Some(&name), children.unwrap_or_default(), list);
    }
}

/// Drops the fences, emphasis and escapes of the Markdown that we write. Code stays as it is.
fn plain_text(markdown: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<code>`+[^`]*`+)|\\(?<escaped>[[:punct:]])|\*").expect("it is valid")
    });
    let (mut lines, mut open) = (Vec::new(), None);
    for line in markdown.lines() {
        match (open, markdown::fence(line)) {
            (None, Some(fence)) => open = Some(fence),
            (Some(fence), _) if line == fence => open = None,
            (Some(_), _) => lines.push(line.into()),
            (None, None) => lines.push(MARKUP.replace_all(line, "$code$escaped")),
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_gives_back_what_went_into_the_markdown() {
        let (code, prose) = ("```\n*a* \\_\n```", r"- 2 * 3 <b> `a*\_` c:\d");
        let written =
            format!("{}\n**Note:**\n{}", markdown::block("text", code), markdown::prose(prose));
        assert_eq!(plain_text(&written), format!("{code}\nNote:\n{prose}"));
    }
}
