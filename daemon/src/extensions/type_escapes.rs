//! Casts that silence the type checker, which is what an agent tries after a refused `@ts-ignore`.

use super::{Match, Row, RuleMode};
use crate::registry::Meta;

pub(super) static META: Meta = crate::row!(Row {
    name: "type_escapes",
    summary: "Tells the agent about a newly added cast that switches type checking off, outside tests.",
    priority: 32,
    tags: &["multi-language", "qa-enforcement", "advisory"],
    is_on_by_default: true,
    mode: RuleMode::Warn,
    matches: Match::Code(&[
        (
            "typescript",
            &[
                "$X as any",
                "$X as any[]",
                "$X as Array<any>",
                "$X as unknown as $T",
                "$X as never",
                "<any>$X",
                "<$T><unknown>$X",
                "($X as unknown) as $T",
            ],
        ),
        (
            "python",
            &[
                "cast(Any, $$$)",
                "cast($M.Any, $$$)",
                "cast(\"Any\", $$$)",
                "cast('Any', $$$)",
                "$M.cast(Any, $$$)",
                "$M.cast($N.Any, $$$)",
                "$M.cast(\"Any\", $$$)",
                "$M.cast('Any', $$$)",
            ],
        ),
        ("csharp", &["(dynamic)$X", "$X as dynamic"]),
        ("dart", &["$X as dynamic"]),
        ("kotlin", &["$X.asDynamic()", "$X.unsafeCast<$T>()"]),
        ("ruby", &["T.unsafe($X)", "T.cast($X, T.untyped)"]),
        ("swift", &["unsafeBitCast($$$)"]),
    ]),
    skip_tests: true,
    message: "This cast switches type checking off for the value.",
    help: Some(
        "It hides a type error just as a suppression comment would. Correct the type, or narrow it with a check. \
         If the cast must stay, tell the user why.",
    ),
});
