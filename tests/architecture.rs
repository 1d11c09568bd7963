//! The code is laid out as ARCHITECTURE.md says.

use std::fs;
use std::path::Path;

fn sources(folder: &Path) -> String {
    let read = |path: &Path| if path.is_dir() { sources(path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn imports_point_up_the_table_of_folders() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("ARCHITECTURE.md")).unwrap();
    let folders =
        Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix("| [`")?.split('`').next()));
    let present =
        fs::read_dir(root.join("src")).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.len(), present.count());
    for (i, folder) in folders.iter().enumerate() {
        let code = sources(&root.join("src").join(folder));
        let imports = code.lines().filter(|line| !line.trim_start().starts_with("//"));
        for path in imports.flat_map(|line| line.split("crate::").skip(1)) {
            let heads = path.strip_prefix('{').map_or(vec![path], |group| group.split(", ").collect());
            let mut names =
                heads.into_iter().filter_map(|head| head.split(|c: char| !c.is_alphabetic()).next());
            assert!(!names.any(|name| folders[i + 1..].contains(&name)), "{folder} uses crate::{path}");
        }
    }
}
