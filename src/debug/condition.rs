//! A breakpoint's condition, such as `i == 5 && p.x > 0.5`, judged on recorded values.

use serde_json::Value;

const OPERATORS: [&str; 6] = ["<=", ">=", "==", "!=", "<", ">"];

/// Alternatives joined by `||`, each a list of comparisons joined by `&&`.
pub struct Condition(Vec<Vec<[String; 3]>>);

impl Condition {
    /// An empty one always holds.
    pub fn parse(text: &str) -> Result<Self, String> {
        let comparison = |text: &str| {
            let split = |operator: &&str| {
                text.split_once(*operator)
                    .map(|(left, right)| [left, operator, right].map(|part| part.trim().to_owned()))
            };
            let parts = OPERATORS.iter().find_map(split).unwrap_or_else(|| [text.trim(), "!=", "0"].map(Into::into));
            let is_plain = |side: &String| {
                side.parse::<f64>().is_ok()
                    || !side.is_empty() && side.chars().all(|c| c.is_ascii_alphanumeric() || "_.[]".contains(c))
            };
            let advice = "compare variables and numbers, as in i == 5 && p.x > 0.5";
            (is_plain(&parts[0]) && is_plain(&parts[2])).then_some(parts).ok_or(advice.to_owned())
        };
        let all = |text: &str| text.split("&&").filter(|text| !text.trim().is_empty()).map(comparison).collect();
        text.split("||").map(all).collect::<Result<_, _>>().map(Self)
    }

    /// A comparison with a name that has no value does not hold.
    pub fn holds(&self, variable: impl Fn(&str) -> Option<Value>) -> bool {
        let side = |text: &str| {
            let mut steps = text.split(['.', '[', ']']).filter(|step| !step.is_empty());
            let part = |whole: Value, step: &str| {
                let swizzle = || match step.len() {
                    1 => ["xyzw", "rgba"].iter().find_map(|set| set.find(step)),
                    _ => None,
                };
                let index = step.parse().ok().or_else(swizzle);
                whole.get(step).or_else(|| whole.get(index?)).cloned()
            };
            let named = || {
                super::numbers(&{
                    let first = variable(steps.next()?)?;
                    steps.try_fold(first, part)?
                })
                .first()
                .copied()
            };
            text.parse().ok().or(text.parse::<bool>().ok().map(f64::from)).or_else(named)
        };
        let holds = |[left, operator, right]: &[String; 3]| {
            side(left).zip(side(right)).is_some_and(|(left, right)| match left.partial_cmp(&right) {
                Some(std::cmp::Ordering::Equal) => matches!(&**operator, "<=" | ">=" | "=="),
                Some(std::cmp::Ordering::Less) => matches!(&**operator, "<=" | "<" | "!="),
                Some(std::cmp::Ordering::Greater) => matches!(&**operator, ">=" | ">" | "!="),
                None => operator == "!=",
            })
        };
        self.0.iter().any(|all| all.iter().all(holds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn holds(text: &str) -> Option<bool> {
        let known = serde_json::json!({ "i": 5, "p": [0.5, "nan"], "hit": { "ok": true } });
        Some(Condition::parse(text).ok()?.holds(|name| known.get(name).cloned()))
    }

    #[test]
    fn parts_of_variables_are_compared() {
        let cases = ["", "i == 5 && p.x >= .5", "i < -1 || hit.ok", "p[1] != p.y", "i > 5", "q == 0", "i + 1 > 2"];
        assert_eq!(cases.map(holds), [Some(true), Some(true), Some(true), Some(true), Some(false), Some(false), None]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_comparison_agrees_with_rusts(number in -9..9) {
            let found = OPERATORS.map(|operator| holds(&format!("i{operator}{number}")));
            prop_assert_eq!(found, [5 <= number, 5 >= number, 5 == number, 5 != number, 5 < number, 5 > number].map(Some));
        }
    }
}
