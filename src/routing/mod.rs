//! The shape of a questionnaire as graphs, whatever its conditions say.

mod dependencies;
mod gates;
mod graph;

pub use dependencies::Dependencies;
pub use gates::{Gate, Gates};
pub use graph::{Place, RoutingGraph};
