//! Well-formed XML, whose records are some repeated element.

use std::collections::HashMap;
use std::ops::Range;

use quick_xml::events::Event;

use super::xml::{self, MOST_COLUMNS};
use crate::detect::prose::{SENTENCE, amount};
use crate::format::{Cell, Each, Record, Value};
use crate::{Problem, Reader, Result};

pub(crate) const MOST_LEVELS: usize = 256;

/// All the elements that have one name and one kind of parent.
#[derive(Default)]
struct Kind {
    name: String,
    parent: usize,
    elements: usize,
    /// The bytes of text directly in them, and whether any of that is prose.
    own_text: usize,
    has_prose: bool,
}

struct Element {
    kind: usize,
    /// Where its opening tag begins.
    start: usize,
    content: Range<usize>,
    /// The number of the first element after it and its descendants.
    next: usize,
}

/// The elements in the order of the text. Kind 0 is the file itself.
struct Tree<'a> {
    text: &'a str,
    kinds: Vec<Kind>,
    elements: Vec<Element>,
}

pub(crate) fn parse(text: &str, reader: &Reader, each: &mut Each) -> Result {
    let tree = match Tree::new(text) {
        Ok(tree) => tree,
        Err((at, problem)) => return each(at..at, Record::Bad(problem)),
    };
    let is_record: Vec<_> = match &reader.options.records {
        Some(name) => tree.kinds.iter().map(|kind| kind.name == *name).collect(),
        None => {
            let main = tree.main_kind();
            (0..tree.kinds.len())
                .map(|kind| Some(kind) == main)
                .collect()
        }
    };
    if !is_record.contains(&true) {
        let problem = reader
            .options
            .records
            .clone()
            .map_or(Problem::NoRecords, Problem::NoSuchRecords);
        return each(0..0, Record::Bad(problem));
    }
    let (mut number, mut cells) = (0, Vec::new());
    while let Some(element) = tree.elements.get(number) {
        if !is_record[element.kind] {
            number += 1;
            continue;
        }
        cells.clear();
        xml::push_attributes(&text[element.start..element.content.start], &mut cells);
        let record = tree
            .push_cells(number, "", reader, &mut cells)
            .map_or_else(Record::Bad, |()| Record::Named(&cells));
        each(element.start..element.content.end, record)?;
        number = element.next;
    }
    let mut is_read = is_record;
    for (number, kind) in tree.kinds.iter().enumerate() {
        is_read[number] |= is_read[kind.parent];
        if kind.has_prose && !is_read[number] {
            let what = format!("the prose in <{}>, outside the records", kind.name);
            each(text.len()..text.len(), Record::LeftOut(what))?;
        }
    }
    Ok(())
}

impl<'a> Tree<'a> {
    /// A problem comes with its place.
    fn new(text: &'a str) -> Result<Self, (usize, Problem)> {
        let mut tree = Self {
            text,
            kinds: vec![Kind::default()],
            elements: Vec::new(),
        };
        let mut parser = quick_xml::Reader::from_str(text);
        parser.config_mut().expand_empty_elements = true;
        parser.config_mut().allow_dangling_amp = true;
        let (mut open, mut kinds) = (Vec::<usize>::new(), HashMap::new());
        loop {
            let start = parser.buffer_position() as usize;
            let event = parser
                .read_event()
                .map_err(|error| (start, Problem::InvalidXml(error.to_string())))?;
            let end = parser.buffer_position() as usize;
            let parent = open
                .last()
                .map_or(0, |&element| tree.elements[element].kind);
            match event {
                Event::Start(_) if open.len() == MOST_LEVELS => {
                    return Err((start, Problem::DeepXml));
                }
                Event::Start(tag) => {
                    let name = &text[start + 1..][..tag.name().as_ref().len()];
                    let kind = *kinds.entry((parent, name)).or_insert_with(|| {
                        tree.kinds.push(Kind {
                            name: name.into(),
                            parent,
                            ..Kind::default()
                        });
                        tree.kinds.len() - 1
                    });
                    tree.kinds[kind].elements += 1;
                    open.push(tree.elements.len());
                    tree.elements.push(Element {
                        kind,
                        start,
                        content: end..end,
                        next: 0,
                    });
                }
                Event::End(_) => {
                    let next = tree.elements.len();
                    let element = &mut tree.elements
                        [open.pop().expect("the parser refuses a stray closing tag")];
                    (element.content.end, element.next) = (start, next);
                }
                Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) => {
                    let (own, kind) = (text[start..end].trim(), &mut tree.kinds[parent]);
                    kind.own_text += own.len();
                    kind.has_prose = kind.has_prose || amount(own) >= SENTENCE;
                }
                Event::Eof if open.is_empty() => return Ok(tree),
                Event::Eof => {
                    return Err((start, Problem::Unclosed(tree.kinds[parent].name.clone())));
                }
                _ => {}
            }
        }
    }

    /// The outermost kind that is repeated and holds most of the text.
    fn main_kind(&self) -> Option<usize> {
        let mut text: Vec<_> = self.kinds.iter().map(|kind| kind.own_text).collect();
        for (number, kind) in self.kinds.iter().enumerate().skip(1).rev() {
            text[kind.parent] += text[number];
        }
        (1..self.kinds.len())
            .find(|&kind| self.kinds[kind].elements > 1 && 2 * text[kind] > text[0])
    }

    /// Adds an element's columns. One with text of its own is one column, and any other has its children's.
    fn push_cells(
        &self,
        number: usize,
        path: &str,
        reader: &Reader,
        cells: &mut Vec<Cell<'a>>,
    ) -> Result<(), Problem> {
        let element = &self.elements[number];
        if self.kinds[element.kind].own_text > 0 || reader.columns.is_known(path) {
            let name = if path.is_empty() { "text" } else { path };
            let content = &self.text[element.content.clone()];
            match cells.iter_mut().find(|cell| cell.name == name) {
                Some(Cell {
                    value: Value::Text(earlier) | Value::Markup(earlier),
                    ..
                }) => earlier.to_mut().extend(["\n", content]),
                _ => cells.push(Cell {
                    name: name.to_owned().into(),
                    value: Value::Markup(content.into()),
                }),
            }
            return if cells.len() > MOST_COLUMNS {
                Err(Problem::ManyColumns)
            } else {
                Ok(())
            };
        }
        let mut child = number + 1;
        while child < element.next {
            let name = &self.kinds[self.elements[child].kind].name;
            let path = if path.is_empty() {
                name.clone()
            } else {
                format!("{path}.{name}")
            };
            self.push_cells(child, &path, reader, cells)?;
            child = self.elements[child].next;
        }
        Ok(())
    }
}
