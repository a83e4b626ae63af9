//! Prefiltered cube maps, and the target formats that lighting uses.

use std::f64::consts::PI;

use crate::folder::*;

/// A panorama whose red is 4 above the horizon, whose green is 1 + y, and whose blue is 3.
fn environment(folder: &Folder) {
    let pixel = |_, row: u32| {
        let height = (PI * (f64::from(row) + 0.5) / 128.0).cos() as f32;
        [if height > 0.0 { 4.0 } else { 0.0 }, 1.0 + height, 3.0].into()
    };
    image::Rgb32FImage::from_fn(256, 128, pixel).save(folder.path("sky.exr")).unwrap();
}

/// For each of six levels, what the map gives in a direction at this height.
fn lit(folder: &Folder, keys: &str, height: f64) -> Vec<[f32; 4]> {
    let across = (1.0 - height * height).sqrt();
    let value =
        format!("textureLod(t, vec3({:?}, {height:?}, {:?}), floor(gl_FragCoord.x))", 0.6 * across, 0.8 * across);
    folder.write("a.frag", shader4("uniform samplerCube t;", &value));
    let project = format!(
        "[[pass]]\nfragment = 'a.frag'\ntarget = 'seen'\n[target.seen]\nformat = 'rgba32f'\nsize = [6, 1]\n[texture.t]\n{keys}"
    );
    folder.values(&project, "seen", &[])
}

#[track_caller]
fn assert_about(actual: f32, expected: f64) {
    assert!((f64::from(actual) - expected).abs() < 0.025 * expected.max(1.0), "{actual}, not {expected}");
}

#[test]
fn a_diffuse_map_holds_irradiance_over_pi() {
    let folder = Folder::with(&[]);
    environment(&folder);
    for height in [-0.6, 0.0, 0.9] {
        let [red, green, blue, _] = lit(&folder, "file = 'sky.exr'\nprefilter = 'diffuse'", height)[0];
        assert_about(red, 4.0 * (1.0 + height) / 2.0);
        assert_about(green, 1.0 + 2.0 / 3.0 * height);
        assert_about(blue, 3.0);
    }
}

#[test]
fn each_level_of_a_specular_map_is_the_ggx_lobe_of_its_roughness() {
    // The mean cosine of the light, weighted by itself and by the distribution at half its angle.
    let mean_cosine = |roughness: f64| {
        let alpha2 = roughness.max(0.05).powi(4);
        let (mut sum, mut weights) = (0.0, 0.0);
        for angle in (0..100_000).map(|step| (f64::from(step) + 0.5) / 100_000.0 * PI / 2.0) {
            let weight = angle.cos() * angle.sin() / ((angle / 2.0).cos().powi(2) * (alpha2 - 1.0) + 1.0).powi(2);
            sum += weight * angle.cos();
            weights += weight;
        }
        sum / weights
    };
    let folder = Folder::with(&[]);
    environment(&folder);
    for (level, [_, green, blue, _]) in (0..).zip(lit(&folder, "file = 'sky.exr'\nprefilter = 'specular'", 0.8)) {
        assert_about(green, 1.0 + 0.8 * mean_cosine(f64::from(level) / 5.0));
        assert_about(blue, 3.0);
    }
}

#[test]
fn an_8_bit_panorama_is_decoded_from_srgb_before_it_is_blurred() {
    let folder = Folder::with(&[]);
    folder.paint("sky.png", (64, 32), |_, _| [188, 188, 188, 255]);
    assert_about(lit(&folder, "file = 'sky.png'\nprefilter = 'diffuse'", 0.0)[0][0], 0.503);
    let project = "[[pass]]\nfragment = 'a.frag'\n[texture.t]\nfile = 'sky.png'\nkind = 'array'\nprefilter = 'diffuse'";
    folder.assert_refused(project, "a.toml:6", "`prefilter` makes a cube map");
}

#[test]
fn an_srgb_target_is_written_blended_and_read_as_linear() {
    let folder = Folder::with(&[
        ("a.frag", &shader4("", "vec4(1.0, 0.004, 0.0, 0.5)")),
        ("b.frag", &shader("uniform sampler2D t;", "texelFetch(t, ivec2(0), 0).rgb * vec3(1.0, 100.0, 1.0)")),
    ]);
    let project = "size = [2, 2]\n[target.t]\nformat = 'srgb8'\n\
        [[pass]]\nfragment = 'a.frag'\ntarget = 't'\nblend = 'alpha'\nclear = [0, 0, 0.5, 1]\n[[pass]]\nfragment = 'b.frag'";
    // Eight linear bits could not hold a green of 0.002. In sRGB it is 6.6 of 255.
    let [red, green, blue] = folder.draw(project, &[]).pixel(0, 0);
    assert_near([red, 0, blue], [128, 0, 64]);
    assert!((45..=56).contains(&green), "{green}");
    assert_near(folder.draw(project, &["--target", "t"]).pixel(0, 0), [188, 7, 137]);
}

#[test]
fn a_packed_float_target_keeps_light_above_one_and_no_sign() {
    let folder = Folder::with(&[("a.frag", &shader4("", "vec4(96.0, -1.0, 1.0 + 1.0 / 256.0, 0.5)"))]);
    for name in ["r11g11b10f", "R11F_G11F_B10F"] {
        let project =
            format!("[target.t]\nformat = '{name}'\nsize = [1, 1]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'");
        assert_eq!(folder.values(&project, "t", &[]), [[96.0, 0.0, 1.0, 1.0]]);
    }
}
