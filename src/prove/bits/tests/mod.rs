mod random;
mod rungs;
