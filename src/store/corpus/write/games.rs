//! Writes whole games and rejects as new segments of a transaction. Edits use this to rewrite the games of existing
//! segments.

use arrow::array::RecordBatch;
use plyscan_engine::chess::{Game, GameId};

use crate::Result;
use crate::corpus::{Grouper, Reject, Transaction};

impl Transaction {
    /// Writes the games, and then the rejects. The ids must ascend, and follow those of the segments that are listed so
    /// far.
    pub fn write_games(
        &mut self,
        mut games: impl Iterator<Item = Result<(GameId, Game)>>,
        mut rejects: impl Iterator<Item = Result<RecordBatch>>,
    ) -> Result<()> {
        let mut groups = Grouper::default();
        self.write(|| {
            while !groups.has_full_group() {
                if let Some((id, game)) = games.next().transpose()? {
                    groups.add_game(id, game);
                } else if let Some(batch) = rejects.next() {
                    Reject::read(&batch?).into_iter().for_each(|reject| groups.add_reject(reject));
                } else {
                    break;
                }
            }
            Ok(groups.next_group())
        })
    }
}
