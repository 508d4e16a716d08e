//! The words of messages.

use super::{Result, Text, ToValue, Value};

const MOST_ITEMS: usize = 12;
const MOST_CHARACTERS: usize = 200;
const DEEPEST: usize = 4;

pub fn words(given: &Text) -> Value {
    Value::Words(given.as_str().to_owned())
}

/// It never fails, but stands where words that may fail do.
pub fn say(template: &str, values: &[&dyn ToValue]) -> Result<Value> {
    Ok(Value::Words(filled(template, values)))
}

pub fn filled(template: &str, values: &[&dyn ToValue]) -> String {
    let mut described = values.iter().map(|value| describe(&value.to_value(), 0));
    template.split("{}").map(|part| part.to_owned() + &described.next().unwrap_or_default()).collect()
}

/// A label must not be able to break a line, or to reorder the text around it.
pub fn printable(label: &str) -> String {
    label
        .chars()
        .map(|c| if is_printable(c) { c.to_string() } else { format!("\\u{:04X}", u32::from(c)) })
        .collect()
}

fn is_printable(character: char) -> bool {
    // After a letter, only what cannot be printed and these three are escaped.
    "'\"\\".contains(character) || format!("a{character}").escape_debug().count() == 2
}

fn describe(value: &Value, depth: usize) -> String {
    let shortened = |items: &[Value], text: &dyn Fn(usize, &Value) -> String| {
        let more = (items.len() > MOST_ITEMS).then(|| format!("... {} in all", items.len()));
        let shown = items.iter().take(MOST_ITEMS).enumerate().map(|(at, item)| text(at, item));
        shown.chain(more).collect::<Vec<_>>().join(", ")
    };
    match value {
        Value::Words(given) => given.clone(),
        _ if depth > DEEPEST => "...".to_owned(),
        Value::Undefined | Value::Failure => value.kind().to_owned(),
        Value::Absent => "an argument that was not given".to_owned(),
        Value::Boolean(truth) => truth.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(given) => quoted(given),
        Value::Collection("map", held) => {
            let held = held.borrow();
            let content =
                |at| held.contents.get(at).map(|item| describe(item, depth + 1)).unwrap_or_default();
            let entry = |at, key: &Value| format!("{}: {}", describe(key, depth + 1), content(at));
            format!("{{{}}}", shortened(&held.items, &entry))
        }
        Value::Collection(_, held) => {
            format!("[{}]", shortened(&held.borrow().items, &|_, item| describe(item, depth + 1)))
        }
        Value::Record(..) => describe_record(value).chars().take(MOST_CHARACTERS).collect(),
    }
}

fn describe_record(record: &Value) -> String {
    if record.kind() == "operand" {
        return match type_and_shape(record) {
            Some((data_type, shape)) => format!("<MLOperand {} {}>", data_type.as_str(), describe(&shape, 3)),
            None => "<MLOperand>".to_owned(),
        };
    }
    let present = record.members().into_iter().filter_map(|(name, member)| {
        Some(format!(
            "{name}: {}",
            describe(&member.filter(|item| *item != Value::Text(Text::default()))?, 2)
        ))
    });
    format!("{{{}}}", present.collect::<Vec<_>>().join(", "))
}

pub fn type_and_shape(operand: &Value) -> Option<(Text, Value)> {
    let members = operand.member("descriptor")?.members();
    let of_kind =
        |kind| members.iter().find_map(|(_, member)| member.clone().filter(|item| item.kind() == kind));
    Some((super::convert(&of_kind("string")?).ok()?, of_kind("list")?))
}

fn quoted(whole: &str) -> String {
    let shown: String = whole.chars().take(MOST_CHARACTERS).collect();
    let quote = if shown.contains('\'') && !shown.contains('"') { '"' } else { '\'' };
    let escaped = shown.chars().map(|character| match u32::from(character) {
        _ if character == quote || "\\\t\n\r".contains(character) => character.escape_default().to_string(),
        _ if is_printable(character) => character.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ 0x100..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    });
    let more = if shown.len() < whole.len() { "..." } else { "" };
    format!("{quote}{}{quote}{more}", escaped.collect::<String>())
}
