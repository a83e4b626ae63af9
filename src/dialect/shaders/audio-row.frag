#version 330 core
// One row of a sound's texture, as an image of its own. Each pixel is the mean of the values that it covers.
uniform sampler2D sound;
uniform vec2 uResolution;
out vec4 outColor;

void main() {
    int count = textureSize(sound, 0).x, width = int(uResolution.x), pixel = int(gl_FragCoord.x);
    int first = pixel * count / width, end = max((pixel + 1) * count / width, first + 1);
    float sum = 0.0;
    for (int index = first; index < end; index++) sum += texelFetch(sound, ivec2(index, ROW), 0).r;
    outColor = vec4(vec3(sum / float(end - first)), 1.0);
}
