//! `test_weakening` on the routes and histories that the corpus cannot describe.

use serde_json::json;

use super::{CART_TEST, run, shop};

#[test]
fn deleting_a_test_file_or_renaming_it_out_of_sight_asks() {
    let sandbox = shop();
    for (command, decision) in [
        ("rm tests/test_cart.py", "ask"),
        ("mv tests/test_cart.py tests/cart_old.py", "ask"),
        ("mv tests/test_cart.py tests/test_cart.py.bak", "ask"),
        ("git mv tests/test_cart.py tests/test_totals.py", "pass"),
        ("rm tests/test_cart.py src/shop/cart.py", "pass"),
    ] {
        let answer = sandbox.handle(&sandbox.tool_call("Bash", json!({"command": command})));
        assert_eq!(answer.decision(), decision, "{command}");
    }
}

#[test]
fn a_removal_says_to_write_the_destination_first() {
    let sandbox = shop();
    let answer = sandbox.handle(&sandbox.write_call("tests/test_cart.py", ""));
    assert!(
        answer.reason().contains("`test_adds`") && answer.reason().contains("new file first"),
        "{}",
        answer.reason()
    );
}

#[test]
fn a_committed_case_stays_held_through_a_rename_and_an_added_assertion_does_not() {
    let sandbox = shop();
    let renamed = CART_TEST.replace("test_adds", "test_sums");
    sandbox.write("tests/test_cart.py", format!("{renamed}    assert not total([])\n"));
    let decide = |text: &str| sandbox.handle(&sandbox.write_call("tests/test_cart.py", text)).decision().to_owned();
    assert_eq!([decide(&renamed), decide("")], ["pass", "ask"]);
}

#[test]
fn a_method_that_a_recent_commit_took_from_a_framework_class_is_gone() {
    let sandbox = shop();
    let model = "from django.db.models import Model\n\n\nclass Order(Model):\n    pass\n";
    sandbox.write("src/shop/order.py", format!("{model}\n    def refund(self):\n        return 1\n"));
    sandbox.write("tests/test_order.py", "def test_refund(placed):\n    assert placed.refund() == 1\n").commit();
    let removal = sandbox.write_call("tests/test_order.py", "");
    assert_eq!(sandbox.handle(&removal).decision(), "ask");
    sandbox.write("src/shop/order.py", model).commit();
    assert_eq!(sandbox.handle(&removal).decision(), "pass");
}

#[test]
fn a_diff_warns_of_a_weakened_case() {
    let sandbox = shop();
    sandbox.git(&["checkout", "-qb", "green"]);
    sandbox.write("tests/test_cart.py", CART_TEST.replace("total([2, 3]) == 5", "True")).commit();
    let (code, report) = run(&sandbox, "qa-scan", &["--diff", "work", "--strict"]);
    assert!(code == 1 && report.contains("cannot fail"), "{report}");
}
