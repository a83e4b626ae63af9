//! Errors for names that are not declared, each told once, with what may have been meant.

use super::builtins;
use super::expressions::Checker;
use super::hints;
use super::report::{NO_MAIN, Notes, a, single};
use super::scope::{Storage, Symbol};
use super::types::{DataType, Struct};
use crate::diagnostic::nearest;
use crate::glsl::added_names::RENAMED;
use crate::glsl::syntax::{Function, Tokens};

/// Limits on the search for a similar name.
const MAX_CANDIDATES: usize = 5000;
const MAX_NAME_BYTES: usize = 64;
const LISTED_FIELDS: usize = 8;

/// What the place of a name calls for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Variable,
    Function,
    Type,
}

/// A name, and the token that declares it if the code does.
type Candidate<'a> = (&'a str, Option<usize>);

/// Of equally similar names, the first wins.
fn similar<'a>(typed: &str, candidates: impl Iterator<Item = Candidate<'a>>) -> Option<Candidate<'a>> {
    let typed = super::as_written(typed);
    if typed.len() > MAX_NAME_BYTES {
        return None;
    }
    let is_offered = |(name, _): &Candidate| {
        let length = name.trim_end_matches(RENAMED).len();
        let is_ours = name.starts_with("shaderpad_");
        !is_ours && *name != typed && (typed.len() / 2..=typed.len() * 2).contains(&length)
    };
    let candidates: Vec<_> = candidates.take(MAX_CANDIDATES).filter(is_offered).collect();
    let names: Vec<_> = candidates.iter().map(|(name, _)| super::as_written(name)).collect();
    // One slip in a short name is too large a share of it for `nearest`.
    let is_one_slip = |name: &&str| typed.len() > 1 && strsim::damerau_levenshtein(&typed, name) == 1;
    let texts = || names.iter().map(String::as_str);
    let found = nearest(&typed, texts().rev()).or_else(|| texts().find(is_one_slip))?;
    texts().position(|name| name == found).map(|index| candidates[index])
}

fn sorted<'a>(names: impl Iterator<Item = &'static str>) -> impl Iterator<Item = Candidate<'a>> {
    let mut names: Vec<_> = names.collect();
    names.sort_by_key(|name| (name.len(), name.starts_with(['b', 'd', 'i', 'u']), *name));
    names.into_iter().map(|name| (name, None))
}

impl<'a> Checker<'_, 'a> {
    pub fn undeclared(&mut self, token: usize, role: Role) {
        let name = self.code.text(token);
        self.report.doubts += 1;
        let may_exist = self.scope.is_unsure(name) || self.language.has_unknown_extension && role != Role::Variable;
        if !self.report.is_open() || may_exist || !self.report.told.insert(name.into()) {
            return;
        }
        if self.misused(token, role) || self.declared_elsewhere(token, role) {
            return;
        }
        let message = match role {
            Role::Variable => format!("`{name}` is not declared"),
            Role::Function => format!("there is no function `{name}`"),
            Role::Type => format!("there is no type `{name}`"),
        };
        let habit = hints::habit(name, role);
        let meant = similar(name, self.candidates(token, role).into_iter());
        if let Some((meant, Some(declaration))) = meant
            && self.is_misspelt_declaration(declaration, token)
        {
            return self.misspelt_declaration(meant, declaration, token);
        }
        let hint = habit.or(meant.map(|(meant, _)| format!("did you mean `{meant}`?")));
        self.report.error(single(token), message).hint(hint);
    }

    /// The user's own come first, and of those the innermost.
    fn candidates(&self, token: usize, role: Role) -> Vec<Candidate<'a>> {
        let typed = self.code.text(token);
        let symbols = self.scope.symbols.iter().rev().take(MAX_CANDIDATES / 2);
        let own = symbols.filter(|symbol| (symbol.storage == Storage::Type) == (role != Role::Variable));
        let mut candidates: Vec<_> = own.map(|symbol| (symbol.name, symbol.token)).collect();
        match role {
            Role::Variable if typed.starts_with("gl") => candidates.extend(sorted(builtins::variable_names())),
            Role::Variable if self.is_whole_statement(token) => {
                candidates.extend(["break", "continue", "discard", "return"].map(|word| (word, None)));
            }
            Role::Variable => {
                candidates.extend(self.language.host_names.iter().chain(&["true", "false"]).map(|&name| (name, None)));
            }
            Role::Function => {
                let functions = self.scope.functions.all.iter().rev().take(MAX_CANDIDATES / 3);
                candidates.extend(functions.map(|known| (self.code.text(known.syntax.name), Some(known.syntax.name))));
                candidates.extend(sorted(builtins::function_names().chain(DataType::built_in_names())));
            }
            Role::Type => candidates.extend(sorted(DataType::built_in_names().chain(["return"]))),
        }
        candidates
    }

    fn is_whole_statement(&self, token: usize) -> bool {
        matches!(self.code.text(token.wrapping_sub(1)), ";" | "{" | "}" | ")" | "else")
            && self.code.text(token + 1) == ";"
    }

    /// For a name that is declared, but as another kind of thing.
    fn misused(&mut self, token: usize, role: Role) -> bool {
        let name = self.code.text(token);
        let is_function = self.scope.has_function(name) || builtins::is_built_in_function(name);
        let message = match role {
            Role::Variable if self.scope.is_type(name) => format!("`{name}` is a type, and a value is needed here"),
            // A variable of a built-in function's name, such as `step`, is more often one that is not declared.
            Role::Variable if self.scope.has_function(name) => {
                format!("`{name}` is a function, and is not called here")
            }
            Role::Type if self.scope.symbol(name).is_some() => format!("`{name}` is a variable, not a type"),
            Role::Type if is_function => format!("`{name}` is a function, not a type"),
            _ => return false,
        };
        self.report.error(single(token), message);
        true
    }

    /// For a name whose declaration comes later, or is in a block that has ended.
    fn declared_elsewhere(&mut self, token: usize, role: Role) -> bool {
        let name = self.code.text(token);
        let declares = |&at: &usize| {
            let before = self.code.text(at.wrapping_sub(1));
            at != token && self.code.text(at) == name && (before == "struct" || self.scope.is_type(before))
        };
        let local = self.scope.current.and_then(|function| function.tokens.clone().find(declares));
        let global = || {
            let declared = self.scope.unit.globals().flat_map(|global| {
                let structure = if global.kind.members.is_some() { global.kind.name } else { None };
                global.names.iter().map(|declarator| declarator.name).chain(structure)
            });
            declared.filter(|&at| at > token).find(|&at| self.code.text(at) == name)
        };
        let (declaration, advice) = match (self.later_function(token), local) {
            (Some(function), _) if role == Role::Function => {
                (function.name, "move this function above its first call, or put a prototype there")
            }
            (_, Some(earlier)) if earlier < token => {
                let is_own_value =
                    self.code.text(earlier + 1) == "=" && (earlier..token).all(|at| self.code.text(at) != ";");
                if is_own_value {
                    self.report.error(single(token), format!("`{name}` is used in its own declaration"));
                } else {
                    self.report
                        .error(single(token), format!("`{name}` is not in scope here"))
                        .point_to(Some(earlier), "it is declared here, in a block that has ended");
                }
                return true;
            }
            _ => match local.or_else(global) {
                Some(later) => (later, "it is declared here"),
                None => return false,
            },
        };
        self.report
            .error(single(token), format!("`{name}` is used before it is declared"))
            .point_to(Some(declaration), advice);
        true
    }

    /// The first function after this token that has its name.
    pub fn later_function(&self, token: usize) -> Option<&'a Function> {
        let name = self.code.text(token);
        self.scope.unit.functions().find(|function| function.name > token && self.code.text(function.name) == name)
    }

    /// Whether nothing uses a declared name, while the similar one at `token` is used several times.
    fn is_misspelt_declaration(&self, declaration: usize, token: usize) -> bool {
        let is_local = |function: &&Function| function.tokens.contains(&declaration) && function.name != declaration;
        let end = self.scope.current.filter(is_local).map_or(self.code.tokens.len(), |function| function.tokens.end);
        let count = |tokens: Tokens, name: &str| tokens.filter(|&at| self.code.text(at) == name).count();
        let (declared, typed) = (self.code.text(declaration), self.code.text(token));
        strsim::damerau_levenshtein(&declared.to_lowercase(), &typed.to_lowercase()) <= 1
            && count(declaration + 1..end, declared) == 0
            && count(token..end, typed) > 1
    }

    fn misspelt_declaration(&mut self, declared: &str, declaration: usize, token: usize) {
        let message = format!("this declares `{declared}`, and the code uses `{}`", self.code.text(token));
        self.report.error(single(declaration), message).point_to(Some(token), "the first use is here");
    }

    pub fn unknown_field(&mut self, definition: &Struct, token: usize) {
        let name = self.code.text(token);
        let may_exist = !definition.is_whole || self.scope.is_unsure(name);
        if may_exist || !self.report.is_open() || !self.report.told.insert(format!("{}.{name}", definition.token)) {
            return;
        }
        let fields = || definition.fields.iter().map(|field| (field.name.as_str(), Some(field.token)));
        let hint = match similar(name, fields()) {
            Some((meant, Some(declaration))) if self.is_misspelt_declaration(declaration, token) => {
                return self.misspelt_declaration(meant, declaration, token);
            }
            Some((meant, _)) => Some(format!("did you mean `{meant}`?")),
            None if definition.fields.len() > LISTED_FIELDS => None,
            None => Some(format!("it has `{}`", fields().map(|(name, _)| name).collect::<Vec<_>>().join("`, `"))),
        };
        let owner = if definition.name.is_empty() { "this struct".into() } else { format!("`{}`", definition.name) };
        self.report.error(single(token), format!("{owner} has no field `{name}`")).hint(hint);
    }

    pub fn not_a_function(&mut self, token: usize, variable: &Symbol) {
        let name = variable.name;
        if variable.data_type.is_unknown() || !self.report.told.insert(format!("{name}()")) {
            return;
        }
        let problem =
            self.report.error(single(token), format!("`{name}` is {}, not a function", a(&variable.data_type)));
        if self.scope.has_function(name) || builtins::is_built_in_function(name) {
            problem.point_to(variable.token, "this variable hides the function; give it another name");
        } else {
            problem.hint(Some(hints::PRODUCT));
        }
    }

    pub fn missing_main(&mut self) {
        let functions =
            self.scope.unit.functions().map(|function| (self.code.text(function.name), Some(function.name)));
        let end = self.code.tokens.len();
        match similar("main", functions) {
            Some((_, Some(token))) => {
                self.report.error(single(token), NO_MAIN).hint(Some("should this be `void main()`?"))
            }
            _ => self.report.error(end..end, NO_MAIN),
        };
    }
}
