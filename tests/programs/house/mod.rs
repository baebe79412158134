//! House rules and recipes.
