//! What a page does with its viewer: the pointer, the keys, the panel, the URL, and a browser that fails.

use serde_json::{Value, json};

use super::browser::{MESA, Page, SWIFTSHADER};
use crate::folder::*;
use crate::harness::Color;

/// Counts draw calls, and keeps the colour at the canvas's centre after each. `shows` waits for a colour, and `drawn`
/// counts the calls of the next ten frames.
const WATCHING: &str = "
    await page.addInitScript(() => {
        window.draws = 0;
        for (const name of ['drawArrays', 'drawArraysInstanced', 'drawElementsInstanced']) {
            const draw = WebGL2RenderingContext.prototype[name];
            WebGL2RenderingContext.prototype[name] = function (...given) {
                draw.apply(this, given);
                window.draws++;
                if (this.getParameter(this.FRAMEBUFFER_BINDING)) return;
                const pixel = new Uint8Array(4);
                this.readPixels(this.canvas.width >> 1, this.canvas.height >> 1, 1, 1, this.RGBA, this.UNSIGNED_BYTE, pixel);
                window.color = [...pixel.slice(0, 3)];
            };
        }
    });
    const shows = (...wanted) => page.waitForFunction((wanted) => String(window.color) === String(wanted), wanted)
        .catch(async () => { throw new Error(`it shows ${await page.evaluate('window.color')}, not ${wanted}`); });
    const frames = () => page.evaluate(async () => {
        for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
        return window.draws;
    });
    const drawn = async () => -await frames() + await frames();
    const open = async (hash = '') => { await page.goto(url + hash); await page.evaluate('shaderpad.ready'); };
";

fn watch(page: &Page, context: Value, script: &str) -> Value {
    page.drive(SWIFTSHADER, context, &format!("{WATCHING}{script}"))
}

fn window(width: u32, height: u32) -> Value {
    json!({ "viewport": { "width": width, "height": height } })
}

#[test]
fn the_pointer_a_finger_and_the_keys_reach_the_shader() {
    let declarations = "uniform vec4 iMouse; uniform sampler2D keys;";
    let color = "vec3(iMouse.xy, (iMouse.z > 0 ? 1 : 0) + 2 * texelFetch(keys, ivec2(65, 0), 0).r + 4 * texelFetch(keys, ivec2(65, 2), 0).r) / 255";
    let folder = Folder::with(&[("a.frag", &shader(declarations, color))]);
    let page = Page::of_project(&folder, "texture.keys.source = 'keyboard'\n[[pass]]\nfragment = 'a.frag'");
    let script = "await open('#no-panel');
        await page.mouse.move(10, 9); await page.mouse.down(); await shows(10, 90, 1);
        await page.mouse.move(30, 49); await page.mouse.up(); await page.mouse.move(1, 1); await shows(30, 50, 0);
        await page.keyboard.down('a'); await shows(30, 50, 6);
        await page.keyboard.up('a'); await shows(30, 50, 4);
        return [await drawn(), ...await page.evaluate(async () => [...await shaderpad.pixels({ size: [1, 1] })])];";
    assert_eq!(watch(&page, window(100, 100), script), json!([0, 0, 0, 0, 255]));

    let phone = json!({ "viewport": { "width": 60, "height": 80 }, "deviceScaleFactor": 3, "hasTouch": true });
    let script = "await open('#no-panel'); await page.touchscreen.tap(20, 30); await shows(60, 149, 0);
        const before = await page.evaluate('[canvas.width, canvas.height]');
        await page.setViewportSize({ width: 80, height: 60 });
        await page.waitForFunction('canvas.width === 240 && canvas.height === 180');
        return before;";
    assert_eq!(watch(&page, phone, script), json!([180, 240]));
}

#[test]
fn the_buttons_fit_a_narrow_frame() {
    let folder = Folder::with(&[("a.frag", &shader("uniform float uTime, uGain;", "vec3(uTime * uGain)"))]);
    let script = "await open();
        const box = (name) => page.locator(name).last().boundingBox();
        const [bar, last] = [await box('aside'), await box('nav button')];
        return [await page.locator('nav button').count(), last.x + last.width <= bar.x + bar.width];";
    assert_eq!(watch(&Page::of(&folder, &["a.frag"]), window(180, 120), script), json!([4, true]));
}

#[test]
fn sprites_keep_the_projects_size_and_the_pointer_follows() {
    let folder =
        Folder::with(&[("a.frag", &shader("uniform vec2 uResolution, uMouse;", "vec3(uMouse, uResolution.x) / 255"))]);
    let project = "size = [200, 100]\n[mesh.scene]\nkind = 'sprites'\nsprite = [{ dest = [0, 0, 200, 100] }]
        [[pass]]\ndraw = ['scene']\nfragment = 'a.frag'";
    let script = "await open('#no-panel'); await page.mouse.move(10, 135); await shows(20, 79, 200);
        return page.locator('canvas').boundingBox();";
    let placed = watch(&Page::of_project(&folder, project), window(100, 300), script);
    assert_eq!(placed, json!({ "x": 0, "y": 125, "width": 100, "height": 50 }));
}

#[test]
fn a_live_spectrum_is_that_of_render() {
    let folder = Folder::with(&[("a.frag", &shader("uniform sampler2D song;", "texture(song, vec2(0.02, 0)).rrr"))]);
    let page = Page::of_project(&folder, "texture.song.source = 'beat'\n[[pass]]\nfragment = 'a.frag'");
    // The first call starts the clock, and each later one moves it by a sixtieth of a second.
    let script = "await page.addInitScript('requestAnimationFrame = (tick) => (window.tick = tick, 1)'); await open();
        return page.evaluate(() => [30, 33, 45].map((last) => {
            for (window.frame ??= 0; frame <= last; frame++) tick(1000 + frame * 1000 / 60);
            return color;
        }));";
    let seen: Vec<Color> = serde_json::from_value(watch(&page, Value::Null, script)).unwrap();
    assert!(seen[0] != seen[2], "{seen:?}");
    for (seen, frame) in seen.into_iter().zip([30.0, 33.0, 45.0]) {
        // `render` forgets the oldest hops, which add under 1% of their level.
        let rendered = page.render([1, 1], frame / 60.0).pixel(0, 0);
        assert!(seen[0].abs_diff(rendered[0]) <= 3, "{seen:?}, not {rendered:?}");
    }
}

#[test]
fn tuned_values_go_into_the_url_and_come_back_from_it() {
    let declarations = "uniform float uGain; // value = 0.2, range = [0, 1]\nuniform bool uOn; uniform int uCount;";
    let folder = Folder::with(&[("a.frag", &shader(declarations, "vec3(uGain, uOn, uCount / 255.0)"))]);
    let page = Page::of(&folder, &["a.frag", "--set", "uCount=7"]);
    let script = "await open(); await shows(51, 0, 7);
        await page.getByRole('slider', { name: 'uGain' }).fill('0.6'); await shows(153, 0, 7);
        await page.getByRole('checkbox', { name: 'uOn' }).check(); await shows(153, 255, 7);
        await page.evaluate('shaderpad.set(`uCount`, [9])'); await shows(153, 255, 9);
        await page.waitForURL(/uCount/);
        const hash = new URL(page.url()).hash;
        const refused = await page.evaluate(() => [['uGone', [1]], ['uGain', [1, 2]]].map(([name, value]) => {
            try { shaderpad.set(name, value); } catch (error) { return error.message.includes(name); }
        }));
        await page.goto('about:blank'); await open(hash + '&no-panel'); await shows(153, 255, 9);
        return [hash, refused, await page.locator('aside').isVisible(), await drawn()];";
    assert_eq!(watch(&page, window(640, 600), script), json!(["#uGain=0.6&uOn=1&uCount=9", [true, true], false, 0]));
}

#[test]
fn options_colours_and_buttons_have_widgets() {
    let declarations = "uniform int uMode; // options = { low = 4, high = 64 }, value = 4, group = 'Look'
        uniform vec3 uTint; // color = true
        uniform bool uFire; // momentary = true";
    let folder = Folder::with(&[("a.frag", &shader(declarations, "vec3(uMode / 255.0, uTint.g, uFire)"))]);
    let script = "await open(); await shows(4, 0, 0);
        await page.getByRole('combobox').selectOption('high'); await shows(64, 0, 0);
        await page.locator('[type=color]').fill('#003300'); await shows(64, 51, 0);
        const before = await frames();
        await page.getByText('Trigger').click();
        return [await frames() - before, await page.evaluate('color'), (await page.getByRole('combobox').boundingBox()).width > 100];";
    assert_eq!(watch(&Page::of(&folder, &["a.frag"]), window(640, 600), script), json!([2, [64, 51, 0], true]));
}

#[test]
fn a_drag_and_the_wheel_move_the_camera() {
    let folder = Folder::with(&[("a.frag", &shader("uniform vec3 uEye;", "uEye / 255"))]);
    let page = Page::of_project(
        &folder,
        "camera.main = { eye = [0, 0, 115], look_at = [0, 0, 0] }\n[[pass]]\nfragment = 'a.frag'",
    );
    // 100 pixels turn it by 0.6 radians, and a notch brings it 1.15 times nearer.
    let script = "await open('#no-panel'); await shows(0, 0, 115);
        await page.mouse.move(150, 50); await page.mouse.down(); await page.mouse.move(50, 50); await page.mouse.up();
        await shows(65, 0, 95);
        await page.mouse.wheel(0, -100); await shows(56, 0, 83);
        await page.waitForURL(/main.eye=56/);";
    watch(&page, window(200, 100), script);
}

#[test]
fn nothing_is_drawn_while_paused_or_hidden_and_a_lost_context_comes_back() {
    let declarations = "uniform sampler2D state, photo;";
    let folder = Folder::with(&[
        ("step.frag", &shader(declarations, "min(texture(state, vec2(0)).rgb + 0.2, texture(photo, vec2(0)).rgb)")),
        ("show.frag", &shader(declarations, "texture(state, vec2(0)).rgb")),
    ]);
    folder.paint("photo.png", (1, 1), |_, _| opaque(RED));
    let project = "texture.photo.file = 'photo.png'\ntarget.state = {}
        [[pass]]\nfragment = 'step.frag'\ntarget = 'state'\n[[pass]]\nfragment = 'show.frag'";
    let page = Page::of_project(&folder, project);
    let script = "await open(); await shows(200, 30, 20);
        const playing = await drawn() > 0;
        await page.getByTitle('Pause').click();
        const paused = await drawn();
        const first = await page.evaluate(async () => [...await shaderpad.pixels({ size: [1, 1], time: 0 })]);
        await shows(200, 30, 20);
        await page.getByTitle('Play').click();
        const hide = (hidden) => page.evaluate((value) => {
            Object.defineProperty(document, 'hidden', { value, configurable: true });
            document.dispatchEvent(new Event('visibilitychange'));
        }, hidden);
        await hide(true);
        const hidden = await drawn();
        await hide(false);
        await page.evaluate(() => (window.loser = canvas.getContext('webgl2').getExtension('WEBGL_lose_context')).loseContext());
        await page.locator('#still').waitFor();
        await page.evaluate('window.color = null, loser.restoreContext()');
        await shows(200, 30, 20);
        return [playing, paused, first, hidden, await page.locator('#still').isVisible()];";
    for back_end in [MESA, SWIFTSHADER] {
        let seen = page.drive(back_end, window(300, 200), &format!("{WATCHING}{script}"));
        assert_eq!(seen, json!([true, 0, [51, 30, 20, 255], 0, false]));
    }
}

#[test]
fn a_browser_that_cannot_draw_shows_the_still_and_the_cause() {
    let folder = Folder::with(&[
        ("red.frag", &flat(RED)),
        ("show.frag", &shader("uniform sampler2D hdr;", "texture(hdr, vec2(0)).rgb")),
    ]);
    let page = Page::of_project(
        &folder,
        "target.hdr.format = 'rgba16f'\n[[pass]]\nfragment = 'red.frag'\ntarget = 'hdr'\n[[pass]]\nfragment = 'show.frag'",
    );
    for (lacking, cause) in [
        ("HTMLCanvasElement.prototype.getContext", "WebGL 2"),
        ("WebGL2RenderingContext.prototype.getExtension", "EXT_color_buffer_float"),
    ] {
        let script = format!(
            "await page.addInitScript('{lacking} = () => null'); await page.goto(url);
            return [await page.evaluate('shaderpad.ready.catch((error) => error.message)'), await page.getByRole('alert').innerText(),
                await page.locator('img').isVisible() && !await page.locator('aside').isVisible(), await page.locator('img').getAttribute('src')];"
        );
        let seen = page.drive(SWIFTSHADER, Value::Null, &script);
        assert!(seen[0].as_str().unwrap().contains(cause) && seen[0] == seen[1] && seen[2] == true, "{seen}");
        let encoded = seen[3].as_str().unwrap().split_once(',').unwrap().1;
        let jpeg = base64::Engine::decode(&base64::engine::general_purpose::STANDARD, encoded).unwrap();
        assert_near(image::load_from_memory(&jpeg).unwrap().into_rgb8().get_pixel(9, 9).0, RED);
    }
}

#[test]
fn a_sound_shader_and_a_sound_file_are_heard_after_a_click() {
    let folder = Folder::with(&[("red.frag", &flat(RED)), ("tone.frag", &shader("", "vec3(0.75, 0.25, 0)"))]);
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/projects/assets/loop.wav"), folder.path("loop.wav")).unwrap();
    let project =
        "sound = 'samples'\ntexture.song.file = 'loop.wav'\ntarget.samples = { format = 'rg16', size = [210, 420] }
        [[pass]]\nfragment = 'tone.frag'\ntarget = 'samples'\nonce = true\n[[pass]]\nfragment = 'red.frag'";
    let script = "await page.addInitScript(() => {
            window.heard = new Map();
            const { start } = AudioBufferSourceNode.prototype;
            AudioBufferSourceNode.prototype.start = function (...given) {
                heard.set(this.buffer.duration, [0, 1].map((side) => this.buffer.getChannelData(side).at(-1)));
                start.apply(this, given);
            };
        });
        await open(); await frames();
        const before = await page.evaluate('heard.size');
        await page.mouse.click(200, 10);
        await page.waitForFunction('heard.size === 2');
        return [before, await page.evaluate('[heard.has(4), heard.get(2)]'), await page.getByTitle('Mute').count()];";
    assert_eq!(
        watch(&Page::of_project(&folder, project), window(300, 200), script),
        json!([0, [true, [0.5, -0.5]], 1])
    );
}
