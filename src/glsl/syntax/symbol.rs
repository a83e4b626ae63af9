//! What the grammar reads: tokens sorted into kinds, and the symbols that a repair puts among them.

use super::Tokens;
use crate::glsl::TokenStream;
use crate::glsl::preprocess::scanner::{ASSIGNMENTS, RANKS, is_name};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Name,
    /// A type whose name is a keyword in every version. Other types are names.
    Type,
    Void,
    Literal,
    Qualifier,
    /// `layout` or `subroutine`, before its arguments.
    Layout,
    Struct,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Return,
    /// `break`, `continue` or `discard`.
    Jump,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Semicolon,
    Comma,
    Dot,
    Question,
    Colon,
    Equals,
    /// Such as `+=`.
    CompoundAssignment,
    /// `+` or `-`.
    Sign,
    /// Any other binary operator, with its index in [`RANKS`].
    Binary(u8),
    /// `!` or `~`.
    Not,
    /// `++` or `--`.
    Increment,
    /// No token of GLSL.
    Invalid,
    /// Stands for code that was skipped.
    Error,
    End,
}

/// The index of `+` and `-` in [`RANKS`].
const SIGN_RANK: u8 = 9;

impl Kind {
    pub fn of(code: &TokenStream, token: usize) -> Self {
        match code.text(token) {
            "(" => Self::OpenParen,
            ")" => Self::CloseParen,
            "[" => Self::OpenBracket,
            "]" => Self::CloseBracket,
            "{" => Self::OpenBrace,
            "}" => Self::CloseBrace,
            ";" => Self::Semicolon,
            "," => Self::Comma,
            "." => Self::Dot,
            "?" => Self::Question,
            ":" => Self::Colon,
            "=" => Self::Equals,
            "+" | "-" => Self::Sign,
            "!" | "~" => Self::Not,
            "++" | "--" => Self::Increment,
            word if is_name(word) => Self::of_word(word, code, token),
            text if is_number(text) || text.len() > 1 && text.starts_with('"') => Self::Literal,
            text => match RANKS.iter().rposition(|rank| rank.contains(&text)) {
                Some(rank) => Self::Binary(rank as u8),
                None if ASSIGNMENTS.contains(&text) => Self::CompoundAssignment,
                None => Self::Invalid,
            },
        }
    }

    fn of_word(word: &str, code: &TokenStream, token: usize) -> Self {
        match word {
            "void" => Self::Void,
            "bool" | "int" | "float" | "vec2" | "vec3" | "vec4" | "ivec2" | "ivec3" | "ivec4" | "bvec2" | "bvec3"
            | "bvec4" | "mat2" | "mat3" | "mat4" => Self::Type,
            "true" | "false" => Self::Literal,
            "struct" => Self::Struct,
            "if" => Self::If,
            "else" => Self::Else,
            "for" => Self::For,
            "while" => Self::While,
            "do" => Self::Do,
            "switch" => Self::Switch,
            "case" => Self::Case,
            "default" => Self::Default,
            "return" => Self::Return,
            "break" | "continue" | "discard" => Self::Jump,
            "const" | "in" | "out" | "inout" | "uniform" => Self::Qualifier,
            "layout" | "subroutine" if code.text(token + 1) == "(" => Self::Layout,
            // A shader of one version may use another's qualifier as a name.
            "attribute" | "varying" | "buffer" | "shared" | "centroid" | "sample" | "patch" | "flat" | "smooth"
            | "noperspective" | "invariant" | "precise" | "coherent" | "volatile" | "restrict" | "readonly"
            | "writeonly" | "highp" | "mediump" | "lowp" | "precision" | "subroutine"
                if is_name(code.text(token + 1)) =>
            {
                Self::Qualifier
            }
            _ => Self::Name,
        }
    }

    /// How tightly it binds, if it is a binary operator.
    pub fn rank(self) -> Option<u8> {
        match self {
            Self::Binary(rank) => Some(rank),
            Self::Sign => Some(SIGN_RANK),
            _ => None,
        }
    }

    /// Whether it may name a type.
    pub fn is_word(self) -> bool {
        matches!(self, Self::Name | Self::Type | Self::Void)
    }

    /// Whether it is a keyword that parentheses follow.
    pub fn is_control(self) -> bool {
        matches!(self, Self::If | Self::For | Self::While | Self::Switch)
    }

    pub fn begins_value(self) -> bool {
        matches!(
            self,
            Self::Name | Self::Type | Self::Literal | Self::OpenParen | Self::Sign | Self::Not | Self::Increment
        )
    }

    pub fn ends_value(self) -> bool {
        matches!(self, Self::Name | Self::Literal | Self::CloseParen | Self::CloseBracket | Self::Increment)
    }

    /// The bracket that closes it, if it opens one.
    pub fn closing(self) -> Option<Self> {
        match self {
            Self::OpenParen => Some(Self::CloseParen),
            Self::OpenBracket => Some(Self::CloseBracket),
            Self::OpenBrace => Some(Self::CloseBrace),
            _ => None,
        }
    }

    /// Empty unless it has one spelling.
    pub fn text(self) -> &'static str {
        match self {
            Self::OpenParen => "(",
            Self::CloseParen => ")",
            Self::OpenBracket => "[",
            Self::CloseBracket => "]",
            Self::OpenBrace => "{",
            Self::CloseBrace => "}",
            Self::Semicolon => ";",
            Self::Comma => ",",
            Self::Dot => ".",
            Self::Question => "?",
            Self::Colon => ":",
            Self::Equals => "=",
            Self::While => "while",
            _ => "",
        }
    }
}

/// With any suffix that a version or an extension has.
fn is_number(text: &str) -> bool {
    if !matches!(text.as_bytes(), [b'0'..=b'9' | b'.', ..]) {
        return false;
    }
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        let digits = digits.trim_end_matches(['u', 'U', 'l', 'L', 's', 'S']);
        return !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    }
    let number = text.trim_end_matches(['f', 'F', 'u', 'U', 'l', 'L', 'h', 'H', 's', 'S']);
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.trim_start_matches(['+', '-']);
    whole.len() + fraction.len() > 0 && !exponent.is_empty() && [whole, fraction, exponent].into_iter().all(is_digits)
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub kind: Kind,
    /// Whether a repair near it was a guess, so that the expression that holds it means nothing.
    pub is_unsure: bool,
    start: u32,
    end: u32,
}

impl Symbol {
    pub fn new(kind: Kind, tokens: Tokens) -> Self {
        Self { kind, is_unsure: false, start: tokens.start as u32, end: tokens.end as u32 }
    }

    /// One for each token, and then [`Kind::End`].
    pub fn all(code: &TokenStream, tokens: Tokens) -> Vec<Self> {
        let end = Self::new(Kind::End, tokens.end..tokens.end);
        tokens.map(|token| Self::new(Kind::of(code, token), token..token + 1)).chain([end]).collect()
    }

    /// Empty for one that a repair has inserted.
    pub fn tokens(self) -> Tokens {
        self.start as usize..self.end as usize
    }

    pub fn starts_line(self, code: &TokenStream) -> bool {
        self.kind == Kind::End || self.start < self.end && code.starts_line(self.token())
    }

    pub fn token(self) -> usize {
        self.start as usize
    }
}
