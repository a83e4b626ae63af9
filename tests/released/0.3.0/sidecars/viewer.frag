uniform vec2 u_resolution;
uniform float u_time, gain;
uniform sampler2D u_buffer0;
void main() {
    vec2 st = gl_FragCoord.xy / u_resolution;
#ifdef BUFFER_0
    gl_FragColor = vec4(st, u_time, 1.0);
#else
    gl_FragColor = texture2D(u_buffer0, st) + vec4(0.0, 0.0, gain, 0.0);
#endif
}
