//! Uses the window and an editor at random for so many minutes, and prints what they hold each time that they are back
//! at the start.

#[path = "../tests/harness/mod.rs"]
mod harness;

use std::time::{Duration, Instant};

use shaderpad::project::preset::PRESETS;

use harness::samples::{self, PLAIN};
use harness::{Display, LanguageClient, Process, Save, near, random, sleep_ms, vec3, wait_for};

const PROGRAM: &str = env!("CARGO_BIN_EXE_shaderpad");
const OPENED: [&str; 7] = ["life", "bloom", "model", "sprites", "audio", "shadows", "normals"];
const REPORTS: u32 = 10;

fn main() {
    let minutes: f64 = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(1.0);
    let (display, folder) = (Display::new((1200, 700)), tempfile::tempdir().unwrap());
    let (home, log) = (folder.path().join("a.frag"), folder.path().join("log"));
    for preset in PRESETS.iter().filter(|preset| OPENED.contains(&preset.name)) {
        shaderpad::files::create_all(&folder.path().join(preset.name), preset.files()).unwrap();
    }
    let text = |color, depth| {
        samples::fill(
            "",
            PLAIN,
            &format!("{}{}{}", "abs(".repeat(depth), vec3(color), ")".repeat(depth)),
            &samples::code(20),
        )
    };
    std::fs::write(&home, text([9; 3], 0)).unwrap();
    let mut command = display.command(PROGRAM);
    command
        .arg(&home)
        .args(["--size", "480x400"])
        .env("SHADERPAD_COUNT_OBJECTS", "1")
        .stderr(std::fs::File::create(&log).unwrap());
    let process = Process::spawn(&mut command);
    let patiently = |what: &str, holds: &dyn Fn() -> bool| {
        wait_for(Duration::from_secs(60), Duration::from_millis(5), || holds().then_some(())).expect(what).0
    };
    let find = || display.xdotool("search --onlyvisible --name shaderpad$").parse::<u32>();
    patiently("no window", &|| find().is_ok());
    let window = find().unwrap();
    display.xdotool(&format!("windowfocus --sync {window}"));
    let fresh_color = || [0; 3].map(|_| 40 + random(200) as u8);
    let save = |depth| {
        let color = fresh_color();
        Save::ALL[random(5) as usize].write(&home, text(color, depth));
        patiently("a save was missed", &|| near(display.pixel((20, 70)), color));
    };
    let open = |file: &std::path::Path| {
        let loads = || std::fs::read_to_string(&log).unwrap().matches("\nloaded").count();
        let before = loads();
        display.drop_file(window, file);
        patiently("a file was not opened", &|| loads() > before);
    };
    let mut editor = LanguageClient::of_command(display.command(PROGRAM).arg("lsp"), folder.path());
    let type_without_saving = |editor: &mut LanguageClient, depth| {
        let color = fresh_color();
        let typed = text(color, depth);
        editor.open("a.frag");
        for end in (typed.len() - 40..=typed.len()).step_by(5) {
            editor.change("a.frag", &typed[..end]);
            sleep_ms(random(30));
        }
        patiently("unsaved text was not drawn", &|| near(display.pixel((20, 70)), color));
        for method in ["textDocument/hover", "textDocument/completion"] {
            editor.at(method, "a.frag", "u_reso|lution.x");
        }
        editor.close("a.frag");
    };

    println!("| minute | actions | MiB | GL objects | threads | files | server's MiB |\n|{}", "---|".repeat(7));
    let (started, mut actions, mut depth) = (Instant::now(), 0, 0);
    for report in 1..=REPORTS {
        while started.elapsed().as_secs_f64() < 60.0 * minutes * f64::from(report) / f64::from(REPORTS) {
            match random(16) {
                0..=2 => save(depth),
                3..=5 => {
                    depth = random(8) as usize;
                    save(depth)
                }
                6 | 7 => Save::InPlace.write(&home, text([0; 3], 0).replace("shade(", "(")),
                8 => drop(display.xdotool(&format!("windowsize {window} {} {}", 600 + random(600), 400 + random(300)))),
                9 => drop(display.xdotool("key b sleep 0.2 mousemove 150 120 click 1 sleep 0.3 key F7 sleep 0.5 key F7 F6 Escape b mousemove 1199 699")),
                10 => {
                    open(&folder.path().join(OPENED[random(OPENED.len() as u64) as usize]));
                    sleep_ms(300);
                    Save::InPlace.write(&home, text([9; 3], depth));
                    open(&home);
                }
                11..=13 => type_without_saving(&mut editor, depth),
                14 => assert!(display.command(PROGRAM).args(["ctl", "status"]).output().unwrap().status.success()),
                _ => {
                    display.xdotool("key ctrl+e sleep 0.3 key Return sleep 0.3 key Escape");
                }
            }
            sleep_ms(random(400));
            actions += 1;
        }
        display.xdotool(&format!("windowsize {window} 800 400"));
        for depth in [9, 10, 11] {
            sleep_ms(500);
            save(depth);
        }
        let said = std::fs::read_to_string(&log).unwrap();
        let objects = said.rsplit("GL objects: ").next().unwrap().lines().next().unwrap();
        let (minute, memory) = (started.elapsed().as_secs_f64() / 60.0, process.resident_mib());
        println!(
            "| {minute:.1} | {actions} | {memory:.0} | {objects} | {} | {} | {:.0} |",
            process.count("task"),
            process.count("fd"),
            editor.process.resident_mib()
        );
    }
}
