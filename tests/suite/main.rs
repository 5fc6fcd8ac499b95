//! Tests of behaviour, through the library and the command.
#![allow(clippy::unwrap_used)]

mod audit;
mod brute;
mod command;
mod diffs;
mod formats;
mod generate;
mod layers;
mod learning;
mod odk;
mod plans;
mod proofs;
mod report;
mod rules;
mod runs;
mod safety;
mod traces;
