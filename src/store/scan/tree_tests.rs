//! This module tests searches of seeded random trees against searches of their lines, each compiled as a game.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use arrow::array::RecordBatch;
use arrow::compute::{concat_batches, take_record_batch};
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{LineId, TreeNode};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::language::{Expr, Library, Query};
use plyscan_engine::pgn;
use plyscan_engine::testing::{read_games, rng};

use super::run::node_finder::{ListedUnder, NodeFinder};
use super::tests::parse;
use super::{Plan, PlyMatcher, Scan, ScanOptions, TableScan};
use crate::columns::{Column, GameColumn, PlyColumn, TableKind};
use crate::corpus::{Corpus, Morsel};
use crate::testing::compile_text;
use crate::testing::naive_values::Generator;
use crate::testing::queries::{atom_cases, random_case};
use crate::testing::trees::{RandomTree, random_tree};

struct World {
    _folders: [tempfile::TempDir; 2],
    trees: Vec<RandomTree>,
    corpus: Corpus,
    flat: Corpus,
    /// The game and the line of each game of `flat`.
    origins: Vec<(usize, usize)>,
}

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let mut rng = rng(28);
    let trees: Vec<RandomTree> = (0..24).map(|_| random_tree(&mut rng)).collect();
    let (folder, corpus) =
        compile_text(&trees.iter().map(|tree| &*tree.pgn).collect::<String>(), &Default::default());
    let lines = trees.iter().flat_map(|tree| &tree.lines);
    let (flat_folder, flat) =
        compile_text(&lines.map(|line| &*line.pgn).collect::<String>(), &Default::default());
    let origins: Vec<_> = trees
        .iter()
        .enumerate()
        .flat_map(|(game, tree)| (0..tree.lines.len()).map(move |line| (game, line)))
        .collect();
    assert_eq!((corpus.games(), flat.games()), (trees.len() as u64, origins.len() as u64));
    World { _folders: [folder, flat_folder], trees, corpus, flat, origins }
});

fn only_morsel(corpus: &Corpus) -> (Morsel, Bits) {
    let morsel = corpus.morsel(corpus.morsels()[0]).unwrap();
    let all = Bits::ones(morsel.len());
    (morsel, all)
}

/// Returns the game, the line and the ply of each position of `flat` at which the condition holds.
fn in_flat_lines(condition: &Expr, options: ScanOptions) -> Vec<(usize, usize, usize)> {
    let (morsel, all) = only_morsel(&WORLD.flat);
    let ranges = PlyMatcher::new(std::slice::from_ref(condition), options).ranges(&morsel, &all).unwrap();
    let plies = ranges.into_iter().flat_map(|range| range.plies.map(move |ply| (range.index, ply)));
    plies.map(|(index, ply)| (WORLD.origins[index].0, WORLD.origins[index].1, ply)).collect()
}

/// Checks the games, the first nodes and all nodes that a condition finds. Returns whether a variation has a match.
fn assert_as_in_flat_lines(text: &str, options: ScanOptions) -> bool {
    let (condition, (morsel, all)) = (parse(text), only_morsel(&WORLD.corpus));
    let expected = in_flat_lines(&condition, ScanOptions { skip: false, ..options });
    assert!(in_flat_lines(&condition, options) == expected, "null moves in main lines: {text}");

    let games: BTreeSet<usize> = expected.iter().map(|&(game, ..)| game).collect();
    let found = |expr| {
        Scan::with_plan(&WORLD.corpus, Plan::new(expr, options))
            .select(WORLD.corpus.morsels()[0])
            .unwrap()
            .games
    };
    assert!(found(condition.clone().any_line()).iter().eq(games.iter().copied()), "games: {text}");
    assert_eq!(found(condition.clone().any_line().negated()).count(), all.len() - games.len(), "not: {text}");

    let finder = NodeFinder::new(&condition, options);
    let mut first = vec![None; all.len()];
    let mut by_node = BTreeMap::new();
    for &(game, line, ply) in &expected {
        first[game].get_or_insert(TreeNode { line: LineId(line as u32), ply });
        by_node.entry((game, WORLD.trees[game].lines[line].nodes[ply])).or_insert((game, line, ply));
    }
    assert_eq!(finder.first_nodes(&morsel, &all).unwrap(), first, "first nodes: {text}");
    let ranges = finder.all_nodes(&morsel, &all, ListedUnder::MatchingLine).unwrap();
    let nodes = ranges
        .into_iter()
        .flat_map(|range| range.plies.map(move |ply| (range.index, range.line.0 as usize, ply)));
    assert!(nodes.eq(BTreeSet::from_iter(by_node.values().copied())), "all nodes: {text}");
    by_node.values().any(|&(_, line, _)| line > 0)
}

fn options_of_round(round: usize) -> ScanOptions {
    let levels = VectorLevel::available();
    ScanOptions { skip: round % 5 != 4, level: levels[round % levels.len()] }
}

#[test]
fn each_predicate_and_theme_finds_in_a_tree_what_it_finds_in_its_lines() {
    let atoms = atom_cases(&[]).into_iter().map(|case| case.text);
    let themes = Library::all_themes().map(|theme| theme.name().to_owned());
    let others = [
        "repetition(2)",
        "Next(repetition(3))",
        "Prev(eval(>, 0)) and nag(3)",
        "any(moved_to)",
        "ply_count + white_elo < 1510",
        "popcount(occupied) > ply_count",
        "opening_name(Pawn)",
    ]
    .map(str::to_owned);
    let texts: Vec<String> = atoms.chain(themes).chain(others).collect();
    let in_variations =
        texts.iter().filter(|text| assert_as_in_flat_lines(text, ScanOptions::default())).count();
    assert!(2 * in_variations > texts.len(), "{in_variations} of {}", texts.len());
}

#[test]
fn random_queries_find_in_a_tree_what_they_find_in_its_lines() {
    let (mut rng, atoms, mut in_variations) = (rng(29), atom_cases(&[]), 0);
    let rounds = std::env::var("PLYSCAN_RANDOM_QUERIES").map_or(150, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let text = match round % 3 {
            0 => Generator { rng: &mut rng, variables: 0 }.condition(1 + round / 3 % 2).text,
            depth => random_case(&mut rng, &atoms, &[], depth + 1).text,
        };
        if Query::parse(&text).is_ok() {
            in_variations += usize::from(assert_as_in_flat_lines(&text, options_of_round(round)));
        }
    }
    assert!(4 * in_variations > rounds, "{in_variations}");
}

fn table(corpus: &Corpus, kind: TableKind, columns: &[Column], filter: Expr) -> RecordBatch {
    let table = TableScan::new(corpus, kind, columns.to_vec(), filter);
    let selection = table.scan.select(corpus.morsels()[0]).unwrap();
    let batches: Vec<_> = table.batches(vec![selection], None).unwrap().map(Result::unwrap).collect();
    concat_batches(&table.schema(), &batches).unwrap()
}

#[test]
fn the_table_nodes_has_each_node_once_with_the_columns_of_its_line() {
    // These are the rows of the flat lines that stand for a node, and whether it lies in a variation.
    let (mut rows, mut row) = (Vec::new(), 0u32);
    for &(game, line) in &WORLD.origins {
        let tree = &WORLD.trees[game];
        for ply in 0..tree.lines[line].nodes.len() {
            rows.extend((tree.owner(line, ply) == line).then_some((row, line > 0)));
            row += 1;
        }
    }
    let is_of_position =
        |column: &Column| column.game_column().is_none_or(|column| column == GameColumn::Tags);
    let columns: Vec<Column> = TableKind::Plies.columns().into_iter().filter(is_of_position).collect();
    // The columns that follow pieces or clocks need whole lines, and the others are tested without those too.
    for columns in std::iter::once(&columns[..]).chain(columns.chunks(3)) {
        let plies = table(&WORLD.flat, TableKind::Plies, columns, Expr::Constant(true));
        for (filter, only_variations) in [(Expr::Constant(true), false), (parse("in_variation"), true)] {
            let kept = rows
                .iter()
                .filter(|&&(_, in_variation)| in_variation || !only_variations)
                .map(|&(row, _)| row);
            let expected =
                take_record_batch(&plies, &arrow::array::UInt32Array::from_iter_values(kept)).unwrap();
            let nodes = table(&WORLD.corpus, TableKind::Nodes, columns, filter);
            for (index, column) in columns.iter().enumerate() {
                assert!(nodes.column(index) == expected.column(index), "{}", column.name());
            }
        }
    }
    let count = |filter| {
        table(&WORLD.corpus, TableKind::Nodes, &[Column::Ply(PlyColumn::Ply)], parse(filter)).num_rows()
    };
    assert!(
        count("Next(in_variation) and not in_variation") > 0
            && count("Prev(in_variation) and not in_variation") == 0
    );
}

#[test]
fn trees_and_null_moves_verify_and_each_line_is_exported_as_its_game() {
    WORLD.corpus.verify().unwrap();
    WORLD.flat.verify().unwrap();
    for (game, tree) in WORLD.corpus.all_games().zip(&WORLD.trees) {
        let (_, game) = game.unwrap();
        let again = read_games(pgn::game_text(&game, None)).remove(0);
        assert!(again.words == game.words && again.variations == game.variations);
        for (number, line) in tree.lines.iter().enumerate().skip(1) {
            let (found, expected) = (
                pgn::line_as_game(game.clone(), LineId(number as u32)).unwrap(),
                read_games(&line.pgn).remove(0),
            );
            assert_eq!(pgn::game_text(&found, None), pgn::game_text(&expected, None));
        }
    }
}
