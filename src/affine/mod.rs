//! Affine expressions, maps and sets.
