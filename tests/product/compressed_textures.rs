//! KTX2 and DDS files.

use crate::folder::*;

const MIPMAP_COUNT: u32 = 0x2_0000;
const DEPTH: u32 = 0x80_0000;
const DXGI_RGBA8: u32 = 28;
const VULKAN_RGBA8: u32 = 37;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Flat,
    Cube,
    Array,
    Volume,
}

/// 8x8 pixels, with red on the right half and green on the lower half. `basisu -ktx2 -linear -mipmap -q 255` encoded it.
const ETC1S: &[u8] = include_bytes!("compressed_textures/etc1s.ktx2");
/// Face n has a red of 40 n, and green on its lower half. `basisu -ktx2 -uastc -linear -tex_type cubemap -mipmap` made it.
const UASTC_CUBE: &[u8] = include_bytes!("compressed_textures/uastc-cube.ktx2");

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// `format` is the seven words of the pixel format after its size.
fn legacy_dds([width, height, depth]: [u32; 3], levels: u32, format: [u32; 7], caps2: u32) -> Vec<u8> {
    let head = [u32::from_le_bytes(*b"DDS "), 124, 0x1007 | MIPMAP_COUNT | DEPTH, height, width, 0, depth, levels];
    words(&[&head[..], &[0; 11], &[32], &format, &[0x1000, caps2, 0, 0, 0]].concat())
}

fn four_cc(code: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
}

fn dds(size: [u32; 3], levels: u32, format: u32, kind: Kind, data: &[u8]) -> Vec<u8> {
    let (dimension, flags, layers) = match kind {
        Kind::Flat => (3, 0, 1),
        Kind::Cube => (3, 4, 1),
        Kind::Array => (3, 0, size[2]),
        Kind::Volume => (4, 0, 1),
    };
    [legacy_dds(size, levels, four_cc(b"DX10"), 0), words(&[format, dimension, flags, layers, 0]), data.into()].concat()
}

/// One frame with one raw block.
fn zstandard(data: &[u8]) -> Vec<u8> {
    let block = ((data.len() as u32) << 3 | 1).to_le_bytes();
    [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x50], &block[..3], data].concat()
}

fn ktx2(size: [u32; 3], format: u32, kind: Kind, levels: &[Vec<u8>], is_zstandard: bool, key: &str) -> Vec<u8> {
    let count = |wanted| if kind == wanted { size[2] } else { 0 };
    let counts = [count(Kind::Volume), count(Kind::Array), count(Kind::Cube).max(1), levels.len() as u32];
    let start = 80 + 24 * levels.len() as u32;
    // An empty format descriptor, and one key with its value.
    let mut body = [words(&[4, key.len() as u32]), key.into(), vec![0; 4]].concat();
    let sections = [start, 4, start + 4, body.len() as u32 - 4, 0, 0, 0, 0];
    let head = [&[format, 1, size[0], size[1]][..], &counts, &[2 * u32::from(is_zstandard)], &sections].concat();
    let mut file = [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &words(&head)].concat();
    for level in levels {
        let stored = if is_zstandard { zstandard(level) } else { level.clone() };
        file.extend(words(&[start + body.len() as u32, 0, stored.len() as u32, 0, level.len() as u32, 0]));
        body.extend(stored);
    }
    [file, body].concat()
}

/// What this expression of the sampler `t` and the pixel `p` gives, bottom row first.
fn sampled(file: &[u8], keys: &str, sampler: &str, [width, height]: [u32; 2], value: &str) -> Vec<[f32; 4]> {
    let code = shader4(&format!("uniform {sampler} t;\n#define p ivec2(gl_FragCoord.xy)"), value);
    let folder = Folder::with(&[("a.frag", &code)]);
    folder.write("t.bin", file);
    let project = format!(
        "[[pass]]\nfragment = 'a.frag'\ntarget = 'seen'\n[target.seen]\nformat = 'rgba32f'\nsize = [{width}, {height}]\n\
         [texture.t]\nfile = 't.bin'\n{keys}"
    );
    folder.values(&project, "seen", &[])
}

#[track_caller]
fn assert_close(actual: &[[f32; 4]], expected: &[[f32; 4]], tolerance: f32) {
    let mut pairs = actual.as_flattened().iter().zip(expected.as_flattened());
    assert!(
        actual.len() == expected.len() && pairs.all(|(a, b)| (a - b).abs() <= tolerance),
        "{actual:?}, not {expected:?}"
    );
}

/// A square that tells its level, its layer and its rows, which count from the top.
fn square(level: u32, layer: u32) -> Vec<u8> {
    let side = 4 >> level;
    (0..side * side).flat_map(|pixel| [level as u8, layer as u8, (pixel / side) as u8, 255]).collect()
}

#[test]
fn levels_faces_and_layers_are_where_the_file_puts_them() {
    let faces =
        "vec3[](vec3(1, .9, 0), vec3(-1, .9, 0), vec3(0, 1, -.9), vec3(0, -1, .9), vec3(0, .9, 1), vec3(0, .9, -1))";
    for (kind, layers, sampler, top_row) in [
        (Kind::Flat, 1, "sampler2D", "textureLod(t, vec2(0.5, 1.0), float(p.y))".to_owned()),
        (Kind::Array, 3, "sampler2DArray", "textureLod(t, vec3(0.5, 1.0, p.x), float(p.y))".to_owned()),
        (Kind::Volume, 4, "sampler3D", "texelFetch(t, min(ivec3(0, 3, p.x), (4 >> p.y) - 1), p.y)".to_owned()),
        (Kind::Cube, 6, "samplerCube", format!("textureLod(t, {faces}[p.x], float(p.y))")),
    ] {
        let layers_at = |level: u32| if kind == Kind::Volume { layers >> level } else { layers };
        let levels: Vec<Vec<u8>> =
            (0..3).map(|level| (0..layers_at(level)).flat_map(|layer| square(level, layer)).collect()).collect();
        let by_layer = (0..layers).flat_map(|layer| (0..3).flat_map(move |level| square(level, layer))).collect();
        let dds_data = if kind == Kind::Volume { levels.concat() } else { by_layer };
        let expected: Vec<_> = (0..3)
            .flat_map(|level| (0..layers).map(move |layer| [level, layer.min(layers_at(level) - 1), 0, 255]))
            .map(|texel| texel.map(|byte| byte as f32))
            .collect();
        // Linear filtering would mix neighbouring faces.
        let nearest = "[pass.samplers]\nt = { min_filter = 'nearest_mipmap_nearest', mag_filter = 'nearest' }";
        let keys = if kind == Kind::Cube { nearest } else { "" };
        for file in [
            dds([4, 4, layers], 3, DXGI_RGBA8, kind, &dds_data),
            ktx2([4, 4, layers], VULKAN_RGBA8, kind, &levels, false, ""),
            ktx2([4, 4, layers], VULKAN_RGBA8, kind, &levels, true, ""),
        ] {
            assert_close(&sampled(&file, keys, sampler, [layers, 3], &format!("255.0 * {top_row}")), &expected, 0.01);
        }
    }
}

#[test]
fn each_pixel_format_reads_as_a_gpu_reads_it() {
    let red_block = [0x00, 0xf8, 0, 0, 0, 0, 0, 0];
    let level_block = |level: u8| [level, 0, 0, 0, 0, 0, 0, 0];
    // Mode 6, with both endpoints (255, 1, 1, 255).
    let bc7 = (1u128 << 6 | 0x3fff << 7 | 0x3fff << 49 | 3 << 63).to_le_bytes();
    // Mode 11, whose endpoints have ten bits. Red's 495 becomes the half float 0x3c00.
    let bc6 = (3u128 | 495 << 5 | 495 << 35).to_le_bytes();
    for (dxgi, vulkan, data, expected) in [
        (61, 9, vec![51], [0.2, 0.0, 0.0, 1.0]),
        (87, 44, vec![51, 102, 153, 204], [0.6, 0.4, 0.2, 0.8]),
        (29, 43, vec![51, 102, 153, 204], [0.2, 0.4, 0.6, 0.8]),
        (85, 4, vec![0xe0, 0x07], [0.0, 1.0, 0.0, 1.0]),
        (24, 64, words(&[341 | 1023 << 20 | 1 << 30]), [1.0 / 3.0, 0.0, 1.0, 1.0 / 3.0]),
        (51, 17, vec![0x80, 0x7f], [-1.0, 1.0, 0.0, 1.0]),
        (35, 77, vec![0x33, 0x33, 0xff, 0xff], [0.2, 1.0, 0.0, 1.0]),
        (34, 83, vec![0x00, 0x45, 0x00, 0xb8], [5.0, -0.5, 0.0, 1.0]),
        (6, 106, words(&[1e3f32, -2.0, 0.25].map(f32::to_bits)), [1e3, -2.0, 0.25, 1.0]),
        (26, 122, words(&[15 << 6 | (17 << 6 | 32) << 11 | 14 << 27]), [1.0, 6.0, 0.5, 1.0]),
        (67, 123, words(&[256 | 128 << 9 | 18 << 27]), [4.0, 2.0, 0.0, 1.0]),
        (71, 133, red_block.into(), [1.0, 0.0, 0.0, 1.0]),
        (71, 133, vec![0, 0, 0, 0xf8, 0xff, 0xff, 0xff, 0xff], [0.0; 4]),
        (74, 135, [[0x33; 8], red_block].concat(), [1.0, 0.0, 0.0, 0.2]),
        (77, 137, [level_block(102), red_block].concat(), [1.0, 0.0, 0.0, 0.4]),
        (80, 139, level_block(51).into(), [0.2, 0.0, 0.0, 1.0]),
        (83, 141, [level_block(51), level_block(102)].concat(), [0.2, 0.4, 0.0, 1.0]),
        (84, 142, [level_block(0x81), level_block(0x7f)].concat(), [-1.0, 1.0, 0.0, 1.0]),
        (95, 143, bc6.into(), [1.0, 0.0, 0.0, 1.0]),
        (98, 145, bc7.into(), [1.0, 1.0 / 255.0, 1.0 / 255.0, 1.0]),
    ] {
        for file in [dds([1; 3], 1, dxgi, Kind::Flat, &data), ktx2([1; 3], vulkan, Kind::Flat, &[data], false, "")] {
            assert_close(&sampled(&file, "", "sampler2D", [1, 1], "texelFetch(t, p, 0)"), &[expected], 1e-5);
        }
    }
}

#[test]
fn old_dds_headers_and_part_blocks_are_read() {
    let fetched = |format, size: [u32; 2], data: &[u8]| {
        let file = [&legacy_dds([size[0], size[1], 0], 1, format, 0), data].concat();
        sampled(&file, "", "sampler2D", size, "texelFetch(t, p, 0)")
    };
    let bgr = [0x40, 0, 24, 0xff_0000, 0xff00, 0xff, 0];
    assert_close(&fetched(bgr, [1, 2], &[255, 0, 0, 0, 0, 255]), &[[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]], 0.0);
    let grey_and_alpha = [0x2_0001, 0, 16, 0xff, 0, 0, 0xff00];
    assert_close(&fetched(grey_and_alpha, [1, 1], &[51, 102]), &[[0.2, 0.2, 0.2, 0.4]], 1e-5);

    // Four blocks cover 5x6 pixels.
    let blocks: Vec<u8> = [0, 51, 102, 153].into_iter().flat_map(|level| [level, 0, 0, 0, 0, 0, 0, 0]).collect();
    let level = |x: u32, y: u32| [0.2 * (x / 4 + y / 4 * 2) as f32, 0.0, 0.0, 1.0];
    let expected: Vec<_> = (0..6).rev().flat_map(|y| (0..5).map(move |x| level(x, y))).collect();
    assert_close(&fetched(four_cc(b"ATI1"), [5, 6], &blocks), &expected, 1e-5);
}

#[test]
fn a_ktx2_says_which_way_is_up_and_how_its_channels_are_ordered() {
    let fetched = |key| {
        let file = ktx2([1, 2, 1], 9, Kind::Flat, &[vec![0, 255]], false, key);
        sampled(&file, "", "sampler2D", [1, 2], "texelFetch(t, p, 0)")
    };
    assert_eq!(fetched("KTXorientation\0ru\0"), [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]]);
    assert_eq!(fetched("KTXswizzle\x001r0r\0"), [[1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]]);
}

#[test]
fn basis_universal_is_transcoded() {
    let corners = sampled(ETC1S, "", "sampler2D", [2, 2], "texelFetch(t, 7 * p, 0)");
    assert_close(
        &corners,
        &[[0.0, 1.0, 0.0, 1.0], [1.0, 1.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]],
        0.03,
    );
    let mean = sampled(ETC1S, "", "sampler2D", [1, 1], "textureLod(t, vec2(0.1), 3.0)");
    assert_close(&mean, &[[0.5, 0.5, 0.0, 1.0]], 0.06);
    let behind =
        sampled(UASTC_CUBE, "", "samplerCube", [1, 2], "textureLod(t, vec3(0.0, float(p.y) - 0.5, -1.0), 0.0)");
    assert_close(&behind, &[[200.0 / 255.0, 1.0, 0.0, 1.0], [200.0 / 255.0, 0.0, 0.0, 1.0]], 0.01);
}

#[test]
fn damaged_and_oversized_files_are_refused_with_the_cause() {
    let folder = Folder::with(&[("a.frag", &flat(RED))]);
    let cube = dds([1, 1, 6], 1, DXGI_RGBA8, Kind::Cube, &[0; 24]);
    for (file, keys, cause) in [
        (dds([4, 4, 1], 1, DXGI_RGBA8, Kind::Flat, &[0; 63]), "", "cut short"),
        (dds([4, 4, 1], 40, DXGI_RGBA8, Kind::Flat, &[]), "", "40 mip levels"),
        (dds([u32::MAX, 1, 1], 1, DXGI_RGBA8, Kind::Flat, &[]), "", "pixels a side"),
        (dds([0, 0, 1], 1, DXGI_RGBA8, Kind::Flat, &[]), "", "pixels a side"),
        (dds([2048, 2048, 2048], 1, DXGI_RGBA8, Kind::Volume, &[]), "", "limit"),
        (dds([1, 1, u32::MAX], 1, DXGI_RGBA8, Kind::Array, &[]), "", "layers"),
        (dds([2, 1, 6], 1, DXGI_RGBA8, Kind::Cube, &[0; 48]), "", "square"),
        (dds([1; 3], 1, 42, Kind::Flat, &[0; 4]), "", "R32_UInt is not supported"),
        (legacy_dds([4, 4, 0], 1, four_cc(b"DXT1"), 0x600), "", "lacks some of its faces"),
        (cube.clone(), "kind = 'array'", "it is a cube map, and `kind` asks for an array"),
        (cube[..100].into(), "", "damaged"),
        (ktx2([4, 4, 1], 147, Kind::Flat, &[vec![0; 8]], false, ""), "", "ETC2_R8G8B8_UNORM_BLOCK is not supported"),
        (ktx2([4, 4, 1], VULKAN_RGBA8, Kind::Flat, &[vec![0; 60]], true, ""), "", "cut short"),
        (b"\xabKTX 11\xbb\r\n\x1a\n".into(), "", "version 1"),
        (ETC1S[..ETC1S.len() - 1].into(), "", "damaged"),
    ] {
        folder.write("t.bin", file);
        folder.assert_refused(
            &format!("[[pass]]\nfragment = 'a.frag'\n[texture.t]\nfile = 't.bin'\n{keys}"),
            "a.toml:4",
            cause,
        );
    }
}

#[test]
fn no_changed_byte_makes_a_reader_panic() {
    let blocks: Vec<u8> = (0..64u8).map(|byte| byte.wrapping_mul(73)).collect();
    let limits = shaderpad::asset::Limits { side: 256, layers: 16 };
    for file in [
        ETC1S.to_vec(),
        UASTC_CUBE.to_vec(),
        dds([8, 4, 1], 2, 95, Kind::Flat, &blocks),
        dds([4, 4, 2], 2, 98, Kind::Volume, &blocks),
        ktx2([4, 4, 1], VULKAN_RGBA8, Kind::Flat, std::slice::from_ref(&blocks), true, "KTXswizzle\0bgra\0"),
    ] {
        assert!(shaderpad::asset::decode_container(&file, limits).is_ok());
        for (place, change) in (0..file.len()).flat_map(|place| [1, 0x20, 0xff].map(|change| (place, change))) {
            let mut changed = file.clone();
            changed[place] ^= change;
            let _ = shaderpad::asset::decode_container(&changed, limits);
        }
    }
}

#[test]
fn shadertoy_code_reads_a_dds() {
    let code = "#iChannel0 \"file://t.dds\"\nvoid mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }";
    let folder = Folder::with(&[("a.glsl", code)]);
    folder.write("t.dds", dds([1; 3], 1, DXGI_RGBA8, Kind::Flat, &opaque(GREEN)));
    assert_eq!(folder.color(&["a.glsl"]), GREEN);
}

#[test]
fn a_cube_map_that_is_opened_alone_is_shown_as_a_panorama() {
    let folder = Folder::with(&[]);
    folder.write("a.ktx2", UASTC_CUBE);
    let picture = folder.render(&["a.ktx2", "--size", "128x64"]);
    // -Z is in the middle, and +X a quarter turn to its right.
    assert_near(picture.pixel(64, 40), [200, 0, 0]);
    assert_near(picture.pixel(96, 24), [0, 255, 0]);
}

/// SHADERed 1.5.6 puts a DDS image's last row first, also in a volume and in a cube map's face.
#[test]
fn shadered_reads_dds_images_volumes_and_faces_bottom_row_first() {
    let faces = ["right", "left", "top", "bottom", "back", "front"].map(|face| format!(r#"{face}="{face}.dds""#));
    let cube = format!(r#"name="sky" cube="true" {}"#, faces.join(" "));
    for (object, sampler, place, expected) in [
        (r#"path="left.dds""#, "sampler2D", "vec2(0.375, 0.125)", [0, 1, 3]),
        (r#"path="left.dds" vflip="true""#, "sampler2D", "vec2(0.375, 0.125)", [0, 1, 0]),
        (r#"path="volume.dds" is_3d="true""#, "sampler3D", "vec3(0.375, 0.125, 0.625)", [0, 2, 3]),
        (&cube, "samplerCube", "vec3(0, 0.75, -1)", [0, 5, 3]),
    ] {
        let project = format!(
            r#"<project version="2"><pipeline><pass name="a"><shader type="vs" path="a.vert"/><shader type="ps" path="a.frag"/>
            <items><item name="Quad" type="geometry"><type>ScreenQuadNDC</type></item></items></pass></pipeline>
            <objects><object type="texture" {object}><bind slot="0" name="a"/></object></objects></project>"#
        );
        let vertex = "#version 330\nlayout(location = 0) in vec2 p;\nvoid main() { gl_Position = vec4(p, 0, 1); }";
        let fragment = shader(&format!("uniform {sampler} t;"), &format!("texture(t, {place}).rgb"));
        let folder = Folder::with(&[("a.sprj", &project), ("a.vert", vertex), ("a.frag", &fragment)]);
        for (layer, face) in (0..).zip(["right", "left", "top", "bottom", "back", "front"]) {
            folder.write(&format!("{face}.dds"), dds([4, 4, 1], 1, DXGI_RGBA8, Kind::Flat, &square(0, layer)));
        }
        let slices: Vec<u8> = (0..4).flat_map(|layer| square(0, layer)).collect();
        folder.write("volume.dds", dds([4; 3], 1, DXGI_RGBA8, Kind::Volume, &slices));
        assert_eq!(folder.color(&["a.sprj"]), expected, "{object}");
    }
}
