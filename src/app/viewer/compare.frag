#version 330 core
// The frozen picture to the left of a wipe, or with a negative wipe the difference, in which one level in 255 shows.
uniform sampler2D uLive, uFrozen;
uniform float uWipe;
in vec2 vUv;
out vec4 color;

void main() {
    vec3 live = texture(uLive, vUv).rgb, frozen = texture(uFrozen, vUv).rgb;
    bool isEdge = abs(vUv.x - uWipe) < fwidth(vUv.x);
    color = vec4(uWipe < 0.0 ? pow(abs(live - frozen), vec3(0.35)) : isEdge ? vec3(1) : vUv.x < uWipe ? frozen : live, 1);
}
