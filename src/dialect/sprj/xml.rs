//! Reads SHADERed's XML, in which an absent value has a default.

use std::ops::Range;
use std::sync::Arc;

use roxmltree::{Document, Node};

use crate::diagnostic::{Source, Span};
use crate::project::{Location, Spanned};

#[derive(Clone, Copy)]
pub struct Element<'a> {
    /// `None` for an element that the file does not have.
    node: Option<Node<'a, 'a>>,
    file: &'a Arc<Source>,
}

impl<'a> Element<'a> {
    /// `document` is what was parsed of the end of `file`.
    pub fn root(document: &'a Document<'a>, file: &'a Arc<Source>) -> Self {
        Self { node: Some(document.root()), file }
    }

    pub fn exists(self) -> bool {
        self.node.is_some()
    }

    pub fn all(self, tag: &'a str) -> impl Iterator<Item = Self> + Clone {
        self.node
            .into_iter()
            .flat_map(|node| node.children())
            .filter(move |child| child.has_tag_name(tag))
            .map(move |child| Self { node: Some(child), ..self })
    }

    pub fn child(self, tag: &'a str) -> Self {
        self.child_where(tag, |_| true)
    }

    pub fn child_where(self, tag: &'a str, is_wanted: impl Fn(&Self) -> bool) -> Self {
        self.all(tag).find(is_wanted).unwrap_or(Self { node: None, ..self })
    }

    pub fn content(self) -> &'a str {
        self.node.and_then(|node| node.text()).unwrap_or_default().trim()
    }

    /// An attribute, else the text of a child. Empty if it has neither.
    pub fn text(self, name: &'a str) -> &'a str {
        self.node.and_then(|node| node.attribute(name)).unwrap_or_else(|| self.child(name).content())
    }

    pub fn spanned(self, name: &'a str) -> Spanned<String> {
        self.location_of(name).with(self.text(name).into())
    }

    /// Like [`Self::spanned`], with `/` between the steps.
    pub fn path(self, name: &'a str) -> Spanned<String> {
        self.spanned(name).map(|path| path.replace('\\', "/"))
    }

    pub fn location(self) -> Location {
        self.node.map_or(Location::Generated, |node| self.in_file(node, node.range()))
    }

    /// Where [`Self::text`] finds `name`, or else the element that lacks it.
    pub fn location_of(self, name: &'a str) -> Location {
        let Some(node) = self.node else { return Location::Generated };
        let attribute = node.attribute_node(name).map(|attribute| attribute.range());
        let range = attribute.unwrap_or_else(|| self.child(name).node.unwrap_or(node).range());
        self.in_file(node, range)
    }

    fn in_file(self, node: Node, range: Range<usize>) -> Location {
        let skipped = self.file.text.len() - node.document().input_text().len();
        Location::Imported(Span::new(self.file, skipped + range.start..skipped + range.end))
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
