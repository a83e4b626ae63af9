use proptest::prelude::*;

use super::*;
use crate::glsl::Scalar;

/// `v` is (1, 2, 3), and `a-b.size` is (1, 2).
fn value(text: &str) -> Result<Vec<f64>, ParseError> {
    let mut expression = Expression::default();
    let items = expression.parse(text, 0, &mut |expression, name, _| {
        let rows = [("v", 3), ("a-b.size", 2)].into_iter().find(|(known, _)| *known == name);
        Ok(rows.map(|(_, rows)| expression.variable((), Type::vector(Scalar::Float, rows))))
    })?;
    let item = |&step: &usize| {
        let value = expression.clone().finish(step).evaluate(|(), _| std::array::from_fn(|index| index as f64 + 1.0));
        value[..expression.kind(step).components()].to_vec()
    };
    Ok(items.iter().flat_map(item).collect())
}

#[test]
fn vectors_and_matrices_work_as_in_glsl() {
    let cases: [(&str, &[f64]); 14] = [
        ("-2^2, 2^-1, 2^3^2, -7 % 3, 1.5e1f", &[-4.0, 0.5, 512.0, 2.0, 15.0]),
        ("v.x > 1 ? 5 : v.y >= 2 && !false ? 6 : 7", &[6.0]),
        ("[v.zx * 2, [v[1]]]", &[6.0, 2.0, 2.0]),
        ("a-b.size.y-1, v.z-v.x", &[1.0, 2.0]),
        ("mix(v, vec3(5), 0.5)", &[3.0, 3.5, 4.0]),
        ("cross(v, vec3(4, 5, 7)), dot(v, v)", &[-1.0, 5.0, -3.0, 14.0]),
        ("normalize(vec2(3, 4)), distance(v, vec3(1, 2, 5))", &[0.6, 0.8, 2.0]),
        ("mat2(1, 2, 3, 4) * vec2(1, 10)", &[31.0, 42.0]),
        ("vec2(1, 10) * mat2(1, 2, 3, 4)", &[21.0, 43.0]),
        ("mat2(1, 2, 3, 4) * mat2(0, 1, 2, 0)", &[3.0, 4.0, 2.0, 4.0]),
        ("transpose(mat2x3(v, v * 2))", &[1.0, 2.0, 2.0, 4.0, 3.0, 6.0]),
        ("inverse(mat2(1, 2, 3, 4))", &[-2.0, 1.0, 1.5, -0.5]),
        ("mat3(mat2(2))", &[2.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0]),
        ("ivec2(v * 1.4), fract(-0.25), sign(0)", &[1.0, 2.0, 0.75, 0.0]),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_huge_expression_is_refused() {
    for text in ["(".repeat(100_000), "-".repeat(100_000), "[".repeat(100_000), "1+".repeat(100_000) + "1"] {
        assert!(matches!(value(&text), Err(ParseError::Invalid(message)) if message.contains("that it uses")));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn precedence_is_that_of_glsl(a in -9.0..9.0f64, b in -9.0..9.0f64, c in 1.0..9.0f64) {
        prop_assert_eq!(value(&format!("{a} - {b} - {a} / {c} * {b}")).unwrap(), [a - b - a / c * b]);
        let truth = a < 0.0 || (a + b < c) == (b > 0.0) && c > 5.0;
        let text = format!("{a} < 0 || {a} + {b} < {c} == {b} > 0 && {c} > 5");
        prop_assert_eq!(value(&text).unwrap(), [f64::from(truth)]);
    }

    #[test]
    fn any_text_gives_numbers_or_an_error(text in r"(v|2|\.x|\.é|\[1\]|mat2\(|mat3\(|inverse\(|cross\(|[-*()?:,\[\] ]){0,12}") {
        prop_assert!(value(&text).ok().is_none_or(|numbers| !numbers.is_empty()));
    }
}
