//! This module lowers the conditions of a typed expression tree to the nodes of a [`Program`].
//!
//! Equal subexpressions share one node. When the positions are consecutive plies of games, the lowering also picks
//! shortcuts, none of which changes an answer. It evaluates a condition on a [`View`] (the few numbers that the
//! condition reads of a board), reads checks from stored bits, and looks for mate and stalemate only at the last ply.

pub mod analyze;
pub mod assembler;
mod guards;
mod material_change;
pub mod numbers;
pub mod sets;

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use indexmap::IndexSet;
use shakmaty::{ByColor, Color};

use self::assembler::Assembler;
use super::ir::instruction::{
    Formula, Instruction, Load, LoadSource, NodeId, Operand, Product, Register, Test,
};
use super::ir::program::{BoundBody, GameTest, Node, Program, Series, Viewed};
use super::simd::words::WordSet;
use super::view::View;
use super::view::changes::ViewReplay;
use crate::chess::{MoveSquares, PieceSet};
use crate::language::{
    Binding, BoardTest, Expr, Fact, Legal, MoveFilter, Number, Set, Subtree, TimeOp, Variable,
};

/// The most conditions of a program that get a view. Each needs its own replay, so beyond this number one replay of the
/// whole board is cheaper.
const MOST_VIEWED: usize = 16;

/// For each side, this holds the expression which says that its king is attacked. It can hold only for the side to
/// move.
static KING_IS_ATTACKED: LazyLock<ByColor<Expr>> = LazyLock::new(|| {
    ByColor::new_with(|color| {
        let attacked = Set::Pieces(PieceSet::side(!color)).attacks(Set::EMPTY);
        Expr::any(Set::and([Set::Pieces(PieceSet::piece(color.king())), attacked]))
    })
});

impl Program {
    /// Compiles conditions for consecutive positions of games. The program skips work that the moves between them show
    /// to be needless.
    pub fn new<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        Lowering { follows_games: true, ..Lowering::default() }.conditions(roots)
    }

    /// Compiles conditions without shortcuts. The program evaluates each on the whole board, at every position.
    pub fn plain<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        Lowering::default().conditions(roots)
    }

    /// Compiles a number. The program's only root says where the number is known. `follows_games` enables the shortcuts
    /// of [`Program::new`].
    pub fn for_number(number: &Number, follows_games: bool) -> Program {
        let mut lowering = Lowering { follows_games, ..Lowering::default() };
        let (known, value) = lowering.number_in_new_scope(number);
        lowering.finish(vec![known], Some(value))
    }
}

/// A program under construction.
#[derive(Default)]
pub struct Lowering<'v> {
    /// Whether the positions are consecutive plies of games, which allows the shortcuts.
    follows_games: bool,
    /// The view whose inputs the program reads. `None` means that the inputs are the planes of the board.
    pub view: Option<&'v View>,
    pub scope: LaneScope,
    pub assembler: Assembler,
    /// A cache of the intersections of planes that make up each set of pieces. They are slow to find, and a large query
    /// needs the same few many times.
    pub covers: HashMap<PieceSet, Vec<Vec<Operand>>>,
    /// A cache of the move words that pass each filter, which are slow to list.
    word_sets: HashMap<MoveFilter, Arc<WordSet>>,
    pub nodes: IndexSet<Node>,
    pub series: IndexSet<Series>,
    pub game_tests: IndexSet<GameTest>,
    pub viewed: Vec<Viewed>,
    /// The expression of each entry of `viewed`.
    viewed_exprs: IndexSet<Expr>,
    pub bodies: Vec<Program>,
}

/// The context, within one test, of the set or number that is being lowered.
pub struct LaneScope {
    /// The distance, in plies, from the tested position to the one that the set or number refers to.
    pub offset: isize,
    /// The offsets of the plies that the game is known to have.
    known: RangeInclusive<isize>,
    /// The variable and the register of each enclosing loop, the innermost last.
    pub members: Vec<(Variable, Register)>,
}

impl Default for LaneScope {
    fn default() -> LaneScope {
        LaneScope { offset: 0, known: 0..=0, members: Vec::new() }
    }
}

/// Unwraps a chain of `Prev` or a chain of `Next`. Returns its offset in plies, negative for `Prev`, and the condition
/// inside it.
fn at_distance(mut expr: &Expr) -> (isize, &Expr) {
    let mut offset: isize = 0;
    while let Expr::Time(op, operands) = expr
        && let Some(step) = op.offset().filter(|&step| step != -offset.signum())
    {
        (offset, expr) = (offset + step, &operands[0]);
    }
    (offset, expr)
}

impl Lowering<'_> {
    fn conditions<'a>(mut self, roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        let roots = roots.into_iter().map(|root| self.expr(root)).collect();
        self.finish(roots, None)
    }

    /// Returns the id of the node, and adds it unless an equal one exists.
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.insert_full(node).0
    }

    /// Runs `lower` in an empty scope. This is for what is evaluated on its own, before the test that loads it.
    pub fn in_new_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let scope = std::mem::take(&mut self.scope);
        let lowered = lower(self);
        self.scope = scope;
        lowered
    }

    pub fn formula(&mut self, set: &Set) -> Formula {
        let register = self.in_new_scope(|this| this.register(set));
        self.assembler.formula(register)
    }

    /// Adds the series unless an equal one exists, and returns an operand that loads it.
    pub fn series(&mut self, series: Series) -> Operand {
        let id = self.series.insert_full(series).0;
        self.load(LoadSource::Series(id))
    }

    pub fn test(&self, test: Test) -> Node {
        let calculation = self.assembler.calculation(test.operands());
        Node::Test(test, calculation)
    }

    /// Returns a mask that is full where the game has the ply at the scope's offset, or `None` if the game is already
    /// known to have it.
    pub fn is_in_game(&mut self) -> Option<Operand> {
        if self.scope.known.contains(&self.scope.offset) {
            return None;
        }
        let node = self.has_ply(self.scope.offset);
        Some(self.emit(Instruction::Load(Load { source: LoadSource::Holds(node), offset: 0 })))
    }

    /// Returns a node that holds where the game has a ply at `offset` from the current one.
    fn has_ply(&mut self, offset: isize) -> NodeId {
        self.add(match usize::try_from(offset) {
            Ok(plies) => Node::PliesLeft(plies),
            Err(_) => Node::PliesBefore(offset.unsigned_abs()),
        })
    }

    /// Returns a node that holds where the set is not empty.
    ///
    /// An intersection is empty where the game lacks the ply that one of its parts refers to. Separate nodes test that,
    /// because one bit for each slot is faster to test than a register.
    fn has_square(&mut self, set: &Set) -> Node {
        let offsets = set.factors().iter().filter_map(|part| Some(part.at_distance()?.0));
        let (first, last) =
            offsets.fold((0, 0), |(first, last), offset| (offset.min(first), offset.max(last)));
        self.scope.known = first..=last;
        let test = self.any(set);
        self.scope.known = 0..=0;
        let test = self.test(test);
        if first == last {
            return test;
        }
        let mut operands: Vec<NodeId> = [first, last]
            .into_iter()
            .filter(|&offset| offset != 0)
            .map(|offset| self.has_ply(offset))
            .collect();
        operands.push(self.add(test));
        Node::And(operands)
    }

    /// Compiles `body` as a program of its own, which runs once for each value of `variable` in `over`.
    pub fn bound(&mut self, variable: Variable, over: &Set, body: &Expr) -> BoundBody {
        let game_tests = std::mem::take(&mut self.game_tests);
        let mut program = Lowering { follows_games: self.follows_games, game_tests, ..Lowering::default() }
            .conditions([body]);
        self.game_tests = std::mem::take(&mut program.game_tests).into_iter().collect();
        self.bodies.push(program);
        let body = self.bodies.len() - 1;
        BoundBody { variable, over: self.formula(over), body }
    }

    /// Lowers `SomePiece`. Conjuncts that do not mention the piece are moved out, and so evaluated only once.
    fn some_piece(&mut self, Binding { variable, over, body }: &Binding) -> Node {
        let (of_piece, others): (Vec<_>, Vec<_>) = body
            .clone()
            .into_conjuncts()
            .into_iter()
            .partition(|part| variable.occurs_in(Subtree::Condition(part)));
        let bound = self.bound(*variable, over, &Expr::and(of_piece));
        Node::And(vec![self.expr(&Expr::and(others)), self.add(Node::SomePiece(bound))])
    }

    pub fn expr(&mut self, expr: &Expr) -> NodeId {
        if let Some(view) = self.view_of(expr) {
            return self.viewed(expr, view);
        }
        let node = match expr {
            Expr::Constant(value) => Node::Constant(*value),
            Expr::Not(inner) => Node::Not(self.expr(inner)),
            Expr::And(parts) => {
                let operands = self.operands(self.without_implied(parts), Expr::And);
                Node::And(self.flattened(operands))
            }
            Expr::Or(parts) => Node::Or(self.operands(parts.iter().collect(), Expr::Or)),
            Expr::Header(test) => Node::Game(self.game_tests.insert_full(GameTest::Header(test.clone())).0),
            Expr::AnyLine(inner) => {
                Node::Game(self.game_tests.insert_full(GameTest::AnyLine((**inner).clone())).0)
            }
            Expr::Ever(inner) => Node::Ever(self.expr(inner)),
            Expr::Count(inner, comparison) => Node::Count(self.expr(inner), *comparison),
            Expr::Time(TimeOp::Prev | TimeOp::Next, _) => {
                let (offset, inner) = at_distance(expr);
                let in_game = self.has_ply(offset);
                if *inner == Expr::Constant(true) {
                    return in_game;
                }
                Node::At(offset, [in_game, self.expr(inner)])
            }
            Expr::Time(op, parts) => {
                let node = Node::Time(op.clone(), parts.iter().map(|part| self.expr(part)).collect());
                let guard =
                    if self.follows_games && *op == TimeOp::Line { self.line_guard(expr) } else { None };
                self.guarded(guard, node)
            }
            Expr::Fact(fact) => Node::Fact(fact.clone()),
            Expr::Compare(number, comparison) => {
                let passes = self.compared(number, *comparison);
                self.test(Test::Any(Product::new(vec![passes])))
            }
            Expr::SomePiece(binding) => self.some_piece(binding),
            Expr::Board(BoardTest::Any(Set::Moved(MoveSquares::To))) if self.follows_games => {
                Node::Fact(Fact::AfterMove)
            }
            Expr::Board(test) => {
                let node = self.board_test(test);
                match self.side_in_check(expr) {
                    Some(color) => Node::InCheck(color, self.add(node)),
                    None => {
                        let guard = if self.follows_games { self.reach_guard(test) } else { None };
                        self.guarded(guard, node)
                    }
                }
            }
        };
        self.add(node)
    }

    fn guarded(&mut self, guard: Option<NodeId>, node: Node) -> Node {
        match guard {
            Some(guard) => Node::And(vec![guard, self.add(node)]),
            None => node,
        }
    }

    /// Replaces each conjunct that is a conjunction by its own operands, and drops repeats. The evaluator can then put all
    /// the cheap ones first.
    fn flattened(&self, conjuncts: Vec<NodeId>) -> Vec<NodeId> {
        let mut flat = IndexSet::<NodeId>::new();
        for conjunct in conjuncts {
            match &self.nodes[conjunct] {
                Node::And(operands) => flat.extend(operands.iter().copied()),
                _ => flat.extend([conjunct]),
            }
        }
        flat.into_iter().collect()
    }

    /// Returns the view on which `expr` should be evaluated, or `None` if it should not get one.
    fn view_of(&self, expr: &Expr) -> Option<View> {
        if self.follows_games && self.viewed.len() < MOST_VIEWED { View::for_expr(expr) } else { None }
    }

    /// Lowers the operands of `and` or `or`. Operands that can share a view are combined into one with `join`.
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
            let program = Lowering { view: Some(&view), ..Lowering::default() }.conditions([expr]);
            let replay = match self.viewed.iter().find(|earlier| earlier.replay.view == view) {
                Some(earlier) => earlier.replay.clone(),
                None => Arc::new(ViewReplay::new(view)),
            };
            self.viewed.push(Viewed { replay, program });
        }
        self.add(Node::Viewed(index))
    }

    /// Drops a conjunct which says that a side is to move if another says that it is in check, since only the side to
    /// move can be.
    fn without_implied<'e>(&self, conjuncts: &'e [Expr]) -> Vec<&'e Expr> {
        let checked: Vec<Color> = conjuncts.iter().filter_map(|part| self.side_in_check(part)).collect();
        let is_implied =
            |part: &Expr| matches!(part, Expr::Fact(Fact::ToMove(color)) if checked.contains(color));
        conjuncts.iter().filter(|part| !is_implied(part)).collect()
    }

    /// Returns the side whose king `expr` tests for attack, if stored checks can answer it.
    fn side_in_check(&self, expr: &Expr) -> Option<Color> {
        Color::ALL.into_iter().find(|&color| self.follows_games && KING_IS_ATTACKED.get(color) == expr)
    }

    fn board_test(&mut self, test: &BoardTest) -> Node {
        let test = match test {
            _ if let Some(counted) = self.counted(test) => counted,
            BoardTest::Move(filter) => {
                return Node::Moves(
                    self.word_sets.entry(*filter).or_insert_with(|| Arc::new(WordSet::new(filter))).clone(),
                );
            }
            BoardTest::Legal(question) => return self.legal(*question),
            BoardTest::Any(set) => return self.has_square(set),
            BoardTest::Pattern(planes, extent) => self.pattern(*planes, *extent),
            BoardTest::Compare(tally, comparison) if let [(1, set)] = &tally[..] => {
                Test::Count(Product::new(self.factors(set)), *comparison)
            }
            BoardTest::Compare(tally, comparison) => Test::Compare(self.tally(tally), *comparison),
        };
        self.test(test)
    }

    /// Lowers a question about legal moves. Where a cheaper test exists, moves are generated only if that passes.
    fn legal(&mut self, question: Legal) -> Node {
        let filter = match question {
            // A game cannot go on from a position without a move.
            Legal::NoMove if self.follows_games => Node::Fact(Fact::LastPly),
            Legal::CanMate => Node::Or(Color::ALL.map(|color| self.may_mate(color)).to_vec()),
            Legal::NoMove | Legal::CanDiscoverCheck | Legal::CanTakeEnPassant | Legal::Rights { .. } => {
                return Node::Legal(question);
            }
        };
        Node::And(vec![self.add(filter), self.add(Node::Legal(question))])
    }

    fn may_mate(&mut self, color: Color) -> NodeId {
        let parts = [Node::Fact(Fact::ToMove(color)), self.test(Test::MayMate(color))];
        let parts = parts.map(|part| self.add(part));
        self.add(Node::And(parts.to_vec()))
    }
}
