//! Test-first, the guard against weakened tests, and `tests-for`.

mod corpus;
mod first;
mod weakening;

use crate::sandbox::Sandbox;

const CART: &str = "def total(prices):\n    return sum(prices)\n";
const CART_TEST: &str = "from shop.cart import total\n\n\ndef test_adds():\n    assert total([2, 3]) == 5\n";

/// A Python project with one tested module, committed.
fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pyproject.toml", "").write("src/shop/__init__.py", "");
    sandbox.write("src/shop/cart.py", CART).write("tests/test_cart.py", CART_TEST).commit();
    sandbox
}

/// The exit code and the output of a program.
fn run(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> (i32, String) {
    let output = sandbox.run(program, arguments);
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}
