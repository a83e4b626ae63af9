//! Lays out code that no file has.

use crate::glsl::TokenStream;
use crate::glsl::syntax::Tokens;

/// One statement on each line, indented by its blocks.
pub fn print(code: &TokenStream, tokens: Tokens) -> String {
    let (mut text, mut start) = (String::new(), tokens.start);
    let (mut blocks, mut parentheses) = (0usize, 0);
    for token in tokens {
        let word = code.text(token);
        parentheses += i32::from(word == "(") - i32::from(word == ")");
        if parentheses > 0 || !matches!(word, ";" | "{" | "}") {
            continue;
        }
        blocks = blocks.saturating_sub(usize::from(word == "}"));
        let line = code.whole_text()[code.bytes(start..token + 1)].replace('\n', " ");
        let ends_function = word == "}" && blocks == 0;
        text += &format!("{}{line}\n{}", "    ".repeat(blocks), if ends_function { "\n" } else { "" });
        blocks += usize::from(word == "{");
        start = token + 1;
    }
    if text.is_empty() { text } else { format!("{}\n", text.trim_end()) }
}
