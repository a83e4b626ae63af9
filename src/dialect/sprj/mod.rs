//! SHADERed's projects.

mod items;
mod objects;
mod shapes;
mod states;
mod variables;
mod xml;

use glam::{EulerRot, Quat, Vec3};

use super::tables::key;
use super::{Input, Translation, hlsl, offset_of, shadertoy};
use crate::diagnostic::{Diagnostic, Span};
use crate::files;
use crate::glsl::analysis::value_type;
use crate::glsl::{Stage, StageKind, Version};
use crate::project::{
    Builtin, CameraTable, MAX_PASSES, Names, PassTable, Spanned, UniformValue, UniformsTable, is_identifier,
};
use xml::Element;

const MAX_NODES: u32 = 200_000;

const STAGES: [(&str, StageKind); 5] = [
    ("vs", StageKind::Vertex),
    ("tcs", StageKind::TessControl),
    ("tes", StageKind::TessEval),
    ("gs", StageKind::Geometry),
    ("ps", StageKind::Fragment),
];

struct Translator<'a, 'b> {
    root: Element<'a>,
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    /// What was last drawn into at each attachment. A render texture is not cleared for the pass after it.
    last_targets: Vec<String>,
    screen_cleared: bool,
}

fn resource_name(written: Spanned<String>) -> Spanned<String> {
    written.map(|name| {
        let name = name.replace('\\', "/").replace(char::is_control, " ");
        if Builtin::reserves(&name) { name + "_" } else { name }
    })
}

pub fn translate(input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let file = input.file;
    let text = file.text.trim_start();
    let options = roxmltree::ParsingOptions { nodes_limit: MAX_NODES, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options).map_err(|error| {
        if matches!(error, roxmltree::Error::NodesLimitReached) {
            let message = format!("the project has more XML nodes than the limit of {MAX_NODES}");
            return Diagnostic::error(message).in_file(&file.path);
        }
        let position = error.pos();
        let at = file.text.len() - text.len() + offset_of(text, position.row as usize - 1, position.col as usize - 1);
        Span::new(file, at..at + 1).error(format!(
            "this is not a SHADERed project: {}",
            error.to_string().split(" at ").next().unwrap_or_default()
        ))
    })?;
    let root = Element::root(&document, file).child("project");
    if root.text("version") != "2" {
        let cause = if root.exists() {
            "only version 2 of SHADERed's format is read; open and save this in SHADERed"
        } else {
            "this is not a SHADERed project"
        };
        return Err(out.error(&root.location(), cause));
    }
    let folders = root
        .child("settings")
        .all("entry")
        .filter(|entry| entry.text("type") == "ipaths")
        .flat_map(|entry| entry.all("path"));
    out.project.include = folders.map(|path| path.location().with(path.content().replace('\\', "/"))).collect();
    out.project.include.push(".".into());
    if let Some(plugin) = root.child("plugins").all("entry").next() {
        out.warn(&plugin.location(), format!("what needs the plugin `{}` is left out", plugin.text("name")));
    }
    if root.child("pipeline").all("pass").next().is_none() {
        out.warn(&root.location(), "this project has no pass");
    }
    let mut translator = Translator { root, input, out, last_targets: Vec::new(), screen_cleared: false };
    translator.camera();
    root.child("objects").all("object").for_each(|object| translator.object(object));
    for pass in root.child("pipeline").all("pass").filter(|pass| pass.flag("active", true)).take(MAX_PASSES + 1) {
        translator.pass(pass)?;
    }
    if !translator.screen_cleared {
        let clear = translator.setting("clearcolor").numbers(["r", "g", "b", "a"], 0.0);
        out.add_pass(PassTable::clearing("screen", clear));
    }
    Ok(())
}

impl<'a> Translator<'a, '_> {
    fn setting(&self, kind: &str) -> Element<'a> {
        self.root.child("settings").child_where("entry", |entry| entry.text("type") == kind)
    }

    fn camera(&mut self) {
        let camera = self.setting("camera");
        let [yaw, pitch, roll] = camera.numbers(["yaw", "pitch", "roll"], 0.0).map(f32::to_radians);
        let turn = Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
        if roll.sin().abs() > 1e-3 {
            self.out.warn(&camera.location_of("roll"), "the camera is kept level");
        }
        let (eye, look_at) = if camera.flag("fp", false) {
            let eye = Vec3::from(camera.numbers(["positionX", "positionY", "positionZ"], 0.0));
            (eye, eye + turn * Vec3::NEG_Z)
        } else {
            (turn * Vec3::NEG_Z * camera.number("distance", 7.0).clamp(2.0, 50.0), Vec3::ZERO)
        };
        let main = CameraTable {
            eye: camera.location().key(eye),
            look_at: camera.location().key(look_at),
            fov: key(45f32),
            near: key(0.1f32),
            far: key(1000f32),
            ..CameraTable::default()
        };
        self.out.project.camera.insert("main".into(), main);
    }

    /// Names a stage in `table`, and returns its code if that can be read.
    fn stage(&mut self, shader: Element, kind: StageKind, table: &mut PassTable) -> Option<Stage> {
        let path = shader.path("path");
        let entry = shader.spanned("entry");
        if hlsl::is_hlsl(path.as_str().as_ref()) && !matches!(entry.as_str(), "" | "main") {
            table.entry.insert(entry.location().with(kind.name().into()), entry);
        }
        let source = self.input.reader.find(&[self.out.beside(path.as_str())]);
        *table.stage_mut(kind) = Some(path);
        let source = source.ok()?;
        let own = self.out.project.include.iter().map(|folder| self.out.beside(folder.as_str()));
        let folders: Vec<_> = own.chain(self.input.folders.iter().cloned()).collect();
        Input { folders: &folders, reader: self.input.reader, stages: self.input.stages, ..*self.input }
            .stage(&source, Version::DEFAULT)
            .ok()
    }

    fn pass(&mut self, pass: Element<'a>) -> Result<(), Diagnostic> {
        let name = pass.spanned("name");
        let kind = pass.text("type");
        // SHADERed skips a pass with no items, and does not even clear its targets.
        if matches!(kind, "" | "shader") && pass.child("items").all("item").next().is_none() {
            return Ok(());
        }
        let mut table = PassTable { name: Some(name.clone()), ..PassTable::default() };
        let mut stages = Vec::new();
        match kind {
            "compute" => stages.extend(self.stage(pass.child("shader"), StageKind::Compute, &mut table)),
            "audio" => stages.extend(self.stage(pass.child("shader"), StageKind::Fragment, &mut table)),
            "" | "shader" => {
                for (short, stage) in STAGES {
                    let shader = pass.child_where("shader", |shader| shader.text("type") == short);
                    if shader.exists() && shader.flag("used", matches!(short, "vs" | "ps")) {
                        stages.extend(self.stage(shader, stage, &mut table));
                    }
                }
            }
            _ => {
                self.out.warn(&name.location(), format!("the pass `{name}` is left out, as it needs a plugin"));
                return Ok(());
            }
        }
        table.uniforms = self.variables(pass, &stages);
        self.bindings(pass, &stages, &mut table.uniforms);
        table.samplers = self.samplers(&table.uniforms);
        for (name, value) in [("SHADERED_DESKTOP", ""), ("SHADERED_VERSION", "1005006")] {
            if stages.iter().flat_map(|stage| &stage.sources).any(|source| source.text.contains(name)) {
                table.defines.insert(name.into(), value.into());
            }
        }
        for define in pass.child("macros").all("define") {
            if define.flag("active", true) && is_identifier(define.text("name")) {
                table.defines.insert(define.spanned("name"), define.content().into());
            }
        }
        match kind {
            "compute" => {
                let size = pass.child("groupsize");
                let counts = size.numbers(["x", "y", "z"], 1.0).map(|count| count as u32);
                table.groups = size.location().key(counts.to_vec());
                self.out.add_pass(table);
            }
            "audio" => self.audio(table),
            _ => self.drawing(pass, table)?,
        }
        Ok(())
    }

    fn variables(&mut self, pass: Element<'a>, stages: &[Stage]) -> UniformsTable {
        let mut uniforms = UniformsTable::new();
        for variable in pass.child("variables").all("variable") {
            let name = variable.text("name");
            // SHADERed keeps the variables of uniforms that are long gone.
            if !stages.iter().any(|stage| stage.mentions(name.split(['.', '[']).next().unwrap_or_default())) {
                continue;
            }
            let value = variables::setting(variable, self.root, self.out);
            let declared = stages.iter().flat_map(|stage| stage.globals()).find(|global| global.name == name);
            // The driver refuses a vector or a matrix of another size, so the uniform keeps its own value.
            if let UniformValue::Numbers(given) = &value
                && let Some(taken) = declared.and_then(|global| value_type(global.type_name()))
                && given.0.len() != 1
                && given.0.len() != taken.components()
            {
                let message = format!("`{name}` is a {taken} in the shader, so its saved value is not used");
                self.out.warn(&variable.location_of("name"), message);
                continue;
            }
            uniforms.insert(variable.spanned("name"), value);
        }
        uniforms
    }

    fn audio(&mut self, mut table: PassTable) {
        let path = table.fragment.as_ref().map_or("", Spanned::as_str);
        if hlsl::is_hlsl(files::typed_path(path).as_path()) && !path.contains(['"', '\n']) {
            let code = format!("#include \"{path}\"\n{}", include_str!("../shaders/sound.hlsl"));
            table.fragment = key(self.out.add_code("sound.hlsl", &code));
            table.entry.clear();
        }
        shadertoy::add_sound(self.out, table);
    }

    /// The colour that all of a pass's targets are cleared to. Where they differ, each gets a pass that clears it.
    fn clear(&mut self, pass: Element, textures: &[Element]) -> Option<[f32; 4]> {
        let color = |holder: Element| {
            let [r, g, b, a] = holder.numbers(["r", "g", "b", "a"], 0.0);
            [r, g, b, if objects::lacks_alpha(holder) { 1.0 } else { a }]
        };
        let names: Vec<_> = textures.iter().map(|&texture| objects::name(texture).into_inner()).collect();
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
        for (target, color) in names.iter().zip(colors) {
            if let Some(color) = color {
                let name = pass.spanned("name").map(|name| name + "-clear");
                self.out.add_pass(PassTable::clearing(name, color).with_target(target.as_str()));
            }
        }
        None
    }

    /// Adds a pass that draws items. Each render state among them begins another pass of ours.
    fn drawing(&mut self, pass: Element<'a>, mut table: PassTable) -> Result<(), Diagnostic> {
        let objects =
            || self.root.child("objects").all("object").filter(|object| object.text("type") == "rendertexture");
        let named: Vec<_> = pass
            .all("rendertexture")
            .map(|target| objects().find(|object| object.text("name") == target.text("name")))
            .collect();
        let textures: Vec<_> = named.iter().flatten().copied().collect();
        if !textures.is_empty() && textures.len() < named.len() {
            let message = "this pass draws into its render textures, and not into the window as well";
            self.out.warn(&pass.location_of("name"), message);
        }
        let mut clear = self.clear(pass, &textures);
        if !textures.is_empty() {
            let names = textures.iter().map(|&texture| objects::name(texture).into_inner()).collect();
            table.target = pass.child("rendertexture").location().key(Names(names));
        }
        if table.tess_eval.is_some() {
            table.patch = pass.location_of("patchverts").key(pass.number("patchverts", 1.0) as u32);
        }
        table.camera = key("main");
        // An error in a state counts only if something is drawn in that state.
        let mut groups = vec![(Ok(states::first_state(&table)), Vec::new())];
        for item in pass.child("items").all("item") {
            if item.text("type") == "renderstate" {
                groups.push((self.state(item, &table), Vec::new()));
            } else if let Some((_, meshes)) = groups.last_mut() {
                meshes.extend(self.mesh(item, pass)?);
            }
        }
        let draws = groups.iter().any(|(_, meshes)| !meshes.is_empty());
        let is_cleared_to_opaque = |texture: &Element| objects::lacks_alpha(*texture) && texture.flag("clear", true);
        let is_opaque = !textures.is_empty() && textures.iter().all(is_cleared_to_opaque);
        let is_opaque_window = textures.is_empty() && !self.setting("usealpha").flag("val", false);
        for (table, meshes) in groups.into_iter().filter(|(_, meshes)| !meshes.is_empty() || !draws) {
            let mut table = table?;
            if is_opaque {
                states::keep_alpha(&mut table);
            } else if is_opaque_window {
                states::take_target_as_opaque(&mut table);
            }
            table.draw = key(meshes);
            table.clear = clear.take().and_then(key);
            self.out.add_pass(table);
        }
        Ok(())
    }
}
