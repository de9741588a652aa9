//! The table of workloads. To add one, add a row.

use upto_report::Verdict;

/// A claim, and a C program that checks the same thing.
pub struct Workload {
    pub name: &'static str,
    /// Relative to the root of the repository.
    pub spec: &'static str,
    pub claim: &'static str,
    pub bound: u64,
    pub method: &'static str,
    pub verdict: Verdict,
    /// A program in `bench/yardsticks/`, and its arguments. Where it checks another claim, it serves as a clock.
    pub yardstick: &'static str,
    /// A workload without targets runs only when it is named.
    pub targets: &'static [Target],
}

pub enum Target {
    /// The most time, as a multiple of the yardstick's.
    TimeRatio(f64),
    /// The most memory.
    Megabytes(f64),
    /// The most time, as a multiple of the time for a smaller bound.
    Growth { from: u64, at_most: f64 },
    /// The least speed-up from a second job, as a share of what a second copy of the yardstick gives.
    ShareOfTwoCopies(f64),
    /// The most time with two jobs, as a multiple of the yardstick's.
    TwoJobRatio(f64),
    /// The most memory, as a multiple of the yardstick's.
    MemoryRatio(f64),
}

const GRUNDY_ONE: Workload = Workload {
    name: "grundy-one",
    spec: "conjectures/wythoff-variant.toml",
    claim: "grundy-one",
    bound: 100_000_000,
    method: "auto",
    verdict: Verdict::Verified,
    yardstick: "wythoff_levels 100000000",
    targets: &[Target::TimeRatio(1.0), Target::Megabytes(200.0)],
};

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "collatz",
        spec: "bench/specs/collatz.toml",
        claim: "falls",
        bound: 100_000_000,
        method: "sweep",
        verdict: Verdict::Verified,
        yardstick: "collatz 100000000",
        targets: &[Target::TimeRatio(1.15), Target::ShareOfTwoCopies(0.9)],
    },
    Workload {
        name: "fibonachos",
        spec: "conjectures/fibonachos.toml",
        claim: "ties",
        bound: 10_000_000,
        method: "sweep",
        verdict: Verdict::Verified,
        yardstick: "fibonachos_flat 10000000",
        targets: &[Target::TimeRatio(1.0), Target::ShareOfTwoCopies(0.9)],
    },
    Workload {
        name: "hofstadter",
        spec: "conjectures/wythoff-variant.toml",
        claim: "hofstadter-closed-form",
        bound: 100_000_000,
        method: "sweep",
        verdict: Verdict::Verified,
        yardstick: "hofstadter 100000000",
        targets: &[Target::TimeRatio(1.3)],
    },
    GRUNDY_ONE,
    Workload { name: "grundy-one-renamed", spec: "bench/specs/wythoff-renamed.toml", claim: "agree", ..GRUNDY_ONE },
    Workload { name: "grundy-one-reordered", spec: "bench/specs/wythoff-reordered.toml", ..GRUNDY_ONE },
    Workload { name: "grundy-one-terminals", spec: "bench/specs/wythoff-terminals.toml", ..GRUNDY_ONE },
    Workload {
        name: "grundy-one-1e9",
        bound: 1_000_000_000,
        yardstick: "wythoff_levels 1000000000",
        // Ten times, and a margin for noise and for tables that outgrow the caches.
        targets: &[Target::Growth { from: GRUNDY_ONE.bound, at_most: 12.0 }],
        ..GRUNDY_ONE
    },
    Workload {
        name: "fibonachos-by-rounds",
        spec: "conjectures/fibonachos.toml",
        claim: "ties",
        bound: 10_000_000,
        method: "sweep",
        verdict: Verdict::Verified,
        yardstick: "fibonachos 10000000",
        targets: &[],
    },
    Workload {
        name: "wythoff-table",
        spec: "bench/specs/wythoff-table.toml",
        claim: "limits",
        bound: 16_000,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "wythoff_table 16000",
        targets: &[Target::TimeRatio(1.1), Target::TwoJobRatio(1.0), Target::MemoryRatio(2.0)],
    },
    Workload {
        name: "officers",
        spec: "bench/specs/officers.toml",
        claim: "largest-value",
        bound: 1_000_000,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "octal 1000000 0.6",
        targets: &[Target::TimeRatio(0.25)],
    },
    Workload {
        name: "polya",
        spec: "bench/specs/polya-liouville.toml",
        claim: "polya",
        bound: 906_200_000,
        method: "auto",
        verdict: Verdict::Refuted,
        yardstick: "polya 906200000",
        targets: &[Target::TimeRatio(1.1), Target::Megabytes(200.0)],
    },
    Workload {
        name: "st-wythoff",
        spec: "bench/specs/st-wythoff.toml",
        claim: "ratio",
        bound: 6000,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "st_wythoff 6000",
        targets: &[Target::TimeRatio(3.0)],
    },
    Workload {
        name: "nim-pass",
        spec: "bench/specs/nim-pass.toml",
        claim: "balanced",
        bound: 1000,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "nim_pass 1000",
        targets: &[Target::TimeRatio(3.0)],
    },
    Workload {
        name: "triangle",
        spec: "bench/specs/triangle.toml",
        claim: "golden",
        bound: 120,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "triangle 120",
        targets: &[Target::TimeRatio(3.0)],
    },
    Workload {
        name: "octal-106",
        spec: "bench/specs/octal-106.toml",
        claim: "main",
        bound: 524_287,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "octal 200000 0.6",
        targets: &[Target::TimeRatio(0.3)],
    },
    Workload {
        name: "twin-count",
        spec: "bench/specs/twin-count.toml",
        claim: "main",
        bound: 0,
        method: "auto",
        verdict: Verdict::Proved,
        yardstick: "wythoff_levels 100000000",
        targets: &[Target::TimeRatio(0.5)],
    },
    Workload {
        name: "misere-kayles",
        spec: "bench/specs/misere-kayles.toml",
        claim: "like-normal-play",
        bound: 54,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "misere_kayles 54",
        targets: &[Target::TimeRatio(5.0), Target::MemoryRatio(3.0), Target::TwoJobRatio(5.0)],
    },
    Workload {
        name: "displacement",
        spec: "bench/specs/displacement.toml",
        claim: "between",
        bound: 11,
        method: "auto",
        verdict: Verdict::Verified,
        yardstick: "displacement 11",
        targets: &[Target::TimeRatio(5.0), Target::MemoryRatio(3.0), Target::TwoJobRatio(5.0)],
    },
];
