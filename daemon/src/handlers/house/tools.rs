//! Advice around single tools: searches, subagents, questions and shell output.

use super::support::text::{self, Pattern, pattern};
use super::support::{HOUSE_RULE, advise, plain};
use crate::event::EventKind::{PostToolUse, PostToolUseFailure, PreToolUse};
use crate::extensions::{Match, Row, RuleMode};
use crate::handler::{Call, Subscription};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

pub static WEB_SEARCH_YEAR: Meta = Meta {
    name: "web_search_year",
    summary: "Corrects a stale year in a web search for the latest of something.",
    events: &[Subscription::tools(PreToolUse, "WebSearch")],
    priority: 55,
    tags: &["workflow", "advisory"],
    is_on_by_default: true,
    build: Build::Handler(|_| plain(search_year)),
    ..HOUSE_RULE
};

pub static TASK_TDD_ADVISOR: Meta = crate::row!(Row {
    name: "task_tdd_advisor",
    summary: "Reminds the agent to have a subagent write the test first when it hands over coding work.",
    priority: 45,
    tags: &["tdd", "workflow", "advisory"],
    mode: RuleMode::Warn,
    matches: Match::Fields(SUBAGENTS, &[("tool_input.prompt", CODING_WORK)]),
    message: "This hands over coding work. It should begin with a failing test, and end with the project's checks.",
    ..Row::DEFAULT
});

pub static ASK_USER_QUESTION_BLOCKER: Meta = crate::row!(Row {
    name: "ask_user_question_blocker",
    summary: "Refuses the agent's questions to the user, for runs that nobody watches.",
    priority: 10,
    tags: &["workflow"],
    matches: Match::Fields(QUESTIONS, &[]),
    message: "This project runs without questions. Take the option that you judge best, say which it was, and carry on.",
    ..Row::DEFAULT
});

pub static BASH_ERROR_DETECTOR: Meta = Meta {
    name: "bash_error_detector",
    summary: "Points the agent to errors and warnings in a command's output.",
    events: &[Subscription::tools(PostToolUse, "Bash"), Subscription::tools(PostToolUseFailure, "Bash")],
    tags: &["validation", "bash", "advisory"],
    build: Build::Handler(|_| plain(command_trouble)),
    ..HOUSE_RULE
};

const SUBAGENTS: &[Subscription] = &[Subscription::tools(PreToolUse, "Agent|Task")];
const QUESTIONS: &[Subscription] = &[Subscription::tools(PreToolUse, "AskUserQuestion")];
const CODING_WORK: &str = concat!(
    r"(?i)\b(?:implement|build|develop|code up|write (?:the |some )?code|add (?:an? |the )?(?:new )?feature",
    r"|(?:create|write) (?:an? |the )?(?:new )?handler)\b"
);

#[derive(Debug, PartialEq)]
enum Year {
    /// The query wants the latest of something, so the year at these bytes is a mistake.
    Stale(std::ops::Range<usize>),
    /// It may or may not be meant.
    Doubtful,
}

fn search_year(call: &Call) -> Option<Verdict> {
    let query = call.event.tool_input()["query"].as_str()?;
    let now = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).year();
    let Year::Stale(bytes) = judge_year(query, now)? else {
        return Some(advise(format!("The year is {now}. If you want current results, search with that year.")));
    };
    let corrected = format!("{}{now}{}", &query[..bytes.start], &query[bytes.end..]);
    let mut input = call.event.tool_input().clone();
    input["query"] = corrected.as_str().into();
    let text = format!("The year is {now}, not {}, so the search was changed to \"{corrected}\".", &query[bytes]);
    Some(Verdict { updated_input: Some(input), ..advise(text) })
}

fn judge_year(query: &str, now: i16) -> Option<Year> {
    const PAST: &str = "was were did had happened history historical won winner winners results census election \
                        retrospective recap archive archived annual timeline released olympics cup tax";
    const LATEST: &str =
        "latest newest current currently recent recently today now nowadays modern up-to-date practices";
    const BOUNDS: &str = "since before after until till from between during through vs versus to";
    /// Words next to which a year is part of a name.
    const NAMES: &str = "studio server office excel word outlook sql edition ecmascript es unity autocad matlab iso \
                         ltsc fortran cve model";

    static WORD: Pattern = pattern!(r"[0-9A-Za-z]+(?:[-./:_][0-9A-Za-z]+)*");
    let words: Vec<_> = WORD.find_iter(query).collect();
    let is_in = |list: &str, index: usize| {
        words.get(index).is_some_and(|word| list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word.as_str())))
    };
    let has = |list: &str| (0..words.len()).any(|index| is_in(list, index));
    let year = |word: &regex::Match| word.as_str().parse::<i16>().ok().filter(|year| (1900..2100).contains(year));
    let years: Vec<_> = words.iter().enumerate().filter_map(|(index, word)| Some((index, year(word)?))).collect();
    // Several years are a comparison or a span.
    let [(index, year)] = years[..] else { return None };
    let previous = index.wrapping_sub(1);
    if !(2020..now).contains(&year) || has(PAST) || is_in(BOUNDS, previous) {
        return None;
    }
    if is_in(NAMES, previous) || is_in("edition", index + 1) {
        return None;
    }
    if has(LATEST) || query.to_lowercase().contains("this year") {
        return Some(Year::Stale(words[index].range()));
    }
    (index > 0 && !is_in("in of the", previous)).then_some(Year::Doubtful)
}

fn command_trouble(call: &Call) -> Option<Verdict> {
    let response = call.event.fields.get("tool_response").cloned().unwrap_or_default();
    if response["interrupted"] == true || call.event.fields.get("is_interrupt").is_some_and(|flag| *flag == true) {
        return Some(advise("The command was interrupted, so its work may be half done. Check before you go on."));
    }
    let outputs = [response["stderr"].as_str(), response["stdout"].as_str(), call.event.text("error")];
    let failed = call.event.text("error").and_then(|error| error.lines().next());
    let line = outputs.into_iter().flatten().find_map(troubled_line).or(failed)?;
    Some(advise(format!(
        "Review this in the command's output before you go on: {}",
        text::clip(&text::without_controls(line), 200)
    )))
}

/// The first line that reports a failure or a warning. A count of none does not, nor does a file's name.
fn troubled_line(output: &str) -> Option<&str> {
    static TROUBLE: Pattern = pattern!(concat!(
        r"(?P<none>(?i:\b(?:0|no|zero|without) +(?:[a-z]+ )?)|[-/._])?",
        r"\b(?:(?i:errors?|fail|failed|failures?|fatal|warn|warnings?|deprecated|traceback|panicked)|[A-Z][A-Za-z]+(?:Error|Warning))\b",
        r#"(?P<zero>"? *[:=] *(?:0|none|null|false)\b|[-/.][A-Za-z])?"#
    ));
    let hit = TROUBLE.captures_iter(output).find(|hit| hit.name("none").is_none() && hit.name("zero").is_none())?;
    let start = output[..hit.get_match().start()].rfind('\n').map_or(0, |newline| newline + 1);
    output[start..].lines().next().map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_search_for_the_latest_is_corrected() {
        for query in
            ["latest react version 2024", "2025 newest LTS", "rust best practices (2023)", "current node LTS in 2024"]
        {
            assert!(matches!(judge_year(query, 2027), Some(Year::Stale(_))), "{query}");
        }
        assert_eq!(judge_year("rust async traits 2023", 2027), Some(Year::Doubtful));
        for query in [
            "who won the world cup 2022",
            "2021 log4j incident",
            "best films of 2022",
            "what was the latest python in 2021",
            "latest changes since 2023",
            "latest Visual Studio 2022 update",
            "latest rust 2021 edition guide",
            "latest on CVE-2024-3094",
            "latest release 2024.1",
            "latest error 20245",
            "latest prices 2024 vs 2025",
            "latest react 2027",
        ] {
            assert_eq!(judge_year(query, 2027), None, "{query}");
        }
    }

    #[test]
    fn a_count_of_none_is_no_trouble() {
        for output in ["12 passed; 0 failed", "no errors found", "Failures: 0, Errors: 0", "src/error.rs", "Cloning..."]
        {
            assert_eq!(troubled_line(output), None, "{output}");
        }
        for line in ["0 errors, 2 warnings", "10 failed", "ValueError: bad", "fatal: no such ref"] {
            assert_eq!(troubled_line(&format!("ok\n{line}\nbye")), Some(line));
        }
    }
}
