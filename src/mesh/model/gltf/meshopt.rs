//! Buffer views that are compressed with meshoptimizer.

use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::document::integer;

/// As much as a whole file may hold.
const MAX_BYTES: usize = 2 << 30;

/// Of a buffer or a buffer view.
pub fn extension(object: &Value) -> Option<&Value> {
    let names = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
    names.into_iter().map(|name| &object["extensions"][name]).find(|own| own.is_object())
}

/// `spend` is asked for the decoded bytes first.
pub fn decode(
    compressed: &[u8],
    extension: &Value,
    spend: impl FnOnce(usize) -> Result<(), String>,
) -> Result<Vec<u8>, String> {
    let [count, stride] = ["count", "byteStride"].map(|key| integer(&extension[key]).unwrap_or(0));
    let mode = extension["mode"].as_str().unwrap_or_default();
    let filter = extension["filter"].as_str().unwrap_or("NONE");
    let is_valid = match (mode, filter) {
        ("ATTRIBUTES", "NONE" | "EXPONENTIAL") => (4..=256).contains(&stride) && stride.is_multiple_of(4),
        ("ATTRIBUTES", "OCTAHEDRAL" | "COLOR") => matches!(stride, 4 | 8),
        ("ATTRIBUTES", "QUATERNION") => stride == 8,
        ("TRIANGLES", "NONE") => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        ("INDICES", "NONE") => matches!(stride, 2 | 4),
        _ => false,
    };
    if !is_valid {
        return Err("its meshopt mode, filter, stride and count do not fit together".into());
    }
    let length = count.saturating_mul(stride);
    if length > MAX_BYTES {
        return Err(format!("its meshopt data would take more than the limit of {} MiB", MAX_BYTES >> 20));
    }
    spend(length)?;

    // Words, so that it can be seen as any smaller type.
    let mut words = vec![0u32; length.div_ceil(4)];
    let is_decoded = match (mode, stride) {
        ("ATTRIBUTES", _) => {
            vertexcodec::decode_vertex_buffer(bytemuck::cast_slice_mut(&mut words), count, stride, compressed).is_ok()
        }
        (_, 4) => indices(mode, &mut words, compressed),
        _ => indices(mode, &mut bytemuck::cast_slice_mut::<u32, u16>(&mut words)[..count], compressed),
    };
    if !is_decoded {
        return Err("its meshopt data is damaged".into());
    }
    match (filter, stride) {
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", _) => vertexfilter::decode_filter_oct16(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", _) => vertexfilter::decode_filter_color16(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", _) => vertexfilter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
        _ => {}
    }
    Ok(bytemuck::cast_slice::<u32, u8>(&words)[..length].to_vec())
}

/// Says whether it worked.
fn indices<T: indexcodec::IndexWrite>(mode: &str, decoded: &mut [T], compressed: &[u8]) -> bool {
    if mode == "TRIANGLES" {
        indexcodec::decode_index_buffer(decoded, compressed).is_ok()
    } else {
        indexcodec::decode_index_sequence(decoded, compressed).is_ok()
    }
}
