//! Bit-vector terms with poison and undefined behaviour, and their prover.
