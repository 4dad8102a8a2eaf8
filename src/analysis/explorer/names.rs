//! The name of a line, from the Opening tags of its games.

use foldhash::HashMap;

/// How many games have each Opening tag.
#[derive(Clone, Default)]
pub struct NameCounts(HashMap<String, u64>);

impl NameCounts {
    pub fn add(&mut self, name: &str, games: u64) {
        match self.0.get_mut(name) {
            Some(count) => *count += games,
            None => _ = self.0.insert(name.to_owned(), games),
        }
    }

    pub fn merge(&mut self, other: &NameCounts) {
        other.0.iter().for_each(|(name, &games)| self.add(name, games));
    }

    /// Up to a colon or a comma.
    pub fn shared_name(&self) -> Option<String> {
        self.shared_start(|next| matches!(next, ':' | ','))
    }

    /// The longest start that four in five of the names have, and that ends before such a letter or with the name.
    pub fn shared_start(&self, may_follow: fn(char) -> bool) -> Option<String> {
        let mut starts: HashMap<&str, u64> = HashMap::default();
        for (name, &games) in &self.0 {
            for end in name.match_indices(may_follow).map(|(end, _)| end).chain([name.len()]) {
                *starts.entry(&name[..end]).or_default() += games;
            }
        }
        let all: u64 = self.0.values().sum();
        let shared = starts.into_iter().filter(|&(_, games)| 5 * games >= 4 * all);
        shared.max_by_key(|(start, _)| start.len()).map(|(start, _)| start.to_owned())
    }
}
