use serde_json::{Value, json};

use super::{editing, items, scene};

fn whole_file() -> Value {
    json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } })
}

#[test]
fn semantic_tokens_say_what_each_name_is() {
    let (_folder, mut client) = scene();
    let legend = client.capabilities["semanticTokensProvider"]["legend"].clone();
    let answer = client.about("textDocument/semanticTokens/full", "scene.frag");
    let numbers: Vec<_> = items(&answer["data"]).iter().map(|number| number.as_u64().unwrap() as usize).collect();
    let (mut line, mut column, mut tokens) = (0, 0, Vec::new());
    for token in numbers.chunks(5) {
        line += token[0];
        column = if token[0] == 0 { column + token[1] } else { token[1] };
        let place = |character: usize| json!({ "line": line, "character": character });
        let text = client.covered("scene.frag", &json!({ "start": place(column), "end": place(column + token[2]) }));
        let modifiers = (0..3).filter(|bit| token[4] >> bit & 1 == 1).map(|bit| &legend["tokenModifiers"][bit]);
        let words: Vec<_> =
            [&legend["tokenTypes"][token[3]]].into_iter().chain(modifiers).flat_map(Value::as_str).collect();
        tokens.push((line + 1, format!("{text}:{}", words.join("."))));
    }
    let on = |wanted: usize| {
        tokens.iter().filter(|(line, _)| *line == wanted).map(|(_, token)| &**token).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(on(3), "TWICE:macro.declaration x:parameter.declaration x:parameter gain:variable.readonly");
    assert_eq!(on(6), "Lamp:struct lamps:variable.declaration.readonly");
    assert_eq!(on(13), "gain:variable.declaration falloff:function lamps:variable.readonly i:variable uv:parameter");
    assert_eq!(on(17), "total += falloff(gain);:comment");
    assert_eq!(on(23), "uv:variable.declaration gl_FragCoord:variable.readonly.defaultLibrary xy:property");
}

#[test]
fn blocks_branches_comments_and_includes_fold() {
    let code = "// a\n// b\n#include \"a\"\n#include \"b\"\n/* {\n*/\nvoid f() {\n#if A\n    g();\n#else\n    if (b) {\n        g();\n    }\n#endif\n}\nvoid open() {";
    let (_folder, mut client) = editing(&[("a.frag", code)]);
    let folds = client.about("textDocument/foldingRange", "a.frag");
    let lines: Vec<_> = items(&folds).iter().map(|fold| format!("{}-{}", fold["startLine"], fold["endLine"])).collect();
    assert_eq!(lines.join(" "), "0-1 2-3 4-5 6-13 7-8 9-12 10-11");
}

#[test]
fn arguments_get_their_parameters_names() {
    let (_folder, mut client) = scene();
    let params = json!({ "textDocument": { "uri": client.uri("scene.frag") }, "range": whole_file() });
    let hints = client.request("textDocument/inlayHint", params);
    let hints: Vec<_> =
        items(&hints).iter().map(|hint| (hint["label"].as_str().unwrap(), hint["position"].clone())).collect();
    let expected = [
        ("lamp:", "lamps[i]"),
        ("point:", "vec3(uv"),
        ("x:", "total + HALF"),
        ("range:", "8.0"),
        ("amount:", "HALF), gain"),
    ];
    assert_eq!(hints, expected.map(|(label, needle)| (label, client.position("scene.frag", needle))));
}

#[test]
fn colours_get_swatches_and_keep_their_form_when_picked() {
    let code = "uniform vec3 glow; // value = [1, 0.5, 0], color = true\nuniform vec3 wind; // value = [1, 0, 0]\n\
                #define SKY vec4(.25, 0.5f, 1, 0.5)\nvec3 lightDir = vec3(0, 1, 0), far = vec3(2.0, 0.0, 0.0);\n\
                vec3 sand = vec3(255, 51, 0) / 255.0, col = vec3(0.5), zero = vec3(0); // vec3(1, 1, 1)\n";
    let (_folder, mut client) = editing(&[("a.glsl", code)]);
    let mut found = Vec::new();
    for swatch in items(&client.about("textDocument/documentColor", "a.glsl")) {
        let picked = json!({ "red": 0.2, "green": 1.0, "blue": 0.0, "alpha": 0.75 });
        let params =
            json!({ "textDocument": { "uri": client.uri("a.glsl") }, "range": swatch["range"], "color": picked });
        let written = client.request("textDocument/colorPresentation", params)[0]["textEdit"]["newText"].take();
        let color = ["red", "green", "blue", "alpha"].map(|channel| swatch["color"][channel].as_f64().unwrap());
        found.push(format!("{} is {color:?}, to {written}", client.covered("a.glsl", &swatch["range"])));
    }
    let expected = [
        "[1, 0.5, 0] is [1.0, 0.5, 0.0, 1.0], to \"[0.2, 1.0, 0.0]\"",
        "vec4(.25, 0.5f, 1, 0.5) is [0.25, 0.5, 1.0, 0.5], to \"vec4(0.2, 1.0, 0.0, 0.75)\"",
        "vec3(255, 51, 0) is [1.0, 0.2, 0.0, 1.0], to \"vec3(51.0, 255.0, 0.0)\"",
        "vec3(0.5) is [0.5, 0.5, 0.5, 1.0], to \"vec3(0.2, 1.0, 0.0)\"",
    ];
    assert_eq!(found, expected);
}
