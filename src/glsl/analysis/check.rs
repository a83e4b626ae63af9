//! Checks the names and types of a whole stage.
//!
//! An error is given only for what every driver refuses, and a warning for what only some accept. Where the check is
//! unsure it says nothing. An expression with an error has an unknown type, which fits everywhere, so one mistake
//! gives one message.

use std::sync::Arc;

use super::language::{Language, Options};
use super::report::Report;
use super::scope::Scope;
use super::statements;
use super::types::{DataType, Numeric};
use crate::glsl::TokenStream;
use crate::glsl::problem::Problem;
use crate::glsl::syntax::{Item, Tokens, Unit};

pub struct Checked {
    /// In the order of the code.
    pub problems: Vec<Problem>,
    /// The calls of the code's own functions. A call that may mean several overloads is listed once for each.
    pub calls: Vec<Call>,
    /// The functions and prototypes, in the order of the code.
    pub functions: Vec<CheckedFunction>,
    /// Each expression that is converted implicitly, with its new type. One comes before those around it.
    pub conversions: Vec<(Tokens, Numeric)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    /// The token of the name in the call.
    pub name: usize,
    /// The token of the name in the function's definition, or in its prototype if it has no body.
    pub callee: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckedFunction {
    /// The token of its name.
    pub name: usize,
    /// Whether it has no problem, no expression of unknown type, and nothing that is left to the driver.
    pub is_verified: bool,
}

/// The unit's syntax errors are not repeated.
pub fn check(code: &TokenStream, unit: &Unit, options: Options) -> Checked {
    let mut scope = Scope::empty(code, unit, Language::new(options));
    let mut report = Report::kept();
    let (mut functions, mut bodies) = (Vec::new(), Vec::new());
    for item in &unit.items {
        let function = match item {
            Item::Declaration(declaration) => {
                scope.check_declaration(declaration, &mut report);
                continue;
            }
            Item::Function(function) => function,
        };
        let (doubts, first_call) = (report.doubts, report.calls.len());
        let index = scope.declare_function(function, &mut report);
        if function.body.is_some() {
            let returns = scope.resolve_type(&function.returns);
            if statements::check(&mut scope, function, returns, &mut report).is_unknown() {
                Arc::make_mut(&mut scope.functions).all[index].signature.returns = DataType::Unknown;
            }
            bodies.push((index, first_call..report.calls.len()));
        }
        functions.push(CheckedFunction { name: function.name, is_verified: report.doubts == doubts });
    }

    let sites = std::mem::take(&mut report.calls);
    // A syntax error may have hidden a function.
    if unit.errors.is_empty() {
        let mut calls = vec![&[][..]; scope.functions.all.len()];
        for (index, range) in bodies {
            calls[index] = &sites[range];
        }
        scope.check_call_graph(&calls, &mut report);
    }
    let callee = |function: usize| scope.functions.all[function].syntax.name;
    let calls = sites.iter().map(|site| Call { name: site.token, callee: callee(site.function) }).collect();
    report.problems.sort_by_key(|problem| problem.tokens.start);
    Checked { problems: report.problems, calls, functions, conversions: report.conversions }
}
