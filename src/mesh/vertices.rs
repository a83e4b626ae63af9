//! Builds a mesh from the user's own layout and data, checking that they agree.

use glam::Vec4;

use super::{
    Attribute, Bounds, Buffer, COLOR, Indices, Layout, Materials, Mesh, MeshClass, Moment, POSITION, Part, STANDARD,
};
use crate::diagnostic::Diagnostic;
use crate::project::{self, BufferSpec, Component, Data, Origin, Rate, Spanned, Topology, Vertices};

/// What every driver offers.
const MAX_ATTRIBUTES: usize = 16;

pub fn build(vertices: &Vertices, description: &project::Mesh, mut materials: Materials) -> Result<Mesh, Diagnostic> {
    let origin = materials.origin;
    let (mut buffers, mut earlier) = (Vec::<Buffer>::new(), Vec::new());
    for spec in &vertices.buffers {
        let layout = layout(spec, vertices, &mut earlier, origin)?;
        let buffer = match &spec.data {
            Data::Buffer(name) => {
                let length = materials.buffers[name.get_ref()];
                if !length.is_multiple_of(layout.stride) {
                    let cause = format!("its {length} bytes do not divide into rows of {} bytes", layout.stride);
                    return Err(origin.error(
                        name,
                        format!(
                            "`{name}` does not fit the layout: {cause}; list the block's padding as attributes too"
                        ),
                    ));
                }
                Buffer { rows: length / layout.stride, layout, from: Some(name.get_ref().clone()), bytes: None }
            }
            Data::File(name) => {
                let bytes = read(name, layout.stride, "rows", &mut materials)?;
                Buffer::new(layout, bytes)
            }
            Data::Rows(rows) => {
                let mut bytes = Vec::new();
                rows.get_ref().iter().try_for_each(|row| {
                    layout.write(&row.get_ref().0, &mut bytes).map_err(|message| origin.error(row, message))
                })?;
                Buffer::new(layout, bytes)
            }
        };
        if let Some(other) = buffers.iter().find(|other| other.layout.rate == spec.rate && other.rows != buffer.rows) {
            return Err(origin.error(
                &spec.data.place(),
                format!(
                    "this has {} rows, and the buffer with `{}` has {}",
                    buffer.rows, other.layout.attributes[0].name, other.rows
                ),
            ));
        }
        buffers.push(buffer);
    }
    let mut mesh = Mesh::new(MeshClass::Flat, buffers, Indices::None, Vec::new());
    let count = mesh.row_count(Rate::Vertex).unwrap_or(0);
    let unknown = |name: &str| {
        mesh.attributes().find(|(buffer, attribute)| attribute.name == name && mesh.buffers[*buffer].from.is_some())
    };
    let solid = unknown(POSITION).is_some_and(|(_, positions)| positions.count >= 3);
    if let Some(color) = description.color {
        if unknown(COLOR).is_some() {
            return Err(origin.error(&description.shape, "`color` cannot tint an `aColor` that comes from a buffer"));
        }
        tint(&mut mesh, color, count);
    }
    if solid {
        mesh.kind = MeshClass::Solid { closed: false, translucent: false };
        mesh.bounds = Some(Bounds::UNIT);
    }

    let indices =
        vertices.indices.as_ref().map(|data| indices(data, vertices.index_type, count, &mut materials)).transpose()?;
    let elements = indices.as_ref().map_or(count, Vec::len);
    let (corners, shape) = match vertices.topology {
        Topology::Triangles => (3, "triangles"),
        Topology::Lines => (2, "lines"),
        _ => (1, ""),
    };
    if !elements.is_multiple_of(corners) && description.indirect.is_none() {
        let (data, noun) =
            vertices.indices.as_ref().map_or((&vertices.buffers[0].data, "rows"), |data| (data, "indices"));
        return Err(origin.error(
            &data.place(),
            format!("{elements} {noun} do not make whole {shape}; is another `topology` meant?"),
        ));
    }
    mesh.indices = indices.map_or(Indices::None, Indices::List);
    mesh.parts.push(Part { range: 0..elements as u32, topology: vertices.topology, ..Part::default() });
    if let Some(positions) = mesh.column(POSITION, Moment::default()).filter(|column| column.attribute.count >= 3) {
        let bounds = Bounds::around((0..count as u32).map(|vertex| positions.get(vertex)));
        mesh.kind = MeshClass::Solid { closed: false, translucent: false };
        mesh.bounds = bounds;
    }
    Ok(mesh)
}

/// Gives the mesh an `aColor` of `color`, times the one that it has.
fn tint(mesh: &mut Mesh, color: Vec4, vertices: usize) {
    let mut tinted = Attribute::new(COLOR, Component::F32, 4);
    let (mut rate, mut colors) = (Rate::Vertex, vec![color; vertices]);
    for Buffer { layout, bytes, .. } in &mut mesh.buffers {
        let Some(own) = layout.attributes.iter_mut().find(|attribute| attribute.name == COLOR) else { continue };
        let times_color = |row| {
            let mut channels = own.read(row);
            color * Vec4::from([0.0, 0.0, 0.0, 1.0].map(|absent| channels.next().unwrap_or(absent) as f32))
        };
        rate = layout.rate;
        colors = bytes.iter().flat_map(|bytes| bytes.chunks(layout.stride)).map(times_color).collect();
        own.name = format!("{COLOR} as written");
        tinted.location = own.location.take();
    }
    mesh.buffers.push(Buffer::new(Layout::new(rate, [tinted]), bytemuck::cast_slice(&colors).to_vec()));
}

/// `earlier` gathers the attributes of all the mesh's buffers.
fn layout(
    spec: &BufferSpec,
    all: &Vertices,
    earlier: &mut Vec<Attribute>,
    origin: &Origin,
) -> Result<Layout, Diagnostic> {
    let first = earlier.len();
    for written in spec.layout.get_ref() {
        let project::AttributeSpec { name, component, count, normalized, location } = written.get_ref();
        let mut attribute =
            Attribute { normalized: *normalized, ..Attribute::new(name, *component, count.unwrap_or(1)) };
        // A location that is given comes first, then a standard name's, then the attribute's place in the order.
        let others = || {
            all.buffers
                .iter()
                .flat_map(|buffer| buffer.layout.get_ref())
                .map(Spanned::get_ref)
                .filter(|other| other.name != *name)
        };
        let taken = |place: u32| others().any(|other| other.location == Some(place));
        let standard = |place: u32| {
            others().any(|other| other.location.is_none() && STANDARD.get(place as usize) == Some(&other.name.as_str()))
        };
        let in_order = Some(earlier.len() as u32).filter(|&place| !standard(place));
        attribute.location = location.or(attribute.location.or(in_order).filter(|&place| !taken(place)));
        let fault = match () {
            () if !matches!(attribute.count, 1..=4 | 9 | 16) => "`count` is 1 to 4, or 9 or 16 for a matrix".into(),
            () if *normalized && component.range().is_none() => "only integers can be normalized".into(),
            () if earlier.iter().any(|other| other.name == *name) => format!("another attribute is named `{name}`"),
            () if location.is_some_and(taken) => "another attribute has this location".into(),
            () if earlier.len() == MAX_ATTRIBUTES => format!("a mesh may have at most {MAX_ATTRIBUTES} attributes"),
            () => {
                earlier.push(attribute);
                continue;
            }
        };
        return Err(origin.error(written, fault));
    }
    if earlier.len() == first {
        return Err(origin.error(&spec.layout, "a layout needs at least one attribute"));
    }
    Ok(Layout::new(spec.rate, earlier[first..].iter().cloned()))
}

fn read(name: &Spanned<String>, stride: usize, noun: &str, materials: &mut Materials) -> Result<Vec<u8>, Diagnostic> {
    let origin = materials.origin;
    let bytes = materials.blobs.read(&origin.path(name)?).map_err(|error| origin.unreadable(name, error))?;
    if !bytes.len().is_multiple_of(stride) {
        return Err(
            origin.unreadable(name, format!("its {} bytes do not divide into {noun} of {stride} bytes", bytes.len()))
        );
    }
    Ok(bytes)
}

fn indices(
    data: &Data,
    component: Component,
    vertices: usize,
    materials: &mut Materials,
) -> Result<Vec<u32>, Diagnostic> {
    let origin = materials.origin;
    let checked = |index: f64, place: &Spanned<()>| match index as u32 {
        whole if f64::from(whole) == index && (whole as usize) < vertices => Ok(whole),
        _ => Err(origin
            .error(place, format!("the index {index} is out of range: there are {vertices} vertices, counted from 0"))),
    };
    match data {
        Data::Rows(rows) => rows
            .get_ref()
            .iter()
            .flat_map(|row| row.get_ref().0.iter().map(|&index| checked(index, &Spanned::new(row.location(), ()))))
            .collect(),
        Data::File(name) | Data::Buffer(name) => read(name, component.bytes(), "indices", materials)?
            .chunks(component.bytes())
            .map(|bytes| checked(component.read(bytes), &data.place()))
            .collect(),
    }
}
