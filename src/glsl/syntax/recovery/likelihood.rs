//! Judges a repaired clause by its calls' numbers of arguments, and by how its brackets lie on its lines.

use std::collections::HashMap;

use super::Site;
use crate::glsl::syntax::symbol::{Kind, Symbol};

/// The cost of a call with the wrong number of arguments, and of a comma that separates none.
pub const MISFIT: usize = 6;

/// The numbers of parameters that each of the code's own functions may have, as bits.
fn parameter_counts<'a>(site: &Site<'a>) -> HashMap<&'a str, u32> {
    let mut counts = HashMap::new();
    for name in 1..site.end() {
        if site.kind(name) == Kind::Name && site.kind(name + 1) == Kind::OpenParen && site.begins_function(name - 1) {
            let parameters = (name + 2..site.end())
                .map(|at| site.kind(at))
                .take_while(|kind| !matches!(kind, Kind::OpenParen | Kind::CloseParen | Kind::OpenBrace));
            let commas = parameters.filter(|&kind| kind == Kind::Comma).count();
            *counts.entry(site.text(name)).or_default() |= 1 << (commas + 1).min(31);
        }
    }
    counts
}

/// The numbers of arguments that the commonest built-in functions and constructors take, as bits. None counts as one.
fn usual_counts(name: &str) -> u32 {
    let counts: &[u32] = match name.trim_start_matches(['i', 'u', 'b']) {
        "vec2" => &[1, 2],
        "vec3" => &[1, 2, 3],
        "vec4" => &[1, 2, 3, 4],
        _ => match name {
            "float" | "int" | "uint" | "bool" | "sin" | "cos" | "tan" | "asin" | "acos" | "tanh" | "exp" | "exp2"
            | "log" | "log2" | "sqrt" | "inversesqrt" | "abs" | "sign" | "floor" | "ceil" | "round" | "fract"
            | "length" | "normalize" | "radians" | "fwidth" => &[1],
            "pow" | "mod" | "min" | "max" | "step" | "dot" | "cross" | "distance" | "reflect" => &[2],
            "mix" | "clamp" | "smoothstep" | "refract" | "texelFetch" | "textureLod" => &[3],
            "atan" => &[1, 2],
            "texture" | "texture2D" => &[2, 3],
            "mat2" => &[1, 2, 4],
            "mat3" => &[1, 3, 9],
            "mat4" => &[1, 4, 16],
            _ => &[],
        },
    };
    counts.iter().map(|count| 1 << count).sum()
}

pub struct Likelihood<'a> {
    site: &'a Site<'a>,
    parameters: HashMap<&'a str, u32>,
}

/// A bracket that is open.
struct Open {
    /// The numbers of arguments that it may hold, as bits.
    allowed: u32,
    arguments: u32,
}

impl<'a> Likelihood<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        Self { site, parameters: parameter_counts(site) }
    }

    /// How unlikely it is that someone meant these symbols, and where a call first has too many arguments.
    pub fn cost(&self, symbols: &[Symbol]) -> (usize, Option<usize>) {
        let code = self.site.code;
        let (mut cost, mut misfit) = (0, None);
        let mut open = Vec::<Open>::new();
        let mut depth_at_line = 0;
        for (at, symbol) in symbols.iter().enumerate() {
            let kind =
                |offset: isize| symbols.get(at.wrapping_add_signed(offset)).map_or(Kind::End, |symbol| symbol.kind);
            if symbol.starts_line(code) {
                cost += open.len().abs_diff(depth_at_line);
                depth_at_line = open.len();
            }
            match symbol.kind {
                Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => {
                    let allowed = match (kind(-1), symbol.kind) {
                        (Kind::Name | Kind::Type, Kind::OpenParen) => self.allowed(code.text(symbols[at - 1].token())),
                        (Kind::CloseBracket | Kind::For | Kind::Layout, Kind::OpenParen) | (_, Kind::OpenBrace) => {
                            u32::MAX
                        }
                        _ => 1 << 1,
                    };
                    open.push(Open { allowed, arguments: 1 });
                }
                Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => {
                    let closed = open.pop();
                    if closed.is_some_and(|call| call.allowed >> call.arguments & 1 == 0) {
                        cost += MISFIT;
                    }
                }
                Kind::Comma => match open.last_mut() {
                    Some(call) => {
                        call.arguments = (call.arguments + 1).min(31);
                        if call.allowed >> call.arguments == 0 {
                            misfit.get_or_insert(at);
                        }
                    }
                    None if separates_statements(&symbols[at + 1..], &symbols[..at]) => {}
                    None => cost += MISFIT,
                },
                _ => {}
            }
        }
        (cost + open.len().abs_diff(depth_at_line), misfit)
    }

    fn allowed(&self, name: &str) -> u32 {
        match usual_counts(name) | self.parameters.get(name).copied().unwrap_or(0) {
            0 => u32::MAX,
            counts => counts,
        }
    }
}

/// Whether a comma outside all brackets is followed by a variable that is declared or assigned.
fn separates_statements(after: &[Symbol], before: &[Symbol]) -> bool {
    let kind = |symbols: &[Symbol], at: usize| symbols.get(at).map_or(Kind::End, |symbol| symbol.kind);
    let is_declaration =
        kind(before, 0) == Kind::Qualifier || kind(before, 0).is_word() && kind(before, 1) == Kind::Name;
    let follows_name = kind(after, if kind(after, 1) == Kind::Dot { 3 } else { 1 });
    let is_assigned =
        matches!(follows_name, Kind::Equals | Kind::CompoundAssignment | Kind::Increment | Kind::OpenBracket);
    let is_declared = is_declaration && matches!(kind(after, 1), Kind::Comma | Kind::Semicolon);
    kind(after, 0) == Kind::Name && (is_declared || is_assigned)
}
