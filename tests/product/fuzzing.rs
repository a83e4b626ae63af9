//! Our own files of every kind, damaged at random, must never panic. `SHADERPAD_FUZZ=CASES` runs more, from a new seed.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use shaderpad::gl::Headless;
use shaderpad::glsl::instrument::{Focus, Goal, Probe, Recorder, instrument};
use shaderpad::glsl::{Environment, Numbers, Stage, StageKind, Version};
use shaderpad::playground::{Options, Playground};
use shaderpad::project::preset::PRESETS;

use crate::folder::Folder;
use crate::harness::samples;

const PIECES: &str = "( ) { } [ ] ; , . \" ' \\ # ## = < > </ /* */ // \n - 0 -1 1e99 nan 4294967295 99999999999 0x é \u{a0} \u{feff} \r \
    const void struct return discard for if else case out uniform main printf( \n#define\tX(a) \n#if \n#endif \n#include true null [] {} \"\"";

type Damage = Vec<(u8, Index, Index, Index)>;

fn damaged(original: &[u8], damage: &Damage) -> Vec<u8> {
    let (mut bytes, pieces) = (original.to_vec(), PIECES.split(' ').collect::<Vec<_>>());
    for &(kind, place, other, choice) in damage {
        let (at, piece) = (place.index(bytes.len() + 1), choice.get(&pieces).bytes());
        let run = |start: usize| start..(start + choice.index(40)).min(bytes.len());
        let is_word = |byte: &&u8| byte.is_ascii_alphanumeric();
        let word = at - bytes[..at].iter().rev().take_while(is_word).count()
            ..at + bytes[at..].iter().take_while(is_word).count();
        let (range, new): (_, Vec<_>) = match kind {
            0 => (run(at), Vec::new()),
            1 => (at..at, bytes[run(other.index(bytes.len() + 1))].into()),
            2 => (at..at, piece.collect()),
            3 => (at..(at + 1).min(bytes.len()), vec![other.index(256) as u8]),
            _ => (word, piece.collect()),
        };
        bytes.splice(range, new);
    }
    bytes
}

fn fuzz(cases: u32, test: impl Fn(Index, &Damage)) {
    let asked =
        std::env::var("SHADERPAD_FUZZ").ok().map(|cases| (cases.parse().unwrap(), RandomState::new().hash_one(0)));
    let (cases, seed) = asked.unwrap_or((cases, 1));
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let damage = prop::collection::vec((0..7u8, any::<Index>(), any::<Index>(), any::<Index>()), 1..4);
    let outcome = TestRunner::new(config).run(&(any::<Index>(), damage), |(which, damage)| {
        test(which, &damage);
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("with the seed {seed}: {error}"));
}

/// Each sample is the file to open, then the others. Any of them may be damaged.
fn fuzz_builds(cases: u32, samples: &[Vec<(String, Vec<u8>)>]) {
    let Headless { gl, .. } = &Headless::new().unwrap();
    let build = |files: &[(String, Vec<u8>)], hurt: Option<(usize, &Damage)>| {
        let folder = Folder::with(&[]);
        files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
        hurt.inspect(|&(index, damage)| folder.write(&files[index].0, damaged(&files[index].1, damage)));
        Playground::new(gl, Options::of(&folder.path(&files[0].0))).unwrap().build().unwrap().0
    };
    samples.iter().for_each(|files| drop(build(files, None).usable().unwrap()));
    fuzz(cases, |which, damage| {
        let files = which.get(samples);
        let index = if damage[0].0 % 2 == 0 { 0 } else { damage[0].2.index(files.len()) };
        let build = build(files, Some((index, damage)));
        assert!(
            build.pipeline.is_some() || build.diagnostics.iter().any(|error| error.is_error() && error.file.is_some())
        );
    });
}

#[test]
fn damaged_files_of_other_tools_are_built_or_refused() {
    let file = |&(name, text): &(&str, &str)| {
        (name.into(), samples::fill(name, text, "vec3(1, 0, 0)", &samples::code(5)).into())
    };
    fuzz_builds(300, &samples::DIALECTS.map(|(_, files)| files.iter().map(file).collect()));
}

#[test]
fn damaged_projects_and_models_are_built_or_refused() {
    let light = PRESETS.iter().filter(|preset| !["terrain", "swarm", "particles", "pbr"].contains(&preset.name));
    let own = |files: Vec<(&str, Vec<u8>)>| {
        files
            .into_iter()
            .filter(|(name, _)| !name.ends_with(".json"))
            .map(|(name, bytes)| (name.into(), bytes))
            .collect()
    };
    let mut all: Vec<_> = light.map(|preset| own(preset.files())).collect();
    for (name, model) in [
        (
            "m.obj",
            "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0 1 0 0\nvt 0 1\nvn 0 0 1\nusemtl a\nf 1/1/1 2/1/1 3/1/1 -1/1/1\nl 1 2\n",
        ),
        (
            "m.ply",
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
        ),
        (
            "m.stl",
            "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n",
        ),
        ("m.fbx", &crate::model_kit::fbx("", "", &[])),
    ] {
        let project = format!("mesh.m = {{ kind = 'model', file = '{name}' }}\n[[pass]]\ndraw = ['m']");
        all.push(own(vec![
            ("a.toml", project.into()),
            (name, model.into()),
            ("m.mtl", "newmtl a\nKd 1 0 0\nd 0.5\nbump -bm 2 -s 1 1 n.png\n".into()),
        ]));
    }
    fuzz_builds(200, &all);
}

#[test]
fn the_rewriters_take_damaged_shaders_or_say_why_not() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let mut paths: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    paths.sort();
    fuzz(400, |which, damage| {
        let path = which.get(&paths);
        let text = String::from_utf8_lossy(&damaged(&std::fs::read(path).unwrap(), damage)).into_owned();
        let source = shaderpad::diagnostic::Source::new(path, text);
        shaderpad::glsl::highlight(&source.text);
        let environment = Environment { folders: &[], defines: &[], has_extension: &|_, _| false };
        let Ok(stage) =
            Stage::prepare(StageKind::Fragment, &source, Version::DEFAULT, environment, &mut Default::default())
        else {
            return;
        };
        let probe = Probe {
            path: path.clone(),
            line: 1 + damage[0].1.index(source.text.lines().count() + 1),
            expression: "gl_FragCoord.x".into(),
        };
        let recorder = [Recorder::Buffer, Recorder::Replay, Recorder::Outputs][usize::from(damage[0].0) % 3];
        for goal in [Goal::Trace, Goal::Faults, Goal::Probe(probe), Goal::Focus(Focus::Lines(path.clone()).into())] {
            let rewritten = instrument(&stage, &goal, recorder, Some(20));
            assert!(rewritten.map_or_else(|error| error.file.is_some(), |code| code.text.contains("shaderpad_main")));
        }
        if let Some(lifted) = Numbers::of(&stage).lift(&stage, "lifted", 50, &[0]) {
            assert_eq!(lifted.stage.mapped_text(false).matches("lifted[").count(), lifted.indices.len() + 1);
        }
    });
}
