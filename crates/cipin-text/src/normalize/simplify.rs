//! Traditional to Simplified characters, exactly as OpenCC converts them.
//!
//! OpenCC searches its phrases at every character, which takes longer than all the rest of a count. Here a table holds
//! its answer for each character alone, and it is asked only about a run of Han text where a phrase could differ.

use ferrous_opencc::{OpenCC, config::BuiltinConfig};

/// The characters that some phrase of the pinned OpenCC converts otherwise than when they stand alone.
const AMBIGUOUS: &str = "么乾俱吒噁彷徵於昇沈濛牴畫瞭薹藉衹覆鉅鍊鍾麼麽";

/// OpenCC's tables have no character below this one.
const FIRST: char = '\u{3400}';
const LAST_COMMON: char = '\u{9fff}';

pub(crate) struct Simplifier {
    opencc: OpenCC,
    /// From [`FIRST`] to [`LAST_COMMON`]. `None` for an ambiguous character.
    alone: Vec<Option<char>>,
}

impl Simplifier {
    pub fn new() -> Self {
        let opencc = OpenCC::from_config(BuiltinConfig::T2s)
            .expect("the crate's feature builds this table in");
        let apart: String = (FIRST..=LAST_COMMON).flat_map(|c| [c, ' ']).collect();
        let mut alone: Vec<_> = opencc
            .convert(&apart)
            .chars()
            .step_by(2)
            .map(Some)
            .collect();
        AMBIGUOUS
            .chars()
            .for_each(|c| alone[c as usize - FIRST as usize] = None);
        Self { opencc, alone }
    }

    pub fn convert(&self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        for run in text.split_inclusive(ends_run) {
            let start = out.len();
            if run
                .chars()
                .try_for_each(|c| self.alone(c).map(|simple| out.push(simple)))
                .is_none()
            {
                out.truncate(start);
                out += &self.opencc.convert(run);
            }
        }
        out
    }

    #[inline]
    fn alone(&self, c: char) -> Option<char> {
        if ends_run(c) {
            Some(c)
        } else {
            *self.alone.get(c as usize - FIRST as usize)?
        }
    }
}

#[inline]
fn ends_run(c: char) -> bool {
    c < FIRST || c == '，'
}
