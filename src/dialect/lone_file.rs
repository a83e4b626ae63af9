//! An image, a video or a model that is opened with no shader.

use std::path::Path;

use super::tables::key;
use super::translation::own_shader;
use super::{Input, Translation, media};
use crate::asset;
use crate::project::{Dimension, Filter, MeshKind, MeshTable, PassTable, Spanned, TextureTable};

/// By its extension, as it must not be read as text.
pub fn detect(path: &Path) -> bool {
    media::is_model(path) || asset::is_named_as_image_or_video(path)
}

pub fn translate(input: &mut Input, out: &mut Translation) {
    let name = input.name();
    if media::is_model(&input.file.path) {
        let mesh = MeshTable {
            kind: key(MeshKind::Model),
            file: key(name),
            node_transforms: key(true),
            ..MeshTable::default()
        };
        out.project.mesh.insert("model".into(), mesh);
        let draw = key([Spanned::from("model")]);
        return out.add_pass(PassTable { name: Some("model".into()), draw, ..PassTable::default() });
    }
    let (dimension, is_hdr) = asset::describe(&input.file.path, &mut input.reader.blobs);
    let mut pass = PassTable::new("image", own_shader!(out, "image.frag")).with_uniform("uImage", "image");
    match dimension {
        Dimension::Cube => pass = pass.with_define("CUBE", 1),
        Dimension::Volume => pass = pass.with_define("VOLUME", 1),
        Dimension::Array => pass = pass.with_define("ARRAY", 1),
        Dimension::Flat | Dimension::Line => {}
    }
    if is_hdr {
        pass = pass.with_define("HDR", 1);
    }
    out.set_texture("image", TextureTable { filter: Some(Filter::Mipmap), ..TextureTable::of_file(name.into()) });
    out.add_pass(pass);
}
