precision highp float;
uniform vec2 resolution;
uniform float time, gain;
varying vec2 surfacePosition;
void main() { gl_FragColor = vec4(surfacePosition + 0.5, time + gain, 1.0); }
