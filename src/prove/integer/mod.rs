//! Exact reasoning over unbounded integers.
