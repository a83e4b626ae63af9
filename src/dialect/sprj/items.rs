//! What a SHADERed pass draws, and the render states between.

use glam::{EulerRot, Quat, Vec3};
use serde_json::{Value, json};

use super::xml::{Element, snake};
use super::{Builder, resource_name, shapes};
use crate::dialect::media::with;

/// Every pass starts with this.
pub fn first_state() -> Value {
    json!({ "cull": "back", "depth": true, "depth_func": "less", "blend": "none" })
}

/// Makes a state leave the target's alpha as it is.
pub fn keep_alpha(state: &mut Value) {
    let blend = Some(state["blend"].take()).filter(Value::is_object).unwrap_or(json!({ "src": "one", "dst": "zero" }));
    state["blend"] = with(blend, json!({ "src_alpha": "zero", "dst_alpha": "one", "op_alpha": "add" }));
}

/// Makes a state blend as if the target's alpha were 1.
pub fn take_target_as_opaque(state: &mut Value) {
    for factor in state["blend"].as_object_mut().into_iter().flat_map(|blend| blend.values_mut()) {
        match factor.as_str() {
            Some("dst_alpha") => *factor = "one".into(),
            Some("one_minus_dst_alpha") => *factor = "zero".into(),
            _ => {}
        }
    }
}

/// The attributes of a buffer's rows, named after it.
fn fields(buffer: Element) -> Vec<Value> {
    let field = |(nth, kind): (usize, &str)| {
        let digits: Vec<_> = kind.chars().filter_map(|c| c.to_digit(10)).collect();
        let count =
            if kind.contains("mat") { digits.first().map_or(1, |side| side * side) } else { digits.iter().product() };
        let component = if kind.starts_with(['i', 'b']) { "i32" } else { "f32" };
        json!({ "name": format!("{}{nth}", buffer.text("name")), "type": component, "count": count })
    };
    buffer.text("format").split(';').map(str::trim).filter(|kind| !kind.is_empty()).enumerate().map(field).collect()
}

impl Builder<'_, '_> {
    pub(super) fn state(&mut self, item: Element) -> Value {
        let or = |name, usual| Some(item.text(name)).filter(|text| !text.is_empty()).unwrap_or(usual);
        let mut factor = |name, usual| match or(name, usual) {
            constant if constant.contains("Blend Factor") => {
                self.out.warn(constant, "a constant blend factor is taken to be one");
                "one".into()
            }
            "Saturated Source Alpha" => "src_alpha_saturate".into(),
            other => {
                snake(other).replace("inverse", "one_minus").replace("source", "src").replace("destination", "dst")
            }
        };
        let blend = json!({
            "src": factor("colorsrcfactor", "Source Alpha"), "dst": factor("colordstfactor", "Inverse Source Alpha"), "op": snake(or("colorfunc", "Add")),
            "src_alpha": factor("alphasrcfactor", "Source Alpha"), "dst_alpha": factor("alphadstfactor", "Inverse Source Alpha"), "op_alpha": snake(or("alphafunc", "Add")),
        });
        // Its saturated actions wrap, and its plain ones saturate.
        let action = |name| match snake(or(name, "Keep")) {
            word if word.contains("crease") => format!(
                "{}crement{}",
                if word.contains("increase") { "in" } else { "de" },
                if word.contains("saturated") { "_wrap" } else { "" }
            ),
            word => word,
        };
        let stencil = |[func, pass, fail, depth_fail]: [&'static str; 4]| {
            item.flag("stenciltest", false).then(|| json!({
            "func": snake(or(func, "Equal")), "reference": 1, "read_mask": item.number("stencilref", 255.0) as u8,
            "write_mask": item.number("stencilmask", 0.0) as u8, "pass": action(pass), "fail": action(fail), "depth_fail": action(depth_fail),
        }))
        };
        // SHADERed stores a depth bias and alpha to coverage, but never turns them on.
        let culls_front = item.flag("cullfront", false) == item.flag("ccw", true);
        json!({
            "cull": if !item.flag("cull", true) { "none" } else if culls_front { "front" } else { "back" },
            "wireframe": item.flag("wireframe", false).then_some(true),
            "depth": item.flag("depthtest", true), "depth_func": snake(or("depthfunc", "Less")),
            "depth_write": item.flag("depthmask", true), "depth_clamp": item.flag("depthclamp", true),
            "blend": if item.flag("blend", false) { blend } else { json!("none") },
            "stencil": stencil(["stencilfrontfunc", "stencilfrontpass", "stencilfrontfail", "depthfrontfail"]),
            "stencil_back": stencil(["stencilbackfunc", "stencilbackpass", "stencilbackfail", "depthbackfail"]),
        })
    }

    /// Returns the mesh's name. `None` for an item that cannot be drawn.
    pub(super) fn mesh(&mut self, item: Element, pass: Element) -> Option<String> {
        let (name, shape) = (item.text("name"), item.child("type").content());
        let buffer = |key| {
            self.root
                .child("objects")
                .all("object")
                .find(|object| object.text("type") == "buffer" && object.text("name") == item.text(key))
        };
        let layout = pass
            .child("inputlayout")
            .all("item")
            .map(|input| format!("a{}", input.text("value").replace("Texcoord", "Uv")));
        let mut locations: Vec<Value> = layout.map(Value::from).collect();
        if locations.is_empty() || shape == "ScreenQuadNDC" {
            locations = ["aPosition", "aNormal", "aUv"]
                .into_iter()
                .filter(|name| shape != "ScreenQuadNDC" || *name != "aNormal")
                .map(Value::from)
                .collect();
        }
        let topology = snake(item.text("topology")).replace("_list", "s").replace("adjecent", "adjacency");
        let topology = Some(topology).filter(|topology| !topology.is_empty() && topology != "triangles");
        let mut mesh = match item.text("type") {
            "model" => {
                json!({ "kind": "model", "file": item.text("filepath").replace('\\', "/"), "fit": false, "flip_v": true })
            }
            "vertexbuffer" if let Some(buffer) = buffer("buffer") => {
                locations = fields(buffer).iter().map(|field| field["name"].clone()).collect();
                json!({ "kind": "vertices", "topology": topology, "layout": fields(buffer), "from": resource_name(buffer.text("name")) })
            }
            "geometry"
                if let Some(bytes) = shapes::bytes(shape, item.numbers(["width", "height", "depth"], 1.0).into()) =>
            {
                let file = self.out.add_bytes(&format!("{}-{}.bin", shape.to_lowercase(), self.out.blobs.len()), bytes);
                json!({ "kind": "vertices", "topology": topology, "layout": shapes::LAYOUT.map(|(name, count)| json!({ "name": name, "count": count })), "file": file })
            }
            other => {
                self.out.warn(name, format!("`{name}` is left out: shaderpad cannot draw this `{other}`"));
                return None;
            }
        };
        if item.flag("instanced", false) {
            mesh["instances"] = (item.number("instancecount", 0.0) as u32).into();
            match buffer("instancebuffer") {
                Some(_) if mesh["kind"] == "model" => {
                    self.out.warn(name, "a model's instances cannot read a buffer's rows; read it as a storage block")
                }
                Some(buffer) => {
                    locations.retain(|name| !name.as_str().is_some_and(|name| name.starts_with("aBuffer")));
                    let columns = |field: &Value| {
                        vec![
                            field["name"].clone();
                            field["count"].as_u64().filter(|&count| count > 4).map_or(1, |count| count.isqrt() as usize)
                        ]
                    };
                    locations.extend(fields(buffer).iter().flat_map(columns));
                    mesh["buffer"] = json!([{ "per": "instance", "layout": fields(buffer), "from": resource_name(buffer.text("name")) }]);
                }
                None => {}
            }
        }
        let [yaw, pitch, roll] = item.numbers(["yaw", "pitch", "roll"], 0.0);
        let (z, y, x) = Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll).to_euler(EulerRot::ZYX);
        let unless = |usual: Vec3, value: Vec3| (value != usual).then_some(value);
        let placed = json!({
            "position": unless(Vec3::ZERO, item.numbers(["x", "y", "z"], 0.0).into()),
            "rotation": unless(Vec3::ZERO, Vec3::new(x, y, z).map(f32::to_degrees)),
            "scale": unless(Vec3::ONE, item.numbers(["scaleX", "scaleY", "scaleZ"], 1.0).into()),
            "locations": locations,
        });
        let mut mesh = with(mesh, placed);
        for variable in pass.child("variables").all("variable") {
            let own = pass
                .child("itemvalues")
                .all("value")
                .find(|value| value.text("for") == name && value.text("variable") == variable.text("name"));
            if let Some(own) = own {
                mesh["uniforms"][variable.text("name")] = super::variables::constant(variable.text("type"), own);
            } else if shape == "ScreenQuad" && variable.text("system") == "GeometryTransform" {
                mesh["uniforms"][variable.text("name")] = "pixel_model".into();
            }
        }
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
        let name = names.find(|name| !self.out.has("mesh", name))?;
        self.out.set("mesh", &name, mesh);
        Some(name)
    }
}
