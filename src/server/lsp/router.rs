//! Gives a request to the features that take it, and joins their answers.

use std::collections::HashMap;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, ResponseError};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Server, failure};

type Handler = Box<dyn Fn(&mut Server, &Value) -> Result<Value, ResponseError>>;

#[derive(Default)]
pub struct Router(HashMap<&'static str, Vec<Handler>>);

impl Router {
    /// The editor shows the handler's error to the user.
    pub fn on<R: lsp::Request + 'static>(&mut self, handler: fn(&mut Server, R::Params) -> Result<R::Result, String>) {
        self.0.entry(R::METHOD.as_str()).or_default().push(Box::new(move |server, params| {
            let params = R::Params::deserialize(params).map_err(|error| failure(ErrorCode::InvalidParams, error))?;
            let result = handler(server, params).map_err(|cause| failure(ErrorCode::RequestFailed, cause))?;
            Ok(json!(result))
        }));
    }

    /// The handler gets the method and the parameters as they came.
    pub fn on_json(&mut self, method: &'static str, handler: fn(&mut Server, &str, &Value) -> Result<Value, String>) {
        self.0.entry(method).or_default().push(Box::new(move |server, params| {
            handler(server, method, params).map_err(|cause| failure(ErrorCode::RequestFailed, cause))
        }));
    }

    pub(super) fn answer(&self, server: &mut Server, method: &str, params: &Value) -> Result<Value, ResponseError> {
        let unknown = || failure(ErrorCode::MethodNotFound, format!("there is no request `{method}`"));
        let handlers = self.0.get(method).ok_or_else(unknown)?;
        handlers.iter().try_fold(Value::Null, |earlier, handler| Ok(join(earlier, handler(server, params)?)))
    }
}

/// Lists are joined, and so are the texts of hovers.
fn join(mut first: Value, second: Value) -> Value {
    const HOVER_TEXT: &str = "/contents/value";
    if let (Some(Value::String(text)), Some(Value::String(more))) =
        (first.pointer_mut(HOVER_TEXT), second.pointer(HOVER_TEXT))
    {
        *text += &format!("\n\n---\n\n{more}");
    }
    match (first, second) {
        (Value::Null, second) => second,
        (Value::Array(mut list), Value::Array(more)) => {
            list.extend(more);
            Value::Array(list)
        }
        (first, _) => first,
    }
}
