//! Ruff, mypy, Pyright, pytest, coverage.py, flake8, Pylint and Bandit.

use serde_json::{Value, json};

use super::Files::{Member, Own, Sections};
use super::{Layer, Nesting, TOOL, Tool, nest, renamed, take};
use crate::config_weakening::formats::{Format, fields, members, strings};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::{Codes, Names, Paths, Presets, Regexes, Texts};

const RUFF_SELECTED: &[&str] = &["lint.select", "lint.extend-select"];
const RUFF_IGNORED: &[&str] = &["lint.ignore", "lint.extend-ignore"];
/// Flags that are other flags with the opposite value.
const MYPY_INVERSES: &[(&str, &str)] = &[
    ("allow_untyped_defs", "disallow_untyped_defs"),
    ("allow_untyped_calls", "disallow_untyped_calls"),
    ("allow_incomplete_defs", "disallow_incomplete_defs"),
    ("implicit_reexport", "no_implicit_reexport"),
];
const EXCLUDED: &[&str] = &["exclude", "extend-exclude"];

pub(super) const TOOLS: &[Tool] = &[
    // https://docs.astral.sh/ruff/settings/
    Tool {
        name: "Ruff",
        files: &[Own(".ruff.toml|ruff.toml"), Member("pyproject.toml", "/tool/ruff")],
        extends: Some("extend"),
        layers: |document| {
            let renames = [
                ("select", "lint.select"),
                ("extend-select", "lint.extend-select"),
                ("ignore", "lint.ignore"),
                ("extend-ignore", "lint.extend-ignore"),
                ("per-file-ignores", "lint.per-file-ignores"),
                ("extend-per-file-ignores", "lint.per-file-ignores"),
                ("lint.extend-per-file-ignores", "lint.per-file-ignores"),
                ("mccabe", "lint.mccabe"),
                ("pylint", "lint.pylint"),
            ];
            renamed(document, &renames).into_iter().flat_map(|layer| per_file(layer, "lint.per-file-ignores")).collect()
        },
        keys: &[
            checks("lint.select", Codes).default("E4 E7 E9 F").pool(RUFF_SELECTED).replaces(),
            checks("lint.extend-select", Codes).pool(RUFF_SELECTED),
            exemptions("lint.ignore|extend-ignore|per-file-ignores", Codes).pool(RUFF_IGNORED),
            exemptions("exclude", Paths)
                .default(
                    ".git .venv venv .tox .nox .eggs .mypy_cache .ruff_cache __pypackages__ _build dist node_modules",
                )
                .pool(EXCLUDED),
            exemptions("**.exclude|extend-exclude", Paths).pool(EXCLUDED),
            ceiling("line-length").default("88"),
            ceiling("lint.pycodestyle.max-line-length").parent("line-length"),
            ceiling("lint.mccabe.max-complexity").default("10"),
            ceiling("lint.pylint.max-args").default("5"),
            ceiling("lint.*.max-*"),
            checks("extend", Presets),
        ],
        ..TOOL
    },
    // https://mypy.readthedocs.io/en/stable/config_file.html
    Tool {
        name: "mypy",
        files: &[
            Own("mypy.ini|.mypy.ini"),
            Member("pyproject.toml", "/tool/mypy"),
            Sections("setup.cfg", "mypy|mypy-*"),
        ],
        layers: mypy,
        keys: &[
            strict_switch("strict"),
            rule_switch("warn_no_return|strict_optional|no_implicit_optional").default("true"),
            strict_switch("disallow_any_generics|disallow_subclassing_any|disallow_untyped_*|disallow_incomplete_defs")
                .parent("strict"),
            strict_switch("check_untyped_defs|warn_redundant_casts|warn_unused_*|warn_return_any").parent("strict"),
            strict_switch("strict_equality|extra_checks|no_implicit_reexport").parent("strict"),
            strict_switch("disallow_*|warn_*"),
            lax_switch("ignore_errors|ignore_missing_imports|implicit_optional|allow_*"),
            level("follow_imports", &["skip", "silent", "normal|error"]).default("normal"),
            exemptions("disable_error_code", Names),
            checks("enable_error_code", Names),
            exemptions("exclude", Regexes),
            checks("files|packages", Paths),
        ],
        ..TOOL
    },
    // https://microsoft.github.io/pyright/#/configuration
    Tool {
        name: "Pyright",
        files: &[Own("pyrightconfig.json"), Member("pyproject.toml", "/tool/pyright")],
        extends: Some("extends"),
        layers: |mut document| {
            let environments = take(&mut document, "executionEnvironments");
            let blocks = members(&environments).iter().map(|block| Layer::selected(block.clone(), "root"));
            [Layer::whole(document)].into_iter().chain(blocks).collect()
        },
        keys: &[
            level("typeCheckingMode", &["off", "basic", "standard", "strict", "recommended", "all"])
                .default("standard"),
            level("report*", &["none|false", "hint", "information", "warning", "error|true"]),
            exemptions("exclude", Paths).default("**/node_modules **/__pycache__ **/.*").replaces(),
            exemptions("ignore", Paths),
            checks("include", Paths).default("**").replaces(),
            checks("strict", Paths),
            rule_switch("strict*"),
            checks("extends", Presets),
        ],
        ..TOOL
    },
    // https://docs.pytest.org/en/stable/reference/reference.html#configuration-options
    Tool {
        name: "pytest",
        files: &[
            Own("pytest.ini|.pytest.ini|pytest.toml|.pytest.toml"),
            Member("pyproject.toml", "/tool/pytest"),
            Sections("tox.ini|setup.cfg", "pytest|tool:pytest"),
        ],
        nesting: Nesting::Independent,
        layers: pytest,
        keys: &[
            exemptions("addopts.--ignore|--ignore-glob|--deselect", Paths),
            exemptions("addopts.-k|-m", Texts),
            lax_switch("addopts.--no-cov|--collect-only"),
            floor("addopts.--cov-fail-under").default("0"),
            // A filter covers those that go on to name more, as a regular expression does.
            checks("filterwarnings.error", Regexes),
            exemptions("filterwarnings.ignore", Regexes),
            strict_switch("xfail_strict").parent("strict_xfail"),
            strict_switch("strict_xfail").parent("strict"),
            strict_switch("strict"),
            checks("testpaths", Paths).default("**"),
        ],
        ..TOOL
    },
    // https://coverage.readthedocs.io/en/latest/config.html
    Tool {
        name: "coverage.py",
        files: &[
            Own(".coveragerc"),
            Member("pyproject.toml", "/tool/coverage"),
            Sections("tox.ini|setup.cfg", "coverage:*"),
        ],
        format: Format::Ini,
        nesting: Nesting::Independent,
        layers: |document| renamed(document, &[("coverage:run", "run"), ("coverage:report", "report")]),
        keys: &[
            floor("report.fail_under").default("0"),
            exemptions("run|report.omit", Paths).pool(&["run.omit", "report.omit"]),
            exemptions("report.exclude_lines", Texts).default("pragma: no cover").pool(&["report.exclude_also"]),
            exemptions("report.exclude_also|partial_branches|partial_also", Texts).pool(&["report.exclude_lines"]),
            strict_switch("run.branch"),
        ],
        ..TOOL
    },
    // https://flake8.pycqa.org/en/latest/user/options.html
    Tool {
        name: "flake8",
        files: &[Member(".flake8|setup.cfg|tox.ini", "/flake8"), Member("pyproject.toml", "/tool/flake8")],
        format: Format::Ini,
        layers: |document| {
            let layers = renamed(document, &[("per_file_ignores", "per-file-ignores")]);
            layers.into_iter().flat_map(|layer| per_file(layer, "per-file-ignores")).collect()
        },
        keys: &[
            exemptions("ignore", Codes).default("E121 E123 E126 E226 E24 E704 W503 W504").pool(&["extend-ignore"]),
            exemptions("extend-ignore|per-file-ignores", Codes).pool(&["ignore", "extend-ignore"]),
            checks("select", Codes).default("E F W C90").pool(&["extend-select"]),
            checks("extend-select", Codes).pool(&["select"]),
            exemptions("exclude", Paths)
                .default(".svn CVS .bzr .hg .git __pycache__ .tox .nox .eggs *.egg")
                .pool(EXCLUDED),
            exemptions("extend-exclude", Paths).pool(EXCLUDED),
            ceiling("max-line-length").default("79"),
            ceiling("max-complexity|max-doc-length").default("inf"),
            ceiling("max-*"),
        ],
        ..TOOL
    },
    // https://pylint.readthedocs.io/en/stable/user_guide/configuration/all-options.html
    Tool {
        name: "Pylint",
        files: &[
            Own("pylintrc|.pylintrc"),
            Member("pyproject.toml|pylintrc.toml|.pylintrc.toml", "/tool/pylint"),
            Sections("setup.cfg|tox.ini", "pylint|pylint.*"),
        ],
        format: Format::Ini,
        layers: without_sections,
        keys: &[
            exemptions("disable", Codes),
            checks("enable|load-plugins|fail-on", Names),
            exemptions("ignore", Paths).default("CVS"),
            exemptions("ignore-paths|ignore-patterns", Regexes),
            floor("fail-under").default("10"),
            lax_switch("exit-zero|errors-only"),
            ceiling("max-line-length").default("100"),
            ceiling("max-args|max-positional-arguments|max-nested-blocks|max-bool-expr").default("5"),
            ceiling("max-returns").default("6"),
            ceiling("max-attributes|max-parents").default("7"),
            ceiling("max-branches").default("12"),
            ceiling("max-locals").default("15"),
            ceiling("max-public-methods").default("20"),
            ceiling("max-statements").default("50"),
            ceiling("max-module-lines").default("1000"),
            ceiling("max-*"),
        ],
        ..TOOL
    },
    // https://bandit.readthedocs.io/en/latest/config.html
    Tool {
        name: "Bandit",
        files: &[
            Own(".bandit|bandit.yaml|bandit.yml|.bandit.yaml|.bandit.yml"),
            Member("pyproject.toml", "/tool/bandit"),
            Sections("setup.cfg|tox.ini", "bandit"),
        ],
        format: Format::Ini,
        layers: without_sections,
        keys: &[
            exemptions("skips", Names),
            exemptions("exclude|exclude_dirs", Paths).pool(&["exclude", "exclude_dirs"]),
            checks("tests", Names).default("all"),
        ],
        ..TOOL
    },
];

/// For tools to which it is all one in which section an option stands.
fn without_sections(document: Value) -> Vec<Layer> {
    let lifted =
        fields(&document).map(|(name, value)| if value.is_object() { value.clone() } else { json!({ name: value }) });
    lifted.map(Layer::whole).collect()
}

/// Gives each file pattern under `key` a layer. flake8 writes them as text: `a.py,b.py:E1,E2 c.py:F401`.
fn per_file(mut layer: Layer, key: &str) -> Vec<Layer> {
    let ignores = take(&mut layer.values, key);
    let mut groups: Vec<_> =
        fields(&ignores).map(|(files, codes)| (Paths.of(&json!([files])), strings(codes))).collect();
    let is_code = |word: &str| word.chars().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit());
    for word in strings(&ignores).join(" ").split([':', ',', ' ', '\t', '\n']).filter(|word| !word.is_empty()) {
        match groups.last_mut() {
            Some((_, codes)) if is_code(word) => codes.push(word.to_owned()),
            Some((files, codes)) if codes.is_empty() => files.push(word.to_owned()),
            _ => groups.push((vec![word.to_owned()], Vec::new())),
        }
    }
    let scoped = groups.into_iter().map(|(scopes, codes)| Layer { scopes, values: nest(key.split('.'), codes.into()) });
    [layer].into_iter().chain(scoped).collect()
}

fn mypy(mut document: Value) -> Vec<Layer> {
    let (main, overrides) = (take(&mut document, "mypy"), take(&mut document, "overrides"));
    let mut layers = vec![Layer::whole(main), Layer::whole(document.clone())];
    for (name, values) in fields(&document) {
        let modules = name.strip_prefix("mypy-").map(|modules| Paths.of(&modules.into()));
        layers.extend(modules.map(|scopes| Layer { scopes, values: values.clone() }));
    }
    layers.extend(members(&overrides).iter().map(|block| Layer::selected(block.clone(), "module")));
    for values in layers.iter_mut().filter_map(|layer| layer.values.as_object_mut()) {
        for (inverse, flag) in MYPY_INVERSES {
            if let Some(value) = values.remove(*inverse) {
                values.insert((*flag).to_owned(), (!matches_name("true|yes|on|1", &strings(&value).concat())).into());
            }
        }
    }
    layers
}

fn pytest(mut document: Value) -> Vec<Layer> {
    let section =
        ["pytest", "tool:pytest", "ini_options"].iter().find_map(|name| document.get_mut(name).map(Value::take));
    let mut options = section.unwrap_or(document);
    let mut filters = Texts.of(&take(&mut options, "filterwarnings"));
    let mut words = match take(&mut options, "addopts") {
        Value::String(line) => shlex::split(&line).unwrap_or_default(),
        list => strings(&list),
    }
    .into_iter();
    let mut layers = vec![Layer::whole(options)];
    while let Some(word) = words.next() {
        let (flag, attached) = match word.split_at_checked(2) {
            Some((short @ ("-k" | "-m" | "-W"), rest)) => (short, Some(rest.trim_start_matches(['=', ' ']))),
            _ => word.split_once(['=', ' ']).map_or((word.as_str(), None), |(flag, value)| (flag, Some(value))),
        };
        let mut argument = || attached.filter(|text| !text.is_empty()).map(String::from).or_else(|| words.next());
        let value = match flag {
            "--ignore" | "--ignore-glob" | "--deselect" => json!([argument()]),
            "--cov-fail-under" => argument().into(),
            // Each term of a conjunction leaves out more tests.
            "-k" | "-m" => argument().unwrap_or_default().trim_matches(['"', '\'']).split(" and ").collect(),
            "-W" => {
                filters.extend(argument());
                continue;
            }
            _ => true.into(),
        };
        layers.push(Layer::whole(nest(["addopts", flag], value)));
    }
    for filter in filters {
        let (action, matched) = filter.split_once(':').unwrap_or((&filter, ".*"));

        layers.push(Layer::whole(nest(["filterwarnings", action], json!([matched.trim_matches(':')]))));
    }
    layers
}
