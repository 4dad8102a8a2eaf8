//! This module draws boards, charts and heatmaps as SVG.

mod arrows;
pub mod chart;
pub mod diagram;
pub mod heatmap;
pub mod power;
pub mod svg;
