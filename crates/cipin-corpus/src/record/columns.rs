//! Which of a record's columns are its id, label and fields.

use crate::decode::lines;
use crate::{Names, Options, Problem};

/// Usual names, in tiers. Two of one tier compete; a later tier counts only where no earlier one is found.
type Tiers = &'static [&'static [&'static str]];

const ID: Tiers = &[&["id"], &["docno"]];
const LABEL: Tiers = &[&["label", "category", "类别", "類別"], &["分类"]];
const TITLE: Tiers = &[&["title", "标题", "標題"], &["contenttitle", "headline"]];
const BODY: Tiers = &[
    &["body", "content", "text", "review", "正文", "内容", "內容"],
    &["abstract"],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Id,
    Label,
    Field(usize),
    Date,
    Kept(usize),
}

/// What messages call the role of a kept column.
pub(crate) const KEPT: &str = "kept value";

/// Pairs of a column's position and its role.
pub(crate) type Mapping = Vec<(usize, Role)>;

struct Wanted {
    role: Role,
    /// `id`, `label` or a field's name.
    name: String,
    /// The columns that the user gave it.
    named: Vec<String>,
    usual: Tiers,
}

pub(crate) struct Columns {
    wanted: Vec<Wanted>,
    /// Every name of theirs in small letters, and the bytes of the longest.
    known: Vec<String>,
    longest: usize,
    pub fields: usize,
    pub kept: usize,
    /// Whether the date is still to be found.
    pub needs_date: bool,
    pub precedent: crate::Precedent,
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

impl Columns {
    pub fn new(options: &Options) -> Self {
        let one = |role, name: &str, named: &Option<String>, usual| Wanted {
            role,
            name: name.into(),
            named: named.iter().cloned().collect(),
            usual,
        };
        let mut wanted = vec![
            one(Role::Id, "id", &options.id, ID),
            one(Role::Label, "label", &options.label, LABEL),
        ];
        let names = options.field_names();
        for (index, name) in names.iter().enumerate() {
            let named = options
                .fields
                .iter()
                .filter(|(field, _)| field == name)
                .map(|(_, column)| column.clone());
            let usual = [TITLE, BODY].get(index).copied().unwrap_or_default();
            wanted.push(Wanted {
                role: Role::Field(index),
                name: name.clone(),
                named: named.collect(),
                usual,
            });
        }
        let (parts, kept) = (options.path_parts(), options.kept_names());
        let is_column = |name: &String| !parts.contains(&name.as_str());
        wanted.push(one(
            Role::Date,
            "date",
            &options.date.clone().filter(is_column),
            &[],
        ));
        for (index, name) in kept
            .iter()
            .enumerate()
            .filter(|(_, name)| options.keep.contains(name))
        {
            wanted.push(one(
                Role::Kept(index),
                KEPT,
                &Some(name.clone()).filter(is_column),
                &[],
            ));
        }
        let all = wanted.iter().flat_map(|wanted| {
            wanted
                .named
                .iter()
                .map(String::as_str)
                .chain(wanted.usual.concat())
        });
        let known: Vec<String> = all.map(|name| lowercase(name).collect()).collect();
        let longest = known.iter().map(String::len).max().unwrap_or(0);
        Self {
            wanted,
            known,
            longest,
            fields: names.len(),
            kept: kept.len(),
            precedent: options.precedent.clone(),
            needs_date: options.date.is_none() && !parts.contains(&"date"),
        }
    }

    /// `id`, `label` or a field's name.
    pub fn name(&self, role: Role) -> &str {
        self.wanted
            .iter()
            .find(|wanted| wanted.role == role)
            .map_or("", |wanted| &wanted.name)
    }

    /// Whether there is a field other than the title.
    pub fn has_body(mapping: &[(usize, Role)]) -> bool {
        mapping
            .iter()
            .any(|(_, role)| matches!(role, Role::Field(Options::BODY..)))
    }

    /// Whether a column's name makes it the body, or another field that is not the title.
    pub fn is_body(&self, name: &str) -> bool {
        self.is_known(name)
            && self
                .map(&[name])
                .is_ok_and(|mapping| Self::has_body(&mapping))
    }

    /// Whether the user may have named a nested column.
    pub fn has_dotted_name(&self) -> bool {
        self.known.iter().any(|name| name.contains('.'))
    }

    /// Whether a cell could be a header.
    pub fn is_known(&self, cell: &str) -> bool {
        // Every cell of every small file is asked about, and most are far too long.
        let cell = cell.trim_matches(lines::is_space);
        cell.len() <= 3 * self.longest && self.known.contains(&lowercase(cell).collect::<String>())
    }

    /// The roles of whichever columns are there.
    pub fn map<S: AsRef<str>>(&self, names: &[S]) -> Result<Mapping, Problem> {
        let find = |test: &dyn Fn(&str) -> bool| {
            (0..names.len())
                .filter(|&i| test(names[i].as_ref()))
                .collect::<Vec<_>>()
        };
        let mut mapping = Mapping::new();
        for Wanted { role, named, .. } in &self.wanted {
            for name in named {
                let exact = find(&|column| column == name);
                let found = if exact.is_empty() {
                    find(&|column| is_named(column, name))
                } else {
                    exact
                };
                mapping.extend(found.into_iter().map(|column| (column, *role)));
            }
        }
        // A column that was named for one field must not be counted again as another.
        let taken: Vec<_> = mapping
            .iter()
            .filter(|(_, role)| matches!(role, Role::Field(_)))
            .map(|&(column, _)| column)
            .collect();
        for Wanted {
            role, name, usual, ..
        } in self.wanted.iter().filter(|wanted| wanted.named.is_empty())
        {
            let mut tiers = usual.iter().map(|tier| {
                let mut found = find(&|column| tier.iter().any(|name| is_named(column, name)));
                found.retain(|column| !taken.contains(column));
                found
            });
            match tiers.find(|found| !found.is_empty()).as_deref() {
                Some(&[column]) => mapping.push((column, *role)),
                Some(&[a, b, ..]) => {
                    let (a, b) = (names[a].as_ref().into(), names[b].as_ref().into());
                    return Err(Problem::ColumnsCompete(
                        name.as_str().into(),
                        a,
                        b,
                        Names::of(names),
                    ));
                }
                _ => {}
            }
        }
        Ok(mapping)
    }

    /// Refuses a file whose columns lack a body, or one that the user named.
    pub fn require<S: AsRef<str>>(&self, names: &[S]) -> Result<(), Problem> {
        let has = |name: &str| names.iter().any(|column| is_named(column.as_ref(), name));
        for Wanted {
            name: role, named, ..
        } in &self.wanted
        {
            if let Some(column) = named.iter().find(|column| !has(column)) {
                return Err(Problem::NoSuchColumn(
                    role.as_str().into(),
                    column.as_str().into(),
                    Names::of(names),
                ));
            }
        }
        let has_named_field = self
            .wanted
            .iter()
            .any(|w| matches!(w.role, Role::Field(Options::BODY..)) && !w.named.is_empty());
        if has_named_field || names.iter().any(|name| is_body_name(name.as_ref())) {
            return Ok(());
        }
        Err(Problem::NoBody(Names::of(names)))
    }
}
