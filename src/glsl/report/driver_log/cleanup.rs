//! Leaves one error for one mistake in any vendor's log, and puts it in plain words.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::Entry;
use crate::regex;

/// Of a function's overloads, so many are listed.
const MAX_CANDIDATES: usize = 3;

/// What drivers say only because of an earlier error.
static FOLLOW_ON: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        // Mesa gives a failed expression the type `error`.
        r"type `?_?error\b|[(,] ?_?error[,)]",
        r"cannot construct `.*' from a non-numeric data type",
        r"^type mismatch$",
        r"compilation terminated",
        r"Pre-mature EOF",
    ];
    regex(&patterns.join("|"))
});
static UNDECLARED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)undeclared|undefined variable|no function with name|not declared|unknown identifier"));
static SYNTAX: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)syntax error|parse error|^S0001|^L0001"));
static UNINITIALISED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"used uninitiali[sz]ed|used before being initiali[sz]ed"));
/// As a parser made by Bison words it.
static UNEXPECTED: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"syntax error, unexpected (?<found>.+?)(?:, expecting (?<wanted>.+?))?(?: at token "(?<token>.*)")?$"#)
});

pub(super) fn cleaned(entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let mut kept = Vec::new();
    let (mut lines, mut undeclared) = (HashSet::new(), HashSet::new());
    let (mut has_error, mut has_syntax_error) = (false, false);
    for entry in with_candidates_as_notes(entries) {
        if entry.is_error() {
            let is_syntax = SYNTAX.is_match(&entry.text);
            let is_new_line = entry.line.is_none() || lines.insert((entry.heading, entry.line));
            let is_new = match entry.quoted().first() {
                Some(name) if UNDECLARED.is_match(&entry.text) => undeclared.insert(name.to_string()),
                _ => is_new_line,
            };
            if has_syntax_error || !is_new || has_error && !is_syntax && FOLLOW_ON.is_match(&entry.text) {
                continue;
            }
            has_error = true;
            has_syntax_error = is_syntax;
        }
        kept.push(entry);
    }
    // A variable whose value had an error counts as having none.
    kept.retain(|entry| !(has_error && !entry.is_error() && UNINITIALISED.is_match(&entry.text)));
    kept
}

/// Mesa gives each overload as an error of its own.
fn with_candidates_as_notes(entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let mut entries = entries.into_iter().peekable();
    let mut folded = Vec::new();
    while let Some(mut entry) = entries.next() {
        if let Some(call) = entry.text.strip_suffix("; candidates are:") {
            let commas = call.matches(',').count();
            entry.text = call.to_owned();
            let mut candidates = Vec::new();
            while let Some(next) = entries.next_if(|next| next.text.starts_with(' ')) {
                candidates.push(format!("`{}`", next.text.trim()));
            }
            candidates.sort_by_key(|candidate| candidate.matches(',').count().abs_diff(commas));
            let more = candidates.len().saturating_sub(MAX_CANDIDATES);
            candidates.truncate(MAX_CANDIDATES);
            let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
            entry.note = (!candidates.is_empty()).then(|| format!("candidates: {}{rest}", candidates.join(", ")));
        }
        folded.push(entry);
    }
    folded
}

pub(super) fn in_plain_words(text: &str) -> String {
    // What a parser made by Bison says when its stack is full.
    let text = text.replace("memory exhausted", "this nests deeper than the driver can read");
    let reword = |found: Captures| {
        let token = found.name("token").map(|token| token.as_str()).filter(|token| *token != "<EOF>");
        let what = token.map_or_else(|| token_in_words(&found["found"]), |token| format!("`{token}`"));
        let wanted = found.name("wanted").into_iter().flat_map(|wanted| wanted.as_str().split(" or "));
        // NVIDIA's parser expects `::` after any name, which is no GLSL.
        let mut wanted: Vec<_> = wanted.filter(|token| *token != "\"::\"").map(token_in_words).collect();
        wanted.dedup();
        let instead = if wanted.is_empty() { String::new() } else { format!(", but {}", wanted.join(" or ")) };
        format!("the driver did not expect {what} here{instead}")
    };
    UNEXPECTED.captures(&text).map_or_else(|| text.clone(), reword)
}

fn token_in_words(token: &str) -> String {
    let spelling = match token {
        "$end" | "end of file" => return "the end of the code".into(),
        "$undefined" | "invalid token" => return "this character".into(),
        "BASIC_TYPE_TOK" | "TYPE_IDENTIFIER" | "TYPE_NAME" | "type identifier" => return "a type".into(),
        "IDENTIFIER" | "NEW_IDENTIFIER" | "FIELD_SELECTION" | "identifier" => return "a name".into(),
        "STRING_LITERAL" | "PATH" => return "a string".into(),
        _ if token.ends_with("CONSTANT") || token.ends_with("constant") => return "a literal".into(),
        _ if token.ends_with("_OP") || token.ends_with("_ASSIGN") => return "an operator".into(),
        "LEFT_PAREN" => "(",
        "RIGHT_PAREN" => ")",
        "LEFT_BRACKET" => "[",
        "RIGHT_BRACKET" => "]",
        "LEFT_BRACE" => "{",
        "RIGHT_BRACE" => "}",
        "SEMICOLON" => ";",
        "COMMA" => ",",
        "COLON" => ":",
        "EQUAL" => "=",
        "DOT" | "DOT_TOK" => ".",
        "DASH" | "PLUS" | "STAR" | "SLASH" | "LEFT_ANGLE" | "RIGHT_ANGLE" => return "an operator".into(),
        _ => token.trim_start_matches("reserved word ").trim_end_matches("_TOK").trim_matches(['\'', '"']),
    };
    format!("`{}`", spelling.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::super::parse;
    use super::*;

    fn messages(log: &str) -> Vec<String> {
        let text = |entry: &Entry| {
            [Some(in_plain_words(&entry.text)), entry.note.clone()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" | ")
        };
        cleaned(parse(log)).iter().map(text).collect()
    }

    #[test]
    fn each_vendors_log_gives_one_error_for_one_mistake() {
        for (log, expected) in [
            (
                "0:7(12): error: no matching function for call to `f(vec2)'; candidates are:\n\
                 0:7(12): error:    float f(int, int)\n0:7(12): error:    float f(vec3)\n\
                 0:7(12): error:    float f(vec4)\n0:7(12): error:    float f(mat2)\n\
                 0:8(2): warning: `d' used uninitialized\n\
                 0:9(4): error: no matching function for call to `g(error)'; candidates are:\n0:9(4): error:    void g(int)\n\
                 0:10(4): error: cannot construct `vec4' from a non-numeric data type",
                "no matching function for call to `f(vec2)' | candidates: `float f(vec3)`, `float f(vec4)`, `float f(mat2)` and 1 more",
            ),
            (
                "0:3(5): error: `a' undeclared\n0:3(5): error: operands to arithmetic operators must be numeric\n\
                 0:4(5): error: `a' undeclared\n0:4(1): error: type mismatch",
                "`a' undeclared",
            ),
            (
                "0(3) : error C1503: undefined variable \"a\"\n0(5) : error C1503: undefined variable \"a\"\n\
                 0(6) : warning C7050: \"b\" might be used before being initialized",
                "C1503: undefined variable \"a\"",
            ),
            (
                "ERROR: 0:3: 'a' : undeclared identifier\nERROR: 0:3: '=' : cannot convert from 'float' to 'vec3'\n\
                 ERROR: 0:4: '' : compilation terminated",
                "'a' : undeclared identifier",
            ),
            (
                "ERROR: 0:3: error(#143) Undeclared identifier: a\nERROR: 0:3: error(#160) Cannot convert from: \"float\"",
                "#143: Undeclared identifier: a",
            ),
            (
                "ERROR: 0:3: Use of undeclared identifier 'a'\nERROR: 0:9: Use of undeclared identifier 'a'",
                "Use of undeclared identifier 'a'",
            ),
            (
                "0:3: L0001: Expected token ';', found 'b'\n0:4: S0032: no default precision",
                "L0001: Expected token ';', found 'b'",
            ),
            (
                "0:3(2): error: syntax error, unexpected BASIC_TYPE_TOK, expecting ',' or ';'",
                "the driver did not expect a type here, but `,` or `;`",
            ),
            (
                "0(3) : error C0000: syntax error, unexpected identifier, expecting \"::\" at token \"b\"\n\
                 0(9) : error C0000: syntax error, unexpected '}' at token \"}\"",
                "the driver did not expect `b` here",
            ),
            (
                "ERROR: 0:3: '' :  syntax error, unexpected CONST, expecting COMMA or SEMICOLON",
                "the driver did not expect `const` here, but `,` or `;`",
            ),
        ] {
            assert_eq!(messages(log), [expected]);
        }
    }

    #[test]
    fn independent_errors_and_true_warnings_stay() {
        let log = "0:3(5): error: `a' undeclared\n0:3(9): error: `b' undeclared\n0:4(1): error: `error' undeclared\n\
                   0:5(1): error: void function returns a value\nerror: first\nerror: second";
        assert_eq!(messages(log).len(), 6);
        assert_eq!(messages("0:8(2): warning: `d' used uninitialized").len(), 1);
    }
}
