//! The types of expressions. They are known without expanding any definition.

/// Some parameters of one definition, by index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParameterSet(u16);

impl ParameterSet {
    pub const NONE: ParameterSet = ParameterSet(0);

    pub const fn only(index: usize) -> ParameterSet {
        ParameterSet(1 << index)
    }

    #[must_use]
    pub fn union(self, other: ParameterSet) -> ParameterSet {
        ParameterSet(self.0 | other.0)
    }

    pub fn contains(self, index: usize) -> bool {
        index < super::limits::PARAMETERS && self.0 >> index & 1 == 1
    }
}

/// Whether a condition has some property: of itself, or if one of these parameters' arguments has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    itself: bool,
    through: ParameterSet,
}

impl Property {
    const NO: Property = Property { itself: false, through: ParameterSet::NONE };
    const YES: Property = Property { itself: true, ..Property::NO };

    fn or(self, other: Property) -> Property {
        Property { itself: self.itself || other.itself, through: self.through.union(other.through) }
    }
}

/// What the value of a condition depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependence {
    /// It can differ from ply to ply.
    varies: Property,
    /// A board that stands alone cannot answer it.
    needs_game: Property,
}

impl Dependence {
    pub const NOTHING: Dependence = Dependence { varies: Property::NO, needs_game: Property::NO };

    /// Whatever the argument for this parameter does.
    pub const fn like_parameter(index: usize) -> Dependence {
        let inherited = Property { itself: false, through: ParameterSet::only(index) };
        Dependence { varies: inherited, needs_game: inherited }
    }

    #[must_use]
    pub fn with(self, other: Dependence) -> Dependence {
        Dependence { varies: self.varies.or(other.varies), needs_game: self.needs_game.or(other.needs_game) }
    }

    /// That of a call, from that of its definition and those of its arguments.
    #[must_use]
    pub fn applied_to(self, arguments: &[Dependence]) -> Dependence {
        let applied = |property: fn(&Dependence) -> Property| {
            let Property { itself, through } = property(&self);
            let inherited = arguments.iter().enumerate().filter(|&(index, _)| through.contains(index));
            inherited
                .map(|(_, argument)| property(argument))
                .fold(Property { itself, ..Property::NO }, Property::or)
        };
        Dependence { varies: applied(|of| of.varies), needs_game: applied(|of| of.needs_game) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Condition(Dependence),
    Set,
    /// A number that is the same in every position.
    Constant,
    /// A number that counts squares.
    SquareCount,
    /// `Count(P)`, which can only be compared.
    PlyCount,
}

impl Type {
    pub const GAME: Type = Type::Condition(Dependence { varies: Property::NO, needs_game: Property::YES });
    pub const POSITION: Type =
        Type::Condition(Dependence { varies: Property::YES, needs_game: Property::NO });
    pub const TRACE: Type = Type::Condition(Dependence { varies: Property::YES, needs_game: Property::YES });
    pub const LIKE_OPERAND: Type = Type::Condition(Dependence::like_parameter(0));

    pub fn describe(self) -> &'static str {
        match self {
            Type::Condition(_) => "a condition",
            Type::Set => "a set of squares",
            Type::Constant | Type::SquareCount => "a number",
            Type::PlyCount => "a count of plies",
        }
    }

    /// Where the arguments for conditions are about the board.
    pub fn yields(self) -> Yields {
        match self {
            Type::Condition(Dependence { varies: Property::NO, .. }) => Yields::Game,
            Type::Condition(Dependence { needs_game, .. }) if needs_game.itself => Yields::Trace,
            Type::Condition(_) => Yields::Position,
            Type::Set => Yields::Set,
            Type::Constant | Type::SquareCount | Type::PlyCount => Yields::Number,
        }
    }
}

/// The type of a definition, as the reference tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    /// A condition with one value for a game.
    Game,
    /// A condition that a board can answer alone.
    Position,
    /// A condition at each ply that needs the game around it.
    Trace,
    Set,
    Number,
}

impl Yields {
    pub fn name(self) -> &'static str {
        match self {
            Yields::Game => "game",
            Yields::Position => "position",
            Yields::Trace => "position in a game",
            Yields::Set => "set",
            Yields::Number => "number",
        }
    }
}
