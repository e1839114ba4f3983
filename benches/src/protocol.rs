//! What the driver and a contender say to each other, one JSON line each in turn.
//! xtask includes this file, and benches/go/bench.go mirrors it.

use serde::{Deserialize, Serialize};

/// The work that is timed for each object.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// From a parsed CRD to a validator. Each object names a version of the CRD at its place in `rules`.
    Compile,
    /// The CRD's CEL rules alone, over an object decoded and defaulted beforehand.
    Rules,
    /// From JSON bytes to the list of errors; an update if there are `old` objects.
    Whole,
    /// The same for a built-in kind, where the one finding is a refusal. The peers only decode.
    Native,
    /// The same from YAML.
    Yaml,
    /// From JSON bytes to what an expression runs on.
    #[default]
    Decode,
    /// `expression`, with `object` decoded beforehand and declared `dyn`.
    Expression,
    /// The same from a Rust struct, which is bound through serde each time.
    Bind,
    /// From the wire format of a `google.rpc.context.AttributeContext` to the result of `expression`.
    /// The objects, and the descriptors in `rules`, are in base64.
    Protobuf,
    /// From JSON bytes through the policies and bindings in `rules`.
    Policies,
    /// The same for mutating policies. A finding is a mutation that changed the object.
    Mutation,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Job {
    /// Which contender, for a process that holds several.
    pub contender: String,
    pub task: Task,
    /// JSON documents.
    pub rules: Vec<String>,
    pub version: String,
    pub expression: String,
    /// The expression's name, by which its hand-written twin is found.
    pub name: String,
    /// Lifts the limit on cost, which is still metered.
    pub unlimited: bool,
    pub objects: Vec<String>,
    pub old: Vec<String>,
    /// Successive passes take successive orders, so that a branch predictor cannot learn one.
    pub orders: Vec<Vec<usize>>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Load(Box<Job>),
    /// Visit all of the loaded job's objects this many times.
    Run(u32),
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    Loaded(Outcome),
    /// The thread's CPU time for a run.
    Nanoseconds(u64),
}

/// A contender's answers, which must agree with the others' before any time counts.
#[derive(Debug, Deserialize, Serialize)]
pub struct Outcome {
    /// For each object, the number of its errors and warnings, or 1 where an expression is true.
    pub findings: Vec<usize>,
    /// The CEL cost of all objects, from a contender that meters it.
    pub cost: Option<u64>,
}
