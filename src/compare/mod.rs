//! The search for a compare's simplest form.
