//! Tests of strict_drivers.
