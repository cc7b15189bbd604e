//! Well-formed XML, whose records are some repeated element.

use std::collections::HashMap;
use std::ops::Range;

use quick_xml::events::Event;

use super::xml::{self, MOST_COLUMNS};
use crate::decode::lines;
use crate::detect::prose::{PHRASE, amount};
use crate::format::{Cell, Each, Record, Value};
use crate::{Problem, Reader, Result};

pub(crate) const MOST_LEVELS: usize = 256;

/// All the elements that have one name and one kind of parent.
#[derive(Default)]
struct Kind {
    name: String,
    parent: usize,
    elements: usize,
    /// Whether any has text directly in it.
    has_text: bool,
    /// The [`amount`] of prose in that text and in their attributes.
    prose: usize,
}

struct Element {
    kind: usize,
    /// Where its opening tag begins.
    start: usize,
    content: Range<usize>,
    has_text: bool,
    /// The number of the first element after it and its descendants.
    next: usize,
}

/// The elements in the order of the text. Kind 0 is the file itself.
struct Tree<'a> {
    text: &'a str,
    kinds: Vec<Kind>,
    elements: Vec<Element>,
}

/// `place` names the file's records, if they are known. `text` may then be any block of the file.
pub(crate) fn parse(
    text: &str,
    place: Option<&[String]>,
    reader: &Reader,
    each: &mut Each,
) -> Result {
    let tree = match Tree::new(text) {
        Ok(tree) => tree,
        Err((at, problem)) => return each(at..at, Record::Bad(problem)),
    };
    let given = place
        .and_then(<[_]>::first)
        .or(reader.options.records.as_ref());
    let name = given
        .map(String::as_str)
        .or_else(|| tree.record_name(reader));
    let is_record: Vec<_> = tree
        .kinds
        .iter()
        .map(|kind| Some(&*kind.name) == name)
        .collect();
    let is_empty = tree
        .kinds
        .iter()
        .all(|kind| !kind.has_text && kind.prose < PHRASE);
    if let Some(name) = name.filter(|_| is_record.contains(&true)) {
        each(0..0, Record::Place(vec![name.into()]))?;
    } else if place.is_none() && !is_empty {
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
        if kind.prose >= PHRASE && !is_read[number] {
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
        // The parser would pass over a BOM, and leave it out of its positions.
        let skipped = text.len() - text.trim_start_matches(lines::is_space).len();
        let mut parser = quick_xml::Reader::from_str(&text[skipped..]);
        parser.config_mut().expand_empty_elements = true;
        parser.config_mut().allow_dangling_amp = true;
        let (mut open, mut kinds) = (Vec::<usize>::new(), HashMap::new());
        loop {
            let start = skipped + parser.buffer_position() as usize;
            let event = parser
                .read_event()
                .map_err(|error| (start, Problem::InvalidXml(error.to_string())))?;
            let end = skipped + parser.buffer_position() as usize;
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
                    tree.kinds[kind].prose += text[start..end]
                        .split('"')
                        .skip(1)
                        .step_by(2)
                        .map(amount)
                        .sum::<usize>();
                    open.push(tree.elements.len());
                    tree.elements.push(Element {
                        kind,
                        start,
                        content: end..end,
                        has_text: false,
                        next: 0,
                    });
                }
                Event::End(_) => {
                    let next = tree.elements.len();
                    let element = &mut tree.elements
                        [open.pop().expect("the parser refuses a stray closing tag")];
                    (element.content.end, element.next) = (start, next);
                }
                Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)
                    if !lines::is_blank(&text[start..end]) =>
                {
                    tree.kinds[parent].has_text = true;
                    tree.kinds[parent].prose += amount(&text[start..end]);
                    if let Some(&element) = open.last() {
                        tree.elements[element].has_text = true;
                    }
                }
                Event::Eof if open.is_empty() => return Ok(tree),
                Event::Eof => {
                    return Err((start, Problem::Unclosed(tree.kinds[parent].name.clone())));
                }
                _ => {}
            }
        }
    }

    /// `doc`; or a root that has one body; or else the outermost kind that is repeated and holds most of the prose.
    fn record_name(&self, reader: &Reader) -> Option<&str> {
        const ROOT: usize = 1;
        let mut prose: Vec<_> = self.kinds.iter().map(|kind| kind.prose).collect();
        for (number, kind) in self.kinds.iter().enumerate().skip(1).rev() {
            prose[kind.parent] += prose[number];
        }
        let mut with_most = self
            .kinds
            .iter()
            .zip(&prose)
            .filter(|&(_, own)| 2 * own > prose[0])
            .map(|(kind, _)| kind);
        let is_roots_body = |kind: &Kind| {
            kind.parent == ROOT && kind.elements == 1 && reader.columns.is_body(&kind.name)
        };
        let doc = self
            .kinds
            .iter()
            .find(|kind| kind.name.eq_ignore_ascii_case("doc"));
        let root = with_most
            .clone()
            .any(is_roots_body)
            .then(|| &self.kinds[ROOT]);
        let record = doc
            .or(root)
            .or_else(|| with_most.find(|kind| kind.elements > 1))?;
        Some(&record.name)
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
        let is_empty_text = self.kinds[element.kind].has_text && element.next == number + 1;
        if element.has_text || is_empty_text || reader.columns.is_known(path) {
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
