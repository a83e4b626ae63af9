//! Tests of windows_paths.
