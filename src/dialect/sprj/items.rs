//! What a SHADERed pass draws.

use glam::{EulerRot, Quat, Vec3};

use super::xml::{Element, snake};
use super::{Translator, resource_name, shapes, variables};
use crate::diagnostic::Diagnostic;
use crate::dialect::tables::{float_layout, key};
use crate::project::{AttributeSpec, BufferTable, Component, Key, MeshKind, MeshTable, Rate, Spanned, Topology};

/// The attributes of a buffer's rows, named after it.
fn fields(buffer: Element) -> Spanned<Vec<Spanned<AttributeSpec>>> {
    let location = buffer.location_of("format");
    let field = |(nth, kind): (usize, &str)| {
        let mut digits = kind.chars().filter_map(|c| c.to_digit(10)).map(|digit| digit as usize);
        let count = if kind.contains("mat") {
            digits.next().map_or(1, |side| side * side)
        } else {
            digits.fold(1, usize::saturating_mul)
        };
        location.with(AttributeSpec {
            name: format!("{}{nth}", buffer.text("name")),
            component: if kind.starts_with(['i', 'b']) { Component::I32 } else { Component::F32 },
            count: Some(count),
            ..AttributeSpec::default()
        })
    };
    let kinds = buffer.text("format").split(';').map(str::trim).filter(|kind| !kind.is_empty());
    location.with(kinds.enumerate().map(field).collect())
}

/// The attribute at each location, for a model or a built-in shape.
fn input_layout(pass: Element, shape: &str) -> Vec<String> {
    let listed = pass.child("inputlayout").all("item");
    let listed: Vec<_> = listed.map(|input| format!("a{}", input.text("value").replace("Texcoord", "Uv"))).collect();
    if shape == "ScreenQuadNDC" {
        vec!["aPosition".into(), "aUv".into()]
    } else if listed.is_empty() {
        vec!["aPosition".into(), "aNormal".into(), "aUv".into()]
    } else {
        listed
    }
}

fn set_transform(mesh: &mut MeshTable, item: Element) {
    let [yaw, pitch, roll] = item.numbers(["yaw", "pitch", "roll"], 0.0);
    let (z, y, x) = Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll).to_euler(EulerRot::ZYX);
    let unless = |usual: Vec3, value: Vec3| if value == usual { None } else { item.location().key(value) };
    mesh.position = unless(Vec3::ZERO, item.numbers(["x", "y", "z"], 0.0).into());
    mesh.rotation = unless(Vec3::ZERO, Vec3::new(x, y, z).map(f32::to_degrees));
    mesh.scale = unless(Vec3::ONE, item.numbers(["scaleX", "scaleY", "scaleZ"], 1.0).into());
}

impl<'a> Translator<'a, '_> {
    /// Adds an item's mesh, and returns its name. `None` for an item that cannot be drawn.
    pub(super) fn mesh(&mut self, item: Element, pass: Element) -> Result<Option<Spanned<String>>, Diagnostic> {
        let name = item.text("name");
        let shape = item.child("type").content();
        let location = item.location();
        let mut mesh = MeshTable { kind: location.key(MeshKind::Vertices), ..MeshTable::default() };
        let mut locations = input_layout(pass, shape);
        match item.text("type") {
            "model" => {
                mesh.kind = location.key(MeshKind::Model);
                mesh.file = Some(item.path("filepath"));
                mesh.fit = key(false);
                mesh.flip_v = key(true);
            }
            "vertexbuffer" if let Some(buffer) = self.buffer_named(item.text("buffer")) => {
                let layout = fields(buffer);
                locations = layout.get_ref().iter().map(|field| field.get_ref().name.clone()).collect();
                mesh.topology = self.topology(item)?;
                mesh.layout = Some(layout);
                mesh.from = Some(resource_name(item.spanned("buffer")));
            }
            "geometry"
                if let Some(bytes) = shapes::bytes(shape, item.numbers(["width", "height", "depth"], 1.0).into()) =>
            {
                let file = self.out.add_bytes(&format!("{}-{}.bin", shape.to_lowercase(), self.out.blobs.len()), bytes);
                mesh.topology = self.topology(item)?;
                mesh.layout = float_layout(&shapes::LAYOUT);
                mesh.file = location.key(file);
            }
            other => {
                self.out.warn(&location, format!("`{name}` is left out: shaderpad cannot draw this `{other}`"));
                return Ok(None);
            }
        }
        if item.flag("instanced", false) {
            self.set_instances(&mut mesh, &mut locations, item);
        }
        mesh.locations = Some(locations);
        set_transform(&mut mesh, item);
        for variable in pass.child("variables").all("variable") {
            let uniform = variable.text("name");
            let own = pass
                .child("itemvalues")
                .child_where("value", |value| value.text("for") == name && value.text("variable") == uniform);
            if own.exists() {
                mesh.uniforms.insert(own.spanned("variable"), variables::constant(variable.text("type"), own));
            } else if shape == "ScreenQuad" && variable.text("system") == "GeometryTransform" {
                mesh.uniforms.insert(variable.spanned("name"), "pixel_model".into());
            }
        }
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
        let free = names.find(|name| !self.out.project.mesh.contains_key(name.as_str())).unwrap_or_default();
        let free = item.location_of("name").with(free);
        self.out.project.mesh.insert(free.clone(), mesh);
        Ok(Some(free))
    }

    fn buffer_named(&self, name: &str) -> Option<Element<'a>> {
        let mut objects = self.root.child("objects").all("object");
        objects.find(|object| object.text("type") == "buffer" && object.text("name") == name)
    }

    fn topology(&self, item: Element) -> Result<Key<Topology>, Diagnostic> {
        let ours = snake(item.text("topology")).replace("_list", "s").replace("adjecent", "adjacency");
        if ours.is_empty() || ours == "triangles" {
            return Ok(None);
        }
        Ok(Some(item.location_of("topology").with(self.choice(item, "topology", &ours)?)))
    }

    fn set_instances(&mut self, mesh: &mut MeshTable, locations: &mut Vec<String>, item: Element) {
        mesh.instances = item.location_of("instancecount").key([item.number("instancecount", 0.0) as u32]);
        let Some(buffer) = self.buffer_named(item.text("instancebuffer")) else { return };
        if item.text("type") == "model" {
            let message = "a model's instances cannot read a buffer's rows; read it as a storage block";
            return self.out.warn(&item.location_of("instancebuffer"), message);
        }
        let layout = fields(buffer);
        locations.retain(|name| !name.starts_with("aBuffer"));
        for field in layout.get_ref().iter().map(Spanned::get_ref) {
            // A matrix takes one location for each column. A larger count is refused when the mesh is built.
            let columns = field.count.filter(|&count| count > 4).map_or(1, |count| count.isqrt().min(9));
            locations.extend(vec![field.name.clone(); columns]);
        }
        let from = Some(resource_name(item.spanned("instancebuffer")));
        mesh.buffer = key([BufferTable { layout, data: None, file: None, from, per: Rate::Instance }]);
    }
}
