//! Tests of bonzomatic_rules.
