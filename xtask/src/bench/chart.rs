//! The results as an SVG chart: a dot for each time, on logarithmic scales.

use super::contenders::Contender;
use super::report::{Report, Row, Time, duration};
use super::tools::{Comparison, Tool};

const WIDTH: f64 = 760.0;
const PLOT_LEFT: f64 = 295.0;
const PLOT_RIGHT: f64 = 690.0;
const ROW: f64 = 34.0;

/// The background is the page's, so every colour has a contrast of 3 or more on white and on black.
const INK: &str = "#747c87";
const BLUE: &str = "#2b7de1";
const ORANGE: &str = "#d9660b";
const GREEN: &str = "#1f9678";

struct Panel {
    title: &'static str,
    /// Each with its colour.
    series: Vec<(String, &'static str)>,
    lines: Vec<Line>,
}

struct Line {
    name: String,
    /// One for each series.
    dots: Vec<Option<Dot>>,
}

#[derive(Clone, Copy)]
struct Dot {
    nanoseconds: f64,
    is_estimate: bool,
}

pub fn draw(report: &Report) -> String {
    let (mut body, mut height) = (String::new(), 0.0);
    for panel in [in_process(report), processes(&report.tools)] {
        if !panel.lines.is_empty() {
            body += &format!("<g transform=\"translate(0 {height})\">\n{}</g>\n", panel.draw());
            height += panel.bottom() + 44.0;
        }
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" \
         role=\"img\" font-family=\"system-ui, sans-serif\" font-size=\"13\" fill=\"{INK}\">\n\
         <title>The time that kcel and its peers take for the same work</title>\n{body}</svg>\n"
    )
}

fn in_process(report: &Report) -> Panel {
    let releases = Vec::from_iter(report.go_releases().into_iter().rev().zip([ORANGE, GREEN]));
    let line = |row: &Row| {
        row.time(Contender::Go)?;
        let peers = releases.iter().map(|(release, _)| row.labelled(release));
        let dot = |time: &Time| Dot { nanoseconds: time.nanoseconds, is_estimate: false };
        let dots = [row.times.first()].into_iter().chain(peers).map(|time| time.map(dot));
        Some(Line { name: row.title()?.to_owned(), dots: dots.collect() })
    };
    let peers = releases.iter().map(|&(release, colour)| {
        (format!("Kubernetes' Go code{}", release.trim_start_matches("go")), colour)
    });
    Panel {
        title: "In one thread, CPU time for one object",
        series: [("kcel".into(), BLUE)].into_iter().chain(peers).collect(),
        lines: report.rows.iter().filter_map(line).collect(),
    }
}

fn processes(comparisons: &[Comparison]) -> Panel {
    let line = |comparison: &Comparison| {
        let dots = comparison
            .results
            .iter()
            .map(|one| Some(Dot { nanoseconds: one.usage?.wall_ns, is_estimate: one.is_estimate }));
        Line { name: comparison.work.clone(), dots: dots.collect() }
    };
    let series =
        comparisons.iter().take(1).flat_map(|first| &first.results).map(|one| match one.tool {
            Tool::Kcel => (one.label.clone(), BLUE),
            Tool::Kubeconform => (format!("{} (no CEL rules)", one.label), GREEN),
            Tool::KubectlValidate => (format!("{} (hollow: estimated)", one.label), ORANGE),
        });
    Panel {
        title: "As a command, wall time for YAML files",
        series: series.collect(),
        lines: comparisons.iter().map(line).collect(),
    }
}

fn text(x: f64, y: f64, attributes: &str, text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x:.0}\" y=\"{y:.0}\" {attributes}>{text}</text>\n")
}

fn rule(from: (f64, f64), to: (f64, f64), opacity: f64) -> String {
    let path = format!("M{:.0} {:.0}L{:.0} {:.0}", from.0, from.1, to.0, to.1);
    format!("<path d=\"{path}\" stroke=\"{INK}\" opacity=\"{opacity}\"/>\n")
}

fn circle(x: f64, y: f64, colour: &str, is_hollow: bool) -> String {
    let paint = format!("stroke=\"{colour}\" fill=\"{}\"", if is_hollow { "none" } else { colour });
    format!("<circle cx=\"{x:.0}\" cy=\"{y:.0}\" r=\"4\" stroke-width=\"2\" {paint}/>\n")
}

impl Panel {
    const TOP: f64 = 52.0;

    fn bottom(&self) -> f64 {
        Self::TOP + ROW * self.lines.len() as f64
    }

    fn draw(&self) -> String {
        let title = format!("{} (log scale; left is faster)", self.title);
        let mut svg = text(0.0, 16.0, "font-size=\"14\" font-weight=\"600\"", &title);
        let mut x = 6.0;
        for (name, colour) in &self.series {
            svg += &(circle(x, 34.0, colour, false) + &text(x + 10.0, 38.0, "", name));
            x += 36.0 + 6.6 * name.len() as f64;
        }

        let dots = self.lines.iter().flat_map(|line| line.dots.iter().flatten());
        let powers = dots.map(|dot| dot.nanoseconds.log10());
        let least = powers.clone().fold(f64::MAX, f64::min).floor();
        let most = powers.fold(least + 1.0, f64::max).ceil();
        let place =
            |power: f64| PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (power - least) / (most - least);
        for power in least as i32..=most as i32 {
            let (x, unit) = (place(power.into()), (power / 3).min(3));
            let label = format!(
                "{} {}",
                10_i32.pow((power - unit * 3) as u32),
                ["ns", "µs", "ms", "s"][unit as usize]
            );
            svg += &rule((x, Self::TOP), (x, self.bottom()), 0.2);
            svg +=
                &text(x, self.bottom() + 14.0, "font-size=\"11\" text-anchor=\"middle\"", &label);
        }
        for (index, line) in self.lines.iter().enumerate() {
            let y = Self::TOP + ROW * (index as f64 + 0.6);
            svg += &text(0.0, y + 4.0, "", &line.name);
            svg += &self.draw_dots(line, y, |dot| place(dot.nanoseconds.log10()));
        }
        svg
    }

    /// The fastest has its time to its left, the slowest to its right, and any other above.
    fn draw_dots(&self, line: &Line, y: f64, place: impl Fn(Dot) -> f64) -> String {
        let coloured = line.dots.iter().zip(&self.series);
        let mut dots: Vec<_> =
            coloured.filter_map(|(dot, (_, colour))| Some(((*dot)?, colour))).collect();
        dots.sort_by(|(left, _), (right, _)| left.nanoseconds.total_cmp(&right.nanoseconds));
        let mut svg = String::new();
        for (index, &(dot, colour)) in dots.iter().enumerate() {
            let x = place(dot);
            if let Some(&(next, _)) =
                dots.get(index + 1).filter(|(next, _)| place(*next) > x + 10.0)
            {
                svg += &rule((x + 5.0, y), (place(next) - 5.0, y), 0.6);
            }
            let (right, down, anchor) = match index {
                0 => (-9.0, 4.0, "end"),
                _ if index + 1 == dots.len() => (9.0, 4.0, "start"),
                _ => (0.0, -9.0, "middle"),
            };
            let style = format!("font-size=\"12\" fill=\"{colour}\" text-anchor=\"{anchor}\"");
            svg += &circle(x, y, colour, dot.is_estimate);
            svg += &text(x + right, y + down, &style, &duration(dot.nanoseconds));
        }
        svg
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_stand_on_a_scale_of_whole_powers() {
        let time = |contender, label: &str, nanoseconds| Time {
            contender,
            label: label.into(),
            nanoseconds,
        };
        let times = vec![
            time(Contender::Kcel, "kcel", 1e4),
            time(Contender::Go, "go v1", 1e6),
            time(Contender::NewestGo, "go v2", 1e5),
        ];
        let svg =
            draw(&Report { rows: vec![Row { name: "whole".into(), times }], ..Report::default() });
        assert!(
            svg.contains(&format!("cx=\"{PLOT_LEFT}\""))
                && svg.contains(&format!("cx=\"{PLOT_RIGHT}\""))
        );
        assert!(svg.contains(">1 ms<") && !svg.contains(">10 ms<"), "{svg}");
        assert!(svg.contains("Go code v1<") && svg.contains("Go code v2<"), "{svg}");
    }
}
