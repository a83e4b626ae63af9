//! `shaderpad probe` and `shaderpad trace`.

use serde_json::{Value, json};

use super::arguments::{Debugged, Follow, Probing};
use super::offline::Offline;
use super::{Status, output, wrong_call};
use crate::debug::{self, Trace, text};
use crate::diagnostic::{Diagnostic, suggestion};
use crate::glsl::instrument::{Event, Goal, Probe, Spot};
use crate::render::{DebugQuery, DebugSubject, Pipeline};

impl Debugged {
    /// The pass, and the probe if there is one.
    pub fn resolve(&self, pipeline: &Pipeline, probing: &Probing) -> Result<(usize, Option<Probe>), String> {
        let named = |name: &String| pipeline.pass_named(name).map_err(|cause| format!("--pass: {cause}"));
        let chosen = self.pass.as_ref().map(named).transpose()?;
        let Some(((typed, line), expression)) = probing.at.clone().zip(probing.expr.clone()) else {
            return Ok((chosen.unwrap_or_else(|| debug::usual_pass(pipeline)), None));
        };
        let passes = chosen.map_or(0..pipeline.passes.len(), |pass| pass..pass + 1);
        let found = passes.clone().rev().find_map(|pass| Some((pass, debug::source_named(pipeline, pass, &typed)?)));
        let (pass, source) = found.ok_or_else(|| {
            let titles: std::collections::BTreeSet<_> =
                passes.flat_map(|pass| pipeline.sources(pass)).map(|source| debug::title(&source)).collect();
            format!(
                "--at: no shader is read from `{typed}`{}",
                suggestion(&typed, &titles.iter().map(String::as_str).collect::<Vec<_>>())
            )
        })?;
        Ok((pass, Some(Probe { path: source.path.clone(), line, expression })))
    }
}

fn place(spot: &Spot) -> String {
    let part = spot.source.label().map(|label| format!(", {label}")).unwrap_or_default();
    format!("{}{part}:{}", spot.source.file().display(), spot.line)
}

fn located(spot: &Spot, mut more: Value) -> Value {
    more["file"] = spot.source.file().to_string_lossy().into();
    more["line"] = spot.line.into();
    if let Some(label) = spot.source.label() {
        more["part"] = label.into();
    }
    more
}

/// With no `probing`, it traces.
pub fn run(arguments: &Follow, probing: Option<&Probing>) -> Result<Status, Diagnostic> {
    let mut offline =
        match Offline::open(arguments.loading.options(&arguments.files), &arguments.moment, &arguments.machine)? {
            Ok(offline) => offline,
            Err(status) => return Ok(status),
        };
    let (renderer, time) = (&mut offline.renderer, arguments.moment.time);
    let pipeline = renderer.pipeline().clone();
    let (pass, probe) = match arguments.debugged.resolve(&pipeline, probing.unwrap_or(&Probing::default())) {
        Ok(resolved) => resolved,
        Err(cause) => return wrong_call(cause),
    };
    let size = pipeline.pass_size(pass, renderer.request.inputs.size, &renderer.request.values);
    let pixel = arguments.pixel.map(|[x, y, _]| DebugSubject::Pixel([x, y].into()));
    let vertex = arguments.vertex.map(|[x, y, _]| DebugSubject::Vertex([x, y].into()));
    let given = pixel.or(vertex).or(arguments.invocation.map(|id| DebugSubject::Invocation(id.into())));
    let subject = match given {
        Some(DebugSubject::Pixel(pixel)) if pixel.cmpge(size).any() => {
            return wrong_call(format!("--pixel: the pass draws {}x{} pixels, counted from 0", size.x, size.y));
        }
        Some(subject) => subject,
        None => {
            let result = renderer.ask(time, DebugQuery { pass, image: Some(Goal::Faults), ..DebugQuery::default() })?;
            let Some(pixel) = result.image.as_ref().and_then(debug::first_fault) else {
                output(if arguments.json {
                    "{\"pixel\":null}"
                } else {
                    "no pixel has a fault; `--pixel X,Y` chooses one"
                });
                return Ok(Status::Success);
            };
            DebugSubject::Pixel(pixel)
        }
    };
    let is_pixel = matches!(subject, DebugSubject::Pixel(_));
    let explains = probing.is_none() || given.is_none() || probe.is_none() && (!is_pixel || pipeline.prints(pass));
    let tracing = if arguments.calls { Goal::Trace } else { Goal::Assignments };
    let recorded: Vec<_> =
        explains.then(|| tracing.clone()).into_iter().chain(probe.clone().map(Goal::Probe)).collect();
    let every_pass = probing.is_some() && probe.is_none();
    let result = renderer
        .ask(time, DebugQuery { pass, subject: Some(subject), every_pass, recorded, ..DebugQuery::default() })?;
    offline.supervisor.finish();
    let followed = |goal: &Goal| result.recording(goal).map(|recording| Trace::new(recording.clone()));

    let (key, id) = match subject {
        DebugSubject::Pixel(pixel) => ("pixel", json!(pixel)),
        DebugSubject::Vertex(vertex) => ("vertex", json!(vertex)),
        DebugSubject::Invocation(id) => ("invocation", json!(id)),
    };
    let written = |color: Option<&Value>| color.map_or("nothing is written".into(), text);
    let mut report = Report { lines: vec![format!("{key} {}", text(&id))], object: json!({ key: id }) };
    if is_pixel {
        report.lines[0] += &format!(": {}", written(result.color(pass)));
        report.object["color"] = result.color(pass).cloned().into();
    }
    if result.colors.len() > 1 {
        for (index, color) in &result.colors {
            let name = &pipeline.passes[*index].name;
            report.add("passes", json!({ "name": name, "color": color }), || {
                format!("  {name}: {}", written(color.as_ref()))
            });
        }
    }
    let probed = probe.clone().and_then(|probe| followed(&Goal::Probe(probe)));
    let traced = followed(&tracing);
    if let Some(probe) = &probe {
        report.object["values"] = json!([]);
        for (nth, (trace, step)) in
            probed.iter().flat_map(|trace| trace.all(Event::Probe).map(move |step| (trace, step))).enumerate()
        {
            report.add("values", trace.value(step), || format!("{:>5}  {}", nth + 1, trace.describe(step)));
        }
        if report.object["values"] == json!([]) {
            report.lines.push(format!("line {} was not reached", probe.line));
        }
    }
    if probing.is_none() {
        report.object["steps"] = json!([]);
    }
    if let Some(trace) = &traced {
        report.trace(trace, probing.is_none(), arguments.json);
    }
    if !is_pixel && traced.iter().all(|trace| trace.steps.is_empty()) && probe.is_none() {
        return Err(Diagnostic::error(format!(
            "the pass does not run the {}, or that assigns nothing",
            report.lines[0]
        )));
    }
    if let Some(cut) = traced.iter().chain(&probed).find(|trace| trace.recording.is_cut) {
        report.object["cut"] = true.into();
        report.lines.push(format!("cut after {} steps, as there is no room for more", cut.steps.len()));
    }
    output(if arguments.json { report.object.to_string() } else { report.lines.join("\n") });
    Ok(Status::Success)
}

/// The same facts, for people and for programs.
struct Report {
    lines: Vec<String>,
    object: Value,
}

impl Report {
    fn add(&mut self, list: &str, entry: Value, line: impl FnOnce() -> String) {
        match self.object[list].as_array_mut() {
            Some(entries) => entries.push(entry),
            None => self.object[list] = json!([entry]),
        }
        let line = line();
        if !line.is_empty() {
            self.lines.push(line);
        }
    }

    fn trace(&mut self, trace: &Trace, with_steps: bool, is_json: bool) {
        for step in 0..trace.steps.len() {
            let (site, indent) = (trace.site(step), "  ".repeat(trace.steps[step].depth.max(1)));
            let line = || {
                if is_json { String::new() } else { format!("{}:{indent}{}", place(&site.spot), trace.describe(step)) }
            };
            match site.event {
                Event::Assign if with_steps && is_json => self.add(
                    "steps",
                    located(&site.spot, json!({ "name": site.name, "value": trace.value(step) })),
                    line,
                ),
                Event::Print(_) => {
                    self.add("printed", located(&site.spot, json!({ "text": trace.printed(step) })), line)
                }
                Event::Color => self.object["traced_color"] = trace.value(step),
                Event::Discard => self.add("discarded", located(&site.spot, json!({})), line),
                _ if with_steps && !is_json => self.lines.push(line()),
                _ => {}
            }
        }
        for (_, check) in trace.faults() {
            self.add("faults", located(&check.spot, json!({ "message": check.fault })), || {
                format!("{}: {}", place(&check.spot), check.fault)
            });
        }
        if let Some(step) = trace.first_not_finite() {
            let spot = &trace.site(step).spot;
            let message = format!("the first value that is not finite: {}", trace.describe(step));
            self.add("faults", located(spot, json!({ "message": message })), || format!("{}: {message}", place(spot)));
        }
        if !trace.recording.code.stepped_over.is_empty() {
            self.object["stepped_over"] = json!(trace.recording.code.stepped_over);
        }
        if with_steps && trace.all(Event::Enter).next().is_some() {
            self.object["functions"] = trace
                .functions()
                .into_iter()
                .map(|(name, calls, steps)| json!({ "name": name, "calls": calls, "steps": steps }))
                .collect();
        }
    }
}
