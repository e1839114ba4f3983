//! Reading the checks of a block that need no expression.

use kcel_status::Reason;
use serde_json::Value as Json;

use super::json_node::{JsonNode, Read};
use super::{keys, paths};
use crate::block::{Block, Given};
use crate::embedded::Purpose;
use crate::immutable::Immutable;
use crate::keywords::{Keywords, Union};

pub(super) fn read(written: &JsonNode<'_, '_>, block: &mut Block) -> Read<()> {
    let (mut keywords, mut has_any) = (Keywords::default(), false);
    for (key, part) in written.entries()? {
        let Some(key) = keys::find(keys::CHECKS, key) else { continue };
        let number = || Ok(Some(part.cast("a number", Json::as_number)?.clone()));
        match key {
            "required" => keywords.required = Some(part.message()?),
            "forbidden" => keywords.forbidden = Some(part.message()?),
            "immutable" => keywords.immutable = Some(immutable(&part)?),
            "union" => keywords.union = Some(union(&part, block)?),
            "unique" if *part.json == true => keywords.unique = Some(String::new()),
            "unique" => {
                keywords.unique = Some(part.cast("`true` or a field's name", Json::as_str)?.into())
            }
            "enum" => keywords.allowed = Some(part.cast("a list", Json::as_array)?.clone()),
            "format" => keywords.format = Some(part.text()?),
            "pattern" => keywords.pattern = Some(part.text()?),
            "expression" => keywords.expression = Some(purpose(&part)?),
            "minimum" => keywords.minimum = number()?,
            "exclusiveMinimum" => keywords.exclusive_minimum = number()?,
            "maximum" => keywords.maximum = number()?,
            "minLength" => keywords.min_length = Some(part.count()?),
            "maxLength" => keywords.max_length = Some(part.count()?),
            "minItems" => keywords.min_items = Some(part.count()?),
            _ => keywords.max_items = Some(part.count()?),
        }
        has_any = true;
        if !block.is_built_in() {
            keywords.written.push((
                key,
                part.json.as_str().map_or_else(|| part.json.to_string(), str::to_owned),
            ));
        }
    }
    let severity = written.get("severity");
    keywords.warning = severity.is_warning()?;
    if !has_any && !severity.json.is_null() {
        return Err(
            severity.error("`severity` is for the checks of its own block, and this one has none")
        );
    }
    block.keywords = has_any.then(|| keywords.into());
    Ok(())
}

fn purpose(part: &JsonNode<'_, '_>) -> Read<Purpose> {
    part.cast("`matchCondition` or `deviceSelector`", |json| match json.as_str()? {
        "matchCondition" => Some(Purpose::MatchCondition),
        "deviceSelector" => Some(Purpose::DeviceSelector),
        _ => None,
    })
}

fn immutable(part: &JsonNode<'_, '_>) -> Read<Immutable> {
    if !part.json.is_object() {
        return Ok(Immutable::new(part.message()?));
    }
    part.only(&[keys::IMMUTABLE])?;
    let (except, except_expression) = match part.get("except") {
        except if except.json.is_string() => (Vec::new(), except.text()?),
        except => {
            let read =
                |it: &JsonNode<'_, '_>| paths::parse(&it.text()?).map_err(|why| it.error(why));
            (except.items(read)?, String::new())
        }
    };
    Ok(Immutable {
        message: part.get("message").text_or_empty()?,
        reason: part
            .get("reason")
            .optional(JsonNode::reason)?
            .map_or(Reason::Invalid, |(_, reason)| reason),
        except: except.concat(),
        except_expression,
        diff: part.get("diff").optional(|it| it.cast("a boolean", Json::as_bool))? == Some(true),
        go_type: part.get("goType").text_or_empty()?,
    })
}

fn union(part: &JsonNode<'_, '_>, block: &mut Block) -> Read<Union> {
    part.only(&[keys::UNION])?;
    let members = part.get("members").items(|it| it.text())?;
    if members.is_empty() {
        return Err(part.error("a union needs `members`"));
    }
    let member = |name: String, part: &JsonNode<'_, '_>| match members.contains(&name) {
        true => Ok(name),
        false => Err(part.error(format!("{name:?} is not among the `members`"))),
    };
    if let Some(name) = part.get("variable").optional(|it| it.identifier(&it.text()?))? {
        block.given.push((name, Given::FirstOf(members.clone())));
    }
    let (names, renamed) = (members.join(", "), part.get("reportAs"));
    let or = |message: String, plain: &str| {
        if message.is_empty() { format!("{plain} {names}") } else { message }
    };
    Ok(Union {
        required: part
            .get("required")
            .optional(JsonNode::message)?
            .map(|it| or(it, "must specify one of")),
        forbidden: or(part.get("forbidden").text_or_empty()?, "may not specify more than one of"),
        exempt: part.get("exempt").items(|it| member(it.text()?, it))?,
        report_as: renamed
            .entries()?
            .map(|(name, it)| Ok((member(name.into(), &it)?, it.text()?)))
            .collect::<Read<_>>()?,
        members,
    })
}
