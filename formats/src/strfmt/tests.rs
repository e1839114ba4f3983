use super::*;

#[test]
fn accepts_and_refuses() {
    let cases: [(&str, &[&str], &[&str]); 19] = [
        ("bsonobjectid", &["507f1f77bcf86cd79943901A"], &["507f"]),
        ("byte", &["YQ==", "+/+/"], &["", "YQ", "Y===", "-_-_"]),
        ("cidr", &["010.0.0.1/08", "::/0"], &["10.0.0.1", "10.0.0.1/33", "::/+1"]),
        ("creditcard", &["4111 1111-1111x1111"], &["4111111111111112", "0000000000000000"]),
        (
            "date-time",
            &["2020-01-01t00:00:00z", "2020-01-01T00:00:00x1+99:99", "2020-01-01T00:00:00ZTail"],
            &["2020-01-01T00:00:00", "2020-01-01T24:00:00Z", "2020-02-30T00:00:00Z"],
        ),
        ("duration", &["1h", "about 3 Days"], &["3", "3 years"]),
        (
            "email",
            &[
                "a@b",
                "A B <a@b.c> (x)",
                "\"a b\"@[::1]",
                "g: a@b;",
                "x =?koi8-r?q?a?= <a@b>",
                "=?utf-8?q?a?= <a@b>",
            ],
            &["a", "a..b@c", "a@b, c@d", "g:;", "a@b (", "=?koi8-r?q?a?= <a@b>"],
        ),
        ("hexcolor", &["#fff", "A0B1C2"], &["#ffff"]),
        ("hostname", &["a-b", "my-host.example", "bücher.de"], &["my-host", "a.b", "a.com.", ""]),
        ("ipv4", &["010.0.0.1", "::1.2.3.4"], &["::1", "1.2.3", "1.2.3.256"]),
        ("ipv6", &["::", "::ffff:1.2.3.4"], &["1.2.3.4", "fe80::1%eth0", "00000::"]),
        ("isbn", &["0-8044-2957-X", "978 0321751041"], &["0321751044"]),
        ("k8s-long-name", &["a.b"], &["a_b"]),
        ("k8s-short-name", &["a-b"], &["a.b"]),
        ("mac", &["00:00:5e:00:53:01", "0000.5e00.5301"], &["00:00-5e:00:53:01", "00005e005301"]),
        ("rgbcolor", &["rgb( 0,10 ,255)"], &["rgb(0,0,256)", "rgb(0,0,01)", "rgb(0,0)"]),
        ("ssn", &["111-22 3333"], &["111223333"]),
        ("uri", &["/a", "https://a:1:2/"], &["a", ""]),
        (
            "uuid4",
            &["025b0d7400a2-4048-BF57-227c5111bb34"],
            &["025b0d74-00a2-4048-7f57-227c5111bb34", "-025b0d74-00a2-4048-bf57-227c5111bb34"],
        ),
    ];
    for (format, valid, invalid) in cases {
        let check = find(format, Release::DEFAULT).unwrap();
        valid.iter().for_each(|text| assert!(check(text), "{format} refuses {text}"));
        invalid.iter().for_each(|text| assert!(!check(text), "{format} accepts {text}"));
    }
}

#[test]
fn differs_by_release() {
    assert!(find("k8s-short-name", Release::v1(33)).is_none());
    assert!(find("mac", GO_1_26).unwrap()("00005e005301"));
    assert!(!find("uri", GO_1_26).unwrap()("https://a:1:2/"));
}

#[test]
fn reads_values_for_rules() {
    assert_eq!(parse_duration("-1 min 2sec"), Ok(62_000_000_000));
    assert_eq!(parse_date_time("1970-01-01T00:00:01").unwrap().seconds, 1);
    assert_eq!(
        parse_date_time("2020-01-01T00:00:00z").unwrap_err(),
        r#"parsing time "2020-01-01T00:00:00z": extra text: "z""#
    );
    assert_eq!(decode_base64("YR\n==", Alphabet::Url).unwrap(), b"a");
    assert_eq!(decode_base64("ab+/", Alphabet::Standard).unwrap(), b"i\xbf\xbf");
    assert_eq!(
        decode_base64("ab+/", Alphabet::Url).unwrap_err(),
        "illegal base64 data at input byte 2"
    );
}
