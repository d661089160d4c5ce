//! Nunjucks looks for a name that starts with `./` or `../` beside the file that has the tag.

use std::path::Path;
use std::sync::Arc;

use base::paths;
use template::parse::Template;

/// The name by which the loader knows the file that `name` means in the file at `from`.
pub(super) fn name_for_loader(
    from: &Path,
    name: &str,
    find: impl Fn(&str) -> Option<Arc<Template>>,
) -> Option<String> {
    let folder = from.parent().filter(|_| name.starts_with("./") || name.starts_with("../"))?;
    let file = paths::normalize(&folder.join(name));
    let names = file.ancestors().skip(1).filter_map(|root| file.strip_prefix(root).ok()?.to_str());
    names
        .map(|it| it.replace('\\', "/"))
        .find(|it| find(it).is_some_and(|it| it.source.path() == file))
}
