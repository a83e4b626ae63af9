//! Checks the statements of a function.

use foldhash::HashMap;

use super::expressions::{Checker, Operand};
use super::language::{Conversion, Since};
use super::report::{Notes, Report, a, single};
use super::scope::{Scope, Storage};
use super::types::DataType;
use crate::glsl::StageKind;
use crate::glsl::syntax::{Expression, ExpressionKind, Function, Statement, StatementKind};

struct Body<'s, 'a> {
    scope: &'s mut Scope<'a>,
    report: &'s mut Report,
    name: &'a str,
    /// Unknown once a `return` has disagreed with it, as it may itself be the mistake.
    returns: DataType,
    has_return: bool,
    loops: usize,
    /// For each open `switch`, the tokens of its labels by value. `None` is `default`.
    switches: Vec<HashMap<Option<i64>, usize>>,
}

/// Returns the type that calls can rely on.
pub(super) fn check<'a>(
    scope: &mut Scope<'a>,
    function: &'a Function,
    returns: DataType,
    report: &mut Report,
) -> DataType {
    let Some(statement) = &function.body else { return returns };
    let name = scope.code.text(function.name);
    scope.current = Some(function);
    scope.enter_block();
    scope.check_parameters(function, report);
    let mut body = Body { scope, report, name, returns, has_return: false, loops: 0, switches: Vec::new() };
    body.in_shared_scope(statement, "a parameter");
    let Body { returns, has_return, .. } = body;
    scope.leave_block();
    scope.current = None;

    if !has_return && !function.has_errors && !returns.agrees_with(&DataType::Void) && name != "main" {
        let message = format!("`{name}` must return {}, and has no `return`", a(&returns));
        report.unportable(scope.language.is_es, single(function.name), message);
    }
    report.doubts += usize::from(function.has_errors);
    returns
}

impl<'a> Body<'_, 'a> {
    fn checker(&mut self) -> Checker<'_, 'a> {
        self.scope.checker(self.report)
    }

    fn in_block(&mut self, statement: &Statement) {
        self.scope.enter_block();
        self.statement(statement);
        self.scope.leave_block();
    }

    /// The body of a function or a loop cannot declare again what its head declares, though some drivers allow it.
    fn in_shared_scope(&mut self, body: &Statement, what: &str) {
        let statements = if let StatementKind::Block(all) = &body.kind { &all[..] } else { std::slice::from_ref(body) };
        self.scope.enter_block();
        for statement in statements {
            if let StatementKind::Declaration(declaration) = &statement.kind {
                for token in declaration.names.iter().map(|declarator| declarator.name) {
                    let name = self.scope.code.text(token);
                    if let Some(outer) = self.scope.symbol_in_block(name, 1)
                        && outer.storage != Storage::Unchecked
                        && self.scope.symbol_in_block(name, 0).is_none()
                    {
                        self.report
                            .unportable(self.scope.language.is_es, single(token), format!("`{name}` is already {what}"))
                            .point_to(outer.token, "the first declaration is here");
                    }
                }
            }
            self.statement(statement);
        }
        self.scope.leave_block();
    }

    fn statement(&mut self, statement: &Statement) {
        self.scope.guess_referents(statement.tokens.start, self.report);
        self.check_statement(statement);
        self.scope.guess_referents(statement.tokens.end, self.report);
    }

    fn check_statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Block(all) => {
                self.scope.enter_block();
                all.iter().for_each(|inner| self.statement(inner));
                self.scope.leave_block();
            }
            StatementKind::Declaration(declaration) => self.scope.check_declaration(declaration, self.report),
            StatementKind::Expression(expression) => drop(self.checker().expression(expression)),
            StatementKind::If(condition, then, otherwise) => {
                self.checker().condition(condition);
                self.in_block(then);
                if let Some(otherwise) = otherwise {
                    self.in_block(otherwise);
                }
            }
            StatementKind::For { start, condition, step, body } => {
                self.scope.enter_block();
                self.statement(start);
                if let Some(condition) = condition {
                    self.loop_condition(condition);
                }
                if let Some(step) = step {
                    self.checker().expression(step);
                }
                self.loops += 1;
                self.in_shared_scope(body, "a variable of this loop");
                self.loops -= 1;
                self.scope.leave_block();
            }
            StatementKind::While(condition, body) | StatementKind::Do(body, condition) => {
                self.scope.enter_block();
                self.loop_condition(condition);
                self.loops += 1;
                self.in_block(body);
                self.loops -= 1;
                self.scope.leave_block();
            }
            StatementKind::Switch(selector, body) => {
                self.integer(selector, "`switch` takes an `int` or a `uint`");
                self.switches.push(HashMap::default());
                self.in_block(body);
                self.switches.pop();
                // Drivers differ on where labels may stand, and on their types.
                self.report.doubts += 1;
            }
            StatementKind::Label => self.label(statement),
            StatementKind::Return(value) => self.leave(statement, value.as_ref()),
            StatementKind::Jump => self.jump(statement.tokens.start),
            StatementKind::Nothing if statement.tokens.len() <= 1 => {}
            // A local prototype, or code with a syntax error.
            _ => self.scope.skip(statement.tokens.clone(), self.report),
        }
    }

    fn loop_condition(&mut self, condition: &Expression) {
        if let (ExpressionKind::Declaration, [name, value]) = (condition.kind, &condition.parts[..]) {
            self.checker().condition(value);
            let data_type = self.checker().type_at(name.tokens.start.saturating_sub(1));
            self.scope.add(name.tokens.start, data_type, Storage::Mutable, None);
        } else {
            self.checker().condition(condition);
        }
    }

    fn integer(&mut self, expression: &Expression, rule: &str) -> Operand {
        let value = self.checker().expression(expression);
        if !value.may_be_integer() {
            self.checker().wrong_type(rule, expression, &value.data_type);
        }
        value
    }

    fn label(&mut self, statement: &Statement) {
        let first = statement.tokens.start;
        if self.switches.is_empty() {
            return self.misplaced(first, "a `switch`");
        }
        let mut key = None;
        if let Some(tokens) = statement.case_value() {
            let Some(expression) = self.scope.expression_at(tokens) else { return };
            let value = self.integer(&expression, "`case` takes an `int` or a `uint`");
            if !value.is_constant && value.may_be_integer() {
                let message =
                    format!("`case` takes a constant, and {} is not one", self.checker().quote(&expression.tokens));
                self.report.error(expression.tokens, message);
            }
            let Some(integer) = value.integer else { return };
            key = Some(integer);
        }
        if let Some(earlier) = self.switches.last_mut().and_then(|labels| labels.insert(key, first)) {
            let label = key.map_or("default".into(), |value| format!("case {value}"));
            self.report
                .error(first..statement.tokens.end - 1, format!("this `switch` already has `{label}`"))
                .point_to(Some(earlier), "the first one is here");
        }
    }

    fn jump(&mut self, token: usize) {
        match self.scope.code.text(token) {
            "break" if self.loops == 0 && self.switches.is_empty() => self.misplaced(token, "a loop or a `switch`"),
            "continue" if self.loops == 0 => self.misplaced(token, "a loop"),
            "discard" if self.scope.language.stage != Some(StageKind::Fragment) => {
                self.misplaced(token, "a fragment shader");
            }
            _ => {}
        }
    }

    fn misplaced(&mut self, token: usize, place: &str) {
        // A brace that is missing or extra moves statements out of their loop.
        if self.scope.current.is_some_and(|function| !function.has_errors) {
            self.report.error(single(token), format!("`{}` can only be used in {place}", self.scope.code.text(token)));
        }
    }

    fn leave(&mut self, statement: &Statement, value: Option<&Expression>) {
        self.has_return = true;
        let (name, returns) = (self.name, self.returns.clone());
        let mut checker = self.checker();
        let is_valid = match value.map(|expression| (expression, checker.expression(expression).data_type)) {
            _ if returns.is_unknown() => true,
            None if returns == DataType::Void => true,
            None => {
                let message = format!("`{name}` returns {}, so `return` needs a value", a(&returns));
                checker.report.error(single(statement.tokens.start), message);
                false
            }
            Some((expression, DataType::Void)) if returns == DataType::Void => {
                checker
                    .unportable(expression.tokens.clone(), format!("`{name}` is `void`, so `return` takes no value"));
                true
            }
            Some((expression, given)) if returns == DataType::Void => {
                if !given.is_unknown() {
                    checker.wrong_type(&format!("`{name}` returns nothing"), expression, &given);
                }
                given.is_unknown()
            }
            Some((expression, given)) => {
                let is_converted = matches!(checker.language.conversion(&given, &returns), Conversion::Implicit(_));
                if is_converted && !checker.language.has(Since::RELAXED_RULES) {
                    let quoted = checker.quote(&expression.tokens);
                    let message = format!("`{name}` returns {}, and {quoted} is {}", a(&returns), a(&given));
                    let hint = super::hints::conversion(checker.literal_text(expression), &given, &returns);
                    checker.unportable(expression.tokens.clone(), message).hint(hint);
                    false
                } else {
                    checker.expect(expression, &given, &returns, |_| format!("`{name}` returns"))
                }
            }
        };
        if !is_valid {
            self.returns = DataType::Unknown;
        }
    }
}
