//! Estimates how often each function runs, from the call graph and loop nesting.

use super::TypeFlow;
use gml2rs_ir::{FunctionId, Program, ProgramKind};
use petgraph::graph::{DiGraph, NodeIndex};

/// The assumed number of iterations of a loop.
pub const LOOP_WEIGHT: f64 = 8.0;
/// The assumed number of activations for each outside call of a recursive function.
const RECURSION_WEIGHT: f64 = 64.0;
/// The assumed number of calls of a function that runs in each frame, or that a host calls.
const REPEATED_ENTRY_WEIGHT: f64 = 16.0;
const MAX_FREQUENCY: f64 = 1e12;

pub struct Frequencies {
    /// The estimated number of calls of each function.
    pub calls: Vec<f64>,
    pub is_recursive: Vec<bool>,
}

/// Whether the engine calls a function or a member of this name in each frame.
fn is_frame_event(name: &str) -> bool {
    let name = name.to_lowercase();
    name.split('_').any(|word| word == "step" || word == "draw")
}

impl Frequencies {
    pub fn estimate(program: &Program, flow: &TypeFlow) -> Frequencies {
        let mut calls: Vec<f64> = (program.functions.iter().zip(0..))
            .map(|(function, index)| {
                let is_start =
                    program.top_level.contains(&FunctionId(index)) || function.name == "init";
                let repeats = program.kind != ProgramKind::Mod || is_frame_event(&function.name);
                match flow.is_entry[index as usize] {
                    true if repeats && !is_start => REPEATED_ENTRY_WEIGHT,
                    is_entry => u8::from(is_entry).into(),
                }
            })
            .collect();
        for (name, function) in &flow.stored_functions {
            if is_frame_event(&program.names[name.index()]) {
                calls[function.index()] = REPEATED_ENTRY_WEIGHT * LOOP_WEIGHT;
            }
        }
        let mut graph = DiGraph::<(), f64>::new();
        calls.iter().for_each(|_| _ = graph.add_node(()));
        for (&(caller, callee), &depth) in &flow.calls {
            let weight = LOOP_WEIGHT.powi(depth as i32);
            graph.add_edge(NodeIndex::new(caller.index()), NodeIndex::new(callee.index()), weight);
        }
        let mut is_recursive = vec![false; calls.len()];
        // In this order, callers come before their callees.
        for group in petgraph::algo::kosaraju_scc(&graph).into_iter().rev() {
            if group.len() > 1 || graph.contains_edge(group[0], group[0]) {
                let entries = group.iter().map(|node| calls[node.index()]).fold(0.0, f64::max);
                for node in &group {
                    calls[node.index()] = (entries * RECURSION_WEIGHT).min(MAX_FREQUENCY);
                    is_recursive[node.index()] = true;
                }
            }
            let own: Vec<f64> = group.iter().map(|node| calls[node.index()]).collect();
            for (node, frequency) in group.iter().zip(&own) {
                let mut edges = graph.neighbors(*node).detach();
                while let Some((edge, callee)) = edges.next(&graph) {
                    let total = &mut calls[callee.index()];
                    *total = (*total + frequency * graph[edge]).min(MAX_FREQUENCY);
                }
            }
            group.iter().zip(own).for_each(|(node, frequency)| calls[node.index()] = frequency);
        }
        Frequencies { calls, is_recursive }
    }
}
