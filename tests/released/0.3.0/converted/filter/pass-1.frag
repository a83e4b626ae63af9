#version 120
#include "inputs.glsl"
#include "filter.fs"
