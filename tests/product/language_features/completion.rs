use serde_json::{Value, json};
use shaderpad::glsl::analysis::builtins;

use super::{SCENE, each, editing, items, scene};
use crate::harness::LanguageClient;

const COMPLETION: &str = "textDocument/completion";

/// The answer once `typed` stands before `anchor`. Its `|` is the cursor.
fn after_typing(client: &mut LanguageClient, method: &str, name: &str, anchor: &str, typed: &str) -> Value {
    let before = client.text(name).to_owned();
    client.replace(name, anchor, &format!("{}{anchor}", typed.replace('|', "")));
    let answer = client.at(method, name, &format!("{typed}{anchor}"));
    client.change(name, &before);
    answer
}

#[track_caller]
fn assert_offers(list: &Value, wanted: &str, unwanted: &str) {
    let labels = each(list, "label");
    for word in wanted.split_whitespace() {
        assert!(labels.iter().any(|label| label == word), "no `{word}` in {labels:?}");
    }
    for word in unwanted.split_whitespace() {
        assert!(labels.iter().all(|label| label != word), "`{word}` is offered");
    }
}

fn item<'a>(list: &'a Value, label: &str) -> &'a Value {
    items(list).iter().find(|item| item["label"] == label).expect(label)
}

#[test]
fn names_are_those_in_scope() {
    let (_folder, mut client) = scene();
    let inside = client.at(COMPLETION, "scene.frag", "total += |gain");
    let wanted = "i gain total uv lamps fog Lamp falloff shade TWICE HALF smoothstep gl_FragCoord vec3 return";
    assert_offers(&inside, wanted, "later point tint gl_Position EmitVertex imageLoad texture2D gl_FragColor");
    assert_eq!(item(&inside, "gain")["detail"], "float gain");
    assert_eq!(item(&inside, "falloff")["detail"], "float falloff(Lamp lamp, vec3 point) and 1 more");
    assert_eq!(item(&inside, "falloff")["documentation"]["value"], "Fades with the square of the distance.");
    let outside = client.at(COMPLETION, "scene.frag", "return |TWICE");
    assert_offers(&outside, "total", "i");
    assert_eq!(item(&outside, "gain")["detail"], "uniform float gain");
}

#[test]
fn members_follow_the_type_of_any_expression_that_is_being_typed() {
    let (_folder, mut client) = scene();
    for (typed, wanted, unwanted) in [
        ("lamps[1].|", "place power", "x gain"),
        ("total = 2.0 * lamps[int(total)].place.|\n", "x zy xyz rgb", "w xyzw place"),
        ("if (total > 0.0) normalize(uv).y|", "x yx st", "z"),
        ("float a = 1.0, b = (uv.xyxy * HALF).|", "w rgba", "gain"),
        ("fog.|", "tint depth", "x"),
        ("lamps.|", "length", "place"),
        ("vec3 fresh = vec3(1); fresh.|", "xyz", "w"),
        ("TWICE(uv).|", "xy", "z"),
        ("total = 1.|", "", "x gain"),
        ("// uv.|\n", "", "x gain"),
    ] {
        client.diagnostics("scene.frag");
        assert_offers(&after_typing(&mut client, COMPLETION, "scene.frag", "return TWICE", typed), wanted, unwanted);
    }
}

#[test]
fn an_edit_elsewhere_counts_at_once() {
    let (_folder, mut client) = scene();
    client.open("lib/lamp.glsl");
    for (name, old, new, wanted, unwanted) in [
        (
            "scene.frag",
            "total = 0.0;",
            "total = 0.0000000000000000000000001; // a remark that moves all after it",
            "i",
            "",
        ),
        ("scene.frag", "float total", "float sum, total", "sum", ""),
        ("scene.frag", "int i =", "int nth =", "nth", "i"),
        ("scene.frag", "#define HALF", "#define THIRD", "THIRD", "HALF"),
        ("lib/lamp.glsl", "float falloff(float", "float decay(float", "decay", ""),
    ] {
        client.at("textDocument/hover", "scene.frag", "total");
        client.replace(name, old, new);
        assert_offers(&client.at(COMPLETION, "scene.frag", "total += |gain"), wanted, unwanted);
    }
}

#[test]
fn a_long_shader_offers_only_what_matches_the_typed_letters() {
    let code = format!("{}void main() {{ fD(); }}", crate::harness::samples::code(2000).replace("f399", "fade"));
    let (_folder, mut client) = editing(&[("a.frag", &code)]);
    assert_offers(&client.at(COMPLETION, "a.frag", "fD|("), "fade fwidth", "f398 shade");
    assert_offers(&client.at(COMPLETION, "a.frag", "|fD("), "fade fwidth f398 shade", "");
}

#[test]
fn unfinished_files_still_have_their_names() {
    let (_folder, mut client) = scene();
    let cut = &SCENE[..SCENE.find("total += gain").unwrap()];
    for start in ["", "#include \"missing.glsl\"\n", "#ifndef OPEN\n", "#endif\n", "float é;\n", "#version 3\n"] {
        for end in ["total = to", "total = TWICE(to", "if (to", "for (int k = 0; k < to", "} vec2 q = vec2(1.0, to"] {
            client.change("scene.frag", &format!("{start}{cut}{end}"));
            assert_offers(&client.at(COMPLETION, "scene.frag", &format!("{end}|")), "total uv falloff lamps", "");
        }
    }
    for (end, wanted, unwanted) in [
        ("for (int k = 0, m = 1; k < 5; ", "k m i", ""),
        ("for (int k = 0; k < 5; k++) { float near; } for (; total < 1.0; total++) {\n", "i total", "k near"),
        ("if (i > 0) { vec2 a, b; if (a.x > 0.0) { } else if (b.x > 0.0) {\n", "a b total", ""),
    ] {
        client.change("scene.frag", &format!("{cut}{end}"));
        assert_offers(&client.at(COMPLETION, "scene.frag", &format!("{end}|")), wanted, unwanted);
    }
}

#[test]
fn dialects_offer_their_own_names_and_none_of_ours() {
    let toy = "vec2 half[2];\nvoid mainImage(out vec4 c, vec2 p) {\n    float unset;\n    c = vec4(iFrameRate);\n}\n";
    let isf = "/*{ \"INPUTS\": [{ \"NAME\": \"spot\", \"TYPE\": \"point2D\" }] }*/\nvoid main() {\n    gl_FragColor = vec4(1);\n}\n";
    let old = "uniform sampler2D texture;\nvoid main() {\n    gl_FragColor = vec4(1);\n}\n";
    let (_folder, mut client) = editing(&[("toy.glsl", toy), ("a.fs", isf), ("old.frag", old)]);
    client.open("a.fs");
    client.open("old.frag");
    for (name, anchor, typed, wanted, unwanted) in [
        (
            "toy.glsl",
            "c = v",
            "|",
            "iTime iResolution iChannel0 half unset",
            "i_delta_ half_renamed shaderpad_start uTime",
        ),
        ("toy.glsl", "c = v", "p = iResolution.|;", "xyz", "w"),
        ("toy.glsl", "c = v", "p = texture(iChannel1, p).|;", "rgba", ""),
        ("toy.glsl", "c = v", "p = half[0].|;", "xy", "z"),
        ("a.fs", "gl_Frag", "|", "spot TIME RENDERSIZE IMG_PIXEL gl_FragColor", "iTime shaderpad_color"),
        ("a.fs", "gl_Frag", "spot.|;", "xy", "z"),
        ("old.frag", "gl_Frag", "|", "texture2D gl_FragColor", "texture_renamed"),
        ("old.frag", "gl_Frag", "texture2D(texture, vec2(0)).|;", "rgba", ""),
        ("old.frag", "gl_Frag", "gl_FragColor.|;", "rgba", ""),
    ] {
        assert_offers(&after_typing(&mut client, COMPLETION, name, anchor, typed), wanted, unwanted);
    }
}

#[test]
fn a_supplied_uniform_comes_with_its_declaration() {
    let code = "#version 330 core\nuniform vec2 u_resolution;\nout vec4 c;\nvoid main() { c = vec4(u_t); }\n";
    let project = "[[pass]]\nfragment = 'a.frag'\n[target.trail]\n";
    let (_folder, mut client) = editing(&[("a.frag", code), ("project.toml", project)]);
    let list = client.at(COMPLETION, "a.frag", "u_t|)");
    let edited = client.edited("a.frag", &item(&list, "u_time")["additionalTextEdits"]);
    assert_eq!(edited, code.replace("out vec4", "uniform float u_time;\nout vec4"));
    assert!(item(&list, "u_resolution").get("additionalTextEdits").is_none());
    assert_offers(
        &after_typing(&mut client, COMPLETION, "a.frag", "out", "uniform float |\n"),
        "u_time",
        "u_mouse sin",
    );
    assert_offers(&after_typing(&mut client, COMPLETION, "a.frag", "out", "uniform sampler2D |\n"), "trail", "u_time");
}

#[test]
fn directives_includes_and_comments_have_their_own_words() {
    let (folder, mut client) = scene();
    folder.write("lib/notes.txt", "");
    for (typed, wanted, unwanted) in [
        ("#|\n", "include ifdef", "gain"),
        ("#ifdef |\n", "HALF", "gain"),
        ("#include \"|\"\n", "lib/", "scene.frag project.toml"),
        ("#include <lib/la|\n", "lamp.glsl", "notes.txt"),
        ("layout(|) ", "location", "gain"),
        ("uniform float a; // |\n", "value range color options group log direction intensity", "gain"),
        ("uniform float a; // range = [0, 1], |\n", "value keyframes", "range"),
        ("uniform float a; // range = [0, |\n", "", "value"),
        ("uniform vec3 a; // color = |\n", "true", "value"),
        ("uniform vec3 a; // direction = |\n", "true", "value"),
        ("float a; // |\n", "", "value"),
    ] {
        assert_offers(&after_typing(&mut client, COMPLETION, "scene.frag", "out vec4", typed), wanted, unwanted);
    }
    client.replace("scene.frag", "lamp.glsl", "lamp.g");
    let edit = item(&client.at(COMPLETION, "scene.frag", "lamp.g|"), "lamp.glsl")["textEdit"].clone();
    assert_eq!(client.edited("scene.frag", &json!([edit])), SCENE);
    let by_key = json!({ "context": { "triggerKind": 2, "triggerCharacter": "<" } });
    assert_eq!(client.at_with(COMPLETION, "scene.frag", "i <| 2", by_key), json!([]));
}

#[test]
fn signature_help_follows_the_arguments() {
    let (_folder, mut client) = scene();
    for (typed, label, parameter) in [
        ("falloff(lamps[0], |", "float falloff(Lamp lamp, vec3 point)", "vec3 point"),
        ("mix(uv, vec2(1.0, 2.0), (1.0 + |", "vec2 mix(vec2 x, vec2 y, vec2 amount)", "vec2 amount"),
        ("atan(total, |);", "float atan(float y, float x)", "float x"),
        ("max(1.0, TWICE(|", "TWICE(x)", "x"),
        ("Lamp(vec3(0), |", "Lamp(vec3 place, float power)", "float power"),
        ("vec4(uv, |", "vec4(vec2 xy, float z, float w)", "float z"),
    ] {
        let help = after_typing(&mut client, "textDocument/signatureHelp", "scene.frag", "return TWICE", typed);
        let index = |key: &str| help[key].as_u64().expect(typed) as usize;
        let active = &help["signatures"][index("activeSignature")];
        assert_eq!([&active["label"], &active["parameters"][index("activeParameter")]["label"]], [label, parameter]);
    }
    assert_eq!(client.at("textDocument/signatureHelp", "scene.frag", "shade(vec2 |uv"), Value::Null);
}

#[test]
fn every_built_in_has_a_meaning_and_names_for_its_parameters() {
    let names: Vec<_> = builtins::function_names().chain(builtins::variable_names()).collect();
    let calls: String = names.iter().map(|name| format!(" {name}( );\n")).collect();
    // An extension that is not known allows them in any version.
    let code = format!("#version 460\n#extension GL_X_unknown : enable\nvoid f() {{\n{calls}}}\n");
    let (_folder, mut client) = editing(&[("a.comp", &code)]);
    for name in names {
        let hover = client.at("textDocument/hover", "a.comp", &format!(" |{name}( "));
        let text = hover["contents"]["value"].as_str().expect(name);
        assert!(text.split("\n\n").nth(1).is_some_and(|meaning| meaning.ends_with('.')), "{text}");
        let help = client.at("textDocument/signatureHelp", "a.comp", &format!(" {name}(| "));
        for signature in help["signatures"].as_array().into_iter().flatten() {
            assert!(each(&signature["parameters"], "label").iter().all(|label| label.contains(' ')), "{signature}");
        }
    }
}

#[test]
fn a_long_shader_offers_the_same_with_an_edit_as_after_it() {
    let start = "// Blinks.\nfloat cursor() { /* é */ return iCurrentCursor.x; }\n\
                 float shape() {\n#define INNER 1.0\n    return 0.0;\n}\nfloat amount;\n";
    let end = "void mainImage(out vec4 c, vec2 p) {\n    float early = 1.0;\n    c = vec4( );\n}\n";
    let (_folder, mut client) = editing(&[("a.glsl", &[start, &crate::harness::samples::code(2000), end].concat())]);
    for (old, new, name) in [("float early", "vec2 late", "late"), ("float amount;", "const int count = 1;", "count")] {
        client.diagnostics("a.glsl");
        // This keeps the server busy, so that the request is there before the full analysis can begin.
        let document = json!({ "textDocument": { "uri": client.uri("a.glsl") } });
        client.send(&json!({ "id": name, "method": "textDocument/semanticTokens/full", "params": document }));
        client.replace("a.glsl", old, new);
        let at_once = client.at(COMPLETION, "a.glsl", "vec4(| )");
        assert_offers(&at_once, &format!("{name} cursor INNER iCurrentCursor f399 p"), "early");
        client.about("textDocument/documentSymbol", "a.glsl");
        assert_eq!(at_once, client.at(COMPLETION, "a.glsl", "vec4(| )"));
    }
}
