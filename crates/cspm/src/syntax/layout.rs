//! Breaking a document into lines as FDR does, which uses Hughes's pretty-printing combinators.
//!
//! A group goes on one line if that line, up to the next place where it could break, is within both limits.
//! Otherwise its items go one below the other, starting at the group's own column.

use super::descend;
use crate::id;

/// The longest line, and the most that it may hold besides its indentation.
const PAGE: usize = 100;
const RIBBON: usize = 67;

/// Indentation stops growing here, so that the text of a deep expression stays linear in its size.
const DEEPEST: usize = 120;

id! {
    /// A document.
    pub(super) Doc
}

/// How the items of a group share lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    /// One after the other, never broken.
    Beside,
    /// Always one below the other.
    Below,
    /// All on one line, or each on its own, those after the first indented by this much.
    Hang(usize),
    /// As many as fit on the first line, and then each on its own.
    Run,
    /// As many as fit on each line.
    Fill,
}

enum Shape<'a> {
    Text(&'a str),
    /// A group, with the separator that goes between two items on one line.
    Group(Flow, &'static str, Box<[Doc]>),
}

struct Measured<'a> {
    shape: Shape<'a>,
    /// The width on one line.
    width: usize,
    /// The width up to the first place where it can break, if there is one.
    lead: Option<usize>,
}

#[derive(Default)]
pub(super) struct Docs<'a>(Vec<Measured<'a>>);

impl<'a> Docs<'a> {
    pub fn text(&mut self, text: &'a str) -> Doc {
        self.0.push(Measured { shape: Shape::Text(text), width: text.len(), lead: None });
        Doc::new(self.0.len() - 1)
    }

    pub fn group(&mut self, flow: Flow, gap: &'static str, items: &[Doc]) -> Doc {
        if let [only] = *items {
            return only;
        }
        let (mut width, mut lead) = (0, None);
        for (index, item) in items.iter().map(|item| &self.0[item.index()]).enumerate() {
            if index > 0 {
                lead = lead.or((flow != Flow::Beside).then_some(width));
                width += if flow == Flow::Below { PAGE } else { gap.len() };
            }
            lead = lead.or(item.lead.map(|lead| width + lead));
            width += item.width;
        }
        self.0.push(Measured { shape: Shape::Group(flow, gap, items.into()), width, lead });
        Doc::new(self.0.len() - 1)
    }

    pub fn render(&self, doc: Doc) -> String {
        let mut page = Page { docs: &self.0, text: String::new(), column: 0, indentation: 0, lines: 0 };
        page.place(doc, Some(0));
        page.text
    }
}

struct Page<'a> {
    docs: &'a [Measured<'a>],
    text: String,
    column: usize,
    indentation: usize,
    lines: usize,
}

impl Page<'_> {
    fn write(&mut self, text: &str) {
        self.text += text;
        self.column += text.len();
    }

    fn fits(&self, width: usize) -> bool {
        self.column + width <= PAGE.min(self.indentation + RIBBON)
    }

    /// Moves to a column: on this line if it has not got that far, or else on the next.
    fn move_to(&mut self, column: usize) {
        if self.column >= column {
            self.text.push('\n');
            (self.column, self.indentation, self.lines) = (0, column, self.lines + 1);
        }
        self.text.extend(std::iter::repeat_n(' ', column - self.column));
        self.column = column;
    }

    /// Writes a document, after which `trail` more bytes must go on the same line. Without one it is not broken.
    fn place(&mut self, doc: Doc, trail: Option<usize>) {
        let measured = &self.docs[doc.index()];
        match &measured.shape {
            Shape::Text(text) => self.write(text),
            Shape::Group(flow, gap, items) => descend(|| match trail {
                Some(trail) if !self.fits(measured.width + trail) => match flow {
                    Flow::Beside => self.beside(gap, items, trail),
                    _ => self.broken(*flow, gap, items, trail),
                },
                _ => {
                    for (index, &item) in items.iter().enumerate() {
                        self.write(if index > 0 { gap } else { "" });
                        self.place(item, None);
                    }
                }
            }),
        }
    }

    fn beside(&mut self, gap: &str, items: &[Doc], mut trail: usize) {
        let trails = items.iter().rev().map(|item| {
            let item = &self.docs[item.index()];
            let before = gap.len() + item.lead.unwrap_or(item.width + trail);
            std::mem::replace(&mut trail, before)
        });
        let trails: Vec<_> = trails.collect();
        for (index, (&item, trail)) in items.iter().zip(trails.into_iter().rev()).enumerate() {
            self.write(if index > 0 { gap } else { "" });
            self.place(item, Some(trail));
        }
    }

    fn broken(&mut self, flow: Flow, gap: &str, items: &[Doc], trail: usize) {
        let column = DEEPEST.min(self.column + if let Flow::Hang(indent) = flow { indent } else { 0 });
        // The line on which the next item may join the one before.
        let mut open_line = self.lines;
        for (index, &item) in items.iter().enumerate() {
            let trail = if index + 1 == items.len() { trail } else { 0 };
            let joins = matches!(flow, Flow::Run | Flow::Fill) && open_line == self.lines;
            if index > 0 && joins && self.fits(gap.len() + self.docs[item.index()].width + trail) {
                self.write(gap);
            } else if index > 0 {
                self.move_to(column);
                open_line = if flow == Flow::Fill { self.lines } else { usize::MAX };
            }
            self.place(item, Some(trail));
        }
    }
}
