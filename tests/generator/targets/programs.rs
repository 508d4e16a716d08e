// Becomes a part of the crate, and runs functions of its steps with the calls on standard input.
use crate::support::*;

fn plain(value: &Value) -> String {
    match value {
        Value::Number(number) => match number.as_float() {
            Some(x) if !x.is_finite() || is_negative_zero(*number) => {
                format!("{{\"number\":\"{}\"}}", x.to_string().replace("inf", "Infinity"))
            }
            _ => format!("{{\"number\":\"{}/{}\"}}", number.parts().0, number.parts().1),
        },
        Value::Text(given) => format!("{:?}", given.as_str()),
        Value::Collection(_, held) => {
            format!("[{}]", held.borrow().items.iter().map(plain).collect::<Vec<_>>().join(","))
        }
        Value::Record(..) => {
            let [data_type, shape] = ["dataType", "shape"].map(|name| plain(&value.member(name).unwrap()));
            format!("{{\"dataType\":{data_type},\"shape\":{shape}}}")
        }
        _ => filled("{}", &[value]),
    }
}

pub fn main() {
    for line in std::io::stdin().lines().map(|line| line.unwrap()) {
        let [name, i, j, x, b, s, p, q] = line.split(';').collect::<Vec<_>>()[..] else { panic!() };
        let whole = |digits: &str| int(digits.parse().unwrap());
        let list = |items: &str| items.split_whitespace().map(whole).collect::<List<_>>().to_value();
        let answer = run(Algorithm { name: "", section: "" }, "", || {
            let given = (whole(i), whole(j), float(x.parse().unwrap()), b == "True", &Text::from(s.to_owned()));
            program(name, given, &list(p), &list(q)).map(|value| plain(&value))
        });
        match answer {
            Ok(json) => println!("[\"returns\",{json}]"),
            Err(error) => {
                let ending = match error.kind() {
                    ErrorKind::Type => "TypeError",
                    ErrorKind::DomException(name) => name,
                    _ => "stuck",
                };
                let place = [error.algorithm(), error.step()];
                println!("[{ending:?},{place:?},{:?}]", [error.code(), error.reason()]);
            }
        }
    }
}
