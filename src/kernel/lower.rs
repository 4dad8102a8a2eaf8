//! From typed trees to a program. Equal subexpressions get one node.

use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;
use shakmaty::{ByColor, Color};

use super::changes::ViewReplay;
use super::lower_sets::SetLowering;
use super::program::{Node, NodeId, Program, Test, Viewed};
use super::view::View;
use super::words::WordSet;
use crate::language::{BoardTest, Expr, Fact, HeaderTest, Legal, Query};

/// Each has a replay of its own, so past this many, one replay of the whole board is cheaper.
const MOST_VIEWED: usize = 16;

/// For each side, that its king is attacked. Only the side to move can have that.
static KING_IS_ATTACKED: LazyLock<ByColor<Option<Expr>>> = LazyLock::new(|| {
    ByColor::new_with(|color| {
        let in_check = Query::parse(&format!("in_check({color})")).ok()?.of_plies();
        in_check.into_conjuncts().into_iter().find(|part| matches!(part, Expr::Board(_)))
    })
});

impl Program {
    /// For the positions of games. It spares what the moves between them show to be needless.
    pub fn new<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        Lowering { follows_games: true, ..Lowering::default() }.finish(roots)
    }

    /// Asks each question of the whole board, at every position.
    pub fn plain<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        Lowering::default().finish(roots)
    }
}

#[derive(Default)]
struct Lowering<'v> {
    follows_games: bool,
    sets: SetLowering<'v>,
    nodes: IndexSet<Node>,
    header_tests: IndexSet<HeaderTest>,
    viewed: Vec<Viewed>,
    /// What each of `viewed` asks.
    viewed_exprs: IndexSet<Expr>,
}

impl Lowering<'_> {
    fn finish<'a>(mut self, roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        let roots: Vec<NodeId> = roots.into_iter().map(|root| self.expr(root)).collect();
        let instructions = self.sets.into_instructions();
        let nodes: Vec<Node> = self.nodes.into_iter().collect();

        let (mut users, mut parents) = (vec![0; instructions.len()], vec![0; nodes.len()]);
        let mut costs: Vec<f32> = Vec::with_capacity(nodes.len());
        for node in &nodes {
            for &child in node.children().iter() {
                parents[child] += 1;
            }
            costs.push(match node {
                Node::Test(test, registers) => {
                    for &register in registers.iter() {
                        users[register] += 1;
                    }
                    test.cost() + registers.iter().map(|&register| instructions[register].cost()).sum::<f32>()
                }
                Node::Viewed(index) => {
                    let Viewed { replay, program } = &self.viewed[*index];
                    4.0 + replay.view.changing_share() * program.costs[program.roots[0]]
                }
                Node::InCheck(..) => 2.0,
                Node::Moves(_) => 6.0,
                Node::Legal(_) => 1e6,
                Node::Fact(Fact::Repetition(_)) => 30.0,
                Node::Fact(fact) if fact.sidecar().is_some() => 50.0,
                _ => 1.0 + node.children().iter().map(|&child| costs[child]).sum::<f32>(),
            });
        }
        for &root in roots.iter() {
            parents[root] += 1;
        }
        let several = |counts: Vec<usize>| counts.into_iter().map(|count| count > 1).collect();
        Program {
            instructions,
            shared_registers: several(users),
            nodes,
            shared_nodes: several(parents),
            costs,
            roots,
            header_tests: self.header_tests.into_iter().collect(),
            viewed: self.viewed,
        }
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.insert_full(node).0
    }

    fn expr(&mut self, expr: &Expr) -> NodeId {
        if let Some(view) = self.view_of(expr) {
            return self.viewed(expr, view);
        }
        let node = match expr {
            Expr::Constant(value) => Node::Constant(*value),
            Expr::Not(inner) => Node::Not(self.expr(inner)),
            Expr::And(parts) => Node::And(self.operands(self.without_implied(parts), Expr::And)),
            Expr::Or(parts) => Node::Or(self.operands(parts.iter().collect(), Expr::Or)),
            Expr::Header(test) => Node::Header(self.header_tests.insert_full(test.clone()).0),
            Expr::Ever(inner) => Node::Ever(self.expr(inner)),
            Expr::Count(inner, comparison) => Node::Count(self.expr(inner), *comparison),
            Expr::Time(op, parts) => {
                Node::Time(op.clone(), parts.iter().map(|part| self.expr(part)).collect())
            }
            Expr::Fact(fact) => Node::Fact(fact.clone()),
            Expr::Board(test) => {
                let node = self.board_test(test);
                match self.side_in_check(expr) {
                    Some(color) => Node::InCheck(color, self.add(node)),
                    None => node,
                }
            }
        };
        self.add(node)
    }

    fn view_of(&self, expr: &Expr) -> Option<View> {
        if self.follows_games && self.viewed.len() < MOST_VIEWED { View::of(expr) } else { None }
    }

    /// Those that can share a view are joined into one operand.
    fn operands(&mut self, parts: Vec<&Expr>, join: fn(Vec<Expr>) -> Expr) -> Vec<NodeId> {
        let (mut groups, mut others) = (Vec::<(View, Vec<Expr>)>::new(), Vec::new());
        for part in parts {
            let Some(view) = self.view_of(part) else {
                others.push(part);
                continue;
            };
            let shared = groups.iter_mut().find_map(|group| Some((group.0.shared_with(&view)?, group)));
            if let Some((wider, group)) = shared {
                group.0 = wider;
                group.1.push(part.clone());
            } else if self.viewed.len() + groups.len() < MOST_VIEWED {
                groups.push((view, vec![part.clone()]));
            } else {
                others.push(part);
            }
        }
        let mut operands: Vec<NodeId> =
            groups.into_iter().map(|(view, parts)| self.viewed(&join(parts), view)).collect();
        operands.extend(others.into_iter().map(|part| self.expr(part)));
        operands
    }

    fn viewed(&mut self, expr: &Expr, view: View) -> NodeId {
        let (index, is_new) = self.viewed_exprs.insert_full(expr.clone());
        if is_new {
            let program =
                Lowering { sets: SetLowering::in_view(&view), ..Lowering::default() }.finish([expr]);
            let replay = match self.viewed.iter().find(|earlier| earlier.replay.view == view) {
                Some(earlier) => earlier.replay.clone(),
                None => Arc::new(ViewReplay::new(view)),
            };
            self.viewed.push(Viewed { replay, program });
        }
        self.add(Node::Viewed(index))
    }

    /// Only the side to move can be in check.
    fn without_implied<'e>(&self, conjuncts: &'e [Expr]) -> Vec<&'e Expr> {
        let checked: Vec<Color> = conjuncts.iter().filter_map(|part| self.side_in_check(part)).collect();
        let is_implied =
            |part: &Expr| matches!(part, Expr::Fact(Fact::ToMove(color)) if checked.contains(color));
        conjuncts.iter().filter(|part| !is_implied(part)).collect()
    }

    fn side_in_check(&self, expr: &Expr) -> Option<Color> {
        if !self.follows_games || !matches!(expr, Expr::Board(BoardTest::Any(_))) {
            return None;
        }
        Color::ALL.into_iter().find(|&color| KING_IS_ATTACKED.get(color).as_ref() == Some(expr))
    }

    fn board_test(&mut self, test: &BoardTest) -> Node {
        let test = match test {
            _ if let Some(counted) = self.sets.counted(test) => counted,
            BoardTest::Move(filter) => return Node::Moves(Arc::new(WordSet::new(filter))),
            BoardTest::Legal(question) => return self.legal(*question),
            BoardTest::Any(set) => self.sets.any(set),
            BoardTest::Pattern(planes, extent) => self.sets.pattern(*planes, *extent),
            BoardTest::Compare(tally, comparison) => self.sets.compare(tally, *comparison),
        };
        let registers = self.sets.needed_for(test.operands());
        Node::Test(test, registers)
    }

    /// Moves are generated only behind a cheaper test.
    fn legal(&mut self, question: Legal) -> Node {
        let filter = match question {
            // A game cannot go on from a position without a move.
            Legal::NoMove if self.follows_games => Node::Fact(Fact::LastPly),
            Legal::CanMate => Node::Or(Color::ALL.map(|color| self.may_mate(color)).to_vec()),
            Legal::NoMove | Legal::CanDiscoverCheck => return Node::Legal(question),
        };
        Node::And(vec![self.add(filter), self.add(Node::Legal(question))])
    }

    fn may_mate(&mut self, color: Color) -> NodeId {
        let parts = [Node::Fact(Fact::ToMove(color)), Node::Test(Test::MayMate(color), Vec::new())];
        let parts = parts.map(|part| self.add(part));
        self.add(Node::And(parts.to_vec()))
    }
}
