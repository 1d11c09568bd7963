//! The code is laid out as ARCHITECTURE.md says: imports between folders point one way, and the files of a
//! folder do not import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The path of a module from the crate's root, or a path as the code writes it.
type ModulePath = Vec<String>;

#[derive(Default)]
struct Module {
    /// The paths that its own code uses.
    used: Vec<ModulePath>,
    /// The paths that it imports or exports, by the name that they get.
    imported: BTreeMap<String, ModulePath>,
}

/// The paths of a `use` tree such as `super::{a, b::{c, d}}`, each with the name that it gets.
fn expand(tree: &str) -> Vec<(String, ModulePath)> {
    let (mut open, mut paths) = (vec![ModulePath::new()], Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let written = piece.trim_end_matches(['{', '}', ',']).trim();
        let (written, alias) = written.split_once(" as ").unwrap_or((written, ""));
        let mut path = open.last().unwrap().clone();
        let outer_length = path.len();
        path.extend(written.split("::").filter(|name| !name.is_empty()).map(String::from));
        if piece.ends_with('{') {
            open.push(path);
            continue;
        }
        if path.len() > outer_length {
            path.pop_if(|last| last == "self");
            paths.push((if alias.is_empty() { path.last().unwrap().clone() } else { alias.into() }, path));
        }
        if piece.ends_with('}') {
            open.pop();
        }
    }
    paths
}

fn parse(source: &str) -> Module {
    let before_tests = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut lines = before_tests.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let mut module = Module::default();
    while let Some(line) = lines.next() {
        let is_export = line.starts_with("pub") && line.contains(" use ");
        if !is_export && !line.starts_with("use ") {
            let paths = line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
            let paths = paths.filter(|path| path.contains("::"));
            module.used.extend(paths.map(|path| path.split("::").map(String::from).collect()));
            continue;
        }
        let mut tree = line.split_once("use ").unwrap().1.to_owned();
        while !tree.ends_with(';') {
            tree += lines.next().unwrap();
        }
        for (name, path) in expand(tree.trim_end_matches(';')) {
            if !is_export {
                module.used.push(path.clone());
            }
            module.imported.insert(name, path);
        }
    }
    module
}

fn read_modules(folder: &Path, parent: &ModulePath, modules: &mut BTreeMap<ModulePath, Module>) {
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        let mut path = parent.clone();
        if !["mod", "lib"].contains(&name) {
            path.push(name.into());
        }
        if file.is_dir() {
            read_modules(&file, &path, modules);
        } else if file.extension().is_some_and(|extension| extension == "rs") && name != "tests" {
            modules.insert(path, parse(&fs::read_to_string(file).unwrap()));
        }
    }
}

/// The module that defines what `path` names in the module `from`. Exports are followed to their origin.
fn resolve(modules: &BTreeMap<ModulePath, Module>, from: &ModulePath, path: &[String]) -> Option<ModulePath> {
    let mut current = from.clone();
    for (i, name) in path.iter().enumerate() {
        let child = [&current[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" | "beamtune" => current.clear(),
            "super" => _ = current.pop(),
            "self" => {}
            _ if modules.contains_key(&child) => current = child,
            _ => {
                let origin = modules[&current].imported.get(name).filter(|origin| origin[0] != *name);
                return match origin {
                    Some(origin) => resolve(modules, &current, &[origin, &path[i + 1..]].concat()),
                    None => (i > 0).then_some(current),
                };
            }
        }
    }
    None
}

/// For each folder, which of its files and subfolders import which. The folder's own `mod.rs` is `mod`.
fn imports_by_folder() -> BTreeMap<ModulePath, BTreeSet<(String, String)>> {
    let mut modules = BTreeMap::new();
    read_modules(Path::new("src"), &Vec::new(), &mut modules);
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (from, module) in &modules {
        for to in module.used.iter().filter_map(|path| resolve(&modules, from, path)).filter(|to| to != from)
        {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let member = |path: &ModulePath| path.get(shared).cloned().unwrap_or("mod".into());
            imports.entry(from[..shared].to_vec()).or_default().insert((member(from), member(&to)));
        }
    }
    imports
}

#[test]
fn imports_point_up_the_table_of_folders() {
    let page = fs::read_to_string("ARCHITECTURE.md").unwrap();
    let folders =
        Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix("| [`")?.split('`').next()));
    let present = fs::read_dir("src").unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.len(), present.count());
    let row = |name: &str| folders.iter().position(|&folder| folder == name);
    let imports = &imports_by_folder()[&Vec::new()];
    assert!(imports.contains(&("search".into(), "model".into())), "imports are not being found");
    let downward =
        Vec::from_iter(imports.iter().filter(|(from, to)| row(from).is_some() && row(to) > row(from)));
    assert!(downward.is_empty(), "{downward:?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut circles = imports_by_folder();
    for imports in circles.values_mut() {
        // An import that nothing leads to, or that leads nowhere, is on no circle.
        for _ in 0..imports.len() {
            let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
            imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        }
    }
    let lines = circles.iter().filter(|(_, imports)| !imports.is_empty());
    let lines =
        Vec::from_iter(lines.map(|(folder, imports)| format!("src/{}: {imports:?}", folder.join("/"))));
    assert!(lines.is_empty(), "\n{}", lines.join("\n"));
}
