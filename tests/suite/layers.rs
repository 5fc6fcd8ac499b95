//! Imports run one way, in the order of the table in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn layers() -> Vec<String> {
    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let table = page.split("| `src/` |").nth(1).unwrap().split("\n\n").next().unwrap();
    let cells = table.lines().skip(2).map(|row| row.split('|').nth(1).unwrap());
    let names = cells.flat_map(|cell| cell.split(','));
    names.map(|name| name.trim_matches([' ', '`', '/']).to_owned()).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let inside = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    entries(folder).flat_map(inside).filter(|path| path.extension().unwrap() == "rs").collect()
}

/// The names that a file takes from the root of the crate, leaving out its comments and tests.
fn imports(source: &str) -> BTreeSet<String> {
    let lines = source.split("#[cfg(test)]").next().unwrap().lines();
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |text: &str| -> String {
        text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()
    };
    let mut names = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        let mut depth = 0;
        names.insert(word(path));
        for (at, sign) in path.char_indices() {
            depth += i32::from(sign == '{') - i32::from(sign == '}');
            match (depth, sign) {
                (0, _) => break,
                (1, '{' | ',') => _ = names.insert(word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

#[test]
fn imports_are_found_however_they_are_grouped() {
    let source = "// crate::no\nuse crate::{a,\n b::{no, x}, c};\nfn f() { crate::d::no(1, no) }";
    assert_eq!(Vec::from_iter(imports(source)), ["a", "b", "c", "d"]);
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let (layers, src) = (layers(), Path::new(ROOT).join("src"));
    let folders: BTreeSet<_> = entries(&src).filter(|path| path.is_dir()).collect();
    assert_eq!(folders, layers.iter().map(|layer| src.join(layer)).collect());
    let mut backwards = Vec::new();
    for (nth, layer) in layers.iter().enumerate() {
        for file in sources(&src.join(layer)) {
            let later = imports(&fs::read_to_string(&file).unwrap())
                .into_iter()
                .filter(|name| !layers[..=nth].contains(name));
            backwards.extend(later.map(|name| format!("{} imports {name}", file.display())));
        }
    }
    assert_eq!(backwards, [""; 0]);
}
