//! This module reads tables of games, in CSV and in Parquet, by the names of their columns.

pub mod column_summary;
pub mod csv;
pub mod fields;
pub mod heading;
pub mod move_list;
pub mod parquet;
pub mod parquet_pages;
pub mod results;
mod row_result;
pub mod scale;
#[cfg(test)]
mod tests;
