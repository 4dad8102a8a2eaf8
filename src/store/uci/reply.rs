//! This module collects what an engine says in reply to some commands.
//!
//! The protocol asks that unknown words be ignored, so they are. A reply takes bounded memory, however much is said.

/// The most letters that are kept of a name or of a line that is quoted.
const QUOTED_LETTERS: usize = 100;
/// The options that plyscan sets, if the engine has them.
const OPTIONS: [&str; 5] = ["Threads", "Hash", "MultiPV", "UCI_AnalyseMode", "UCI_Chess960"];
/// The most moves that are kept of a principal variation.
const VARIATION_MOVES: usize = 32;

/// A score for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    Centipawns(i32),
    /// The side mates in so many moves or, if that is negative, is mated.
    Mate(i16),
}

/// A principal variation with its score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variation {
    pub score: Score,
    pub moves: Vec<String>,
}

#[derive(Default)]
pub struct Reply {
    pub name: Option<String>,
    pub options: Vec<&'static str>,
    /// The number of principal variations that were asked for.
    wanted: usize,
    /// The variations with exact scores that the engine is reporting now, the best first.
    reported: Vec<Variation>,
    /// The last complete list of variations with exact scores. A search that is stopped often ends with a mere bound.
    pub variations: Vec<Variation>,
    /// The last bound on the score of the best move.
    pub bound: Option<Score>,
    pub best_move: Option<String>,
    /// The greatest number of nodes that the engine has reported.
    pub nodes: u64,
    pub last_line: String,
}

impl Reply {
    pub fn expecting(variations: usize) -> Reply {
        Reply { wanted: variations, ..Reply::default() }
    }

    pub fn read(&mut self, line: &str) {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            [] => return,
            ["id", "name", ref name @ ..] if !name.is_empty() => self.name = Some(shortened(&name.join(" "))),
            ["option", "name", name, "type", ..] => {
                let known = OPTIONS.into_iter().find(|option| option.eq_ignore_ascii_case(name));
                self.options.extend(known.filter(|option| !self.options.contains(option)));
            }
            ["info", ref fields @ ..] => {
                self.read_info(fields.split(|&word| word == "string").next().unwrap_or(&[]))
            }
            ["bestmove", best, ..] => self.best_move = Some(shortened(best)),
            _ => {}
        }
        self.last_line = shortened(line.trim());
    }

    fn read_info(&mut self, fields: &[&str]) {
        let after =
            |key: &str| fields.iter().position(|&word| word == key).map_or(&[][..], |at| &fields[at + 1..]);
        let number = |key: &str| after(key).first()?.parse::<u64>().ok();
        self.nodes = self.nodes.max(number("nodes").unwrap_or(0));
        let score = match after("score") {
            ["cp", centipawns, ..] => centipawns.parse().ok().map(Score::Centipawns),
            ["mate", moves, ..] => moves.parse().ok().filter(|&moves| moves != 0).map(Score::Mate),
            _ => None,
        };
        let (Some(score), rank) = (score, number("multipv").unwrap_or(1)) else { return };
        if rank == 1 {
            self.reported.clear();
        }
        if fields.contains(&"lowerbound") || fields.contains(&"upperbound") {
            self.bound = if rank == 1 { Some(score) } else { self.bound };
        } else if rank == self.reported.len() as u64 + 1 && self.reported.len() < self.wanted {
            let moves = after("pv").iter().take(VARIATION_MOVES).map(|word| shortened(word)).collect();
            self.reported.push(Variation { score, moves });
            if self.reported.len() == self.wanted {
                self.variations = std::mem::take(&mut self.reported);
            }
        }
    }
}

fn shortened(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(QUOTED_LETTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(wanted: usize, lines: &str) -> Vec<Score> {
        let mut reply = Reply::expecting(wanted);
        lines.lines().for_each(|line| reply.read(line));
        reply.variations.iter().map(|variation| variation.score).collect()
    }

    #[test]
    fn the_last_exact_score_counts() {
        let lines = "info depth 9 score cp 31 wdl 80 900 20 nodes 500 pv e2e4\n\
                     info depth 10 score cp 90 lowerbound pv d2d4\n\
                     info string score cp 5\n\
                     info score cp much";
        assert_eq!(scores(1, lines), [Score::Centipawns(31)]);
    }

    #[test]
    fn two_variations_come_from_one_report() {
        let lines = "info multipv 1 score mate 2 pv a1a8\ninfo multipv 2 score cp -10 pv a1a2\n\
                     info multipv 1 score cp 900 upperbound pv a1a8\ninfo multipv 2 score cp 7 pv a1a3\n\
                     info multipv 1 score cp 800 pv a1a3";
        assert_eq!(scores(2, lines), [Score::Mate(2), Score::Centipawns(-10)]);
    }
}
