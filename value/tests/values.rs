#![cfg(test)]

use kcel_value::{
    Arena, Constant, Equality, Json, Layout, LayoutKind, ListKind, MapBuilder, Meter,
    ObjectBuilder, Release, SlotCache, Timestamp, Value, ValueSet, from_json,
};
use serde_json::json;

fn object<'a>(arena: &'a Arena, layout: &'a Layout, slots: &[Value<'a>]) -> Value<'a> {
    let mut object = ObjectBuilder::new(arena, layout);
    object.slots().copy_from_slice(slots);
    object.finish()
}

fn to_json(value: Value<'_>) -> serde_json::Value {
    serde_json::to_value(Json::new(value)).unwrap()
}

#[test]
fn a_fallible_value_is_two_words() {
    assert_eq!(size_of::<Result<Value<'_>, ()>>(), 16);
}

#[test]
fn a_timestamp_keeps_its_offset_but_is_compared_without_it() {
    let at = |offset| Value::timestamp(Timestamp { seconds: -5, nanos: 999_999_999, offset });
    let unpacked = at(-90_000).as_timestamp().unwrap();
    assert_eq!((unpacked.seconds, unpacked.nanos, unpacked.offset), (-5, 999_999_999, -90_000));
    assert!(at(-90_000).equals(at(3600)));
}

#[test]
fn a_cache_answers_only_for_its_own_layout() {
    let arena = Arena::new();
    let (first, second) =
        (Layout::new(LayoutKind::Plain, ["a", "b"]), Layout::new(LayoutKind::Plain, ["b"]));
    let wide = object(&arena, &first, &[Value::int(1), Value::int(2)]);
    let cache = SlotCache::default();
    assert!(cache.get(wide).is_none());
    cache.remember(&first, 1);
    assert_eq!(cache.get(wide).and_then(Value::as_int), Some(2));
    assert!(cache.get(object(&arena, &second, &[Value::int(3)])).is_none());
    assert!(cache.get(Value::string("b")).is_none());
    cache.remember(&first, 2);
    assert_eq!(
        cache.get(wide).and_then(Value::as_int),
        Some(2),
        "a slot past the layout is not remembered"
    );
}

#[test]
fn rules_see_a_typed_object_escaped_and_without_nulls_or_extras() {
    let arena = Arena::new();
    let layout = Layout::new(LayoutKind::Typed, ["a-b", "empty"]);
    let mut builder = ObjectBuilder::new(&arena, &layout);
    builder.slots().copy_from_slice(&[Value::int(1), Value::NULL]);
    builder.set_extras(arena.map([(Value::string("other"), Value::TRUE)]));
    let map = builder.finish().as_map().unwrap();
    let seen = ["a__dash__b", "empty", "other"].map(|name| map.get_string(name).is_some());
    assert_eq!(seen, [true, false, false]);
    assert_eq!(to_json(map.as_value()), json!({"a-b": 1, "empty": null, "other": true}));
}

#[test]
fn maps_of_any_size_find_numbers_across_types() {
    let arena = Arena::new();
    for size in [3, 1000] {
        let mut builder = MapBuilder::new(&arena);
        for number in (0..size).chain(0..size) {
            builder.insert(Value::int(number), Value::int(-number));
        }
        let map = builder.finish().as_map().unwrap();
        assert_eq!(map.len() as i64, size);
        let get = |key| map.get(key, &Meter::unlimited()).unwrap();
        for key in [Value::int(2), Value::uint(2), Value::double(2.0)] {
            assert_eq!(get(key).and_then(Value::as_int), Some(-2));
        }
        assert!(get(Value::double(2.5)).or(get(Value::int(size))).is_none());
    }
}

#[test]
fn sets_of_any_size_agree_with_equality() {
    let arena = Arena::new();
    let (forward, backward) = (json!({"a": 1, "b": [2]}), json!({"b": [2.0], "a": 1}));
    for padding in [0, 100] {
        let mut set = ValueSet::new(&arena);
        for number in 0..padding {
            set.insert(Value::int(10 + number));
        }
        let nan = Value::double(f64::NAN);
        let is_repeat = [
            Value::int(0),
            Value::uint(0),
            Value::double(-0.0),
            nan,
            nan,
            from_json(&forward, &arena),
            from_json(&backward, &arena),
        ]
        .map(|value| set.insert(value).is_some());
        assert_eq!(is_repeat, [false, true, true, false, false, false, true]);
    }
}

#[test]
fn only_a_set_on_the_left_ignores_order() {
    for size in [2, 100] {
        let items: Vec<_> = (0..size).map(Value::int).collect();
        let reversed: Vec<_> = items.iter().rev().copied().collect();
        let (set, list) = (Value::list_of_kind(&items, ListKind::Set), Value::list(&reversed));
        assert_eq!(
            (set.equality(list, &Meter::unlimited()), list.equality(set, &Meter::unlimited())),
            (Ok(Equality::Equal), Ok(Equality::Different))
        );
    }
}

#[test]
fn a_map_list_is_compared_and_joined_by_its_keys() {
    let arena = Arena::new();
    let layout = Layout::for_list_items(LayoutKind::Typed, ["name", "port"], vec!["name".into()]);
    let list = |items: &[(&'static str, i64)]| {
        let items: Vec<_> = items
            .iter()
            .map(|&(name, port)| object(&arena, &layout, &[Value::string(name), Value::int(port)]))
            .collect();
        Value::list_of_kind(arena.slice(&items), ListKind::Map)
    };
    assert!(list(&[("a", 1), ("b", 2)]).equals(list(&[("b", 2), ("a", 1)])));
    assert!(!list(&[("a", 1), ("b", 2)]).equals(list(&[("b", 1), ("a", 2)])));
    let (left, right) = (list(&[("a", 1), ("b", 2)]), list(&[("c", 3), ("a", 9)]));
    assert_eq!(
        to_json(
            left.as_list()
                .unwrap()
                .concat(right.as_list().unwrap(), &arena, &Meter::unlimited())
                .unwrap()
        ),
        json!([{"name": "a", "port": 9}, {"name": "b", "port": 2}, {"name": "c", "port": 3}])
    );
}

#[test]
fn a_constant_outlives_its_arena_and_layouts() {
    let constant = {
        let (arena, layout) = (Arena::new(), Layout::new(LayoutKind::Plain, ["words"]));
        Constant::new(object(&arena, &layout, &[arena.list([arena.string("kept")])]))
    };
    assert_eq!(to_json(constant.clone().get()), json!({"words": ["kept"]}));
}

#[test]
fn releases_are_read_as_clusters_print_them() {
    assert_eq!("v1.33.2-eks-1".parse(), Ok(Release::v1(33)));
    assert_eq!("latest".parse(), Ok(Release::LATEST));
    assert!(["1.30", "2.0", ""].iter().all(|text| text.parse::<Release>().is_err()));
}
