//! What was found about a file and not told, so that the user can hear of it.

use serde::{Deserialize, Serialize};

use crate::record::columns::{Columns, Mapping, Role};
use crate::{Options, Problem};

/// A file's list of what was left out ends here, since each record may have keys of its own.
const MOST_LEFT_OUT: usize = 100;

/// How a file is read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// Pairs of a role, such as `id` or a field's name, and a column that plays it.
    pub roles: Vec<(String, String)>,
    /// The column that is the body because it holds the prose.
    pub body: Option<String>,
    /// In a table without a header, the column that is the label because it repeats a few values.
    pub label: Option<String>,
    /// The column that is the date because of its name and its values.
    pub date: Option<String>,
    /// How many dates could not be read.
    pub unread_dates: u64,
    /// The first of those.
    pub unread_date: Option<String>,
    /// Whether some dates were instants, whose day depends on the time zone.
    pub has_instants: bool,
    /// Where the records are: the keys that lead to them in JSON, or their element's name in XML.
    pub place: Option<Vec<String>>,
    /// Describes each part of the file that is not counted.
    pub left_out: Vec<String>,
    /// Whether wrapped lines are joined, or spaced characters closed up.
    pub is_mended: bool,
    /// The page numbers, headers and footers that were dropped.
    pub edge_lines: u64,
}

impl Findings {
    /// Takes in those of a later part of the same file, such as another sheet.
    pub fn add(&mut self, later: &Self) {
        self.body = self.body.take().or_else(|| later.body.clone());
        self.label = self.label.take().or_else(|| later.label.clone());
        self.edge_lines += later.edge_lines;
        self.unread_dates += later.unread_dates;
        self.unread_date = self
            .unread_date
            .take()
            .or_else(|| later.unread_date.clone());
        self.has_instants |= later.has_instants;
        later
            .left_out
            .iter()
            .for_each(|what| self.leave_out(what.clone()));
        for role in &later.roles {
            if !self.roles.contains(role) {
                self.roles.push(role.clone());
            }
        }
    }

    pub(crate) fn leave_out(&mut self, what: String) {
        if self.left_out.len() < MOST_LEFT_OUT && !self.left_out.contains(&what) {
            self.left_out.push(what);
        }
    }

    pub(crate) fn leave_out_column(&mut self, name: &str) {
        self.leave_out(format!("the prose in the column {name:?}"));
    }

    /// The roles of whichever columns are there, by their names and by these findings.
    pub(crate) fn map(&self, names: &[String], columns: &Columns) -> Result<Mapping, Problem> {
        let mut mapping = columns.map(names)?;
        for (found, role) in [
            (&self.body, Role::Field(Options::BODY)),
            (&self.label, Role::Label),
            (&self.date, Role::Date),
        ] {
            let column = names.iter().position(|name| Some(name) == found.as_ref());
            mapping.extend(column.map(|column| (column, role)));
        }
        Ok(mapping)
    }
}
