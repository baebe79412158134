use std::fs;

use super::*;

struct Tree {
    root: tempfile::TempDir,
    watcher: Watcher,
}

impl Tree {
    fn new(files: &[(&str, &str)]) -> (Self, Cursor) {
        let mut tree = Self { root: tempfile::tempdir().unwrap(), watcher: Watcher::default() };
        files.iter().for_each(|(path, content)| tree.write(path, content));
        let mut cursor = Cursor::default();
        assert_eq!(tree.changes(&mut cursor), Changes::Unknown);
        (tree, cursor)
    }

    fn write(&self, path: &str, content: &str) {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn changes(&mut self, cursor: &mut Cursor) -> Changes {
        self.watcher.changes(self.root.path(), cursor)
    }
}

fn paths(names: &[&str]) -> Changes {
    Changes::Paths(names.iter().map(PathBuf::from).collect())
}

#[test]
fn each_cursor_sees_each_change_once() {
    let (mut tree, mut first) = Tree::new(&[("src/a", "")]);
    let mut second = first;
    tree.write("src/a", "x");
    assert_eq!(tree.changes(&mut first), paths(&["src/a"]));
    tree.write("new/deep/b", "x");
    assert_eq!(tree.changes(&mut first), paths(&["new/deep/b"]));
    assert_eq!(tree.changes(&mut first), paths(&[]));
    assert_eq!(tree.changes(&mut second), paths(&["new/deep/b", "src/a"]));
}

#[test]
fn a_moved_directory_is_followed() {
    let (mut tree, mut cursor) = Tree::new(&[("old/deep/a", "")]);
    fs::rename(tree.root.path().join("old"), tree.root.path().join("new")).unwrap();
    assert_eq!(tree.changes(&mut cursor), paths(&["new/deep/a", "old"]));
    tree.write("new/deep/a", "x");
    assert_eq!(tree.changes(&mut cursor), paths(&["new/deep/a"]));
}

#[test]
fn ignored_directories_and_other_checkouts_are_left_out() {
    let (mut tree, mut cursor) =
        Tree::new(&[(".gitignore", "build/\n"), (".git/HEAD", ""), ("other/.git", ""), ("src/a", "")]);
    ["src/build/a", ".git/HEAD", "other/a"].iter().for_each(|path| tree.write(path, "x"));
    assert_eq!(tree.changes(&mut cursor), paths(&[]));
    tree.write(".gitignore", "");
    assert_eq!(tree.changes(&mut cursor), Changes::Unknown);
    tree.write("src/build/a", "y");
    assert_eq!(tree.changes(&mut cursor), paths(&["src/build/a"]));
}

#[test]
fn a_flood_of_events_asks_for_a_sweep() {
    let (mut tree, mut cursor) = Tree::new(&[]);
    let mut files = ["a", "b"].map(|name| fs::File::create(tree.root.path().join(name)).unwrap());
    // The kernel merges equal events in a row, so the files take turns.
    (0..=MAX_LOG).for_each(|round| std::io::Write::write_all(&mut files[round % 2], b"x").unwrap());
    assert_eq!(tree.changes(&mut cursor), Changes::Unknown);
    tree.write("c", "x");
    assert_eq!(tree.changes(&mut cursor), paths(&["c"]));
}

#[test]
fn a_deleted_directory_may_come_back_and_a_moved_root_asks_for_a_sweep() {
    let (mut tree, mut cursor) = Tree::new(&[("src/a", "")]);
    fs::remove_dir_all(tree.root.path().join("src")).unwrap();
    assert_eq!(tree.changes(&mut cursor), paths(&["src/a"]));
    tree.write("src/b", "x");
    assert_eq!(tree.changes(&mut cursor), paths(&["src/b"]));
    let elsewhere = tempfile::tempdir().unwrap();
    fs::rename(tree.root.path(), elsewhere.path().join("moved")).unwrap();
    assert_eq!(tree.changes(&mut cursor), Changes::Unknown);
}
