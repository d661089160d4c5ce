//! Tells which of a program's literals must not be shown.

const SIGNS: [&str; 6] = ["secret", "passw", "token", "key", "credential", "auth"];

/// Everyday words of prompts that hold one of the signs.
const LOOKALIKES: [&str; 13] = [
    "keyword",
    "keypoint",
    "keyboard",
    "author",
    "maxtoken",
    "mintoken",
    "numtoken",
    "inputtokens",
    "outputtokens",
    "completiontokens",
    "tokenlimit",
    "tokencount",
    "tokenbudget",
];

/// Whether a value under this name may be a secret. A wrong yes hides a change to it from `diff`.
pub fn looks_secret(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-'], "");
    let has_sign = |text: &str| SIGNS.iter().any(|sign| text.contains(sign));
    let without_lookalikes =
        || LOOKALIKES.iter().fold(name.clone(), |rest, it| rest.replace(it, " "));
    // `authorization` starts like `author`.
    has_sign(&name) && (name.contains("authori") || has_sign(&without_lookalikes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_only_holds_a_sign_is_no_secret() {
        for name in ["max_tokens", "maxOutputTokens", "keywords", "author_name", "tone"] {
            assert!(!looks_secret(name), "{name}");
        }
        for name in ["apiKey", "Authorization", "author_token", "keyword_api_key", "tokens"] {
            assert!(looks_secret(name), "{name}");
        }
    }
}
