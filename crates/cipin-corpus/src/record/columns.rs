//! Which of a record's columns are its id, label and fields.

use std::borrow::Cow;

use crate::decode::lines;
use crate::format::Cell;
use crate::{Document, Options};

/// Usual names, in tiers. Two of one tier compete; a later tier counts only where no earlier one is found.
type Tiers = &'static [&'static [&'static str]];

const ID: Tiers = &[&["id"], &["docno"]];
const LABEL: Tiers = &[&["label", "category", "类别", "類別"], &["分类"]];
const TITLE: Tiers = &[&["title", "标题", "標題"], &["contenttitle", "headline"]];
const BODY: Tiers = &[&["body", "content", "text", "review", "正文", "内容", "內容"], &["abstract"]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Id,
    Label,
    Field(usize),
}

/// Pairs of a column's position and its role.
pub(crate) type Mapping = Vec<(usize, Role)>;

struct Wanted {
    role: Role,
    /// The option that names its column, up to the column.
    option: String,
    named: Vec<String>,
    usual: Tiers,
}

pub(crate) struct Columns {
    wanted: Vec<Wanted>,
    /// Every name of theirs in small letters, and the bytes of the longest.
    known: Vec<String>,
    longest: usize,
    pub fields: usize,
}

fn lowercase(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase)
}

fn is_named(column: &str, name: &str) -> bool {
    // A cell that might be a header can be a whole paragraph, so this must stop at the first difference.
    lowercase(column.trim_matches(lines::is_space)).eq(lowercase(name))
}

pub(crate) fn is_body_name(column: &str) -> bool {
    BODY.concat().into_iter().any(|name| is_named(column, name))
}

pub(crate) fn list<S: AsRef<str>>(names: &[S]) -> String {
    let short = |name: &S| format!("{:?}", name.as_ref().chars().take(30).collect::<String>());
    let more = if names.len() > 40 { ", …" } else { "" };
    names.iter().take(40).map(short).collect::<Vec<_>>().join(", ") + more
}

impl Columns {
    pub fn new(options: &Options) -> Self {
        let one = |role, option: &str, named: &Option<String>, usual| Wanted {
            role,
            option: option.into(),
            named: named.iter().cloned().collect(),
            usual,
        };
        let mut wanted =
            vec![one(Role::Id, "--id ", &options.id, ID), one(Role::Label, "--label ", &options.label, LABEL)];
        let names = options.field_names();
        for (index, name) in names.iter().enumerate() {
            let named = options.fields.iter().filter(|(field, _)| field == name).map(|(_, column)| column.clone());
            let usual = [TITLE, BODY].get(index).copied().unwrap_or_default();
            wanted.push(Wanted {
                role: Role::Field(index),
                option: format!("--field {name}="),
                named: named.collect(),
                usual,
            });
        }
        let all = wanted.iter().flat_map(|wanted| wanted.named.iter().map(String::as_str).chain(wanted.usual.concat()));
        let known: Vec<String> = all.map(|name| lowercase(name).collect()).collect();
        let longest = known.iter().map(String::len).max().unwrap_or(0);
        Self { wanted, known, longest, fields: names.len() }
    }

    /// Whether there is a field other than the title.
    pub fn has_body(mapping: &[(usize, Role)]) -> bool {
        mapping.iter().any(|(_, role)| matches!(role, Role::Field(Options::BODY..)))
    }

    /// Whether a cell could be a header.
    pub fn is_known(&self, cell: &str) -> bool {
        // Every cell of every small file is asked about, and most are far too long.
        let cell = cell.trim_matches(lines::is_space);
        cell.len() <= 3 * self.longest && self.known.contains(&lowercase(cell).collect::<String>())
    }

    /// The roles of whichever columns are there.
    pub fn map<S: AsRef<str>>(&self, names: &[S]) -> Result<Mapping, String> {
        let find =
            |test: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&i| test(names[i].as_ref())).collect::<Vec<_>>();
        let mut mapping = Mapping::new();
        for Wanted { role, named, .. } in &self.wanted {
            for name in named {
                let exact = find(&|column| column == name);
                let found = if exact.is_empty() { find(&|column| is_named(column, name)) } else { exact };
                mapping.extend(found.into_iter().map(|column| (column, *role)));
            }
        }
        // A column that was named for one field must not be counted again as another.
        let taken: Vec<_> =
            mapping.iter().filter(|(_, role)| matches!(role, Role::Field(_))).map(|&(column, _)| column).collect();
        for Wanted { role, option, usual, .. } in self.wanted.iter().filter(|wanted| wanted.named.is_empty()) {
            let mut tiers = usual.iter().map(|tier| {
                let mut found = find(&|column| tier.iter().any(|name| is_named(column, name)));
                found.retain(|column| !taken.contains(column));
                found
            });
            match tiers.find(|found| !found.is_empty()).as_deref() {
                Some(&[column]) => mapping.push((column, *role)),
                Some(&[a, b, ..]) => {
                    let (a, b, all) = (names[a].as_ref(), names[b].as_ref(), list(names));
                    return Err(format!(
                        "the columns {a:?} and {b:?} compete: choose one, as in {option}{a}. The columns are {all}"
                    ));
                }
                _ => {}
            }
        }
        Ok(mapping)
    }

    /// Refuses a file whose columns lack a body, or one that the user named.
    pub fn require<S: AsRef<str>>(&self, names: &[S]) -> Result<(), String> {
        let has = |name: &str| names.iter().any(|column| is_named(column.as_ref(), name));
        for Wanted { option, named, .. } in &self.wanted {
            if let Some(name) = named.iter().find(|name| !has(name)) {
                return Err(format!("there is no column {name:?} for {option}{name}. The columns are {}", list(names)));
            }
        }
        let has_named_field =
            self.wanted.iter().any(|w| matches!(w.role, Role::Field(Options::BODY..)) && !w.named.is_empty());
        if has_named_field || names.iter().any(|name| is_body_name(name.as_ref())) {
            return Ok(());
        }
        Err(format!(
            "no column is known as the body: name it with --field body=COLUMN. The columns are {}",
            list(names)
        ))
    }

    /// The roles of a table's columns.
    pub fn map_header<S: AsRef<str>>(&self, names: &[S]) -> Result<Mapping, String> {
        self.require(names).and_then(|()| self.map(names))
    }
}

/// Makes documents from records. It reuses one document, and the mapping for as long as the names stay the same.
pub(crate) struct Builder<'a> {
    columns: &'a Columns,
    names: Vec<String>,
    mapping: Mapping,
    pub document: Document,
}

impl<'a> Builder<'a> {
    pub fn new(columns: &'a Columns) -> Self {
        let document = Document { fields: vec![String::new(); columns.fields], ..Document::default() };
        Self { columns, names: Vec::new(), mapping: Mapping::new(), document }
    }

    /// Fills the document from columns that are named in the record, and that may differ from the last one's.
    /// `known` are the columns that the file's first records have beside a body.
    pub fn fill_by_name(&mut self, cells: &[Cell], known: &[String]) -> Result<(), String> {
        if !self.names.iter().eq(cells.iter().map(|cell| &cell.name)) {
            let names: Vec<_> = cells.iter().map(|cell| cell.name.to_string()).collect();
            (self.mapping, self.names) = (self.columns.map(&names)?, names);
        }
        // An empty record is a document. But text under a new name, with no body beside it, would be lost.
        // Beside a title, a new name for something short or for a URL is more likely an author, a date or a source.
        let has_title = || self.mapping.iter().any(|&(_, role)| role == Role::Field(Options::TITLE));
        let is_prose = |text: Cow<str>| text.chars().nth(20).is_some() && !text.bytes().all(|b| b.is_ascii_graphic());
        let is_strange = |cell: &Cell| {
            !known.iter().any(|name| *name == cell.name)
                && !self.columns.is_known(&cell.name)
                && (!has_title() || cell.text().is_ok_and(is_prose))
        };
        if !Columns::has_body(&self.mapping) && cells.iter().any(is_strange) {
            self.columns.require(&self.names)?;
        }
        fill(&mut self.document, &self.mapping, |column| cells.get(column).map(Cell::text).transpose())?;
        super::wiki::count_title_once(cells, &mut self.document);
        Ok(())
    }

    /// Fills the document from a row of a table. `cell` gives `None` for a column that the row lacks.
    pub fn fill<'t>(
        &mut self,
        mapping: &[(usize, Role)],
        cell: impl Fn(usize) -> Result<Option<Cow<'t, str>>, String>,
    ) -> Result<(), String> {
        fill(&mut self.document, mapping, cell)
    }
}

fn fill<'t>(
    document: &mut Document,
    mapping: &[(usize, Role)],
    cell: impl Fn(usize) -> Result<Option<Cow<'t, str>>, String>,
) -> Result<(), String> {
    let Document { id, label, fields, .. } = document;
    fields.iter_mut().chain([&mut *id, &mut *label]).for_each(String::clear);
    for &(column, role) in mapping {
        let text = cell(column)?.ok_or_else(|| format!("the row ends before column {}", column + 1))?;
        let target = match role {
            Role::Id => &mut *id,
            Role::Label => &mut *label,
            Role::Field(field) => &mut fields[field],
        };
        // The full stop keeps an n-gram from crossing from one column into the next.
        if !target.is_empty() {
            target.push_str(" 。 ");
        }
        target.push_str(text.trim_matches(lines::is_space));
    }
    Ok(())
}
