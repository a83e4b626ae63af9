//! The values of the pixel that is selected in a window, beside the lines that compute them and in hovers.

use std::path::Path;

use gen_lsp_types as lsp;
use serde_json::{Value, json};

use super::{Windows, hover, lines_asked, name_at, source_of};
use crate::debug;
use crate::diagnostic::Source;
use crate::files::identity;
use crate::ide;
use crate::server::lsp::{Router, Server, positions};
use crate::server::socket::{FileValues, LineOfValues, ToWindow};

/// Each costs the window a compile after every edit.
const MAX_WATCHED: usize = 4;
const MAX_LABEL_CHARACTERS: usize = 120;

pub fn register(router: &mut Router, capabilities: &mut Value) {
    capabilities["inlayHintProvider"] = true.into();
    capabilities["hoverProvider"] = true.into();
    router.on_json("textDocument/inlayHint", |server, _, params| Ok(hints(server, params).unwrap_or_default()));
    router.on_json("textDocument/hover", |server, _, params| Ok(hover_value(server, params).unwrap_or_default()));
}

impl Windows {
    /// Call when the user is at this file.
    pub(super) fn watch(&mut self, path: &Path) {
        let is_new = !self.watched.iter().any(|known| known == path);
        self.watched.retain(|known| known != path);
        self.watched.insert(0, path.into());
        self.watched.truncate(MAX_WATCHED);
        if is_new {
            self.send_to_all(|| ToWindow::Watch(self.watched.clone()));
        }
    }

    pub(super) fn unwatch(&mut self, path: &Path) {
        self.watched.retain(|known| known != path);
        self.send_to_all(|| ToWindow::Watch(self.watched.clone()));
    }

    /// The selected pixel and its values, if a window has run this very text.
    fn values_in(&self, source: &Source) -> Option<([u32; 2], &[LineOfValues])> {
        self.connected.values().filter_map(|window| window.pixel_values.as_ref()).find_map(|values| {
            let (path, hash) = (identity(&source.path), FileValues::hash_of(&source.text));
            let file = values.files.iter().find(|file| file.path == path && file.text_hash == hash)?;
            Some((values.pixel, &file.lines[..]))
        })
    }
}

/// Has the editor ask for its hints again.
pub fn refresh(server: &Server) {
    if server.client.supports("/workspace/inlayHint/refreshSupport") {
        server.client.request::<lsp::InlayHintRefreshRequest>(());
    }
}

fn listed(line: &LineOfValues, show: fn(&Value) -> String) -> String {
    line.values.iter().map(|(name, value)| format!("{name} = {}", show(value))).collect::<Vec<_>>().join(", ")
}

fn runs(line: &LineOfValues) -> String {
    if line.count > 1 { format!(", the last of {} runs", line.count) } else { String::new() }
}

fn hints(server: &mut Server, params: &Value) -> Option<Value> {
    let source = source_of(server, params)?;
    let asked = lines_asked(params)?;
    server.windows.watch(&source.path);
    let ([x, y], lines) = server.windows.values_in(&source)?;
    let hint = |line: &LineOfValues| {
        let mut label = listed(line, debug::brief);
        if label.chars().count() > MAX_LABEL_CHARACTERS {
            label = label.chars().take(MAX_LABEL_CHARACTERS).chain(['…']).collect();
        }
        if line.count > 1 {
            label += &format!("  ×{}", line.count);
        }
        let line_end = positions::offset(&source, lsp::Position { line: line.line as u32 - 1, character: u32::MAX });
        json!({
            "position": positions::position(&source, line_end),
            "label": label,
            "paddingLeft": true,
            "tooltip": format!("At pixel {x}, {y}{}: {}", runs(line), listed(line, debug::text)),
        })
    };
    Some(lines.iter().filter(|line| line.line > 0 && asked.contains(&(line.line - 1))).map(hint).collect())
}

/// The value that this line gives a variable, or else the nearest line above it in the same function.
fn hover_value(server: &mut Server, params: &Value) -> Option<Value> {
    let source = source_of(server, params)?;
    server.windows.watch(&source.path);
    let ([x, y], lines) = server.windows.values_in(&source)?;
    let bytes = name_at(&source, params)?;
    let shader_set = server.workspace.shader_set(&source.path)?;
    let reach = ide::lines_in_reach(shader_set.indexed(), &source.path, bytes.start)?;
    let name = &source.text[bytes];
    let mut in_reach = lines.iter().rev().filter(|line| reach.binary_search(&line.line).is_ok());
    let (line, (assigned, value)) = in_reach.find_map(|line| {
        let assigned = line.values.iter().rfind(|(assigned, _)| assigned.split(['.', '[']).next() == Some(name))?;
        Some((line, assigned))
    })?;
    Some(hover(format!(
        "At pixel {x}, {y}, after line {}{}: `{assigned} = {}`",
        line.line,
        runs(line),
        debug::text(value)
    )))
}
