//! SHADERed's projects.

mod items;
mod objects;
mod shapes;
mod variables;
mod xml;

use glam::{EulerRot, Quat, Vec3};
use serde_json::{Value, json};

use super::media::with;
use super::{Input, Translation, hlsl, shadertoy};
use crate::diagnostic::{Diagnostic, Span};
use crate::files;
use crate::glsl::analysis::value_type;
use crate::glsl::{Stage, Version};
use crate::project::{Builtin, is_identifier};
use xml::Element;

use crate::project::MAX_PASSES;

const MAX_NODES: u32 = 200_000;

const STAGES: [(&str, &str); 5] =
    [("vs", "vertex"), ("tcs", "tess_control"), ("tes", "tess_eval"), ("gs", "geometry"), ("ps", "fragment")];

struct Builder<'a, 'b> {
    root: Element<'a>,
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    /// What was last drawn into at each attachment. A render texture is not cleared for the pass after it.
    last_targets: Vec<String>,
    screen_cleared: bool,
}

fn resource_name(name: &str) -> String {
    let name = name.replace('\\', "/").replace(char::is_control, " ");
    if Builtin::reserves(&name) { name + "_" } else { name }
}

pub fn translate(input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let (file, options) = (input.file, roxmltree::ParsingOptions { nodes_limit: MAX_NODES, ..Default::default() });
    let document = roxmltree::Document::parse_with_options(file.text.trim_start(), options).map_err(|error| {
        let before = file.text.len() - file.text.trim_start().len();
        let line: usize =
            file.text[before..].split_inclusive('\n').take(error.pos().row as usize - 1).map(str::len).sum();
        let at = before + line + error.pos().col as usize - 1;
        Span::new(file, at..at + 1).error(format!(
            "this is not a SHADERed project: {}",
            error.to_string().split(" at ").next().unwrap_or_default()
        ))
    })?;
    let root = Element(Some(document.root())).child("project");
    if root.text("version") != "2" {
        let cause = if root.0.is_none() {
            "this is not a SHADERed project"
        } else {
            "only version 2 of SHADERed's format is read; open and save this in SHADERed"
        };
        return Err(out.place("<project").error(cause));
    }
    let folders = root
        .child("settings")
        .all("entry")
        .filter(|entry| entry.text("type") == "ipaths")
        .flat_map(|entry| entry.all("path"));
    out.project["include"] = folders.map(|path| path.content().replace('\\', "/")).chain([".".into()]).collect();
    if let Some(plugin) = root.child("plugins").all("entry").next() {
        out.warn("<plugins", format!("what needs the plugin `{}` is left out", plugin.text("name")));
    }
    if root.child("pipeline").all("pass").next().is_none() {
        out.warn("<project", "this project has no pass");
    }
    let mut builder = Builder { root, input, out, last_targets: Vec::new(), screen_cleared: false };
    builder.camera();
    root.child("objects").all("object").for_each(|object| builder.object(object));
    for pass in root.child("pipeline").all("pass").filter(|pass| pass.flag("active", true)).take(MAX_PASSES + 1) {
        builder.pass(pass)?;
    }
    if !builder.screen_cleared {
        let clear = builder.setting("clearcolor").numbers(["r", "g", "b", "a"], 0.0);
        out.add_pass(json!({ "name": "screen", "draw": [], "clear": clear }));
    }
    Ok(())
}

impl<'a> Builder<'a, '_> {
    fn setting(&self, kind: &str) -> Element<'a> {
        self.root.child("settings").all("entry").find(|entry| entry.text("type") == kind).unwrap_or(Element(None))
    }

    fn camera(&mut self) {
        let camera = self.setting("camera");
        let [yaw, pitch, roll] = camera.numbers(["yaw", "pitch", "roll"], 0.0).map(f32::to_radians);
        let turn = Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
        if roll.sin().abs() > 1e-3 {
            self.out.warn("<roll>", "the camera is kept level");
        }
        let (eye, look_at) = if camera.flag("fp", false) {
            let eye = Vec3::from(camera.numbers(["positionX", "positionY", "positionZ"], 0.0));
            (eye, eye + turn * Vec3::NEG_Z)
        } else {
            (turn * Vec3::NEG_Z * camera.number("distance", 7.0).clamp(2.0, 50.0), Vec3::ZERO)
        };
        self.out.set("camera", "main", json!({ "eye": eye, "look_at": look_at, "fov": 45, "near": 0.1, "far": 1000 }));
    }

    /// Names a stage in `described`, and returns its code if that can be read.
    fn stage(&mut self, shader: Element, key: &str, described: &mut Value) -> Option<Stage> {
        let (path, entry) = (shader.text("path").replace('\\', "/"), shader.text("entry"));
        described[key] = path.clone().into();
        if hlsl::is_hlsl(path.as_ref()) && !matches!(entry, "" | "main") {
            described["entry"][key] = entry.into();
        }
        let source = self.input.reader.find(&[self.out.beside(&path)]).ok()?;
        let own = self.out.project["include"]
            .as_array()?
            .iter()
            .filter_map(Value::as_str)
            .map(|folder| self.out.beside(folder));
        let folders: Vec<_> = own.chain(self.input.folders.iter().cloned()).collect();
        Input { folders: &folders, reader: self.input.reader, stages: self.input.stages, ..*self.input }
            .stage(&source, Version::DEFAULT)
            .ok()
    }

    fn pass(&mut self, pass: Element<'a>) -> Result<(), Diagnostic> {
        let (name, kind) = (pass.text("name"), pass.text("type"));
        // SHADERed does not even clear the targets of such a pass.
        if matches!(kind, "" | "shader") && pass.child("items").all("item").next().is_none() {
            return Ok(());
        }
        let mut described = json!({ "name": name });
        let stages: Vec<_> = match kind {
            "compute" => self.stage(pass.child("shader"), "compute", &mut described).into_iter().collect(),
            "audio" => self.stage(pass.child("shader"), "fragment", &mut described).into_iter().collect(),
            "" | "shader" => STAGES
                .iter()
                .filter_map(|(short, key)| {
                    let shader = pass.all("shader").find(|shader| shader.text("type") == *short)?;
                    shader
                        .flag("used", matches!(*short, "vs" | "ps"))
                        .then(|| self.stage(shader, key, &mut described))?
                })
                .collect(),
            _ => {
                self.out.warn(name, format!("the pass `{name}` is left out, as it needs a plugin"));
                return Ok(());
            }
        };
        let mut uniforms = json!({});
        for variable in pass.child("variables").all("variable") {
            // It keeps the variables of uniforms that are long gone.
            if stages
                .iter()
                .any(|stage| stage.mentions(variable.text("name").split(['.', '[']).next().unwrap_or_default()))
            {
                let setting = variables::setting(variable, self.root, self.out);
                let declared =
                    stages.iter().flat_map(|stage| stage.globals()).find(|global| global.name == variable.text("name"));
                let taken = declared.and_then(|global| value_type(global.type_name()));
                // The driver refuses a value of another type, so the uniform keeps its own.
                match setting.as_array().zip(taken).filter(|(given, taken)| given.len() != taken.components()) {
                    Some((_, taken)) => self.out.warn(
                        variable.text("name"),
                        format!(
                            "`{}` is a {taken} in the shader, so its saved value is not used",
                            variable.text("name")
                        ),
                    ),
                    None => uniforms[variable.text("name")] = setting,
                }
            }
        }
        self.bindings(pass, &stages, &mut uniforms);
        for (name, value) in [("SHADERED_DESKTOP", ""), ("SHADERED_VERSION", "1005006")] {
            described["defines"][name] = stages
                .iter()
                .any(|stage| stage.sources.iter().any(|source| source.text.contains(name)))
                .then_some(value)
                .into();
        }
        for define in pass
            .child("macros")
            .all("define")
            .filter(|define| define.flag("active", true) && is_identifier(define.text("name")))
        {
            described["defines"][define.text("name")] = define.content().into();
        }
        described["samplers"] = self.samplers(&uniforms);
        described["uniforms"] = uniforms;
        match kind {
            "compute" => self.out.add_pass(with(
                described,
                json!({ "groups": pass.child("groupsize").numbers(["x", "y", "z"], 1.0).map(|count| count as u32) }),
            )),
            "audio" => self.audio(described),
            _ => self.drawing(pass, described),
        }
        Ok(())
    }

    fn audio(&mut self, mut described: Value) {
        let path = described["fragment"].as_str().unwrap_or_default().to_owned();
        if hlsl::is_hlsl(files::typed_path(&path).as_path()) && !path.contains(['"', '\n']) {
            let code = format!("#include \"{path}\"\n{}", include_str!("../../../shaders/dialects/sound.hlsl"));
            described["fragment"] = self.out.add_code("sound.hlsl", &code).into();
            described["entry"] = Value::Null;
        }
        shadertoy::add_sound(self.out, described);
    }

    /// The colour that all of a pass's targets are cleared to. Where they differ, each gets a pass that clears it.
    fn clear(&mut self, pass: Element, textures: &[Element]) -> Option<[f32; 4]> {
        let color = |holder: Element| {
            let [r, g, b, a] = holder.numbers(["r", "g", "b", "a"], 0.0);
            [r, g, b, if objects::lacks_alpha(holder) { 1.0 } else { a }]
        };
        let names: Vec<_> = textures.iter().copied().map(objects::name).collect();
        let is_cleared = |texture: Element, name| texture.flag("clear", true) && !self.last_targets.contains(name);
        let colors: Vec<_> = textures
            .iter()
            .zip(&names)
            .map(|(&texture, name)| is_cleared(texture, name).then(|| color(texture)))
            .collect();
        // SHADERed forgets only the attachments that this pass replaces. The window is the first.
        let replaced = names.len().max(1).min(self.last_targets.len());
        self.last_targets.splice(..replaced, if names.is_empty() { vec![String::new()] } else { names.clone() });
        let Some(&first) = colors.first() else {
            return (!std::mem::replace(&mut self.screen_cleared, true)).then(|| color(self.setting("clearcolor")));
        };
        if colors.iter().all(|&color| color == first) {
            return first;
        }
        for (target, color) in names.iter().zip(colors).filter(|(_, color)| color.is_some()) {
            let name = format!("{}-clear", pass.text("name"));
            self.out.add_pass(json!({ "name": name, "draw": [], "target": target, "clear": color }));
        }
        None
    }

    /// A render state begins another pass of ours.
    fn drawing(&mut self, pass: Element<'a>, mut described: Value) {
        let objects =
            || self.root.child("objects").all("object").filter(|object| object.text("type") == "rendertexture");
        let named: Vec<_> = pass
            .all("rendertexture")
            .map(|target| objects().find(|object| object.text("name") == target.text("name")))
            .collect();
        let textures: Vec<_> = named.iter().flatten().copied().collect();
        if !textures.is_empty() && textures.len() < named.len() {
            self.out
                .warn(pass.text("name"), "this pass draws into its render textures, and not into the window as well");
        }
        let targets: Vec<_> = textures.iter().copied().map(objects::name).collect();
        let mut clear = self.clear(pass, &textures);
        let patch = described.get("tess_eval").map(|_| pass.number("patchverts", 1.0) as u32);
        described = with(
            described,
            json!({ "target": (!targets.is_empty()).then_some(&targets), "camera": "main", "patch": patch }),
        );
        let mut groups = vec![(items::first_state(), Vec::new())];
        for item in pass.child("items").all("item") {
            if item.text("type") == "renderstate" {
                groups.push((self.state(item), Vec::new()));
            } else if let Some((_, meshes)) = groups.last_mut() {
                meshes.extend(self.mesh(item, pass));
            }
        }
        let draws = groups.iter().any(|(_, meshes)| !meshes.is_empty());
        let is_cleared_to_opaque = |texture: &Element| objects::lacks_alpha(*texture) && texture.flag("clear", true);
        let is_opaque = !textures.is_empty() && textures.iter().all(is_cleared_to_opaque);
        let is_opaque_window = textures.is_empty() && !self.setting("usealpha").flag("val", false);
        for (mut state, meshes) in groups.into_iter().filter(|(_, meshes)| !meshes.is_empty() || !draws) {
            if is_opaque {
                items::keep_alpha(&mut state);
            } else if is_opaque_window {
                items::take_target_as_opaque(&mut state);
            }
            self.out.add_pass(with(with(described.clone(), json!({ "draw": meshes, "clear": clear.take() })), state));
        }
    }
}
