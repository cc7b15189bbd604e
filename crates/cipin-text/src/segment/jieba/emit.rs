//! Following the route through a batch, and giving its words in order.

use super::codes::{Code, FIRST_HAN, FIRST_MIXED, FIRST_PLAIN, GAP, GUESSED, NOTHING, RARE, STOP};
use super::dictionary::Dictionary;
use super::encode::{Token, TokenKind};
use super::hmm::Hmm;
use super::lattice::Step;
use super::listed::Overlay;
use super::tables;
use super::tagger::Guesses;
use crate::chars::is_letter;
use crate::lexicon::Lexicon;
use crate::{Breaks, Words};

/// The route is followed for so many places at a time.
const STRIDE: usize = 1024;

struct Places(Box<[u32; STRIDE]>);

impl Default for Places {
    fn default() -> Self {
        Self(Box::new([0; STRIDE]))
    }
}

#[derive(Default)]
pub(super) struct Walker {
    /// Where the route's words begin.
    starts: Places,
    /// Where its runs of two or more single characters begin.
    runs: Places,
    hmm: Hmm,
    spelling: String,
    guesses: Guesses,
    overlay: Overlay,
    /// How many of the overlay's matches have been given.
    matches_given: usize,
}

/// A batch and its route. `codes` and `steps` each have one place after the last.
pub(super) struct Routed<'a> {
    pub dictionary: &'a Dictionary,
    pub codes: &'a [Code],
    pub steps: &'a mut [Step],
    /// Those that have not been given yet.
    pub tokens: &'a [Token],
    /// What the tokens are ranges of.
    pub text: &'a str,
    pub lexicon: Option<&'a Lexicon>,
}

impl Routed<'_> {
    fn take_token_before(&mut self, place: usize) -> Option<Token> {
        self.tokens
            .first()
            .filter(|token| (token.place as usize) < place)?;
        self.tokens.split_off_first().copied()
    }
}

impl Walker {
    pub fn walk(&mut self, mut routed: Routed, has_hmm: bool, words: &mut Words) {
        let len = routed.codes.len() - 1;
        let (mut at, mut guessed_until) = (0, 0);
        self.overlay.found.clear();
        if routed.lexicon.is_some() {
            self.overlay.is_start.clear();
            self.overlay.is_start.resize(len + 1, false);
            self.overlay.is_start[len] = true;
        }
        while at < len {
            let (starts, runs);
            (at, starts, runs) = self.follow(&routed, at..len.min(at + STRIDE));
            for index in 0..if has_hmm { runs } else { 0 } {
                // A run that began in the last stride has been cut whole.
                let start = self.runs.0[index] as usize;
                if start >= guessed_until {
                    guessed_until = self.guess(&mut routed, start);
                }
            }
            if routed.lexicon.is_none() {
                self.give(&mut routed, starts, words);
                continue;
            }
            for &start in &self.starts.0[..starts] {
                self.overlay.is_start[start as usize] =
                    routed.steps[start as usize].id() != NOTHING;
            }
        }
        if let Some(lexicon) = routed.lexicon {
            self.give_with_matches(lexicon, &mut routed, words);
        }
    }

    fn give_with_matches(&mut self, lexicon: &Lexicon, routed: &mut Routed, words: &mut Words) {
        self.overlay.find(&lexicon.han, routed.codes, routed.steps);
        self.overlay
            .apply(routed.dictionary, routed.codes, routed.steps);
        self.matches_given = 0;
        let len = routed.codes.len() - 1;
        for first in (0..len).step_by(STRIDE) {
            let mut count = 0;
            for (place, &is_start) in
                (first as u32..).zip(&self.overlay.is_start[first..len.min(first + STRIDE)])
            {
                self.starts.0[count % STRIDE] = place;
                count += usize::from(is_start);
            }
            self.give(routed, count, words);
        }
    }

    /// Notes the words and runs that begin in `range`. Returns where the next word begins, and how many there are.
    #[inline]
    fn follow(&mut self, routed: &Routed, range: std::ops::Range<usize>) -> (usize, usize, usize) {
        let (all_starts, all_runs) = (&mut *self.starts.0, &mut *self.runs.0);
        let (mut at, mut starts, mut runs) = (range.start, 0, 0);
        // A bit for each word so far, set for a single character. The last word's is the lowest.
        let mut singles = 0u32;
        while let Some(step) = routed.steps[..range.end].get(at) {
            singles = singles << 1 | u32::from(step.is_single());
            all_starts[starts % STRIDE] = at as u32;
            starts += 1;
            // Every place is written down, and one that begins no run is overwritten by the next.
            all_runs[runs % STRIDE] = (at as u32).wrapping_sub(1);
            runs += usize::from(singles & 0b111 == 0b011);
            at += step.len();
        }
        if singles & 0b11 == 0b01 && routed.steps[at].is_single() {
            all_runs[runs] = at as u32 - 1;
            runs += 1;
        }
        (at, starts, runs)
    }

    /// Lets the HMM cut the run that begins at `start`, and returns its end.
    #[inline]
    fn guess(&mut self, routed: &mut Routed, start: usize) -> usize {
        let mut end = start + 2;
        while routed.steps[end].is_single() {
            end += 1;
        }
        // If the run is a word, the route has already found its characters likelier apart.
        if !routed.dictionary.has(&routed.codes[start..end]) {
            self.hmm
                .cut(&routed.codes[start..end], &mut routed.steps[start..end]);
        }
        end
    }

    /// Gives the words at the first `count` starts.
    #[inline]
    fn give(&mut self, routed: &mut Routed, count: usize, words: &mut Words) {
        let needs_spelling = |id: u32| (STOP + 1..FIRST_PLAIN).contains(&id);
        let mut done = 0;
        while done < count {
            let steps = &*routed.steps;
            let ids = self.starts.0[done..count]
                .iter()
                .map(|&at| steps[at as usize].id());
            done += words.push_ids_until(ids, needs_spelling);
            if done < count {
                self.spell(routed, self.starts.0[done] as usize, words);
                done += 1;
            }
        }
    }

    /// Gives what begins at a place where the id alone does not tell the term.
    #[inline]
    fn spell(&mut self, routed: &mut Routed, at: usize, words: &mut Words) {
        if let Some(lexicon) = routed.lexicon
            && let Some(found) = self
                .overlay
                .found
                .get(self.matches_given)
                .filter(|found| found.start == at)
        {
            self.matches_given += 1;
            return words.push_listed(&lexicon.entries[found.entry], None);
        }
        let (id, text) = (routed.steps[at].id(), routed.text);
        let len = match id {
            GUESSED => {
                1 + routed.steps[at + 1..routed.codes.len() - 1]
                    .iter()
                    .take_while(|step| step.id() == NOTHING)
                    .count()
            }
            FIRST_MIXED.. => routed.steps[at].len(),
            _ if id == u32::from(RARE) => 1,
            _ => {
                let waiting = routed.tokens.len();
                while let Some(token) = routed.take_token_before(at + 1) {
                    give_token(token, text, words);
                }
                // A wide space has a code of its own, and so no token.
                if words.buffers.breaks == Breaks::Gaps
                    && id == u32::from(GAP)
                    && routed.tokens.len() == waiting
                {
                    words.push_stop();
                }
                return;
            }
        };
        self.spelling.clear();
        for place in at..at + len {
            match routed.codes[place] {
                code @ FIRST_HAN.. => self.spelling.push(tables::character(code)),
                _ => self.spelling.extend(
                    routed
                        .take_token_before(place + 1)
                        .map(|token| &text[token.range()]),
                ),
            }
        }
        let tag = match words.needs_tags().then(|| routed.dictionary.tag(id)) {
            None => "",
            Some(Some(tag)) => tag,
            Some(None) => self.guesses.tag(routed.dictionary, &self.spelling),
        };
        let len = self.spelling.len();
        // A word is looked up fastest if sixteen bytes can be read from its start.
        self.spelling.push_str("                ");
        words.push_word(&self.spelling, 0..len, tag);
    }
}

#[inline]
fn give_token(token: Token, text: &str, words: &mut Words) {
    let tag = match token.kind {
        TokenKind::Punctuation => return words.push_stop(),
        TokenKind::Han => "x",
        TokenKind::Word if words.needs_tags() && !text[token.range()].contains(is_letter) => "m",
        TokenKind::Word => "eng",
    };
    words.push_word(text, token.range(), tag);
}
