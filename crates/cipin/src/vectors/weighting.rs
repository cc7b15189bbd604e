//! From tf and df to a weight.

use serde::{Deserialize, Serialize};

use crate::{Result, Usage};

/// Each gives what the tool of its name gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    /// tf · (ln((1+N)/(1+df)) + 1)
    #[default]
    Sklearn,
    /// tf · (ln(N/df) + 1), as with `smooth_idf=False`
    SklearnUnsmoothed,
    /// tf · ln((N+1)/(df+1))
    Spark,
    /// tf · log2(N/df)
    Gensim,
    /// √tf · (ln(N/(df+1)) + 1)
    Mahout,
    /// Lucene's BM25
    Bm25,
    /// tf alone
    Tf,
}

/// How each row is scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Norm {
    /// Not at all.
    None,
    /// Its weights sum to 1.
    L1,
    /// The squares of its weights sum to 1.
    L2,
}

/// How a tf and a df become a weight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Weighting {
    /// The formula.
    pub scheme: Scheme,
    /// The default is l2 for scikit-learn's and gensim's schemes, and none for the others.
    pub norm: Option<Norm>,
    /// Put 1 + ln tf for tf.
    pub sublinear: bool,
    /// Put 1 for tf.
    pub binary: bool,
    /// For BM25: how slowly more occurrences stop adding to a weight.
    pub k1: f64,
    /// For BM25: how much a document's length counts, from 0 to 1.
    pub b: f64,
}

impl Default for Weighting {
    fn default() -> Self {
        Self {
            scheme: Scheme::default(),
            norm: None,
            sublinear: false,
            binary: false,
            k1: 1.2,
            b: 0.75,
        }
    }
}

/// A [`Weighting`] for one corpus.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Weigher {
    weighting: Weighting,
    documents: u64,
    length: u64,
}

impl Weigher {
    /// `length` is the sum of the corpus's tfs.
    pub fn new(weighting: Weighting, documents: u64, length: u64) -> Result<Self> {
        if !(weighting.k1.is_finite() && weighting.k1 >= 0.0 && (0.0..=1.0).contains(&weighting.b))
        {
            return Err(Usage::Bm25.into());
        }
        Ok(Self {
            weighting,
            documents,
            length,
        })
    }

    pub fn idf(&self, df: u64) -> f64 {
        let (n, df) = (self.documents as f64, df as f64);
        match self.weighting.scheme {
            Scheme::Sklearn => ((1.0 + n) / (1.0 + df)).ln() + 1.0,
            Scheme::SklearnUnsmoothed => (n / df).ln() + 1.0,
            Scheme::Spark => ((n + 1.0) / (df + 1.0)).ln(),
            Scheme::Gensim => (n / df).log2(),
            Scheme::Mahout => (n / (df + 1.0)).ln() + 1.0,
            Scheme::Bm25 => (1.0 + (n - df + 0.5) / (df + 0.5)).ln(),
            Scheme::Tf => 1.0,
        }
    }

    /// Appends one document's weights, from each of its terms' tf and idf. `length` is its own, before any pruning.
    #[inline]
    pub fn weigh(&self, terms: impl Iterator<Item = (u32, f64)>, length: u64, out: &mut Vec<f64>) {
        let Weighting {
            scheme,
            norm,
            sublinear,
            binary,
            k1,
            b,
        } = self.weighting;
        let mean_length = self.length as f64 / self.documents as f64;
        let (start, saturation) = (out.len(), k1 * (1.0 - b + b * length as f64 / mean_length));
        out.extend(terms.map(|(tf, idf)| {
            let tf = if binary { 1.0 } else { f64::from(tf) };
            let tf = if sublinear && tf > 1.0 {
                1.0 + tf.ln()
            } else {
                tf
            };
            idf * match scheme {
                Scheme::Mahout => tf.sqrt(),
                Scheme::Bm25 => tf / (tf + saturation),
                _ => tf,
            }
        }));
        let (row, is_unit) = (
            &mut out[start..],
            matches!(
                scheme,
                Scheme::Sklearn | Scheme::SklearnUnsmoothed | Scheme::Gensim
            ),
        );
        let size: f64 = match norm.unwrap_or(if is_unit { Norm::L2 } else { Norm::None }) {
            Norm::None => return,
            Norm::L1 => row.iter().map(|weight| weight.abs()).sum(),
            Norm::L2 => row.iter().map(|weight| weight * weight).sum::<f64>().sqrt(),
        };
        if size > 0.0 {
            row.iter_mut().for_each(|weight| *weight /= size);
        }
    }
}
