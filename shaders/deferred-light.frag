#version 330 core
// Lights each pixel once, whatever was drawn behind it. The project defines LIGHTS.

uniform sampler2D albedo, normals, depth;
uniform mat4 uView, uProjection;
uniform vec3 uEye;
uniform float uTime;
uniform float uPower;  // value = 2.4, range = [0, 5]

in vec2 vUv;
out vec4 outColor;

void main() {
    // Undoes a perspective projection, and then the view.
    float away = uProjection[3][2] / (2.0 * texture(depth, vUv).r - 1.0 + uProjection[2][2]);
    vec3 ray = vec3((2.0 * vUv - 1.0) / vec2(uProjection[0][0], uProjection[1][1]), -1.0) * mat3(uView);
    vec3 position = uEye + away * ray, toEye = -normalize(ray);
    vec3 surface = texture(albedo, vUv).rgb, normal = texture(normals, vUv).xyz;

    vec3 color = vec3(0.004, 0.005, 0.01) + 0.01 * surface;
    for (int light = 0; light < LIGHTS; light++) {
        float turn = 6.2831853 * float(light) / float(LIGHTS), angle = turn + 0.4 * uTime;
        vec3 lamp = vec3(3.4 * cos(angle), 1.0 + 0.5 * sin(3.0 * turn + uTime), 3.0 * sin(angle));
        vec3 hue = 0.5 + 0.5 * cos(turn + vec3(0.0, 2.1, 4.2)), way = lamp - position;
        float far = dot(way, way), facing = max(dot(normal, way), 0.0) * inversesqrt(far);
        float shine = pow(max(dot(normal, normalize(normalize(way) + toEye)), 0.0), 60.0);
        color += uPower * hue * hue * facing * (surface * surface + shine) / (0.3 + far);

        vec3 across = cross(lamp - uEye, toEye);
        if (distance(lamp, uEye) < distance(position, uEye)) color += hue * 0.002 / (0.0005 + dot(across, across));
    }
    outColor = vec4(sqrt(1.0 - exp(-color)), 1.0);
}
