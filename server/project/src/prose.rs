//! What the words of a text, and of its path, say about its use.

use crate::pattern::pattern;

/// Whether the text gives a model its role, as in "You are a translator".
pub(crate) fn addresses_a_model(text: &str) -> bool {
    pattern!(
            r"(?m)(?:^|[.>}:] ?)\s*(?:You(?: are|'re) (?:an? |the |[A-Z{*$⟦])|Act as |You will be (?:given|provided))"
            r"|你是|あなたは|당신은|Du bist |Tu es |Eres un|Você é |Ты — "
        ).is_match(text)
}

/// Whether a folder or a word in the lowercase path is one of those that surround models.
pub(crate) fn is_near_models(place: &str) -> bool {
    pattern!(r"(?:^|[^a-z])(?:agents?|llms?|ai|instructions?|personas?|system|assistants?|tools|skills)[^a-z]").is_match(place)
}

/// Whether the text is a page, a mail, code or a project's own notes. `place` is its lowercase path,
/// and `made` is that without a template's extension.
pub(crate) fn has_other_use(place: &str, made: &str, text: &str, is_named_prompt: bool) -> bool {
    // A prompt may well ask for a page or an e-mail, and show one.
    let has_other_look = is_html(text) || is_sql(text) || is_mail(text) || is_named_mail(place);
    is_named_for_other_use(made, is_named_prompt)
        || has_other_look && cues(text) < if is_named_prompt { 1 } else { 2 }
}

/// Whether the lowercase path of what a template makes is that of a page, a mail, code or a project's own notes.
fn is_named_for_other_use(made: &str, is_named_prompt: bool) -> bool {
    let is_other = pattern!(
        r"\.(?:html?|gohtml|mjml|eml|[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|c|h|cpp|swift|php|sh|bash|zsh|ps1|sql|tf|hcl|s?css"
        r"|ini|cfg|conf|env|service|properties|proto|gradle|mod|lock|vue|svelte|svg|plist|nix)$"
        r"|(?:^|/)(?:dockerfile|makefile|containerfile|readme)[^/]*$"
    );
    let is_likely_other = pattern!(
        r"\.(?:json|ya?ml|xml|toml)$|change-?log|release[-_]?notes|(?:issue|pull_request|merge_request)_template"
        r"|(?:^|/)_?(?:scaffold(?:s|ing)?|boilerplates?|skeletons?|plop[^/]*|blueprints|codegen)/"
    );
    is_other.is_match(made) || !is_named_prompt && is_likely_other.is_match(made)
}

/// In how many ways the text speaks to a model.
pub(crate) fn cues(text: &str) -> usize {
    let ways = [
        pattern!(r"(?i-u)your (?:\w+ )?(?:task|job|goal|role|objective|mission) is|you are tasked"),
        pattern!(
            r"(?i-u)(?:respond|reply|answer|output|return) (?:only|(?:with|in) (?:only|valid|json|a json))"
            r"|(?:output|response) format|step[- ]by[- ]step|your (?:response|answer|output)"
        ),
        pattern!(
            r"(?i-u)</(?:instructions?|task|context|examples?|rules|system|role|thinking|user_\w+)>"
        ),
        pattern!(
            r"(?i-u)\bthe user(?:'s| asks| has| wants| is)|\btool calls?\b|\b(?:this|the [\w`-]+) tool\b"
        ),
        pattern!(
            r"(?mi-u)^(?:please )?(?:summari[sz]e|classify|translate|extract|analy[sz]e|rewrite|evaluate"
            r"|answer|given|review|generate) (?:the|this|these|an?) "
        ),
        pattern!(r"(?-u)\b(?:IMPORTANT|CRITICAL|NEVER|ALWAYS|MUST|DO NOT|Do NOT)\b"),
    ];
    usize::from(addresses_a_model(text)) + ways.iter().filter(|way| way.is_match(text)).count()
}

fn is_html(text: &str) -> bool {
    pattern!(
        r"(?i)<!doctype html|<html[ >]|<[a-z][a-z0-9]*\s(?:[^<>]*\s)?(?:class|href|src|style|viewBox)="
        r"|</(?:div|span|td|li|p|h[1-6]|form|button|svg|body)>|\{\{!<"
    )
    .is_match(text)
}

/// Keywords count only in capitals, since a prompt may well begin with "Select a tool from".
fn is_sql(text: &str) -> bool {
    pattern!(
        r"(?s)\A\s*(?:(?:WITH\s.*)?SELECT\s.*\sFROM\s|INSERT\s+INTO\s|UPDATE\s+\S+\s+SET\s|DELETE\s+FROM\s"
        r"|(?:CREATE|ALTER|DROP)\s[A-Z\s]*(?:TABLE|INDEX|VIEW)\s)"
    )
    .is_match(text)
}

fn is_mail(text: &str) -> bool {
    pattern!(
        r"(?mi)\A\s*(?:subject:|(?:dear|hi|hello|hey) [^\n]{0,60},\s*$)|unsubscribe"
        r"|^(?:(?:best|kind|warm) regards|sincerely|cheers),|receiv(?:ed|ing) this e-?mail"
    )
    .is_match(text)
}

fn is_named_mail(place: &str) -> bool {
    pattern!(r"(?:^|[^a-z])(?:e-?)?mail(?:s|ers?)?[^a-z]|newsletter").is_match(place)
}

/// Whether it has sentences, as code and configuration do not outside their comments.
pub(crate) fn is_prose(text: &str) -> bool {
    pattern!(r"(?m)^[\s*>\d.-]*(?:\{[^\n]*\} ?)?\p{L}[^\s=;]*(?: [^\s=;]+){4}").is_match(text)
}

/// Whether it is more than a name or a label.
pub(crate) fn has_words(text: &str) -> bool {
    pattern!(r"(?s)\p{L}{2}.*\s\p{L}{2}.*\s\p{L}{2}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}")
        .is_match(text)
}

/// Whether a line of code, in lower case, logs, prints or raises.
pub(crate) fn shows_a_message(line: &str) -> bool {
    pattern!(
        r"(?:^|[\s._(])(?:log(?:ger|ging)?|console|warnings|sys\.std\w+|click|typer)\.\w+\(|\b(?:e?print(?:ln)?!?|input|echo)\("
        r"|^\s*(?:raise|throw|assert) "
    )
    .is_match(line)
}

/// Whether the lowercase name of a string is that of an error, a log line, a query or the like.
pub(crate) fn names_a_message_for_people(name: &str) -> bool {
    !name.contains("prompt")
        && pattern!(r"(?:^|_)(?:err(?:or)?|log|warn(?:ing)?|url|uri|sql|cypher|help|usage|label|toast|html|cmd)(?:_|$)").is_match(name)
}

/// Whether the lowercase key of a string ends in the name of a role, or of instructions.
pub(crate) fn names_a_part_of_a_chat(key: &str) -> bool {
    pattern!(
        r"(?:^|[_.])(?:system|user|human|instructions?|persona)(?:_?template|_?message)?(?:~\d+)?$"
    )
    .is_match(key)
}

pub(crate) fn names_model_library(text: &str) -> bool {
    pattern!(
        r"(?i-u)openai|anthropic|langchain|langgraph|litellm|llama[-_.]?(?:index|cpp)|ollama|genai"
        r"|generative-?ai|vertexai|bedrock|mistralai|cohere\b|groq|@ai-sdk|openrouter|genkit|dspy"
        r"|pydantic[-_]ai|semantic[-_.]?kernel|crewai|autogen\b|haystack|rig-core|vllm|transformers"
        r"|modelcontextprotocol|\brmcp\b|mcp-go|fastmcp|tiktoken|\bllm\b"
    )
    .is_match(text)
}
