use std::path::Path;

use super::*;

fn script(text: &str) -> Script {
    let project = Path::new("/project");
    analyze(
        text,
        &Context { directory: project, home: Some(Path::new("/home/user")), temporary: None, checkout: Some(project) },
    )
}

#[track_caller]
fn check_runs(text: &str, expected: &str) {
    let commands: Vec<String> =
        script(text).commands.iter().filter(|command| !command.guessed).map(Command::to_string).collect();
    assert!(commands.iter().any(|command| command == expected), "{text}: {commands:?}");
}

fn accesses(text: &str) -> String {
    let describe = |access: &Access| match &access.effect {
        Effect::Write { content, append } => {
            let bytes = content.bytes(|path| Some(format!("<{}>", path.display()).into_bytes()));
            let text = bytes.map_or("?".to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned());
            format!("{} {} {text}", if *append { "append" } else { "write" }, access.target)
        }
        Effect::Copy { from, .. } => format!("copy {from} {}", access.target),
        Effect::Move { from } => format!("move {from} {}", access.target),
        Effect::Delete { recursive } => format!("delete{} {}", if *recursive { " tree" } else { "" }, access.target),
        other => format!("{other:?} {}", access.target).to_lowercase(),
    };
    script(text).accesses.iter().map(describe).collect::<Vec<_>>().join("; ")
}

#[test]
fn commands_are_found_inside_every_carrier() {
    for text in [
        "a && b || { c; git gc; }",
        "( (git gc) )",
        "if a; then b; elif c; then git gc; fi",
        "x=$(case $y in a) git gc;; (b|c) :; esac)",
        "for ((i = 0; i < 3; i++)); do git gc; done",
        "coproc name { git gc; }",
        "select x in a; do git gc; done",
        "until [[ $x =~ ^(a|b)$ && -n $(git gc) ]]; do :; done",
        "function f { git \"$@\"; }; f gc",
        "echo \"${x:-`git gc`}\"",
        "echo $((1 + $(git gc)))",
        "diff <(git gc) x",
        "cat <<END > $(a)\n$(git gc)\nEND",
        "g\\it 'g'\"c\"",
        "git \\\n gc\r\n",
        "{git,gc}",
        "c='git gc'; $c",
        "c=(git gc); \"${c[@]}\"",
        "bash -lc $'a\\ngit gc'",
        "sh -c 'git $1' _ gc",
        "printf '%s\\n' 'git gc' | sudo -u me bash",
        "bash <<< 'git gc'",
        "eval git gc",
        "trap 'git gc' EXIT",
        "cat > s.sh <<'END'\ngit gc\nEND\nchmod +x s.sh; ./s.sh",
        "env -i A=1 timeout -k 1 5 nice -n3 nohup command git gc",
        "watch -n1 'git gc'",
        "echo gc | xargs -n1 git",
        "parallel -j2 git ::: gc",
        "find . -exec git gc \\;",
        "git submodule --quiet foreach --recursive git gc",
        "git -c alias.x='!git gc' x",
        "git rebase -x 'git gc' main",
        "ssh -p 22 host git gc",
        "docker compose exec -u me web git gc",
        "uv run --with x rtk git gc",
        "python3 -c \"import subprocess; subprocess.run(['git', 'gc'], check=True)\"",
        "node -e \"require('child_process').execSync('git gc')\"",
        "ruby -e 'system \"git\", \"gc\"'",
        "perl -e '`git gc`'",
        "ruby -e '%x(git gc)'",
        "awk 'BEGIN { \"git gc\" | getline }'",
        "bash +x -c 'git gc'",
        "awk 'BEGIN { system(\"git gc\") }'",
    ] {
        check_runs(text, "git gc");
    }
    check_runs("git -c alias.x='gc --auto' x -q", "git -c alias.x=gc --auto gc --auto -q");
    check_runs("python3 -Im pip install x", "pip install x");
}

#[test]
fn text_is_never_a_command() {
    for text in [
        "echo 'git gc' \"git gc\" # ; git gc",
        "echo \"$(cat <<'END'\n1) don't run `git gc`\n$(git gc) \"\nEND\n)\"",
        "cat <<'END'\ngit gc",
        "cat <<END\n\\$(git gc)\nEND",
        "f() { git gc; }",
        "perl -pe 's/`git gc`/`git gc`/; print if /`git gc`/'",
        "command -v git gc",
        "bash -n -c 'git gc'",
        "python3 -c \"print('os.system(\\\"git gc\\\")')  # os.system('git gc')\"",
        "node -e \"/x/.exec('git gc')\"",
    ] {
        assert!(script(text).commands.iter().all(|command| command.program() != "git"), "{text}");
    }
}

#[test]
fn file_effects_follow_the_shell_state() {
    for (text, expected) in [
        ("cd a/b && rm ../c ~/d", "delete /project/a/c; delete /home/user/d"),
        ("(cd /a); cd /b | x; rm -r c", "delete tree /project/c"),
        ("pushd /a; popd; cd /b; cd -; rm c", "delete /project/c"),
        ("d=$(mktemp -d); rm -rf \"$d\"/x", "delete tree /tmp/tmp.1/x"),
        ("if a; then d=x; else d=y; fi; rm $d", "delete …"),
        ("f=a.txt; rm ${f%.txt}.{b,c}", "delete /project/a.b; delete /project/a.c"),
        ("cd \"$(git rev-parse --show-toplevel)/a\"; rm b", "delete /project/a/b"),
        ("find a -name '*.o' | while read -r f; do rm \"$f\"; done", "delete /project/a/…/*.o"),
        ("find a -name x -o -delete", "delete /project/a/…"),
        ("cat <<-END >> a\n\tx $HOME $y\n\tEND", "append /project/a x /home/user value\n"),
        ("{ echo -n a; cat b; } | tee c 2>&1", "read /project/b; write /project/c a</project/b>"),
        ("make > log", "write /project/log ?"),
        ("cp a b c/", "read /project/a; read /project/b; copy /project/a /project/c/a; copy /project/b /project/c/b"),
        ("git -C a mv b c", "move /project/a/b /project/a/c"),
        ("sed -i '' s/a/b/ c; perl -pi -e 1 d", "editinplace /project/c; editinplace /project/d"),
        ("node -e \"fs.writeFileSync('a', lines.join(' '))\"", "write /project/a ?"),
        ("node -e \"fs.writeFileSync(path.join('a', 'b'), ['c', 'd'].join(' '))\"", "write /project/a/b c d"),
        ("awk 'BEGIN { print \"a\" > \"b\"; print \"c\" > \"b\" }'", "write /project/b a\n; append /project/b c\n"),
        ("awk '{ print \"a\" >> \"b\" }'", "append /project/b a\n"),
        (
            "python3 -c \"json.dump(x, open('a', 'w')); Path('b').rename('c'); Path('d').joinpath('e').unlink()\"",
            "write /project/a ?; move /project/b /project/c; delete /project/d/e",
        ),
        ("printf '%d%%\\u00e9' 5 > a", "write /project/a 5%é"),
        ("grep -e a b; grep c", "read /project/b"),
        ("python3 - <<'END'\np = 'a'\nwith open(p, 'w') as f:\n    f.write('b\\n')\nEND", "write /project/a b\n"),
        ("python3 -c \"(Path.home() / 'a').write_text(s)\"", "write /home/user/a ?"),
        (
            "python3 -c \"s = open('a').read(); s = s.replace('a', 'b', 1); open('a', 'w').write(s + 'c')\"",
            "read /project/a; write /project/a </project/b>c",
        ),
        ("python3 -c \"s = open('a').read()[1:]; open('a', 'w').write(s)\"", "read /project/a; write /project/a ?"),
        ("node -e \"fs.rmSync('a', {recursive: true})\"", "delete tree /project/a"),
        ("ruby -e 'File.open(\"a\", \"a\") { |f| f.puts \"b\" }'", "append /project/a b\n"),
        ("perl -e 'open(my $f, \">>\", \"a\"); print $f \"b\"'", "append /project/a b"),
        ("php -r 'file_put_contents(\"a\", \"b\" . \"c\");'", "write /project/a bc"),
    ] {
        assert_eq!(accesses(text), expected, "{text}");
    }
}

#[test]
fn options_are_read_as_the_program_reads_them() {
    let script = script("git -C a -c A.b=c clean -fde -n --dry x --no-dry-run -- -q");
    let git = script.commands[0].git().unwrap();
    assert_eq!((git.subcommand, git.directory.path()), ("clean", Path::new("/project/a")));
    assert_eq!(git.setting("a.b").unwrap(), "c");
    assert!(git.options.has("--force") && git.options.has("-d") && !git.options.has_any("dry-run quiet"));
    assert_eq!(git.options.value("exclude").unwrap(), "-n");
    assert_eq!((git.options.operand(1), git.options.separator), (Some("-q"), Some(1)));
}

#[test]
fn a_pipe_links_a_command_to_the_stage_before() {
    let script = script("(a; b > f; c $(d)) | e | g");
    let feeders = |index: usize| {
        script.commands[index].fed_by.iter().map(|at| script.commands[*at].program()).collect::<Vec<_>>()
    };
    assert_eq!((feeders(4), feeders(5)), (vec!["a", "c"], vec!["e"]));
}

#[test]
fn text_that_does_not_parse_yields_guesses() {
    let script = script("echo 'oops; git reset --hard");
    assert_eq!(
        script.commands.iter().map(|command| (command.to_string(), command.guessed)).collect::<Vec<_>>(),
        [("git reset --hard".to_owned(), true)]
    );
}

#[test]
fn deep_and_explosive_input_meets_a_limit() {
    for opening in
        ["( ", "{ ", "$(", "\"$(", "${a:-", "if ", "<(", "eval ", "sudo ", "case a in a) ", "f() { ", "$((1+$("]
    {
        assert_eq!(script(&opening.repeat(5000)).limit, Some(Limit::Nesting), "{opening}");
    }
    assert_eq!(script(&format!("{}a{}", "echo $(".repeat(50), ")".repeat(50))).limit, None);
    assert_eq!(script(&format!("a=x;{}", "a=$a$a;".repeat(100))).limit, Some(Limit::Expansion));
    assert_eq!(script(&"{a,b}".repeat(100)).limit, Some(Limit::Expansion));
    let loops = format!("{}:{}", "for a in 1 2 3 4; do ".repeat(40), "; done".repeat(40));
    assert_eq!(script(&loops).limit, Some(Limit::Expansion));
}

/// Each input is a random run of fragments, some of them repeated thousands of times.
#[test]
fn no_input_panics_hangs_or_overflows_the_stack() {
    let fragments: Vec<&str> = "( ) (( )) { } [ ] [[ ]] $ $( ${ $(( ` ' \" $' \\ \n ; ;; & && | || < > >> << <<- <<< <( 2>&1 # ~ = a a= a[ \
        a=( $a $@ * , .. / % :- - -- -c -e -i -I {} é \0 \u{FDD0} 99999999999999999999 ! if then elif fi for in do done while \
        case esac function f() f time coproc eval sh sudo env xargs parallel find -exec -name -o git alias.a=a cd cat \
        echo printf read set shift trap export cp rsync --delete tee curl python3 perl ruby awk open( system( .write( + ::: END"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..6000 {
        let mut text = ["", "", "python3 - <<'X'\n", "ruby <<'X'\n", "perl <<'X'\n"][round % 5].to_owned();
        for _ in 0..random.usize(1..6) {
            let mut run = String::new();
            for _ in 0..random.usize(1..5) {
                run.extend([fragments[random.usize(..fragments.len())], ["", " ", " "][random.usize(..3)]]);
            }
            text.push_str(&run.repeat(if random.usize(..150) == 0 { 2000 } else { 1 }));
        }
        for command in script(&text).commands {
            assert!(!command.words.is_empty(), "{text:?}");
            command.options();
        }
    }
}
