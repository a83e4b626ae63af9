//! Reads SHADERed's XML, in which an absent value has a default.

use roxmltree::Node;

#[derive(Clone, Copy)]
pub struct Element<'a>(pub Option<Node<'a, 'a>>);

impl<'a> Element<'a> {
    pub fn all(self, tag: &'a str) -> impl Iterator<Item = Self> + Clone {
        self.0
            .into_iter()
            .flat_map(|node| node.children())
            .filter(move |child| child.has_tag_name(tag))
            .map(|child| Self(Some(child)))
    }

    pub fn child(self, tag: &'a str) -> Self {
        self.all(tag).next().unwrap_or(Self(None))
    }

    pub fn content(self) -> &'a str {
        self.0.and_then(|node| node.text()).unwrap_or_default().trim()
    }

    /// An attribute, else the text of a child. Empty if it has neither.
    pub fn text(self, name: &'a str) -> &'a str {
        self.0.and_then(|node| node.attribute(name)).unwrap_or_else(|| self.child(name).content())
    }

    pub fn number(self, name: &'a str, usual: f32) -> f32 {
        self.text(name).parse().ok().filter(|number: &f32| number.is_finite()).unwrap_or(usual)
    }

    pub fn numbers<const N: usize>(self, names: [&'a str; N], usual: f32) -> [f32; N] {
        names.map(|name| self.number(name, usual))
    }

    pub fn flag(self, name: &'a str, usual: bool) -> bool {
        if self.text(name).is_empty() { usual } else { matches!(self.text(name), "true" | "1") }
    }
}

/// `LessEqual` as `less_equal`.
pub fn snake(word: &str) -> String {
    let marked = word
        .chars()
        .filter(|c| *c != ' ')
        .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    marked.collect::<String>().trim_start_matches('_').into()
}
