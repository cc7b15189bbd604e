//! Questions about a result. Each is a type of its own, which takes the result.

pub(crate) mod absence;
pub(crate) mod column;
pub(crate) mod condition;
pub(crate) mod doubts;
pub(crate) mod keywords;
pub(crate) mod labels;
pub(crate) mod lookup;
pub(crate) mod ranking;
pub(crate) mod table;
pub(crate) mod top;
