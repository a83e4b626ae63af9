//! Tests of shadered_rules.
