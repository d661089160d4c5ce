//! Tells which of a program's literals must not be shown.

/// Whether a value under this name may be a secret. A wrong yes only costs a preview a literal.
pub fn looks_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["secret", "passw", "token", "key", "credential", "auth"].iter().any(|word| name.contains(word))
}
