//! The arguments of one call, with checks whose messages name the function.

use std::borrow::Cow;

use dashu_int::{IBig, UBig};

use crate::{Fraction, Number, Result, undefined};

pub(super) struct Arguments<'a> {
    pub name: &'static str,
    pub values: &'a [Number],
}

impl Arguments<'_> {
    pub fn refuse<T>(&self, index: usize, needs: &str) -> Result<T> {
        undefined(format!("`{}` needs {needs} and was given {}", self.name, self.values[index].abridged()))
    }

    #[inline]
    pub fn integer(&self, index: usize) -> Result<IBig> {
        let value = &self.values[index];
        value.integer().map_or_else(
            || {
                let hint = if value.fraction().is_some() { "; `//` divides and rounds down" } else { "" };
                undefined(format!("`{}` needs an integer and was given {}{hint}", self.name, value.abridged()))
            },
            Ok,
        )
    }

    pub fn at_least(&self, index: usize, least: u8) -> Result<UBig> {
        match UBig::try_from(self.integer(index)?) {
            Ok(value) if value >= UBig::from(least) => Ok(value),
            _ => self.refuse(index, &format!("an integer of at least {least}")),
        }
    }

    pub fn rational(&self, index: usize) -> Result<Cow<'_, Fraction>> {
        self.values[index].fraction().map_or_else(|| self.refuse(index, "a rational number"), Ok)
    }
}
