use std::hash::{BuildHasher, RandomState};

use super::*;

fn quantity(text: &str) -> Quantity {
    text.parse().unwrap()
}

#[test]
fn prints_canonically() {
    for (text, canonical) in [
        ("1.5Gi", "1536Mi"),
        ("0.5Ki", "512"),
        ("1.0001Ki", "1024102400u"),
        ("-9Ei", "-9223372036854775807"),
        ("1.5", "1500m"),
        ("1000k", "1M"),
        ("12e4", "120e3"),
        ("0.1n", "1n"),
        ("-1e-999999999", "-1e-9"),
        ("0Mi", "0"),
        ("1000E", "1e21"),
    ] {
        assert_eq!(quantity(text).to_string(), canonical, "{text}");
    }
}

#[test]
fn orders_and_hashes_by_amount() {
    let wide = format!("1{}", "0".repeat(50));
    let ascending: [&[&str]; 7] = [
        &["-2e999999999"],
        &["-1e999999999", "-10e999999998"],
        &["0", "0e999", "0.0Gi"],
        &["1", "1000m", "1.0000000000000000000"],
        &["1Pi", "1024Ti"],
        &["1e50", &wide],
        &["1e999999999"],
    ];
    let ranked =
        || (0..).zip(ascending).flat_map(|(rank, same)| same.iter().map(move |t| (rank, t)));
    let hasher = RandomState::new();
    for (left_rank, left) in ranked() {
        for (right_rank, right) in ranked() {
            let (a, b) = (quantity(left), quantity(right));
            assert_eq!(a.cmp(&b), i32::cmp(&left_rank, &right_rank), "{left} {right}");
            assert_eq!(hasher.hash_one(a) == hasher.hash_one(b), left_rank == right_rank);
        }
    }
}

#[test]
fn refuses_to_write_out_huge_amounts() {
    assert_eq!(
        quantity("1e999999999").plus(&1.into(), Release::DEFAULT),
        Err(QuantityError::TooLong)
    );
    for text in ["1234567890123456789e999999999", &"9".repeat(5000)] {
        assert!(is_quantity(text));
        assert_eq!(text.parse::<Quantity>(), Err(QuantityError::TooLong));
    }
}

#[test]
fn a_tiny_zero_lends_its_scale_to_a_sum() {
    let sum = quantity("1n").plus(&quantity("0e-61"), Release::DEFAULT).unwrap();
    assert_eq!(sum.as_approximate_float(), 1.0000000000000003e-9);
}

#[test]
fn subtracting_the_least_int_adds_it() {
    assert_eq!(
        quantity("1").minus(&i64::MIN.into(), Release::DEFAULT).unwrap().as_integer(),
        Some(i64::MIN + 1)
    );
}
