//! Rows for Python, through the Arrow C stream interface.

use std::sync::{Mutex, PoisonError};

use arrow::array::RecordBatchIterator;
use arrow::datatypes::SchemaRef;
use arrow::error::ArrowError;
use arrow::ffi_stream::FFI_ArrowArrayStream;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::waiting::{released, repeat_interrupt};
use crate::Result;
use crate::columns::Batches;
use crate::columns::reshape::{reshaped, with_unique_names};

/// Rows that are computed each time that they are read.
#[pyclass(frozen, module = "plyscan._native")]
pub struct NativeResult {
    schema: SchemaRef,
    /// Planned already, for the first reader.
    planned: Mutex<Option<Batches>>,
    again: Box<dyn Fn() -> Result<Batches> + Send + Sync>,
}

impl NativeResult {
    pub fn new(
        schema: SchemaRef,
        planned: Option<Batches>,
        again: impl Fn() -> Result<Batches> + Send + Sync + 'static,
    ) -> NativeResult {
        NativeResult { schema, planned: Mutex::new(planned), again: Box::new(again) }
    }

    fn batches(&self) -> Result<Batches> {
        let planned = self.planned.lock().unwrap_or_else(PoisonError::into_inner).take();
        planned.map_or_else(&self.again, Ok)
    }
}

#[pymethods]
impl NativeResult {
    /// Computes every batch now, so that a failure is one of our exceptions.
    fn computed(&self, py: Python<'_>, unique_names: bool) -> PyResult<NativeResult> {
        let schema = if unique_names { with_unique_names(&self.schema) } else { self.schema.clone() };
        let batches: Vec<_> =
            released(py, || self.batches()?.map(|batch| reshaped(&batch?, &schema)).collect())?;
        Ok(NativeResult::new(schema, None, move || Ok(Box::new(batches.clone().into_iter().map(Ok)))))
    }

    fn columns(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep its own schema.
        drop(requested_schema);
        let batches = released(py, || self.batches())?.map(|batch| {
            repeat_interrupt();
            // The C interface cannot carry a message with a NUL.
            batch.map_err(|error| ArrowError::ComputeError(error.to_string().replace('\0', " ")))
        });
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, self.schema.clone())));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
