//! Tests of saving.
