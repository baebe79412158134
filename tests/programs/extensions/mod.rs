//! A project's own rules and handlers.
