//! What the interviews covered, counted in memory that does not grow with their number.

mod expected;
mod routes;
mod targets;

pub use expected::{expected_routes, feasible_routes};
pub use routes::{BatchRoutes, Route, RouteCounter, RouteTracker, Routes, SectionRoutes, Taken};
pub use targets::{TargetCounter, Way};
