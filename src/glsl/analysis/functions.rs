//! Declarations of functions, and what holds for their calls as a whole: a `main`, bodies, and no recursion.

use std::sync::Arc;

use super::builtins;
use super::report::{CallSite, Notes, Report, a, single};
use super::scope::{Scope, Storage, UserFunction};
use super::signature::{Direction, Parameter, Signature};
use super::types::DataType;
use crate::glsl::syntax::{Declaration, Function};

/// Each call tries every overload, so further ones are left unchecked.
const MAX_OVERLOADS: usize = 256;

impl<'a> Scope<'a> {
    /// Returns its index among the scope's functions.
    pub(super) fn declare_function(&mut self, function: &'a Function, report: &mut Report) -> usize {
        let name = self.code.text(function.name);
        let returns = self.check_type(&function.returns, report);
        let parameters = function.parameters.iter().map(|parameter| self.parameter(parameter, report)).collect();
        let signature = Signature { returns, parameters };
        let is_restricted = signature.types().chain([&signature.returns]).any(DataType::is_restricted);
        report.doubts += usize::from(is_restricted || !function.returns.qualifiers.is_empty());
        let is_subroutine = function.returns.has(self.code, &["subroutine"]);
        if is_subroutine || self.overloads(name).len() >= MAX_OVERLOADS || self.has_syntax_error(self.head(function)) {
            self.add_unchecked(function.name);
            report.doubts += 1;
        } else if report.is_kept() {
            self.check_function_name(function, &signature, report);
        }

        let mut overloads = self.overloads(name).iter().copied();
        let earlier = overloads.find(|&index| self.functions.all[index].signature.takes_the_same_as(&signature));
        if let Some(index) = earlier {
            let earlier = &self.functions.all[index];
            let are_both_defined = earlier.syntax.body.is_some() && function.body.is_some();
            let is_valid = !signature.is_known() || self.check_redeclaration(earlier, function, &signature, report);
            // Of two whose types are not all known, the second may be another overload.
            if signature.is_known() || !are_both_defined {
                let known = &mut Arc::make_mut(&mut self.functions).all[index];
                if !is_valid && known.signature.returns != signature.returns {
                    known.signature.returns = DataType::Unknown;
                }
                if known.syntax.body.is_none() {
                    known.syntax = function;
                }
                return index;
            }
        }
        let functions = Arc::make_mut(&mut self.functions);
        let overloads = functions.by_name.entry(name).or_default();
        if overloads.len() < MAX_OVERLOADS {
            overloads.push(functions.all.len());
        }
        functions.all.push(UserFunction { signature, syntax: function });
        functions.all.len() - 1
    }

    /// Its tokens before the body.
    fn head(&self, function: &Function) -> std::ops::Range<usize> {
        function.tokens.start + 1..function.body.as_ref().map_or(function.tokens.end, |body| body.tokens.start + 1)
    }

    fn parameter(&mut self, declaration: &Declaration, report: &mut Report) -> Parameter {
        let base = self.check_type(&declaration.kind, report);
        let lengths = declaration.names.first().map_or(&[][..], |name| &name.lengths);
        let has = |qualifier| declaration.kind.has(self.code, &[qualifier]);
        let direction = match (has("in"), has("out")) {
            _ if has("inout") => Direction::InOut,
            (true, true) => Direction::InOut,
            (false, true) => Direction::Out,
            _ => Direction::In,
        };
        let is_plain = |token| matches!(self.code.text(token), "const" | "in" | "out" | "inout");
        let qualifiers = declaration.kind.qualifiers.clone();
        let most = if has("const") && direction == Direction::In { 2 } else { 1 };
        report.doubts += usize::from(qualifiers.len() > most || !qualifiers.clone().all(is_plain));
        if base == DataType::Void {
            report.error(declaration.tokens.clone(), "a parameter cannot be `void`");
            return Parameter { direction, data_type: DataType::Unknown };
        }
        Parameter { direction, data_type: self.checker(report).array_of(base, lengths) }
    }

    fn check_function_name(&self, function: &Function, signature: &Signature, report: &mut Report) {
        let (name, tokens) = (self.code.text(function.name), single(function.name));
        if !self.check_name(function.name, report) || self.is_unsure(name) {
            return;
        }
        let is_storage = |token: &usize| matches!(self.code.text(*token), "const" | "in" | "out" | "inout" | "uniform");
        if let Some(token) = function.returns.qualifiers.clone().find(is_storage) {
            let message = format!("a function's result cannot be `{}`", self.code.text(token));
            report.unportable(self.language.is_es, single(token), message);
        }
        let mut built_in = builtins::overloads(name).iter().filter(|known| self.language.has(known.availability.since));
        if let Some(symbol) = self.symbol(name).filter(|symbol| symbol.storage != Storage::Unchecked) {
            report
                .error(tokens, format!("`{name}` is already declared"))
                .point_to(symbol.token, "the first declaration is here");
        } else if name == "main" {
            if !signature.parameters.is_empty() || !signature.returns.agrees_with(&DataType::Void) {
                report.error(tokens, "`main` must be declared as `void main()`");
            }
        } else if self.language.has_unknown_extension {
        } else if self.language.is_es {
            if built_in.any(|known| known.availability.is_in_stage_of(&self.language)) {
                report
                    .error(tokens, format!("`{name}` is a built-in function, and GLSL ES allows no other of its name"));
            }
        } else if let Some(known) = built_in.find(|known| known.signature.takes_the_same_as(signature))
            && !known.signature.returns.agrees_with(&signature.returns)
        {
            let (shown, returns) = (signature.show(name), a(&known.signature.returns));
            let message = format!("`{shown}` is also a built-in function, which returns {returns}");
            report.unportable(false, tokens, message).hint(Some("give this function another name"));
        }
    }

    fn check_redeclaration(
        &self,
        earlier: &UserFunction,
        function: &Function,
        signature: &Signature,
        report: &mut Report,
    ) -> bool {
        let shown = || signature.show(self.code.text(function.name));
        let message = if earlier.syntax.body.is_some() && function.body.is_some() {
            format!("`{}` is already defined", shown())
        } else if !earlier.signature.returns.agrees_with(&signature.returns) {
            let (now, before) = (a(&signature.returns), a(&earlier.signature.returns));
            format!("`{}` returns {now} here, and was declared to return {before}", shown())
        } else if earlier.signature.parameters != signature.parameters {
            format!("`{}` was declared with other `in` and `out` qualifiers", shown())
        } else {
            return true;
        };
        report.error(single(function.name), message).point_to(Some(earlier.syntax.name), "the first one is here");
        false
    }

    pub(super) fn check_parameters(&mut self, function: &Function, report: &mut Report) {
        for declaration in &function.parameters {
            // Its type had its errors with the signature.
            let data_type = self.parameter(declaration, &mut Report::default()).data_type;
            let storage =
                if declaration.kind.has(self.code, &["const"]) { Storage::Immutable } else { Storage::Mutable };
            if let Some(declarator) = declaration.names.first() {
                self.add_checked(declarator.name, data_type, storage, None, report);
            }
        }
    }

    /// `calls` has each function's own calls.
    pub(super) fn check_call_graph(&self, calls: &[&[CallSite]], report: &mut Report) {
        let main =
            self.overloads("main").iter().copied().find(|&index| self.functions.all[index].syntax.body.is_some());
        if main.is_none() {
            self.checker(report).missing_main();
        }
        let mut states = vec![Visit::Unseen; calls.len()];
        for root in main.into_iter().chain(0..calls.len()) {
            self.follow_calls(root, Some(root) == main, calls, &mut states, report);
        }
    }

    /// A search in depth, with a stack of its own as a chain of calls can be of any length.
    fn follow_calls(
        &self,
        root: usize,
        is_run: bool,
        calls: &[&[CallSite]],
        states: &mut [Visit],
        report: &mut Report,
    ) {
        if states[root] != Visit::Unseen {
            return;
        }
        states[root] = Visit::Open;
        let mut path = vec![(root, calls[root].iter())];
        while let Some((caller, rest)) = path.last_mut() {
            let Some(call) = rest.find(|call| call.is_certain) else {
                states[*caller] = Visit::Done;
                path.pop();
                continue;
            };
            let (name, callee) = (self.code.text(call.token), &self.functions.all[call.function]);
            match states[call.function] {
                Visit::Open if report.told.insert(name.into()) => {
                    let message = format!("this makes `{name}` call itself, and GLSL has no recursion");
                    // Some drivers look only at the functions that `main` reaches.
                    report.unportable(is_run || self.language.is_es, single(call.token), message);
                }
                Visit::Unseen => {
                    if is_run && callee.syntax.body.is_none() && callee.signature.is_known() {
                        let shown = callee.signature.show(name);
                        let other = self.overloads(name).iter().map(|&index| self.functions.all[index].syntax);
                        let other = other.filter(|other| other.body.is_some()).map(|other| other.name).next_back();
                        report
                            .error(single(callee.syntax.name), format!("`{shown}` is called, and has no body"))
                            .point_to(other, "this one has other parameters");
                    }
                    states[call.function] = Visit::Open;
                    path.push((call.function, calls[call.function].iter()));
                }
                Visit::Open | Visit::Done => {}
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    Done,
}
