//! Costs, as people read them.

/// From here up, an estimate is only a fraction of a size that is unknown.
const UNBOUNDED: u64 = 1 << 59;

/// With a comma between thousands.
pub fn grouped(cost: u64) -> String {
    match cost {
        ..1000 => cost.to_string(),
        UNBOUNDED.. => "unbounded".to_owned(),
        _ => format!("{},{:03}", grouped(cost / 1000), cost % 1000),
    }
}

/// Such as `0.4%` or `12x`.
pub fn share(cost: u64, limit: u64) -> String {
    match cost as f64 / limit as f64 {
        share if share > 1000.0 => "over 1000x".to_owned(),
        share if share >= 10.0 => format!("{share:.0}x"),
        share => format!("{:.1}%", share * 100.0),
    }
}
