//! This module defines one position as a weighted graph of squares, for PageRank and community detection.
//!
//! An edge leads from each piece's square to each square that the piece controls. Its weight is the piece's
//! [pressure](ControlField::pressure) there, and only edges of positive weight are kept. With 64 vertices, dense arrays
//! serve better than a graph library.

use shakmaty::{Bitboard, Square};

use super::power::{ControlField, Influence};

/// The damping factor of PageRank.
const DAMPING: f64 = 0.85;

pub struct ControlGraph {
    /// Each edge as its source square, its target square and its weight.
    edges: Vec<(usize, usize, f64)>,
}

impl ControlGraph {
    pub fn from_field(field: &ControlField<'_>) -> ControlGraph {
        let piece_edges = |piece: Influence| {
            piece
                .controlled()
                .into_iter()
                .map(move |square| (piece.square as usize, square as usize, field.pressure(&piece, square)))
        };
        ControlGraph { edges: field.all_pieces().flat_map(piece_edges).filter(|edge| edge.2 > 0.0).collect() }
    }

    /// Returns the weighted PageRank of each square. The ranks sum to 1.
    pub fn page_rank(&self) -> [f64; 64] {
        let mut outgoing = [0.0; 64];
        for &(from, _, weight) in &self.edges {
            outgoing[from] += weight;
        }
        let mut rank = [1.0 / 64.0; 64];
        for _ in 0..200 {
            let mut next = [0.0; 64];
            for &(from, to, weight) in &self.edges {
                next[to] += DAMPING * rank[from] * weight / outgoing[from];
            }
            // The rank that does not follow an edge is spread evenly over all squares.
            let spread = (1.0 - next.iter().sum::<f64>()) / 64.0;
            let previous = std::mem::replace(&mut rank, next.map(|share| share + spread));
            if previous.iter().zip(rank).all(|(old, new)| (old - new).abs() < 1e-13) {
                break;
            }
        }
        rank
    }

    /// Returns the communities of the undirected graph, largest first, by greedy modularity maximization (Clauset,
    /// Newman and Moore). A square without an edge is in no community.
    pub fn communities(&self) -> Vec<Bitboard> {
        let total: f64 = 2.0 * self.edges.iter().map(|edge| edge.2).sum::<f64>();
        let mut between = vec![[0.0; 64]; 64];
        for &(from, to, weight) in &self.edges {
            between[from][to] += weight / total;
            between[to][from] += weight / total;
        }
        let mut degrees: Vec<f64> = between.iter().map(|row| row.iter().sum()).collect();
        let mut members = Square::ALL.map(Bitboard::from);
        let mut alive: Vec<usize> = (0..64).filter(|&square| degrees[square] > 0.0).collect();
        loop {
            let pairs =
                alive.iter().enumerate().flat_map(|(index, &a)| alive[..index].iter().map(move |&b| (a, b)));
            let gains = pairs.map(|(a, b)| (between[a][b] - degrees[a] * degrees[b], a, b));
            let Some((_, kept, merged)) =
                gains.filter(|gain| gain.0 > 1e-12).max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            alive.retain(|&community| community != merged);
            for &other in &alive {
                between[kept][other] += between[merged][other];
                between[other][kept] = between[kept][other];
            }
            degrees[kept] += degrees[merged];
            members[kept] |= members[merged];
        }
        let mut communities: Vec<Bitboard> = alive.into_iter().map(|community| members[community]).collect();
        communities.sort_by_key(|squares| (std::cmp::Reverse(squares.count()), squares.first()));
        communities
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::attacks::king_attacks;

    use super::*;
    use crate::chess::State;
    use crate::measures::power::Weights;

    #[test]
    fn two_lone_kings_are_two_fights() {
        let graph = ControlGraph::from_field(&ControlField::new(
            &State::from_fen("8/6k1/8/8/8/8/8/K7 w - -").unwrap(),
            &Weights::default(),
        ));
        assert_eq!(graph.communities(), [Square::G7, Square::A1].map(|king| king_attacks(king).with(king)));
        // Every square gets x; the kings pass 0.85 x on, so 64 x + 1.7 x = 1.
        let (rank, x) = (graph.page_rank(), 1.0 / 65.7);
        for (square, expected) in
            [(Square::E4, x), (Square::B2, x * (1.0 + 0.85 / 3.0)), (Square::H8, x * (1.0 + 0.85 / 8.0))]
        {
            assert!((rank[square as usize] - expected).abs() < 1e-12, "{square}");
        }
    }
}
