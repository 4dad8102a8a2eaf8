//! This module holds a query as the kernels run it: a program of nodes, and the vector instructions of each.

pub mod instruction;
pub mod program;
