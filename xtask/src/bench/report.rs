//! The table of times and the ratios drawn from it.

use serde_json::{Map, Value, json};

use super::contenders::Contender;

/// One workload's time for each object, kcel's first.
pub struct Row {
    pub name: String,
    pub nanoseconds: Vec<(Contender, f64)>,
}

/// Each ratio's key, its group, and the peers of which the first present in a row counts.
/// `cel` has no Kubernetes functions; where one is called, kube-cel stands in for it.
const RATIOS: [(&str, &str, &[Contender]); 7] = [
    ("rules_vs_go", "rules", &[Contender::Go]),
    ("whole_vs_go", "whole", &[Contender::Go]),
    ("whole_vs_serde_json", "whole", &[Contender::SerdeJson]),
    ("compile_vs_go", "compile", &[Contender::Go]),
    ("expr_vs_cel_go", "expr", &[Contender::Go]),
    ("expr_vs_cel_rust", "expr", &[Contender::Cel, Contender::KubeCel]),
    ("expr_vs_handwritten", "expr", &[Contender::Handwritten]),
];

#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
}

impl Row {
    fn time(&self, contender: Contender) -> Option<f64> {
        self.nanoseconds.iter().find(|(each, _)| *each == contender).map(|(_, time)| *time)
    }

    fn ratio(&self, peer: Contender) -> Option<f64> {
        Some(self.time(peer)? / self.time(Contender::Kcel)?)
    }
}

impl Report {
    /// Prints the row at once, since a whole run takes minutes.
    pub fn add(&mut self, row: Row) {
        if self.rows.is_empty() {
            println!("CPU time for each object; in brackets, the peer's time over kcel's.\n");
        }
        let mut line = format!("{:<28}", row.name);
        for &(contender, time) in &row.nanoseconds {
            line += &match row.ratio(contender).filter(|_| contender != Contender::Kcel) {
                Some(ratio) => {
                    format!("   {} {} ({}x)", contender.name(), duration(time), short(ratio))
                }
                None => format!("{} {:>8}", contender.name(), duration(time)),
            };
        }
        println!("{line}");
        self.rows.push(row);
    }

    /// The geometric mean over each group's rows, for those ratios that were measured.
    fn means(&self) -> impl Iterator<Item = (&'static str, f64)> {
        RATIOS.into_iter().filter_map(|(key, group, peers)| {
            let rows = self.rows.iter().filter(|row| row.name.split('/').next() == Some(group));
            let ratios = rows.map(|row| peers.iter().find_map(|&peer| row.ratio(peer)));
            let logs: Vec<f64> = ratios.map(|ratio| Some(ratio?.ln())).collect::<Option<_>>()?;
            (!logs.is_empty()).then(|| (key, (logs.iter().sum::<f64>() / logs.len() as f64).exp()))
        })
    }

    pub fn print_means(&self) {
        for (index, (key, mean)) in self.means().enumerate() {
            println!("{}{key:<28}{}", if index == 0 { "\n" } else { "" }, short(mean));
        }
    }

    pub fn ratios(&self) -> Value {
        let rounded = |mean: f64| json!((mean * 1000.0).round() / 1000.0);
        self.means()
            .map(|(key, mean)| (key.to_owned(), rounded(mean)))
            .collect::<Map<_, _>>()
            .into()
    }
}

/// Three significant digits, or all of the whole ones.
fn short(number: f64) -> String {
    let decimals = [100.0, 10.0].iter().filter(|&&bound| number < bound).count();
    format!("{number:.decimals$}")
}

fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| nanoseconds >= *size).unwrap_or((1.0, "ns"));
    format!("{} {unit}", short(nanoseconds / size))
}

#[cfg(test)]
mod tests {
    use super::Contender::{Cel, Go, Kcel, KubeCel};
    use super::*;

    #[test]
    fn ratios_are_geometric_means_of_peer_over_kcel() {
        let row = |name: &str, times: &[_]| Row { name: name.into(), nanoseconds: times.into() };
        let rows = vec![
            row("rules", &[(Kcel, 2.0), (Go, 600.0)]),
            row("expr/a", &[(Kcel, 1.0), (Go, 2.0), (Cel, 4.0), (KubeCel, 100.0)]),
            row("expr/b", &[(Kcel, 2.0), (Go, 16.0), (KubeCel, 18.0)]),
        ];
        let expected =
            json!({"rules_vs_go": 300.0, "expr_vs_cel_go": 4.0, "expr_vs_cel_rust": 6.0});
        assert_eq!(Report { rows }.ratios(), expected);
    }

    #[test]
    fn times_are_short() {
        assert_eq!([1.234, 56_780.0, 2.8e8].map(duration), ["1.23 ns", "56.8 µs", "280 ms"]);
    }
}
