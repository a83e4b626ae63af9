//! The column beside the source while stepping: the calls, the variables, the watches and the breakpoints.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use egui::collapsing_header::CollapsingState;
use egui::{CollapsingHeader, Id, Label, RichText, ScrollArea, TextEdit, TextWrapMode, Ui};

use crate::app::ui::debug::code;
use crate::app::ui::theme::{self, dim, section};
use crate::app::ui::{labelled, value};
use crate::debug::{self, DebugSession, FaultStops, StackFrame, State, StopReason, Variable, VariableScope};
use crate::diagnostic::Source;

/// A longer list of elements is cut, and a watch shows any other.
const MOST_CHILDREN: usize = 256;
const SCOPES: [(&str, VariableScope); 3] =
    [("Globals", VariableScope::Globals), ("Inputs", VariableScope::Inputs), ("Uniforms", VariableScope::Uniforms)];

#[derive(Default)]
pub(super) struct Side {
    watches: Vec<String>,
    /// The next watch, as it is being typed.
    typed: String,
    stack: Vec<StackFrame>,
    /// The index of the frame whose variables are shown.
    chosen_frame: usize,
    /// What went wrong with the last move.
    notice: Option<String>,
    /// The stepper's revision that `answers` is of.
    revision: u64,
    answers: Answers,
}

/// What the stepper has said at this stop, so that a paint need not ask again. `None` is a value that it waits for.
#[derive(Default)]
struct Answers {
    scopes: HashMap<&'static str, Option<Vec<Variable>>>,
    expressions: HashMap<String, Option<Result<Variable, String>>>,
    /// For each breakpoint, what is wrong with it.
    problems: HashMap<(PathBuf, usize), Option<String>>,
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.label(section(title));
}

impl Side {
    pub fn refresh(&mut self, stepper: &mut DebugSession) {
        if std::mem::replace(&mut self.revision, stepper.revision()) == stepper.revision() {
            return;
        }
        let stack = stepper.stack();
        let lines = |stack: &[StackFrame]| stack.iter().map(|frame| frame.spot.line).collect::<Vec<_>>();
        if lines(&stack) != lines(&self.stack) {
            self.chosen_frame = 0;
            self.notice = None;
        }
        self.stack = stack;
        self.answers = Answers::default();
        // The Debug page lists what the shader prints.
        if let Some(notice) = stepper.take_output().into_iter().rfind(|output| output.spot.is_none()) {
            self.notice = Some(notice.text);
        }
    }

    pub fn frame(&self) -> Option<&StackFrame> {
        self.stack.get(self.chosen_frame)
    }

    pub fn show(&mut self, ui: &mut Ui, stepper: &mut DebugSession, sources: &[Arc<Source>]) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.spacing_mut().interact_size.y = 16.0;
            match stepper.state() {
                State::Failed(cause) => _ = ui.colored_label(theme::ERROR, cause),
                State::Stopped(StopReason::Fault(fault)) => _ = ui.colored_label(theme::WARNING, fault),
                State::Ended => _ = ui.label("The run has ended. Step back to go into it again."),
                _ => {}
            }
            if let Some(notice) = &self.notice {
                ui.colored_label(theme::ERROR, notice);
            }
            if !self.stack.is_empty() {
                self.calls(ui);
                heading(ui, "Variables");
                self.scope(ui, stepper, ("Locals", VariableScope::Locals));
                self.watches(ui, stepper);
                ui.add_space(4.0);
                for scope in SCOPES {
                    CollapsingHeader::new(dim(scope.0)).show(ui, |ui| self.scope(ui, stepper, scope));
                }
            }
            self.breakpoints(ui, stepper, sources);
        });
    }

    fn calls(&mut self, ui: &mut Ui) {
        heading(ui, "Calls");
        for (index, frame) in self.stack.iter().enumerate() {
            let color = if index == self.chosen_frame { theme::TEXT } else { theme::DIM };
            if ui.link(RichText::new(format!("{}, line {}", frame.function, frame.spot.line)).color(color)).clicked() {
                self.chosen_frame = index;
                self.answers = Answers::default();
                ui.ctx().request_repaint();
            }
        }
    }

    fn scope(&mut self, ui: &mut Ui, stepper: &mut DebugSession, (title, scope): (&'static str, VariableScope)) {
        let known = self.answers.scopes.entry(title).or_insert_with(|| stepper.variables(self.chosen_frame, scope));
        let Some(variables) = known.clone() else {
            ui.label(dim("Compiling…"));
            return;
        };
        if variables.is_empty() {
            ui.label(dim("none"));
        }
        for variable in variables {
            let id = ui.make_persistent_id((title, &variable.name));
            if !variable.is_deferred {
                tree(ui, id, &variable);
                continue;
            }
            CollapsingState::load_with_default_open(ui.ctx(), id, false)
                .show_header(ui, |ui| ui.label(code(format!("{}: {}", variable.name, variable.type_name))))
                .body(|ui| {
                    if let Some(whole) = self.evaluated(ui, stepper, &variable.name) {
                        children(ui, id, &whole);
                    }
                });
        }
    }

    /// If it has no value, this shows why.
    fn evaluated(&mut self, ui: &mut Ui, stepper: &mut DebugSession, expression: &str) -> Option<Variable> {
        let known = self.answers.expressions.entry(expression.into());
        match known.or_insert_with(|| stepper.evaluate(self.chosen_frame, expression)) {
            Some(Ok(variable)) => return Some(variable.clone()),
            Some(Err(cause)) => ui.add(Label::new(RichText::new(cause.as_str()).color(theme::WARNING)).wrap()),
            None => ui.add(Label::new(code(format!("{expression} = …")).color(theme::DIM)).truncate()),
        };
        None
    }

    fn watches(&mut self, ui: &mut Ui, stepper: &mut DebugSession) {
        ui.add_space(4.0);
        for watch in self.watches.clone() {
            ui.horizontal_top(|ui| {
                if labelled(ui.small_button("×"), || format!("Remove {watch}")).clicked() {
                    self.watches.retain(|other| *other != watch);
                }
                ui.vertical(|ui| {
                    if let Some(variable) = self.evaluated(ui, stepper, &watch) {
                        let id = ui.make_persistent_id(("watch", &watch));
                        tree(ui, id, &variable);
                    }
                });
            });
        }
        let field = TextEdit::singleline(&mut self.typed).code_editor().lock_focus(false);
        let field = labelled(ui.add(field.desired_width(f32::INFINITY).hint_text("watch an expression")), || {
            "Watch expression".to_owned()
        });
        if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            let watch = std::mem::take(&mut self.typed).trim().to_owned();
            if !watch.is_empty() && !self.watches.contains(&watch) {
                self.watches.push(watch);
                ui.ctx().request_repaint();
            }
        }
    }

    fn breakpoints(&mut self, ui: &mut Ui, stepper: &mut DebugSession, sources: &[Arc<Source>]) {
        heading(ui, "Breakpoints");
        let mut stops_at_faults = stepper.fault_stops() != FaultStops::default();
        if ui.checkbox(&mut stops_at_faults, "Stop at faults").changed() {
            stepper.set_fault_stops(if stops_at_faults { FaultStops::ALL } else { FaultStops::default() });
        }
        for source in sources {
            let mut breakpoints = stepper.breakpoints(&source.path).to_vec();
            for breakpoint in &mut breakpoints {
                let line = breakpoint.line;
                ui.horizontal(|ui| {
                    ui.label(dim(format!("line {line} if"))).on_hover_text(debug::title(source));
                    let field = TextEdit::singleline(&mut breakpoint.condition).id_salt((&source.path, line));
                    let field = ui.add(field.code_editor().lock_focus(false).hint_text("always"));
                    labelled(field, || format!("Condition of line {line}"));
                });
                let place = (source.path.clone(), line);
                let problem = self.answers.problems.entry(place.clone()).or_insert_with(|| {
                    let is_unreached = stepper.unreached_breakpoints().contains(&place);
                    let unreached = is_unreached.then(|| "this run never stops here".to_owned());
                    stepper.check_breakpoint(&source.path, breakpoint).err().or(unreached)
                });
                if let Some(problem) = problem {
                    ui.colored_label(theme::WARNING, problem.as_str());
                }
            }
            if breakpoints != stepper.breakpoints(&source.path) {
                stepper.set_breakpoints(&source.path, breakpoints);
            }
        }
    }
}

/// A scalar or a vector is shown whole. A struct, an array or a matrix unfolds, so its own row may be cut short.
fn tree(ui: &mut Ui, id: Id, variable: &Variable) {
    let is_vector =
        || variable.children().first().is_some_and(|first| first.name == "x") && !variable.value.is_object();
    if variable.value.is_null() {
        ui.add(Label::new(code(format!("{}: {}", variable.name, variable.text())).color(theme::DIM)).truncate());
    } else if variable.value.is_object() || variable.value.is_array() && !is_vector() {
        CollapsingState::load_with_default_open(ui.ctx(), id, false)
            .show_header(ui, |ui| row(ui, variable, TextWrapMode::Truncate))
            .body(|ui| children(ui, id, variable));
    } else {
        row(ui, variable, TextWrapMode::Wrap);
    }
}

fn row(ui: &mut Ui, variable: &Variable, overflow: TextWrapMode) {
    let response = value::label(ui, &variable.name, &variable.value, overflow);
    labelled(response, || format!("{} = {}", variable.name, debug::brief(&variable.value)));
}

fn children(ui: &mut Ui, id: Id, variable: &Variable) {
    let all = variable.children();
    all.iter().take(MOST_CHILDREN).for_each(|child| tree(ui, id.with(&child.name), child));
    if all.len() > MOST_CHILDREN {
        ui.label(dim(format!("and {} more", all.len() - MOST_CHILDREN)));
    }
}
