//! Answers what the editor asks at a stop: the call stack, variables and expressions.

use serde_json::{Value, json};

use super::adapter::Adapter;
use super::protocol::{self, EvaluateArguments, ScopesArguments, StackTraceArguments, VariablesArguments, page};
use crate::debug::{DebugSession, State, StopReason, Variable, VariableScope};

const SCOPES: [(&str, VariableScope); 4] = [
    ("Locals", VariableScope::Locals),
    ("Globals", VariableScope::Globals),
    ("Inputs", VariableScope::Inputs),
    ("Uniforms", VariableScope::Uniforms),
];

/// What the editor can expand. Each begins with the index of its frame.
#[derive(Clone)]
pub enum Handle {
    Scope(usize, VariableScope),
    /// The parts of a value, with an expression for the whole.
    Parts(usize, Vec<Variable>, String),
    /// A large array or a buffer, which is read only when it is opened. With an expression for it.
    Deferred(usize, String),
}

impl Adapter {
    pub fn stack_trace(&mut self, arguments: &StackTraceArguments) -> Result<Value, String> {
        self.require_stop()?;
        let stack = self.session.stack();
        let mut frames = Vec::new();
        for (id, frame) in page((1usize..).zip(&stack), arguments.start_frame, arguments.levels) {
            frames.push(json!({
                "id": id,
                "name": frame.function,
                "source": self.sources.describe(&frame.spot.source),
                "line": self.sources.line_for_editor(frame.spot.line),
                "column": self.sources.column_for_editor(&frame.spot.source, frame.spot.line),
            }));
        }
        Ok(json!({ "stackFrames": frames, "totalFrames": stack.len() }))
    }

    /// The index in the stack of the frame with this id.
    fn frame_index(&self, id: usize) -> Result<usize, String> {
        self.require_stop()?;
        let index = id.checked_sub(1).filter(|&index| index < self.session.stack().len());
        index.ok_or_else(|| format!("there is no stack frame with the id {id}"))
    }

    /// Returns its reference.
    fn keep(&mut self, handle: Handle) -> usize {
        self.handles.push(handle);
        self.handles.len()
    }

    pub fn scopes(&mut self, arguments: &ScopesArguments) -> Result<Value, String> {
        let frame = self.frame_index(arguments.frame_id)?;
        let scopes = SCOPES.map(|(name, scope)| {
            // All but the locals take a compile, so editors should wait until the user opens them.
            let is_local = matches!(scope, VariableScope::Locals);
            let reference = self.keep(Handle::Scope(frame, scope));
            let mut described = json!({ "name": name, "variablesReference": reference, "expensive": !is_local });
            if is_local {
                described["presentationHint"] = "locals".into();
            }
            described
        });
        Ok(json!({ "scopes": scopes }))
    }

    /// Asks the session, and draws what it needs until it can answer.
    fn ask<T>(&mut self, question: impl Fn(&mut DebugSession) -> Option<T>) -> Result<T, String> {
        loop {
            if let Some(answer) = question(&mut self.session) {
                return Ok(answer);
            }
            if self.session.query().is_none() {
                return Err("the debugger has no value for that here".into());
            }
            self.settle()?;
        }
    }

    fn describe(&mut self, frame: usize, variable: &Variable, expression: String) -> protocol::Variable {
        let parts = variable.children();
        let reference = if variable.is_deferred {
            self.keep(Handle::Deferred(frame, expression.clone()))
        } else if parts.is_empty() {
            0
        } else {
            self.keep(Handle::Parts(frame, parts, expression.clone()))
        };
        protocol::Variable {
            name: variable.name.clone(),
            value: variable.text(),
            type_name: variable.type_name.clone(),
            variables_reference: reference,
            evaluate_name: expression,
        }
    }

    pub fn variables(&mut self, arguments: &VariablesArguments) -> Result<Value, String> {
        self.require_stop()?;
        let reference = arguments.variables_reference;
        let (frame, variables, whole) =
            match reference.checked_sub(1).and_then(|index| self.handles.get(index)).cloned() {
                Some(Handle::Scope(frame, scope)) => {
                    (frame, self.ask(|session| session.variables(frame, scope))?, None)
                }
                Some(Handle::Parts(frame, parts, whole)) => (frame, parts, Some(whole)),
                Some(Handle::Deferred(frame, whole)) => {
                    (frame, self.ask(|session| session.evaluate(frame, &whole))??.children(), Some(whole))
                }
                None => return Err(format!("there is no variable with the reference {reference} at this stop")),
            };
        let describe = |variable: &Variable| {
            let name = &variable.name;
            let expression = match &whole {
                Some(whole) if name.starts_with('[') => format!("{whole}{name}"),
                Some(whole) => format!("{whole}.{name}"),
                None => name.clone(),
            };
            self.describe(frame, variable, expression)
        };
        let described: Vec<_> = page(variables.iter(), arguments.start, arguments.count).map(describe).collect();
        Ok(json!({ "variables": described }))
    }

    pub fn evaluate(&mut self, arguments: &EvaluateArguments) -> Result<Value, String> {
        let frame = self.frame_index(arguments.frame_id.unwrap_or(1))?;
        let expression = arguments.expression.trim().trim_end_matches(';');
        let variable = self.ask(|session| session.evaluate(frame, expression))??;
        let described = self.describe(frame, &variable, format!("({expression})"));
        Ok(json!({
            "result": described.value,
            "type": described.type_name,
            "variablesReference": described.variables_reference,
        }))
    }

    pub fn exception_info(&self) -> Result<Value, String> {
        let State::Stopped(StopReason::Fault(message)) = self.session.state() else {
            return Err("the shader has not stopped at a fault".into());
        };
        Ok(json!({ "exceptionId": "fault", "description": message, "breakMode": "always" }))
    }
}
