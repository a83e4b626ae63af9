//! The server answers whatever it is sent, and outlives its driver.

use std::process::Command;

use super::*;

/// The process in which the server runs the driver.
fn driver_process(client: &LanguageClient) -> String {
    let found = Command::new("pgrep").args(["-P", &client.process.0.id().to_string()]).output().unwrap();
    String::from_utf8(found.stdout).unwrap().trim().into()
}

fn signal(name: &str, process: &str) {
    assert!(Command::new("kill").args(["-s", name, process]).status().unwrap().success());
}

#[test]
fn a_driver_that_crashes_or_hangs_is_replaced() {
    let (_folder, mut client) = start(&[("a.frag", &flat(RED))]);
    client.open("a.frag");
    assert_clean(&mut client, "a.frag");
    let hung = driver_process(&client);
    signal("STOP", &hung);
    // Each edit is answered, and a later one overtakes the job that hangs.
    for count in 0.. {
        client.change("a.frag", &shader("", &format!("vec3(a{count})")));
        assert_eq!(marks(&mut client, "a.frag"), [format!("a{count}")]);
        if driver_process(&client) != hung {
            break;
        }
        crate::harness::sleep_ms(200);
    }
    for _ in 0..2 {
        client.change("a.frag", &shader(DRIVER_ERROR, "vec3(uOdd)"));
        assert!(client.diagnostics("a.frag").is_empty());
        assert_eq!(client.diagnostics("a.frag")[0]["severity"], 1);
        let crashed = driver_process(&client);
        signal("KILL", &crashed);
        let status = format!("/proc/{crashed}/status");
        let is_running = || {
            std::fs::read_to_string(&status)
                .is_ok_and(|text| !text.contains("zombie") || !text.contains("Threads:\t1\n"))
        };
        while is_running() {
            crate::harness::sleep_ms(5);
        }
    }
}

#[test]
fn it_works_with_no_driver() {
    let folder = Folder::with(&[("a.frag", &shader("", "vec3(gone)"))]);
    let no_driver = [("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json")];
    let mut client = LanguageClient::start_with(PROGRAM, &folder.path(""), &no_driver);
    client.open("a.frag");
    assert_eq!(marks(&mut client, "a.frag"), ["gone"]);
    assert!(client.wait_for("window/logMessage")["message"].as_str().unwrap().contains("without the driver"));
    client.replace("a.frag", "gone", "lost");
    assert_eq!(marks(&mut client, "a.frag"), ["lost"]);
}

#[test]
fn any_message_gets_an_answer() {
    let (_folder, mut client) = start(&[("a.frag", &flat(RED))]);
    client.open("a.frag");
    for (body, code) in [
        (&b"{ not json"[..], -32700),
        (b"\xff\xfe", -32700),
        (b"", -32700),
        (b"[1]", -32600),
        (br#"{"id": 1.5, "method": 3}"#, -32600),
        (br#"{"id": "x", "method": "no/such"}"#, -32601),
        (br#"{"id": "y", "method": "textDocument/codeAction", "params": 7}"#, -32602),
    ] {
        client.send_bytes(&[format!("stray\r\nContent-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
        assert_eq!(client.receive(|message| message.get("error").is_some())["error"]["code"], code);
    }
    let uri = client.uri("a.frag");
    let (far, first) = (json!({ "line": 4_000_000_000u32, "character": 99 }), json!({ "line": 0, "character": 0 }));
    let backwards = json!([{ "range": { "start": far, "end": first }, "text": "float a = b;" }]);
    for params in [
        json!(null),
        json!({ "textDocument": { "uri": "file:///never/opened", "version": 2 }, "contentChanges": backwards }),
        json!({ "textDocument": { "uri": uri, "version": 7 }, "contentChanges": backwards }),
    ] {
        client.notify("textDocument/didChange", params);
    }
    let published = client.receive(|message| message["params"]["version"] == 7);
    assert!(published.to_string().contains("`b` is not declared"), "{published}");
    assert_eq!(client.request("shutdown", json!(null)), json!(null));
    assert_eq!(client.try_request("shutdown", json!(null)).unwrap_err()["code"], -32600);
    client.notify("exit", json!(null));
    assert!(client.process.0.wait().unwrap().success());
}

#[test]
fn any_prefix_of_a_file_gets_diagnostics() {
    let (_folder, mut client) = start(&[("a.frag", &flat(RED))]);
    let files = samples::DIALECTS.iter().filter(|(dialect, _)| *dialect != "HLSL").map(|(_, files)| files[0]);
    for (name, text) in files.chain([("a.toml", PROJECT)]) {
        let text = samples::fill(name, text, "vec3(1 /* é */)", &samples::code(5));
        client.open_text(name, "");
        for (end, _) in text.char_indices().step_by(7) {
            client.change(name, &text[..end]);
            client.diagnostics(name);
            client.about("textDocument/documentLink", name);
        }
        client.close(name);
    }
}

#[test]
fn memory_stays_flat_over_many_edits() {
    let (_folder, mut client) = start(&[("a.frag", &shader(&samples::code(100), "vec3(name0)"))]);
    client.open("a.frag");
    let mut sizes = Vec::new();
    for count in 0..600 {
        client.replace("a.frag", &format!("name{count}"), &format!("name{}", count + 1));
        client.diagnostics("a.frag");
        sizes.push(client.process.resident_mib());
    }
    assert!(sizes[599] < sizes[100] + 4.0, "{} MiB, then {}", sizes[100], sizes[599]);
}

#[test]
fn an_edit_that_is_not_unicode_is_still_taken() {
    let (_folder, mut client) = start(&[("a.frag", &flat(RED))]);
    client.open("a.frag");
    let text = shader("// @ \\ud83d #", "vec3(gone)");
    let params =
        json!({ "textDocument": { "uri": client.uri("a.frag"), "version": 2 }, "contentChanges": [{ "text": text }] });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params }).to_string();
    let mut body = message.replace("// @", "// \\udc00\\ud83d\\ude00 ~").into_bytes();
    body.iter_mut().filter(|byte| **byte == b'~').for_each(|byte| *byte = 0xe9);
    client.send_bytes(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat());
    let published = client.receive(|message| message["params"]["version"] == 2);
    assert!(published["params"]["diagnostics"].to_string().contains("gone"));
}

#[test]
fn a_crash_in_the_middle_of_a_compile_is_told() {
    let (_folder, mut client) = start(&[("a.frag", &flat(RED))]);
    client.open("a.frag");
    assert_clean(&mut client, "a.frag");
    // A process that dies between two jobs is replaced in silence, so the job must have reached it.
    for wait in 1.. {
        let driver = driver_process(&client);
        signal("STOP", &driver);
        client.change("a.frag", &format!("{}// {wait}", flat(RED)));
        assert!(client.diagnostics("a.frag").is_empty());
        crate::harness::sleep_ms(200 * wait);
        signal("KILL", &driver);
        if let [warning] = &client.diagnostics("a.frag")[..] {
            return assert_eq!(warning["message"], "the driver crashed while it compiled this");
        }
        assert!(wait < 10);
    }
}
