//! This module serializes plyscan's tables, scans and functions for the nodes of a cluster, and leaves all else to
//! Ballista's codecs.
//!
//! A scan is sent as the request from which it was planned, and the receiving node plans it again. A prefix tells
//! plyscan's messages from Ballista's.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use ballista_core::serde::{BallistaLogicalExtensionCodec, BallistaPhysicalExtensionCodec};
use datafusion::catalog::TableProvider;
use datafusion::common::{TableReference, internal_err};
use datafusion::datasource::file_format::FileFormatFactory;
use datafusion::error::Result;
use datafusion::execution::{FunctionRegistry, TaskContext};
use datafusion::logical_expr::{Expr as SqlExpr, Extension, LogicalPlan, ScalarUDF};
use datafusion::physical_plan::ExecutionPlan;
use datafusion_proto::bytes::Serializeable;
use datafusion_proto::logical_plan::LogicalExtensionCodec;
use datafusion_proto::physical_plan::{PhysicalExtensionCodec, PhysicalProtoConverterExtension};
use plyscan_store::columns::TableKind;
use serde::{Deserialize, Serialize};

use super::catalogs::{self, Catalogs};
use super::malformed;
use crate::catalog::TableSource;
use crate::errors::into_datafusion;
use crate::functions::{ColumnFunction, QueryFunction, ReplayOnce};
use crate::tables::corpus_table::CorpusTable;
use crate::tables::scan_exec::{ScanExec, ScanRequest};

#[derive(Default)]
pub struct Codec {
    catalogs: Catalogs,
    logical: BallistaLogicalExtensionCodec,
    physical: BallistaPhysicalExtensionCodec,
}

/// A [`ScanRequest`] in serializable form, without its catalog.
#[derive(Serialize, Deserialize)]
struct EncodedScan {
    kind: TableKind,
    query: Option<String>,
    is_tallied: bool,
    projection: Vec<usize>,
    /// The filters as logical expressions, in DataFusion's encoding.
    filters: Vec<Vec<u8>>,
    limit: Option<usize>,
}

impl LogicalExtensionCodec for Codec {
    fn try_decode(&self, bytes: &[u8], inputs: &[LogicalPlan], context: &TaskContext) -> Result<Extension> {
        self.logical.try_decode(bytes, inputs, context)
    }

    fn try_encode(&self, node: &Extension, out: &mut Vec<u8>) -> Result<()> {
        self.logical.try_encode(node, out)
    }

    fn try_decode_table_provider(
        &self,
        bytes: &[u8],
        name: &TableReference,
        schema: SchemaRef,
        context: &TaskContext,
    ) -> Result<Arc<dyn TableProvider>> {
        if !catalogs::is_ours(bytes) {
            return self.logical.try_decode_table_provider(bytes, name, schema, context);
        }
        let (opened, (kind, query, is_tallied)) =
            self.catalogs.decode::<(TableKind, Option<String>, bool)>(bytes).map_err(into_datafusion)?;
        let source = TableSource::new(&opened.catalog, kind, query.as_deref()).map_err(into_datafusion)?;
        Ok(CorpusTable::from_source(source.tallied(is_tallied)))
    }

    fn try_encode_table_provider(
        &self,
        name: &TableReference,
        provider: Arc<dyn TableProvider>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        match CorpusTable::source_of(&*provider) {
            Some(source) => {
                catalogs::encode(&source.catalog, (source.kind, &source.query, source.is_tallied), out)
                    .map_err(into_datafusion)
            }
            None => self.logical.try_encode_table_provider(name, provider, out),
        }
    }

    fn try_decode_file_format(
        &self,
        bytes: &[u8],
        context: &TaskContext,
    ) -> Result<Arc<dyn FileFormatFactory>> {
        self.logical.try_decode_file_format(bytes, context)
    }

    fn try_encode_file_format(&self, out: &mut Vec<u8>, format: Arc<dyn FileFormatFactory>) -> Result<()> {
        self.logical.try_encode_file_format(out, format)
    }

    fn try_decode_udf(&self, name: &str, bytes: &[u8]) -> Result<Arc<ScalarUDF>> {
        if catalogs::is_ours(bytes) {
            decode_function(&self.catalogs, name, bytes)
        } else {
            self.logical.try_decode_udf(name, bytes)
        }
    }

    fn try_encode_udf(&self, function: &ScalarUDF, out: &mut Vec<u8>) -> Result<()> {
        encode_function(function, out)
    }
}

impl PhysicalExtensionCodec for Codec {
    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Arc<dyn ExecutionPlan>],
        context: &TaskContext,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        if !catalogs::is_ours(bytes) {
            return self.physical.try_decode(bytes, inputs, context, converter);
        }
        let [morsels] = inputs else { return internal_err!("the scan lacks its morsels") };
        let (opened, EncodedScan { kind, query, is_tallied, projection, filters, limit }) =
            self.catalogs.decode(bytes).map_err(into_datafusion)?;
        let functions = opened.state.task_ctx();
        let filters = filters
            .iter()
            .map(|bytes| SqlExpr::from_bytes_with_ctx(bytes, &functions))
            .collect::<Result<_>>()?;
        let source = TableSource::new(&opened.catalog, kind, query.as_deref()).map_err(into_datafusion)?;
        let request = ScanRequest { source: source.tallied(is_tallied), projection, filters, limit };
        // The input already holds the morsels that the cluster has assigned to this task.
        Ok(Arc::new(ScanExec::new(request, &opened.state)?.over(morsels.clone())))
    }

    fn try_encode(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        out: &mut Vec<u8>,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let Some(scan) = plan.downcast_ref::<ScanExec>() else {
            return self.physical.try_encode(plan, out, converter);
        };
        let ScanRequest { source, projection, filters, limit } = &*scan.request;
        let filters = filters.iter().map(|filter| Ok(filter.to_bytes()?.to_vec())).collect::<Result<_>>()?;
        let scan = EncodedScan {
            kind: source.kind,
            query: source.query.clone(),
            is_tallied: source.is_tallied,
            projection: projection.clone(),
            filters,
            limit: *limit,
        };
        catalogs::encode(&source.catalog, scan, out).map_err(into_datafusion)
    }

    fn try_decode_udf(&self, name: &str, bytes: &[u8]) -> Result<Arc<ScalarUDF>> {
        if catalogs::is_ours(bytes) {
            decode_function(&self.catalogs, name, bytes)
        } else {
            self.physical.try_decode_udf(name, bytes)
        }
    }

    fn try_encode_udf(&self, function: &ScalarUDF, out: &mut Vec<u8>) -> Result<()> {
        encode_function(function, out)
    }
}

impl fmt::Debug for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("plyscan's codec")
    }
}

/// The literal arguments that the planner has bound to a function. A function that depends on a catalog is sent as
/// its name, its catalog and this.
#[derive(Serialize, Deserialize)]
enum BoundFunction {
    None,
    Arguments(Vec<String>),
    /// The name and the arguments of each call that a `replay_once` combines.
    Calls(Vec<(String, Vec<String>)>),
}

/// Appends the function to `out`. It writes nothing if the function needs no catalog, as a node finds that one by name.
fn encode_function(function: &ScalarUDF, out: &mut Vec<u8>) -> Result<()> {
    let inner = function.inner();
    let (catalog, binding) = if let Some(function) = inner.downcast_ref::<QueryFunction>() {
        let arguments = function.bound.as_ref().map(|parsed| parsed.arguments.clone());
        (&function.catalog, arguments.map_or(BoundFunction::None, BoundFunction::Arguments))
    } else if let Some(shared) = inner.downcast_ref::<ReplayOnce>() {
        let calls =
            shared.parsed_calls.iter().map(|parsed| (parsed.function.clone(), parsed.arguments.clone()));
        (&shared.catalog, BoundFunction::Calls(calls.collect()))
    } else if let Some(ColumnFunction { catalog: Some(catalog), .. }) = inner.downcast_ref() {
        (catalog, BoundFunction::None)
    } else {
        return Ok(());
    };
    catalogs::encode(catalog, binding, out).map_err(into_datafusion)
}

/// Reads a function that [`encode_function`] wrote, and parses its literal arguments again.
fn decode_function(catalogs: &Catalogs, name: &str, bytes: &[u8]) -> Result<Arc<ScalarUDF>> {
    let (opened, binding) = catalogs.decode(bytes).map_err(into_datafusion)?;
    let query_function = |name: &str| -> Result<QueryFunction> {
        let function = opened.state.udf(name)?.inner().downcast_ref::<QueryFunction>().cloned();
        function.ok_or_else(|| malformed(format!("{name} takes no query"))).map_err(into_datafusion)
    };
    match binding {
        BoundFunction::None => opened.state.udf(name),
        BoundFunction::Arguments(arguments) => {
            Ok(Arc::new(query_function(name)?.bind(&arguments).map_err(into_datafusion)?))
        }
        BoundFunction::Calls(calls) => {
            let mut parsed_calls = Vec::new();
            for (name, arguments) in calls {
                parsed_calls.push(query_function(&name)?.parsed_call(&arguments).map_err(into_datafusion)?);
            }
            Ok(Arc::new(ReplayOnce::new(opened.catalog.clone(), parsed_calls).into()))
        }
    }
}
