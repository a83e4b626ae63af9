#version 450 core
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 8) in;
shared uint cells[gl_WorkGroupSize.x];
void main() {
    uint64_t wide = packUint2x32(gl_GlobalInvocationID.xy) + 1ul;
    cells[gl_LocalInvocationIndex] = uint(max(wide, 2ul));
    barrier();
    cells[0] = missing;
    //~ error at missing: `missing` is not declared
}
