//! What feeds each uniform, and the controls and cameras that feeds refer to.

use serde_json::{Value as Json, json};

use super::writer::Writer;
use crate::diagnostic::Diagnostic;
use crate::glsl::{Scalar, Type};
use crate::project::{Builtin, MAIN_CAMERA, Table, Track};
use crate::render::{Control, Draw, Expression, Feed, Operation, Provider};

const TRANSFORMS: &str = "transforms";

/// The module of the player that gives a source its value.
fn module_of(source: Builtin) -> &'static str {
    use Builtin::*;
    match source {
        Resolution | Time | Delta | Frame | FrameInterval | Aspect => "frame",
        Date | CalendarDate => "date",
        Mouse | MouseUv | Drag => "pointer",
        CenteredMouseUv | Press | MouseButtons | MouseDelta => "pointer_details",
        Wasd => "keyboard",
        Model
        | View
        | Projection
        | Mvp
        | Eye
        | ViewProjection
        | InverseModel
        | InverseView
        | InverseProjection
        | InverseViewProjection
        | NormalMatrix
        | ShadowMatrix
        | EyeDirection
        | EyeDistance
        | PixelProjection
        | PixelViewProjection
        | PixelModel
        | ModelView
        | ModelNormalMatrix => TRANSFORMS,
    }
}

pub fn is_transform(source: Builtin) -> bool {
    module_of(source) == TRANSFORMS
}

/// Exactly `count` numbers. JSON has no infinity, so 1e39 is written, which overflows to it as a 32-bit float.
pub fn numbers(value: &[f64], count: usize) -> Vec<f64> {
    (0..count).map(|index| value.get(index).map_or(0.0, |number| number.clamp(-1e39, 1e39))).collect()
}

type VariableFeed<'f, 'a, V> = dyn FnMut(&mut Writer<'a>, &V, Type) -> Result<Json, Diagnostic> + 'f;

impl<'a> Writer<'a> {
    pub fn feed(&mut self, draw: &Draw, feed: &Feed, kind: Type) -> Result<Json, Diagnostic> {
        let constant = |value: &[f64]| json!(["constant", numbers(value, kind.components())]);
        Ok(match feed {
            Feed::Control(control) => json!(["control", control]),
            Feed::Constant(value) => constant(value),
            Feed::Iteration => json!(["iteration"]),
            Feed::Layer => json!(["layer"]),
            Feed::Source(source, camera) => {
                self.modules.insert(module_of(*source));
                if is_transform(*source) {
                    let (columns, rows) = (kind.columns, kind.rows);
                    json!(["transform", { "name": source.name(), "camera": camera, "columns": columns, "rows": rows }])
                } else {
                    json!([source.name()])
                }
            }
            Feed::Track(track) => json!(["track", self.track(track)]),
            Feed::Size(Provider::Texture(texture)) => json!(["constant", texture.texture.spec.size]),
            Feed::Size(Provider::Graph(target)) => json!(["size", target]),
            Feed::Playback(texture, fact) => self.playback(texture, *fact)?,
            Feed::Material(factor, _) => {
                let first = draw.gpu.mesh.parts[0].material.as_ref();
                json!(["constant", first.map_or(glam::Vec4::ONE, |material| material.factor(*factor))])
            }
            Feed::Expression(expression) => {
                self.expression(expression, &mut |writer, feed, kind| writer.feed(draw, feed, kind))?
            }
        })
    }

    fn track(&mut self, track: &Track) -> Json {
        self.modules.insert("keyframes");
        let keys = track.keyframes.rows();
        let (first, last) = (&keys[0][1..], &keys[keys.len() - 1][1..]);
        json!({ "period": track.period(), "first": first, "last": last, "pieces": track.pieces(), "end": track.end() })
    }

    pub fn expression<V>(
        &mut self,
        expression: &Expression<V>,
        variable: &mut VariableFeed<'_, 'a, V>,
    ) -> Result<Json, Diagnostic> {
        self.modules.insert("expressions");
        let mut steps = Vec::new();
        for step in &expression.steps {
            let (operation, argument) = match &step.operation {
                Operation::Number(number) => ("feed", json!(["constant", numbers(&[*number], 1)])),
                Operation::Variable(own) => ("feed", variable(self, own, step.kind)?),
                Operation::Gather(components) => ("gather", json!(components)),
                Operation::Function(function) => ("call", json!(format!("{}/{}", function.name, function.arity))),
                Operation::Product => ("product", json!(expression.steps[step.operands[1]].kind.rows)),
                Operation::Inverse => ("inverse", json!(step.kind.rows)),
            };
            let count = step.kind.components();
            steps.push(
                json!({ "operation": operation, "argument": argument, "operands": step.operands, "count": count }),
            );
        }
        Ok(json!(["expression", steps]))
    }

    pub fn controls(&mut self) -> Vec<Json> {
        let mut controls = Vec::new();
        for (index, (control, value)) in self.pipeline.controls.iter().zip(self.built.values).enumerate() {
            self.modules.insert("tuning");
            let mut written = described(control, value);
            if let Some(track) = self.built.tracks.get(&index) {
                written["track"] = self.track(track);
            } else if !matches!(control.slot.table, Table::Mesh(_) | Table::Camera(_)) {
                written["isListed"] = json!(true);
                self.modules.insert(widget_module(control));
            }
            controls.push(written);
        }
        controls
    }

    pub fn cameras(&mut self) -> Vec<Json> {
        let (pipeline, mut cameras) = (self.pipeline, Vec::new());
        let is_steered = pipeline.main_camera().is_some();
        if is_steered {
            self.modules.insert("orbit");
        }
        for own in &pipeline.scene.cameras {
            let mut camera = json!(own.camera(self.built.values_at(0.0)));
            for (key, control) in ["eye", "look_at", "zoom"].into_iter().zip(own.controls) {
                camera[key] = match control {
                    Some(control) => json!(["control", control]),
                    None if key == "zoom" => json!(["constant", [camera[key]]]),
                    None => json!(["constant", camera[key]]),
                };
            }
            for (key, control) in ["fov", "near", "far"].into_iter().zip(own.lens) {
                camera[key] = json!(control.map(|control| ("control", control)));
            }
            // A shadow map's matrices must be those that it was drawn with.
            let target = own.first_pass.map(|pass| &pipeline.passes[pass]).and_then(|pass| pass.sized_by);
            camera["size"] = match target {
                Some(crate::graph::SCREEN) => json!(["picture"]),
                Some(target) => json!(["size", target]),
                None => json!(["resolution"]),
            };
            camera["isSteered"] = json!(is_steered && own.name == MAIN_CAMERA);
            cameras.push(camera);
        }
        cameras
    }
}

/// The module of the player that has its widget.
fn widget_module(control: &Control) -> &'static str {
    let appearance = &control.appearance;
    if control.momentary || control.kind.is_matrix() || appearance.log || !appearance.options.is_empty() {
        "rare_controls"
    } else if control.color {
        "color_control"
    } else {
        "controls"
    }
}

fn described(control: &Control, value: &[f64]) -> Json {
    let scalar = match control.kind.scalar {
        Scalar::Bool => "bool",
        Scalar::Int => "int",
        Scalar::Uint => "uint",
        Scalar::Float => "float",
    };
    json!({
        "name": control.slot.to_string(),
        "value": numbers(value, control.kind.components()),
        "scalar": scalar,
        "columns": control.kind.columns,
        "range": control.range,
        "isColor": control.color,
        "appearance": control.appearance,
        "isMomentary": control.momentary,
    })
}
