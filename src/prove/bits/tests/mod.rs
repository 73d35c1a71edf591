mod answers;
mod meaning;
mod parse;
mod random;
mod rungs;
mod theorems;
