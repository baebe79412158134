//! What documents may say.

use hooks_analyzer::{Change, ChangeSet, FileRule, Finding, Level};
use hooks_languages::Position;

use crate::action::FILE_CHANGES;
use crate::handlers::house::support::HOUSE_RULE;
use crate::handlers::house::support::text::{self, Pattern, pattern};
use crate::registry::{Build, Meta, ON_CHANGES};

const MAX_FINDINGS: usize = 5;

pub static VALIDATE_INSTRUCTION_CONTENT: Meta = Meta {
    name: "validate_instruction_content",
    summary: "Refuses a report of the session's work in `CLAUDE.md` or `README.md`.",
    events: FILE_CHANGES,
    level: Level::Deny,
    build: Build::FileRule(ON_CHANGES, |_| Box::new(PerFile(session_chatter))),
    ..HOUSE_RULE
};

pub static BRITISH_ENGLISH: Meta = Meta {
    name: "british_english",
    summary: "Points out American spellings that are added to documents under `docs/`, `CLAUDE/` or `private_html/`.",
    events: FILE_CHANGES,
    priority: 60,
    tags: &["advisory", "content-quality", "ec-preference"],
    build: Build::FileRule(ON_CHANGES, |_| Box::new(PerFile(american_spellings))),
    ..HOUSE_RULE
};

pub static PLAN_TIME_ESTIMATES: Meta = Meta {
    name: "plan_time_estimates",
    summary: "Refuses time estimates and deadlines in plans.",
    events: FILE_CHANGES,
    priority: 40,
    tags: &["workflow", "planning", "advisory"],
    level: Level::Deny,
    build: Build::FileRule(ON_CHANGES, |setup| {
        let plans = format!("{}/", setup.config.plans.directory);
        Box::new(PerFile(move |change: &Change| time_estimates(change, &plans)))
    }),
    ..HOUSE_RULE
};

struct PerFile<F>(F);

impl<F: Fn(&Change) -> Vec<Finding> + Send + Sync> FileRule for PerFile<F> {
    fn check(&self, changes: &[&Change], _: &ChangeSet) -> Vec<Finding> {
        changes.iter().flat_map(|change| (self.0)(change).into_iter().take(MAX_FINDINGS)).collect()
    }
}

fn finding(level: Level, change: &Change, line: usize, message: String) -> Finding {
    Finding::new(level, &change.place.path, Position::line(line), message)
}

fn session_chatter(change: &Change) -> Vec<Finding> {
    /// A report begins a sentence with a verb in the past. An instruction does not.
    static CHATTER: Pattern = pattern!(concat!(
        r"(?i)(?P<an_implementation_log>(?:^[-*+> 0-9.]*|[.!:;] +|\b(?:i|we)(?:'ve| have)?(?: just| also)? )\**",
        r"(?:created|added|updated|modified|implemented|removed|deleted|fixed|refactored|renamed|changed|wrote|built|generated)\**:? +",
        r"(?:(?:(?:the|an?|new|[0-9]+) )*(?:[a-z0-9_`.-]+ )?",
        r"(?:files?|class(?:es)?|functions?|methods?|modules?|director(?:y|ies)|interfaces?|traits?|features?|handlers?|lines)\b",
        r"|(?:(?:(?:the|an?) (?:[a-z-]+ ){1,4}|(?:bug|typo|test)s? )(?:in|to|from) )?`?(?:src|lib|app|tests?|config)/[a-z0-9_./-]+)",
        r"(?P<as_subject> (?:are|is|must|should|will|can|may|go|get|need|live|belong|have|has|use|stay|appear|count)s?\b)?)",
        r"|(?P<a_status_mark>[✓✔✅🟢]\x{fe0f}? *\**(?:done|completed?|working|success(?:ful)?|pass(?:ed|ing)?|fixed)\b)",
        r"|(?P<test_output>\b[0-9]+(?:/[0-9]+)? tests? (?:passed|failed|ran|executed|(?:are |now )*passing)\b|\b[0-9]+ passed(?:,| in) ",
        r"|(?:^[-*#> ]*|[.!] +)all tests passed\** *(?:[.!]|$)|[✓✔✅🟢]\x{fe0f}? *\**(?:all )?tests (?:are |now )*pass(?:ed|ing)\b)",
        r"|(?P<a_sign_off>(?:^[-*#> ]*|[.!] +)(?:all done|task (?:is )?completed?|finished (?:the )?task)\** *(?:[.!:]|$))",
        r"|(?P<a_session_heading>^#+ +(?:summary of (?:the )?(?:changes|work)|changes made|(?:session|work) (?:summary|log|notes)|what i (?:did|changed))\b)",
        r"|(?P<a_summary_heading>^#+ +(?:summary|key points) *$)",
        r"|(?P<a_timestamp>^[-*#> \[]*(?:(?:last )?(?:updated|modified)|session|completed|date)(?: on)?[*: ]+20[0-9]{2}-[0-9]{2}-[0-9]{2}",
        r"|^[-*#> \[]*20[0-9]{2}-[0-9]{2}-[0-9]{2}[]*:0-9TZ -]*(?:[a-z]+ed\b|$))"
    ));
    let name = change.place.file_name();
    let is_readme = name.eq_ignore_ascii_case("README.md");
    if !is_readme && !name.eq_ignore_ascii_case("CLAUDE.md") {
        return Vec::new();
    }
    let kind_of = |line: &str| {
        let mut hits = CHATTER.captures_iter(line).filter(|hit| hit.name("as_subject").is_none());
        hits.find_map(|hit| {
            let kind = text::group_name(&CHATTER, &hit)?;
            // These two are ordinary in a README.
            (!is_readme || !matches!(kind, "a_summary_heading" | "a_timestamp")).then(|| kind.replace('_', " "))
        })
    };
    let help = "This file holds what stays true. Put the account of your work in your reply or in the commit message.";
    let lines = text::added_prose(change, |line| CHATTER.is_match(line.trim())).into_iter();
    let kinds = lines.filter_map(|(number, line)| Some((number, kind_of(line)?))).take(MAX_FINDINGS);
    kinds
        .map(|(number, kind)| finding(Level::Deny, change, number, format!("This line is {kind}.")).help(help))
        .collect()
}

fn american_spellings(change: &Change) -> Vec<Finding> {
    const BRITISH: [(&str, &str); 9] = [
        ("color", "colour"),
        ("favor", "favour"),
        ("behavior", "behaviour"),
        ("organize", "organise"),
        ("recognize", "recognise"),
        ("analyze", "analyse"),
        ("center", "centre"),
        ("meter", "metre"),
        ("liter", "litre"),
    ];
    static AMERICAN: Pattern =
        pattern!(r"(?i)\b(?:(color|favor|behavior|center|meter|liter)(s?)|(organize|recognize|analyze)([sd]?))\b");
    /// Tags, addresses and style declarations are spelt as their languages demand.
    static MARKUP: Pattern = pattern!(r"<[^>]*>|[a-z]+://[^ )]*|[a-z-]+ *: *[^ ;]+ *;");

    let place = &change.place;
    let is_documentation =
        place.relative.split('/').any(|part| matches!(part, "docs" | "CLAUDE" | "CLAUDE.md" | "private_html"));
    if !is_documentation || !text::has_extension(place.file_name(), "md ejs html txt") {
        return Vec::new();
    }
    let uses = text::added_prose(change, |line| AMERICAN.is_match(line)).into_iter().flat_map(|(number, line)| {
        let prose = MARKUP.replace_all(&text::without_code_spans(line), " ").into_owned();
        let messages = AMERICAN.captures_iter(&prose).filter_map(|hit| {
            let (word, [stem, ending]) = hit.extract();
            let (_, british) = BRITISH.iter().find(|(american, _)| american.eq_ignore_ascii_case(stem))?;
            Some(format!("\"{word}\" is \"{british}{ending}\" in British English."))
        });
        messages.take(MAX_FINDINGS).map(|message| finding(Level::Warn, change, number, message)).collect::<Vec<_>>()
    });
    uses.take(MAX_FINDINGS).collect()
}

fn time_estimates(change: &Change, plans: &str) -> Vec<Finding> {
    static ESTIMATE: Pattern = std::sync::LazyLock::new(|| {
        let number = r"(?:~?[0-9]+(?:\.[0-9]+)?|\b(?:one|two|three|four|five|six|eight|ten))";
        let unit = r"(?:(?:working|business|person|man)[ -])?(?:min(?:ute)?|h(?:ou)?r|day|week|month|sprint)s?\b";
        let span = format!("{number}(?: *(?:-|–|to|or) *{number})? *{unit}");
        let forms = [
            r"\b(?:estimated (?:effort|time|duration|completion)|(?:time|effort) estimated?|target completion(?: date)?)\**:".to_owned(),
            format!(r"\b(?:estimated?|effort|duration|total|phase [0-9]+)\b[^.]*?{span}"),
            format!(r"\b(?:takes?|needs?|requires?|about|approximately|roughly|around) +{span}"),
            format!(r"^[-*# ]*(?:time|effort|estimate|duration)\**:\** *(?:{span}|{number}[hdw]\b)"),
            r"^[-*# ]*completion\**:\** *20[0-9]{2}-".to_owned(),
            format!(r"{span} +of +(?:work|effort|development|implementation)\b"),
            r"\b(?:eta|timeline|deadline|due date|completion date)\b(?:(?:\**:\**| is| of| by) +(?:[a-z]+,? ){0,2}|[* ]+)[q~]?[0-9]".to_owned(),
        ];
        text::compile(&format!("(?i){}", forms.join("|")))
    });
    static SETTING: Pattern = pattern!(concat!(
        r"(?i)\b(?:ttl|cach(?:e|ed|ing)|retention|policy|window|timeout|expir(?:y|e|ation)|tracking|trial|period|session",
        r"|rolling|usage|api|rate limit)s?\b"
    ));
    let path = &change.place.relative;
    if !text::has_extension(path, "md") || !path.starts_with(plans) && !path.split('/').any(|part| part == "Plan") {
        return Vec::new();
    }
    let help = "Plans here say what is to be done and in what order, not how long it will take. Leave the figure out.";
    let lines = text::added_prose(change, |line| ESTIMATE.is_match(line) && !SETTING.is_match(line)).into_iter();
    lines
        .map(|(number, _)| finding(Level::Deny, change, number, "This line estimates time.".to_owned()).help(help))
        .collect()
}
