//! This module holds the source to the structure that docs/architecture.md describes. Tests are exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

use crate::support::in_repository;

/// Below the crate's root: `["scan", "plan"]`.
type ModulePath = Vec<String>;

/// What one file names. Its paths start at the crate's root, or with the name of another crate.
#[derive(Default)]
struct SourceFile {
    path: ModulePath,
    submodules: Vec<String>,
    uses: Vec<ModulePath>,
    /// What it only passes on, by name.
    exports: BTreeMap<String, ModulePath>,
}

fn is_test(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        attribute.meta.require_list().is_ok_and(|list| list.tokens.to_string().contains("test"))
    })
}

/// Each name that a `use` brings in, with its path.
fn leaves(tree: &UseTree, mut path: ModulePath, found: &mut Vec<(String, ModulePath)>) {
    match tree {
        UseTree::Path(step) => {
            path.push(step.ident.to_string());
            leaves(&step.tree, path, found);
        }
        UseTree::Group(group) => group.items.iter().for_each(|tree| leaves(tree, path.clone(), found)),
        UseTree::Glob(_) => found.push(("*".to_owned(), path)),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            path.push(ident.to_string());
            found.push((ident.to_string(), path));
        }
    }
}

impl SourceFile {
    fn absolute(&self, written: ModulePath) -> ModulePath {
        let is_relative = ["self", "super"].contains(&&*written[0]) || self.submodules.contains(&written[0]);
        let mut path = if is_relative { self.path.clone() } else { Vec::new() };
        for step in written {
            match &*step {
                "crate" | "self" => {}
                "super" => _ = path.pop(),
                _ => path.push(step),
            }
        }
        path
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if is_test(&module.attrs) => return,
            Item::Mod(module) if module.content.is_none() => self.submodules.push(module.ident.to_string()),
            Item::Use(import) => {
                let mut found = Vec::new();
                leaves(&import.tree, Vec::new(), &mut found);
                for (name, written) in found {
                    let path = self.absolute(written);
                    match import.vis {
                        Visibility::Inherited => self.uses.push(path),
                        _ => _ = self.exports.insert(name, path),
                    }
                }
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let written: ModulePath = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if written.len() > 1 {
            self.uses.push(self.absolute(written));
        }
        visit::visit_path(self, path);
    }
}

const CRATES: [&str; 4] = ["src/engine", "src/store", "src/sql", "src"];

struct Crate(BTreeMap<ModulePath, SourceFile>);

impl Crate {
    /// Reads the crate whose `lib.rs` is in `folder`.
    fn read(folder: &str) -> Crate {
        let (mut files, mut unread) = (BTreeMap::new(), vec![ModulePath::new()]);
        while let Some(path) = unread.pop() {
            let stem = Path::new(&in_repository(folder)).join(path.join("/"));
            let candidates = [stem.join("lib.rs"), stem.join("mod.rs"), stem.with_extension("rs")];
            let text = candidates.iter().find_map(|file| fs::read_to_string(file).ok()).unwrap();
            let mut file = SourceFile { path: path.clone(), ..SourceFile::default() };
            file.visit_file(&syn::parse_file(&text).unwrap());
            unread
                .extend(file.submodules.iter().map(|name| [&path[..], std::slice::from_ref(name)].concat()));
            files.insert(path, file);
        }
        Crate(files)
    }

    /// The file that defines what a path names; the root for another crate's.
    fn home(&self, path: &[String]) -> &SourceFile {
        let len = (0..=path.len()).rfind(|&len| self.0.contains_key(&path[..len])).unwrap();
        let file = &self.0[&path[..len]];
        match path.get(len).and_then(|name| file.exports.get(name)) {
            Some(exported) if *exported != path[..=len] => self.home(exported),
            _ => file,
        }
    }

    fn imports(&self, file: &SourceFile) -> BTreeSet<&ModulePath> {
        let homes = file.uses.iter().map(|path| &self.home(path).path);
        homes.filter(|&home| !home.is_empty() && *home != file.path).collect()
    }
}

#[test]
fn a_module_uses_only_those_that_lib_declares_before_it() {
    for folder in ["src/engine", "src/store", "src"] {
        check_layers(&Crate::read(folder));
    }
}

fn check_layers(source: &Crate) {
    let layer = |path: &ModulePath| source.0[&Vec::new()].submodules.iter().position(|name| *name == path[0]);
    let mut imports = 0;
    for file in source.0.values() {
        for used in source.imports(file) {
            assert!(layer(used) <= layer(&file.path), "{:?} uses {used:?}", file.path);
            imports += 1;
        }
    }
    assert!(imports > 0);
}

/// Whoever writes a segment supplies an `Indexer` instead.
#[test]
fn the_stored_format_imports_neither_the_kernels_nor_the_language() {
    let source = Crate::read("src/store");
    let files = source.0.values().filter(|file| file.path.first().is_some_and(|name| name == "corpus"));
    let mut engine_modules = BTreeSet::new();
    for used in files.flat_map(|file| file.uses.iter().chain(file.exports.values())) {
        if let [name, module, ..] = &used[..]
            && name == "plyscan_engine"
        {
            engine_modules.insert(module.as_str());
        }
    }
    assert!(engine_modules.contains("chess"));
    assert!(!engine_modules.contains("kernel") && !engine_modules.contains("language"), "{engine_modules:?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in CRATES {
        check_circles(&Crate::read(folder));
    }
}

fn check_circles(source: &Crate) {
    let mut left: BTreeMap<_, _> = source.0.iter().map(|(path, file)| (path, source.imports(file))).collect();
    // A file that imports none of those left, or that none of them imports, is in no circle.
    loop {
        let imported: BTreeSet<_> = left.values().flatten().copied().collect();
        let present: BTreeSet<_> = left.keys().copied().collect();
        left.retain(|path, imports| imported.contains(path) && !imports.is_disjoint(&present));
        if left.len() == present.len() {
            break;
        }
    }
    assert!(left.is_empty(), "there is a circle among {:?}", left.keys());
}

#[test]
fn no_folder_has_more_than_twenty_source_files() {
    for folder in CRATES {
        let mut files: BTreeMap<ModulePath, usize> = BTreeMap::new();
        for file in Crate::read(folder).0.into_values() {
            // A module with submodules is the `mod.rs` of its own folder.
            let depth = file.path.len().saturating_sub(usize::from(file.submodules.is_empty()));
            *files.entry(file.path[..depth].to_vec()).or_default() += 1;
        }
        assert!(files.values().all(|&count| count <= 20), "{files:?}");
    }
}
