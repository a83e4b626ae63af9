#pragma once
float ramp(float x) { return clamp(x * STEEP, 0.0, 1.0); }
