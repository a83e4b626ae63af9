//! Declarations of variables, structs and blocks.

use std::sync::Arc;

use super::expressions::Checker;
use super::language::Since;
use super::names::Role;
use super::report::{Notes, Report, a, single};
use super::scope::{Scope, Storage};
use super::types::{Component, DataType, Field, Struct};
use crate::glsl::StageKind;
use crate::glsl::syntax::{Declaration, Declarator, Tokens, TypeName};

/// An array of more dimensions is of unknown type.
const MAX_DIMENSIONS: usize = 8;

/// Words that every version from GLSL 1.30 and GLSL ES 3.00 on keeps for later use.
#[rustfmt::skip]
const RESERVED_WORDS: [&str; 31] = [
    "active", "asm", "cast", "class", "common", "enum", "extern", "external", "filter", "fixed", "goto", "half", "inline",
    "input", "interface", "long", "namespace", "noinline", "output", "partition", "public", "short", "sizeof", "static",
    "superp", "template", "this", "typedef", "union", "unsigned", "using",
];
#[rustfmt::skip]
const LATER_KEYWORDS: [&str; 17] = [
    "buffer", "centroid", "coherent", "flat", "layout", "noperspective", "packed", "patch", "precise", "readonly",
    "resource", "restrict", "sample", "shared", "smooth", "volatile", "writeonly",
];

/// The first versions in which a qualifier cannot be a name.
fn keyword_since(word: &str) -> Option<Since> {
    let (desktop, es) = match word {
        "centroid" | "flat" | "noperspective" | "smooth" => (130, 300),
        "patch" | "precise" | "sample" => (400, 320),
        "coherent" | "readonly" | "restrict" | "volatile" | "writeonly" => (420, 310),
        "buffer" | "shared" => (430, 310),
        _ => return None,
    };
    Some(Since { desktop: Some(desktop), es: Some(es) })
}

/// Whether some version takes this word for itself, though it is no keyword or type of every version.
pub fn is_reserved(word: &str) -> bool {
    RESERVED_WORDS.contains(&word) || LATER_KEYWORDS.contains(&word)
}

impl Checker<'_, '_> {
    /// The type that this token names.
    pub fn type_at(&mut self, token: usize) -> DataType {
        let name = self.code.text(token);
        if let Some(found) = self.scope.type_named(name) {
            if matches!(found, DataType::Struct(_)) {
                self.report.note_symbol(token, self.scope.symbol(name));
            }
            return self.available_type(token, found);
        }
        match self.scope.symbol(name) {
            Some(symbol) if symbol.storage == Storage::Unchecked => {}
            _ => self.undeclared(token, Role::Type),
        }
        self.report.doubts += 1;
        DataType::Unknown
    }

    /// The type, unless this version lacks it.
    pub fn available_type(&mut self, token: usize, found: DataType) -> DataType {
        if found.numeric().is_none_or(|of| of.component != Component::Double) || self.language.has(Since::DOUBLES) {
            return found;
        }
        if self.report.told.insert("double".into()) {
            self.report.error(single(token), format!("`{found}` {}", self.language.needs(Since::DOUBLES)));
        }
        self.report.doubts += 1;
        DataType::Unknown
    }

    pub fn named_type(&mut self, type_name: &TypeName) -> DataType {
        let base = type_name.name.map_or(DataType::Unknown, |token| self.type_at(token));
        self.array_of(base, &type_name.lengths)
    }

    pub fn array_of(&mut self, element: DataType, lengths: &[Tokens]) -> DataType {
        let Some(last) = lengths.last() else { return element };
        let is_nested = lengths.len() > 1 || matches!(element, DataType::Array(..));
        // The inputs and outputs of some stages have one more dimension, for the vertex.
        let may_be_per_vertex = self.scope.is_global() && self.language.stage != Some(StageKind::Fragment);
        if is_nested && !may_be_per_vertex && !self.language.has(Since::ARRAYS_OF_ARRAYS) {
            let message = format!("an array of arrays {}", self.language.needs(Since::ARRAYS_OF_ARRAYS));
            self.unportable(last.start.saturating_sub(1)..last.end + 1, message);
        }
        let innermost = if lengths.len() > MAX_DIMENSIONS { DataType::Unknown } else { element };
        lengths.iter().rev().fold(innermost, |inner, length| DataType::array(inner, self.array_length(length)))
    }

    fn array_length(&mut self, tokens: &Tokens) -> Option<usize> {
        if tokens.is_empty() {
            return None;
        }
        let Some(expression) = self.scope.expression_at(tokens.clone()) else {
            self.report.doubts += 1;
            return None;
        };
        let value = self.expression(&expression);
        if !value.may_be_integer() {
            self.wrong_type("an array's length must be an integer", &expression, &value.data_type);
        } else if !value.is_constant {
            let message = format!("an array's length must be a constant, and {} is not one", self.quote(tokens));
            self.report.error(tokens.clone(), message).hint(Some("declare it with `const` or `#define`"));
        } else if let Some(length) = value.integer {
            if length > 0 {
                return Some(length as usize);
            }
            self.report.error(tokens.clone(), format!("an array's length must be at least 1, and is {length}"));
        }
        self.report.doubts += 1;
        None
    }
}

impl Scope<'_> {
    pub(super) fn check_declaration(&mut self, declaration: &Declaration, report: &mut Report) {
        let Declaration { kind: type_name, names, .. } = declaration;
        // Such as `invariant gl_Position;` and `precision highp float;`.
        let requalifies =
            type_name.has(self.code, &["invariant", "precise"]) && !self.is_type(type_name.text(self.code));
        if type_name.members.is_none() && (names.is_empty() || requalifies) {
            report.doubts += 1;
            return;
        }
        if type_name.has(self.code, &["subroutine"]) {
            return names.iter().for_each(|declarator| self.add_unchecked(declarator.name));
        }
        let base = self.check_type(type_name, report);
        if let DataType::Struct(block) = &base
            && names.is_empty()
            && type_name.is_block(self.code)
        {
            let storage = self.storage(type_name);
            for field in block.fields.iter().filter(|field| !field.name.starts_with("gl_")) {
                self.add_checked(field.token, field.data_type.clone(), storage, None, report);
            }
        }
        for declarator in names {
            self.check_declarator(type_name, &base, declarator, report);
        }
    }

    pub(super) fn check_type(&mut self, type_name: &TypeName, report: &mut Report) -> DataType {
        let Some(members) = &type_name.members else { return self.checker(report).named_type(type_name) };
        let mut definition = Struct::new(type_name.text(self.code), type_name.name.unwrap_or(type_name.qualifiers.end));
        let end = members.last().map_or(type_name.qualifiers.end, |last| last.tokens.end);
        definition.is_whole = !members.is_empty() && !self.has_syntax_error(type_name.qualifiers.end..end + 1);
        for member in members {
            let base = self.check_type(&member.kind, report);
            for declarator in &member.names {
                let (token, name) = (declarator.name, self.code.text(declarator.name));
                let data_type = self.checker(report).array_of(base.clone(), &declarator.lengths);
                if let Some(earlier) = definition.field(name) {
                    report
                        .error(single(token), format!("there is already a field `{name}`"))
                        .point_to(Some(earlier.token), "the first one is here");
                    definition.is_whole = false;
                } else if let Some(value) = &declarator.value {
                    report.error(value.tokens.clone(), "a field cannot have a default value");
                } else {
                    self.check_name(token, report);
                }
                definition.add(Field { name: name.into(), data_type, token });
            }
        }
        let defined = DataType::Struct(Arc::new(definition));
        if let Some(referents) = &mut report.referents {
            let block = if type_name.is_block(self.code) { type_name.name } else { None };
            referents.note_definition(&defined, block);
        }
        match type_name.name {
            Some(token) if !type_name.is_block(self.code) => {
                self.add_checked(token, defined.clone(), Storage::Type, None, report);
            }
            // With no qualifier it is not a block either, but a struct whose keyword is missing or misspelt.
            Some(token) if type_name.qualifiers.is_empty() => self.add(token, defined.clone(), Storage::Type, None),
            _ => {}
        }
        self.checker(report).array_of(defined, &type_name.lengths)
    }

    fn storage(&self, type_name: &TypeName) -> Storage {
        let has = |qualifier| type_name.has(self.code, &[qualifier]);
        if type_name.qualifiers.is_empty() {
            Storage::Mutable
        } else if has("uniform") {
            Storage::Uniform
        } else if has("const") {
            Storage::Constant
        } else if has("in") && self.is_global() {
            Storage::Input
        } else if has("readonly") {
            Storage::ReadOnly
        } else {
            Storage::Mutable
        }
    }

    pub(super) fn check_declarator(
        &mut self,
        type_name: &TypeName,
        base: &DataType,
        declarator: &Declarator,
        report: &mut Report,
    ) {
        let (token, name) = (declarator.name, self.code.text(declarator.name));
        let mut data_type = self.checker(report).array_of(base.clone(), &declarator.lengths);
        let (mut storage, mut integer) = (self.storage(type_name), None);
        if *data_type.base() == DataType::Void {
            report.error(single(token), format!("`{name}` cannot be `void`, which is only for functions"));
            data_type = DataType::Unknown;
        }
        let doubts = report.doubts;
        let reads_all = report.is_kept() || report.referents.is_some();
        let needs_value = reads_all || storage == Storage::Constant || matches!(data_type, DataType::Array(..));
        if needs_value && let Some(expression) = &declarator.value {
            let value = self.checker(report).initialiser(name, &data_type, expression);
            // After a mismatch the declared type may be the mistake, and each use would repeat it.
            if report.is_kept() || !value.data_type.is_unknown() {
                data_type = value.data_type;
            }
            if storage == Storage::Constant {
                integer = value.integer;
            }
            if !value.is_constant {
                storage = self.check_varying_value(name, storage, expression.tokens.clone(), report);
            }
        }
        if report.is_kept() && report.doubts == doubts {
            self.check_qualifiers(type_name, declarator, &data_type, report);
        }
        self.add_checked(token, data_type, storage, integer, report);
    }

    /// For a variable whose initial value is not constant. Returns its storage.
    fn check_varying_value(&self, name: &str, storage: Storage, value: Tokens, report: &mut Report) -> Storage {
        let is_es = self.language.is_es;
        match storage {
            Storage::Constant if !self.is_global() && self.language.has(Since::RELAXED_RULES) => {
                return Storage::Immutable;
            }
            Storage::Constant => {
                let message = format!("`{name}` is `const`, and its value is not a constant");
                report.unportable(is_es, value, message).hint(Some("remove `const`"));
            }
            Storage::Uniform => {
                report.unportable(is_es, value, format!("`{name}` is a uniform, and its value is not a constant"));
            }
            _ if is_es && self.is_global() && !self.language.has_unknown_extension => {
                report.error(value, "in GLSL ES, the value of a global variable must be a constant");
            }
            _ => {}
        }
        storage
    }

    fn check_qualifiers(
        &self,
        type_name: &TypeName,
        declarator: &Declarator,
        data_type: &DataType,
        report: &mut Report,
    ) {
        let (token, name) = (declarator.name, self.code.text(declarator.name));
        let has = |qualifier| type_name.has(self.code, &[qualifier]);
        let has_value = declarator.value.is_some();
        let interface = ["uniform", "in", "out", "inout", "buffer", "shared"].into_iter().find(|word| has(word));
        let is_integer = data_type.base().numeric().is_some_and(|of| of.component.is_integer());
        let is_fragment = self.language.stage == Some(StageKind::Fragment);
        let message = match interface {
            _ if self.has_syntax_error(token..token + 2) => return,
            Some(word) if !self.is_global() => format!("`{word}` variables must be declared outside functions"),
            None if has("const") && !has_value => format!("`{name}` is `const`, so it needs a value"),
            _ if self.language.has_unknown_extension || name.starts_with("gl_") => return,
            None if data_type.is_opaque() => format!("`{name}` is {}, so it must be a uniform", a(data_type)),
            Some(word @ ("in" | "out" | "shared")) if has_value => {
                format!("`{name}` is `{word}`, so it cannot have an initial value")
            }
            Some("uniform") if has_value && self.language.is_es => "in GLSL ES, a uniform cannot have a value".into(),
            Some("in") if is_fragment && is_integer && !has("flat") => {
                format!("`{name}` is an integer input, so it must be `flat`")
            }
            _ => {
                // A local's other qualifiers, and types with rules of their own, are left to the driver.
                let is_plain = type_name.qualifiers.len() <= usize::from(has("const"));
                report.doubts += usize::from(!is_plain || data_type.is_restricted());
                return;
            }
        };
        report.error(single(token), message);
    }

    /// Whether the word at this token can be a name.
    pub(super) fn check_name(&self, token: usize, report: &mut Report) -> bool {
        let name = self.code.text(token);
        if RESERVED_WORDS.contains(&name) {
            report.unportable(self.language.is_es, single(token), format!("`{name}` is a reserved word"));
            return false;
        }
        if keyword_since(name).is_some_and(|since| self.language.is_at_least(since)) {
            report.error(single(token), format!("`{name}` is a keyword, so it cannot be a name"));
            return false;
        }
        // Whether these can be names depends on the version.
        let may_be_keyword = DataType::named(name).is_some() || LATER_KEYWORDS.contains(&name);
        report.doubts += usize::from(may_be_keyword || name.starts_with("gl_"));
        true
    }

    pub(super) fn add_checked(
        &mut self,
        token: usize,
        mut data_type: DataType,
        storage: Storage,
        integer: Option<i64>,
        report: &mut Report,
    ) {
        let name = self.code.text(token);
        if report.is_kept() && self.check_name(token, report) && !self.is_unsure(name) {
            let earlier = self.symbol_in_block(name, 0).filter(|earlier| earlier.storage != Storage::Unchecked);
            if let Some(earlier) = earlier {
                // An array with no length can be declared again with one.
                if !matches!(earlier.data_type, DataType::Array(_, None)) && !name.starts_with("gl_") {
                    report
                        .error(single(token), format!("`{name}` is already declared"))
                        .point_to(earlier.token, "the first declaration is here");
                    // Later code may mean either of the two.
                    if earlier.data_type != data_type || earlier.storage != storage {
                        return self.add_unchecked(token);
                    }
                }
            } else if self.is_global()
                && let Some(&function) = self.overloads(name).first()
            {
                report
                    .error(single(token), format!("`{name}` is already the name of a function"))
                    .point_to(Some(self.functions.all[function].syntax.name), "the function is here");
                return self.add_unchecked(token);
            }
        }
        if name.starts_with("gl_") && matches!(data_type, DataType::Struct(_) | DataType::Array(..)) {
            // A built-in block that is declared again may keep members that it does not list.
            data_type = DataType::Unknown;
        }
        self.add(token, data_type, storage, integer);
        report.note_symbol(token, self.symbols.last());
    }
}
