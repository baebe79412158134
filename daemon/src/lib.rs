//! The hook side of hooks-daemon. Data flows one way: event, action, pipeline, verdict, answer.

pub mod action;
mod allow_once;
mod answer;
mod attempt;
pub mod cli;
pub mod config;
mod control;
pub mod event;
pub mod extensions;
mod files;
pub mod forward;
pub mod handler;
pub mod handlers;
pub mod install;
pub mod locate;
pub mod log;
pub mod pipeline;
pub mod project;
pub mod registry;
pub mod scan;
mod server;
pub mod session;
mod task;
mod trial;
mod unchecked;
pub mod verdict;
pub mod wire;
