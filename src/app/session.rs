//! What the window knows of the open file.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::view::View;
use crate::diagnostic::{Diagnostic, print_line};
use crate::input::{Clock, Inputs, Motion, Mouse};
use crate::mesh::Hit;
use crate::playground::{Build, Tuning};
use crate::project::{CameraKind, Home, Table, Value};
use crate::render::{Pipeline, Request};

pub struct Session {
    pub home: Home,
    /// The last that built.
    pub pipeline: Option<Arc<Pipeline>>,
    pub diagnostics: Vec<Diagnostic>,
    pub tuning: Tuning,
    pub clock: Clock,
    pub mouse: Mouse,
    /// Passes that are switched off.
    pub skipped: HashSet<String>,
    /// With the name of its mesh.
    pub picked: Option<(String, Hit)>,
    /// The size that the project last asked for.
    pub size: Option<UVec2>,
    /// When the save ended whose picture has yet to come.
    pub saved_at: Option<Instant>,
    pub reload_time: Option<Duration>,
    date: jiff::civil::DateTime,
}

impl Session {
    pub fn new(home: Home, clock: Clock) -> Self {
        Self {
            home,
            pipeline: None,
            diagnostics: Vec::new(),
            tuning: Tuning::default(),
            clock,
            mouse: Mouse::default(),
            skipped: HashSet::new(),
            picked: None,
            size: None,
            saved_at: None,
            reload_time: None,
            date: jiff::ZonedDateTime::now().datetime(),
        }
    }

    pub fn name(&self) -> String {
        self.home.opened().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn built(&mut self, build: Build, saved_at: Instant) {
        build.diagnostics.iter().for_each(Diagnostic::print);
        self.diagnostics = build.diagnostics;
        if let Some(pipeline) = build.pipeline {
            for edit in self.tuning.reloaded(&pipeline.controls) {
                print_line(format_args!(
                    "the tuned {} = {} gave way to the saved file",
                    edit.slot.to_string().escape_debug(),
                    edit.value
                ));
            }
            let mesh = |pipeline: &Pipeline, name: &str| {
                pipeline
                    .scene
                    .meshes
                    .iter()
                    .find(|placed| placed.name == name)
                    .map(|placed| std::ptr::from_ref(placed.mesh()))
            };
            self.picked.take_if(|(name, _)| {
                self.pipeline.as_ref().and_then(|earlier| mesh(earlier, name)) != mesh(&pipeline, name)
            });
            (self.pipeline, self.size, self.saved_at) = (Some(pipeline), build.size, Some(saved_at));
        }
    }

    /// Call when the last build has got as far as it will.
    pub fn reloaded(&mut self) {
        if let Some(saved_at) = self.saved_at.take() {
            let verb = if self.reload_time.replace(saved_at.elapsed()).is_some() { "reloaded" } else { "loaded" };
            if !self.has_errors() {
                print_line(format_args!(
                    "{verb} {} in {} ms",
                    self.name().escape_debug(),
                    saved_at.elapsed().as_millis()
                ));
            }
        }
    }

    /// Adds a message that no build gave. It lasts until the next.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        diagnostic.print();
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn is_loading(&self) -> bool {
        self.pipeline.is_none() && self.diagnostics.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn moves(&self) -> bool {
        self.pipeline.as_ref().is_some_and(|pipeline| pipeline.moves())
    }

    pub fn is_animating(&self) -> bool {
        self.clock.playing && self.moves()
    }

    pub fn tick(&mut self, now: Instant) {
        self.clock.tick(now);
        self.date = jiff::ZonedDateTime::now().datetime();
    }

    pub fn inputs(&self, size: UVec2) -> Inputs {
        let Self { clock, date, mouse, .. } = self;
        Inputs { size, time: clock.time(), delta: clock.delta(), frame: clock.frame(), date: *date, mouse: *mouse }
    }

    pub fn values(&self, pipeline: &Pipeline) -> Vec<Value> {
        pipeline.controls.iter().map(|control| self.tuning.value(control).clone()).collect()
    }

    /// The frame that shows things as they stand.
    pub fn request(&self, size: UVec2, scale: f32) -> Option<Request> {
        let pipeline = self.pipeline.clone()?;
        let skipped =
            (0..pipeline.passes.len()).filter(|&index| self.skipped.contains(&pipeline.passes[index].name)).collect();
        Some(Request { values: self.values(&pipeline), pipeline, inputs: self.inputs(size), skipped, scale })
    }

    pub fn move_camera(&mut self, mut motion: Motion, view: &View) {
        let Some((pipeline, size)) = self.pipeline.clone().zip(view.picture_size()) else { return };
        let Some(rig) = pipeline.main_camera() else { return };
        let mut camera = rig.camera(&self.values(&pipeline));
        if let Motion::Zoom(factor, _) = &mut motion
            && camera.kind == CameraKind::Perspective
            && pipeline.scene.meshes.iter().all(|placed| placed.mesh().is_quick_to_pick())
            && let Some(ahead) = self.request(size, 1.0).and_then(|request| request.pick(size.as_vec2() / 2.0))
            && pipeline.scene.meshes[ahead.mesh].mesh().bounds.is_some()
        {
            *factor = camera.zoom_short_of(ahead.in_world, *factor);
        }
        camera.apply(motion, size);
        rig.values(&camera).for_each(|(control, value)| self.tuning.set(&pipeline.controls[control], &value));
    }

    /// A camera that frames the meshes would follow one that was moved and saved, and seem to undo the move.
    pub fn pin_framing(&mut self) {
        let Some(pipeline) = &self.pipeline else { return };
        if self
            .tuning
            .unsaved()
            .iter()
            .any(|edit| matches!(edit.slot.table, Table::Mesh(_)) && edit.slot.name != "instances")
        {
            let rigs = pipeline.scene.cameras.iter().filter(|rig| rig.kind() != CameraKind::Flat);
            let framing =
                rigs.flat_map(|rig| rig.controls[..2].iter().flatten()).map(|&control| &pipeline.controls[control]);
            framing.filter(|control| control.written.is_none()).for_each(|control| self.tuning.pin(control));
        }
    }

    pub fn reset_camera(&mut self) {
        let Some(pipeline) = &self.pipeline else { return };
        for &control in pipeline.main_camera().iter().flat_map(|rig| rig.controls.iter().flatten()) {
            self.tuning.set(&pipeline.controls[control], &pipeline.controls[control].base);
        }
    }
}
