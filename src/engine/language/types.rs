//! This module defines the types of expressions: conditions, sets and numbers, each with what its value depends on.
//!
//! A definition's [`Dependence`] may refer to its parameters. The type of a call therefore follows from the types of
//! the definition and of the arguments, and the checker never has to expand a definition.

/// A subset of the parameters of one definition, with one bit for each index.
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

/// Whether an expression has some property. It has it if `itself` is set, or if the argument for one of the parameters
/// in `through` has it.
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

/// What the value of an expression depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependence {
    /// Whether the value can differ from ply to ply.
    varies: Property,
    /// Whether the value needs the game, so that a single board cannot give it.
    needs_game: Property,
}

impl Dependence {
    pub const NOTHING: Dependence = Dependence { varies: Property::NO, needs_game: Property::NO };
    pub const GAME: Dependence = Dependence { varies: Property::NO, needs_game: Property::YES };
    pub const POSITION: Dependence = Dependence { varies: Property::YES, needs_game: Property::NO };
    /// The dependence of an expression that varies from ply to ply and also needs the rest of the game.
    pub const TRACE: Dependence = Dependence { varies: Property::YES, needs_game: Property::YES };

    /// The dependence of a call that needs the game, and that varies if its first argument does.
    pub const IN_GAME: Dependence = Dependence { needs_game: Property::YES, ..Dependence::like_parameter(0) };

    /// Keeps only the need of the game. That is all that a set or a number passes on to the call that takes it as an
    /// argument.
    #[must_use]
    pub fn need_of_game(self) -> Dependence {
        Dependence { varies: Property::NO, ..self }
    }

    /// Returns a dependence that equals that of the argument for the parameter at `index`.
    pub const fn like_parameter(index: usize) -> Dependence {
        let inherited = Property { itself: false, through: ParameterSet::only(index) };
        Dependence { varies: inherited, needs_game: inherited }
    }

    #[must_use]
    pub fn with(self, other: Dependence) -> Dependence {
        Dependence { varies: self.varies.or(other.varies), needs_game: self.needs_game.or(other.needs_game) }
    }

    /// Returns the dependence of a call, where `self` is that of the definition and `arguments` are those of its
    /// arguments.
    #[must_use]
    pub fn applied_to(self, arguments: &[Dependence]) -> Dependence {
        let applied = |property: fn(&Dependence) -> Property| {
            let Property { itself, through } = property(&self);
            let inherited = arguments.iter().enumerate().filter(|&(index, _)| through.contains(index));
            inherited
                .map(|(_, argument)| property(argument))
                .fold(Property { itself, ..Property::NO }, Property::or)
        };
        Dependence {
            varies: applied(|dependence| dependence.varies),
            needs_game: applied(|dependence| dependence.needs_game),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Condition(Dependence),
    Set(Dependence),
    Number(Dependence),
    /// The type of a built-in that gives a condition, a set or a number, whichever its first argument is.
    Alike(Dependence),
}

impl Type {
    pub const GAME: Type = Type::Condition(Dependence::GAME);
    pub const POSITION: Type = Type::Condition(Dependence::POSITION);
    pub const TRACE: Type = Type::Condition(Dependence::TRACE);
    pub const LIKE_OPERAND: Type = Type::Condition(Dependence::like_parameter(0));
    pub const SET: Type = Type::Set(Dependence::NOTHING);

    pub fn describe(self) -> &'static str {
        match self {
            Type::Condition(_) | Type::Alike(_) => "a condition",
            Type::Set(_) => "a set of squares",
            Type::Number(_) => "a number",
        }
    }

    pub fn dependence(self) -> Dependence {
        let (Type::Condition(dependence)
        | Type::Set(dependence)
        | Type::Number(dependence)
        | Type::Alike(dependence)) = self;
        dependence
    }

    #[must_use]
    pub fn depending_on(self, dependence: Dependence) -> Type {
        match self {
            Type::Condition(_) | Type::Alike(_) => Type::Condition(dependence),
            Type::Set(_) => Type::Set(dependence),
            Type::Number(_) => Type::Number(dependence),
        }
    }

    /// Returns the type to show in the reference, assuming that the arguments ask only about the board.
    pub fn result_type(self) -> ResultType {
        match (self, self.dependence()) {
            (Type::Set(_), _) => ResultType::Set,
            (Type::Number(_), _) => ResultType::Number,
            (_, Dependence { varies: Property::NO, .. }) => ResultType::Game,
            (_, Dependence { needs_game, .. }) if needs_game.itself => ResultType::Trace,
            _ => ResultType::Position,
        }
    }
}

/// The type of a definition, as the reference shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultType {
    /// A condition with one value for a game.
    Game,
    /// A condition that a single board can answer.
    Position,
    /// A condition that has a value at each ply, and needs the rest of the game for it.
    Trace,
    Set,
    Number,
}

impl ResultType {
    pub fn name(self) -> &'static str {
        match self {
            ResultType::Game => "game",
            ResultType::Position => "position",
            ResultType::Trace => "position in a game",
            ResultType::Set => "set",
            ResultType::Number => "number",
        }
    }
}
