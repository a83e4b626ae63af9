//! Completion, hover and navigation.

use serde_json::Value;

use super::Router;

pub fn register(_router: &mut Router, _capabilities: &mut Value) {}
