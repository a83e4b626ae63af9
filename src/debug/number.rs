//! Writes values with few enough digits that a vector fits on one row.

use serde_json::Value;

const DIGITS: usize = 5;

/// As [`super::text`], with each float rounded to five significant digits.
pub fn brief(value: &Value) -> String {
    super::text(&rounded(value))
}

fn rounded(value: &Value) -> Value {
    match value {
        Value::Array(parts) => parts.iter().map(rounded).collect(),
        Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), rounded(member))).collect(),
        Value::Number(number) if number.is_f64() => {
            let text = format!("{:.*e}", DIGITS - 1, number.as_f64().unwrap_or_default());
            let near: f64 = text.parse().unwrap_or_default();
            // A long row of zeros is harder to read than an exponent.
            if near == 0.0 || (1e-3..1e5).contains(&near.abs()) { near.into() } else { format!("{near:e}").into() }
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn floats_keep_five_digits_and_integers_all() {
        let value = serde_json::json!([-0.62517136, 2.0, 0.0012345678, 1.2345678e-7, 123456.7, 1234567, "nan", true]);
        assert_eq!(super::brief(&value), "(-0.62517, 2.0, 0.0012346, 1.2346e-7, 1.2346e5, 1234567, nan, true)");
    }
}
