//! Tests of viewer_rules.
