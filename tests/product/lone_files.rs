//! Images and models that are opened with no shader.

use crate::folder::*;

#[test]
fn an_image_is_shown_whole_and_upright() {
    let folder = Folder::with(&[]);
    folder.paint("my photo.PNG", (4, 2), |_, y| opaque(if y == 0 { RED } else { BLUE }));
    let picture = folder.render(&["my photo.PNG", "--size", "4x4"]);
    picture.assert_from_top(|_, y| [[0; 3], RED, BLUE, [0; 3]][y as usize]);
}

#[test]
fn a_floating_point_image_is_encoded_for_the_screen_and_a_sidecar_keeps_its_exposure() {
    let folder = Folder::with(&[]);
    image::Rgb32FImage::from_pixel(4, 4, [0.5, 0.125, 9.0].into()).save(folder.path("a.exr")).unwrap();
    assert_near(folder.color(&["a.exr"]), [188, 99, 255]);
    folder.write("a.exr.toml", "import = 'a.exr'\n[uniforms]\nuExposure = -2");
    assert_near(folder.color(&["a.exr"]), [99, 49, 255]);
}

#[test]
fn a_model_is_drawn_as_a_project_of_one_mesh_draws_it() {
    let folder = Folder::with(&[("a.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n")]);
    let alone = folder.render(&["a.obj", "--size", "32x32"]);
    let project = "[mesh.m]\nkind = 'model'\nfile = 'a.obj'\n[[pass]]\ndraw = ['m']";
    assert_eq!(alone.pixels(), folder.draw(project, &["--size", "32x32"]).pixels());
    assert_ne!(alone.pixel(16, 14), alone.pixel(0, 31));
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    let folder = Folder::with(&[("b.png", "no image")]);
    assert!(folder.first_error(&["a.glb"]).contains("a.glb"));
    let error = folder.first_error(&["b.png"]);
    assert!(error.contains("b.png") && error.contains("damaged"), "{error}");
}
