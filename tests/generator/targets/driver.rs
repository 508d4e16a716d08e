//! Answers one call on each line of standard input. With a count as its argument, it only repeats each call.
#![allow(dead_code)]

use std::hint::black_box;
use std::str::SplitWhitespace;
use std::sync::Arc;
use webnn_validation::*;

type Tokens<'a> = SplitWhitespace<'a>;
type Call = Box<dyn Fn(bool) -> Result<String>>;

trait Wire: Sized {
    fn read(tokens: &mut Tokens) -> Result<Self>;
    fn json(&self) -> String;
}

fn read<T: Wire>(tokens: &mut Tokens) -> Result<T> {
    T::read(tokens)
}

macro_rules! parsed {
    ($($type:ty),*) => {$(impl Wire for $type {
        fn read(tokens: &mut Tokens) -> Result<Self> { Ok(tokens.next().unwrap().parse().unwrap()) }
        fn json(&self) -> String { self.to_string() }
    })*};
}
parsed!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, f64);

impl Wire for f32 {
    fn read(tokens: &mut Tokens) -> Result<Self> {
        Ok(read::<f64>(tokens)? as f32)
    }
    fn json(&self) -> String {
        self.to_string()
    }
}

impl Wire for String {
    fn read(tokens: &mut Tokens) -> Result<Self> {
        Ok(String::from_utf8(read(tokens)?).unwrap())
    }
    fn json(&self) -> String {
        format!("\"{}\"", self.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn read(tokens: &mut Tokens) -> Result<Self> {
        (0..read::<usize>(tokens)?).map(|_| read(tokens)).collect()
    }
    fn json(&self) -> String {
        format!("[{}]", self.iter().map(T::json).collect::<Vec<_>>().join(","))
    }
}

impl<T: Wire> Wire for Option<T> {
    fn read(tokens: &mut Tokens) -> Result<Self> {
        read::<bool>(tokens)?.then(|| read(tokens)).transpose()
    }
    fn json(&self) -> String {
        self.as_ref().map_or("null".to_owned(), T::json)
    }
}

fn object(members: &[(&str, String)]) -> String {
    let present = members.iter().filter(|(_, value)| value != "null");
    format!(
        "{{{}}}",
        present.map(|(name, value)| format!("\"{name}\":{value}")).collect::<Vec<_>>().join(",")
    )
}

fn shown<T: Wire>(result: Result<T>, is_wanted: bool) -> Result<String> {
    if is_wanted {
        return result.map(|value| value.json());
    }
    black_box(&result);
    Ok(String::new())
}

fn limits(tokens: &mut Tokens) -> Result<Arc<Limits>> {
    let mut limits = Limits { max_tensor_byte_length: read(tokens)?, ..Limits::default() };
    for _ in 0..read::<usize>(tokens)? {
        let rows = limits.operators.entry(read(tokens)?).or_default();
        for _ in 0..read::<usize>(tokens)? {
            let (name, data_types) = (read(tokens)?, read(tokens)?);
            rows.insert(name, TensorLimits { data_types, rank_range: Some(read(tokens)?..=read(tokens)?) });
        }
    }
    Ok(Arc::new(limits))
}

fn main() {
    let times: Option<u32> = std::env::args().nth(1).map(|count| count.parse().unwrap());
    let mut held = None;
    for line in std::io::stdin().lines().map(|line| line.unwrap()) {
        let tokens = &mut line.split_whitespace();
        let name = tokens.next().unwrap();
        if name == "[limits]" {
            held = limits(tokens).ok();
            continue;
        }
        let call = prepared(name, tokens);
        if let (Some(times), Ok(call)) = (times, &call) {
            (0..times).for_each(|_| drop(call(false)));
            continue;
        }
        match call.and_then(|call| {
            held.as_ref().map_or_else(|| call(true), |held| with_limits(held, || call(true)))
        }) {
            Ok(json) => println!("[{json}]"),
            Err(error) => {
                let kind = match error.kind() {
                    ErrorKind::Type => "TypeError",
                    ErrorKind::DomException(name) => name,
                    ErrorKind::Stuck => "stuck",
                    _ => "unsupported",
                };
                println!("[null,\"{kind}\",\"{}\",{}]", error.code(), error.to_string().json());
            }
        }
    }
}
