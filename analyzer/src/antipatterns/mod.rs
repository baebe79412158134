//! Newly added code that hides errors, invites injection or names one machine.
