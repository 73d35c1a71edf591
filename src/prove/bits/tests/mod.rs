mod parse;
mod random;
mod rungs;
mod theorems;
