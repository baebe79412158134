//! Noticing guesses and brush-offs in what the agent says.

use crate::config::{Setup, Trigger};
use crate::event::EventKind;
use crate::handler::{Call, Handler, Subscription};
use crate::handlers::house::support::text::{self, Pattern, pattern};
use crate::handlers::house::support::{AT_STOP, HOUSE_RULE, advise, count, is_repeated_stop, transcript};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

const DETECTOR: Meta = Meta { events: AT_STOP, tags: &["validation", "advisory", "workflow"], ..HOUSE_RULE };

pub static HEDGING_LANGUAGE_DETECTOR: Meta = Meta {
    name: "hedging_language_detector",
    summary: "Tells the agent to verify when its last message guesses.",
    priority: 30,
    build: Build::Handler(|setup| Detector::build(setup, &HEDGING)),
    ..DETECTOR
};

pub static DISMISSIVE_LANGUAGE_DETECTOR: Meta = Meta {
    name: "dismissive_language_detector",
    summary: "Tells the agent to own a problem when its last message waves one away.",
    priority: 58,
    build: Build::Handler(|setup| Detector::build(setup, &DISMISSIVE)),
    ..DETECTOR
};

struct Phrases {
    name: &'static str,
    /// Each named group is one kind of phrase.
    pattern: Pattern,
    advice: &'static str,
}

static HEDGING: Phrases = Phrases {
    name: "hedging",
    pattern: pattern!(concat!(
        r"(?i)\b(?:(?P<memory>if i recall|iirc|from memory|if memory serves|from what i remember)",
        r"|(?P<uncertainty>likely|probably|apparently|seemingly|possibly|presumably|i (?:assume|believe|suspect))",
        r"|(?P<weak_confidence>i(?:['’]m| am) (?:not sure,? but|fairly confident|pretty sure)|it seems like|might be|could be))\b"
    )),
    advice: "Do not guess: verify it in the code, the docs or by running it, and then say what you found.",
};

static DISMISSIVE: Phrases = Phrases {
    name: "dismissive",
    pattern: pattern!(concat!(
        r"(?i)\b(?:(?P<not_our_problem>pre-?existing (?:issue|problem|failure|error|bug)s?",
        r"|(?:not caused by|not related to|unrelated to) (?:my|our|these|the) changes?|w(?:as|ere) already (?:broken|failing)",
        r"|my code is correct)",
        r"|(?P<scope>(?:out of|outside(?: of)?|beyond) (?:the )?scope|separate (?:concern|issue)|falls outside)",
        r"|(?P<someone_elses_job>not my (?:responsibility|task|area)|a different effort)",
        r"|(?P<deferral>can be (?:fixed|addressed) (?:later|separately)|leave (?:that|this|it) for now|not worth fixing",
        r"|ignore (?:this|that|it) for now))\b"
    )),
    advice: "Acknowledge the problem to the user, and offer to fix it.",
};

struct Detector {
    phrases: &'static Phrases,
    /// The other events on which it reads what the agent has said since.
    triggers: Vec<Trigger>,
}

impl Detector {
    fn build(setup: &mut Setup, phrases: &'static Phrases) -> Box<dyn Handler> {
        let nitpick = &setup.config.nitpick;
        let triggers =
            nitpick.triggers.iter().filter(|on| nitpick.enabled != Some(false) && on.event != EventKind::Stop);
        Box::new(Self { phrases, triggers: triggers.copied().collect() })
    }

    fn new_messages(&self, call: &Call) -> Option<String> {
        let trigger = self.triggers.iter().find(|trigger| trigger.event == call.event.kind)?;
        let path = transcript::path(call)?;
        let place = (count(call, &format!("{} {}", self.phrases.name, trigger.event)) - 1) % trigger.every;
        if place < trigger.every - trigger.times {
            return None;
        }
        let start = call.session().load(self.phrases.name).unwrap_or(0).max(transcript::tail_start(path));
        let mut messages = Vec::new();
        let end =
            transcript::read_from(path, start, |entry| messages.extend(entry.is_assistant().then(|| entry.text())))?;
        if end != start {
            _ = call.session().save(self.phrases.name, &end);
        }
        Some(messages.join("\n"))
    }
}

impl Handler for Detector {
    fn handle(&self, call: &Call) -> Verdict {
        let said = match call.event.kind {
            _ if is_repeated_stop(call) => None,
            EventKind::Stop => Some(transcript::last_message(call)),
            _ => self.new_messages(call),
        };
        let hits = said.map(|said| self.phrases.find(&said)).unwrap_or_default();
        if hits.is_empty() {
            return Verdict::default();
        }
        advise(format!("You wrote {}. {}", text::list(&hits, 5, ", "), self.phrases.advice))
    }

    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        let events = self.triggers.iter().map(|trigger| trigger.event).chain([EventKind::Stop]);
        Some(events.map(Subscription::to).collect())
    }
}

impl Phrases {
    /// Each phrase once, with its kind. Code and quotations are not the agent's own words.
    fn find(&self, message: &str) -> Vec<String> {
        let mut hits = Vec::new();
        for (line, _) in text::fenced_lines(message).filter(|(line, is_code)| !is_code && !line.starts_with('>')) {
            for found in self.pattern.captures_iter(&text::without_code_spans(line)) {
                let kind = text::group_name(&self.pattern, &found);
                let kind = kind.unwrap_or_default().replace('_', " ").replace("elses", "else's");
                let hit = format!("\"{}\" ({kind})", found[0].to_lowercase());
                if !hits.contains(&hit) {
                    hits.push(hit);
                }
            }
        }
        hits
    }
}
