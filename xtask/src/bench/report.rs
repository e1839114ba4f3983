//! The table of times and the ratios drawn from it.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::contenders::Contender;
use super::scaling::Pair;
use super::tools::Comparison;

/// One workload's time for each object, kcel's first.
pub struct Row {
    pub name: String,
    pub times: Vec<Time>,
}

pub struct Time {
    pub contender: Contender,
    /// Its name, with the release for Kubernetes' code.
    pub label: String,
    pub nanoseconds: f64,
}

impl Time {
    pub fn new(contender: Contender, nanoseconds: f64) -> Self {
        Self { contender, label: contender.name().into(), nanoseconds }
    }
}

/// A measure that is no time of a row.
pub struct Figure {
    /// In `--json`.
    pub key: String,
    pub title: String,
    pub value: f64,
}

impl Figure {
    pub fn new(key: &str, title: &str, value: f64) -> Self {
        Self { key: key.into(), title: title.into(), value }
    }
}

/// What the tables and the chart call a row.
const TITLES: [(&str, &str); 12] = [
    ("whole", "An HTTPRoute, JSON to verdict"),
    ("rules", "Its 109 rules alone"),
    ("update", "An update of it"),
    ("yaml", "It, from YAML"),
    ("compile", "Compiling its CRD"),
    ("native/deployments", "A Deployment's verdict (Go only decodes)"),
    ("policies", "A Deployment through 12 policies"),
    ("kubescape", "An object through kubescape's library"),
    ("mutation", "A Deployment through 4 mutations"),
    ("decode", "Decoding all of a Deployment"),
    ("quadratic", "A quadratic rule, to the cost limit"),
    ("process", "`kcel validate`, for each of 60,000 routes"),
];

/// Each ratio's key, its group or row, and the peers of which the first present in a row counts.
/// `cel` has no Kubernetes functions; where one is called, kube-cel stands in for it.
const RATIOS: [(&str, &str, &[Contender]); 16] = [
    ("rules_vs_go", "rules", &[Contender::Go]),
    ("whole_vs_go", "whole", &[Contender::Go]),
    ("whole_vs_serde_json", "whole", &[Contender::SerdeJson]),
    ("compile_vs_go", "compile", &[Contender::Go]),
    ("native_vs_go_decode", "native/deployments", &[Contender::Go]),
    ("policies_vs_go", "policies", &[Contender::Go]),
    ("kubescape_vs_go", "kubescape", &[Contender::Go]),
    ("mutation_vs_go", "mutation", &[Contender::Go]),
    ("crds_vs_go", "crds", &[Contender::Go]),
    ("compile_crds_vs_go", "compile-crds", &[Contender::Go]),
    ("invalid_vs_go", "invalid/custom", &[Contender::Go]),
    ("expr_vs_cel_go", "expr", &[Contender::Go]),
    ("expr_vs_cel_rust", "expr", &[Contender::Cel, Contender::KubeCel]),
    ("expr_vs_handwritten", "expr", &[Contender::Handwritten]),
    ("bind_vs_cel_rust", "bind", &[Contender::Cel, Contender::KubeCel]),
    ("protobuf_vs_cel_go", "protobuf", &[Contender::Go]),
];

#[derive(Default)]
pub struct Report {
    pub rows: Vec<Row>,
    pub tools: Vec<Comparison>,
    /// On one core, and on two.
    pub threads: Vec<Pair>,
    /// With some work, and ten times as much.
    pub tenfold: Vec<Pair>,
    pub figures: Vec<Figure>,
}

impl Row {
    pub fn group(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub fn title(&self) -> Option<&'static str> {
        TITLES.iter().find(|(name, _)| *name == self.name).map(|(_, title)| *title)
    }

    /// For Go, that of the faster release.
    pub fn time(&self, contender: Contender) -> Option<&Time> {
        let is_meant = |one: Contender| one == contender || one.is_go() && contender.is_go();
        let times = self.times.iter().filter(|time| is_meant(time.contender));
        times.min_by(|left, right| left.nanoseconds.total_cmp(&right.nanoseconds))
    }

    pub fn labelled(&self, label: &str) -> Option<&Time> {
        self.times.iter().find(|time| time.label == label)
    }
}

impl Report {
    /// Prints the row at once, since a whole run takes minutes.
    pub fn add(&mut self, row: Row) {
        if self.rows.is_empty() {
            println!("CPU time for each object; in brackets, the peer's time over kcel's.\n");
        }
        let mut line = format!("{:<28}", row.name);
        for Time { contender, label, nanoseconds } in &row.times {
            let (time, times) = (duration(*nanoseconds), nanoseconds / row.times[0].nanoseconds);
            line += &match contender {
                Contender::Kcel => format!("{label} {time:>8}"),
                _ => format!("   {label} {time} ({}x)", short(times)),
            };
        }
        println!("{line}");
        self.rows.push(row);
    }

    /// The labels of the Go releases that ran.
    pub fn go_releases(&self) -> BTreeSet<&str> {
        let times = self.rows.iter().flat_map(|row| &row.times);
        times.filter(|time| time.contender.is_go()).map(|time| time.label.as_str()).collect()
    }

    /// The geometric mean of a peer's time over kcel's, if every row of the group has both.
    fn mean(&self, group: &str, peer: impl Fn(&Row) -> Option<&Time>) -> Option<f64> {
        let rows = self.rows.iter().filter(|row| row.group() == group || row.name == group);
        let ratios = rows.map(|row| Some(peer(row)?.nanoseconds / row.times[0].nanoseconds));
        let logs: Vec<f64> = ratios.map(|ratio| Some(ratio?.ln())).collect::<Option<_>>()?;
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    /// The ratios that were measured. One against Go is followed by that against each release.
    fn means(&self) -> Vec<(String, f64)> {
        let mut means = Vec::new();
        for (key, group, peers) in RATIOS {
            let mean = self.mean(group, |row| peers.iter().find_map(|&peer| row.time(peer)));
            means.extend(mean.map(|mean| (key.to_owned(), mean)));
            for release in self.go_releases().into_iter().filter(|_| peers == [Contender::Go]) {
                let version = release.rsplit(' ').next().unwrap_or(release);
                let mean = self.mean(group, |row| row.labelled(release));
                means.extend(mean.map(|mean| (format!("{key}@{version}"), mean)));
            }
        }
        for (key, is_one_file) in [("one_file_vs_tools", true), ("many_files_vs_tools", false)] {
            let comparisons = self.tools.iter().filter(|it| it.is_one_file == is_one_file);
            let least = comparisons.filter_map(Comparison::lead).reduce(f64::min);
            means.extend(least.map(|lead| (key.to_owned(), lead)));
        }
        means
    }

    pub fn print_means(&self) {
        for (index, (key, mean)) in self.means().into_iter().enumerate() {
            println!("{}{key:<32}{}", if index == 0 { "\n" } else { "" }, short(mean));
        }
    }

    pub fn json(&self) -> Value {
        let rounded = |(key, value): (String, f64)| (key, json!((value * 1000.0).round() / 1000.0));
        let figures = self.figures.iter().map(|figure| (figure.key.clone(), figure.value));
        self.means().into_iter().chain(figures).map(rounded).collect::<Map<_, _>>().into()
    }
}

/// Three significant digits, or all of the whole ones.
pub fn short(number: f64) -> String {
    let decimals = [100.0, 10.0].iter().filter(|&&bound| number < bound).count();
    format!("{number:.decimals$}")
}

/// With commas between the thousands.
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// With no more digits than runs agree on.
pub fn ratio(ratio: f64) -> String {
    match ratio {
        ..2.0 => format!("{ratio:.2}×"),
        ..10.0 => format!("{ratio:.1}×"),
        _ => format!("{}×", grouped(ratio.round() as usize)),
    }
}

pub fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| nanoseconds >= *size).unwrap_or((1.0, "ns"));
    format!("{} {unit}", short(nanoseconds / size))
}

#[cfg(test)]
mod tests {
    use super::Contender::{Cel, Go, Kcel, KubeCel, NewestGo};
    use super::*;

    #[test]
    fn ratios_are_geometric_means_of_the_faster_release_and_of_each() {
        let row = |name: &str, times: &[_]| {
            let times = times.iter().map(|&(contender, time)| match contender {
                Go => Time { label: "go v1".into(), ..Time::new(Go, time) },
                NewestGo => Time { label: "go v2".into(), ..Time::new(NewestGo, time) },
                _ => Time::new(contender, time),
            });
            Row { name: name.into(), times: times.collect() }
        };
        let rows = vec![
            row("rules", &[(Kcel, 2.0), (Go, 700.0), (NewestGo, 600.0)]),
            row("expr/a", &[(Kcel, 1.0), (Go, 2.0), (Cel, 4.0), (KubeCel, 100.0)]),
            row("expr/b", &[(Kcel, 2.0), (Go, 16.0), (KubeCel, 18.0)]),
        ];
        let expected = json!({
            "rules_vs_go": 300.0, "rules_vs_go@v1": 350.0, "rules_vs_go@v2": 300.0,
            "expr_vs_cel_go": 4.0, "expr_vs_cel_go@v1": 4.0, "expr_vs_cel_rust": 6.0,
        });
        assert_eq!(Report { rows, ..Report::default() }.json(), expected);
    }

    #[test]
    fn times_are_short() {
        assert_eq!([1.234, 56_780.0, 2.8e8].map(duration), ["1.23 ns", "56.8 µs", "280 ms"]);
        assert_eq!([0.912, 4.94, 1_002.6].map(ratio), ["0.91×", "4.9×", "1,003×"]);
    }
}
