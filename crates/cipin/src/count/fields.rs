//! A count's fields and their weights.

use cipin_corpus::Names;

use crate::{Field, Result, Usage};

const MAX_WEIGHT: u32 = 1000;

/// The fields of these names. The title's weight is 2 and the others' 1, unless `weights` say otherwise.
pub(super) fn with_weights(
    names: Vec<String>,
    weights: &[(String, u32)],
) -> Result<Vec<Field>, Usage> {
    check_names(&names)?;
    let default = |name: &String| Field {
        name: name.clone(),
        weight: if name == "title" { 2 } else { 1 },
        count: 0,
    };
    let mut fields: Vec<_> = names.iter().map(default).collect();
    for (name, weight) in weights {
        let field = fields.iter_mut().find(|field| field.name == *name);
        let field = field.ok_or_else(|| Usage::NoSuchField(name.clone(), Names::of(&names)))?;
        if !(1..=MAX_WEIGHT).contains(weight) {
            return Err(Usage::Weight(*weight, MAX_WEIGHT));
        }
        field.weight = *weight;
    }
    Ok(fields)
}

/// A field's name becomes that of a column and of a file, perhaps on a disk that ignores case.
fn check_names(names: &[String]) -> Result<(), Usage> {
    let mut by_lowercase = foldhash::HashMap::default();
    for name in names {
        let is_plain = name.len() <= 64
            && name.starts_with(char::is_alphanumeric)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        if !is_plain {
            return Err(Usage::FieldName(name.clone()));
        }
        if let Some(other) = by_lowercase.insert(name.to_lowercase(), name) {
            return Err(Usage::FieldCase(other.clone(), name.clone()));
        }
    }
    Ok(())
}
