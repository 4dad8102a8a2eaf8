use super::dedupe::{Print, Seen};
use crate::chess::GameId;
use crate::testing::read_games;

fn print(tags: &str, plies: usize) -> Print {
    let moves: Vec<&str> = ["Nf3", "Nf6", "Ng1", "Ng8"].into_iter().cycle().take(plies).collect();
    let pairs = tags.split(';').filter_map(|pair| pair.split_once('='));
    let tags: String = pairs.map(|(name, value)| format!("[{name} \"{value}\"]")).collect();
    Print::of(&read_games(format!("[Annotator \"\"] {tags} {} *", moves.join(" ")))[0])
}

#[test]
fn a_game_is_skipped_only_when_it_is_the_same_beyond_doubt() {
    let cases = [
        ("White=Alder, Ann", "White=ALDER,A.", 8, true),
        ("White=Alder, Ann B", "White=Ann Alder", 8, true),
        ("White=Alder, Ann", "White=Alder A", 8, true),
        ("White=Alder, Ann", "White=Alder, Anna", 80, false),
        ("White=Alder, Ann", "White=Alder, B", 80, false),
        ("White=Alder", "Black=Alder", 80, false),
        ("Date=1984.04.02", "Date=1991.10.12", 80, false),
        ("Date=1984.04.02", "Date=1984.??.??", 30, true),
        ("Date=1984.04.02", "Date=1984.??.??", 8, false),
        ("Event=Open;Date=1984.??.??", "Event=Cup;Date=1984.??.??", 30, false),
        ("Event=Open;Date=1984.04.02", "Event=1st Open;Date=1984.04.02", 30, true),
        ("Event=Open", "Event=1st Open", 80, true),
        ("Round=1;Result=1-0", "Round=2;Result=1-0", 0, false),
        ("Result=1-0", "Result=0-1", 0, false),
        ("Site=https://lichess.org/aaaaaaaa", "Site=https://lichess.org/aaaaaaaA", 80, false),
        ("Site=https://lichess.org/aaaaaaaa;Event=A", "Site=http://lichess.org/aaaaaaaa;Event=B", 4, true),
        ("UTCTime=10:00:00", "UTCTime=10:01:00", 4, false),
        ("FEN=4k3/8/8/8/8/8/8/4K2R w K -", "FEN=4k3/8/8/8/8/8/8/4K2R w - -", 0, false),
    ];
    for (first, second, plies, is_same) in cases {
        let mut seen = Seen::default();
        assert_eq!(seen.find_or_add(GameId(0), &print(first, plies)), None);
        assert_eq!(
            seen.find_or_add(GameId(1), &print(second, plies)).is_some(),
            is_same,
            "{first} and {second}"
        );
    }
}

#[test]
fn each_of_many_games_that_are_alike_is_found_again() {
    let (mut seen, rounds) = (Seen::default(), || (0..200).map(|round| print(&format!("Round={round}"), 4)));
    assert!(rounds().zip(0..).all(|(print, id)| seen.find_or_add(GameId(id), &print).is_none()));
    assert!(rounds().zip(0..).all(|(print, id)| seen.find_or_add(GameId(200), &print) == Some(GameId(id))));
}
