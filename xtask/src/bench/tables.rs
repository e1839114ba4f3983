//! The results as Markdown tables.

use super::report::{Figure, Report, Row, Time, duration, grouped, ratio, short};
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
    let releases = Vec::from_iter(report.go_releases().into_iter().rev());
    let in_process = |is_expression| {
        let rows = report.rows.iter().filter(move |row| {
            matches!(row.group(), "expr" | "bind" | "protobuf") == is_expression
        });
        let heading = [&["Work", "kcel"], &*releases, &["Other"]].concat();
        table(&heading, rows.map(|one| row(one, &releases)))
    };
    let processes = [
        tools(&report.tools),
        threads(&report.threads),
        tenfold(&report.tenfold),
        figures(&report.figures),
    ];
    in_process(false) + &in_process(true) + &processes.concat()
}

fn row(row: &Row, releases: &[&str]) -> Vec<String> {
    let ours = row.times[0].nanoseconds;
    let peer = |time: &Time| {
        format!("{} ({})", duration(time.nanoseconds), ratio(time.nanoseconds / ours))
    };
    let title = row.title().map_or_else(|| format!("`{}`", row.name), str::to_owned);
    let go = releases.iter().map(|release| row.labelled(release).map(peer).unwrap_or_default());
    let others = row.times[1..].iter().filter(|time| !time.contender.is_go());
    let others = Vec::from_iter(others.map(|time| format!("{}: {}", time.label, peer(time))));
    [title, duration(ours)].into_iter().chain(go).chain([others.join("; ")]).collect()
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

pub fn figures(figures: &[Figure]) -> String {
    let cells = |Figure { key, title, value }: &Figure| {
        let value = if *value < 1000.0 { short(*value) } else { grouped(value.round() as usize) };
        vec![title.clone(), format!("`{key}`"), value]
    };
    table(&["Measure", "Key", "Result"], figures.iter().map(cells))
}
