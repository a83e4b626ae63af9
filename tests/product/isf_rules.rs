//! Tests of isf_rules.
