use std::path::Path;

use super::*;
use crate::{Content, Place};

fn place(path: &str) -> Place {
    Place::under(Path::new("/project"), Path::new("/project").join(path))
}

fn lines(sought: Sought, path: &str, old: Option<&str>, new: &str) -> Vec<usize> {
    let place = place(path);
    let before = old.map_or(Content::Absent, |old| Content::text(&place, old.to_owned()));
    let change = Change::new(place.clone(), before, Content::text(&place, new));
    let pattern =
        FilePattern { sought, files: Files::default(), level: Level::Deny, message: String::new(), help: None };
    pattern.find(&change, usize::MAX).into_iter().map(|position| position.line).collect()
}

fn text(expression: &str) -> Sought {
    Sought::Text(vec![Expression::for_lines(expression).unwrap()])
}

fn code(pattern: &str) -> Sought {
    Sought::Code(vec![Structure::new(pattern, Vec::new()).unwrap()])
}

/// Each line that ends in a space is where a match starts.
const SAMPLES: &[(&str, &str, &str)] = &[
    ("a.dart", "$X as $T", "import 'a.dart' as a;\nfinal b = c as D; \n"),
    ("a.ts", "$X as any", "f(a, { \n  b: 1,\n}) as any;\n"),
    (
        "a.js",
        "console.log($$$)",
        "function f() {\n  console.log(1); \n  console \n    .log(\n      2,\n    );\n  x('console.log(3)');\n  /*\n  console.log(4)\n  */\n  myconsole.log(5);\n  `\n${console.log(6)} \nconsole.log(7)\n`;\n}\n",
    ),
    (
        "a.js",
        "try { $$$ } catch ($E) {}",
        "try { \n  a();\n} catch (e) {\n}\ntry {\n  a();\n} catch (e) {\n  b();\n}\n",
    ),
    ("a.jsx", "<img $$$ />", "const a = (\n  <p>\n    <img src=\"a\" /> \n    <br />\n  </p>\n);\n"),
    (
        "a.ts",
        "$X as any",
        "class A {\n  b = c as any; \n  f(x: any) {\n    g({\n      k: h( \n        1,\n      ) as any,\n    });\n  }\n}\n",
    ),
    ("a.ts", "$A == $A", "a == a; \na == b;\n"),
    (
        "a.py",
        "print($$$)",
        "def f():\n    '''\n    print(1)\n    '''\n    print(2) \n    pprint(3)\n    x.print(4)\n    # print(5)\n",
    ),
    ("a.py", "$F($$$, verify=False)", "get( \n    url,\n    verify=False,\n)\nverify=False\n"),
    (
        "a.py",
        "try:\n    $$$\nexcept:\n    pass",
        "def f():\n    try: \n        a()\n        b()\n    except:\n        pass\n",
    ),
    (
        "a.php",
        "var_dump($$$)",
        "<?php\nclass A {\n    function f() {\n        var_dump($a, 1); \n        // var_dump(2);\n    }\n}\n",
    ),
    ("a.php", "$X = $_GET[$K]", "<?php\n$a = $_GET['a']; \n$b = $c['a'];\n"),
    ("a.go", "fmt.Println($A)", "package a\n\nfunc f() {\n\tfmt.Println(a) \n\tfmt.Println(a, b)\n}\n"),
    (
        "a.rs",
        "$X.unwrap()",
        "fn f() {\n    let a = b \n        .c()\n        .unwrap();\n    d.unwrap_or(1);\n    match a {\n        1 => e.unwrap(), \n    }\n}\n",
    ),
    ("a.rs", "dbg!($$$)", "fn f() {\n    dbg!(a, b); \n    dbg(a);\n}\n"),
    (
        "A.java",
        "System.out.println($$$)",
        "class A {\n  void f() {\n    System.out.println(\"a\"); \n    log.println(1);\n  }\n}\n",
    ),
    ("a.rb", "binding.pry", "def f\n  binding.pry \n  # binding.pry\nend\n"),
    ("a.kt", "println($$$)", "fun f() {\n    println(\"a\") \n    val s = \"println(1)\"\n}\n"),
    ("a.kt", "$X!!", "fun f() {\n    val a = b!! \n    val c = !d\n}\n"),
    ("a.swift", "print($$$)", "func f() {\n    print(\"a\", 1) \n    sprint(1)\n}\n"),
    (
        "A.cs",
        "Console.WriteLine($$$)",
        "class A\n{\n    void F()\n    {\n        Console.WriteLine(\"a\", 1); \n        Log.WriteLine(1);\n    }\n}\n",
    ),
    (
        "A.cs",
        "async void $F($$$) { $$$ }",
        "class A\n{\n    async void F() \n    {\n        G();\n    }\n    async Task H() { }\n}\n",
    ),
    ("a.dart", "print($$$)", "class A {\n  void f() {\n    print('a'); \n    debugPrint('a');\n  }\n}\n"),
];

#[test]
fn structures_match_code_alone_in_every_language() {
    let mut wrong = Vec::new();
    for (path, pattern, source) in SAMPLES {
        let marked: Vec<_> =
            (1..).zip(source.lines()).filter(|(_, line)| line.ends_with(' ')).map(|(at, _)| at).collect();
        let (found, file) = (lines(code(pattern), path, None, source), Source::new(path, *source));
        let whole = Structure::new(pattern, Vec::new()).unwrap().find_in_whole(&file);
        let whole: Vec<_> = whole.into_iter().map(|range| file.position(range.start).line).collect();
        if found != marked || whole != marked {
            wrong.push(format!("{path} {pattern}: {found:?} in windows and {whole:?} in all, not {marked:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_what_is_added_counts() {
    let old = "a();\nconsole.log(1);\nb();\nc();\n";
    for (new, expected) in [
        ("z();\nconsole.log(1);\nb();\nc();\n", vec![]),
        ("a();\nconsole.log(1, 2);\nb();\nc();\n", vec![]),
        ("a();\nb();\nif (c()) {\n  console.log(1);\n}\n", vec![]),
        ("a();\nconsole.log(1);\nb();\nconsole.log(1);\nc();\n", vec![4]),
        ("a();\nb();\nc();\nconsole.log(2);\n", vec![4]),
        ("a();\nconsole.log(0); console.log(1);\nb();\nc();\n", vec![2]),
    ] {
        assert_eq!(lines(code("console.log($$$)"), "a.js", Some(old), new), expected, "{new}");
        assert_eq!(lines(text(r"console\.log"), "a.js", Some(old), new), expected, "{new}");
    }
}

#[test]
fn a_deletion_can_add_a_match() {
    let (old, new) = ("try {\n  a();\n} catch (e) {\n  b();\n}\n", "try {\n  a();\n} catch (e) {\n}\n");
    assert_eq!(lines(code("try { $$$ } catch ($E) {}"), "a.js", Some(old), new), [1]);
    assert_eq!(lines(code("f($$$)"), "a.js", Some("// f(1)\n"), "f(1)\n"), [1]);
    assert_eq!(lines(text(r"\bfoo\b"), "a.txt", Some("a\nfoos\n"), "a\nfoo\n"), [2]);
}

#[test]
fn an_edit_that_breaks_the_syntax_makes_no_old_match_new() {
    let old = format!("log(0);\nlog(() => {{\n{}  b();\n  log(1);\n}});\nlog(2);\n", "  a();\n".repeat(20));
    for broken in ["b(;", "b() }", "if (b) {", "c();"] {
        assert_eq!(lines(code("log($$$)"), "a.js", Some(&old), &old.replace("b();", broken)), [0; 0], "{broken}");
    }
    assert_eq!(lines(code("log($$$)"), "a.js", Some(&old), &old.replace("b();", "log(3);")), [23]);
}

#[test]
fn anchors_mean_lines_and_the_file() {
    let old = format!("x\n{}", "line\n".repeat(2000));
    assert_eq!(lines(text("^x$"), "a.txt", Some(&old), &format!("{old}x\nxx\n")), [2002]);
    assert_eq!(lines(text(r"\Aline"), "a.txt", Some(&old), &format!("{old}line\n")), [0; 0]);
}

#[test]
fn faults_are_named() {
    assert!(Expression::for_lines("(a").err().unwrap().ends_with("unclosed group"));
    assert!(Paths::new(&["[a".to_owned()]).is_err());
    assert!(Structure::new("$X", Vec::new()).is_err());
    assert!(!Structure::new("foo(", Language::named("python")).unwrap().parses());
}

#[test]
fn the_prefilter_of_paths_hides_no_match() {
    let globs = ["*.{js,ts}", "./gen/", "/a/*/b.py", "**/x", "[ab].md", "gen/**", "a?c"].map(str::to_owned);
    for glob in globs.chunks(1) {
        let (lazy, plain) = (Paths::new(glob).unwrap(), crate::Globs::try_from(glob.to_vec()).unwrap());
        for path in ["a.ts", "gen/a", "gen", "a/x/b.py", "x", "b.md", "d/abc"] {
            assert_eq!(lazy.matches(&place(path)), plain.matches(path), "{glob:?} on {path}");
        }
    }
}

#[test]
fn a_random_edit_matches_if_it_raises_the_count() {
    let pieces = ["todo", "ToDo", "to", "do", "\n", " ", "é", "è", "x", "\u{212a}ey", "KEY"];
    let mut random = fastrand::Rng::with_seed(6);
    for pattern in ["(?i)todo", r"\bto ?do\b", "(?i)key|é", r"^x.*do$", r"do\s+to"] {
        let reference = regex::RegexBuilder::new(pattern).multi_line(true).build().unwrap();
        for _ in 0..150 {
            let [a, b, c, d] = [(); 4]
                .map(|()| (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>());
            let (old, new) = (format!("{a}{b}{d}"), format!("{a}{c}{d}"));
            let found = lines(text(pattern), "a.txt", Some(&old), &new);
            let [before, after] = [&old, &new].map(|text| reference.find_iter(text).count());
            assert!(found.len() <= after && found.len() + before >= after, "{pattern}: {old:?} to {new:?}");
        }
    }
}

#[test]
fn the_index_hides_no_literal() {
    let text = "The Quick brown fox";
    let difference = Difference::between("", text);
    for _ in 0..40 {
        assert!(difference.is_near(text, &difference::folded(b"quick B")));
        assert!(!difference.is_near(text, &difference::folded(b"slow")));
    }
}

/// `PATTERN_TREE` names another tree to compare on than our own Python.
#[test]
fn windows_find_what_the_whole_file_does() {
    use crate::{Disk, Tree, decode};
    let patterns = [
        ("python", "isinstance($A, $B)|$X.append($$$)|raise $E($$$)|$F($$$, default=None)|if $A is None:\n    $$$"),
        (
            "javascript",
            "console.log($$$)|$X.push($$$)|throw new $E($$$)|$A === undefined|try { $$$ } catch ($E) { $$$ }",
        ),
        ("typescript", "$X as any|$X as unknown as $T|$X.push($$$)|await $F($$$)"),
        ("php", "sprintf($$$)|throw new $E($$$)|$X->write($$$)"),
        ("go", "fmt.Errorf($$$)|$A = append($A, $$$)|if err != nil { $$$ }"),
        ("rust", "$X.unwrap_or($A)|format!($$$)|Box::new($A)|unsafe { $$$ }"),
        ("java", "$X.add($$$)|throw new $E($$$);|$A == null"),
        ("ruby", "$X.present?|redirect_to($$$)|$X.where($$$)"),
        ("kotlin", "println($$$)|$X!!|require($$$)"),
        ("swift", "fatalError($$$)|$X.append($$$)|try! $X"),
        ("csharp", "nameof($A)|$X.ConfigureAwait($A)|throw new $E($$$)"),
        ("dart", "print($$$)|$X.add($$$)|$X as $T"),
    ];
    let root =
        std::env::var("PATTERN_TREE").unwrap_or_else(|_| format!("{}/../daemon/python", env!("CARGO_MANIFEST_DIR")));
    let (files, mut compared, mut unequal) = (Disk.files(Path::new(&root)), 0, Vec::new());
    for (name, patterns) in patterns {
        let structures: Vec<_> =
            patterns.split('|').map(|text| Structure::new(text, Language::named(name)).unwrap()).collect();
        assert!(structures.iter().all(Structure::parses), "{patterns}");
        let paths = files.iter().filter_map(|path| path.to_str());
        for path in paths.filter(|path| Language::for_path(path).is_some_and(|own| own.name == name)).take(300) {
            let source = Source::new(path, decode(&Disk.read(Path::new(path)).unwrap()).into_owned());
            if source.tree().is_none_or(|tree| tree.root_node().has_error()) {
                continue;
            }
            for (structure, pattern) in structures.iter().zip(patterns.split('|')) {
                let [whole, windowed] =
                    [structure.find_in_whole(&source), structure.find(&source, &(0..source.code().len()), usize::MAX)]
                        .map(|ranges| {
                            ranges.iter().map(|range| range.start).collect::<std::collections::BTreeSet<_>>()
                        });
                compared += whole.len();
                // The grammar leaves the arguments of a Rust macro unparsed, but a window within them may parse.
                let is_in_macro = |at: usize| {
                    let node = source.tree().and_then(|tree| tree.root_node().descendant_for_byte_range(at, at + 1));
                    node.and_then(|node| node.parent()).is_some_and(|parent| parent.kind().starts_with("token_"))
                };
                unequal.extend(whole.symmetric_difference(&windowed).filter(|at| !is_in_macro(**at)).map(|at| {
                    format!("{path}:{} {pattern} (in the whole: {})", source.position(*at).line, whole.contains(at))
                }));
            }
        }
    }
    println!("{compared} matches, {} unequal", unequal.len());
    assert!(compared > 0 && unequal.is_empty(), "{unequal:#?}");
}
