//! Tests of picking.
