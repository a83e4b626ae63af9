//! What an editor asks about code, as plain functions of an analysis. It knows no protocol.
