//! Records every assignment, condition, call and return. Each expression is still evaluated once, and in its place.

use super::expression::assigned_by;
use super::{Checks, Event, MOST_WHOLE, ValueShape, Writer, checks, is_ours};
use crate::glsl::analysis::{DataType, Scope};
use crate::glsl::syntax::{Declaration, Expression, ExpressionKind, Function, Item, Statement, StatementKind, Unit};

struct Walker<'a, 'b> {
    out: &'b mut Writer<'a>,
    scope: Scope<'a>,
    function: &'a Function,
    /// Whether calls, conditions and returns are recorded too.
    flow: bool,
    assignments: bool,
    checks: &'b Checks,
}

pub(super) fn edit<'a>(
    out: &mut Writer<'a>,
    unit: &'a Unit,
    mut scope: Scope<'a>,
    flow: bool,
    stepped_over: &[String],
) {
    for item in &unit.items {
        match item {
            Item::Declaration(global) => scope.declare(global),
            Item::Function(function) if out.spot(function.name).source.is_added() => {}
            Item::Function(function) if stepped_over.iter().any(|name| name == out.code.text(function.name)) => {}
            Item::Function(function) => {
                scope.enter_block();
                let mut walker = Walker { out, scope, function, flow, assignments: true, checks: &Checks::All };
                if let Some(body) = &function.body {
                    walker.body(body);
                }
                walker.scope.leave_block();
                scope = walker.scope;
            }
        }
    }
}

/// Records only a function's `printf` and `assert`, and makes these checks.
pub(super) fn edit_checks<'a>(out: &mut Writer<'a>, mut scope: Scope<'a>, function: &'a Function, checks: &Checks) {
    scope.enter_block();
    let mut walker = Walker { out, scope, function, flow: false, assignments: false, checks };
    if let Some(body) = &function.body {
        walker.body(body);
    }
}

impl<'a> Walker<'a, '_> {
    fn is_checked(&self, operand: &Expression) -> bool {
        self.checks.cover(self.out.spot(operand.tokens.start))
    }

    /// Code that records the value at `path`, unless that is too large or cannot be read.
    fn record(&mut self, event: Event, token: usize, path: &str, data_type: &DataType) -> Option<String> {
        // A trace lists no doubles.
        let shape = ValueShape::of(data_type, MOST_WHOLE).filter(|shape| !shape.has_double())?;
        let words = shape.reads(path);
        Some(Writer::put(&self.out.site(event, token, path, shape), words))
    }

    fn record_variable(&mut self, event: Event, token: usize) -> Option<String> {
        let variable = self.scope.variable(self.out.code.text(token)).filter(|known| !is_ours(known.name))?.clone();
        self.record(event, token, variable.name, &variable.data_type)
    }

    fn body(&mut self, body: &'a Statement) {
        let (code, function) = (self.out.code, self.function);
        self.scope.declare_parameters(function);
        if !self.flow {
            return self.statement(body, false);
        }
        let site = self.out.site(Event::Enter, function.name, code.text(function.name), ValueShape::EMPTY);
        let mut added = Writer::put(&site, Vec::new()) + ";";
        for parameter in function.parameters.iter().filter(|parameter| !parameter.kind.has(code, &["out"])) {
            let put = parameter.names.first().and_then(|name| self.record_variable(Event::Parameter, name.name));
            added.extend(put.map(|put| put + ";"));
        }
        self.out.edits.after(body.tokens.start, &added);
        body.children().into_iter().for_each(|statement| self.statement(statement, true));
        if function.returns.text(code) == "void" {
            let site = self.out.site(Event::Return, body.tokens.end - 1, "return", ValueShape::EMPTY);
            self.out.edits.before(body.tokens.end - 1, &(Writer::put(&site, Vec::new()) + ";"));
        }
    }

    fn statement(&mut self, statement: &'a Statement, in_block: bool) {
        if let StatementKind::Declaration(declaration) = &statement.kind {
            return self.declaration(declaration, in_block);
        }
        let code = self.out.code;
        self.scope.enter_block();
        match &statement.kind {
            StatementKind::Block(all) => all.iter().for_each(|child| self.statement(child, true)),
            StatementKind::Expression(expression) => self.expression(expression, false),
            StatementKind::For { start, .. } if start.declared().iter().any(|&name| is_ours(code.text(name))) => {}
            StatementKind::For { start, condition, step, body } => {
                self.statement(start, false);
                if let Some(condition) = condition {
                    self.condition(condition);
                }
                if let Some(step) = step {
                    self.expression(step, false);
                }
                self.statement(body, false);
            }
            StatementKind::If(condition, ..)
            | StatementKind::While(condition, _)
            | StatementKind::Do(_, condition)
            | StatementKind::Switch(condition, _) => {
                self.condition(condition);
                statement.children().into_iter().for_each(|child| self.statement(child, false));
            }
            StatementKind::Return(value) => self.leave(statement, value.as_ref()),
            _ => {}
        }
        self.scope.leave_block();
    }

    fn condition(&mut self, condition: &Expression) {
        let condition = if condition.kind == ExpressionKind::Declaration { &condition.parts[1] } else { condition };
        let is_switch = self.out.code.text(condition.tokens.start - 2) == "switch";
        let kind = if is_switch { self.scope.type_of(condition) } else { Some(DataType::BOOL) };
        let mut opening = None;
        if self.flow
            && let Some(kind) = kind.as_ref().and_then(DataType::value)
        {
            let site = self.out.site(Event::Condition, condition.tokens.start, "condition", ValueShape::Value(kind));
            opening = Some(self.out.note(&site, kind) + "(");
        }
        self.wrapped(condition, opening, "))");
    }

    fn declaration(&mut self, declaration: &'a Declaration, in_block: bool) {
        let (code, mut after) = (self.out.code, String::new());
        let base = self.scope.define(&declaration.kind);
        for name in &declaration.names {
            let is_const = declaration.kind.has(code, &["const"]);
            let value = if is_ours(code.text(name.name)) { None } else { name.value.as_ref() };
            // The name is not yet in scope in its own initialiser.
            if !is_const && let Some(value) = value {
                self.expression(value, true);
            }
            self.scope.declare_one(&declaration.kind, &base, name);
            let (Some(value), true) = (value, self.assignments) else { continue };
            match self.scope.with_lengths(&base, &name.lengths).value() {
                Some(kind) if !is_const && value.kind != ExpressionKind::List => {
                    let site = self.out.site(Event::Assign, name.name, code.text(name.name), ValueShape::Value(kind));
                    let opening = self.out.note(&site, kind);
                    self.out.edits.outside(value.tokens.clone(), &opening, ")");
                }
                _ if in_block => after.extend(self.record_variable(Event::Assign, name.name).map(|put| put + ";")),
                _ => {}
            }
        }
        self.out.edits.after(declaration.tokens.end - 1, &after);
    }

    fn leave(&mut self, statement: &Statement, value: Option<&Expression>) {
        let (first, returns) = (statement.tokens.start, &self.function.returns);
        if let Some(value) = value {
            self.expression(value, true);
        }
        if !self.flow {
            return;
        }
        let kind = self.scope.resolve_type(returns);
        let put = self.record(Event::Return, first, "shaderpad_result", &kind);
        let put =
            put.unwrap_or_else(|| Writer::put(&self.out.site(Event::Return, first, "", ValueShape::EMPTY), Vec::new()));
        if let Some(site) = self.out.sites.last_mut() {
            site.name = "return".into();
        }
        self.out.before_leaving(statement, self.function, &format!("{put};"));
    }

    fn wrapped(&mut self, expression: &Expression, opening: Option<String>, closing: &str) {
        self.expression(expression, true);
        opening.inspect(|opening| self.out.edits.outside(expression.tokens.clone(), opening, closing));
    }

    /// Inner parts are edited first. `used` says whether anything takes its value.
    fn expression(&mut self, whole: &Expression, used: bool) {
        let (code, parts) = (self.out.code, &whole.parts);
        match whole.kind {
            ExpressionKind::Call if whole.call(code).is_some() => self.call(whole),
            // A length is a constant.
            ExpressionKind::Call if parts[0].kind == ExpressionKind::Field => {}
            ExpressionKind::Call => parts[1..].iter().for_each(|part| self.expression(part, true)),
            ExpressionKind::Index if parts.len() == 2 => {
                self.expression(&parts[0], true);
                let is_checked = self.is_checked(&parts[1]);
                let opening = is_checked.then(|| self.out.bounding(&parts[0], &parts[1], &self.scope)).flatten();
                self.wrapped(&parts[1], opening.map(|opening| opening + "("), "))");
            }
            ExpressionKind::Chain if code.text(parts[0].tokens.end) == "," => {
                (1..).zip(parts).for_each(|(nth, part)| self.expression(part, used && nth == parts.len()));
            }
            ExpressionKind::Parentheses => self.expression(&parts[0], used),
            _ => {
                for (nth, part) in parts.iter().enumerate() {
                    let divides = nth > 0 && matches!(code.text(part.tokens.start - 1), "/" | "%" | "/=" | "%=");
                    let is_checked = divides && self.is_checked(part);
                    let opening = is_checked.then(|| self.out.testing(part, checks::DIVISOR, &self.scope)).flatten();
                    self.wrapped(part, opening, ")");
                }
            }
        }
        let targets = assigned_by(whole, code, &self.scope);
        if self.assignments && !targets.is_empty() {
            self.change(whole, &targets, used);
        }
    }

    fn call(&mut self, whole: &Expression) {
        let code = self.out.code;
        let Some((name, arguments)) = whole.call(code) else { return };
        if self.out.printing.contains(&name) {
            return self.print_or_assert(whole, name, arguments);
        }
        let own = self.scope.function(name, arguments);
        for (nth, argument) in arguments.iter().enumerate() {
            let check = if own.is_none() && self.is_checked(argument) { checks::of_argument(name, nth) } else { None };
            let opening = check.and_then(|check| self.out.testing(argument, check, &self.scope));
            self.wrapped(argument, opening, ")");
        }
    }

    fn has_effects(&self, expression: &Expression) -> bool {
        expression.has_effects(self.out.code, |name| self.scope.has_function(name))
    }

    fn print_or_assert(&mut self, whole: &Expression, name: &str, arguments: &[Expression]) {
        let (code, first) = (self.out.code, whole.tokens.start);
        let text = |expression: &Expression| format!("({})", code.joined(expression.tokens.clone()));
        // Only the debugger would run an argument that changes something.
        let mut readable = arguments.iter().filter(|argument| !argument.has_effects(code, |_| false));
        let added = if name == "assert" {
            let holds = readable.next().map_or("true".into(), text);
            let (check, site) = (
                self.out.check(first, checks::FAILED_ASSERT),
                self.out.site(Event::Assert, first, name, ValueShape::EMPTY),
            );
            format!("shaderpad_assert({check}, {holds}), {}", Writer::put(&site, Vec::new()))
        } else {
            let format = readable.next().map_or("", |format| code.text(format.tokens.start).trim_matches('"'));
            let shaped = |argument| {
                (text(argument), self.scope.type_of(argument).and_then(|kind| ValueShape::of(&kind, MOST_WHOLE)))
            };
            let values: Vec<_> =
                readable.map(shaped).map(|(path, shape)| (path, shape.unwrap_or(ValueShape::EMPTY))).collect();
            let words = values.iter().flat_map(|(path, shape)| shape.reads(path)).collect();
            Writer::put(&self.out.site(Event::Print(format.into()), first, name, ValueShape::Struct(values)), words)
        };
        whole.tokens.clone().for_each(|token| self.out.edits.replace(token, ""));
        self.out.edits.replace(first, &format!("({added})"));
    }

    /// Records the `targets` that `whole` has changed.
    fn change(&mut self, whole: &Expression, targets: &[&Expression], used: bool) {
        let (code, mut puts) = (self.out.code, Vec::new());
        let result = self.scope.type_of(whole).as_ref().and_then(DataType::value);
        if used && result.is_none() {
            return;
        }
        for &target in targets {
            let Some(root) =
                target.tokens.clone().find(|&token| code.text(token) != "(").filter(|&root| !is_ours(code.text(root)))
            else {
                continue;
            };
            let path = code.joined(target.tokens.clone()).replace(' ', "");
            if let Some(put) = self.record_variable(Event::Assign, root) {
                puts.push(put);
            } else if let Some(kind) = result
                && matches!(whole.kind, ExpressionKind::Assignment | ExpressionKind::Prefix)
            {
                let site = self.out.site(Event::Assign, root, &path, ValueShape::Value(kind));
                let opening = self.out.note(&site, kind);
                self.out.edits.outside(whole.tokens.clone(), &opening, ")");
            } else if let Some(kind) = self.scope.type_of(target)
                && !self.has_effects(target)
            {
                puts.extend(self.record(Event::Assign, root, &path, &kind));
            }
        }
        match result {
            _ if puts.is_empty() => {}
            Some(kind) if used => self.out.then(whole, kind, &puts.join(", ")),
            _ => self.out.edits.outside(whole.tokens.clone(), "(", &format!(", {})", puts.join(", "))),
        }
    }
}

impl Writer<'_> {
    /// Runs `code` when a jump or a return is about to be made. The value to return is `shaderpad_result`.
    pub(super) fn before_leaving(&mut self, statement: &Statement, function: &Function, added: &str) {
        let (tokens, kind) =
            (statement.tokens.clone(), self.code.joined(function.returns.qualifiers.end..function.name));
        match statement.kind {
            StatementKind::Return(Some(_)) if kind != "void" => {
                self.edits.replace(tokens.start, "");
                self.edits.outside(tokens.start..tokens.end - 1, &format!("{{ {kind} shaderpad_result = ("), ")");
                self.edits.after(tokens.end - 1, &format!("{added} return shaderpad_result; }}"));
            }
            StatementKind::Return(Some(_)) => {
                self.edits.replace(tokens.start, "");
                self.edits.outside(tokens, "{", &format!("{added} return; }}"));
            }
            _ => self.edits.outside(tokens, &format!("{{ {added}"), "}"),
        }
    }
}
