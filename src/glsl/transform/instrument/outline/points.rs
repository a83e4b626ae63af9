//! Finds a function's stop points, and which variables each must record. One record for each statement that runs is
//! then enough to know every variable at every stop.

use std::collections::BTreeSet;

use super::{Builder, DeclaredVariable, Insertion, OutlinedFunction, PointKind, StopPoint, VariableKind};
use crate::glsl::syntax::{Declaration, Expression, ExpressionKind, Function, Statement, StatementKind};
use crate::glsl::transform::instrument::expression::assigned_by;

struct Walker<'a, 'b> {
    builder: &'b mut Builder<'a>,
    syntax: &'a Function,
    function: &'b mut OutlinedFunction,
    /// What may have changed since the last point.
    changed: BTreeSet<usize>,
    /// What the next point is [given](StopPoint::given).
    given: BTreeSet<usize>,
    /// What the value of the innermost `switch` has changed.
    changed_by_switch: BTreeSet<usize>,
    loop_depth: usize,
    /// Whether it is in a statement that shaderpad has added.
    is_in_added_code: bool,
}

pub(super) fn add<'a>(builder: &mut Builder<'a>, syntax: &'a Function, function: &mut OutlinedFunction) {
    let Some(body) = &syntax.body else { return };
    let (code, is_in_added_code) = (builder.code, builder.spot(syntax.name).source.is_added());
    builder.scope.enter_block();
    builder.scope.declare_parameters(syntax);
    let passed = syntax.parameters.iter().filter(|parameter| !parameter.kind.has(code, &["out"]));
    let names = passed.flat_map(|parameter| &parameter.names);
    let given: BTreeSet<_> = names.filter_map(|name| builder.variable(code.text(name.name))).collect();
    let mut changed = given.clone();
    if builder.follows_globals {
        let variables = builder.outline.variables.iter().enumerate();
        changed.extend(variables.filter(|(_, variable)| variable.kind == VariableKind::Global).map(|(index, _)| index));
    }
    let changed_by_switch = BTreeSet::new();
    let mut walker =
        Walker { builder, syntax, function, changed, given, changed_by_switch, loop_depth: 0, is_in_added_code };
    let statements = body.children();
    walker.builder.scope.enter_block();
    statements.iter().for_each(|statement| walker.statement(statement, true));
    if !matches!(statements.last(), Some(Statement { kind: StatementKind::Return(_), .. })) {
        let brace = body.tokens.end - 1;
        walker.point(PointKind::End, brace, body, Insertion::Before(brace));
    }
    walker.builder.scope.leave_block();
    walker.builder.scope.leave_block();
}

impl<'a> Walker<'a, '_> {
    /// Porting adds statements that give zeros to variables. They stand at the token before them, or set a result.
    fn is_added(&self, statement: &Statement) -> bool {
        let (code, first) = (self.builder.code, statement.tokens.start);
        let place = |token: usize| code.span(token).map(|span| (span.source.path.clone(), span.range));
        place(first) == place(first - 1) && code.definition(first).is_none()
            || statement.tokens.clone().take(6).any(|token| code.text(token) == "shaderpad_none")
    }

    fn point(&mut self, kind: PointKind, token: usize, statement: &Statement, insertion: Insertion) -> Option<usize> {
        let is_users_function = !self.builder.spot(self.syntax.name).source.is_added();
        // Each way out of a function is recorded, so that its calls can be told apart.
        if self.is_in_added_code && !(kind == PointKind::Return && is_users_function) {
            return None;
        }
        let names: Vec<_> = self.builder.scope.locals().map(|symbol| symbol.name).collect();
        let mut locals: Vec<_> = names.into_iter().filter_map(|name| self.builder.variable(name)).collect();
        let mut seen = BTreeSet::new();
        locals.retain(|&local| seen.insert(local));
        let spot = self.builder.spot(token).clone();
        let is_simple = kind == PointKind::Statement && statement.children().is_empty();
        let last_line = if is_simple { self.builder.spot(statement.tokens.end - 1).line } else { spot.line };
        let outline = &mut self.builder.outline;
        outline.points.push(StopPoint {
            function: outline.functions.len(),
            kind,
            last_line: last_line.max(spot.line),
            spot,
            locals,
            reads: BTreeSet::new(),
            writes: BTreeSet::new(),
            given: std::mem::take(&mut self.given),
            changed: BTreeSet::new(),
            calls: Vec::new(),
            loop_depth: self.loop_depth,
            insertion,
            statement: statement.tokens.clone(),
        });
        let point = Some(outline.points.len() - 1);
        self.record_changes_at(point);
        point
    }

    /// A variable that another hides here waits for a later point.
    fn record_changes_at(&mut self, point: Option<usize>) {
        let Some(point) = point else { return };
        for variable in std::mem::take(&mut self.changed) {
            let name = self.builder.outline.variables[variable].name_in_code.clone();
            match self.builder.variable(&name) {
                Some(visible) if visible != variable => _ = self.changed.insert(variable),
                Some(_) if self.builder.outline.variables[variable].shape.is_some() => {
                    self.builder.outline.points[point].changed.insert(variable);
                }
                _ => {}
            }
        }
    }

    fn write(&mut self, name: &str, point: Option<usize>) {
        let Some(variable) = self.builder.variable(name) else { return };
        if self.builder.outline.variables[variable].kind == VariableKind::Global {
            self.function.changed_globals.insert(variable);
        }
        self.changed.insert(variable);
        match point {
            Some(point) => self.builder.outline.points[point].writes.insert(variable),
            None => self.given.insert(variable),
        };
    }

    /// Notes what an expression reads, changes and calls, as part of the code at `point`.
    fn expression(&mut self, whole: &'a Expression, point: Option<usize>) {
        let code = self.builder.code;
        let mut parts = Vec::new();
        whole.walk(&mut |part| parts.push(part));
        for part in parts {
            let first = part.tokens.start;
            for target in assigned_by(part, code, &self.builder.scope) {
                let root = target.tokens.clone().map(|token| code.text(token)).find(|&text| text != "(");
                self.write(root.unwrap_or_default(), point);
            }
            if part.kind != ExpressionKind::Name {
                continue;
            }
            if let Some(callee) = self.builder.callees.get(&first) {
                self.call(first, callee.name, point);
            } else if let Some((point, variable)) = point.zip(self.builder.variable(code.text(first))) {
                self.builder.outline.points[point].reads.insert(variable);
            }
        }
    }

    /// `token` is the name in the call, and `callee` the name in the definition.
    fn call(&mut self, token: usize, callee: usize, point: Option<usize>) {
        if let Some(&Some(callee)) = self.builder.function_indices.get(&callee) {
            let changed = &self.builder.outline.functions[callee].changed_globals;
            self.function.changed_globals.extend(changed);
            if self.builder.follows_globals {
                self.changed.extend(changed);
            }
        }
        let Ok(index) = self.function.calls.binary_search_by_key(&token, |call| call.token) else { return };
        self.function.calls[index].loop_depth = self.loop_depth;
        if let Some(point) = point {
            self.function.calls[index].is_implicit = false;
            self.builder.outline.points[point].calls.push(index);
        }
    }

    fn declaration(&mut self, declaration: &'a Declaration, point: Option<usize>) {
        let base = self.builder.scope.define(&declaration.kind);
        for name in &declaration.names {
            if let Some(value) = &name.value {
                self.expression(value, point);
            }
            self.builder.scope.declare_one(&declaration.kind, &base, name);
            if name.value.is_some() {
                self.write(self.builder.code.text(name.name), point);
            }
        }
    }

    fn statement(&mut self, statement: &'a Statement, in_block: bool) {
        let was_in_added_code = self.is_in_added_code;
        // A block of ours may hold the user's statements.
        if !matches!(statement.kind, StatementKind::Block(_)) {
            self.is_in_added_code |= self.is_added(statement);
        }
        let first = statement.tokens.start;
        let before = if in_block { Insertion::Before(first) } else { Insertion::Around(statement.tokens.clone()) };
        match &statement.kind {
            StatementKind::Declaration(declaration) => {
                let runs = declaration.names.iter().any(|name| name.value.is_some());
                let point = if runs { self.point(PointKind::Statement, first, statement, before) } else { None };
                self.declaration(declaration, point);
            }
            _ => {
                self.builder.scope.enter_block();
                self.scoped_statement(statement, before);
                self.builder.scope.leave_block();
            }
        }
        self.is_in_added_code = was_in_added_code;
    }

    /// Any but a declaration. `before` is the way to put code before it.
    fn scoped_statement(&mut self, statement: &'a Statement, before: Insertion) {
        let first = statement.tokens.start;
        match &statement.kind {
            StatementKind::Block(all) => all.iter().for_each(|child| self.statement(child, true)),
            StatementKind::Label => self.changed.extend(&self.changed_by_switch),
            StatementKind::Declaration(_) | StatementKind::Nothing | StatementKind::Error => {}
            StatementKind::For { .. } | StatementKind::While(..) | StatementKind::Do(..) => {
                self.repetition(statement, before)
            }
            _ => {
                let point = self.point(PointKind::Statement, first, statement, before);
                statement.expressions().into_iter().for_each(|expression| self.expression(expression, point));
                self.branches(statement, point);
            }
        }
    }

    /// What follows the expression of a statement that is no loop.
    fn branches(&mut self, statement: &'a Statement, point: Option<usize>) {
        let changed_by_test = self.changed.clone();
        match &statement.kind {
            StatementKind::If(_, then, otherwise) => {
                self.statement(then, false);
                let changed_by_then = std::mem::replace(&mut self.changed, changed_by_test);
                if let Some(otherwise) = otherwise {
                    self.statement(otherwise, false);
                }
                self.changed.extend(changed_by_then);
            }
            StatementKind::Switch(_, body) => {
                let outer = std::mem::replace(&mut self.changed_by_switch, changed_by_test);
                self.statement(body, false);
                self.changed.extend(std::mem::replace(&mut self.changed_by_switch, outer));
            }
            StatementKind::Return(value) => {
                let first = statement.tokens.start;
                let leaving = self.point(PointKind::Return, first, statement, Insertion::Returning(first));
                if let Some((point, leaving)) = point.zip(leaving)
                    && value.is_some()
                {
                    self.add_result(point, leaving);
                }
            }
            _ => {}
        }
    }

    /// Makes the value that is returned a variable, which one point writes and the next records.
    fn add_result(&mut self, point: usize, leaving: usize) {
        let data_type = self.builder.scope.resolve_type(&self.syntax.returns);
        let mut result = DeclaredVariable::new("shaderpad_result", data_type, VariableKind::Local);
        if result.shape.is_none() {
            return;
        }
        result.name = "return".into();
        let outline = &mut self.builder.outline;
        let variable = outline.variables.len();
        outline.variables.push(result);
        outline.points[point].writes.insert(variable);
        outline.points[leaving].locals.push(variable);
        outline.points[leaving].changed.insert(variable);
    }

    fn repetition(&mut self, statement: &'a Statement, before: Insertion) {
        let first = statement.tokens.start;
        let mut entry = None;
        if let StatementKind::For { start, .. } = &statement.kind {
            entry = self.point(PointKind::Statement, first, start, before);
            match &start.kind {
                StatementKind::Declaration(declaration) => self.declaration(declaration, entry),
                _ => start.expressions().into_iter().for_each(|expression| self.expression(expression, entry)),
            }
        }
        self.loop_depth += 1;
        if !self.is_in_added_code {
            self.function.loop_depth = self.function.loop_depth.max(self.loop_depth);
        }
        let value_of = |condition: &'a Expression| match condition.kind {
            ExpressionKind::Declaration => &condition.parts[1],
            _ => condition,
        };
        // What changes on the way back to the top of the body is recorded by the body's first point.
        match &statement.kind {
            StatementKind::For { condition, step, body, .. } => {
                let condition = condition.as_ref().map(value_of);
                if let Some(condition) = condition {
                    self.expression(condition, entry);
                }
                let changed_at_entry = self.changed.clone();
                self.foresee(step.iter());
                self.statement(body, false);
                let insertion = match step {
                    Some(step) => Insertion::InExpression(step.tokens.clone()),
                    None => Insertion::AsStep(body.tokens.start - 1),
                };
                let point = self.point(PointKind::Statement, body.tokens.start - 1, statement, insertion);
                step.iter().chain(condition).for_each(|expression| self.expression(expression, point));
                self.changed.extend(changed_at_entry);
            }
            StatementKind::While(condition, body) => {
                let condition = value_of(condition);
                let insertion = Insertion::InExpression(condition.tokens.clone());
                let point = self.point(PointKind::Statement, first, statement, insertion);
                self.expression(condition, point);
                let changed_by_test = self.changed.clone();
                self.statement(body, false);
                self.record_changes_at(point);
                self.changed.extend(changed_by_test);
            }
            StatementKind::Do(body, condition) => {
                self.foresee(std::iter::once(condition));
                self.statement(body, false);
                let insertion = Insertion::InExpression(condition.tokens.clone());
                let point = self.point(PointKind::Statement, condition.tokens.start, statement, insertion);
                self.expression(condition, point);
            }
            _ => {}
        }
        self.loop_depth -= 1;
    }

    /// Notes what expressions change whose point comes later in the code.
    fn foresee(&mut self, expressions: impl Iterator<Item = &'a Expression>) {
        let given = self.given.clone();
        expressions.for_each(|expression| self.expression(expression, None));
        self.given = given;
    }
}
