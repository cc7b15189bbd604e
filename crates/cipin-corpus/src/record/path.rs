//! Columns from a file's path, by a pattern such as `{firm}_{year}.pdf`.

use regex::Regex;

use crate::Problem;
use crate::list::names::without_compression;

/// A piece of a pattern.
enum Piece<'a> {
    Text(&'a str),
    Part(&'a str),
}

fn pieces(pattern: &str) -> Result<Vec<Piece<'_>>, Problem> {
    let malformed = || Problem::BadPathPattern(pattern.into());
    let mut stretches = pattern.split('{');
    let mut pieces = vec![Piece::Text(stretches.next().unwrap_or_default())];
    for stretch in stretches {
        let (name, text) = stretch
            .split_once('}')
            .filter(|(name, _)| !name.is_empty() && !name.contains(':'))
            .ok_or_else(malformed)?;
        pieces.extend([Piece::Part(name), Piece::Text(text)]);
    }
    Some(pieces)
        .filter(|pieces| pieces.len() > 1)
        .ok_or_else(malformed)
}

/// The names of a pattern's parts. A malformed one has none.
pub(crate) fn names(pattern: &str) -> Vec<&str> {
    let name = |piece| {
        if let Piece::Part(name) = piece {
            Some(name)
        } else {
            None
        }
    };
    pieces(pattern)
        .unwrap_or_default()
        .into_iter()
        .filter_map(name)
        .collect()
}

pub(crate) struct PathPattern {
    pattern: String,
    /// The ways to try, in order. In each, the first gives the early parts as little as it can and the second as much.
    ways: Vec<[Regex; 2]>,
}

impl PathPattern {
    pub fn new(pattern: &str) -> Result<Self, Problem> {
        let pattern = pattern.replace('\\', "/");
        let pieces = pieces(&pattern)?;
        let compile = |year: &str, part: &str| {
            let piece = |piece: &Piece| match piece {
                Piece::Text(text) => regex::escape(text).replace(r"\*", "[^/]*?"),
                Piece::Part("year" | "年份" | "年度") => year.into(),
                Piece::Part(_) => part.into(),
            };
            let regex = format!(
                "(?is)(?:^|/){}$",
                pieces.iter().map(piece).collect::<String>()
            );
            Regex::new(&regex).map_err(|error| Problem::BadPattern(error.to_string()))
        };
        // What a `*` stands for is not kept, so there the shortest parts are the ones that are meant.
        let longest = if pattern.contains('*') {
            "([^/]+?)"
        } else {
            "([^/]+)"
        };
        let way = |year| Ok([compile(year, "([^/]+?)")?, compile(year, longest)?]);
        // Failing a bare year, it may have words around it, as in `2020年报` and `2020 (1)`, but no second year.
        let ways = [
            "([0-9]{4})",
            "[^/0-9_]*?((?:19|20)[0-9]{2})(?:[^/0-9]+?[0-9]{0,3}?)*?",
        ]
        .into_iter()
        .map(way)
        .collect::<Result<_, _>>()?;
        Ok(Self { ways, pattern })
    }

    /// Each part's name and value.
    pub fn parts(&self, path: &str) -> Result<Vec<(String, String)>, Problem> {
        // A pattern that has no extension does not mean it to be in its last part.
        let plain = without_compression(path);
        let stem = plain
            .rsplit_once('.')
            .filter(|(_, extension)| !extension.contains('/') && !self.pattern.contains('.'));
        let values = |regex: &Regex| {
            let groups = stem
                .and_then(|(stem, _)| regex.captures(stem))
                .or_else(|| regex.captures(plain))
                .or_else(|| regex.captures(path))?;
            Some(
                groups
                    .iter()
                    .skip(1)
                    .flatten()
                    .map(|group| group.as_str().to_owned())
                    .collect::<Vec<_>>(),
            )
        };
        let found = self
            .ways
            .iter()
            .find_map(|[shortest, longest]| values(shortest).zip(values(longest)));
        match found {
            None => Err(Problem::PathMismatch(self.pattern.clone())),
            Some((one, other)) if one != other => Err(Problem::PathReadsTwoWays(
                self.pattern.as_str().into(),
                crate::Names(one),
                crate::Names(other),
            )),
            Some((values, _)) => Ok(names(&self.pattern)
                .into_iter()
                .map(String::from)
                .zip(values)
                .collect()),
        }
    }
}
