//! Images in every format, and the ways of sampling them.

use image::{DynamicImage, ImageEncoder, RgbImage};

use crate::folder::*;
use crate::harness::{Color, vec3};
use crate::running::Running;

fn project(size: &str, keys: &str) -> String {
    format!("size = {size}\n[[pass]]\nfragment = 'a.frag'\n[texture.t]\n{keys}")
}

fn sampling(color: &str) -> Folder {
    Folder::with(&[("a.frag", &shader("uniform sampler2D t; in vec2 vUv;", color))])
}

/// Powers of two, which even HDR's shared exponent holds exactly.
fn texel(x: u32, y: u32) -> Color {
    [16 << x, 32 << y, 64]
}

#[test]
fn every_format_is_upright_at_any_width() {
    let folder = sampling("texture(t, vUv).rgb");
    let image = DynamicImage::from(RgbImage::from_fn(3, 2, |x, y| texel(x, y).into()));
    for (name, image) in [
        ("t.png", image.clone()),
        ("t.tga", image.clone()),
        ("t.bmp", image.clone()),
        ("t.webp", image.clone()),
        ("16.png", image.to_rgb16().into()),
        ("t.exr", image.to_rgb32f().into()),
        ("t.hdr", image.to_rgb32f().into()),
    ] {
        image.save(folder.path(name)).unwrap();
        folder.draw(&project("[3, 2]", &format!("file = '{}'", name.to_uppercase())), &[]).assert_from_top(texel);
    }
    folder.draw(&project("[3, 2]", "file = 't.png'\nflip = true"), &[]).assert_is(texel);

    image::GrayImage::from_fn(3, 2, |x, y| [texel(x + y, 0)[0]].into()).save(folder.path("grey.png")).unwrap();
    folder.draw(&project("[3, 2]", "file = 'grey.png'"), &[]).assert_from_top(|x, y| [texel(x + y, 0)[0]; 3]);
    let mut palette = png::Encoder::new(std::fs::File::create(folder.path("palette.jpg")).unwrap(), 3, 1);
    palette.set_color(png::ColorType::Indexed);
    palette.set_palette([RED, BLUE].concat());
    palette.write_header().unwrap().write_image_data(&[1, 0, 1]).unwrap();
    folder.draw(&project("[3, 1]", "file = 'palette.jpg'"), &[]).assert_is(|x, _| if x == 1 { RED } else { BLUE });
}

#[test]
fn a_jpeg_is_turned_as_its_exif_says() {
    let folder = sampling("step(0.5, texture(t, vUv).rgb)");
    let mut encoder =
        image::codecs::jpeg::JpegEncoder::new_with_quality(std::fs::File::create(folder.path("t.jpg")).unwrap(), 100);
    // One tag: orientation 6, a quarter turn clockwise.
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    RgbImage::from_fn(32, 16, |x, y| [if x < 16 && y < 8 { 255 } else { 0 }; 3].into())
        .write_with_encoder(encoder)
        .unwrap();
    folder
        .draw(&project("[2, 2]", "file = 't.jpg'"), &[])
        .assert_from_top(|x, y| [if (x, y) == (1, 0) { 255 } else { 0 }; 3]);
}

#[test]
fn deep_and_bright_values_and_srgb_survive() {
    let folder = sampling("vec3(fract(texture(t, vUv).r * 100.0), texture(t, vUv).g / 10.0, texture(t, vUv).b)");
    image::ImageBuffer::from_pixel(1, 1, image::Rgb([131u16, 0, 32768])).save(folder.path("16.png")).unwrap();
    image::Rgb32FImage::from_pixel(1, 1, [0.0, 8.0, 0.0].into()).save(folder.path("t.exr")).unwrap();
    folder.paint("8.png", (1, 1), |_, _| [0, 0, 128, 255]);
    for (keys, expected) in [
        ("file = '16.png'", [51, 0, 128]),
        ("file = 't.exr'", [0, 204, 0]),
        ("file = '8.png'\nsrgb = true", [0, 0, 55]),
        ("file = '16.png'\nsrgb = true", [4, 0, 55]),
    ] {
        assert_near(folder.draw(&project("[1, 1]", keys), &[]).pixel(0, 0), expected);
    }
}

#[test]
fn filters_and_wraps_sample_as_gl_defines_them() {
    let folder = Folder::with(&[]);
    folder.paint("t.png", (2, 1), |x, _| [200 * x as u8, 0, 0, 255]);
    for (keys, read, expected) in [
        ("", "texture(t, vec2(0.375))", 50),
        ("filter = 'nearest'", "texture(t, vec2(0.375))", 0),
        ("filter = 'mipmap'", "textureLod(t, vec2(0.25), 1.0)", 100),
        ("", "texture(t, vec2(2.25))", 200),
        ("wrap = 'repeat'", "texture(t, vec2(1.25))", 0),
        ("wrap = 'mirror'", "texture(t, vec2(1.25)) - texture(t, vec2(1.75))", 200),
    ] {
        folder.write("a.frag", shader("uniform sampler2D t;", &format!("({read}).rgb")));
        assert_near(
            folder.draw(&project("[1, 1]", &format!("file = 't.png'\n{keys}")), &[]).pixel(0, 0),
            [expected, 0, 0],
        );
    }
}

#[test]
fn a_bad_image_or_name_is_an_error_at_its_place() {
    let folder = sampling("texture(t, vUv).rgb");
    folder.paint("wide.png", (40_000, 1), |_, _| [0; 4]);
    folder.paint("whole.png", (64, 64), |x, y| [(x * y) as u8; 4]);
    folder.write("cut.png", &std::fs::read(folder.path("whole.png")).unwrap()[..200]);
    image::open(folder.path("whole.png")).unwrap().to_rgb8().save(folder.path("whole.jpg")).unwrap();
    let jpeg = std::fs::read(folder.path("whole.jpg")).unwrap();
    folder.write("cut.jpg", &jpeg[..jpeg.len() * 2 / 3]);
    for (file, cause) in [
        ("cut.jpg", "cut short"),
        ("gone.png", "no such file"),
        ("cut.png", "damaged"),
        ("a.frag", "not a PNG"),
        ("wide.png", "it is 40000x1"),
    ] {
        folder.assert_refused(&project("[1, 1]", &format!("file = '{file}'")), "a.toml:5:8", cause);
    }
    let renamed = project("[1, 1]", "file = 'whole.png'").replace("texture.t", "texture.photo");
    folder.assert_refused(&renamed, "a.frag:2:19", "no texture for `t`; name one in `uniforms`, as in `t = \"photo\"`");
    assert_eq!(folder.draw(&format!("uniforms.t = 'photo'\n{renamed}"), &["--size", "64x64"]).pixel(3, 58), [15; 3]);
}

#[test]
fn images_and_models_reload_and_a_bad_one_leaves_the_scene() {
    let quad =
        |extra: &str| format!("v -1 -1 0 {extra}\nv 1 -1 0 {extra}\nv 1 1 0 {extra}\nv -1 1 0 {extra}\nf 1 2 3 4\n");
    let project = "camera.main = { kind = '2d', zoom = 400 }\ntexture.t.file = 't.png'\nmesh.m = { kind = 'model', file = 'm.obj' }\n[[pass]]\ndraw = ['m']\nfragment = 'a.frag'";
    let code = |extra| {
        shader(
            "uniform sampler2D t; in vec4 vColor;",
            &format!("texture(t, vec2(0)).rgb * vColor.rgb + {}", vec3(extra)),
        )
    };
    let folder = Folder::with(&[("a.toml", project), ("a.frag", &code([0; 3])), ("m.obj", &quad(""))]);
    folder.paint("t.png", (1, 1), |_, _| opaque(RED));
    let running = Running::open(folder, &["a.toml"]);
    running.shows(RED);
    running.folder.paint("t.png", (1, 1), |_, _| opaque(GREEN));
    running.shows(GREEN);
    running.folder.write("m.obj", quad("0 1 0"));
    running.shows([0, GREEN[1], 0]);
    running.folder.write("m.obj", "v 0 0 0\nf 1 2 3\n");
    running.prints("cannot read `m.obj`");
    running.folder.write("t.png", "broken");
    running.prints("cannot read `t.png`");
    assert_eq!(running.settled(), [0, GREEN[1], 0]);
    running.folder.write("m.obj", quad(""));
    running.folder.paint("t.png", (1, 1), |_, _| opaque(BLUE));
    running.shows(BLUE);
    running.folder.write("a.frag", code([9, 0, 0]));
    running.shows([BLUE[0] + 9, BLUE[1], BLUE[2]]);
}
