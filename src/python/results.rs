//! This module defines [`NativeResult`], which hands rows to Python through the Arrow C stream interface.
//!
//! Libraries such as pyarrow, polars and DuckDB read that interface directly. A stream can be read only once, so a
//! result holds a [`ResultSet`], which produces the batches anew for each reader.

use arrow::array::{RecordBatch, RecordBatchIterator};
use arrow::compute::concat_batches;
use arrow::error::ArrowError;
use arrow::ffi_stream::FFI_ArrowArrayStream;
use plyscan_engine::chess::{PIECES, State};
use plyscan_engine::error::Invalid;
use plyscan_store::columns::reshape::{reshaped, with_unique_names};
use plyscan_store::output::{for_each_row, notebook};
use plyscan_store::scan::ResultSet;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::waiting::{repeat_interrupt, without_gil};

#[derive(Debug, thiserror::Error)]
#[error("planes need a column fen or board, with a position in every row")]
struct NoPositions;

impl Invalid for NoPositions {}

/// The rows of a query, which are computed each time that they are read.
#[pyclass(frozen, module = "plyscan._native")]
pub struct NativeResult(pub ResultSet);

// Python aligns its objects to 16 bytes. A query holds boards that need 32, so it must be behind a pointer.
const _: () = assert!(align_of::<NativeResult>() <= 16);

impl NativeResult {
    pub fn from_batch(batch: RecordBatch) -> NativeResult {
        NativeResult(batch.into())
    }
}

#[pymethods]
impl NativeResult {
    /// Computes every batch now, so that a failure is raised as a plyscan exception and not by the library that reads
    /// the stream.
    fn computed(&self, py: Python<'_>, unique_names: bool) -> PyResult<NativeResult> {
        let schema = if unique_names { with_unique_names(&self.0.schema) } else { self.0.schema.clone() };
        let batches =
            without_gil(py, || self.0.batches()?.map(|batch| reshaped(&batch?, &schema)).collect())?;
        Ok(NativeResult(ResultSet::from_batches(schema, batches)))
    }

    /// Returns at most `most` rows as an HTML table, and their number. If that equals `most`, more rows may follow.
    fn preview(&self, py: Python<'_>, most: usize) -> PyResult<(String, usize)> {
        without_gil(py, || {
            let (mut batches, mut first, mut rows) = (self.0.batches()?, Vec::new(), 0);
            while rows < most
                && let Some(batch) = batches.next().transpose()?
            {
                let taken = batch.num_rows().min(most - rows);
                first.push(reshaped(&batch.slice(0, taken), &self.0.schema)?);
                rows += taken;
            }
            Ok((notebook::preview(&concat_batches(&self.0.schema, &first)?)?, rows))
        })
    }

    /// Returns the twelve bitboards of each row's `fen` or `board` as little-endian integers, 96 bytes per row.
    fn bitboards(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        without_gil(py, || {
            let column_index = self.0.schema.index_of("fen").or_else(|_| self.0.schema.index_of("board"));
            let column_index = column_index.map_err(|_| NoPositions)?;
            let mut bytes = Vec::new();
            for batch in self.0.batches()? {
                for_each_row(&batch?.project(&[column_index])?, |cells| {
                    if cells[0].is_empty() {
                        return Err(NoPositions.into());
                    }
                    let planes = State::from_fen(&cells[0])?.planes;
                    bytes.extend(PIECES.into_iter().flat_map(|piece| planes.pieces(piece).0.to_le_bytes()));
                    Ok(())
                })?;
            }
            Ok(bytes)
        })
    }

    fn columns(&self) -> Vec<String> {
        self.0.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep its own schema.
        drop(requested_schema);
        let batches = without_gil(py, || self.0.batches())?.map(|batch| {
            repeat_interrupt();
            // The C interface cannot carry a message with a NUL.
            batch.map_err(|error| ArrowError::ComputeError(error.to_string().replace('\0', " ")))
        });
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, self.0.schema.clone())));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
