use std::path::Path;

use super::*;
use crate::{ChangeSet, Content, Disk, FileRule, Place, Route};

const HIDING: ErrorHiding = ErrorHiding { checks_shell: true };

fn lines(rule: &dyn FileRule, name: &str, before: &str, after: &str) -> Vec<usize> {
    let root = Path::new("/srv/shop");
    let place = Place::under(root, root.join(name));
    let change = Change::new(place.clone(), Content::text(&place, before.to_owned()), Content::text(&place, after));
    let set = ChangeSet { route: Route::Hook, changes: Vec::new(), base: &Disk };
    rule.check(&[&change], &set).iter().map(|finding| finding.position.line).collect()
}

/// Each snippet is a new file with this extension.
#[track_caller]
fn check(rule: &dyn FileRule, extension: &str, faults: &[&str], fine: &[&str]) {
    let opener = if extension == "php" { "<?php\n" } else { "" };
    for (snippets, count) in [(faults, 1), (fine, 0)] {
        for snippet in snippets {
            assert_eq!(
                lines(rule, &format!("a.{extension}"), "", &format!("{opener}{snippet}\n")).len(),
                count,
                "{snippet}"
            );
        }
    }
}

#[test]
fn dropped_errors() {
    let python = |handler: &str| format!("try:\n    f()\n{handler}\ng()");
    let faults =
        ["except: pass", "except (A, B) as e:\n    ...", "except Exception:\n    # fine\n    pass"].map(python);
    let fine =
        ["except A:\n    pass\n    log()", "except A:\n    # Absent at first.\n    pass", "except A:\n    raise"]
            .map(python);
    check(&HIDING, "py", &faults.each_ref().map(String::as_str), &fine.each_ref().map(String::as_str));
    check(&HIDING, "py", &[], &["s = '''\nexcept:\n    pass\n'''", "# except: pass", "class A:\n    pass"]);
    check(
        &HIDING,
        "tsx",
        &[
            "try { f() } catch {}",
            "try { f() }\ncatch (e: unknown) {\n}",
            "f().catch(() => {})",
            "f().catch(function (e) { })",
            "x = <a onClick={() => f().catch(e => {})} />",
        ],
        &[
            "try { f() } catch { /* optional */ }",
            "f().catch(log)",
            "f().catch(() => ({}))",
            "class A { catch(f) {} }",
            "x = <a>try catch</a>",
            "s = 'catch {}'",
        ],
    );
    for (extension, fault) in
        [("java", "catch (A | B e) {}"), ("cs", "catch {}"), ("kt", "catch (e: A) {}"), ("dart", "on A catch (e) {}")]
    {
        check(&HIDING, extension, &[&format!("try {{ f(); }} {fault}")], &["try { f(); } catch (A e) { log(e); }"]);
    }
    check(
        &HIDING,
        "go",
        &[
            "if err != nil {\n}",
            "if err := f(); err != nil {}",
            "n, _ := strconv.Atoi(s)\nuse(n)",
            "_, _ = w.\n\tWrite(b)",
        ],
        &[
            "for i, _ := range f() {}",
            "for _, x := range xs {}",
            "_, err := f()",
            "v, _ := m[k]",
            "v, _ := x.(T)",
            "v, _ := <-c()",
            "a, _, _ := strings.Cut(s, \":\")",
            "if p != nil {}",
        ],
    );
}

#[test]
fn hidden_shell_failures() {
    check(
        &HIDING,
        "sh",
        &[
            "make || true",
            "make ||\n  :",
            "x=\"$(make || true)\"",
            "set +e",
            "make &>/dev/null",
            "make > /dev/null 2>&1",
            "trap '' ERR",
            "echo $# $((1 << n))\nmake || true",
        ],
        &[
            "# make || true",
            "echo 'a || true' \"set +e\"",
            "cat <<-'E'\nmake || true\n\tE",
            "make || true_up",
            "set +x",
            "if grep -q a b >/dev/null 2>&1; then f; fi",
            "ping x &>/dev/null || exit 1",
            "has() { command -v \"$1\" >/dev/null 2>&1; }",
            "make >/dev/null 2>&1\nstatus=$?",
            "trap 'report' ERR",
        ],
    );
}

#[test]
fn insecure_calls() {
    let table: [(&str, &[&str], &[&str]); 11] = [
        (
            "py",
            &[
                "exec(s)",
                "os.system(s)",
                "from os import system\nsystem(s)",
                "pickle.loads(b)",
                "yaml.load(f)",
                "subprocess.run(\n  f(s),\n  shell=True,\n)",
            ],
            &[
                "model.eval()",
                "def eval(x): ...",
                "ast.literal_eval(s)",
                "json.load(f)",
                "yaml.load(f, Loader=yaml.SafeLoader)",
                "run(s, shell=False)",
                "platform.system()",
                "'eval(x)'",
            ],
        ),
        (
            "jsx",
            &[
                "window.eval(s)",
                "new Function(s)",
                "a.innerHTML += s",
                "document.write(s)",
                "x = <a dangerouslySetInnerHTML={{__html: s}} />",
                "`${eval(s)}`",
            ],
            &[
                "a.innerHTML === s",
                "s = a.innerHTML",
                "a.innerHTML = '';",
                "page.$eval(s)",
                "class A { eval(x) { f() } }",
                "out.write(s)",
                "x = <a>eval(s)</a>",
                "`eval(s)`",
            ],
        ),
        (
            "php",
            &["\\exec($s);", "echo 'a' . shell_exec($s);", "unserialize($s);"],
            &["$pdo?->exec($s);", "A::system($s);", "function exec($s) {}", "curl_exec($c);"],
        ),
        (
            "rb",
            &["system \"ls #{s}\"", "Kernel.exec(s)", "a.instance_eval(s)", "Marshal.load s"],
            &["conn.exec(s)", "a.class_eval do\nend", "system = 1", "f(type: :system)", "f(system: 1)"],
        ),
        (
            "java",
            &["Runtime.getRuntime().exec(s);", "new ObjectInputStream(in);"],
            &["Runtime.getRuntime().gc();", "import java.io.ObjectInputStream;"],
        ),
        ("kt", &["val e = ScriptEngineManager()"], &["// ScriptEngineManager()"]),
        ("cs", &["Process.Start(s);", "var f = new BinaryFormatter();"], &["timer.Start();"]),
        ("go", &["x := template.HTML(s)"], &["var x template.HTML", "c.HTML(200, s)"]),
        (
            "rs",
            &["mem::transmute::<A, B>(a)", "slice::from_raw_parts(p, n)"],
            &["use std::mem::transmute;", "fn transmute() {}"],
        ),
        ("swift", &["let p = Process()", "view.evaluateJavaScript(s)"], &["let p = ProcessInfo()"]),
        ("dart", &["Process.run(s, []);"], &["app.run();"]),
    ];
    for (extension, faults, fine) in table {
        check(&InsecureCalls, extension, faults, fine);
    }
    assert!(lines(&InsecureCalls, "tests/fixtures/a.py", "", "eval(s)").is_empty());
    assert_eq!(lines(&InsecureCalls, "mydocs/a.py", "", "eval(s)"), [1]);
}

#[test]
fn paths_of_one_machine() {
    // Put together here, so that this file has none.
    let home = ["/home", "sam"].join("/");
    let faults = [format!("p = '{home}/data'"), "p = '/srv/shop/data'".into(), format!("p = r'C:\\{}\\sam'", "Users")];
    let fine = [
        format!("# {home}"),
        format!("u = 'https://a.org{home}'"),
        format!("@app.route('{home}')"),
        format!("p = base + '{home}'"),
        "p = '/srv/shopping'".into(),
        "p = f'/home/{name}'".into(),
    ];
    check(&HomePaths, "py", &faults.each_ref().map(String::as_str), &fine.each_ref().map(String::as_str));
    check(&HomePaths, "sh", &[&format!("cd {home}")], &[&format!("# cd {home}"), "cd \"$HOME\""]);
}

#[test]
fn only_what_is_added_counts() {
    let old = "def f():\n    return eval(a)\n";
    for kept in
        ["import x\ndef f():\n    return eval(a)\n", "def f():\n    return eval(b)\n", "def f():\n    return 1\n"]
    {
        assert!(lines(&InsecureCalls, "a.py", old, kept).is_empty(), "{kept}");
    }
    assert_eq!(lines(&InsecureCalls, "a.py", old, &format!("eval(b)\n{old}")), [1]);
    assert_eq!(lines(&InsecureCalls, "a.py", "# eval(a)\n", "eval(a)\n"), [1]);
    assert_eq!(lines(&HIDING, "a.js", "try { f() } catch { log() }", "try { f() } catch { }"), [1]);
}

#[test]
fn no_text_makes_a_rule_panic_or_blame_old_code() {
    let mut random = fastrand::Rng::with_seed(9);
    let pieces: Vec<&str> =
        "except catch eval exec nil err != _ , := pass : . ( ) { } < > << <a ${ ` ' \" \\ # é \n || true /home/ a = f\" #{ import from os as trap ERR"
            .split(' ')
            .collect();
    for _ in 0..3000 {
        let text: String = (0..random.usize(..14))
            .flat_map(|_| [pieces[random.usize(..pieces.len())], ["", " "][random.usize(..2)]])
            .collect();
        for name in ["a.py", "a.tsx", "a.go", "a.rb", "a.sh"] {
            for rule in [&HIDING as &dyn FileRule, &InsecureCalls, &HomePaths] {
                lines(rule, name, "", &text);
                assert!(lines(rule, name, &text, &format!("\n{text}")).is_empty(), "{name}: {text}");
            }
        }
    }
}
