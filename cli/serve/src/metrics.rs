//! What `/metrics` reports. Every label has a few fixed values; none comes from a request's text.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const BUCKETS: [f64; 12] =
    [25e-6, 50e-6, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 0.01, 0.1, 1.0, 10.0, 30.0];

type Labelled<const N: usize, M> = Family<[(&'static str, &'static str); N], M>;

pub struct Metrics {
    registry: Registry,
    reviews: Labelled<2, Counter>,
    duration: Histogram,
    refusals: Labelled<1, Counter>,
    reloads: Labelled<2, Counter>,
    is_current: Labelled<1, Gauge>,
    pub lossy_reloads: Counter,
    pub connections: Gauge,
    pub dropped_log_lines: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("kcel");
        let all = &mut registry;
        Self {
            reviews: add(all, "reviews", "Reviews that were answered", Family::default()),
            duration: add(
                all,
                "review_duration_seconds",
                "From a review's head to its answer",
                Histogram::new(BUCKETS),
            ),
            refusals: add(
                all,
                "refusals",
                "Requests and connections that got no review",
                Family::default(),
            ),
            reloads: add(all, "reloads", "Changes to files that were noticed", Family::default()),
            is_current: add(
                all,
                "files_current",
                "1 if the files are in use, 0 if they are broken or may be half-written",
                Family::default(),
            ),
            lossy_reloads: add(
                all,
                "reloads_removing_rules",
                "Reloads after which a document, a field or an item was gone",
                Counter::default(),
            ),
            connections: add(all, "connections", "Open connections", Gauge::default()),
            dropped_log_lines: add(
                all,
                "dropped_log_lines",
                "Lines that standard error did not take in time",
                Counter::default(),
            ),
            registry,
        }
    }

    pub fn count_review(&self, operation: &'static str, result: &'static str, took: Duration) {
        self.reviews.get_or_create(&[("operation", operation), ("result", result)]).inc();
        self.duration.observe(took.as_secs_f64());
    }

    pub fn count_refusal(&self, reason: &'static str) {
        self.refusals.get_or_create(&[("reason", reason)]).inc();
    }

    pub fn count_reload(&self, files: &'static str, worked: bool) {
        let result = if worked { "success" } else { "failure" };
        self.reloads.get_or_create(&[("files", files), ("result", result)]).inc();
        self.set_current(files, worked);
    }

    pub fn set_current(&self, files: &'static str, is_current: bool) {
        self.is_current.get_or_create(&[("files", files)]).set(is_current.into());
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to memory cannot fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
