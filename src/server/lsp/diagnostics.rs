//! Publishes what is wrong with the open documents: our own messages at once, and then the driver's.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::{self as lsp, Uri};

use super::disk::DiskWatcher;
use super::driver::{Driver, Job};
use super::{Document, Server, Tasks, inactive, positions};
use crate::diagnostic::{Diagnostic, Severity, Source};
use crate::workspace::{Asset, ShaderSet, Verdict, named_files};

/// A library may have hundreds of users. It is checked as this many of them see it.
const MAX_USERS: usize = 4;

pub struct Diagnostics {
    is_due: bool,
    /// The document that was edited last, which is checked first.
    edited: Option<Uri>,
    /// By their roots.
    checks: BTreeMap<PathBuf, Check>,
    /// The roots whose checks each open document shows.
    users: HashMap<Uri, Vec<PathBuf>>,
    published: HashMap<Uri, lsp::PublishDiagnosticsParams>,
    last_job: u64,
    driver: Driver,
    watcher: DiskWatcher,
}

struct Check {
    shader_set: Rc<ShaderSet>,
    messages: Vec<Diagnostic>,
    job: u64,
    assets: Vec<Asset>,
    has_changed_asset: bool,
}

impl Diagnostics {
    pub fn start(tasks: &Tasks) -> Self {
        Self {
            is_due: false,
            edited: None,
            checks: BTreeMap::new(),
            users: HashMap::new(),
            published: HashMap::new(),
            last_job: 0,
            driver: Driver::start(tasks.clone()),
            watcher: DiskWatcher::start(tasks.clone()),
        }
    }

    pub fn is_due(&self) -> bool {
        self.is_due
    }

    pub fn schedule(&mut self, edited: Option<&Uri>) {
        self.is_due = true;
        if edited.is_some() {
            self.edited = edited.cloned();
        }
    }

    /// The document's next diagnostics are sent even if they are the same as its last.
    pub fn forget(&mut self, uri: &Uri) {
        self.published.remove(uri);
    }

    pub fn note_changed_files(&mut self, changed: &[PathBuf]) {
        // An asset may also have come between the driver's look and the start of the watch.
        let has_changed = |asset: &Asset| changed.contains(&asset.path) || asset.was_missing && asset.path.exists();
        for check in self.checks.values_mut() {
            check.has_changed_asset |= check.assets.iter().any(has_changed);
        }
    }

    fn checks_of(&self, uri: &Uri) -> impl Iterator<Item = &Check> {
        self.users.get(uri).into_iter().flatten().filter_map(|root| self.checks.get(root))
    }

    fn watch(&mut self) {
        let checks = self.checks.values();
        let paths =
            checks.flat_map(|check| check.shader_set.paths().chain(check.assets.iter().map(|asset| &*asset.path)));
        self.watcher.watch(paths.map(Into::into).collect());
    }
}

/// Checks whatever has changed.
pub fn update(server: &mut Server) {
    server.diagnostics.is_due = false;
    let mut open: Vec<_> = server.documents.iter().map(|open| (open.uri.clone(), open.source.path.clone())).collect();
    open.sort_by_key(|(uri, _)| server.diagnostics.edited.as_ref() != Some(uri));
    server.diagnostics.users.clear();
    // Freeing an analysis takes a tenth of the time of making one, so it waits until the messages are sent.
    let _earlier: Vec<_> = server.diagnostics.checks.values().map(|check| check.shader_set.clone()).collect();
    for (uri, path) in open {
        let shader_sets = server.workspace.first_shader_sets(&path, MAX_USERS);
        server
            .diagnostics
            .users
            .insert(uri.clone(), shader_sets.iter().map(|shader_set| shader_set.root.clone()).collect());
        shader_sets.into_iter().for_each(|shader_set| check(server, shader_set));
        publish_open(server, &uri);
    }
    let Diagnostics { checks, users, .. } = &mut server.diagnostics;
    checks.retain(|root, _| users.values().any(|roots| roots.contains(root)));
    server.workspace.free_unused_shader_sets();
    publish_closed(server);
    server.diagnostics.watch();
}

fn check(server: &mut Server, shader_set: Rc<ShaderSet>) {
    let state = &mut server.diagnostics;
    let earlier = state.checks.get(&shader_set.root);
    if earlier.is_some_and(|check| Rc::ptr_eq(&check.shader_set, &shader_set) && !check.has_changed_asset) {
        return;
    }
    let assets = earlier.map(|check| check.assets.clone()).unwrap_or_default();
    state.last_job += 1;
    let (root, job) = (shader_set.root.clone(), state.last_job);
    state.driver.ask(Job { id: job, root: root.clone(), overlay: server.workspace.overlay().clone() });
    let messages = placed(shader_set.diagnostics(), &shader_set);
    state.checks.insert(root, Check { shader_set, messages, job, assets, has_changed_asset: false });
}

/// Each message once, and each in a file that the user can open.
fn placed(messages: Vec<Diagnostic>, shader_set: &ShaderSet) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let is_users = |file: &Path| shader_set.stages.iter().any(|stage| has_file(stage, file)) || file.is_file();
    let place = |message: Diagnostic| match &message.file {
        Some(file) if *file == shader_set.root || is_users(file) => message,
        _ => Diagnostic { place: None, ..message.in_file(&shader_set.root) },
    };
    messages.into_iter().map(place).filter(|message| seen.insert(message.clone())).collect()
}

fn has_file(stage: &crate::glsl::Stage, file: &Path) -> bool {
    stage.sources.iter().any(|source| source.file() == file)
}

pub fn take_verdict(server: &mut Server, job: u64, verdict: Verdict) {
    // The text may have changed since the job began.
    if server.diagnostics.is_due {
        update(server);
    }
    let state = &mut server.diagnostics;
    let Some((root, check)) = state.checks.iter_mut().find(|(_, check)| check.job == job) else { return };
    let mut messages = if verdict.is_compiled { Vec::new() } else { std::mem::take(&mut check.messages) };
    messages.extend(verdict.messages);
    check.messages = placed(messages, &check.shader_set);
    check.assets = verdict.assets;
    let shown_in: Vec<_> =
        state.users.iter().filter(|(_, roots)| roots.contains(root)).map(|(uri, _)| uri.clone()).collect();
    for uri in shown_in {
        server.diagnostics.forget(&uri);
        publish_open(server, &uri);
    }
    publish_closed(server);
    server.diagnostics.watch();
}

/// The messages that are in a document itself.
pub fn messages_in<'a>(server: &'a Server, document: &Document) -> Vec<&'a Diagnostic> {
    let mut seen = HashSet::new();
    let is_inside = |message: &&Diagnostic| {
        let file = message.file.as_deref().and_then(|file| server.documents.of_path(file));
        file.is_some_and(|file| file.source.path == document.source.path)
    };
    let all = server.diagnostics.checks_of(&document.uri).flat_map(|check| &check.messages);
    all.filter(is_inside).filter(|message| seen.insert(*message)).collect()
}

fn errors_in_closed_files<'a>(
    server: &'a Server,
    check: &'a Check,
) -> impl Iterator<Item = (&'a Path, &'a Diagnostic)> {
    let errors = check.messages.iter().filter(|message| message.is_error());
    let in_files = errors.filter_map(|error| Some((error.file.as_deref()?, error)));
    in_files.filter(|(file, _)| server.documents.of_path(file).is_none())
}

fn publish_open(server: &mut Server, uri: &Uri) {
    let Some(document) = server.documents.get(uri) else { return };
    let source = &document.source;
    let mut list: Vec<_> =
        messages_in(server, document).iter().map(|message| convert(server, source, message)).collect();
    // The first error of a file that is not open is also shown where this document leads to that file.
    let mut told = HashSet::new();
    for check in server.diagnostics.checks_of(uri) {
        for (file, error) in errors_in_closed_files(server, check).filter(|(file, _)| told.insert(*file)) {
            let Some(bytes) = way_to(file, source, &check.shader_set) else { continue };
            let text = format!("in `{}`: {}", file.file_name().unwrap_or_default().display(), error.message);
            let pointer = Diagnostic { notes: vec![error.clone()], ..Diagnostic::error(text) };
            list.push(lsp::Diagnostic { range: positions::range(source, bytes), ..convert(server, source, &pointer) });
        }
    }
    let stages = server.diagnostics.checks_of(uri).flat_map(|check| &check.shader_set.stages);
    list.extend(inactive::diagnostics(source, stages));
    let params = lsp::PublishDiagnosticsParams { uri: uri.clone(), version: Some(document.version), diagnostics: list };
    publish(server, params);
}

/// Where `source` names `file`, or names an include that leads to it.
fn way_to(file: &Path, source: &Source, shader_set: &ShaderSet) -> Option<Range<usize>> {
    let place_in = |source: &Source, file: &Path| {
        let name = file.file_name().unwrap_or_default();
        let is_it = |typed: &str| name.eq_ignore_ascii_case(typed.rsplit(['/', '\\']).next().unwrap_or_default());
        named_files(&source.text).find(|bytes| is_it(&source.text[bytes.clone()]))
    };
    let in_stage = |stage: &crate::glsl::Stage| {
        // A file comes after the one that first includes it.
        let mut wanted = file;
        for earlier in stage.sources.iter().rev().skip_while(|other| other.path != file).skip(1) {
            if place_in(earlier, wanted).is_some() {
                wanted = &earlier.path;
                if let Some(place) = place_in(source, wanted) {
                    return Some(place);
                }
            }
        }
        None
    };
    place_in(source, file).or_else(|| shader_set.stages.iter().find_map(in_stage))
}

/// Publishes the errors of files that are not open, and takes back those that are gone.
fn publish_closed(server: &mut Server) {
    let mut errors = BTreeMap::<_, Vec<_>>::new();
    for (file, error) in server.diagnostics.checks.values().flat_map(|check| errors_in_closed_files(server, check)) {
        let known = errors.entry(file).or_default();
        if !known.contains(&error) {
            known.push(error);
        }
    }
    let closed = server.diagnostics.published.keys().filter(|uri| server.documents.get(uri).is_none());
    let mut lists: BTreeMap<_, Vec<_>> = closed.map(|uri| (uri.clone(), Vec::new())).collect();
    for (file, errors) in errors {
        let Some(uri) = server.documents.uri(file) else { continue };
        let source = server.workspace.source(file).unwrap_or_else(|| Source::new(file, ""));
        lists.insert(uri, errors.iter().map(|error| convert(server, &source, error)).collect());
    }
    for (uri, diagnostics) in lists {
        let is_clean = diagnostics.is_empty();
        publish(server, lsp::PublishDiagnosticsParams { uri: uri.clone(), version: None, diagnostics });
        if is_clean {
            server.diagnostics.forget(&uri);
        }
    }
}

fn publish(server: &mut Server, params: lsp::PublishDiagnosticsParams) {
    if server.diagnostics.published.get(&params.uri) != Some(&params) {
        server.client.notify::<lsp::PublishDiagnosticsNotification>(params.clone());
        server.diagnostics.published.insert(params.uri.clone(), params);
    }
}

fn range_of(message: &Diagnostic, source: &Source) -> lsp::Range {
    positions::range(source, message.place.as_ref().map_or(0..0, |place| place.bytes_in(source)))
}

/// `source` is the file that the message is in.
pub fn convert(server: &Server, source: &Source, message: &Diagnostic) -> lsp::Diagnostic {
    let (mut text, mut related) = (message.message.clone(), Vec::new());
    for note in &message.notes {
        let location = note.file.as_deref().and_then(|file| {
            let source = server.workspace.source(file)?;
            Some(lsp::Location { uri: server.documents.uri(file)?, range: range_of(note, &source) })
        });
        match location {
            Some(location) => {
                related.push(lsp::DiagnosticRelatedInformation { location, message: note.message.clone() })
            }
            None => text += &format!("\n{}", note.message),
        }
    }
    let severity = match message.severity {
        Severity::Error => lsp::DiagnosticSeverity::Error,
        Severity::Warning => lsp::DiagnosticSeverity::Warning,
        Severity::Note => lsp::DiagnosticSeverity::Information,
    };
    let mut converted = new_diagnostic(range_of(message, source), severity, text);
    if !related.is_empty() {
        converted.related_information = Some(related);
    }
    converted
}

pub fn new_diagnostic(range: lsp::Range, severity: lsp::DiagnosticSeverity, text: String) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        code: None,
        code_description: None,
        source: Some("shaderpad".into()),
        message: lsp::Message::String(text),
        tags: None,
        related_information: None,
        data: None,
    }
}
