//! `tdd_enforcement`: its messages, its options and its index.

use serde_json::json;

use super::{CART, run, shop};
use crate::sandbox::{Answer, Sandbox};

const TAX: &str = "def gross(net):\n    return net + net // 5\n";
const TAX_TEST: &str = "from shop.tax import gross\n\n\ndef test_gross():\n    assert gross(100) == 120\n";

fn offer(sandbox: &Sandbox, path: &str) -> Answer {
    sandbox.handle(&sandbox.write_call(path, TAX))
}

fn configure(sandbox: &Sandbox, settings: &str) {
    sandbox.configure(&format!("handlers: {{pre_tool_use: {{tdd_enforcement: {{{settings}}}}}}}"));
}

#[test]
fn a_denial_says_what_a_near_miss_lacks() {
    let sandbox = shop();
    for (test, lack) in [
        (String::new(), "has no test case"),
        (TAX_TEST.replace("assert ", ""), "has no assertion"),
        (TAX_TEST.replace("gross(100) == 120", "True"), "has no assertion that can fail"),
        (TAX_TEST.replace("def ", "import pytest\n@pytest.mark.skip\ndef "), "has only skipped cases"),
    ] {
        sandbox.write("tests/test_tax.py", test);
        let answer = offer(&sandbox, "src/shop/tax.py");
        assert!(answer.reason().contains(&format!("tests/test_tax.py {lack}.")), "{}", answer.reason());
    }
}

#[test]
fn the_suggested_test_is_accepted_when_its_name_is_taken() {
    let sandbox = shop();
    let answer = offer(&sandbox, "src/shop/legacy/cart.py");
    assert!(answer.reason().contains("tests/test_cart.py belongs to src/shop/cart.py"), "{}", answer.reason());
    let suggested = answer.reason().split("first, in ").nth(1).unwrap().split(':').next().unwrap();
    sandbox.write(suggested, "def test_page(client):\n    assert client.get('/')\n");
    assert_eq!(offer(&sandbox, "src/shop/legacy/cart.py").decision(), "pass");
}

#[test]
fn the_daemons_index_follows_every_change() {
    let sandbox = shop();
    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    let event = sandbox.write_call("src/shop/tax.py", TAX);
    let expect = |decision: &str, step: &str| {
        assert_eq!([sandbox.forward(&event).decision(), sandbox.handle(&event).decision()], [decision; 2], "{step}");
    };
    expect("deny", "no test");
    sandbox.git(&["checkout", "-qb", "tax"]);
    sandbox.write("tests/new/test_money.py", TAX_TEST);
    expect("pass", "a test in a new directory");
    sandbox.write("tests/new/test_money.py", TAX_TEST.replace("assert", "_ =  0,"));
    expect("deny", "rewritten");
    sandbox.write("tests/new/test_money.py", TAX_TEST).commit();
    expect("pass", "restored");
    sandbox.git(&["checkout", "-q", "work"]);
    expect("deny", "on another branch");
    sandbox.git(&["checkout", "-q", "tax"]);
    expect("pass", "back again");
    std::fs::rename(sandbox.root.join("tests"), sandbox.home.join("tests")).unwrap();
    expect("deny", "the directory moved away");
    sandbox.write(".gitignore", "test_tax.py\n");
    expect("deny", "ignore rules changed");
    sandbox.write("tests/test_tax.py", TAX_TEST);
    expect("deny", "an ignored test");
}

#[test]
fn a_tracked_file_may_gain_its_first_behaviour() {
    let sandbox = shop();
    sandbox.write("src/shop/tax.py", "RATE = 5\n");
    assert_eq!(offer(&sandbox, "src/shop/tax.py").decision(), "deny");
    sandbox.git(&["add", "-A"]);
    assert_eq!(offer(&sandbox, "src/shop/tax.py").decision(), "pass");
}

#[test]
fn shell_writes_and_moves_are_judged() {
    let sandbox = shop();
    sandbox.write("scripts/tax.py", TAX);
    let source = format!("cat > src/shop/tax.py <<'END'\n{TAX}END\n");
    for (command, decision) in [
        (source.clone(), "deny"),
        (format!("cat > tests/test_tax.py <<'END'\n{TAX_TEST}END\n{source}"), "pass"),
        ("git mv src/shop/cart.py src/shop/basket.py".to_owned(), "pass"),
        ("mv scripts/tax.py src/shop/tax.py".to_owned(), "deny"),
    ] {
        let answer = sandbox.handle(&sandbox.tool_call("Bash", json!({"command": command})));
        assert_eq!(answer.decision(), decision, "{command}");
    }
}

#[test]
fn mostly_untested_code_draws_only_advice_unless_the_rule_is_named() {
    let sandbox = shop();
    let view = |number: usize| {
        sandbox.write(&format!("src/shop/ui/view{number}.py"), CART.replace("total", &format!("draw{number}")))
    };
    (0..8).for_each(|number| _ = view(number));
    assert_eq!(offer(&sandbox, "src/shop/ui/tax.py").decision(), "deny");
    (8..12).for_each(|number| _ = view(number));
    let answer = offer(&sandbox, "src/shop/ui/tax.py");
    assert_eq!(answer.decision(), "pass");
    assert!(answer.context().contains("tests/ui/test_tax.py"), "{}", answer.context());
    configure(&sandbox, "enabled: true");
    assert_eq!(offer(&sandbox, "src/shop/ui/tax.py").decision(), "deny");
    configure(&sandbox, "");
    (0..4).for_each(|number| {
        _ = sandbox.write(&format!("tests/test_view{number}.py"), "def test_draws():\n    assert draw()\n")
    });
    assert_eq!(offer(&sandbox, "src/shop/ui/tax.py").decision(), "deny");
}

#[test]
fn options_choose_what_is_guarded() {
    let sandbox = shop();
    for (settings, path, decision) in [
        ("", "docs/tax.py", "pass"),
        ("include: [docs/]", "docs/tax.py", "deny"),
        ("exclude: [src/shop/]", "src/shop/tax.py", "pass"),
        ("languages: [Go]", "src/shop/tax.py", "pass"),
        ("mode: ask", "src/shop/tax.py", "ask"),
    ] {
        configure(&sandbox, settings);
        assert_eq!(offer(&sandbox, path).decision(), decision, "{settings}");
    }
}

#[test]
fn options_choose_where_tests_lie() {
    let sandbox = shop();
    sandbox.write("tests/test_tax.py", TAX_TEST);
    configure(&sandbox, "test_locations: [collocated]");
    assert!(offer(&sandbox, "src/shop/tax.py").reason().contains("first, in src/shop/test_tax.py"));

    sandbox.write("tests/test_tax.py", "");
    configure(&sandbox, r#"mappings: {"rules/**/*.py": "checks/**/*_check.py"}"#);
    assert!(offer(&sandbox, "rules/eu/vat.py").reason().contains("first, in checks/eu/vat_check.py"));
    let check = "def test_vat(engine):\n    assert engine.run()\n";
    assert_eq!(sandbox.handle(&sandbox.write_call("checks/eu/vat_check.py", check)).decision(), "pass");
    sandbox.write("checks/eu/vat_check.py", check);
    assert_eq!(offer(&sandbox, "rules/eu/vat.py").decision(), "pass");

    configure(&sandbox, r#"mappings: {"rules/a.py": "checks/*.py"}"#);
    assert!(offer(&sandbox, "rules/a.py").message().contains("has a wildcard"));
}

#[test]
fn tests_for_lists_links_or_the_test_to_write() {
    let sandbox = shop();
    sandbox.write("tests/test_flow.py", "import shop\n\n\ndef test_flow():\n    assert shop.total([])\n");
    let tests_for = |path| run(&sandbox, "hooks-daemon", &["tests-for", path]);
    assert_eq!(
        tests_for("src/shop/cart.py"),
        (0, "tests/test_cart.py is named after it\ntests/test_flow.py uses `total`\n".into())
    );
    assert_eq!(
        tests_for("src/shop/tax.py"),
        (1, "src/shop/tax.py has no test.\nWrite one in tests/test_tax.py\n".into())
    );
    assert_eq!(tests_for("scripts/run.py"), (0, "scripts/run.py is of a kind that needs no test.\n".into()));
}

#[test]
fn a_diff_is_judged_against_its_base() {
    let sandbox = shop();
    sandbox.git(&["checkout", "-qb", "tax"]);
    sandbox.git(&["mv", "src/shop/cart.py", "src/shop/basket.py"]);
    sandbox.write("src/shop/tax.py", TAX).commit();
    let (code, report) = run(&sandbox, "qa-scan", &["--diff", "work"]);
    assert!(code == 1 && report.contains("src/shop/tax.py") && !report.contains("basket"), "{report}");
    sandbox.write("tests/test_tax.py", TAX_TEST).commit();
    assert_eq!(run(&sandbox, "qa-scan", &["--diff", "work"]).0, 0);
}

#[test]
fn a_large_source_gets_the_verdict_of_a_small_one() {
    let sandbox = shop();
    let functions =
        |name: &str| (0..2500).map(|number| TAX.replace("gross", &format!("{name}{number}"))).collect::<String>();
    let decide = |path: &str, text: &str| sandbox.handle(&sandbox.write_call(path, text)).decision().to_owned();
    assert_eq!(decide("src/shop/rates.py", &functions("rate")), "deny");
    sandbox.write("tests/test_flow.py", "from shop import rate2400\n\n\ndef test_flow():\n    assert rate2400(1)\n");
    assert_eq!(decide("src/shop/rates.py", &functions("rate")), "pass");

    sandbox.write("src/shop/old.py", functions("fee")).commit();
    assert_eq!(decide("src/shop/fees.py", &functions("fee")), "pass");
    let mostly_new = [functions("fee"), functions("toll"), functions("duty")].concat();
    assert_eq!(decide("src/shop/fees.py", &mostly_new), "deny");

    let members: String =
        (0..2500).map(|number| format!("    int rate{number}() {{\n        return {number};\n    }}\n")).collect();
    let class = format!("class Rates {{\n{members}}}\n\nclass Last {{\n{members}}}\n");
    assert_eq!(decide("src/main/java/Rates.java", &class), "deny");
    sandbox.write("src/test/java/FlowTest.java", "class FlowTest { @Test void runs() { assertNotNull(new Last()); } }");
    assert_eq!(decide("src/main/java/Rates.java", &class), "pass");
}

#[test]
fn a_diff_of_many_sources_finds_the_untested_one() {
    let sandbox = shop();
    sandbox.git(&["checkout", "-qb", "rates"]);
    let mut test = "import shop\n\n\ndef test_flow():\n".to_owned();
    for number in 0..300 {
        sandbox.write(&format!("src/shop/part{number}.py"), TAX.replace("gross", &format!("rate{number}")));
        test.extend((number != 7).then(|| format!("    assert shop.rate{number}(1)\n")));
    }
    sandbox.write("tests/test_flow.py", test).commit();
    let (code, report) = run(&sandbox, "qa-scan", &["--diff", "work", "--format", "json"]);
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let paths: Vec<_> = report["findings"].as_array().unwrap().iter().map(|finding| &finding["path"]).collect();
    assert_eq!((code, paths), (1, vec![&json!("src/shop/part7.py")]));
}

#[test]
fn the_daemon_follows_head_and_the_working_tree_for_new_cases() {
    let sandbox = shop();
    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    let decide = || sandbox.forward(&sandbox.write_call("src/shop/_tax.py", TAX)).decision().to_owned();
    assert_eq!([decide(), decide()], ["deny"; 2]);
    sandbox.write("tests/test_flow.py", "def test_flow(client):\n    assert client.get('/')\n");
    assert_eq!(decide(), "pass");
    sandbox.commit();
    assert_eq!(decide(), "deny");
    sandbox.git(&["reset", "-q", "--soft", "HEAD~"]);
    assert_eq!(decide(), "pass");
}

#[test]
fn a_scan_of_the_tree_names_each_untested_source_on_request() {
    let sandbox = shop();
    sandbox.write("src/shop/tax.py", TAX).write("src/shop/fee.py", "def fee(net):\n    return net // 9\n");
    sandbox.write("tests/test_money.py", TAX_TEST).commit();
    let (code, report) = run(&sandbox, "qa-scan", &["--check", "tdd_enforcement"]);
    assert!(code == 1 && report.contains("shop/fee.py") && !report.contains("tax.py"), "{report}");
}
