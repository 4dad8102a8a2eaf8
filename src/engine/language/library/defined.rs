//! This module defines [`Library`], which adds a user's definitions to the built-in ones.
//!
//! A definition is checked when it is added, so that its errors point into its own file. A text is added whole or not
//! at all.

#![warn(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use shakmaty::Bitboard;

use super::Topic;
use super::builtins::Builtins;
use crate::error::{QueryError, QueryErrorKind};
use crate::language::argument::Argument;
use crate::language::definition::{Body, Definition, Operation, Scope, Term};
use crate::language::diagnostic::{Diagnostic, Parsed, TextSpan};
use crate::language::expand::Expander;
use crate::language::limits::check_size;
use crate::language::names::{folded, same_name};
use crate::language::syntax::{DefinitionSyntax, Kind, LibraryFile, Signature, Signatures};
use crate::language::value::Value;
use crate::language::{Expr, Set, check, squares};
use crate::tablebases::Tablebases;

const RESERVED: [&str; 5] = ["and", "or", "not", "define", "enemy"];

/// The names that a query may use: the built-in ones, and any that were defined.
///
/// ```
/// # use plyscan_engine as plyscan;
/// let mut library = plyscan::Library::default();
/// library.define("define rooks_doubled(side) = any(rooks(side) & ahead(side, rooks(side)))", "example")?;
/// plyscan::Query::parse_with("Streak(rooks_doubled(white), 10)", &library)?;
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// The user's definitions in the order in which they were added, keyed by the name in lower case without
    /// underscores.
    defined: IndexMap<String, Arc<Definition>>,
    /// The text of each call of [`Library::define`].
    sources: Vec<String>,
    warnings: Vec<String>,
    tablebases: Option<Tablebases>,
}

/// What another process needs to make the same library.
#[doc(hidden)]
#[derive(PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LibrarySource {
    /// The texts of the user's definitions, as they were read. Their files may have changed since.
    texts: Vec<String>,
    syzygy: Option<PathBuf>,
}

impl LibrarySource {
    /// Makes the library. `origin` names its definitions in messages.
    pub fn open(&self, origin: &str) -> crate::Result<Library> {
        let mut library = Library::default().with_syzygy(self.syzygy.as_deref())?;
        self.texts.iter().try_for_each(|text| library.define(text, origin))?;
        Ok(library)
    }
}

impl Library {
    /// Reads the definitions in these files, in the given order.
    pub fn read(paths: &[impl AsRef<Path>]) -> crate::Result<Library> {
        let mut library = Library::default();
        for path in paths.iter().map(AsRef::as_ref) {
            library.define(&crate::encoding::read_text_file(path)?, &path.to_string_lossy())?;
        }
        Ok(library)
    }

    /// Lets queries use `wdl` and `dtz`, with the Syzygy tables in a folder. Several folders are separated as in the variable
    /// `PATH`. With `None`, the library stays as it is.
    pub fn with_syzygy(mut self, folder: Option<&Path>) -> crate::Result<Library> {
        if let Some(folder) = folder {
            self.tablebases = Some(Tablebases::open(folder)?);
        }
        Ok(self)
    }

    #[doc(hidden)]
    pub fn tablebases(&self) -> Option<&Tablebases> {
        self.tablebases.as_ref()
    }

    /// Adds the definitions in `text`, or none of them. `origin` names the text in messages.
    ///
    /// A definition may use the built-in names and those before it. One that has the name of a
    /// built-in replaces it from there on, with a [warning](Library::warnings).
    pub fn define(&mut self, text: &str, origin: &str) -> Result<(), QueryError> {
        check_size(text)?;
        let mut extended = self.clone();
        extended.read_file(text, origin).map_err(|diagnostic| diagnostic.locate(text, Some(origin)))?;
        extended.sources.push(text.to_owned());
        *self = extended;
        Ok(())
    }

    /// Returns a line for each definition that replaces a built-in other than a theme.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn read_file(&mut self, text: &str, origin: &str) -> Parsed<()> {
        let mut file = LibraryFile::new(text);
        while let Some(syntax) = file.next_definition(self)? {
            let start = syntax.signature_span.start;
            let definition = self.checked(syntax, text)?;
            let name = definition.name();
            if let Some(builtin) = Builtins.find(name).filter(|builtin| !builtin.is_theme) {
                let line = text[..start].matches('\n').count() + 1;
                self.warnings.push(format!(
                    "{origin}:{line}: {name} takes the place of the built-in {}",
                    builtin.name()
                ));
            }
            self.defined.insert(folded(name).collect(), Arc::new(definition));
        }
        Ok(())
    }

    fn checked(&self, syntax: DefinitionSyntax, text: &str) -> Parsed<Definition> {
        let DefinitionSyntax { comment, signature, signature_span, body } = syntax;
        if let Some(problem) = self.problem_with(&signature) {
            return Err(Diagnostic::new(QueryErrorKind::Name, &signature_span, problem));
        }
        for parameter in &signature.parameters {
            if let Some(default) = &parameter.default {
                Argument::word(default, &signature_span).checked_as(parameter.kind, Set::Squares)?;
            }
        }
        let code = check::body(&body, self, &signature.parameters)?;
        if let Body::Term(term) = &code.body {
            check_literals(term)?;
        }
        let source = text[body.span].to_owned().into();
        Ok(Definition {
            signature,
            is_builtin: false,
            is_theme: false,
            meaning: comment.into(),
            notes: "",
            source,
            example: None,
            theme_example: None,
            code,
        })
    }

    /// Returns the reason why a user may not define this signature, if there is one.
    fn problem_with(&self, signature: &Signature) -> Option<String> {
        let name = &signature.name;
        if self.defined.contains_key(&folded(name).collect::<String>()) {
            Some(format!("{name} is already defined"))
        } else if RESERVED.iter().any(|word| same_name(word, name)) {
            Some(format!("{name} is a reserved word"))
        } else if name.len() == 2 && squares::parse(name).is_ok() {
            Some(format!("{name} is a square"))
        } else if signature.variadic {
            Some("only built-ins take a varying number of arguments".to_owned())
        } else if signature.parameters.iter().any(|parameter| parameter.kind.is_only_for_builtins()) {
            Some("only built-ins take an expression of any type, or bind a variable".to_owned())
        } else {
            None
        }
    }

    pub(in crate::language) fn expander(tablebases: Option<&Tablebases>) -> Expander<'_> {
        Expander::new(&Builtins, tablebases)
    }

    /// Returns the built-ins and then the user's definitions, each with its topic.
    #[doc(hidden)]
    pub fn by_topic(&self) -> Vec<(Topic, &Arc<Definition>)> {
        let mut all: Vec<_> = Builtins::all().collect();
        all.extend(self.defined.values().map(|definition| (Topic::Defined, definition)));
        all
    }

    /// Returns the built-in themes of all topics.
    #[doc(hidden)]
    pub fn all_themes() -> impl Iterator<Item = &'static Arc<Definition>> {
        let topics =
            [Topic::Themes, Topic::Motifs, Topic::Mates, Topic::Ideas, Topic::Structures, Topic::Endings];
        topics.into_iter().flat_map(Library::themes)
    }

    /// Returns the built-in themes of one topic, without the helper definitions that only serve to write them.
    #[doc(hidden)]
    pub fn themes(topic: Topic) -> impl Iterator<Item = &'static Arc<Definition>> {
        Builtins::in_topic(topic).filter(|definition| definition.theme_example.is_some())
    }

    #[doc(hidden)]
    pub fn definitions(&self) -> impl Iterator<Item = &Arc<Definition>> {
        self.by_topic().into_iter().map(|(_, definition)| definition)
    }

    /// Finds a definition by name, or returns an error that suggests the nearest name.
    #[doc(hidden)]
    pub fn require(&self, name: &str) -> Result<&Arc<Definition>, QueryError> {
        self.find(name).ok_or_else(|| {
            let Diagnostic { kind, message, .. } = self.unknown(name, &(0..0), &[]);
            QueryError::new(kind, message)
        })
    }

    #[doc(hidden)]
    pub fn source(&self) -> LibrarySource {
        let syzygy = self.tablebases.as_ref().map(|tablebases| tablebases.folders().to_owned());
        LibrarySource { texts: self.sources.clone(), syzygy }
    }
}

impl Signatures for Library {
    fn signature(&self, name: &str) -> Option<&Signature> {
        Some(&self.find(name)?.signature)
    }

    fn names(&self) -> Vec<&str> {
        let mut names = Builtins.names();
        names.extend(self.defined.values().map(|definition| definition.name()));
        names
    }
}

impl Scope for Library {
    fn find(&self, name: &str) -> Option<&Arc<Definition>> {
        self.defined.get(&folded(name).collect::<String>()).or_else(|| Builtins.find(name))
    }
}

/// Finds a malformed FEN, move or range in a definition when it is loaded, and not at its first use.
///
/// Only a built-in knows what its text and number arguments must look like. So where all of those are literals in a
/// call, that one call is expanded and the result is discarded. Its other arguments are replaced by placeholders that
/// cannot make it fail.
fn check_literals(term: &Term) -> Parsed<()> {
    if let Operation::Call(definition, arguments) = &term.operation
        && definition.is_builtin
    {
        check_call(definition, arguments, &term.span)?;
    }
    term.children().into_iter().try_for_each(check_literals)
}

fn check_call(definition: &Definition, terms: &[Term], span: &TextSpan) -> Parsed<()> {
    let (mut arguments, mut has_literal) = (Vec::new(), false);
    for (index, term) in terms.iter().enumerate() {
        let word = |word: &str| Value::Word(word.to_owned());
        let value = match definition.signature.parameter(index, span)?.kind {
            Kind::Text | Kind::Number => {
                let Operation::Word(literal) = &term.operation else { return Ok(()) };
                has_literal = true;
                word(literal)
            }
            Kind::Side => word("white"),
            Kind::Type => word("any"),
            Kind::Op => word("="),
            Kind::Phase => word("opening"),
            Kind::File | Kind::Squares | Kind::Set => Set::Squares(Bitboard::FULL).into(),
            Kind::Condition | Kind::Expression => Expr::Constant(true).into(),
            Kind::Binding => return Ok(()),
        };
        arguments.push(Argument { value, span: term.span.clone() });
    }
    if has_literal {
        Library::expander(Some(&Tablebases::default())).apply(definition, &mut arguments, span)?;
    }
    Ok(())
}
