//! This module sends a session's [`Catalog`] along with a plan, and opens it again on each node of a cluster.
//!
//! A message holds the path or the URL of the corpus, and neither its data nor any credentials. A node
//! refuses a message from another version of plyscan, and refuses to open a corpus whose manifest has another checksum
//! than the sender's.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::execution::{FunctionRegistry, SessionState, SessionStateBuilder};
use datafusion::logical_expr::ScalarUDF;
use plyscan_engine::language::LibrarySource;
use plyscan_engine::measures::power::Weights;
use plyscan_store::corpus::Corpus;
use plyscan_store::urls::is_url;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{ClusterError, malformed};
use crate::catalog::Catalog;
use crate::errors::from_datafusion;
use crate::rules::simplifier_workarounds::AS_WRITTEN;
use crate::session::register;
use crate::{Error, Result, functions};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The prefix of each of plyscan's messages. Ballista's own messages are Protocol Buffers, which never begin with a
/// zero.
const MAGIC: &[u8] = b"\0plyscan";
/// The number of catalogs that a node keeps open.
const KEPT: usize = 8;

/// A message together with its catalog. Every version must keep the field `plyscan`, which holds the sender's version,
/// so that a node can recognise a message from any other version.
#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    plyscan: String,
    catalog: Description,
    content: T,
}

/// The data from which a node opens a catalog. `fingerprint` is the checksum of the corpus's manifest.
#[derive(PartialEq, Serialize, Deserialize)]
struct Description {
    path: PathBuf,
    fingerprint: u32,
    library: LibrarySource,
    /// The weights as TOML, which preserves the numbers exactly.
    weights: String,
}

pub struct OpenCatalog {
    description: Description,
    pub catalog: Arc<Catalog>,
    /// A DataFusion session in which the catalog's functions are registered.
    pub state: SessionState,
}

/// Appends a message to `out` that holds `content` and a description of the catalog.
pub fn encode<T: Serialize>(catalog: &Catalog, content: T, out: &mut Vec<u8>) -> Result<()> {
    let path = catalog.corpus.path();
    let description = Description {
        path: if is_url(path) {
            path.to_owned()
        } else {
            std::path::absolute(path).map_err(Error::at(path))?
        },
        fingerprint: catalog.corpus.manifest().checksum,
        library: catalog.library.source(),
        weights: toml::to_string(&catalog.weights).map_err(malformed)?,
    };
    out.extend_from_slice(MAGIC);
    serde_json::to_writer(out, &Envelope { plyscan: VERSION.to_owned(), catalog: description, content })
        .map_err(malformed)
}

/// Whether [`encode`] wrote these bytes.
pub fn is_ours(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// A node's cache of open catalogs, with the most recently opened first.
#[derive(Default)]
pub struct Catalogs(Mutex<Vec<Arc<OpenCatalog>>>);

impl Catalogs {
    /// Reads a message that [`encode`] wrote, and opens its catalog unless that is in the cache.
    pub fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<(Arc<OpenCatalog>, T)> {
        #[derive(Deserialize)]
        struct Sender {
            plyscan: String,
        }

        let bytes = bytes.strip_prefix(MAGIC).unwrap_or(bytes);
        let version = serde_json::from_slice::<Sender>(bytes).map_err(malformed)?.plyscan;
        if version != VERSION {
            return Err(ClusterError::OtherVersion { ours: VERSION, theirs: version }.into());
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

/// Returns the scalar functions that a node needs to decode any plan, whatever its corpus.
pub fn node_functions() -> impl Iterator<Item = ScalarUDF> {
    functions::without_catalog().chain([AS_WRITTEN.clone()])
}

fn open(description: Description) -> Result<OpenCatalog> {
    let corpus = Corpus::open(&description.path).map_err(|error| ClusterError::NoCorpus(Box::new(error)))?;
    if corpus.manifest().checksum != description.fingerprint {
        return Err(ClusterError::OtherCorpus(description.path).into());
    }
    let library = description.library.open("the query's library")?;
    let weights: Weights = toml::from_str(&description.weights).map_err(malformed)?;
    let catalog = Arc::new(Catalog::new(corpus, library, weights));
    let builder = SessionStateBuilder::new().with_default_features();
    let (mut state, _) = register::functions(&catalog, &Default::default(), builder)?;
    // The filters of a scan can also call the functions that only the planner knows.
    for function in node_functions() {
        if !state.scalar_functions().contains_key(function.name()) {
            state.register_udf(Arc::new(function)).map_err(from_datafusion)?;
        }
    }
    Ok(OpenCatalog { description, state, catalog })
}

#[cfg(test)]
mod tests {
    use plyscan_store::compile::CompileOptions;
    use plyscan_store::testing::compile_text;

    use super::*;

    #[test]
    fn another_version_and_a_missing_or_different_corpus_are_named() {
        let (folder, corpus) = compile_text("1. e4 *", &Default::default());
        let mut bytes = Vec::new();
        let catalog = Catalog::new(corpus.clone(), Default::default(), Weights::default());
        encode(&catalog, 7, &mut bytes).unwrap();
        let error = |bytes: &[u8]| match Catalogs::default().decode::<u8>(bytes) {
            Ok((_, content)) => Ok(content),
            Err(error) => Err(error.to_string()),
        };
        assert_eq!(error(&bytes), Ok(7));
        assert!(is_ours(&bytes));
        let newer = [MAGIC, br#"{"anything":1,"plyscan":"99.0.0"}"#].concat();
        assert!(error(&newer).unwrap_err().contains("comes from 99.0.0"));

        let mut append = CompileOptions::default();
        append.mode = plyscan_store::corpus::Mode::Append;
        plyscan_store::compile::compile(&[folder.path().join("games.pgn")], corpus.path(), &append).unwrap();
        assert!(error(&bytes).unwrap_err().contains("a different corpus"));
        drop(folder);
        assert!(error(&bytes).unwrap_err().contains("a node cannot open"));
    }
}
