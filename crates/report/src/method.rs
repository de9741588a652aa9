//! The names of the ways to check a claim.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A way to find the least failing point in a span of sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Every point, by the plain evaluator.
    #[default]
    Reference,
    /// Every point, in native code where possible.
    Sweep,
    /// Only the few points at which the claim can fail.
    Sparse,
    /// Whole ranges of one variable at once.
    Ranges,
    /// A finite window that proves a game periodic.
    Periodicity,
    /// A decision procedure on the digits of the variables.
    Automata,
    /// Lemmas that are guessed, and then checked by induction in linear arithmetic.
    Induction,
}

impl Method {
    /// Every method.
    #[doc(hidden)]
    pub const ALL: [Self; 7] =
        [Self::Reference, Self::Sweep, Self::Sparse, Self::Ranges, Self::Periodicity, Self::Automata, Self::Induction];

    /// Whether it settles a claim at every size, and does not search sizes in order.
    #[doc(hidden)]
    pub fn proves(self) -> bool {
        match self {
            Self::Periodicity | Self::Automata | Self::Induction => true,
            Self::Reference | Self::Sweep | Self::Sparse | Self::Ranges => false,
        }
    }

    /// The method as reports and the command line spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Sweep => "sweep",
            Self::Sparse => "sparse",
            Self::Ranges => "ranges",
            Self::Periodicity => "periodicity",
            Self::Automata => "automata",
            Self::Induction => "induction",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(name: &str) -> Result<Self, UnknownMethod> {
        Self::ALL.into_iter().find(|method| method.name() == name).ok_or_else(|| UnknownMethod(name.into()))
    }
}

/// A name that is not that of a [`Method`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no method `{0}`; the methods are {names}", names = Method::ALL.map(Method::name).join(", "))]
pub struct UnknownMethod(String);
