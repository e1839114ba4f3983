//! The results as Markdown tables.

use super::contenders::Contender;
use super::report::{Report, Row, Time, duration, ratio, short};
use super::scaling::Pair;
use super::tools::{Comparison, Measured, SAMPLE};
use super::usage::Usage;

fn table(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let lines: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    if lines.is_empty() {
        return lines;
    }
    format!("| {} |\n{}|\n{lines}\n", heading.join(" | "), "|---".repeat(heading.len()))
}

fn memory(usage: Usage) -> String {
    format!("{:.0} MiB", usage.peak_bytes / f64::from(1 << 20))
}

pub fn all(report: &Report) -> String {
    let in_process = |is_expression| {
        let rows = report.rows.iter().filter(move |row| (row.group() == "expr") == is_expression);
        table(&["Work", "kcel", "Go, the faster release", "Other"], rows.map(row))
    };
    let processes = [tools(&report.tools), threads(&report.threads), tenfold(&report.tenfold)];
    in_process(false) + &in_process(true) + &processes.concat()
}

fn row(row: &Row) -> Vec<String> {
    let ours = row.times[0].nanoseconds;
    let peer = |time: &Time| {
        format!(
            "{}: {} ({})",
            time.label,
            duration(time.nanoseconds),
            ratio(time.nanoseconds / ours)
        )
    };
    let others = row.times[1..].iter().filter(|time| !time.contender.is_go());
    vec![
        row.title().map_or_else(|| format!("`{}`", row.name), str::to_owned),
        duration(ours),
        row.time(Contender::Go).map(peer).unwrap_or_default(),
        others.map(peer).collect::<Vec<_>>().join("; "),
    ]
}

pub fn tools(comparisons: &[Comparison]) -> String {
    let cells = |comparison: &Comparison, one: &Measured| {
        let ours = comparison.results[0].usage.filter(|_| one.label != "kcel");
        let figures = one.usage.map_or(["Not installed", "", ""].map(str::to_owned), |usage| {
            let times = ours.map(|ours| format!(" ({})", ratio(usage.wall_ns / ours.wall_ns)));
            let wall = duration(usage.wall_ns) + &times.unwrap_or_default();
            [wall, duration(usage.cpu_ns), memory(usage)]
        });
        let note =
            if one.is_estimate { format!(", from the first {SAMPLE}") } else { String::new() };
        let work = if ours.is_some() { "" } else { &comparison.work };
        [work.to_owned(), format!("{}{note}", one.label)].into_iter().chain(figures).collect()
    };
    let rows =
        comparisons.iter().flat_map(|all| all.results.iter().map(move |one| cells(all, one)));
    table(&["YAML files", "Program", "Wall time", "CPU time", "Peak memory"], rows)
}

pub fn threads(pairs: &[Pair]) -> String {
    let cells = |Pair { work, usages: [one, two] }: &Pair| {
        let gain = format!("{}×", short(one.wall_ns / two.wall_ns));
        vec![work.clone(), duration(one.wall_ns), duration(two.wall_ns), gain]
    };
    table(&["Work", "One core", "Two cores", "Gain"], pairs.iter().map(cells))
}

pub fn tenfold(pairs: &[Pair]) -> String {
    let cells = |Pair { work, usages: [some, more] }: &Pair| {
        let grown = format!("{} ({})", duration(more.cpu_ns), ratio(more.cpu_ns / some.cpu_ns));
        vec![work.clone(), duration(some.cpu_ns), grown, memory(*some), memory(*more)]
    };
    let heading = ["Work", "CPU time", "With ten times as many", "Peak memory", "Then"];
    table(&heading, pairs.iter().map(cells))
}
