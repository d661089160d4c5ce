//! Bounds on reading the user's source code.

/// A longer Python file is not traced, since its tree could take hundreds of megabytes.
pub const MAX_PYTHON_BYTES: usize = 2 << 20;
/// The brackets and operators that may nest in one Python expression.
pub const MAX_PYTHON_DEPTH: usize = 5000;
/// The files that one Python name is followed through. Only a cycle of imports leads through more.
pub const MAX_IMPORT_LOOKUPS: usize = 1000;
/// The names in one Rust path.
pub const MAX_PATH_SEGMENTS: usize = 16;
/// The declarations that one context reaches. By then it has long shown what templates use.
pub const MAX_DECLARATIONS: usize = 5000;
/// The unresolved types that are listed. Nobody reads a longer list.
pub const MAX_UNRESOLVED_TYPES: usize = 200;
/// How deep a Rust attribute is read. None of serde's nests deeper, even inside `cfg_attr`.
pub const MAX_ATTRIBUTE_DEPTH: usize = 8;
/// The aliases, unions and bases that are followed for one type. Only a cycle of them needs more.
pub const MAX_UNFOLD_STEPS: usize = 500;
/// The types that one Go struct embeds, at any depth. A struct with more accepts any field.
pub const MAX_EMBEDDED_TYPES: usize = 200;
/// The `cfg` options that decide the serde attributes of one Rust type. The type is read once for
/// each combination.
pub const MAX_CFG_OPTIONS: usize = 5;
