//! A catalog as it travels with a plan, and as each node opens it again.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::execution::{SessionState, SessionStateBuilder};
use serde::{Deserialize, Serialize};

use crate::measures::power::Weights;
use crate::sql::catalog::Catalog;
use crate::{Corpus, Error, Library, Result};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How many catalogs a node keeps open.
const KEPT: usize = 8;

/// A message with a catalog. Every version keeps `plyscan`, so that any other can be told apart.
#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    plyscan: String,
    catalog: Description,
    content: T,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Description {
    path: PathBuf,
    fingerprint: u32,
    library: Vec<String>,
    /// As TOML, which gives back the very same numbers.
    weights: String,
}

pub struct Opened {
    description: Description,
    pub catalog: Arc<Catalog>,
    /// With the catalog's functions.
    pub state: SessionState,
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("a plan cannot be passed between nodes: {error}"))
}

pub fn encode<T: Serialize>(catalog: &Catalog, content: T, out: &mut Vec<u8>) -> Result<()> {
    let path = catalog.corpus.path();
    let description = Description {
        path: std::path::absolute(path).map_err(Error::at(path))?,
        fingerprint: catalog.corpus.manifest().fingerprint(),
        library: catalog.library.sources().to_vec(),
        weights: toml::to_string(&catalog.weights).map_err(malformed)?,
    };
    serde_json::to_writer(out, &Envelope { plyscan: VERSION.to_owned(), catalog: description, content })
        .map_err(malformed)
}

/// Whether [`encode`] wrote these bytes. Ballista's own messages are Protocol Buffers.
pub fn is_ours(bytes: &[u8]) -> bool {
    bytes.starts_with(b"{\"plyscan\":")
}

#[derive(Default)]
pub struct Catalogs(Mutex<Vec<Arc<Opened>>>);

impl Catalogs {
    pub fn decode<T: for<'de> Deserialize<'de>>(&self, bytes: &[u8]) -> Result<(Arc<Opened>, T)> {
        #[derive(Deserialize)]
        struct Versioned {
            plyscan: String,
        }

        let version = serde_json::from_slice::<Versioned>(bytes).map_err(malformed)?.plyscan;
        if version != VERSION {
            return Err(Error::Invalid(format!(
                "a node runs plyscan {VERSION}, and the query comes from {version}; all must run the same"
            )));
        }
        let Envelope { catalog: description, content, .. } =
            serde_json::from_slice(bytes).map_err(malformed)?;
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(opened) = kept.iter().find(|opened| opened.description == description) {
            return Ok((opened.clone(), content));
        }
        let opened = Arc::new(open(description)?);
        kept.truncate(KEPT - 1);
        kept.insert(0, opened.clone());
        Ok((opened, content))
    }
}

fn open(description: Description) -> Result<Opened> {
    const ADVICE: &str = "every node must see the same corpus at that path";
    let corpus = Corpus::open(&description.path)
        .map_err(|error| Error::Invalid(format!("a node cannot open {error}; {ADVICE}")))?;
    if corpus.manifest().fingerprint() != description.fingerprint {
        return Err(Error::Invalid(format!(
            "a node has a different corpus at {}; {ADVICE}",
            description.path.display()
        )));
    }
    let mut library = Library::default();
    description.library.iter().try_for_each(|text| library.define(text, "the query's library"))?;
    let weights: Weights = toml::from_str(&description.weights).map_err(malformed)?;
    let catalog = Arc::new(Catalog { corpus, library, weights });
    Ok(Opened {
        description,
        state: catalog.extend(SessionStateBuilder::new().with_default_features())?,
        catalog,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CompileOptions;
    use crate::testing::compile_text;

    #[test]
    fn another_version_and_a_missing_or_different_corpus_are_named() {
        let (folder, corpus) = compile_text("1. e4 *", &CompileOptions::default());
        let mut bytes = Vec::new();
        encode(
            &Catalog { corpus: corpus.clone(), library: Library::default(), weights: Weights::default() },
            7,
            &mut bytes,
        )
        .unwrap();
        let error = |bytes: &[u8]| {
            Catalogs::default()
                .decode::<u8>(bytes)
                .map(|(_, content)| content)
                .map_err(|error| error.to_string())
        };
        assert_eq!(error(&bytes), Ok(7));
        assert!(error(br#"{"plyscan":"99.0.0","anything":1}"#).unwrap_err().contains("comes from 99.0.0"));

        let append = CompileOptions { mode: crate::Mode::Append, ..CompileOptions::default() };
        crate::compile(&[folder.path().join("games.pgn")], corpus.path(), &append).unwrap();
        assert!(error(&bytes).unwrap_err().contains("a different corpus"));
        drop(folder);
        assert!(error(&bytes).unwrap_err().contains("a node cannot open"));
    }
}
