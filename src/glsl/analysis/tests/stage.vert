#version 330 core
in vec3 position;
void main() {
    gl_Position = vec4(position, gl_VertexID);
    gl_Position = gl_FragCoord;
    //~ error at gl_FragCoord: a vertex shader has no `gl_FragCoord`
    gl_Position.x = float(gl_InstanceIndex);
    //~ error at gl_InstanceIndex: `gl_InstanceIndex` is not declared
    //~ note: that is Vulkan's name; OpenGL has `gl_InstanceID`
    gl_Position.x = dFdx(position.x);
    //~ warning at dFdx: a vertex shader has no `dFdx`; not every driver accepts this
    discard;
    //~ error at discard: `discard` can only be used in a fragment shader
}
