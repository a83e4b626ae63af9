//! Tests of overwriting.
