//! Where the settings fall short of what the config needs.

use std::path::Path;

use super::settings::{self, Settings};
use super::{everywhere, python, read_settings};
use crate::handler::Subscription;
use crate::pipeline::Pipeline;
use crate::wire::Caller;

/// Tells the user to install again if the config now needs more than the settings send.
pub(crate) fn missing_registration(root: &Path, pipeline: &Pipeline, caller: &Caller) -> Option<String> {
    let registered = registered(&read_settings(root).ok()?, caller);
    let missing = unsent(&registered, pipeline);
    (!registered.is_empty() && !missing.is_empty()).then(|| {
        format!("it needs more of {} than is registered, so run `hooks-daemon install` again", missing.join(", "))
    })
}

/// All that reaches the forwarder in a project that has these settings.
fn registered(settings: &[Settings], caller: &Caller) -> Vec<Subscription> {
    settings.iter().flat_map(Settings::registered).chain(everywhere::registered(settings, caller)).collect()
}

/// The events of which a pipeline needs more than is registered.
pub(super) fn unsent(registered: &[Subscription], pipeline: &Pipeline) -> Vec<String> {
    let sent = settings::combine(registered.iter());
    let widened = settings::combine(registered.iter().chain(&settings::needed_by(pipeline)));
    widened.iter().filter(|on| !sent.contains(on)).map(|on| on.event.to_string()).collect()
}

/// What is wrong with our entries in the project's settings. The user's other hooks are their own affair.
pub(crate) fn registration_faults(root: &Path, pipeline: &Pipeline, caller: &Caller) -> Vec<String> {
    let settings = match read_settings(root) {
        Ok(settings) => settings,
        Err(error) => return vec![format!("The client ignores a broken settings file: {error:#}.")],
    };
    let mut faults =
        Vec::from_iter(missing_registration(root, pipeline, caller).map(|fault| format!("hooks-daemon: {fault}.")));
    let mut add = |fault: String| faults.push(format!("{fault}. `hooks-daemon install` puts that right."));
    if registered(&settings, caller).is_empty() {
        add("This project's settings send no event to hooks-daemon".to_owned());
    }
    if python::is_registered(root, &settings) {
        add("The settings still run the Python daemon".to_owned());
    }
    for settings in &settings {
        let events: Vec<_> = settings.registered().into_iter().map(|on| on.event).collect();
        for twice in events.chunk_by(PartialEq::eq).filter(|same| same.len() > 1) {
            add(format!("{} registers hooks-daemon more than once for {}", settings.name(), twice[0]));
        }
    }
    faults
}
