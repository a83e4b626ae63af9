//! Keeps the editor's breakpoints from one run to the next, and tells it where each has come to lie.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::client::Client;
use super::protocol::{self, SetBreakpointsArguments, SourceBreakpoint};
use super::sources::Sources;
use crate::debug::{self, Breakpoint, DebugSession};
use crate::diagnostic::Source;
use crate::files::{Reader, identity};
use crate::render::Pipeline;

/// Which source the editor means, in any build.
#[derive(PartialEq)]
enum SourceId {
    /// A file by its identity, and the name of a tab in it in lower case. With no name, JSON means its last pass.
    File(PathBuf, Option<String>),
    /// The path of a shader that the program itself holds.
    BuiltIn(PathBuf),
}

struct Entry {
    wanted: Breakpoint,
    /// What the editor was last told.
    reported: protocol::Breakpoint,
}

/// The breakpoints of one source.
struct Group {
    id: SourceId,
    /// The text in which their lines count. After a save, that is not the text that is running.
    text: Option<Arc<Source>>,
    entries: Vec<Entry>,
}

impl Group {
    fn source_in(&self, pipeline: &Pipeline, pass: usize) -> Option<Arc<Source>> {
        let sources = pipeline.sources(pass);
        let (file, name) = match &self.id {
            SourceId::BuiltIn(path) => return sources.into_iter().find(|source| source.path == *path),
            SourceId::File(file, name) => (file, name),
        };
        let is_meant = |source: &Arc<Source>| match (source.label(), name) {
            (Some(label), Some(name)) => label.to_lowercase() == *name,
            _ => name.is_none() && (source.label().is_none() || pass == debug::usual_pass(pipeline)),
        };
        sources.into_iter().rfind(|source| identity(source.file()) == *file && is_meant(source))
    }

    /// The text in which their lines count, if that is another version of `source`.
    fn other_text(&self, source: &Source) -> Option<&str> {
        let text = self.text.as_ref()?;
        (text.label() == source.label() && text.text != source.text).then_some(text.text.as_str())
    }

    /// With their lines in `source`.
    fn wanted_in(&self, source: &Source) -> Vec<Breakpoint> {
        let moved = |entry: &Entry| match self.other_text(source) {
            Some(text) => {
                let line = debug::follow_line(text, &source.text, entry.wanted.line);
                Breakpoint { line, ..entry.wanted.clone() }
            }
            None => entry.wanted.clone(),
        };
        self.entries.iter().map(moved).collect()
    }
}

/// The run in which breakpoints are checked.
#[derive(Clone, Copy)]
pub struct Checking<'a> {
    pub pipeline: &'a Pipeline,
    pub pass: usize,
    pub session: &'a DebugSession,
    /// Such as `pixel (3, 4)`.
    pub subject: &'a str,
}

#[derive(Default)]
pub struct Breakpoints {
    /// The one that was set last is last.
    groups: Vec<Group>,
    last_id: usize,
}

impl Breakpoints {
    /// Replaces those of one source. [`Self::last_set`] gives them once they are checked.
    pub fn set(&mut self, arguments: SetBreakpointsArguments, sources: &mut Sources) -> Result<(), String> {
        let (id, text) = identify(&arguments.source, sources)?;
        let plain = |line| SourceBreakpoint { line, ..SourceBreakpoint::default() };
        let given = arguments.breakpoints.unwrap_or_else(|| arguments.lines.into_iter().flatten().map(plain).collect());
        let mut entries = Vec::new();
        for breakpoint in given {
            self.last_id += 1;
            let wanted = Breakpoint {
                line: sources.line_from_editor(breakpoint.line),
                condition: breakpoint.condition.unwrap_or_default(),
                hit_condition: breakpoint.hit_condition.unwrap_or_default(),
                log_message: breakpoint.log_message.unwrap_or_default(),
            };
            let reported = protocol::Breakpoint {
                id: self.last_id,
                verified: false,
                line: breakpoint.line as usize,
                source: arguments.source.clone(),
                message: Some("the shader is not built yet".into()),
                reason: Some("pending"),
            };
            entries.push(Entry { wanted, reported });
        }
        self.groups.retain(|group| group.id != id);
        self.groups.push(Group { id, text, entries });
        Ok(())
    }

    pub fn last_set(&self) -> Vec<&protocol::Breakpoint> {
        self.groups.last().into_iter().flat_map(|group| &group.entries).map(|entry| &entry.reported).collect()
    }

    /// The sources of a pass that have any, each with its own.
    pub fn in_pass(&self, pipeline: &Pipeline, pass: usize) -> Vec<(Arc<Source>, Vec<Breakpoint>)> {
        let placed = |group: &Group| {
            let source = group.source_in(pipeline, pass)?;
            let wanted = group.wanted_in(&source);
            Some((source, wanted))
        };
        self.groups.iter().filter(|group| !group.entries.is_empty()).filter_map(placed).collect()
    }

    pub fn give_to(&self, session: &mut DebugSession, pipeline: &Pipeline, pass: usize) {
        let placed = self.in_pass(pipeline, pass);
        for source in pipeline.sources(pass) {
            let own = placed.iter().filter(|(other, _)| other.path == source.path);
            session.set_breakpoints(&source.path, own.flat_map(|(_, wanted)| wanted.clone()).collect());
        }
    }

    /// Moves them with their lines into the text of a new build.
    pub fn follow_edits(&mut self, pipeline: &Pipeline) {
        for group in &mut self.groups {
            let Some(source) = (0..pipeline.passes.len()).rev().find_map(|pass| group.source_in(pipeline, pass)) else {
                continue;
            };
            let moved = group.wanted_in(&source);
            for (entry, wanted) in group.entries.iter_mut().zip(moved) {
                entry.wanted = wanted;
            }
            group.text = Some(source);
        }
    }

    /// Finds where each stops, or why it cannot. The editor gets an event for each change, except in the group that was
    /// set last if that `awaits_response`. The console is told of each that has failed.
    pub fn check(&mut self, run: Checking, sources: &mut Sources, client: &Client, awaits_response: bool) {
        let (unreached, count) = (run.session.unreached_breakpoints(), self.groups.len());
        for (index, group) in self.groups.iter_mut().enumerate() {
            let source = group.source_in(run.pipeline, run.pass);
            let outcomes = match &source {
                Some(source) => lines_in(group, source, run, &unreached),
                None => {
                    let cause = format!("the pass `{}` does not use this file", run.pipeline.passes[run.pass].name);
                    vec![Err(cause); group.entries.len()]
                }
            };
            for (entry, outcome) in group.entries.iter_mut().zip(outcomes) {
                let checked = protocol::Breakpoint {
                    verified: outcome.is_ok(),
                    line: sources.line_for_editor(*outcome.as_ref().unwrap_or(&entry.wanted.line)),
                    reason: outcome.is_err().then_some("failed"),
                    message: outcome.err(),
                    ..entry.reported.clone()
                };
                if checked == entry.reported {
                    continue;
                }
                // Editors send the breakpoints of all their files, and most of those are not this program's concern.
                if let Some((source, message)) = source.as_ref().zip(checked.message.as_ref()) {
                    client.warn(format!("breakpoint at {}:{}: {message}", debug::title(source), entry.wanted.line));
                }
                if !awaits_response || index + 1 < count {
                    client.event("breakpoint", json!({ "reason": "changed", "breakpoint": checked }));
                }
                entry.reported = checked;
            }
        }
    }
}

/// For each of a group's breakpoints: the line where it stops, or why it does not.
fn lines_in(
    group: &Group,
    source: &Source,
    run: Checking,
    unreached: &[(PathBuf, usize)],
) -> Vec<Result<usize, String>> {
    let check = |wanted: &Breakpoint| {
        let line = run.session.check_breakpoint(&source.path, wanted)?;
        if unreached.iter().any(|(path, missed)| *path == source.path && [line, wanted.line].contains(missed)) {
            return Err(if wanted.condition.is_empty() && wanted.hit_condition.is_empty() {
                format!("this line never runs for {}", run.subject)
            } else {
                format!("its condition or hit count is never met for {}", run.subject)
            });
        }
        Ok(group.other_text(source).map_or(line, |text| debug::follow_line(&source.text, text, line)))
    };
    group.wanted_in(source).iter().map(check).collect()
}

/// The source that the editor means, and its text now.
fn identify(source: &protocol::Source, sources: &mut Sources) -> Result<(SourceId, Option<Arc<Source>>), String> {
    // A reference that an editor has kept from an earlier session may be unknown, but its path still names the tab.
    if let Some(Ok(tab)) = source.source_reference.map(|reference| sources.referenced(reference))
        && source.name.as_ref().is_none_or(|name| *name == debug::title(tab))
    {
        let id = match tab.label() {
            Some(label) => SourceId::File(identity(tab.file()), Some(label.to_lowercase())),
            None => SourceId::BuiltIn(tab.path.clone()),
        };
        return Ok((id, Some(tab.clone())));
    }
    let path = source.path.as_deref().ok_or("the source of a breakpoint needs a path, or a known reference")?;
    let path = sources.path_from_editor(path);
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let tab_in = |file: &std::path::Path, name: &str| {
        let name = name.to_lowercase();
        Ok((SourceId::File(identity(file), Some(name.trim_end_matches(".glsl").into())), None))
    };
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    match (path.parent(), &source.name) {
        (Some(file), _) if file.is_file() => tab_in(file, &file_name),
        (_, Some(name)) if is_json && !name.ends_with(&*file_name) => tab_in(&path, name),
        _ => Ok((SourceId::File(identity(&path), None), Reader::default().read(&path).ok())),
    }
}
