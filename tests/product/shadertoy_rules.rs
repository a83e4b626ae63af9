//! Tests of shadertoy_rules.
